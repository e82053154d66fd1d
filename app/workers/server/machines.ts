import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Browsers } from '../../browsers/pool.ts';
import { AppError } from '../../contract/errors.ts';
import type { LiveOutput } from '../../contract/live.ts';
import type { BrowserSession } from '../../contract/stores.ts';
import type { Text } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Jail, JailRequest } from '../../engine/types.ts';
import type { Mux } from '../../mux/mux.ts';
import type { Lease, LeaseRequest, RuleSnapshot, Viewer } from '../../mux/types.ts';
import { afterAwake } from '../../platform/clock.ts';
import type { Feed } from '../../platform/feed.ts';
import { log } from '../../platform/log.ts';
import type { Home } from '../../storage/home.ts';
import type { SettingsFile } from '../../storage/settings.ts';
import type { Ending } from '../../task-records/row.ts';
import { sendAll } from '../folder-files.ts';
import { say } from '../messages.ts';
import { ProfileTransfer } from '../profile-transfer.ts';
import type { ConnectedWorker } from './connected-worker.ts';
import type { WorkerRecords } from './records.ts';
import type { RemoteLease } from './remote-lease.ts';
import { remoteViewer } from './remote-viewer.ts';
import type { Workers } from './workers.ts';

const MOVE_MS = 15 * 60_000;

export interface MachinesDeps {
  home: Home;
  settings: SettingsFile;
  feed: Feed;
  records: WorkerRecords;
  workers: Workers;
  mux: Mux;
  engine: Engine;
  browsers: Browsers;
}

/** A computer that runs tasks. It has no slots while it cannot. */
export interface Place {
  slots: number;
  running: number;
}

/** Does a store's work on the computer that it is on: this one, or a worker. */
export class Machines {
  private readonly moving = new Set<string>();

  constructor(private readonly deps: MachinesDeps) {}

  /** For one round of the queue, which counts what is running. Stores on the same computer get the same object. */
  places(): { of(storeId: string | null): Place; all: Place[] } {
    const { records, workers, settings } = this.deps;
    const [here, nowhere] = [
      { slots: settings.get('tasks.concurrency'), running: 0 },
      { slots: 0, running: 0 },
    ];
    const ready = workers.dispatcher.isReady ? workers.allReady() : [];
    const byWorker = new Map(ready.map(({ record, facts }) => [record.id, { slots: facts!.slots, running: 0 }]));
    const placements = new Map<string | null, string | undefined>();
    return {
      all: [here, ...byWorker.values()],
      of: (storeId) => {
        if (storeId && this.moving.has(storeId)) return nowhere;
        if (!placements.has(storeId)) placements.set(storeId, records.ofStore(storeId)?.id);
        const workerId = placements.get(storeId);
        return workerId ? (byWorker.get(workerId) ?? nowhere) : here;
      },
    };
  }

  /** Undefined where a worker never began it, so that the task waits. */
  async run(
    { id, storeId, kind }: { id: string; storeId: string | null; kind: string },
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<Ending | undefined>,
  ): Promise<Ending | undefined> {
    const { records, workers } = this.deps;
    const record = records.ofStore(storeId);
    if (!record) return work(signal);
    const lost: Ending = { status: 'failed', reason: 'worker_lost', detail: say.lost({ name: record.name }) };
    const worker = workers.ready(record.id);
    const dispatch = worker && (await workers.dispatcher.dispatch(id, record.id));
    // An outside client has its address already, and cannot wait.
    const notBegun = kind === 'client' ? { ...lost, detail: say.away({ name: record.name }) } : undefined;
    if (!worker || !dispatch) return notBegun;

    const { link } = worker;
    const [interrupted, over] = [new AbortController(), new AbortController()];
    for (const each of [signal, link.closed]) {
      if (each.aborted) interrupted.abort();
      each.addEventListener('abort', () => interrupted.abort(), { signal: over.signal });
    }
    // Closing the link fences off all that the worker holds, and tells it so if it is alive.
    void dispatch.failed.then(() => over.signal.aborted || link.close());
    worker.running++;
    workers.announce();
    try {
      await Promise.race([dispatch.claimed, abortOf(interrupted.signal)]);
      if (interrupted.signal.aborted) return notBegun;
      const ending = await work(interrupted.signal).catch((error: unknown) => {
        if (!link.closed.aborted) throw error;
      });
      // The task's files are whole only once they are here.
      if (!interrupted.signal.aborted) await worker.leaseOf(id)?.sync(true);
      return link.closed.aborted ? lost : (ending ?? undefined);
    } catch (error) {
      if (link.closed.aborted) return lost;
      throw error;
    } finally {
      over.abort();
      interrupted.abort();
      worker.running--;
      workers.announce();
      void link.calls.tell('endRun', { run: dispatch.run });
      dispatch.end(signal.aborted || link.closed.aborted);
    }
  }

  lease(request: LeaseRequest): Lease {
    return (this.workerOf(request.storeId) ?? this.deps.mux).lease(request);
  }

  leaseOf(taskId: string): Lease {
    return this.remoteLeaseOf(taskId) ?? this.deps.mux.leaseOf(taskId);
  }

