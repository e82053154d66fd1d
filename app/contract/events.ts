import { z } from 'zod';
import { TASK_STATUSES } from './choices.ts';
import { Instant, ShownText } from './operation.ts';

export const TaskStatus = z.enum(TASK_STATUSES);
export type TaskStatus = z.infer<typeof TaskStatus>;

export function hasEnded(status: TaskStatus): boolean {
  return status !== 'queued' && status !== 'running' && status !== 'waiting';
}

/** Why a task is queued or waits, or how it ended. */
export const TaskReason = z.enum([
  // Queued
  'paused',
  'marketplace_busy',
  'worker_away',
  // Waiting
  'question',
  'plan',
  'approval',
  'sign_in',
  'subtasks',
  'mail',
  'repair',
  'marketplace',
  // Partial or failed
  'step_limit',
  'time_limit',
  'spend_limit',
  'daily_cap',
  'no_outcome',
  'unverified',
  'provider_error',
  'agent_error',
  'script_error',
  'check_failed',
  'cannot_start',
  'approval_required',
  'interrupted',
  'worker_lost',
  'not_applied',
  'not_synced',
  // Stopped
  'stopped_by_person',
  'plan_denied',
  'parent_ended',
  'store_removed',
  'idle',
]);
export type TaskReason = z.infer<typeof TaskReason>;

export const InboxKind = z.enum(['question', 'plan', 'approval', 'sign_in', 'failure', 'alert']);
export type InboxKind = z.infer<typeof InboxKind>;

/** Fractions of the screenshot's width and height. */
export const Box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
export type Box = z.infer<typeof Box>;

export const EventBody = z.discriminatedUnion('type', [
  z.object({ type: z.literal('status'), status: TaskStatus, reason: TaskReason.nullable() }),
  /** From a person: the goal, then each follow-up. Attachments are paths in the workspace. */
  z.object({ type: z.literal('message'), by: z.string(), text: ShownText, attachments: z.array(z.string()) }),
  /** The agent's prose. */
  z.object({ type: z.literal('text'), text: z.string() }),
  /** `tool` is `Bash`, `script` or another tool's name; `input` is the command, the code or the arguments; `title` says it in words. */
  z.object({
    type: z.literal('step'),
    step: z.string(),
    tool: z.string(),
    input: z.string(),
    title: ShownText.optional(),
  }),
  z.object({
    type: z.literal('step_result'),
    step: z.string(),
    outcome: z.enum(['ok', 'error', 'unknown']),
    output: ShownText,
    screenshot: z.object({ name: z.string(), url: z.string(), highlight: Box.nullable() }).nullable(),
  }),
  z.object({
    type: z.literal('asked'),
    item: z.string(),
    kind: InboxKind,
    text: ShownText,
    subject: z.string().nullable(),
  }),
  z.object({
    type: z.literal('answered'),
    item: z.string(),
    by: z.string(),
    decision: z.enum(['approved', 'denied', 'answered', 'withdrawn']),
    text: z.string().nullable(),
  }),
  z.object({ type: z.literal('checkpoint'), text: z.string() }),
  z.object({ type: z.literal('subtask'), task: z.string(), store: z.string(), goal: ShownText }),
  /** What the system has to say: `blocked` is something that a guard refused. */
  z.object({ type: z.literal('notice'), level: z.enum(['info', 'warning', 'blocked']), text: ShownText }),
  /** One for each time that the task delivers. */
  z.object({ type: z.literal('result'), outcome: z.enum(['done', 'partial', 'failed']), text: ShownText }),
]);
export type EventBody = z.infer<typeof EventBody>;
/** As the server holds it, with messages that are not yet in a language. */
export type NewEventBody = z.input<typeof EventBody>;

export const TaskEvent = z.object({ id: z.int(), at: Instant, body: EventBody });
export type TaskEvent = z.infer<typeof TaskEvent>;

/** What the event stream says: only what to fetch again. */
export interface Change {
  topic:
    | 'task'
    | 'inbox'
    | 'stores'
    | 'browsers'
    | 'skills'
    | 'schedules'
    | 'changes'
    | 'routines'
    | 'rules'
    | 'workers'
    | 'history';
  /** Null where the change belongs to no store. */
  storeId: string | null;
  taskId?: string;
}
