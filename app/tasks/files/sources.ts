import { relative, resolve } from 'node:path';
import { sha256Of } from '../../platform/files.ts';
import { openInside } from '../../platform/workspace.ts';
import type { Parts } from '../parts.ts';

/** A file as it came into the workspace from a person or from the browser. Its name counts too: it can state a period. */
export interface Source {
  /** Relative to the workspace. */
  path: string;
  sha256: string;
}

export function recordSource(
  { database }: Parts,
  taskId: string,
  { path, sha256 }: Source,
  how: 'attached' | 'downloaded',
): void {
  database
    .prepare('REPLACE INTO task_sources VALUES (?, ?, ?, ?)')
    .run(taskId, path, sha256, Number(how === 'attached'));
}

export function forgetDownloads({ database }: Parts, taskId: string): void {
  database.prepare('DELETE FROM task_sources WHERE taskId = ? AND NOT attached').run(taskId);
}

export async function isSource({ database, home }: Parts, taskId: string, path: string): Promise<boolean> {
  const workspace = home.workspace(taskId);
  const file = await openInside(workspace, path).catch(() => undefined);
  if (!file) return false;
  const values = [taskId, relative(workspace, resolve(workspace, path)), await sha256Of(file.createReadStream())];
  return (
    database.prepare('SELECT 1 FROM task_sources WHERE taskId = ? AND path = ? AND sha256 = ?').get(values) !==
    undefined
  );
}
