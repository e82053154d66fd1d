import { z } from 'zod';
import { Id, Instant, operation, ShownText, streamRoute } from './operation.ts';
import { ReadOptions } from './tables.ts';

export const MAX_QUERY_ROWS = 100_000;

const Day = z.iso.date();
/** Both days are included. */
export const Span = z.object({ start: Day, end: Day });
export type Span = z.infer<typeof Span>;

export const PeriodText = z
  .string()
  .min(1)
  .max(100)
  .describe('such as "last 30 days", "last month", 2026-03 or 2026-03-01..2026-03-15');
export const Currency = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^[A-Z]{3}$/);
const Marketplace = z.string().min(2).max(40);
const Sku = z.string().trim().min(1).max(200);
const decimal = (pattern: RegExp) =>
  z.union([z.string(), z.number()]).transform(String).pipe(z.string().regex(pattern));
const OfStore = z.object({ store: Id });
const OfStores = z.object({ stores: z.array(Id).max(1000).optional().describe('all that you may use, if left out') });

export const HistoryKind = z.enum(['orders', 'transactions', 'ads', 'stock']);
export type HistoryKind = z.infer<typeof HistoryKind>;

export const HistoryTable = z.enum([
  ...HistoryKind.options,
  'ad_targets',
  'ad_search_terms',
  'ad_products',
  'ad_settings',
]);
export type HistoryTable = z.infer<typeof HistoryTable>;

/** A file, or an answer of an official API. Every row of history names its source. */
export const HistorySource = z.object({
  id: z.string(),
  /** The slug. */
  store: z.string(),
  name: z.string(),
  kind: HistoryKind,
  origin: z.enum(['added', 'download', 'api']),
  /** The task that downloaded it. */
  task: z.string().nullable(),
  sha256: z.string(),
  /** For orders, without the cancelled ones. */
  rows: z.int(),
  marketplaces: z.array(z.string()),
  period: Span.nullable(),
  addedAt: Instant,
  /** Why a download was not taken in. It then has no rows. */
  problem: ShownText.nullable(),
});
export type HistorySource = z.input<typeof HistorySource>;

export const AddedSource = HistorySource.extend({
  /** History had this file already, and is as it was. */
  duplicate: z.boolean(),
  warnings: z.array(ShownText),
});
export type AddedSource = z.input<typeof AddedSource>;

export const AddOptions = ReadOptions.extend({
  marketplace: Marketplace.optional().describe('such as DE or amazon-DE, where the file does not say'),
  period: PeriodText.optional().describe('the days that the file covers, where it does not say'),
  columns: z.record(z.string(), z.string()).optional().describe('for names that are not known: {"spend": "Kosten"}'),
  types: z
    .record(z.string(), z.enum(['payout', 'trade']))
    .optional()
    .describe('for types of transaction that are not known: {"Wire": "payout"}'),
});
export type AddOptions = z.infer<typeof AddOptions>;

export const Coverage = z.object({
  store: z.string(),
  marketplace: z.string(),
  kind: HistoryTable,
  covered: z.array(Span),
  /** Of the period that was asked for, up to yesterday; without one, between the first covered day and the last. */
  missing: z.array(Span),
  lastDay: Day.nullable(),
  /** When the newest source came. */
  fetchedAt: Instant.nullable(),
});
export type Coverage = z.infer<typeof Coverage>;

export const Question = OfStores.extend({
  sql: z.string().trim().min(1).max(100_000).describe('one SELECT, in DuckDB’s SQL'),
});

export const Answer = z.object({ columns: z.array(z.string()), rows: z.array(z.record(z.string(), z.unknown())) });
export type Answer = z.infer<typeof Answer>;

export const ProfitQuestion = OfStores.extend({
  period: PeriodText,
  by: z.enum(['sku', 'store', 'day']).default('store'),
  currency: Currency.optional().describe('by default, the one that most of the stores sell in'),
});

const Money = z.string();
/** Null where no report says anything of it: a gap is not zero. */
const KnownMoney = Money.nullable();
const Gap = z.enum(['sales', 'fees', 'ads']);
export type Gap = z.infer<typeof Gap>;

