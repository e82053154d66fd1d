import { shown } from '../contract/text.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { TaskRow } from '../task-records/row.ts';
import { sayOfCost } from './messages.ts';

const EARLIER_TASKS_READ = 100;

/** Two goals are one job if only their dates, capitals, spaces and punctuation differ. */
function jobOf({ goal }: TaskRow): string {
  return shown(goal)
    .toLowerCase()
    .replace(/\d{4}-\d\d(-\d\d)?|\d\d?[./]\d\d?[./]\d{2,4}|(\d{4}\s*年\s*)?\d+\s*月(\s*\d+\s*[日号])?/g, '')
    .replace(/[\s\p{P}]/gu, '');
}

function isOrdinaryJob({ kind, parent, job }: TaskRow): boolean {
  return kind === 'agent' && !parent && !job.routine && !job.distils && !job.applies && !job.planOnly;
}

/** For a task that is ending done. Says nothing once a routine has been made from the job. */
export function offerRoutine(records: TaskRecords, row: TaskRow): void {
  if (!row.storeId || !isOrdinaryJob(row) || records.events(row.id, 'result').length > 1) return;
  const earlier = records.select(
    "WHERE scope = ? AND status = 'done' AND kind = 'agent' ORDER BY seq DESC LIMIT ?",
    row.scope,
    EARLIER_TASKS_READ,
  );
  const job = jobOf(row);
  const same = earlier.filter((each) => isOrdinaryJob(each) && jobOf(each) === job).map(({ id }) => id);
  if (!same.length || earlier.some((each) => same.includes(each.job.distils?.source ?? ''))) return;
  const text = sayOfCost.routineOffer({ count: same.length + 1, task: row.id.slice(0, 8) });
  records.addEvent(row.id, { type: 'notice', level: 'info', text });
}
