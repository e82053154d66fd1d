import type { Autonomy } from '../../contract/actions.ts';
import type { Caller } from '../../contract/auth.ts';
import type { TaskReason, TaskStatus } from '../../contract/events.ts';
import type { Limits } from '../../contract/limits.ts';
import type { Task, TaskKind } from '../../contract/tasks.ts';
import type { Call } from '../../routines/call.ts';

export interface RoutineRun extends Call {
  /** It tries out a version that is not accepted. */
  replay?: boolean;
  /** How this version stopped. */
  failure?: string;
  /** Whether it had proposed or changed anything by then. */
  wrote?: boolean;
}

/** What was asked for at the launch, as plain data. Only a routine's progress, or erasing, changes it. */
export interface Job {
  /** The ids of the stores that a coordinator may reach. */
  stores: string[];
  planFirst: boolean;
  /** The approved plan is the task's result, and nothing is carried out. */
  planOnly?: boolean;
  /** A plan that a person approved before the launch. */
  approvedPlan?: string;
  autonomy?: Autonomy;
  /** Sealed by the vault: it may hold a secret, and redaction would change what it does. */
  script?: string;
  routine?: RoutineRun;
  /** The name of the routine that the agent is to write, and what it is told. */
  distils?: { name: string; brief: string };
  /** Their first state is kept beside the workspace, for a retry. */
  attachments: { id: string; name: string }[];
  provider?: string;
  model?: string;
  limits: Limits;
  resultSchema?: Record<string, unknown>;
  /** A person has removed all that the task held. */
  erased?: boolean;
}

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
  detail: string | null;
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
  goal: string;
  result: string | null;
  data: unknown;
  /** Relative to the workspace. */
  files: string[];
  job: Job;
}

export interface Ending {
  status: 'done' | 'partial' | 'failed' | 'stopped';
  reason?: TaskReason;
  detail?: string;
  result?: string;
  data?: unknown;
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
