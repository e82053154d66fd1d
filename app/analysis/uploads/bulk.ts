import type { z } from 'zod';
import { quoted } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { writeWorkbook } from '../../tables/write.ts';
import { MAX_KEYWORD } from '../ads/proposals.ts';
import type { Context } from '../context.ts';
import type { Field } from '../fields.ts';
import type { WriteBulkSheet } from '../inputs.ts';
import { marketplaceOf } from '../marketplaces.ts';
import { exact } from '../money.ts';
import type { Records } from '../records.ts';
import { Source } from '../source.ts';
import { amazonOnly, columnIndex, Draft, refuseProblems, refuseRepeats } from './rules.ts';

export const BULK_SHEET = 'Sponsored Products Campaigns';
const COLUMNS =
  'Product,Entity,Operation,Campaign ID,Ad Group ID,Portfolio ID,Ad ID,Keyword ID,Product Targeting ID,Campaign Name,Ad Group Name,Start Date,End Date,Targeting Type,State,Daily Budget,SKU,Ad Group Default Bid,Bid,Keyword Text,Native Language Keyword,Native Language Locale,Match Type,Bidding Strategy,Placement,Percentage,Product Targeting Expression,Audience ID,Shopper Cohort Percentage,Shopper Cohort Type,Segment Name'.split(
    ',',
  );
export const BULK_COLUMNS: Map<string, string> = columnIndex(COLUMNS);

