import type { Changes } from '../../changes/changes.ts';
import type { Channels } from '../../channels/channels.ts';
import type { Connectors } from '../../connectors/connectors.ts';
import type { Store } from '../../contract/stores.ts';
import type { Params } from '../../contract/tasks.ts';
import type { Request } from '../../inbox/inbox.ts';
import type { Skills } from '../../skills/skills.ts';
import type { Stores } from '../../stores/stores.ts';
import type { Delivery } from './delivery.ts';

/** The server's parts that tools use. A task has them all, so a new tool only names here what it needs. */
export interface ToolParts {
  stores: Stores;
  skills: Skills;
  changes: Changes;
  channels: Channels;
  connectors: Connectors;
}

/** What the tools may know of their task, and do to it. A tool never takes the task or the store from its input. */
export interface ToolHost {
  parts: ToolParts;
  taskId: string;
  /** The task, as the author of what it saves. */
  author: string;
  store: Store | undefined;
  reachable: Store[];
  workspace: string;
  planning: boolean;
  resultSchema: Record<string, unknown> | undefined;
  signal: AbortSignal;
  /** Replaces the store's secrets in every string of a value. */
  redact<T>(value: T): T;
  deliver(delivery: Delivery): void;
  checkpoint(text: string): void;
  ask(request: Request): void;
  delegate(store: Store, job: { goal: string; steps: number; marketplace?: string }): Promise<void>;
  /** Only for a task that writes or mends a routine. */
  saveRoutine: ((draft: { code: string; note: string; params?: Params }) => Promise<void>) | undefined;
}
