import { daysIn } from '../analysis/period.ts';
import { type BusinessDay, type Comparison, type Comparisons, Headline } from '../contract/business.ts';
import type { Gap, Span } from '../contract/history.ts';
import { pastDays } from '../history/coverage.ts';
import type { ProfitSplits, StoreDay } from '../history/profit.ts';
import { daysOf, includes } from '../history/spans.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';

/** Below this share of a period's known days, a comparison would speak of a different business. */
const LEAST_SHARED = 0.5;
/** A day's total still shows the trend while no more than this share of the stores is late. */
const MOST_LATE = 0.05;
const NEEDS: Record<Headline, Gap[]> = {
  sales: ['sales'],
  profit: ['sales', 'fees', 'ads'],
  ads: ['ads'],
  acos: ['ads'],
};

type Amount = Exclude<keyof StoreDay, 'store' | 'day' | 'lacksRate'>;

/** One store's day. `lacks` is what no report gives, in any of its marketplaces. */
export interface Cell {
  sums: StoreDay | undefined;
  lacks: Gap[];
}

/** One store's days in both periods. */
export type Pair = [now: Cell[], before: Cell[]];

function monthsBack(day: string, months: number): string {
  const date = new Date(day);
  return dayOf(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - months));
}

/**
 * Whole months go against as many months before them, and a month or year so far against the same days of the last.
 * Any other period goes against as many days before it.
 */
export function periodBefore({ start, end }: Span, today: string): Span {
  const length = daysIn({ start, end });
  const sameLength = (first: string): Span => ({
    start: first,
    end: [shifted(first, length - 1), shifted(start, -1)].sort()[0]!,
  });
  const months = new Set([...daysOf({ start, end })].map((day) => day.slice(0, 7))).size;
  if (start.endsWith('-01') && shifted(end, 1).endsWith('-01'))
    return { start: monthsBack(start, months), end: shifted(start, -1) };
  if (start.endsWith('-01') && end === today && months === 1) return sameLength(monthsBack(start, 1));
  if (start.endsWith('-01-01') && end === today) return sameLength(monthsBack(start, 12));
  return sameLength(shifted(start, -length));
}

/** Gives a store's days. One that is not over lacks everything. */
export function cellsOf({ period, storeDays, gaps }: ProfitSplits): (store: string) => Cell[] {
  const [days, lastPast] = [[...daysOf(period)], pastDays(period).end];
  const [sumsByStore, gapsByStore] = [groupBy(storeDays, ({ store }) => store), groupBy(gaps, ({ store }) => store)];
  return (store) => {
    const sumsByDay = new Map(sumsByStore.get(store)?.map((sums) => [sums.day, sums]));
    return days.map((day) => {
      const sums = sumsByDay.get(day);
      const lacks = (gapsByStore.get(store) ?? []).filter((gap) => includes(gap.days, day)).map(({ of }) => of);
      return { sums, lacks: sums?.lacksRate || day > lastPast ? NEEDS.profit : lacks };
    });
  };
}

function has(cell: Cell | undefined, figure: Headline): boolean {
  return !cell?.lacks.some((gap) => NEEDS[figure].includes(gap));
}

/** Every day of the period. `stores` has each store's cells. */
export function businessDays({ period, rows }: ProfitSplits, stores: Cell[][]): BusinessDay[] {
  const [days, figures] = [[...daysOf(period)], new Map(rows.day.map((row) => [row.day, row]))];
  const thinness = Headline.options.map((name) => {
    const counts = days.map((_, place) => stores.filter((cells) => has(cells[place], name)).length);
    const enough = Math.max(...counts) * (1 - MOST_LATE);
    return counts.map((count) => count < enough);
  });
  return days.map((day, place) => ({
    day,
    figures: figures.get(day) ?? null,
    thin: Headline.options.filter((_, at) => thinness[at]![place]),
  }));
}

function compare(pairs: Pair[], figure: Headline, name: Amount): Comparison | null {
  const isKnown = (cell: Cell | undefined): boolean => has(cell, figure);
  const [totals, counts] = [
    { now: 0, before: 0 },
    { known: 0, shared: 0, leftOut: 0 },
  ];
  for (const [now, before] of pairs) {
    // A longer month keeps its last days.
    for (let place = 0; place < Math.max(now.length, before.length); place++) {
      const [own, other] = [now[place], before[place]];
      if (own && isKnown(own)) counts.known++;
      if (isKnown(own ?? now.at(-1)) && isKnown(other ?? before.at(-1))) {
        totals.now += own?.sums?.[name] ?? 0;
        totals.before += other?.sums?.[name] ?? 0;
        if (own) counts.shared++;
      } else if ([own, other].some((cell) => cell && (isKnown(cell) || cell.sums?.[name]))) counts.leftOut++;
    }
  }
  const isEnough = counts.shared > 0 && counts.shared >= counts.known * LEAST_SHARED;
  const cents = (amount: number): number => Math.round(amount * 100) / 100;
  return isEnough ? { now: cents(totals.now), before: cents(totals.before), whole: counts.leftOut === 0 } : null;
}

/** Like for like: a day that one period lacks is left out of the other, or a late report would look like a fall. */
export function comparisonsOf(pairs: Pair[]): Comparisons {
  const [spend, adSales] = [compare(pairs, 'acos', 'adSpend'), compare(pairs, 'acos', 'adSales')];
  const hasAcos = spend && adSales && adSales.now > 0 && adSales.before > 0;
  return {
    sales: compare(pairs, 'sales', 'sales'),
    profit: compare(pairs, 'profit', 'profit'),
    ads: compare(pairs, 'ads', 'ads'),
    acos: hasAcos ? { now: spend.now / adSales.now, before: spend.before / adSales.before, whole: spend.whole } : null,
  };
}
