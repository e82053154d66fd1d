import { z } from 'zod';
import { Autonomy } from './actions.ts';
import { TaskReason, TaskStatus } from './events.ts';
import { Expected } from './expected.ts';
import { InboxItem } from './inbox.ts';
import { Limits } from './limits.ts';
import { say } from './messages.ts';
import { Id, Instant, Name, operation, ShownText, streamRoute } from './operation.ts';
import { Marketplace, Params } from './tasks.ts';
import { rule } from './validation.ts';

const WEEKDAY = rule(say.weekday());

export const Unit = z.enum(['minutes', 'hours', 'days', 'weeks', 'months']);
export type Unit = z.infer<typeof Unit>;

/** Either `cron`, or `every` with its `unit`. */
export const Timing = z.strictObject({
  zone: z.string().trim().min(1).max(100).describe('An IANA zone, such as Asia/Shanghai'),
  cron: z.string().trim().min(1).max(500).optional().describe('Five fields: minute, hour, day, month, weekday'),
  every: z.int().min(1).max(1000).optional(),
  unit: Unit.optional(),
  at: z
    .string()
    .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, rule(say.timeOfDay()))
    .optional()
    .describe('The local time of day; minutes and hours count from it. 00:00 if left out'),
  weekdays: z.array(z.int().min(1, WEEKDAY).max(7, WEEKDAY)).min(1).max(7).optional().describe(`For weeks. ${WEEKDAY}`),
  day: z.int().min(1).max(31).optional().describe('For months. A shorter month uses its last day'),
  start: z.iso.date().optional().describe('The local date that the count starts from. Filled in if left out'),
});
export type Timing = z.infer<typeof Timing>;

/** Exactly one of the three. A tag, and `all`, are looked up at each run. */
export const Target = z.strictObject({
  stores: z.array(Id).min(1).max(1000).optional(),
  tag: Name.optional(),
  all: z.literal(true).optional(),
});
export type Target = z.infer<typeof Target>;

/** What each store does: exactly one of `routine`, `goal` and `script`. */
export const Work = z.strictObject({
  routine: Name.optional(),
  params: Params.optional(),
  goal: z.string().trim().min(1).max(100_000).optional(),
  script: z.string().min(1).max(1_000_000).optional(),
  marketplace: Marketplace.optional(),
  provider: Id.optional().describe('Left out, each run takes its store’s, or the default of that moment'),
  model: Name.optional(),
  autonomy: Autonomy.optional().describe('Lowers a store’s level, and never raises it'),
  limits: Limits.optional(),
});
export type Work = z.infer<typeof Work>;

/** `skipped` has no task: the store was paused, or still busy with the run before. */
export const RunStatus = z.enum([...TaskStatus.options, 'skipped']);
export type RunStatus = z.infer<typeof RunStatus>;

export const Batch = z.object({
  id: z.string(),
  name: ShownText,
  /** The schedule's id, or null for a one-off job. */
  schedule: z.string().nullable(),
  /** The fire time that it stands for, or null where a person started it. */
  dueAt: Instant.nullable(),
  /** `done` where every store that ran is done, and `partial` where only some are. */
  status: z.enum(['running', 'waiting', 'done', 'partial', 'failed', 'stopped', 'skipped']),
  counts: z.record(RunStatus, z.int()),
  /** Why a fire time ran in no store at all. */
  problem: ShownText.nullable(),
  startedBy: z.string(),
  createdAt: Instant,
  endedAt: Instant.nullable(),
});
export type Batch = z.infer<typeof Batch>;
export type HeldBatch = z.input<typeof Batch>;

/** One store's part in a batch, as of its latest attempt. */
export const StoreRun = z.object({
  storeId: z.string(),
  store: z.string(),
  storeName: z.string(),
  task: z.string().nullable(),
  attempt: z.int(),
  status: RunStatus,
  reason: TaskReason.nullable(),
  detail: ShownText.nullable(),
  /** The start of the task's result. */
  result: ShownText.nullable(),
  /** Absolute paths. */
  files: z.array(z.string()),
  /** A person has removed the task's result and files. */
  erased: z.boolean(),
  modelCalls: z.int(),
  costUsd: z.number().nullable(),
});
export type StoreRun = z.infer<typeof StoreRun>;
export type HeldStoreRun = z.input<typeof StoreRun>;

/** It has no result, though it has not failed. */
export function isLeftOut({ status, erased }: HeldStoreRun): boolean {
  return status === 'stopped' || status === 'skipped' || (status === 'done' && erased);
}

export const BatchDetail = Batch.extend({
  runs: z.array(StoreRun),
  /** All that its tasks wait for. Reply through the inbox's operations. */
  inbox: z.array(InboxItem),
  /** Plain text: the counts, then each store that is not done, with the cause. */
  summary: ShownText,
});
export type BatchDetail = z.infer<typeof BatchDetail>;
export type HeldBatchDetail = z.input<typeof BatchDetail>;

const Definition = z.object({ name: Name, timing: Timing, target: Target, work: Work });
export type Definition = z.infer<typeof Definition>;

