import type { Sheet } from '../../../tables/write.ts';
import type { AdFigures, Api, Place, Row } from '../../apis/service.ts';
import type { AdEntity } from '../../fields.ts';
import { ENTITY_NAMES } from '../ad-rows.ts';
import { type Kind, KINDS, settingsOf } from './ad-items.ts';

type BulkLine = Record<string, Row[string] | undefined>;

function figuresOf(row: Row = {}): BulkLine {
  const { impressions = 0, clicks = 0, spend = 0, sales = 0, orders = 0 } = row;
  return { Impressions: impressions, Clicks: clicks, Spend: spend, Sales: sales, Orders: orders };
}

function lineOf(item: Row): BulkLine {
  const { entity, id, text, ad_group_id: group } = item;
  const [isKeyword, isTarget] = [String(entity).endsWith('keyword'), String(entity).endsWith('target')];
  return {
    Product: 'Sponsored Products',
    Entity: entity === 'negative_keyword' && !group ? 'Campaign Negative Keyword' : ENTITY_NAMES[entity as AdEntity],
    'Campaign ID': item.campaign_id,
    'Ad Group ID': group,
    'Ad ID': entity === 'product_ad' ? id : null,
    'Keyword ID': isKeyword ? id : null,
    'Product Targeting ID': isTarget ? id : null,
    'Campaign Name': item.campaign,
    'Ad Group Name': item.ad_group,
    'Start Date': item.start_day,
    State: item.state,
    'Daily Budget': item.budget,
    SKU: item.sku,
    'Ad Group Default Bid': entity === 'ad_group' ? item.bid : null,
    Bid: entity === 'ad_group' ? null : item.bid,
    'Keyword Text': isKeyword ? text : null,
    'Match Type': item.match_type,
    'Product Targeting Expression': isTarget ? text : null,
  };
}

function sheetOf(name: string, lines: BulkLine[], more: string[] = []): Sheet {
  const heading = [...Object.keys({ ...lineOf({}), ...figuresOf() }), ...more];
  return {
    name,
    rows: [heading, ...lines.map((line) => heading.map((column) => (line[column] ?? null) as string | number | null))],
  };
}

/** The account's present settings with a period's figures, in the layout of a bulk export. */
export async function bulkExportOf(api: Api, place: Place, { campaigns, targets, terms }: AdFigures): Promise<Sheet[]> {
  const items = await settingsOf(api, place, Object.keys(KINDS) as Kind[]);
  const [byCampaign, byTarget] = [
    new Map(campaigns.map((row) => [row.campaign_id, row])),
    new Map(targets.map((row) => [row.target_id, row])),
  ];
  const bidders = new Map(
    items.flatMap((item) => (item.entity === 'keyword' || item.entity === 'target' ? [[item.id, item]] : [])),
  );
  const lines = items.map((item) => {
    const figures =
      item.entity === 'campaign'
        ? byCampaign.get(item.id)
        : bidders.get(item.id) === item
          ? byTarget.get(item.id)
          : undefined;
    return { ...lineOf(item), ...figuresOf(figures) };
  });
  const termLines = terms.flatMap((row) => {
    const item = bidders.get(row.target_id);
    return item ? { ...lineOf(item), ...figuresOf(row), 'Customer Search Term': row.search_term } : [];
  });
  return [
    sheetOf('Sponsored Products Campaigns', lines),
    sheetOf('SP Search Term Report', termLines, ['Customer Search Term']),
  ];
}
