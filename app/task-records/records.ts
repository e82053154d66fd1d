import { hash } from 'node:crypto';
import type { Statement } from 'better-sqlite3';
import type { Autonomy } from '../contract/actions.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { type EventBody, hasEnded, type NewEventBody, type TaskReason, type TaskStatus } from '../contract/events.ts';
import { pack, packJson, unpack, unpackJson } from '../contract/stored-text.ts';
import { mapParams, shownWithin, type Text } from '../contract/text.ts';
import type { Feed } from '../platform/feed.ts';
import { lowerOf } from '../policy/autonomy.ts';
import { redactorFor } from '../policy/redaction.ts';
import type { Database } from '../storage/database.ts';
import { findById } from '../storage/ids.ts';
import type { Vault } from '../storage/vault.ts';
import type { Secrets } from '../stores/secrets.ts';
import type { Stores } from '../stores/stores.ts';
import { say } from './messages.ts';
import {
  type AttachedFile,
  EMPTY_JOB,
  ERASED,
  maySee,
  type Program,
  type QueuedTask,
  storesOf,
  type TaskFacts,
  type TaskRow,
} from './row.ts';
import { indexTask } from './search.ts';
import { Usage } from './usage.ts';

const APPLYING = 'from change_sets import apply_for_task\napply_for_task(param("changeSet"), globals())';

type Redact = (text: string) => string;

export function redactStrings<T>(value: T, redact: Redact): T {
  return JSON.parse(JSON.stringify(value, (_, each: unknown) => (typeof each === 'string' ? redact(each) : each)));
}

/** A redactor is costly to build, so each store's is kept until its secrets change. */
class Redactors {
  private readonly kept = new Map<string, { stamp: string; redact: Redact }>();

  constructor(private readonly secrets: Secrets) {}

  of(storeIds: string[]): Redact {
    const all = storeIds.map((storeId) => {
      const stamp = JSON.stringify(this.secrets.list(storeId));
      let entry = this.kept.get(storeId);
      if (entry?.stamp !== stamp)
        this.kept.set(storeId, (entry = { stamp, redact: redactorFor(this.secrets.open(storeId)) }));
      return entry.redact;
    });
    return (text) => all.reduce((clean, redact) => redact(clean), text);
  }
}

type Given = 'id' | 'kind' | 'storeId' | 'storeSlug' | 'parent' | 'userId' | 'startedBy' | 'plan' | 'marketplace';
export type NewTaskRow = Pick<TaskRow, Given | 'batch' | 'goal' | 'job'>;
type Counter =
  | 'steps'
  | 'modelCalls'
  | 'unpricedCalls'
  | `${'input' | 'output'}Tokens`
  | 'costUsd'
  | `round${'Steps' | 'Ms' | 'Usd'}`;
type Settable =
  | Counter
  | 'kind'
  | 'goal'
  | 'job'
  | 'plan'
  | 'model'
  | 'skillsVersion'
  | 'session'
  | 'lastUrl'
  | 'detail'
  | 'result'
  | 'data'
  | 'files';
type Packed = Record<'goal' | 'files' | 'job', string> & Record<'detail' | 'result' | 'data', string | null>;
type Stored = Omit<TaskRow, keyof Packed> & Packed;

const FREE_TEXT = new Set(['text', 'input', 'title', 'output', 'goal', 'url', 'result', 'lastUrl']);
const MAX_STEP_CHARACTERS = 40_000;

function clip(text: string): string {
  const half = MAX_STEP_CHARACTERS / 2;
  const left = text.length - MAX_STEP_CHARACTERS;
  return left > 0 ? `${text.slice(0, half)}\n[${left} characters left out]\n${text.slice(-half)}` : text;
}

function ownAutonomyOf({ plan, job }: TaskRow): Autonomy | undefined {
  if (plan === 'wanted') return 'read-only';
  // An agent that takes over could propose again what the routine has done, and a trusted store would not ask.
  return job.routine?.wrote ? lowerOf('standard', job.autonomy) : job.autonomy;
}

/** The only writer of tasks and their events. All text is redacted on its way in. */
export class TaskRecords {
  readonly usage: Usage;
  private readonly redactors: Redactors;
  private readonly statements = new Map<string, Statement>();

  constructor(
    private readonly database: Database,
    private readonly feed: Feed,
    private readonly vault: Vault,
    private readonly stores: Stores,
    secrets: Secrets,
    private readonly routines: { find(name: string, version: number): { code: string } | undefined },
  ) {
    this.usage = new Usage(database);
    this.redactors = new Redactors(secrets);
  }

  atomically<T>(work: () => T): T {
    return this.database.transaction(work)();
  }

