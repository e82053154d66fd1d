import type { TaskAlerts } from '../alerts/task-alerts.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Changes } from '../changes/changes.ts';
import { statusName } from '../contract/messages.ts';
import { cut } from '../contract/text.ts';
import type { Routines } from '../routines/routines.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { Ending } from '../task-records/row.ts';
import type { TaskWaits } from '../task-records/waits.ts';
import { say } from './messages.ts';
import type { Repairs } from './repairs.ts';
import { offerRoutine } from './routine-offer.ts';
import { SUMMARY_CHARACTERS, summaryOf } from './subtask-reports.ts';

const RESTARTED = 'The server restarted while you worked. Carry on.';
const CUT_OFF = 'This step was cut off, and its outcome is unknown. Look before you repeat it:';

/** Records how tasks end, with all that follows from it in the same transaction. */
export class Endings {
  constructor(
    private readonly records: TaskRecords,
    private readonly waits: TaskWaits,
    private readonly approvals: Approvals,
    private readonly changes: Pick<Changes, 'taskEnded'>,
    private readonly routines: Pick<Routines, 'replayEnded'>,
    private readonly repairs: Repairs,
    private readonly alerts: Pick<TaskAlerts, 'ended'>,
  ) {}

  /** Ends the task and its sub-tasks, unless it has ended already: the first ending stands. Gives the ids that ended. */
  record(taskId: string, { status, reason, detail, result, data, about }: Ending): string[] {
    const { records, approvals } = this;
    return records.atomically(() => {
      const { kind, job, parent, endedAt } = records.get(taskId);
      if (endedAt) return [];
      records.abandonSteps(taskId);
      // A script cannot wait, so its cards are decided after it has ended. An approved change set starts a task of its own.
      const outliving =
        status === 'stopped' ? [] : kind === 'script' || kind === 'routine' ? ['card', 'changes'] : ['changes'];
      approvals.withdraw(taskId, ({ subject }) => !outliving.includes(subject?.type ?? ''));
      const kept = approvals.items.openFor(taskId);
      if (result !== undefined) {
        records.update(taskId, { result, data });
        records.addEvent(taskId, { type: 'result', outcome: status === 'stopped' ? 'partial' : status, text: result });
      }
      if (status === 'done') offerRoutine(records, records.get(taskId));
      records.setStatus(taskId, status, reason, detail);
      this.changes.taskEnded(taskId);
      if (job.routine?.replay) this.routines.replayEnded(taskId, status === 'done');
      if (job.routine && kind === 'agent') this.repairs.wakeWaiting();
      const isAlerted = this.alerts.ended(taskId) && !about;

      if (parent && !records.get(parent).endedAt) {
        this.waits.wake(parent, summaryOf(records.get(taskId), records.events(parent, 'subtask').length));
      } else if ((status === 'failed' || status === 'partial') && !kept.length && !isAlerted) {
        approvals.ask(taskId, {
          kind: 'failure',
          subject: about,
          text: detail || (result && cut(result, SUMMARY_CHARACTERS)) || statusName[status](),
        });
      }
      const below = records.unendedBelow(taskId);
      return [taskId, ...below.flatMap(({ id }) => this.record(id, { status: 'stopped', reason: 'parent_ended' }))];
    });
  }

  /** Starts a new round of an ended task, with fresh limits, and no result from before. */
  reopen(taskId: string): void {
    this.records.atomically(() => {
      this.approvals.withdraw(taskId);
      this.records.update(taskId, { roundSteps: 0, roundMs: 0, roundUsd: 0, result: null, data: null });
      this.records.setStatus(taskId, 'queued');
    });
  }

  /** At boot, for what was running when the server stopped or died. Queued and waiting tasks stay as they are. */
  recover(stores: Stores): void {
    const { records } = this;
    records.atomically(() => {
      for (const { id } of records.unended()) {
        const { storeId, kind, status, job } = records.get(id);
        if (storeId && !stores.find(storeId)) this.record(id, { status: 'stopped', reason: 'store_removed' });
        else if (kind === 'client')
          this.record(id, { status: 'stopped', reason: 'interrupted', detail: say.restarted() });
        else if (status !== 'running') continue;
        else if (kind === 'agent' || job.applies || job.syncs) this.resume(id, kind === 'agent');
        else this.record(id, { status: 'failed', reason: 'interrupted', detail: say.scriptCutOff() });
      }
    });
    this.repairs.wakeWaiting();
  }

  private resume(id: string, hasAgent: boolean): void {
    const cutOff = this.records.abandonSteps(id).map((input) => `${CUT_OFF}\n${input.slice(0, 2000)}`);
    this.records.addEvent(id, { type: 'notice', level: 'warning', text: say.goesOnAfterRestart() });
    this.waits.waitOrQueue(id, hasAgent ? [RESTARTED, ...cutOff].join('\n\n') : undefined);
  }
}
