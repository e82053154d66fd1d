import { type Decision, joinDecision } from '../../approvals/items.ts';
import { type Caller, mayUse } from '../../contract/auth.ts';
import { changedFieldName, entityName } from '../../contract/change-messages.ts';
import type { BidChange, ChangeRow, RowStatus } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { pack, unpack } from '../../contract/stored-text.ts';
import type { Message, Text } from '../../contract/text.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { insertRows } from '../../storage/database.ts';
import { findById } from '../../storage/ids.ts';
import type { ChangeDeps } from '../deps.ts';
import { say } from '../messages.ts';
import type { NewRow } from './proposal.ts';

export interface NewSet extends Partial<Omit<StoredSet, Needed>>, Pick<StoredSet, Needed> {}
type Needed = 'id' | 'title' | 'storeId' | 'storeName' | 'taskId' | 'site' | 'account' | 'marketplace' | 'askedBy';

export interface StoredSet {
  seq: number;
  id: string;
  title: Text;
  storeId: string;
  storeName: string;
  /** The one task that may send its rows. */
  taskId: string;
  proposedIn: string;
  site: string;
  account: string | null;
  /** JSON, from `connectedFor`. */
  connected: string;
  marketplace: string;
  shownAs: string | null;
  fingerprint: string;
  script: string | null;
  /** Python that defines `open_row` or `save_row`, for a page that the applier cannot work by itself. */
  steps: string | null;
  undoes: string | null;
  retries: string | null;
  /** JSON. */
  irreversible: string;
  askedBy: string;
  /** The ids of the rule that proposed it, and of the standing permission that approved it. */
  rule: string | null;
  permission: string | null;
  /** JSON: an `ApplyStop`. */
  stop: string | null;
  decision: 'approved' | 'denied' | 'withdrawn' | null;
  decidedById: string | null;
  decidedBy: string | null;
  decidedAt: string | null;
  createdAt: string;
}

/** What limits go by, so that they can be asked about before a set is stored. */
export type SetDraft = Pick<
  StoredSet,
  'id' | 'seq' | 'storeId' | 'marketplace' | 'site' | 'undoes' | 'createdAt' | 'decidedAt'
>;

/** Where a page last showed a row's field, and under which name. */
export interface FoundField {
  foundAt: string | null;
  foundAs: string | null;
}

export interface StoredRow extends Omit<ChangeRow, 'warnings' | 'passed' | 'undone'>, FoundField {
  /** Packed, since only a view reads it. */
  reason: string;
  setId: string;
  /** 1 from when its value is in a page, or its file is attached, until it is recorded as sent. */
  armed: number;
  sentAt: number | null;
}

/** A row about ads, with what its set says of it. */
export interface AdRow extends StoredRow, Pick<StoredSet, 'rule' | 'undoes' | 'decision'> {
  /** When it was sent, or else decided, or else proposed, in epoch milliseconds. */
  at: number;
}

export interface AdWay extends Pick<StoredSet, 'site' | 'account' | 'script'> {
  rows: StoredRow[];
}

export type SentRow = Pick<StoredRow, 'setId' | 'entity' | 'id' | 'field' | 'after'> & { sentAt: number };

export interface SetRow {
  set: StoredSet;
  row: StoredRow;
}

/** The statuses of a row that is still to be sent or read back. */
export const OPEN: RowStatus[] = ['approved', 'sent', 'unknown', 'failed'];

export function describeItem({ entity, id, label }: NewRow): Message {
  const name = label === id ? id : say.labelAndId({ label, id });
  return say.item({ entity: entityName(entity), name });
}

export function describeRow(row: NewRow): Message {
  const { field, before, after, bid } = row;
  const change = `${before === null ? '+' : `${before} →`} ${after}`;
  return say.row({
    item: describeItem(row),
    field: changedFieldName(field),
    change: bid ? say.atBid({ change, bid }) : change,
  });
}

