import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { NewEventBody } from '../contract/events.ts';
import { packJson } from '../contract/stored-text.ts';
import { hasCode } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import { DAY_MS } from '../platform/dates.ts';
import { type Database, insertRows, selectRows } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { say } from './messages.ts';

type Kept = 'keep.screenshotDays' | 'keep.eventDays';

const SWEEP_MS = 3_600_000;
const REMOVE = { recursive: true, force: true };

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'ENOENT', 'ENOTDIR')) throw error;
  }
}

/** Removes the bulk of long-ended tasks. Their goals, messages, decisions, results and files stay, as does the ledger. */
export class Retention {
  /** Tasks that ended before this have been dealt with since the start. */
  private readonly doneUntil = new Map<Kept, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: { home: Home; database: Database; settings: SettingsFile }) {}

  start(): void {
    const sweep = (): void => void this.sweep().catch((error: unknown) => log.warn(error, 'Old tasks were not tidied'));
    this.timer = setInterval(sweep, SWEEP_MS);
    sweep();
  }

  close(): void {
    clearInterval(this.timer);
  }

  async sweep(now: number = Date.now()): Promise<void> {
    await this.eachExpired('keep.screenshotDays', now, (id) => this.dropScreenshots(id));
    await this.eachExpired('keep.eventDays', now, (id) => this.dropSteps(id, now));
  }

  private async eachExpired(kept: Kept, now: number, drop: (taskId: string) => void): Promise<void> {
    const { database, settings } = this.deps;
    if (!database.open) return;
    const until = new Date(now - settings.get(kept) * DAY_MS).toISOString();
    const sql = 'SELECT id, endedAt FROM tasks WHERE endedAt >= ? AND endedAt < ?';
    const expired = selectRows<{ id: string; endedAt: string }>(database, sql, this.doneUntil.get(kept) ?? '', until);
    const isStillEnded = database.prepare('SELECT 1 FROM tasks WHERE id = ? AND endedAt = ?');
    const isAsking = database.prepare(
      "SELECT 1 FROM inbox WHERE taskId = ? AND kind = 'approval' AND decision IS NULL",
    );
    let doneUntil = until;
    for (const { id, endedAt } of expired) {
      await yieldTurn();
      if (!database.open) return;
      // Whoever decides an approval that outlived its task needs to see what led to it.
      if (isAsking.get(id)) doneUntil = endedAt < doneUntil ? endedAt : doneUntil;
      else if (isStillEnded.get(id, endedAt)) this.attempt(() => drop(id));
    }
    this.doneUntil.set(kept, doneUntil);
  }

  /** A task can leave a folder that we may not enter, which must not keep the others from being tidied. */
  private attempt(drop: () => void): void {
    try {
      drop();
    } catch (error) {
      log.warn(error, 'An old task was not tidied');
    }
  }

  private dropScreenshots(id: string): void {
    this.deps.database
      .prepare(
        `UPDATE task_events SET body = json_set(body, '$.screenshot', NULL)
         WHERE taskId = ? AND type = 'step_result' AND body ->> '$.screenshot' IS NOT NULL`,
      )
      .run(id);
    // A card's picture is a part of the ledger.
    const folder = this.deps.home.task(id, 'screenshots');
    for (const name of existsSync(folder) ? readdirSync(folder) : [])
      if (!name.startsWith('card-')) rmSync(join(folder, name), REMOVE);
    removeIfEmpty(folder);
  }

  private dropSteps(id: string, now: number): void {
    const { database, home, settings } = this.deps;
    const text = say.stepsRemoved({ settings: settings.get('keep.eventDays') });
    const notice: NewEventBody = { type: 'notice', level: 'info', text };
    database.transaction(() => {
      const steps = database.prepare(
        "DELETE FROM task_events WHERE taskId = ? AND type IN ('step', 'step_result', 'text')",
      );
      if (!steps.run(id).changes) return;
      database.prepare("DELETE FROM task_events WHERE taskId = ? AND type = 'notice'").run(id);
      const at = new Date(now).toISOString();
      insertRows(database, 'task_events', [{ taskId: id, at, type: notice.type, body: packJson(notice) }]);
    })();
    // The agent's transcript is in there.
    rmSync(join(home.workspace(id), '.home'), REMOVE);
    for (const folder of [join(home.workspace(id), 'downloads'), home.workspace(id), home.task(id)])
      removeIfEmpty(folder);
  }
}
