import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { hasCode } from '../platform/files.ts';
import { describeProcess } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';

// Node has no flock, but SQLite's write lock is one: the system drops it when its holder dies, so it cannot go stale.
// Others can still read the file, which names the holder. The holder must not open it in any other way.

export const LOCK_FILE = 'server.lock';

function withLockFile<T>(home: Home, timeout: number, use: (file: Sqlite.Database) => T): T {
  const file = new Sqlite(home.path(LOCK_FILE), { timeout });
  try {
    return use(file);
  } finally {
    if (!file.inTransaction) file.close();
  }
}

function tookLock(file: Sqlite.Database, statements: string): boolean {
  try {
    return file.exec(statements).inTransaction;
  } catch (error) {
    if (hasCode(error, 'SQLITE_BUSY')) return false;
    throw error;
  }
}

function pidIn(file: Sqlite.Database): number {
  return Number(file.pragma('user_version', { simple: true }));
}

/** Makes this process the only one that runs the home, until it calls what is returned. */
export function lockHome(home: Home): () => void {
  return withLockFile(home.create(), 500, (file) => {
    if (tookLock(file, `PRAGMA user_version = ${process.pid}; BEGIN IMMEDIATE`)) {
      if (pidIn(file) === process.pid) return () => void file.close();
      file.exec('ROLLBACK');
    }
    throw new Error(
      `shopmux is already running in ${home.root} (pid ${pidIn(file)}). Stop it first, or set another SHOPMUX_HOME.`,
    );
  });
}

export function lockHolder(home: Home): number | undefined {
  if (!existsSync(home.path(LOCK_FILE))) return undefined;
  return withLockFile(home, 200, (file) => {
    if (!tookLock(file, 'BEGIN IMMEDIATE')) return pidIn(file);
    file.exec('ROLLBACK');
    return undefined;
  });
}

/** The pid of `shopmux worker run`, if that is what holds the home. */
export async function runningWorker(home: Home): Promise<number | undefined> {
  const pid = lockHolder(home);
  const words = pid === undefined ? undefined : (await describeProcess(pid))?.words;
  return words?.includes('worker') ? pid : undefined;
}
