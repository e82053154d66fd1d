import type { TaskReason } from '../contract/events.ts';
import type { Database } from '../storage/database.ts';
import type { TaskRecords } from './records.ts';

interface AgentMessage {
  id: number;
  fromPerson: 0 | 1;
  text: string;
}

/** What an agent has yet to be told: the goal, follow-ups, answers and summaries. A message stays until the agent has it. */
class AgentMessages {
  constructor(
    private readonly database: Database,
    private readonly records: TaskRecords,
  ) {}

  post(taskId: string, from: 'person' | 'system', text: string): void {
    const clean = this.records.redact(taskId, text);
    this.database
      .prepare('INSERT INTO task_mail (taskId, fromPerson, text) VALUES (?, ?, ?)')
      .run(taskId, Number(from === 'person'), clean);
  }

  pending(taskId: string): AgentMessage[] {
    return this.database
      .prepare<[string], AgentMessage>('SELECT * FROM task_mail WHERE taskId = ? ORDER BY id')
      .all(taskId);
  }

  /** A person has written something that the agent does not have yet, later than the message `after`. */
  hasFromPerson(taskId: string, after = 0): boolean {
    return this.pending(taskId).some(({ id, fromPerson }) => fromPerson && id > after);
  }

  delivered(taskId: string, upTo: number): void {
    this.database.prepare('DELETE FROM task_mail WHERE taskId = ? AND id <= ?').run(taskId, upTo);
  }
}

/** Something that a task can wait for without a slot, such as a person or a mail. */
interface WaitCause {
  reasonOf(taskId: string): TaskReason | undefined;
  cancel?(taskId: string): void;
}

/** Moves tasks between `waiting` and `queued`. Each part adds what it can make a task wait for. */
export class TaskWaits {
  readonly messages: AgentMessages;
  private readonly causes: WaitCause[] = [];

  constructor(
    database: Database,
    private readonly records: TaskRecords,
  ) {
    this.messages = new AgentMessages(database, records);
  }

  /** The earliest cause gives the reason that people see. */
  add(cause: WaitCause): void {
    this.causes.push(cause);
  }

  /** A message from a person goes ahead of any wait. */
  reasonOf(taskId: string): TaskReason | undefined {
    if (this.messages.hasFromPerson(taskId)) return undefined;
    const reason = this.causes.map((cause) => cause.reasonOf(taskId)).find(Boolean);
    return reason ?? (this.records.unendedBelow(taskId).length ? 'subtasks' : undefined);
  }

  cancel(taskId: string): void {
    for (const cause of this.causes) cause.cancel?.(taskId);
  }

  /** For a task that has no run: it waits if it must, and otherwise joins the queue. `news` is for its agent. */
  waitOrQueue(taskId: string, news?: string): void {
    if (news) this.messages.post(taskId, 'system', news);
    const reason = this.reasonOf(taskId) ?? null;
    const status = reason ? 'waiting' : 'queued';
    const row = this.records.get(taskId);
    if (row.status !== status || row.reason !== reason) this.records.setStatus(taskId, status, reason);
  }

  /** Queues a waiting task, unless it has something else to wait for. */
  wake(taskId: string, news?: string): void {
    if (news) this.messages.post(taskId, 'system', news);
    if (this.records.get(taskId).status === 'waiting') this.waitOrQueue(taskId);
  }
}
