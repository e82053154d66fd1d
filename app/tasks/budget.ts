import { AppError } from '../contract/errors.ts';
import type { TaskReason } from '../contract/events.ts';
import type { CallUsage } from '../providers/meter.ts';
import type { Upstream } from '../providers/upstream.ts';
import type { Parts } from './parts.ts';
import type { TaskRow } from './records/row.ts';

type Asked = Pick<TaskRow, 'storeId' | 'job'>;

export interface LimitReached {
  reason: TaskReason;
  detail: string;
}

/** The task's own, then its store's, then the settings'. */
export function limitsOf(
  { stores, settings }: Parts,
  row: Asked,
): { steps: number; minutes: number; spendUsd: number | null } {
  const all = settings.all();
  const defaults = {
    steps: all['tasks.maxSteps'],
    minutes: all['tasks.maxMinutes'],
    spendUsd: all['tasks.maxSpendUsd'],
  };
  return { ...defaults, ...(row.storeId && stores.find(row.storeId)?.limits), ...row.job.limits };
}

/** The task, and the coordinator whose budget it shares. */
function payers({ records }: Parts, row: TaskRow): TaskRow[] {
  const parent = row.parent ? records.get(row.parent) : undefined;
  return parent && !parent.endedAt ? [row, parent] : [row];
}

/** Chosen when a run starts, so that a change of provider reaches tasks that are still queued. */
export function upstreamFor(parts: Parts, row: Asked, parent?: Asked): Upstream {
  const store = row.storeId ? parts.stores.find(row.storeId) : undefined;
  const { provider, model } = row.job;
  const storeModel = !provider || provider === store?.provider ? store?.model : undefined;
  const upstream = parts.providers.resolve(provider ?? store?.provider ?? undefined, model ?? storeModel ?? undefined);
  const limited = [row, parent].some((each) => each && limitsOf(parts, each).spendUsd);
  if (!upstream.price && (limited || parts.settings.get('spend.dailyCapUsd'))) {
    throw new AppError(
      'conflict',
      `A spend limit applies, but the price of ${upstream.model} is unknown, so it could not be kept. Give the price ` +
        `(0 if it is free) in Settings, or with \`shopmux provider edit "${upstream.name}" --price IN,OUT\`.`,
    );
  }
  return upstream;
}

export function spendReached(parts: Parts, taskId: string): LimitReached | undefined {
  const cap = parts.settings.get('spend.dailyCapUsd');
  if (cap && parts.records.usage.spentToday() >= cap) {
    return { reason: 'daily_cap', detail: `Today’s spend has reached the cap of $${cap} (spend.dailyCapUsd).` };
  }
  for (const payer of payers(parts, parts.records.get(taskId))) {
    const { spendUsd } = limitsOf(parts, payer);
    if (spendUsd && payer.roundUsd >= spendUsd) {
      return { reason: 'spend_limit', detail: `The task reached its spend limit of $${spendUsd}.` };
    }
  }
  return undefined;
}

export function timeReached(parts: Parts, row: TaskRow): LimitReached | undefined {
  const { minutes } = limitsOf(parts, row);
  if (row.roundMs < minutes * 60_000) return undefined;
  return { reason: 'time_limit', detail: `The task reached its limit of ${minutes} minutes of work.` };
}

export function limitReached(parts: Parts, taskId: string): LimitReached | undefined {
  const row = parts.records.get(taskId);
  const { steps } = limitsOf(parts, row);
  if (row.roundSteps >= steps) return { reason: 'step_limit', detail: `The task reached its limit of ${steps} steps.` };
  return timeReached(parts, row) ?? spendReached(parts, taskId);
}

/** A coordinator's figures include its sub-tasks'; the day's figures count each call once. */
export function charge(parts: Parts, taskId: string, { inputTokens, outputTokens, costUsd }: CallUsage): void {
  const { records } = parts;
  const row = records.get(taskId);
  const amounts = { inputTokens, outputTokens, costUsd: costUsd ?? 0, unpricedCalls: Number(costUsd === null) };
  records.atomically(() => {
    for (const { id } of payers(parts, row))
      records.count(id, { ...amounts, modelCalls: 1, roundUsd: amounts.costUsd });
    records.usage.add(row.scope, amounts);
  });
}
