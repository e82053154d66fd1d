import { hash } from 'node:crypto';
import { AppError } from '../contract/errors.ts';
import type { HeldSyncStatus } from '../contract/skills.ts';
import { sentences, type Text } from '../contract/text.ts';
import { afterAwake } from '../platform/clock.ts';
import { DAY_MS } from '../platform/dates.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { type Build, readBuild } from './build-record.ts';
import { downloadTrees, omissionsOf } from './download.ts';
import { incompatibility } from './formats.ts';
import { causeOf, splitGitUrl, withoutCredentials } from './git.ts';
import { say } from './messages.ts';
import { SourceMirror, type SkillSource } from './mirror.ts';
import { digestOf, type Files, LIVE_TREE, readBundled, remove } from './trees.ts';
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

/** The skills and knowledge that are not the user's own. */
export interface Shipped {
  origin: 'bundled' | 'synced';
  commit: string | null;
  files: Files;
  /** Why the bundled copy serves although a version was synced. */
  problem?: Text;
}

const short = (commit: string): string => commit.slice(0, 10);

/** Ancestry decides where the source shares the build's history. For an unrelated repository only dates can. */
async function isOlder(mirror: SourceMirror, commit: string, build: Build): Promise<boolean> {
  const history = new Set<string | null>(await mirror.historyOf(commit));
  if (history.has(build.skillsCommit)) return false;
  return history.has(build.firstCommit) || ((await mirror.lastChange(commit))?.time ?? 0) < build.skillsTime;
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
    const mirror = new SourceMirror(this.mirrorDir, source, deadline.signal);
    const verdict = await this.follow(mirror, pin).catch((error: unknown): SyncOutcome => {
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

  /** Takes the source's version if it should. Throws an AppError that says why, where that must not be taken. */
  private async follow(mirror: SourceMirror, pin: string): Promise<SyncOutcome> {
    const [{ build, versions }, inUse] = [this, this.shipped()];
    const tip = pin ? await this.pinnedCommit(mirror, pin) : await mirror.update();
    const commit = pin ? tip : (await mirror.lastChange(tip))?.commit;
    if (!commit) throw new AppError('invalid', say.noTree({ liveTree: LIVE_TREE }));
    const pinned = pin && say.pinned({ tip: short(tip) });
    const unchanged: SyncOutcome = ['current', pinned || say.upToDate()];
    const current = async (): Promise<SyncOutcome> => {
      const omissions = !pin && (await omissionsOf(mirror, commit));
      return omissions ? ['refused', omissions] : unchanged;
    };
    if (inUse.origin === 'bundled' && (commit === inUse.commit || commit === build.skillsCommit)) return unchanged;
    if (commit === inUse.commit) return current();
    if (pinned && commit === build.commit) {
      versions.save({ versions: [] });
      return ['updated', pinned];
    }

    const refuse = (why: Text): never => {
      throw new AppError('invalid', say.commitRefused({ commit: short(commit), why }));
    };
    const older = await isOlder(mirror, tip, build);
    const files = await downloadTrees(mirror, commit).catch((error: unknown) =>
      error instanceof AppError ? refuse(older ? say.olderThanBuild() : error.text) : Promise.reject(error),
    );
    if (digestOf(files) === digestOf(inUse.files)) return current();
    if (older) refuse(say.olderThanBuild());
    const unfit = this.incompatibility(files);
    if (unfit) refuse(say.skillsUnfit({ unfit }));

    const override = say.pinOverrides({ commit: short(commit) });
    if (!pin && versions.state.rolledBack.includes(digestOf(files)))
      return ['current', say.rolledBackFromNewest({ commit: short(commit), override })];
    if (!pin && inUse.origin === 'synced') {
      // A mirror that was rebuilt may no longer hold the commit in use.
      const earlier = await mirror.historyOf(inUse.commit!).catch((): string[] => []);
      if (earlier.includes(commit)) refuse(say.olderThanInUse({ override }));
    }
    const omissions = await omissionsOf(mirror, commit);
    versions.switchTo(commit, files);
    return ['updated', sentences([pinned || say.updated({ commit: short(commit) }), omissions])];
  }

  /** The commit in use and the build's own need no network. */
  private async pinnedCommit(mirror: SourceMirror, pin: string): Promise<string> {
    if (!/^[0-9a-f]{7,64}$/i.test(pin)) throw new AppError('invalid', say.badPin());
    const matches = (commit: string | null) => commit?.startsWith(pin.toLowerCase());
    const known = [this.shipped().commit, this.build.commit].find(matches);
    const found = known ?? (await mirror.historyOf(await mirror.update())).find(matches);
    if (!found) throw new AppError('invalid', say.noCommit({ pin }));
    return found;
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
