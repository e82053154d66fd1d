import type { Caller } from '../contract/auth.ts';
import type { HeldTask, NewTask } from '../contract/tasks.ts';
import type { TaskCreator } from '../task-records/creator.ts';
import { HeldUploads, originalsOf } from '../task-records/files.ts';
import type { Launches, Origin } from './launch.ts';
import { say } from './messages.ts';
import type { RunDeps } from './run.ts';
import type { TaskRuns } from './runs.ts';
import type { TaskViews } from './views.ts';

interface TaskDeps extends Pick<RunDeps, 'home' | 'records' | 'approvals'> {
  creator: TaskCreator;
  launches: Launches;
  runs: TaskRuns;
  views: TaskViews;
}

/** Launches, retries and stops tasks, for people and schedules. Whatever takes a caller checks their rights. */
export class Tasks {
  readonly uploads: HeldUploads;

  constructor(private readonly deps: TaskDeps) {
    this.uploads = new HeldUploads(deps.home);
  }

  get(caller: Caller, id: string): HeldTask {
    return this.deps.views.present(this.deps.records.resolve(caller, id));
  }

  maySee(caller: Caller, id: string): boolean {
    return this.deps.records.maySee(caller, id);
  }

  /** Throws what a launch would, unless the cause is a paused store. */
  check(caller: Caller, input: NewTask, origin: Origin = {}): void {
    this.deps.launches.check(caller, input, origin);
  }

  async launch(caller: Caller, input: NewTask, origin: Origin = {}): Promise<HeldTask> {
    const launch = this.deps.launches.of(caller, input, origin);
    const id = await this.uploads.take(caller, input.uploads, (attachments) =>
      this.deps.creator.create({ ...launch, attachments }, (taskId) => origin.within?.(taskId)),
    );
    return this.get(caller, id);
  }

  ended(id: string): Promise<void> {
    return this.deps.records.ended(id);
  }

  async stop(caller: Caller, id: string): Promise<HeldTask> {
    const { runs, records } = this.deps;
    await runs.stop(records.resolve(caller, id).id, 'stopped_by_person', say.stoppedBy({ name: caller.name }));
    return this.get(caller, id);
  }

  async stopStore(storeId: string): Promise<void> {
    const rows = this.deps.records.unended().filter((row) => row.storeId === storeId);
    await Promise.all(rows.map(({ id }) => this.deps.runs.stop(id, 'store_removed')));
  }

  async retry(caller: Caller, reference: string): Promise<HeldTask> {
    const { home, records, launches, creator, approvals } = this.deps;
    const row = records.resolveUnerased(caller, reference);
    const launch = { ...launches.again(caller, row), attachments: originalsOf(home, row.id, row.job) };
    return this.get(caller, await creator.create(launch, () => approvals.withdraw(row.id)));
  }
}
