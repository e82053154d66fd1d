import type { Check } from '../alerts/alerts.ts';
import { say as sayOfAlerts } from '../alerts/messages.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { HeldBatchDetail } from '../contract/schedules.ts';
import type { Store } from '../contract/stores.ts';
import { mapText, sentences, shown, type Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import { fenced } from '../routines/words.ts';
import type { Batches, NewBatch } from './batches.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';
import type { SchedulePlans } from './plans.ts';
import type { ScheduleRecords, ScheduleRow } from './records.ts';
import { latestFire, nextFire } from './timing.ts';
import { requireStores } from './work.ts';

/** A run that starts later than this has been missed, even though it catches up. */
const LATE_MS = 3_600_000;

export function sourceOf(schedule: string): string {
  return `schedule:${schedule}`;
}

export function ownerOf({ users }: Pick<ScheduleDeps, 'users'>, { userId }: Pick<ScheduleRow, 'userId'>): Caller {
  const owner = users.find(userId);
  if (owner) return owner;
  throw new AppError('conflict', say.ownerLeft());
}

/** Turns a schedule's time, or a person's "run now", into a batch. Each run that gets no task is an alert. */
export class Firing {
  /** By schedule: the fire time that waits for the run before, and whether people have been told. */
  private readonly held = new Map<string, { due: number; isTold: boolean }>();

  constructor(
    private readonly deps: Pick<ScheduleDeps, 'database' | 'users' | 'stores' | 'alerts' | 'approvals'>,
    private readonly records: ScheduleRecords,
    private readonly plans: SchedulePlans,
    private readonly batches: Batches,
  ) {
    batches.runner.onEnd((batch) => this.alertOnUnlaunched(batch));
  }

  /** With the owner's rights of this moment. Throws what keeps it from running. */
  batchOf(row: ScheduleRow, at: number): NewBatch {
    const { id, name, work, timing, target } = row;
    const by = ownerOf(this.deps, row);
    if (!work.routine && !work.goal && !work.script) throw new AppError('conflict', say.workLost());
    const stores = requireStores(this.deps.stores, by, target);
    const asOf = { at: new Date(at).toISOString(), zone: timing.zone };
    return { name, by, stores, schedule: id, assignment: { work, asOf, approvedPlan: this.plans.approvedFor(row) } };
  }

  runNow(row: ScheduleRow, caller: Caller, now: number): string {
    const batch = this.batchOf(row, now);
    if (this.mustWait(batch)) {
      throw new AppError('conflict', say.stillRunning({ name: row.name }));
    }
    return this.batches.create({ ...batch, by: { id: batch.by.id, name: caller.name } });
  }

  fireDue(now: number): void {
    for (const row of this.records.select('WHERE nextAt <= ? ORDER BY nextAt', now)) {
      try {
        this.fire(row, now);
      } catch (error) {
        log.error({ err: error, schedule: row.id }, 'A schedule could not fire');
      }
    }
  }

  /** However many times were missed, one batch stands for them. It is stored together with the next time. */
  private fire(row: ScheduleRow, now: number): void {
    const due = latestFire(row.timing, row.nextAt!, now);
    const batch = this.batchOrRefusal(row, due);
    const isLate = now - row.nextAt! > LATE_MS;
    const held = this.held.get(row.id)?.due === row.nextAt ? this.held.get(row.id) : undefined;
    if (!batch.problem && this.mustWait(batch)) {
      if (isLate && !held?.isTold) this.alertOnMissed(row, batch.stores, 'missedWhileHeld');
      return void this.held.set(row.id, { due: row.nextAt!, isTold: isLate });
    }
    this.held.delete(row.id);
    const [last] = this.batches.views.records.select('WHERE schedule = ? ORDER BY seq DESC LIMIT 1', row.id);
    const isOldNews = batch.problem && shown(batch.problem) === shown(last?.problem ?? '');
    this.deps.database.transaction(() => {
      this.records.update(row.id, { nextAt: nextFire(row.timing, now) });
      if (!held && (isLate || due !== row.nextAt)) this.alertOnMissed(row, batch.stores, 'missedWhileOff');
      else if (!isLate) this.deps.alerts.ranOnTime(sourceOf(row.id));
      const stores = batch.stores.map(({ id }) => id);
      if (!batch.problem) this.deps.alerts.forget(sourceOf(row.id), stores);
      if (!isOldNews) this.batches.create({ ...batch, dueAt: new Date(due).toISOString() });
    })();
  }

  /** A time that cannot run leaves a failed batch, so that people hear of it. */
  private batchOrRefusal(row: ScheduleRow, due: number): NewBatch {
    try {
      return this.batchOf(row, due);
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      const by = this.deps.users.find(row.userId) ?? { id: row.userId, name: 'shopmux' };
      return { name: row.name, by, stores: [], schedule: row.id, assignment: { work: {} }, problem: error.text };
    }
  }

  /** A store that waits for a person is skipped, and does not hold up the others. */
  private mustWait({ schedule, stores }: NewBatch): boolean {
    const unended = this.batches.unendedRuns(schedule ?? null);
    if (!unended.size) return false;
    return [...unended.values()].includes('working') || stores.every(({ id, paused }) => paused || unended.has(id));
  }

  private alertOnMissed(row: ScheduleRow, stores: Store[], cause: 'missedWhileOff' | 'missedWhileHeld'): void {
    const { id, name, nextAt, timing } = row;
    const due = new Date(nextAt!).toLocaleString('sv', { timeZone: timing.zone }).slice(0, 16);
    const why = sayOfAlerts[cause]({ name, due });
    for (const store of stores)
      this.deps.alerts.missed({ source: sourceOf(id), name, storeId: store.id }, why, `/schedules/${id}`);
  }

  /** For the stores that got no task, or for a whole schedule that could not start. `TaskAlerts` tells of failed tasks. */
  private alertOnUnlaunched({ id, name, schedule, problem, runs, summary }: HeldBatchDetail): void {
    const { approvals, alerts, stores } = this.deps;
    approvals.clearAlert({ type: 'batch', id });
    if (!schedule) {
      const hasFailed = runs.some(({ status, task }) => status === 'failed' && !task);
      if (hasFailed) approvals.alert({ type: 'batch', id }, name, mapText(summary, fenced));
      return;
    }
    const checkIn = (storeId: string | null): Check => ({ source: sourceOf(schedule), name, storeId });
    const alert = (storeId: string | null, cause: Text | null): void =>
      alerts.couldNotCheck(checkIn(storeId), sentences([sayOfAlerts.notRun({ name }), cause]), `/batches/${id}`);
    if (problem) alert(null, problem);
    else alerts.checked(checkIn(null), []);
    for (const { storeId, task, detail } of runs) if (!task && stores.find(storeId)) alert(storeId, detail);
  }
}