  /** Seals the job's script. */
  insert(row: NewTaskRow): void {
    this.prepared(
      `INSERT INTO tasks (id, kind, storeId, storeSlug, scope, parent, batch, userId, startedBy, plan, marketplace, goal,
           job, status, createdAt)
         VALUES (:id, :kind, :storeId, :storeSlug, coalesce(:storeId, :userId), :parent, :batch, :userId, :startedBy,
           :plan, :marketplace, :goal, :job, 'queued', :now)`,
    ).run({
      ...row,
      goal: pack(mapParams(row.goal, this.redactorOf(row))),
      job: packJson({ ...row.job, script: row.job.script && this.vault.seal(row.job.script).toString('base64') }),
      now: new Date().toISOString(),
    });
  }

  get(id: string): TaskRow {
    const [row] = this.select('WHERE id = ?', id);
    if (!row) throw new Error(`There is no task ${id}`);
    return row;
  }

  /** By id, or by its first eight characters. A task that the caller may not see is reported as missing. */
  resolve(caller: Caller, id: string): TaskRow {
    const row = findById(id, (...query) => this.select(...query));
    if (row && maySee(caller, row)) return row;
    throw new AppError('not_found', say.noTask({ id }));
  }

  resolveUnerased(caller: Caller, id: string): TaskRow {
    const row = this.resolve(caller, id);
    if (row.job.erased) throw new AppError('conflict', say.erased());
    return row;
  }

