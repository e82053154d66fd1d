import { randomUUID } from 'node:crypto';
import { type Alert, type AlertState, type MergedAlert, mergedByKey } from '../contract/alerts.ts';
import { type Caller, mayUse } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { pack, packJson, unpack, unpackJson } from '../contract/stored-text.ts';
import { mapText, type Text } from '../contract/text.ts';
import type { Feed } from '../platform/feed.ts';
import { oneLine } from '../platform/text.ts';
import { DAY_MS } from '../platform/dates.ts';
import { type Database, insertRows, selectRows, selectValue, selectValues, updateRow } from '../storage/database.ts';
import { findById } from '../storage/ids.ts';
import { say } from './messages.ts';

/** Who looked, and where. */
export interface Check {
  /** Such as `rule:<id>`. */
  source: string;
  /** What people know it by. */
  name: Text;
  storeId: string | null;
  marketplace?: string | null;
  /** Where a task looked: its id, and a digest of what it was asked to do. */
  task?: { id: string; job: string };
}

export interface Finding {
  key: string;
  summary: Text;
  figures?: Alert<Text>['figures'];
  /** What it is about. One that was not there last time is news. */
  items?: string[];
  link?: string;
}

export const LIMITS = { keys: 100, figures: 12, items: 5000, summaryCharacters: 1000, inStore: 1000 };
const NAME_CHARACTERS = 100;
const ITEMS_SHOWN = 50;
const CLOSED_LISTED = 500;
const CLOSED_KEPT_DAYS = 180;
/** A digest leaves once the checks have ended and there has been no news for `QUIET_MS`, or after `LONGEST_WAIT_MS`. */
const QUIET_MS = 10_000;
const LONGEST_WAIT_MS = 15 * 60_000;

type Times = 'openedAt' | 'checkedAt' | 'snoozedUntil' | 'closedAt';
interface Row extends Omit<Alert, Times | 'figures' | 'items' | 'itemCount' | 'raisedBy'> {
  name: string;
  figures: string;
  items: string;
  openedAt: number;
  checkedAt: number;
  snoozedUntil: number | null;
  closedAt: number | null;
}

const ROWS = `SELECT * FROM (SELECT alerts.*, alerts.rowid AS seq, slug AS store, stores.name AS storeName,
    CASE WHEN closedAt THEN 'closed' WHEN dismissedBy IS NOT NULL THEN 'dismissed' WHEN snoozedUntil THEN 'snoozed'
      ELSE 'open' END AS state
  FROM alerts LEFT JOIN stores ON stores.id = storeId)`;
const IN_STORE = 'closedAt IS NULL AND storeId IS :storeId';
const HERE = `${IN_STORE} AND marketplace IS :marketplace`;
const CHOSEN = 'id IN (SELECT value FROM json_each(:ids))';
/** A job is the same check whether a person or a schedule starts it. */
const SAME_CHECK = '(source = :source OR job = :job)';
/** A task does not close or see what a later task of the same check found. */
const OF_CHECK = `${SAME_CHECK} AND (:task IS NULL OR task IS NULL OR
  (SELECT seq FROM tasks WHERE tasks.id = task) <= (SELECT seq FROM tasks WHERE tasks.id = :task))`;

function valuesOf({ source, storeId, marketplace = null, task }: Check): Record<string, string | null> {
  return { source, storeId, marketplace, task: task?.id ?? null, job: task?.job ?? null };
}

function present({ name, ...row }: Row): Alert<Text> {
  const items: string[] = JSON.parse(row.items);
  const instant = (time: number): string => new Date(time).toISOString();
  return {
    ...row,
    summary: unpack(row.summary),
    figures: unpackJson(row.figures),
    items: items.slice(0, ITEMS_SHOWN),
    itemCount: items.length,
    raisedBy: unpack(name),
    openedAt: instant(row.openedAt),
    checkedAt: instant(row.checkedAt),
    snoozedUntil: row.snoozedUntil ? instant(row.snoozedUntil) : null,
    closedAt: row.closedAt ? instant(row.closedAt) : null,
  };
}

function packedLine(text: Text, length: number): string {
  return pack(mapText(text, (words) => oneLine(words, length)));
}

function maySee(caller: Caller, { storeId }: Pick<Alert, 'storeId'>): boolean {
  return storeId ? mayUse(caller, storeId) : caller.role === 'admin';
}

/** What checks have found, one alert for each check, store, marketplace and key, from its raising to its digest. */
export class Alerts {
  private readonly listeners: ((news: MergedAlert<Text>[]) => void)[] = [];
  private sweeps = 0;

  constructor(
    private readonly database: Database,
    private readonly feed: Feed,
    private readonly clock: { now(): number },
  ) {}

  /** A whole check: what it found before and does not find now is closed. */
  checked(check: Check, findings: Finding[]): void {
    if (findings.length > LIMITS.keys) throw new AppError('too_large', say.tooManyKeys({ most: LIMITS.keys }));
    this.database.transaction(() => {
      const keys = JSON.stringify(findings.map(({ key }) => key));
      this.closeWhere(`${HERE} AND ${OF_CHECK} AND key NOT IN (SELECT value FROM json_each(:keys))`, {
        ...valuesOf(check),
        keys,
      });
      for (const finding of findings) this.raise(check, finding);
    })();
  }

