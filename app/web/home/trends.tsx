import type { ReactNode } from 'react';
import type { Overview } from '../../contract/tasks.ts';
import { Chart, Swatch } from '../charts/chart.tsx';
import type { PlotProps } from '../charts/plots.tsx';
import { formatCompact, formatDay, formatNumber, formatSpend, formatUsd } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

type Day = Overview['days'][number];

const outcomes = [
  { name: 'done', colour: 'ok' },
  { name: 'partial', colour: 'warning-fill' },
  { name: 'failed', colour: 'error' },
  { name: 'stopped', colour: 'muted' },
] as const;

function sum(days: Day[], field: Exclude<keyof Day, 'day'>): number {
  return days.reduce((total, day) => total + day[field], 0);
}

interface TrendProps extends Omit<PlotProps<Day>, 'details'> {
  headline: (span: Day[]) => string;
  legend: (span: Day[]) => ReactNode;
}

function Trend({ headline, legend, ...plot }: TrendProps): ReactNode {
  const details = (day: Day): ReactNode => (
    <>
      <strong>
        {formatDay(day.day)}: {headline([day])}
      </strong>
      {legend([day])}
    </>
  );
  return (
    <section className="card chart">
      <div className="row">
        <h2 className="grow">{plot.title}</h2>
        <small>{t('home.lastDays', { count: plot.days.length })}</small>
      </div>
      <div className="figure">{headline(plot.days)}</div>
      <small className="row legend">{legend(plot.days)}</small>
      <Chart {...plot} details={details} />
    </section>
  );
}

export function Trends({ overview: { days, dailyCapUsd } }: { overview: Overview }): ReactNode {
  return (
    <div className="charts">
      <Trend
        title={t('home.outcomes')}
        days={days}
        series={outcomes.map(({ name, colour }) => ({
          label: t(`status.${name}`),
          colour,
          shape: 'bar',
          valueOf: (day) => day[name],
        }))}
        formatTick={(count) => (Number.isInteger(count) ? formatNumber(count) : '')}
        headline={(span) => formatNumber(outcomes.reduce((total, { name }) => total + sum(span, name), 0))}
        legend={(span) =>
          outcomes.map(({ name, colour }) => (
            <span key={name}>
              <Swatch colour={colour} shape="bar" /> {t(`status.${name}`)} {formatNumber(sum(span, name))}
            </span>
          ))
        }
      />
      <Trend
        title={t('home.spend')}
        days={days}
        series={[{ label: t('home.spend'), colour: 'accent', shape: 'bar', valueOf: (day) => day.costUsd }]}
        formatTick={formatUsd}
        headline={(span) => formatSpend({ costUsd: sum(span, 'costUsd'), unpricedCalls: sum(span, 'unpricedCalls') })}
        legend={(span) => (
          <>
            <span>
              {t('usage.tokens', {
                input: formatCompact(sum(span, 'inputTokens')),
                output: formatCompact(sum(span, 'outputTokens')),
              })}
            </span>
            {dailyCapUsd !== null && <span>{t('home.cap', { amount: formatUsd(dailyCapUsd) })}</span>}
          </>
        )}
      />
    </div>
  );
}
