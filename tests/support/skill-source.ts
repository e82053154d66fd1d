import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { SyncStatus } from '../../app/contract/skills.ts';
import { Feed } from '../../app/platform/feed.ts';
import { recordBuild } from '../../app/skills/build-record.ts';
import { Skills } from '../../app/skills/skills.ts';
import { LIVE_TREE, MANIFEST, manifestOf, SYNCED_TREES } from '../../app/skills/trees.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';

/** Null removes a file or a folder. */
export type Edits = Record<string, string | null>;

export const skillText = (body: string): string => `---\ndescription: Says ${body}\n---\n${body}\n`;
export const skill = (name: string, body: string): Edits => ({ [`${LIVE_TREE}/${name}/SKILL.md`]: skillText(body) });

export function scratch(): string {
  const dir = mkdtempSync(join(tmpdir(), 'shopmux 技能 '));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function edit(root: string, edits: Edits): void {
  for (const [path, text] of Object.entries(edits)) {
    rmSync(join(root, path), { recursive: true, force: true });
    if (text === null) continue;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A real repository, laid out as the product's is. */
export class Repository {
  constructor(readonly dir: string) {}

  static create(date?: string): Repository {
    const repository = new Repository(scratch());
    repository.git(['init', '--initial-branch=main']);
    repository.git(['config', 'uploadpack.allowFilter', 'true']);
    const files = {
      'package.json': JSON.stringify({ name: 'product', version: '1.2.0', description: repository.dir }),
      '.gitignore': '.build\n',
      'knowledge/site.md': 'The site.\n',
      [`${LIVE_TREE}/requires.json`]: '{ "shopmux": "^1.0.0", "engine": "~0.1.9" }',
    };
    repository.release({ ...files, ...skill('orders', 'first') }, date);
    return repository;
  }

  git(args: string[], date?: string): string {
    const env = { PATH: process.env.PATH, HOME: this.dir, GIT_CONFIG_NOSYSTEM: '1', GIT_COMMITTER_DATE: date };
    const identity = ['-c', 'user.name=Maker', '-c', 'user.email=maker@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Commits the edits as they are. */
  commit(edits: Edits, date?: string): string {
    edit(this.dir, edits);
    this.git(['add', '--all']);
    this.git(['commit', '--message=Change'], date);
    return this.git(['rev-parse', 'HEAD']);
  }

  /** Commits the edits with fresh manifests. */
  release(edits: Edits, date?: string): string {
    edit(this.dir, edits);
    const manifests = Object.values(SYNCED_TREES).map((tree) => [
      `${tree}/${MANIFEST}`,
      manifestOf(join(this.dir, tree)),
    ]);
    return this.commit(Object.fromEntries(manifests), date);
  }

  /** Clones and builds, as a user would. */
  async install(): Promise<string> {
    const root = scratch();
    this.git(['clone', this.dir, root]);
    await recordBuild(root, {});
    return root;
  }
}

/** The skills of one home, on the copy of the product that is installed at `root`. */
export async function openSkills(root: string, home = new Home(scratch()), engine = '0.1.13') {
  const settings = new SettingsFile(home);
  const feed = new Feed();
  const seen = { changes: 0 };
  feed.subscribe(() => seen.changes++);
  const skills = await Skills.start({ root, home, settings, feed, engineVersion: () => engine });
  onTestFinished(() => skills.close());

  /** The file as a task that started now would find it. */
  const taskSees = (path: string): string | undefined => {
    const file = join(skills.snapshots.hold('probe').dir, path);
    const text = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    skills.snapshots.release('probe');
    return text;
  };
  const sync = async () => SyncStatus.parse(await skills.syncNow()).lastCheck;
  return { root, home, settings, skills, seen, taskSees, sync, orders: () => taskSees('skills/orders/SKILL.md') };
}

export async function installed() {
  const source = Repository.create();
  return { source, ...(await openSkills(await source.install())) };
}
