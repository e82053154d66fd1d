import { randomUUID } from 'node:crypto';
import { compileSchema } from '../agent/result-schema.ts';
import { isAbove } from '../changes/autonomy.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { NewTask, Params } from '../contract/tasks.ts';
import { removeFolder } from '../platform/files.ts';
import { redactorFor } from '../policy/redaction.ts';
import { callOf } from '../routines/call.ts';
import { withPlainLines } from '../routines/header.ts';
import { upstreamFor } from './budget.ts';
import { type Attachment, attach, keepOriginals } from './files/files.ts';
import type { Parts } from './parts.ts';
import type { NewRow } from './records/records.ts';
import type { Job } from './records/row.ts';
import { recordSource, type Source } from './files/sources.ts';
import { rest } from './waiting.ts';

/** What the server's own parts can say about a launch, and the API cannot. */
export interface Origin extends Pick<Job, 'planOnly' | 'approvedPlan'> {
  batch?: string;
  /** What a routine's "last week" counts from. */
  asOf?: { at: string; zone: string };
  /** Runs in the transaction that stores the task. If it throws, there is no task. */
  within?(taskId: string): void;
}

export interface Launch extends Pick<NewRow, 'kind' | 'goal' | 'marketplace'> {
  by: Pick<Caller, 'id' | 'name'>;
  store: Store | undefined;
  job: Omit<Job, 'attachments'>;
  attachments: Attachment[];
  parent?: string;
  batch?: string;
}

export function requireActive(store: Store | undefined): void {
  if (store?.paused) {
    throw new AppError('conflict', `${store.name} is paused. Resume it first: \`shopmux store resume ${store.slug}\`.`);
  }
}

/** Parameters are stored and shown as they are. */
export function requireNoSecret({ secrets }: Parts, store: Store, params: Params): void {
  const redact = redactorFor(secrets.open(store.id));
  const [name] = Object.entries(params).find(([, value]) => redact(String(value)) !== String(value)) ?? [];
  if (name)
    throw new AppError(
      'invalid',
      `The parameter ${name} holds one of the store’s secrets. A routine types those with type_secret.`,
    );
}

function kindOf(input: NewTask): 'agent' | 'script' | 'routine' {
  const { script, routine } = input;
  if (input.store && input.stores.length) {
    throw new AppError('invalid', 'Give one store to work in, or stores to coordinate, but not both.');
  }
  if (script && routine) throw new AppError('invalid', 'Give a script or a routine, but not both.');
  if (input.params && !routine) throw new AppError('invalid', 'Only a routine takes parameters.');
  if (!script && !routine) return 'agent';
  const kind = script ? 'script' : 'routine';
  if (!input.store) throw new AppError('invalid', `A ${kind} needs a store to run in.`);
  const forAgents = (['plan', 'resultSchema', ...(script ? (['provider', 'model'] as const) : [])] as const).find(
    (name) => input[name],
  );
  if (forAgents)
    throw new AppError('invalid', `A ${kind} runs with no model, so \`${forAgents}\` does not apply to it.`);
  if (script?.trim() === '') throw new AppError('invalid', 'The script is empty.');
  return kind;
}

/** Checks a request against the caller's rights and itself. */
export function launchOf(parts: Parts, caller: Caller, input: NewTask, origin: Origin): Omit<Launch, 'attachments'> {
  const { stores, providers, vault, routines } = parts;
  const { script, resultSchema, limits, model, autonomy, params = {} } = input;
  const { batch, planOnly, approvedPlan, asOf = { at: new Date().toISOString() } } = origin;
  const kind = kindOf(input);
  if (resultSchema) compileSchema(resultSchema);
  const store = input.store ? stores.resolve(caller, input.store) : undefined;
  // A batch spans stores of different levels, and each task gets the lower of the two.
  if (store && autonomy && !batch && isAbove(autonomy, store.autonomy)) {
    throw new AppError('forbidden', `${store.name} is ${store.autonomy}. A task can lower that level, never raise it.`);
  }
  if (store && input.params) requireNoSecret(parts, store, params);
  const version = input.routine ? routines.current(input.routine) : undefined;
  const routine = version && store && callOf(version, { params, asOf }, store, input.marketplace);
  return {
    kind,
    by: caller,
    store,
    batch,
    goal: input.goal,
    marketplace: routine?.marketplace ?? input.marketplace ?? null,
    job: {
      stores: [...new Set(input.stores.map((store) => stores.resolve(caller, store).id))],
      planFirst: input.plan,
      planOnly,
      approvedPlan,
      autonomy,
      script: script && vault.seal(withPlainLines(script)).toString('base64'),
      routine,
      provider: input.provider && providers.find(input.provider).id,
      model,
      limits,
      resultSchema,
    },
  };
}

/** A person's words, with their files: into the conversation and, for an agent, into its mail. */
export function recordMessage(parts: Parts, taskId: string, by: string, text: string, files: Source[]): void {
  const attachments = files.map(({ path }) => path);
  for (const file of files) recordSource(parts, taskId, file, 'attached');
  parts.records.addEvent(taskId, { type: 'message', by, text, attachments });
  if (parts.records.get(taskId).kind !== 'agent') return;
  parts.mail.post(taskId, 'person', files.length ? `${text}\n\nAttached: ${JSON.stringify(attachments)}` : text);
}

/** Stores a task, and gives its id. `then` runs in the same transaction; if it asks a person, the task waits. */
export async function createTask(parts: Parts, launch: Launch, then?: (id: string) => void): Promise<string> {
  const { home, records } = parts;
  const { kind, by, store, goal, marketplace, attachments, parent = null, batch = null } = launch;
  const id = randomUUID();
  const job = { ...launch.job, attachments: attachments.map(({ id, name }) => ({ id, name })) };
  const place = { storeId: store?.id ?? null, storeSlug: store?.slug ?? null };
  requireActive(store);
  if (kind === 'agent') upstreamFor(parts, { ...place, job });
  try {
    const files = await attach(home.workspace(id), attachments);
    await keepOriginals(home, id, attachments);
    records.atomically(() => {
      const inherited = parent ? records.get(parent).plan : 'none';
      const plan = job.planFirst ? 'wanted' : job.approvedPlan ? 'approved' : inherited;
      records.insert({
        id,
        kind,
        ...place,
        parent,
        batch,
        userId: by.id,
        startedBy: by.name,
        plan,
        marketplace,
        goal,
        job,
      });
      recordMessage(parts, id, by.name, goal, files);
      if (job.approvedPlan)
        parts.mail.post(id, 'system', `The operator approved this plan. Keep to it.\n${job.approvedPlan}`);
      if (job.distils) parts.mail.post(id, 'system', job.distils.brief);
      // A client takes no slot, so nothing would ever take it from the queue.
      records.setStatus(id, kind === 'client' ? 'running' : 'queued');
      then?.(id);
      if (kind !== 'client') rest(parts, id);
    });
    return id;
  } catch (error) {
    await removeFolder(home.task(id));
    throw error;
  }
}
