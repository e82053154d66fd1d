import { marketplaceOf } from '../../analysis/marketplaces.ts';
import { type Amount, exact, money, percent, sum, ZERO } from '../../analysis/money.ts';
import type { ChangeLimits } from '../../contract/changes.ts';
import { kindOf } from '../evidence/fields.ts';
import type { Parts } from '../parts.ts';
import type { NewRow } from './proposal.ts';
import type { StoredRow, StoredSet } from './sets.ts';

const MAX_STEP = 0.5;
const ROWS_PER_DAY = 500;
/** In least daily budgets, which follow each currency's scale. */
const ADDED_BUDGETS_PER_DAY = 100;
const DAY_MS = 86_400_000;

function limitsOf({ stores }: Parts, { storeId }: StoredSet): ChangeLimits {
  return stores.find(storeId)?.changeLimits ?? {};
}

function addedBudget(rows: NewRow[]): Amount {
  const budgets = rows.filter(({ field }) => field === 'budget');
  return sum(budgets, ({ before, after }) =>
    exact(after)
      .minus(before ?? 0)
      .clamp(ZERO, Infinity),
  );
}

/** Gives a function that names the store's limits that a row of the set passes. */
export function rowWarner(parts: Parts, set: StoredSet): (row: NewRow) => string[] {
  const { maxStep = MAX_STEP, priceFloor = {} } = limitsOf(parts, set);
  const { currency } = marketplaceOf(set.marketplace);
  const floor = priceFloor[currency] ?? 0;
  return ({ field, before, after }) => {
    if (after === 'archived' && field === 'state') return ['Archiving cannot be undone.'];
    if (kindOf(field) !== 'money' || before === null) return [];
    // An undo only goes back to where things were, however far that is.
    const isLarge = !set.undoes && exact(after).minus(before).abs().gt(exact(before).times(maxStep));
    const isLow = field.endsWith('price') && exact(after).lt(floor);
    return [
      isLarge && `The step is over the store's limit of ${percent(maxStep)}.`,
      isLow && `It is under the store's price floor of ${money(exact(floor), currency)} ${currency}.`,
    ].filter((warning) => warning !== false);
  };
}

/** The daily limits that the set passes, together with those approved in the 24 hours before it. */
export function dailyWarnings(parts: Parts, set: StoredSet, rows: StoredRow[]): string[] {
  const { currency, limits } = marketplaceOf(set.marketplace);
  const { rowsPerDay = ROWS_PER_DAY, addedBudgetPerDay = {} } = limitsOf(parts, set);
  const until = set.decidedAt ?? new Date().toISOString();
  const since = new Date(Date.parse(until) - DAY_MS).toISOString();
  const earlier = parts.sets
    .select(
      "WHERE storeId = ? AND id != ? AND decision = 'approved' AND decidedAt BETWEEN ? AND ?",
      set.storeId,
      set.id,
      since,
      until,
    )
    .map((other) => ({
      isAlike: marketplaceOf(other.marketplace).currency === currency,
      rows: parts.sets.rows(other, 'approved', 'sent', 'verified', 'failed', 'unknown'),
    }));
  const count = earlier.reduce((total, other) => total + other.rows.length, rows.length);
  const own = addedBudget(rows);
  const added = own.plus(addedBudget(earlier.flatMap((other) => (other.isAlike ? other.rows : []))));
  const most = exact(addedBudgetPerDay[currency] ?? exact(limits?.minBudget ?? 1).times(ADDED_BUDGETS_PER_DAY));
  return [
    count > rowsPerDay && `This makes ${count} rows in 24 hours; the store's limit is ${rowsPerDay}.`,
    own.gt(0) &&
      added.gt(most) &&
      `This makes ${money(added, currency)} ${currency} of added daily budget in 24 hours; the store's limit is ${money(most, currency)}.`,
  ].filter((warning) => warning !== false);
}
