import { join } from 'node:path';
import type { z } from 'zod';
import type { Caller } from '../../contract/auth.ts';
import { AppError } from '../../contract/errors.ts';
import type { TaskEvent } from '../../contract/events.ts';
import { type Overview, Task, type taskOperations } from '../../contract/tasks.ts';
import { findById } from '../../storage/ids.ts';
import type { Parts } from '../parts.ts';
import { maySee, scopesOf, type TaskRow } from './row.ts';
import { searchQuery } from './search.ts';

type Input<K extends keyof typeof taskOperations> = z.output<(typeof taskOperations)[K]['input']>;

/** What callers may read of tasks. Each query walks an index from the newest row, and stops at the page's end. */
export class Views {
  constructor(private readonly parts: Parts) {}

  /** By id, or by its first eight characters. A task that the caller may not see is reported as missing. */
  row(caller: Caller, id: string): TaskRow {
    const row = findById(id, (...query) => this.parts.records.select(...query));
    if (row && maySee(caller, row)) return row;
    throw new AppError('not_found', `There is no task ${id}. \`shopmux task list\` shows yours.`);
  }

  present(row: TaskRow): Task {
    const workspace = this.parts.home.workspace(row.id);
    // The contract drops the columns that are not for callers.
    return Task.parse({
      ...row,
      store: row.storeSlug,
      storeName: this.storeNameOf(row),
      routine: row.job.routine ?? null,
      autonomy: row.job.autonomy ?? null,
      files: row.files.map((path) => join(workspace, path)),
      tokens: { input: row.inputTokens, output: row.outputTokens },
      costUsd: row.unpricedCalls ? null : Number(row.costUsd.toFixed(8)),
    });
  }

  storeNameOf({ storeId, storeSlug }: TaskRow): string | null {
    return (storeId && this.parts.stores.find(storeId)?.name) ?? storeSlug;
  }

  list(caller: Caller, { store, status, parent, search, before, limit }: Input<'listTasks'>): Task[] {
    const scopes = store ? [this.parts.stores.resolve(caller, store).id] : scopesOf(caller);
    const query = search && searchQuery(search, scopes, status);
    const order = query ? 'task_search.rowid' : 'seq';
    const conditions = [
      `${order} < :before`,
      query && 'task_search MATCH :query',
      status && 'status = :status',
      parent && 'parent = :parent',
      scopes &&
        (scopes.length === 1 ? "scope = :scopes ->> '$[0]'" : 'scope IN (SELECT value FROM json_each(:scopes))'),
      scopes &&
        `(storeId IS NOT NULL OR NOT EXISTS (SELECT 1 FROM json_each(job, '$.stores')
          WHERE value NOT IN (SELECT value FROM json_each(:scopes))))`,
    ];
    const index = parent ? 'tasks_by_parent' : scopes && (status ? 'tasks_by_scope_and_status' : 'tasks_by_scope');
    const source = query
      ? 'task_search CROSS JOIN tasks ON seq = task_search.rowid'
      : `tasks ${index ? `INDEXED BY ${index}` : ''}`;
    const page = `SELECT seq FROM ${source} WHERE ${conditions.filter(Boolean).join(' AND ')} ORDER BY ${order} DESC LIMIT :limit`;
    const rows = this.parts.records.select(`WHERE seq IN (${page}) ORDER BY seq DESC`, {
      before: BigInt(before ? this.row(caller, before).seq : Number.MAX_SAFE_INTEGER),
      parent: parent && this.row(caller, parent).id,
      scopes: JSON.stringify(scopes),
      query,
      status,
      limit,
    });
    return rows.map((row) => this.present(row));
  }

  events(caller: Caller, { id, after, before = Number.MAX_SAFE_INTEGER, limit }: Input<'listEvents'>): TaskEvent[] {
    const rows = this.parts.database
      .prepare<unknown[], { id: number; at: string; body: string }>(
        `SELECT id, at, body FROM task_events WHERE taskId = ? AND id > ? AND id < ?
         ORDER BY id ${after === undefined ? 'DESC' : ''} LIMIT ?`,
      )
      .all(this.row(caller, id).id, after ?? 0, before, limit);
    return rows.map((row) => ({ ...row, body: JSON.parse(row.body) })).sort((a, b) => a.id - b.id);
  }

  overview(caller: Caller, dayCount: number): Overview {
    const { records, settings } = this.parts;
    const usage = records.usage.overview(dayCount, scopesOf(caller));
    return { ...usage, dailyCapUsd: settings.get('spend.dailyCapUsd') };
  }
}
