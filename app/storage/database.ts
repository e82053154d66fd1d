import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { AppError, textOf } from '../contract/errors.ts';
import type { Message } from '../contract/text.ts';
import { hasCode } from '../platform/files.ts';
import { assetPath } from '../platform/paths.ts';
import { say } from './messages.ts';

export type Database = Sqlite.Database;

export const ROOM_MS = 1000;

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, 'SQLITE_FULL', 'SQLITE_IOERR_WRITE', 'SQLITE_IOERR_SHMSIZE', 'ENOSPC', 'EDQUOT');
}

export function selectRows<Row>(database: Database, sql: string, ...values: unknown[]): Row[] {
  return database.prepare<unknown[], Row>(sql).all(...values);
}

/** The first column of each row. */
export function selectValues<Value>(database: Database, sql: string, ...values: unknown[]): Value[] {
  return database
    .prepare<unknown[], Value>(sql)
    .pluck()
    .all(...values);
}

export function selectValue<Value>(database: Database, sql: string, ...values: unknown[]): Value | undefined {
  return database
    .prepare<unknown[], Value>(sql)
    .pluck()
    .get(...values);
}

/** False where no row has the id. */
export function updateRow(database: Database, table: string, id: string, fields: object): boolean {
  const assignments = Object.keys(fields).map((name) => `${name} = :${name}`);
  return database.prepare(`UPDATE ${table} SET ${assignments.join()} WHERE id = ?`).run(id, fields).changes > 0;
}

/** The first row's keys name the columns. */
export function insertRows(database: Database, table: string, rows: object[]): void {
  const names = Object.keys(rows[0] ?? {});
  const insert = database.prepare(`INSERT INTO ${table} (${names.join()}) VALUES (:${names.join(', :')})`);
  for (const row of rows) insert.run(row);
}

/** For one transaction that nobody would ask for again, such as a task's ending. Undefined once `signal` is aborted. */
export async function whenThereIsRoom<T>(signal: AbortSignal, write: () => T): Promise<T | undefined> {
  while (!signal.aborted) {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
    await sleep(ROOM_MS, undefined, { signal }).catch(() => {});
  }
  return undefined;
}

/**
 * A transaction that is on the disk when this returns, even if the power then fails. Others survive only a crash, since
 * waiting for the disk each time would stall the server.
 */
export function durably<T>(database: Database, work: () => T): T {
  const usual = Number(database.pragma('synchronous', { simple: true }));
  database.pragma('synchronous = FULL');
  try {
    return database.transaction(work)();
  } finally {
    database.pragma(`synchronous = ${usual}`);
  }
}

/** Deleted rows stay readable in free pages and in the write-ahead log. This rewrites the file and empties the log. */
export function removeDeletedData(database: Database): void {
  const unfinished = (cause: Message): AppError => new AppError('unavailable', say.tracesStay({ cause }));
  try {
    database.exec('VACUUM');
  } catch (error) {
    throw isDiskFull(error) ? unfinished(say.tooFullToRewrite()) : error;
  }
  if (database.pragma('wal_checkpoint(TRUNCATE)', { simple: true })) {
    throw unfinished(say.beingRead());
  }
}

/** Opens the database and applies, in one transaction, the migrations that it has not had. */
export function openDatabase(path: string, migrationsFolder: string = assetPath('storage/migrations')): Database {
  const migrations = readdirSync(migrationsFolder)
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .sort();
  const database = new Sqlite(path);
  try {
    const version = Number(database.pragma('user_version', { simple: true }));
    if (version > migrations.length) {
      throw new AppError('conflict', say.newerDatabase({ path, version, count: migrations.length }));
    }
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = NORMAL');
    database.pragma('secure_delete = FAST');
    // 2 MB in place of 16: the system caches the file anyway.
    database.pragma('cache_size = -2000');
    database.transaction(() => {
      for (const name of migrations.slice(version)) database.exec(readFileSync(join(migrationsFolder, name), 'utf8'));
      database.pragma(`user_version = ${migrations.length}`);
    })();
    return database;
  } catch (error) {
    database.close();
    if (!hasCode(error, 'SQLITE_NOTADB', 'SQLITE_CORRUPT')) throw error;
    throw new AppError('conflict', say.damagedDatabase({ path, cause: textOf(error) }));
  }
}
