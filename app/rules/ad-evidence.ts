import { ARRIVING_DAYS, MAX_SHARE_ARRIVING } from '../analysis/ads/latest-days.ts';
import type { AdLine } from '../analysis/ads/lines.ts';
import { shifted } from '../platform/dates.ts';
import { DAYS_READ, type Evidence, placeKey, type Place, Unchecked } from './evidence.ts';
import { say } from './messages.ts';
import { total } from './templates/template.ts';

/** An item of the ad account, as it was last seen. */
export interface AdItem extends Record<'entity' | 'id' | 'campaignId' | 'campaign' | 'adGroupId' | 'adGroup', string> {
  text: string;
  matchType: string;
  isStopped: boolean;
  /** Its bid or its budget. */
  amount: number | null;
  started: string;
  /** The first day on which its present amount was seen, where it had another before. */
  changedOn: string | null;
}

type Figures = Pick<AdLine, 'clicks' | 'spend' | 'sales' | 'orders'>;

/** A target's or a search term's figures of the days that count. The ids are empty where its report has only names. */
export interface ReportedLine
  extends Figures,
    Pick<AdItem, 'id' | 'campaignId' | 'campaign' | 'adGroupId' | 'adGroup'> {
  text: string;
  matchType: string;
  /** On any day, the latest among them. */
  hasSold: boolean;
  firstDay: string | null;
  lastDay: string | null;
}

export interface CampaignDay extends Figures, Pick<AdItem, 'campaignId' | 'campaign'> {
  day: string;
  isSettled: boolean;
}

const EVIDENCE_DAYS = 30;
/** Where so many expected orders are missing, the report lacks its sales: chance does not explain it. */
const ORDERS_MISSED = 15;
/** Orders for a click, where the account's own are not known. */
const LOW_CONVERSION = 0.02;

/** A negative that has been taken away still counts, since somebody did not want it. */
const SETTINGS = `
  WITH chosen AS (
    SELECT store, marketplace, coalesce(max(day) FILTER (WHERE day <= $today::DATE), min(day)) AS last_day
    FROM ad_settings WHERE day >= $today::DATE - ${DAYS_READ + 10} GROUP BY ALL
  ), seen AS (
    SELECT *, coalesce(bid, budget) AS amount, lag(coalesce(bid, budget)) OVER item AS earlier,
      lead(day) OVER item IS NULL AS is_last
    FROM ad_settings JOIN chosen USING (store, marketplace)
    WHERE day BETWEEN $today::DATE - ${DAYS_READ + 10} AND last_day
    WINDOW item AS (PARTITION BY store, marketplace, entity, id ORDER BY day)
  )
  SELECT store, marketplace, entity, id, campaign_id AS campaignId, coalesce(campaign, '') AS campaign,
    coalesce(ad_group_id, '') AS adGroupId, coalesce(ad_group, '') AS adGroup, coalesce(text, '') AS text,
    coalesce(match_type, '') AS matchType, amount, coalesce(start_day::TEXT, '') AS started,
    entity NOT LIKE 'negative%' AND state IS DISTINCT FROM 'enabled' AS isStopped,
    max(day) FILTER (WHERE amount != earlier) OVER (PARTITION BY store, marketplace, entity, id) AS changedOn
  FROM seen QUALIFY day = last_day OR is_last AND entity LIKE 'negative%' ORDER BY entity, id`;

/**
 * A day counts if it was fetched once its sales had arrived. A report that sums many days counts if the days whose
 * sales had not arrived are a small part of it, as in an audit.
 */
function reported(table: string): string {
  const lastSettled = `least($today::DATE, fetched_on) - ${ARRIVING_DAYS + 1}`;
  return `(
    SELECT ${table}.*, day - (${lastSettled}) <= if(first_day = day, 0, (day - first_day + 1) * ${MAX_SHARE_ARRIVING}) AS is_settled
    FROM ${table} JOIN (SELECT id AS source, coalesce(fetched_at, added_at)::DATE AS fetched_on FROM sources) USING (source)
    WHERE day BETWEEN $today::DATE - ${EVIDENCE_DAYS + ARRIVING_DAYS} AND $today::DATE - if(first_day = day, 1, 0))`;
}

