import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { randomSecret } from '../../auth/credentials.ts';
import type { LiveOutput } from '../../contract/live.ts';
import type { Text } from '../../contract/text.ts';
import type { Jail, JailRequest } from '../../engine/types.ts';
import type { Lease, LeaseRequest, Picture, Reading, Viewer } from '../../mux/types.ts';
import { awakeNow } from '../../platform/clock.ts';
import type { Boundary } from '../../task-api/task-api.ts';
import type { Home } from '../../storage/home.ts';
import type { LeaseState, Permissions } from '../protocol.ts';
import type { WorkerLink } from './link.ts';
import { Mirror } from './mirror.ts';
import { translator } from './paths.ts';
import { RemoteJail } from './remote-jail.ts';
import { remoteViewer } from './remote-viewer.ts';

type Pair = [server: string, worker: string];

/** Temporal watches a worker only during a run, and a waiting task's lease may end outside one. */
const END_MS = 60_000;

export interface RemoteLeaseSetup {
  home: Home;
  link: WorkerLink;
  fence: number;
  /** The server's loopback port that leads to the worker's mux. */
  muxPort: number;
  relayAddresses: Pair;
  /** Makes a folder of the server's readable on the worker, and gives its path there. */
  provide: (folder: string) => Promise<string>;
  forget: () => void;
}

/** A task's hold on a browser that is on a worker. The server's workspace mirrors the worker's. */
export class RemoteLease implements Lease {
  readonly token = randomSecret();
  readonly cdpUrl: string;
  lastActiveAt = awakeNow();
  currentUrl: string | undefined;
  /** From then on its worker is refused whatever it asks. */
  hasEnded = false;
  private readonly mirror: Mirror;
  /** The workspace's path on the worker. */
  private readonly opened: Promise<string>;
  private ending: Promise<void> | undefined;

  constructor(
    readonly request: LeaseRequest,
    private readonly setup: RemoteLeaseSetup,
  ) {
    const { taskId, storeId, outside, resumeAt, workspace } = request;
    const { home, link, fence, muxPort } = setup;
    const { token } = this;
    this.cdpUrl = `ws://127.0.0.1:${muxPort}/client-${taskId}?token=${token}`;
    this.currentUrl = resumeAt;
    this.mirror = new Mirror(home, link, workspace, { fence });
    this.opened = link.calls
      .call('openLease', {
        fence,
        taskId,
        storeId,
        outside,
        resumeAt,
        token,
        sentAt: Date.now(),
        ...this.permissions(),
      })
      .then((opened) => opened.workspace);
    this.opened.catch(() => {});
  }

  get isLost(): boolean {
    return this.setup.link.closed.aborted;
  }

  noteState({ currentUrl, idleMs }: LeaseState): void {
    this.currentUrl = currentUrl;
    this.lastActiveAt = awakeNow() - idleMs;
  }

  /** Call when a person may have decided something for the task. */
  sendPermissions(): Promise<unknown> {
    const { link, fence } = this.setup;
    return link.calls.tell('permit', { fence, ...this.permissions() });
  }

  /** With `decision`, the picture for that action's card. */
  async picture(decision?: number): Promise<Picture | undefined> {
    const { link, fence } = this.setup;
    const sent = await link.calls.call('picture', { fence, decision });
    return sent && { ...sent, jpeg: Buffer.from(sent.jpeg, 'base64') };
  }

  read<T>(source: string, ...args: unknown[]): Promise<Reading<T>> {
    const { link, fence } = this.setup;
    return link.calls.call('read', { fence, source, args, sentAt: Date.now() }) as Promise<Reading<T>>;
  }

  watch(send: (output: LiveOutput<Text>) => void): Viewer {
    const { link, fence } = this.setup;
    return remoteViewer(link, { fence }, send, this.opened);
  }

  async clearWindows(): Promise<void> {
    await this.setup.link.calls.call('clearWindows', { fence: this.setup.fence });
  }

  async released(): Promise<void> {
    await this.setup.link.calls.tell('released', { fence: this.setup.fence });
  }

  async sync(withConversation = false): Promise<void> {
    const { link, fence } = this.setup;
    await this.opened;
    const [state] = await Promise.all([
      link.calls.call('stateOf', { fence, sentAt: Date.now() }),
      this.mirror.sync(withConversation),
    ]);
    this.noteState(state);
  }

  async jail({ store, token, kind, callSeconds, readable, endpoints }: JailRequest): Promise<Jail> {
    const { link, fence, provide, relayAddresses } = this.setup;
    const folders = await Promise.all(readable.map(async (folder): Promise<Pair> => [folder, await provide(folder)]));
    await Promise.all([this.sync(true), this.sendPermissions()]);
    const jail = randomUUID();
    const request = {
      store,
      token,
      kind,
      callSeconds,
      readable: folders.map(([, there]) => there),
      usesRelay: endpoints.length > 0,
    };
    const prepared = await link.calls.call('prepareJail', { fence, jail, ...request });
    const pairs: Pair[] = [[this.request.workspace, await this.opened], ...folders];
    return new RemoteJail({
      link,
      jail,
      ...prepared,
      outward: translator([...pairs, relayAddresses]),
      inward: translator(pairs.map(([here, there]) => [there, here])),
      afterwards: () => this.sync(true),
    });
  }

  /** A call may name the task's files, and its answer files that the server has made. */
  boundary(): Boundary {
    const { workspace } = this.request;
    return {
      inward: async (input) => {
        await this.sync();
        const translate = translator([[await this.opened, workspace]]);
        return JSON.parse(translate(JSON.stringify(input ?? {})));
      },
      outward: async (answer) => {
        await this.mirror.sync();
        return translator([[workspace, await this.opened]])(answer);
      },
    };
  }

  /** Gives the download's path on the server. */
  async fetchDownload(path: string): Promise<string> {
    await this.mirror.sync();
    return join(this.request.workspace, path);
  }

  end(): Promise<void> {
    const { link, fence, forget } = this.setup;
    this.hasEnded = true;
    this.ending ??= (async () => {
      try {
        if (this.isLost) return;
        const cutOff = setTimeout(link.close, END_MS);
        await link.calls.call('endLease', { fence }).finally(() => {
          clearTimeout(cutOff);
          return this.mirror.finish();
        });
      } finally {
        await link.calls.tell('forgetLease', { fence });
        forget();
      }
    })();
    return this.ending;
  }

  private permissions(): Permissions {
    const known = this.request.sites?.known();
    return { knownSites: known ? [...known] : null, seesCookies: this.request.mayReadCookies({ asks: false }) };
  }
}
