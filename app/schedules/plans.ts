import { hash } from 'node:crypto';
import { type Caller, mayUse, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Schedule, Work } from '../contract/schedules.ts';
import type { Store } from '../contract/stores.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { ScheduleRecords, ScheduleRow } from './records.ts';
import { requireStores, taskOf } from './work.ts';

const TO_THE_PLANNER =
  'This job will run on a schedule, unattended, and perhaps in several stores. Write one plan that holds for any ' +
  'of them on any date. A run can keep a cursor for the next with load_state(key) and save_state(key, value).';

export function goalDigest({ goal, marketplace }: Work): string {
  return hash('sha256', JSON.stringify([goal, marketplace]));
}

export function planOf({ work, plan, planFor, planTask }: ScheduleRow): Schedule['plan'] {
  if (!work.goal) return null;
  return { status: planFor === goalDigest(work) ? 'approved' : planFor ? 'stale' : 'none', text: plan, task: planTask };
}

/** A schedule's goal is planned by a task of its own, which a person approves once, in the inbox. */
export class SchedulePlans {
  constructor(
    private readonly deps: Pick<ScheduleDeps, 'stores' | 'tasks'>,
    private readonly records: ScheduleRecords,
  ) {}

  /** The store in which the plan is written. */
  storeFor(owner: Caller, { target }: Pick<ScheduleRow, 'target'>): Store {
    const store = requireStores(this.deps.stores, owner, target).find(({ id, paused }) => !paused && mayUse(owner, id));
    if (store) return store;
    throw new AppError('conflict', say.allPaused());
  }

  async draft(owner: Caller, row: ScheduleRow): Promise<void> {
    const { id, name, work } = row;
    if (!work.goal) throw new AppError('conflict', say.needsNoPlan({ name }));
    const task = taskOf(work, name, this.storeFor(owner, row));
    await this.deps.tasks.launch(
      owner,
      { ...task, goal: `${work.goal}\n\n${TO_THE_PLANNER}`, plan: true, autonomy: undefined },
      {
        planOnly: true,
        within: (planTask) => {
          const [now] = this.records.select('WHERE id = ?', id);
          if (!now || goalDigest(now.work) !== goalDigest(work) || now.planTask !== row.planTask) {
            throw new AppError('conflict', say.changedMeanwhile({ name }));
          }
          this.records.update(id, { planTask });
        },
      },
    );
    await this.abandon(row);
  }

  async abandon({ planTask }: ScheduleRow): Promise<void> {
    if (planTask) await this.deps.tasks.stop(OWNER, planTask);
  }

  /** Gives schedules their approved plans. A planning task that failed stays linked, since a person can continue it. */
  adoptApproved(): void {
    const approved = "WHERE (SELECT status = 'done' AND tasks.plan = 'approved' FROM tasks WHERE tasks.id = planTask)";
    for (const { id, work, planTask } of this.records.select(approved)) {
      const plan = this.deps.tasks.get(OWNER, planTask!).result?.toString();
      this.records.update(id, { plan, planFor: goalDigest(work), planTask: null });
    }
  }

  /** Throws what keeps a goal from running. */
  approvedFor(row: ScheduleRow): string | undefined {
    const plan = planOf(row);
    if (!plan) return undefined;
    if (plan.status === 'approved') return plan.text ?? undefined;
    const cause = plan.status === 'stale' ? say.planStale() : say.noPlan();
    const isDrafting = plan.task && !this.deps.tasks.get(OWNER, plan.task).endedAt;
    const step = isDrafting ? say.approveNewPlan() : say.havePlanWritten({ id: row.id.slice(0, 8) });
    throw new AppError('conflict', say.causeAndStep({ cause, step }));
  }
}
