import { join } from 'node:path';
import { type Caller, mayUse } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { HeldInboxItem } from '../contract/inbox.ts';
import { statusName } from '../contract/messages.ts';
import { type HeldBatch, type HeldBatchDetail, RunStatus, type HeldStoreRun } from '../contract/schedules.ts';
import { unpack } from '../contract/stored-text.ts';
import { parseSubject } from '../contract/subjects.ts';
import { cut, lines, shown, type Text, worded } from '../contract/text.ts';
import { oneLine } from '../platform/text.ts';
import { findById } from '../storage/ids.ts';
import { listed } from '../tables/grid.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { BatchRecords, BatchRow } from './records.ts';

const STORES_NAMED = 20;
const CAUSE_CHARACTERS = 200;
const WORST_FIRST: RunStatus[] = ['failed', 'partial', 'waiting', 'stopped', 'skipped'];

function statusOf(counts: HeldBatch['counts']): HeldBatch['status'] {
  const { queued, running, waiting, done, partial, failed, stopped } = counts;
  if (queued || running) return 'running';
  if (waiting) return 'waiting';
  if (partial || (done && (failed || stopped))) return 'partial';
  if (failed) return 'failed';
  if (stopped) return 'stopped';
  return done ? 'done' : 'skipped';
}

/** Programs are given Python's traceback, which ends with its cause. */
function causeOf({ detail, reason, result }: HeldStoreRun): Text {
  return worded((reader) => {
    const text = shown(detail ?? (reader === 'program' ? reason : null) ?? result ?? '', reader).trim();
    return oneLine(reason === 'script_error' ? text.split('\n').at(-1)! : text, CAUSE_CHARACTERS);
  });
}

function lineOf(run: HeldStoreRun): Text {
  const [about, cause] = [{ store: run.storeName, status: statusName[run.status]() }, causeOf(run)];
  return shown(cause) ? say.ofStoreBecause({ ...about, cause }) : say.ofStore(about);
}

function summaryOf({ name, counts, problem }: HeldBatch, runs: HeldStoreRun[], asks: number): Text {
  if (problem) return say.didNotRun({ name, problem });
  const others = RunStatus.options.filter((status) => status !== 'done' && counts[status]);
  const tally = [
    say.doneOf({ done: counts.done, count: runs.length }),
    ...others.map((status) => say.counted({ count: counts[status], status: statusName[status]() })),
  ];
  const named = WORST_FIRST.flatMap((status) => runs.filter((run) => run.status === status));
  const erased = runs.filter((run) => run.erased).map(({ storeName }) => storeName);
  return lines([
    say.tally({ name, tally }),
    ...named.slice(0, STORES_NAMED).map(lineOf),
    named.length > STORES_NAMED && say.andMore({ count: named.length - STORES_NAMED }),
    erased.length > 0 && say.erased({ erased: listed(erased, STORES_NAMED) }),
    asks > 0 && say.waitingForPerson({ asks }),
  ]);
}

/** Each store's run, with the status of its task if it has one. */
export const RUNS = `(SELECT run.rowid AS position, run.batch, run.storeId, run.store, run.attempt, run.task,
    coalesce(tasks.status, run.status) AS status, coalesce(tasks.detail, run.detail) AS detail, reason, result, files,
    job, kind, modelCalls, iif(unpricedCalls, NULL, round(coalesce(costUsd, 0), 8)) AS costUsd
  FROM batch_runs AS run LEFT JOIN tasks ON tasks.id = run.task)`;
export const UNENDED = "status IN ('queued', 'running', 'waiting')";

type StoredRun = Record<'detail' | 'result', string | null> & { files: string; erased: number | null };

const RESULT_CHARACTERS = 2000;
const WITHHELD = { task: null, reason: null, detail: say.storeNotYours(), result: null, files: [] };

/** What callers may read of batches: an admin all, and a member their own. */
export class BatchViews {
  constructor(
    private readonly deps: Pick<ScheduleDeps, 'database' | 'home' | 'stores' | 'tasks' | 'approvals'>,
    readonly records: BatchRecords,
  ) {}

