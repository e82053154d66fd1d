import pLimit from 'p-limit';
import type { Alerts } from '../alerts/alerts.ts';
import type { Users } from '../auth/users.ts';
import type { Changes } from '../changes/changes.ts';
import { mayUse } from '../contract/auth.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import { chunksOf } from '../platform/chunks.ts';
import { DAY_MS, startOfDay } from '../platform/dates.ts';
import type { Feed } from '../platform/feed.ts';
import { log } from '../platform/log.ts';
import { storesIn } from '../schedules/work.ts';
import type { Stores } from '../stores/stores.ts';
import { type RuleActions, checkOf, linkTo } from './actions.ts';
import { earlierChanges, LONG_HOLD_MS } from './earlier-changes.ts';
import { DAYS_READ, Evidence, type EvidenceSources } from './evidence.ts';
import type { HealthReadings } from './health-readings.ts';
import { STORES_AT_ONCE } from './judging.ts';
import { say } from './messages.ts';
import type { RuleRecords, StoredResult, StoredRule } from './records.ts';

export interface RuleRunDeps {
  feed: Feed;
  stores: Stores;
  users: Pick<Users, 'find'>;
  history: EvidenceSources['history'];
  health: HealthReadings;
  alerts: Alerts;
  changes: Pick<Changes, 'permissions' | 'ruleSets' | 'sets'>;
}

const TICK_MS = 20_000;
/** Rules wait until a store's history has been still for so long, since its reports arrive one after another. */
const QUIET_MS = 60_000;
/** The longest that a rule waits for new data: a day, and two hours for it to come late. */
const LONGEST_WAIT_MS = 26 * 3_600_000;

