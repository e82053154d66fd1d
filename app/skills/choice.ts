import { AppError } from '../contract/errors.ts';
import type { Build } from './build-record.ts';
import { downloadTrees } from './download.ts';
import type { Mirror } from './mirror.ts';
import { digestOf, type Files, LIVE_TREE } from './trees.ts';

const OLDER = 'it is older than the skills in this build, or lacks their changes';

/** The skills and knowledge that are not the user's own. */
export interface Shipped {
  origin: 'bundled' | 'synced';
  commit: string | null;
  files: Files;
  /** Why the bundled copy serves although a version was synced. */
  problem?: string;
}

export const short = (commit: string): string => commit.slice(0, 10);

interface Situation {
  /** Empty asks for the newest commit. */
  pin: string;
  build: Build;
  inUse: Shipped;
  rolledBack: string[];
  incompatibility(files: Files): string | undefined;
}

type Choice =
  | { take: 'nothing'; message: string }
  | { take: 'bundled'; commit: string }
  | { take: 'synced'; commit: string; files: Files };

/** Ancestry decides where the source shares the build's history. For an unrelated repository only dates can. */
export async function isOlder(mirror: Mirror, commit: string, build: Build): Promise<boolean> {
  const history = new Set<string | null>(await mirror.historyOf(commit));
  if (history.has(build.skillsCommit)) return false;
  return history.has(build.firstCommit) || ((await mirror.lastChange(commit))?.time ?? 0) < build.skillsTime;
}

/** The commit in use and the build's own need no network. */
async function resolvePin(mirror: Mirror, { pin, inUse, build }: Situation): Promise<string> {
  if (!/^[0-9a-f]{7,64}$/i.test(pin)) throw new AppError('invalid', 'A pin is a commit id of 7 or more hex digits');
  const matches = (commit: string | null) => commit?.startsWith(pin.toLowerCase());
  const found =
    [inUse.commit, build.commit].find(matches) ?? (await mirror.historyOf(await mirror.update())).find(matches);
  if (!found) throw new AppError('invalid', `The source’s branch has no commit ${pin}`);
  return found;
}

async function isBehindSynced(mirror: Mirror, commit: string, inUse: Shipped): Promise<boolean> {
  if (inUse.origin === 'bundled' || !inUse.commit) return false;
  // A mirror that was rebuilt may no longer hold the commit in use.
  return (await mirror.historyOf(inUse.commit).catch((): string[] => [])).includes(commit);
}

/** What to take from the source. Throws an AppError that says why, where it offers something that must not be taken. */
export async function choose(mirror: Mirror, situation: Situation): Promise<Choice> {
  const { pin, build, inUse } = situation;
  const tip = pin ? await resolvePin(mirror, situation) : await mirror.update();
  const commit = pin ? tip : (await mirror.lastChange(tip))?.commit;
  if (!commit) throw new AppError('invalid', `The source has no ${LIVE_TREE} folder`);
  const current: Choice = { take: 'nothing', message: pin ? `Pinned to ${short(tip)}.` : 'The skills are up to date.' };
  if (commit === inUse.commit || (commit === build.skillsCommit && inUse.origin === 'bundled')) return current;
  if (pin && commit === build.commit) return { take: 'bundled', commit };

  const refuse = (why: string): never => {
    throw new AppError('invalid', `Commit ${short(commit)} was refused: ${why}`);
  };
  const older = await isOlder(mirror, tip, build);
  const files = await downloadTrees(mirror, commit).catch((error: unknown) =>
    error instanceof AppError ? refuse(older ? OLDER : error.message) : Promise.reject(error),
  );
  if (digestOf(files) === digestOf(inUse.files)) return current;
  if (older) refuse(OLDER);
  const unfit = situation.incompatibility(files);
  if (unfit) refuse(`its skills ${unfit}`);

  const override = `\`shopmux skills pin ${short(commit)}\` takes it all the same`;
  if (!pin && situation.rolledBack.includes(digestOf(files))) {
    return { take: 'nothing', message: `You rolled back from ${short(commit)}, and nothing is newer. ${override}.` };
  }
  if (!pin && (await isBehindSynced(mirror, commit, inUse))) refuse(`it is older than the skills in use; ${override}`);
  return { take: 'synced', commit, files };
}
