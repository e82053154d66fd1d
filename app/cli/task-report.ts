import { setTimeout as sleep } from 'node:timers/promises';
import type { EventBody, InboxKind } from '../contract/events.ts';
import type { Task } from '../contract/tasks.ts';
import { oneLine } from '../platform/text.ts';
import { api } from './connection.ts';
import { note, print } from './io.ts';

export const WAIT = ['--wait', 'show progress, and exit 0 only if the task ends done'] as const;
const POLL_MS = 100;
const PAGE = 500;

export function statusOf({ status, reason }: Pick<Task, 'status' | 'reason'>): string {
  return reason ? `${status} (${reason})` : status;
}

export function replyCommand(kind: InboxKind, item: string): string {
  return `\`shopmux inbox ${kind === 'question' ? 'answer' : 'approve'} ${item.slice(0, 8)}\``;
}

function describe(task: Task): string {
  const cost = task.costUsd === null ? 'cost unknown' : `$${task.costUsd.toFixed(4)}`;
  const usage = `Steps: ${task.steps}, model calls: ${task.modelCalls}, tokens: ${task.tokens.input + task.tokens.output}, ${cost}`;
  return [
    `Task ${task.id}${task.storeName ? ` in ${task.storeName}` : ''}: ${statusOf(task)}`,
    task.result,
    task.detail,
    task.data !== null && JSON.stringify(task.data, null, 2),
    task.files.map((file) => `File: ${file}`).join('\n'),
    task.modelCalls > 0 && usage,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function progressOf(event: EventBody): string | undefined {
  switch (event.type) {
    case 'status':
      return `[${statusOf(event)}]`;
    case 'text':
      return event.text;
    case 'step':
      return `> ${event.tool}: ${oneLine(event.title ?? event.input, 100)}`;
    case 'notice':
      return `${event.level}: ${event.text}`;
    case 'subtask':
      return `> ${event.store}: ${oneLine(event.goal, 100)}`;
    case 'asked':
      return `${event.text}\nReply in the console, or with ${replyCommand(event.kind, event.item)}.`;
    default:
      return undefined;
  }
}

/** Prints the task; with `wait`, once it has ended, showing its events after `after` meanwhile. */
export async function report(task: Task, wait: boolean | undefined, after = 0): Promise<void> {
  for (let events = []; wait && (!task.endedAt || events.length === PAGE); ) {
    await sleep(POLL_MS);
    task = await api.getTask({ id: task.id });
    events = await api.listEvents({ id: task.id, after, limit: PAGE });
    for (const line of events.flatMap(({ body }) => progressOf(body) ?? [])) note(line);
    after = events.at(-1)?.id ?? after;
  }
  print(task, describe(task));
  if (!wait || task.status === 'done') return;
  note(`The task ended ${statusOf(task)}. ${task.detail ?? ''}`.trim());
  process.exitCode = 1;
}
