import { z } from 'zod';
import { say } from './messages.ts';
import { Id, Instant, operation, ShownText } from './operation.ts';
import { Params, Task } from './tasks.ts';
import { rule } from './validation.ts';

export const RoutineName = z
  .string()
  .max(60)
  .regex(/^[\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\d_-]*$/u, rule(say.routineName()));
export const RoutineCode = z.string().min(1).max(40_000);

export const Param = z.strictObject({
  type: z.enum(['text', 'number', 'integer', 'boolean', 'choice', 'date', 'period', 'marketplace', 'url', 'email']),
  /** What a form calls it. */
  label: ShownText.optional(),
  description: ShownText.optional(),
  default: z.union([z.string(), z.number(), z.boolean()]).optional(),
  /** Left out, it is None. */
  optional: z.boolean().optional(),
  /** Unless it is given, it is read from the store's context. */
  fromStore: z.boolean().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  options: z.array(z.string()).min(1).max(100).optional(),
});
export type Param = z.infer<typeof Param>;

export const VersionSummary = z.object({
  version: z.int(),
  source: z.enum(['shipped', 'distilled', 'written', 'repair']),
  /** `replaying`, then `failed` or `proposed`, and then an admin decides. A newer proposal supersedes an older one. */
  status: z.enum(['replaying', 'failed', 'proposed', 'superseded', 'accepted', 'rejected']),
  /** What its author says of it. */
  note: z.string(),
  /** The task that replayed it. Null for a shipped one. */
  replay: z.string().nullable(),
  savedBy: z.string(),
  decidedBy: z.string().nullable(),
  createdAt: Instant,
});
export type VersionSummary = z.infer<typeof VersionSummary>;

export const RoutineSummary = z.object({
  name: z.string(),
  description: ShownText,
  params: z.record(z.string(), Param),
  /** The version that runs, or null while none is accepted. */
  current: z.int().nullable(),
  /** The version that waits for an admin, in an inbox item whose subject is `routine:<name>:<version>`. */
  proposed: z.int().nullable(),
  scheduled: z.boolean(),
});
export type RoutineSummary = z.infer<typeof RoutineSummary>;

export const Routine = RoutineSummary.extend({
  /** The version that `description`, `params`, `code` and `diff` are of. */
  version: z.int(),
  code: z.string(),
  /** Unified, from the version that was in use when it was saved. */
  diff: z.string().nullable(),
  /** Newest first. */
  versions: z.array(VersionSummary),
});
export type Routine = z.infer<typeof Routine>;
export type HeldRoutine = z.input<typeof Routine>;

const OneVersion = z.object({ name: Id, version: z.int().min(1) });

export const routineOperations = {
  listRoutines: operation({
    method: 'GET',
    path: '/routines',
    summary: 'The routines that can run or that wait for an admin',
    access: 'member',
    output: z.array(RoutineSummary),
  }),
  getRoutine: operation({
    method: 'GET',
    path: '/routines/:name',
    summary: 'A routine’s versions, with the code of one: by default the one that runs',
    access: 'member',
    input: z.object({ name: Id, version: z.coerce.number().int().min(1).optional() }),
    output: Routine,
  }),
  distilRoutine: operation({
    method: 'POST',
    path: '/tasks/:id/routine',
    summary: 'Have an agent turn a task that succeeded into a routine; gives the agent’s task',
    access: 'member',
    input: z.object({
      id: Id,
      name: RoutineName,
      nextVersion: z
        .boolean()
        .default(false)
        .describe('Needed where the name is in use, to make that routine’s next version'),
    }),
    output: Task,
  }),
  saveRoutine: operation({
    method: 'POST',
    path: '/routines',
    summary: 'Save code as a routine’s next version, and replay it read-only in a store; gives the replay',
    access: 'member',
    input: z.object({
      name: RoutineName,
      code: RoutineCode,
      note: z.string().max(2000).default(''),
      store: Id,
      params: Params.default({}),
    }),
    output: Task,
  }),
  acceptRoutine: operation({
    method: 'POST',
    path: '/routines/:name/accept',
    summary: 'Let a proposed version run, in every store',
    access: 'admin',
    input: OneVersion,
    output: Routine,
  }),
  rejectRoutine: operation({
    method: 'POST',
    path: '/routines/:name/reject',
    summary: 'Refuse a proposed version, or withdraw an accepted one, so that the one before it runs',
    access: 'admin',
    input: OneVersion,
    output: Routine,
  }),
};