  /** A task has ended done: what its check found before, and it did not raise itself, is closed. */
  checkedByTask(check: Required<Check>): void {
    const isOutdated = "(kind = 'unchecked' AND key NOT LIKE 'missed:%' OR kind = 'finding' AND task != :task)";
    this.closeWhere(`${IN_STORE} AND ${OF_CHECK} AND ${isOutdated}`, valuesOf(check));
  }

  raise(check: Check, finding: Finding): void {
    this.save(check, 'finding', finding);
  }

  /** What the check found earlier stays open, since nobody knows better. */
  couldNotCheck(check: Check, why: Text, link?: string): void {
    this.save(check, 'unchecked', { key: `unchecked:${check.source}`, summary: why, link });
  }

  /** Unlike `couldNotCheck`, it outlasts the run that catches up, and ends with `ranOnTime`. */
  missed(check: Check, why: Text, link: string): void {
    this.save(check, 'unchecked', { key: `missed:${check.source}`, summary: why, link });
  }

  ranOnTime(source: string): void {
    this.closeWhere('closedAt IS NULL AND key = :key', { key: `missed:${source}` });
  }

  close(check: Check, key: string): void {
    this.closeWhere(`${HERE} AND ${OF_CHECK} AND key = :key`, { ...valuesOf(check), key });
  }

  /** For a check that is removed or, with `except`, that looks at only those stores from now on. */
  forget(source: string, except: string[] = []): void {
    this.closeWhere(
      "closedAt IS NULL AND source = :source AND coalesce(storeId, '') NOT IN (SELECT value FROM json_each(:except))",
      { source, except: JSON.stringify(except) },
    );
  }

  /** The digest waits for the work, so that a sweep over many stores is one message. */
  async together<T>(work: () => Promise<T>): Promise<T> {
    this.sweeps++;
    try {
      return await work();
    } finally {
      this.sweeps--;
    }
  }

  /** What the check has found and not yet closed, dismissed or not. */
  foundBy(check: Check): Alert<Text>[] {
    return this.select(`WHERE ${IN_STORE} AND ${OF_CHECK} AND kind = 'finding' ORDER BY seq`, valuesOf(check));
  }

  list(caller: Caller, { state = 'open', storeId }: { state?: AlertState; storeId?: string } = {}): Alert<Text>[] {
    this.endSnoozes();
    const stores = storeId ? [storeId] : caller.role === 'admin' ? null : caller.stores;
    const inStores = '(:stores IS NULL OR storeId IN (SELECT value FROM json_each(:stores)))';
    const clause =
      state === 'closed'
        ? `WHERE closedAt IS NOT NULL AND ${inStores} ORDER BY closedAt DESC LIMIT ${CLOSED_LISTED}`
        : `WHERE closedAt IS NULL AND state = :state AND ${inStores} ORDER BY newsAt DESC, seq DESC`;
    return this.select(clause, { state, stores: stores && JSON.stringify(stores) }).filter((each) =>
      maySee(caller, each),
    );
  }

  /** By id, or by its first eight characters. */
  find(caller: Caller, id: string): Alert<Text> | undefined {
    const alert = findById(id, (...query) => this.select(...query));
    return alert && maySee(caller, alert) ? alert : undefined;
  }

  /** Those of the ids that are still open, by store. */
  stillOpen(ids: string[]): Alert<Text>[] {
    return this.select(`WHERE ${CHOSEN} AND state = 'open' ORDER BY storeName, seq`, { ids: JSON.stringify(ids) });
  }

  dismiss(caller: Caller, ids: string[]): Alert<Text>[] {
    return this.decide(caller, ids, { dismissedBy: caller.name, snoozedUntil: null });
  }

  snooze(caller: Caller, ids: string[], days: number): Alert<Text>[] {
    return this.decide(caller, ids, { dismissedBy: null, snoozedUntil: Math.round(this.clock.now() + days * DAY_MS) });
  }

  restore(caller: Caller, ids: string[]): Alert<Text>[] {
    return this.decide(caller, ids, { dismissedBy: null, snoozedUntil: null });
  }

  /** The listener runs in the transaction that marks the news as told, so it hears each once, across restarts too. */
  onNews(listener: (news: MergedAlert<Text>[]) => void): void {
    this.listeners.push(listener);
  }

  /** Hands the news to the listeners, if its time has come. */
  tellNews(): void {
    this.endSnoozes();
    if (!this.isDigestDue()) return;
    this.database.transaction(() => {
      const news = this.select("WHERE told = 0 AND state = 'open' ORDER BY seq");
      this.database.prepare('UPDATE alerts SET told = 1 WHERE told = 0').run();
      this.database.prepare('DELETE FROM alerts WHERE closedAt < ?').run(this.clock.now() - CLOSED_KEPT_DAYS * DAY_MS);
      if (news.length) for (const listener of this.listeners) listener(mergedByKey(news));
    })();
  }

