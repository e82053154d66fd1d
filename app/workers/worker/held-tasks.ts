import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { AppError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Jail } from '../../engine/types.ts';
import type { Mux } from '../../mux/mux.ts';
import type { Lease, Picture } from '../../mux/types.ts';
import { awakeNow } from '../../platform/clock.ts';
import type { Endpoint } from '../../platform/endpoint.ts';
import { removeFolder } from '../../platform/files.ts';
import { siteOf } from '../../policy/sites.ts';
import type { Home } from '../../storage/home.ts';
import type { Calls } from '../calls.ts';
import { say } from '../messages.ts';
import type { Fenced, LeaseState, Permissions, ServerCalls, WorkerCalls } from '../protocol.ts';
import type { ServerLink } from './link.ts';
import { ServerClock } from './server-clock.ts';

const REPORT_MS = 1000;
const PICTURES_KEPT = 100;

interface Held {
  taskId: string;
  storeId: string | null;
  workspace: string;
  lease: Lease;
  jails: Map<string, Jail>;
  knownSites: ReadonlySet<string> | undefined;
  seesCookies: boolean;
  hasEnded: boolean;
  reported: string;
  onServersClock: (at: number) => number;
}

interface HeldTasksSetup {
  home: Home;
  link: ServerLink;
  server: () => Calls<ServerCalls>;
  mux: Mux;
  engine: Engine;
  relay: Endpoint;
}

type Input<K extends keyof WorkerCalls> = Parameters<WorkerCalls[K]>[0];

function permissionsOf({ knownSites, seesCookies }: Permissions): Pick<Held, 'knownSites' | 'seesCookies'> {
  return { knownSites: knownSites ? new Set(knownSites) : undefined, seesCookies };
}

function stateOf(fence: number, { currentUrl, lastActiveAt }: Lease): LeaseState {
  return { fence, currentUrl, idleMs: awakeNow() - lastActiveAt };
}

/** The tasks that a worker holds, by fence: their leases, jails and workspaces. Every write is put to the server. */
export class HeldTasks {
  private readonly held = new Map<number, Held>();
  /** How to take the picture for a card, should the server open one. */
  private readonly pictures = new Map<number, () => Promise<Picture | undefined>>();
  private decisions = 0;
  private readonly clock = new ServerClock();
  private readonly timer = setInterval(() => this.report(), REPORT_MS).unref();

  constructor(private readonly setup: HeldTasksSetup) {}

  get({ fence }: Fenced): Held {
    const held = this.held.get(fence);
    if (!held) throw new AppError('conflict', say.notHeld());
    return held;
  }

  fenceOf(taskId: string): number | undefined {
    return [...this.held].findLast(([, held]) => held.taskId === taskId)?.[0];
  }

  open({ fence, sentAt, knownSites, seesCookies, ...task }: Input<'openLease'>): { workspace: string } {
    const { home, mux, server } = this.setup;
    this.clock.note({ sentAt });
    const onServersClock = this.clock.translator();
    const workspace = home.run('leases', String(fence), 'workspace');
    mkdirSync(workspace, { recursive: true, mode: 0o700 });
    const refusals = new Map<string, Text | undefined>();
    const lease = mux.lease({
      ...task,
      workspace,
      authority: {
        decide: (action, picture) => {
          const decision = ++this.decisions;
          this.pictures.set(decision, picture).delete(decision - PICTURES_KEPT);
          const pageLoadedAt = action.pageLoadedAt && onServersClock(action.pageLoadedAt);
          return server().call('decide', { fence, action: { ...action, pageLoadedAt }, decision });
        },
      },
      notice: (level, text) => void server().tell('notice', { fence, level, text }),
      sites: {
        known: () => held.knownSites,
        ask: (url) => {
          const site = siteOf(url);
          server()
            .call('askForSite', { fence, url: url.href })
            .then((why) => refusals.set(site, why))
            .catch(() => {});
          return refusals.get(site) ?? say.siteAsked({ site });
        },
      },
      mayReadCookies: () => {
        if (!held.seesCookies) void server().tell('askForCookies', { fence });
        return held.seesCookies;
      },
    });
    const permissions = permissionsOf({ knownSites, seesCookies });
    const held: Held = {
      ...task,
      ...permissions,
      workspace,
      lease,
      jails: new Map(),
      hasEnded: false,
      reported: '',
      onServersClock,
    };
    this.held.set(fence, held);
    return { workspace };
  }

  permit(input: Input<'permit'>): void {
    Object.assign(this.get(input), permissionsOf(input));
  }

  stateOf(input: Input<'stateOf'>): LeaseState {
    this.clock.note(input);
    return stateOf(input.fence, this.get(input).lease);
  }

  async read(input: Input<'read'>): ReturnType<WorkerCalls['read']> {
    this.clock.note(input);
    const { lease, onServersClock } = this.get(input);
    const reading = await lease.read(input.source, ...input.args);
    return { ...reading, loadedAt: onServersClock(reading.loadedAt) };
  }

  async picture(input: Input<'picture'>): ReturnType<WorkerCalls['picture']> {
    const { lease } = this.get(input);
    const picture = await (input.decision ? this.pictures.get(input.decision)?.() : lease.picture());
    return picture && { ...picture, jpeg: picture.jpeg.toString('base64') };
  }

  async prepareJail({
    fence,
    jail: id,
    usesRelay,
    ...request
  }: Input<'prepareJail'>): ReturnType<WorkerCalls['prepareJail']> {
    const { engine, relay } = this.setup;
    const held = this.get({ fence });
    const { taskId, workspace } = held;
    const jail = await engine.prepare({ ...request, taskId, workspace, endpoints: usesRelay ? [relay] : [] });
    if (held.hasEnded) await jail.close();
    held.jails.set(id, jail);
    return { env: jail.env, wrapper: jail.wrapper };
  }

  async spawn({ jail: id, command, args, env, stdio, stderr }: Input<'spawn'>): ReturnType<WorkerCalls['spawn']> {
    const { link } = this.setup;
    const jail = this.holderOf(id)?.jails.get(id);
    if (!jail) throw new AppError('conflict', say.notHeld());
    const child = jail.spawn(command, args, env);
    const stream = link.open(stdio);
    // A command need not read its input.
    stream.pipe(child.stdin.on('error', () => stream.resume()));
    child.stdout.pipe(stream);
    child.stderr.pipe(link.open(stderr).resume());
    const [status, signal] = await once(child, 'exit');
    return { status, signal };
  }

  async closeJail({ jail: id }: Input<'closeJail'>): Promise<void> {
    const jails = this.holderOf(id)?.jails;
    await jails?.get(id)?.close();
    jails?.delete(id);
  }

  async end(input: Fenced): Promise<void> {
    const held = this.get(input);
    held.hasEnded = true;
    await Promise.all([held.lease.end(), ...[...held.jails.values()].map((jail) => jail.close())]);
  }

  async forget({ fence }: Fenced): Promise<void> {
    this.held.delete(fence);
    await removeFolder(this.setup.home.run('leases', String(fence)));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.allSettled([...this.held.keys()].map((fence) => this.end({ fence })));
    this.held.clear();
  }

  private holderOf(jail: string): Held | undefined {
    return [...this.held.values()].find(({ jails }) => jails.has(jail));
  }

  private report(): void {
    for (const [fence, held] of this.held) {
      const state = `${held.lease.lastActiveAt} ${held.lease.currentUrl}`;
      if (held.hasEnded || state === held.reported) continue;
      held.reported = state;
      void this.setup.server().tell('leaseChanged', stateOf(fence, held.lease));
    }
  }
}
