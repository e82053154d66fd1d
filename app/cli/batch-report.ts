import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../contract/client.ts';
import type { InboxItem } from '../contract/inbox.ts';
import type { BatchDetail } from '../contract/schedules.ts';
import { oneLine } from '../platform/text.ts';
import { columns, note, print } from './io.ts';

export const WAIT_FOR_BATCH = ['--wait', 'show progress, and exit 0 only if the batch ends done'] as const;
const POLL_MS = 500;

function askOf({ id, kind, storeName, summary }: InboxItem): string {
  return `${storeName}: ${summary}\n  \`shopmux inbox ${kind === 'question' ? 'answer' : 'approve'} ${id.slice(0, 8)}\``;
}

function describe({ id, status, runs, inbox, summary, counts }: BatchDetail): string {
  const short = id.slice(0, 8);
  const rows = runs.map((run) => [
    run.storeName,
    run.status,
    run.task?.slice(0, 8) ?? '',
    oneLine(run.result ?? '', 70),
  ]);
  return [
    `Batch ${id}: ${status}`,
    columns(['STORE', 'STATUS', 'TASK', 'RESULT'], rows, ''),
    summary,
    inbox.length > 0 && `Waiting for you:\n${inbox.map(askOf).join('\n')}`,
    counts.failed + counts.partial > 0 && `\`shopmux batch retry ${short}\` runs the failures again.`,
    counts.done > 0 && `\`shopmux batch sheet ${short} FILE.xlsx\` saves the combined spreadsheet.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Prints the batch; with `wait`, once it has ended, showing meanwhile each store's news. */
export async function reportBatch(client: Client, batch: BatchDetail, wait: boolean | undefined): Promise<void> {
  const told = new Set<string>();
  while (wait && !batch.endedAt) {
    await sleep(POLL_MS);
    batch = await client.getBatch({ id: batch.id });
    const news = batch.runs.flatMap(({ storeName, status }) => (status === 'queued' ? [] : `${storeName}: ${status}`));
    for (const line of [...news, ...batch.inbox.map(askOf)]) if (told.size < told.add(line).size) note(line);
  }
  print(batch, describe(batch));
  if (!wait || batch.status === 'done') return;
  note(`The batch ended ${batch.status}.`);
  process.exitCode = 1;
}
