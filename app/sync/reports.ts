import { setTimeout as sleep } from 'node:timers/promises';
import { AppError } from '../contract/errors.ts';
import { failedAs, hasStatus } from '../marketplaces/apis/replies.ts';
import type { Fetched, ReportOrder } from '../marketplaces/apis/service.ts';
import { DAY_MS } from '../platform/dates.ts';
import { Turns } from '../platform/turns.ts';
import type { Database } from '../storage/database.ts';
import { say } from './messages.ts';

interface StoredReport {
  reportId: string | null;
  askedAt: number;
  loadedAt: number | null;
}

/** Names one report of one connection. */
export interface ReportKey {
  connection: string;
  key: string;
}

const PATIENCE_HOURS = 12;
const PATIENCE_MS = PATIENCE_HOURS * 3_600_000;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 60_000];
const MOST_ASKS = 4;
/** Longer than any service lists a report. */
const KEPT_MS = 120 * DAY_MS;

/** Sees reports through from asking to fetching. Each step is stored first, so that a restart asks for none twice. */
export class Reports {
  private readonly turns = new Turns();

  constructor(private readonly database: Database) {}

  /** Two syncs that want the same report take turns, so that the second finds it loaded. */
  inTurn<T>({ connection, key }: ReportKey, work: () => Promise<T>): Promise<T> {
    return this.turns.take(`${connection} ${key}`, work);
  }

  loadedAt(report: ReportKey): number | null {
    return this.find(report)?.loadedAt ?? null;
  }

  markLoaded(report: ReportKey): void {
    this.save(report, { reportId: null, askedAt: Date.now(), loadedAt: Date.now() });
  }

  /** Gives the function that fetches it. */
  async whenMade(report: ReportKey, order: ReportOrder, signal: AbortSignal): Promise<() => Promise<Fetched[]>> {
    for (let asks = 1; ; asks++) {
      try {
        return await this.waitFor(await this.idOf(report, order), order, signal);
      } catch (error) {
        signal.throwIfAborted();
        const isAnswerLost = failedAs(error, 'lost') && !this.find(report)?.reportId;
        if (failedAs(error, 'refused')) this.forget(report);
        if (asks >= MOST_ASKS || !(isAnswerLost || hasStatus(error, 404))) throw error;
        await sleep(SHORTEST_PAUSE_MS * 4 ** (asks - 1), undefined, { signal });
      }
    }
  }

  /** For a report that cannot be used, so that the next sync asks for a new one. */
  forget(report: ReportKey): void {
    this.database.prepare('DELETE FROM api_reports WHERE connection = :connection AND key = :key').run(report);
  }

  prune(): void {
    this.database.prepare('DELETE FROM api_reports WHERE askedAt < ?').run(Date.now() - KEPT_MS);
  }

  private async idOf(report: ReportKey, order: ReportOrder): Promise<{ reportId: string; askedAt: number }> {
    const stored = this.find(report);
    const pending =
      stored && stored.loadedAt === null && Date.now() - stored.askedAt < PATIENCE_MS ? stored : undefined;
    const askedAt = pending?.askedAt ?? Date.now();
    if (pending?.reportId) return { reportId: pending.reportId, askedAt };
    this.save(report, { reportId: null, askedAt, loadedAt: null });
    const reportId = await order.ask(pending?.askedAt);
    this.save(report, { reportId, askedAt, loadedAt: null });
    return { reportId, askedAt };
  }

  private async waitFor(
    { reportId, askedAt }: { reportId: string; askedAt: number },
    order: ReportOrder,
    signal: AbortSignal,
  ) {
    for (const since = performance.now(); ; ) {
      const fetch = await order.poll(reportId);
      if (fetch) return fetch;
      if (Date.now() - askedAt > PATIENCE_MS) throw new AppError('unavailable', say.tooSlow({ hours: PATIENCE_HOURS }));
      const pause = Math.min(Math.max((performance.now() - since) / 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
      await sleep(pause, undefined, { signal });
    }
  }

  private find(report: ReportKey): StoredReport | undefined {
    return this.database
      .prepare<ReportKey, StoredReport>('SELECT * FROM api_reports WHERE connection = :connection AND key = :key')
      .get(report);
  }

  /** Nothing is stored for a connection that has gone meanwhile. */
  private save(report: ReportKey, state: StoredReport): void {
    this.database
      .prepare(
        'REPLACE INTO api_reports SELECT id, :key, :reportId, :askedAt, :loadedAt FROM connections WHERE id = :connection',
      )
      .run({ ...report, ...state });
  }
}
