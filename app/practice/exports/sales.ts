import { isWithin } from '../calendar.ts';
import { skuSales } from '../figures.ts';
import { COUNTRIES, type ExportedFile, type Market, type Period } from '../model.ts';
import { decimal, money, sum } from '../money.ts';
import { Dice } from '../seed/dice.ts';
import { names, quoted, tabbed } from './text.ts';

const ORDER_COLUMNS = names(`amazon-order-id, merchant-order-id, purchase-date, last-updated-date, order-status,
  fulfillment-channel, sales-channel, order-channel, ship-service-level, product-name, sku, asin, item-status, quantity,
  currency, item-price, item-tax, shipping-price, shipping-tax, gift-wrap-price, gift-wrap-tax, item-promotion-discount,
  ship-promotion-discount, ship-city, ship-state, ship-postal-code, ship-country, promotion-ids, is-business-order,
  purchase-order-number, price-designation`);

/** One row per item. Cancelled rows stay, with no price. */
export function allOrders(market: Market, period: Period, id: string): ExportedFile {
  const { channel, currency } = COUNTRIES[market.country];
  const orders = market.orders.filter((order) => isWithin(order.purchasedAt, period));
  const lines = orders.flatMap((order) =>
    order.items.map((item) => {
      const product = market.products.find(({ sku }) => sku === item.sku);
      const purchased = order.purchasedAt.replace('.000Z', '+00:00');
      const sold = {
        quantity: item.quantity,
        currency,
        'item-price': decimal(item.price),
        'item-tax': decimal(item.tax),
      };
      return {
        'amazon-order-id': order.id,
        'purchase-date': purchased,
        'last-updated-date': purchased,
        'order-status': order.status,
        'fulfillment-channel': 'Amazon',
        'sales-channel': channel,
        'ship-service-level': 'Standard',
        'product-name': product?.title ?? '',
        sku: item.sku,
        asin: product?.asin ?? '',
        'item-status': order.status === 'Pending' ? 'Unshipped' : order.status,
        ...(order.status === 'Cancelled' ? { quantity: 0 } : sold),
        'ship-city': order.city,
        'ship-state': order.region,
        'ship-postal-code': order.postalCode,
        'ship-country': market.country,
        'is-business-order': 'false',
      };
    }),
  );
  return { name: `${id}.txt`, body: tabbed(ORDER_COLUMNS, lines) };
}

export function businessReport(market: Market, period: Period): ExportedFile {
  const figures = market.products.map((product) => {
    const sold = skuSales(market, product.sku, period);
    const sessions = sold.lines * new Dice(product.sku).between(8, 30) + 3;
    return { product, sessions, ...sold };
  });
  const allSessions = sum(figures, ({ sessions }) => sessions);
  const percent = (part: number, whole: number): string => `${((part / whole) * 100).toFixed(2)}%`;
  const lines = figures.map(({ product, sessions, lines, units, sales }) => ({
    '(Parent) ASIN': product.asin,
    '(Child) ASIN': product.asin,
    Title: product.title,
    SKU: product.sku,
    'Sessions - Total': sessions.toLocaleString('en-US'),
    'Session Percentage - Total': percent(sessions, allSessions),
    'Page Views - Total': (sessions * 2).toLocaleString('en-US'),
    'Page Views Percentage - Total': percent(sessions, allSessions),
    'Featured Offer (Buy Box) Percentage': '100.00%',
    'Units Ordered': units,
    'Unit Session Percentage': percent(units, sessions),
    'Ordered Product Sales': money(sales, market.country),
    'Total Order Items': lines,
  }));
  return { name: 'BusinessReport.csv', body: quoted(Object.keys(lines[0] ?? {}), lines) };
}
