import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { within } from '../../platform/clock.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { CdpError, type Params } from '../wire/protocol.ts';
import type { ClientSession } from '../wire/router.ts';
import type { Tab, Target } from './ownership.ts';
import type { Tabs } from './tabs.ts';

/** How long a new tab waits for a client that asked for new tabs to wait. */
const CLIENT_SETUP_MS = 5000;

const Filter = z.array(z.object({ type: z.string().optional(), exclude: z.boolean().optional() })).optional();
type Filter = z.infer<typeof Filter>;
const DEFAULT_FILTER = [{ type: 'browser', exclude: true }, { type: 'tab', exclude: true }, {}];

function admits(filter: Filter, { type }: Protocol.Target.TargetInfo): boolean {
  const entries: NonNullable<Filter> = filter ?? DEFAULT_FILTER;
  const entry = entries.find((each) => !each.type || each.type === type);
  return entry !== undefined && !entry.exclude;
}

export function filterOf(params: Params): Filter {
  const parsed = Filter.safeParse(params.filter);
  if (!parsed.success) throw new CdpError('"filter" must be a list of {type, exclude}.');
  return parsed.data;
}

/** Discovery and auto-attach as a client's browser session sees them: as if its task's tabs were the only ones. */
export class TargetView {
  private readonly discovering = new Map<ClientSession, Filter>();
  private readonly attaching = new Map<ClientSession, { filter: Filter; waits: boolean }>();
  /** New targets that wait for a client, first by the browser session that is attaching and then by the new session. */
  private readonly holds = new Set<{ parent: ClientSession; targetId: string; session?: string; release(): void }>();

  constructor(
    private readonly cdp: BrowserCdp,
    private readonly tabs: Tabs,
    private readonly emit: (session: ClientSession, method: string, params: object) => void,
  ) {
    tabs.on('added', (target) => this.report(target, 'Target.targetCreated', { targetInfo: target.info }));
    tabs.on('changed', (target) => this.report(target, 'Target.targetInfoChanged', { targetInfo: target.info }));
    tabs.on('removed', (target) => this.report(target, 'Target.targetDestroyed', { targetId: target.info.targetId }));
  }

  get size(): number {
    return this.discovering.size + this.attaching.size + this.holds.size;
  }

  /** Another task's target and one that does not exist get the same answer. */
  owned(session: ClientSession, targetId: unknown): Target {
    const target = this.tabs.get(targetId);
    if (target?.tab.owner !== session.peer.owner) throw new CdpError('No target with given id found', -32602);
    return target;
  }

  /** Oldest first, where Chrome's own order is arbitrary. */
  async list(session: ClientSession, params: Params): Promise<Protocol.Target.GetTargetsResponse> {
    const { targetInfos } = await this.cdp.call('Target.getTargets', { filter: filterOf(params) ?? DEFAULT_FILTER });
    const { owner } = session.peer;
    const listed = new Map(targetInfos.map((info) => [info.targetId, info]));
    const own = this.tabs.all().filter(({ tab }) => tab.owner === owner);
    return { targetInfos: own.flatMap(({ info }) => listed.get(info.targetId) ?? []) };
  }

  setDiscover(session: ClientSession, params: Params): object {
    if (!params.discover) {
      this.discovering.delete(session);
      return {};
    }
    const filter = filterOf(params);
    const known = this.discovering.has(session) ? [] : this.visibleTo(session, filter);
    this.discovering.set(session, filter);
    for (const { info } of known) this.emit(session, 'Target.targetCreated', { targetInfo: info });
    return {};
  }

  async setAutoAttach(session: ClientSession, params: Params): Promise<object> {
    if (!params.autoAttach) {
      this.attaching.delete(session);
      return {};
    }
    const filter = filterOf(params);
    const existing = this.attaching.has(session) ? [] : this.visibleTo(session, filter).filter(isTopLevel);
    this.attaching.set(session, { filter, waits: params.waitForDebuggerOnStart === true });
    await Promise.all(existing.map((target) => this.attach(session, target)));
    return {};
  }

  async announce(targets: Target[]): Promise<{ resumed: Promise<unknown> }> {
    const waits: Promise<unknown>[] = [];
    const attachments: Promise<void>[] = [];
    for (const [parent, { filter, waits: isWaiting }] of this.attaching) {
      const target = targets.find(({ info, tab }) => tab.owner === parent.peer.owner && admits(filter, info));
      if (!target) continue;
      if (isWaiting) waits.push(this.hold(parent, target.info.targetId));
      attachments.push(this.attach(parent, target));
    }
    await Promise.all(attachments);
    return { resumed: Promise.all(waits) };
  }

  admit(
    event: Protocol.Target.AttachedToTargetEvent,
    parent: ClientSession,
  ): { tab: Tab | undefined; paused: boolean } {
    const { targetId, type } = event.targetInfo;
    const hold = [...this.holds].find((each) => each.parent === parent && each.targetId === targetId && !each.session);
    if (hold) hold.session = event.sessionId;
    // A target that closed while it was being attached must not pass for the browser.
    const closed = { id: targetId, session: '', owner: undefined, family: {}, url: '', usedAt: 0 };
    return { tab: type === 'browser' ? undefined : (this.tabs.get(targetId)?.tab ?? closed), paused: Boolean(hold) };
  }

  /** The client has let the target of this session run. */
  resumed(session: ClientSession): void {
    for (const hold of this.holds) if (hold.session === session.id || hold.parent === session) hold.release();
  }

  ended(session: ClientSession): void {
    this.discovering.delete(session);
    this.attaching.delete(session);
    this.resumed(session);
  }

  private async hold(parent: ClientSession, targetId: string): Promise<void> {
    const hold = { parent, targetId, release: (): void => {} };
    this.holds.add(hold);
    await within(CLIENT_SETUP_MS, new Promise<void>((release) => Object.assign(hold, { release })));
    this.holds.delete(hold);
  }

  private async attach(parent: ClientSession, { info: { targetId } }: Target): Promise<void> {
    await this.cdp.call('Target.attachToTarget', { targetId, flatten: true }, parent.id).catch(() => {
      for (const hold of this.holds) if (hold.parent === parent && hold.targetId === targetId) hold.release();
    });
  }

  private visibleTo(session: ClientSession, filter: Filter): Target[] {
    return this.tabs.all().filter(({ info, tab }) => tab.owner === session.peer.owner && admits(filter, info));
  }

  private report({ info, tab }: Target, method: string, params: object): void {
    for (const [session, filter] of this.discovering) {
      if (session.peer.owner === tab.owner && admits(filter, info)) this.emit(session, method, params);
    }
  }
}

function isTopLevel({ info }: Target): boolean {
  return info.type === 'page' || info.type === 'tab';
}
