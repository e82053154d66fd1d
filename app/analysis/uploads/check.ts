import type { z } from 'zod';
import { type Grid, quoted } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { openGrids } from '../../tables/open.ts';
import { chooseSheet, recordsOf } from '../../tables/read.ts';
import { tableOf } from '../../tables/table.ts';
import type { Context } from '../context.ts';
import type { CheckUpload } from '../inputs.ts';
import { type Marketplace, marketplaceOf } from '../marketplaces.ts';
import { BULK_COLUMNS, BULK_SHEET, checkBulkRows } from './bulk.ts';
import { checkFeed } from './feed.ts';
import { checkPriceRows, priceColumns } from './prices.ts';
import { amazonOnly, Draft, problemsOf } from './rules.ts';

type Input = z.output<typeof CheckUpload>;

const OTHER_AMAZON_SHEETS =
  /^(Portfolios|Config|Sheet\d+|(Sponsored (Brands|Display)|SB Multi Ad Group|RAS) Campaigns|(SP|SB|RAS) Search Term Report)$/;
/** Columns that a marketplace ignores on upload, or that every row shares. */
const IGNORED =
  /informational only|^(impressions|clicks|click through rate|spend|sales|orders|units|conversion rate|acos|cpc|roas|country code|id partner)$/;

/** A marketplace takes the first row for the names and every other row for data, so nothing is skipped as a note. */
function draftsOf(grid: Grid, columns: Map<string, string>, marketplace: Marketplace, input: Input): Draft[] {
  const table = tableOf(grid, { ...input, headerRow: 1, keepTotals: true });
  const names = table.columns.map(({ name }) => name);
  const sheet = grid.name ? `${quoted(grid.name)} ` : '';
  const read = names.filter((name) => !IGNORED.test(keyOf(name)));
  return recordsOf(names, table.rows).map((row, at) => {
    const cells = Object.fromEntries(read.map((name) => [name, row[name] ?? null]));
    return new Draft(`${sheet}Row ${table.rowNumbers[at]}`, cells, columns, marketplace);
  });
}

function hasEntities({ rows }: Grid): boolean {
  return rows[0]?.some((cell) => keyOf(String(cell)) === 'entity') ?? false;
}

function bulkDrafts(
  grids: Grid[],
  marketplace: Marketplace,
  input: Input,
  problems: string[],
  warnings: string[],
): Draft[] {
  return grids.flatMap((grid) => {
    if (grid.hidden || !grid.rows.length) return [];
    const isMain = grid.name === BULK_SHEET;
    if (!isMain && OTHER_AMAZON_SHEETS.test(grid.name) && (grids.length > 1 || !hasEntities(grid))) {
      const acts = grid.rows
        .slice(1)
        .some((row) => row.some((cell) => /^(create|update|archive)$/i.test(String(cell))));
      if (acts)
        warnings.push(`Sheet ${quoted(grid.name)} has operations that were not checked: only Sponsored Products is.`);
      return [];
    }
    if (!isMain)
      problems.push(
        `${grid.name ? `Sheet ${quoted(grid.name)} is not one that Amazon reads` : 'The file is not a workbook'}: the rows belong on a sheet named "${BULK_SHEET}".`,
      );
    if (!hasEntities(grid)) return [];
    // Amazon ignores a row with no operation, as every row of an export is.
    return draftsOf(grid, BULK_COLUMNS, marketplace, input).filter((draft) => {
      if (draft.cells.has('Operation')) return true;
      if (keyOf(draft.text('Product')) !== 'sponsored products')
        problems.push(`${draft.place}: ${quoted([...draft.cells.values()].join(' '))} is a note among the data.`);
      return false;
    });
  });
}

function verdict(kind: string, { rowCount, problems, warnings }: ReturnType<typeof checkFeed>): object {
  return { kind, valid: !problems.length, rowCount, problemCount: problems.length, problems, warnings };
}

export async function checkUpload(input: Input, context: Context): Promise<object> {
  const bytes = await context.read(input.file);
  if (input.file.toLowerCase().endsWith('.json'))
    return verdict('listings feed', checkFeed(new TextDecoder().decode(bytes)));
  const grids = await openGrids(bytes, input);
  const marketplace = marketplaceOf(input.marketplace);
  const isBulk = grids.some(hasEntities);
  const [general, warnings]: [string[], string[]] = [[], []];
  const drafts = isBulk
    ? bulkDrafts(grids, amazonOnly(marketplace, 'A bulk sheet'), input, general, warnings)
    : draftsOf(chooseSheet(grids, input.sheet), priceColumns(marketplace), marketplace, input);
  await (isBulk ? checkBulkRows : checkPriceRows)(drafts, input, context);
  if (!drafts.length) general.push('No row changes anything.');
  const problems = [...general, ...problemsOf(drafts)];
  return verdict(isBulk ? 'bulk sheet' : 'price and quantity', { rowCount: drafts.length, problems, warnings });
}
