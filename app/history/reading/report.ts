import type { Records } from '../../analysis/records.ts';
import { Source } from '../../analysis/source.ts';
import { AppError, textOf } from '../../contract/errors.ts';
import type { AddOptions, HistoryKind, Span } from '../../contract/history.ts';
import type { Text } from '../../contract/text.ts';
import { dayOf, shifted } from '../../platform/dates.ts';
import { soleDayOf } from '../../tables/dates.ts';
import { type EncodedPart, encodeTables, type Fidelities } from '../encoding.ts';
import { SETTLEMENT_FIDELITY } from '../merging.ts';
import { say } from '../messages.ts';
import { spanText } from '../profit-warnings.ts';
import { extentOf, overlap } from '../spans.ts';
import type { NewTables } from '../tables.ts';
import { adReportRows, bulkRows } from './ads.ts';
import { instantOf } from './cells.ts';
import { orderRows } from './orders.ts';
import { Places, type Whereabouts } from './places.ts';
import { stockRows } from './stock.ts';
import { settlementRows, transactionRows } from './transactions.ts';

export interface ReportJob extends Whereabouts {
  name: string;
  content: Buffer;
  options: Omit<AddOptions, 'marketplace' | 'period'>;
  period?: Span | undefined;
  onlyIfKnown: boolean;
  fetchedAt: number | null;
  now: number;
}

export interface ReadReport {
  kind: HistoryKind;
  parts: EncodedPart[];
  period: Span | null;
  /** Where it has no rows: the marketplace of which it says so. */
  marketplace: string | undefined;
  /** For orders, without those that are no sale. */
  rowCount: number;
  /** Some of its orders, by which another store's file is told. */
  orders: { order_id: string; day: string; sku: string | null }[];
  warnings: Text[];
}

/** `kind` is null for a file that is no report. */
export type Reading = ReadReport | { kind: HistoryKind | null; problem: Text };

type Layout = 'bulk' | 'ads' | 'settlement' | 'transactions' | 'orders' | 'stock';
const KINDS: Record<Layout, HistoryKind> = {
  bulk: 'ads',
  ads: 'ads',
  settlement: 'transactions',
  transactions: 'transactions',
  orders: 'orders',
  stock: 'stock',
};
const SAMPLED_ORDERS = 2000;
const REPORT_FIDELITY = 3;

function layoutOf(records: Records): Layout | undefined {
  if (records.has('entity')) return records.has('spend') ? 'bulk' : undefined;
  if (records.has('spend') && records.hasAny('campaign', 'campaignId')) return 'ads';
  if (records.has('statedTotal', 'amount')) return 'settlement';
  if (records.has('type', 'total', 'date')) return 'transactions';
  if (records.has('date') && records.hasAny('order', 'item') && records.hasAny('revenue', 'unitPrice')) return 'orders';
  const isListing = records.report && records.has('price', 'units') && !records.hasAny('order', 'date');
  return records.hasAny('sku', 'partnerSku') && (records.has('available') || isListing) ? 'stock' : undefined;
}

/** A snapshot is of the day of its download. An added one may have the day in its name. */
function dayInName(name: string): string | undefined {
  return soleDayOf(/\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}|(?<!\d)20\d{6}(?!\d)/.exec(name)?.[0] ?? '');
}

function tablesOf(
  layout: Layout,
  source: Source,
  places: Places,
  job: ReportJob,
  period: Span | null,
): { tables: NewTables; fidelities?: Fidelities } {
  const fetchedOn = job.fetchedAt === null ? undefined : dayOf(job.fetchedAt);
  switch (layout) {
    case 'bulk':
      return { tables: bulkRows(source, places, period, fetchedOn) };
    case 'ads':
      return adReportRows(source, places, period);
    case 'settlement': {
      const transactions = settlementRows(source, places, period?.end);
      return { tables: { transactions }, fidelities: { transactions: SETTLEMENT_FIDELITY } };
    }
    case 'transactions': {
      const transactions = transactionRows(source, places, job.options.types ?? {});
      return { tables: { transactions }, fidelities: { transactions: REPORT_FIDELITY } };
    }
    case 'orders':
      return { tables: { orders: orderRows(source.records, places) } };
    case 'stock': {
      const seenOn = job.period?.end ?? fetchedOn ?? dayInName(job.name) ?? dayOf(job.now);
      return { tables: { stock: stockRows(source.records, places, seenOn) } };
    }
  }
}