/** Runs each rule in each of its stores once their history has changed, and at least daily. One sweep runs at a time. */
export class RuleRuns {
  readonly sources: EvidenceSources;
  /** By store. After a restart it is read from what is stored. */
  private readonly changedAt = new Map<string, number>();
  /** Does its work after any sweep that is under way, which may still act on the rule as it was. */
  readonly inTurn = pLimit(1);
  private isClosed = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: RuleRunDeps,
    private readonly records: RuleRecords,
    private readonly actions: RuleActions,
  ) {
    const { history, health, changes, feed } = deps;
    const since = (): number => Date.now() - Math.max(LONG_HOLD_MS, DAYS_READ * DAY_MS);
    this.sources = {
      history,
      health,
      changesIn: ({ store, marketplace }) =>
        earlierChanges(changes.sets.adRowsSince(store.id, marketplace.code, since())),
    };
    health.isJudged = (storeId) =>
      records
        .all()
        .some(
          (rule) =>
            rule.template === 'account-health' && !rule.paused && this.storesOf(rule).some(({ id }) => id === storeId),
        );
    feed.subscribe(({ topic, storeId }) => topic === 'history' && storeId && this.changedAt.set(storeId, Date.now()));
  }

  start(): void {
    const next = (): void => {
      if (this.isClosed) return;
      const tick = (): Promise<void> => this.tick().catch((error: unknown) => log.error(error, 'Rules could not run'));
      this.timer = setTimeout(() => void tick().then(next), TICK_MS).unref();
    };
    next();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    await this.inTurn(() => {});
  }

  /** Resolves once all that was due has run. */
  tick(): Promise<void> {
    return this.inTurn(() => this.sweep(this.records.all(), (rule, store, ranAt) => this.isDue(rule, store, ranAt)));
  }

  runNow(id: string): Promise<void> {
    return this.inTurn(() => this.sweep([this.records.find(id) ?? []].flat(), () => true));
  }

  /** The rule's stores, by its owner's rights of this moment. */
  storesOf({ userId, target }: Pick<StoredRule, 'userId' | 'target'>): Store[] {
    const owner = this.deps.users.find(userId);
    return owner ? storesIn(this.deps.stores, owner, target) : [];
  }

  /** Takes back what the rule has under way, but in the stores that it keeps. */
  withdrawPending(rule: StoredRule, kept: string[] = []): void {
    const { alerts, changes, stores } = this.deps;
    alerts.forget(checkOf(rule, null).source, kept);
    for (const { id } of stores.list().filter((store) => !kept.includes(store.id))) {
      changes.permissions.dropUnsent(rule.id, id);
      changes.ruleSets.withdrawWaiting(rule.id, id);
      this.records.forgetRun(rule.id, id);
    }
  }

  private isDue(rule: StoredRule, { id }: Store, ranAt = Date.parse(rule.createdAt)): boolean {
    const { history, health } = this.deps;
    if (!this.changedAt.has(id)) {
      const fetches = history.coverage(id).map(({ fetchedAt }) => (fetchedAt ? Date.parse(fetchedAt) : 0));
      this.changedAt.set(id, Math.max(health.lastReadAt(id), ...fetches));
    }
    const [now, changedAt] = [Date.now(), this.changedAt.get(id)!];
    if (changedAt >= ranAt) return now - changedAt >= QUIET_MS || now - ranAt >= LONGEST_WAIT_MS;
    // Data becomes stale at midnight, so a store whose data is overdue is looked at on each new day.
    return now - changedAt >= LONGEST_WAIT_MS && ranAt < startOfDay(now);
  }

  private async sweep(
    rules: StoredRule[],
    isDue: (rule: StoredRule, store: Store, ranAt?: number) => boolean,
  ): Promise<void> {
    const due = rules.flatMap((rule) => {
      const times = this.records.runTimes(rule.id);
      // The server may have died between the pause and its withdrawal.
      if (rule.paused && times.size) this.withdrawPending(rule);
      if (rule.paused) return [];
      const stores = this.storesOf(rule);
      this.review(rule, stores, [...times.keys()]);
      const ids = stores.flatMap((store) => (isDue(rule, store, times.get(store.id)) ? store.id : []));
      return ids.length ? { rule, ids: new Set(ids) } : [];
    });
    if (!due.length) return;
    const stores = this.deps.stores.list().filter(({ id }) => due.some(({ ids }) => ids.has(id)));
    await this.deps.alerts.together(async () => {
      for (const group of chunksOf(stores, STORES_AT_ONCE)) {
        const evidence = new Evidence(this.sources, group, Date.now());
        for (const { rule, ids } of due)
          for (const store of group) if (ids.has(store.id) && !this.isClosed) await this.runIn(rule, evidence, store);
      }
    });
    this.records.announce();
  }

  /** Deals with the stores that have left the rule, and says so if none is left. */
  private review(rule: StoredRule, stores: Store[], ranIn: string[]): void {
    const { alerts, users } = this.deps;
    const [ids, check] = [stores.map(({ id }) => id), checkOf(rule, null)];
    if (ranIn.some((id) => !ids.includes(id))) this.withdrawPending(rule, ids);
    if (ids.length) alerts.checked(check, []);
    else alerts.couldNotCheck(check, users.find(rule.userId) ? say.noStores() : say.ownerLeft(), linkTo(rule));
  }

  private async runIn(rule: StoredRule, evidence: Evidence, store: Store): Promise<void> {
    const { alerts, stores } = this.deps;
    const earlier = this.records.results(rule.id, store.id);
    const results = await this.resultsIn(rule, evidence, store, earlier).catch((error: unknown) => {
      if (!(error instanceof AppError)) log.error({ err: error, rule: rule.id, store: store.slug }, 'A rule failed');
      if (!stores.find(store.id)) return undefined;
      const places = earlier.length ? earlier : [{ marketplace: null, found: {} }];
      const why = say.failed({ cause: textOf(error) });
      return places.map(({ marketplace, found }) => this.actions.couldNotCheck(rule, store, marketplace, why, found));
    });
    if (!results || !stores.find(store.id)) return;
    for (const { marketplace } of earlier)
      if (!results.some((each) => each.marketplace === marketplace))
        alerts.checked(checkOf(rule, store.id, marketplace), []);
    this.records.saveRun(rule.id, store.id, evidence.at, results);
  }

  /** Undefined where the rule was edited, paused or removed meanwhile. */
  private async resultsIn(
    rule: StoredRule,
    evidence: Evidence,
    store: Store,
    earlier: StoredResult[],
  ): Promise<StoredResult[] | undefined> {
    if (store.paused) throw new AppError('conflict', say.storePaused());
    const owner = this.deps.users.find(rule.userId);
    if (!owner || !mayUse(owner, store.id))
      return [this.actions.couldNotCheck(rule, store, null, say.ownerLostStore())];
    this.deps.changes.ruleSets.dropLeftovers(rule.id, store.id);
    const plans = await this.actions.plan(rule, evidence, store, earlier);
    const now = this.records.find(rule.id);
    if (now?.version !== rule.version || now.paused) return undefined;
    const results = await this.actions.carryOut(rule, store, plans);
    if (this.records.find(rule.id)?.paused) this.deps.changes.permissions.dropUnsent(rule.id);
    return results;
  }
}
