import type { Protocol } from 'devtools-protocol';
import { within } from '../../platform/clock.ts';
import { say } from '../messages.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { Ownership, type Tab, type Target } from './ownership.ts';
import { CdpError } from '../wire/protocol.ts';
import type { TabOwner } from './owner.ts';

const MAX_TABS = 12;
const CLOSE_WAIT_MS = 1500;
const CLOSE_TRIES = 4;
const REQUESTED_MS = 5000;

export interface TabHooks {
  /** Sets up a page, frame or worker before it runs. `tab` is undefined for a worker that no one tab owns. */
  prepare(session: string, type: string, tab: Tab | undefined): void;
  /** Shows a new tab to its owner's clients. It stays paused until `resumed` settles. */
  announce(targets: Target[]): Promise<{ resumed: Promise<unknown> }>;
}

/** These serve every tab of an origin, so they belong to no task. */
const SHARED_WORKERS = ['service_worker', 'shared_worker'];
export const NOT_SHARED_WORKERS = SHARED_WORKERS.map((type) => ({ type, exclude: true }));
const PAUSING = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/**
 * Opens, admits and closes tabs. The mux alone discovers and auto-attaches in the browser, so no client is ever
 * attached to, or can pause, a target that is not its own.
 */
export class Tabs extends Ownership {
  /** By session, the `tab` targets whose page has not appeared yet. */
  private readonly shells = new Map<string, Protocol.Target.TargetInfo>();
  /** Noted when a popup is created, since its opener may have closed by the time that it is attached. */
  private readonly openers = new Map<string, Tab>();
  /** Chrome names no opener for a link that is opened by a middle click or with a modifier, so it is known by its address. */
  private readonly requested = new Set<{ url: string; by: Tab }>();
  /** The tabs that are being created, each with the targets that have gone meanwhile. */
  private readonly creations = new Map<Promise<unknown>, Set<string>>();
  /** By session, the workers that belong to no tab. */
  private readonly workers = new Map<string, Protocol.Target.TargetInfo>();
  private readonly claims = new Map<string, { owner: TabOwner; settle(tab: Tab | undefined): void }>();

