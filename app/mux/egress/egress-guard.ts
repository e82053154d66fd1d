import { unescape } from 'node:querystring';
import type { Protocol } from 'devtools-protocol';
import type { Text } from '../../contract/text.ts';
import { siteOf } from '../../policy/sites.ts';
import { say } from '../messages.ts';
import type { StoreRules } from '../rules.ts';
import { gatedOwnerOf, type Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { ScriptReach } from '../tabs/script-reach.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import type { Command } from '../wire/protocol.ts';
import { MARK } from '../gate/authorship.ts';
import { Destinations, hostPatternOf } from './destinations.ts';
import { Reports } from '../gate/reports.ts';
import { ScriptedTabs } from './scripted-tabs.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;
/** `script` is the task's own. */
type Maker = 'script' | 'site' | 'unknown';

/** A page often loads these with no trace of why, and works without them, so they are not worth a question. */
const PASSIVE = /^(Image|Font|Media|Stylesheet|TextTrack|Manifest|Other)$/;
const SITES_OWN_NAVIGATION = /^(scriptInitiated|formSubmission|metaTagRefresh|httpHeaderRefresh)/;

const withoutFragment = (address: string): string => address.replace(/#.*/s, '');

function framesOf(stack: Protocol.Runtime.StackTrace | undefined): Protocol.Runtime.CallFrame[] {
  return stack ? [...stack.callFrames, ...framesOf(stack.parent)] : [];
}

/** A request is the site's only if its markup, its style sheet or its code alone led to it. */
function makerOf({ type, url = '', lineNumber, stack }: Protocol.Network.Initiator, documentUrl: string): Maker {
  // A preflight follows a request that has been let through.
  if (type === 'preflight') return 'site';
  const frames = framesOf(stack);
  if (frames.some((frame) => frame.url.startsWith(MARK))) return 'script';
  const first = frames.at(-1);
  // `fetchLater` is reported when its page ends, with nothing to say which script called it.
  if (type === 'script' && !first && lineNumber === undefined) return 'unknown';
  const source = first?.url ?? url;
  // A handler or a style that a script has written into the document goes by the document's address.
  const mayBeWritten = first ? /^on[a-z]+$/.test(first.functionName) : lineNumber === undefined;
  const isInDocument = withoutFragment(source) === withoutFragment(documentUrl);
  return source.startsWith('http') && !(isInDocument && mayBeWritten) ? 'site' : 'unknown';
}

/** The sites that a task's pages have gone to by themselves: as a page, for a frame or file, and by WebSocket. */
type SiteHistory = Record<'shown' | 'fetched' | 'sockets', Set<string>>;

export interface EgressSetup {
  cdp: BrowserCdp;
  tabs: Tabs;
  scriptReach: ScriptReach;
  rules(): StoreRules;
  /** `watchesResources` or `socketHosts` may have changed. */
  changed(): void;
}

/** Keeps what a task itself sends to its `Destinations`, and lets a site load its own frames, files and redirects. */
export class EgressGuard {
  private readonly scripted: ScriptedTabs;
  private readonly histories = new WeakMap<TabOwner, SiteHistory>();
  private readonly makers = new Reports<Maker>();
  /** By the id of a paused request, the address that began its chain of redirects. */
  private readonly origins = new Reports<string>();
  /** Where each tab's page last asked to go, unless by a link. */
  private readonly ownNavigations = new WeakMap<Tab, string>();
  private readonly appliedSocketHosts = new WeakMap<Tab, string | undefined>();

  constructor(private readonly setup: EgressSetup) {
    const { cdp, tabs } = setup;
    this.scripted = new ScriptedTabs({ ...setup, isLimited: (tab) => this.destinationsOf(tab) !== undefined });
    cdp.on('Network.requestWillBeSent', (event, session) => this.reported(event, tabs.ofSession(session)));
    cdp.on('Network.webSocketCreated', (event, session) => this.socketOpened(event, tabs.ofSession(session)));
    cdp.on('Page.frameNavigated', ({ frame }) => {
      const tab = tabs.ofFrame(frame.id);
      if (tab?.id === frame.id && tab.owner && frame.url.startsWith('http'))
        this.historyOf(tab.owner).shown.add(siteOf(new URL(frame.url)));
    });
    cdp.on('Page.frameRequestedNavigation', ({ frameId, url, reason }) => {
      const tab = tabs.ofFrame(frameId);
      if (tab?.id === frameId)
        this.ownNavigations.set(tab, SITES_OWN_NAVIGATION.test(reason) ? withoutFragment(url) : '');
    });
  }

  /** Call before a client's script is sent to the tab, and after `ScriptReach` has noted it. */
  noteScript({ params }: Command, tab: Tab): void {
    this.scripted.note(tab, params.worldName);
    this.updateSockets(tab);
  }

  /** Whether a script could now be loading images and the like, which are otherwise not paused. */
  watchesResources(): boolean {
    return this.scripted.mayAnySend();
  }

  /** The only hosts that the tab's WebSockets may reach. Undefined for any. */
  socketHosts(tab: Tab | undefined): string[] | undefined {
    const destinations = tab && this.scripted.holds(tab) && this.destinationsOf(tab);
    if (!tab?.owner || !destinations) return undefined;
    return [...destinations.hostPatterns(), ...[...this.historyOf(tab.owner).sockets].map(hostPatternOf)];
  }

  /** The reason why the request may not leave, if there is one. */
  async refusal(event: Paused, url: URL, tab: Tab | undefined): Promise<Text | undefined> {
    const destinations = this.destinationsOf(tab);
    if (!tab?.owner || !destinations) return undefined;
    const origin = this.origins.peek(event.redirectedRequestId);
    this.origins.add(event.requestId, origin ?? url.href);
    const isPage = event.resourceType === 'Document' && event.frameId === tab.id;
    if (destinations.includes(url) || !(isPage || this.scripted.maySend(tab))) return undefined;

    const maker = (await this.makers.of(event.networkId)) ?? 'unknown';
    const [{ shown, fetched }, site] = [this.historyOf(tab.owner), siteOf(url)];
    if (maker === 'site') return undefined;
    if (origin !== undefined && !this.setup.scriptReach.isForged(tab)) {
      // An address that says where it leads is the choice of whoever gave it, and not the site's.
      const isDirected = unescape(unescape(origin)).toLowerCase().includes(url.hostname) && !shown.has(site);
      return isDirected || (maker === 'script' && destinations.isAllowList) ? destinations.refusal(url) : undefined;
    }
    if (maker === 'script') return destinations.refusal(url);
    const isOwn = isPage ? !this.scripted.holds(tab) && this.ownNavigations.get(tab) === url.href : fetched.has(site);
    if (isOwn || shown.has(site)) return undefined;
    return PASSIVE.test(event.resourceType) && !destinations.isAllowList
      ? say.unnamedSite({ site })
      : destinations.refusal(url);
  }

  private destinationsOf(tab: Tab | undefined): Destinations | undefined {
    return tab && Destinations.of(gatedOwnerOf(tab), this.setup.rules().domains);
  }

  private reported(event: Protocol.Network.RequestWillBeSentEvent, tab: Tab | undefined): void {
    const { requestId, request, initiator, loaderId, documentURL, type, frameId, redirectResponse } = event;
    if (!tab?.owner || redirectResponse || !request.url.startsWith('http') || !this.destinationsOf(tab)) return;
    const isPage = type === 'Document' && frameId === tab.id;
    const isScriptless = !isPage && !this.scripted.maySend(tab, loaderId);
    const maker = isScriptless ? 'site' : this.makerIn(tab, initiator, type === 'Document' ? tab.url : documentURL);
    this.makers.add(requestId, maker);
    if (maker === 'site' && !isPage) this.historyOf(tab.owner).fetched.add(siteOf(new URL(request.url)));
  }

  private makerIn(tab: Tab, initiator: Protocol.Network.Initiator | undefined, documentUrl: string): Maker {
    const maker = initiator ? makerOf(initiator, documentUrl) : 'unknown';
    return maker === 'site' && this.setup.scriptReach.isForged(tab) ? 'unknown' : maker;
  }

  /** The handshake cannot be paused: it has left or failed by now. This settles the next try. */
  private socketOpened({ url, initiator }: Protocol.Network.WebSocketCreatedEvent, tab: Tab | undefined): void {
    const [address, destinations] = [URL.parse(url), this.destinationsOf(tab)];
    if (!tab?.owner || !address || !destinations) return;
    const { sockets } = this.historyOf(tab.owner);
    if (!destinations.includes(address) && !sockets.has(siteOf(address))) {
      if (!this.scripted.holds(tab) || this.makerIn(tab, initiator, tab.url) === 'site') sockets.add(siteOf(address));
      else
        tab.owner.notice(
          'blocked',
          say.socketBlocked({ host: address.host, why: destinations.refusal(address) ?? '' }),
        );
    }
    this.updateSockets(tab);
  }

  private updateSockets(tab: Tab): void {
    const hosts = this.socketHosts(tab)?.join(' ');
    if (this.appliedSocketHosts.get(tab) === hosts) return;
    this.appliedSocketHosts.set(tab, hosts);
    this.setup.changed();
  }

  private historyOf(owner: TabOwner): SiteHistory {
    let history = this.histories.get(owner);
    if (!history) {
      const resumed = URL.parse(owner.request.resumeAt ?? '');
      history = { shown: new Set(resumed ? [siteOf(resumed)] : []), fetched: new Set(), sockets: new Set() };
      this.histories.set(owner, history);
    }
    return history;
  }
}
