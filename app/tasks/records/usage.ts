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
const SUMS = COLUMNS.map((name) => `total(${name}) AS ${name}`).join(', ');
const SCOPES = '(SELECT value FROM json_each(:scopes))';
const BY_DAY = `SELECT day, ${SUMS} FROM usage_days WHERE scope IN ${SCOPES} AND day >= :since GROUP BY day`;
const BY_STORE = `
  WITH busy AS (
    SELECT scope AS id, sum(status = 'queued') AS queued, sum(status = 'running') AS running,
      sum(status = 'waiting') AS waiting
    FROM tasks INDEXED BY tasks_by_status WHERE status IN ('queued', 'running', 'waiting') GROUP BY scope)
  SELECT id AS storeId, ${SUMS}, ifnull(queued, 0) AS queued, ifnull(running, 0) AS running, ifnull(waiting, 0) AS waiting
  FROM stores LEFT JOIN busy USING (id) LEFT JOIN usage_days ON scope = id AND day >= :since
  WHERE :all OR id IN ${SCOPES} GROUP BY stores.rowid`;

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

/** With scopes, it counts only those. */
export function overviewOf(
  database: Database,
  dayCount: number,
  scopes: string[] | undefined,
): Omit<Overview, 'dailyCapUsd'> {
  const now = new Date();
  const days = Array.from({ length: dayCount }, (_, at) =>
    dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - dayCount + 1 + at, 12)),
  );
  const values = { since: days[0], scopes: JSON.stringify(scopes ?? [ALL]) };
  const used = database.prepare<[object], Overview['days'][number]>(BY_DAY).all(values);
  return {
    days: days.map((day) => used.find((each) => each.day === day) ?? { day, ...NONE }),
    stores: database.prepare<[object], Overview['stores'][number]>(BY_STORE).all({ ...values, all: Number(!scopes) }),
  };
}