  async prepare(request: JailRequest): Promise<Jail> {
    if (!this.workerOf(request.store?.id ?? null)) return this.deps.engine.prepare(request);
    const lease = this.remoteLeaseOf(request.taskId);
    if (!lease) throw new AppError('conflict', say.notHeld());
    return lease.jail(request);
  }

  /** Throws unless the store is on this computer. */
  requireHere(storeId: string): void {
    const record = this.deps.records.ofStore(storeId);
    if (record) throw new AppError('conflict', say.noShell({ name: record.name }));
  }

  async setRules(snapshot: RuleSnapshot): Promise<void> {
    await Promise.all([this.deps.mux.setRules(snapshot), this.deps.workers.setRules(snapshot)]);
  }

  async openForPerson(storeId: string, url?: string): Promise<void> {
    const worker = this.workerOf(storeId);
    await (worker?.link.calls.call('openForPerson', { storeId, url }) ?? this.deps.mux.openForPerson(storeId, url));
  }

  watchPerson(storeId: string, send: (output: LiveOutput<Text>) => void): Viewer {
    const worker = this.workerOf(storeId);
    return worker ? remoteViewer(worker.link, { storeId }, send) : this.deps.mux.watchPerson(storeId, send);
  }

  state(storeId: string): BrowserSession['state'] {
    const { records, workers, browsers } = this.deps;
    const record = records.ofStore(storeId);
    return record ? (workers.ready(record.id)?.browsers[storeId] ?? 'saved') : browsers.state(storeId);
  }

  close(storeId: string): Promise<void> {
    return this.changeBrowser(this.workerOf(storeId), storeId, 'close');
  }

  wipe(storeId: string): Promise<void> {
    return this.changeBrowser(this.workerOf(storeId), storeId, 'wipe');
  }

  checkCopy(path: string, storeId?: string): void {
    if (storeId && this.deps.records.ofStore(storeId)) throw new AppError('conflict', say.noProfileCopy());
    this.deps.browsers.checkCopy(path, storeId);
  }

  /** Call when the store's plan has changed. A worker that is away has no browser open. */
  async replace(storeId: string, copyFrom?: string): Promise<void> {
    const { records, workers, browsers } = this.deps;
    const record = records.ofStore(storeId);
    if (!record) return browsers.replace(storeId, copyFrom);
    const worker = workers.ready(record.id);
    await workers.sendStores([worker]);
    await worker?.link.calls.call('changeBrowser', { storeId, how: 'replace' });
  }

  /**
   * Moves the store with its sign-ins. `release` ends its leases, or throws. Its browser is closed before the profile is
   * read, and nothing can open one until the store has arrived.
   */
  async move(storeId: string, to: string | null, release: () => Promise<void>): Promise<void> {
    const { records, workers, feed } = this.deps;
    const source = this.workerOf(storeId);
    const target = to === null ? undefined : workers.require(records.resolve(to));
    if (source === target) return;
    this.moving.add(storeId);
    // No run is under way for Temporal to watch, so a worker that froze would keep the store in transit for good.
    const cancel = afterAwake(MOVE_MS, () => [source, target].forEach((worker) => worker?.link.close()));
    try {
      await release();
      await this.copyProfile(storeId, source, target);
      records.place(storeId, target?.record.id);
      await workers.sendStores([source, target]);
      await this.changeBrowser(source, storeId, 'wipe').catch((error: unknown) => log.warn(error));
    } finally {
      cancel();
      this.moving.delete(storeId);
      feed.publish({ topic: 'stores', storeId });
      workers.announce();
    }
  }

  private async copyProfile(storeId: string, source?: ConnectedWorker, target?: ConnectedWorker): Promise<void> {
    const [here, archive] = [new ProfileTransfer(this.deps.home, this.deps.browsers), new PassThrough()];
    const there = async ({ link }: ConnectedWorker, name: 'sendProfile' | 'takeProfile'): Promise<void> => {
      const { stream, answer } = await link.open((each) => link.calls.call(name, { storeId, stream: each }));
      const carried = name === 'sendProfile' ? pipeline(stream.end(), archive) : sendAll(archive, stream.resume());
      await Promise.all([answer, carried]);
    };
    archive.on('error', () => {});
    const ends = [
      source ? there(source, 'sendProfile') : here.send(storeId, archive),
      target ? there(target, 'takeProfile') : here.take(storeId, archive),
    ];
    await Promise.all(ends).finally(() => {
      archive.destroy();
      return Promise.allSettled(ends);
    });
  }

  private async changeBrowser(
    worker: ConnectedWorker | undefined,
    storeId: string,
    how: 'close' | 'wipe',
  ): Promise<void> {
    await (worker?.link.calls.call('changeBrowser', { storeId, how }) ?? this.deps.browsers[how](storeId));
  }

  /** Undefined for this computer. Throws where the store cannot be reached now. */
  private workerOf(storeId: string | null): ConnectedWorker | undefined {
    if (storeId && this.moving.has(storeId)) throw new AppError('conflict', say.moving());
    const record = this.deps.records.ofStore(storeId);
    return record && this.deps.workers.require(record);
  }

  private remoteLeaseOf(taskId: string): RemoteLease | undefined {
    return this.deps.workers.allReady().flatMap((worker) => worker.leaseOf(taskId) ?? [])[0];
  }
}

function abortOf(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : once(signal, 'abort');
}
