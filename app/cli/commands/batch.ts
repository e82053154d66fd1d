import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type Batch, INCOMPLETE_STORES_HEADER } from '../../contract/schedules.ts';
import { oneLine } from '../../platform/text.ts';
import { type JobOptions, reportBatch, targetOf, WAIT_FOR_BATCH, withJobOptions, workOf } from '../batches.ts';
import { api, stream } from '../connection.ts';
import { saveNew } from '../files.ts';
import { columns, note, print } from '../io.ts';
import { number } from '../options.ts';

const ACTIONS = [
  ['show', 'getBatch', 'show progress per store, what waits for a person, and the summary'],
  ['retry', 'retryBatch', 'run again only the stores that ended failed or partial'],
  ['stop', 'stopBatch', 'stop every task of the batch'],
] as const;

function rowOf({ id, status, counts, createdAt, name }: Batch): string[] {
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  return [id.slice(0, 8), status, `${counts.done}/${total}`, `${createdAt.slice(0, 16)}Z`, oneLine(name, 60)];
}

async function saveSheet(id: string, file: string): Promise<void> {
  const sheet = await stream('batchSheet', { id });
  await saveNew(sheet, file);
  const incompleteStores = Number(sheet.headers[INCOMPLETE_STORES_HEADER.toLowerCase()]);
  print({ file: resolve(file), incompleteStores }, `Saved ${resolve(file)}.`);
  if (incompleteStores)
    note(`Stores that are done but not wholly in it: ${incompleteStores}. Its first sheet says what was left out.`);
}

export function register(program: Command): void {
  const batch = program.command('batch').description('give several stores one job, and follow it');
  withJobOptions(batch.command('run').description('start a one-off job in named stores, a tag or all'))
    .option('--name <name>', 'what to call it')
    .option(...WAIT_FOR_BATCH)
    .action(async (options: JobOptions & { name?: string; wait?: boolean }) => {
      const job = { name: options.name, target: targetOf(options) ?? {}, work: (await workOf(options)) ?? {} };
      await reportBatch(await api.startBatch(job), options.wait);
    });
  batch
    .command('list')
    .description('list batches, newest first')
    .option('--schedule <schedule>', 'only this schedule’s')
    .option('--before <id>', 'only those older than this batch')
    .option('--limit <n>', 'at most this many', number)
    .action(async (filter: { schedule?: string; before?: string; limit?: number }) => {
      const batches = await api.listBatches(filter);
      print(batches, columns(['ID', 'STATUS', 'DONE', 'STARTED', 'NAME'], batches.map(rowOf), 'No batches.'));
    });
  for (const [name, operation, description] of ACTIONS) {
    const command = batch.command(`${name} <id>`).description(description);
    if (name !== 'stop') command.option(...WAIT_FOR_BATCH);
    if (name === 'retry') command.option('--left-out', 'run the stores that were stopped, skipped or erased instead');
    command.action(async (id: string, { wait, ...options }: { wait?: boolean; leftOut?: boolean }) => {
      await reportBatch(await api[operation]({ id, ...options }), wait);
    });
  }
  batch.command('sheet <id> <file>').description('save the combined spreadsheet, as xlsx').action(saveSheet);
}
