import type { Browser } from '../browsers/browser.ts';
import type { SiteStatus } from '../contract/sites.ts';
import { shown } from '../contract/text.ts';
import { within } from '../platform/clock.ts';
import { log } from '../platform/log.ts';
import { BrowserCommands } from './commands/browser-commands.ts';
import { Dispatcher } from './commands/dispatcher.ts';
import { type FilesSetup, Files } from './files/files.ts';
import { say } from './messages.ts';
import { yieldFocus } from './tabs/focus.ts';
import { Authorship } from './gate/authorship.ts';
import { Authorizer } from './gate/authorizer.ts';
import { extensionsOf } from './commands/extensions.ts';
import { Pictures } from './pages/pictures.ts';
import { EgressGuard } from './egress/egress-guard.ts';
import { InputGate } from './gate/input-gate.ts';
import { RequestGate } from './gate/request-gate.ts';
import { SocketGate } from './gate/socket-gate.ts';
import { BrowserCdp } from './wire/browser-cdp.ts';
import { nextLoad } from './pages/page.ts';
import { CdpError, Code } from './wire/protocol.ts';
import { RequestGuard } from './gate/request-guard.ts';
import { Router, type ClientSession } from './wire/router.ts';
import { PAUSED, type StoreRules } from './rules.ts';
import { SecretGuard } from './secrets/guard.ts';
import { ScriptRemoval } from './secrets/script-removal.ts';
import { watchSites } from './tabs/site-watch.ts';
import type { Tab } from './tabs/ownership.ts';
import { Tabs } from './tabs/tabs.ts';
import { TargetView } from './tabs/target-view.ts';
import type { TabOwner } from './tabs/owner.ts';
import { ScriptReach } from './tabs/script-reach.ts';
import { Watchdog } from './commands/watchdog.ts';

const START_MS = 60_000;
const FLUSH_MS = 1000;
const REOPEN_MS = 15_000;
/** Chrome writes cookies every 30 s and has no command to do it now; but it does after clearing some. */
const FLUSH_COOKIES = {
  method: 'Storage.clearDataForOrigin',
  params: { origin: 'https://flush.invalid', storageTypes: 'cookies' },
} as const;

export interface GuardedBrowserSetup {
  browser: Browser;
  rules(): StoreRules;
  personFolder: string;
  downloaded: FilesSetup['downloaded'];
  pageSeen(url: string, status: SiteStatus | undefined): void;
}

/** One running browser, with everything that stands between it and its clients. */
export class GuardedBrowser {
  readonly browser: Browser;
  readonly rules: () => StoreRules;
  readonly cdp: BrowserCdp;
  readonly tabs: Tabs;
  readonly guard: RequestGuard;
  readonly scriptReach: ScriptReach;
  readonly pictures: Pictures;
  readonly scriptRemoval: ScriptRemoval;
  readonly router: Router;
  readonly watchdog: Watchdog;
  private readonly view: TargetView;
  private readonly files: Files;
  private readonly sockets: SocketGate;
  private readonly opening = new Map<TabOwner, Promise<Tab>>();

