import { randomUUID } from 'node:crypto';
import { type Caller, mayUse, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { type HeldBatchDetail, isLeftOut, type HeldStoreRun, type Target, type Work } from '../contract/schedules.ts';
import { pack } from '../contract/stored-text.ts';
import type { Store } from '../contract/stores.ts';
import type { HeldTask } from '../contract/tasks.ts';
import { asMessage, type Text } from '../contract/text.ts';
import { oneLine } from '../platform/text.ts';
import { redactorFor } from '../policy/redaction.ts';
import { selectValues } from '../storage/database.ts';
import { type BatchViews, RUNS, UNENDED } from './batch-views.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { BatchJob, BatchRow } from './records.ts';
import type { BatchRunner } from './runner.ts';
import { checkedTarget, checkedWork, requireStores } from './work.ts';

const TITLE_CHARACTERS = 80;

export interface NewBatch {
  name: Text;
  by: Pick<Caller, 'id' | 'name'>;
  stores: Store[];
  assignment: BatchJob;
  schedule?: string;
  dueAt?: string;
  problem?: Text;
}

/** One job in several stores, from its start to its summary. */
export class Batches {
  constructor(
    private readonly deps: Pick<ScheduleDeps, 'database' | 'stores' | 'secrets' | 'providers' | 'tasks' | 'approvals'>,
    readonly views: BatchViews,
    readonly runner: BatchRunner,
  ) {}

  async start(caller: Caller, given: { name?: string; target: Target; work: Work }): Promise<HeldBatchDetail> {
    const target = checkedTarget(this.deps.stores, caller, given.target);
    const work = checkedWork(this.deps, caller, given.work, target);
    const stores = requireStores(this.deps.stores, caller, target);
    const name = given.name ?? this.titleOf(work, stores);
    return this.launched(caller, this.create({ name, by: caller, stores, assignment: { work } }));
  }

  /** Stores the batch and its runs at once. `runner.launchAll` gives them their tasks. */
  create({ by, stores, ...batch }: NewBatch): string {
    const { database } = this.deps;
    const id = randomUUID();
    const busy = this.unendedRuns(batch.schedule ?? null);
    database.transaction(() => {
      this.views.records.insert({
        ...batch,
        id,
        userId: by.id,
        startedBy: by.name,
        createdAt: new Date().toISOString(),
      });
      const insert = database.prepare(
        'INSERT INTO batch_runs (batch, storeId, store, userId, status, detail) VALUES (?, ?, ?, ?, ?, ?)',
      );
      for (const store of stores) {
        const outcome = busy.has(store.id) ? ['skipped', pack(say.earlierRunUnended())] : ['queued', null];
        insert.run(id, store.id, store.slug, by.id, ...outcome);
      }
      this.runner.review(id);
    })();
    return id;
  }

  async launched(caller: Caller, id: string): Promise<HeldBatchDetail> {
    await this.runner.launchAll();
    return this.views.detail(caller, id);
  }

  /** A schedule's stores whose run has not ended, and whether each gets on by itself or is held up by a person. */
  unendedRuns(schedule: string | null): Map<string, 'working' | 'held'> {
    const select = this.deps.database.prepare<[string | null], [string, 'working' | 'held']>(
      `SELECT storeId, iif(status = 'waiting' OR reason IS 'paused', 'held', 'working') FROM ${RUNS}
       WHERE batch IN (SELECT id FROM batches WHERE schedule = ? AND endedAt IS NULL) AND ${UNENDED}`,
    );
    return new Map(select.raw().all(schedule));
  }

  async retry(caller: Caller, reference: string, leftOut: boolean): Promise<HeldBatchDetail> {
    const batch = this.views.row(caller, reference);
    const runs = this.views
      .runs(batch.id)
      .filter(leftOut ? isLeftOut : ({ status }) => status === 'failed' || status === 'partial');
    if (!runs.length) {
      throw new AppError('conflict', leftOut ? say.noneLeftOut() : say.noneFailed());
    }
    await this.runAgain(caller, batch, runs);
    return this.views.detail(caller, batch.id);
  }

  /**
   * A batch's task runs again in a batch, since outside one it would lack the schedule's state. A failure is retried in
   * its own batch, which would otherwise repeat it. A success gets a new batch, so that its result stays on record.
   */
  async retryTask(caller: Caller, reference: string): Promise<HeldTask> {
    const { tasks } = this.deps;
    const { id, batch, storeId, endedAt } = tasks.get(caller, reference);
    if (!batch || !endedAt) return tasks.retry(caller, id);
    const runIn = (within: string): HeldStoreRun => this.views.runs(within).find((run) => run.storeId === storeId)!;
    const [row, run] = [this.views.row(OWNER, batch), runIn(batch)];
    if (run.task !== id) {
      throw new AppError('conflict', say.ranAgain({ batch: batch.slice(0, 8) }));
    }
    let latest = batch;
    if (run.status === 'done' && !run.erased) latest = await this.repeat(caller, row, run);
    else await this.runAgain(caller, row, [run]);
    const { task, detail } = runIn(latest);
    if (!task) throw new AppError('conflict', asMessage(detail ?? say.batchStopped()));
    return tasks.get(caller, task);
  }

  async stop(caller: Caller, reference: string): Promise<HeldBatchDetail> {
    const { database, tasks } = this.deps;
    const { id } = this.views.row(caller, reference);
    database.prepare("UPDATE batch_runs SET status = 'stopped' WHERE batch = ? AND status = 'queued'").run(id);
    const unended = selectValues<string>(database, `SELECT task FROM ${RUNS} WHERE batch = ? AND ${UNENDED}`, id);
    const mine = unended.filter((task) => tasks.maySee(caller, task));
    await Promise.all(mine.map((task) => tasks.stop(caller, task)));
    this.runner.review(id);
    return this.views.detail(caller, id);
  }

  /** A batch's name goes to chat, so it must not quote a secret from its goal. */
  private titleOf({ routine, goal }: Work, stores: Store[]): Text {
    if (!goal) return routine ?? say.script();
    return oneLine(redactorFor(stores.flatMap(({ id }) => this.deps.secrets.open(id)))(goal), TITLE_CHARACTERS);
  }

  /** Throws if none of the runs can start. */
  private startable(caller: Caller, schedule: string | null, runs: HeldStoreRun[]): HeldStoreRun[] {
    const busy = this.unendedRuns(schedule);
    const free = runs.filter(
      ({ storeId }) =>
        mayUse(caller, storeId) && this.deps.stores.find(storeId)?.paused === false && !busy.has(storeId),
    );
    if (free.length) return free;
    throw new AppError('conflict', say.noneStartable());
  }

  /** Gives the id of a new batch, with the same job in the run's store. */
  private async repeat(by: Caller, { name, schedule, ...row }: BatchRow, run: HeldStoreRun): Promise<string> {
    const { stores } = this.deps;
    const id = this.create({
      name,
      by,
      stores: this.startable(by, schedule, [run]).map(({ storeId }) => stores.resolve(by, storeId)),
      assignment: this.views.records.hidden(row.id, 'assignment'),
      schedule: schedule ?? undefined,
    });
    await this.runner.launchAll();
    return id;
  }

  private async runAgain(caller: Caller, { id, schedule }: BatchRow, runs: HeldStoreRun[]): Promise<void> {
    const { database, approvals } = this.deps;
    const again = this.startable(caller, schedule, runs);
    const requeue = database.prepare(
      `UPDATE batch_runs SET task = NULL, status = 'queued', detail = NULL, attempt = attempt + 1, userId = ?
       WHERE batch = ? AND storeId = ?`,
    );
    database.transaction(() => {
      for (const { storeId } of again) requeue.run(caller.id, id, storeId);
      this.runner.review(id);
    })();
    const notices = again.flatMap(({ task }) => (task ? approvals.list(caller, task) : []));
    const dismissed = notices.flatMap(({ id, kind }) =>
      kind === 'failure' ? approvals.decide(caller, id, 'approved') : [],
    );
    await Promise.all(dismissed);
    await this.runner.launchAll();
  }
}
