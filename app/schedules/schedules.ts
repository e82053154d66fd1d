import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type Caller, mayUse, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { HeldBatchDetail, Definition, HeldSchedule, StoreState } from '../contract/schedules.ts';
import type { Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import type { Batches } from './batches.ts';
import { announce, type ScheduleDeps } from './deps.ts';
import { type Firing, ownerOf, sourceOf } from './firing.ts';
import { say } from './messages.ts';
import { goalDigest, planOf, type SchedulePlans } from './plans.ts';
import type { ScheduleRecords, ScheduleRow } from './records.ts';
import type { ScheduleState } from './state.ts';
import { nextFire, nextFires, checkedTiming, checkedTimingEdit } from './timing.ts';
import { checkedTarget, checkedWork, requireStartable } from './work.ts';

const TICK_MS = 1000;
const RUNS_SHOWN = 5;
const MAX_PER_PERSON = 500;

/** All that the rest of the server does with schedules. Whatever takes a caller checks their rights. */
export class Schedules {
  /** The only clock that fire times are compared with. */
  now: () => number = Date.now;
  /** At boot, and after a write has failed, a task may have ended unnoticed. */
  private isBehind = true;
  private stopWatching = (): void => {};

  constructor(
    private readonly deps: Pick<ScheduleDeps, 'feed' | 'users' | 'stores' | 'providers' | 'tasks' | 'alerts'>,
    private readonly records: ScheduleRecords,
    readonly state: ScheduleState,
    private readonly plans: SchedulePlans,
    private readonly firing: Firing,
    readonly batches: Batches,
  ) {}

  /** After the tasks have recovered. It looks at the clock each second, since a long timer stands still in sleep. */
  start(): void {
    const guarded = async (work: () => unknown): Promise<void> => {
      try {
        await work();
      } catch (error) {
        this.isBehind = true;
        log.error({ err: error }, 'Schedules could not go on');
      }
    };
    const timer = setInterval(() => void guarded(() => this.tick()), TICK_MS);
    const unsubscribe = this.deps.feed.subscribe(({ topic, taskId }) => {
      if (topic !== 'task' || !taskId) return;
      void guarded(() => {
        this.plans.adoptApproved();
        this.batches.runner.taskChanged(taskId);
      });
    });
    this.stopWatching = () => {
      clearInterval(timer);
      unsubscribe();
    };
    void guarded(() => this.tick());
  }

  close(): Promise<void> {
    this.stopWatching();
    return this.batches.runner.close();
  }

  /** Resolves once all that was due has its tasks. */
  tick(): Promise<void> {
    if (this.isBehind) {
      this.plans.adoptApproved();
      this.batches.runner.reviewUnended();
      this.isBehind = false;
    }
    this.firing.fireDue(this.now());
    return this.batches.runner.launchAll();
  }

  list(caller: Caller): HeldSchedule[] {
    return this.records.list(caller).map((row) => this.present(row));
  }

  get(caller: Caller, reference: string): HeldSchedule {
    return this.present(this.records.resolve(caller, reference));
  }

  async add(caller: Caller, given: Definition): Promise<HeldSchedule> {
    const [id, now] = [randomUUID(), this.now()];
    const timing = checkedTiming(given.timing, now);
    const target = checkedTarget(this.deps.stores, caller, given.target);
    const work = checkedWork(this.deps, caller, given.work, target);
    const row = { id, name: given.name, userId: caller.id, timing, target, work };
    this.checkName(row);
    if (row.work.goal) this.plans.storeFor(caller, row);
    this.records.insert({ ...row, nextAt: nextFire(timing, now), createdAt: new Date(now).toISOString() });
    if (row.work.goal) await this.plans.draft(caller, this.records.resolve(caller, id));
    return this.get(caller, id);
  }

  /** A new timing, and resuming, both start from now: neither catches up. */
  async edit(
    caller: Caller,
    reference: string,
    changes: Partial<Definition> & { paused?: boolean },
  ): Promise<HeldSchedule> {
    const old = this.records.resolve(caller, reference);
    const owner = (): Caller => ownerOf(this.deps, old);
    const { name = old.name, work = old.work, paused = old.nextAt === null } = changes;
    const timing = changes.timing ? checkedTimingEdit(changes.timing, old.timing, this.now()) : old.timing;
    const target = changes.target ? checkedTarget(this.deps.stores, owner(), changes.target) : old.target;
    const job = changes.target || changes.work ? { target, work: checkedWork(this.deps, owner(), work, target) } : {};
    const keepsTime = old.nextAt !== null && isDeepStrictEqual(timing, old.timing);
    const nextAt = paused ? null : keepsTime ? old.nextAt : nextFire(timing, this.now());
    const isNewGoal = goalDigest(work) !== goalDigest(old.work);
    const fields = { name, timing, ...job, nextAt, planTask: isNewGoal ? null : old.planTask };
    const row = { ...old, ...fields };
    const needsPlan = isNewGoal && work.goal && planOf(row)?.status !== 'approved';
    this.checkName(row);
    if (needsPlan) this.plans.storeFor(owner(), row);
    this.records.update(row.id, fields);
    if (isNewGoal) await this.plans.abandon(old);
    return needsPlan ? this.plan(caller, row.id) : this.get(caller, row.id);
  }

  async remove(caller: Caller, reference: string): Promise<HeldSchedule> {
    const row = this.records.resolve(caller, reference);
    const schedule = this.present(row);
    this.records.remove(row.id);
    this.deps.alerts.forget(sourceOf(row.id));
    await this.plans.abandon(row);
    return schedule;
  }

  async plan(caller: Caller, reference: string): Promise<HeldSchedule> {
    const row = this.records.resolve(caller, reference);
    await this.plans.draft(ownerOf(this.deps, row), row);
    return this.get(caller, row.id);
  }

  run(caller: Caller, reference: string): Promise<HeldBatchDetail> {
    return this.batches.launched(
      caller,
      this.firing.runNow(this.records.resolve(caller, reference), caller, this.now()),
    );
  }

  listState(caller: Caller, reference: string): StoreState[] {
    return this.state.list(this.records.resolve(caller, reference).id).filter(({ storeId }) => mayUse(caller, storeId));
  }

  clearState(caller: Caller, reference: string, store: string): void {
    const schedule = this.records.resolve(caller, reference).id;
    this.state.clear({ schedule, storeId: this.deps.stores.resolve(caller, store).id });
    announce(this.deps);
  }

  private checkName({ id, name, userId }: Pick<ScheduleRow, 'id' | 'name' | 'userId'>): void {
    if (!looseName(name)) throw new AppError('invalid', say.emptyName());
    const others = this.records.select('WHERE userId = ? AND id != ?', userId, id);
    if (others.some((other) => looseName(other.name) === looseName(name))) {
      throw new AppError('conflict', say.nameTaken({ name }));
    }
    if (others.length >= MAX_PER_PERSON) {
      throw new AppError('too_large', say.tooMany({ max: MAX_PER_PERSON }));
    }
  }

  private problemOf(row: ScheduleRow): Text | null {
    try {
      const owner = ownerOf(this.deps, row);
      const { stores } = this.firing.batchOf(row, this.now());
      const lost = stores.find(({ id }) => !mayUse(owner, id));
      if (lost) return say.ownerLostAStore({ name: owner.name, name2: lost.name });
      requireStartable(this.deps.tasks, owner, row.work, stores);
      return null;
    } catch (error) {
      if (error instanceof AppError) return error.text;
      throw error;
    }
  }

  private present(row: ScheduleRow): HeldSchedule {
    const { id, name, timing, target, work, nextAt, createdAt } = row;
    const definition = { id, name, timing, target, work, createdAt };
    const later = nextAt === null ? [] : nextFires(timing, Math.max(nextAt, this.now()), RUNS_SHOWN - 1);
    return {
      ...definition,
      owner: this.deps.users.find(row.userId)?.name ?? '',
      paused: nextAt === null,
      plan: planOf(row),
      problem: this.problemOf(row),
      nextRuns: nextAt === null ? [] : [new Date(nextAt).toISOString(), ...later],
      lastBatch: this.batches.views.list(OWNER, { schedule: id, limit: 1 })[0] ?? null,
    };
  }
}
