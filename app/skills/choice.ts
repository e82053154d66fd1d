import { AppError } from '../contract/errors.ts';
import type { Message, Text } from '../contract/text.ts';
import type { Build } from './build-record.ts';
import { faultIn, decodedText } from './formats.ts';
import { say } from './messages.ts';
import type { TreeEntry, SourceMirror } from './mirror.ts';
import {
  DEPRECATION,
  digestOf,
  type Files,
  isIgnored,
  LIVE_TREE,
  MANIFEST,
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_TOTAL_BYTES,
  parseManifest,
  SYNCED_TREES,
} from './trees.ts';

function refuse(why: Message): never {
  throw new AppError('invalid', why);
}

async function readWithinLimits(mirror: SourceMirror, commit: string, entries: TreeEntry[]): Promise<Buffer[]> {
  const sizes = await mirror.download(commit, entries);
  const large = entries[sizes.findIndex((size) => size > MAX_FILE_BYTES)];
  if (large) refuse(say.fileTooLarge({ path: large.path }));
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_TOTAL_BYTES) refuse(say.treesTooLarge());
  return mirror.read(entries);
}

async function listedIn(mirror: SourceMirror, commit: string, entries: TreeEntry[], tree: string): Promise<string[]> {
  const manifest =
    entries.find(({ path }) => path === `${tree}/${MANIFEST}`) ?? refuse(say.noManifest({ tree, manifest: MANIFEST }));
  return parseManifest(tree, decodedText(Buffer.concat(await readWithinLimits(mirror, commit, [manifest]))));
}

/** Says which of the commit's files its manifests leave out, if any. */
async function omissionsOf(mirror: SourceMirror, commit: string): Promise<Text | undefined> {
  const entries = await mirror.entries(commit);
  const omitted = new Set(entries.map(({ path }) => path).filter((path) => !path.split('/').some(isIgnored)));
  for (const tree of Object.values(SYNCED_TREES)) {
    for (const path of [DEPRECATION, ...(await listedIn(mirror, commit, entries, tree))])
      omitted.delete(`${tree}/${path}`);
  }
  if (!omitted.size) return undefined;
  const first = [...omitted].slice(0, 5);
  const names = omitted.size > 5 ? say.andMore({ names: first, count: omitted.size - 5 }) : first;
  return say.omitted({ manifest: MANIFEST, names });
}

/** The commit's skills and knowledge, as their manifests list them. Throws an AppError unless all of it is sound. */
async function downloadTrees(mirror: SourceMirror, commit: string): Promise<Files> {
  const entries = new Map((await mirror.entries(commit)).map((entry) => [entry.path, entry]));
  if (entries.size > MAX_FILES) refuse(say.tooManyFiles({ count: entries.size, max: MAX_FILES }));
  const spellings = new Set<string>();
  for (const { path, regular } of entries.values()) {
    if (!regular) refuse(say.notRegular({ path }));
    const spelling = path.normalize().toLowerCase();
    if (spellings.has(spelling)) refuse(say.caseClash({ path }));
    spellings.add(spelling);
  }

  const wanted: (TreeEntry & { as: string })[] = [];
  for (const [as, tree] of Object.entries(SYNCED_TREES)) {
    for (const path of await listedIn(mirror, commit, [...entries.values()], tree)) {
      const entry = entries.get(`${tree}/${path}`) ?? refuse(say.listedButMissing({ tree, path }));
      if (!path.split('/').some(isIgnored)) wanted.push({ ...entry, as: `${as}/${path}` });
    }
  }
  if (!wanted.some(({ as }) => /^skills\/[^/]+\/SKILL\.md$/.test(as))) refuse(say.noSkillListed());

  const contents = await readWithinLimits(mirror, commit, wanted);
  return new Map(
    wanted.map(({ path, as }, index) => {
      const content = contents[index] ?? refuse(say.unreadable({ path }));
      const fault = faultIn(as, content);
      return fault ? refuse(say.malformed({ path, fault })) : [as, content];
    }),
  );
}

const OLDER = say.olderThanBuild();