/** profit = sales − refunds − fees − ads − cost + other. Amounts are decimals as text, and ratios are fractions. */
export const ProfitFigures = z.object({
  units: z.number(),
  unitsRefunded: z.number(),
  unitsWithoutCost: z.number(),
  sales: KnownMoney,
  refunds: KnownMoney,
  fees: KnownMoney,
  ads: KnownMoney,
  adSales: KnownMoney,
  cost: KnownMoney,
  other: Money,
  profit: KnownMoney,
  /** Collected from buyers, less what the marketplace withheld. It is in no other figure. */
  tax: Money,
  margin: z.number().nullable(),
  acos: z.number().nullable(),
  /** What is not known for all of its days, units or currencies. Empty means that the figures are whole. */
  missing: z.array(z.enum([...Gap.options, 'costs', 'rates', 'types'])),
});
export type ProfitFigures = z.infer<typeof ProfitFigures>;

/** By SKU a row has `store`, `sku` and `title`; the row whose `sku` is null holds what could not be allocated. */
export const ProfitRow = ProfitFigures.extend({
  store: z.string().optional(),
  sku: z.string().nullable().optional(),
  title: z.string().nullable().optional(),
  day: Day.optional(),
});
export type ProfitRow = z.infer<typeof ProfitRow>;

export const Profit = z.object({
  period: Span,
  /** Null if history holds nothing, and none was asked for. */
  currency: z.string().nullable(),
  /** Days in order; stores and SKUs by falling profit. A day or a store of which nothing is known has no row. */
  rows: z.array(ProfitRow),
  totals: ProfitFigures.extend({
    /** The part of profit that belongs to no SKU. */
    unallocated: Money,
    /** These three are as `reconcile` gives them for the same transactions. */
    net: Money,
    payouts: Money,
    unknown: Money,
    /** In `net`, but not in profit: money held back or released, and ad invoices for spend that ad reports give. */
    reserves: Money,
    adInvoices: Money,
  }),
  missingCosts: z.array(z.object({ store: z.string(), sku: z.string().nullable(), units: z.number() })),
  gaps: z.array(z.object({ store: z.string(), marketplace: z.string().nullable(), of: Gap, days: z.array(Span) })),
  /** Each currency that was converted, by whose rates, and the first and last rate that was used. */
  rates: z.array(
    z.object({
      currency: z.string(),
      sources: z.array(z.enum(['ecb', 'peg', 'own'])),
      first: z.object({ day: Day, rate: z.string() }),
      last: z.object({ day: Day, rate: z.string() }),
    }),
  ),
  /** In their own currency, for want of a rate. They are in no other figure. */
  leftOut: z.array(z.object({ currency: z.string(), sales: Money, profit: Money })),
  warnings: z.array(ShownText),
});
export type Profit = z.input<typeof Profit>;

export const NewCost = z.object({
  sku: Sku,
  cost: decimal(/^\d{1,10}(\.\d{1,6})?$/).describe('of one unit, without tax that is claimed back'),
  currency: Currency.nullish().describe('by default, the one that the store sells in'),
  from: Day.nullish().describe('the first day on which it holds; without one, it holds from the start'),
});
export type NewCost = z.input<typeof NewCost>;

export const Cost = z.object({
  sku: z.string(),
  cost: z.string(),
  currency: z.string().nullable(),
  from: Day.nullable(),
});
export type Cost = z.infer<typeof Cost>;

/** From that day on, one `base` is worth `rate` of `quote`. */
const RateKey = z.object({
  base: Currency,
  quote: Currency,
  from: Day,
  store: Id.optional().describe('for all stores, if left out'),
});
export const NewRate = RateKey.extend({ rate: decimal(/^(?=.*[1-9])\d{1,7}(\.\d{1,12})?$/) });

export const Rates = z.object({
  ecb: z.object({ first: Day, last: Day, updatesDaily: z.boolean() }).nullable(),
  pegs: z.array(z.object({ base: z.string(), quote: z.string(), rate: z.string() })),
  own: z.array(
    z.object({ base: z.string(), quote: z.string(), rate: z.string(), from: Day, store: z.string().nullable() }),
  ),
});
export type Rates = z.infer<typeof Rates>;

const Upload = Id.describe('the id that `upload` gave');

