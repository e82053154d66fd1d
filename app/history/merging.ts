import type { HistoryTable, Span } from '../contract/history.ts';
import { groupBy } from '../platform/group-by.ts';
import type { SqlSession } from './duckdb.ts';
import type { PartOfSource, Sources } from './sources.ts';
import { countingSums, united } from './spans.ts';
import { literal, namesOf, noRows, parquet, tempTable } from './sql.ts';
import { COLUMNS, type Columns, SQL_TYPES } from './tables.ts';

const key = (...columns: string[]): string =>
  `hash(concat_ws(chr(31), ${columns.map((column) => `coalesce((${column})::VARCHAR, '')`).join()}))`;

/** Some reports name a campaign and some number it, so either makes two rows the same campaign's. */
const CAMPAIGN_DAY = ['coalesce(campaign, campaign_id)', 'coalesce(campaign_id, campaign)'].map((campaign) =>
  key('marketplace', 'first_day', 'day', campaign),
);
const IMPRESSIONS_BEYOND_CHANCE = 1000;
const FIDELITY = 'rank[1]';
export const SETTLEMENT_FIDELITY = 4;

/** Rows that share a key come from one source: that of the highest rank. */
const KEYS: Record<HistoryTable, string[]> = {
  orders: [key('currency', 'order_id')],
  // Two marketplaces of one currency may each charge a fee at the same time. A row that names no marketplace is
  // placed by the rest of its file, so an equal amount also makes two rows the same.
  transactions: ['marketplace', 'total'].map((likeness) =>
    key(
      likeness,
      FIDELITY,
      'currency',
      'coalesce("at", day::VARCHAR)',
      'kind',
      'order_id',
      'sku',
      `if(${FIDELITY} = '${SETTLEMENT_FIDELITY}', settlement_id, '')`,
    ),
  ),
  ads: CAMPAIGN_DAY,
  ad_targets: CAMPAIGN_DAY,
  ad_search_terms: CAMPAIGN_DAY,
  ad_products: CAMPAIGN_DAY,
  ad_settings: [key('marketplace', 'day', 'entity', 'id')],
  stock: [key('marketplace', 'day', 'sku')],
};

/**
 * An order's own state says more than its file's rank. Where the marketplace does not date its changes, an order goes
 * from unpaid to sold to cancelled, and never back.
 */
const ORDER_RANK = `concat_ws(' ',
  coalesce(max(updated) OVER own, CASE WHEN bool_or(cancelled) OVER own THEN '9' WHEN bool_or(unpaid) OVER own THEN '0' ELSE '1' END),
  lpad((count(*) FILTER (cancelled) OVER own)::VARCHAR, 4, '0'),
  bool_or(sales IS NOT NULL) OVER own, bool_or(sku IS NOT NULL) OVER own, rank)`;

/** A listing that shows no quantity says less than a stock report of the same day. */
const STOCK_RANK = "concat(available IS NOT NULL, ' ', rank)";

/**
 * A settlement, a transaction report and an API word the same money differently, and date it in different zones.
 * A row gives way to the same one in a report of higher fidelity.
 */
const IN_NO_BETTER_REPORT = `
  NOT EXISTS (FROM survivors AS other WHERE other.order_id = own.order_id AND other.kind = own.kind
    AND other.sku IS NOT DISTINCT FROM own.sku AND other.rank[1] > own.rank[1] AND abs(other.day - own.day) <= 1)
  AND NOT EXISTS (FROM survivors AS other WHERE other.order_id IS NULL AND own.order_id IS NULL
    AND other.currency = own.currency AND other.total = own.total AND other.rank[1] > own.rank[1]
    AND coalesce(other."at"[:19] = own."at"[:19], other.day = own.day))
  AND NOT EXISTS (
    FROM (SELECT settlement_id, min(day) - 1 AS first_day, max(day) + 1 AS last_day FROM survivors
      WHERE ${FIDELITY} = '${SETTLEMENT_FIDELITY}' GROUP BY ALL) AS settled
    WHERE settled.settlement_id = own.settlement_id AND own.day BETWEEN first_day AND last_day
      AND own.rank[1] < '${SETTLEMENT_FIDELITY}' AND own.kind != 'payout')`;

function keptColumns(table: HistoryTable): Columns {
  return { ...COLUMNS[table], file_row: 'count', source: 'text', rank: 'text' };
}

async function loadParts(
  session: SqlSession,
  sources: Sources,
  table: HistoryTable,
  parts: PartOfSource[],
): Promise<void> {
  await session.run(`CREATE TEMP TABLE arrived AS ${noRows(keptColumns(table))}`);
  for (const part of parts) {
    const { columns, chunks } = await sources.rowsOf(part);
    const cells = Object.entries<Columns[string]>({ ...COLUMNS[table], file_row: 'count' }).map(([name, type]) =>
      columns.includes(name) ? `cells[${columns.indexOf(name) + 1}]::${SQL_TYPES[type]}` : 'NULL',
    );
    const sql = `INSERT INTO arrived SELECT ${cells.join()}, $source, $rank
      FROM (SELECT unnest(from_json($rows, '[["VARCHAR"]]')) AS cells)`;
    // The source's number settles a tie between two fetches of the same bytes.
    const rank = `${part.rank} ${String(part.source.seq).padStart(10, '0')}`;
    for (const chunk of chunks)
      await session.run({ sql, params: { source: part.source.id, rank, rows: String(chunk) } });
  }
}

