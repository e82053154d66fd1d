import { type Grid, quoted } from '../../../tables/grid.ts';
import { keyOf } from '../../../tables/headers.ts';
import { writeWorkbook } from '../../../tables/write.ts';
import type { Field } from '../../fields.ts';
import { exact } from '../../money.ts';
import type { CheckOptions, ExportRow, Findings, Uploads } from '../../uploads/formats.ts';
import { columnIndex, refuseRepeats, type UploadRow } from '../../uploads/rows.ts';
import { keywordProblem, MAX_KEYWORD } from '../keywords.ts';
import { MAX_SKU_BYTES } from './prices.ts';
import { words } from '../../uploads/messages.ts';
import { ofAmazon } from './messages.ts';

const BULK_SHEET = 'Sponsored Products Campaigns';
const COLUMNS =
  'Product,Entity,Operation,Campaign ID,Ad Group ID,Portfolio ID,Ad ID,Keyword ID,Product Targeting ID,Campaign Name,Ad Group Name,Start Date,End Date,Targeting Type,State,Daily Budget,SKU,Ad Group Default Bid,Bid,Keyword Text,Native Language Keyword,Native Language Locale,Match Type,Bidding Strategy,Placement,Percentage,Product Targeting Expression,Audience ID,Shopper Cohort Percentage,Shopper Cohort Type,Segment Name'.split(
    ',',
  );
const OTHER_SHEETS =
  /^(Portfolios|Config|Sheet\d+|(Sponsored (Brands|Display)|SB Multi Ad Group|RAS) Campaigns|(SP|SB|RAS) Search Term Report)$/;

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
/** Amazon takes these, left blank in a campaign's update, as removed. It ignores every other blank. */
const RESET_IF_BLANK = { 'Portfolio ID': 'portfolioId', 'End Date': 'end' } as const;
const MAX_NAME = { 'Campaign Name': 128, 'Ad Group Name': 255 };
const REAL_ID = /^\d+$/;

function checkCells(row: UploadRow, negative: boolean): void {
  const { minBid = 0, maxBid = 0, minBudget = 0, maxBudget = 0 } = row.marketplace.limits ?? {};
  for (const [column, allowed] of Object.entries(CHOICES)) row.choose(column, allowed);
  const match = row.choose('Match Type', negative ? ['negativeExact', 'negativePhrase'] : ['exact', 'phrase', 'broad']);
  for (const column of ['Bid', 'Ad Group Default Bid']) row.figure(column, minBid, maxBid);
  row.figure('Daily Budget', minBudget, maxBudget);
  row.figure('Percentage', 0, 900, 0);
  const [start, end] = ['Start Date', 'End Date'].map((column) => {
    const day = row.day(column);
    if (day) row.cells.set(column, day.replaceAll('-', ''));
    return day;
  });
  if (start && end && end < start) row.refuse(words.endsEarly({ end: 'End Date', start: 'Start Date' }));
  for (const [column, value] of row.cells) {
    if (!column.endsWith(' ID')) continue;
    if (/^\d([.,]\d+)?E\+?\d+$/i.test(String(value)) || (typeof value === 'number' && !Number.isSafeInteger(value)))
      row.refuse(ofAmazon.lostDigits({ column, value: String(value) }));
    row.cells.set(column, String(value));
  }
  row.checkSku('SKU', MAX_SKU_BYTES);
  if (/^B0[A-Z\d]{8}$/.test(row.text('SKU'))) row.refuse(ofAmazon.asinForSku({ sku: row.text('SKU') }));
  const [keyword, expression] = [row.text('Keyword Text'), row.text('Product Targeting Expression')];
  const mostWords = match === 'negativePhrase' ? 4 : MAX_KEYWORD.words;
  if (keyword.length > MAX_KEYWORD.characters || keyword.split(/\s+/).length > mostWords)
    row.refuse(ofAmazon.longKeyword({ characters: MAX_KEYWORD.characters, mostWords }));
  const problem = row.text('Operation') === 'Create' && keywordProblem(keyword);
  if (problem) row.refuse(words.inCell({ column: 'Keyword Text', problem }));
  for (const [column, most] of Object.entries(MAX_NAME))
    if (row.text(column).length > most) row.refuse(ofAmazon.longName({ column, most }));
  if (expression && !EXPRESSION.test(expression))
    row.refuse(ofAmazon.notAnExpression({ expression: quoted(expression) }));
  if (negative && row.cells.has('Bid')) row.refuse(ofAmazon.negativeBid());
}

