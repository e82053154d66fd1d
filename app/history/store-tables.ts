import { hash } from 'node:crypto';
import { link, mkdir, mkdtemp, open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { HistoryTable } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { removeFolder } from '../platform/files.ts';
import { Turns } from '../platform/turns.ts';
import type { Home } from '../storage/home.ts';
import type { Costs } from './costs.ts';
import { dailyProfit, PROFIT_INPUTS } from './daily-profit.ts';
import type { DuckDb, SqlSession } from './duckdb.ts';
import { merged } from './merging.ts';
import type { Rates } from './rates.ts';
import type { PartOfSource, Sources } from './sources.ts';
import { ENCRYPTED, literal, type Statement, viewOf } from './sql.ts';
import type { StoredTable } from './tables.ts';

/** Raise it with any change to how a table is made. The tables are then made again from the sources. */
const FORMAT = 4;
const ROWS_PER_MERGE = 500_000;
/** Small, so that a month of profit is read without the years before it. */
const PROFIT_ROW_GROUP = 4096;

type StoreRef = Pick<Store, 'id' | 'slug'>;
type TableFiles = Map<StoredTable, string[]>;

/** A new folder for one question's links. It is beside the tables, since a link cannot cross to another disk. */
export function readingFolder(home: Home): Promise<string> {
  return mkdtemp(home.path('history', 'reading-'));
}

interface Deps {
  home: Home;
  key: Buffer;
  duckdb: DuckDb;
  sources: Sources;
  costs: Costs;
  rates: Rates;
}

/**
 * Each store's tables, as Parquet files that are made from its sources when a question needs them. A file's name is a
 * hash of all that went into it. So a file is right or is not used, whatever a kill or a restore left behind.
 */
export class StoreTables {
  /** By store and table: the file that is up to date, or null if the table is empty. */
  private readonly current = new Map<string, Map<StoredTable, string | null>>();
  /** One piece of work on a store's files at a time. */
  readonly turns = new Turns();

  constructor(private readonly deps: Deps) {}

  /** Of one store, or of all. */
  invalidate(storeId?: string): void {
    if (storeId) this.current.delete(storeId);
    else this.current.clear();
  }

  /** Links keep the files as they are during later loads, and let a jail be shown these and no others. */
  async linkInto(folder: string, stores: StoreRef[], tables: StoredTable[]): Promise<TableFiles> {
    const files: TableFiles = new Map(tables.map((table) => [table, []]));
    const linking = stores.map((store) =>
      this.turns.take(store.id, async () => {
        for (const table of tables) {
          const [file, linked] = [await this.fileOf(store, table), join(folder, `${table}.${store.slug}.parquet`)];
          if (file) await link(file, linked).then(() => files.get(table)!.push(linked));
        }
      }),
    );
    await Promise.allSettled(linking);
    await Promise.all(linking);
    for (const paths of files.values()) paths.sort();
    return files;
  }

  /** For the server's own SQL: a session in which these tables hold these stores' rows. */
  async withViews<T>(stores: StoreRef[], tables: StoredTable[], work: (session: SqlSession) => Promise<T>): Promise<T> {
    const folder = await readingFolder(this.deps.home);
    try {
      const files = await this.linkInto(folder, stores, tables);
      return await this.deps.duckdb.use(async (session) => {
        await session.run(...[...files].map(([table, paths]) => viewOf(table, paths)));
        return work(session);
      });
    } finally {
      await removeFolder(folder);
    }
  }

  /** Call it in the store's turn. */
  async discard(store: StoreRef, tables: StoredTable[]): Promise<void> {
    this.invalidate(store.id);
    for (const table of tables)
      for (const name of await this.filesOf(store, table)) await rm(join(this.folder(store.id), name));
  }

  /** Call it in the store's turn. */
  async fileOf(store: StoreRef, table: StoredTable): Promise<string | null> {
    let known = this.current.get(store.id);
    if (!known) this.current.set(store.id, (known = new Map()));
    if (!known.has(table))
      known.set(table, await (table === 'profit' ? this.profitFile(store) : this.mergedFile(store, table)));
    return known.get(table)!;
  }

  private folder(storeId: string): string {
    return this.deps.home.path('history', storeId, 'tables');
  }

  private nameOf(store: StoreRef, prefix: string, inputs: unknown): string {
    const digest = hash('sha256', JSON.stringify([FORMAT, this.deps.key.toString('hex'), store.slug, inputs]));
    return `${prefix}.${digest.slice(0, 24)}.parquet`;
  }

  private async filesOf(store: StoreRef, table: StoredTable): Promise<string[]> {
    await mkdir(this.folder(store.id), { recursive: true, mode: 0o700 });
    return (await readdir(this.folder(store.id))).filter((name) => name.startsWith(`${table}.`));
  }

  /** Starts from the file of the earlier sources, if there is one. */
  private async mergedFile(store: StoreRef, table: HistoryTable): Promise<string | null> {
    const { sources } = this.deps;
    const all = sources.parts(store.id, table).filter(({ rows }) => rows);
    if (!all.length) return null;
    const nameAt = (count: number): string =>
      this.nameOf(
        store,
        `${table}.${count}`,
        all.slice(0, count).map(({ source }) => source.id),
      );
    const counts = (await this.filesOf(store, table)).map((name) => {
      const count = Number(name.split('.')[1]);
      return count <= all.length && name === nameAt(count) ? count : 0;
    });
    let done = Math.max(0, ...counts);
    while (done < all.length) {
      const added: PartOfSource[] = [];
      for (let rows = 0; rows < ROWS_PER_MERGE && done + added.length < all.length; rows += added.at(-1)!.rows)
        added.push(all[done + added.length]!);
      const base = done ? join(this.folder(store.id), nameAt(done)) : undefined;
      done += added.length;
      const merge = { table, slug: store.slug, base, added, all: all.slice(0, done) };
      await this.write(store, table, nameAt(done), (session) => merged(session, sources, merge));
    }
    return join(this.folder(store.id), nameAt(done));
  }

  private async profitFile(store: StoreRef): Promise<string | null> {
    const { sources, rates } = this.deps;
    const parts = sources.holdings(store.id);
    if (!parts.some(({ days }) => days)) return null;
    const costs = this.deps.costs.list(store.id);
    const currencies = new Set([...parts.flatMap((part) => part.currencies), ...costs.map((cost) => cost.currency)]);
    const inputs = [sources.versionOf(store.id), costs, costs.length && currencies.size > 1 && rates.digest];
    const name = this.nameOf(store, 'profit', inputs);
    if (!(await this.filesOf(store, 'profit')).includes(name)) {
      const views: Statement[] = [];
      for (const table of PROFIT_INPUTS) views.push(viewOf(table, [(await this.fileOf(store, table)) ?? []].flat()));
      const rateOf = (from: string, to: string, day: string) => rates.between(from, to, day, store.id);
      await this.write(store, 'profit', name, async (session) => {
        await session.run(...views);
        return dailyProfit(session, { slug: store.slug, parts, costs, rateOf });
      });
    }
    return join(this.folder(store.id), name);
  }

  /** The file gets its name once it is whole on the disk. The table's other files then go. */
  private async write(
    store: StoreRef,
    table: StoredTable,
    name: string,
    queryIn: (session: SqlSession) => Promise<string>,
  ): Promise<void> {
    const folder = this.folder(store.id);
    const draft = join(folder, `${table}.draft`);
    const size = table === 'profit' ? `, ROW_GROUP_SIZE ${PROFIT_ROW_GROUP}` : '';
    const options = `FORMAT parquet, COMPRESSION zstd, ENCRYPTION_CONFIG ${ENCRYPTED}${size}`;
    await this.deps.duckdb.use(async (session) =>
      session.run(`COPY (${await queryIn(session)}) TO ${literal(draft)} (${options})`),
    );
    const file = await open(draft);
    await file.sync().finally(() => file.close());
    await rename(draft, join(folder, name));
    for (const other of await this.filesOf(store, table)) if (other !== name) await rm(join(folder, other));
  }
}
