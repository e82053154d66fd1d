import { addDays, isWithin } from '../calendar.ts';
import { COUNTRIES, type Country, type ExportedFile, type Market, type Order, type Period } from '../model.ts';
import { sum } from '../money.ts';
import { type Line, names, quoted } from './text.ts';

const REFERRAL_FEE = 0.15;
const FULFILMENT_FEE = 340;
const SUBSCRIPTION = 3999;

export interface Transaction {
  at: string;
  type: 'Order' | 'Refund' | 'Service Fee' | 'Transfer';
  order?: Order;
  sku?: string;
  quantity?: number;
  sales: number;
  tax: number;
  sellingFees: number;
  fbaFees: number;
  other: number;
}

const NOTHING = { sales: 0, tax: 0, sellingFees: 0, fbaFees: 0, other: 0 };

/** Each column's English name, then its German one. */
const COLUMNS =
  names(`date/time=Datum/Uhrzeit, settlement id=Abrechnungsnummer, type=Typ, order id=Bestellnummer, sku=SKU,
  description=Beschreibung, quantity=Menge, marketplace=Marketplace, fulfillment=Versand, order city=Ort der Bestellung,
  order state=Bundesland, order postal=Postleitzahl, tax collection model=Steuererhebungsmodell, product sales=Umsätze,
  product sales tax=Produktumsatzsteuer, shipping credits=Gutschrift für Versandkosten,
  promotional rebates=Rabatte aus Werbeaktionen, marketplace withheld tax=Einbehaltene Steuer auf Marketplace,
  selling fees=Verkaufsgebühren, fba fees=Gebühren zu Versand durch Amazon,
  other transaction fees=Andere Transaktionsgebühren, other=Andere, total=Gesamt`).map((pair) => pair.split('='));
const GERMAN_TYPES = {
  Order: 'Bestellung',
  Refund: 'Erstattung',
  'Service Fee': 'Servicegebühr',
  Transfer: 'Übertrag',
};
const NOTES = {
  US: [
    'Includes Amazon Marketplace and Fulfillment by Amazon (FBA) transactions',
    'All amounts in USD, unless specified',
  ],
  DE: [
    'Enthält Transaktionen für Amazon Marketplace und Versand durch Amazon',
    'Alle Beträge in EUR, sofern nicht anders angegeben',
  ],
};

/** The marketplace withholds the tax, so it cancels out. */
export function totalOf({ sales, sellingFees, fbaFees, other }: Transaction): number {
  return sales + sellingFees + fbaFees + other;
}

function ofOrder(order: Order, country: Country): Transaction[] {
  return order.items.flatMap(({ sku, quantity, price, tax }): Transaction[] => {
    const line = { ...NOTHING, order, sku, quantity };
    const sales = country === 'DE' ? price - tax : price;
    const fee = Math.round(price * REFERRAL_FEE);
    const fbaFees = -FULFILMENT_FEE * quantity;
    const sale: Transaction = { ...line, at: order.purchasedAt, type: 'Order', sales, tax, sellingFees: -fee, fbaFees };
    const at = addDays(order.purchasedAt.slice(0, 10), 5) + order.purchasedAt.slice(10);
    return order.refunded
      ? [sale, { ...line, at, type: 'Refund', sales: -sales, tax: -tax, sellingFees: fee }]
      : [sale];
  });
}

/** Oldest first. The subscription falls on the 3rd, and the 15th pays out the 30 days before it. */
export function transactionsIn(market: Market, period: Period): Transaction[] {
  const trade = market.orders
    .filter(({ status }) => status === 'Shipped')
    .flatMap((order) => ofOrder(order, market.country));
  const days = [...new Set(market.orders.map(({ purchasedAt }) => purchasedAt.slice(0, 10)))];
  const monthly = days.flatMap((day): Transaction[] => {
    const line = { ...NOTHING, at: `${day}T08:00:00.000Z` };
    if (day.endsWith('-03')) return [{ ...line, type: 'Service Fee', other: -SUBSCRIPTION }];
    if (!day.endsWith('-15')) return [];
    const earned = trade.filter(({ at }) => isWithin(at, { from: addDays(day, -30), to: addDays(day, -1) }));
    return [{ ...line, type: 'Transfer', other: -sum(earned, totalOf) }];
  });
  return [...trade, ...monthly].filter(({ at }) => isWithin(at, period)).sort((a, b) => a.at.localeCompare(b.at));
}

function englishLine(transaction: Transaction, country: Country): Line {
  const { at, type, order, sku = '', quantity = '' } = transaction;
  const { locale, channel } = COUNTRIES[country];
  const amount = (cents: number): string => ((cents || 0) / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
  const day = new Date(at).toLocaleDateString(locale, { dateStyle: 'medium', timeZone: 'UTC' });
  const time = new Date(at).toLocaleTimeString(locale, { timeZone: 'UTC' }).replace(/\s/, ' ');
  return {
    'date/time': `${day} ${time} UTC`,
    'settlement id': `24${at.slice(0, 7).replace('-', '')}001`,
    type: country === 'DE' ? GERMAN_TYPES[type] : type,
    description: type === 'Service Fee' ? 'Subscription' : type === 'Transfer' ? 'To account ending in: 042' : sku,
    ...(order && { 'order id': order.id, sku, quantity, marketplace: channel.toLowerCase(), fulfillment: 'Amazon' }),
    ...(order && { 'order city': order.city, 'order state': order.region, 'order postal': order.postalCode }),
    'product sales': amount(transaction.sales),
    'product sales tax': amount(transaction.tax),
    'shipping credits': amount(0),
    'promotional rebates': amount(0),
    'marketplace withheld tax': amount(-transaction.tax),
    'selling fees': amount(transaction.sellingFees),
    'fba fees': amount(transaction.fbaFees),
    'other transaction fees': amount(0),
    other: amount(transaction.other),
    total: amount(totalOf(transaction)),
  };
}

export function transactionReport(market: Market, period: Period): ExportedFile {
  const columns = COLUMNS.map(
    ([english = '', german = '']) => [market.country === 'DE' ? german : english, english] as const,
  );
  const lines = transactionsIn(market, period).map((transaction) => {
    const line = englishLine(transaction, market.country);
    return Object.fromEntries(columns.map(([name, english]) => [name, line[english] ?? '']));
  });
  const body = quoted(
    columns.map(([name]) => name),
    lines,
    NOTES[market.country],
  );
  return { name: `${period.from}-${period.to}CustomTransaction.csv`, body };
}
