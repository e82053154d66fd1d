import { compileSchema } from '../agent/result-schema.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { autonomyName } from '../contract/messages.ts';
import type { Store } from '../contract/stores.ts';
import type { NewTask, Params } from '../contract/tasks.ts';
import type { Text } from '../contract/text.ts';
import { findMarketplace, marketplaceOf } from '../marketplaces/marketplaces.ts';
import { isAbove } from '../policy/autonomy.ts';
import type { Providers } from '../providers/providers.ts';
import { callOf } from '../routines/call.ts';
import { withPlainLines } from '../routines/header.ts';
import type { Routines } from '../routines/routines.ts';
import type { Stores } from '../stores/stores.ts';
import type { Budget } from '../task-records/budget.ts';
import type { TaskLaunch } from '../task-records/creator.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { EMPTY_JOB, type Job, type TaskRow } from '../task-records/row.ts';
import { say } from './messages.ts';

/** What the server's own parts can say about a launch, and the API cannot. */
export interface Origin extends Pick<Job, 'planOnly' | 'approvedPlan'> {
  batch?: string;
  /** The goal in either language, where the server has written it. */
  title?: Text;
  /** What a routine's "last week" counts from. */
  asOf?: { at: string; zone: string };
  /** Runs in the transaction that stores the task. If it throws, there is no task. */
  within?(taskId: string): void;
}

/** Parameters are stored and shown as they are. */
export function requireNoSecret(records: TaskRecords, store: Store, params: Params): void {
  const redact = records.redactorOf({ storeId: store.id, job: EMPTY_JOB });
  const [name] = Object.entries(params).find(([, value]) => redact(String(value)) !== String(value)) ?? [];
  if (name) throw new AppError('invalid', say.secretInParam({ name }));
}

function kindOf(input: NewTask): 'agent' | 'script' | 'routine' {
  const { script, routine } = input;
  if (input.store && input.stores.length) throw new AppError('invalid', say.storeOrStores());
  if (script && routine) throw new AppError('invalid', say.scriptOrRoutine());
  if (input.params && !routine) throw new AppError('invalid', say.paramsForRoutines());
  if (!script && !routine) return 'agent';
  const kind = script ? 'script' : 'routine';
  if (!input.store) throw new AppError('invalid', say.needsStore({ kind }));
  const forAgents = (['plan', 'resultSchema', ...(script ? (['provider', 'model'] as const) : [])] as const).find(
    (name) => input[name],
  );
  if (forAgents) throw new AppError('invalid', say.noModel({ kind, forAgents }));
  if (script?.trim() === '') throw new AppError('invalid', say.emptyScript());
  return kind;
}

/** Checks a request for a task against the caller's rights and itself, and works out what to store. */
export class Launches {
  constructor(
    private readonly records: TaskRecords,
    private readonly stores: Stores,
    private readonly providers: Providers,
    private readonly routines: Routines,
    private readonly budget: Budget,
  ) {}

  of(caller: Caller, input: NewTask, origin: Origin): TaskLaunch {
    const { stores } = this;
    const { script, resultSchema, limits, model, autonomy, params = {} } = input;
    const { batch, planOnly, approvedPlan, asOf = { at: new Date().toISOString() } } = origin;
    const kind = kindOf(input);
    if (resultSchema) compileSchema(resultSchema);
    const store = input.store ? stores.resolve(caller, input.store) : undefined;
    // A batch spans stores of different levels, and each task gets the lower of the two.
    if (store && autonomy && !batch && isAbove(autonomy, store.autonomy)) {
      const its = autonomyName[store.autonomy]();
      throw new AppError('forbidden', say.autonomyRaised({ name: store.name, autonomy: its }));
    }
    if (store && input.params) requireNoSecret(this.records, store, params);
    const version = input.routine ? this.routines.current(input.routine) : undefined;
    const routine = version && store && callOf(version, { params, asOf }, store, input.marketplace);
    const job = {
      stores: [...new Set(input.stores.map((store) => stores.resolve(caller, store).id))],
      planFirst: input.plan,
      planOnly,
      approvedPlan,
      zone: origin.asOf?.zone,
      autonomy,
      script: script && withPlainLines(script),
      routine,
      provider: input.provider && this.providers.find(input.provider).id,
      model,
      limits,
      resultSchema,
    };
    const named = routine?.marketplace ?? input.marketplace;
    // A schedule that an earlier version saved may name a site that is not known. It runs as it did.
    const marketplace =
      named && store ? ((batch ? findMarketplace : marketplaceOf)(named, store.accounts)?.code ?? named) : named;
    return { kind, by: caller, store, batch, goal: origin.title ?? input.goal, marketplace, job };
  }

  /** Throws what a launch would, unless the cause is a paused store. */
  check(caller: Caller, input: NewTask, origin: Origin): void {
    const { kind, store, job } = this.of(caller, input, origin);
    if (kind === 'agent') this.budget.upstreamFor({ storeId: store?.id ?? null, job: { ...EMPTY_JOB, ...job } });
  }

  /** The same job as an ended task's, with a routine at its present version. */
  again(by: Caller, row: TaskRow): TaskLaunch {
    const { kind, storeId, endedAt, goal, marketplace, job } = row;
    if (kind === 'client') throw new AppError('conflict', say.clientNotRepeated());
    if (job.routine?.replay) throw new AppError('conflict', say.replayOnce());
    if (!endedAt) throw new AppError('conflict', say.stopFirst());
    const store = storeId ? this.stores.resolve(by, storeId) : undefined;
    const routine =
      job.routine && store && callOf(this.routines.current(job.routine.name), job.routine, store, marketplace);
    const script = job.script && this.records.programOf(row)?.code;
    return {
      kind: routine ? 'routine' : job.applies ? 'script' : kind,
      by,
      store,
      goal,
      marketplace,
      job: { ...job, routine, script, syncs: job.syncs && { ...job.syncs, askedAt: Date.now(), starts: {} } },
    };
  }
}
