import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AppError } from '../contract/errors.ts';
import { type Message, shown } from '../contract/text.ts';
import { say } from './messages.ts';

/** The skill tree that this build bundles, polls and downloads. */
export const LIVE_TREE = 'skills_v2';
/** Each synced folder of the repository, by the name that it has for a task. */
export const SYNCED_TREES = { skills: LIVE_TREE, knowledge: 'knowledge' } as const;
export const MANIFEST = 'MANIFEST.txt';
/** A frozen tree's notice, which no manifest lists. */
export const DEPRECATION = 'DEPRECATED.md';

export const MAX_FILES = 2000;
export const MAX_FILE_BYTES = 2 * 1024 * 1024;
export const MAX_TOTAL_BYTES = 20 * 1024 * 1024;

/** Contents by path, such as `skills/amazon-ads/SKILL.md` or `knowledge/amazon.md`. */
export type Files = Map<string, Buffer>;

/** Relative, and spelt in one way only, so that it stays inside whichever folder it is joined to. */
export function isPlainPath(path: string): boolean {
  const segments = path.split('/');
  const plain = (segment: string) =>
    !/^(\.{0,2}|\.git)$|[\p{Cc}\\]/iu.test(segment) && Buffer.byteLength(segment) < 200;
  return segments.length <= 10 && segments.every(plain);
}

export function isIgnored(name: string): boolean {
  return name.startsWith('.') || name === '__pycache__' || name === MANIFEST;
}

/** The files below a folder, sorted, without following links. */
export function listFolder(root: string, skipped: (path: string, why: Message) => void = () => {}): string[] {
  const paths: string[] = [];
  const folders = existsSync(root) ? [''] : [];
  for (const folder of folders) {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (isIgnored(entry.name)) continue;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else if (!entry.isFile()) skipped(path, say.isLink());
      else if (statSync(join(root, path)).size > MAX_FILE_BYTES) skipped(path, say.over2Megabytes());
      else paths.push(path);
    }
    if (Math.max(paths.length, folders.length) > MAX_FILES)
      throw new AppError('too_large', say.folderTooFull({ root, max: MAX_FILES }));
  }
  return paths.sort();
}

export function readFolder(root: string, prefix = ''): Files {
  return new Map(listFolder(root).map((path) => [prefix + path, readFileSync(join(root, path))]));
}

export function readBundled(root: string): Files {
  return new Map(Object.entries(SYNCED_TREES).flatMap(([as, tree]) => [...readFolder(join(root, tree), `${as}/`)]));
}

/** The folder appears whole or not at all. An interrupted write leaves only a hidden sibling. */
export function writeFolder(target: string, files: Files, mode = 0o400): void {
  const draft = join(dirname(target), `.${randomUUID()}`);
  mkdirSync(draft, { recursive: true, mode: 0o700 });
  for (const [path, content] of files) {
    mkdirSync(dirname(join(draft, path)), { recursive: true });
    writeFileSync(join(draft, path), content, { mode, flag: 'wx' });
  }
  remove(target);
  renameSync(draft, target);
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export function removeAllBut(folder: string, kept: string[]): void {
  for (const name of namesIn(folder)) if (!kept.includes(name)) remove(join(folder, name));
}

export function digestOf(files: Files): string {
  const hash = createHash('sha256');
  for (const [path, content] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    hash.update(`${path}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex').slice(0, 16);
}

export function manifestOf(folder: string): string {
  const refuse = (path: string, why: Message): never => {
    throw new Error(`${folder}/${path} cannot be shipped: ${shown(why)}.`);
  };
  return listFolder(folder, refuse)
    .filter((path) => path !== DEPRECATION)
    .map((path) => `${path}\n`)
    .join('');
}

export function parseManifest(tree: string, text: string): string[] {
  const paths = new Set(text.split(/\r?\n/).filter((line) => line.trim() !== '' && line !== MANIFEST));
  for (const path of paths) {
    if (isPlainPath(path)) continue;
    const quoted = JSON.stringify(path.slice(0, 200));
    throw new AppError('invalid', say.pathOutsideTree({ tree, manifest: MANIFEST, shown: quoted }));
  }
  return [...paths];
}
