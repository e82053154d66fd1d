import type { Action } from '../../contract/actions.ts';
import type { Text } from '../../contract/text.ts';
import type { TaskFacts } from '../../task-records/row.ts';
import type { Observation } from '../sets/row-states.ts';
import type { SetRow, StoredRow, StoredSet } from '../sets/sets.ts';

export interface ObservedRow extends Observation {
  row: StoredRow;
}

/**
 * What an applier makes of something that a task is about to do. `dropped` is a request that fails with nobody asked.
 * `uncovered` is left to the task's autonomy and its cards, with a note for the person. `rows` are those that the
 * action sends, or makes ready to leave. `record` is called if, and before, the action is allowed.
 */
export type Sending =
  | { is: 'refused'; why: Text }
  | { is: 'dropped'; why: Text }
  | { is: 'covered'; approvedBy: string | null; rows: SetRow[]; record(): void }
  | { is: 'uncovered'; note: Text | null; rows: SetRow[]; record(): void };

/** One route to a site. It reads and sends rows, and leaves what becomes of them to `RowStates`. */
export interface Applier<From> {
  /** What the site shows of those of the rows that the page or file has, in its order. */
  read(set: StoredSet, rows: StoredRow[], from: From): Promise<ObservedRow[]>;
  /** Undefined if the action is not of this route. `followsAllowed` if it completes an action that was allowed. */
  send(task: TaskFacts, sets: StoredSet[], action: Action, followsAllowed: boolean): Sending | undefined;
  taskEnded(taskId: string): void;
}
