import { z } from 'zod';
import { ARRIVING_DAYS } from '../analysis/ads/latest-days.ts';
import type { Changes } from '../changes/changes.ts';
import type { SentRow } from '../changes/sets/sets.ts';
import type { Caller } from '../contract/auth.ts';
import { type HeldChangeRow, type HeldChangeSet, LedgerFilter } from '../contract/changes.ts';
import type { EffectLevel, Judged, SetEffect, Week } from '../contract/effects.ts';
import { type Text, worded } from '../contract/text.ts';
import { DEFAULT_THRESHOLDS } from '../contract/tables.ts';
import type { History } from '../history/history.ts';
import { without } from '../history/spans.ts';
import { DAY_MS, dayOf, shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';
import type { Stores } from '../stores/stores.ts';
import { type CallingTask, taskOperation } from '../task-api/operation.ts';
import {
  adModel,
  Comparison,
  type Estimate,
  type Item,
  PRODUCT_MODEL,
  SURE,
  standardError,
  summed,
} from './comparison.ts';
import { LEVELS, levelOf, type WeekRow } from './levels.ts';
import { say } from './messages.ts';

type Result = z.input<typeof SetEffect>;
type Weeks = { before: number; after: number };
type Unjudged = 'too_early' | 'no_history' | 'changed_again' | 'not_measured';
type Measured = { row: HeldChangeRow } & (
  | { why: Unjudged }
  | { item: Item; weeks: Weeks; estimate: Estimate | undefined }
);

/** Whole weeks, so that each side has every weekday alike. */
const WEEKS = 4;
const ROWS_FOR_TASKS = 30;

const rounded = (value: number): number => Number(value.toFixed(2));

function present({ before, after }: Pick<Item, 'before' | 'after'>): { before: Week; after: Week } {
  const round = ({ spend, sales, orders, worth }: Week): Week => ({
    spend: rounded(spend),
    sales: rounded(sales),
    orders: rounded(orders),
    worth: rounded(worth),
  });
  return { before: round(before), after: round(after) };
}

function totalOf(items: Pick<Item, 'before' | 'after'>[]): { before: Week; after: Week } {
  return present({ before: summed(items.map(({ before }) => before)), after: summed(items.map(({ after }) => after)) });
}

/** An ad's sales arrive for days after its click. */
function arrivingDays(level: EffectLevel | null): number {
  return level === 'product' ? 0 : ARRIVING_DAYS;
}

function keyOf({ id, term }: Pick<WeekRow, 'id' | 'term'>): string {
  return term === null ? id : JSON.stringify([id, term]);
}

/** One change set, measured. The days on which its rows were sent belong to neither side. */
class Measurement {
  private readonly first: string;
  private readonly last: string;
  private readonly sentByOthers: SentRow[];

  constructor(
    private readonly history: History,
    private readonly set: HeldChangeSet,
    sent: SentRow[],
    private readonly targetAcos: number,
  ) {
    const own = sent.filter(({ setId }) => setId === set.id);
    this.first = dayOf(own[0]?.sentAt ?? Date.now());
    this.last = dayOf(own.at(-1)?.sentAt ?? Date.now());
    this.sentByOthers = sent.filter((row) => row.setId !== set.id && Math.abs(this.weekOf(dayOf(row.sentAt))) <= WEEKS);
  }

  async ofLevel(level: EffectLevel, rows: HeldChangeRow[]): Promise<{ measured: Measured[]; measure: Text }> {
    const held = this.weeksHeld(level);
    const figures = held.before && held.after ? await this.figuresOf(level) : [];
    const byItem = groupBy(figures, keyOf);
    const find = LEVELS[level].finder?.([...byItem.values()].map(([first]) => first));
    const keysOf = (row: SentRow | HeldChangeRow): string[] => {
      if (find) return find(row).map(keyOf);
      return byItem.has(row.id) ? [row.id] : [];
    };
    const { worthOf, measure } = await this.measureOf(level, rows);
    const itemOf = (keys: string[], weeks: Weeks): Item => {
      const average = (from: number, to: number): Week => {
        const within = keys.flatMap((key) => byItem.get(key)!).filter(({ week }) => week >= from && week <= to);
        return summed(
          within.map((each) => ({ ...each, worth: worthOf(each) })),
          1 / (to - from + 1),
        );
      };
      return { key: keys.join(), before: average(-weeks.before, -1), after: average(1, weeks.after) };
    };

    const otherChanges = this.sentByOthers
      .filter((row) => levelOf(row) === level)
      .flatMap((row) => keysOf(row).map((key) => ({ key, week: this.weekOf(dayOf(row.sentAt)) })));
    const changesTo = groupBy(otherChanges, ({ key }) => key);
    /** The weeks on each side of the set in which no other has changed these items. */
    const quietWeeks = (keys: string[]): Weeks => {
      const weeks = keys.flatMap((key) => changesTo.get(key) ?? []).map(({ week }) => week);
      return {
        before: Math.min(held.before, ...weeks.map((week) => (week <= 0 ? -week - 1 : WEEKS))),
        after: Math.min(held.after, ...weeks.map((week) => (week >= 0 ? week - 1 : WEEKS))),
      };
    };
    const keysByRow = new Map(rows.map((row) => [row, keysOf(row)]));
    const changed = new Set([...keysByRow.values()].flat());
    const comparisons = new Map<string, Comparison>();
    const comparisonFor = (weeks: Weeks): Comparison => {
      const name = JSON.stringify(weeks);
      if (comparisons.has(name)) return comparisons.get(name)!;
      const untouched = [...byItem.keys()].filter((key) => {
        const quiet = quietWeeks([key]);
        return !changed.has(key) && quiet.before >= weeks.before && quiet.after >= weeks.after;
      });
      const model = level === 'product' ? PRODUCT_MODEL : adModel(this.targetAcos);
      const others = untouched.map((key) => itemOf([key], weeks));
      return comparisons.set(name, new Comparison(model, others, weeks)).get(name)!;
    };

    const measured = [...keysByRow].map(([row, keys]): Measured => {
      if (!held.after && dayOf(Date.now()) < this.readyOn(level)) return { row, why: 'too_early' };
      if (!keys.length) return { row, why: 'no_history' };
      const weeks = quietWeeks(keys);
      if (weeks.before < 1 || weeks.after < 1) return { row, why: 'changed_again' };
      const item = itemOf(keys, weeks);
      return { row, item, weeks, estimate: comparisonFor(weeks).estimate(item) };
    });
    return { measured, measure };
  }

  /** Of one row, or of several together. */
  judge(measured: Measured[], level: EffectLevel | null): Judged & { rows: number } {
    const blank = { changed: null, comparable: null, effect: null, margin: null };
    // Two rows may change one item, which counts once.
    const found = [...new Map(measured.flatMap((each) => ('item' in each ? [[each.item.key, each]] : []))).values()];
    const estimates = found.flatMap(({ estimate }) => estimate ?? []);
    if (!found.length) {
      const whys = groupBy(measured, (each) => ('why' in each ? each.why : 'not_measured'));
      const [verdict] = [...whys].sort(([, a], [, b]) => b.length - a.length)[0]!;
      return { ...blank, rows: measured.length, verdict, said: say[verdict]({ day: this.readyOn(level) }) };
    }
    if (!estimates.length) {
      const changed = totalOf(found.map(({ item }) => item));
      return { ...blank, rows: found.length, changed, verdict: 'no_comparison', said: say.no_comparison() };
    }
    const effect = estimates.reduce((sum, each) => sum + each.effect, 0);
    const margin = SURE * standardError(estimates);
    const verdict = effect > margin ? 'better' : effect < -margin ? 'worse' : 'unclear';
    const amounts = { effect: this.money(verdict === 'worse' ? -effect : effect), margin: this.money(margin) };
    return {
      rows: estimates.length,
      verdict,
      said: say[verdict](amounts),
      changed: totalOf(estimates.map(({ item }) => item)),
      comparable: totalOf(estimates.map(({ comparable }) => comparable)),
      effect: rounded(effect),
      margin: rounded(margin),
    };
  }

  private money(amount: number): Text {
    const { currency } = this.set;
    return worded((reader) =>
      amount.toLocaleString(reader === 'zh-CN' ? reader : 'en', { style: 'currency', currency }),
    );
  }

  private weekOf(day: string): number {
    const weeksBetween = (from: string, to: string): number =>
      Math.ceil((Date.parse(to) - Date.parse(from)) / DAY_MS / 7);
    return day < this.first ? -weeksBetween(day, this.first) : Math.max(0, weeksBetween(this.last, day));
  }

  /** The first day on which a fetch brings the week after whole. */
  private readyOn(level: EffectLevel | null): string {
    return shifted(this.last, 7 + 1 + arrivingDays(level));
  }

  /** How many weeks in a row history holds whole, settled and by day, on each side. */
  private weeksHeld(level: EffectLevel): Weeks {
    const { storeId, marketplace } = this.set;
    const settled = this.history.settledDays(storeId, marketplace, LEVELS[level].table, arrivingDays(level));
    const isWhole = (start: string): boolean => !without({ start, end: shifted(start, 6) }, settled).length;
    const count = (isHeld: (week: number) => boolean): number => {
      let weeks = 0;
      while (weeks < WEEKS && isHeld(weeks + 1)) weeks++;
      return weeks;
    };
    return {
      before: count((week) => isWhole(shifted(this.first, -7 * week))),
      after: count((week) => isWhole(shifted(this.last, 7 * week - 6))),
    };
  }

  private figuresOf(level: EffectLevel): Promise<WeekRow[]> {
    const { table, item } = LEVELS[level];
    const sums =
      table === 'orders'
        ? '0 AS spend, sum(sales) AS sales, sum(units) AS orders'
        : 'sum(spend) AS spend, sum(sales) AS sales, sum(orders) AS orders';
    return this.history.select<WeekRow>(
      [this.set.storeId],
      `SELECT * FROM (
         SELECT ${item}, (CASE WHEN day < $first::DATE THEN -ceil(($first::DATE - day) / 7) ELSE ceil((day - $last::DATE) / 7) END)::INTEGER AS week, ${sums}
         FROM ${table} WHERE marketplace = $marketplace AND currency = $currency ${table === 'orders' ? '' : 'AND first_day = day'}
           AND day BETWEEN $first::DATE - ${7 * WEEKS} AND $last::DATE + ${7 * WEEKS} AND day NOT BETWEEN $first::DATE AND $last::DATE
         GROUP BY ALL) WHERE id IS NOT NULL ORDER BY id, term`,
      { first: this.first, last: this.last, marketplace: this.set.marketplace, currency: this.set.currency },
    );
  }

  /** A unit's outlay is taken over all the weeks, so that a side whose fees are not in history yet gains nothing. */
  private async measureOf(
    level: EffectLevel,
    rows: HeldChangeRow[],
  ): Promise<{ worthOf: (week: WeekRow) => number; measure: Text }> {
    const { targetAcos } = this;
    if (level !== 'product') {
      const measure = say.adSurplus({ percent: rounded(targetAcos * 100) });
      return { worthOf: ({ sales, spend }) => targetAcos * sales - spend, measure };
    }
    const costed = await this.history.select<{ sku: string; outlay: number }>(
      [this.set.storeId],
      `SELECT sku, (abs(sum(cost)) + abs(sum(fees))) / sum(units) AS outlay FROM profit
       WHERE marketplace = $marketplace AND currency = $currency AND day BETWEEN $first::DATE - ${7 * WEEKS} AND $first::DATE + ${7 * WEEKS}
       GROUP BY sku HAVING sum(units) > 0 AND sum(units_without_cost) = 0`,
      { first: this.first, marketplace: this.set.marketplace, currency: this.set.currency },
    );
    const outlays = new Map(costed.map(({ sku, outlay }) => [sku, outlay]));
    if (!rows.every(({ id }) => outlays.has(id))) return { worthOf: ({ sales }) => sales, measure: say.sales() };
    return { worthOf: ({ id, sales, orders }) => sales - orders * (outlays.get(id) ?? 0), measure: say.margin() };
  }
}

/** A task sees what a member of its one store would. */
function callerOf({ taskId, storeId }: CallingTask): Caller {
  return { id: taskId, name: '', role: 'member', stores: storeId ? [storeId] : [] };
}

/** Says whether a change set helped, and lets tasks read that and the ledger. */
export class Effects {
  readonly operations = [
    taskOperation({
      call: 'changes.ledger',
      input: LedgerFilter.omit({ store: true }).extend({ before: z.int().optional(), limit: z.int().min(1).max(500) }),
      run: (filter, task) => ({ entries: this.changes.ledger.list(callerOf(task), filter) }),
    }),
    taskOperation({
      call: 'changes.effect',
      input: z.object({ id: z.string().max(200), allRows: z.boolean() }),
      run: async ({ id, allRows }, task) => {
        const { rows, ...rest } = await this.of(callerOf(task), id);
        const clear = rows.filter(({ verdict }) => verdict === 'better' || verdict === 'worse');
        return { ...rest, rowCount: rows.length, rows: allRows ? rows : clear.slice(0, ROWS_FOR_TASKS) };
      },
    }),
  ];

  constructor(
    private readonly stores: Stores,
    private readonly changes: Changes,
    private readonly history: History,
  ) {}

  async of(caller: Caller, id: string): Promise<Result> {
    const set = this.changes.get(caller, id);
    const targetAcos = this.stores.find(set.storeId)?.thresholds.targetAcos ?? DEFAULT_THRESHOLDS.targetAcos;
    const sent = this.changes.sets.sentRows(
      set.storeId,
      set.marketplace,
      Date.parse(set.createdAt) - (7 * WEEKS + 1) * DAY_MS,
    );
    const measurement = new Measurement(this.history, set, sent, targetAcos);
    const [totals, rows]: [Result['totals'], Result['rows']] = [[], []];
    const verified = set.rows.filter(({ status }) => status === 'verified');
    for (const [level, ofLevel] of groupBy(verified, levelOf)) {
      const found = level && (await measurement.ofLevel(level, ofLevel));
      if (level && found) totals.push({ level, measure: found.measure, ...measurement.judge(found.measured, level) });
      for (const each of found?.measured ?? ofLevel.map((row): Measured => ({ row, why: 'not_measured' }))) {
        const { n, label, before, after } = each.row;
        const { rows: _one, ...judged } = measurement.judge([each], level);
        rows.push({
          n,
          label: before === null ? after : label,
          level,
          weeks: 'weeks' in each ? each.weeks : null,
          ...judged,
        });
      }
    }
    const undoable = new Set(this.changes.undoable(caller, id));
    rows.sort((a, b) => a.n - b.n);
    const worse = rows.flatMap(({ n, verdict }) => (verdict === 'worse' && undoable.has(n) ? n : []));
    return { id: set.id, currency: set.currency, totals, rows, worse, caveat: say.caveat() };
  }
}