  /** Resolves once the task has ended. */
  ended(id: string): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!this.get(id).endedAt) return;
        unsubscribe();
        resolve();
      };
      const unsubscribe = this.feed.subscribe(({ taskId }) => taskId === id && check());
      check();
    });
  }

  maySee(caller: Caller, id: string): boolean {
    return this.select('WHERE id = ?', id).some((row) => maySee(caller, row));
  }

  /** A task with no store has only a signed-out browser, and is held to the default level. */
  facts(id: string): TaskFacts {
    const row = this.get(id);
    const { storeId, startedBy, endedAt } = row;
    const program = this.programOf(row);
    const ofStore = storeId ? (this.stores.find(storeId)?.autonomy ?? 'read-only') : 'standard';
    const script = program ? hash('sha256', JSON.stringify(program)) : null;
    return { id, storeId, startedBy, autonomy: lowerOf(ofStore, ownAutonomyOf(row)), script, ended: endedAt !== null };
  }

  programOf({ kind, job }: TaskRow): Program | undefined {
    if (job.script) return { code: this.vault.open(Buffer.from(job.script, 'base64')) };
    if (kind === 'script' && job.applies) return { code: APPLYING, values: { changeSet: job.applies } };
    if (kind !== 'routine' || !job.routine) return undefined;
    const { name, version, values } = job.routine;
    return { code: this.routines.find(name, version)!.code, title: say.routineVersion({ name, version }), values };
  }

  storeNameOf({ storeId, storeSlug }: TaskRow): string | null {
    return (storeId && this.stores.find(storeId)?.name) ?? storeSlug;
  }

  unended(): TaskRow[] {
    return this.select("WHERE status IN ('queued', 'running', 'waiting') ORDER BY seq");
  }

  /** Without their jobs, since a batch queues a thousand. */
  queued(): QueuedTask[] {
    return this.prepared<QueuedTask & { switches: number | null }>(
      `SELECT id, storeId, marketplace, batch, reason, createdAt, job ->> '$.routine.switchesMarketplace' AS switches
       FROM tasks WHERE status = 'queued' AND kind != 'client' ORDER BY seq`,
    )
      .all()
      .map(({ switches, ...row }) => (switches ? { ...row, job: { routine: { switchesMarketplace: true } } } : row));
  }

  unendedBelow(parent: string): TaskRow[] {
    return this.select('WHERE parent = ? AND endedAt IS NULL', parent);
  }

  select(clause: string, ...values: unknown[]): TaskRow[] {
    return this.prepared<Stored>(`SELECT tasks.* FROM tasks ${clause}`)
      .all(...values)
      .map((row) => ({
        ...row,
        goal: unpack(row.goal),
        detail: unpack(row.detail),
        result: unpack(row.result),
        data: JSON.parse(row.data ?? 'null'),
        files: JSON.parse(row.files),
        job: unpackJson(row.job),
      }));
  }

  /** The one place where a status changes. */
  setStatus(id: string, status: TaskStatus, reason: TaskReason | null = null, detail: Text | null = null): void {
    this.atomically(() => {
      const old = this.get(id);
      const endedAt = hasEnded(status) ? new Date().toISOString() : null;
      this.prepared('UPDATE tasks SET status = ?, reason = ?, detail = ?, endedAt = ? WHERE id = ?').run(
        status,
        reason,
        detail && pack(mapParams(detail, this.redactorOf(old))),
        endedAt,
        id,
      );
      this.addEvent(id, { type: 'status', status, reason });
      if (old.endedAt) this.usage.add(old.scope, { [old.status]: -1 }, new Date(old.endedAt));
      if (endedAt) this.usage.add(old.scope, { [status]: 1 });
      indexTask(this.database, { ...old, status });
    });
  }

  update(id: string, fields: Partial<Pick<TaskRow, Settable>>): void {
    const row = this.get(id);
    const redact = this.redactorOf(row);
    const values = Object.entries(fields).map(([name, value]) => {
      if (name === 'files') return JSON.stringify(value);
      if (name === 'job') return packJson(value);
      if (name === 'goal' || name === 'result' || name === 'detail')
        return value && pack(mapParams(value as Text, redact));
      if (name === 'data') return JSON.stringify(redactStrings(value ?? null, redact));
      return typeof value === 'string' && FREE_TEXT.has(name) ? redact(value) : value;
    });
    const assignments = Object.keys(fields).map((name) => `${name} = ?`);
    this.prepared(`UPDATE tasks SET ${assignments.join(', ')} WHERE id = ?`).run(...values, id);
    this.changed(row);
  }

  erase(id: string): void {
    const { stores } = this.get(id).job;
    for (const table of ['task_events', 'task_mail', 'task_attachments']) {
      this.prepared(`DELETE FROM ${table} WHERE taskId = ?`).run(id);
    }
    const job = { ...EMPTY_JOB, stores, erased: true };
    const blank = { result: null, data: null, detail: null, session: null, lastUrl: null };
    this.update(id, { ...blank, job, goal: ERASED, files: [] });
    this.addEvent(id, { type: 'notice', level: 'info', text: say.wasErased() });
    indexTask(this.database, this.get(id));
  }

  addAttachment(id: string, { path, sha256 }: AttachedFile): void {
    this.prepared('REPLACE INTO task_attachments VALUES (?, ?, ?)').run(id, path, sha256);
  }

  hasAttachment(id: string, { path, sha256 }: AttachedFile): boolean {
    const attached = this.prepared('SELECT 1 FROM task_attachments WHERE (taskId, path, sha256) = (?, ?, ?)');
    return !!attached.get(id, path, sha256);
  }

  count(id: string, amounts: Partial<Record<Counter, number>>): void {
    const assignments = Object.keys(amounts).map((name) => `${name} = ${name} + :${name}`);
    this.prepared(`UPDATE tasks SET ${assignments.join(', ')} WHERE id = :id`).run({ ...amounts, id });
    if (amounts.modelCalls) this.changed(this.get(id));
  }

  addEvent(id: string, body: NewEventBody): void {
    const row = this.get(id);
    const redact = this.redactorOf(row);
    const json = JSON.stringify(body, function (this: Record<string, unknown>, name, value: unknown) {
      if (typeof value !== 'string') return value;
      const text = FREE_TEXT.has(name) ? mapParams(this[name] as Text, redact) : value;
      return pack(name === 'input' || name === 'output' ? mapParams(text, clip) : text);
    });
    this.prepared('INSERT INTO task_events (taskId, at, type, body) VALUES (?, ?, ?, ?)').run(
      id,
      new Date().toISOString(),
      body.type,
      json,
    );
    this.changed(row);
  }

  /** In the English for programs. */
  events<T extends EventBody['type']>(id: string, ...types: T[]): Extract<EventBody, { type: T }>[] {
    return this.prepared<string>(
      'SELECT body FROM task_events WHERE taskId = ? AND type IN (SELECT value FROM json_each(?)) ORDER BY id',
    )
      .pluck()
      .all(id, JSON.stringify(types))
      .map((body) => shownWithin(unpackJson(body), 'program') as Extract<EventBody, { type: T }>);
  }

  /** Marks the steps that began and never reported, and gives their input. They are never run again. */
  abandonSteps(id: string): string[] {
    const open = new Map<string, string>();
    for (const event of this.events(id, 'step', 'step_result')) {
      if (event.type === 'step') open.set(event.step, event.input);
      else open.delete(event.step);
    }
    for (const step of open.keys()) {
      this.addEvent(id, { type: 'step_result', step, outcome: 'unknown', output: '', screenshot: null });
    }
    return [...open.values()];
  }

  redact(id: string, text: string): string {
    return this.redactorOf(this.get(id))(text);
  }

  redactorOf(row: Pick<TaskRow, 'storeId' | 'job'>): Redact {
    return this.redactors.of(storesOf(row));
  }

  private prepared<Row>(sql: string): Statement<unknown[], Row> {
    if (!this.statements.has(sql)) this.statements.set(sql, this.database.prepare(sql));
    return this.statements.get(sql) as Statement<unknown[], Row>;
  }

  private changed({ id, storeId }: TaskRow): void {
    this.feed.publish({ topic: 'task', storeId, taskId: id });
  }
}
