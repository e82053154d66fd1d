import { randomUUID } from 'node:crypto';
import type { Caller, Person } from '../../contract/auth.ts';
import { AppError } from '../../contract/errors.ts';
import { type Permission, PermissionTerms } from '../../contract/permissions.ts';
import { exact } from '../../marketplaces/money.ts';
import { dayOf, startOfDay } from '../../platform/dates.ts';
import { groupBy } from '../../platform/group-by.ts';
import type { ChangeDeps } from '../deps.ts';
import { sayOfPermission } from '../messages.ts';
import { dailyLimits, isFurtherThan, rowLimits, WEEK_MS } from '../sets/limits.ts';
import { type NewRow, subjectOf } from '../sets/proposal.ts';
import { type SetDraft, type Sets, type StoredSet } from '../sets/sets.ts';

export interface RuleVersion {
  id: string;
  version: number;
}

interface GrantedPermission extends Permission {
  ruleVersion: number;
  grantedById: string;
}

/** How many rows a rule proposes for one marketplace of a store. */
interface Volume {
  storeId: string;
  marketplace: string;
  rowCount: number;
}

const ALWAYS_USUAL_ROWS = 10;
const TIMES_USUAL = 3;
const DAYS_COMPARED = 30;

/** `earlier` are the amounts that the item had today and in the 7 days before. */
function isInside(terms: PermissionTerms, { field, before, after }: NewRow, earlier: string[]): boolean {
  if (!terms.fields.some((permitted) => permitted === field)) return false;
  if (before === null) return field === 'negative_exact';
  if (terms.direction === (exact(after).lt(before) ? 'up' : 'down')) return false;
  return (
    !isFurtherThan(terms.maxStep, before, after) &&
    ![before, ...earlier].some((from) => isFurtherThan(terms.maxWeek, from, after))
  );
}