/** Makes the table `counting_sums`, of the campaigns' sums over many days that overlap nothing better. */
async function settleSums(session: SqlSession): Promise<string> {
  const campaign = "concat(marketplace, ' ', coalesce(campaign, campaign_id))";
  const spans = await session.rows<Span & { campaign: string; rank: string }>(
    `SELECT DISTINCT ${campaign} AS campaign, first_day AS start, day AS "end", rank FROM survivors
     WHERE ${campaign} IN (SELECT ${campaign} FROM survivors WHERE first_day < day)`,
  );
  const kept = [...groupBy(spans, ({ campaign }) => campaign).values()].flatMap((own) =>
    countingSums(
      own.filter(({ start, end }) => start < end),
      united(own.filter(({ start, end }) => start === end)),
    ),
  );
  await session.run(tempTable('counting_sums', { campaign: 'text', start: 'day', end: 'day', rank: 'text' }, kept));
  return `first_day = day OR (${campaign}, first_day, day) IN (SELECT (campaign, start, "end") FROM counting_sums)`;
}

/**
 * A report without ids shows a renamed campaign as another. Two names are one campaign's if different reports give them
 * the same figures on most of the days that both have, and on too many for chance. The later report then counts.
 */
async function settleRenames(session: SqlSession, survivors: string): Promise<string> {
  await session.run(`CREATE TEMP TABLE former_names AS
    WITH days AS MATERIALIZED (
      SELECT marketplace, first_day, day, campaign, rank, bool_or(campaign_id IS NULL) AS lacks_id,
        sum(impressions) AS impressions, sum(clicks) AS clicks, sum(spend) AS spend
      FROM ${survivors} GROUP BY ALL
    ), alike AS (
      SELECT marketplace, earlier.campaign AS former, later.campaign AS present, count(*) AS equal_days
      FROM days AS earlier JOIN days AS later USING (marketplace, first_day, day, impressions, clicks, spend)
      WHERE earlier.rank < later.rank AND (earlier.lacks_id OR later.lacks_id) AND impressions > 0 AND spend > 0
      GROUP BY ALL HAVING count(*) > 1 OR sum(impressions) >= ${IMPRESSIONS_BEYOND_CHANCE}
    )
    SELECT earlier.marketplace, former, earlier.first_day, earlier.day FROM alike
    JOIN days AS earlier ON earlier.marketplace = alike.marketplace AND earlier.campaign = former
    JOIN days AS later ON later.marketplace = alike.marketplace AND later.campaign = present
      AND later.first_day = earlier.first_day AND later.day = earlier.day AND earlier.rank < later.rank
    QUALIFY equal_days * 2 >= count(*) FILTER (earlier.spend > 0) OVER (PARTITION BY alike.marketplace, former, present)`);
  return `NOT EXISTS (FROM former_names AS named WHERE named.marketplace = own.marketplace AND former = own.campaign
    AND named.first_day = own.first_day AND named.day = own.day)`;
}

interface Merge {
  table: HistoryTable;
  slug: string;
  /** The file that holds the result for the earlier parts. */
  base: string | undefined;
  added: PartOfSource[];
  all: PartOfSource[];
}

/**
 * Gives the query for a store's table with some more parts in it. Rows that others replaced are dropped. Those that
 * may count again, or that must go on outranking others as a cancelled order does, are kept with `counts` false.
 */
export async function merged(session: SqlSession, sources: Sources, merge: Merge): Promise<string> {
  const { table, slug, base, added, all } = merge;
  await loadParts(session, sources, table, added);
  const columns = namesOf(keptColumns(table));
  const fresh =
    table === 'orders'
      ? `SELECT * REPLACE (${ORDER_RANK} AS rank) FROM arrived WINDOW own AS (PARTITION BY source, currency, order_id)`
      : table === 'stock'
        ? `SELECT * REPLACE (${STOCK_RANK} AS rank) FROM arrived`
        : 'FROM arrived';
  const both = base ? `SELECT ${columns} FROM ${parquet([base])} UNION ALL (${fresh})` : fresh;
  const keyed = `(SELECT *, ${KEYS[table].map((each, at) => `${each} AS key${at}`).join()} FROM (${both}))`;
  const outranked = KEYS[table].map(
    (each, at) => `ANTI JOIN (
      SELECT key${at}, max(rank) AS best FROM ${keyed} WHERE key${at} IN (SELECT ${each} FROM arrived) GROUP BY ALL
    ) AS top${at} ON top${at}.key${at} = own.key${at} AND top${at}.best > own.rank`,
  );
  let survivors = `(SELECT ${columns} FROM ${keyed} AS own ${outranked.join(' ')})`;

  const hasSums = all.some(({ isSum }) => isSum);
  const hasSeveralForms = table === 'transactions' && new Set(all.map(({ fidelity }) => fidelity)).size > 1;
  let counts = table === 'orders' ? 'cancelled IS NOT TRUE AND unpaid IS NOT TRUE' : 'true';
  if (hasSums || hasSeveralForms) {
    await session.run(`CREATE TEMP TABLE survivors AS ${survivors}`);
    survivors = 'survivors';
    counts = hasSums ? await settleSums(session) : IN_NO_BETTER_REPORT;
  }
  const mayBeRenamed = KEYS[table] === CAMPAIGN_DAY && all.length > 1;
  if (mayBeRenamed && (await session.rows(`SELECT 1 FROM (${both}) WHERE campaign_id IS NULL LIMIT 1`)).length)
    counts = `(${counts}) AND ${await settleRenames(session, survivors)}`;
  return `SELECT ${literal(slug)} AS store, *, (${counts}) AS counts FROM ${survivors} AS own`;
}
