import pLimit from 'p-limit';
import { commonDays } from '../analysis/period.ts';
import type { Link } from '../connections/connections.ts';
import { AppError } from '../contract/errors.ts';
import { HistoryKind, HistoryTable } from '../contract/history.ts';
import { lines, type Text } from '../contract/text.ts';
import type { History } from '../history/history.ts';
import { kindOf } from '../history/tables.ts';
import { failedAs, hasStatus } from '../marketplaces/apis/replies.ts';
import type { Api, Fetch, Fetched, ApiSource } from '../marketplaces/apis/service.ts';
import { dayIn, type Period, shifted } from '../platform/dates.ts';
import type { SyncJob } from '../task-records/row.ts';
import { say } from './messages.ts';
import type { Reports } from './reports.ts';

export interface SyncOutcome {
  status: 'done' | 'partial' | 'failed';
  text: Text;
}

interface Context {
  history: History;
  reports: Reports;
  job: SyncJob;
  /** Stores the job, which has changed. */
  keep(): void;
  signal: AbortSignal;
}

/** How far back gaps are filled, and so how far the first sync goes. */
const FILLED_DAYS = 90;
const FETCHES_AT_ONCE = 3;

/** One sync of one store. A part that fails stops no other. */
export class SyncRun {
  private readonly rows = new Map<HistoryKind, number>();
  private readonly notes = new Map<string, Text>();
  private hasFailed = false;
  private hasLoaded = false;

  constructor(private readonly context: Context) {}

  async run(links: Link[]): Promise<SyncOutcome> {
    await Promise.all(links.map((link) => this.syncLink(link)));
    this.context.signal.throwIfAborted();
    const loaded = HistoryKind.options.flatMap((kind) =>
      this.rows.has(kind) ? say.loaded({ kind: say[kind](), count: this.rows.get(kind)! }) : [],
    );
    return {
      status: !this.hasFailed ? 'done' : this.hasLoaded ? 'partial' : 'failed',
      text: lines([...loaded, ...this.notes.values()]),
    };
  }

  private async syncLink(link: Link): Promise<void> {
    const { job, signal } = this.context;
    const [api, limit, taken] = [link.api(signal), pLimit(FETCHES_AT_ONCE), new Set<string>()];
    const syncKind = async (kind: HistoryKind, source: ApiSource): Promise<void> => {
      this.count(kind, 0);
      const period = await this.periodOf(link, api, kind, source);
      if (period.start > period.end) return;
      // Two kinds can come in one fetch.
      const fetches = (await source.fetches(api, link.places, period)).filter(
        ({ key }) => !taken.has(key) && taken.add(key),
      );
      await Promise.all(fetches.map((fetch) => this.attempt(fetch, () => this.take(link, source, fetch, limit))));
    };
    const sources = job.kinds.flatMap((kind) =>
      link.service.sources[kind] ? { kind, source: link.service.sources[kind] } : [],
    );
    await Promise.all(
      sources.map(({ kind, source }) => this.attempt({ name: say[kind]() }, () => syncKind(kind, source))),
    );
  }

  /** It is worked out once, since each load changes what is missing, and other days would be other reports. */
  private async periodOf(link: Link, api: Api, kind: HistoryKind, source: ApiSource): Promise<Period> {
    const { job, history } = this.context;
    const zones = source.zone ? [source.zone] : ['UTC', ...link.places.map(({ zone }) => zone)];
    const today = zones.map((zone) => dayIn(zone, job.askedAt)).sort()[0]!;
    const oldest = source.keptDays ? shifted(today, -(await source.keptDays(api, link.places[0]!))) : '';
    const clamped = (period: Period): Period => commonDays(period, { start: oldest, end: today });
    if (job.period) {
      if (job.period.start < oldest)
        this.fail(say.tooOld({ kind: say[kind](), service: link.service.name, day: oldest }));
      return source.table ? clamped(job.period) : job.period;
    }
    const filled = clamped({ start: shifted(today, -FILLED_DAYS), end: shifted(today, -1) });
    if (!source.table) return { ...filled, end: today };
    const name = `${link.id} ${kind}`;
    if (!job.starts[name]) {
      const gaps = link.places.flatMap(({ marketplace }) =>
        history.missingDays(link.storeId, marketplace, source.table!, filled),
      );
      job.starts[name] = [shifted(today, -job.restatedDays), ...gaps.map(({ start }) => start)].sort()[0]!;
      this.context.keep();
    }
    return clamped({ ...filled, start: job.starts[name] });
  }

  private take(
    link: Link,
    source: ApiSource,
    fetch: Fetch,
    limit: <T>(work: () => Promise<T>) => Promise<T>,
  ): Promise<void> {
    const { reports, job, signal } = this.context;
    const report = { connection: link.id, key: fetch.key };
    return reports.inTurn(report, async () => {
      const loadedAt = reports.loadedAt(report);
      if (loadedAt !== null && (loadedAt > job.askedAt || (fetch.isFinal && !job.period))) return;
      const get = 'order' in fetch ? await reports.whenMade(report, fetch.order, signal) : () => fetch.get();
      try {
        await limit(async () => {
          for (const fetched of await get()) await this.load(link, source, fetch.name, fetched);
        });
      } catch (error) {
        if (!signal.aborted && !failedAs(error, 'throttled', 'unreachable', 'credentials')) reports.forget(report);
        throw error;
      }
      signal.throwIfAborted();
      reports.markLoaded(report);
      this.hasLoaded = true;
    });
  }

  private async load(
    { storeId, places, service }: Link,
    source: ApiSource,
    what: string,
    fetched: Fetched,
  ): Promise<void> {
    const { history, signal } = this.context;
    signal.throwIfAborted();
    const place = places.find((each) => each === fetched.place)!;
    const [marketplace, zone] = [place.marketplace, source.zone ?? place.zone];
    const name = `${service.name}, ${what}`;
    if ('tables' in fetched) {
      await history.addRows(storeId, { name, marketplace, period: fetched.period, zone, tables: fetched.tables });
      for (const [table, rows] of Object.entries(fetched.tables))
        this.count(kindOf(HistoryTable.parse(table)), rows.length);
      return;
    }
    const { file: content, period, encoding } = fetched;
    const { kind, rows } = await history.addFile(storeId, {
      name: `${name}.txt`,
      content,
      marketplace,
      period,
      zone,
      encoding,
      origin: 'api',
    });
    if (kind) this.count(kind, rows);
  }

  private async attempt(
    { name, isOptional }: { name: Text; isOptional?: boolean },
    work: () => Promise<void>,
  ): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (this.context.signal.aborted) return;
      if (!(error instanceof AppError)) throw error;
      if (isOptional && hasStatus(error, 400, 403, 404)) this.note(say.notOffered({ name, why: error.text }));
      else
        this.fail(failedAs(error, 'credentials', 'unreachable') ? error.text : say.failed({ name, why: error.text }));
    }
  }

  private count(kind: HistoryKind, rows: number): void {
    this.rows.set(kind, (this.rows.get(kind) ?? 0) + rows);
  }

  private note(text: Text): void {
    this.notes.set(String(text), text);
  }

  private fail(why: Text): void {
    this.hasFailed = true;
    this.note(why);
  }
}
