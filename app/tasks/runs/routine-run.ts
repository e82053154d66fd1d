import { OWNER } from '../../contract/auth.ts';
import { messageOf } from '../../contract/errors.ts';
import { callOf } from '../../routines/call.ts';
import { toTakeOver } from '../../routines/words.ts';
import { upstreamFor } from '../budget.ts';
import { programOf } from './program.ts';
import { awaitsRepair, takeOversBeside } from '../repairs.ts';
import type { Ending, RoutineRun } from '../records/row.ts';
import type { Run } from './run.ts';
import { runScript } from './script-run.ts';

/** When a site is down, an agent for each of a hundred stores would only spend money. */
const AGENTS_PER_BATCH = 3;
const WRITES_TOLD = 100;

function keep({ parts, id, row }: Run, routine: RoutineRun): void {
  parts.records.update(id, { job: { ...row.job, routine } });
}

function writesOf({ parts: { changes }, id: task }: Run): string[] {
  const sets = changes.list(OWNER, { task, limit: WRITES_TOLD });
  const others = changes.ledger.list(OWNER, { task, changeSet: 'none', limit: WRITES_TOLD });
  return [
    ...sets.map(({ id, title, status, counts }) => `Change set ${id} (${title}): ${status}, ${JSON.stringify(counts)}`),
    ...others.map(({ summary, evidence }) => `${summary}. ${evidence}`),
  ];
}

function whyNoAgent({ parts, row }: Run, { name, version, wrote }: RoutineRun): string | undefined {
  const tried = wrote ? [] : takeOversBeside(parts, row);
  const repair = parts.routines.versions.of(name).find(({ source, base }) => source === 'repair' && base === version);
  if (tried.length && repair?.status === 'rejected') return `${repair.decidedBy} rejected the repair.`;
  if (tried.length >= AGENTS_PER_BATCH)
    return `Agents took over in ${tried.length} other stores, and no repair came of it.`;
  try {
    upstreamFor(parts, row);
    return undefined;
  } catch (error) {
    return `No agent could take over. ${messageOf(error)}`;
  }
}

/** Undefined where the task goes on: as an agent's, or after another store's repair. */
async function handOver(run: Run): Promise<Ending | undefined> {
  const { parts, id, row } = run;
  const routine = row.job.routine!;
  const { name, version, failure = '' } = routine;
  if (awaitsRepair(parts, row)) {
    // It will start afresh, and a hundred waiting stores must not keep their browsers open.
    await run.leases.end(id);
    return undefined;
  }
  const refusal = whyNoAgent(run, routine);
  if (refusal) {
    return { status: 'failed', reason: 'check_failed', detail: `The routine ${name} stopped. ${refusal}\n${failure}` };
  }
  parts.records.atomically(() => {
    const text = `Version ${version} of the routine ${name} stopped. An agent takes over.`;
    parts.records.addEvent(id, { type: 'notice', level: 'warning', text });
    parts.mail.post(id, 'system', toTakeOver(routine, programOf(parts, row)!.code, failure, writesOf(run)));
    parts.records.update(id, { kind: 'agent' });
  });
  return undefined;
}

/** A routine's run is a script's, with the version that is accepted when it starts, and help when it fails. */
export async function runRoutine(run: Run): Promise<Ending | undefined> {
  const { parts, id } = run;
  let routine = run.row.job.routine!;
  const current = routine.replay ? undefined : parts.routines.current(routine.name);
  if (current && current.version !== routine.version && !routine.wrote) {
    routine = callOf(current, routine, run.store!, run.row.marketplace);
    keep(run, routine);
  }
  if (routine.failure) return handOver(run);

  const ending = await runScript(run, programOf(parts, run.row)!);
  run.signal.throwIfAborted();
  if (ending.status !== 'done' && ending.reason !== 'script_error') return ending;
  // A request that the gate refuses raises nothing in Python, and no agent could get further.
  const refusal = run.leases.refusal(id);
  if (refusal) return { ...ending, status: 'failed', reason: 'check_failed', detail: refusal };
  if (ending.status === 'done') return ending;
  if (routine.replay) return { ...ending, reason: 'check_failed' };

  const wrote = writesOf(run).length > 0;
  keep(run, { ...routine, failure: ending.detail, wrote });
  const isMended = !wrote && parts.routines.current(routine.name).version !== routine.version;
  return isMended ? undefined : handOver(run);
}
