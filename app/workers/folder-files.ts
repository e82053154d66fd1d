import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { AppError } from '../contract/errors.ts';
import { hasCode, isDraft } from '../platform/files.ts';
import { openInside, replaceInside } from '../platform/workspace.ts';
import type { Home } from '../storage/home.ts';
import { say } from './messages.ts';

/** The folder in `run/` for files that are still arriving. Each start empties it of what a crash left. */
export const TRANSFERS = 'transfers';
const MAX_FILES = 20_000;
const HOME = '.home';
const CONVERSATION = `${HOME}/.claude`;

/** Each regular file's path, with a stamp that changes when the file does. */
export type Listing = [path: string, stamp: string][];

function stampOf({ size, mtimeMs }: Stats): string {
  return `${size} ${mtimeMs}`;
}

/** A task's HOME changes at every step, and only its conversation is worth keeping. A draft is not yet a file. */
export function isListed(path: string, withConversation: boolean): boolean {
  const isIn = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  if (isDraft(path)) return false;
  return !isIn(HOME) || (withConversation && (path === HOME || isIn(CONVERSATION)));
}

/** What a listing leaves out is removed on the other computer, so any other failure must end the listing. */
function ignoreIfGone(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) throw error;
}

export async function listFolder(root: string, withConversation: boolean): Promise<Listing> {
  const found: Listing = [];
  const folders = [''];
  for (const folder of folders) {
    for (const name of (await readdir(join(root, folder)).catch(ignoreIfGone)) ?? []) {
      const path = join(folder, name);
      const info = isListed(path, withConversation) && (await lstat(join(root, path)).catch(ignoreIfGone));
      if (info && info.isDirectory()) folders.push(path);
      else if (info && info.isFile()) found.push([path, stampOf(info)]);
      if (found.length + folders.length > MAX_FILES)
        throw new AppError('too_large', say.tooManyFiles({ max: MAX_FILES }));
    }
  }
  return found;
}

/** The file as long as it is now, however it grows meanwhile. */
export async function readFolderFile(
  root: string,
  path: string,
): Promise<{ content: Readable; bytes: number; mode: number; stamp: string }> {
  const file = await openInside(root, path);
  const info = await file.stat();
  if (!info.size) await file.close();
  const content = info.size ? file.createReadStream({ end: info.size - 1 }) : Readable.from([]);
  return { content, bytes: info.size, mode: info.mode, stamp: stampOf(info) };
}

/** Only the receiver can say that all of it came: a stream of the link may close before it reports its last write. */
export async function sendAll(content: NodeJS.ReadableStream | AsyncIterable<Buffer>, to: Writable): Promise<void> {
  await pipeline(content, to).catch((error: unknown) => {
    if (!to.writableEnded || !hasCode(error, 'ERR_STREAM_PREMATURE_CLOSE')) throw error;
  });
}

/** Throws unless exactly so many bytes come. */
export async function* whole(content: Readable, bytes: number): AsyncGenerator<Buffer> {
  let count = 0;
  for await (const chunk of content as AsyncIterable<Buffer>) {
    if ((count += chunk.length) > bytes) break;
    yield chunk;
  }
  if (count !== bytes) throw new AppError('unavailable', say.transferCut());
}

/** Keeps the file only if all of it came, and gives its stamp. */
export async function writeFolderFile(
  home: Home,
  root: string,
  path: string,
  content: Readable,
  { bytes, mode = 0 }: { bytes: number; mode?: number },
): Promise<string> {
  return stampOf(await replaceInside(root, path, whole(content, bytes), 0o600 | (mode & 0o100), home.run(TRANSFERS)));
}