  constructor(setup: GuardedBrowserSetup) {
    const { browser, personFolder } = setup;
    const rules = (): StoreRules => setup.rules();
    const cdp = new BrowserCdp((message) => browser.send(message));
    const emit = (session: ClientSession, method: string, params: object): void =>
      this.router.emit(session, method, params);
    const tabs = new Tabs(cdp, {
      announce: (targets) => this.view.announce(targets),
      prepare: (session, type, tab) => {
        if (!browser.foreign || tab?.owner) this.guard.prepare(session, tab?.owner?.isPerson === false);
        if (!tab || tab.owner?.isPerson === false) this.sockets.prepare(session, type, tab);
        if (type !== 'page' || !tab) return;
        if (tab.owner) void cdp.tell('Emulation.setFocusEmulationEnabled', { enabled: true }, session);
        // A prerendered page is a second target in the tab, which nothing would admit or resume.
        void cdp.tell('Page.setPrerenderingAllowed', { isAllowed: false }, session);
        void this.guard.catchUp(tab);
      },
    });
    this.browser = browser;
    this.rules = rules;
    this.cdp = cdp;
    this.tabs = tabs;
    this.view = new TargetView(cdp, tabs, emit);
    const scriptReach = new ScriptReach(cdp, tabs, () => this.router.all());
    const authorship = new Authorship(cdp, tabs);
    const secrets = new SecretGuard(cdp, tabs, scriptReach, rules);
    const pictures = new Pictures(cdp, tabs, rules);
    const authorizer = new Authorizer((text) => rules().redact(text), pictures);
    const requests = new RequestGate({ tabs, scriptReach, authorship, authorizer, rules });
    // A browser whose guard cannot follow is closed.
    const changed = (): void => void this.guard.intercept().catch(() => browser.close(true));
    const egress = new EgressGuard({ cdp, tabs, scriptReach, rules, changed });
    this.guard = new RequestGuard(cdp, tabs, rules, requests, egress, browser.foreign !== undefined);
    this.files = new Files({
      cdp,
      tabs,
      scratch: browser.scratch,
      foreign: browser.foreign,
      otherDisk: browser.otherDisk,
      isGenuine: (tab: Tab, url: string) =>
        this.scriptReach.isUntouched(tab) || (url.startsWith('http') && !this.scriptReach.isForged(tab)),
      personFolder,
      downloaded: setup.downloaded,
      emit,
      redact: (text) => rules().redact(text),
    });
    this.scriptReach = scriptReach;
    this.pictures = pictures;
    this.scriptRemoval = new ScriptRemoval(cdp, tabs, scriptReach, () => this.router.all());
    const assertFree = (owner: TabOwner): void => this.assertFree(owner);
    const inputs = new InputGate({ cdp, tabs, authorizer, assertFree, holdsSecret: (tab) => secrets.isInField(tab) });
    this.sockets = new SocketGate(cdp, tabs, scriptReach, requests);
    const browserCommands = new BrowserCommands({
      cdp,
      tabs,
      view: this.view,
      checkPage: (url, owner) => this.guard.checkPage(url, owner),
      contextCreated: (id) => this.files.catchDownloads(id),
      disconnect: ({ peer }) =>
        this.disconnect((session) => session.peer === peer, 'The client closed its connection.'),
    });
    const { view, files, guard, scriptRemoval } = this;
    const dispatcher = new Dispatcher({
      cdp,
      tabs,
      view,
      files,
      guard,
      inputs,
      pictures,
      secrets,
      scriptRemoval,
      browserCommands,
      rules,
      assertFree,
      extensions: extensionsOf({
        secrets,
        files,
        rules,
        assertFree,
        currentTab: (owner) => this.currentTab(owner),
        awaitLateSave: ({ current }) => inputs.awaitLateSave(tabs.get(current?.id)?.tab),
      }),
      noteScript: (command, session, tab) => {
        scriptReach.note(command, session, tab);
        egress.noteScript(command, tab);
        inputs.noteScript(command, tab);
        authorship.mark(command, tab);
      },
    });
    this.router = new Router(cdp, dispatcher);
    this.watchdog = new Watchdog(cdp, tabs, this.router);
    watchSites(cdp, tabs, rules, (tab, url, status) => browserCommands.isApart(tab) || setup.pageSeen(url, status));
    if (browser.headed) yieldFocus(cdp, tabs);
    // Where no person can open a tab, one without an owner is a stray, and nothing would gate it.
    else if (!browser.foreign)
      tabs.on('added', ({ info, tab }) => info.type === 'page' && !tab.owner && tabs.close(tab));
    for (const change of ['added', 'removed'] as const) tabs.on(change, () => this.flushCookiesIfServerDies());
    browser.onMessages((messages) => {
      for (const message of messages) {
        try {
          this.router.fromBrowser(message);
        } catch (error) {
          log.error(error, 'A message from a browser was not handled');
        }
      }
    });
    void browser.closed.then((reason) => this.browserGone(reason));
  }

