import { WritePriceQuantity } from '../../../analysis/inputs.ts';
import { parseInput } from '../../../analysis/operations.ts';
import { uploadOf } from '../../../analysis/uploads/uploads.ts';
import type { Field } from '../../../contract/actions.ts';
import { AppError } from '../../../contract/errors.ts';
import { isAdEntity } from '../../../marketplaces/fields.ts';
import { marketplaceOf } from '../../../marketplaces/marketplaces.ts';
import type { Platform } from '../../../marketplaces/platform.ts';
import { namesOf } from '../../../marketplaces/reports.ts';
import type { UploadFile } from '../../../marketplaces/uploads/formats.ts';
import { groupBy } from '../../../platform/group-by.ts';
import { say } from '../../messages.ts';
import { cellsIn } from './lines.ts';
import type { StoredRow } from '../../sets/sets.ts';

type Cells = Record<string, string>;
export interface Ready {
  row: StoredRow;
  cells: Field[];
}

function bulkRow([{ row, cells }, ...others]: [Ready, ...Ready[]], { ads }: Platform): Cells {
  if (!ads?.bulk?.isAbout(row, cellsIn(cells))) throw new AppError('invalid', say.needsBulkCheck({ n: row.n }));
  return ads.bulk.rowOf([row, ...others.map((other) => other.row)], cellsIn(cells));
}

function priceRow(ready: [Ready, ...Ready[]], platform: Platform): Cells {
  const { row, cells } = ready[0];
  const isHeld = platform.holdsStock?.((field) => namesOf(field).map(cellsIn(cells)).join(''));
  if (isHeld && ready.some((each) => each.row.field === 'quantity'))
    throw new AppError('invalid', say.fbaOffer({ id: row.id }));
  return { sku: row.id, ...Object.fromEntries(ready.map((each) => [each.row.field, each.row.after])) };
}

/** A sheet can add a negative, but not change one that exists. */
function isForBulkSheet({ row }: Ready): boolean {
  return isAdEntity(row.entity) && !row.entity.startsWith('negative_');
}

/** An upload of the rows that belong in one file: a bulk sheet for ads, and otherwise a price file. */
export async function sheetOf(
  marketplace: string,
  ready: Ready[],
  partner: string | undefined,
): Promise<UploadFile & { rows: StoredRow[] }> {
  const isAds = ready.some(isForBulkSheet);
  const chosen = ready.filter(isAds ? isForBulkSheet : ({ row }) => !isAdEntity(row.entity));
  if (!chosen.length) throw new AppError('invalid', say.negativeByPage());
  const things = [...groupBy(chosen, ({ row }) => (row.before === null ? row.n : `${row.entity} ${row.id}`)).values()];
  const rows = things.map((thing) => (isAds ? bulkRow : priceRow)(thing, marketplaceOf(marketplace).platform));
  const file = await uploadOf(
    isAds ? 'bulkSheet' : 'prices',
    parseInput(WritePriceQuantity, { marketplace, rows, partner }),
  );
  return { ...file, rows: chosen.map(({ row }) => row) };
}
