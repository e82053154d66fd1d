import { randomUUID } from 'node:crypto';
import type { EventBody, InboxKind } from '../contract/events.ts';
import type { Database } from '../storage/database.ts';
import { findById } from '../storage/ids.ts';

export type Decision = Extract<EventBody, { type: 'answered' }>['decision'];

export interface Request {
  kind: InboxKind;
  text: string;
  options?: string[];
  /** Names what an approval is for, so that the same request finds its earlier decision. */
  subject?: string;
}

export interface Item extends Required<Omit<Request, 'subject'>> {
  id: string;
  taskId: string;
  subject: string | null;
  decision: Decision | null;
  createdAt: string;
}

export type Alert = Omit<Item, 'taskId'> & { taskId: null; title: string; subject: string };

/** Failures pile up when nobody dismisses them, and must not crowd out what blocks a task. */
const MAX_FAILURES_LISTED = 100;

/** What waits for a person, and what they decided. */
export class Inbox {
  constructor(private readonly database: Database) {}

  add(of: { taskId: string } | { title: string }, { kind, text, options = [], subject }: Request): string {
    const id = randomUUID();
    this.database
      .prepare('INSERT INTO inbox VALUES (?, :taskId, :title, ?, ?, ?, ?, NULL, ?)')
      .run(id, kind, subject ?? null, text, JSON.stringify(options), new Date().toISOString(), {
        taskId: null,
        title: null,
        ...of,
      });
    return id;
  }

  close(id: string, decision: Decision): void {
    this.database.prepare('UPDATE inbox SET decision = ? WHERE id = ?').run(decision, id);
  }

  /** By id, or by the start of one. */
  find(id: string): Item | Alert | undefined {
    return findById(id, (...query) => this.select<Item | Alert>(...query));
  }

  openFor(taskId: string): Item[] {
    return this.select('WHERE taskId = ? AND decision IS NULL', taskId);
  }

  alerts(): Alert[] {
    return this.select('WHERE taskId IS NULL AND decision IS NULL ORDER BY createdAt DESC');
  }

  /** The task's request about this subject, unless it was withdrawn undecided. */
  about(taskId: string, subject: string): Item | undefined {
    return this.select("WHERE taskId = ? AND subject = ? AND decision IS NOT 'withdrawn'", taskId, subject)[0];
  }

  /** Newest first. With scopes, only for the tasks in them. */
  open(scopes: string[] | undefined): Item[] {
    const open = `WHERE decision IS NULL AND taskId IS NOT NULL AND (:scopes IS NULL OR
      (SELECT scope FROM tasks WHERE tasks.id = taskId) IN (SELECT value FROM json_each(:scopes)))`;
    const values = { scopes: scopes ? JSON.stringify(scopes) : null };
    return [
      ...this.select(`${open} AND kind != 'failure' ORDER BY createdAt DESC`, values),
      ...this.select(`${open} AND kind = 'failure' ORDER BY createdAt DESC LIMIT ${MAX_FAILURES_LISTED}`, values),
    ];
  }

  private select<T extends Item | Alert = Item>(clause: string, ...values: unknown[]): T[] {
    return this.database
      .prepare<unknown[], T & { options: string }>(`SELECT * FROM inbox ${clause}`)
      .all(...values)
      .map((row) => ({ ...row, options: JSON.parse(row.options) }));
  }
}