/** The console fetches a whole set at each announcement, so they are spaced while rows are being applied. */
const ANNOUNCE_MS = 1000;

/** Change sets and their rows, as they are stored. */
export class Sets {
  /** The sets that were announced a moment ago, and whether each has changed since. */
  private readonly announced = new Map<string, boolean>();

  constructor(private readonly deps: Pick<ChangeDeps, 'database' | 'feed'>) {}

  add(set: NewSet, rows: (NewRow & Partial<FoundField>)[]): StoredSet {
    const { database } = this.deps;
    const filled = { title: pack(set.title), proposedIn: set.taskId, createdAt: new Date().toISOString() };
    insertRows(database, 'change_sets', [{ fingerprint: set.id, irreversible: '[]', ...set, ...filled }]);
    insertRows(
      database,
      'change_rows',
      rows.map((row, at) => ({ ...row, reason: pack(row.reason), setId: set.id, n: at + 1, status: 'proposed' })),
    );
    this.changed(set);
    return this.get(set.id);
  }

  select(clause: string, ...values: unknown[]): StoredSet[] {
    return this.deps.database
      .prepare<unknown[], StoredSet & { title: string }>(
        `SELECT * FROM change_sets ${joinDecision('changes')} ${clause}`,
      )
      .all(...values)
      .map((set) => ({ ...set, title: unpack(set.title) }));
  }

  /** By id, or by the start of one. With a caller, only among their stores. */
  get(id: string, caller?: Caller): StoredSet {
    const set = findById(id, (...query) => this.select(...query));
    if (set && (!caller || mayUse(caller, set.storeId))) return set;
    throw new AppError('not_found', say.noSet({ id }));
  }

  /** The sets that undo this one, or that propose its failed rows again. Oldest first. */
  following({ id, storeId, seq }: StoredSet, link: 'undoes' | 'retries'): StoredSet[] {
    return this.select(`WHERE storeId = ? AND seq > ? AND ${link} = ? ORDER BY seq`, storeId, seq, id);
  }

  heldBy(taskId: string): StoredSet[] {
    return this.select("WHERE taskId = ? AND decision IS NOT 'withdrawn' ORDER BY seq DESC", taskId);
  }

  /** The rule's sets that have a row of that status, in one store or in all. */
  ofRule(ruleId: string, status: RowStatus, storeId?: string): StoredSet[] {
    return this.select(
      `WHERE rule = :ruleId AND (:storeId IS NULL OR storeId = :storeId)
       AND EXISTS (SELECT 1 FROM change_rows WHERE setId = change_sets.id AND status = :status) ORDER BY seq`,
      { ruleId, status, storeId },
    );
  }

  /** The steps that an agent last found for the site. */
  stepsFor(storeId: string, site: string): string | null {
    const clause = 'WHERE storeId = ? AND site = ? AND steps NOT NULL ORDER BY seq DESC LIMIT 1';
    return this.select(clause, storeId, site)[0]?.steps ?? null;
  }

  rows({ id }: Pick<StoredSet, 'id'>, ...statuses: RowStatus[]): StoredRow[] {
    const only = statuses.length ? `AND status IN (${statuses.map(() => '?').join()})` : '';
    return this.deps.database
      .prepare<string[], StoredRow>(`SELECT * FROM change_rows WHERE setId = ? ${only} ORDER BY n`)
      .all(id, ...statuses);
  }

  /** In the order of their numbers. */
  numbered({ id }: StoredSet, numbers: number[]): StoredRow[] {
    return this.deps.database
      .prepare<string[], StoredRow>(
        'SELECT * FROM change_rows WHERE setId = ? AND n IN (SELECT value FROM json_each(?)) ORDER BY n',
      )
      .all(id, JSON.stringify(numbers));
  }

  /** Those of them that are open now: a person may have dropped one since. */
  stillOpen(set: StoredSet, numbers: number[]): StoredRow[] {
    return this.numbered(set, numbers).filter(({ status }) => OPEN.includes(status));
  }

