import type { Browsers } from '../browsers/pool.ts';
import { AppError, textOf } from '../contract/errors.ts';
import { asMessage, type Text } from '../contract/text.ts';
import { awakeNow, within } from '../platform/clock.ts';
import { log } from '../platform/log.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { say } from './messages.ts';
import type { Target } from './tabs/ownership.ts';
import { makeRoom, type Use, useOf } from './capacity.ts';
import { PAUSED, StoreRules } from './rules.ts';
import { GuardedBrowser } from './guarded-browser.ts';
import { TabOwner } from './tabs/owner.ts';
import type { MuxHost, RuleSnapshot } from './types.ts';

const SWEEP_MS = 500;
const SAVE_MS = 10_000;

interface Entry {
  key: string;
  storeId: string | null;
  ready: Promise<GuardedBrowser>;
  /** Set while it waits for room. It is given what must close first, or why it never starts. */
  admit?: (room: Promise<unknown>) => void;
  /** Set once there is a browser, whose guard reads the rules from then on. */
  starting?: Promise<GuardedBrowser>;
  guarded?: GuardedBrowser;
  /** Who wants it, and when each was last handed it. */
  users: Map<TabOwner, number>;
  usedAt: number;
}

export interface OpenBrowsersSetup {
  home: Home;
  settings: SettingsFile;
  browsers: Browsers;
  host: MuxHost;
}

/** Starts a browser when it is wanted and there is room, and closes it when nobody has used it for a while. */
export class OpenBrowsers {
  private readonly entries = new Map<string, Entry>();
  private readonly rules = new Map<string | null, StoreRules>();
  private snapshot: RuleSnapshot = { stores: new Map(), siteRules: [], ownPorts: [] };
  private readonly timer = setInterval(() => this.sweep(), SWEEP_MS).unref();

  constructor(
    private readonly setup: OpenBrowsersSetup,
    private readonly muxPort: () => number,
  ) {}

  /** The store's browser, or the task's own signed-out one. */
  open(owner: TabOwner, signedOut: boolean): Promise<GuardedBrowser> {
    const { storeId, taskId } = owner.request;
    const key = signedOut || storeId === null ? `task-${taskId}` : storeId;
    const entry = this.entries.get(key) ?? this.enqueue(key, storeId);
    entry.usedAt = awakeNow();
    entry.users.set(owner, entry.usedAt);
    if (entry.admit) queueMicrotask(() => this.sweep());
    return entry.ready;
  }

  /** The browser that holds the tab which the task is using. */
  holding(owner: TabOwner): GuardedBrowser | undefined {
    return this.of(owner).find((guarded) => guarded.tabs.currentOf(owner));
  }

  /** Call before a person types in the task's tabs: in a live view, or in those that have a window on a desktop. */
  async clearScripts(owner: TabOwner, through: 'live view' | 'windows'): Promise<void> {
    const reachable = this.of(owner).filter(
      ({ browser }) => through === 'live view' || browser.headed || browser.foreign,
    );
    await owner.whileClearing(() => Promise.all(reachable.map(({ scriptRemoval }) => scriptRemoval.clear(owner))));
  }

  async evict(owner: TabOwner): Promise<void> {
    const key = `task-${owner.request.taskId}`;
    await Promise.all(this.of(owner).map((guarded) => guarded.evict(owner)));
    for (const entry of this.entries.values()) {
      if (!entry.users.delete(owner)) continue;
      entry.usedAt = awakeNow();
      if (!entry.users.size) this.refuse(entry, say.taskEnded());
    }
    if (this.entries.has(key)) await this.setup.browsers.close(key);
    this.sweep();
  }

  /** A browser whose guard cannot follow the new rules is closed. */
  async setRules(snapshot: RuleSnapshot): Promise<void> {
    const old = this.snapshot;
    const isForAll = snapshot.siteRules !== old.siteRules || snapshot.ownPorts !== old.ownPorts;
    const differs = (id: string | null): boolean =>
      isForAll || (!!id && snapshot.stores.get(id) !== old.stores.get(id));
    this.snapshot = snapshot;
    for (const storeId of this.rules.keys()) if (differs(storeId)) this.rules.delete(storeId);
    const affected = [...this.entries].filter(([, entry]) => differs(entry.storeId));
    await Promise.all(
      affected.map(([key, { starting }]) =>
        Promise.resolve(starting)
          .then((guarded) => guarded?.guard.apply())
          .catch(() => this.setup.browsers.close(key, true)),
      ),
    );
  }

