import { rmSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { Plans } from '../../browsers/backend.ts';
import { AppError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Worker } from '../../contract/workers.ts';
import type { RuleSnapshot } from '../../mux/types.ts';
import { within } from '../../platform/clock.ts';
import type { Feed } from '../../platform/feed.ts';
import { log } from '../../platform/log.ts';
import type { SettingsFile } from '../../storage/settings.ts';
import type { Stores } from '../../stores/stores.ts';
import { TRANSFERS } from '../folder-files.ts';
import { ownVersion } from '../version.ts';
import { say } from '../messages.ts';
import { type Assignment, MACHINE_HEADER, UPGRADE, VERSION_HEADER, type WorkerStore } from '../protocol.ts';
import { ConnectedWorker, type ConnectedWorkerDeps } from './connected-worker.ts';
import { Dispatcher, taskQueueOf } from './dispatcher.ts';
import type { WorkerRecord } from './records.ts';

const KEEP_ALIVE_MS = 15_000;

export interface WorkersDeps extends Omit<ConnectedWorkerDeps, 'secretsOf' | 'claimRun'> {
  settings: SettingsFile;
  stores: Stores;
  feed: Feed;
  plans: Plans;
}

/** The workers that are connected, and what each is told of its stores. */
export class Workers {
  readonly dispatcher: Dispatcher;
  private readonly connected = new Map<string, ConnectedWorker>();
  private isClosed = false;
  private snapshot: RuleSnapshot = { stores: new Map(), siteRules: [], ownPorts: [] };

  constructor(private readonly deps: WorkersDeps) {
    rmSync(deps.home.run(TRANSFERS), { recursive: true, force: true });
    this.dispatcher = new Dispatcher(deps.home, deps.settings, () => this.announce());
    deps.feed.subscribe(({ topic, storeId }) => {
      if ((topic !== 'inbox' && topic !== 'stores') || !storeId || !this.connected.size) return;
      for (const lease of this.ready(deps.records.ofStore(storeId)?.id)?.leases.values() ?? [])
        if (lease.request.storeId === storeId && !lease.hasEnded) void lease.sendPermissions();
    });
  }

  list(): (Omit<Worker, 'problem'> & { problem: Text | null })[] {
    const { records } = this.deps;
    return records.list().map(({ id, name, lastSeenAt }) => {
      const worker = this.ready(id);
      const { host = null, slots = 0 } = worker?.facts ?? {};
      const problem = (this.connected.has(id) && this.dispatcher.problem) || null;
      const status = !this.connected.has(id) ? 'away' : worker && this.dispatcher.isReady ? 'ready' : 'starting';
      const openBrowsers = Object.values(worker?.browsers ?? {}).filter((state) => state === 'live').length;
      const load = { slots, running: worker?.running ?? 0, openBrowsers };
      return { id, name, status, problem, host, lastSeenAt, ...load, stores: records.storesOf(id) };
    });
  }

  add(name: string): { name: string; token: string } {
    const added = this.deps.records.add(name);
    this.announce();
    return added;
  }

  /** Its stores are paused, since they would otherwise go on from this computer's address, signed out. */
  remove(reference: string): void {
    const { records, stores } = this.deps;
    const { id } = records.resolve(reference);
    for (const storeId of records.storesOf(id)) stores.setPaused(storeId, true);
    records.remove(id);
    this.connected.get(id)?.link.close();
    this.announce();
  }

  /** Undefined unless it is connected, and has taken in its stores. */
  ready(workerId: string | undefined): ConnectedWorker | undefined {
    const worker = this.connected.get(workerId ?? '');
    return worker?.facts && worker;
  }

  require({ id, name }: WorkerRecord): ConnectedWorker {
    const worker = this.ready(id);
    if (!worker) throw new AppError('unavailable', say.away({ name }));
    return worker;
  }

  allReady(): ConnectedWorker[] {
    return [...this.connected.values()].filter(({ facts }) => facts);
  }

  setRules(snapshot: RuleSnapshot): Promise<void> {
    const old = this.snapshot;
    this.snapshot = snapshot;
    if (!this.connected.size) return Promise.resolve();
    if (
      snapshot.siteRules !== old.siteRules ||
      snapshot.ownPorts !== old.ownPorts ||
      snapshot.stores.size < old.stores.size
    )
      return this.sendStores(this.allReady());
    const changed = [...snapshot.stores].filter(([id, access]) => access !== old.stores.get(id));
    return this.sendStores(changed.map(([id]) => this.ready(this.deps.records.ofStore(id)?.id)));
  }

  /** A worker that does not take them in time is cut off, which ends its tasks. */
  async sendStores(workers: (ConnectedWorker | undefined)[]): Promise<void> {
    const lostMs = this.deps.settings.get('workers.lostSeconds') * 1000;
    await Promise.all(
      [...new Set(workers.flatMap((worker) => worker ?? []))].map(async (worker) => {
        const sent = worker.assign(this.assignmentOf(worker.record.id));
        if ((await within(lostMs, sent).catch(() => undefined)) === undefined) worker.link.close();
      }),
    );
  }

  /** Takes a worker's request to connect, or throws why not. */
  accept({ headers, socket: { remoteAddress } }: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { records, settings } = this.deps;
    const token = headers.authorization?.replace(/^Bearer /, '') ?? '';
    const record = records.withToken(token);
    if (!record) throw new AppError('unauthenticated', say.badToken());
    if (!(socket instanceof TLSSocket) && !/^((::ffff:)?127\.|::1$)/.test(remoteAddress ?? ''))
      throw new AppError('forbidden', say.needsTls());
    const [server, theirs] = [ownVersion(), String(headers[VERSION_HEADER]).slice(0, 100)];
    if (server !== theirs) throw new AppError('forbidden', say.otherVersion({ server, worker: theirs }));
    const [machine, earlier] = [String(headers[MACHINE_HEADER]), this.connected.get(record.id)];
    if (earlier && earlier.machine !== machine) throw new AppError('conflict', say.alreadyConnected());
    const temporal = settings.get('workers.temporal');
    if (!temporal) throw new AppError('unavailable', say.noTemporal());

    (socket as Socket).setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS).unshift(head);
    // Node aborts if HTTP/2 takes over a TLS socket while a write is under way.
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${UPGRADE}\r\n\r\n`, () => {
      if (socket.destroyed || this.isClosed || !records.withToken(token)) socket.destroy();
      else this.connect(record, machine, socket, temporal);
    });
  }

  private connect(record: WorkerRecord, machine: string, socket: Duplex, temporal: string): void {
    this.connected.get(record.id)?.link.close();
    const worker = new ConnectedWorker(record, machine, socket, {
      ...this.deps,
      secretsOf: (storeId) => this.accessOf(storeId)?.secrets ?? [],
      claimRun: (workerId, run) => this.dispatcher.claim(workerId, run),
    });
    this.connected.set(record.id, worker);
    worker.link.closed.addEventListener('abort', () => {
      this.connected.delete(record.id);
      this.noteSeen(record.id);
    });
    this.dispatcher.start();
    worker
      .start(taskQueueOf(record.id), temporal, () => this.assignmentOf(record.id))
      .then(() => this.noteSeen(record.id))
      .catch((error: unknown) => {
        log.warn({ err: error, worker: record.name }, 'A worker could not start');
        worker.link.close();
      });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const { link } of this.connected.values()) link.close();
    await this.dispatcher.close();
  }

  announce(): void {
    this.deps.feed.publish({ topic: 'workers', storeId: null });
  }

  private noteSeen(workerId: string): void {
    this.announce();
    try {
      this.deps.records.seen(workerId);
    } catch (error) {
      log.warn(error);
    }
  }

  private accessOf(storeId: string): Exclude<ReturnType<RuleSnapshot['stores']['get']>, Error> {
    const access = this.snapshot.stores.get(storeId);
    return access instanceof Error ? undefined : access;
  }

  private assignmentOf(workerId: string): Assignment {
    const { records, plans } = this.deps;
    const stores = records.storesOf(workerId).flatMap((id): WorkerStore[] => {
      const access = this.accessOf(id);
      if (!access) return [];
      const { allowDomains, blockDomains, blockIpAddresses, paused } = access;
      const secrets = access.secrets.map(({ name, sites, value }) => ({ name, sites, value }));
      return [{ id, allowDomains, blockDomains, blockIpAddresses, paused, secrets, plan: plans.of(id) }];
    });
    return { stores, siteRules: this.snapshot.siteRules, ownPorts: this.snapshot.ownPorts };
  }
}
