import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approvals } from '../approvals/approvals.ts';
import type { Changes } from '../changes/changes.ts';
import { OWNER } from '../contract/auth.ts';
import { textOf } from '../contract/errors.ts';
import { cut, type Message, shown } from '../contract/text.ts';
import { awakeNow } from '../platform/clock.ts';
import { log } from '../platform/log.ts';
import { callOf } from '../routines/call.ts';
import type { Routines } from '../routines/routines.ts';
import { toTakeOver } from '../routines/words.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Ending, RoutineRun } from '../task-records/row.ts';
import type { AgentMessages } from '../task-records/waits.ts';
import type { ApplyRunner } from './apply-run.ts';
import { type AgentDeps, AgentRun } from './conversation/agent-run.ts';
import { say } from './messages.ts';
import type { Repairs } from './repairs.ts';
import { Run, type RunDeps } from './run.ts';
import type { SyncRunner } from './sync-run.ts';
import { printedText, scriptFailure } from './script-failure.ts';

const MAX_OUTPUT_CHARACTERS = 2_000_000;
const DETAIL_CHARACTERS = 2000;
const TITLE_CHARACTERS = 300;

const NEEDS_APPROVAL = say.needsApproval();

function collect(stream: Readable): () => string {
  let kept = '';
  let dropped = 0;
  stream.setEncoding('utf8').on('data', (text: string) => {
    if (kept.length < MAX_OUTPUT_CHARACTERS) kept += text;
    else dropped += text.length;
  });
  return () =>
    dropped ? `${kept}\n[${dropped} more characters were left out. Write long output to a file.]` : kept.trimEnd();
}

