import type { ScheduledRun } from '../alerts/task-alerts.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { Definition, Work } from '../contract/schedules.ts';
import { SHORTEST_ID } from '../storage/ids.ts';
import { announce, type ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';

export interface ScheduleRow extends Definition {
  id: string;
  userId: string;
  /** Null while paused. */
  nextAt: number | null;
  plan: string | null;
  planFor: string | null;
  planTask: string | null;
  createdAt: string;
}

type Stored = Omit<ScheduleRow, 'timing' | 'target' | 'work'> & { timing: string; target: string; work: Buffer };

/** The schedules as they are stored. An admin sees all, and a member their own. */
export class ScheduleRecords {
  constructor(private readonly deps: Pick<ScheduleDeps, 'database' | 'vault' | 'feed'>) {}

  select(clause: string, ...values: unknown[]): ScheduleRow[] {
    return this.deps.database
      .prepare<unknown[], Stored>(`SELECT * FROM schedules ${clause}`)
      .all(...values)
      .map(({ timing, target, work, ...row }) => ({
        ...row,
        timing: JSON.parse(timing),
        target: JSON.parse(target),
        work: this.opened(work),
      }));
  }

  list(caller: Caller): ScheduleRow[] {
    return this.select('WHERE ? OR userId = ? ORDER BY rowid', Number(caller.role === 'admin'), caller.id);
  }

  usesRoutine(name: string): boolean {
    return this.select('').some(({ work }) => work.routine === name);
  }

  /** Undefined for a task that is not a schedule's run. */
  runOf(task: string): ScheduledRun | undefined {
    return this.deps.database
      .prepare<[string], ScheduledRun>(
        `SELECT schedule, name, (
           SELECT earlier.task FROM batches AS past JOIN batch_runs AS earlier ON earlier.batch = past.id
             JOIN tasks ON tasks.id = earlier.task
           WHERE past.schedule = batches.schedule AND past.seq < batches.seq AND earlier.storeId = run.storeId
             AND tasks.status = 'done' ORDER BY past.seq DESC LIMIT 1) AS previous
         FROM batch_runs AS run JOIN batches ON id = batch WHERE task = ? AND schedule IS NOT NULL`,
      )
      .get(task);
  }

  /** By name, by id, or by the id's first eight characters. */
  resolve(caller: Caller, reference: string): ScheduleRow {
    const [row, another] = this.list(caller).filter(
      ({ id, name }) =>
        looseName(name) === looseName(reference) || (reference.length >= SHORTEST_ID && id.startsWith(reference)),
    );
    if (another) throw new AppError('conflict', say.ambiguous({ reference, id: row!.id, id2: another.id }));
    if (row) return row;
    throw new AppError('not_found', say.noSchedule({ reference }));
  }

  insert(row: Omit<ScheduleRow, 'plan' | 'planFor' | 'planTask'>): void {
    const names = Object.keys(row);
    const values = names.map((name) => `:${name}`);
    this.write(`INSERT INTO schedules (${names.join(', ')}) VALUES (${values.join(', ')})`, row);
  }

  update(id: string, fields: Partial<ScheduleRow>): void {
    const assignments = Object.keys(fields).map((name) => `${name} = :${name}`);
    this.write(`UPDATE schedules SET ${assignments.join(', ')} WHERE id = :id`, { ...fields, id });
  }

  remove(id: string): void {
    this.write('DELETE FROM schedules WHERE id = :id', { id });
  }

  /** Empty where the vault's key has changed, so that the schedule can still be edited or removed, and stops no other. */
  private opened(work: Buffer): Work {
    try {
      return JSON.parse(this.deps.vault.open(work));
    } catch {
      return {};
    }
  }

  private write(sql: string, { timing, target, work, ...fields }: Partial<ScheduleRow>): void {
    const { database, vault } = this.deps;
    database.prepare(sql).run({
      ...fields,
      timing: JSON.stringify(timing),
      target: JSON.stringify(target),
      work: work && vault.seal(JSON.stringify(work)),
    });
    announce(this.deps);
  }
}
