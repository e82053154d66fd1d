import { entityOf } from '../../analysis/ads/campaigns.ts';
import type { Records } from '../../analysis/records.ts';
import { sheetsWith, type Source } from '../../analysis/source.ts';
import { AppError } from '../../contract/errors.ts';
import type { Span } from '../../contract/history.ts';
import { AD_ID_FIELDS, type Field, isAdEntity } from '../../marketplaces/fields.ts';
import { sheetOf } from '../../marketplaces/files.ts';
import { matchTypeInEnglish } from '../../marketplaces/reports.ts';
import { soleDayOf } from '../../tables/dates.ts';
import { keyOf } from '../../tables/headers.ts';
import { remembering } from '../../tables/remembering.ts';
import { type Fidelities, summedAds } from '../encoding.ts';
import { say } from '../messages.ts';
import { extentOf } from '../spans.ts';
import type { NewRow, NewTables } from '../tables.ts';
import { figureOrNull, fileRow, requiredDay } from './cells.ts';
import type { Place, Places } from './places.ts';

type AdRow = NewRow<'ad_targets'> & NewRow<'ad_search_terms'> & NewRow<'ad_products'>;

const AD_GROUP = ['ad_group_id', 'ad_group'];
const TARGET = [...AD_GROUP, 'target_id', 'target', 'match_type', 'target_type'];
const LEVELS = { campaign: 'ads', keyword: 'ad_targets', target: 'ad_targets', product_ad: 'ad_products' } as const;

const matchTypeOf = remembering((text) => keyOf(matchTypeInEnglish(text).replace(/^negative(?=[A-Z])/, 'negative ')));

function adRow(records: Records, row: number, place: Place, { start, end }: Span): AdRow {
  const text = (field: Field): string | null => records.text(row, field) || null;
  const matchType = matchTypeOf(records.text(row, 'matchType'));
  const isKeyword = text('keywordId') || /^(exact|phrase|broad)$/.test(matchType);
  const isProduct = matchType || text('targetingId') || /^[\w-]+="|-match$/.test(records.text(row, 'target'));
  return {
    ...place,
    first_day: start,
    day: end,
    campaign_id: text('campaignId'),
    campaign: text('campaign'),
    ad_group_id: text('adGroupId'),
    ad_group: text('adGroup'),
    target_id: text('keywordId') ?? text('targetingId'),
    target_type: isKeyword ? 'keyword' : isProduct ? 'product' : null,
    target: text('target'),
    match_type: matchType,
    bid: figureOrNull(records, row, 'bid') ?? (Number(text('defaultBid')) || null),
    search_term: text('term'),
    sku: records.sku(row),
    asin: text('asin'),
    impressions: records.figure(row, 'impressions'),
    clicks: records.figure(row, 'clicks'),
    spend: records.figure(row, 'spend'),
    sales: records.figure(row, 'sales'),
    orders: records.figure(row, 'orders'),
    file_row: fileRow(records, row),
  };
}

/** The days that a row of a report without a date names. In a list of campaigns, a start date is the campaign's own. */
function statedSpan(records: Records, row: number): Span | undefined {
  const isDetailed = records.hasAny('term', 'target', 'sku');
  const range = records.text(row, 'dateRange').split(/ [-–] /);
  const [start, end] = records.has('dateRange')
    ? [range[0]!, range.at(-1)!].map(soleDayOf)
    : (['start', 'end'] as const).map((field) => isDetailed && records.day(row, field));
  return start && end ? { start, end } : undefined;
}

function requirePeriod(source: Source, period: Span | null): Span {
  if (period) return period;
  throw new AppError('invalid', say.whichPeriod({ name: source.name }));
}

/** A report of one level also gives the levels above it, though with less fidelity: it omits what had no click. */
export function adReportRows(
  source: Source,
  places: Places,
  period: Span | null,
): { tables: NewTables; fidelities: Fidelities } {
  const { records } = source;
  const placed = [...places.of(records.rows)];
  const stated = records.has('date') ? [] : placed.flatMap(([row]) => statedSpan(records, row) ?? []);
  const isByDay = stated.length === placed.length && stated.every(({ start, end }) => start === end);
  const whole = period ?? extentOf(stated);
  const rows = placed.map(([row, place], at) => {
    const day = records.has('date') && requiredDay(records, row);
    const span = day ? { start: day, end: day } : isByDay ? stated[at]! : requirePeriod(source, whole);
    return adRow(records, row, place, span);
  });
  const [hasTerms, hasTargets] = [records.has('term'), records.has('target')];
  const hasProducts = records.hasAny('sku', 'partnerSku') || (records.has('asin') && !hasTerms);
  const tables = {
    ...(hasTerms && { ad_search_terms: rows }),
    ...(hasTargets && { ad_targets: hasTerms ? summedAds(rows, [...TARGET, 'bid']) : rows }),
    ...(hasProducts && { ad_products: rows }),
    ...(!hasTerms && !hasTargets && !hasProducts && { ads: summedAds(rows, []) }),
  };
  return { tables, fidelities: hasTerms ? { ad_targets: 1, ad_products: 1, ads: 2 } : {} };
}

function settingOf(records: Records, row: number, line: AdRow, day: string): NewRow<'ad_settings'>[] {
  const entity = entityOf(records, row);
  const id = isAdEntity(entity) && records.text(row, AD_ID_FIELDS[entity]);
  if (!id) return [];
  const own = { state: records.text(row, 'state').toLowerCase(), budget: figureOrNull(records, row, 'budget') };
  const startDay = entity === 'campaign' ? records.day(row, 'start') : null;
  const bid = entity === 'ad_group' || entity === 'keyword' || entity === 'target' ? line.bid : null;
  const seen = { ...line, first_day: day, day };
  return [{ ...seen, ...own, entity, id, text: line.target, bid, start_day: startDay }];
}

/** A bulk export repeats the same spend at each level, and has a sheet for each kind of ad. `seenOn` dates its settings. */
export function bulkRows(source: Source, places: Places, period: Span | null, seenOn: string | undefined): NewTables {
  const { grids, records: main } = source;
  if (sheetOf(grids, 'errors')) throw new AppError('invalid', say.partialExport({ name: source.name }));
  const span = requirePeriod(source, period);
  const [place] = [...places.of(main.rows).values(), ...(main.rows.length ? [] : [places.usual()])];
  const sheets = (...fields: Field[]): Records[] =>
    sheetsWith(grids, main.table.sheet, ...fields).map((grid) => source.recordsOf(grid));
  const tables: Required<Pick<NewTables, 'ads' | 'ad_targets' | 'ad_products' | 'ad_settings'>> = {
    ads: [],
    ad_targets: [],
    ad_products: [],
    ad_settings: [],
  };
  // A campaign may be on two sheets.
  const earlier = new Set<string>();
  for (const records of [main, ...sheets('entity', 'campaignId', 'spend')]) {
    const rows = records.rows.filter((row) => !earlier.has(records.text(row, 'campaignId')));
    for (const row of rows) {
      const line = adRow(records, row, place!, span);
      const level = LEVELS[entityOf(records, row) as keyof typeof LEVELS];
      if (level) tables[level].push(line);
      tables.ad_settings.push(...settingOf(records, row, line, seenOn ?? span.end));
      earlier.add(records.text(row, 'campaignId'));
    }
  }
  const terms = sheets('term', 'spend').flatMap((records) =>
    records.rows.map((row) => adRow(records, row, place!, span)),
  );
  return terms.length ? { ...tables, ad_search_terms: terms } : tables;
}
