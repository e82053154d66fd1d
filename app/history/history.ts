import { FileReader } from '../analysis/reader.ts';
import type { Artifacts } from '../artifacts/artifacts.ts';
import { type Caller, mayUse } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type {
  AddedSource,
  Answer,
  Cost,
  Coverage,
  HistorySource,
  HistoryTable,
  Profit,
  Span,
} from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import type { ReadOptions } from '../contract/tables.ts';
import type { Text } from '../contract/text.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import type { Feed } from '../platform/feed.ts';
import { removeFolder } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import type { Database } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Vault } from '../storage/vault.ts';
import type { Stores } from '../stores/stores.ts';
import { Costs } from './costs.ts';
import { coverageOf, coveredDays, coveringSpans, missingDays, settledDays } from './coverage.ts';
import { Downloads } from './downloads.ts';
import { DuckDb } from './duckdb.ts';
import { EcbUpdates } from './ecb.ts';
import { listTables, storedTablesIn } from './list-tables.ts';
import { Loader, type NewFile, type NewRows } from './loading.ts';
import { say } from './messages.ts';
import { type ProfitBy, ProfitReports, type ProfitSplits, type ProfitWanted } from './profit.ts';
import { JailedQueries, QUERY_LIMITS, type QueryLimits } from './query.ts';
import { Rates } from './rates.ts';
import type { Jobs } from './reading/child.ts';
import { shownSource, Sources } from './sources.ts';
import { united, within } from './spans.ts';
import { addKey, answerOf, type Params, type Statement, viewOf } from './sql.ts';
import { StoreCache } from './store-cache.ts';
import { StoreTables } from './store-tables.ts';

interface HistoryDeps {
  home: Home;
  database: Database;
  vault: Vault;
  feed: Feed;
  settings: SettingsFile;
  stores: Stores;
  artifacts: Artifacts;
}

/** Once loads have paused for this long, profit is brought up to date, so that Home need not wait for it. */
const QUIET_MS = 2000;
const LARGE_HISTORY_ROWS = 1_000_000;
const CACHED_REPORTS = 8;

