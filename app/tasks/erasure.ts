import type { Approvals } from '../approvals/approvals.ts';
import type { Artifacts } from '../artifacts/artifacts.ts';
import { Action } from '../contract/actions.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { removeFolder } from '../platform/files.ts';
import { type Database, removeDeletedData } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { ERASED, type TaskRow } from '../task-records/row.ts';
import { compactSearchIndex } from '../task-records/search.ts';
import { say, sayOfErasure } from './messages.ts';

export interface ErasureDeps {
  home: Home;
  database: Database;
  records: TaskRecords;
  approvals: Approvals;
  artifacts: Artifacts;
}

const ERASED_ACTION = Action.parse({
  kind: 'consequential',
  key: '',
  summary: ERASED,
  page: '',
  account: null,
  marketplace: null,
  values: [],
  files: [],
  request: null,
  scripted: false,
  follows: null,
});

/** A batch that was given no name has the start of its goal for one. */
const IS_BATCH_ERASED = "NOT EXISTS (SELECT 1 FROM tasks WHERE batch = :batch AND job ->> '$.erased' IS NULL)";

/** Where other parts hold a task's words. An unused card loses its key, since nobody can now see what it approves. */
const COPIES = [
  "UPDATE cards SET action = :action, note = NULL, picture = NULL, key = iif(usedAt IS NULL, '', key) WHERE taskId = :id",
  "UPDATE change_rows SET reason = '' WHERE setId IN (SELECT id FROM change_sets WHERE proposedIn = :id)",
  'UPDATE change_sets SET title = :erased WHERE proposedIn = :id',
  `UPDATE batches SET name = :erased WHERE id = :batch AND ${IS_BATCH_ERASED}`,
  `UPDATE inbox SET title = :erased WHERE subject = 'batch:' || :batch AND ${IS_BATCH_ERASED}`,
  "UPDATE inbox SET text = '' WHERE subject = 'batch:' || :batch",
  'DELETE FROM chat_queue WHERE instr(notice, :id) OR instr(notice, :batch)',
  'DELETE FROM alerts WHERE task = :id',
  'DELETE FROM history_sources WHERE taskId = :id AND problem IS NOT NULL',
  'UPDATE history_sources SET name = kind WHERE taskId = :id',
  'DELETE FROM schedule_drafts WHERE task = :id',
];

/**
 * With the tasks that were given its words: its sub-tasks, those that wrote a routine from it, and those that applied,
 * undid or retried its change sets.
 */
function withDerived(records: TaskRecords, task: TaskRow): TaskRow[] {
  const derived = records.select(
    `WHERE id != :id AND (parent = :id OR job ->> '$.distils.source' = :id OR job ->> '$.applies' IN (
       SELECT other.id FROM change_sets AS own JOIN change_sets AS other ON own.id IN (other.id, other.undoes, other.retries)
       WHERE own.proposedIn = :id))`,
    { id: task.id },
  );
  return [task, ...derived.flatMap((each) => withDerived(records, each))];
}

/** The task's line in the history stays, since usage, batches and the ledger refer to it. */
export async function eraseTask(deps: ErasureDeps, caller: Caller, reference: string): Promise<void> {
  const { home, database, records, approvals, artifacts } = deps;
  const task = records.resolve(caller, reference);
  const { parent } = task;
  if (parent && !records.get(parent).job.erased) throw new AppError('conflict', sayOfErasure.hasParent({ parent }));
  const rows = withDerived(records, task);
  if (rows.some(({ endedAt }) => !endedAt)) throw new AppError('conflict', say.stopBeforeErasing());
  if (rows.some(({ id }) => approvals.awaitedBy(id))) throw new AppError('conflict', say.decideBeforeErasing());
  records.atomically(() => {
    for (const { id, batch } of rows) {
      approvals.withdraw(id);
      approvals.items.erase(id);
      artifacts.erase(id);
      records.erase(id);
      for (const statement of COPIES)
        database.prepare(statement).run({ id, batch, erased: ERASED, action: JSON.stringify(ERASED_ACTION) });
    }
    compactSearchIndex(database);
  });
  for (const { id } of rows) await removeFolder(home.task(id));
  removeDeletedData(database);
}
