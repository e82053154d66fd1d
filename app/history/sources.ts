import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '../contract/errors.ts';
import type { HistoryKind, HistorySource, HistoryTable, Span } from '../contract/history.ts';
import { pack, unpack } from '../contract/stored-text.ts';
import type { Text } from '../contract/text.ts';
import { dayIn, shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';
import { type Database, durably } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import { findById } from '../storage/ids.ts';
import type { Vault } from '../storage/vault.ts';
import { decodePart, type EncodedPart, type PartFacts } from './encoding.ts';
import { say } from './messages.ts';
import { extentOf, united, within } from './spans.ts';
import { isSnapshot } from './tables.ts';

export interface Part extends Omit<PartFacts, 'latest' | 'weight'> {
  /** The days for which it is whole. */
  covers: Span | null;
  /** Of two sources that have the same row, the one whose rank sorts last counts. It owes nothing to their order of arrival. */
  rank: string;
}

interface SourceRecord {
  seq: number;
  id: string;
  storeId: string;
  name: string;
  kind: HistoryKind;
  origin: HistorySource['origin'];
  taskId: string | null;
  sha256: string;
  rowCount: number;
  addedAt: number;
  fetchedAt: number | null;
  parts: Part[];
  problem: Text | null;
}

export type NewSource = Omit<SourceRecord, 'seq' | 'id' | 'addedAt' | 'parts' | 'problem'>;
export type PartOfSource = Part & { source: SourceRecord };
/** Parts of many sources as one, where their days join up. `cameAt` is that of the newest. */
export type Holding = Omit<Part, 'rows' | 'fidelity'> & { cameAt: number };
type Stored = Omit<SourceRecord, 'parts' | 'problem'> & { parts: string; problem: string | null };

/** Places a source's parts in time. `marketplace` is covered even if it has no rows. */
export function partsOf(
  source: NewSource,
  encoded: EncodedPart[],
  period: Span | null,
  marketplace: string | undefined,
  zones: string[],
): Part[] {
  const { fetchedAt, origin, sha256 } = source;
  const fetched = fetchedAt === null ? '' : new Date(fetchedAt).toISOString();
  // The day on which a report was made is not over, in UTC or in any of its marketplaces' `zones`.
  const [madeOn] = ['UTC', ...zones].map((zone) => dayIn(zone, fetchedAt ?? Date.now())).sort();
  const past = { start: '0', end: shifted(madeOn!, -1) };
  return encoded.map((part) => {
    const { content: _, latest, weight, ...facts } = part;
    const { table, days, isSum, fidelity } = facts;
    const madeAfter = origin === 'api' ? fetched : latest > (period?.end ?? '') ? latest : (period?.end ?? '');
    const covers = isSnapshot(table) || isSum ? (days ?? period) : (within(period ? [period] : [], past)[0] ?? null);
    // Two snapshots of a day show nothing of which is newer, so the one that came last counts.
    const came = isSnapshot(table) ? new Date(fetchedAt ?? Date.now()).toISOString() : fetched;
    return {
      ...facts,
      marketplaces: facts.marketplaces.length || !marketplace ? facts.marketplaces : [marketplace],
      covers,
      rank: [fidelity, isSnapshot(table) ? '' : madeAfter, came, weight, sha256.slice(0, 8)].join(' '),
    };
  });
}

export function periodOfParts(parts: Part[]): Span | null {
  const main = parts.length > 1 ? parts.filter(({ table }) => !isSnapshot(table)) : parts;
  return extentOf(main.flatMap(({ covers, days }) => covers ?? days ?? []));
}

export function shownSource(source: SourceRecord, store: string): HistorySource {
  const { id, name, kind, origin, taskId, sha256, rowCount, parts, addedAt, problem } = source;
  return {
    id,
    store,
    name,
    kind,
    origin,
    task: taskId,
    sha256,
    rows: rowCount,
    marketplaces: [...new Set(parts.flatMap(({ marketplaces }) => marketplaces))],
    period: periodOfParts(parts),
    addedAt: new Date(addedAt).toISOString(),
    problem,
  };
}

/** A store that is loaded daily has thousands of sources, but few holdings. A sum of many days stays apart. */
function holdingsOf(earlier: Holding[], sources: SourceRecord[]): Holding[] {
  const added = sources.flatMap(({ parts, fetchedAt, addedAt }) =>
    parts.map((part) => ({ ...part, cameAt: fetchedAt ?? addedAt })),
  );
  const alike = groupBy([...earlier, ...added], ({ table, marketplaces, currencies, isSum, rank }) =>
    [table, marketplaces, currencies, isSum && rank].join(' '),
  );
  return [...alike.values()].flatMap((own) => {
    const covered = united(own.flatMap(({ covers }) => covers ?? []));
    const days = extentOf(own.flatMap((each) => each.days ?? []));
    const cameAt = own.reduce((newest, each) => Math.max(newest, each.cameAt), 0);
    return (covered.length ? covered : [null]).map((covers) => ({ ...own[0], covers, days, cameAt }));
  });
}

/**
 * What history is made from: a record in the database for each source, and its rows in sealed files that never change.
 * The files are on the disk before the record is, so a source is there whole or not at all.
 */
export class Sources {
  private readonly held = new Map<string, Holding[]>();
  private readonly checked = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly home: Home,
    private readonly vault: Vault,
  ) {}

  /** Oldest first. */
  ofStore(storeId: string): SourceRecord[] {
    this.check(storeId);
    return this.select('WHERE storeId = ? ORDER BY seq', storeId);
  }

  /** Oldest first. */
  parts(storeId: string, table: HistoryTable): PartOfSource[] {
    this.check(storeId);
    return this.select('WHERE storeId = ? AND instr(parts, ?) ORDER BY seq', storeId, `"${table}"`).flatMap((source) =>
      source.parts.flatMap((part) => (part.table === table ? { ...part, source } : [])),
    );
  }

  holdings(storeId: string): Holding[] {
    let holdings = this.held.get(storeId);
    if (!holdings) this.held.set(storeId, (holdings = holdingsOf([], this.ofStore(storeId))));
    return holdings;
  }

  /** Of all stores, with the rows that others have replaced. */
  rowCount(): number {
    return this.database.prepare<[], number>('SELECT total(rowCount) FROM history_sources').pluck().get()!;
  }

  /** Changes whenever a source is added or taken out. */
  versionOf(storeId: string): unknown {
    this.check(storeId);
    const sql = 'SELECT count(*), id, max(seq) FROM history_sources WHERE storeId = ?';
    return this.database.prepare(sql).raw().get(storeId);
  }

  /** Newest first. */
  page(storeIds: string[], before: string | undefined, limit: number): SourceRecord[] {
    for (const id of storeIds) this.check(id);
    const seq = (before && this.find(before)?.seq) || Number.MAX_SAFE_INTEGER;
    const clause = 'WHERE storeId IN (SELECT value FROM json_each(?)) AND seq < ? ORDER BY seq DESC LIMIT ?';
    return this.select(clause, JSON.stringify(storeIds), seq, limit);
  }

  find(id: string): SourceRecord | undefined {
    return findById(id, (clause, ...values) => this.select(clause, ...values));
  }

  withContent(sha256: string): SourceRecord[] {
    return this.select('WHERE sha256 = ?', sha256);
  }

  async add(source: NewSource, parts: Part[], encoded: EncodedPart[]): Promise<SourceRecord> {
    this.check(source.storeId);
    const id = randomUUID();
    const filled = encoded.filter(({ rows }) => rows);
    const paths = filled.map(({ table }) => this.pathOf({ id, storeId: source.storeId }, table));
    try {
      await mkdir(this.folder(source.storeId), { recursive: true, mode: 0o700 });
      for (const [at, { content }] of filled.entries())
        await writeFile(paths[at]!, this.vault.seal(content), { mode: 0o600, flush: true });
      const folder = await open(this.folder(source.storeId));
      await folder.sync().finally(() => folder.close());
      return this.insert({ ...source, id, parts, problem: null });
    } catch (error) {
      for (const path of paths) rmSync(path, { force: true });
      throw error;
    }
  }

  addRefused(source: NewSource, problem: Text): void {
    this.insert({ ...source, id: randomUUID(), parts: [], problem });
  }

  remove(source: SourceRecord): void {
    durably(this.database, () => this.database.prepare('DELETE FROM history_sources WHERE id = ?').run(source.id));
    this.held.delete(source.storeId);
    for (const { table } of source.parts) rmSync(this.pathOf(source, table), { force: true });
  }

  forget(storeId: string): void {
    this.held.delete(storeId);
  }

  async rowsOf({ source, table }: PartOfSource): ReturnType<typeof decodePart> {
    const sealed = await readFile(this.pathOf(source, table));
    try {
      return await decodePart(this.vault.openBytes(sealed));
    } catch {
      throw new AppError(
        'conflict',
        say.unreadable({ name: source.name, folder: this.home.path('history', source.storeId) }),
      );
    }
  }

  /** At start-up: removes the folders of stores that have gone, and of questions that were cut off. */
  sweep(storeIds: string[]): void {
    const root = this.home.path('history');
    mkdirSync(root, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(root))
      if (!storeIds.includes(name)) rmSync(join(root, name), { recursive: true, force: true });
  }

  /**
   * Before a store's first use. Removes the files of a load that was killed. A source whose files are missing, as in a
   * backup that was made while it was being taken out, no longer counts, and says so.
   */
  private check(storeId: string): void {
    if (this.checked.has(storeId)) return;
    const folder = this.folder(storeId);
    const onDisk = new Set(existsSync(folder) ? readdirSync(folder) : []);
    for (const source of this.select('WHERE storeId = ?', storeId)) {
      const names = source.parts.flatMap(({ table, rows }) => (rows ? `${source.id}.${table}` : []));
      if (names.every((name) => onDisk.has(name))) for (const name of names) onDisk.delete(name);
      else
        this.database
          .prepare("UPDATE history_sources SET parts = '[]', rowCount = 0, problem = ? WHERE id = ?")
          .run(pack(say.rowsLost()), source.id);
    }
    for (const name of onDisk) rmSync(join(folder, name), { force: true });
    this.checked.add(storeId);
  }

  private folder(storeId: string): string {
    return this.home.path('history', storeId, 'sources');
  }

  private pathOf({ id, storeId }: Pick<SourceRecord, 'id' | 'storeId'>, table: HistoryTable): string {
    return join(this.folder(storeId), `${id}.${table}`);
  }

  private insert(source: Omit<SourceRecord, 'seq' | 'addedAt'>): SourceRecord {
    const record = { ...source, addedAt: Date.now() };
    const { lastInsertRowid } = this.database
      .prepare(
        `INSERT INTO history_sources (id, storeId, name, kind, origin, taskId, sha256, rowCount, addedAt, fetchedAt, parts, problem)
         VALUES (:id, :storeId, :name, :kind, :origin, :taskId, :sha256, :rowCount, :addedAt, :fetchedAt, :parts, :problem)`,
      )
      .run({ ...record, parts: JSON.stringify(source.parts), problem: pack(source.problem) });
    const stored = { ...record, seq: Number(lastInsertRowid) };
    const holdings = this.held.get(source.storeId);
    if (holdings) this.held.set(source.storeId, holdingsOf(holdings, [stored]));
    return stored;
  }

  private select(clause: string, ...values: unknown[]): SourceRecord[] {
    return this.database
      .prepare<unknown[], Stored>(`SELECT * FROM history_sources ${clause}`)
      .all(...values)
      .map((row) => ({ ...row, parts: JSON.parse(row.parts), problem: unpack(row.problem) }));
  }
}
