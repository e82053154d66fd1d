import type { Field } from '../../contract/actions.ts';
import type { LedgerEntry } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { type Message, shown, type Text } from '../../contract/text.ts';
import type { Ledger } from '../ledger.ts';
import { say } from '../messages.ts';
import { describeItem, describeRow, type SetRow, type Sets, type StoredSet } from './sets.ts';

/** What a site showed of a row's field, by whichever route. */
export interface Observation {
  /** Null where what the row adds is not there. */
  value: string | null;
  /** When the site was asked, in epoch milliseconds. */
  at: number;
  /** The page or the file, in words. */
  source: Text;
  /** All that was shown of the row's item. */
  cells: Field[];
}

/**
 * `ready` may be sent. `differs` has a value that it should not have, and is left as it is until `conclude`. `stale`
 * was read too early to tell, and `busy` is being changed by another set.
 */
export type Comparison = 'ready' | 'verified' | 'differs' | 'stale' | 'busy';

interface Remembered {
  observation?: Observation;
  resends: number;
}

const VALID_MS = 30 * 60_000;
const MOST_RESENDS = 3;

/**
 * The life of an approved row: ready, sent, and then verified, failed or unknown; or a conflict. It knows no route, and
 * puts each step in the ledger. Observations are not stored, so after a restart every row is read again.
 */
export class RowStates {
  private readonly byTask = new Map<string, Map<string, Remembered>>();

  constructor(
    private readonly sets: Sets,
    private readonly ledger: Ledger,
    private readonly permissions: { stands(set: StoredSet): boolean },
  ) {}

  compare(item: SetRow, observation: Observation): Comparison {
    const { row } = item;
    const age = this.ageOf(item, observation);
    if (age !== 'fresh') return age;
    this.of(item).observation = observation;
    if (row.status === 'approved' && observation.value === row.before) return 'ready';
    // An armed row that shows its new value has left unseen.
    if (observation.value !== row.after || (row.status === 'approved' && !row.armed)) return 'differs';
    this.record(item, 'verified', evidenceOf(observation), observation.value);
    return 'verified';
  }

  /** Takes the last observation as the outcome. With `mayBeSlow`, a sent row that is as it was stays `sent`. */
  conclude(item: SetRow, mayBeSlow = false): void {
    const { row } = item;
    const { observation } = this.of(item);
    if (!observation || this.ageOf(item, observation) !== 'fresh') return;
    const [{ value }, evidence] = [observation, evidenceOf(observation)];
    if (row.status === 'approved') {
      if (value !== row.before) this.record(item, 'conflict', evidence, value);
    } else if (row.status === 'sent' && value === row.before && mayBeSlow)
      this.sets.update(item, { seen: value ?? '' });
    else if (/^(sent|unknown)$/.test(row.status) || (row.status === 'failed' && row.seen !== (value ?? '')))
      this.record(item, 'failed', evidence, value ?? '');
  }

  /** The observation of `before` on which the row may be sent now. */
  readiness(item: SetRow): Observation | undefined {
    const observation = item.row.status === 'approved' && !this.isRevoked(item) ? this.of(item).observation : undefined;
    return observation?.value === item.row.before && this.ageOf(item, observation) === 'fresh'
      ? observation
      : undefined;
  }

  /** Whether the row has been dropped, or its standing permission has ended, since it was approved. */
  isRevoked({ set, row }: SetRow): boolean {
    const { status } = (set.permission && this.sets.numbered(set, [row.n])[0]) || row;
    return status === 'dropped' || (status === 'approved' && !this.permissions.stands(set));
  }

  /** Marks rows that could leave unseen if the server died now. */
  arm(items: SetRow[]): void {
    for (const item of items) this.sets.update(item, { armed: 1 });
  }

  disarm(taskId: string): void {
    for (const item of this.sets.armed(taskId)) this.sets.update(item, { armed: 0 });
  }

  send(item: SetRow, how: Text): void {
    if (this.isRevoked(item)) throw new AppError('conflict', whyNotReady(item));
    const { source } = this.of(item).observation ?? {};
    this.record(item, 'sent', source ? say.sentAfter({ how, source, before: item.row.before ?? say.none() }) : how);
  }

