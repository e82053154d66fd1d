import { randomUUID } from 'node:crypto';
import type { Person } from '../contract/auth.ts';
import type { EventBody, InboxKind } from '../contract/events.ts';
import { parseSubject, type Subject, subjectText } from '../contract/subjects.ts';
import type { Text } from '../contract/text.ts';
import { type Database, insertRows } from '../storage/database.ts';
import { findById } from '../storage/ids.ts';
import { AS_JSON, AS_TEXT, SqlTable } from '../storage/sql-table.ts';

export type Decision = Extract<EventBody, { type: 'answered' }>['decision'];

export interface InboxRequest {
  kind: InboxKind;
  /** Markdown. */
  text: Text;
  options?: string[];
  /** What it is about, so that the same request finds its earlier decision. */
  subject?: Subject;
  /** It takes the place of an item that people have been told of, so they are not told again. */
  isRepeat?: boolean;
}

export interface Item extends InboxRequest {
  id: string;
  /** Null for an alert, such as a failing mailbox, which has a title instead. Only admins see those. */
  taskId: string | null;
  title: Text | null;
  options: string[];
  decision: Decision | null;
  createdAt: string;
}

interface ItemEdit {
  seq: number;
  item: string;
  editedById: string;
  editedBy: string;
  at: string;
}

const AS_SUBJECT = { encode: (subject?: Subject) => subject && subjectText(subject), decode: parseSubject };

/** Failures pile up when nobody dismisses them, and must not crowd out what blocks a task. */
const MAX_FAILURES_LISTED = 100;

/** For a query of cards or change sets: joins the columns `decision`, `decidedById`, `decidedBy` and `decidedAt`. */
export function joinDecision(type: 'card' | 'changes'): string {
  return `LEFT JOIN (SELECT subject, decision, decidedById, decidedBy, decidedAt FROM inbox) ON subject = '${type}:' || id`;
}

/** What was put to a person. An item is the one record of its decision. */
export class Items extends SqlTable<Item, Record<'decidedById' | 'decidedBy' | 'decidedAt', string>> {
  constructor(database: Database) {
    super(database, 'inbox', { codecs: { title: AS_TEXT, text: AS_TEXT, subject: AS_SUBJECT, options: AS_JSON } });
  }

  add(of: Pick<Item, 'taskId' | 'title'>, { kind, text, options = [], subject }: InboxRequest): Item {
    const item = {
      ...of,
      id: randomUUID(),
      kind,
      text,
      options,
      subject,
      decision: null,
      createdAt: new Date().toISOString(),
    };
    this.insert(item);
    return item;
  }

  close(id: string, decision: Decision, by: Partial<Person> = {}): void {
    this.update(id, { decision, decidedById: by.id, decidedBy: by.name, decidedAt: new Date().toISOString() });
  }

  /** Removes what the task asked. Who decided it stays. */
  erase(taskId: string): void {
    this.database.prepare("UPDATE inbox SET title = NULL, text = '', options = '[]' WHERE taskId = ?").run(taskId);
  }

  /** Gives the item other words and a new id. The old id goes on naming the version before. */
  revise({ id, taskId }: Item, text: Text, by: Person): void {
    const { database } = this;
    const item = randomUUID();
    this.update(id, { id: item, text });
    insertRows(database, 'inbox_edits', [
      { id, item, editedById: by.id, editedBy: by.name, at: new Date().toISOString() },
    ]);
    database
      .prepare(
        `UPDATE task_events SET body = json_set(body, '$.item', ?)
         WHERE taskId = ? AND type = 'asked' AND body ->> '$.item' = ?`,
      )
      .run(item, taskId, id);
  }

  /** Oldest first. */
  editsOf(subject: Subject): ItemEdit[] {
    return this.edits('WHERE item IN (SELECT id FROM inbox WHERE subject = ?) ORDER BY seq', subjectText(subject));
  }

  /** By id, or by the start of one. `editsSince` is empty unless the id is of an earlier version. */
  find(id: string): (Item & { editsSince: ItemEdit[] }) | undefined {
    const first = findById(id, (...query) => this.edits(...query));
    const item = findById(first?.item ?? id, (...query) => this.select(...query));
    const editsSince = first ? this.edits('WHERE item = ? AND seq >= ?', first.item, first.seq) : [];
    return item && { ...item, editsSince };
  }

  openFor(taskId: string): Item[] {
    return this.select('WHERE taskId = ? AND decision IS NULL', taskId);
  }

  alerts(): Item[] {
    return this.select('WHERE taskId IS NULL AND decision IS NULL ORDER BY createdAt DESC');
  }

  /** The task's request about this subject, unless it was withdrawn undecided. */
  about(taskId: string, subject: Subject): Item | undefined {
    return this.select(
      "WHERE taskId = ? AND subject = ? AND decision IS NOT 'withdrawn'",
      taskId,
      subjectText(subject),
    )[0];
  }

  openAbout(subject: Subject): Item | undefined {
    return this.select('WHERE subject = ? AND decision IS NULL', subjectText(subject))[0];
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

  private edits(clause: string, ...values: unknown[]): ItemEdit[] {
    return this.database.prepare<unknown[], ItemEdit>(`SELECT * FROM inbox_edits ${clause}`).all(...values);
  }
}