export const Schedule = Definition.extend({
  id: z.string(),
  owner: z.string(),
  paused: z.boolean(),
  /** Null unless it runs a goal. It fires only while `approved`; `stale` was approved for an earlier goal. */
  plan: z
    .object({
      status: z.enum(['none', 'stale', 'approved']),
      text: z.string().nullable(),
      /** The task that is writing a new plan, or waits for its approval. */
      task: z.string().nullable(),
    })
    .nullable(),
  /** Why it cannot run now, with the next step. */
  problem: ShownText.nullable(),
  /** The first is in the past while a run waits for the one before to end. Empty while paused. */
  nextRuns: z.array(Instant),
  lastBatch: Batch.nullable(),
  createdAt: Instant,
});
export type Schedule = z.infer<typeof Schedule>;
export type HeldSchedule = Omit<Schedule, 'problem' | 'lastBatch'> &
  Pick<z.input<typeof Schedule>, 'problem' | 'lastBatch'>;

export const StoreState = z.object({ storeId: z.string(), key: z.string(), value: z.unknown(), savedAt: Instant });
export type StoreState = z.infer<typeof StoreState>;

export const Preview = z.object({
  timing: Timing,
  replaces: Timing.optional().describe('For an edit: the timing that the schedule has now'),
  from: z
    .union(
      [z.iso.datetime({ offset: true, local: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
      rule(say.instant()),
    )
    .optional()
    .describe('Now, if left out'),
  count: z.int().min(1).max(1000).default(5),
});

/** A schedule's id or name. */
const OfSchedule = z.object({ schedule: Id });
const OfBatch = z.object({ id: Id });
const member = { access: 'member' } as const;

export const scheduleOperations = {
  previewSchedule: operation({
    ...member,
    method: 'POST',
    path: '/schedule-preview',
    summary: 'The next fire times of a definition',
    input: Preview,
    output: z.array(Instant),
  }),
  listSchedules: operation({
    ...member,
    method: 'GET',
    path: '/schedules',
    summary: 'Your schedules; for an admin, everyone’s',
    output: z.array(Schedule),
  }),
  addSchedule: operation({
    ...member,
    method: 'POST',
    path: '/schedules',
    summary: 'Add a schedule. For a goal, an agent starts on its plan',
    input: Definition,
    output: Schedule,
  }),
  getSchedule: operation({
    ...member,
    method: 'GET',
    path: '/schedules/:schedule',
    summary: 'One schedule',
    input: OfSchedule,
    output: Schedule,
  }),
  editSchedule: operation({
    ...member,
    method: 'PATCH',
    path: '/schedules/:schedule',
    summary: 'Replace some of its four parts, or pause or resume it. A new goal gets a new plan',
    input: Definition.partial().extend({ ...OfSchedule.shape, paused: z.boolean().optional(), expected: Expected }),
    output: Schedule,
  }),
  removeSchedule: operation({
    ...member,
    method: 'DELETE',
    path: '/schedules/:schedule',
    summary: 'Remove a schedule and its state. Its batches stay',
    input: OfSchedule,
    output: Schedule,
  }),
  planSchedule: operation({
    ...member,
    method: 'POST',
    path: '/schedules/:schedule/plan',
    summary: 'Have an agent write a new plan for the goal',
    input: OfSchedule,
    output: Schedule,
  }),
  runSchedule: operation({
    ...member,
    method: 'POST',
    path: '/schedules/:schedule/run',
    summary: 'Run it now, leaving its fire times as they are',
    input: OfSchedule,
    output: BatchDetail,
  }),
  listScheduleState: operation({
    ...member,
    method: 'GET',
    path: '/schedules/:schedule/state',
    summary: 'What each store’s successful runs have saved',
    input: OfSchedule,
    output: z.array(StoreState),
  }),
  clearScheduleState: operation({
    ...member,
    method: 'DELETE',
    path: '/schedules/:schedule/state/:store',
    summary: 'Forget what one store has saved, so that its next run starts afresh',
    input: OfSchedule.extend({ store: Id }),
  }),
  startBatch: operation({
    ...member,
    method: 'POST',
    path: '/batches',
    summary: 'Give several stores one job, once',
    input: z.object({ name: Name.optional(), target: Target, work: Work }),
    output: BatchDetail,
  }),
  listBatches: operation({
    ...member,
    method: 'GET',
    path: '/batches',
    summary: 'Batches, newest first',
    input: z.object({
      schedule: Id.optional(),
      before: Id.optional().describe('The last batch of the page before'),
      limit: z.coerce.number().int().min(1).max(200).default(30),
    }),
    output: z.array(Batch),
  }),
  getBatch: operation({
    ...member,
    method: 'GET',
    path: '/batches/:id',
    summary: 'Progress per store, all that waits for a person, and the summary',
    input: OfBatch,
    output: BatchDetail,
  }),
  retryBatch: operation({
    ...member,
    method: 'POST',
    path: '/batches/:id/retry',
    summary: 'Run again only the stores that ended failed or partial, or else those that were left out',
    input: OfBatch.extend({
      leftOut: z
        .boolean()
        .default(false)
        .describe('In place of the failures, run the stores that were stopped, skipped or erased'),
    }),
    output: BatchDetail,
  }),
  stopBatch: operation({
    ...member,
    method: 'POST',
    path: '/batches/:id/stop',
    summary: 'Stop every task of the batch',
    input: OfBatch,
    output: BatchDetail,
  }),
};

/** Of the combined workbook: how many stores are done but lack some of their tables in it. */
export const INCOMPLETE_STORES_HEADER = 'Shopmux-Incomplete-Stores';

export const scheduleRoutes = {
  batchSheet: streamRoute({
    ...member,
    method: 'GET',
    path: '/batches/:id/combined.xlsx',
    summary: 'One workbook: each store’s outcome, and the tables of those that are done',
    carries: 'bytes',
    input: OfBatch,
  }),
};
