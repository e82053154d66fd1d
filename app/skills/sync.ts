import { hash } from 'node:crypto';
import { AppError } from '../contract/errors.ts';
import type { HeldSyncStatus } from '../contract/skills.ts';
import { sentences, type Text } from '../contract/text.ts';
import { afterAwake } from '../platform/clock.ts';
import { DAY_MS } from '../platform/time.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { type Build, readBuild } from './build-record.ts';
import { choose, isOlder, type Shipped, short } from './choice.ts';
import { incompatibility } from './formats.ts';
import { causeOf, splitGitUrl, withoutCredentials } from './git.ts';
import { say } from './messages.ts';
import { SourceMirror, type SkillSource } from './mirror.ts';
import { type Files, LIVE_TREE, readBundled, remove } from './trees.ts';
import { type TreeVersion, SyncedVersions } from './versions.ts';

const CHECK_MINUTES = 5;
const UNCHANGED = say.unchanged();

type SyncCheck = NonNullable<HeldSyncStatus['lastCheck']>;
type SyncOutcome = [outcome: SyncCheck['outcome'], message: Text];

export interface SyncOptions {
  home: Home;
  settings: SettingsFile;
  /** The folder that holds the bundled trees and the build's record. */
  root: string;
  engineVersion: () => string | undefined;
}

const stamped = ([outcome, message]: SyncOutcome): SyncCheck => ({ at: new Date().toISOString(), outcome, message });

/** Decides which version of the shipped trees is in use. Its changes must be made one at a time. */
export class SkillSync {
  private readonly build: Build;
  private readonly versions: SyncedVersions;
  private readonly mirrorDir: string;

  constructor(private readonly options: SyncOptions) {
    this.build = readBuild(options.root);
    this.versions = new SyncedVersions(options.home.path('sync'));
    this.mirrorDir = options.home.path('sync', 'source.git');
  }

  /** At boot: clears up after a kill, and drops what is damaged or what an upgrade has overtaken. */
  async recover(): Promise<void> {
    const { state } = this.versions;
    const build = `${LIVE_TREE} ${this.build.skillsCommit} ${this.build.skillsTime}`;
    const versions: TreeVersion[] = [];
    for (const version of state.versions) {
      if (!this.versions.isIntact(version) || !state.build.startsWith(`${LIVE_TREE} `)) continue;
      const mirror = new SourceMirror(this.mirrorDir, { url: '', branch: undefined });
      if (state.build === build || !(await isOlder(mirror, version.commit, this.build).catch(() => true)))
        versions.push(version);
    }
    let { lastCheck } = state;
    if (state.checking) {
      remove(this.mirrorDir);
      lastCheck = stamped(['failed', say.interrupted({ unchanged: UNCHANGED })]);
    }
    const [first] = state.versions;
    if (first && first !== versions[0]) {
      const why = state.build === build ? say.damaged() : say.notKnownNewer();
      lastCheck = stamped(['refused', say.dropped({ commit: short(first.commit), why })]);
    }
    const due = lastCheck !== state.lastCheck || state.build !== build;
    this.versions.save({ versions, build, lastCheck, checking: false, checked: due ? '' : state.checked });
  }

  shipped(): Shipped {
    const { first, files } = this.versions;
    const unfit = files && this.incompatibility(files);
    if (first && files && !unfit) return { origin: 'synced', commit: first.commit, files };
    const problem = unfit && say.bundledServe({ unfit });
    return { origin: 'bundled', commit: this.build.commit, files: readBundled(this.options.root), problem };
  }

  status(): Omit<HeldSyncStatus, 'active' | 'problems'> {
    const { settings } = this.options;
    const source = this.source();
    return {
      source: source ? withoutCredentials(source.url) : null,
      enabled: settings.get('skills.sync'),
      pinned: settings.get('skills.pin') || null,
      canRollBack: this.versions.first !== undefined && !settings.get('skills.pin'),
      lastCheck: this.versions.state.lastCheck,
    };
  }

  isDue(): boolean {
    const { lastCheck, checked } = this.versions.state;
    if (!this.source() || !this.options.settings.get('skills.sync')) return false;
    const stale = !lastCheck || Math.abs(Date.now() - Date.parse(lastCheck.at)) >= DAY_MS;
    return stale || checked !== this.request(this.options.settings.get('skills.pin'));
  }

  /** Moves to the pinned commit, or else to the newest. What the source gets wrong is an outcome, not an error. */
  async check(closed: AbortSignal, pin: string = this.options.settings.get('skills.pin')): Promise<SyncCheck> {
    const source = this.source();
    if (!source) {
      throw new AppError('conflict', say.noSource());
    }
    const deadline = new AbortController();
    const abort = () => deadline.abort();
    const cancel = afterAwake(CHECK_MINUTES * 60_000, abort);
    closed.addEventListener('abort', abort);
    this.versions.save({ checking: true });
    const verdict = await this.follow(source, pin, deadline.signal).catch((error: unknown): SyncOutcome => {
      if (error instanceof AppError) return ['refused', say.refused({ why: error.text, unchanged: UNCHANGED })];
      const cause = deadline.signal.aborted ? say.tooSlow({ checkMinutes: CHECK_MINUTES }) : causeOf(error);
      return ['failed', say.syncFailed({ url: withoutCredentials(source.url), cause, unchanged: UNCHANGED })];
    });
    cancel();
    closed.removeEventListener('abort', abort);
    const lastCheck = stamped(verdict);
    if (!closed.aborted) this.versions.save({ lastCheck, checked: this.request(pin), checking: false });
    return lastCheck;
  }

  rollBack(): void {
    const [from, ...versions] = this.versions.state.versions;
    if (this.options.settings.get('skills.pin')) {
      throw new AppError('conflict', say.pinnedAlready());
    }
    if (!from) throw new AppError('conflict', say.nothingBefore());
    const lastCheck = stamped(['updated', say.rolledBack({ commit: short(from.commit) })]);
    this.versions.save({ versions, rolledBack: [...this.versions.state.rolledBack, from.digest], lastCheck });
  }

  private async follow(source: SkillSource, pin: string, signal: AbortSignal): Promise<SyncOutcome> {
    const choice = await choose(new SourceMirror(this.mirrorDir, source, signal), {
      pin,
      build: this.build,
      inUse: this.shipped(),
      rolledBack: this.versions.state.rolledBack,
      incompatibility: (files) => this.incompatibility(files),
    });
    if (choice.take === 'nothing')
      return choice.omissions ? ['refused', choice.omissions] : ['current', choice.message];
    if (choice.take === 'bundled') this.versions.save({ versions: [] });
    else this.versions.switchTo(choice.commit, choice.files);
    const [commit, omissions] = [short(choice.commit), choice.take === 'synced' && choice.omissions];
    return ['updated', sentences([pin ? say.pinned({ tip: commit }) : say.updated({ commit }), omissions])];
  }

  private incompatibility(files: Files): Text | undefined {
    return incompatibility(files, { shopmux: this.build.version, engine: this.options.engineVersion() });
  }

  private source(): SkillSource | undefined {
    const { settings } = this.options;
    const { url, ref } = splitGitUrl(settings.get('skills.source'));
    const branch = settings.get('skills.branch').trim() || ref;
    if (url) return { url, branch };
    return this.build.origin ? { url: this.build.origin, branch: branch ?? this.build.branch ?? undefined } : undefined;
  }

  private request(pin: string): string {
    return hash('sha256', JSON.stringify([this.source(), pin]));
  }
}
