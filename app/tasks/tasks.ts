import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskDesk } from '../changes/desk.ts';
import type { ChannelDesk } from '../channels/parts.ts';
import { type Caller, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { NewTask, Task } from '../contract/tasks.ts';
import type { OutsideCalls } from '../engine/types.ts';
import { Alerts } from '../inbox/alerts.ts';
import { Inbox } from '../inbox/inbox.ts';
import type { Lease } from '../mux/types.ts';
import { log } from '../platform/log.ts';
import { callOf } from '../routines/call.ts';
import { whenThereIsRoom } from '../storage/database.ts';
import { type Draft, distil, saveAndReplay } from './authoring.ts';
import { upstreamFor } from './budget.ts';
import { Decisions } from './decisions.ts';
import { channelDeskFor, deskFor } from './desk.ts';
import { reopen } from './endings.ts';
import { erase } from './erasing.ts';
import { attach, originalsOf, Uploads } from './files/files.ts';
import { createTask, launchOf, type Origin, recordMessage, requireActive } from './launch.ts';
import { Leases } from './queue/leases.ts';
import { Mail } from './records/mail.ts';
import type { Parts, TaskDeps } from './parts.ts';
import { Queue } from './queue/queue.ts';
import { Records } from './records/records.ts';
import { recover } from './queue/recovery.ts';
import { Redactors } from './records/redactors.ts';
import type { TaskRow } from './records/row.ts';
import { Views } from './records/views.ts';
import { wake, wakeAfterRepair, withdrawItems } from './waiting.ts';

export type { Origin };

const MAX_CLIENTS_PER_STORE = 100;
const WITHDRAWN =
  'The operator wrote a message instead of replying. What you asked is withdrawn: neither answered nor approved.';

/** All that the rest of the server does with tasks. Whatever takes a caller checks their rights. */
export class Tasks {
  readonly views: Views;
  readonly decisions: Decisions;
  readonly uploads: Uploads;
  readonly alerts: Alerts;
  readonly desk: TaskDesk;
  readonly channelDesk: ChannelDesk;
  private readonly parts: Parts;
  private readonly leases: Leases;
  private readonly queue: Queue;
  private readonly closing = new AbortController();

  constructor(deps: TaskDeps) {
    const { database, feed, secrets, home } = deps;
    const records = new Records(database, feed, new Redactors(secrets));
    const inbox = new Inbox(database);
    this.alerts = new Alerts(inbox, feed, ({ id, kind, title, text, subject }) =>
      deps.channels.chats.itemOpened({
        id,
        kind,
        task: null,
        storeName: null,
        goal: title,
        text,
        inBatch: subject.startsWith('batch:'),
      }),
    );
    this.parts = { ...deps, records, mail: new Mail(database, records), inbox, alerts: this.alerts };
    this.leases = new Leases(this.parts);
    this.queue = new Queue(this.parts, this.leases);
    this.views = new Views(this.parts);
    this.decisions = new Decisions(this.parts, this.views, this.queue);
    this.desk = deskFor(this.parts, this.leases, this.decisions);
    this.channelDesk = channelDeskFor(this.parts);
    this.uploads = new Uploads(home);
    feed.subscribe(({ topic }) => (topic === 'task' || topic === 'stores') && this.schedule());
    feed.subscribe(({ topic }) => topic === 'routines' && this.routinesChanged());
  }

  start(): void {
    recover(this.parts);
    this.letRun();
  }

  schedule(): void {
    this.queue.schedule();
  }

  /** Starts nothing more. Resolves when no task is working, or at the deadline. Aborting lets the queue run again. */
  async drain(graceSeconds: number, signal?: AbortSignal): Promise<void> {
    this.queue.held = true;
    signal?.addEventListener('abort', () => this.letRun());
    const idle = Promise.all(this.queue.working().map(({ over }) => over));
    await Promise.race([idle, sleep(graceSeconds * 1000, undefined, { ref: false })]);
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.queue.close();
  }

  get(caller: Caller, id: string): Task {
    return this.views.present(this.views.row(caller, id));
  }

  maySee(caller: Caller, id: string): boolean {
    return this.desk.maySee(caller, id);
  }

  /** Throws what a launch would, unless the cause is a paused store. */
  check(caller: Caller, input: NewTask, origin: Origin = {}): void {
    const { kind, store, job } = launchOf(this.parts, caller, input, origin);
    if (kind === 'agent') upstreamFor(this.parts, { storeId: store?.id ?? null, job: { ...job, attachments: [] } });
  }

  async launch(caller: Caller, input: NewTask, origin: Origin = {}): Promise<Task> {
    const launch = launchOf(this.parts, caller, input, origin);
    const id = await this.uploads.take(caller, input.uploads, (attachments) =>
      createTask(this.parts, { ...launch, attachments }, (taskId) => origin.within?.(taskId)),
    );
    return this.get(caller, id);
  }

  async distil(caller: Caller, id: string, name: string): Promise<Task> {
    return this.get(caller, await distil(this.parts, caller, this.kept(caller, id), name));
  }

  /** Gives the replay. */
  async saveRoutine(by: Caller, store: string, given: Pick<Draft, 'name' | 'code' | 'note' | 'params'>): Promise<Task> {
    const draft = { ...given, source: 'written' as const, savedBy: by.name, asOf: { at: new Date().toISOString() } };
    return this.get(by, await saveAndReplay(this.parts, draft, { by, store: this.parts.stores.resolve(by, store) }));
  }

  async connect(caller: Caller, store: string): Promise<Task & { cdpUrl: string }> {
    const { id } = await this.openClient(caller, store, 'A connected CDP client');
    return { ...this.get(caller, id), cdpUrl: this.leases.of(id).cdpUrl };
  }

  async openOutside(storeId: string): ReturnType<OutsideCalls['open']> {
    const { id, ended } = await this.openClient(OWNER, storeId, 'The wrapper, called from a shell');
    return { taskId: id, token: this.leases.of(id).token, workspace: this.parts.home.workspace(id), ended };
  }

  ended(id: string): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!this.parts.records.get(id).endedAt) return;
        unsubscribe();
        resolve();
      };
      const unsubscribe = this.parts.feed.subscribe(({ taskId }) => taskId === id && check());
      check();
    });
  }

  /** For the live view. A task that waits has no lease after a restart until it is asked for. */
  leaseOf(caller: Caller, id: string): Lease {
    const row = this.views.row(caller, id);
    if (row.endedAt) throw new AppError('conflict', 'The task has ended, and its tabs are closed.');
    return this.leases.of(row.id);
  }

  async stop(caller: Caller, id: string): Promise<Task> {
    await this.queue.stop(this.views.row(caller, id).id, 'stopped_by_person', `${caller.name} stopped it.`);
    return this.get(caller, id);
  }

  async stopStore(storeId: string): Promise<void> {
    const rows = this.parts.records.unended().filter((row) => row.storeId === storeId);
    await Promise.all(rows.map(({ id }) => this.queue.stop(id, 'store_removed')));
  }

  /** A message never counts as an answer or an approval: it withdraws what was asked, and redirects the agent. */
  async reply(caller: Caller, reference: string, text: string, uploads: string[]): Promise<Task> {
    const { records, mail, home, stores } = this.parts;
    const { id, kind, storeId, endedAt, plan, job } = this.kept(caller, reference);
    if (kind !== 'agent') throw new AppError('conflict', `A ${kind} task has no agent to talk to or to continue.`);
    if (job.planOnly && plan === 'approved')
      throw new AppError('conflict', 'This task only wrote a plan, which is approved.');
    if (storeId && endedAt) requireActive(stores.resolve(caller, storeId));
    const files = await this.uploads.take(caller, uploads, (attachments) => attach(home.workspace(id), attachments));
    records.atomically(() => {
      const hadEnded = records.get(id).endedAt;
      if (!hadEnded && withdrawItems(this.parts, id, caller).length) mail.post(id, 'system', WITHDRAWN);
      recordMessage(this.parts, id, caller.name, text, files);
      if (hadEnded) reopen(this.parts, id);
      else wake(this.parts, id);
    });
    return this.get(caller, id);
  }

  continue(caller: Caller, id: string): Promise<Task> {
    if (!this.views.row(caller, id).endedAt) throw new AppError('conflict', 'The task has not ended.');
    return this.reply(caller, id, 'Continue.', []);
  }

  async retry(caller: Caller, reference: string): Promise<Task> {
    const { id, kind, storeId, endedAt, goal, marketplace, job } = this.kept(caller, reference);
    if (kind === 'client') throw new AppError('conflict', 'An outside client’s task has no job to run again.');
    if (job.routine?.replay) throw new AppError('conflict', 'A replay runs once. Save the routine again.');
    if (!endedAt) throw new AppError('conflict', 'The task has not ended. Stop it first.');
    const store = storeId ? this.parts.stores.resolve(caller, storeId) : undefined;
    const attachments = originalsOf(this.parts.home, id, job);
    const routine =
      job.routine && store && callOf(this.parts.routines.current(job.routine.name), job.routine, store, marketplace);
    const launch = {
      kind: routine ? ('routine' as const) : kind,
      by: caller,
      store,
      goal,
      marketplace,
      job: { ...job, routine },
      attachments,
    };
    return this.get(caller, await createTask(this.parts, launch, () => withdrawItems(this.parts, id)));
  }

  async erase(caller: Caller, id: string): Promise<Task> {
    await erase(this.parts, this.views.row(caller, id));
    return this.get(caller, id);
  }

  private kept(caller: Caller, id: string): TaskRow {
    const row = this.views.row(caller, id);
    if (row.job.erased) throw new AppError('conflict', 'The task has been erased. Start a new one.');
    return row;
  }

  private routinesChanged(): void {
    whenThereIsRoom(this.closing.signal, () => wakeAfterRepair(this.parts)).catch((error: unknown) =>
      log.error({ err: error }, 'Tasks that waited for a repair were not woken'),
    );
  }

  private letRun(): void {
    this.queue.held = false;
    this.schedule();
  }

  private async openClient(by: Caller, reference: string, goal: string): Promise<{ id: string; ended: AbortSignal }> {
    const { records, stores } = this.parts;
    const store = stores.resolve(by, reference);
    const open = records.select("WHERE scope = ? AND status = 'running' AND kind = 'client'", store.id);
    if (open.length >= MAX_CLIENTS_PER_STORE) {
      throw new AppError('rate_limited', `${store.name} has ${open.length} outside clients. Stop some of their tasks.`);
    }
    const job = { stores: [], planFirst: false, limits: {} };
    const id = await createTask(this.parts, {
      kind: 'client',
      by,
      store,
      goal,
      marketplace: null,
      job,
      attachments: [],
    });
    return { id, ended: this.queue.start(records.get(id)) };
  }
}
