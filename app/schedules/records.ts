import type { ScheduledRun } from '../alerts/task-alerts.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { Definition, HeldBatch, Work } from '../contract/schedules.ts';
import { SHORTEST_ID } from '../storage/ids.ts';
import { AS_JSON, AS_TEXT, asSealedJson, type Codec, SqlTable } from '../storage/sql-table.ts';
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

/** Empty where the vault's key has changed, so that the schedule can still be edited or removed, and stops no other. */
function orEmpty(codec: Codec): Codec {
  const decode = (sealed: unknown): unknown => {
    try {
      return codec.decode(sealed);
    } catch {
      return {};
    }
  };
  return { ...codec, decode };
}

/** The schedules as they are stored. An admin sees all, and a member their own. */
export class ScheduleRecords extends SqlTable<ScheduleRow> {
  constructor(deps: Pick<ScheduleDeps, 'database' | 'vault' | 'feed'>) {
    const codecs = { timing: AS_JSON, target: AS_JSON, work: orEmpty(asSealedJson(deps.vault)) };
    super(deps.database, 'schedules', { codecs, changed: () => announce(deps) });
  }

  list(caller: Caller): ScheduleRow[] {
    return this.select('WHERE ? OR userId = ? ORDER BY rowid', Number(caller.role === 'admin'), caller.id);
  }

  usesRoutine(name: string): boolean {
    return this.select('').some(({ work }) => work.routine === name);
  }

  /** Undefined for a task that is not a schedule's run. */
  runOf(task: string): ScheduledRun | undefined {
    return this.database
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
}

export interface BatchRow extends Omit<HeldBatch, 'status' | 'counts'> {
  seq: number;
  userId: string;
}

/** What every task of a batch is given, a retry too. */
export interface BatchJob {
  work: Work;
  approvedPlan?: string;
  /** What a routine's "last week" counts from. */
  asOf?: { at: string; zone: string };
}

export class BatchRecords extends SqlTable<BatchRow, { assignment: BatchJob }> {
  constructor(deps: Pick<ScheduleDeps, 'database' | 'vault' | 'feed'>) {
    super(deps.database, 'batches', {
      columns: 'seq, id, name, schedule, dueAt, userId, startedBy, problem, createdAt, endedAt',
      codecs: { name: AS_TEXT, problem: AS_TEXT, assignment: asSealedJson(deps.vault) },
      changed: () => announce(deps),
    });
  }
}
