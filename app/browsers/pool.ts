import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { AppError } from '../contract/errors.ts';
import { log } from '../platform/log.ts';
import type { Home } from '../storage/home.ts';
import { ProcessRecords } from '../storage/process-records.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Browser } from './browser.ts';
import { launchChrome } from './chrome.ts';
import { findChrome } from './chrome-path.ts';

const REMOVE = { recursive: true, force: true, maxRetries: 5 };

/** The running browsers: at most one on each store's profile, and signed-out ones that leave nothing behind. */
export class Browsers {
  private readonly home: Home;
  private readonly settings: SettingsFile;
  private readonly records: ProcessRecords;
  private readonly cleared: Promise<void>;
  private readonly running = new Map<string, Browser>();
  /** By key, the last of the starts, closes and wipes, which take turns on a profile. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor({ home, settings }: { home: Home; settings: SettingsFile }) {
    this.home = home;
    this.settings = settings;
    this.records = new ProcessRecords(home, 'browsers');
    this.cleared = this.records.reap().then(() => rm(home.run('scratch'), REMOVE));
  }

  state(storeId: string): 'live' | 'saved' | 'none' {
    if (this.running.has(storeId)) return 'live';
    return existsSync(this.home.profile(storeId)) ? 'saved' : 'none';
  }

  /** The key is a store's id; for a signed-out browser it is any other unique name. */
  start(key: string, kind: 'store' | 'signed-out', closedPorts: number[]): Promise<Browser> {
    return this.inTurn(key, async () => {
      await this.cleared;
      await this.running.get(key)?.close();
      const executable = findChrome(this.settings.get('browser.path'));
      if (!executable) throw new AppError('unavailable', 'Chrome is not installed. Run: shopmux setup');
      const scratch = this.home.run('scratch', key);
      const browser = launchChrome({
        executable,
        profile: kind === 'store' ? this.home.profile(key) : `${scratch}/profile`,
        scratch,
        closedPorts,
      });
      this.running.set(key, browser);
      const gone = browser.closed.then(() => {
        this.running.delete(key);
        return this.inTurn(key, async () => this.running.has(key) || rm(scratch, REMOVE));
      });
      Promise.all([gone, browser.pid && this.records.keep(browser.pid, browser.closed)]).catch((error: unknown) =>
        log.warn(error),
      );
      return browser;
    });
  }

  close(key: string): Promise<void> {
    return this.inTurn(key, async () => this.running.get(key)?.close());
  }

  /** Removes the profile that shopmux made for the store. */
  wipe(storeId: string): Promise<void> {
    return this.inTurn(storeId, async () => {
      await this.running.get(storeId)?.close();
      await rm(this.home.profile(storeId), REMOVE);
    });
  }

  async closeAll(): Promise<void> {
    await this.cleared;
    await Promise.all([...this.running.keys(), ...this.turns.keys()].map((key) => this.close(key)));
    await Promise.all(this.turns.values());
  }

  private inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.turns.get(key) ?? Promise.resolve()).then(work);
    const over = (): void => {
      if (this.turns.get(key) === turn) this.turns.delete(key);
    };
    const turn = result.then(over, over);
    this.turns.set(key, turn);
    return result;
  }
}
