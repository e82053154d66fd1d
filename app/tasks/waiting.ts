import type { Caller } from '../contract/auth.ts';
import type { TaskReason } from '../contract/events.ts';
import type { Decision, Item, Request } from '../inbox/inbox.ts';
import type { Parts } from './parts.ts';
import { awaitsRepair } from './repairs.ts';

type Person = Pick<Caller, 'id' | 'name'>;

const SERVER: Person = { id: '', name: 'shopmux' };

export function openItem({ records, inbox, feed, stores, channels }: Parts, taskId: string, request: Request): void {
  const row = records.get(taskId);
  const redact = records.redactorOf(row);
  const { kind, text, options, subject = null } = request;
  records.atomically(() => {
    const item = inbox.add({ taskId }, { ...request, text: redact(text), options: options?.map(redact) });
    if (kind !== 'failure') records.addEvent(taskId, { type: 'asked', item, kind, text, subject });
    const storeName = stores.find(row.storeId ?? '')?.name ?? row.storeSlug;
    channels.chats.itemOpened({
      id: item,
      kind,
      task: taskId,
      storeName,
      goal: row.goal,
      text: redact(text),
      inBatch: row.batch !== null,
    });
  });
  feed.publish({ topic: 'inbox', storeId: row.storeId, taskId });
}

/** Gives what to tell the agent, where the item's subject has words of its own. */
export function closeItem(
  parts: Parts,
  item: Item,
  decision: Decision,
  by: Person,
  text: string | null = null,
): string | undefined {
  const { records, inbox, feed, changes } = parts;
  const { id, kind, taskId, subject } = item;
  feed.publish({ topic: 'inbox', storeId: records.get(taskId).storeId, taskId });
  return records.atomically(() => {
    inbox.close(id, decision);
    if (kind !== 'failure') records.addEvent(taskId, { type: 'answered', item: id, by: by.name, decision, text });
    return subject ? changes.decided(subject, decision, by) : undefined;
  });
}

export function withdrawItems(parts: Parts, taskId: string, by = SERVER, items = parts.inbox.openFor(taskId)): Item[] {
  parts.channels.mail.waits.cancel(taskId);
  for (const item of items) closeItem(parts, item, 'withdrawn', by);
  return items;
}

/** Says yes only once a person has approved this subject for this task. The first time, it asks one. */
export function isApproved(parts: Parts, taskId: string, subject: string, text: string): boolean {
  const item = parts.inbox.about(taskId, subject);
  if (!item && !parts.records.get(taskId).endedAt) openItem(parts, taskId, { kind: 'approval', subject, text });
  return item?.decision === 'approved';
}

/** What the task must wait for. A message from a person goes ahead of any wait. */
export function awaited(parts: Parts, taskId: string): TaskReason | undefined {
  const { inbox, records, mail, channels } = parts;
  if (mail.hasMessage(taskId)) return undefined;
  for (const { kind } of inbox.openFor(taskId)) if (kind !== 'failure') return kind;
  if (channels.mail.waits.has(taskId)) return 'mail';
  if (awaitsRepair(parts, records.get(taskId))) return 'repair';
  return records.unendedBelow(taskId).length ? 'subtasks' : undefined;
}

/** For a task that has no run: it waits if it must, and otherwise joins the queue. */
export function rest(parts: Parts, taskId: string): void {
  const reason = awaited(parts, taskId) ?? null;
  const status = reason ? 'waiting' : 'queued';
  const row = parts.records.get(taskId);
  if (row.status !== status || row.reason !== reason) parts.records.setStatus(taskId, status, reason);
}

export function wake(parts: Parts, taskId: string): void {
  if (parts.records.get(taskId).status === 'waiting') rest(parts, taskId);
}

export function wakeAfterRepair(parts: Parts): void {
  for (const { id } of parts.records.select("WHERE status = 'waiting' AND reason = 'repair'")) rest(parts, id);
}
