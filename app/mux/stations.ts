import type { Browsers } from '../browsers/pool.ts';
import { AppError, messageOf } from '../contract/errors.ts';
import { log } from '../platform/log.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { PAUSED, StoreRules } from './rules.ts';
import { Station } from './station.ts';
import type { Tenant } from './tenant.ts';
import type { MuxHost } from './types.ts';

const SWEEP_MS = 500;

interface Entry {
  storeId: string | null;
  ready: Promise<Station>;
  station?: Station;
  usedAt: number;
}

export interface StationsSetup {
  home: Home;
  settings: SettingsFile;
  browsers: Browsers;
  host: MuxHost;
}

/** Starts a browser when it is first wanted, and closes it when nobody has used it for a while. */
export class Stations {
  private readonly entries = new Map<string, Entry>();
  private readonly rules = new Map<string | null, StoreRules>();
  private readonly timer = setInterval(() => this.sweep(), SWEEP_MS).unref();

  constructor(
    private readonly setup: StationsSetup,
    private readonly muxPort: () => number,
  ) {}

  /** The store's browser, or the task's own signed-out one. */
  open(tenant: Tenant, signedOut: boolean): Promise<Station> {
    const { storeId, taskId } = tenant.request;
    const key = signedOut || storeId === null ? `task-${taskId}` : storeId;
    const known = this.entries.get(key);
    if (known) return Object.assign(known, { usedAt: Date.now() }).ready;
    const entry: Entry = { storeId, usedAt: Date.now(), ready: Promise.resolve().then(() => this.start(key, entry)) };
    this.entries.set(key, entry);
    entry.ready.catch(() => this.forget(key, entry));
    return entry.ready;
  }

  /** The browser that holds the tab which the task is using. */
  holding(tenant: Tenant): Station | undefined {
    return this.of(tenant).find((station) => tenant.current && station.tabs.get(tenant.current.id));
  }

  async evict(tenant: Tenant): Promise<void> {
    const key = `task-${tenant.request.taskId}`;
    await Promise.all(this.of(tenant).map((station) => station.evict(tenant)));
    if (this.entries.has(key)) await this.setup.browsers.close(key);
  }

  /** A browser whose guard cannot follow the new rules is closed. */
  async refresh(storeId?: string): Promise<void> {
    if (storeId === undefined) this.rules.clear();
    else this.rules.delete(storeId);
    const affected = [...this.entries].filter(([, entry]) => storeId === undefined || entry.storeId === storeId);
    await Promise.all(
      affected.map(([key, { ready }]) =>
        ready.then((station) => station.guard.apply()).catch(() => this.setup.browsers.close(key)),
      ),
    );
  }

  async saveCookies(): Promise<void> {
    for (const [key, { storeId, station }] of this.entries) if (key === storeId) await station?.saveCookies();
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.setup.browsers.closeAll();
  }

  private of({ request: { storeId, taskId } }: Tenant): Station[] {
    return [`task-${taskId}`, storeId ?? ''].flatMap((key) => this.entries.get(key)?.station ?? []);
  }

  rulesOf(storeId: string | null): StoreRules {
    const { host } = this.setup;
    const rules = this.rules.get(storeId) ?? new StoreRules(host, storeId, [this.muxPort(), ...host.ownPorts()]);
    this.rules.set(storeId, rules);
    return rules;
  }

  private async start(key: string, entry: Entry): Promise<Station> {
    const { browsers, home, host } = this.setup;
    const { storeId } = entry;
    const isStores = key === storeId;
    let rules = this.rulesOf(storeId);
    if (rules.paused) throw new AppError('conflict', PAUSED);
    const browser = await browsers.start(key, isStores ? 'store' : 'signed-out', rules.ownPorts);
    const station = new Station({
      browser,
      personFolder: isStores ? home.store(key) : browser.scratch,
      pageSeen: (url, status) => isStores && host.pageSeen(key, url, status),
      rules: () => {
        try {
          rules = this.rulesOf(storeId);
        } catch (error) {
          // The store has been removed. Its last rules hold while its browser closes.
          if (this.forget(key, entry)) void browsers.close(key).then(() => log.info(error));
        }
        return rules;
      },
    });
    void browser.closed.then(() => {
      this.forget(key, entry);
      if (isStores) host.browserChanged(key);
    });
    await station.start().catch(async (error: unknown) => {
      await browser.close();
      throw new AppError('unavailable', `The browser could not be started. ${messageOf(error)}`);
    });
    entry.station = station;
    if (isStores) host.browserChanged(key);
    return station;
  }

  private forget(key: string, entry: Entry): boolean {
    return this.entries.get(key) === entry && this.entries.delete(key);
  }

  private sweep(): void {
    const { settings, browsers } = this.setup;
    const now = Date.now();
    try {
      for (const [key, entry] of this.entries) {
        entry.station?.watchdog.sweep(now, () => settings.get('engine.commandSeconds'));
        if (!entry.station || entry.station.isInUse()) entry.usedAt = now;
        else if (now - entry.usedAt > settings.get('browser.idleMinutes') * 60_000 && this.forget(key, entry)) {
          void browsers.close(key);
        }
      }
    } catch (error) {
      log.warn(error);
    }
  }
}