  /** For a sent row that never reached the site, or that the site turned away. It must have been read back as `before`. */
  allowResend(item: SetRow, why: Text): void {
    const remembered = this.of(item);
    const { observation } = remembered;
    const isAsItWas = observation?.value === item.row.before && this.ageOf(item, observation) === 'fresh';
    if (item.row.status !== 'sent' || !isAsItWas || remembered.resends >= MOST_RESENDS) return;
    if (!this.permissions.stands(item.set)) return;
    remembered.resends += 1;
    this.record(item, 'failed', say.sentAgain({ why, observation: evidenceOf(observation) }));
    this.sets.update(item, { status: 'approved', sentAt: null });
  }

  /** For a sent row that the site says it did not take, as when it throttles. It must be read again before it is sent. */
  putBack(item: SetRow, why: Text): void {
    this.of(item).observation = undefined;
    this.record(item, 'failed', say.readAgain({ why }));
    this.sets.update(item, { status: 'approved', sentAt: null });
  }

  /** For a row that the site has refused, or that must not be sent to it. */
  refuse(item: SetRow, why: Text, seen: string | null): void {
    this.record(item, 'failed', why, seen ?? '');
  }

  /** For a row whose answer was lost. */
  giveUpOn(item: SetRow, why: Text): void {
    this.record(item, 'unknown', why);
  }

  /** No row stays `sent` once its task has ended. */
  taskEnded(taskId: string): void {
    this.byTask.delete(taskId);
    for (const set of this.sets.heldBy(taskId)) {
      for (const row of this.sets.rows(set, 'sent')) {
        if (row.seen === null) this.record({ set, row }, 'unknown', say.endedUnread());
        else this.record({ set, row }, 'failed', say.stillAsBefore(), row.seen);
      }
    }
  }

  private ageOf(item: SetRow, { at }: Observation): 'fresh' | 'stale' | 'busy' {
    const { set, row } = item;
    if (row.sentAt !== null) return at > row.sentAt ? 'fresh' : 'stale';
    const byOthers = this.sets.sentByOthersAt(item);
    if (byOthers === Number.POSITIVE_INFINITY) return 'busy';
    return at > Math.max(byOthers, Date.parse(set.decidedAt ?? ''), Date.now() - VALID_MS) ? 'fresh' : 'stale';
  }

  private of({ set, row }: SetRow): Remembered {
    const rows = this.byTask.get(set.taskId) ?? new Map<string, Remembered>();
    const remembered = rows.get(`${set.id} ${row.n}`) ?? { resends: 0 };
    this.byTask.set(set.taskId, rows.set(`${set.id} ${row.n}`, remembered));
    return remembered;
  }

  private record(
    item: SetRow,
    event: Exclude<LedgerEntry['event'], 'allowed'>,
    evidence: Text,
    seen: string | null = null,
  ): void {
    const { set, row } = item;
    const { storeId, storeName, askedBy, site, account, marketplace, id: changeSet, taskId: task } = set;
    const { entity, id: entityId, field, before, after, editedBy } = row;
    const sentAt = row.sentAt ?? (event === 'conflict' ? null : Date.now());
    this.sets.update(item, { status: event, seen, sentAt, armed: 0 });
    if (event === 'verified') this.byTask.get(set.taskId)?.delete(`${set.id} ${row.n}`);
    const summary = say.ledgerRow({ item: describeItem(row), row: shown(describeRow(row)) });
    const ofSet = { storeId, storeName, task, askedBy, site, account, marketplace, changeSet };
    const ofRow = { summary, entity, entityId, field, before, after, editedBy };
    this.ledger.append({ ...ofSet, ...ofRow, event, approvedBy: set.decidedBy, evidence });
  }
}

function evidenceOf({ source, value }: Observation): Message {
  return say.shows({ source, value: value ?? say.noEntry() });
}

export function requireAfterApproval(set: StoredSet, { at, source }: Pick<Observation, 'at' | 'source'>): void {
  if (at > Date.parse(set.decidedAt ?? '')) return;
  throw new AppError('conflict', say.beforeApproval({ source }));
}

/** Why a row that is not ready cannot be sent. */
export function whyNotReady({ set, row }: SetRow): Message {
  const about = say.aboutRow({ n: row.n, row: describeRow(row) });
  if (set.permission && row.status === 'dropped') return say.noLongerPermitted({ about });
  if (row.status === 'approved') return say.notChecked({ about });
  if (row.status === 'proposed') return say.rowWaits({ about });
  if (row.status === 'dropped')
    return say.rowDropped({ about, value: set.decision === 'denied' ? 'denied' : 'dropped' });
  if (row.status === 'conflict') return say.rowConflict({ about, seen: row.seen ?? '' });
  return say.rowSent({ about });
}
