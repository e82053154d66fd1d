import type { TracedFile } from '../contract/business.ts';
import type { Cost, Span } from '../contract/history.ts';
import { shifted } from '../platform/dates.ts';
import { coveredDays } from './coverage.ts';
import type { SqlSession } from './duckdb.ts';
import type { Rate } from './rates.ts';
import type { Holding } from './sources.ts';
import { literal, type Statement, tempTable } from './sql.ts';
import { PROFIT_COLUMNS, SQL_TYPES } from './tables.ts';

export const PROFIT_INPUTS = ['orders', 'transactions', 'ads', 'ad_products'] as const;
export const FACTOR_TYPE = 'DECIMAL(28,18)';
/** Ads are invoiced at least monthly, after they have run. */
const INVOICE_LAG_DAYS = 31;

interface ProfitInputs {
  slug: string;
  parts: Holding[];
  costs: Cost[];
  rateOf(from: string, to: string, day: string): Rate | undefined;
}

/** Days of ads, together with those on which they may be invoiced. */
export function withInvoiceDays<S extends Span>(span: S): S {
  return { ...span, end: shifted(span.end, INVOICE_LAG_DAYS) };
}

const isIn = (spans: string): string =>
  `EXISTS (FROM ${spans} AS span WHERE span.marketplace = own.marketplace AND own.day BETWEEN span.start AND span."end")`;

/**
 * Transactions say what was really paid, so they count wherever there are any. An order stands in only on a day that
 * they do not cover, and only until its own transaction comes. Ad reports likewise take the place of ad invoices.
 * A pending order has no price yet, and its cost alone would look like a loss. A sale with no quantity has no known cost.
 */
const LINES = `
  SELECT source, marketplace, currency, day AS first_day, day, sku,
    if(kind = 'order', description, NULL) AS description,
    if(kind = 'order', units, 0) AS units, if(kind = 'refund', abs(units), 0) AS units_refunded,
    (kind = 'order' AND sales > 0 AND units IS NULL)::INT AS uncounted,
    if(kind = 'refund', 0, sales) AS sales, if(kind = 'refund', -sales, 0) AS refunds, -fees AS fees,
    if(is_reported, 0, -ads) AS ads, if(is_reported, -ads, 0) AS ad_invoices, other, tax, total AS net
  FROM (SELECT *, ${isIn('advertised')} AS is_reported FROM transactions AS own)
  WHERE kind IN ('order', 'refund', 'other')
  UNION ALL BY NAME
  SELECT source, marketplace, currency, day AS first_day, day, if(kind = 'payout', total, 0) AS payouts,
    if(kind = 'reserve', total, 0) AS reserves, if(kind = 'reserve', total, 0) AS net,
    if(kind IN ('payout', 'reserve'), 0, total) AS unknown
  FROM transactions WHERE kind NOT IN ('order', 'refund', 'other')
  UNION ALL BY NAME
  SELECT source, marketplace, currency, day AS first_day, day, sku, units, (units IS NULL)::INT AS uncounted,
    net_sales AS sales FROM orders AS own
  WHERE net_sales IS NOT NULL AND NOT ${isIn('settled')}
    AND NOT EXISTS (FROM transactions WHERE order_id = own.order_id AND kind = 'order')
  UNION ALL BY NAME
  SELECT source, marketplace, currency, first_day, day, spend AS ads, spend AS ad_spend, sales AS ad_sales FROM ads
  UNION ALL BY NAME
  SELECT source, marketplace, currency, first_day, day, if(sign = 1, sku, NULL) AS sku, true AS only_allocates,
    sign * spend AS ads, sign * spend AS ad_spend, sign * sales AS ad_sales
  FROM ad_products, (VALUES (1), (-1)) AS signs (sign) WHERE sku IS NOT NULL`;

const SUMMED =
  'units uncounted units_refunded sales refunds fees ads ad_spend ad_sales other tax net payouts reserves ad_invoices unknown';

