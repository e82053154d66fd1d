import type { Database } from '../../storage/database.ts';
import type { Records } from './records.ts';

export interface Letter {
  id: number;
  fromPerson: 0 | 1;
  text: string;
}

/** What an agent has yet to be told: the goal, follow-ups, answers and summaries. A letter stays until it is heard. */
export class Mail {
  constructor(
    private readonly database: Database,
    private readonly records: Records,
  ) {}

  post(taskId: string, from: 'person' | 'system', text: string): void {
    const clean = this.records.redactorOf(this.records.get(taskId))(text);
    this.database
      .prepare('INSERT INTO task_mail (taskId, fromPerson, text) VALUES (?, ?, ?)')
      .run(taskId, Number(from === 'person'), clean);
  }

  pending(taskId: string): Letter[] {
    return this.database.prepare<[string], Letter>('SELECT * FROM task_mail WHERE taskId = ? ORDER BY id').all(taskId);
  }

  /** A person has written something that the agent has not heard, later than the letter `after`. */
  hasMessage(taskId: string, after = 0): boolean {
    return this.pending(taskId).some(({ id, fromPerson }) => fromPerson && id > after);
  }

  heard(taskId: string, upTo: number): void {
    this.database.prepare('DELETE FROM task_mail WHERE taskId = ? AND id <= ?').run(taskId, upTo);
  }
}
