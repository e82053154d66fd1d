import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../records/row.ts';
import type { Run } from './run.ts';

/** A change of the setting is noticed within this. */
const LONGEST_SLEEP_MS = 10_000;

/** An outside client does the work. The task only lasts until that has been idle for long enough. */
export async function holdForClient({ parts, lease, signal }: Run): Promise<Ending> {
  const since = Date.now();
  for (;;) {
    const minutes = parts.settings.get('tasks.outsideIdleMinutes');
    const left = Math.max(since, lease.lastActiveAt) + minutes * 60_000 - Date.now();
    if (left <= 0)
      return { status: 'stopped', reason: 'idle', detail: `The client sent nothing for ${minutes} minutes.` };
    await sleep(Math.min(left, LONGEST_SLEEP_MS), undefined, { signal });
  }
}
