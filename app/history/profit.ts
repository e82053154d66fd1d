import type { TracedFile } from '../contract/business.ts';
import { AppError } from '../contract/errors.ts';
import type { Gap, Profit, ProfitFigures, ProfitRow, Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { isCurrency } from '../marketplaces/marketplaces.ts';
import { type Amount, decimalsOf, exact, money, sum } from '../marketplaces/money.ts';
import { shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';
import { coveredDays, coveringSpans, marketplacesOf, pastDays } from './coverage.ts';
import { PROFIT_INPUTS, sumsBySource, withInvoiceDays } from './daily-profit.ts';
import { say } from './messages.ts';
import { type Figure, ProfitSums, type StoreSums, sumsOfStores } from './profit-sums.ts';
import { warningsOf } from './profit-warnings.ts';
import type { Rates } from './rates.ts';
import type { Holding, Sources } from './sources.ts';
import { daysOf, includes, overlap, united, within, without } from './spans.ts';
import type { StoreCache } from './store-cache.ts';
import type { StoreTables } from './store-tables.ts';

export type ProfitBy = 'sku' | 'store' | 'day';
export type ProfitWanted = Span & { currency?: string | undefined; sku?: string | undefined };
/** The same period, split in each way. */
export type ProfitSplits = Omit<Profit, 'rows'> & { rows: Record<ProfitBy, ProfitRow[]>; storeDays: StoreDay[] };

/** For trends and comparisons, so not exact. */
export type StoreDay = Record<'sales' | 'profit' | 'ads' | 'adSpend' | 'adSales', number> & {
  store: string;
  day: string;
  lacksRate: boolean;
};

/** One store's part of a report. */
interface StoreProfit extends Omit<StoreSums, 'skus'> {
  known: Known[];
  total: ProfitSums;
  unallocated: ProfitSums;
  skuRows: ProfitRow[];
  /** None if nothing is known of the store. */
  storeRows: ProfitRow[];
  storeDays: StoreDay[];
  gaps: Profit['gaps'];
}

/** A longer period takes too much memory to keep. */
const LONGEST_CACHED_DAYS = 100;

/** The days on which each figure is known, in one marketplace of a store. */
interface Known {
  store: string;
  marketplace: string | null;
  days: Record<Gap | 'adReports', Span[]>;
  /** Without the days of which ad reports give only one sum. */
  singleDays: Known['days'];
}

const GAPS: Gap[] = ['sales', 'fees', 'ads'];

function knownDays(store: Store, parts: Holding[], period: Span): Known[] {
  const marketplaces = marketplacesOf(store, parts);
  return (marketplaces.length ? marketplaces : [null]).map((marketplace) => {
    const [orders = [], fees = [], adReports = []] = (['orders', 'transactions', 'ads'] as const).map((table) =>
      coveredDays(parts, marketplace ?? '', table),
    );
    // Where no ad report takes the place of ad invoices, they say what ads cost.
    const invoiced = fees.flatMap((span) => without(span, adReports.map(withInvoiceDays)));
    const daysWithout = (unsplit: Span[]): Known['days'] => {
      const reported = adReports.flatMap((span) => without(span, unsplit));
      const ads = united([...reported, ...invoiced]);
      const days = { sales: united([...orders, ...fees]), fees, ads, adReports: reported };
      return Object.fromEntries(
        Object.entries(days).map(([name, spans]) => [name, within(spans, period)]),
      ) as Known['days'];
    };
    const { sums } = coveringSpans(parts, marketplace ?? '', 'ads');
    const days = daysWithout(sums.filter(({ start, end }) => start < period.start || end > period.end));
    return { store: store.slug, marketplace, days, singleDays: sums.length ? daysWithout(sums) : days };
  });
}

/** Which figures are known on some of these days, and which not on all. */
function knowledgeOf(known: Known[], span: Span): { some: Set<string>; gaps: Gap[] } {
  const past = pastDays(span);
  const isSome = (name: keyof Known['days']): boolean =>
    known.some(({ days }) => days[name].some((each) => overlap(each, span)));
  const lacks = (spans: Span[]): boolean =>
    span.start === span.end ? !includes(spans, span.start) : without(past, spans).length > 0;
  return {
    some: new Set([...GAPS, 'adReports' as const].filter(isSome)),
    gaps: GAPS.filter((gap) => known.some(({ days }) => lacks(days[gap]))),
  };
}

function figuresOf(
  sums: ProfitSums,
  { some, gaps }: ReturnType<typeof knowledgeOf>,
  currency: string | null,
): ProfitFigures {
  const places = decimalsOf(currency);
  const amount = (name: Figure, isKnown: boolean): string | null => {
    const text = sums.rounded(name, places);
    return Number(text) || (isKnown && !sums.isAllLeftOut) ? text : null;
  };
  const ratio = (part: string | null, whole: string | null): number | null =>
    part !== null && Number(whole) > 0 ? Math.round((Number(part) / Number(whole)) * 1e4) / 1e4 : null;
  const unitsWithoutCost = sums.toNumber('units_without_cost');
  const sales = amount('sales', some.has('sales'));
  const profit = sales === null && !sums.toNumber('net') ? null : amount('profit', true);
  const [ads, adSales] = [amount('ads', some.has('ads')), amount('ad_sales', some.has('adReports'))];
  const others = { costs: unitsWithoutCost, rates: sums.lacksRate, types: sums.toNumber('unknown') };
  return {
    units: sums.toNumber('units'),
    unitsRefunded: sums.toNumber('units_refunded'),
    unitsWithoutCost,
    sales,
    refunds: amount('refunds', some.has('fees')),
    fees: amount('fees', some.has('fees')),
    ads,
    adSales,
    cost: amount('cost', sales !== null && !unitsWithoutCost),
    other: sums.rounded('other', places),
    profit,
    tax: sums.rounded('tax', places),
    margin: ratio(profit, sales),
    acos: ratio(amount('ad_spend', true), adSales),
    missing: [...gaps, ...(['costs', 'rates', 'types'] as const).filter((name) => others[name])],
  };
}

function commonestCurrency(parts: Holding[][]): string | null {
  const ofStores = parts.flatMap((own) => [...new Set(own.flatMap(({ currencies }) => currencies))]).sort();
  const byCount = [...groupBy(ofStores, (currency) => currency)].sort(
    ([first, a], [second, b]) => b.length - a.length || Number(second === 'USD') - Number(first === 'USD'),
  );
  return byCount[0]?.[0] ?? null;
}

function byFallingProfit(rows: ProfitRow[]): ProfitRow[] {
  const ranked = rows.map((row) => ({ row, profit: Number(row.profit ?? -Number.MAX_VALUE) }));
  return ranked.sort((a, b) => b.profit - a.profit).map(({ row }) => row);
}

function storeProfit(
  store: string,
  known: Known[],
  { skus, ...sums }: StoreSums,
  period: Span,
  currency: string | null,
): StoreProfit {
  const knowledge = knowledgeOf(known, period);
  const total = ProfitSums.of(sums.days.values());
  const shown: Figure[] = ['units', 'sales', 'refunds', 'fees', 'ads', 'ad_sales', 'other', 'tax', 'unknown'];
  const filled = skus.filter(
    ({ sku, sums: own }) => sku !== null || own.lacksRate || shown.some((name) => own.toNumber(name)),
  );
  return {
    ...sums,
    known,
    total,
    unallocated: ProfitSums.of(skus.flatMap((each) => (each.sku === null ? each.sums : []))),
    skuRows: byFallingProfit(
      filled.map(({ sku, title, sums: own }) => ({ store, sku, title, ...figuresOf(own, knowledge, currency) })),
    ),
    storeRows: sums.days.size || knowledge.some.size ? [{ store, ...figuresOf(total, knowledge, currency) }] : [],
    storeDays: [...sums.days].map(([day, own]) => ({
      store,
      day,
      sales: own.toNumber('sales'),
      profit: own.toNumber('profit'),
      ads: own.toNumber('ads'),
      adSpend: own.toNumber('ad_spend'),
      adSales: own.toNumber('ad_sales'),
      lacksRate: own.lacksRate,
    })),
    gaps: known
      .flatMap(({ marketplace, days }) =>
        GAPS.map((of) => ({ store, marketplace, of, days: without(pastDays(period), days[of]) })),
      )
      .filter(({ days }) => days.length),
  };
}

function ratesUsed(used: StoreSums['rates']): Profit['rates'] {
  const shown = ({ day, rate }: (typeof used)[number]) => ({ day, rate: rate.factor.toSignificantDigits(8).toFixed() });
  return [...groupBy(used, ({ currency }) => currency)]
    .map(([currency, own]) => ({
      currency,
      sources: [...new Set(own.flatMap(({ rate }) => rate.sources))].sort(),
      first: shown(own.reduce((a, b) => (b.day < a.day ? b : a))),
      last: shown(own.reduce((a, b) => (b.day > a.day ? b : a))),
    }))
    .sort((a, b) => a.currency.localeCompare(b.currency));
}

function reportOf(stores: StoreProfit[], period: Span, currency: string | null): ProfitSplits {
  const all = <K extends 'known' | 'skuRows' | 'storeRows' | 'storeDays' | 'gaps' | 'rates' | 'leftOut' | 'straddling'>(
    name: K,
  ) => ([] as unknown[]).concat(...stores.map((store) => store[name])) as StoreProfit[K];
  const known = all('known');
  const knownSpans = united(stores.flatMap((store) => store.known.flatMap(({ days }) => [...days.sales, ...days.ads])));
  const days = new Set(knownSpans.flatMap((span) => [...daysOf(span)]));
  for (const store of stores) for (const day of store.days.keys()) days.add(day);
  const knownByDay = known.map((each) => ({ ...each, days: each.singleDays }));
  const rows = {
    sku: byFallingProfit(all('skuRows')),
    store: byFallingProfit(all('storeRows')),
    day: [...days].sort().map((day) => {
      const sums = ProfitSums.of(stores.map((store) => store.days.get(day)).filter((each) => each !== undefined));
      return { day, ...figuresOf(sums, knowledgeOf(knownByDay, { start: day, end: day }), currency) };
    }),
  };
  const [total, places, straddling] = [
    ProfitSums.of(stores.map((store) => store.total)),
    decimalsOf(currency),
    all('straddling'),
  ];
  const report = {
    period,
    currency,
    totals: {
      ...figuresOf(total, knowledgeOf(known, period), currency),
      unallocated: ProfitSums.of(stores.map((store) => store.unallocated)).rounded('profit', places),
      net: total.rounded('net', places),
      payouts: total.rounded('payouts', places),
      unknown: total.rounded('unknown', places),
      reserves: total.rounded('reserves', places),
      adInvoices: total.rounded('ad_invoices', places),
    },
    missingCosts: rows.sku
      .filter(({ unitsWithoutCost }) => unitsWithoutCost)
      .map(({ store, sku = null, unitsWithoutCost: units }) => ({ store: store!, sku, units })),
    gaps: all('gaps'),
    rates: ratesUsed(all('rates')),
    leftOut: [...groupBy(all('leftOut'), (each) => each.currency)].map(([own, parts]) => {
      const totalOf = (name: 'sales' | 'profit'): Amount => sum(parts, (part) => exact(part[name]));
      return { currency: own, sales: money(totalOf('sales'), own), profit: money(totalOf('profit'), own) };
    }),
  };
  if (straddling.length && !report.totals.missing.includes('ads')) report.totals.missing.push('ads');
  return { ...report, rows, storeDays: all('storeDays'), warnings: warningsOf(report, straddling) };
}

/** Makes reports of profit from each store's own sums. */
export class ProfitReports {
  constructor(
    private readonly sources: Sources,
    private readonly tables: StoreTables,
    private readonly rates: Rates,
    private readonly cache: StoreCache,
  ) {}

  async of(stores: Store[], period: Span, wanted: string | undefined, sku?: string): Promise<ProfitSplits> {
    if (wanted && !isCurrency(wanted)) throw new AppError('invalid', say.noSuchCurrency({ currency: wanted }));
    const currency = wanted ?? commonestCurrency(stores.map(({ id }) => this.sources.holdings(id)));
    const compute = async (some: Store[]): Promise<StoreProfit[]> => {
      const known = some.map((store) => knownDays(store, this.sources.holdings(store.id), period));
      const sums = await this.tables.withViews(some, ['profit'], (session) =>
        sumsOfStores(session, some, { ...period, currency: currency ?? '', sku }, this.rates),
      );
      return some.map(({ slug }, at) => storeProfit(slug, known[at]!, sums[at]!, period, currency));
    };
    const key = ['profit', period, pastDays(period), currency, sku];
    const isShort = period.end < shifted(period.start, LONGEST_CACHED_DAYS);
    const parts = await (isShort
      ? this.cache.each(stores, ({ accounts }) => [key, accounts], compute)
      : compute(stores));
    return reportOf(parts, period, currency);
  }

  /** What each source gives to these stores' profit, or to one SKU's. */
  async bySource(stores: Store[], period: Span, sku: string | undefined): Promise<TracedFile[]> {
    const traced: TracedFile[] = [];
    for (const store of stores) {
      const sums = await this.tables.withViews([store], [...PROFIT_INPUTS], (session) =>
        sumsBySource(session, this.sources.holdings(store.id), period, sku),
      );
      for (const own of sums) {
        const source = this.sources.find(own.source);
        if (source) traced.push({ ...own, store: store.slug, name: source.name, kind: source.kind });
      }
    }
    return traced;
  }
}
