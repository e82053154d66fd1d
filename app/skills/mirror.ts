import { mkdirSync } from 'node:fs';
import { filteredFrom, localGit, remoteGit } from './git.ts';
import { SYNCED_TREES } from './trees.ts';

const TIP = 'refs/source/tip';
const TREES = Object.values(SYNCED_TREES);

export interface SkillSource {
  url: string;
  /** Undefined follows the default branch. */
  branch: string | undefined;
}

export interface TreeEntry {
  path: string;
  /** False for a symlink or a submodule. */
  regular: boolean;
  object: string;
}

const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** Git's arguments for the time and id of the newest commit, up to this one, that changed the synced trees. */
export function lastChangeQuery(commit: string): string[] {
  return ['rev-list', '-1', '--first-parent', '--timestamp', commit, '--', ...TREES];
}

/** A bare copy of the source's history. It holds files only once they are asked for, and nothing is checked out. */
export class SourceMirror {
  constructor(
    private readonly dir: string,
    private readonly source: SkillSource,
    private readonly signal?: AbortSignal,
  ) {}

  /** Fetches the branch's history, and gives its newest commit. */
  async update(): Promise<string> {
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    await localGit(this.dir).raw('init', '--bare');
    await this.fetch([`+${this.source.branch ?? 'HEAD'}:${TIP}`]);
    return (await this.ask('rev-parse', `${TIP}^{commit}`)).trim();
  }

  /** The commit and all that came before it. */
  async historyOf(commit: string): Promise<string[]> {
    return linesOf(await this.ask('rev-list', commit));
  }

  async lastChange(commit: string): Promise<{ commit: string; time: number } | undefined> {
    const line = await this.ask(...lastChangeQuery(commit));
    const [time, changed] = line.trim().split(' ');
    return changed ? { commit: changed, time: Number(time) } : undefined;
  }

  async entries(commit: string): Promise<TreeEntry[]> {
    const listing = await this.ask('ls-tree', '-r', '-z', commit, '--', ...TREES);
    return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].map(([, mode = '', object = '', path = '']) => ({
      path,
      regular: mode.startsWith('100'),
      object,
    }));
  }

  /** Fetches those of the commit's files that are not here yet, and gives the size of each. */
  async download(commit: string, entries: TreeEntry[]): Promise<number[]> {
    const objects = entries.map((entry) => entry.object);
    const absent = new Set(linesOf(await this.ask('rev-list', '--objects', '--missing=print', `${commit}^{tree}`)));
    const wanted = objects.filter((object) => absent.has(`?${object}`));
    if (wanted.length > 0) await this.fetch(wanted, { 'fetch.negotiationAlgorithm': 'noop' });
    return linesOf(await this.batch(objects).raw('cat-file', '--batch-check=%(objectsize)')).map(Number);
  }

  async read(entries: TreeEntry[]): Promise<Buffer[]> {
    const objects = entries.map((entry) => entry.object);
    let rest: Buffer = await this.batch(objects).binaryCatFile(['--batch=%(objectsize)']);
    return entries.map(() => {
      const start = rest.indexOf('\n') + 1;
      const end = start + Number(rest.toString('utf8', 0, start));
      const content = rest.subarray(start, end);
      rest = rest.subarray(end + 1);
      return content;
    });
  }

  private ask(...args: string[]): Promise<string> {
    return localGit(this.dir, { abort: this.signal }).raw(args);
  }

  private batch(objects: string[]): ReturnType<typeof localGit> {
    return localGit(this.dir, { abort: this.signal, input: () => objects.map((object) => `${object}\n`).join('') });
  }

  /** The URL is given anew each time, so that a token in it is never written to the repository. */
  private async fetch(wanted: string[], config: Record<string, string> = {}): Promise<void> {
    const { flags, env } = filteredFrom(this.source.url, 'blob:none');
    await remoteGit(this.dir, this.signal, {
      config: { ...config, 'remote.source.url': this.source.url },
      env,
      input: () => `${wanted.join('\n')}\n`,
    }).raw('fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--update-shallow', ...flags, '--stdin', 'source');
  }
}
