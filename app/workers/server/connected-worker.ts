import { hash } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { basename, join, normalize } from 'node:path';
import { type Duplex, duplexPair, pipeline, Readable } from 'node:stream';
import { AppError } from '../../contract/errors.ts';
import type { LeaseRequest, MuxHost, UsableSecret } from '../../mux/types.ts';
import { type Endpoint, listenOnLoopback } from '../../platform/endpoint.ts';
import { saveInside } from '../../platform/workspace.ts';
import type { Home } from '../../storage/home.ts';
import type { TaskApi } from '../../task-api/task-api.ts';
import { whole } from '../folder-files.ts';
import { say } from '../messages.ts';
import {
  type Assignment,
  type BrowserStates,
  type Fenced,
  type ServerCalls,
  STREAMS,
  type WorkerFacts,
} from '../protocol.ts';
import { WorkerLink } from './link.ts';
import { fetchFile, Mirror } from './mirror.ts';
import type { WorkerRecord, WorkerRecords } from './records.ts';
import { RemoteLease } from './remote-lease.ts';

export interface ConnectedWorkerDeps {
  home: Home;
  records: WorkerRecords;
  host: MuxHost;
  api: TaskApi;
  relay: Endpoint;
  claudeFolder(): string;
  secretsOf(storeId: string): UsableSecret[];
  claimRun(workerId: string, run: string): boolean;
}

/** An HTTP server must not write to an HTTP/2 stream itself: after its empty last write, Node 20 sends freed memory. */
function socketOver(stream: Duplex): Socket {
  const [near, far] = duplexPair();
  pipeline(stream, near, stream, () => far.destroy());
  return far.on('close', () => far.writableFinished || near.destroy()) as Socket;
}

/** One connection of a worker. Its leases last no longer than it does. */
export class ConnectedWorker {
  readonly link: WorkerLink;
  readonly leases = new Map<number, RemoteLease>();
  /** Undefined until it can take tasks. */
  facts: WorkerFacts | undefined;
  browsers: BrowserStates = {};
  /** The runs that it holds now. */
  running = 0;
  private muxPort = 0;
  private assigned = '';
  private readonly copies = new Map<string, Mirror>();

  constructor(
    readonly record: WorkerRecord,
    readonly machine: string,
    socket: Duplex,
    private readonly deps: ConnectedWorkerDeps,
  ) {
    this.link = new WorkerLink(socket, this.answers(), {
      [STREAMS.relay]: (stream) => deps.relay.accept(socketOver(stream)),
      [STREAMS.taskApi]: (stream) => deps.api.accept(socketOver(stream), (taskId) => this.leaseOf(taskId)?.boundary()),
    });
  }

  async start(taskQueue: string, temporal: string, assignment: () => Assignment): Promise<void> {
    const { link } = this;
    await link.ready;
    const facts = await link.calls.call('welcome', { taskQueue, temporal });
    this.muxPort = await this.listenForCdpClients();
    // Its stores may change while it takes them in.
    while (await this.assign(assignment()));
    this.facts = facts;
  }

  /** Whether that was news to it. */
  async assign(assignment: Assignment): Promise<boolean> {
    const digest = hash('sha256', JSON.stringify(assignment));
    if (digest === this.assigned) return false;
    this.assigned = digest;
    this.browsers = await this.link.calls.call('assign', assignment);
    return true;
  }

  lease(request: LeaseRequest): RemoteLease {
    const { home, records, relay } = this.deps;
    const fence = records.nextFence(this.record.id);
    const lease = new RemoteLease(request, {
      home,
      link: this.link,
      fence,
      muxPort: this.muxPort,
      relayAddresses: [`http://127.0.0.1:${relay.port}`, `http://127.0.0.1:${this.facts!.relayPort}`],
      provide: (folder) => this.provide(folder),
      forget: () => this.leases.delete(fence),
    });
    this.leases.set(fence, lease);
    return lease;
  }

  leaseOf(taskId: string): RemoteLease | undefined {
    return [...this.leases.values()].find((lease) => lease.request.taskId === taskId && !lease.hasEnded);
  }

  /** The worker has a Claude Code of its own, and is sent anything else. */
  private async provide(folder: string): Promise<string> {
    const { claudeFolder, copiesFolder } = this.facts!;
    if (folder === this.deps.claudeFolder()) return claudeFolder;
    const copy = hash('sha256', folder).slice(0, 16);
    const mirror = this.copies.get(copy) ?? new Mirror(this.deps.home, this.link, folder, { copy }, true);
    this.copies.set(copy, mirror);
    await mirror.sync();
    return join(copiesFolder, copy);
  }

  private async listenForCdpClients(): Promise<number> {
    const { link } = this;
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      socket.on('error', () => socket.destroy());
      link
        .open((stream) => link.calls.tell('connectToMux', { stream }))
        .then(
          ({ stream }) => pipeline(socket, stream, socket, () => {}),
          () => socket.destroy(),
        );
    });
    const { port } = await listenOnLoopback(server);
    if (link.closed.aborted) server.close();
    link.closed.addEventListener('abort', () => server.close());
    return port;
  }

  private held({ fence }: Fenced, mayHaveEnded = false): RemoteLease {
    const lease = this.leases.get(fence);
    if (!lease || lease.isLost || (lease.hasEnded && !mayHaveEnded)) throw new AppError('conflict', say.notHeld());
    return lease;
  }

  private own(storeId: string | null): string {
    if (!storeId || this.deps.records.ofStore(storeId)?.id !== this.record.id)
      throw new AppError('forbidden', say.notItsStore());
    return storeId;
  }

  private answers(): ServerCalls {
    const { host, home } = this.deps;
    return {
      claimRun: ({ run }) => this.deps.claimRun(this.record.id, run),
      decide: async (input) => {
        const lease = this.held(input);
        return lease.request.authority.decide(input.action, () => lease.picture(input.decision));
      },
      notice: (input) => this.held(input).request.notice(input.level, input.text),
      askForSite: (input) => this.held(input).request.sites?.ask(new URL(input.url)),
      askForCookies: (input) => void this.held(input).request.mayReadCookies({ asks: true }),
      leaseChanged: (state) => this.held(state).noteState(state),
      currentSecret: async ({ storeId, name }) => {
        const secret = this.deps.secretsOf(this.own(storeId)).find((each) => each.name === name);
        if (!secret) throw new AppError('not_found', say.notItsStore());
        return secret.current();
      },
      pageSeen: ({ storeId, url, site }) => host.pageSeen(this.own(storeId), url, site),
      browserChanged: ({ storeId, state }) => {
        this.browsers[this.own(storeId)] = state;
        host.browserChanged(storeId);
      },
      downloaded: async ({ fence, file }) => {
        if (/^(\/|\.\.(\/|$))/.test(normalize(file.path))) throw new AppError('forbidden', say.notHeld());
        if (fence !== undefined) {
          const lease = this.held({ fence }, true);
          const { taskId, storeId } = lease.request;
          return host.downloaded({ ...file, taskId, storeId, path: await lease.fetchDownload(file.path) });
        }
        const storeId = this.own(file.storeId);
        if (!normalize(file.path).startsWith('downloads/')) throw new AppError('forbidden', say.notItsStore());
        // The server may have a file of that name from before the store was moved.
        const path = await fetchFile(this.link, { folder: { storeId }, path: file.path }, (content, { bytes }) =>
          saveInside(home.store(storeId), 'downloads', basename(file.path), Readable.from(whole(content, bytes))),
        );
        return host.downloaded({ ...file, taskId: null, path });
      },
    };
  }
}
