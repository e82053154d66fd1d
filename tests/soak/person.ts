import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../app/contract/client.ts';
import { hasEnded } from '../../app/contract/events.ts';
import type { InboxItem } from '../../app/contract/inbox.ts';
import type { Task } from '../../app/contract/tasks.ts';
import { within } from '../../app/platform/clock.ts';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { Cdp } from '../support/cdp.ts';
import { browser, fail, finish, type ScriptedModel, type Turn } from '../support/model.ts';
import { finished } from '../support/rig.ts';
import type { ApiWrites } from './api-writes.ts';
import type { Findings, Tally } from './findings.ts';
import { type Job, POST, pythonFor, ROUTINE, slugOf, writes } from './jobs.ts';
import { type SoakServer, unlessRefused } from './server.ts';
import type { Shop } from './shop.ts';

const POLL_MS = 300;
/** Far past the task's own limits. A task that was launched has it anew each time that its status changes. */
export const STUCK_MS = 150_000;

/** A task that goes round and round is stuck too. */
const MOST_CHANGES = 30;

export interface Surroundings {
  server: SoakServer;
  shop: Shop;
  apiWrites: ApiWrites;
  model: ScriptedModel;
  findings: Findings;
  faults: Tally;
}

/** The operator: gives out jobs, decides cards, and tries a job once more where the product says to. */
export class Person {
  /** Every task whose launch the server confirmed. */
  readonly tasks = new Map<string, Job>();
  private readonly jobs = new Map<number, Job>();
  private readonly firstCards = new Map<number, string>();
  private readonly client: Client;

  constructor(private readonly around: Surroundings) {
    this.client = around.server.client;
  }

  async setUp(stores: number, workerOf: (store: number) => string | undefined): Promise<void> {
    const { model, shop } = this.around;
    await this.client.addProvider(model.provider);
    for (let store = 0; store < stores; store++) {
      await this.client.addStore({ name: slugOf(store), context: shop.url, accounts: ['amazon-US'] });
      const worker = workerOf(store);
      if (worker) await this.client.moveStore({ store: slugOf(store), worker });
    }
    const routine = { name: 'orders', code: ROUTINE, store: slugOf(0), params: { page: shop.address('/', 0, 0) } };
    const replay = await this.ended((await this.client.saveRoutine(routine)).id);
    if (replay?.status !== 'done') throw new Error(`The routine’s replay failed: ${replay?.detail}`);
    await this.client.acceptRoutine({ name: 'orders', version: 1 });
    model.script('The routine "orders" stopped', ...Array<Turn>(20).fill(finish('No repair.', { outcome: 'failed' })));
  }

  /** Gives the job's last task, if the server ran it. */
  async do(job: Job): Promise<Task | undefined> {
    this.jobs.set(job.n, job);
    const page = this.around.shop.address('/', job.store, job.n);
    if (job.by === 'cdp' || job.by === 'wrapper') {
      await (job.by === 'cdp' ? this.drive(job, page) : this.callWrapper(job, page));
      return undefined;
    }
    if (job.by === 'batch') return this.runBatch(job, page);
    const work =
      job.by === 'agent'
        ? { goal: this.scriptAgent(job, page) }
        : job.by === 'script'
          ? { script: pythonFor(job, page) }
          : { routine: 'orders', params: { page } };
    const goal = `Job ${job.n}.`;
    const id = await this.launch(job, () => this.client.launchTask({ store: slugOf(job.store), goal, ...work }));
    let task = await this.ended(id);
    if (job.by === 'agent' && task?.status === 'failed') {
      await unlessRefused(this.client.continueTask({ id }));
      return this.ended(id);
    }
    for (const reason of ['interrupted', 'worker_lost', 'approval_required']) {
      if (task?.reason !== reason) continue;
      await this.decideAll(task.id);
      task = await this.ended(await this.launch(job, () => this.client.retryTask({ id })));
    }
    return task;
  }

  /** Of one task, or of all. */
  async decideAll(task?: string): Promise<void> {
    for (const item of await this.client.listInbox({ task })) {
      const decision = item.kind === 'failure' || item.kind === 'alert' || this.wants(item) ? 'approve' : 'deny';
      await unlessRefused(this.client[decision]({ id: item.id }));
    }
  }

  private wants({ id, task, goal }: InboxItem): boolean {
    const job = this.tasks.get(task ?? '') ?? this.jobs.get(Number(/^Job (\d+)\./.exec(goal)?.[1]));
    if (!job?.isWanted || job.does === 'rule' || (this.firstCards.get(job.n) ?? id) !== id) return false;
    this.firstCards.set(job.n, id);
    this.around[job.by === 'seller' ? 'apiWrites' : 'shop'].approved.add(job.n);
    return true;
  }

