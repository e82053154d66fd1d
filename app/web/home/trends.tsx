import type { ReactNode } from 'react';
import type { Overview } from '../../contract/tasks.ts';
import { formatCompact, formatNumber, formatUsd } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { formatSpend } from '../tasks/spend.ts';
import { BarChart } from './bar-chart.tsx';

type Day = Overview['days'][number];

const outcomes = [
  { name: 'done', tone: 'ok' },
  { name: 'partial', tone: 'warning' },
  { name: 'failed', tone: 'error' },
  { name: 'stopped', tone: 'muted' },
] as const;

function sum(days: Day[], field: Exclude<keyof Day, 'day'>): number {
  return days.reduce((total, day) => total + day[field], 0);
}

export function Trends({ overview: { days, dailyCapUsd } }: { overview: Overview }): ReactNode {
  return (
    <div className="charts">
      <BarChart
        title={t('home.outcomes')}
        days={days}
        series={outcomes.map(({ name, tone }) => ({ tone, valueOf: (day: Day) => day[name] }))}
        format={formatNumber}
        headline={(span) => formatNumber(outcomes.reduce((total, { name }) => total + sum(span, name), 0))}
        legend={(span) =>
          outcomes.map(({ name, tone }) => (
            <span key={name}>
              <i className={`dot ${tone}`} /> {t(`status.${name}`)} {formatNumber(sum(span, name))}
            </span>
          ))
        }
      />
      <BarChart
        title={t('home.spend')}
        days={days}
        series={[{ tone: 'accent', valueOf: (day) => day.costUsd }]}
        format={formatUsd}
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
