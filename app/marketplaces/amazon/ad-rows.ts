import type { Cell } from '../../contract/tables.ts';
import { keyOf } from '../../tables/headers.ts';
import type { Change } from '../apis/service.ts';
import type { AdEntity, Glossary } from '../fields.ts';
import type { AdEdit, BulkLines } from '../platform.ts';

/** As a bulk sheet names them. */
export const ENTITY_NAMES: Glossary<AdEntity> = {
  campaign: 'Campaign',
  ad_group: 'Ad Group',
  product_ad: 'Product Ad',
  keyword: 'Keyword',
  target: 'Product Targeting',
  negative_keyword: 'Negative Keyword',
  negative_target: 'Negative Product Targeting',
};

const ID_COLUMNS = new Map([
  ['campaign', 'Campaign ID'],
  ['ad_group', 'Ad Group ID'],
  ['keyword', 'Keyword ID'],
  ['target', 'Product Targeting ID'],
  ['product_ad', 'Ad ID'],
]);

export function productTargetOf(term: string): string | undefined {
  return /^b0[a-z\d]{8}$/i.test(term) ? `asin="${term.toUpperCase()}"` : undefined;
}

/** The row of a Sponsored Products bulk sheet that makes the edit. */
export function bulkRowOf({ action, line, expression, bid }: AdEdit): Record<string, Cell> {
  const { campaignId, adGroupId, keywordId, targetingId = null, text } = line;
  const prefix = action === 'negate' ? 'Negative ' : '';
  const existing: Record<string, Cell> = keywordId
    ? { Entity: 'Keyword', 'Keyword ID': keywordId }
    : { Entity: 'Product Targeting', 'Product Targeting ID': targetingId };
  const added: Record<string, Cell> = expression
    ? { Entity: `${prefix}Product Targeting`, 'Product Targeting Expression': expression }
    : { Entity: `${prefix}Keyword`, 'Keyword Text': text, 'Match Type': prefix ? 'negativeExact' : 'exact' };
  const row: Record<string, Cell> = { 'Campaign ID': campaignId, 'Ad Group ID': adGroupId };
  Object.assign(row, action === 'bid' ? existing : added, {
    Operation: action === 'bid' ? 'Update' : 'Create',
    State: 'enabled',
  });
  if (bid !== undefined) row.Bid = bid;
  return row;
}

function isSame(one: string, other: string): boolean {
  return keyOf(one).replaceAll(' ', '') === keyOf(other).replaceAll(' ', '');
}

function keywordOf({ entity, field, after }: Change): Record<'Entity' | 'Keyword Text' | 'Match Type', string> {
  if (field === 'keyword_exact') return { Entity: 'Keyword', 'Keyword Text': after, 'Match Type': 'exact' };
  const Entity = entity === 'campaign' ? 'Campaign Negative Keyword' : 'Negative Keyword';
  return { Entity, 'Keyword Text': after, 'Match Type': field };
}

export const BULK_LINES: BulkLines = {
  needs: ['portfolioId'],

  /** A campaign's id is on every line below it too. */
  isAbout({ entity, id }, cellOf) {
    const [idColumn, named] = [ID_COLUMNS.get(entity), cellOf('Entity')];
    return idColumn && named ? isSame(named, ENTITY_NAMES[entity as AdEntity]) && cellOf(idColumn) === id : undefined;
  },

  isAddedBy: (change, cellOf) =>
    (['Entity', 'Match Type'] as const).every((column) => isSame(cellOf(column), keywordOf(change)[column])) &&
    cellOf('Keyword Text').toLowerCase() === change.after.toLowerCase() &&
    cellOf('State') !== 'archived',

  rowOf(changes, cellOf) {
    const [{ entity, before, bid }] = changes;
    const kept = (...columns: string[]) => Object.fromEntries(columns.map((column) => [column, cellOf(column)]));
    const place = kept('Campaign ID', 'Ad Group ID');
    if (before === null)
      return { ...place, ...keywordOf(changes[0]), ...(bid && { Bid: bid }), Operation: 'Create', State: 'enabled' };
    const bidColumn = entity === 'ad_group' ? 'Ad Group Default Bid' : 'Bid';
    const columns: Record<string, string> = { bid: bidColumn, budget: 'Daily Budget', state: 'State' };
    // A blank End Date would remove it, and a blank Portfolio ID would take the campaign out of its portfolio.
    return {
      Entity: ENTITY_NAMES[entity as AdEntity],
      Operation: 'Update',
      ...place,
      ...kept(ID_COLUMNS.get(entity)!, 'State', 'End Date', 'Portfolio ID'),
      ...Object.fromEntries(changes.map(({ field, after }) => [columns[field] ?? field, after])),
    };
  },
};
