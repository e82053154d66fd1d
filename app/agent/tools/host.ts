import type { ConnectorCalls } from '../../connectors/calls.ts';
import type { Draft } from '../../contract/skills.ts';
import type { Store } from '../../contract/stores.ts';
import type { Params } from '../../contract/tasks.ts';
import type { Request } from '../../inbox/inbox.ts';
import type { Tool } from '../tool.ts';
import type { Delivery } from './delivery.ts';

/** What the tools may know of their task, and do to it. A tool never takes the task or the store from its input. */
export interface ToolHost {
  store: Store | undefined;
  reachable: Store[];
  workspace: string;
  planning: boolean;
  resultSchema: Record<string, unknown> | undefined;
  /** The tools that other parts declare for this task. */
  mounted: Tool[];
  connectors: ConnectorCalls | undefined;
  deliver(delivery: Delivery): void;
  checkpoint(text: string): void;
  ask(request: Request): void;
  delegate(store: Store, job: { goal: string; steps: number; marketplace?: string }): Promise<void>;
  saveNote(topic: string, text: string): Promise<void>;
  saveDraft(draft: Draft): void;
  /** Only for a task that writes or mends a routine. */
  saveRoutine: ((draft: { code: string; note: string; params?: Params }) => Promise<void>) | undefined;
}
