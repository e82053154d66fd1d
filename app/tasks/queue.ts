import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskReason } from '../contract/events.ts';
import type { Feed } from '../platform/feed.ts';
import { log } from '../platform/log.ts';
import { isDiskFull } from '../storage/database.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { QueuedTask } from '../task-records/row.ts';
import type { Machines, Place } from '../workers/server/machines.ts';
import { mustTakeTurns, QueueOrder } from './queue-order.ts';
import type { ActiveRun, TaskRuns } from './runs.ts';

const FULL_DISK_PAUSE_MS = 3000;

/** Gives out the slots. */
export class Queue {
  /** While set, nothing more starts. */
  private held = true;
  private closed = false;
  private readonly order = new QueueOrder();
  private scheduled = false;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly records: TaskRecords,
    private readonly stores: Stores,
    private readonly machines: Pick<Machines, 'places'>,
    private readonly runs: TaskRuns,
    feed: Feed,
  ) {
    feed.subscribe(({ topic }) => (topic === 'task' || topic === 'stores' || topic === 'workers') && this.schedule());
  }

  start(): void {
    this.runs.recover(this.stores);
    this.resume();
  }

  /** Starts nothing more. Resolves when no task is working, or at the deadline. Aborting lets the queue run again. */
  async drain(graceSeconds: number, signal?: AbortSignal): Promise<void> {
    this.held = true;
    signal?.addEventListener('abort', () => this.resume());
    const idle = Promise.all(this.working().map(({ over }) => over));
    await Promise.race([idle, sleep(graceSeconds * 1000, undefined, { ref: false })]);
  }

  schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      try {
        if (!this.held && !this.closed && !this.pause) this.fillSlots();
      } catch (error) {
        log.error({ err: error }, 'Queued tasks could not be started');
        if (isDiskFull(error)) this.pauseForRoom();
      }
    });
  }

  close(): void {
    this.closed = true;
  }

  private resume(): void {
    this.held = false;
    this.schedule();
  }

  /** The runs that hold a slot. */
  private working(): ActiveRun[] {
    return [...this.runs.active.values()].filter(({ row }) => row.kind !== 'client');
  }

  private fillSlots(): void {
    const { records, stores, machines, runs } = this;
    const running = (): QueuedTask[] => this.working().map(({ row }) => row);
    const places = machines.places();
    for (const { storeId } of running()) places.of(storeId).running++;
    const hasRoom = ({ slots, running: count }: Place): boolean => count < slots;
    if (!places.all.some(hasRoom)) return;
    const holdBack = (row: QueuedTask, reason: TaskReason): void => {
      if (row.reason !== reason) records.setStatus(row.id, 'queued', reason);
    };
    const paused = new Set<string | null>(stores.pausedIds());
    const all = records.queued().filter(({ id }) => !runs.active.has(id));
    for (const row of all) {
      if (paused.has(row.storeId)) holdBack(row, 'paused');
      else if (!places.of(row.storeId).slots) holdBack(row, 'worker_away');
      else if (row.reason === 'worker_away') records.setStatus(row.id, 'queued');
    }

    let queued = all.filter(({ storeId }) => !paused.has(storeId));
    // A task that is waiting for its turn has a claim too, so that later ones cannot keep it waiting for ever.
    const claims = running();
    for (;;) {
      queued = queued.filter(({ storeId }) => hasRoom(places.of(storeId)));
      const row = this.order.next(queued, running());
      if (!row) return;
      queued.splice(queued.indexOf(row), 1);
      if (claims.some((claim) => mustTakeTurns(claim, row))) holdBack(row, 'marketplace_busy');
      else {
        const { over } = runs.begin(records.get(row.id), () => this.pauseForRoom());
        void over.then(() => this.schedule());
        this.order.started(row);
        places.of(row.storeId).running++;
      }
      claims.push(row);
    }
  }

  private pauseForRoom(): void {
    this.pause ??= setTimeout(() => {
      this.pause = undefined;
      this.schedule();
    }, FULL_DISK_PAUSE_MS).unref();
  }
}
