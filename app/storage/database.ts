import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { AppError } from '../contract/errors.ts';
import { assetPath } from '../platform/paths.ts';

export type Database = Sqlite.Database;

/** Opens the database and applies, in one transaction, the migrations that it has not had. */
export function openDatabase(path: string, migrationsFolder: string = assetPath('storage/migrations')): Database {
  const migrations = readdirSync(migrationsFolder)
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .sort();
  const database = new Sqlite(path);
  try {
    const version = Number(database.pragma('user_version', { simple: true }));
    if (version > migrations.length) {
      throw new AppError(
        'conflict',
        `${path} was written by a newer shopmux (format ${version}; this one reads up to ${migrations.length}). ` +
          'It is untouched. Install the newer version, or restore a backup made with this one.',
      );
    }
    database.pragma('journal_mode = WAL');
    database.pragma('secure_delete = FAST');
    database.transaction(() => {
      for (const name of migrations.slice(version)) database.exec(readFileSync(join(migrationsFolder, name), 'utf8'));
      database.pragma(`user_version = ${migrations.length}`);
    })();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
