import type { Costs } from './costs.ts';
import { coverageOf } from './coverage.ts';
import type { Store } from '../contract/stores.ts';
import { shownSource, type Sources } from './sources.ts';
import { type Statement, tempTable } from './sql.ts';
import { STORED_TABLES, type StoredTable } from './tables.ts';

/** Only the tables that a question names are prepared, unless it asks what tables there are. */
function isWanted(table: string, sql: string): boolean {
  return new RegExp(`\\b(${table}|tables|information_schema|duckdb_\\w+|pg_\\w+|sqlite_master)\\b`, 'i').test(sql);
}

export function storedTablesIn(sql: string): StoredTable[] {
  return STORED_TABLES.filter((table) => isWanted(table, sql));
}

/** The small tables that a question names, which come from the server's database. */
export function listTables(sql: string, stores: Store[], sources: Sources, costs: Costs): Statement[] {
  const days = { first_day: 'day', last_day: 'day' };
  const lists = {
    sources: () =>
      tempTable(
        'sources',
        {
          id: 'text',
          store: 'text',
          name: 'text',
          kind: 'text',
          origin: 'text',
          task: 'text',
          sha256: 'text',
          ...days,
          added_at: 'TIMESTAMP',
          fetched_at: 'TIMESTAMP',
          problem: 'text',
        },
        stores.flatMap((store) =>
          sources.ofStore(store.id).map((source) => {
            const { rows: _, marketplaces: __, period, addedAt, ...own } = shownSource(source, store.slug);
            const fetched = source.fetchedAt && new Date(source.fetchedAt);
            const span = { first_day: period?.start ?? null, last_day: period?.end ?? null };
            return { ...own, ...span, added_at: addedAt, fetched_at: fetched };
          }),
        ),
      ),
    coverage: () =>
      tempTable(
        'coverage',
        { store: 'text', marketplace: 'text', kind: 'text', ...days },
        stores
          .flatMap((store) => coverageOf(store, sources.holdings(store.id)))
          .flatMap(({ store, marketplace, kind, covered }) =>
            covered.map(({ start, end }) => ({ store, marketplace, kind, first_day: start, last_day: end })),
          ),
      ),
    costs: () =>
      tempTable(
        'costs',
        { store: 'text', sku: 'text', cost: 'fineMoney', currency: 'text', first_day: 'day' },
        stores.flatMap(({ id, slug }) =>
          costs.list(id).map(({ from, ...cost }) => ({ store: slug, ...cost, first_day: from })),
        ),
      ),
  };
  return Object.entries(lists).flatMap(([table, make]) => (isWanted(table, sql) ? make() : []));
}
