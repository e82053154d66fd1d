import type { Changes } from '../changes/changes.ts';
import { OWNER } from '../contract/auth.ts';
import { type Message, shown } from '../contract/text.ts';
import { callOf } from '../routines/call.ts';
import type { Routines } from '../routines/routines.ts';
import { toTakeOver } from '../routines/words.ts';
import type { Ending, RoutineRun } from '../task-records/row.ts';
import { say } from './messages.ts';
import type { Repairs } from './repairs.ts';
import { Run } from './run.ts';
import { runScript } from './script-run.ts';

/** When a site is down, an agent for each of a hundred stores would only spend money. */
const AGENTS_PER_BATCH = 3;
const WRITES_TOLD = 100;

function keep({ records, id, row }: Run, routine: RoutineRun): void {
  records.update(id, { job: { ...row.job, routine, ...(routine.failure && { routineStoppedAt: Date.now() }) } });
}

/** A routine's run is a script's, with the version that is accepted when it starts, and help when it fails. */
export class RoutineRunner {
  constructor(
    private readonly routines: Routines,
    private readonly repairs: Repairs,
    private readonly changes: Pick<Changes, 'list' | 'ledger'>,
  ) {}

  async run(run: Run): Promise<Ending | undefined> {
    const { routines } = this;
    let routine = run.row.job.routine!;
    const current = routine.replay ? undefined : routines.current(routine.name);
    if (current && current.version !== routine.version && !routine.wrote) {
      routine = callOf(current, routine, run.store!, run.row.marketplace);
      keep(run, routine);
    }
    if (routine.failure) return this.handOver(run);

    const ending = await runScript(run);
    run.signal.throwIfAborted();
    if (ending.status !== 'done' && ending.reason !== 'script_error') return ending;
    // After a refusal no agent could get further.
    const refusal = run.leases.refusal(run.id);
    if (refusal) return { ...ending, status: 'failed', reason: 'check_failed', detail: refusal };
    if (ending.status === 'done') return ending;
    if (routine.replay) return { ...ending, reason: 'check_failed' };

    const wrote = this.writesOf(run.id).length > 0;
    keep(run, { ...routine, failure: ending.detail, wrote });
    const isMended = !wrote && routines.current(routine.name).version !== routine.version;
    return isMended ? undefined : this.handOver(run);
  }

  /** Undefined where the task goes on: as an agent's, or after another store's repair. */
  private async handOver(run: Run): Promise<Ending | undefined> {
    const { records, id, row } = run;
    const routine = row.job.routine!;
    const { name, version, failure: why = '' } = routine;
    const failure = shown(why);
    if (this.repairs.isAwaitedBy(row)) {
      // The routine will start afresh, and a hundred waiting stores must not keep their browsers open.
      await run.leases.end(id);
      return undefined;
    }
    const refusal = this.whyNoAgent(run, routine);
    if (refusal) {
      const last = failure.trim().split('\n').at(-1)!;
      const detail = say.routineStopped({ name, last, refusal, failure, explained: why });
      return { status: 'failed', reason: 'check_failed', detail };
    }
    const brief = toTakeOver(routine, records.programOf(row)!.code, failure, this.writesOf(id));
    return run.handToAgent(say.routineTakenOver({ version, name }), brief);
  }

  private whyNoAgent(run: Run, { name, version, wrote }: RoutineRun): Message | undefined {
    const tried = wrote ? [] : this.repairs.takeOversBeside(run.row);
    const repair = this.routines.versions.of(name).find(({ source, base }) => source === 'repair' && base === version);
    if (tried.length && repair?.status === 'rejected') return say.repairRejected({ decidedBy: repair.decidedBy ?? '' });
    return tried.length >= AGENTS_PER_BATCH ? say.noRepairCame({ count: tried.length }) : run.whyNoModel();
  }

  private writesOf(task: string): string[] {
    const sets = this.changes.list(OWNER, { task, limit: WRITES_TOLD });
    const others = this.changes.ledger.list(OWNER, { task, changeSet: 'none', limit: WRITES_TOLD });
    return [
      ...sets.map(
        ({ id, title, status, counts }) => `Change set ${id} (${shown(title)}): ${status}, ${JSON.stringify(counts)}`,
      ),
      ...others.map(({ summary, evidence }) => `${shown(summary)}. ${shown(evidence)}`),
    ];
  }
}