  /** A browser that fails at it is closing, and so saves them itself, or has hung. */
  async saveCookies(): Promise<void> {
    for (const { key, storeId, guarded } of this.entries.values()) {
      if (key !== storeId || !guarded || guarded.browser.foreign) continue;
      const server = TabOwner.withoutTask('server', key, guarded.browser.scratch, false);
      await within(SAVE_MS, guarded.saveCookies(server)).catch((error: unknown) => log.warn(error));
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    for (const entry of this.entries.values()) this.refuse(entry, say.stopping());
    await this.setup.browsers.closeAll();
  }

  private of({ request: { storeId, taskId } }: TabOwner): GuardedBrowser[] {
    return [`task-${taskId}`, storeId ?? ''].flatMap((key) => this.entries.get(key)?.guarded ?? []);
  }

  rulesOf(storeId: string | null): StoreRules {
    const { snapshot } = this;
    const rules = this.rules.get(storeId) ?? new StoreRules(snapshot, storeId, [this.muxPort(), ...snapshot.ownPorts]);
    this.rules.set(storeId, rules);
    return rules;
  }

  private enqueue(key: string, storeId: string | null): Entry {
    let admit: Entry['admit'];
    const room = new Promise((resolve) => {
      admit = resolve;
    });
    const entry: Entry = {
      key,
      storeId,
      admit,
      users: new Map(),
      usedAt: 0,
      ready: room.then(() => this.start(entry)),
    };
    this.entries.set(key, entry);
    entry.ready.catch(() => this.forget(entry));
    return entry;
  }

  /** Does nothing unless it is still waiting. */
  private refuse(entry: Entry, reason: Text): void {
    if (entry.admit && this.forget(entry)) entry.admit(Promise.reject(new AppError('conflict', asMessage(reason))));
  }

  private async start(entry: Entry): Promise<GuardedBrowser> {
    const { browsers, home, host } = this.setup;
    const { key, storeId } = entry;
    const isStores = key === storeId;
    let rules = this.rulesOf(storeId);
    if (rules.paused) throw new AppError('conflict', PAUSED);
    const rivals = isStores ? browsers.rivalsOf(key) : [];
    await this.retire(this.opened().filter((each) => each.use === 'idle' && rivals.includes(each.entry.key)));
    const browser = await browsers.start({ key, storeId, closedPorts: rules.ownPorts }).catch((error: unknown) => {
      throw error instanceof AppError
        ? error
        : new AppError('unavailable', say.browserNotReady({ cause: textOf(error) }));
    });
    const guarded = new GuardedBrowser({
      browser,
      personFolder: isStores ? home.store(key) : browser.scratch,
      downloaded: (file) =>
        isStores || file.taskId ? host.downloaded({ ...file, storeId, signedIn: isStores }) : undefined,
      pageSeen: (url, status) => isStores && record(() => host.pageSeen(key, url, status)),
      rules: () => {
        try {
          rules = this.rulesOf(storeId);
        } catch (error) {
          // The store has been removed. Its last rules hold while its browser closes.
          if (this.forget(entry)) void browsers.close(key, true).then(() => log.info(error));
        }
        return rules;
      },
    });
    trackTabs(guarded);
    void browser.closed.then(() => {
      this.forget(entry);
      if (isStores) record(() => host.browserChanged(key));
    });
    entry.starting = guarded.start().then(() => guarded);
    await entry.starting.catch(async (error: unknown) => {
      await browser.close(true);
      throw new AppError('unavailable', say.browserNotStarted({ cause: textOf(error) }));
    });
    entry.guarded = guarded;
    for (const user of entry.users.keys()) entry.users.set(user, awakeNow());
    if (isStores) record(() => host.browserChanged(key));
    return guarded;
  }

  private forget(entry: Entry): boolean {
    return this.entries.get(entry.key) === entry && this.entries.delete(entry.key);
  }

  /** Least recently used first. */
  private opened(): { entry: Entry; use: Use }[] {
    const now = awakeNow();
    const entries = [...this.entries.values()].filter(({ admit }) => !admit).sort((a, b) => a.usedAt - b.usedAt);
    return entries.map((entry) => ({ entry, use: useOf(entry.guarded, entry.users, now) }));
  }

  private retire(leaving: { entry: Entry }[]): Promise<unknown> {
    for (const { entry } of leaving) this.forget(entry);
    return Promise.allSettled(leaving.map(({ entry }) => this.setup.browsers.close(entry.key, true)));
  }

  /** A person is not kept waiting, and neither is a task that has a browser already, since others may wait for that. */
  private mayWait(entry: Entry): boolean {
    const holds = (user: TabOwner): boolean =>
      [...this.entries.values()].some((other) => !other.admit && other.users.has(user));
    return ![...entry.users.keys()].some((user) => user.isPerson || user.controller || holds(user));
  }

  private admitWaiting(cap: number): void {
    for (const entry of this.entries.values()) {
      const { admit } = entry;
      const leaving = admit && makeRoom(this.opened(), cap, this.mayWait(entry));
      if (leaving) {
        entry.admit = undefined;
        admit(this.retire(leaving));
      } else if (admit) {
        for (const user of entry.users.keys()) user.report('info', say.waitingForBrowser({ cap }));
      }
    }
  }

  private sweep(): void {
    const { settings } = this.setup;
    const now = awakeNow();
    try {
      if (!this.entries.size) return;
      for (const { guarded } of this.entries.values())
        guarded?.watchdog.sweep(now, () => settings.get('engine.commandSeconds'));
      const cap = settings.get('browser.maxOpen');
      this.admitWaiting(cap);
      const open = this.opened();
      for (const { entry } of open) if (!entry.guarded || entry.guarded.isInUse()) entry.usedAt = now;
      const idleMs = settings.get('browser.idleMinutes') * 60_000;
      const idle = open.filter(({ use }) => use === 'idle');
      void this.retire(idle.filter(({ entry }, at) => at < open.length - cap || now - entry.usedAt > idleMs));
    } catch (error) {
      log.warn(error);
      for (const entry of this.entries.values()) this.refuse(entry, textOf(error));
    }
  }
}

/** A record that cannot be written, as on a full disk, must not stop the browser's work. */
function record(write: () => void): void {
  try {
    write();
  } catch (error) {
    log.warn(error, 'A browser’s state could not be recorded');
  }
}

/** A foreign browser outlives us, so it is told which of its tabs are the tasks'. */
function trackTabs({ browser: { foreign }, tabs }: GuardedBrowser): void {
  const isPage = ({ info, tab }: Target): boolean => info.targetId === tab.id;
  const track = (changed: Target): void => {
    if (!foreign || !isPage(changed)) return;
    const ofTasks = tabs.all().filter((each) => isPage(each) && each.tab.owner?.isPerson === false);
    record(() => foreign.track(ofTasks.map(({ tab }) => tab.id)));
  };
  tabs.on('added', track).on('removed', track);
}
