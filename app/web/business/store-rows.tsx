import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { type Business, byFigure, Headline, type SortKey } from '../../contract/business.ts';
import type { Store } from '../../contract/stores.ts';
import { Sparkline } from '../charts/chart.tsx';
import { formatDay } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Avatar } from '../stores/avatar.tsx';
import { Activity, type FleetEntry, urgencyOf, useFleet } from '../stores/fleet.tsx';
import { Table } from '../ui/text.tsx';
import { FigureChange, Figure } from './figures.tsx';
import { detailOf, useFilter } from './filter.tsx';
import { SortHeading, useSorting } from './sorting.tsx';

const COLUMNS: [SortKey, className: string][] = [
  ['sales', ''],
  ['profit', ''],
  ['margin', 'wide-only'],
  ['ads', 'wide-only'],
  ['acos', 'wide-only'],
];

function Row({ entry, business }: { entry: FleetEntry; business?: Business }): ReactNode {
  const { store } = entry;
  const filter = useFilter();
  const own = business?.stores.find((each) => each.store === store.slug);
  const currency = business?.currency ?? null;
  const isBehind = own?.lastDay && business?.stores.some(({ lastDay }) => lastDay && lastDay > own.lastDay!);
  return (
    <tr>
      <td className="subject">
        <div className="row nowrap">
          <Avatar store={store} />
          <div>
            <Link
              href={own?.figures ? detailOf(filter, { store: store.slug, tag: undefined }) : `/stores/${store.slug}`}
            >
              <strong>{store.name}</strong>
            </Link>
            <div className="row activity">
              {urgencyOf(entry) >= 0 && <Activity {...entry} />}
              {own && (isBehind || !own.lastDay) && (
                <Link href={`/stores/${store.slug}/history`} className={`status ${isBehind ? 'warning' : ''}`}>
                  {own.lastDay ? t('business.upTo', { day: formatDay(own.lastDay) }) : t('business.noReports')}
                </Link>
              )}
            </div>
          </div>
        </div>
      </td>
      <td className="wide-only spark">{own?.figures && <Sparkline values={own.dailySales} />}</td>
      {COLUMNS.map(([name, className]) => {
        const headline = Headline.safeParse(name).data;
        return (
          <td key={name} className={`number ${className}`}>
            <Figure
              of={own?.figures ?? null}
              name={name}
              currency={currency}
              rounded
              unmarked={name === 'margin' || name === 'acos'}
            />
            {headline && own && <FigureChange name={headline} of={own.comparisons[headline]} currency={currency} />}
          </td>
        );
      })}
    </tr>
  );
}

/** Without `business`, the stores still show what is going on in them. */
export function StoreRows({
  stores,
  business,
  limit,
}: {
  stores: Store[];
  business?: Business;
  limit: number;
}): ReactNode {
  const sorting = useSorting('sales');
  const figures = new Map(business?.stores.map((each) => [each.store, each.figures]));
  const compare = byFigure(sorting.sort ?? 'sales', sorting.order);
  const fleet = useFleet(stores).sort(
    (a, b) => compare(figures.get(a.store.slug), figures.get(b.store.slug)) || urgencyOf(b) - urgencyOf(a),
  );
  return (
    <div className="figures">
      <Table>
        <thead>
          <tr>
            <th>{t('task.store')}</th>
            <th className="wide-only">{t('business.byDay', { figure: t('figure.sales') })}</th>
            {COLUMNS.map(([name, className]) => (
              <SortHeading key={name} name={name} sorting={sorting} className={className} />
            ))}
          </tr>
        </thead>
        <tbody>
          {fleet.slice(0, limit).map((entry) => (
            <Row key={entry.store.id} entry={entry} business={business} />
          ))}
        </tbody>
      </Table>
    </div>
  );
}
