import pLimit from 'p-limit';
import { mayUse, OWNER } from '../contract/auth.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { HeldBatchDetail } from '../contract/schedules.ts';
import { pack, unpack } from '../contract/stored-text.ts';
import { shown, type Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import { isDiskFull, selectValue } from '../storage/database.ts';
import { type BatchViews, RUNS, UNENDED } from './batch-views.ts';
import { announce, type ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { ScheduleState } from './state.ts';
import { taskOf } from './work.ts';

interface Unlaunched {
  batch: string;
  storeId: string;
  userId: string;
  name: string;
  schedule: string | null;
}

const STILL_UNLAUNCHED = "batch = :batch AND storeId = :storeId AND status = 'queued'";

/**
 * Turns stored runs into tasks, and ends a batch with its last run. A run is marked in its task's own transaction, so a
 * crash neither loses nor doubles it.
 */
export class BatchRunner {
  private readonly listeners: ((batch: HeldBatchDetail) => void)[] = [];
  private readonly inTurn = pLimit(1);
  private closed = false;

  constructor(
    private readonly deps: Pick<ScheduleDeps, 'database' | 'feed' | 'users' | 'stores' | 'tasks'>,
    private readonly state: ScheduleState,
    private readonly views: BatchViews,
  ) {}

  /** The listener runs inside the transaction that ends a batch, and again whenever a retry has ended. */
  onEnd(listener: (batch: HeldBatchDetail) => void): void {
    this.listeners.push(listener);
  }

  launchAll(): Promise<void> {
    const next = this.deps.database.prepare<[], Unlaunched>(
      `SELECT batch, storeId, batch_runs.userId, name, schedule FROM batch_runs JOIN batches ON id = batch
       WHERE status = 'queued' ORDER BY batch_runs.rowid LIMIT 1`,
    );
    return this.inTurn(async () => {
      for (let run; !this.closed && (run = next.get()); ) await this.attempt(run);
    }).catch((error: unknown) => log.error({ err: error }, 'A batch could not be launched'));
  }

  taskChanged(task: string): void {
    const batch = selectValue<string>(this.deps.database, 'SELECT batch FROM batch_runs WHERE task = ?', task);
    if (batch) this.review(batch);
  }

  reviewUnended(): void {
    for (const { id } of this.views.records.select('WHERE endedAt IS NULL')) this.review(id);
  }

  /** The one place where a batch ends, or opens again. */
  review(id: string): void {
    const { database } = this.deps;
    database.transaction(() => {
      this.state.commitDoneRuns();
      const open = database.prepare(`SELECT 1 FROM ${RUNS} WHERE batch = ? AND ${UNENDED} LIMIT 1`).get(id);
      const { changes } = database
        .prepare('UPDATE batches SET endedAt = :at WHERE id = :id AND (endedAt IS NULL) != (:at IS NULL)')
        .run({ id, at: open ? null : new Date().toISOString() });
      if (!changes) return;
      announce(this.deps);
      if (open) return;
      const ended = this.views.detail(OWNER, id);
      for (const listener of this.listeners) listener(ended);
    })();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.inTurn(() => {});
  }

  private async attempt(run: Unlaunched): Promise<void> {
    try {
      await this.launch(run);
    } catch (error) {
      // The run stays as it is, for the next tick.
      if (isDiskFull(error)) throw error;
      if (!(error instanceof AppError)) log.error({ err: error, batch: run.batch }, 'A store’s run was not launched');
      this.endUnlaunched(run, 'failed', textOf(error));
    }
  }

  private async launch(run: Unlaunched): Promise<void> {
    const { database, users, stores, tasks } = this.deps;
    const { batch, storeId, schedule } = run;
    const [user, store] = [users.find(run.userId), stores.find(storeId)];
    if (!store) return this.endUnlaunched(run, 'skipped', say.storeRemoved());
    if (store.paused) return this.endUnlaunched(run, 'skipped', say.storePaused());
    if (!user || !mayUse(user, storeId)) {
      throw new AppError('forbidden', say.ownerLostStore({ name: user?.name ?? say.itsOwner() }));
    }
    const { work, ...origin } = this.views.records.hidden(batch, 'assignment');
    const name = unpack(run.name);
    await tasks.launch(user, taskOf(work, shown(name), store), {
      ...(!work.goal && typeof name !== 'string' && { title: name }),
      ...origin,
      batch,
      within: (task) => {
        const mark = database.prepare(`UPDATE batch_runs SET task = :task, status = NULL WHERE ${STILL_UNLAUNCHED}`);
        if (!mark.run({ batch, storeId, task }).changes) throw new AppError('conflict', say.batchStopped());
        if (schedule) this.state.startRun({ schedule, storeId });
      },
    });
  }

  private endUnlaunched({ batch, storeId }: Unlaunched, status: 'failed' | 'skipped', detail: Text): void {
    const { database } = this.deps;
    database.transaction(() => {
      database
        .prepare(`UPDATE batch_runs SET status = :status, detail = :detail WHERE ${STILL_UNLAUNCHED}`)
        .run({ batch, storeId, status, detail: pack(detail) });
      this.review(batch);
    })();
  }
}
