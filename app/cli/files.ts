import { createReadStream, type Stats } from 'node:fs';
import { open, readFile, rm, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { hasCode } from '../platform/files.ts';
import { stream } from './connection.ts';

const MAX_TEXT_BYTES = 1_000_000;

export async function requireFile(path: string, maxBytes = Infinity): Promise<Stats> {
  const info = await stat(path).catch(() => undefined);
  if (!info || info.isDirectory()) throw new Error(`${path} is not a file. Check the path.`);
  if (info.size > maxBytes) throw new Error(`${path} is over the limit of ${maxBytes} bytes.`);
  return info;
}

export async function uploadOne(path: string): Promise<string> {
  await requireFile(path, (await import('../contract/tasks.ts')).MAX_ATTACHMENT_BYTES);
  const answer = await stream('upload', { name: basename(path) }, createReadStream(path));
  return ((await json(answer)) as { id: string }).id;
}

export async function upload(paths: string[] = []): Promise<string[]> {
  for (const path of paths) await requireFile(path);
  const ids: string[] = [];
  for (const path of paths) ids.push(await uploadOne(path));
  return ids;
}

/** Never overwrites a file, and leaves none that holds only part of the download. */
export async function saveNew(download: Readable, file: string, mode?: number): Promise<void> {
  const handle = await open(file, 'wx', mode).catch((error: unknown) => {
    download.destroy();
    throw hasCode(error, 'EEXIST') ? new Error(`${file} exists already. Give another name.`) : error;
  });
  await pipeline(download, handle.createWriteStream()).catch(async (error: unknown) => {
    await rm(file);
    throw error;
  });
}

/** Windows editors add a byte order mark, and PowerShell writes UTF-16. */
export async function readText(path: string): Promise<string> {
  await requireFile(path, MAX_TEXT_BYTES);
  const bytes = await readFile(path);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  }
  if (!text.trim()) throw new Error(`${path} is empty.`);
  return text;
}