const IN_GROUP = ['Campaign ID', 'Ad Group ID', 'State'];
const KEYWORD = ['Keyword Text', 'Match Type'];
/** For each entity: the column of its id, and what creating one needs. */
const ENTITIES: Record<string, { id: string; create: string[] }> = {
  Campaign: {
    id: 'Campaign ID',
    create: [
      'Campaign ID',
      'Campaign Name',
      'Daily Budget',
      'Targeting Type',
      'State',
      'Start Date',
      'Bidding Strategy',
    ],
  },
  'Bidding Adjustment': { id: 'Campaign ID', create: ['Campaign ID', 'Placement', 'Percentage'] },
  'Ad Group': { id: 'Ad Group ID', create: [...IN_GROUP, 'Ad Group Name', 'Ad Group Default Bid'] },
  'Product Ad': { id: 'Ad ID', create: [...IN_GROUP, 'SKU'] },
  Keyword: { id: 'Keyword ID', create: [...IN_GROUP, ...KEYWORD] },
  'Negative Keyword': { id: 'Keyword ID', create: [...IN_GROUP, ...KEYWORD] },
  'Campaign Negative Keyword': { id: 'Keyword ID', create: ['Campaign ID', 'State', ...KEYWORD] },
  'Product Targeting': { id: 'Product Targeting ID', create: [...IN_GROUP, 'Product Targeting Expression'] },
  'Negative Product Targeting': { id: 'Product Targeting ID', create: [...IN_GROUP, 'Product Targeting Expression'] },
};
const CHOICES = {
  Product: ['Sponsored Products'],
  State: ['enabled', 'paused', 'archived'],
  'Targeting Type': ['AUTO', 'MANUAL'],
  'Bidding Strategy': ['Dynamic bids - down only', 'Dynamic bids - up and down', 'Fixed bid'],
  Placement: ['placementTop', 'placementProductPage', 'placementRestOfSearch', 'placementAmazonBusiness'],
};
const EXPRESSION =
  /^(close-match|loose-match|substitutes|complements|asin(-expanded)?="[A-Z\d]{10}"|(category|keyword-group|brand)=".+)$/i;
const ID_FIELDS: Record<string, Field> = {
  'Campaign ID': 'campaignId',
  'Ad Group ID': 'adGroupId',
  'Ad ID': 'adId',
  'Keyword ID': 'keywordId',
  'Product Targeting ID': 'targetingId',
};
/** What tells one new thing from another. */
const IDENTITY = ['Entity', ...Object.keys(ID_FIELDS), 'SKU', 'Placement', 'Product Targeting Expression', ...KEYWORD];
const REAL_ID = /^\d+$/;

function checkCells(draft: Draft, negative: boolean): void {
  const { minBid = 0, maxBid = 0, minBudget = 0 } = draft.marketplace.limits ?? {};
  for (const [column, allowed] of Object.entries(CHOICES)) draft.choose(column, allowed);
  const match = draft.choose(
    'Match Type',
    negative ? ['negativeExact', 'negativePhrase'] : ['exact', 'phrase', 'broad'],
  );
  for (const column of ['Bid', 'Ad Group Default Bid']) draft.figure(column, minBid, maxBid);
  draft.figure('Daily Budget', minBudget, 21_000_000);
  draft.figure('Percentage', 0, 900, 0);
  const [start, end] = ['Start Date', 'End Date'].map((column) => {
    const day = draft.day(column);
    if (day) draft.cells.set(column, day.replaceAll('-', ''));
    return day;
  });
  if (start && end && end < start) draft.refuse('End Date is before Start Date');
  for (const [column, value] of draft.cells) {
    if (!column.endsWith(' ID')) continue;
    if (/^\d([.,]\d+)?E\+?\d+$/i.test(String(value)) || (typeof value === 'number' && !Number.isSafeInteger(value)))
      draft.refuse(`${column} ${value} has lost digits; take it from the export, as text`);
    draft.cells.set(column, String(value));
  }
  draft.checkSku('SKU');
  if (/^B0[A-Z\d]{8}$/.test(draft.text('SKU')))
    draft.refuse(`SKU ${draft.text('SKU')} is an ASIN, which would leave the campaign empty`);
  const [keyword, expression] = [draft.text('Keyword Text'), draft.text('Product Targeting Expression')];
  const words = match === 'negativePhrase' ? 4 : MAX_KEYWORD.words;
  if (keyword.length > MAX_KEYWORD.characters || keyword.split(/\s+/).length > words)
    draft.refuse(`Keyword Text is over ${MAX_KEYWORD.characters} characters or ${words} words`);
  if (expression && !EXPRESSION.test(expression))
    draft.refuse(`${quoted(expression)} is not a targeting expression, such as asin="B0…"`);
  if (negative && draft.cells.has('Bid')) draft.refuse('a negative has no Bid');
}

function checkRow(draft: Draft, created: Set<string>): void {
  draft.need(['Entity', 'Operation'], 'every row');
  const entity = draft.choose('Entity', Object.keys(ENTITIES));
  const operation = draft.choose('Operation', ['Create', 'Update', 'Archive']);
  const rule = ENTITIES[entity ?? ''];
  if (!entity || !operation || !rule) return;
  checkCells(draft, entity.includes('Negative'));
  const whole = operation === 'Create' || entity === 'Bidding Adjustment';
  draft.need(whole ? rule.create : operation === 'Update' ? [rule.id, 'State'] : [rule.id], `${operation} ${entity}`);
  for (const column of new Set(['Campaign ID', 'Ad Group ID', ...(whole ? [] : [rule.id])])) {
    const id = draft.text(column);
    if (id && !REAL_ID.test(id) && !(whole && created.has(`${column} ${id}`)))
      draft.refuse(`${column} ${quoted(id)} is neither an id from an export nor created in this sheet`);
  }
}

/** Holds each row to the account as it was exported: the thing exists, is what the row says, and changes by a sane step. */
function checkAgainst(drafts: Draft[], current: Records, created: Set<string>, allowLargeChanges: boolean): void {
  const known = new Map<string, number>();
  for (const row of current.rows) {
    const entity = current.text(row, 'entity');
    const field = ID_FIELDS[ENTITIES[entity]?.id ?? ''];
    if (field) known.set(`${entity} ${current.text(row, field)}`, row);
  }
  for (const draft of drafts.filter(({ problems }) => !problems.length)) {
    const isNew = draft.text('Operation') === 'Create' || draft.text('Entity') === 'Bidding Adjustment';
    const inOldGroup = draft.cells.has('Ad Group ID') && !created.has(`Ad Group ID ${draft.text('Ad Group ID')}`);
    const parent = inOldGroup ? 'Ad Group' : 'Campaign';
    const entity = isNew ? parent : draft.text('Entity');
    const column = ENTITIES[entity]?.id ?? '';
    if (created.has(`${column} ${draft.text(column)}`)) continue;
    const row = known.get(`${entity} ${draft.text(column)}`);
    if (row === undefined) {
      draft.refuse(`the export has no ${entity} with ${column} ${draft.text(column)}`);
      continue;
    }
    const facts: Record<string, Field> = {
      'Campaign ID': 'campaignId',
      ...(!isNew && { 'Ad Group ID': 'adGroupId', 'Keyword Text': 'target', 'Match Type': 'matchType' }),
    };
    for (const [name, field] of Object.entries(facts)) {
      const [ours, theirs] = [draft.text(name), current.text(row, field)].map((text) =>
        keyOf(text).replaceAll(' ', ''),
      );
      if (ours && ours !== theirs)
        draft.refuse(
          `${name} is ${quoted(draft.text(name))}, but the export has ${quoted(current.text(row, field))} for that ${entity}`,
        );
    }
    if (isNew) continue;
    // Amazon takes a blank End Date in an update as the removal of the end date.
    const end = entity === 'Campaign' && current.day(row, 'end');
    if (end && !draft.cells.has('End Date'))
      draft.refuse(`the campaign ends on ${end}, and a blank End Date would remove that; repeat it`);
    if (allowLargeChanges) continue;
    const defaultBid = exact(Number(current.text(row, 'defaultBid')) || 0);
    draft.checkChange('Bid', current.text(row, 'bid') ? current.amount(row, 'bid') : defaultBid);
    draft.checkChange('Ad Group Default Bid', defaultBid);
    draft.checkChange('Daily Budget', current.amount(row, 'budget'));
  }
}

export async function checkBulkRows(
  drafts: Draft[],
  input: { current?: string; allowLargeChanges: boolean },
  context: Context,
): Promise<void> {
  const created = new Set(
    drafts.flatMap((draft) => {
      const column = { campaign: 'Campaign ID', 'ad group': 'Ad Group ID' }[keyOf(draft.text('Entity'))];
      return column && keyOf(draft.text('Operation')) === 'create' ? [`${column} ${draft.text(column)}`] : [];
    }),
  );
  for (const draft of drafts) checkRow(draft, created);
  refuseRepeats(
    drafts.filter(({ problems }) => !problems.length),
    (draft) => {
      const columns =
        draft.text('Operation') === 'Create'
          ? IDENTITY
          : ['Entity', ENTITIES[draft.text('Entity')]?.id ?? '', 'Placement'];
      return columns.map((column) => draft.text(column).toLowerCase()).join('\t');
    },
  );
  if (!input.current || !drafts[0]) return;
  const source = await Source.open(context, input.current, {});
  source.records.require('Checking against an export', 'entity');
  source.rowsOf(drafts[0].marketplace);
  checkAgainst(drafts, source.records, created, input.allowLargeChanges);
}

export async function writeBulkSheet(input: z.output<typeof WriteBulkSheet>, context: Context): Promise<object> {
  const marketplace = amazonOnly(marketplaceOf(input.marketplace), 'A bulk sheet');
  const drafts = input.rows.map(
    (row, at) => new Draft(`Row ${at + 1}`, { Product: 'Sponsored Products', ...row }, BULK_COLUMNS, marketplace),
  );
  await checkBulkRows(drafts, input, context);
  refuseProblems(drafts);
  const rows = drafts.map(({ cells }) => COLUMNS.map((column) => cells.get(column) ?? null));
  const file = await context.save(
    `bulk-upload-${marketplace.code}.xlsx`,
    await writeWorkbook([{ name: BULK_SHEET, rows: [COLUMNS, ...rows] }]),
  );
  const unchecked =
    'Without --current, the ids and the size of each change were not checked, and a campaign update with no End Date removes it.';
  return { file, rowCount: rows.length, warnings: input.current ? [] : [unchecked] };
}
