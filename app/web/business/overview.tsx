import type { UseQueryResult } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { type Business, type BusinessDay, Headline } from '../../contract/business.ts';
import { Chart, Sparkline, Swatch } from '../charts/chart.tsx';
import type { Series } from '../charts/plots.tsx';
import { formatDay, formatMoney, formatNumber, formatPercent, formatSpan } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import { FigureChange, describeLacks, Figure, formatFigure, lacksOf, valueOf } from './figures.tsx';
import { detailOf, useFilter } from './filter.tsx';
import { Provenance, Shortfalls } from './notes.tsx';

type Day = BusinessDay & { before: BusinessDay | undefined };

const MOST_BARS = 100;
const ATTRIBUTION_MS = 8 * 86_400_000;

/** A line leaves out a day that many stores lack, which would look like a fall. */
function pointOf(day: BusinessDay | undefined, name: Headline): number | null {
  return day?.thin.includes(name) ? null : valueOf(day?.figures, name);
}

function Tile({ business, name, chosen }: { business: Business; name: Headline; chosen: boolean }): ReactNode {
  const { totals, comparisons, days, currency } = business;
  const [, choose] = useParam('figure');
  const comparison = comparisons[name];
  const style = { currency, rounded: Math.abs(valueOf(totals, name) ?? 0) >= 1000 };
  return (
    <button type="button" className="headline" aria-pressed={chosen} onClick={() => choose(name)}>
      <span className="muted">{t(`figure.${name}`)}</span>
      <strong>
        <Figure of={totals} name={name} {...style} />
      </strong>
      <small className="row">
        <FigureChange name={name} of={comparison} currency={currency} />
        {!comparison && t('business.noComparison')}
        {comparison?.whole && t('business.from', { before: formatFigure(name, comparison.before, style) })}
        {comparison?.whole === false && t('business.onSharedDays')}
      </small>
      <Sparkline values={days.map((day) => pointOf(day, name))} />
    </button>
  );
}

function Trend({ business, name }: { business: Business; name: Headline }): ReactNode {
  const { period, previous, previousDays, currency } = business;
  const days = business.days.map((day, place): Day => ({ ...day, before: previousDays[place] }));
  const [filter, [, navigate]] = [useFilter(), useLocation()];
  const shape = name === 'acos' || days.length > MOST_BARS ? 'line' : 'bar';
  const own = (day: Day): number | null => (shape === 'line' ? pointOf(day, name) : valueOf(day.figures, name));
  const series: Series<Day>[] = [
    { label: formatSpan(period), colour: 'accent', shape, valueOf: own },
    { label: formatSpan(previous), colour: 'text', shape: 'dashes', valueOf: ({ before }) => pointOf(before, name) },
  ];
  const line = (day: string, figures: Day['figures']): ReactNode => (
    <span className="row spread">
      {formatDay(day)}
      <strong>{!figures ? t('business.noReport') : <Figure of={figures} name={name} currency={currency} />}</strong>
    </span>
  );
  const details = ({ day, figures, before }: Day): ReactNode => (
    <>
      {line(day, figures)}
      {figures && lacksOf(figures, name).length > 0 && <small>{describeLacks(lacksOf(figures, name))}</small>}
      {before && <span className="muted">{line(before.day, before.figures)}</span>}
    </>
  );
  const title = t('business.byDay', { figure: t(`figure.${name}`) });
  return (
    <div className="trend">
      <div className="row">
        <Link href={detailOf(filter, { figure: name, view: 'days' })} className="grow">
          <h3>{title}</h3>
        </Link>
        {series.map((each) => (
          <small key={each.label}>
            <Swatch {...each} /> {each.label}
          </small>
        ))}
      </div>
      <Chart
        title={title}
        days={days}
        series={series}
        formatTick={(value) =>
          name === 'acos'
            ? formatNumber(value, { style: 'percent' })
            : formatMoney(value, currency, { notation: 'compact' })
        }
        details={details}
        isPartial={({ thin }) => thin.includes(name)}
        onPick={({ day }) => navigate(detailOf(filter, { period: day }))}
      />
      {name === 'acos' && Date.now() - Date.parse(period.end) < ATTRIBUTION_MS && (
        <small>{t('business.lateSales')}</small>
      )}
    </div>
  );
}

/** From sales down to profit, each with its share of sales. */
function Statement({ business: { totals, currency } }: { business: Business }): ReactNode {
  const sales = Number(totals.sales);
  const line = (label: string, amount: number | null, cell: ReactNode): ReactNode => (
    <tr key={label}>
      <th scope="row">{label}</th>
      <td className="number">{cell}</td>
      <td className="number muted">{amount !== null && sales > 0 && formatPercent(amount / sales)}</td>
    </tr>
  );
  const figureLine = (name: 'sales' | 'refunds' | 'fees' | 'ads' | 'cost' | 'profit', sign = ''): ReactNode =>
    line(
      sign + t(`figure.${name}`),
      name === 'sales' ? null : valueOf(totals, name),
      <Figure of={totals} name={name} currency={currency} />,
    );
  const [other, tax] = [Number(totals.other), Number(totals.tax)];
  return (
    <div className="statement">
      <table aria-label={t('business.statement')}>
        <tbody>
          {figureLine('sales')}
          {(['refunds', 'fees', 'ads', 'cost'] as const).map((name) => figureLine(name, '− '))}
          {other !== 0 &&
            line(
              `${other < 0 ? '−' : '+'} ${t('figure.other')}`,
              Math.abs(other),
              formatMoney(Math.abs(other), currency),
            )}
        </tbody>
        <tfoot>{figureLine('profit')}</tfoot>
      </table>
      {totals.sales !== null && (
        <small>
          {t('business.units', { sold: formatNumber(totals.units), refunded: formatNumber(totals.unitsRefunded) })}{' '}
          {tax ? t('business.tax', { amount: formatMoney(tax, currency) }) : t('business.noTax')}
        </small>
      )}
    </div>
  );
}

function Overview({ business }: { business: Business }): ReactNode {
  const chosen = Headline.catch('sales').parse(useParam('figure')[0]);
  return (
    <div className="card overview">
      <div className="headlines">
        {Headline.options.map((name) => (
          <Tile key={name} business={business} name={name} chosen={name === chosen} />
        ))}
      </div>
      {business.days.length > 1 && <Trend business={business} name={chosen} />}
      <Statement business={business} />
    </div>
  );
}

function NoHistory({ stores }: Business): ReactNode {
  return (
    <div className="card">
      <Empty icon={ChartColumn} title={t('business.empty')} hint={t('business.empty.hint')}>
        <Link href={stores[0] ? `/stores/${stores[0].store}/history` : '/stores'} className="button">
          {t(stores[0] ? 'history.add' : 'nav.stores')}
        </Link>
      </Empty>
    </div>
  );
}

/** The period's totals and trend, with how fresh and how whole they are. */
export function Summary({ query }: { query: UseQueryResult<Business> }): ReactNode {
  return (
    <Loaded query={query}>
      {(business) =>
        business.fetchedAt ? (
          <div className="stack tight dimmed-when-busy" aria-busy={query.isPlaceholderData}>
            <Overview business={business} />
            <Provenance business={business} />
            <Shortfalls business={business} />
          </div>
        ) : (
          <NoHistory {...business} />
        )
      }
    </Loaded>
  );
}
