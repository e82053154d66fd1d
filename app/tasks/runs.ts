import type { DecisionResult } from '../approvals/approvals.ts';
import type { Decision, Item } from '../approvals/items.ts';
import type { Person } from '../contract/auth.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { TaskReason } from '../contract/events.ts';
import type { Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import { removeDrafts } from '../platform/workspace.ts';
import type { Skills } from '../skills/skills.ts';
import { isDiskFull, whenThereIsRoom } from '../storage/database.ts';
import type { Stores } from '../stores/stores.ts';
import { outputsOf } from '../task-records/files.ts';
import type { Ending, TaskRow } from '../task-records/row.ts';
import type { Endings } from './endings.ts';
import { say } from './messages.ts';
import type { RunDeps } from './run.ts';
import type { Runner } from './runner.ts';

export interface ActiveRun {
  row: TaskRow;
  /** Aborted when the run is over, too. */
  stop: AbortController;
  over: Promise<void>;
}

interface RunsDeps extends Pick<RunDeps, 'home' | 'records' | 'waits' | 'leases' | 'approvals'> {
  skills: Pick<Skills, 'snapshots'>;
  endings: Endings;
}

/** Sees each run to its end, and lets go of what an ended task held. */
export class TaskRuns {
  readonly active = new Map<string, ActiveRun>();
  private readonly releasing = new Set<Promise<unknown>>();

  constructor(
    private readonly deps: RunsDeps,
    private readonly runner: Runner,
  ) {
    deps.approvals.onPlanDecided((...decided) => this.planDecided(...decided));
  }

  /** Deals with what the last server left. */
  recover(stores: Stores): void {
    const { endings, home, skills, records } = this.deps;
    for (const { id } of records.unended()) removeDrafts(home.workspace(id));
    endings.recover(stores);
    skills.snapshots.releaseAllBut(records.unended().map(({ id }) => id));
  }

  /** `onDiskFull` is called if the task goes back to the queue for want of room. */
  begin(row: TaskRow, onDiskFull?: () => void): ActiveRun {
    const stop = new AbortController();
    if (row.status !== 'running') this.deps.records.setStatus(row.id, 'running');
    const over = this.work(row, stop.signal, onDiskFull)
      .catch((error: unknown) => log.error({ err: error, task: row.id }, 'A task’s ending could not be recorded'))
      .finally(() => {
        stop.abort();
        this.active.delete(row.id);
      });
    this.active.set(row.id, { row, stop, over });
    return { row, stop, over };
  }

  /** Ends a task from outside. Its status, its processes and its browser all stop before this first yields. */
  async stop(taskId: string, reason: TaskReason, detail?: Text): Promise<void> {
    await this.release(this.deps.endings.record(taskId, { status: 'stopped', reason, detail }));
  }

  /** Leaves statuses as they are: the next boot deals with a shutdown as it does with a crash. */
  async close(): Promise<void> {
    const active = [...this.active.values()];
    for (const { stop } of active) stop.abort();
    await Promise.all([this.deps.leases.endAll(), ...active.map(({ over }) => over)]);
    await Promise.allSettled(this.releasing);
  }

  private planDecided({ taskId, text }: Item, decision: Decision, by: Person, comment: string | null): DecisionResult {
    const { records, endings } = this.deps;
    const { id, job } = records.get(taskId!);
    let ended: string[] = [];
    if (decision === 'denied') {
      const detail = say.planRefused({ name: by.name });
      ended = endings.record(id, { status: 'stopped', reason: 'plan_denied', detail });
    } else if (decision === 'approved') {
      records.update(id, { plan: 'approved' });
      const result = comment ? say.planWithComment({ text, name: by.name, comment }) : text;
      if (job.planOnly) ended = endings.record(id, { status: 'done', result });
    }
    return { afterwards: () => this.release(ended) };
  }

  private async work(row: TaskRow, signal: AbortSignal, onDiskFull?: () => void): Promise<void> {
    const [{ home, records, waits, leases, endings, skills }, { id }] = [this.deps, row];
    const lastMessage = waits.messages.pending(id).at(-1)?.id;
    await leases.settled(id);
    const ending = await this.runner
      .run(row, signal)
      .catch((error: unknown) => this.afterError(id, error, signal, onDiskFull));
    if (ending && !signal.aborted) await leases.end(id);
    const files = await outputsOf(home.workspace(id));
    const record = (): string[] | void => {
      records.update(id, { files });
      if (!ending) return waits.waitOrQueue(id);
      const all = endings.record(id, ending);
      // A message that came too late for this result gets one of its own.
      if (waits.messages.hasFromPerson(id, lastMessage)) endings.reopen(id);
      return all;
    };
    const ended = await whenThereIsRoom(signal, () => records.atomically(record));
    if (!ended) return;
    skills.snapshots.release(id);
    // A viewer may have opened the lease again since it was ended above.
    await Promise.all([leases.end(id), this.release(ended.slice(1))]);
  }

  /** On a full disk a task that has done nothing goes back to the queue, or a whole batch would fail in seconds. */
  private async afterError(
    id: string,
    error: unknown,
    signal: AbortSignal,
    onDiskFull?: () => void,
  ): Promise<Ending | undefined> {
    if (!isDiskFull(error)) {
      if (!(error instanceof AppError) && !signal.aborted) log.error({ err: error, task: id }, 'A run failed');
      return { status: 'failed', reason: 'cannot_start', detail: textOf(error) };
    }
    const { kind, roundSteps } = this.deps.records.get(id);
    if (roundSteps || kind === 'client') return { status: 'failed', reason: 'interrupted', detail: say.diskFilled() };
    onDiskFull?.();
    await whenThereIsRoom(signal, () => this.deps.leases.notice(id, 'warning', say.waitsForRoom()));
    return undefined;
  }

  /** Lets go of what tasks held, once their endings are recorded. */
  private async release(taskIds: string[]): Promise<void> {
    const released = Promise.all(
      taskIds.map(async (id) => {
        const active = this.active.get(id);
        active?.stop.abort();
        this.deps.skills.snapshots.release(id);
        await Promise.all([this.deps.leases.end(id), active?.over]);
        this.deps.records.update(id, { files: await outputsOf(this.deps.home.workspace(id)) });
      }),
    );
    this.releasing.add(released);
    await released.finally(() => this.releasing.delete(released));
  }
}