/** Python through the wrapper, as one step. What it prints is the result. */
async function runScript(run: Run, approvals: Approvals): Promise<Ending> {
  const { records } = run;
  const { code, title, values } = records.programOf(run.row)!;
  // A report can take a quarter of an hour, so a routine or a set's script has the task's whole time, and that limit ends it.
  const callSeconds =
    run.row.kind === 'routine' || run.row.job.applies ? 2 * 60 * run.budget.limitsOf(run.row).minutes : undefined;
  const jail = await run.jail({ kind: 'script', readable: [], endpoints: [], callSeconds });
  try {
    run.signal.throwIfAborted();
    const child = jail.spawn(jail.wrapper, [], { ...jail.env, SHOPMUX_PARAMS: JSON.stringify(values ?? {}) });
    // Nothing runs until the code is sent, so a task that fails before its step is counted can be queued again.
    const step = randomUUID();
    records.atomically(() => {
      run.countStep();
      const heading = title ?? cut(run.row.goal, TITLE_CHARACTERS);
      records.addEvent(run.id, { type: 'step', step, tool: 'script', input: code, title: heading });
    });
    for (const signal of [run.signal, run.outOfTime]) signal.addEventListener('abort', () => void jail.close());
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    // A wrapper that refuses does not read its input; its exit status and message tell the story.
    child.stdin.on('error', () => {}).end(code);
    const [status] = await once(child, 'close');

    const overtime = status === 0 ? undefined : run.budget.timeReached(run.row);
    const output = [stdout(), stderr()].filter(Boolean).join('\n');
    await run.endStep(step, overtime ? 'unknown' : status === 0 ? 'ok' : 'error', output);
    const asked = approvals.items.openFor(run.id);
    // A request that the gate holds back raises nothing in Python.
    const refused = asked.some(({ subject }) => subject?.type === 'card');
    const recall = run.leases.recall(run.id);
    const printed = printedText(stdout(), recall);
    if (status === 0 && !refused) return { status: 'done', result: printed };
    const result = printed || undefined;
    if (overtime) return { status: 'failed', ...overtime, result };
    const said = records.redactorOf(run.row)(stderr()).slice(-DETAIL_CHARACTERS);
    if (asked.length)
      return {
        status: 'failed',
        reason: 'approval_required',
        detail: said ? say.needsApprovalAfter({ said, needed: NEEDS_APPROVAL }) : NEEDS_APPROVAL,
        result,
      };
    return {
      status: 'failed',
      reason: 'script_error',
      detail: said ? scriptFailure(said, recall) : say.scriptExited({ status }),
      result,
    };
  } finally {
    await jail.close();
  }
}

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
    private readonly approvals: Approvals,
    private readonly messages: AgentMessages,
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

    const ending = await runScript(run, this.approvals);
    run.signal.throwIfAborted();
    if (ending.status !== 'done' && ending.reason !== 'script_error') return ending;
    // A request that the gate refuses raises nothing in Python, and no agent could get further.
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
      return {
        status: 'failed',
        reason: 'check_failed',
        detail: say.routineStopped({
          name,
          last: failure.trim().split('\n').at(-1)!,
          refusal,
          failure,
          explained: why,
        }),
      };
    }
    records.atomically(() => {
      const text = say.routineTakenOver({ version, name });
      records.addEvent(id, { type: 'notice', level: 'warning', text });
      this.messages.post(id, 'system', toTakeOver(routine, records.programOf(row)!.code, failure, this.writesOf(id)));
      records.update(id, { kind: 'agent' });
    });
    return undefined;
  }

  private whyNoAgent({ budget, row }: Run, { name, version, wrote }: RoutineRun): Message | undefined {
    const tried = wrote ? [] : this.repairs.takeOversBeside(row);
    const repair = this.routines.versions.of(name).find(({ source, base }) => source === 'repair' && base === version);
    if (tried.length && repair?.status === 'rejected') return say.repairRejected({ decidedBy: repair.decidedBy ?? '' });
    if (tried.length >= AGENTS_PER_BATCH) return say.noRepairCame({ count: tried.length });
    try {
      budget.upstreamFor(row);
      return undefined;
    } catch (error) {
      return say.noAgent({ cause: textOf(error) });
    }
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

/** A change of the idle setting is noticed within this. */
const LONGEST_SLEEP_MS = 10_000;

/** Does one run of a task, in the way of its kind. */
export class Runner {
  constructor(
    private readonly deps: RunDeps,
    private readonly settings: SettingsFile,
    private readonly approvals: Approvals,
    private readonly routines: RoutineRunner,
    private readonly changeSets: ApplyRunner,
    private readonly syncs: SyncRunner,
    private readonly agents: AgentDeps,
  ) {}

  /** Undefined where the task has not ended, and only gives up its slot. */
  async run(taskId: string, signal: AbortSignal): Promise<Ending | undefined> {
    signal.throwIfAborted();
    const run = new Run(this.deps, taskId, signal);
    const { kind, job } = run.row;
    if (kind === 'client') return this.holdForClient(run);
    run
      .keepTime()
      .catch((error: unknown) => log.error({ err: error, task: taskId }, 'Working time could not be counted'));
    if (kind !== 'script') this.agents.skills.checkDaily();
    if (kind === 'routine') return this.routines.run(run);
    if (job.syncs) return this.syncs.run(run);
    if (kind === 'script' && job.applies)
      return this.changeSets.run(run, job.applies, () => runScript(run, this.approvals));
    return job.script ? runScript(run, this.approvals) : new AgentRun(run, this.agents).work();
  }

  /** An outside client does the work. The task only lasts until that has been idle for long enough. */
  private async holdForClient({ id, leases, signal }: Run): Promise<Ending> {
    const since = awakeNow();
    for (;;) {
      const minutes = this.settings.get('tasks.outsideIdleMinutes');
      const left = Math.max(since, leases.lastActiveAt(id)) + minutes * 60_000 - awakeNow();
      if (left <= 0) return { status: 'stopped', reason: 'idle', detail: say.clientIdle({ minutes }) };
      await sleep(Math.min(left, LONGEST_SLEEP_MS), undefined, { signal });
    }
  }
}