  private isDigestDue(): boolean {
    const now = this.clock.now();
    const untold = 'SELECT min(newsAt) AS first, max(newsAt) AS last FROM alerts WHERE told = 0';
    const { first, last } = selectRows<{ first: number | null; last: number }>(this.database, untold)[0]!;
    if (first === null) return false;
    if (now - first >= LONGEST_WAIT_MS) return true;
    const isStillChecking = this.database.prepare(
      `SELECT 1 FROM tasks WHERE status IN ('queued', 'running') AND reason IS NOT 'paused' AND kind != 'client'
         AND (batch IS NOT NULL AND createdAt <= ? OR id IN (SELECT task FROM alerts WHERE told = 0))`,
    );
    return now - last >= QUIET_MS && !this.sweeps && !isStillChecking.get(new Date(first + QUIET_MS).toISOString());
  }

  private save(check: Check, kind: Alert['kind'], { key, figures = [], link, ...finding }: Finding): void {
    const { database } = this;
    const items = [...new Set(finding.items)];
    if (figures.length > LIMITS.figures || items.length > LIMITS.items) {
      throw new AppError('too_large', say.tooLarge({ figures: LIMITS.figures, items: LIMITS.items }));
    }
    const now = this.clock.now();
    const values = {
      ...valuesOf(check),
      key,
      link,
      name: packedLine(check.name, NAME_CHARACTERS),
      summary: packedLine(finding.summary, LIMITS.summaryCharacters),
      figures: packJson(figures),
      items: JSON.stringify(items),
      checkedAt: now,
    };
    const old = database
      .prepare<object, Row>(`${ROWS} WHERE ${HERE} AND ${SAME_CHECK} AND key = :key ORDER BY source = :source DESC`)
      .get(values);
    if (old) {
      const known = new Set<string>(JSON.parse(old.items));
      // For a failed check, or a task's finding without items, only the words show whether it is what a person dismissed.
      const isReworded = (kind === 'unchecked' || (check.task && !finding.items)) && old.summary !== values.summary;
      const isNews = items.some((item) => !known.has(item)) || (old.state === 'dismissed' && isReworded);
      const asNews = isNews && { newsAt: now, told: 0, snoozedUntil: null, dismissedBy: null };
      updateRow(database, 'alerts', old.id, { ...values, ...asNews });
    } else {
      const count = (): number => selectValue(database, `SELECT count(*) FROM alerts WHERE ${IN_STORE}`, values)!;
      if (kind === 'finding' && count() >= LIMITS.inStore) this.makeRoom(check.storeId);
      insertRows(database, 'alerts', [{ ...values, id: randomUUID(), kind, openedAt: now, newsAt: now }]);
    }
    this.announce([check.storeId]);
  }

  /** A job that ran once never closes what it raised, so dismissed alerts would fill the store for good. */
  private makeRoom(storeId: string | null): void {
    const stalest = `SELECT id FROM alerts WHERE ${IN_STORE} AND dismissedBy IS NOT NULL ORDER BY checkedAt LIMIT 1`;
    if (this.closeWhere(`id = (${stalest})`, { storeId })) return;
    throw new AppError('too_large', say.storeFull({ most: LIMITS.inStore }));
  }

  /** An alert that has closed meanwhile is left as it is, and a snooze does not bring back one that is dismissed. */
  private decide(
    caller: Caller,
    references: string[],
    choice: Pick<Row, 'dismissedBy' | 'snoozedUntil'>,
  ): Alert<Text>[] {
    const chosen = references.map((id) => {
      const alert = this.find(caller, id);
      if (alert) return alert.id;
      throw new AppError('not_found', say.noAlert({ id }));
    });
    const values = { ...choice, ids: JSON.stringify(chosen) };
    const undecided = `${CHOSEN} AND closedAt IS NULL AND (:snoozedUntil IS NULL OR dismissedBy IS NULL)`;
    this.update('dismissedBy = :dismissedBy, snoozedUntil = :snoozedUntil', undecided, values);
    return this.select(`WHERE ${CHOSEN} ORDER BY seq`, values);
  }

  private endSnoozes(): void {
    this.update('snoozedUntil = NULL, newsAt = :now, told = 0', 'snoozedUntil <= :now', {});
  }

  private closeWhere(condition: string, values: object): number {
    return this.update('closedAt = :now, snoozedUntil = NULL, told = 1', condition, values);
  }

  /** Gives how many alerts changed. */
  private update(assignments: string, condition: string, values: object): number {
    const sql = `UPDATE alerts SET ${assignments} WHERE ${condition} RETURNING storeId`;
    const stores = selectValues<string | null>(this.database, sql, { ...values, now: this.clock.now() });
    this.announce(stores);
    return stores.length;
  }

  private announce(stores: (string | null)[]): void {
    for (const storeId of new Set(stores)) this.feed.publish({ topic: 'inbox', storeId });
  }

  private select(clause: string, ...values: unknown[]): Alert<Text>[] {
    return selectRows<Row>(this.database, `${ROWS} ${clause}`, ...values).map(present);
  }
}