export const historyOperations = {
  addToHistory: operation({
    method: 'POST',
    path: '/stores/:store/history',
    summary: 'Add a report to a store’s history',
    access: 'member',
    input: AddOptions.extend({ store: Id, upload: Upload }),
    output: AddedSource,
  }),
  listHistorySources: operation({
    method: 'GET',
    path: '/history/sources',
    summary: 'The files that history was made from, and the downloads that it refused, newest first',
    access: 'member',
    input: z.object({
      store: Id.optional(),
      before: Id.optional().describe('the last source of the page before'),
      limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
    }),
    output: z.array(HistorySource),
  }),
  removeHistorySource: operation({
    method: 'DELETE',
    path: '/history/sources/:id',
    summary: 'Take a file out of history. What it had replaced counts again',
    access: 'member',
    input: z.object({ id: Id }),
    output: HistorySource,
  }),
  getCoverage: operation({
    method: 'POST',
    path: '/history/coverage',
    summary: 'Which days history holds, and which it lacks, by store, marketplace and table',
    access: 'member',
    input: OfStores.extend({ period: PeriodText.optional() }),
    output: z.array(Coverage),
  }),
  queryHistory: operation({
    method: 'POST',
    path: '/history/query',
    summary:
      'Ask history in SQL. Its tables include orders, transactions, ads, stock and profit; SHOW TABLES lists all',
    access: 'member',
    input: Question,
    output: Answer,
  }),
  getProfit: operation({
    method: 'POST',
    path: '/history/profit',
    summary: 'Sales, refunds, fees, ads, costs and profit, by SKU, store or day',
    access: 'member',
    input: ProfitQuestion,
    output: Profit,
  }),
  listCosts: operation({
    method: 'GET',
    path: '/stores/:store/costs',
    summary: 'What each SKU costs the store, and since when',
    access: 'member',
    input: OfStore,
    output: z.array(Cost),
  }),
  setCosts: operation({
    method: 'PUT',
    path: '/stores/:store/costs',
    summary: 'Set costs. Each replaces the one of the same SKU and first day',
    access: 'member',
    input: OfStore.extend({ costs: z.array(NewCost.strict()).min(1).max(5000) }),
    output: z.array(Cost),
  }),
  removeCost: operation({
    method: 'DELETE',
    path: '/stores/:store/costs',
    summary: 'Remove one cost',
    access: 'member',
    input: OfStore.extend({ sku: Sku, from: Day.optional() }),
  }),
  importCosts: operation({
    method: 'POST',
    path: '/stores/:store/costs/import',
    summary: 'Set costs from a spreadsheet with the columns sku and cost, and optionally currency and from',
    access: 'member',
    input: ReadOptions.extend({ store: Id, upload: Upload }),
    output: z.object({ costs: z.array(Cost), warnings: z.array(ShownText) }),
  }),
  listRates: operation({
    method: 'GET',
    path: '/rates',
    summary: 'The exchange rates that totals use',
    access: 'member',
    output: Rates,
  }),
  setRate: operation({
    method: 'PUT',
    path: '/rates',
    summary: 'Set an exchange rate of your own',
    access: 'admin',
    input: NewRate,
    output: Rates,
  }),
  removeRate: operation({
    method: 'DELETE',
    path: '/rates',
    summary: 'Remove an exchange rate of your own',
    access: 'admin',
    input: RateKey,
    output: Rates,
  }),
  updateRates: operation({
    method: 'POST',
    path: '/rates/update',
    summary: 'Fetch the European Central Bank’s rates, now and from then on daily',
    access: 'admin',
    input: z.object({ daily: z.boolean().default(true).describe('false stops the daily fetch, and fetches nothing') }),
    output: Rates,
  }),
  importRates: operation({
    method: 'POST',
    path: '/rates/import',
    summary: 'Take the European Central Bank’s rates from its file, eurofxref-hist.zip',
    access: 'admin',
    input: z.object({ upload: Upload }),
    output: Rates,
  }),
};

export const historyRoutes = {
  exportProfit: streamRoute({
    method: 'GET',
    path: '/history/profit.xlsx',
    summary: 'Profit as a spreadsheet',
    access: 'member',
    input: ProfitQuestion.extend({ stores: z.string().max(50_000).optional().describe('slugs, joined by commas') }),
    carries: 'bytes',
  }),
};
