import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approvals } from '../approvals/approvals.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { Message } from '../contract/text.ts';
import type { Jail, JailRequest } from '../engine/types.ts';
import type { Lease } from '../mux/types.ts';
import { writeAtomically } from '../platform/files.ts';
import { whenThereIsRoom } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { Stores } from '../stores/stores.ts';
import type { Budget } from '../task-records/budget.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { TaskRow } from '../task-records/row.ts';
import type { TaskWaits } from '../task-records/waits.ts';
import type { Machines } from '../workers/server/machines.ts';
import type { Leases } from './leases.ts';
import { say } from './messages.ts';
import { withoutTracebacks } from './script-failure.ts';

const TICK_MS = 500;

export interface RunDeps {
  home: Home;
  stores: Stores;
  machines: Pick<Machines, 'prepare' | 'run'>;
  records: TaskRecords;
  budget: Budget;
  leases: Leases;
  waits: TaskWaits;
  approvals: Approvals;
}

/** One stretch of work, from taking a slot to giving it up: what every kind of run has. */
export class Run {
  readonly records: TaskRecords;
  readonly budget: Budget;
  readonly leases: Leases;
  readonly waits: TaskWaits;
  readonly approvals: Approvals;
  readonly lease: Lease;
  private readonly overtime = new AbortController();

  constructor(
    private readonly deps: RunDeps,
    readonly id: string,
    /** Aborted when the task is stopped, the server closes, or the run is over. */
    readonly signal: AbortSignal,
  ) {
    ({ records: this.records, budget: this.budget, leases: this.leases } = deps);
    ({ waits: this.waits, approvals: this.approvals } = deps);
    this.lease = this.leases.of(id);
  }

  get row(): TaskRow {
    return this.records.get(this.id);
  }

  get store(): Store | undefined {
    const { storeId } = this.row;
    const store = storeId ? this.deps.stores.find(storeId) : undefined;
    if (storeId && !store) throw new AppError('not_found', say.ownStoreRemoved());
    return store;
  }

  get workspace(): string {
    return this.deps.home.workspace(this.id);
  }

  get outOfTime(): AbortSignal {
    return this.overtime.signal;
  }

  /** Counts ticks, not the wall clock, so that neither a person's control nor a sleeping laptop uses up time. */
  async keepTime(): Promise<void> {
    while (!this.outOfTime.aborted) {
      await sleep(TICK_MS);
      await this.lease.released();
      await whenThereIsRoom(this.signal, () => this.records.count(this.id, { roundMs: TICK_MS }));
      if (this.signal.aborted) return;
      this.leases.rememberPage(this.id);
      if (this.budget.timeReached(this.row)) this.overtime.abort();
    }
  }

  jail(
    request: Pick<JailRequest, 'kind' | 'readable' | 'endpoints'> & Partial<Pick<JailRequest, 'token' | 'callSeconds'>>,
  ): Promise<Jail> {
    const { store = null, id: taskId, workspace } = this;
    return this.deps.machines.prepare({ taskId, store, workspace, token: this.lease.token, ...request });
  }

  /** Why no model could be called for the task, if none could. */
  whyNoModel(): Message | undefined {
    try {
      this.budget.upstreamFor(this.row);
      return undefined;
    } catch (error) {
      return say.noAgent({ cause: textOf(error) });
    }
  }

  /** The task goes on as an agent's, who is told `brief`. */
  handToAgent(notice: Message, brief: string): undefined {
    const { records, waits, id } = this;
    records.atomically(() => {
      records.addEvent(id, { type: 'notice', level: 'warning', text: notice });
      waits.messages.post(id, 'system', brief);
      records.update(id, { kind: 'agent' });
    });
  }

  countStep(): void {
    this.records.count(this.id, { steps: 1, roundSteps: 1 });
  }

  async endStep(step: string, outcome: 'ok' | 'error' | 'unknown', output: string): Promise<void> {
    const [picture] = await Promise.all([this.lease.picture().catch(() => undefined), this.lease.sync?.()]);
    const name = `${randomUUID()}.jpg`;
    const screenshot = picture ? { name, url: picture.url, highlight: picture.highlight } : null;
    await whenThereIsRoom(this.signal, () => {
      if (picture) writeAtomically(this.deps.home.task(this.id, 'screenshots', name), picture.jpeg);
      this.records.addEvent(this.id, {
        type: 'step_result',
        step,
        outcome,
        output: withoutTracebacks(output),
        screenshot,
      });
      this.leases.rememberPage(this.id);
    });
  }
}
