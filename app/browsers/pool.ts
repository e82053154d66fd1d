import { existsSync } from 'node:fs';
import type { AccountPlan, BrowserPlan, Profile } from '../contract/backends.ts';
import { AppError } from '../contract/errors.ts';
import { removeFolder } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import { Turns } from '../platform/turns.ts';
import type { Home } from '../storage/home.ts';
import { ProcessRecords } from '../storage/process-records.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { type ForeignBrowser, type Launch, type Plans, rivalsOf } from './backend.ts';
import { accountsOf, backendOf, describeAccount, describeChoice, listKinds, wipeProfile } from './backends.ts';
import type { Browser } from './browser.ts';
import { findChrome } from './chrome-path.ts';
import { chrome } from './chrome/backend.ts';
import { copyProfile, findProfile } from './chrome/profile-copy.ts';
import { attach, type AttachSetup, tidy } from './foreign/attach.ts';
import { ConnectionRecords } from './foreign/connection-records.ts';
import { say } from './messages.ts';
import { proxyOf } from './store-proxy.ts';

const ONLY_CHROME: Plans = { kindOf: () => 'chrome', of: () => undefined, ofKind: () => [] };
const FIRST_TIDY_MS = 500;
const LAST_TIDY_MS = 300_000;

export interface Start {
  /** A store's id; for a signed-out browser, any other unique name. */
  key: string;
  /** A signed-out browser goes through its store's proxy too. */
  storeId: string | null;
  closedPorts: number[];
}

/** The running browsers: at most one on each store's profile, and signed-out ones that leave nothing behind. */
export class Browsers {
  readonly kinds = listKinds;
  readonly describe = describeChoice;
  readonly describeAccount = describeAccount;
  private readonly home: Home;
  private readonly settings: SettingsFile;
  private readonly plans: Plans;
  private readonly records: ProcessRecords;
  private readonly connections: ConnectionRecords;
  private readonly cleared: Promise<void>;
  private readonly running = new Map<string, Browser>();
  /** Starts, closes and wipes take turns on a profile. */
  private readonly turns = new Turns();
  /** By key, what cuts short the waits for a foreign browser. */
  private readonly waits = new Map<string, AbortController>();
  private readonly ending = new AbortController();

  constructor({ home, settings, plans = ONLY_CHROME }: { home: Home; settings: SettingsFile; plans?: Plans }) {
    this.home = home;
    this.settings = settings;
    this.plans = plans;
    this.records = new ProcessRecords(home, 'browsers');
    this.connections = new ConnectionRecords(home.run('foreign-browsers.json'));
    this.cleared = this.records.reap().then(() => removeFolder(home.run('scratch')));
    for (const storeId of this.connections.withTabs()) this.tidy(storeId, FIRST_TIDY_MS);
  }

  state(storeId: string): 'live' | 'saved' | 'none' {
    if (this.running.has(storeId)) return 'live';
    return 'source' in backendOf(this.plans.kindOf(storeId)) || existsSync(this.home.profile(storeId))
      ? 'saved'
      : 'none';
  }