  /** By id, or by its first eight characters. */
  row(caller: Caller, id: string): BatchRow {
    const row = findById(id, (...query) => this.records.select(...query));
    if (row && (caller.role === 'admin' || row.userId === caller.id)) return row;
    throw new AppError('not_found', say.noBatch({ id }));
  }

  list(
    caller: Caller,
    { schedule, before, limit }: { schedule?: string; before?: string; limit: number },
  ): HeldBatch[] {
    const conditions = ['seq < :seq', schedule && 'schedule = :schedule', caller.role !== 'admin' && 'userId = :user'];
    const seq = before ? this.row(caller, before).seq : Number.MAX_SAFE_INTEGER;
    const clause = `WHERE ${conditions.filter(Boolean).join(' AND ')} ORDER BY seq DESC LIMIT :limit`;
    return this.records.select(clause, { seq, schedule, user: caller.id, limit }).map((row) => this.present(row));
  }

  detail(caller: Caller, id: string): HeldBatchDetail {
    const batch = this.present(this.row(caller, id));
    const runs = this.runs(batch.id).map((run) => (mayUse(caller, run.storeId) ? run : { ...run, ...WITHHELD }));
    const inbox = this.inboxOf(caller, runs);
    return { ...batch, runs, inbox, summary: summaryOf(batch, runs, inbox.length) };
  }

  /** By task: when its routine last stopped, and whether it then ran again or an agent took over. */
  routineStops(batch: string): Map<string, { at: number; ranAgain: boolean }> {
    const stops = this.deps.database.prepare<[string], { task: string; at: number; kind: string }>(
      `SELECT task, job ->> '$.routineStoppedAt' AS at, kind FROM ${RUNS} WHERE batch = ? AND at IS NOT NULL`,
    );
    return new Map(stops.all(batch).map(({ task, at, kind }) => [task, { at, ranAgain: kind === 'routine' }]));
  }

  runs(batch: string): HeldStoreRun[] {
    const { database, stores, home } = this.deps;
    const names = new Map(stores.list().map(({ id, name }) => [id, name]));
    return database
      .prepare<[string], Omit<HeldStoreRun, keyof StoredRun | 'storeName'> & StoredRun>(
        `SELECT storeId, store, task, attempt, status, reason, detail, result,
           coalesce(files, '[]') AS files, coalesce(modelCalls, 0) AS modelCalls, costUsd, job ->> '$.erased' AS erased
         FROM ${RUNS} WHERE batch = ? ORDER BY position`,
      )
      .all(batch)
      .map((run) => ({
        ...run,
        detail: unpack(run.detail),
        result: run.result && cut(unpack(run.result), RESULT_CHARACTERS),
        erased: Boolean(run.erased),
        storeName: names.get(run.storeId) ?? run.store,
        files: JSON.parse(run.files).map((path: string) => join(home.workspace(run.task!), path)),
      }));
  }

  /** A repair that stores wait for belongs to the routine, and to no task. */
  private inboxOf(caller: Caller, runs: HeldStoreRun[]): HeldInboxItem[] {
    const { tasks, approvals } = this.deps;
    const own = new Set(runs.map(({ task }) => task));
    const waiter = runs.find(({ reason }) => reason === 'repair')?.task;
    const repair = waiter && tasks.get(caller, waiter).routine?.name;
    return approvals.list(caller).filter(({ task, kind, subject }) => {
      const about = parseSubject(subject);
      return task ? own.has(task) && kind !== 'failure' : about?.type === 'routine' && about.id === repair;
    });
  }

  private present({ seq: _seq, userId: _userId, ...row }: BatchRow): HeldBatch {
    const counted = this.deps.database
      .prepare<[string], [RunStatus, number]>(`SELECT status, count(*) FROM ${RUNS} WHERE batch = ? GROUP BY status`)
      .raw()
      .all(row.id);
    const counts = Object.fromEntries([...RunStatus.options.map((status) => [status, 0]), ...counted]);
    return { ...row, status: row.problem ? 'failed' : statusOf(counts), counts };
  }
}
