import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { CdpError, type Command, type Params } from '../wire/protocol.ts';
import type { Outcome, ClientSession } from '../wire/router.ts';
import type { Tab } from '../tabs/ownership.ts';
import { NOT_SHARED_WORKERS, type Tabs } from '../tabs/tabs.ts';
import { filterOf, type TargetView } from '../tabs/target-view.ts';
import type { TabOwner } from '../tabs/owner.ts';

export type Handler = (params: Params, session: ClientSession) => Outcome;

export interface BrowserCommandsSetup {
  cdp: BrowserCdp;
  tabs: Tabs;
  view: TargetView;
  /** Throws if the task may not open the address. */
  checkPage(url: unknown, owner: TabOwner): void;
  contextCreated(browserContextId: string): Promise<void>;
  disconnect(session: ClientSession): void;
}

const forward: Handler = () => undefined;

/** The commands that reach beyond one tab, on any kind of session. What is not listed here is refused. */
export class BrowserCommands {
  /** Contexts that clients have made, by the browser session whose end disposes of them. */
  private readonly contexts = new Map<string, ClientSession>();
  private readonly windows = new WeakMap<TabOwner, Set<unknown>>();
  private readonly handlers: Map<string, Handler>;

  constructor(private readonly setup: BrowserCommandsSetup) {
    const { cdp, tabs, view } = setup;
    const inOwnContext: Handler = (params, session) => void this.ownContext(session, params.browserContextId);
    const inSharedOrOwnContext: Handler = (params, session) =>
      params.browserContextId === undefined ? undefined : inOwnContext(params, session);
    const onOwnWindow: Handler = ({ windowId }, { peer }) => {
      if (!this.windows.get(peer.owner)?.has(windowId)) throw new CdpError('Browser window not found');
    };
    const handlers: Record<string, Handler> = {
      'Browser.getVersion': forward,
      'Browser.close': (_, session) => {
        queueMicrotask(() => setup.disconnect(session));
        return {};
      },
      'Browser.getWindowForTarget': (params, session) => this.windowOf(session, params.targetId ?? session.targetId),
      'Browser.getWindowBounds': onOwnWindow,
      'Browser.setWindowBounds': onOwnWindow,
      'Browser.setContentsSize': onOwnWindow,
      'Browser.grantPermissions': (params, session) => this.permit(params, session),
      'Browser.setPermission': (params, session) => this.permit(params, session),
      'Browser.resetPermissions': inOwnContext,
      'Storage.getCookies': inSharedOrOwnContext,
      'Storage.setCookies': inSharedOrOwnContext,
      'Storage.clearCookies': inSharedOrOwnContext,
      'Target.getTargets': (params, session) => view.list(session, params),
      'Target.getTargetInfo': ({ targetId }, session) => {
        if (targetId !== undefined) view.owned(session, targetId);
      },
      'Target.setDiscoverTargets': (params, session) => view.setDiscover(session, params),
      'Target.setAutoAttach': (params, session) => {
        if (!session.tab) return view.setAutoAttach(session, params);
        Object.assign(params, { flatten: true, filter: [...NOT_SHARED_WORKERS, ...(filterOf(params) ?? [{}])] });
      },
      'Target.attachToTarget': (params, session) => {
        const { tab } = view.owned(session, params.targetId);
        if (params.flatten !== true) throw new CdpError('shopmux needs "flatten": true.');
        if (session.tab && session.tab !== tab) throw new CdpError('Attach to another tab from the browser session.');
      },
      'Target.attachToBrowserTarget': (_, session) => {
        if (session.tab) throw new CdpError('Attach to the browser from the browser session.');
      },
      // Chrome looks for the session among the caller's own children.
      'Target.detachFromTarget': forward,
      'Target.createTarget': async ({ url, browserContextId }, session) => {
        const address = typeof url === 'string' && url ? url : 'about:blank';
        setup.checkPage(address, session.peer.owner);
        const context = browserContextId === undefined ? undefined : this.ownContext(session, browserContextId);
        const tab = await tabs.open(session.peer.owner, address, context);
        tabs.use(tab);
        return { targetId: tab.id };
      },
      'Target.closeTarget': async ({ targetId }, session) => {
        await tabs.close(view.owned(session, targetId).tab);
        return { success: true };
      },
      // Every task tab renders as if it were in front, and none may take a person's focus.
      'Target.activateTarget': ({ targetId }, session) => {
        tabs.use(view.owned(session, targetId).tab);
        return {};
      },
      'Target.getBrowserContexts': (_, { peer }) => ({
        browserContextIds: [...this.contexts].filter(([, by]) => by.peer.owner === peer.owner).map(([id]) => id),
      }),
      'Target.createBrowserContext': async (params, session) => {
        if (params.proxyServer || params.originsWithUniversalNetworkAccess) {
          throw new CdpError('A context cannot have a proxy or network rights of its own.');
        }
        const made = await cdp.call('Target.createBrowserContext', { disposeOnDetach: true }, session.id);
        this.contexts.set(made.browserContextId, session);
        await setup.contextCreated(made.browserContextId);
        return made;
      },
      'Target.disposeBrowserContext': ({ browserContextId }, session) =>
        void this.contexts.delete(this.ownContext(session, browserContextId)),
    };
    this.handlers = new Map(Object.entries(handlers));
  }

  handlerOf({ method }: Command): Handler | undefined {
    return this.handlers.get(method);
  }

  /** Whether the tab is in a context that a client made, apart from the store's sign-ins. */
  isApart(tab: Tab): boolean {
    return this.contexts.has(this.setup.tabs.get(tab.id)?.info.browserContextId ?? '');
  }

  ended(session: ClientSession): void {
    for (const [id, by] of this.contexts) if (by === session) this.contexts.delete(id);
  }

  private ownContext(session: ClientSession, id: unknown): string {
    if (typeof id === 'string' && this.contexts.get(id)?.peer.owner === session.peer.owner) return id;
    throw new CdpError('The store’s own context is shared with other tasks; this works only in one that you created.');
  }

  private permit(params: Params, session: ClientSession): undefined {
    this.ownContext(session, params.browserContextId);
    if (/clipboard/i.test(JSON.stringify(params)))
      throw new CdpError('The clipboard belongs to the person at this computer.');
  }

  private async windowOf(session: ClientSession, targetId: unknown): Promise<object> {
    const { tab } = this.setup.view.owned(session, targetId);
    const found = await this.setup.cdp.call('Browser.getWindowForTarget', { targetId: tab.id });
    const { owner } = session.peer;
    this.windows.set(owner, (this.windows.get(owner) ?? new Set()).add(found.windowId));
    return found;
  }
}
