import { setTimeout as sleep } from 'node:timers/promises';
import { awakeNow } from '../platform/clock.ts';
import { log } from '../platform/log.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Sync } from '../sync/sync.ts';
import type { Ending, TaskRow } from '../task-records/row.ts';
import type { ApplyRunner } from './apply-run.ts';
import type { BackgroundWork } from './background.ts';
import { type AgentDeps, AgentRun } from './conversation/agent-run.ts';
import { say } from './messages.ts';
import type { RoutineRunner } from './routine-run.ts';
import { Run, type RunDeps } from './run.ts';
import { runScript } from './script-run.ts';

/** A change of the idle setting is noticed within this. */
const LONGEST_SLEEP_MS = 10_000;

/** An outside client does the work. The task only lasts until that has been idle for long enough. */
async function holdForClient({ id, leases, signal }: Run, settings: SettingsFile): Promise<Ending> {
  const since = awakeNow();
  for (;;) {
    const minutes = settings.get('tasks.outsideIdleMinutes');
    const left = Math.max(since, leases.lastActiveAt(id)) + minutes * 60_000 - awakeNow();
    if (left <= 0) return { status: 'stopped', reason: 'idle', detail: say.clientIdle({ minutes }) };
    await sleep(Math.min(left, LONGEST_SLEEP_MS), undefined, { signal });
  }
}

/** Fetches a store's reports into history, with no model, browser or slot. */
async function runSync(run: Run, sync: Sync, background: BackgroundWork): Promise<Ending | undefined> {
  const outcome = await background.resultOf(run, (signal) => sync.runTask(run.id, signal));
  if (!outcome) return undefined;
  const { status, text } = outcome;
  return status === 'done' ? { status, result: text } : { status, reason: 'not_synced', detail: text };
}

/** What each kind of run needs besides. */
interface RunKinds {
  agents: AgentDeps;
  routines: RoutineRunner;
  changeSets: ApplyRunner;
  sync: Sync;
  background: BackgroundWork;
  settings: SettingsFile;
}

/** Does one run of a task, on its store's computer, in the way of its kind. */
export class Runner {
  constructor(
    private readonly deps: RunDeps,
    private readonly kinds: RunKinds,
  ) {}

  /** Undefined where the task has not ended, and only gives up its slot. */
  run(row: TaskRow, signal: AbortSignal): Promise<Ending | undefined> {
    return this.deps.machines.run(row, signal, async (within) => {
      within.throwIfAborted();
      const { agents, routines, changeSets, sync, background, settings } = this.kinds;
      const run = new Run(this.deps, row.id, within);
      const { kind, job } = run.row;
      if (kind === 'client') return holdForClient(run, settings);
      run.keepTime().catch((err: unknown) => log.error({ err, task: row.id }, 'Working time could not be counted'));
      if (kind !== 'script') agents.skills.checkDaily();
      if (kind === 'routine') return routines.run(run);
      if (job.syncs) return runSync(run, sync, background);
      if (kind === 'script' && job.applies) return changeSets.run(run, job.applies);
      return job.script ? runScript(run) : new AgentRun(run, agents).work();
    });
  }
}