function checkRow(row: UploadRow, created: Set<string>): void {
  row.need(['Entity', 'Operation']);
  const entity = row.choose('Entity', Object.keys(ENTITIES));
  const operation = row.choose('Operation', ['Create', 'Update', 'Archive']);
  const rule = ENTITIES[entity ?? ''];
  if (!entity || !operation || !rule) return;
  checkCells(row, entity.includes('Negative'));
  const whole = operation === 'Create' || entity === 'Bidding Adjustment';
  const update = new Set([...rule.create.filter((column) => column.endsWith(' ID')), rule.id, 'State']);
  row.need(
    whole ? rule.create : operation === 'Update' ? [...update] : [rule.id],
    ofAmazon.operation({ operation, entity }),
  );
  if (operation === 'Create' && /^(Campaign|Ad Group)$/.test(entity) && REAL_ID.test(row.text(rule.id)))
    row.refuse(ofAmazon.needsMadeUpId({ entity, column: rule.id }));
  for (const column of new Set(['Campaign ID', 'Ad Group ID', ...(whole ? [] : [rule.id])])) {
    const id = row.text(column);
    if (id && !REAL_ID.test(id) && !(whole && created.has(`${column} ${id}`)))
      row.refuse(ofAmazon.unknownId({ column, value: quoted(id) }));
  }
}

function isCampaignUpdate(row: UploadRow): boolean {
  return row.text('Entity') === 'Campaign' && row.text('Operation') === 'Update';
}

/** Fills in from the export what the update leaves out, and would so remove. */
function keepSettings(row: UploadRow, exported: ExportRow | undefined, allowRemoval: boolean): void {
  for (const [column, field] of Object.entries(RESET_IF_BLANK)) {
    if (row.cells.has(column)) continue;
    const now = field === 'end' ? exported?.day(field).replaceAll('-', '') : exported?.text(field);
    if (row.blanks.has(column)) {
      if (now && !allowRemoval) row.refuse(ofAmazon.blankRemoves({ column, now }));
    } else if (now) row.cells.set(column, now);
    else if (!exported?.has(field)) row.refuse(ofAmazon.omissionRemoves({ column }));
  }
}

/** Holds each row to the account as it was exported: the thing exists, is what the row says, and changes by a sane step. */
function checkAgainst(rows: UploadRow[], current: ExportRow[], created: Set<string>, allowLargeChanges: boolean): void {
  const known = new Map<string, ExportRow>();
  for (const exported of current) {
    const entity = exported.text('entity');
    const field = ID_FIELDS[ENTITIES[entity]?.id ?? ''];
    if (field) known.set(`${entity} ${exported.text(field)}`, exported);
  }
  for (const row of rows.filter(({ problems }) => !problems.length)) {
    const isNew = row.text('Operation') === 'Create' || row.text('Entity') === 'Bidding Adjustment';
    const inOldGroup = row.cells.has('Ad Group ID') && !created.has(`Ad Group ID ${row.text('Ad Group ID')}`);
    const parent = inOldGroup ? 'Ad Group' : 'Campaign';
    const entity = isNew ? parent : row.text('Entity');
    const column = ENTITIES[entity]?.id ?? '';
    if (created.has(`${column} ${row.text(column)}`)) continue;
    const exported = known.get(`${entity} ${row.text(column)}`);
    if (!exported) {
      row.refuse(ofAmazon.notInExport({ entity, column, value: row.text(column) }));
      continue;
    }
    const facts: Record<string, Field> = {
      'Campaign ID': 'campaignId',
      ...(!isNew && { 'Ad Group ID': 'adGroupId', 'Keyword Text': 'target', 'Match Type': 'matchType' }),
    };
    for (const [name, field] of Object.entries(facts)) {
      const [ours, theirs] = [row.text(name), exported.text(field)].map((text) => keyOf(text).replaceAll(' ', ''));
      if (ours && ours !== theirs)
        row.refuse(
          ofAmazon.differsFromExport({
            name,
            given: quoted(row.text(name)),
            exported: quoted(exported.text(field)),
            entity,
          }),
        );
    }
    if (isNew) continue;
    if (
      entity === 'Campaign' &&
      row.cells.has('Start Date') &&
      row.text('Start Date') !== exported.day('start').replaceAll('-', '')
    )
      row.refuse(ofAmazon.fixedStart());
    if (isCampaignUpdate(row)) keepSettings(row, exported, allowLargeChanges);
    if (allowLargeChanges) continue;
    const defaultBid = exact(Number(exported.text('defaultBid')) || 0);
    row.checkChange('Bid', exported.text('bid') ? exported.amount('bid') : defaultBid);
    row.checkChange('Ad Group Default Bid', defaultBid);
    row.checkChange('Daily Budget', exported.amount('budget'));
  }
}

