import type { Autonomy } from '../contract/actions.ts';
import type { Caller } from '../contract/auth.ts';
import type { TaskReason, TaskStatus } from '../contract/events.ts';
import type { HistoryKind, Span } from '../contract/history.ts';
import type { Limits } from '../contract/limits.ts';
import type { Subject } from '../contract/subjects.ts';
import type { Params, Task, TaskKind } from '../contract/tasks.ts';
import type { Text } from '../contract/text.ts';

export interface RoutineArguments {
  params: Params;
  /** What "last week" counts from. With no zone it is the routine's, or else this computer's. */
  asOf: { at: string; zone?: string };
}

/** One version of a routine, with all that it takes worked out for one store. */
export interface RoutineCall extends RoutineArguments {
  name: string;
  version: number;
  values: Record<string, unknown>;
  marketplace: string | null;
  switchesMarketplace?: boolean;
}

export interface RoutineRun extends RoutineCall {
  /** The run tries out a version that is not accepted. */
  replay?: boolean;
  /** How this version stopped. */
  failure?: Text;
  /** Whether it had proposed or changed anything by then. */
  wrote?: boolean;
}

/** What to fetch into history through a store's connections. */
export interface SyncJob {
  kinds: HistoryKind[];
  /** Without one: the days that history lacks, and the latest `restatedDays` again. */
  period?: Span;
  restatedDays: number;
  /** In epoch milliseconds. */
  askedAt: number;
  /** By connection and kind, the first day, once that has been worked out. */
  starts: Record<string, string>;
}

/** What was asked for at the launch, as plain data. Only the progress of a routine or a sync, or erasing, changes it. */
export interface Job {
  /** The ids of the stores that a coordinator may reach. */
  stores: string[];
  planFirst: boolean;
  /** The approved plan is the task's result, and nothing is carried out. */
  planOnly?: boolean;
  /** A plan that a person approved before the launch. */
  approvedPlan?: string;
  /** Its schedule's time zone. */
  zone?: string;
  autonomy?: Autonomy;
  /** Sealed by the vault: it may hold a secret, and redaction would change what it does. */
  script?: string;
  routine?: RoutineRun;
  /** When the routine last stopped, in milliseconds. Files from before then may be a false start. */
  routineStoppedAt?: number;
  /** The id of the change set that the task is there to apply. */
  applies?: string;
  syncs?: SyncJob;
  /** The name of the routine that the agent is to write, what it is told, and the task that it comes from. */
  distils?: { name: string; brief: string; source?: string };
  /** An untouched copy of each attachment is kept beside the workspace, for a retry. */
  attachments: { id: string; name: string }[];
  provider?: string;
  model?: string;
  limits: Limits;
  resultSchema?: Record<string, unknown>;
  /** A person has removed all that the task held. */
  erased?: boolean;
}

/** Stands in for the words of an erased task. */
export const ERASED = 'Erased';

export const EMPTY_JOB: Job = { stores: [], planFirst: false, limits: {}, attachments: [] };

export interface TaskRow {
  seq: number;
  id: string;
  kind: TaskKind;
  storeId: string | null;
  storeSlug: string | null;
  scope: string;
  parent: string | null;
  batch: string | null;
  userId: string;
  startedBy: string;
  status: TaskStatus;
  reason: TaskReason | null;
  detail: Text | null;
  plan: Task['plan'];
  marketplace: string | null;
  model: string | null;
  skillsVersion: string | null;
  session: string | null;
  lastUrl: string | null;
  steps: number;
  modelCalls: number;
  unpricedCalls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
  roundSteps: number;
  roundMs: number;
  roundUsd: number;
  createdAt: string;
  endedAt: string | null;
  goal: Text;
  result: Text | null;
  data: unknown;
  /** Relative to the workspace. */
  files: string[];
  job: Job;
}

/** A file as a person attached it. Its name counts too: it can state a period. */
export interface AttachedFile {
  /** Relative to the workspace. */
  path: string;
  sha256: string;
}

export type QueuedTask = Pick<TaskRow, 'id' | 'storeId' | 'marketplace' | 'batch' | 'reason' | 'createdAt'> & {
  job?: { routine?: Pick<RoutineCall, 'switchesMarketplace'> };
};

/** The Python that a task runs, where no agent or client drives it. */
export interface Program {
  code: string;
  title?: Text;
  /** A routine's parameters. They reach Python as data, and are never part of the code. */
  values?: Record<string, unknown>;
}

/** What approvals and the ledger go by. */
export interface TaskFacts {
  id: string;
  storeId: string | null;
  startedBy: string;
  /** The most that it may do unasked: the lower of its store's level and its own, and `read-only` while it plans. */
  autonomy: Autonomy;
  /** For a script or a routine: a hash of its code and parameters. Null for an agent or a client, which can wait. */
  script: string | null;
  ended: boolean;
}

export interface Ending {
  status: 'done' | 'partial' | 'failed' | 'stopped';
  reason?: TaskReason;
  detail?: Text;
  result?: Text;
  data?: unknown;
  /** What its failure in the inbox is about. */
  about?: Subject;
}

/** Undefined for an admin, who sees every scope. */
export function scopesOf(caller: Caller): string[] | undefined {
  return caller.role === 'admin' ? undefined : [...caller.stores, caller.id];
}

export function storesOf({ storeId, job }: Pick<TaskRow, 'storeId' | 'job'>): string[] {
  return storeId ? [storeId] : job.stores;
}

/** A coordinator holds what its stores told it, so its starter sees it only while they may use them all. */
export function maySee(caller: Caller, row: TaskRow): boolean {
  const scopes = scopesOf(caller);
  return !scopes || [row.scope, ...storesOf(row)].every((each) => scopes.includes(each));
}
