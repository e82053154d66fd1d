import type { Action } from '../contract/actions.ts';
import type { Authority } from '../mux/types.ts';
import type { Database } from '../storage/database.ts';
import type { Vault } from '../storage/vault.ts';
import type { Stores } from '../stores/stores.ts';

export interface Clock {
  now(): number;
}

/** What this folder needs from tasks and the inbox. */
export interface ChannelDesk {
  createdAt(taskId: string): string;
  redact(taskId: string, text: string): string;
  /** Tells the agent, and lets its task go on. */
  wake(taskId: string, text: string): void;
  /** Opens a failure that belongs to no task, unless one about this subject is open. */
  raise(subject: string, title: string, text: string): void;
  clear(subject: string): void;
  isOpen(itemId: string): boolean;
}

/** What a schedule keeps for a store. A save takes effect only if the run ends done. */
interface RunState {
  load(key: string): unknown;
  save(key: string, value: unknown): void;
}

export interface ChannelDeps {
  database: Database;
  vault: Vault;
  stores: Stores;
  clock: Clock;
  consoleUrl: string;
  desk(): ChannelDesk;
  changes: {
    authorityFor(taskId: string): Authority;
    recordOutcome(taskId: string, action: Action, event: 'failed' | 'unknown', evidence: string): void;
  };
  hasEnded(taskId: string): boolean;
  /** Undefined for a task that is not a schedule's run. */
  stateOf(taskId: string): RunState | undefined;
  /** The emailed codes that stores can type have changed. */
  secretsChanged(): Promise<void>;
}
