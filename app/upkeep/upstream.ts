import { mkdir } from 'node:fs/promises';
import { messageOf } from '../contract/errors.ts';
import { shown } from '../contract/text.ts';
import { removeFolder } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import { DAY_MS } from '../platform/dates.ts';
import { readBuild } from '../skills/build-record.ts';
import { causeOf, filteredFrom, remoteGit, withoutCredentials } from '../skills/git.ts';

const LOOK_MS = 5 * 60_000;

/** Clones the branch that this copy came from into an empty folder. */
export async function cloneOrigin(folder: string, what: 'files' | 'commits', signal?: AbortSignal): Promise<void> {
  const { origin, branch } = readBuild();
  if (!origin) {
    throw new Error('It is not known where this copy came from. Install the new version over it.');
  }
  const filtered = what === 'commits' ? filteredFrom(origin, 'tree:0') : undefined;
  const flags = [...(branch ? ['--branch', branch] : []), ...(filtered ? ['--bare', ...filtered.flags] : [])];
  await remoteGit(folder, signal, { env: filtered?.env })
    .raw('clone', '--quiet', '--single-branch', ...flags, '--', origin, '.')
    .catch((error: unknown) => {
      throw new Error(`Cannot fetch ${withoutCredentials(origin)}: ${shown(causeOf(error))}.`);
    });
}

/** The clone's newest commit, and how it stands to this copy's. */
export async function newestIn(clone: string): Promise<{ commit: string; is: 'same' | 'newer' | 'other' }> {
  const own = readBuild().commit ?? 'unknown';
  const [commit = '', ...earlier] = (await remoteGit(clone).raw('rev-list', '--topo-order', 'HEAD')).split('\n');
  if (commit === own) return { commit, is: 'same' };
  return { commit, is: earlier.includes(own) ? 'newer' : 'other' };
}

/** Looks for an upgrade in the background when asked, at most daily. It fetches commits without their files. */
export class UpgradeWatch {
  private cut: AbortController | undefined;
  private looking: Promise<void> | undefined;
  private lookedAt = 0;
  private found: string | null = null;

  constructor(private readonly folder: string) {}

  newer(): string | null {
    if (Date.now() - this.lookedAt > DAY_MS) {
      this.lookedAt = Date.now();
      this.looking = this.look().catch((error: unknown) => log.info(`No look for an upgrade: ${messageOf(error)}`));
    }
    return this.found;
  }

  async close(): Promise<void> {
    this.cut?.abort();
    await this.looking;
  }

  private async look(): Promise<void> {
    const cut = (this.cut = new AbortController());
    const deadline = setTimeout(() => cut.abort(), LOOK_MS);
    try {
      await removeFolder(this.folder);
      await mkdir(this.folder, { recursive: true });
      await cloneOrigin(this.folder, 'commits', cut.signal);
      const { commit, is } = await newestIn(this.folder);
      this.found = is === 'newer' ? commit.slice(0, 8) : null;
    } finally {
      clearTimeout(deadline);
    }
  }
}
