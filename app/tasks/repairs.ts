import type { Parts } from './parts.ts';
import type { TaskRow } from './records/row.ts';

/** The tasks of this one's batch that an agent has taken over, after the same version failed. */
export function takeOversBeside({ records }: Parts, { batch, job }: TaskRow): TaskRow[] {
  const rows = records.select("WHERE batch = ? AND kind = 'agent'", batch);
  return rows.filter((row) => row.job.routine?.version === job.routine?.version);
}

/** In a batch, a routine that has failed waits while an agent mends it, and until an admin has decided on the repair. */
export function awaitsRepair(parts: Parts, row: TaskRow): boolean {
  const { versions } = parts.routines;
  const { routine } = row.job;
  if (row.kind !== 'routine' || !row.batch || !routine?.failure || routine.wrote) return false;
  if (versions.newest(routine.name, 'accepted')?.version !== routine.version) return false;
  const isOffered = versions.newest(routine.name, 'proposed')?.source === 'repair';
  return isOffered || takeOversBeside(parts, row).some(({ endedAt }) => !endedAt);
}
