import { type Batch, RunStatus, type StoreRun } from '../contract/schedules.ts';
import { oneLine } from '../platform/text.ts';

const STORES_NAMED = 20;
const CAUSE_CHARACTERS = 200;
const WORST_FIRST: RunStatus[] = ['failed', 'partial', 'waiting', 'stopped', 'skipped'];

export function statusOf({
  queued,
  running,
  waiting,
  done,
  partial,
  failed,
  stopped,
}: Batch['counts']): Batch['status'] {
  if (queued || running) return 'running';
  if (waiting) return 'waiting';
  if (partial || (done && (failed || stopped))) return 'partial';
  if (failed) return 'failed';
  if (stopped) return 'stopped';
  return done ? 'done' : 'skipped';
}

/** Python ends a traceback with its cause. */
function causeOf({ detail, reason, result }: StoreRun): string {
  const text = reason === 'script_error' ? detail?.trim().split('\n').at(-1) : detail;
  return oneLine(text ?? reason ?? result ?? '', CAUSE_CHARACTERS);
}

export function summaryOf({ name, counts, problem }: Batch, runs: StoreRun[], asks: number): string {
  if (problem) return `${name} did not run. ${problem}`;
  const others = RunStatus.options.filter((status) => status !== 'done' && counts[status]);
  const tally = [`${counts.done} of ${runs.length} done`, ...others.map((status) => `${counts[status]} ${status}`)];
  const named = WORST_FIRST.flatMap((status) => runs.filter((run) => run.status === status));
  const lines = named
    .slice(0, STORES_NAMED)
    .map((run) => [run.storeName, run.status, causeOf(run)].filter(Boolean).join(': '));
  if (named.length > STORES_NAMED) lines.push(`And ${named.length - STORES_NAMED} more.`);
  if (asks) lines.push(`Waiting for a person’s decision: ${asks}.`);
  return [`${name}: ${tally.join(', ')}.`, ...lines].join('\n');
}
