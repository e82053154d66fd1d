import { type Caller, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { HeldTask, NewTask } from '../contract/tasks.ts';
import type { Message } from '../contract/text.ts';
import type { OutsideCalls } from '../engine/types.ts';
import type { Store } from '../contract/stores.ts';
import type { Lease } from '../mux/types.ts';
import type { Stores } from '../stores/stores.ts';
import { requireActive, type TaskCreator } from '../task-records/creator.ts';
import { attach, HeldUploads, originalsOf } from '../task-records/files.ts';
import type { TaskWaits } from '../task-records/waits.ts';
import type { Endings } from './endings.ts';
import { type ErasureDeps, erase } from './erasure.ts';
import type { Launches, Origin } from './launch.ts';
import type { Leases } from './leases.ts';
import { say as sayOfWorkers } from '../workers/messages.ts';
import { say } from './messages.ts';
import { Queue } from './queue.ts';
import type { TaskViews } from './views.ts';

const MAX_CLIENTS_PER_STORE = 100;
const WITHDRAWN =
  'The operator wrote a message instead of replying. What you asked is withdrawn: neither answered nor approved. A change set that you proposed still waits.';

interface TaskDeps extends ErasureDeps {
  stores: Stores;
  waits: TaskWaits;
  creator: TaskCreator;
  launches: Launches;
  leases: Leases;
  endings: Endings;
  queue: Queue;
  views: TaskViews;
}

/** What people and schedules do with tasks. Whatever takes a caller checks their rights. */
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

  async connect(caller: Caller, store: string): Promise<HeldTask & { cdpUrl: string }> {
    const { id } = await this.openClient(caller, store, say.cdpClient());
    return { ...this.get(caller, id), cdpUrl: this.deps.leases.of(id).cdpUrl };
  }

  async openOutside(storeId: string): ReturnType<OutsideCalls['open']> {
    const { id, ended } = await this.openClient(OWNER, storeId, say.shellCaller());
    return { taskId: id, token: this.deps.leases.of(id).token, workspace: this.deps.home.workspace(id), ended };
  }

  ended(id: string): Promise<void> {
    return this.deps.records.ended(id);
  }

  /** For the live view. A task that waits has no lease after a restart until it is asked for. */
  leaseOf(caller: Caller, id: string): Lease {
    const row = this.deps.records.resolve(caller, id);
    if (row.endedAt) throw new AppError('conflict', say.tabsClosed());
    return this.deps.leases.of(row.id);
  }

  async stop(caller: Caller, id: string): Promise<HeldTask> {
    const { queue, records } = this.deps;
    await queue.stop(records.resolve(caller, id).id, 'stopped_by_person', say.stoppedBy({ name: caller.name }));
    return this.get(caller, id);
  }

  /** Closes the tabs of the store's waiting tasks, which open them again when they go on. */
  async releaseStore({ id: storeId, name }: Store): Promise<void> {
    const rows = this.deps.records.unended().filter((row) => row.storeId === storeId);
    if (rows.some(({ status }) => status === 'running'))
      throw new AppError('conflict', sayOfWorkers.storeBusy({ name }));
    await Promise.all(rows.map(({ id }) => this.deps.leases.end(id)));
  }

  async stopStore(storeId: string): Promise<void> {
    const rows = this.deps.records.unended().filter((row) => row.storeId === storeId);
    await Promise.all(rows.map(({ id }) => this.deps.queue.stop(id, 'store_removed')));
  }

  /** A message never counts as an answer or an approval: it withdraws what was asked, and redirects the agent. */
  async reply(caller: Caller, reference: string, text: string, uploads: string[]): Promise<HeldTask> {
    const { records, waits, approvals, creator, endings, home, stores } = this.deps;
    const { id, kind, storeId, endedAt, plan, job } = records.resolveUnerased(caller, reference);
    if (kind !== 'agent') throw new AppError('conflict', say.noAgentToTalkTo({ kind }));
    if (job.planOnly && plan === 'approved') throw new AppError('conflict', say.onlyPlanned());
    if (storeId && endedAt) requireActive(stores.resolve(caller, storeId));
    const files = await this.uploads.take(caller, uploads, (attachments) => attach(home.workspace(id), attachments));
    records.atomically(() => {
      const hadEnded = records.get(id).endedAt;
      if (!hadEnded && approvals.withdraw(id, undefined, caller).length) waits.wake(id, WITHDRAWN);
      creator.addMessage(id, caller.name, text, files);
      if (hadEnded) endings.reopen(id);
      else waits.wake(id);
    });
    return this.get(caller, id);
  }

  continue(caller: Caller, id: string): Promise<HeldTask> {
    if (!this.deps.records.resolve(caller, id).endedAt) throw new AppError('conflict', say.notEnded());
    return this.reply(caller, id, 'Continue.', []);
  }

  async retry(caller: Caller, reference: string): Promise<HeldTask> {
    const { home, records, launches, creator, approvals } = this.deps;
    const row = records.resolveUnerased(caller, reference);
    const launch = { ...launches.again(caller, row), attachments: originalsOf(home, row.id, row.job) };
    return this.get(caller, await creator.create(launch, () => approvals.withdraw(row.id)));
  }

  async erase(caller: Caller, reference: string): Promise<HeldTask> {
    const task = this.deps.records.resolve(caller, reference);
    await erase(this.deps, task);
    return this.get(caller, task.id);
  }

  private async openClient(by: Caller, reference: string, goal: Message): Promise<{ id: string; ended: AbortSignal }> {
    const { records, stores } = this.deps;
    const store = stores.resolve(by, reference);
    const open = records.select("WHERE scope = ? AND status = 'running' AND kind = 'client'", store.id);
    if (open.length >= MAX_CLIENTS_PER_STORE) throw new AppError('rate_limited', say.tooManyClients({ name: store.name, count: open.length }));
    const id = await this.deps.creator.create({ kind: 'client', by, store, goal });
    return { id, ended: this.deps.queue.run(records.get(id)) };
  }
}
