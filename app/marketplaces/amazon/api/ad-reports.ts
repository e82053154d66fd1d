import { z } from 'zod';
import { dayIn, type Period, shifted } from '../../../platform/dates.ts';
import { snapshotPeriod, windowsOf } from '../../apis/days.ts';
import { say as common } from '../../apis/messages.ts';
import { ApiError, hasStatus, jsonIn, WholeId, wordsIn } from '../../apis/replies.ts';
import type { Api, Fetch, Place, ReportOrder, Row, ApiSource } from '../../apis/service.ts';
import { adsRequest, type Kind, KINDS, settingsOf } from './ad-items.ts';

interface Level {
  name: string;
  table: string;
  adProduct: string;
  reportTypeId: string;
  groupBy: string;
  /** A day less than Amazon says, since a report may wait over midnight. */
  keptDays: number;
  /** Amazon's name for each of history's columns. */
  columns: Record<string, string>;
}

const REPORT_DAYS = 31;
const CAMPAIGN = {
  day: 'date',
  campaign_id: 'campaignId',
  campaign: 'campaignName',
  impressions: 'impressions',
  clicks: 'clicks',
  spend: 'cost',
};
const OF_PRODUCTS = { ...CAMPAIGN, sales: 'sales7d', orders: 'purchases7d' };
const AD_GROUP = { ...OF_PRODUCTS, ad_group_id: 'adGroupId', ad_group: 'adGroupName' };
const TARGET = { ...AD_GROUP, target_id: 'keywordId', target: 'targeting', match_type: 'matchType' };
const PRODUCTS = { adProduct: 'SPONSORED_PRODUCTS', keptDays: 94 };
const OTHERS = { table: 'ads', groupBy: 'campaign', columns: { ...CAMPAIGN, sales: 'sales', orders: 'purchases' } };

/** Brands and Display are fetched by campaign alone, so that profit has all that was spent. */
const LEVELS: Level[] = [
  {
    ...PRODUCTS,
    name: 'Campaigns',
    table: 'ads',
    reportTypeId: 'spCampaigns',
    groupBy: 'campaign',
    columns: OF_PRODUCTS,
  },
  {
    ...PRODUCTS,
    name: 'Targeting',
    table: 'ad_targets',
    reportTypeId: 'spTargeting',
    groupBy: 'targeting',
    columns: TARGET,
  },
  {
    ...PRODUCTS,
    name: 'Search terms',
    table: 'ad_search_terms',
    reportTypeId: 'spSearchTerm',
    groupBy: 'searchTerm',
    columns: { ...TARGET, search_term: 'searchTerm' },
  },
  {
    ...PRODUCTS,
    name: 'Advertised products',
    table: 'ad_products',
    reportTypeId: 'spAdvertisedProduct',
    groupBy: 'advertiser',
    columns: { ...AD_GROUP, sku: 'advertisedSku', asin: 'advertisedAsin' },
  },
  { ...OTHERS, name: 'Sponsored Brands', adProduct: 'SPONSORED_BRANDS', reportTypeId: 'sbCampaigns', keptDays: 59 },
  { ...OTHERS, name: 'Sponsored Display', adProduct: 'SPONSORED_DISPLAY', reportTypeId: 'sdCampaigns', keptDays: 64 },
];

const Report = z.object({
  reportId: z.string(),
  status: z.string(),
  url: z.string().nullish(),
  failureReason: z.string().nullish(),
});
const Lines = z.array(z.looseObject({ date: z.iso.date(), campaignId: WholeId, cost: z.number() }));

function rowsIn(api: Api, content: Buffer, { table, columns }: Level): Row[] {
  const pairs = Object.entries(columns);
  return api.parse(jsonIn(content), Lines).map((line) => {
    const row: Row = {};
    for (const [own, theirs] of pairs) {
      const value = (line[theirs] ?? null) as Row[string];
      row[own] = own.endsWith('_id') && value !== null ? String(value) : value;
    }
    const isKeyword = /^(exact|phrase|broad)$/i.test(String(row.match_type));
    if ('match_type' in row) row.match_type = isKeyword ? String(row.match_type).toLowerCase() : null;
    if (table === 'ad_targets') row.target_type = isKeyword ? 'keyword' : 'product';
    return row;
  });
}

function orderOf(api: Api, place: Place, level: Level, period: Period): ReportOrder {
  const { name, table, adProduct, reportTypeId, groupBy, columns } = level;
  const call = (method: 'GET' | 'POST', path: string, json?: object) => {
    const request = adsRequest(place, method, `/reporting/reports${path}`, 'createasyncreportrequest', json);
    return { ...request, headers: { ...request.headers, accept: '*/*' } };
  };
  return {
    async ask() {
      const configuration = {
        adProduct,
        reportTypeId,
        groupBy: [groupBy],
        columns: Object.values(columns),
        timeUnit: 'DAILY',
        format: 'GZIP_JSON',
      };
      const json = { name: `shopmux ${name}`, startDate: period.start, endDate: period.end, configuration };
      try {
        return (await api.start(call('POST', '', json), Report.pick({ reportId: true }))).reportId;
      } catch (error) {
        // The same report is being made already, as after a lost answer, and Amazon names it.
        if (!hasStatus(error, 425)) throw error;
        const [, id] = /duplicate of\W*([\w-]{4,})/i.exec(wordsIn(error.reply?.body).join(' ')) ?? [];
        if (id) return id;
        throw new ApiError('lost', error.text);
      }
    },
    async poll(id) {
      const { status, url, failureReason } = await api.read(call('GET', `/${encodeURIComponent(id)}`), Report);
      if (/^(FAIL|CANCEL)/.test(status))
        throw new ApiError(
          'refused',
          common.reportFailed({ service: 'Amazon Ads', said: api.quote([failureReason ?? status]) }),
        );
      if (status !== 'COMPLETED' || !url) return undefined;
      return async () => {
        const rows = rowsIn(api, (await api.download(url, true)).content, level);
        // That an account has no brand ads does not show that its days have no ads.
        return rows.length || adProduct === PRODUCTS.adProduct ? [{ place, period, tables: { [table]: rows } }] : [];
      };
    },
  };
}

function settingsFetch(api: Api, place: Place): Fetch {
  const get = async () => {
    const period = snapshotPeriod();
    const rows = await settingsOf(api, place, Object.keys(KINDS) as Kind[]);
    return [{ place, period, tables: { ad_settings: rows.map((row) => ({ ...row, day: period.end })) } }];
  };
  return { key: `settings ${place.id}`, name: 'Bids and budgets', get };
}

function reportFetches(api: Api, place: Place, wanted: Period): Fetch[] {
  return LEVELS.flatMap((level) => {
    const oldest = shifted(dayIn(place.zone), -level.keptDays);
    return windowsOf(wanted, REPORT_DAYS).flatMap(({ start, end }) => {
      if (end < oldest) return [];
      const order = orderOf(api, place, level, { start: start < oldest ? oldest : start, end });
      return {
        key: [level.reportTypeId, place.id, start, end].join(' '),
        name: level.name,
        order,
        isOptional: level.adProduct !== PRODUCTS.adProduct,
      };
    });
  });
}

export const adSource: ApiSource = {
  table: 'ad_targets',
  keptDays: () => PRODUCTS.keptDays,
  fetches: (api, places, period) =>
    places.flatMap((place) => [...reportFetches(api, place, period), settingsFetch(api, place)]),
};
