import { Decimal } from 'decimal.js';
import type { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import type { Text } from '../contract/text.ts';
import { groupBy } from '../platform/group-by.ts';
import { listed } from '../tables/grid.ts';
import type { Context } from './context.ts';
import type { Field } from '../marketplaces/fields.ts';
import { type PlanRestock, thresholdsOf } from './inputs.ts';
import { type Amount, exact, sum, ZERO } from '../marketplaces/money.ts';
import { say } from './messages.ts';
import { daysIn, describeSpan } from './period.ts';
import { publish, section } from './reports/publish.ts';
import { isOrderTotal, isOtherChannel, isSold, unitsOf } from './order-lines.ts';
import type { Records } from './records.ts';
import { Source } from './source.ts';

type Input = z.output<typeof PlanRestock>;

interface Demand {
  units: Map<string, Amount>;
  days: number;
}

/** A report may have a figure under both its old and its new name, with either left blank or zero. */
export function stockFigureOf(records: Records, row: number, field: Field): Amount {
  const amounts = records.positionsOf(field).map((x) => records.amountAt(row, x));
  return amounts.find((amount) => !amount.isZero()) ?? ZERO;
}

export function inboundFieldsOf(records: Records): Field[] {
  return records.has('inbound')
    ? ['inbound', 'transfer']
    : ['inboundWorking', 'inboundShipped', 'inboundReceiving', 'transfer'];
}

function rowsBySku(source: Source, named: string | undefined): Map<string, [number, ...number[]]> {
  const { records } = source;
  records.require(say.restockFrom({ name: source.name }), 'sku', 'partnerSku');
  const marketplaces = source.marketplaces().map(({ code }) => code);
  if (!named && marketplaces.length > 1)
    throw new AppError('invalid', say.severalMarketplaces({ name: source.name, marketplaces: listed(marketplaces) }));
  const rows = source.rowsOf(named ? source.marketplace(named) : undefined).filter((row) => records.sku(row));
  return groupBy(rows, (row) => records.sku(row));
}

async function demandFrom(path: string, input: Input, context: Context, warnings: Text[]): Promise<Demand> {
  const { encoding, decimal, dates } = input;
  const source = await Source.open(context, path, { encoding, decimal, dates });
  const { records } = source;
  records.require(say.restockFrom({ name: source.name }), 'units', 'item');
  const sold = (rows: number[]): Amount =>
    sum(
      rows.filter((row) => isSold(records, row) && !isOtherChannel(records, row) && !isOrderTotal(records, row)),
      (row) => exact(unitsOf(records, row)),
    );
  const units = new Map([...rowsBySku(source, input.marketplace)].map(([sku, rows]) => [sku, sold(rows)]));
  const period = source.period();
  const days = input.days ?? (period && daysIn(period));
  if (!days) throw new AppError('invalid', say.daysUnstated({ name: source.name }));
  if (period && daysIn(period) > days + 1)
    throw new AppError('invalid', say.otherDays({ name: source.name, period: describeSpan(period), days }));
  warnings.push(...source.warnings);
  const shippedOnly = records.rows.filter((row) => isOtherChannel(records, row)).length;
  if (shippedOnly) warnings.push(say.removalsLeftOut({ rowCount: shippedOnly }));
  if (period?.source === 'rows' && daysIn(period) * 2 < days)
    warnings.push(say.salesTooShort({ period: describeSpan(period), days }));
  if (period?.source === 'rows' && !input.days) warnings.push(say.salesAveraged({ period: describeSpan(period) }));
  return { units, days };
}

interface ProductStock extends Record<'sold' | 'available' | 'inbound', Amount> {
  sellingDays: number;
  casePack?: number;
  minimum?: number;
}

interface Plan extends Record<'quantity' | 'available' | 'inbound' | 'reorderPoint' | 'leadTimeDays', number> {
  due: boolean;
  daysOfStock: number | null;
  dailySales: string;
}

/** How much of one product to order, and whether that is due. */
export function planFor(
  { sold, sellingDays, available, inbound, casePack = 1, minimum = 0 }: ProductStock,
  { leadTimeDays, safetyDays, coverDays }: Record<'leadTimeDays' | 'safetyDays' | 'coverDays', number>,
): Plan {
  // Dividing last keeps 10 units in 30 days at exactly 40 in 120.
  const demandOver = (days: number): Amount => sold.times(days).div(sellingDays).ceil();
  const reorderPoint = demandOver(leadTimeDays + safetyDays);
  const short = demandOver(leadTimeDays + safetyDays + coverDays)
    .minus(available)
    .minus(inbound);
  const quantity = short.gt(0) ? exact(Decimal.max(short, minimum)).div(casePack).ceil().times(casePack) : ZERO;
  return {
    quantity: quantity.toNumber(),
    due: sold.gt(0) && available.plus(inbound).lte(reorderPoint),
    daysOfStock: sold.gt(0) ? available.times(sellingDays).div(sold).floor().toNumber() : null,
    dailySales: sold.div(sellingDays).toFixed(2),
    available: available.toNumber(),
    inbound: inbound.toNumber(),
    reorderPoint: reorderPoint.toNumber(),
    leadTimeDays,
  };
}

export async function planRestock(input: Input, context: Context): Promise<object> {
  const stock = await Source.open(context, input.file, input);
  const { records, warnings } = stock;
  records.require(say.restock(), 'available');
  const skus = rowsBySku(stock, input.marketplace);
  const total = (rows: number[], ...fields: Field[]): Amount =>
    sum(rows, (row) => sum(fields, (field) => stockFigureOf(records, row, field)));
  if (!input.sales && !records.has('sold30')) throw new AppError('invalid', say.noUnitsSold({ name: stock.name }));
  const demand = input.sales
    ? await demandFrom(input.sales, input, context, warnings)
    : { units: new Map([...skus].map(([sku, rows]) => [sku, total(rows, 'sold30')])), days: 30 };
  const products = new Map(input.products.map((product) => [product.sku, product]));
  const unknown = [...products.keys()].filter((sku) => !skus.has(sku));
  if (unknown.length)
    throw new AppError('invalid', say.unknownProducts({ name: stock.name, unknown: listed(unknown) }));
  const unstocked = [...demand.units].filter(([sku, units]) => units.gt(0) && !skus.has(sku)).map(([sku]) => sku);
  const repeated = [...skus].filter(([, rows]) => rows.length > 1).map(([sku]) => sku);
  const inboundFields = inboundFieldsOf(records);
  if (unstocked.length) warnings.push(say.unstocked({ unstocked: listed(unstocked, 20) }));
  if (repeated.length) warnings.push(say.stockRowsAdded({ repeated: listed(repeated) }));
  if (!records.hasAny(...inboundFields)) warnings.push(say.noInbound());
  const reserved = total([...skus.values()].flat(), 'reserved');
  if (reserved.gt(0) && !records.has('transfer')) warnings.push(say.reservedUnits({ reserved: reserved.toString() }));

  const rules = thresholdsOf(context.thresholds, input);
  const plans = [...skus].map(([sku, rows]) => {
    const { leadTimeDays = rules.leadTimeDays, casePack, minimum, daysOutOfStock = 0 } = products.get(sku) ?? {};
    const sellingDays = demand.days - daysOutOfStock;
    if (sellingDays < 1) throw new AppError('invalid', say.alwaysOutOfStock({ sku, days: demand.days }));
    const sold = demand.units.get(sku) ?? ZERO;
    const [available, inbound] = [total(rows, 'available'), total(rows, ...inboundFields)];
    return {
      sku,
      ...planFor({ sold, sellingDays, available, inbound, casePack, minimum }, { ...rules, leadTimeDays }),
    };
  });
  const empty = plans
    .filter(({ daysOfStock, available, inbound }) => daysOfStock === null && !available && !inbound)
    .map(({ sku }) => sku);
  if (empty.length) warnings.push(say.demandUnknown({ empty: listed(empty, 20) }));
  plans.sort((a, b) => (a.daysOfStock ?? Infinity) - (b.daysOfStock ?? Infinity) || 0);
  const orders = plans.filter(({ quantity }) => quantity > 0);

  const files = await publish(context, input, {
    title: say.restockTitle(),
    facts: [
      say.restockScope({ count: orders.length, count2: plans.length, count3: orders.filter(({ due }) => due).length }),
      say.restockBasis({ days: demand.days, coverDays: rules.coverDays, safetyDays: rules.safetyDays }),
    ],
    warnings,
    charts: [
      {
        type: 'bar',
        title: say.daysOfStockLeft(),
        labels: orders.slice(0, 12).map(({ sku }) => sku),
        values: orders.slice(0, 12).map(({ daysOfStock }) => daysOfStock ?? 0),
      },
    ],
    sections: [
      section(
        say.restock(),
        plans,
        ['sku', 'quantity', 'due', 'daysOfStock', 'available', 'inbound', 'reorderPoint', 'leadTimeDays'],
        ['dailySales'],
      ),
    ],
  });
  return {
    days: demand.days,
    skuCount: plans.length,
    orderCount: orders.length,
    formula: `quantity = daily sales over ${demand.days} days × (${rules.leadTimeDays} days of lead time + ${rules.coverDays} of cover + ${rules.safetyDays} of safety stock), rounded up, less available and inbound. A SKU's own lead time, minimum and case pack apply where given.`,
    leftOut: `${plans.length - orders.length} SKUs that need nothing, and ${unstocked.length} that sold but are not in the stock report.`,
    warnings,
    files,
    orders,
    unstocked,
  };
}
