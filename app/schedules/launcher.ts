import pLimit from 'p-limit';
import { mayUse } from '../contract/auth.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { Work } from '../contract/schedules.ts';
import { pack, unpack } from '../contract/stored-text.ts';
import { shown, type Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import { isDiskFull } from '../storage/database.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { ScheduleState } from './state.ts';
import { taskOf } from './work.ts';

/** What every task of a batch is given, a retry too. */
export interface BatchJob {
  work: Work;
  approvedPlan?: string;
  /** What a routine's "last week" counts from. */
  asOf?: { at: string; zone: string };
}

interface Unlaunched {
  batch: string;
  storeId: string;
  userId: string;
  name: string;
  schedule: string | null;
  assignment: Buffer;
}

const STILL_UNLAUNCHED = "batch = :batch AND storeId = :storeId AND status = 'queued'";

/** Turns stored runs into tasks. A run is marked in its task's own transaction, so a crash neither loses nor doubles it. */
export class BatchLauncher {
  private readonly inTurn = pLimit(1);
  private closed = false;

  constructor(
    private readonly deps: Pick<ScheduleDeps, 'database' | 'vault' | 'users' | 'stores' | 'tasks'>,
    private readonly state: ScheduleState,
    private readonly changed: (batch: string) => void,
  ) {}

  launchAll(): Promise<void> {
    const next = this.deps.database.prepare<[], Unlaunched>(
      `SELECT batch, storeId, batch_runs.userId, name, schedule, assignment FROM batch_runs JOIN batches ON id = batch
       WHERE status = 'queued' ORDER BY batch_runs.rowid LIMIT 1`,
    );
    return this.inTurn(async () => {
      for (let run; !this.closed && (run = next.get()); ) await this.attempt(run);
    }).catch((error: unknown) => log.error({ err: error }, 'A batch could not be launched'));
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
    const { database, users, stores, vault, tasks } = this.deps;
    const { batch, storeId, schedule } = run;
    const [user, store] = [users.find(run.userId), stores.find(storeId)];
    if (!store) return this.endUnlaunched(run, 'skipped', say.storeRemoved());
    if (store.paused) return this.endUnlaunched(run, 'skipped', say.storePaused());
    if (!user || !mayUse(user, storeId)) {
      throw new AppError('forbidden', say.ownerLostStore({ name: user?.name ?? say.itsOwner() }));
    }
    const { work, ...origin }: BatchJob = JSON.parse(vault.open(run.assignment));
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
      this.changed(batch);
    })();
  }
}
