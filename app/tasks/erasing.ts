import { AppError } from '../contract/errors.ts';
import { removeFolder } from '../platform/files.ts';
import type { Parts } from './parts.ts';
import type { TaskRow } from './records/row.ts';
import { withdrawItems } from './waiting.ts';

/** Its line in the history stays, since usage, batches and the ledger refer to it. */
export async function erase(parts: Parts, task: TaskRow): Promise<void> {
  const { records, inbox, home } = parts;
  const rows = [task, ...records.select('WHERE parent = ?', task.id)];
  if (rows.some(({ endedAt }) => !endedAt)) throw new AppError('conflict', 'The task has not ended. Stop it first.');
  if (rows.some(({ id }) => inbox.openFor(id).some(({ kind }) => kind !== 'failure'))) {
    throw new AppError('conflict', 'The task has an approval in the inbox. Decide that first.');
  }
  records.atomically(() => {
    for (const { id } of rows) {
      withdrawItems(parts, id);
      records.erase(id);
    }
  });
  for (const { id } of rows) await removeFolder(home.task(id));
}
