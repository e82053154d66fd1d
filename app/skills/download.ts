import { refuse } from '../contract/errors.ts';
import type { Text } from '../contract/text.ts';
import { faultIn, decodedText } from './formats.ts';
import { say } from './messages.ts';
import type { TreeEntry, SourceMirror } from './mirror.ts';
import {
  DEPRECATION,
  type Files,
  isIgnored,
  MANIFEST,
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_TOTAL_BYTES,
  parseManifest,
  SYNCED_TREES,
} from './trees.ts';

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
export async function omissionsOf(mirror: SourceMirror, commit: string): Promise<Text | undefined> {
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
export async function downloadTrees(mirror: SourceMirror, commit: string): Promise<Files> {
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
