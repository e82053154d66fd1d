import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import type { Message } from '../../contract/text.ts';
import { type Marketplace, marketplaceOf, PLATFORMS } from '../../marketplaces/marketplaces.ts';
import type {
  CheckOptions,
  ExportRow,
  Findings,
  UploadFile,
  UploadFormat,
  Uploads,
} from '../../marketplaces/uploads/formats.ts';
import { words } from '../../marketplaces/uploads/messages.ts';
import { problemsOf, refuseProblems, UploadRow } from '../../marketplaces/uploads/rows.ts';
import { type Grid, quoted } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { openGrids } from '../../marketplaces/files.ts';
import { chooseSheet, recordsOf } from '../../tables/read.ts';
import { tableOf } from '../../tables/table.ts';
import type { Context } from '../context.ts';
import type { CheckUpload, WriteListingFile, WritePriceQuantity } from '../inputs.ts';
import { say } from '../messages.ts';
import { Source } from '../source.ts';

type WriteInput = z.output<typeof WritePriceQuantity>;
type CheckInput = z.output<typeof CheckUpload>;

async function formatOf<K extends keyof Uploads>(
  { platform, code }: Marketplace,
  kind: K,
  what: string,
): Promise<NonNullable<Uploads[K]>> {
  const format = (await platform.uploads?.())?.[kind];
  if (format) return format;
  throw new AppError('invalid', say.noUploadFormat({ what, code }));
}

async function checkOptions(
  { current: path, allowLargeChanges }: Pick<WriteInput, 'current' | 'allowLargeChanges'>,
  marketplace: Marketplace,
  isBulk: boolean,
  context?: Context,
): Promise<CheckOptions> {
  if (!path) return { current: undefined, allowLargeChanges };
  const source = await Source.open(context!, path, {});
  const { records } = source;
  if (isBulk) records.require(say.checkingAgainstExport(), 'entity');
  else records.require(say.checkingAgainstListings(), 'sku', 'partnerSku');
  const current = source.rowsOf(marketplace).map(
    (row): ExportRow => ({
      sku: records.sku(row),
      has: (field) => records.has(field),
      text: (field) => records.text(row, field),
      amount: (field) => records.amount(row, field),
      day: (field) => records.day(row, field),
    }),
  );
  return { current, allowLargeChanges };
}

/** `context` is needed only to read `current`. */
export async function uploadOf(
  kind: 'bulkSheet' | 'prices',
  input: WriteInput,
  context?: Context,
): Promise<UploadFile & { warnings: Message[] }> {
  const hints = input.partner ? PLATFORMS.flatMap(({ id, needsPartner }) => (needsPartner ? id : [])) : [];
  const marketplace = marketplaceOf(input.marketplace, hints);
  const isBulk = kind === 'bulkSheet';
  const format = await formatOf(marketplace, kind, isBulk ? 'bulk sheet' : 'price file');
  const rows = input.rows.map(
    (cells, at) => new UploadRow(words.row({ n: at + 1 }), cells, format.columns, marketplace),
  );
  format.check(rows, await checkOptions(input, marketplace, isBulk, context));
  refuseProblems(rows);
  return {
    ...(await format.write(rows, marketplace, input.partner)),
    warnings: input.current ? [] : [format.unchecked],
  };
}

export function writerOf(kind: 'bulkSheet' | 'prices'): (input: WriteInput, context: Context) => Promise<object> {
  return async (input, context) => {
    const { name, content, warnings } = await uploadOf(kind, input, context);
    return { file: await context.save(name, content), rowCount: input.rows.length, warnings };
  };
}

export async function writeListingFile(input: z.output<typeof WriteListingFile>, context: Context): Promise<object> {
  const marketplace = marketplaceOf(input.marketplace);
  const fill = await formatOf(marketplace, 'fillTemplate', 'listing template');
  const grids = await openGrids(await context.read(input.file), { encoding: input.encoding, delimiter: 'tab' });
  const { name, content, skus, warnings } = fill(grids, input.rows, marketplace);
  return { file: await context.save(name, content), rowCount: skus.length, skus, warnings };
}

/** A marketplace takes the first row for the names and every other row for data, so nothing is skipped as a note. */
function rowsOf(
  grid: Grid,
  { columns, ignored }: UploadFormat,
  marketplace: Marketplace,
  input: CheckInput,
): UploadRow[] {
  const table = tableOf(grid, { ...input, headerRow: 1, keepTotals: true });
  const names = table.columns.map(({ name }) => name);
  const read = names.filter((name) => !ignored?.test(keyOf(name)));
  return recordsOf(names, table.rows).map((row, at) => {
    // A column that a finished file lacks is uploaded as blank.
    const cells = Object.fromEntries([
      ...[...columns.values()].map((name) => [name, null]),
      ...read.map((name) => [name, row[name] ?? null]),
    ]);
    const n = table.rowNumbers[at]!;
    return new UploadRow(
      grid.name ? words.rowOfSheet({ sheet: quoted(grid.name), n }) : words.row({ n }),
      cells,
      columns,
      marketplace,
    );
  });
}

function verdict(kind: string, { rowCount, problems, warnings }: Findings & { rowCount: number }): object {
  return { kind, valid: !problems.length, rowCount, problemCount: problems.length, problems, warnings };
}

export async function checkUpload(input: CheckInput, context: Context): Promise<object> {
  const [marketplace, bytes] = [marketplaceOf(input.marketplace), await context.read(input.file)];
  if (input.file.toLowerCase().endsWith('.json'))
    return verdict(
      'listings feed',
      (await formatOf(marketplace, 'checkFeed', 'JSON feed'))(new TextDecoder().decode(bytes)),
    );
  const grids = await openGrids(bytes, input);
  const findings: Findings = { problems: [], warnings: [] };
  const bulk = (await marketplace.platform.uploads?.())?.bulkSheet;
  const bulkRows = bulk?.rowsIn(grids, (grid) => rowsOf(grid, bulk, marketplace, input), findings);
  const format = (bulkRows && bulk) ?? (await formatOf(marketplace, 'prices', 'price file'));
  const grid = chooseSheet(grids, input.sheet);
  const rows = bulkRows ?? rowsOf(grid, format, marketplace, input);
  if (grid.isText) findings.problems.push(...(format.textProblems?.(grid, marketplace) ?? []));
  format.check(rows, await checkOptions(input, marketplace, format === bulk, context));
  if (!input.current) findings.warnings.push(format.unchecked);
  findings.problems.push(...(rows.length ? problemsOf(rows) : [words.noChange()]));
  return verdict(bulkRows ? 'bulk sheet' : 'price and quantity', { ...findings, rowCount: rows.length });
}