function check(rows: UploadRow[], { current, allowLargeChanges }: CheckOptions): void {
  const created = new Set(
    rows.flatMap((row) => {
      const column = { campaign: 'Campaign ID', 'ad group': 'Ad Group ID' }[keyOf(row.text('Entity'))];
      return column && keyOf(row.text('Operation')) === 'create' ? [`${column} ${row.text(column)}`] : [];
    }),
  );
  for (const row of rows) checkRow(row, created);
  refuseRepeats(
    rows.filter(({ problems }) => !problems.length),
    (row) => {
      const columns =
        row.text('Operation') === 'Create' ? IDENTITY : ['Entity', ENTITIES[row.text('Entity')]?.id ?? '', 'Placement'];
      return columns.map((column) => row.text(column).toLowerCase()).join('\t');
    },
  );
  if (current) checkAgainst(rows, current, created, allowLargeChanges);
  else for (const row of rows.filter(isCampaignUpdate)) keepSettings(row, undefined, false);
}

function hasEntities({ rows }: Grid): boolean {
  return rows[0]?.some((cell) => keyOf(String(cell)) === 'entity') ?? false;
}

function rowsIn(
  grids: Grid[],
  read: (grid: Grid) => UploadRow[],
  { problems, warnings }: Findings,
): UploadRow[] | undefined {
  if (!grids.some(hasEntities)) return undefined;
  return grids.flatMap((grid) => {
    if (grid.hidden || !grid.rows.length) return [];
    const isMain = grid.name === BULK_SHEET;
    if (!isMain && OTHER_SHEETS.test(grid.name) && (grids.length > 1 || !hasEntities(grid))) {
      const acts = grid.rows
        .slice(1)
        .some((row) => row.some((cell) => /^(create|update|archive)$/i.test(String(cell))));
      if (acts) warnings.push(ofAmazon.sheetUnchecked({ sheet: quoted(grid.name) }));
      return [];
    }
    if (!isMain)
      problems.push(
        grid.name
          ? ofAmazon.unreadSheet({ sheet: quoted(grid.name), wanted: BULK_SHEET })
          : ofAmazon.notAWorkbook({ wanted: BULK_SHEET }),
      );
    if (!hasEntities(grid)) return [];
    // Amazon ignores a row with no operation, as every row of an export is.
    return read(grid).filter((row) => {
      if (row.cells.has('Operation')) return true;
      if (keyOf(row.text('Product')) !== 'sponsored products')
        problems.push(ofAmazon.noteAmongData({ place: row.place, note: quoted([...row.cells.values()].join(' ')) }));
      return false;
    });
  });
}

export const bulkSheet: Uploads['bulkSheet'] = {
  columns: columnIndex(COLUMNS),
  ignored:
    /informational only|^(impressions|clicks|click through rate|spend|sales|orders|units|conversion rate|acos|cpc|roas)$/,
  unchecked: ofAmazon.bulkUnchecked(),
  check,
  rowsIn,
  async write(rows, { code }) {
    const lines = rows.map(({ cells }) =>
      COLUMNS.map((column) => cells.get(column) ?? (column === 'Product' ? 'Sponsored Products' : null)),
    );
    return {
      name: `bulk-upload-${code}.xlsx`,
      content: await writeWorkbook([{ name: BULK_SHEET, rows: [COLUMNS, ...lines] }]),
    };
  },
};