  /** No client gets the browser until its guards are in place. */
  async start(): Promise<void> {
    const started = Promise.all([this.guard.apply(), this.files.catchDownloads(), this.tabs.start()]);
    if (!(await within(START_MS, started))) throw new CdpError(`The browser did not answer in ${START_MS / 1000} s.`);
  }

  private assertFree(owner: TabOwner): void {
    if (this.rules().paused) throw new CdpError(shown(PAUSED));
    if (owner.controller || owner.clearing)
      throw new CdpError('A person has taken control. Nothing was done.', Code.held);
  }

  /** The tab that the task used last here; failing that, a new one, at the page where it lost its browser. */
  currentTab(owner: TabOwner): Promise<Tab> {
    const current = this.tabs.currentOf(owner) ?? this.tabs.ownedBy(owner)[0];
    const opening = this.opening.get(owner);
    if (opening) return opening;
    if (current) return Promise.resolve(current);
    const opened = this.reopen(owner).finally(() => this.opening.delete(owner));
    this.opening.set(owner, opened);
    return opened;
  }

  async evict(owner: TabOwner): Promise<void> {
    this.disconnect(({ peer }) => peer.owner === owner, 'This task has ended.');
    const tabs = this.tabs.ownedBy(owner);
    const saved = tabs[0] && within(FLUSH_MS, this.flushCookies(tabs[0].session));
    await Promise.all([saved, ...tabs.map((tab) => this.tabs.close(tab)), this.files.release(owner)]);
  }

  /** By way of a blank tab: the command needs a page, and Chrome refuses a hidden one while it has no other. */
  async saveCookies(server: TabOwner): Promise<void> {
    const tab = await this.tabs.open(server, 'about:blank');
    await this.flushCookies(tab.session);
    await this.tabs.close(tab);
  }

  private flushCookies(session: string): Promise<void> {
    return this.cdp.tell(FLUSH_COOKIES.method, FLUSH_COOKIES.params, session);
  }

  /** Through every page, since any of them may be in a context that keeps no cookies. */
  private flushCookiesIfServerDies(): void {
    const pages = this.tabs.all().filter(({ info }) => info.type === 'page');
    this.browser.sendIfServerDies?.(
      pages.map(({ session }) => JSON.stringify({ id: 0, ...FLUSH_COOKIES, sessionId: session })),
    );
  }

  /** Whether a task or a person is using the browser. */
  isInUse(): boolean {
    const isUsed = ({ owner }: Tab): boolean =>
      owner && !owner.isPerson ? true : this.browser.headed || Boolean(owner?.viewers.size);
    return this.router.all().length > 0 || this.tabs.all().some(({ tab }) => isUsed(tab));
  }

  private async reopen(owner: TabOwner): Promise<Tab> {
    const url = owner.lastUrl;
    owner.moveTo(owner.current);
    const tab = await this.tabs.open(owner, 'about:blank');
    this.tabs.use(tab);
    if (url && !this.rules().domains.refusesPage(url)) {
      owner.notice('warning', say.reloaded());
      const loaded = nextLoad(this.cdp, tab.session, REOPEN_MS);
      void this.cdp.tell('Page.navigate', { url }, tab.session);
      await loaded;
    }
    return tab;
  }

  private disconnect(which: (session: ClientSession) => boolean, reason: string): void {
    for (const session of this.router.all())
      if (!session.parent && which(session)) this.router.disconnect(session, reason);
  }

  private browserGone(reason: string): void {
    const text = `The browser has gone: ${reason.trim()}. It starts again at the next call; nothing was repeated.`;
    this.cdp.close(new CdpError(text));
    this.disconnect(() => true, text);
    this.tabs.clear();
    this.files.clear();
  }
}