/** The tables that `LINES` needs beside the store's own. */
function coveredTables(parts: Holding[]): Statement[] {
  const marketplaces = [...new Set(parts.flatMap((part) => part.marketplaces))];
  const spansOf = (table: 'transactions' | 'ads'): (Span & { marketplace: string })[] =>
    marketplaces.flatMap((marketplace) =>
      coveredDays(parts, marketplace, table).map((span) => ({ marketplace, ...span })),
    );
  const spanColumns = { marketplace: 'text', start: 'day', end: 'day' };
  return [
    tempTable('settled', spanColumns, spansOf('transactions')),
    tempTable('advertised', spanColumns, spansOf('ads').map(withInvoiceDays)),
  ];
}

/** The same lines as a store's profit is made of, added up by their source. The session is as for `dailyProfit`. */
export async function sumsBySource(
  session: SqlSession,
  parts: Holding[],
  period: Span,
  sku: string | undefined,
): Promise<Omit<TracedFile, 'store' | 'name' | 'kind'>[]> {
  await session.run(...coveredTables(parts));
  const sums = ['sales', 'refunds', 'fees', 'ads'].map((name) => `nullif(sum(${name}), 0)::DOUBLE AS ${name}`);
  return session.rows(
    `SELECT source, currency, count(*)::INT AS rows, {start: min(first_day), "end": max(day)} AS days, ${sums.join()}
     FROM (${LINES}) WHERE first_day >= $start::DATE AND day <= $end::DATE AND ${sku ? 'sku = $sku' : 'only_allocates IS NULL'}
     GROUP BY source, currency ORDER BY max(day) DESC, sum(sales) DESC, source`,
    { ...period, ...(sku && { sku }) },
  );
}

/** Gives the query for a store's `profit` table. The session has the store's `PROFIT_INPUTS` as views. */
export async function dailyProfit(session: SqlSession, inputs: ProfitInputs): Promise<string> {
  const { slug, parts, costs } = inputs;
  const dated = costs.map((cost) => ({ ...cost, from: cost.from ?? '1000-01-01' }));
  const sums = SUMMED.split(' ').map((name) => `coalesce(sum("${name}"), 0) AS "${name}"`);
  await session.run(
    ...coveredTables(parts),
    tempTable('costs', { sku: 'text', cost: 'fineMoney', currency: 'text', from: 'day' }, dated),
    `CREATE TEMP TABLE days AS SELECT sums.*, costs.cost AS unit_cost, costs.currency AS cost_currency FROM (
       SELECT marketplace, currency, first_day, day, sku, max(description) AS description, ${sums.join()}
       FROM (${LINES}) GROUP BY ALL
     ) AS sums ASOF LEFT JOIN costs ON costs.sku = sums.sku AND sums.day >= costs."from"`,
  );
  const foreign = await session.rows<{ base: string; quote: string; day: string }>(
    'SELECT DISTINCT cost_currency AS base, currency AS quote, day FROM days WHERE cost_currency != currency AND units != 0',
  );
  const factors = foreign.map((each) => ({
    ...each,
    factor: inputs.rateOf(each.base, each.quote, each.day)?.factor.toFixed(18) ?? null,
  }));
  await session.run(tempTable('factors', { base: 'text', quote: 'text', day: 'day', factor: FACTOR_TYPE }, factors));
  const computed: Record<string, string> = {
    store: literal(slug),
    title: 'coalesce(title, description)',
    units_without_cost: 'if(known_cost IS NULL, units, 0) + uncounted',
    cost: 'coalesce(known_cost, 0)',
    profit: 'sales - refunds - fees - ads + other - coalesce(known_cost, 0)',
  };
  const columns = Object.entries(PROFIT_COLUMNS).map(
    ([name, type]) => `(${computed[name] ?? `"${name}"`})::${SQL_TYPES[type]} AS "${name}"`,
  );
  return `SELECT ${columns.join()} FROM (
      SELECT days.*, title, (units::BIGINT * unit_cost * if(cost_currency = currency, 1, factor))::DECIMAL(18,6) AS known_cost
      FROM days
      LEFT JOIN factors ON base = cost_currency AND quote = currency AND factors.day = days.day
      LEFT JOIN (SELECT sku, arg_max(title, day) AS title FROM orders GROUP BY sku) USING (sku)
    ) ORDER BY day`;
}
