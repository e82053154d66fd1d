import { AppError } from '../contract/errors.ts';
import { product } from '../marketplaces/money.ts';
import { groupBy } from '../platform/group-by.ts';
import { remembering } from '../tables/remembering.ts';
import { say } from './messages.ts';
import type { Records } from './records.ts';

// A large file is summed in batches, so these see only some of its rows. The consecutive rows of an order stay together.

const NOT_SOLD = /^(cancell?ed|cancelad[oa]|storniert|annulée?|annullato|unpaid|failed$|キャンセル|已取消)/i;
const isNotSold = remembering((status) => NOT_SOLD.test(status));
const withSpaces = remembering((status) => status.replaceAll('_', ' '));

/** Cancelled, undelivered and unpaid orders stay in the reports, but are not sales. */
export function isSold(records: Records, row: number): boolean {
  if (records.has('paidAt') && records.isEmpty(row, 'paidAt')) return false;
  if (!records.isEmpty(row, 'cancelledAt')) return false;
  const own = records.report?.orders;
  for (const x of records.positionsOf('status')) {
    const status = String(records.table.rows[row]![x] ?? '');
    if (isNotSold(status) || own?.notSold?.test(withSpaces(status)) || own?.unpaid?.test(withSpaces(status)))
      return false;
  }
  return true;
}

/** Of an order that is no sale: whether it may still become one. */
export function isUnpaid(records: Records, row: number): boolean {
  const status = withSpaces(records.text(row, 'status'));
  const saysSo = /unpaid/i.test(status) || records.report?.orders?.unpaid?.test(status);
  return (saysSo || (records.has('paidAt') && records.isEmpty(row, 'paidAt'))) && records.isEmpty(row, 'cancelledAt');
}

/** A row that repeats the sum of its order's other rows. */
export function isOrderTotal(records: Records, row: number): boolean {
  const field = records.report?.orders?.totalsRowLacks;
  return field !== undefined && records.isEmpty(row, field);
}

/** What the platform shipped, but did not sell. */
export function isOtherChannel(records: Records, row: number): boolean {
  return records.report?.orders?.otherChannel?.test(records.text(row, 'marketplace')) ?? false;
}

/** Copies, in place, the fields that only an order's first row has to its other rows. */
export function fillOrderFields(records: Records): Records {
  const fields = records.report?.orders?.firstRowOnly;
  if (!fields?.[0] || !records.has('order')) return records;
  const { rows, rowNumbers } = records.table;
  for (const [order, own] of groupBy(records.rows, (row) => records.text(row, 'order'))) {
    if (records.has(fields[0]) && own.every((row) => records.isEmpty(row, fields[0]!))) {
      throw new AppError(
        'invalid',
        say.orderLinesApart({ rowNumbers: rowNumbers[own[0]]!, order, fields: fields[0]! }),
      );
    }
    for (const x of fields.flatMap((field) => records.position(field) ?? [])) {
      const cell = own.map((row) => rows[row]![x] ?? null).find((each) => each !== null) ?? null;
      for (const row of own) rows[row]![x] ??= cell;
    }
  }
  return records;
}

/** The column that sales are summed from. */
export function salesFieldOf(records: Records): 'revenue' | 'unitPrice' | 'sales' {
  if (!records.has('revenue') && records.has('unitPrice')) {
    records.require(say.aPricePerUnit(), 'units', 'item');
    return 'unitPrice';
  }
  return records.require(say.aSalesSummary(), 'revenue', 'sales') as 'revenue' | 'sales';
}

export function salesOf(records: Records, row: number, field: ReturnType<typeof salesFieldOf>): number {
  const figure = records.figure(row, field);
  const units = field === 'unitPrice' ? unitsOf(records, row) : 1;
  return units === 1 ? figure : product(figure, units);
}

export function returnedUnitsOf(records: Records, row: number): number {
  const isReturned = records.report?.orders?.returned?.test(records.text(row, 'status'));
  return isReturned ? unitsOf(records, row) : records.figure(row, 'returnedUnits');
}

/** Some sales exports have a row for each unit, and no quantity. */
export function unitsOf(records: Records, row: number): number {
  return records.has('units') ? records.figure(row, 'units') : Number(records.has('item'));
}

export function orderOf(records: Records, row: number): string {
  return records.text(row, 'order') || records.text(row, 'item').replace(/-\d+$/, '');
}
