import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AppError } from '../../contract/errors.ts';
import type { Store } from '../../contract/stores.ts';
import type { Cell, CellRequest } from '../../engine/types.ts';
import type { Lease } from '../../mux/types.ts';
import { writeAtomically } from '../../platform/files.ts';
import { whenThereIsRoom } from '../../storage/database.ts';
import { timeReached } from '../budget.ts';
import type { Leases } from '../queue/leases.ts';
import type { Parts } from '../parts.ts';
import type { TaskRow } from '../records/row.ts';

const TICK_MS = 500;

/** One stretch of work, from taking a slot to giving it up: what every kind of run has. */
export class Run {
  readonly lease: Lease;
  private readonly overtime = new AbortController();

  constructor(
    readonly parts: Parts,
    readonly leases: Leases,
    readonly id: string,
    /** Aborted when the task is stopped, the server closes, or the run is over. */
    readonly signal: AbortSignal,
  ) {
    this.lease = leases.of(id);
  }

  get row(): TaskRow {
    return this.parts.records.get(this.id);
  }

  get store(): Store | undefined {
    const { storeId } = this.row;
    const store = storeId ? this.parts.stores.find(storeId) : undefined;
    if (storeId && !store) throw new AppError('not_found', 'The task’s store has been removed.');
    return store;
  }

  get workspace(): string {
    return this.parts.home.workspace(this.id);
  }

  get outOfTime(): AbortSignal {
    return this.overtime.signal;
  }

  /** Counts ticks, not the wall clock, so that neither a person's control nor a sleeping laptop uses up time. */
  async keepTime(): Promise<void> {
    while (!this.outOfTime.aborted) {
      await sleep(TICK_MS);
      await this.lease.released();
      await whenThereIsRoom(this.signal, () => this.parts.records.count(this.id, { roundMs: TICK_MS }));
      if (this.signal.aborted) return;
      this.leases.rememberPage(this.id);
      if (timeReached(this.parts, this.row)) this.overtime.abort();
    }
  }

  cell(
    request: Pick<CellRequest, 'kind' | 'readable' | 'endpoints'> & Partial<Pick<CellRequest, 'token'>>,
  ): Promise<Cell> {
    const { store = null, id: taskId, workspace } = this;
    return this.parts.engine.prepare({ taskId, store, workspace, token: this.lease.token, ...request });
  }

  countStep(): void {
    this.parts.records.count(this.id, { steps: 1, roundSteps: 1 });
  }

  async endStep(step: string, outcome: 'ok' | 'error' | 'unknown', output: string): Promise<void> {
    const picture = await this.lease.picture().catch(() => undefined);
    const name = `${randomUUID()}.jpg`;
    const screenshot = picture ? { name, url: picture.url, highlight: picture.highlight } : null;
    await whenThereIsRoom(this.signal, () => {
      if (picture) writeAtomically(this.parts.home.task(this.id, 'screenshots', name), picture.jpeg);
      this.parts.records.addEvent(this.id, { type: 'step_result', step, outcome, output, screenshot });
      this.leases.rememberPage(this.id);
    });
  }
}
