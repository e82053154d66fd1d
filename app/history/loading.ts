import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import type { FileReader } from '../analysis/reader.ts';
import type { Artifact } from '../artifacts/artifacts.ts';
import { AppError } from '../contract/errors.ts';
import type { AddedSource, AddOptions, HistoryKind, Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { asMessage, type Text } from '../contract/text.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { shifted } from '../platform/dates.ts';
import { isLoopback } from '../platform/outbound.ts';
import { safeFileName } from '../platform/workspace.ts';
import { practiceSiteIn } from '../stores/practice-context.ts';
import type { Stores } from '../stores/stores.ts';
import { type EncodedPart, encodeTables } from './encoding.ts';
import { say } from './messages.ts';
import type { Jobs } from './reading/child.ts';
import type { ReadReport } from './reading/report.ts';
import {
  type Holding,
  type NewSource,
  type Part,
  partsOf,
  periodOfParts,
  shownSource,
  type Sources,
} from './sources.ts';
import { overlap } from './spans.ts';
import { tempTable } from './sql.ts';
import type { StoreTables } from './store-tables.ts';
import { kindOf, type NewTables } from './tables.ts';

export interface NewFile extends Omit<AddOptions, 'period'> {
  name: string;
  content: Buffer;
  period?: Span | undefined;
  origin?: NewSource['origin'];
  download?: Pick<Artifact, 'taskId' | 'at' | 'marketplace' | 'address'>;
  /** The time zone of its days. Without it, its marketplace's is taken. */
  zone?: string;
  /** Nobody has said that it is a report, so only a marketplace's known layout is taken for one. */
  onlyIfKnown?: boolean;
}

export interface NewRows {
  name: string;
  marketplace: string;
  /** The days that were asked for. They are covered even if there are no rows. */
  period: Span;
  /** The time zone of those days, if it is not UTC. */
  zone?: string;
  tables: NewTables;
}

/** `kind` is what the file would have been, or null if it is no report. */
export class Refusal extends AppError {
  constructor(
    readonly kind: HistoryKind | null,
    text: Text,
  ) {
    super('invalid', asMessage(text));
  }
}

/** An order's money may be posted this long after it. */
const POSTING_LAG_DAYS = 31;

interface Deps {
  stores: Stores;
  sources: Sources;
  tables: StoreTables;
  reader: FileReader<Jobs>;
  changed(storeId: string): void;
}

/** A site on this computer only imitates its marketplace. */
function zonesOf({ parts, marketplace }: ReadReport, download: NewFile['download'], { context }: Store): string[] {
  if (isLoopback(URL.parse(download?.address ?? practiceSiteIn(context) ?? '')?.hostname ?? '')) return [];
  const codes = [marketplace ?? [], ...parts.map(({ marketplaces }) => marketplaces)].flat();
  return codes.flatMap((code) => marketplaceOf(code).zone ?? []);
}

/** Takes files and rows into a store's history, once each, if they are that store's. */
export class Loader {
  /** Files are judged one at a time, so that two stores cannot both take the same one. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly deps: Deps) {}

  async addFile(storeId: string, file: NewFile): Promise<AddedSource> {
    const {
      name: given,
      content,
      period,
      marketplace,
      download,
      zone,
      origin = 'added',
      onlyIfKnown = false,
      ...options
    } = file;
    const [store, name] = [this.storeOf(storeId), safeFileName(given)];
    const fetchedAt = origin === 'api' ? Date.now() : (download?.at ?? null);
    const held = [...new Set(this.deps.sources.holdings(storeId).flatMap(({ marketplaces }) => marketplaces))];
    const report = await this.deps.reader.read('report', {
      name,
      content,
      options,
      period,
      fetchedAt,
      now: Date.now(),
      onlyIfKnown,
      marketplace,
      shown: download?.marketplace,
      accounts: store.accounts,
      held,
    });
    if ('problem' in report) throw new Refusal(report.kind, report.problem);
    const { kind, rowCount, warnings } = report;
    const sha256 = hash('sha256', content);
    const source = { storeId, name, kind, origin, taskId: download?.taskId ?? null, sha256, rowCount, fetchedAt };
    const zones = zone ? [zone] : zonesOf(report, download, store);
    const parts = partsOf(source, report.parts, report.period, report.marketplace, zones);
    // A connection has been checked against the store's account, and its later answer always replaces an earlier one.
    if (origin === 'api') return { ...(await this.keep(store, source, parts, report.parts)), warnings };
    return this.inTurn(async () => {
      const twin = this.twinOf(source, parts, Boolean(period));
      if (twin) return { ...shownSource(twin, store.slug), duplicate: true, warnings };
      await this.requireOwn(source, report);
      const doubts = this.outranking(storeId, parts[0]!);
      return { ...(await this.keep(store, source, parts, report.parts)), warnings: [...warnings, ...doubts] };
    });
  }

  async addRows(storeId: string, { name, marketplace, period, zone = 'UTC', tables }: NewRows): Promise<AddedSource> {
    const store = this.storeOf(storeId);
    const { code } = marketplaceOf(marketplace, store.accounts);
    const encoded = await encodeTables(tables, code);
    if (!encoded[0]) throw new Error('Rows for history need a table.');
    const sha256 = hash('sha256', Buffer.concat(encoded.map(({ content }) => content)));
    const rowCount = Object.values(tables).reduce((count, rows) => count + rows.length, 0);
    const about = { storeId, name, kind: kindOf(encoded[0].table), taskId: null, sha256, rowCount };
    const source = { ...about, origin: 'api' as const, fetchedAt: Date.now() };
    return this.keep(store, source, partsOf(source, encoded, period, code, [zone]), encoded);
  }

  private storeOf(storeId: string): Store {
    const store = this.deps.stores.find(storeId);
    if (store) return store;
    throw new AppError('not_found', say.storeRemoved());
  }

  private keep(store: Store, source: NewSource, parts: Part[], encoded: EncodedPart[]): Promise<AddedSource> {
    return this.deps.tables.turns.take(store.id, async () => {
      this.storeOf(store.id);
      const kept = await this.deps.sources.add(source, parts, encoded);
      for (const other of this.deps.sources.withContent(kept.sha256))
        if (other.problem && other.storeId === store.id) this.deps.sources.remove(other);
      this.deps.changed(store.id);
      return { ...shownSource(kept, store.slug), duplicate: false, warnings: [] };
    });
  }

  /** The same bytes may say something new: that stock stood still for a day, or that further days had no orders. */
  private twinOf({ storeId, sha256, rowCount, origin, kind }: NewSource, parts: Part[], isDated: boolean) {
    const placeOf = (own: Part[]): string =>
      JSON.stringify([periodOfParts(own), rowCount ? null : own.map(({ marketplaces }) => marketplaces)]);
    const isSameWherever = rowCount > 0 && (kind === 'ads' || (origin === 'added' && !isDated));
    return this.deps.sources
      .withContent(sha256)
      .filter((other) => other.storeId === storeId && !other.problem && other.rowCount === rowCount)
      .find((other) => isSameWherever || placeOf(other.parts) === placeOf(parts));
  }

  /** Of two reports that end alike, only a guess says which is the later. Whoever adds the loser should know. */
  private outranking(storeId: string, { table, days, rank, fidelity, marketplaces }: Part): Text[] {
    const isRival = (other: Part): boolean =>
      other.days?.end === days?.end &&
      other.fidelity === fidelity &&
      String(other.marketplaces) === String(marketplaces);
    const parts = days && table !== 'orders' ? this.deps.sources.parts(storeId, table) : [];
    const better = parts.findLast((other) => isRival(other) && other.rank > rank);
    return better ? [say.outranked({ other: better.source.name })] : [];
  }

  private async requireOwn({ storeId, sha256, name, kind, rowCount }: NewSource, report: ReadReport): Promise<void> {
    const { sources, stores, tables } = this.deps;
    const refusal = new Refusal(kind, say.anotherStores({ name }));
    // Two stores may well share their stock.
    const isElsewhere = sources.withContent(sha256).some((other) => other.storeId !== storeId && !other.problem);
    if (isElsewhere && rowCount && kind !== 'stock') throw refusal;
    const { days, currencies } = report.parts[0]!;
    if (!days || !report.orders.length) return;
    const near = { start: shifted(days.start, -POSTING_LAG_DAYS), end: shifted(days.end, POSTING_LAG_DAYS) };
    const others = stores.list().filter(({ id }) => {
      const mayShare = (part: Holding): boolean =>
        (part.table === 'orders' || part.table === 'transactions') &&
        Boolean(part.days && overlap(part.days, near)) &&
        part.currencies.some((currency) => currencies.includes(currency));
      return id !== storeId && sources.holdings(id).some(mayShare);
    });
    if (!others.length) return;
    // Shops number their orders from 1001, so a short number alone proves nothing: its day and SKU must agree too.
    const [found] = await tables.withViews(others, ['orders', 'transactions'], async (session) => {
      await session.run(tempTable('offered', { order_id: 'text', day: 'day', sku: 'text' }, report.orders));
      return session.rows(
        `WITH shared AS (
           SELECT DISTINCT store, offered.* FROM offered JOIN (
             SELECT store, order_id, day, sku FROM orders UNION ALL SELECT store, order_id, day, sku FROM transactions
           ) AS held ON held.order_id = offered.order_id AND held.sku IS NOT DISTINCT FROM offered.sku
             AND (held.day = offered.day OR length(held.order_id) >= 12)
         )
         SELECT store FROM shared AS own GROUP BY store HAVING count(*) * 2 > (
           SELECT count(DISTINCT (order_id, day, sku)) FROM offered
           WHERE day IN (SELECT day FROM shared WHERE shared.store = own.store))`,
      );
    });
    if (found) throw refusal;
  }
}
