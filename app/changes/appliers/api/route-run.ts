import { setTimeout as sleep } from 'node:timers/promises';
import type { Route } from '../../../connections/connections.ts';
import { AppError } from '../../../contract/errors.ts';
import { sentences, type Text } from '../../../contract/text.ts';
import { ApiError, failedAs } from '../../../marketplaces/apis/replies.ts';
import type { Api, ItemResult, ReadChange, Reading, Write, Writer } from '../../../marketplaces/apis/service.ts';
import { chunksOf } from '../../../platform/chunks.ts';
import { durably } from '../../../storage/database.ts';
import type { ChangeDeps } from '../../deps.ts';
import type { RowStates } from '../../sets/row-states.ts';
import type { SetRow, Sets, StoredRow, StoredSet } from '../../sets/sets.ts';
import { canonical } from '../../sets/values.ts';
import { say } from './messages.ts';

interface RouteContext extends Pick<ChangeDeps, 'database' | 'records' | 'stores'> {
  sets: Sets;
  states: RowStates;
  set: StoredSet;
  signal: AbortSignal;
  /** By `performance.now`: when to begin nothing more. */
  until: number;
}

type ReadyRow = StoredRow & ReadChange;

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
/** They take a quarter of an hour, which is as long as another set can keep a row busy. */
const MOST_IDLE_PASSES = 24;
/** After a longer wait for its turn, a row is read again before it is sent. */
const FRESH_MS = 60_000;

/**
 * Takes the rows of one API to their outcomes, in passes. A pass reads a few rows, judges them and sends those that are
 * ready; the next one reads those back.
 */
export class RouteRun {
  /** By row, why it was not changed. */
  readonly reasons = new Map<number, Text>();
  private readonly writer: Writer;
  private pending: number[];
  /** By row, what the marketplace objected to before it was sent. */
  private readonly earlierIssues = new Map<number, string[]>();
  /** By sent row and `performance.now`, when to stop waiting for it to show. */
  private readonly deadlines = new Map<number, number>();
  private hasTaken = false;
  private denials = 0;

  constructor(
    private readonly context: RouteContext,
    private readonly route: Route,
    rows: StoredRow[],
  ) {
    this.writer = route.link.service.writer;
    this.pending = rows.map(({ n }) => n);
  }

  get isOver(): boolean {
    return !this.pending.length;
  }

  async toEnd(): Promise<void> {
    const { signal, until } = this.context;
    const api = this.route.link.api(signal);
    for (let idle = 0, inVain = 0; this.pending.length; ) {
      const left: number[] = [];
      this.hasTaken = false;
      for (const numbers of chunksOf(this.pending, this.writer.rowsAtOnce)) {
        if (performance.now() >= until || this.isPaused()) return;
        left.push(...(await this.pass(api, numbers)));
      }
      this.pending = left;
      idle = this.hasTaken ? 0 : idle + 1;
      // A sent row has a deadline of its own, so passes that wait for one do not count.
      inVain = this.hasTaken || left.some((n) => this.deadlines.has(n)) ? 0 : inVain + 1;
      if (!left.length || !idle) continue;
      if (inVain > MOST_IDLE_PASSES) throw new AppError('unavailable', say.neverTaken({ count: left.length }));
      const soonest = Math.min(until, ...left.map((n) => this.deadlines.get(n) ?? Infinity)) - performance.now();
      await sleep(
        Math.max(FIRST_PAUSE_MS, Math.min(FIRST_PAUSE_MS * 2 ** (idle - 1), LONGEST_PAUSE_MS, soonest)),
        undefined,
        { signal },
      );
    }
  }

  /** Gives the rows that need another. */
  private async pass(api: Api, numbers: number[]): Promise<number[]> {
    const { database, signal, until, set } = this.context;
    const asked = this.current(numbers).map(({ row }) => row);
    // The request leaves after all that is already stamped with this millisecond.
    const [at, askedAt] = [Date.now() + 0.5, performance.now()];
    const read = await this.writer.read(api, this.route.place, asked);
    signal.throwIfAborted();
    const readings = new Map(asked.map(({ n }, index) => [n, read[index]!]));

    const [left, ready]: [number[], ReadyRow[]] = [[], []];
    database.transaction(() => {
      for (const item of this.current([...readings.keys()])) {
        const reading = readings.get(item.row.n)!;
        const next = this.judge(item, reading, at);
        if (next !== 'over') left.push(item.row.n);
        if (next === 'send') ready.push({ ...item.row, ids: reading.ids ?? {}, key: `${set.id} ${item.row.n}` });
      }
    })();
    for (const write of this.writer.writes(api, this.route.place, ready)) {
      const send = await api.turn(write.request(write.rows));
      if (performance.now() > Math.min(until, askedAt + FRESH_MS) || this.isPaused()) break;
      await this.send(write, send);
    }
    return left;
  }

