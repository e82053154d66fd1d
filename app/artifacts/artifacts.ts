import { relative } from 'node:path';
import { hasEnded } from '../contract/events.ts';
import type { SavedDownload } from '../mux/types.ts';
import { type Database, insertRows } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { PageSightings, ShownAccount } from '../stores/page-sightings.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { EMPTY_JOB } from '../task-records/row.ts';

/** A file that came from a site. The columns are explained in the migration. */
export interface Artifact {
  seq: number;
  storeId: string | null;
  taskId: string | null;
  path: string | null;
  sha256: string;
  address: string;
  account: string | null;
  marketplace: string | null;
  shown: Record<string, ShownAccount>;
  genuine: 0 | 1;
  at: number;
  /** When the store's browser first gave these bytes from this address. Fetching an old export does not make it new. */
  firstAt: number;
}

/** The one record of each download. The database refuses to change or remove it. */
export class Artifacts {
  private readonly listeners: ((artifact: Artifact) => void)[] = [];

  constructor(
    private readonly database: Database,
    private readonly home: Home,
    private readonly records: TaskRecords,
    private readonly sightings: PageSightings,
  ) {}

  add({ storeId, taskId, url, page, signedIn, ...file }: SavedDownload): void {
    const { records, home } = this;
    const redact = records.redactorOf({ storeId, job: EMPTY_JOB });
    const path = relative(taskId ? home.workspace(taskId) : home.store(storeId ?? ''), file.path);
    const shown = this.sightings.accountsOf(storeId ?? '');
    const { account = null, marketplace = null } = (signedIn && shown[URL.parse(page)?.origin ?? '']) || {};
    const address = url.startsWith('http') ? redact(url.replace(/[?#].*/s, '')) : '';
    const about = { storeId, taskId, round: taskId && this.roundOf(taskId), path, sha256: file.sha256, address };
    const origin = { account, marketplace, shown: JSON.stringify(shown), genuine: Number(file.genuine) };
    insertRows(this.database, 'artifacts', [{ ...about, ...origin, at: Date.now() }]);
    const [added] = this.select('seq = (SELECT max(seq) FROM artifacts)');
    if (taskId) records.update(taskId, { files: [...new Set([...records.get(taskId).files, path])] });
    for (const listener of this.listeners) listener(added!);
  }

  onAdded(listener: (artifact: Artifact) => void): void {
    this.listeners.push(listener);
  }

  /** The next one after that `seq`. */
  after(seq: number): Artifact | undefined {
    return this.select('seq = (SELECT min(seq) FROM artifacts WHERE seq > ?)', seq)[0];
  }

  /** The task's downloads of these bytes since it last ended, newest first. */
  ofRound(taskId: string, sha256: string): Artifact[] {
    return this.select('taskId = ? AND sha256 = ? AND round = ?', taskId, sha256, this.roundOf(taskId));
  }

  /** Newest first. */
  ofStore(storeId: string): Artifact[] {
    return this.select('storeId = ?', storeId);
  }

  /** Forgets the names of the task's files. */
  erase(taskId: string): void {
    this.database.prepare('UPDATE artifacts SET path = NULL WHERE taskId = ?').run(taskId);
  }

  private roundOf(taskId: string): number {
    return this.records.events(taskId, 'status').filter(({ status }) => hasEnded(status)).length;
  }

  private select(condition: string, ...values: unknown[]): Artifact[] {
    return this.database
      .prepare<unknown[], Artifact & { shown: string }>(
        `SELECT *, (SELECT min(at) FROM artifacts WHERE storeId IS own.storeId AND sha256 = own.sha256 AND address = own.address) AS firstAt
         FROM artifacts AS own WHERE ${condition} ORDER BY seq DESC`,
      )
      .all(...values)
      .map((row) => ({ ...row, shown: JSON.parse(row.shown) }));
  }
}
