import {
  isOrderTotal,
  isOtherChannel,
  isSold,
  isUnpaid,
  orderOf,
  salesFieldOf,
  salesOf,
  unitsOf,
} from '../../analysis/order-lines.ts';
import type { Records } from '../../analysis/records.ts';
import { AppError } from '../../contract/errors.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { Sums } from '../../marketplaces/money.ts';
import { remembering } from '../../tables/remembering.ts';
import { say } from '../messages.ts';
import type { NewRow } from '../tables.ts';
import { fileRow, instantOf, requiredDay } from './cells.ts';
import type { Places } from './places.ts';

/** Where there is a standard rate of VAT, buyers are shown prices that include it. */
const includesTax = remembering((code) => Boolean(marketplaceOf(code).taxRate));

function netSalesOf(records: Records, row: number, sales: number, marketplace: string): number {
  const sums = new Sums().add(0, sales).add(0, records.figure(row, 'delivery')).add(0, records.figure(row, 'giftWrap'));
  for (const field of includesTax(marketplace) ? (['discount', 'tax'] as const) : (['discount'] as const))
    for (const x of records.positionsOf(field)) sums.add(0, -Math.abs(records.amountAt(row, x).toNumber()));
  return sums.toNumber(0);
}

export function orderRows(records: Records, places: Places): NewRow<'orders'>[] {
  const field = salesFieldOf(records);
  const lines = records.rows.filter((row) => !isOrderTotal(records, row) && !isOtherChannel(records, row));
  return [...places.of(lines)].map(([row, place]) => {
    const [order, status, sold] = [orderOf(records, row), records.text(row, 'status'), isSold(records, row)];
    if (!order) throw new AppError('invalid', say.rowWithoutOrder({ row: fileRow(records, row) }));
    const unpaid = !sold && isUnpaid(records, row);
    const sales = records.isEmpty(row, field) ? null : salesOf(records, row, field);
    return {
      ...place,
      day: requiredDay(records, row),
      order_id: order,
      sku: records.sku(row),
      title: records.text(row, 'title'),
      units: records.hasAny('units', 'item') ? unitsOf(records, row) : null,
      sales,
      net_sales: sales === null ? null : netSalesOf(records, row, sales, place.marketplace),
      status,
      cancelled: !sold && !unpaid,
      unpaid,
      updated: instantOf(records, row, 'updated'),
      file_row: fileRow(records, row),
    };
  });
}
