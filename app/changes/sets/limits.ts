import type { Message } from '../../contract/text.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { type Amount, exact, money, percent, sum, ZERO } from '../../marketplaces/money.ts';
import type { ChangeLimits, PassedLimit } from '../../contract/changes.ts';
import { groupBy } from '../../platform/group-by.ts';
import { DAY_MS } from '../../platform/dates.ts';
import { say } from '../messages.ts';
import { kindOf } from './fields.ts';
import type { NewRow } from './proposal.ts';
import { type SetDraft, type Sets } from './sets.ts';

const MAX_STEP = 0.5;
export const WEEK_MS = 7 * DAY_MS;
const ROWS_PER_DAY = 500;
/** In least daily budgets, which follow each currency's scale. */
const ADDED_BUDGETS_PER_DAY = 100;

function priced(amount: Amount, currency: string): string {
  return `${money(amount, currency)} ${currency}`;
}

function addedBudget(rows: NewRow[]): Amount {
  const budgets = rows.filter(({ field }) => field === 'budget');
  return sum(budgets, ({ before, after }) =>
    exact(after)
      .minus(before ?? 0)
      .clamp(ZERO, Infinity),
  );
}

/** Without the entity, which is a task's own word: `product`, `listing` and `sku` can all name one item. */
function amountKeyOf({ id, field }: NewRow): string {
  return JSON.stringify([id, field]);
}

export function isFurtherThan(share: number, from: string, to: string): boolean {
  return exact(to).minus(from).abs().gt(exact(from).times(share));
}

/** Gives a function that names the store's limits that one of the set's rows passes. */
export function rowLimits(
  ofStore: ChangeLimits,
  sets: Sets,
  set: SetDraft,
  rows: NewRow[],
): (row: NewRow) => PassedLimit[] {
  const { maxStep = MAX_STEP, priceFloor = {} } = ofStore;
  const { currency } = marketplaceOf(set.marketplace);
  const floor = priceFloor[currency] ?? 0;
  const ids = rows.map(({ id }) => id);
  const ofWeek = groupBy(sets.earlierRows(set, ids, Date.parse(set.createdAt) - WEEK_MS), amountKeyOf);
  const ofSet = groupBy(rows, amountKeyOf);
  return (row) => {
    const { field, before, after } = row;
    if (after === 'archived' && field === 'state') return [{ limit: 'archiving' }];
    if (kindOf(field) !== 'money' || before === null) return [];
    // An undo only goes back to where things were, however far that is.
    const isFarFrom = (from: string): boolean => !set.undoes && isFurtherThan(maxStep, from, after);
    const alike = ofSet.get(amountKeyOf(row))?.filter((other) => other !== row) ?? [];
    const isSecondStep = alike.some((other) => other.after === before);
    const earlier = [...(ofWeek.get(amountKeyOf(row)) ?? []), ...(isSecondStep ? alike : [])];
    const start = earlier.map((each) => each.before).find((from) => from !== null && isFarFrom(from));
    const isLow = field.endsWith('price') && exact(after).lt(floor);
    const passed: PassedLimit[] = [];
    if (isFarFrom(before)) passed.push({ limit: 'maxStep', bound: percent(maxStep) });
    else if (start) passed.push({ limit: 'maxStepInWeek', bound: percent(maxStep), reached: `${start} → ${after}` });
    if (field === 'bid' && earlier.length && !set.undoes) passed.push({ limit: 'recentBid' });
    if (isLow) passed.push({ limit: 'priceFloor', bound: priced(exact(floor), currency) });
    return passed;
  };
}

/** Gives a function that names the daily limits that the set's rows pass, together with those approved in the 24 hours before it. */
export function dailyLimits(ofStore: ChangeLimits, sets: Sets, set: SetDraft): (rows: NewRow[]) => PassedLimit[] {
  const { currency, limits } = marketplaceOf(set.marketplace);
  const { rowsPerDay = ROWS_PER_DAY, addedBudgetPerDay = {} } = ofStore;
  const until = set.decidedAt ?? new Date().toISOString();
  const since = new Date(Date.parse(until) - DAY_MS).toISOString();
  const earlier = sets
    .select(
      "WHERE storeId = ? AND id != ? AND decision = 'approved' AND decidedAt BETWEEN ? AND ?",
      set.storeId,
      set.id,
      since,
      until,
    )
    .map((other) => ({
      isAlike: marketplaceOf(other.marketplace).currency === currency,
      rows: sets.rows(other, 'approved', 'sent', 'verified', 'failed', 'unknown'),
    }));
  const earlierCount = earlier.reduce((total, other) => total + other.rows.length, 0);
  const earlierAdded = addedBudget(earlier.flatMap((other) => (other.isAlike ? other.rows : [])));
  const most = exact(addedBudgetPerDay[currency] ?? exact(limits?.minBudget ?? 1).times(ADDED_BUDGETS_PER_DAY));
  return (rows) => {
    const [count, own] = [earlierCount + rows.length, addedBudget(rows)];
    const added = own.plus(earlierAdded);
    const passed: PassedLimit[] = [];
    if (count > rowsPerDay) passed.push({ limit: 'rowsPerDay', bound: String(rowsPerDay), reached: String(count) });
    if (own.gt(0) && added.gt(most)) {
      passed.push({ limit: 'addedBudgetPerDay', bound: money(most, currency), reached: priced(added, currency) });
    }
    return passed;
  };
}

export function warningOf({ limit, bound = '', reached = '' }: PassedLimit): Message {
  return say[limit]({ bound, reached });
}