function linesQuery(table: string, columns: string, counts: string, joins = ''): string {
  const sums = ['clicks', 'spend', 'sales', 'orders'].map(
    (name) => `coalesce(sum(${name}) FILTER (WHERE ${counts}), 0) AS ${name}`,
  );
  return `
    SELECT r.store, r.marketplace, coalesce(campaign_id, '') AS campaignId, coalesce(campaign, '') AS campaign,
      coalesce(ad_group_id, '') AS adGroupId, coalesce(ad_group, '') AS adGroup, ${columns}, ${sums.join()},
      coalesce(sum(orders) > 0 OR sum(sales) > 0, false) AS hasSold,
      min(first_day) FILTER (WHERE ${counts}) AS firstDay, max(day) FILTER (WHERE ${counts}) AS lastDay
    FROM ${reported(table)} AS r ${joins} GROUP BY ALL ORDER BY ALL`;
}

const TARGETS = linesQuery(
  'ad_targets',
  "coalesce(target_id, '') AS id, coalesce(target, '') AS text, coalesce(match_type, '') AS matchType",
  'is_settled AND first_day >= coalesce(greatest(by_id.since, by_name.since)::DATE, first_day)',
  ['by_id', 'by_name']
    .map(
      (name, at) =>
        `LEFT JOIN (SELECT unnest(from_json($changed, '[{"place":"TEXT","item":"TEXT","since":"TEXT"}]'), recursive := true)) AS ${name}
         ON ${name}.place = r.store || ' ' || r.marketplace AND ${name}.item = ${at ? "concat(campaign, '|', ad_group, '|', target, '|', match_type)" : 'target_id'}`,
    )
    .join(' '),
);
const TERMS = linesQuery(
  'ad_search_terms',
  "'' AS id, coalesce(search_term, '*') AS text, '' AS matchType",
  'is_settled',
);

function byDayQuery(table: string, columns: string): string {
  return `
    SELECT store, marketplace, day, ${columns} bool_and(is_settled) AS isSettled, coalesce(sum(clicks), 0) AS clicks,
      coalesce(sum(spend), 0) AS spend, coalesce(sum(sales), 0) AS sales, coalesce(sum(orders), 0) AS orders
    FROM ${reported(table)} WHERE first_day = day GROUP BY ALL ORDER BY day`;
}

function sumsQuery(table: string): string {
  return `SELECT store, marketplace, bool_or(is_settled) AS isSettled FROM ${reported(table)} WHERE first_day < day GROUP BY ALL`;
}

const CAMPAIGN_DAYS = byDayQuery('ads', "coalesce(campaign_id, '') AS campaignId, coalesce(campaign, '') AS campaign,");
/** A bulk export also lists idle campaigns, which no report by day replaces. */
const SUMMED_CAMPAIGNS = `SELECT DISTINCT store, marketplace FROM ads
  WHERE first_day < day AND spend > 0 AND day >= $today::DATE - 7 AND first_day < $today::DATE`;
const BUDGETS = `SELECT store, marketplace, id, day, budget FROM ad_settings
  WHERE entity = 'campaign' AND budget NOT NULL AND day BETWEEN $today::DATE - ${DAYS_READ} AND $today::DATE ORDER BY day`;

export function isTarget({ entity }: AdItem): boolean {
  return entity === 'keyword' || entity === 'target';
}

/** What a report with no ids knows an item by. */
export function namesOf(item: Pick<AdItem, 'campaign' | 'adGroup' | 'text' | 'matchType'>): string {
  return [item.campaign, item.adGroup, item.text, item.matchType].join('|');
}

/** The ads of one marketplace of a store. Only what came after an item's last change counts as evidence of it. */
export class AdEvidence {
  constructor(
    private readonly evidence: Evidence,
    private readonly place: Place,
  ) {}