/** Standing permissions: which of a rule's rows need no person, and whether that still holds when a row is sent. */
export class Permissions {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'stores' | 'users'>,
    private readonly sets: Sets,
  ) {}

  /** The rule's permission, unless it is withdrawn, is for another version, or its giver is no longer an admin. */
  inForce(rule: RuleVersion): GrantedPermission | undefined {
    const permission = this.find('ruleId', rule.id);
    return permission?.ruleVersion === rule.version ? permission : undefined;
  }

  /** Replaces the rule's permission. `seen` is what the rule would propose now, and so is not unusual. */
  grant(by: Caller, rule: RuleVersion, terms: PermissionTerms, stores: string[], seen: Volume[]): void {
    if (by.role !== 'admin') throw new AppError('forbidden', sayOfPermission.onlyAdminGives());
    const { database } = this.deps;
    const [id, json] = [randomUUID(), JSON.stringify({ ...PermissionTerms.parse(terms), stores })];
    database.transaction(() => {
      this.withdraw(by, rule.id);
      database
        .prepare('INSERT INTO permissions VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL)')
        .run(id, rule.id, rule.version, json, by.id, by.name, new Date().toISOString());
      for (const volume of seen) this.recordVolume(id, volume, false);
    })();
  }

  /** From this moment no row leaves under it, even one whose value is typed or whose file is attached. */
  withdraw(by: Person, ruleId: string): void {
    this.deps.database.transaction(() => {
      this.deps.database
        .prepare('UPDATE permissions SET withdrawnBy = ?, withdrawnAt = ? WHERE ruleId = ? AND withdrawnAt IS NULL')
        .run(by.name, new Date().toISOString(), ruleId);
      this.dropUnsent(ruleId);
    })();
  }

  /** Drops the rows that the rule's permissions approved, and that have not left. */
  dropUnsent(ruleId: string, storeId?: string): void {
    for (const set of this.sets.ofRule(ruleId, 'approved', storeId)) if (set.permission) this.sets.dropUnsent(set);
  }

  /** Whether the set's approval still holds. A person's always does. */
  stands({ permission, decidedAt }: StoredSet): boolean {
    if (permission === null) return true;
    return this.find('id', permission) !== undefined && Date.now() - Date.parse(decidedAt ?? '') < WEEK_MS;
  }

  /** Records a run's volume. One far above the usual stops the permission in that store. The first sets what is usual. */
  judgeVolume(rule: RuleVersion, volume: Volume): void {
    const permission = this.inForce(rule);
    if (!permission?.stores.includes(volume.storeId)) return;
    const usual = this.deps.database
      .prepare<object, number | null>(
        `SELECT max(rowCount) FROM (SELECT rowCount FROM permission_volumes
           WHERE (permissionId, storeId, marketplace) = (:id, :storeId, :marketplace) AND NOT isUnusual
           ORDER BY day DESC LIMIT ${DAYS_COMPARED})`,
      )
      .pluck()
      .get({ ...volume, id: permission.id });
    const isUnusual = typeof usual === 'number' && volume.rowCount > Math.max(ALWAYS_USUAL_ROWS, usual * TIMES_USUAL);
    this.recordVolume(permission.id, volume, isUnusual);
    if (isUnusual) this.dropUnsent(rule.id, volume.storeId);
  }

  /** The unusual volume that has stopped the rule's permission in the store: that of `marketplace`, if it had one. */
  stopOf(rule: RuleVersion, storeId: string, marketplace = ''): Volume | undefined {
    return this.deps.database
      .prepare<[string, string, string], Volume>(
        `SELECT storeId, marketplace, rowCount FROM permission_volumes WHERE permissionId = ? AND storeId = ? AND isUnusual
         ORDER BY marketplace = ? DESC, day DESC`,
      )
      .get(this.inForce(rule)?.id ?? '', storeId, marketplace);
  }

  /** Takes the volumes that stopped the permission as usual. */
  acceptVolumes(by: Caller, rule: RuleVersion): void {
    if (by.role !== 'admin') throw new AppError('forbidden', sayOfPermission.onlyAdminResumes());
    this.deps.database
      .prepare('UPDATE permission_volumes SET isUnusual = 0 WHERE permissionId = ?')
      .run(this.inForce(rule)?.id ?? '');
  }

  /** Those of the rows, in their order, that the rule's permission and the store's own limits have room for now. */
  covered<Row extends NewRow>(rule: RuleVersion, draft: SetDraft, rows: Row[]): Row[] {
    const { sets } = this;
    const [permission, store] = [this.inForce(rule), this.deps.stores.find(draft.storeId)];
    if (!store || !permission?.stores.includes(store.id) || this.stopOf(rule, store.id)) return [];
    const ofWeek = sets
      .adRowsSince(store.id, draft.marketplace, startOfDay(Date.now() - WEEK_MS))
      .filter(({ status }) => /^(approved|sent|verified|unknown)$/.test(status));
    const earlier = groupBy(ofWeek, subjectOf);
    const passedBy = rowLimits(store.changeLimits, sets, draft, rows);
    const passedTogether = dailyLimits(store.changeLimits, sets, draft);
    const room = this.roomToday(rule, store.id);
    const taken: Row[] = [];
    for (const row of rows) {
      if (taken.length >= room) break;
      const amounts = earlier.get(subjectOf(row))?.flatMap(({ before }) => before ?? []) ?? [];
      if (isInside(permission, row, amounts) && !passedBy(row).length && !passedTogether([...taken, row]).length)
        taken.push(row);
    }
    return taken;
  }

  /** A row that is still to be sent counts on each day until it is. A new permission for the rule starts no new count. */
  roomToday(rule: RuleVersion, storeId: string): number {
    const used = this.deps.database
      .prepare<[string, string, number], number>(
        `SELECT count(*) FROM change_sets AS s JOIN change_rows ON setId = s.id
         WHERE rule = ? AND storeId = ? AND permission NOT NULL AND (status IN ('approved', 'sent') OR sentAt >= ?)`,
      )
      .pluck()
      .get(rule.id, storeId, startOfDay(Date.now()))!;
    return Math.max(0, (this.inForce(rule)?.rowsPerDay ?? 0) - used);
  }

  private recordVolume(id: string, volume: Volume, isUnusual: boolean): void {
    this.deps.database
      .prepare(
        `INSERT INTO permission_volumes VALUES (:id, :storeId, :marketplace, :day, :rowCount, :isUnusual)
         ON CONFLICT DO UPDATE SET rowCount = max(rowCount, :rowCount), isUnusual = max(isUnusual, :isUnusual)`,
      )
      .run({ ...volume, id, day: dayOf(Date.now()), isUnusual: Number(isUnusual) });
  }

  private find(column: 'id' | 'ruleId', value: string): GrantedPermission | undefined {
    const stored = this.deps.database
      .prepare<[string], Omit<GrantedPermission, keyof PermissionTerms | 'stores'> & { terms: string }>(
        `SELECT id, ruleVersion, terms, grantedById, grantedBy, grantedAt FROM permissions
         WHERE ${column} = ? AND withdrawnAt IS NULL`,
      )
      .get(value);
    if (!stored || this.deps.users.find(stored.grantedById)?.role !== 'admin') return undefined;
    const { terms, ...rest } = stored;
    return { ...rest, ...JSON.parse(terms) };
  }
}
