import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { link, mkdir, rm } from 'node:fs/promises';
import { relative } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Zip, ZipDeflate } from 'fflate';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { MAX_ATTACHMENT_BYTES, type TaskFile } from '../contract/tasks.ts';
import { sha256Of } from '../platform/files.ts';
import { listInside, openInside, safeFileName, saveInside } from '../platform/workspace.ts';
import type { Home } from '../storage/home.ts';
import { say } from './messages.ts';
import type { AttachedFile, Job } from './row.ts';

const ATTACHMENTS = 'attachments';
const HELD_MS = 24 * 3600_000;
const MAX_HELD_PER_USER = 100;

export interface Attachment {
  id: string;
  name: string;
  /** Where its bytes are now, out of any task's reach. */
  path: string;
}

export async function filesOf(workspace: string): Promise<TaskFile[]> {
  return (await listInside(workspace)).map((file) => ({ ...file, attached: file.path.startsWith(`${ATTACHMENTS}/`) }));
}

export async function outputsOf(workspace: string): Promise<string[]> {
  return (await filesOf(workspace)).filter(({ attached }) => !attached).map(({ path }) => path);
}

/** Copies them into the workspace. */
export async function attach(workspace: string, attachments: Attachment[]): Promise<AttachedFile[]> {
  await mkdir(workspace, { recursive: true, mode: 0o700 });
  const files: AttachedFile[] = [];
  for (const { name, path } of attachments) {
    const saved = await saveInside(workspace, ATTACHMENTS, name, createReadStream(path));
    files.push({ path: relative(workspace, saved), sha256: await sha256Of(path) });
  }
  return files;
}

export async function keepOriginals(home: Home, taskId: string, attachments: Attachment[]): Promise<void> {
  for (const { id, path } of attachments) {
    await mkdir(home.task(taskId, ATTACHMENTS), { recursive: true });
    await link(path, home.task(taskId, ATTACHMENTS, id));
  }
}

export function originalsOf(home: Home, taskId: string, job: Job): Attachment[] {
  return job.attachments.map((each) => ({ ...each, path: home.task(taskId, ATTACHMENTS, each.id) }));
}

/** Files that have been sent, and that no task sees until their message is. */
export class HeldUploads {
  private readonly held = new Map<string, Attachment & { userId: string; at: number }>();

  constructor(private readonly home: Home) {
    rmSync(home.run('uploads'), { recursive: true, force: true });
  }

  async hold(caller: Caller, name: string, content: Readable): Promise<string> {
    const all = [...this.held.values()];
    const surplus = all.filter(({ userId }) => userId === caller.id).slice(0, -MAX_HELD_PER_USER);
    await this.drop([...surplus, ...all.filter(({ at }) => at < Date.now() - HELD_MS)]);

    const id = randomUUID();
    const path = this.home.run('uploads', id);
    await mkdir(this.home.run('uploads'), { recursive: true, mode: 0o700 });
    try {
      await pipeline(limited(name, content), createWriteStream(path, { mode: 0o600 }));
    } catch (error) {
      await rm(path, { force: true });
      throw error;
    }
    this.held.set(id, { id, name, path, userId: caller.id, at: Date.now() });
    return id;
  }

  /** The uploads stay held if `use` fails, so that the message can be sent again. */
  async take<T>(caller: Caller, ids: string[], use: (attachments: Attachment[]) => Promise<T>): Promise<T> {
    const attachments = [...new Set(ids)].map((id) => {
      const upload = this.held.get(id);
      if (upload?.userId === caller.id) return upload;
      throw new AppError('not_found', say.attachmentGone());
    });
    const value = await use(attachments);
    await this.drop(attachments);
    return value;
  }

  private async drop(attachments: Attachment[]): Promise<void> {
    for (const { id, path } of attachments) {
      this.held.delete(id);
      await rm(path, { force: true });
    }
  }
}

export function tooLarge(name: string): AppError {
  return new AppError('too_large', say.attachmentTooLarge({ name, max: MAX_ATTACHMENT_BYTES / 2 ** 20 }));
}

async function* limited(name: string, content: Readable): AsyncGenerator<Buffer> {
  let bytes = 0;
  // The request must outlive a refusal, which is sent on its connection.
  for await (const chunk of content.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_ATTACHMENT_BYTES) throw tooLarge(name);
    yield chunk;
  }
}

/** The zip format's own limit, less room for its headers. */
const MAX_BYTES = 4_000_000_000;

async function* zipped(workspace: string, paths: string[]): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const path of paths) {
    // A backslash is an ordinary character here, and a way out of the folder on Windows.
    const entry = new ZipDeflate(path.split('/').map(safeFileName).join('/'), { level: 1 });
    zip.add(entry);
    for await (const chunk of (await openInside(workspace, path)).createReadStream()) {
      entry.push(chunk);
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** The task's output files as a zip, made while it is read. */
export async function zipOutputs(workspace: string): Promise<AsyncIterable<Uint8Array>> {
  const files = (await filesOf(workspace)).filter(({ attached }) => !attached);
  if (files.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_BYTES) throw new AppError('too_large', say.zipTooLarge());
  return zipped(
    workspace,
    files.map(({ path }) => path),
  );
}