/** Every store's orders, transactions, ads and stock over time. Callers have checked that they may use the stores. */
export class History {
  /** Goes up with every change. */
  version = 0;
  readonly costs: Costs;
  readonly rates: Rates;
  readonly ecb: EcbUpdates;
  readonly reports: ProfitReports;
  readonly cache = new StoreCache();
  private readonly key: Buffer;
  private readonly duckdb: DuckDb;
  private readonly reader = new FileReader<Jobs>(new URL('./reading/child', import.meta.url));
  private readonly sources: Sources;
  private readonly tables: StoreTables;
  private readonly loader: Loader;
  private readonly downloads: Downloads;
  private readonly queries: JailedQueries;
  private readonly cached = new Map<string, Promise<ProfitSplits>>();
  private readonly stale = new Set<string>();
  private quiet: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly deps: HistoryDeps) {
    const { home, database, vault, settings, stores, artifacts } = deps;
    const { reader } = this;
    const changed = (storeId?: string): void => this.changed(storeId);
    const key = (this.key = vault.keyFor('history'));
    const duckdb = (this.duckdb = new DuckDb(key));
    const sources = (this.sources = new Sources(database, home, vault));
    const costs = (this.costs = new Costs(database, (id) => this.currenciesOf(id), changed));
    const rates = (this.rates = new Rates(database, changed));
    const tables = (this.tables = new StoreTables({ home, key, duckdb, sources, costs, rates }));
    const loaded = (storeId: string): void => {
      costs.settleCurrency(storeId);
      changed(storeId);
    };
    const loader = (this.loader = new Loader({ stores, sources, tables, reader, changed: loaded }));
    this.reports = new ProfitReports(sources, tables, rates, this.cache);
    this.queries = new JailedQueries(home, settings, () => sources.rowCount() >= LARGE_HISTORY_ROWS);
    this.ecb = new EcbUpdates(rates, reader, settings);
    this.downloads = new Downloads({ database, home, stores, artifacts, sources, loader, changed });

    sources.sweep(stores.list().map(({ id }) => id));
    this.queries.standBy();
    artifacts.onAdded((artifact) => this.downloads.offer(artifact));
    void this.downloads.catchUp();
  }

  addFile(storeId: string, file: NewFile): Promise<AddedSource> {
    return this.loader.addFile(storeId, file);
  }

  addRows(storeId: string, rows: NewRows): Promise<AddedSource> {
    return this.loader.addRows(storeId, rows);
  }

  /** Resolves once every download so far is in history, or has been refused. */
  caughtUp(): Promise<void> {
    return this.downloads.catchUp();
  }

  async importCosts(
    storeId: string,
    file: { name: string; content: Buffer; options?: ReadOptions },
  ): Promise<{ costs: Cost[]; warnings: Text[] }> {
    const { costs, warnings } = await this.reader.read('costs', { ...file, currencies: this.currenciesOf(storeId) });
    return { costs: this.costs.set(storeId, costs), warnings };
  }

  listSources(stores: Store[], page: { before?: string | undefined; limit: number }): HistorySource[] {
    const slugs = new Map(stores.map(({ id, slug }) => [id, slug]));
    const found = this.sources.page([...slugs.keys()], page.before, page.limit);
    return found.map((source) => shownSource(source, slugs.get(source.storeId)!));
  }

  async removeSource(caller: Caller, id: string): Promise<HistorySource> {
    const source = this.sources.find(id);
    const store = source && mayUse(caller, source.storeId) && this.deps.stores.find(source.storeId);
    if (!store) throw new AppError('not_found', say.noSuchSource());
    await this.tables.turns.take(store.id, async () => {
      await this.tables.discard(store, [...source.parts.map(({ table }) => table), 'profit']);
      this.sources.remove(source);
      this.changed(store.id);
    });
    return shownSource(source, store.slug);
  }

  /** Once its record has gone, and with it the records of its sources, costs and rates. */
  removeStore(storeId: string): Promise<void> {
    return this.tables.turns.take(storeId, async () => {
      this.sources.forget(storeId);
      this.rates.forget();
      await removeFolder(this.deps.home.path('history', storeId));
    });
  }

  coverage(storeId: string, period?: Span): Coverage[] {
    const store = this.deps.stores.find(storeId);
    return store ? coverageOf(store, this.sources.holdings(storeId), period) : [];
  }

  /** The tables in which the store had anything at that time. */
  tablesHeld(storeId: string, at: string): string[] {
    const held = this.sources.ofStore(storeId).filter(({ addedAt }) => addedAt <= Date.parse(at));
    return [...new Set(held.flatMap(({ parts }) => parts.map(({ table }) => table)))].sort();
  }

  /** The covered days that a report gives only as one sum. They have no rows of their own, and are not zero. */
  summedDays(storeId: string, marketplace: string, table: HistoryTable): Span[] {
    return united(coveringSpans(this.sources.holdings(storeId), marketplace, table).sums);
  }

  settledDays(storeId: string, marketplace: string, table: HistoryTable, arrivingDays: number): Span[] {
    return settledDays(this.sources.parts(storeId, table), marketplace, arrivingDays);
  }

  missingDays(storeId: string, marketplace: string, table: HistoryTable, period: Span): Span[] {
    return missingDays(coveredDays(this.sources.holdings(storeId), marketplace, table), table, period);
  }

  /** The missing days, and those that were fetched before today while they could still change. */
  daysToFetch(storeId: string, marketplace: string, table: HistoryTable, period: Span, restatedDays: number): Span[] {
    const today = dayOf(Date.now());
    const settled = this.sources.parts(storeId, table).flatMap((part) => {
      const fetched = dayOf(part.source.fetchedAt ?? part.source.addedAt);
      const final = { start: period.start, end: fetched === today ? today : shifted(fetched, -restatedDays) };
      // One sum for many days does not give the days.
      return part.covers && !part.isSum ? within([part.covers], final).map((covers) => ({ ...part, covers })) : [];
    });
    return missingDays(coveredDays(settled, marketplace, table), table, period);
  }

  /** For the server's own SQL only: it runs in this process, with no jail. */
  async select<Row>(storeIds: string[], sql: string, params?: Params): Promise<Row[]> {
    await this.caughtUp();
    const stores = this.storesOf(storeIds);
    const result = await this.tables.withViews(stores, storedTablesIn(sql), async (session) => {
      await session.run(...listTables(sql, stores, this.sources, this.costs));
      return session.read(sql, params);
    });
    return answerOf(result).rows as Row[];
  }

  /** For anybody's SQL. */
  async query(
    stores: Store[],
    sql: string,
    { signal, ...limits }: Partial<QueryLimits> & { signal?: AbortSignal } = {},
  ): Promise<Answer> {
    await this.caughtUp();
    const prepare = async (folder: string): Promise<Statement[]> => {
      const files = await this.tables.linkInto(folder, stores, storedTablesIn(sql));
      const views = [...files].map(([table, paths]) => viewOf(table, paths));
      return [{ sql: addKey(this.key) }, ...views, ...listTables(sql, stores, this.sources, this.costs)];
    };
    const result = await this.queries.run({ sql, prepare, signal, limits: { ...QUERY_LIMITS, ...limits } });
    return answerOf(result);
  }

  async profit(stores: Store[], { by, ...wanted }: ProfitWanted & { by: ProfitBy }): Promise<Profit> {
    const { rows, storeDays: _, ...report } = await this.profitSplits(stores, wanted);
    return { ...report, rows: rows[by] };
  }

  async profitSplits(stores: Store[], { start, end, currency, sku }: ProfitWanted): Promise<ProfitSplits> {
    await this.caughtUp();
    const places = stores.map(({ id, accounts }) => [id, accounts]);
    const key = JSON.stringify([start, end, currency, sku, dayOf(Date.now()), places]);
    let splits = this.cached.get(key);
    if (!splits) {
      if (this.cached.size === CACHED_REPORTS) this.cached.delete(this.cached.keys().next().value!);
      this.cached.set(key, (splits = this.reports.of(stores, { start, end }, currency, sku)));
      splits.catch(() => this.cached.delete(key));
    }
    return splits;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.quiet);
    const downloading = this.downloads.close();
    for (const part of [this.ecb, this.reader]) part.close();
    await Promise.all([downloading, this.queries.close(), this.duckdb.close()]);
    await this.tables.turns.idle();
  }

  private storesOf(ids: string[]): Store[] {
    return [...new Set(ids)].flatMap((id) => this.deps.stores.find(id) ?? []);
  }

  private currenciesOf(storeId: string): string[] {
    const ofAccounts = this.deps.stores.find(storeId)?.accounts.map((code) => marketplaceOf(code).currency) ?? [];
    return [...new Set([...ofAccounts, ...this.sources.holdings(storeId).flatMap(({ currencies }) => currencies)])];
  }

  /** In one store, or in the rates that all use. */
  private changed(storeId: string | undefined): void {
    this.version++;
    this.cached.clear();
    this.cache.invalidate(storeId);
    this.tables.invalidate(storeId);
    this.deps.feed.publish({ topic: 'history', storeId: storeId ?? null });
    for (const id of storeId ? [storeId] : this.deps.stores.list().map((store) => store.id)) this.stale.add(id);
    clearTimeout(this.quiet);
    if (!this.isClosed) this.quiet = setTimeout(() => void this.refreshProfit(), QUIET_MS).unref();
  }

  private async refreshProfit(): Promise<void> {
    const { version } = this;
    this.queries.standBy();
    for (const id of this.stale) {
      if (this.isClosed || this.version !== version) return;
      this.stale.delete(id);
      for (const store of this.storesOf([id]))
        await this.tables.turns
          .take(id, () => this.tables.fileOf(store, 'profit'))
          .catch((error: unknown) => this.isClosed || log.error(error, 'A store’s profit was not brought up to date'));
    }
  }
}
