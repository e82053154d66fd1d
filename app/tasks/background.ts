import { setTimeout as sleep } from 'node:timers/promises';
import type { Feed } from '../platform/feed.ts';
import { log } from '../platform/log.ts';
import { whenThereIsRoom } from '../storage/database.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { TaskWaits } from '../task-records/waits.ts';
import type { Run } from './run.ts';

interface Work {
  storeId: string | null;
  stop: AbortController;
  result: Promise<unknown>;
  isOver: boolean;
}

/** Work that is over by then needs no second turn in the queue. */
const SLOT_MS = 100;

/** Runs a task's calls to a marketplace's API while the task waits, so that no slow report or throttled store holds a slot. */
export class BackgroundWork {
  private readonly byTask = new Map<string, Work>();

  constructor(
    private readonly records: TaskRecords,
    private readonly waits: TaskWaits,
    stores: Stores,
    feed: Feed,
  ) {
    waits.add({
      reasonOf: (taskId) => (this.byTask.get(taskId)?.isOver === false ? 'marketplace' : undefined),
      cancel: (taskId) => this.abandon(taskId),
    });
    feed.subscribe(({ topic }) => {
      for (const [taskId, { storeId }] of topic === 'stores' ? this.byTask : []) {
        if (!stores.find(storeId ?? '')?.paused) continue;
        this.abandon(taskId);
        waits.wake(taskId);
      }
    });
  }

  /** Undefined while it goes on. The task is queued when it is over, and the same call then gives its result. */
  async resultOf<T>({ id, row }: Run, start: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    const work = this.byTask.get(id) ?? this.begin(id, row.storeId, start);
    await Promise.race([work.result.catch(() => {}), sleep(SLOT_MS, undefined, { ref: false })]);
    if (!work.isOver || work.stop.signal.aborted) return undefined;
    this.byTask.delete(id);
    return (await work.result) as T;
  }

  /** At boot. The work starts again from what it has stored. */
  resume(): void {
    for (const { id, reason } of this.records.unended()) if (reason === 'marketplace') this.waits.wake(id);
  }

  async close(): Promise<void> {
    const all = [...this.byTask];
    for (const [taskId] of all) this.abandon(taskId);
    await Promise.allSettled(all.map(([, { result }]) => result));
  }

  private begin(taskId: string, storeId: string | null, start: (signal: AbortSignal) => Promise<unknown>): Work {
    const stop = new AbortController();
    const work = { storeId, stop, result: start(stop.signal), isOver: false };
    this.byTask.set(taskId, work);
    const wake = async (): Promise<void> => {
      work.isOver = true;
      await whenThereIsRoom(stop.signal, () => this.records.atomically(() => this.waits.wake(taskId)));
    };
    work.result
      .then(wake, wake)
      .catch((error: unknown) => log.error({ err: error, task: taskId }, 'A task could not be woken'));
    return work;
  }

  private abandon(taskId: string): void {
    this.byTask.get(taskId)?.stop.abort();
    this.byTask.delete(taskId);
  }
}
