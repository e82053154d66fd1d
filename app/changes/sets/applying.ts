import { randomUUID } from 'node:crypto';
import { OWNER, type Person } from '../../contract/auth.ts';
import { AppError, textOf } from '../../contract/errors.ts';
import { packJson, unpack } from '../../contract/stored-text.ts';
import { cut, lines } from '../../contract/text.ts';
import { log } from '../../platform/log.ts';
import { DAY_MS } from '../../platform/dates.ts';
import type { ChangeDeps } from '../deps.ts';
import { say, sayOfUndo } from '../messages.ts';
import { shortId } from '../text.ts';
import type { NewRow } from './proposal.ts';
import type { Proposing } from './proposing.ts';
import { describeRow, type FoundField, type NewSet, type Sets, type StoredRow, type StoredSet } from './sets.ts';
import { type SetViews, whyIrreversible } from './views.ts';

const VALID_DAYS = 7;

function requireApproved({ id, decision }: StoredSet): void {
  if (decision === 'approved') return;
  const state = decision ? say[decision === 'denied' ? 'wasDenied' : 'wasWithdrawn']() : say.waitsForApproval();
  throw new AppError('conflict', say.notApproved({ id: shortId(id), state }));
}

function hasExpired({ decidedAt }: StoredSet): boolean {
  return Date.now() - Date.parse(decidedAt ?? '') > VALID_DAYS * DAY_MS;
}

function likeRow(row: StoredRow, change: Pick<NewRow, 'before' | 'after' | 'reason'>): NewRow & FoundField {
  const { entity, id, label, field, bid, page, column, foundAt, foundAs } = row;
  return { entity, id, label, field, bid, page, column, foundAt, foundAs, ...change };
}

