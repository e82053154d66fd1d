import { isWithin, lastDays } from './calendar.ts';
import { COUNTRIES, type Campaign, type Market, type Metrics, type Order, type Period } from './model.ts';
import { decimal, sum } from './money.ts';

export interface SalesTotals {
  orders: number;
  units: number;
  sales: string;
  currency: string;
}

/** Cancelled orders are no sales. */
export function soldIn(market: Market, period: Period): Order[] {
  return market.orders.filter((order) => order.status !== 'Cancelled' && isWithin(order.purchasedAt, period));
}

export function orderTotal(order: Order): number {
  return sum(order.items, (item) => item.price);
}

export function salesTotals(market: Market, period = lastDays(market.today, 30)): SalesTotals {
  const orders = soldIn(market, period);
  return {
    orders: orders.length,
    units: sum(orders, (order) => sum(order.items, (item) => item.quantity)),
    sales: decimal(sum(orders, orderTotal)),
    currency: COUNTRIES[market.country].currency,
  };
}

export function skuSales(
  market: Market,
  sku: string,
  period = lastDays(market.today, 30),
): { lines: number; units: number; sales: number } {
  const items = soldIn(market, period).flatMap((order) => order.items.filter((item) => item.sku === sku));
  return { lines: items.length, units: sum(items, (item) => item.quantity), sales: sum(items, (item) => item.price) };
}

export function campaignMetrics(market: Market, campaign: Campaign): Metrics {
  const keywords = market.keywords.filter((keyword) => keyword.campaignId === campaign.id);
  const total = (field: keyof Metrics): number => sum(keywords, (keyword) => keyword[field]);
  return {
    impressions: total('impressions'),
    clicks: total('clicks'),
    spend: total('spend'),
    sales: total('sales'),
    orders: total('orders'),
  };
}

/** Zero where there is nothing to divide by, as Amazon prints it: spend with no sales shows an ACOS of 0. */
export function ratio(part: number, whole: number): number {
  return whole ? Number((part / whole).toFixed(4)) : 0;
}
