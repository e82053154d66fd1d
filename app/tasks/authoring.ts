import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import { type Arguments, callOf } from '../routines/call.ts';
import { withPlainLines } from '../routines/header.ts';
import { screen } from '../routines/screening.ts';
import type { NewVersion } from '../routines/versions.ts';
import { toDistil } from '../routines/words.ts';
import { createTask, type Launch, requireNoSecret } from './launch.ts';
import type { Parts } from './parts.ts';
import type { TaskRow } from './records/row.ts';

const EVENTS_SHOWN = 200;
const STEP_CHARACTERS = 6000;
const OUTPUT_CHARACTERS = 600;

export interface Draft extends Omit<NewVersion, 'replay'>, Arguments {}

/** Stores the code as the routine's next version, with the read-only task that replays it. Gives that task's id. */
export function saveAndReplay(
  parts: Parts,
  { params, asOf, ...draft }: Draft,
  { by, store, parent }: Pick<Launch, 'by' | 'parent'> & { store: Store },
  then?: (id: string) => void,
): Promise<string> {
  const { records, routines } = parts;
  const { name } = draft;
  const code = withPlainLines(draft.code);
  const job = { stores: [], planFirst: false, limits: {}, autonomy: 'read-only' as const, attachments: [] };
  const redact = records.redactorOf({ storeId: store.id, job });
  screen(code, store, redact);
  requireNoSecret(parts, store, params);
  const call = callOf({ name, code, version: 0 }, { params, asOf }, store);
  const launch = { by, store, parent, job, goal: `Replay the routine ${name}`, marketplace: call.marketplace };
  return createTask(parts, { ...launch, kind: 'routine', attachments: [] }, (replay) => {
    const { version } = routines.versions.add({ ...draft, code, note: redact(draft.note), replay });
    records.update(replay, { job: { ...job, routine: { ...call, version, replay: true } } });
    then?.(replay);
  });
}

function recordOf({ records }: Parts, { id, goal, marketplace, result }: TaskRow): string {
  const events = records.events(id, 'message', 'answered', 'step', 'step_result').slice(1).slice(-EVENTS_SHOWN);
  const lines = events.map((event) => {
    if (event.type === 'step') return `${event.tool}: ${event.input.slice(0, STEP_CHARACTERS)}`;
    if (event.type === 'step_result') return `${event.outcome}: ${event.output.slice(0, OUTPUT_CHARACTERS)}`;
    return `${event.by}: ${event.text ?? 'decided a request'}`;
  });
  const ending = `Result: ${result?.slice(0, STEP_CHARACTERS)}`;
  return [`Goal: ${goal}`, `Marketplace: ${marketplace ?? 'not stated'}`, ...lines, ending].join('\n\n');
}

/** Starts the agent that turns a task into a routine. */
export function distil(parts: Parts, by: Caller, source: TaskRow, name: string): Promise<string> {
  const { storeId, kind, status, marketplace } = source;
  if (!storeId || kind === 'client' || kind === 'routine') {
    throw new AppError('conflict', 'Only an agent’s or a script’s task in one store can become a routine.');
  }
  if (status !== 'done')
    throw new AppError('conflict', `Only a task that ended done can become a routine. This one is ${status}.`);
  const { provider, model } = source.job;
  const distils = { name, brief: toDistil(name, recordOf(parts, source)) };
  const job = { stores: [], planFirst: false, limits: {}, autonomy: 'read-only' as const, provider, model, distils };
  const store = parts.stores.resolve(by, storeId);
  return createTask(parts, {
    kind: 'agent',
    by,
    store,
    goal: `Write the routine ${name}`,
    marketplace,
    job,
    attachments: [],
  });
}
