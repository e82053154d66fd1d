import { addDays, isWithin } from '../../app/practice/calendar.ts';
import { totalOf, transactionsIn } from '../../app/practice/exports/payments.ts';
import type { Market, Period } from '../../app/practice/model.ts';
import type { Findings, Tally } from './findings.ts';

export const AD_TABLES = ['ads', 'ad_targets', 'ad_search_terms', 'ad_products'];
const NONE = '0 0 0';

/** One table's day in history: a count, and two amounts in cents. */
export type HistoryDay = { store: string; kind: string; day: string; figures: string };

function sumsOf(table: string, count: string, amounts: string[], where = 'true'): string {
  const sums = [count, ...amounts.map((amount) => `${amount} * 100`)].map(
    (each) => `coalesce(sum(${each}), 0)::BIGINT`,
  );
  return `SELECT store, '${table}' AS kind, day::TEXT AS day, concat_ws(' ', ${sums.join()}) AS figures
    FROM ${table} WHERE ${where} GROUP BY ALL`;
}

/** A settlement has no payouts. */
export const HISTORY_DAYS: string = [
  sumsOf('orders', 'units', ['sales', '1']),
  sumsOf('transactions', '0', ['sales', 'total'], "kind != 'payout'"),
  ...AD_TABLES.map((table) => sumsOf(table, 'clicks', ['spend', 'sales'])),
].join(' UNION ALL ');

/** By table and day, from the marketplace's own state. */
export function figuresOf(market: Market): Map<string, string> {
  const sums = new Map<string, number[]>();
  const add = (table: string, at: string, figures: number[]): void => {
    const key = `${table} ${at.slice(0, 10)}`;
    sums.set(
      key,
      figures.map((figure, place) => figure + (sums.get(key)?.[place] ?? 0)),
    );
  };
  for (const { status, purchasedAt, items } of market.orders) {
    if (status !== 'Cancelled') for (const item of items) add('orders', purchasedAt, [item.quantity, item.price, 100]);
  }
  for (const each of transactionsIn(market, { from: market.firstDay, to: market.today })) {
    if (each.type !== 'Transfer') add('transactions', each.at, [0, each.sales, totalOf(each)]);
  }
  for (const { day, clicks, spend, sales } of market.adDays) {
    for (const table of AD_TABLES) add(table, day, [clicks, spend, sales]);
  }
  return new Map([...sums].map(([key, figures]) => [key, figures.join(' ')]));
}

function keysOf(tables: string[], period: Period): string[] {
  const days = [];
  for (let day = period.from; isWithin(day, period); day = addDays(day, 1)) days.push(day);
  return days.flatMap((day) => tables.map((table) => `${table} ${day}`));
}

/** What one store's history may say of each day: the site's figures, or those from before a restatement that it never got. */
export class Figures {
  private present: Map<string, string>;
  private readonly earlier = new Map<string, string[]>();
  /** With the job whose load was confirmed. */
  private readonly loadedBy = new Map<string, number>();

  constructor(
    private readonly store: string,
    private readonly market: Market,
  ) {
    this.present = figuresOf(market);
  }

  /** Call when the site has changed, while no load is under way. */
  restated(): void {
    const old = this.present;
    this.present = figuresOf(this.market);
    for (const [key, figures] of old) {
      if (figures !== this.present.get(key)) this.earlier.set(key, [...(this.earlier.get(key) ?? []), figures]);
    }
  }

  /** With `replaces`, docs/history.md says that this load counts over all before it. */
  loaded(job: number, tables: string[], period: Period, replaces: boolean): void {
    for (const key of keysOf(tables, period)) {
      this.loadedBy.set(key, job);
      if (replaces) this.earlier.delete(key);
    }
  }

  /** Compares each day that history has rows of, says that it covers, or was confirmed to have got. */
  check(days: HistoryDay[], covered: (Period & { kind: string })[], findings: Findings, work: Tally): void {
    const held = new Map(days.map(({ kind, day, figures }) => [`${kind} ${day}`, figures]));
    const judged = covered.filter(({ kind }) => ['orders', 'transactions', ...AD_TABLES].includes(kind));
    const claimed = new Set(judged.flatMap((span) => keysOf([span.kind], span)));
    const wrong: string[] = [];
    for (const key of new Set([...held.keys(), ...claimed, ...this.loadedBy.keys()])) {
      const [figures, job] = [held.get(key) ?? NONE, this.loadedBy.get(key)];
      const right = [this.present.get(key) ?? NONE, ...(this.earlier.get(key) ?? [])];
      const where = `${this.store} ${key}${job === undefined ? '' : `, loaded by job ${job}`}`;
      if (!right.includes(figures)) wrong.push(`${where}: history has ${figures}, and the site ${right.join(' or ')}`);
      work.add('days of a table compared');
    }
    findings.add('figures that differ', ...wrong);
  }
}
