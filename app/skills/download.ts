import { AppError } from '../contract/errors.ts';
import { faultIn, textOf } from './formats.ts';
import { parseManifest } from './manifest.ts';
import type { Entry, Mirror } from './mirror.ts';
import { type Files, isIgnored, MANIFEST, MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES, SYNCED_TREES } from './trees.ts';

function refuse(why: string): never {
  throw new AppError('invalid', why);
}

async function readWithinLimits(mirror: Mirror, commit: string, entries: Entry[]): Promise<Buffer[]> {
  const sizes = await mirror.download(commit, entries);
  const large = entries[sizes.findIndex((size) => size > MAX_FILE_BYTES)];
  if (large) refuse(`${large.path} is larger than the 2 MB that a file may have`);
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_TOTAL_BYTES) refuse('its trees are larger than 20 MB');
  return mirror.read(entries);
}

/** The commit's skills and knowledge, as their manifests list them. Throws an AppError unless all of it is sound. */
export async function downloadTrees(mirror: Mirror, commit: string): Promise<Files> {
  const entries = new Map((await mirror.entries(commit)).map((entry) => [entry.path, entry]));
  if (entries.size > MAX_FILES) refuse(`its trees hold ${entries.size} files, and the limit is ${MAX_FILES}`);
  const spellings = new Set<string>();
  for (const { path, regular } of entries.values()) {
    if (!regular) refuse(`${path} is a symlink or a submodule`);
    const spelling = path.normalize().toLowerCase();
    if (spellings.has(spelling)) refuse(`${path} differs from another file only in letter case`);
    spellings.add(spelling);
  }

  const wanted: (Entry & { as: string })[] = [];
  for (const [as, tree] of Object.entries(SYNCED_TREES)) {
    const manifest = entries.get(`${tree}/${MANIFEST}`) ?? refuse(`it has no ${tree}/${MANIFEST}`);
    const text = textOf(Buffer.concat(await readWithinLimits(mirror, commit, [manifest])));
    for (const path of parseManifest(tree, text)) {
      const entry = entries.get(`${tree}/${path}`) ?? refuse(`${tree}/${path} is in the manifest, but missing`);
      if (!path.split('/').some(isIgnored)) wanted.push({ ...entry, as: `${as}/${path}` });
    }
  }
  if (!wanted.some(({ as }) => /^skills\/[^/]+\/SKILL\.md$/.test(as))) refuse('its manifest lists no skill');

  const contents = await readWithinLimits(mirror, commit, wanted);
  return new Map(
    wanted.map(({ path, as }, index) => {
      const content = contents[index] ?? refuse(`${path} could not be read`);
      const fault = faultIn(as, content);
      return fault ? refuse(`${path} is malformed: ${fault}`) : [as, content];
    }),
  );
}