/** The skills and knowledge that are not the user's own. */
export interface Shipped {
  origin: 'bundled' | 'synced';
  commit: string | null;
  files: Files;
  /** Why the bundled copy serves although a version was synced. */
  problem?: Text;
}

export const short = (commit: string): string => commit.slice(0, 10);

interface Situation {
  /** Empty asks for the newest commit. */
  pin: string;
  build: Build;
  inUse: Shipped;
  rolledBack: string[];
  incompatibility(files: Files): Text | undefined;
}

type Choice =
  | { take: 'nothing'; message: Text; omissions?: Text }
  | { take: 'bundled'; commit: string }
  | { take: 'synced'; commit: string; files: Files; omissions?: Text };

/** Ancestry decides where the source shares the build's history. For an unrelated repository only dates can. */
export async function isOlder(mirror: SourceMirror, commit: string, build: Build): Promise<boolean> {
  const history = new Set<string | null>(await mirror.historyOf(commit));
  if (history.has(build.skillsCommit)) return false;
  return history.has(build.firstCommit) || ((await mirror.lastChange(commit))?.time ?? 0) < build.skillsTime;
}

/** The commit in use and the build's own need no network. */
async function resolvePin(mirror: SourceMirror, { pin, inUse, build }: Situation): Promise<string> {
  if (!/^[0-9a-f]{7,64}$/i.test(pin)) throw new AppError('invalid', say.badPin());
  const matches = (commit: string | null) => commit?.startsWith(pin.toLowerCase());
  const found =
    [inUse.commit, build.commit].find(matches) ?? (await mirror.historyOf(await mirror.update())).find(matches);
  if (!found) throw new AppError('invalid', say.noCommit({ pin }));
  return found;
}

async function isBehindSynced(mirror: SourceMirror, commit: string, inUse: Shipped): Promise<boolean> {
  if (inUse.origin === 'bundled' || !inUse.commit) return false;
  // A mirror that was rebuilt may no longer hold the commit in use.
  return (await mirror.historyOf(inUse.commit).catch((): string[] => [])).includes(commit);
}

/** What to take from the source. Throws an AppError that says why, where it offers something that must not be taken. */
export async function choose(mirror: SourceMirror, situation: Situation): Promise<Choice> {
  const { pin, build, inUse } = situation;
  const tip = pin ? await resolvePin(mirror, situation) : await mirror.update();
  const commit = pin ? tip : (await mirror.lastChange(tip))?.commit;
  if (!commit) throw new AppError('invalid', say.noTree({ liveTree: LIVE_TREE }));
  const unchanged: Choice = {
    take: 'nothing',
    message: pin ? say.pinned({ tip: short(tip) }) : say.upToDate(),
  };
  const current = async (): Promise<Choice> =>
    pin ? unchanged : { ...unchanged, omissions: await omissionsOf(mirror, commit) };
  if (inUse.origin === 'bundled' && (commit === inUse.commit || commit === build.skillsCommit)) return unchanged;
  if (commit === inUse.commit) return current();
  if (pin && commit === build.commit) return { take: 'bundled', commit };

  const refuse = (why: Text): never => {
    throw new AppError('invalid', say.commitRefused({ commit: short(commit), why }));
  };
  const older = await isOlder(mirror, tip, build);
  const files = await downloadTrees(mirror, commit).catch((error: unknown) =>
    error instanceof AppError ? refuse(older ? OLDER : error.text) : Promise.reject(error),
  );
  if (digestOf(files) === digestOf(inUse.files)) return current();
  if (older) refuse(OLDER);
  const unfit = situation.incompatibility(files);
  if (unfit) refuse(say.skillsUnfit({ unfit }));

  const override = say.pinOverrides({ commit: short(commit) });
  if (!pin && situation.rolledBack.includes(digestOf(files))) {
    return { take: 'nothing', message: say.rolledBackFromNewest({ commit: short(commit), override }) };
  }
  if (!pin && (await isBehindSynced(mirror, commit, inUse))) refuse(say.olderThanInUse({ override }));
  return { take: 'synced', commit, files, omissions: await omissionsOf(mirror, commit) };
}
