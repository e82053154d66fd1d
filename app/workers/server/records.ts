import { randomUUID } from 'node:crypto';
import type { Statement } from 'better-sqlite3';
import { digestOf, randomSecret } from '../../auth/credentials.ts';
import { AppError } from '../../contract/errors.ts';
import { looseName } from '../../contract/names.ts';
import type { Database } from '../../storage/database.ts';
import { say } from '../messages.ts';

export interface WorkerRecord {
  id: string;
  name: string;
  lastSeenAt: string | null;
}

/** The workers, and which store is on which. Only a digest of a token is kept. */
export class WorkerRecords {
  /** Prepared once, since the queue asks it of every task. */
  private readonly byStore: Statement<[string | null], WorkerRecord>;

  constructor(private readonly database: Database) {
    this.byStore = database.prepare(
      'SELECT id, name, lastSeenAt FROM workers JOIN store_workers ON workerId = id WHERE storeId = ?',
    );
  }

  list(): WorkerRecord[] {
    return this.select('ORDER BY rowid');
  }

  resolve(reference: string): WorkerRecord {
    const [worker] = this.select('WHERE id = ? OR nameKey = ?', reference, looseName(reference));
    if (!worker) throw new AppError('not_found', say.noWorker({ name: reference }));
    return worker;
  }

  withToken(token: string): WorkerRecord | undefined {
    return this.select('WHERE tokenDigest = ?', digestOf(token))[0];
  }

  ofStore(storeId: string | null): WorkerRecord | undefined {
    return this.byStore.get(storeId);
  }

  storesOf(workerId: string): string[] {
    return this.database
      .prepare<[string], string>('SELECT storeId FROM store_workers WHERE workerId = ?')
      .pluck()
      .all(workerId);
  }

  /** A worker whose token has ended gets a new one, and keeps its stores. */
  add(name: string): { name: string; token: string } {
    const token = `smw_${randomSecret()}`;
    const { changes } = this.database
      .prepare(
        `INSERT INTO workers (id, name, nameKey, tokenDigest) VALUES (?, ?, ?, ?)
         ON CONFLICT (nameKey) DO UPDATE SET tokenDigest = excluded.tokenDigest WHERE tokenDigest = id`,
      )
      .run(randomUUID(), name, looseName(name), digestOf(token));
    if (!changes) throw new AppError('conflict', say.nameTaken({ name }));
    return { name, token };
  }

  /** An id is unique, and is no token's digest. */
  endTokens(): void {
    this.database.exec('UPDATE workers SET tokenDigest = id');
  }

  remove(id: string): void {
    this.database.prepare('DELETE FROM workers WHERE id = ?').run(id);
  }

  place(storeId: string, workerId: string | undefined): void {
    if (workerId) this.database.prepare('INSERT OR REPLACE INTO store_workers VALUES (?, ?)').run(storeId, workerId);
    else this.database.prepare('DELETE FROM store_workers WHERE storeId = ?').run(storeId);
  }

  seen(id: string): void {
    this.database.prepare('UPDATE workers SET lastSeenAt = ? WHERE id = ?').run(new Date().toISOString(), id);
  }

  nextFence(id: string): number {
    return this.database
      .prepare<[string], number>('UPDATE workers SET fence = fence + 1 WHERE id = ? RETURNING fence')
      .pluck()
      .get(id)!;
  }

  private select(clause: string, ...values: string[]): WorkerRecord[] {
    return this.database
      .prepare<string[], WorkerRecord>(`SELECT id, name, lastSeenAt FROM workers ${clause}`)
      .all(...values);
  }
}