  async launch(job: Job, request: () => Promise<Task>): Promise<string> {
    this.jobs.set(job.n, job);
    const { id } = await request();
    this.tasks.set(id, job);
    return id;
  }

  /** The audit counts a task that is missing, or that never ends. `shouldStop` is asked with the milliseconds waited so far. */
  async ended(id: string, shouldStop?: (waited: number) => Promise<boolean>): Promise<Task | undefined> {
    const began = Date.now();
    let [status, changedAt, changes] = ['', began, 0];
    for (; Date.now() - changedAt < STUCK_MS && changes < MOST_CHANGES; await sleep(POLL_MS)) {
      const task = await unlessRefused(this.client.getTask({ id }));
      if (!task || hasEnded(task.status)) return task;
      if (task.status !== status) [status, changedAt, changes] = [task.status, Date.now(), changes + 1];
      if (task.status === 'waiting') await this.decideAll(id);
      if (await shouldStop?.(Date.now() - began)) await this.client.stopTask({ id });
    }
    await this.giveUpOn(id);
    return undefined;
  }

  /** Counts it and stops it, so that it holds up no later round. */
  async giveUpOn(id: string): Promise<void> {
    this.around.findings.add('tasks stuck', id);
    await unlessRefused(this.client.stopTask({ id }));
  }

  /** The audit counts a batch that never ends. */
  private async runBatch(job: Job, page: string): Promise<Task | undefined> {
    const given = { target: { stores: [slugOf(job.store)] }, work: { routine: 'orders', params: { page } } };
    const task = (await this.client.startBatch(given)).runs[0]?.task;
    if (!task) return undefined;
    this.tasks.set(task, job);
    return this.ended(task);
  }

  private scriptAgent(job: Job, page: string): string {
    const { model, findings, faults, shop } = this.around;
    let [steps, outage] = [0, job.outage];
    const turn: Turn = ({ heard, system }) => {
      findings.checkMarks(job.store, `what job ${job.n} told the model`, system + heard);
      if (steps && outage) {
        const failure = fail(outage, 'Try again later.');
        faults.add(`provider ${outage}`);
        outage = undefined;
        return failure;
      }
      if (steps++ < (writes(job) ? 2 : 1)) return browser(pythonFor(job, page));
      return finish('That is all.', { outcome: shop.visited.has(job.n) ? 'done' : 'partial' });
    };
    return model.script(`Job ${job.n}.`, ...Array<Turn>(40).fill(turn)).goal;
  }

  private async drive(job: Job, page: string): Promise<void> {
    const { id, cdpUrl } = await this.client.connect({ store: slugOf(job.store) });
    this.tasks.set(id, job);
    const work = async (): Promise<void> => {
      const cdp = await Cdp.connect(cdpUrl);
      const closed = new Promise((resolve) => cdp.socket.on('error', resolve).on('close', resolve));
      const steps = async (): Promise<void> => {
        const tab = await cdp.open(page);
        const seen = [await cdp.targets(), await tab.js('document.cookie + localStorage.mark'), cdp.events];
        this.around.findings.checkMarks(job.store, `what job ${job.n} read over CDP`, JSON.stringify(seen));
        for (let attempt = 0; writes(job) && attempt < 3; attempt++) {
          await (job.does === 'click' ? tab.click(50, 20) : tab.js(POST)).catch(() => {});
          await this.decideAll(id);
        }
      };
      await Promise.race([steps(), closed]).finally(() => cdp.socket.terminate());
    };
    const isOver = (): boolean => true;
    if (!(await within(STUCK_MS, work().then(isOver, isOver)))) this.around.findings.add('tasks stuck', id);
    await this.client.stopTask({ id });
  }

  /** Its task ends when it has been idle. */
  private async callWrapper(job: Job, page: string): Promise<void> {
    const { server, findings } = this.around;
    const env = { ...allowedEnvironment(), SHOPMUX_CALLER: `job-${job.n}` };
    const child = spawn(server.home.wrapper(slugOf(job.store)), { env, timeout: STUCK_MS });
    const { status, stdout, stderr } = await finished(child, pythonFor(job, page));
    if (status === null) findings.add('tasks stuck', `the wrapper call of job ${job.n}`);
    findings.checkMarks(job.store, `what job ${job.n} printed`, stdout + stderr);
  }
}
