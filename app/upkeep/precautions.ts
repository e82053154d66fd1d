import { joinDecision } from '../approvals/items.ts';
import { Users } from '../auth/users.ts';
import { pack } from '../contract/stored-text.ts';
import { type Database, insertRows, selectValue, selectValues } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import { WorkerRecords } from '../workers/server/records.ts';
import { readDatabase } from './data.ts';
import { say } from './messages.ts';

// A backup knows nothing of what has been done, used or revoked since it was made.

export interface Precautions {
  paused: { stores: string[]; schedules: string[] };
  /** How many approvals were unused, and no longer count. */
  withdrawn: { cards: number; rows: number; plans: number };
  /** How many approvals were still in the inbox. */
  waiting: number;
  /** Who must be sent a link, where the home had no later record of the team. */
  lockedOut: string[];
  /** The workers that then need a new token. */
  lockedOutWorkers: string[];
  /** Stores that were on a worker, and are now here, paused and without their sign-ins. */
  returned: string[];
}

type Access = Record<(typeof ACCESS_TABLES)[number], Record<string, unknown>[]>;

const ACCESS_TABLES = ['users', 'user_stores', 'credentials', 'workers', 'store_workers'] as const;
const UNENDED = "status IN ('queued', 'running', 'waiting')";
const ROW_EVIDENCE = say.restoredRow();
const PLAN_AGAIN =
  'The data was restored from a backup, and your plan may have been carried out since. Look, then submit it again.';

function presentAccess(home: Home): Access | undefined {
  try {
    return readDatabase(home.root, (database) => {
      // A home that this version has not yet run lacks the later tables.
      const hasTable = database.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?');
      const tables = ACCESS_TABLES.map((table) => [
        table,
        hasTable.get(table) ? database.prepare(`SELECT * FROM ${table} ORDER BY rowid`).all() : [],
      ]);
      return Object.fromEntries(tables);
    });
  } catch {
    // The home is empty, or its database is what is being replaced for being damaged.
    return undefined;
  }
}

/** People and workers stay as they are in the home. If that has another team or none, no way in from the backup counts. */
function settleAccess(database: Database, home: Home): Pick<Precautions, 'lockedOut' | 'lockedOutWorkers'> {
  const [users, workers] = [new Users(database), new WorkerRecords(database)];
  const present = presentAccess(home);
  database.exec('DELETE FROM credentials');
  if (!present?.users.some(({ id }) => users.find(String(id)))) {
    database.exec('UPDATE users SET password_hash = NULL');
    workers.endTokens();
    return {
      lockedOut: users.list().map(({ name }) => name),
      lockedOutWorkers: workers.list().map(({ name }) => name),
    };
  }
  database.exec('DELETE FROM users; DELETE FROM workers');
  const isStore = database.prepare('SELECT 1 FROM stores WHERE id = ?');
  for (const table of ACCESS_TABLES) {
    for (const row of present[table]) {
      const storeId = row.store_id ?? row.storeId;
      if (!storeId || isStore.get(storeId)) insertRows(database, table, [row]);
    }
  }
  return { lockedOut: [], lockedOutWorkers: [] };
}

/** A backup has no sign-ins of a store that was on a worker. If that store is now on none, it would go on signed out. */
function pauseReturned(database: Database, wereOnWorkers: string[]): string[] {
  const pause = database.prepare<[string], string>(
    'UPDATE stores SET paused = 1, paused_by_all = 0 WHERE id = ? AND id NOT IN (SELECT storeId FROM store_workers) RETURNING name',
  );
  return wereOnWorkers.flatMap((id) => pause.pluck().all(id));
}

function withdrawApprovals(database: Database): Precautions['withdrawn'] {
  const values = { now: new Date().toISOString(), evidence: pack(ROW_EVIDENCE), message: PLAN_AGAIN };
  const run = (statement: string): number => database.prepare(statement).run(values).changes;
  const cards = run(
    `UPDATE inbox SET decision = 'withdrawn', decidedById = '', decidedBy = 'shopmux', decidedAt = :now
     WHERE decision = 'approved' AND (subject IN (SELECT 'card:' || id FROM cards WHERE usedAt IS NULL)
       OR subject = 'cookies' AND taskId IN (SELECT id FROM tasks WHERE ${UNENDED}))`,
  );
  run(
    `INSERT INTO ledger (at, event, storeId, storeName, task, askedBy, approvedBy, editedBy, site, account, marketplace,
       summary, changeSet, entity, entityId, field, before, after, evidence)
     SELECT :now, 'unknown', storeId, storeName, taskId, askedBy, decidedBy, editedBy, site, account, marketplace,
       concat(entity, ' ', label, ': ', field, ' ', coalesce(before || ' →', '+'), ' ', after),
       setId, entity, change_rows.id, field, before, after, :evidence
     FROM (SELECT * FROM change_sets ${joinDecision('changes')}) AS sets JOIN change_rows ON setId = sets.id
     WHERE change_rows.status IN ('approved', 'sent')`,
  );
  const rows = run(
    `UPDATE change_rows SET status = 'unknown', armed = 0, sentAt = ${Date.now()} WHERE status IN ('approved', 'sent')`,
  );
  run("UPDATE permissions SET withdrawnBy = 'shopmux', withdrawnAt = :now WHERE withdrawnAt IS NULL");
  const planned = `plan = 'approved' AND job ->> 'planFirst' AND ${UNENDED}`;
  run(`INSERT INTO task_mail (taskId, fromPerson, text) SELECT id, 0, :message FROM tasks WHERE ${planned}`);
  return { cards, rows, plans: run(`UPDATE tasks SET plan = 'wanted' WHERE ${planned}`) };
}

/** With `isTeamUnknown`, a schedule may belong to someone who has been removed. */
function pauseUnfinished(database: Database, isTeamUnknown: boolean): Precautions['paused'] {
  const namesFrom = (update: string, ...values: unknown[]): string[] =>
    selectValues(database, `${update} RETURNING name`, ...values);
  const trustedOwner = isTeamUnknown ? new Users(database).firstAdmin()?.id : null;
  return {
    stores: namesFrom(
      `UPDATE stores SET paused = 1, paused_by_all = 0 WHERE id IN (SELECT storeId FROM batch_runs WHERE status = 'queued') OR EXISTS (
         SELECT 1 FROM tasks WHERE ${UNENDED} AND kind != 'client' AND (storeId = stores.id OR storeId IS NULL))`,
    ),
    schedules: namesFrom(
      'UPDATE schedules SET nextAt = NULL WHERE nextAt <= ? OR (nextAt AND userId != ?)',
      Date.now(),
      trustedOwner,
    ),
  };
}

/** Makes a backup's database safe to run in place of the home's, whose server has stopped. */
export function takePrecautions(database: Database, home: Home): Precautions {
  return database.transaction(() => {
    const wereOnWorkers = selectValues<string>(database, 'SELECT storeId FROM store_workers');
    const access = settleAccess(database, home);
    const waiting = "SELECT count(*) FROM inbox WHERE kind = 'approval' AND decision IS NULL AND taskId IS NOT NULL";
    return {
      paused: pauseUnfinished(database, access.lockedOut.length > 0),
      withdrawn: withdrawApprovals(database),
      waiting: selectValue<number>(database, waiting) ?? 0,
      ...access,
      returned: pauseReturned(database, wereOnWorkers),
    };
  })();
}
