import type { Connections, Link } from '../connections/connections.ts';
import { OWNER, type Person } from '../contract/auth.ts';
import type { NewSync } from '../contract/connections.ts';
import { AppError } from '../contract/errors.ts';
import { HistoryKind } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import type { History } from '../history/history.ts';
import { spanOf } from '../history/periods.ts';
import { DAY_MS, dayIn, shifted } from '../platform/dates.ts';
import { log } from '../platform/log.ts';
import type { Database } from '../storage/database.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskCreator } from '../task-records/creator.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { SyncJob } from '../task-records/row.ts';
import { say } from './messages.ts';
import { Reports } from './reports.ts';
import { type SyncOutcome, SyncRun } from './sync-run.ts';

export interface SyncDeps {
  database: Database;
  stores: Stores;
  records: TaskRecords;
  creator: TaskCreator;
  connections: Connections;
  history: History;
}

/** Most late sales and cancellations come within the first. An ad's conversions can be restated for the second. */
const RESTATED_DAYS = { daily: 14, weekly: 42 };
const TICK_MS = 30_000;
/** Time to connect the store's other API, or to see that the account is the wrong one. */
const FIRST_SYNC_AFTER_MS = 2 * 60_000;
/** A marketplace needs a while to finish counting a day. */
const DAY_SETTLES_MS = 3 * 3_600_000;

/** The last day that has ended everywhere that the connection sells, in days since 1970. */
function dayNumber({ places }: Link, at: number): number {
  return (
    Math.min(
      ...['UTC', ...places.map(({ zone }) => zone)].map((zone) => Date.parse(dayIn(zone, at - DAY_SETTLES_MS))),
    ) / DAY_MS
  );
}

/** Keeps history up to date through the stores' connections. */
export class Sync {
  private readonly reports: Reports;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: SyncDeps) {
    this.reports = new Reports(deps.database);
  }

  start(): void {
    this.timer = setInterval(
      () => this.tick().catch((error: unknown) => log.error(error, 'Daily syncs could not be started')),
      TICK_MS,
    ).unref();
  }

  close(): void {
    clearInterval(this.timer);
  }

  /** Starts each store's daily sync once it is due, and gives the tasks. */
  async tick(): Promise<string[]> {
    const { connections, stores, records } = this.deps;
    const now = Date.now();
    connections.review();
    const due = connections
      .links()
      .filter((link) =>
        link.syncedAt === null
          ? now - Date.parse(link.connectedAt) >= FIRST_SYNC_AFTER_MS
          : dayNumber(link, now) > dayNumber(link, link.syncedAt),
      );
    if (!due.length) return [];
    this.reports.prune();
    const busy = new Set(records.unended().flatMap(({ storeId, job }) => (job.syncs ? storeId : [])));
    const started: string[] = [];
    for (const link of due) {
      const store = stores.find(link.storeId);
      if (store?.paused !== false || busy.has(store.id)) continue;
      busy.add(store.id);
      const weekOf = (at: number): number => Math.floor(dayNumber(link, at) / 7);
      const isSameWeek = link.syncedAt !== null && weekOf(link.syncedAt) === weekOf(now);
      started.push(
        await this.launch(OWNER, store, {}, { restatedDays: RESTATED_DAYS[isSameWeek ? 'daily' : 'weekly'] }),
      );
    }
    return started;
  }

  /** Gives the task's id. */
  launch(
    by: Person,
    store: Store,
    wanted: NewSync,
    { restatedDays = RESTATED_DAYS.weekly, parent }: { restatedDays?: number; parent?: string } = {},
  ): Promise<string> {
    const { creator, connections } = this.deps;
    const syncs = { ...this.jobFor(store, wanted), restatedDays };
    return creator.create({ kind: 'script', by, store, parent, goal: say.goal(), job: { syncs } }, () => {
      const isWhole = (link: Link): boolean =>
        !syncs.period && Object.keys(link.service.sources).every((kind) => syncs.kinds.includes(kind as HistoryKind));
      for (const link of connections.links(store.id).filter(isWhole))
        connections.records.update(link.id, { syncedAt: syncs.askedAt });
    });
  }

  jobFor(store: Store, { kinds, period }: NewSync): SyncJob {
    const offered = this.deps.connections.links(store.id).flatMap(({ service }) => Object.keys(service.sources));
    const wanted = kinds?.length ? [...new Set(kinds)] : HistoryKind.options.filter((kind) => offered.includes(kind));
    if (!wanted.length || wanted.some((kind) => !offered.includes(kind)))
      throw new AppError('conflict', say.notConnected({ store: store.name }));
    const days = period ? spanOf(period) : undefined;
    if (days && days.start > shifted(dayIn('UTC'), 1)) throw new AppError('invalid', say.future());
    return { kinds: wanted, period: days, restatedDays: RESTATED_DAYS.weekly, askedAt: Date.now(), starts: {} };
  }

  /** For the task that is there to sync. */
  runTask(taskId: string, signal: AbortSignal): Promise<SyncOutcome> {
    const { records } = this.deps;
    const { storeId, job } = records.get(taskId);
    return this.run(storeId!, job.syncs!, signal, () => records.update(taskId, { job }));
  }

  async run(storeId: string, job: SyncJob, signal: AbortSignal, keep: () => void = () => {}): Promise<SyncOutcome> {
    const { history, connections, stores } = this.deps;
    const links = connections.links(storeId);
    if (!links.length) throw new AppError('conflict', say.notConnected({ store: stores.find(storeId)?.name ?? '' }));
    return new SyncRun({ history, reports: this.reports, job, keep, signal }).run(links);
  }
}