/** Starts the tasks that apply a set, its undo and its retry, and says which task may send a set's rows. */
export class Applying {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'stores' | 'records' | 'approvals' | 'creator'>,
    private readonly sets: Sets,
    private readonly views: SetViews,
    private readonly proposing: Proposing,
  ) {}

  /** Makes the task the one that may send the set's rows, unless another still is. */
  hold(set: StoredSet, taskId: string): StoredSet {
    requireApproved(set);
    if (set.taskId !== taskId) this.takeOver(set, taskId);
    return { ...set, taskId };
  }

  async applyRest(by: Person, set: StoredSet): Promise<void> {
    requireApproved(set);
    this.requireIdle(set);
    if (!this.sets.has(set, 'approved', 'unknown', 'failed')) throw new AppError('conflict', say.nothingLeft());
    await this.launch(by, set, (taskId) => this.takeOver(set, taskId));
  }

  /** In the name of whoever approved it, once the caller's transaction is over. */
  applyLater(id: string): void {
    Promise.resolve()
      .then(() => {
        const set = this.sets.get(id);
        return this.applyRest({ id: set.decidedById ?? OWNER.id, name: set.decidedBy ?? set.askedBy }, set);
      })
      .catch((error: unknown) => {
        const next = say.thenApplyRest({ id: shortId(id) });
        const text = say.couldNotApply({ cause: textOf(error), next });
        this.deps.approvals.ask(this.sets.get(id).taskId, { kind: 'failure', text });
      })
      .catch((error: unknown) => log.error(error));
  }

  /** Rows that have changed since are left alone by the check that every set gets. `only` names rows. */
  undo(by: Person, set: StoredSet, only?: number[]): Promise<StoredSet> {
    this.requireFirst(set, 'undoes');
    const undone = this.views.undoneFields(set);
    const chosen = new Set(only);
    const written = this.views.toUndo(set).filter(({ n }) => !only || chosen.delete(n));
    if (chosen.size) throw new AppError('invalid', sayOfUndo.notWritten({ rows: [...chosen].slice(0, 20) }));
    const irreversible = written.flatMap((row) =>
      whyIrreversible(row) ? say.irreversible({ row: describeRow(row), why: whyIrreversible(row)! }) : [],
    );
    const rows = written
      .filter((row) => !whyIrreversible(row))
      .map((row) => likeRow(row, { before: row.after, after: row.before ?? '', reason: say.undoesRow({ n: row.n }) }));
    if (!rows.length) {
      const why = undone.size ? say.undoneAlready() : say.nothingToUndo();
      throw new AppError('conflict', lines([why, ...irreversible]));
    }
    const own = { title: say.undoTitle({ title: set.title }), undoes: set.id, irreversible: packJson(irreversible) };
    return this.follow(by, set, own, rows, !only);
  }

  /** Proposes the failed rows again, from the value that the site showed, and with them any whose approval has expired. */
  retry(by: Person, set: StoredSet): Promise<StoredSet> {
    this.requireFirst(set, 'retries');
    const isExpired = hasExpired(set);
    const rows = (isExpired ? this.sets.rows(set, 'failed', 'approved') : this.sets.rows(set, 'failed')).map((row) => {
      const before = row.before === null ? null : (row.seen ?? row.before);
      return likeRow(row, { before, after: row.after, reason: unpack(row.reason) });
    });
    if (!rows.length) throw new AppError('conflict', say.noneFailed());
    const own = { title: say.againTitle({ title: set.title }), undoes: set.undoes, retries: set.id };
    return this.follow(by, set, own, rows, isExpired);
  }

  /** No task may be at work on the set, and no other set may be undoing or retrying it. */
  private requireFirst(set: StoredSet, link: 'undoes' | 'retries'): void {
    const { sets } = this;
    this.requireIdle(set);
    const retry = link === 'retries' && this.views.retryOf(set);
    if (retry) throw new AppError('conflict', say.retryIsOpen({ other: shortId(retry) }));
    const undos = link === 'undoes' ? sets.following(set, link) : [];
    const undo = undos.find((other) => sets.has(other, 'proposed', 'approved', 'sent'));
    if (undo) throw new AppError('conflict', say.undoIsOpen({ id: shortId(undo.id) }));
  }

  /** Proposes a set for the same place as another, with a task that waits for its approval. */
  private async follow(
    by: Person,
    earlier: StoredSet,
    own: Pick<NewSet, 'title' | 'undoes' | 'retries' | 'irreversible'>,
    rows: NewRow[],
    dropsUnsent: boolean,
  ): Promise<StoredSet> {
    const { storeId, storeName, site, account, connected, marketplace, shownAs, script, steps } = earlier;
    if (this.deps.stores.find(storeId)?.autonomy === 'read-only')
      throw new AppError('conflict', say.storeReadOnly({ storeName }));
    const id = randomUUID();
    const same = { storeId, storeName, site, account, connected, marketplace, shownAs, script, steps };
    const set = { ...same, ...own, id, title: cut(own.title, 200), askedBy: by.name };
    await this.launch(by, set, (taskId) => {
      this.requireFirst(earlier, own.retries ? 'retries' : 'undoes');
      if (dropsUnsent) this.sets.dropUnsent(earlier);
      if (!this.sets.has(earlier, 'approved')) this.clearFailure(earlier);
      this.proposing.submit(this.sets.add({ ...set, taskId }, rows));
    });
    return this.sets.get(id);
  }

  /** Starts the task that is there to apply the set. */
  async launch(by: Person, set: Omit<NewSet, 'taskId'>, then: (taskId: string) => void): Promise<void> {
    const store = this.deps.stores.find(set.storeId);
    if (!store) throw new AppError('not_found', say.storeRemoved());
    const { marketplace, title, id } = set;
    await this.deps.creator.create(
      { kind: 'script', by, store, goal: say.applyGoal({ title }), marketplace, job: { applies: id } },
      then,
    );
  }

  private requireIdle(set: StoredSet): void {
    if (this.deps.records.facts(this.sets.get(set.id).taskId).ended) return;
    throw new AppError('conflict', say.stillAtWork({ taskId: shortId(set.taskId) }));
  }

  private takeOver(set: StoredSet, taskId: string): void {
    this.requireIdle(set);
    if (this.sets.has(set, 'approved') && hasExpired(set))
      throw new AppError('conflict', say.approvalExpired({ validDays: VALID_DAYS, id: shortId(set.id) }));
    this.clearFailure(set);
    this.sets.amend(set, { taskId });
  }

  /** Takes the failure of the set's last task out of the inbox, since someone is dealing with it. */
  clearFailure(set: StoredSet): void {
    this.deps.approvals.withdraw(set.taskId, ({ kind }) => kind === 'failure');
    this.sets.amend(set, { stop: null });
  }
}