  settings(): Promise<AdItem[]> {
    return this.evidence.select(this.place, SETTINGS);
  }

  /** By id, the first day that counts for each item that a change set or anybody else has changed. */
  async evidenceStarts(): Promise<Map<string, string>> {
    const bySets = this.evidence.changesIn(this.place).map(({ id, evidenceFrom }) => [id, evidenceFrom] as const);
    const seen = (await this.settings()).map(({ id, changedOn }) => [id, changedOn && shifted(changedOn, 1)] as const);
    const starts = new Map<string, string>();
    for (const [id, day] of [...bySets, ...seen]) if (day && day > (starts.get(id) ?? '')) starts.set(id, day);
    return starts;
  }

  async targets(): Promise<ReportedLine[]> {
    await this.requireSales('ad_targets');
    return this.evidence.select(this.place, TARGETS, async (stores) => {
      const { evidence } = this;
      const places = stores.flatMap((store) => evidence.placesOf(store, ['ad_settings']));
      const changed = await Promise.all(places.map((place) => new AdEvidence(evidence, place).changedTargets()));
      return { changed: JSON.stringify(changed.flat()) };
    });
  }

  async terms(): Promise<ReportedLine[]> {
    await this.requireSales('ad_search_terms');
    return this.evidence.select(this.place, TERMS);
  }

  /** Oldest first, up to yesterday. */
  async campaignDays(): Promise<CampaignDay[]> {
    const days = await this.evidence.select<CampaignDay>(this.place, CAMPAIGN_DAYS);
    const summed = await this.evidence.select(this.place, SUMMED_CAMPAIGNS);
    if (summed.length) throw new Unchecked(say.notByDay({ data: say.ads() }));
    return days;
  }

  /** Each campaign's budget on each day that it was seen, oldest first. */
  budgets(): Promise<{ id: string; day: string; budget: number }[]> {
    return this.evidence.select(this.place, BUDGETS);
  }

  /** The first day that counts for each changed target, under its id and again under its names. */
  private async changedTargets(): Promise<{ place: string; item: string; since: string }[]> {
    const [starts, byItem] = [await this.evidenceStarts(), new Map<string, string>()];
    for (const target of (await this.settings()).filter(isTarget)) {
      const since = starts.get(target.id) ?? '';
      for (const item of [target.id, namesOf(target)]) if (since > (byItem.get(item) ?? '')) byItem.set(item, since);
    }
    return [...byItem].map(([item, since]) => ({ place: placeKey(this.place), item, since }));
  }

  /** A report whose sales are missing would make every keyword look wasteful. */
  private async requireSales(table: 'ad_targets' | 'ad_search_terms'): Promise<void> {
    const { evidence } = this;
    const all = await evidence.select<Omit<CampaignDay, 'campaignId' | 'campaign'>>(this.place, byDayQuery(table, ''));
    const due = all.filter(({ day }) => day < evidence.ago(ARRIVING_DAYS));
    const settled = due.filter(({ isSettled }) => isSettled);
    if (settled.length * 2 < due.length) throw new Unchecked(say.fetchedEarly({ data: say[table]() }));
    const [sums] = settled.length ? [] : await evidence.select<{ isSettled: boolean }>(this.place, sumsQuery(table));
    if (sums && !sums.isSettled) throw new Unchecked(say.fetchedEarly({ data: say[table]() }));
    const lastSold = settled.findLastIndex(({ sales, orders }) => sales > 0 || orders > 0);
    const [earlier, unsold] = [settled.slice(0, lastSold + 1), settled.slice(lastSold + 1)];
    const rate = total(earlier, ({ orders }) => orders) / total(earlier, ({ clicks }) => clicks);
    if (total(unsold, ({ clicks }) => clicks) * (earlier.length ? rate : LOW_CONVERSION) >= ORDERS_MISSED)
      throw new Unchecked(say.salesMissing());
  }
}