  start({ key, storeId, closedPorts }: Start): Promise<Browser> {
    const signal = this.signalFor(key);
    return this.inTurn(key, async () => {
      await this.cleared;
      await this.running.get(key)?.close(true);
      const plan = storeId === null ? undefined : this.plans.of(storeId);
      const browser = await this.open(key, key === storeId, plan, closedPorts, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        throw error;
      });
      this.running.set(key, browser);
      const gone = browser.closed.then(() => {
        this.running.delete(key);
        this.tidy(key, FIRST_TIDY_MS);
        return this.inTurn(key, async () => this.running.has(key) || removeFolder(browser.scratch));
      });
      gone.catch((error: unknown) => log.warn(error));
      return browser;
    });
  }

  /** With `ifUnused`, a foreign browser in which a person is working is only disconnected. */
  close(key: string, ifUnused = false): Promise<void> {
    return this.afterClosing(key, ifUnused, async () => {});
  }

  /** Removes the profile that shopmux made for the store. A foreign one is left as it is. */
  wipe(storeId: string): Promise<void> {
    return this.afterClosing(storeId, true, async () => {
      await wipeProfile(this.home.profile(storeId));
      this.connections.set(storeId, undefined);
    });
  }

  /** Throws unless the profile can be copied for a new store, or for this one. */
  checkCopy(path: string, storeId?: string): void {
    findProfile(path, this.home.root);
    if (storeId && existsSync(this.home.profile(storeId))) {
      throw new AppError('conflict', say.hasSignIns());
    }
  }

  /** Call when the store's plan has changed. */
  replace(storeId: string, copyFrom?: string): Promise<void> {
    return this.afterClosing(storeId, true, async () => {
      if (!this.connections.of(storeId)?.tabs.length) this.connections.set(storeId, undefined);
      await this.cleared;
      if (copyFrom) await copyProfile(findProfile(copyFrom, this.home.root), this.launchOf(storeId, true, []));
    });
  }

  /** For what a task requests outside the store's own browser. Throws where that would show an address that the store hides. */
  proxyOf(storeId: string | null): URL | undefined {
    const plan = storeId === null ? undefined : this.plans.of(storeId);
    if (!plan) return undefined;
    const [backend, proxy] = [backendOf(plan.kind), proxyOf(plan)];
    if (proxy || !('source' in backend && backend.hasOwnAddress)) return proxy;
    throw new AppError('conflict', say.ownAddressShown({ title: backend.title }));
  }

  profiles(account: AccountPlan): Promise<Profile[]> {
    return accountsOf(account.kind).profiles(account, this.plans, this.ending.signal);
  }

  /** The stores that must be closed before this one can open. */
  rivalsOf(storeId: string): string[] {
    const account = backendOf(this.plans.kindOf(storeId)).accounts?.exclusive && this.plans.of(storeId)?.account;
    return account ? rivalsOf(account, this.plans).map((plan) => plan.storeId) : [];
  }

  async closeAll(): Promise<void> {
    this.ending.abort();
    await this.cleared;
    await Promise.all([...this.running.keys(), ...this.turns.busyKeys()].map((key) => this.close(key, true)));
    await this.turns.idle();
  }

  private async open(
    key: string,
    isStores: boolean,
    plan: BrowserPlan | undefined,
    closedPorts: number[],
    signal: AbortSignal,
  ): Promise<Browser> {
    signal.throwIfAborted();
    const backend = plan ? backendOf(plan.kind) : chrome;
    if (plan && isStores && 'source' in backend) {
      return attach(this.attachmentOf(key, backend.source(plan, this.plans), signal), this.home.run('scratch', key));
    }
    const proxy = this.proxyOf(plan?.storeId ?? null)?.href;
    const launcher = isStores && 'launch' in backend ? backend : chrome;
    const child = await launcher.launch(this.launchOf(key, isStores, closedPorts), { proxy });
    if (child.pid) this.records.keep(child.pid, child.closed).catch((error: unknown) => log.warn(error));
    return child;
  }

  private launchOf(key: string, isStores: boolean, closedPorts: number[]): Launch {
    const findExecutable = (): string => {
      const executable = findChrome(this.settings.get('browser.path'));
      if (!executable) throw new AppError('unavailable', say.noChrome());
      return executable;
    };
    const scratch = this.home.run('scratch', key);
    const profile = isStores ? this.home.profile(key) : `${scratch}/profile`;
    return { findExecutable, scratch, closedPorts, profile, temporaryFolder: () => this.records.temporaryFolder() };
  }

  private attachmentOf(storeId: string, source: ForeignBrowser, signal: AbortSignal): AttachSetup {
    return {
      storeId,
      source,
      signal,
      connections: this.connections,
      nameOf: (id) => this.plans.of(id)?.storeName ?? id,
    };
  }

  /** Tabs that no connection guards are closed as soon as their browser can be reached. */
  private tidy(storeId: string, retryMs: number): void {
    const isLeft = (): boolean => Boolean(this.connections.of(storeId)?.tabs.length) && !this.running.has(storeId);
    if (this.ending.signal.aborted || !isLeft()) return;
    const signal = this.signalFor(storeId);
    this.inTurn(storeId, async () => {
      const plan = this.plans.of(storeId);
      const backend = plan && backendOf(plan.kind);
      if (!backend || !('source' in backend)) this.connections.set(storeId, undefined);
      else if (isLeft()) await tidy(this.attachmentOf(storeId, backend.source(plan, this.plans), signal));
    }).catch(() => setTimeout(() => this.tidy(storeId, Math.min(2 * retryMs, LAST_TIDY_MS)), retryMs).unref());
  }

  private signalFor(key: string): AbortSignal {
    const waits = this.waits.get(key) ?? new AbortController();
    this.waits.set(key, waits);
    return waits.signal;
  }

  private afterClosing(key: string, ifUnused: boolean, work: () => Promise<void>): Promise<void> {
    this.waits.get(key)?.abort(new AppError('conflict', say.closedWhileStarting()));
    this.waits.delete(key);
    return this.inTurn(key, async () => {
      await this.running.get(key)?.close(ifUnused);
      await work();
    });
  }

  private inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    return this.turns.take(key, work).finally(() => this.turns.busyKeys().includes(key) || this.waits.delete(key));
  }
}
