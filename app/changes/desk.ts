import type { Autonomy } from '../contract/actions.ts';
import type { Caller } from '../contract/auth.ts';
import type { Lease } from '../mux/types.ts';

export interface TaskFacts {
  id: string;
  storeId: string | null;
  startedBy: string;
  /** The most that the task itself allows: its own or its parent's choice, and `read-only` while it plans. */
  autonomy: Autonomy | undefined;
  /** For a script or a routine: a hash of its code and parameters. Null for an agent or a client, which can wait. */
  script: string | null;
  ended: boolean;
}

/** An inbox item of the kind `approval`. */
export interface Approval {
  subject: string;
  /** Markdown. */
  text: string;
}

/** What this folder needs from tasks. */
export interface TaskDesk {
  facts(taskId: string): TaskFacts;
  maySee(caller: Caller, taskId: string): boolean;
  redact(taskId: string, text: string): string;
  ask(taskId: string, approval: Approval): void;
  /** Puts a failure in the inbox. */
  warn(taskId: string, text: string): void;
  /** Approves the task's open item about this subject, as the inbox would. */
  approve(caller: Caller, taskId: string, subject: string): Promise<void>;
  lease(taskId: string): Lease;
  /** A script task, or an agent's without `script`. `then` runs in the same transaction; if it asks, the task waits. */
  launch(
    by: Pick<Caller, 'id' | 'name'>,
    job: { storeId: string; goal: string; marketplace: string; script?: string },
    then: (taskId: string) => void,
  ): Promise<void>;
}
