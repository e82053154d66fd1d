import { z } from 'zod';
import type { Connections } from '../connections/connections.ts';
import { type HistoryKind, HistoryTable } from '../contract/history.ts';
import type { History } from '../history/history.ts';
import { isSnapshot, kindOf } from '../history/tables.ts';
import { windowsOf } from '../marketplaces/apis/days.ts';
import { type Marketplace, marketplaceOf } from '../marketplaces/marketplaces.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import type { Stores } from '../stores/stores.ts';
import { type TaskOperation, taskOperation } from '../task-api/operation.ts';

interface Deps {
  stores: Stores;
  history: Pick<History, 'caughtUp' | 'coverage' | 'daysToFetch'>;
  connections: Pick<Connections, 'routes'>;
}

/** For so many days after a day, its orders are cancelled, its money is posted, and its clicks turn into sales. */
const RESTATED_DAYS: Record<HistoryKind, number> = { orders: 7, transactions: 3, ads: 7, stock: 0 };
/** For a platform that states no limit. A report that is shorter than it could be loses nothing. */
const USUAL_REPORT_DAYS = 30;

function wantedIn({ history, connections }: Deps, storeId: string, marketplace: Marketplace, days: number): object {
  const { code, platform } = marketplace;
  const reportDays = platform.reportDays ?? USUAL_REPORT_DAYS;
  const today = dayOf(Date.now());
  const routes = connections.routes(storeId).filter(({ place }) => place.marketplace === code);
  const tables = HistoryTable.options.filter(
    (table) => !routes.some(({ link }) => link.service.sources[kindOf(table)]),
  );
  const entries = tables.flatMap((table) => {
    const period = { start: isSnapshot(table) ? today : shifted(today, -days), end: today };
    const spans = history.daysToFetch(storeId, code, table, period, RESTATED_DAYS[kindOf(table)]);
    return spans.length ? [[table, spans.flatMap((span) => windowsOf(span, reportDays).toReversed())]] : [];
  });
  return Object.fromEntries(entries);
}

/** Tells a routine which reports to fetch by browser, in each of its store's marketplaces on one platform. */
export function historyWantedCall(deps: Deps): TaskOperation {
  return taskOperation({
    call: 'historyWanted',
    input: z.strictObject({
      platform: z.string().max(40),
      days: z.int().min(1).max(730),
      otherwise: z.array(z.string().max(40)).max(100),
    }),
    async run({ platform, days, otherwise }, { storeId }) {
      const store = deps.stores.find(storeId ?? '');
      if (!store) throw new Error('History belongs to a store, and this task has none.');
      await deps.history.caughtUp();
      const held = deps.history.coverage(store.id).map(({ marketplace }) => marketplace);
      const names = store.accounts.length ? store.accounts : [...held, ...otherwise];
      const marketplaces = new Set(names.map((name) => marketplaceOf(name, [platform])));
      const countries = new Intl.DisplayNames('en', { type: 'region' });
      const places = [...marketplaces]
        .filter((marketplace) => marketplace.platform.id === platform)
        .map((marketplace) => {
          const { code, country, host } = marketplace;
          return {
            code,
            host,
            name: country && countries.of(country),
            wanted: wantedIn(deps, store.id, marketplace, days),
          };
        });
      return { places };
    },
  });
}