/** A report by last update holds a few old orders that have changed, and is whole only from its first update on. */
function wholeDays({ orders = [] }: NewTables, period: Span): Span {
  const first = orders.reduce((least, { updated }) => (updated && updated < least ? updated : least), '9').slice(0, 10);
  const isByUpdate = first <= period.end && first > shifted(period.start, 7);
  return isByUpdate ? { start: first, end: period.end } : period;
}

/** A settlement ends at some hour of its last day, and the next one has the rest of that day. */
function settledDays(records: Records, period: Span): Span {
  const ends = records.rows.flatMap((row) => instantOf(records, row, 'settlementEnd') ?? []).sort();
  const isCut = (ends.at(-1)?.slice(11, 16) ?? '23:59') < '23:59' && period.start < period.end;
  return isCut ? { ...period, end: shifted(period.end, -1) } : period;
}

async function read(layout: Layout, source: Source, job: ReportJob): Promise<ReadReport> {
  const places = new Places(source, job);
  const stated = source.period();
  const given = job.period ?? (stated && { start: stated.start, end: stated.end });
  const { tables, fidelities } = tablesOf(layout, source, places, job, given);
  const parts = await encodeTables(tables, undefined, fidelities);
  const days = extentOf(parts.flatMap(({ table, days }) => (table === 'ad_settings' ? [] : (days ?? []))));
  const nearly = days && { start: shifted(days.start, -1), end: shifted(days.end, 1) };
  if (job.period && job.fetchedAt === null && nearly && !overlap(job.period, nearly))
    throw new AppError(
      'invalid',
      say.otherPeriod({ name: job.name, found: spanText(days), given: spanText(job.period) }),
    );
  let period = given ?? days;
  if (given && !job.period && stated?.source === 'rows') period = wholeDays(tables, given);
  if (given && layout === 'settlement') period = settledDays(source.records, given);

  const withOrders = [...(tables.orders ?? []), ...(tables.transactions ?? [])].filter(({ order_id }) => order_id);
  const step = Math.ceil(withOrders.length / SAMPLED_ORDERS);
  const unsold = tables.orders?.filter(({ cancelled, unpaid }) => cancelled || unpaid).length ?? 0;
  const figures = parts.filter(({ table }) => table !== 'ad_settings').map(({ rows }) => rows);
  return {
    kind: KINDS[layout],
    parts,
    period,
    marketplace: !days && period ? places.usual().marketplace : undefined,
    rowCount: (layout === 'bulk' ? figures.reduce((a, b) => a + b) : Math.max(...figures)) - unsold,
    orders: withOrders.flatMap(({ order_id, day, sku }, at) =>
      at % step ? [] : { order_id: order_id!, day, sku: sku || null },
    ),
    warnings: [...source.warnings, ...places.warnings, ...(days || period ? [] : [say.noRows({ name: job.name })])],
  };
}

/** Only the columns that history has leave this process, so a buyer's name or address goes no further. */
export async function readReport(job: ReportJob): Promise<Reading> {
  let kind: HistoryKind | null = null;
  try {
    const source = await Source.of(job.name, job.content, job.options);
    const { records } = source;
    const layout = job.onlyIfKnown && !records.report ? undefined : layoutOf(records);
    if (!layout) {
      const hasTotals = records.has('revenue') && !records.has('order');
      return { kind, problem: (hasTotals ? say.onlyTotals : say.notAReport)({ name: job.name }) };
    }
    kind = KINDS[layout];
    return await read(layout, source, job);
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    return { kind, problem: textOf(error) };
  }
}
