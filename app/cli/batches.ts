import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { InboxItem } from '../contract/inbox.ts';
import type { BatchDetail, Target, Work } from '../contract/schedules.ts';
import { oneLine } from '../platform/text.ts';
import { api } from './connection.ts';
import { note, print, tableOf } from './io.ts';
import { readText } from './files.ts';
import {
  autonomyOption,
  type LimitOptions,
  limitsOf,
  MARKETPLACE,
  PARAM,
  repeated,
  withLimitOptions,
} from './options.ts';
import { replyCommand } from './task-report.ts';

export interface JobOptions
  extends Pick<Work, 'routine' | 'goal' | 'marketplace' | 'provider' | 'model' | 'autonomy'>,
    LimitOptions {
  store?: string[];
  tag?: string;
  all?: true;
  param?: Record<string, string>;
  script?: string;
}

export function withTargetOptions(command: Command): Command {
  return command
    .option('--store <store>', 'run in this store (repeatable)', repeated)
    .option('--tag <tag>', 'run in the stores with this tag')
    .option('--all', 'run in every store');
}

/** Where a job runs, and what it is. */
export function withJobOptions(command: Command): Command {
  withTargetOptions(command)
    .option('--routine <name>', 'run a routine, with no model')
    .option(...PARAM)
    .option('--goal <text>', 'give an agent this job')
    .option('--script <file>', 'run Python through the wrapper, with no model')
    .option(...MARKETPLACE)
    .option('--provider <name>', 'in place of each store’s or the default')
    .option('--model <model>', 'in place of the provider’s')
    .addOption(autonomyOption('lower each store’s level to this'));
  return withLimitOptions(command);
}

/** Without the fields that were not given; undefined where none was. */
export function given<T extends object>(fields: T): T | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length ? (Object.fromEntries(entries) as T) : undefined;
}

export function targetOf({ store, tag, all }: JobOptions): Target | undefined {
  return given({ stores: store, tag, all });
}

/** What is given replaces that part of `old`. Another routine, goal or script starts with no parameters. */
export async function workOf(options: JobOptions, old: Work = {}): Promise<Work | undefined> {
  const { routine, goal, marketplace, provider, model, autonomy } = options;
  const what = given({ routine, goal, script: options.script && (await readText(options.script)) });
  const kept = what ? { ...old, routine: undefined, goal: undefined, script: undefined, params: undefined } : old;
  const params = options.param && { ...kept.params, ...options.param };
  const limits = given(limitsOf(options));
  const rest = { params, marketplace, provider, model, autonomy, limits: limits && { ...old.limits, ...limits } };
  const changes = given({ ...what, ...rest });
  return changes && { ...kept, ...changes };
}

export const WAIT_FOR_BATCH = ['--wait', 'show progress, and exit 0 only if the batch ends done'] as const;
const POLL_MS = 500;

function askOf({ id, kind, storeName, summary }: InboxItem): string {
  return `${storeName}: ${summary}\n  ${replyCommand(kind, id)}`;
}

function describe({ id, status, runs, inbox, summary, counts }: BatchDetail): string {
  const short = id.slice(0, 8);
  const rows = tableOf(runs, '', (run) => ({
    STORE: run.storeName,
    STATUS: run.status,
    TASK: run.task?.slice(0, 8) ?? '',
    RESULT: oneLine(run.result ?? '', 70),
  }));
  return [
    `Batch ${id}: ${status}`,
    rows,
    summary,
    inbox.length > 0 && `Waiting for you:\n${inbox.map(askOf).join('\n')}`,
    counts.failed + counts.partial > 0 && `\`shopmux batch retry ${short}\` runs the failures again.`,
    counts.done > 0 && `\`shopmux batch sheet ${short} FILE.xlsx\` saves the combined spreadsheet.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Prints the batch; with `wait`, once it has ended, showing meanwhile each store's news. */
export async function reportBatch(batch: BatchDetail, wait: boolean | undefined): Promise<void> {
  const told = new Set<string>();
  while (wait && !batch.endedAt) {
    await sleep(POLL_MS);
    batch = await api.getBatch({ id: batch.id });
    const news = batch.runs.flatMap(({ storeName, status }) => (status === 'queued' ? [] : `${storeName}: ${status}`));
    for (const line of [...news, ...batch.inbox.map(askOf)]) if (told.size < told.add(line).size) note(line);
  }
  print(batch, describe(batch));
  if (!wait || batch.status === 'done') return;
  note(`The batch ended ${batch.status}.`);
  process.exitCode = 1;
}
