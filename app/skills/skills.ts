import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { basename } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import pLimit from 'p-limit';
import { AppError } from '../contract/errors.ts';
import { type Expected, requireExpected } from '../contract/expected.ts';
import type { SiteRule } from '../contract/sites.ts';
import type { LibraryFile, HeldSyncStatus } from '../contract/skills.ts';
import { asMessage } from '../contract/text.ts';
import type { Feed } from '../platform/feed.ts';
import { log } from '../platform/log.ts';
import { productRoot } from '../platform/paths.ts';
import { Drafts } from './drafts.ts';
import { siteRulesIn } from './formats.ts';
import { Library } from './library.ts';
import { say } from './messages.ts';
import { Notes } from './notes.ts';
import { OWN_FOLDERS, OwnFiles } from './own-files.ts';
import { Snapshots } from './snapshots.ts';
import { SkillSync, type SyncOptions } from './sync.ts';
import { isIgnored, readBundled } from './trees.ts';

const SETTLE_MS = 100;

interface SkillsOptions extends Omit<SyncOptions, 'root'> {
  root?: string;
  feed: Feed;
}

/** The skills, knowledge, drafts and notes of one home. */
export class Skills {
  readonly drafts: Drafts;
  readonly notes: Notes;
  readonly snapshots: Snapshots;
  private readonly sync: SkillSync;
  private readonly own: OwnFiles;
  private readonly inTurn = pLimit(1);
  private readonly closed = new AbortController();
  private watcher: FSWatcher | undefined;
  private settling: NodeJS.Timeout | undefined;

  private constructor(private readonly options: SkillsOptions) {
    const { home, feed, root = productRoot } = options;
    this.sync = new SkillSync({ ...options, root });
    this.own = new OwnFiles(home);
    this.snapshots = new Snapshots(home.path('snapshots'), () => this.library());
    this.drafts = new Drafts(home, this.own, () => this.changed());
    this.notes = new Notes(home, feed);
  }

  static async start(options: SkillsOptions): Promise<Skills> {
    const skills = new Skills(options);
    await skills.sync.recover();
    await skills.watch();
    return skills;
  }

  /** Read from disk each time, so that an edit is there for the very next task. */
  library(): Library {
    return new Library(this.sync.shipped(), this.own);
  }

  siteRules(): SiteRule[] {
    return siteRulesIn(this.library().files);
  }

  /** The site rules of the installed package, which neither sync nor an edit can change. */
  bundledSiteRules(): SiteRule[] {
    return siteRulesIn(readBundled(this.options.root ?? productRoot));
  }

  status(): HeldSyncStatus {
    const { shipped, problems } = this.library();
    return { ...this.sync.status(), active: { origin: shipped.origin, commit: shipped.commit }, problems };
  }

  /** Starts a check in the background, unless there has been one within a day. */
  checkDaily(): void {
    this.inTurn(async () => {
      if (this.closed.signal.aborted || !this.sync.isDue()) return;
      await this.sync.check(this.closed.signal);
      this.changed();
    }).catch((error: unknown) => log.warn({ err: error }, 'The daily check for skills failed'));
  }

  syncNow(): Promise<HeldSyncStatus> {
    return this.change(async () => {
      if (!this.options.settings.get('skills.sync')) {
        throw new AppError('conflict', say.syncOff());
      }
      await this.sync.check(this.closed.signal);
    });
  }

  rollBack(): Promise<HeldSyncStatus> {
    return this.change(() => this.sync.rollBack());
  }

  /** The pin is saved only once its commit is in use. */
  pin(commit?: string): Promise<HeldSyncStatus> {
    return this.change(async () => {
      const pin = commit ?? this.sync.shipped().commit;
      if (!pin) throw new AppError('conflict', say.buildUnknown());
      const { outcome, message } = await this.sync.check(this.closed.signal, pin);
      if (outcome === 'refused') throw new AppError('invalid', asMessage(message));
      if (outcome === 'failed') throw new AppError('unavailable', asMessage(message));
      this.options.settings.set('skills.pin', pin);
    });
  }

  unpin(): Promise<HeldSyncStatus> {
    return this.change(() => this.options.settings.set('skills.pin', ''));
  }

  saveFile(path: string, text: string, expected?: Expected): LibraryFile {
    const library = this.library();
    library.requireSameSpelling(path);
    requireExpected(library.find(path, true), expected);
    this.own.write(path, Buffer.from(text));
    this.changed();
    return { path, source: path.startsWith('drafts/') ? 'draft' : 'user' };
  }

  removeFile(path: string): void {
    this.own.remove(path);
    this.changed();
  }

  async close(): Promise<void> {
    this.closed.abort();
    await this.watcher?.close();
    clearTimeout(this.settling);
    await this.inTurn(() => undefined);
  }

  private change(work: () => void | Promise<void>): Promise<HeldSyncStatus> {
    return this.inTurn(async () => {
      await work();
      this.changed();
      return this.status();
    });
  }

  private changed(): void {
    if (this.closed.signal.aborted) return;
    this.options.feed.publish({ topic: 'skills', storeId: null });
  }

  private async watch(): Promise<void> {
    const folders = OWN_FOLDERS.map((folder) => this.options.home.path(folder));
    for (const folder of folders) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const ignored = (path: string) => isIgnored(basename(path));
    this.watcher = watch(folders, { ignoreInitial: true, followSymlinks: false, depth: 10, ignored })
      .on('error', (error) => log.warn({ err: error }, 'Edits to skills will be seen only when a task starts'))
      .on('all', () => {
        clearTimeout(this.settling);
        this.settling = setTimeout(() => this.changed(), SETTLE_MS);
      });
    await once(this.watcher, 'ready').catch(() => undefined);
  }
}
