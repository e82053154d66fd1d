import { isUtf8 } from 'node:buffer';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { lookup } from 'mime-types';
import { z } from 'zod';
import { operations, streamRoutes } from '../../contract/index.ts';
import type { Task } from '../../contract/tasks.ts';
import { readAtMost } from '../../platform/files.ts';
import type { Connection } from '../connection.ts';

interface Tool<I extends z.ZodObject> {
  description: string;
  input: I;
  reads: boolean;
  run: (input: z.output<I>, connection: Connection, signal: AbortSignal) => Promise<ContentBlock>;
}

const POLL_MS = 500;
/** Clients commonly give up on a call after 60 seconds. */
const MAX_WAIT_SECONDS = 50;
const MAX_TEXT_BYTES = 100_000;
const MAX_BINARY_BYTES = 5 * 1024 * 1024;
const MAX_STRING_CHARACTERS = 200_000;
/** Escaped once more on the wire, it stays under the 10 MB at which the official client hangs up. */
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

const tool = <I extends z.ZodObject>(spec: Tool<I>): Tool<I> => spec;

function shortened(_: string, value: unknown): unknown {
  if (typeof value !== 'string' || value.length <= MAX_STRING_CHARACTERS) return value;
  return `${value.slice(0, MAX_STRING_CHARACTERS)}\n[${value.length - MAX_STRING_CHARACTERS} characters left out]`;
}

function json(value: unknown): ContentBlock {
  const text = JSON.stringify(value, shortened);
  if (Buffer.byteLength(text) <= MAX_ANSWER_BYTES) return { type: 'text', text };
  throw new Error('The answer is over 4 MB. Ask for less, such as with a smaller `limit`.');
}

/** A tool that is one operation of the contract, with its summary and its input. */
function plain<I extends z.ZodObject>(
  { summary, method, input }: { summary: string; method: string; input: I },
  call: (client: Connection['client'], input: z.output<I>) => Promise<unknown>,
): Tool<I> {
  const run: Tool<I>['run'] = async (values, { client }) => json(await call(client, values));
  return { description: summary, input, reads: method === 'GET', run };
}

function brief({ id, store, goal, status, reason, detail, costUsd, createdAt }: Task): object {
  return { id, store, goal: goal.slice(0, 200), status, reason, detail, costUsd, createdAt };
}

async function follow(id: string, seconds: number, { client }: Connection, signal: AbortSignal): Promise<object> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const task = await client.getTask({ id });
    const asked = (await client.listInbox({ task: task.id })).filter(({ kind }) => kind !== 'failure');
    if (task.endedAt || asked.length || Date.now() >= deadline) {
      const waitsForPerson = asked.map(({ kind, summary }) => ({ kind, summary }));
      const files = await client.listFiles({ id: task.id });
      return { ...brief(task), result: task.result, data: task.data, waitsForPerson, files, filesOnDisk: task.files };
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function readFile(file: { id: string; path: string }, { stream }: Connection): Promise<ContentBlock> {
  const download = await stream('downloadFile', file);
  const tooLarge = new Error(`${file.path} is too large to return. Open it at its path in filesOnDisk.`);
  const bytes = await readAtMost(download, MAX_BINARY_BYTES, () => tooLarge);
  if (isUtf8(bytes) && !bytes.includes(0)) {
    if (bytes.length > MAX_TEXT_BYTES) throw tooLarge;
    return { type: 'text', text: bytes.toString() };
  }
  const mimeType = lookup(file.path) || 'application/octet-stream';
  const data = bytes.toString('base64');
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return { type: 'image', mimeType, data };
  const uri = `shopmux://tasks/${encodeURIComponent(file.id)}/${encodeURIComponent(file.path)}`;
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}

const { launchTask, getTask } = operations;
const Launch = launchTask.input
  .pick({ store: true, marketplace: true, autonomy: true, limits: true })
  .required({ store: true });
const { goal, plan, resultSchema, routine, params } = launchTask.input.shape;

export const TOOLS = {
  list_stores: plain(operations.listStores, async (client) =>
    (await client.listStores({})).map(({ id, slug, name, tags, paused, autonomy }) => ({
      id,
      slug,
      name,
      tags,
      paused,
      autonomy,
    })),
  ),
  list_routines: plain(
    { ...operations.listRoutines, summary: 'The routines that can run, with their parameters' },
    async (client) =>
      (await client.listRoutines({})).flatMap(({ name, description, params, current }) =>
        current ? { name, description, params } : [],
      ),
  ),
  run_task: plain(
    {
      ...launchTask,
      summary: 'Give a store’s agent a goal in plain words. Follow it with get_task',
      input: Launch.extend({ goal, plan, resultSchema }),
    },
    async (client, input) => brief(await client.launchTask(input)),
  ),
  run_routine: plain(
    {
      ...launchTask,
      summary: 'Run a saved routine in a store, with no model. Follow it with get_task',
      input: Launch.extend({ routine: routine.unwrap(), params }),
    },
    async (client, input) => brief(await client.launchTask({ ...input, goal: input.routine })),
  ),
  get_task: tool({
    description: 'A task’s status, result and files. It waits until the task ends or needs a person',
    input: getTask.input.extend({ waitSeconds: z.number().min(0).max(MAX_WAIT_SECONDS).default(30) }),
    reads: true,
    run: async ({ id, waitSeconds }, connection, signal) => json(await follow(id, waitSeconds, connection, signal)),
  }),
  list_tasks: plain(operations.listTasks, async (client, input) => (await client.listTasks(input)).map(brief)),
  list_events: plain(operations.listEvents, (client, input) => client.listEvents(input)),
  reply_to_task: plain(
    { ...operations.replyToTask, input: operations.replyToTask.input.omit({ uploads: true }) },
    async (client, input) => brief(await client.replyToTask(input)),
  ),
  stop_task: plain(operations.stopTask, async (client, input) => brief(await client.stopTask(input))),
  query_history: { ...plain(operations.queryHistory, (client, input) => client.queryHistory(input)), reads: true },
  get_profit: { ...plain(operations.getProfit, (client, input) => client.getProfit(input)), reads: true },
  get_coverage: { ...plain(operations.getCoverage, (client, input) => client.getCoverage(input)), reads: true },
  read_file: tool({
    description: 'One of the files that get_task lists: text up to 100 KB, anything else up to 5 MB',
    input: streamRoutes.downloadFile.input,
    reads: true,
    run: readFile,
  }),
};