  /** The set's rows whose id is one of these. */
  about({ id }: StoredSet, ids: string[]): StoredRow[] {
    return this.deps.database
      .prepare<string[], StoredRow>(
        `SELECT * FROM change_rows INDEXED BY change_rows_by_item
         WHERE id IN (SELECT value FROM json_each(?)) AND setId = ? ORDER BY n`,
      )
      .all(JSON.stringify(ids), id);
  }

  has({ id }: StoredSet, ...statuses: RowStatus[]): boolean {
    const any = this.deps.database.prepare(
      'SELECT 1 FROM change_rows INDEXED BY change_rows_by_status WHERE setId = ? AND status = ?',
    );
    return statuses.some((status) => any.get(id, status));
  }

  /** When another set last sent a value for the same field and id, as whichever entity. Infinite while that is not read back. */
  sentByOthersAt({ set, row }: SetRow): number {
    const latest = this.deps.database
      .prepare<object, number | null>(
        `SELECT max(iif(status = 'sent', 9e999, sentAt)) FROM change_rows AS r INDEXED BY change_rows_by_item
         JOIN change_sets AS s ON s.id = setId
         WHERE r.id = :id AND field = :field AND (before IS NOT NULL OR lower(after) = lower(:after))
           AND setId != :setId AND storeId = :storeId AND marketplace = :marketplace AND site = :site`,
      )
      .pluck();
    return latest.get({ ...set, ...row }) ?? 0;
  }

  /** The rows of earlier sets about these items, that were sent since that time or are still to be. Oldest first. */
  earlierRows(set: SetDraft, ids: string[], since: number): StoredRow[] {
    // A country's marketplace has several sites and an API. Shops that only share a currency are told apart by site.
    const site = marketplaceOf(set.marketplace).platform.regions === 'currencies' ? set.site : null;
    return this.deps.database
      .prepare<object, StoredRow>(
        `SELECT r.* FROM change_rows AS r INDEXED BY change_rows_by_item JOIN change_sets AS s ON s.id = setId
         WHERE r.id IN (SELECT value FROM json_each(:ids))
           AND seq < :seq AND storeId = :storeId AND marketplace = :marketplace AND site = coalesce(:site, site)
           AND (status = 'approved' OR status IN ('sent', 'verified', 'unknown') AND sentAt >= :since)
         ORDER BY seq`,
      )
      .all({ ...set, site, ids: JSON.stringify(ids), since });
  }

  /** The rows about a marketplace's ads that are open, or were sent or decided since that time, by whichever site. */
  adRowsSince(storeId: string, marketplace: string, since: number): AdRow[] {
    return this.deps.database
      .prepare<object, AdRow>(
        `SELECT r.*, rule, undoes, decision, coalesce(sentAt, unixepoch(coalesce(decidedAt, createdAt)) * 1000) AS at
         FROM (SELECT * FROM change_sets ${joinDecision('changes')} WHERE storeId = :storeId AND marketplace = :marketplace) AS s
         JOIN change_rows AS r ON setId = s.id
         WHERE decision IS NOT 'withdrawn' AND entity IN ('campaign', 'ad_group', 'keyword', 'target')
           AND (status IN ('proposed', 'approved') OR at >= :since) ORDER BY at`,
      )
      .all({ storeId, marketplace, since });
  }

  /** What may have changed a marketplace since that time. Oldest first. */
  sentRows(storeId: string, marketplace: string, since: number): SentRow[] {
    return this.deps.database
      .prepare<[string, string, number], SentRow>(
        `SELECT setId, entity, r.id, field, after, sentAt FROM change_sets AS s JOIN change_rows AS r ON setId = s.id
         WHERE storeId = ? AND marketplace = ? AND status IN ('sent', 'verified', 'unknown') AND sentAt >= ? ORDER BY sentAt`,
      )
      .all(storeId, marketplace, since);
  }