  private judge(item: SetRow, { value: given, obstacle, issues = [] }: Reading, at: number): 'send' | 'wait' | 'over' {
    const { states } = this.context;
    const { row } = item;
    const { link, place } = this.route;
    if (states.isRevoked(item)) return 'over';
    if (row.status === 'approved' && obstacle) return this.refuse(item, obstacle);
    const value = given === null ? null : (canonical(row.field, given, place.currency) ?? given);
    const comparison = states.compare(item, { value, at, source: link.service.name, cells: [] });
    if (comparison === 'stale' || comparison === 'busy') return 'wait';
    if (comparison === 'ready') {
      this.earlierIssues.set(row.n, issues);
      return 'send';
    }
    if (comparison === 'verified') this.reasons.delete(row.n);
    else if (row.status === 'sent' || row.status === 'unknown') {
      const fresh = issues.filter((issue) => !(this.earlierIssues.get(row.n) ?? issues).includes(issue));
      if (fresh.length) return this.refuse(item, sentences(fresh), value);
      if (performance.now() < this.deadlineOf(row)) return 'wait';
      this.reasons.set(row.n, say.notLive({ n: row.n, label: row.label, service: link.service.name }));
    }
    if (comparison === 'differs') states.conclude(item);
    return 'over';
  }

  /** Nothing is awaited between the last check of the rows, their record on disk, and the request. */
  private async send(write: Write<ReadyRow>, send: Awaited<ReturnType<Api['turn']>>): Promise<void> {
    const { database, records, states, signal, set } = this.context;
    signal.throwIfAborted();
    if (records.facts(set.taskId).autonomy === 'read-only') throw new AppError('conflict', say.readOnly());
    const items = this.current(write.rows.map(({ n }) => n)).filter((item) => states.readiness(item));
    const numbers = new Set(items.map(({ row }) => row.n));
    const rows = write.rows.filter(({ n }) => numbers.has(n));
    if (!rows.length) return;
    const request = write.request(rows);
    durably(database, () => {
      for (const item of items) states.send(item, `${request.method} ${request.path}`);
    });

    let results: ItemResult[];
    try {
      results = write.results(rows, await send(request));
      this.denials = 0;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const result = this.resultOf(error);
      results = rows.map(() => result);
    }
    signal.throwIfAborted();
    const byNumber = new Map(rows.map(({ n }, at) => [n, results[at]!]));
    database.transaction(() => {
      for (const item of this.current([...numbers]))
        if (item.row.status === 'sent') this.follow(item, byNumber.get(item.row.n)!);
    })();
  }

  /** A token that has just expired is denied too, so the first denial is not final. */
  private resultOf(error: ApiError): ItemResult {
    const isFinal = error.failure === 'refused' || (failedAs(error, 'denied', 'credentials') && ++this.denials > 1);
    return { is: error.failure === 'lost' ? 'unknown' : isFinal ? 'refused' : 'untaken', why: error.text };
  }

  private follow(item: SetRow, result: ItemResult): void {
    const { states } = this.context;
    if (result.is === 'untaken') return states.putBack(item, result.why);
    this.hasTaken = true;
    if (result.is === 'refused') this.refuse(item, result.why);
    else if (result.is === 'unknown') states.giveUpOn(item, result.why);
  }

  private refuse(item: SetRow, why: Text, seen = item.row.before): 'over' {
    const { n, label } = item.row;
    this.context.states.refuse(item, why, seen);
    this.reasons.set(n, say.refused({ n, label, why }));
    return 'over';
  }

  private deadlineOf({ n, sentAt }: StoredRow): number {
    if (!this.deadlines.has(n))
      this.deadlines.set(n, performance.now() + sentAt! + this.writer.settlesWithinMs - Date.now());
    return this.deadlines.get(n)!;
  }

  private current(numbers: number[]): SetRow[] {
    const { sets, set } = this.context;
    return sets.stillOpen(set, numbers).map((row) => ({ set, row }));
  }

  private isPaused(): boolean {
    return this.context.stores.find(this.context.set.storeId)?.paused !== false;
  }
}
