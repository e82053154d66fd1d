import type { Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { groupBy } from '../platform/group-by.ts';
import { FACTOR_TYPE } from './daily-profit.ts';
import type { SqlSession } from './duckdb.ts';
import type { Rate, Rates } from './rates.ts';
import { literal, tempTable } from './sql.ts';

/** Amounts have 6 decimals and exchange rates 18, so their products are exact in this many. */
const SCALE = 24;
const FIGURES = [
  ...(['units', 'units_refunded', 'units_without_cost', 'sales', 'refunds', 'fees', 'ads', 'ad_sales'] as const),
  ...(['cost', 'other', 'profit', 'tax', 'unknown', 'net', 'payouts', 'reserves', 'ad_invoices', 'ad_spend'] as const),
];
export type Figure = (typeof FIGURES)[number];
/** By the number of decimal places: the last place's value. */
const UNITS = Array.from({ length: 5 }, (_, places) => 10n ** BigInt(SCALE - places));

/** Exact sums in one currency. Lines that have no exchange rate are not in them. */
export class ProfitSums {
  /** In the order of `FIGURES`, times ten to the `SCALE`. Empty while no line had a rate. */
  private values: bigint[] = [];
  lacksRate = false;

  static of(parts: Iterable<ProfitSums>): ProfitSums {
    const total = new ProfitSums();
    for (const { values, lacksRate } of parts) {
      total.lacksRate ||= lacksRate;
      if (!total.values.length) total.values = [...values];
      else for (let at = 0; at < values.length; at++) total.values[at]! += values[at]!;
    }
    return total;
  }

  /** From DuckDB's text for each figure, joined by spaces. */
  static parse({ figures, lacks_rate }: { figures: string; lacks_rate: boolean }): ProfitSums {
    const sums = new ProfitSums();
    sums.lacksRate = lacks_rate;
    sums.values = figures ? figures.split(' ').map((text) => (text === '0' ? 0n : BigInt(text.replace('.', '')))) : [];
    return sums;
  }

  get isAllLeftOut(): boolean {
    return this.lacksRate && !this.values.length;
  }

  /** Half away from zero. */
  rounded(name: Figure, places: number): string {
    const value = this.values[FIGURES.indexOf(name)] ?? 0n;
    const unit = UNITS[places]!;
    const whole = value && ((value < 0n ? -value : value) + unit / 2n) / unit;
    const digits = String(whole).padStart(places + 1, '0');
    const sign = whole && value < 0n ? '-' : '';
    return places ? `${sign}${digits.slice(0, -places)}.${digits.slice(-places)}` : sign + digits;
  }

  toNumber(name: Figure): number {
    return Number(this.rounded(name, 4));
  }
}

export interface StoreSums {
  skus: { sku: string | null; title: string | null; sums: ProfitSums }[];
  days: Map<string, ProfitSums>;
  rates: { currency: string; day: string; rate: Rate }[];
  /** In their own currency, for want of a rate. */
  leftOut: { currency: string; sales: string; profit: string }[];
  /** Sums of ads that reach outside the period. */
  straddling: (Span & { store: string; currency: string; ads: string })[];
}

/** Lines are added up for each rate first, since a product of exact decimals is slow. */
function sumsBy(key: 'sku' | 'day'): string {
  const converted = FIGURES.map((name) => {
    const factor = name.startsWith('units') ? 'sign(factor)' : 'factor';
    const total = `sum("${name}" * ${factor})`;
    return `if(${total} = 0, '0', ${total}::DECIMAL(38,${SCALE})::VARCHAR)`;
  });
  return `SELECT store, ${key}, max(title) AS title, bool_or(factor IS NULL) AS lacks_rate, concat_ws(' ', ${converted.join()}) AS figures
    FROM (
      SELECT store, ${key}, factor, max(${key === 'sku' ? 'title' : "''"}) AS title, ${FIGURES.map((name) => `sum("${name}") AS "${name}"`).join()}
      FROM rated GROUP BY ALL
    ) GROUP BY ALL ORDER BY store, ${key}`;
}

/** Makes the table `factors`, for each store's days in other currencies. */
async function addFactors(session: SqlSession, stores: Store[], wanted: string, rates: Rates) {
  const ids = new Map(stores.map(({ slug, id }) => [slug, rates.hasOwn(id) ? id : undefined]));
  const needed = await session.rows<{ store: string; currency: string; day: string }>(
    'SELECT DISTINCT store, currency, day FROM lines WHERE is_within AND currency != $wanted',
    { wanted },
  );
  const used = [
    ...groupBy(needed, ({ store, currency, day }) => `${ids.get(store)} ${currency} ${day}`).values(),
  ].flatMap((own) => {
    const [{ store, currency, day }] = own;
    const rate = rates.between(currency, wanted, day, ids.get(store));
    const factor = rate?.factor.toFixed(18);
    return rate ? own.map((each) => ({ ...each, rate, factor })) : [];
  });
  const factors = used.map(({ store, currency, day, factor }) => ({ store, currency, day, factor }));
  await session.run(
    tempTable('factors', { store: 'text', currency: 'text', day: 'day', factor: FACTOR_TYPE }, factors),
  );
  return used;
}

/** Each store's profit for a period, each day at its own exchange rate. The session has their `profit` as a view. */
export async function sumsOfStores(
  session: SqlSession,
  stores: Store[],
  { start, end, currency, sku }: Span & { currency: string; sku: string | undefined },
  rates: Rates,
): Promise<StoreSums[]> {
  await session.run({
    sql: `CREATE TEMP TABLE lines AS SELECT *, first_day >= $start::DATE AND day <= $end::DATE AS is_within FROM profit
      WHERE day >= $start::DATE AND first_day <= $end::DATE ${sku ? 'AND sku = $sku' : ''}`,
    params: { start, end, ...(sku && { sku }) },
  });
  const used = groupBy(await addFactors(session, stores, currency, rates), ({ store }) => store);
  await session.run(`CREATE TEMP VIEW rated AS SELECT lines.*, if(currency = ${literal(currency)}, 1, factor) AS factor
    FROM lines LEFT JOIN factors USING (store, currency, day) WHERE is_within`);
  const byStore = async <Row>(sql: string) =>
    groupBy(await session.rows<Row & { store: string }>(sql), ({ store }) => store);
  type Summed = Parameters<typeof ProfitSums.parse>[0];
  const skus = await byStore<Summed & { sku: string | null; title: string | null }>(sumsBy('sku'));
  const days = await byStore<Summed & { day: string }>(sumsBy('day'));
  const leftOut = await byStore<StoreSums['leftOut'][number]>(
    'SELECT store, currency, sum(sales) AS sales, sum(profit) AS profit FROM rated WHERE factor IS NULL GROUP BY ALL',
  );
  const straddling = await byStore<StoreSums['straddling'][number]>(
    `SELECT store, currency, first_day AS start, day AS "end", sum(ads) AS ads FROM lines WHERE NOT is_within
     GROUP BY ALL HAVING sum(ads) != 0 ORDER BY ALL`,
  );
  return stores.map(({ slug }) => ({
    skus: skus.get(slug)?.map((row) => ({ sku: row.sku, title: row.title, sums: ProfitSums.parse(row) })) ?? [],
    days: new Map(days.get(slug)?.map((row) => [row.day, ProfitSums.parse(row)])),
    rates: used.get(slug) ?? [],
    leftOut: leftOut.get(slug) ?? [],
    straddling: straddling.get(slug) ?? [],
  }));
}
