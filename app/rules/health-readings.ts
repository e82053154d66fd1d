import { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import type { Span } from '../contract/history.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import type { Feed } from '../platform/feed.ts';
import { type Database, selectValue } from '../storage/database.ts';
import type { Stores } from '../stores/stores.ts';
import { type TaskOperation, taskOperation } from '../task-api/operation.ts';
import { redactStrings, type TaskRecords } from '../task-records/records.ts';
import { say } from './messages.ts';

const Words = z.string().trim().min(1).max(300);

/** Each list is required, since one that was not read is not known to be empty. */
const HealthReading = z.strictObject({
  rates: z
    .array(z.strictObject({ name: Words, value: z.number().min(0).max(1), limit: z.number().positive().max(1) }))
    .max(50),
  listings: z.array(z.strictObject({ sku: Words, reason: z.string().max(300).default('') })).max(5000),
  unanswered: z.array(z.strictObject({ id: Words, day: z.iso.date() })).max(5000),
});
export type HealthReading = z.infer<typeof HealthReading>;

const DAYS_KEPT = 40;

/** What a task read of a store's account health and buyers' messages: the last reading of each day. */
export class HealthReadings {
  /** Whether a rule raises the store's alerts about its health, so that a routine need not. The rules set it. */
  isJudged: (storeId: string) => boolean = () => false;
  readonly operations: TaskOperation[] = [
    taskOperation({
      call: 'health.record',
      input: HealthReading.extend({ marketplace: z.string().min(1).max(40) }),
      run: ({ marketplace, ...reading }, { taskId, storeId }) => {
        const { stores, records } = this.deps;
        const store = stores.find(storeId ?? '');
        if (!store) throw new AppError('invalid', say.healthNeedsStore());
        const clean = redactStrings(reading, records.redactorOf(records.get(taskId)));
        this.record(store.id, marketplaceOf(marketplace, store.accounts).code, clean);
        return { isJudged: this.isJudged(store.id) };
      },
    }),
  ];

  constructor(private readonly deps: { database: Database; feed: Feed; stores: Stores; records: TaskRecords }) {}

  record(storeId: string, marketplace: string, reading: HealthReading): void {
    const { database, feed } = this.deps;
    const today = dayOf(Date.now());
    database.transaction(() => {
      database
        .prepare('DELETE FROM health_readings WHERE (storeId, marketplace) = (?, ?) AND day < ?')
        .run(storeId, marketplace, shifted(today, -DAYS_KEPT));
      database
        .prepare('REPLACE INTO health_readings VALUES (?, ?, ?, ?, ?)')
        .run(storeId, marketplace, today, Date.now(), JSON.stringify(reading));
    })();
    feed.publish({ topic: 'history', storeId });
  }

  /** The last reading up to that day. */
  on(storeId: string, marketplace: string, day: string): HealthReading | undefined {
    const sql =
      'SELECT reading FROM health_readings WHERE (storeId, marketplace) = (?, ?) AND day <= ? ORDER BY day DESC LIMIT 1';
    const json = selectValue<string>(this.deps.database, sql, storeId, marketplace, day);
    return json && JSON.parse(json);
  }

  /** In epoch milliseconds; 0 if there is none. */
  lastReadAt(storeId: string): number {
    const sql = 'SELECT max(at) FROM health_readings WHERE storeId = ?';
    return selectValue<number | null>(this.deps.database, sql, storeId) ?? 0;
  }

  /** The days that have a reading, in the form of `History.coverage`. */
  coverage(storeId: string): { kind: 'health'; marketplace: string; covered: Span[] }[] {
    return this.deps.database
      .prepare<[string], { marketplace: string; days: string }>(
        'SELECT marketplace, group_concat(day ORDER BY day) AS days FROM health_readings WHERE storeId = ? GROUP BY marketplace',
      )
      .all(storeId)
      .map(({ marketplace, days }) => ({
        kind: 'health',
        marketplace,
        covered: days.split(',').map((day) => ({ start: day, end: day })),
      }));
  }
}
