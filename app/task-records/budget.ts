import { AppError } from '../contract/errors.ts';
import type { TaskReason } from '../contract/events.ts';
import type { Message } from '../contract/text.ts';
import type { CallUsage } from '../providers/meter.ts';
import type { Providers } from '../providers/providers.ts';
import type { Upstream } from '../providers/upstream.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Stores } from '../stores/stores.ts';
import { say } from './messages.ts';
import type { TaskRecords } from './records.ts';
import type { TaskRow } from './row.ts';

type Asked = Pick<TaskRow, 'storeId' | 'job'>;

export interface LimitReached {
  reason: TaskReason;
  detail: Message;
}

/** Which model a task calls, what it may spend in steps, minutes and money, and what it has spent. */
export class Budget {
  constructor(
    private readonly records: TaskRecords,
    private readonly stores: Stores,
    private readonly providers: Providers,
    private readonly settings: SettingsFile,
  ) {}

  /** The task's own, then its store's, then the settings'. */
  limitsOf(row: Asked): { steps: number; minutes: number; spendUsd: number | null } {
    const all = this.settings.all();
    const defaults = {
      steps: all['tasks.maxSteps'],
      minutes: all['tasks.maxMinutes'],
      spendUsd: all['tasks.maxSpendUsd'],
    };
    return { ...defaults, ...(row.storeId && this.stores.find(row.storeId)?.limits), ...row.job.limits };
  }

  /** Chosen when a run starts, so that a change of provider reaches tasks that are still queued. */
  upstreamFor(row: Asked, parent?: Asked): Upstream {
    const store = row.storeId ? this.stores.find(row.storeId) : undefined;
    const { provider, model } = row.job;
    const storeModel = !provider || provider === store?.provider ? store?.model : undefined;
    const upstream = this.providers.resolve(provider ?? store?.provider ?? undefined, model ?? storeModel ?? undefined);
    const limited = [row, parent].some((each) => each && this.limitsOf(each).spendUsd);
    if (!upstream.price && (limited || this.settings.get('spend.dailyCapUsd')))
      throw new AppError('conflict', say.priceUnknown({ model: upstream.model, name: upstream.name }));
    return upstream;
  }

  spendReached(taskId: string): LimitReached | undefined {
    const cap = this.settings.get('spend.dailyCapUsd');
    if (cap && this.records.usage.spentToday() >= cap) return { reason: 'daily_cap', detail: say.dailyCap({ cap }) };
    for (const payer of this.payers(this.records.get(taskId))) {
      const { spendUsd } = this.limitsOf(payer);
      if (spendUsd && payer.roundUsd >= spendUsd)
        return { reason: 'spend_limit', detail: say.spendLimit({ spendUsd }) };
    }
    return undefined;
  }

  timeReached(row: TaskRow): LimitReached | undefined {
    const { minutes } = this.limitsOf(row);
    if (row.roundMs < minutes * 60_000) return undefined;
    return { reason: 'time_limit', detail: say.timeLimit({ minutes }) };
  }

  limitReached(taskId: string): LimitReached | undefined {
    const row = this.records.get(taskId);
    const { steps } = this.limitsOf(row);
    if (row.roundSteps >= steps) return { reason: 'step_limit', detail: say.stepLimit({ steps }) };
    return this.timeReached(row) ?? this.spendReached(taskId);
  }

  /** A coordinator's figures include its sub-tasks'; the day's figures count each call once. */
  charge(taskId: string, { inputTokens, outputTokens, costUsd }: CallUsage): void {
    const { records } = this;
    const row = records.get(taskId);
    const amounts = { inputTokens, outputTokens, costUsd: costUsd ?? 0, unpricedCalls: Number(costUsd === null) };
    records.atomically(() => {
      for (const { id } of this.payers(row))
        records.count(id, { ...amounts, modelCalls: 1, roundUsd: amounts.costUsd });
      records.usage.add(row.scope, amounts);
    });
  }

  /** The task, and the coordinator whose budget it shares. */
  private payers(row: TaskRow): TaskRow[] {
    const parent = row.parent ? this.records.get(row.parent) : undefined;
    return parent && !parent.endedAt ? [row, parent] : [row];
  }
}