  /** The last change of each bid that the store's sets have sent. */
  lastBidChanges(storeId: string): BidChange[] {
    return this.deps.database
      .prepare<[string], BidChange>(
        `SELECT marketplace, r.id, date(max(sentAt) / 1000, 'unixepoch') AS day
         FROM change_sets AS s JOIN change_rows AS r ON setId = s.id
         WHERE storeId = ? AND field = 'bid' AND status IN ('sent', 'verified', 'unknown') AND sentAt NOT NULL
         GROUP BY marketplace, r.id`,
      )
      .all(storeId);
  }

  counts({ id }: StoredSet): Partial<Record<RowStatus, number>> {
    const counted = this.deps.database.prepare<[string], [RowStatus, number]>(
      'SELECT status, count(*) FROM change_rows WHERE setId = ? GROUP BY status',
    );
    return Object.fromEntries(counted.raw().all(id));
  }

  /** Whether a set of the task is under way, or the task is only there to apply one. Even a trusted store then asks. */
  binds(taskId: string): boolean {
    return this.heldBy(taskId).some(
      (set) =>
        set.proposedIn !== taskId ||
        set.undoes ||
        set.retries ||
        set.rule ||
        this.has(set, 'proposed', 'approved', 'sent'),
    );
  }

  /** Moves the rows on. The decision itself is recorded on the set's inbox item. */
  decided(set: StoredSet, decision: Decision): void {
    this.deps.database
      .prepare("UPDATE change_rows SET status = ? WHERE setId = ? AND status = 'proposed'")
      .run(decision === 'approved' ? 'approved' : 'dropped', set.id);
    this.changed(set);
  }

  amend(set: StoredSet, fields: Partial<Pick<StoredSet, 'taskId' | 'steps' | 'stop'>>): void {
    this.deps.database
      .prepare(`UPDATE change_sets SET ${assignments(fields)} WHERE id = :id`)
      .run({ ...fields, id: set.id });
    this.changed({ ...set, ...fields });
  }

  update({ set, row }: SetRow, fields: Partial<Omit<StoredRow, 'setId' | 'n'>>): void {
    this.deps.database
      .prepare(`UPDATE change_rows SET ${assignments(fields)} WHERE setId = :setId AND n = :n`)
      .run({ ...fields, setId: set.id, n: row.n });
    if ('status' in fields) this.progressed(set);
  }

  dropUnsent(set: StoredSet): void {
    for (const row of this.rows(set, 'approved')) this.update({ set, row }, { status: 'dropped', armed: 0 });
  }

  /** Of one task's sets, or of all. */
  armed(taskId?: string): SetRow[] {
    const rows = this.deps.database
      .prepare<object, StoredRow>(
        `SELECT * FROM change_rows INDEXED BY change_rows_armed
         WHERE armed AND (:taskId IS NULL OR setId IN (SELECT id FROM change_sets WHERE taskId = :taskId))`,
      )
      .all({ taskId });
    const sets = new Map([...new Set(rows.map(({ setId }) => setId))].map((id) => [id, this.get(id)]));
    return rows.map((row) => ({ set: sets.get(row.setId)!, row }));
  }

  private changed({ storeId, taskId }: NewSet): void {
    this.deps.feed.publish({ topic: 'changes', storeId, taskId });
  }

  private progressed(set: StoredSet): void {
    const isRecent = this.announced.has(set.id);
    this.announced.set(set.id, isRecent);
    if (isRecent) return;
    this.changed(set);
    setTimeout(() => {
      const hasChanged = this.announced.get(set.id);
      this.announced.delete(set.id);
      if (hasChanged) this.progressed(set);
    }, ANNOUNCE_MS).unref();
  }
}

function assignments(fields: object): string {
  return Object.keys(fields)
    .map((name) => `${name} = :${name}`)
    .join();
}
