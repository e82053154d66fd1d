import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { statusName } from '../contract/messages.ts';
import type { Store } from '../contract/stores.ts';
import { shown } from '../contract/text.ts';
import { callOf } from '../routines/call.ts';
import { withPlainLines } from '../routines/header.ts';
import { screen } from '../routines/screening.ts';
import type { NewVersion, RoutineVersions } from '../routines/versions.ts';
import { toDistil } from '../routines/words.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskCreator, TaskLaunch } from '../task-records/creator.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { EMPTY_JOB, type Job, type RoutineArguments, type TaskRow } from '../task-records/row.ts';
import { requireNoSecret } from './launch.ts';
import { say } from './messages.ts';

const EVENTS_SHOWN = 200;
const STEP_CHARACTERS = 6000;
const OUTPUT_CHARACTERS = 600;

interface RoutineDraft extends Omit<NewVersion, 'replay'>, RoutineArguments {}

/** Starts the tasks that make a routine: the agent that writes one, and the replay that tries it out. */
export class RoutineAuthoring {
  constructor(
    private readonly records: TaskRecords,
    private readonly creator: TaskCreator,
    private readonly stores: Stores,
    private readonly versions: RoutineVersions,
  ) {}

  /** Stores the code as the routine's next version, with the read-only task that replays it. Gives that task's id. */
  saveAndReplay(
    { params, asOf, ...draft }: RoutineDraft,
    { by, store, parent }: Pick<TaskLaunch, 'by' | 'parent'> & { store: Store },
    then?: (id: string) => void,
  ): Promise<string> {
    const { name } = draft;
    const code = withPlainLines(draft.code);
    const job: Job = { ...EMPTY_JOB, autonomy: 'read-only' };
    const redact = this.records.redactorOf({ storeId: store.id, job });
    screen(code, store, redact);
    requireNoSecret(this.records, store, params);
    const call = callOf({ name, code, version: 0 }, { params, asOf }, store);
    const launch = { by, store, parent, job, goal: say.replayGoal({ name }), marketplace: call.marketplace };
    return this.creator.create({ ...launch, kind: 'routine' }, (replay) => {
      const { version } = this.versions.add({ ...draft, code, note: redact(draft.note), replay });
      this.records.update(replay, { job: { ...job, routine: { ...call, version, replay: true } } });
      then?.(replay);
    });
  }

  /** For code that a person wrote. Gives the replay's id. */
  saveWritten(
    by: Caller,
    store: string,
    given: Pick<RoutineDraft, 'name' | 'code' | 'note' | 'params'>,
  ): Promise<string> {
    const draft = { ...given, source: 'written' as const, savedBy: by.name, asOf: { at: new Date().toISOString() } };
    return this.saveAndReplay(draft, { by, store: this.stores.resolve(by, store) });
  }

  /** Starts the agent that turns a task into a routine. */
  distil(by: Caller, taskId: string, name: string, nextVersion: boolean): Promise<string> {
    const source = this.records.resolveUnerased(by, taskId);
    const { storeId, kind, status, marketplace } = source;
    if (!storeId || kind === 'client' || kind === 'routine') throw new AppError('conflict', say.notForRoutine());
    if (status !== 'done') throw new AppError('conflict', say.notDoneForRoutine({ status: statusName[status]() }));
    if (!nextVersion && this.isTaken(name)) throw new AppError('conflict', say.routineNameTaken({ name }));
    const { provider, model } = source.job;
    const job = {
      autonomy: 'read-only' as const,
      provider,
      model,
      distils: { name, brief: toDistil(name, this.historyOf(source)), source: source.id },
    };
    const store = this.stores.resolve(by, storeId);
    return this.creator.create({ kind: 'agent', by, store, goal: say.writeGoal({ name }), marketplace, job });
  }

  /** Also while an agent is still writing the routine's first version. */
  private isTaken(name: string): boolean {
    const isInUse = this.versions.of(name).some(({ status }) => ['replaying', 'proposed', 'accepted'].includes(status));
    return isInUse || this.records.unended().some(({ job }) => job.distils?.name === name);
  }

  private historyOf({ id, goal, marketplace, result }: TaskRow): string {
    const events = this.records.events(id, 'message', 'answered', 'step', 'step_result').slice(1).slice(-EVENTS_SHOWN);
    const lines = events.map((event) => {
      if (event.type === 'step') return `${event.tool}: ${event.input.slice(0, STEP_CHARACTERS)}`;
      if (event.type === 'step_result') return `${event.outcome}: ${event.output.slice(0, OUTPUT_CHARACTERS)}`;
      return `${event.by}: ${event.text ?? 'decided a request'}`;
    });
    const ending = `Result: ${shown(result ?? '').slice(0, STEP_CHARACTERS)}`;
    return [`Goal: ${shown(goal)}`, `Marketplace: ${marketplace ?? 'not stated'}`, ...lines, ending].join('\n\n');
  }
}
