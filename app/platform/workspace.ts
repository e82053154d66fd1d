import { constants, readdirSync, rmSync, type Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { extname, join, relative, resolve, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { AppError } from '../contract/errors.ts';
import { draftName, hasCode, isDraft } from './files.ts';
import { say } from './messages.ts';

// An agent can rearrange its workspace at any moment, so a path is checked after it has been opened, not before.

const MAX_NAME_BYTES = 200;
const MAX_LISTED = 5000;

/** The name as one visible path segment that every system accepts. */
export function safeFileName(name: string): string {
  const clean = name.replace(/[\p{Cc}\p{Cf}/\\:*?"<>|]/gu, '_').replace(/^[.\s]+|[.\s]+$/g, '') || 'file';
  const extension = extname(clean).length <= 12 ? extname(clean) : '';
  const stem = Array.from(clean.slice(0, clean.length - extension.length)).slice(0, MAX_NAME_BYTES);
  while (Buffer.byteLength(stem.join('') + extension) > MAX_NAME_BYTES) stem.pop();
  return stem.join('') + extension;
}

/** A path that names what the handle has open, whatever happens to the folders above it. macOS has no such path. */
function pathOf(handle: FileHandle, openedAs: string): string {
  return process.platform === 'linux' ? `/proc/self/fd/${handle.fd}` : openedAs;
}

async function openChecked(workspace: string, path: string, kind: 'isFile' | 'isDirectory'): Promise<FileHandle> {
  const full = resolve(workspace, path);
  const refusal = new AppError('not_found', say.notInWorkspace({ path }));
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const handle = await open(full, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => Promise.reject(refusal));
  const inside = await Promise.all([realpath(workspace), realpath(pathOf(handle, full)), handle.stat()]).then(
    ([root, real, info]) => info[kind]() && (real + sep).startsWith(root + sep),
    () => false,
  );
  if (inside) return handle;
  await handle.close();
  throw refusal;
}

/** Opens a regular file for reading, provided that it lies in the workspace once symlinks are resolved. */
export function openInside(workspace: string, path: string): Promise<FileHandle> {
  return openChecked(workspace, path, 'isFile');
}

/** Makes an empty file of this name, numbered if it is taken, and gives the name that it got. */
async function claimName(folder: string, name: string): Promise<string> {
  const extension = extname(name);
  for (let copy = 1; ; copy++) {
    const candidate = copy === 1 ? name : `${name.slice(0, name.length - extension.length)} (${copy})${extension}`;
    try {
      await writeFile(join(folder, candidate), '', { flag: 'wx', mode: 0o600 });
      return candidate;
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
  }
}

/**
 * Saves under the name made safe, numbered if it is taken, in a direct subfolder. Returns the file's path.
 * The file gets its name only once it is whole, since a part of a report would pass for the whole.
 */
export async function saveInside(workspace: string, folder: string, name: string, content: Readable): Promise<string> {
  const folderPath = join(workspace, folder);
  await mkdir(folderPath, { recursive: true });
  const parent = await openChecked(workspace, folder, 'isDirectory');
  const opened = pathOf(parent, folderPath);
  const draft = join(opened, draftName());
  try {
    await pipeline(content, (await open(draft, 'wx', 0o600)).createWriteStream());
    const claimed = await claimName(opened, safeFileName(name));
    await rename(draft, join(opened, claimed));
    return join(folderPath, claimed);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await parent.close();
  }
}

/** Removes what `saveInside` was writing when its process died. Nothing may be running in the workspace. */
export function removeDrafts(workspace: string): void {
  try {
    for (const folder of readdirSync(workspace, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
      const path = join(workspace, folder.name);
      for (const name of readdirSync(path).filter(isDraft)) rmSync(join(path, name));
    }
  } catch {
    // A task may have no workspace yet, or a locked folder in it. A draft that stays is hidden, and goes with the task.
  }
}

/** Works on the path's last name, in its folder. That is reached, and made if need be, without leaving the workspace. */
async function inFolderOf<T>(workspace: string, path: string, work: (file: string) => Promise<T>): Promise<T> {
  const names = path.split('/');
  if (names.some((name) => ['', '.', '..'].includes(name))) throw new AppError('invalid', say.notInWorkspace({ path }));
  await mkdir(workspace, { recursive: true, mode: 0o700 });
  for (let depth = 0; ; depth++) {
    const folder = join(workspace, ...names.slice(0, depth));
    const parent = await openChecked(workspace, folder, 'isDirectory');
    try {
      const next = join(pathOf(parent, folder), names[depth]!);
      if (depth === names.length - 1) return await work(next);
      await mkdir(next).catch((error: unknown) => hasCode(error, 'EEXIST') || Promise.reject(error));
    } finally {
      await parent.close();
    }
  }
}

/** Puts a file at exactly this relative path, once it is whole in `drafts`. A reader sees the old one or the new one. */
export function replaceInside(
  workspace: string,
  path: string,
  content: AsyncIterable<Buffer>,
  mode: number,
  drafts: string,
): Promise<Stats> {
  return inFolderOf(workspace, path, async (file) => {
    await mkdir(drafts, { recursive: true, mode: 0o700 });
    const draft = join(drafts, draftName());
    try {
      await writeFile(draft, content, { flag: 'wx', mode });
      const info = await lstat(draft);
      if ((await lstat(file).catch(() => undefined))?.isDirectory()) await rm(file, { recursive: true });
      await rename(draft, file);
      return info;
    } finally {
      await rm(draft, { force: true });
    }
  });
}

export function removeInside(workspace: string, path: string): Promise<void> {
  return inFolderOf(workspace, path, (file) => rm(file, { force: true }));
}

export interface WorkspaceFile {
  /** Relative to the workspace. */
  path: string;
  bytes: number;
}

/** The regular files, without hidden ones, symlinks, or anything behind either. */
export async function listInside(workspace: string): Promise<WorkspaceFile[]> {
  const found: WorkspaceFile[] = [];
  const folders = [workspace];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith('.') || found.length + folders.length > MAX_LISTED) continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      const info = entry.isFile() && (await stat(path).catch(() => undefined));
      if (info) found.push({ path: relative(workspace, path), bytes: info.size });
    }
  }
  return found.sort((a, b) => a.path.localeCompare(b.path));
}
