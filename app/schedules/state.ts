import { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import type { StoreState } from '../contract/schedules.ts';
import { type Database, selectRows, selectValue } from '../storage/database.ts';
import { taskOperation } from '../task-api/operation.ts';
import { say } from './messages.ts';

const MAX_VALUE_BYTES = 64 * 1024;
const MAX_KEYS = 100;

/** Keys with a colon are the server's own, such as a mailbox's cursor. */
const Key = z.string().regex(/^[\w.-]{1,64}$/, 'A key has up to 64 letters, digits, dots, dashes and underscores');
const Entry = z.object({ key: Key, value: z.unknown().optional() });

interface RunState {
  /** What the last run that ended done saved, and never what this run has. */
  load(key: string): unknown;
  /** Takes effect only if this run ends done. */
  save(key: string, value: unknown): void;
}

interface StateScope {
  schedule: string;
  storeId: string;
}

const HERE = 'schedule = :schedule AND storeId = :storeId';

/** What a schedule keeps for each store from one run to the next. */
export class ScheduleState {
  /** For a task's Python. Outside a schedule there is nothing to load, and nothing is kept. */
  readonly operations = [
    taskOperation({
      call: 'loadState',
      input: Entry,
      run: ({ key }, { taskId }) => ({ value: this.of(taskId)?.load(key) }),
    }),
    taskOperation({
      call: 'saveState',
      input: Entry,
      run: ({ key, value }, { taskId }) => {
        this.of(taskId)?.save(key, value);
        return {};
      },
    }),
  ];

  constructor(private readonly database: Database) {}

  /** Undefined for a task that is not a schedule's run. */
  of(task: string): RunState | undefined {
    const sql =
      'SELECT schedule, storeId FROM batch_runs JOIN batches ON id = batch WHERE task = ? AND schedule IS NOT NULL';
    const [scope] = selectRows<StateScope>(this.database, sql, task);
    return scope && { load: (key) => this.load(scope, key), save: (key, value) => this.save(scope, task, key, value) };
  }

  list(schedule: string): StoreState[] {
    const sql = 'SELECT storeId, key, value, savedAt FROM schedule_state WHERE schedule = ? ORDER BY storeId, key';
    const rows = selectRows<StoreState & { value: string }>(this.database, sql, schedule);
    return rows.map((row) => ({ ...row, value: JSON.parse(row.value) }));
  }

  clear(scope: StateScope): void {
    this.startRun(scope);
    this.database.prepare(`DELETE FROM schedule_state WHERE ${HERE}`).run(scope);
  }

  /** Drops what an earlier run saved without succeeding. */
  startRun(scope: StateScope): void {
    this.commitDoneRuns();
    this.database.prepare(`DELETE FROM schedule_drafts WHERE ${HERE}`).run(scope);
  }

  commitDoneRuns(): void {
    const succeeded = "FROM schedule_drafts WHERE (SELECT status FROM tasks WHERE id = task) = 'done'";
    this.database.transaction(() => {
      this.database
        .prepare(`REPLACE INTO schedule_state SELECT schedule, storeId, key, value, ? ${succeeded}`)
        .run(new Date().toISOString());
      this.database.prepare(`DELETE ${succeeded}`).run();
    })();
  }

  private load(scope: StateScope, key: string): unknown {
    const sql = `SELECT value FROM schedule_state WHERE ${HERE} AND key = :key`;
    const json = selectValue<string>(this.database, sql, { ...scope, key });
    return json && JSON.parse(json);
  }

  private save(scope: StateScope, task: string, key: string, given: unknown): void {
    const value = JSON.stringify(given ?? null);
    if (Buffer.byteLength(value) > MAX_VALUE_BYTES) {
      throw new AppError('too_large', say.valueTooLarge({ max: MAX_VALUE_BYTES / 1024 }));
    }
    const values = { ...scope, task, key, value };
    const others = this.database.prepare(
      `SELECT key FROM schedule_state WHERE ${HERE} AND key != :key
       UNION SELECT key FROM schedule_drafts WHERE ${HERE} AND key != :key`,
    );
    if (others.all(values).length >= MAX_KEYS) {
      throw new AppError('too_large', say.tooManyKeys({ max: MAX_KEYS }));
    }
    // An old run that a person continues must not set back what later runs have saved.
    this.database
      .prepare(
        `REPLACE INTO schedule_drafts SELECT :schedule, :storeId, :key, :value, :task WHERE NOT EXISTS (
           SELECT 1 FROM tasks JOIN batch_runs ON task = tasks.id JOIN batches ON batches.id = batch_runs.batch
           WHERE scope = :storeId AND schedule = :schedule AND tasks.seq > (SELECT seq FROM tasks WHERE id = :task))`,
      )
      .run(values);
  }
}
