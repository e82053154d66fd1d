import type { Overview } from '../../contract/tasks.ts';
import type { Database } from '../../storage/database.ts';

type Usage = Omit<Overview['days'][number], 'day'>;

const NONE: Usage = {
  done: 0,
  partial: 0,
  failed: 0,
  stopped: 0,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  unpricedCalls: 0,
};
/** The scope under which each day's total over all the others is kept. */
const ALL = '*';
const COLUMNS = Object.keys(NONE);
const SUMS = COLUMNS.map((name) => `sum(${name}) AS ${name}`).join(', ');

/** A day is the server's local one. */
function dayOf(at: Date): string {
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function addUsage(database: Database, scope: string, amounts: Partial<Usage>, at: Date = new Date()): void {
  const add = database.prepare(
    `INSERT INTO usage_days (day, scope, ${COLUMNS.join(', ')}) VALUES (:day, :scope, :${COLUMNS.join(', :')})
       ON CONFLICT DO UPDATE SET ${COLUMNS.map((name) => `${name} = ${name} + :${name}`).join(', ')}`,
  );
  for (const each of [scope, ALL]) add.run({ ...NONE, ...amounts, day: dayOf(at), scope: each });
}

export function spentToday(database: Database): number {
  const total = database
    .prepare<string[], number>('SELECT costUsd FROM usage_days WHERE scope = ? AND day = ?')
    .pluck();
  return total.get(ALL, dayOf(new Date())) ?? 0;
}

/** With scopes, the days count only those. */
export function overviewOf(
  database: Database,
  { dayCount, storeIds, scopes }: { dayCount: number; storeIds: string[]; scopes: string[] | undefined },
): Omit<Overview, 'dailyCapUsd'> {
  const now = new Date();
  const days = Array.from({ length: dayCount }, (_, at) =>
    dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - dayCount + 1 + at, 12)),
  );
  const keyed = <T>(sql: string, ...values: unknown[]): Map<string, T> => {
    const rows = database.prepare<unknown[], T & { key: string }>(sql).all(...values);
    return new Map(rows.map(({ key, ...rest }) => [key, rest as T]));
  };
  const sumsBy = (column: string, within: string[]): Map<string, Usage> =>
    keyed(
      `SELECT ${column} AS key, ${SUMS} FROM usage_days
       WHERE scope IN (SELECT value FROM json_each(?)) AND day >= ? GROUP BY ${column}`,
      JSON.stringify(within),
      days[0],
    );
  const [byDay, byScope] = [sumsBy('day', scopes ?? [ALL]), sumsBy('scope', storeIds)];
  const idle = { queued: 0, running: 0, waiting: 0 };
  const busy = keyed<typeof idle>(
    `SELECT scope AS key, sum(status = 'queued') AS queued, sum(status = 'running') AS running,
       sum(status = 'waiting') AS waiting
     FROM tasks INDEXED BY tasks_by_status WHERE status IN ('queued', 'running', 'waiting') GROUP BY scope`,
  );
  return {
    days: days.map((day) => ({ day, ...(byDay.get(day) ?? NONE) })),
    stores: storeIds.map((storeId) => ({ storeId, ...(byScope.get(storeId) ?? NONE), ...(busy.get(storeId) ?? idle) })),
  };
}
