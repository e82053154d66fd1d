import type { Caller } from '../contract/auth.ts';
import { type Business as Summary, type BusinessFilter, PRACTICE_TAG } from '../contract/business.ts';
import { AppError } from '../contract/errors.ts';
import type { Coverage, ProfitRow, Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { Message, type Text } from '../contract/text.ts';
import type { History } from '../history/history.ts';
import { spanOf } from '../history/periods.ts';
import type { ProfitSplits } from '../history/profit.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';
import type { Stores } from '../stores/stores.ts';
import { businessDays, cellsOf, comparisonsOf, type Pair, periodBefore } from './comparison.ts';
import { type DueStock, lowStock, salesCovered } from './low-stock.ts';
import { say } from './messages.ts';

const SHORTLIST = 5;
const LONGEST_PERIOD_DAYS = 1100;
/** The summary gives these as data, and what belongs to no product is a row of its own. */
const TOLD_OTHERWISE = /\.(noSales|noFees|noAds|noCosts|noRate|unallocated)$/;

/** What a filter comes to, for one caller. */
export interface Scope {
  coverage: Map<Store, Coverage[]>;
  stores: Store[];
  practiceLeftOut: boolean;
  today: string;
  period: Span;
  currency: string | undefined;
  sku: string | undefined;
}

function hasReports(coverage: Coverage[]): boolean {
  return coverage.some(({ fetchedAt }) => fetchedAt);
}

/** A store that has no report at all is in no total, and so leaves none incomplete. */
function reportingIn({ coverage }: Scope): Store[] {
  return [...coverage].flatMap(([store, own]) => (hasReports(own) ? store : []));
}

function lastSalesDay(coverage: Coverage[]): string | null {
  const marketplaces = [...new Set(coverage.map(({ marketplace }) => marketplace))];
  return marketplaces.flatMap((each) => salesCovered(coverage, each).at(-1)?.end ?? []).sort()[0] ?? null;
}

function shortlistsOf(rows: ProfitRow[]): Pick<Summary, 'best' | 'worst'> {
  const ranked = rows.filter(({ sku, profit }) => sku && profit !== null);
  const best = ranked.slice(0, Math.min(SHORTLIST, Math.ceil(ranked.length / 2)));
  return { best, worst: ranked.slice(best.length).slice(-SHORTLIST).reverse() };
}

/** The figures behind Home, for the stores that a caller may see. */
export class Business {
  private lastStock: { key: string; stock: DueStock } | undefined;

  constructor(
    private readonly history: History,
    private readonly stores: Stores,
  ) {}

  async scopeOf(caller: Caller, { store, tag, period, currency, sku }: BusinessFilter): Promise<Scope> {
    const [{ start, end }, today] = [spanOf(period), spanOf('today').end];
    if (start > today) throw new AppError('invalid', say.futurePeriod());
    const span = { start, end: end < today ? end : today };
    if (shifted(start, LONGEST_PERIOD_DAYS) <= span.end)
      throw new AppError('invalid', say.longPeriod({ days: LONGEST_PERIOD_DAYS }));
    await this.history.caughtUp();
    const asked = store
      ? [this.stores.resolve(caller, store)]
      : this.stores.list(caller).filter(({ tags }) => !tag || tags.includes(tag));
    const coverage = new Map(asked.map((each) => [each, this.history.coverage(each.id)]));
    const practice = asked.filter(({ tags }) => tags.includes(PRACTICE_TAG));
    const hasRealHistory = [...coverage].some(([each, own]) => !practice.includes(each) && hasReports(own));
    const practiceLeftOut = hasRealHistory && practice.length > 0;
    if (practiceLeftOut) for (const each of practice) coverage.delete(each);
    return { coverage, stores: [...coverage.keys()], practiceLeftOut, today, period: span, currency, sku };
  }

  profit(scope: Scope, span = scope.period): Promise<ProfitSplits> {
    return this.history.profitSplits(reportingIn(scope), { ...span, currency: scope.currency, sku: scope.sku });
  }

  async lowStock({ coverage, stores, sku }: Scope): Promise<DueStock> {
    // In UTC, as the stock rule counts days.
    const today = dayOf(Date.now());
    const key = JSON.stringify([this.history.version, today, stores.map(({ id, thresholds }) => [id, thresholds])]);
    const stock = this.lastStock?.key === key ? this.lastStock.stock : await lowStock(this.history, coverage, today);
    this.lastStock = { key, stock };
    return { ...stock, rows: stock.rows.filter((row) => !sku || row.sku === sku) };
  }

  async summary(scope: Scope): Promise<Omit<Summary, 'warnings'> & { warnings: Text[] }> {
    const { coverage, period, today, practiceLeftOut } = scope;
    const previous = periodBefore(period, today);
    const [now, before, stock] = await Promise.all([
      this.profit(scope),
      this.profit(scope, previous),
      this.lowStock(scope),
    ]);
    const [cellsNow, cellsBefore] = [cellsOf(now), cellsOf(before)];
    const byStore = new Map(now.rows.store.map((row) => [row.store, row]));
    const pairs = new Map(
      reportingIn(scope).map(({ slug }): [string, Pair] => [slug, [cellsNow(slug), cellsBefore(slug)]]),
    );
    const stores = [...coverage].map(([{ slug }, own]) => {
      const pair = pairs.get(slug) ?? [[], []];
      return {
        store: slug,
        figures: byStore.get(slug) ?? null,
        comparisons: comparisonsOf([pair]),
        dailySales: pair[0].map(({ sums, lacks }) => (lacks.includes('sales') ? null : (sums?.sales ?? 0))),
        lastDay: lastSalesDay(own),
      };
    });
    const all = [...pairs.values()];
    const fetches = [...coverage.values()].flat().flatMap(({ fetchedAt }) => fetchedAt ?? []);
    const { currency, totals, gaps, rates, leftOut } = now;
    return {
      period,
      previous,
      currency,
      totals,
      gaps,
      rates,
      leftOut,
      practiceLeftOut,
      comparisons: comparisonsOf(all),
      days: businessDays(
        now,
        all.map(([cells]) => cells),
      ),
      previousDays: businessDays(
        before,
        all.map(([, cells]) => cells),
      ),
      stores,
      ...shortlistsOf(now.rows.sku),
      stock: stock.storesChecked
        ? { count: stock.rows.length, first: stock.rows.slice(0, SHORTLIST), storesChecked: stock.storesChecked }
        : null,
      missingCosts: [...groupBy(now.missingCosts, ({ store }) => store)].map(([store, own]) => ({
        store,
        count: own.length,
        first: own.flatMap(({ sku }) => sku ?? []).slice(0, 3),
      })),
      warnings: now.warnings.filter((warning) => !(warning instanceof Message && TOLD_OTHERWISE.test(warning.code))),
      fetchedAt: fetches.sort().at(-1) ?? null,
    };
  }
}