  constructor(
    private readonly cdp: BrowserCdp,
    private readonly hooks: TabHooks,
  ) {
    super();
    this.setMaxListeners(0);
    this.on('removed', ({ session }) => cdp.abandon(session));
    cdp.on('Target.attachedToTarget', (event, parent) => this.attached(event, parent));
    cdp.on('Target.detachedFromTarget', ({ sessionId }) => this.detached(sessionId));
    cdp.on('Page.frameRequestedNavigation', ({ disposition, url }, session) => {
      const by = this.ofSession(session);
      if (!by || (disposition !== 'newTab' && disposition !== 'newWindow')) return;
      const request = { url, by };
      this.requested.add(request);
      setTimeout(() => this.requested.delete(request), REQUESTED_MS).unref();
    });
    cdp.on('Target.targetCreated', ({ targetInfo }) => targetInfo.type === 'page' && this.noteOpener(targetInfo));
    cdp.on('Target.targetDestroyed', ({ targetId }) => {
      this.openers.delete(targetId);
      for (const gone of this.creations.values()) gone.add(targetId);
      this.settleClaim(targetId, undefined);
    });
    cdp.on('Target.targetInfoChanged', ({ targetInfo }) => {
      const target = this.targets.get(targetInfo.targetId);
      if (target) this.emit('changed', Object.assign(target, { info: targetInfo }));
    });
    cdp.on('Page.frameAttached', ({ frameId }, session) => {
      const tab = this.ofSession(session);
      if (tab) this.frames.set(frameId, tab);
    });
    cdp.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt }, session) => {
      Object.assign(this.ofSession(session) ?? {}, { dialog: { type, message, defaultPrompt } });
    });
    cdp.on('Page.javascriptDialogClosed', (_, session) =>
      Object.assign(this.ofSession(session) ?? {}, { dialog: undefined }),
    );
    cdp.on('Page.frameDetached', ({ frameId, reason }) => {
      const tab = this.frames.get(frameId);
      if (tab && reason === 'remove') this.depart(frameId, tab);
    });
  }

  async start(): Promise<void> {
    const filter = ['tab', ...SHARED_WORKERS].map((type) => ({ type }));
    await this.cdp.call('Target.setDiscoverTargets', { discover: true, filter: [{}] });
    await this.cdp.call('Target.setAutoAttach', { ...PAUSING, filter });
  }

  get size(): number {
    const tables = [this.targets, this.bySession, this.frames, this.shells, this.openers, this.creations, this.claims];
    return tables.reduce((sum, table) => sum + table.size, 0);
  }

  /** For a request's frame id that is a site's service worker or shared worker. An extension's is none. */
  originOfWorker(frameId: string): string | undefined {
    const url = [...this.workers.values()].find(({ targetId }) => targetId === frameId)?.url;
    const origin = URL.parse(url ?? '')?.origin;
    return origin?.startsWith('http') ? origin : undefined;
  }

  /** A window of its own keeps a tab rendering while nobody looks; opened in the background, it takes no focus. */
  async open(owner: TabOwner, url: string, browserContextId?: string): Promise<Tab> {
    const params = { url: 'about:blank', browserContextId, newWindow: true, background: !owner.isPerson };
    const gone = new Set<string>();
    const creation = this.cdp.call('Target.createTarget', params).then(({ targetId }) => ({
      admitted: gone.has(targetId)
        ? undefined
        : new Promise<Tab | undefined>((settle) => this.claims.set(targetId, { owner, settle })),
    }));
    this.creations.set(creation, gone);
    const tab = await (await creation.finally(() => this.creations.delete(creation))).admitted;
    if (!tab) throw new CdpError('The new tab was closed at once.');
    // A navigation can overtake commands that the page has not yet answered, and with them the guards' set-up.
    await this.cdp.call('Page.getFrameTree', {}, tab.session);
    if (url !== 'about:blank') void this.cdp.tell('Page.navigate', { url }, tab.session);
    return tab;
  }

  async close(tab: Tab): Promise<void> {
    this.closing.add(tab);
    let removed: (target: Target) => void = () => {};
    const gone = new Promise<void>((resolve) => {
      removed = (target) => target.info.targetId === tab.id && resolve();
    });
    this.on('removed', removed);
    // Chrome says yes and then forgets, if a navigation replaces the page meanwhile.
    for (let tries = 0; tries < CLOSE_TRIES && this.targets.has(tab.id); tries++) {
      await this.cdp.tell('Target.closeTarget', { targetId: tab.id });
      if (this.targets.has(tab.id)) await within(CLOSE_WAIT_MS, gone);
    }
    this.off('removed', removed);
  }

  /** The browser has gone. */
  clear(): void {
    for (const targetId of this.claims.keys()) this.settleClaim(targetId, undefined);
    for (const target of this.all()) this.remove(target);
    this.shells.clear();
    this.openers.clear();
  }

  private noteOpener({ targetId, url, openerId = '' }: Protocol.Target.TargetInfo): void {
    // The mux's own tabs begin blank.
    const request = url === 'about:blank' ? undefined : [...this.requested].find((each) => each.url === url);
    if (request) this.requested.delete(request);
    const opener = this.get(openerId)?.tab ?? this.openers.get(openerId) ?? request?.by;
    if (opener) this.openers.set(targetId, opener);
  }

  /** The last events of a client that has just left come here too, and are ignored. */
  private attached({ sessionId, targetInfo: info }: Protocol.Target.AttachedToTargetEvent, parent: string): void {
    const shell = this.shells.get(parent);
    const tab = this.ofSession(parent);
    if (!parent && info.type === 'tab') {
      this.shells.set(sessionId, info);
      void this.cdp.tell('Target.setAutoAttach', PAUSING, sessionId);
    } else if (shell && info.type === 'page') {
      void this.admit({ info: shell, session: parent }, { info, session: sessionId });
    } else if (shell) {
      // A part of the browser's own interface.
      void this.resume(parent).then(() => this.cdp.tell('Target.detachFromTarget', { sessionId: parent }));
    } else if (tab ? info.type !== 'page' : !parent && SHARED_WORKERS.includes(info.type)) {
      if (tab) this.add({ info, session: sessionId, tab });
      else this.workers.set(sessionId, info);
      this.watch(sessionId, info.type, tab);
      void this.resume(sessionId);
    }
  }

  private async admit(shell: Omit<Target, 'tab'>, page: Omit<Target, 'tab'>): Promise<void> {
    const { targetId: id, openerId } = page.info;
    const opener = this.openers.get(id) ?? this.get(openerId)?.tab;
    // A target can be announced before the reply that says who created it.
    if (!opener) await Promise.allSettled(this.creations.keys());
    if (!this.shells.delete(shell.session)) return this.settleClaim(id, undefined);
    const owner = this.claims.get(id)?.owner ?? opener?.owner;
    const [family, isPopup] = [opener?.family ?? {}, opener !== undefined];
    const tab = { id, session: page.session, owner, family, isPopup, url: '', usedAt: ++this.clock };
    const targets = [shell, page].map((target) => this.add({ ...target, tab }));
    this.watch(page.session, 'page', tab);
    if (owner?.ended) void this.close(tab);
    else if (owner && !owner.isPerson) this.trim(owner);
    const { resumed } = await this.hooks.announce(targets);
    this.settleClaim(id, this.targets.has(id) ? tab : undefined);
    await resumed;
    if (this.targets.has(id)) for (const { session } of targets) void this.resume(session);
  }

  private trim(owner: TabOwner): void {
    for (const tab of this.ownedBy(owner).slice(MAX_TABS)) {
      owner.notice('info', say.tooManyTabs({ max: MAX_TABS }));
      void this.close(tab);
    }
  }

  private watch(session: string, type: string, tab: Tab | undefined): void {
    if (type === 'page' || type === 'iframe') void this.cdp.tell('Page.enable', {}, session);
    if (tab) void this.cdp.tell('Target.setAutoAttach', { ...PAUSING, filter: [...NOT_SHARED_WORKERS, {}] }, session);
    this.hooks.prepare(session, type, tab);
  }

  private resume(session: string): Promise<void> {
    return this.cdp.tell('Runtime.runIfWaitingForDebugger', {}, session);
  }

  private settleClaim(targetId: string, tab: Tab | undefined): void {
    this.claims.get(targetId)?.settle(tab);
    this.claims.delete(targetId);
  }

  private detached(session: string): void {
    this.shells.delete(session);
    this.workers.delete(session);
    const target = this.bySession.get(session);
    if (!target) return;
    const isWholeTab = target.info.type === 'tab' || target.info.type === 'page';
    const lost = isWholeTab ? this.all().filter(({ tab }) => tab === target.tab) : [target];
    for (const each of lost.reverse()) this.remove(each);
  }
}
