import { quoted } from '../../tables/grid.ts';
import { uploadTextProblem } from '../../tables/write.ts';
import { decimalsOf } from '../money.ts';
import type { CheckOptions } from './formats.ts';
import { refuseRepeats, type UploadRow } from './rows.ts';
import { words } from './messages.ts';

export const MAX_PRICE = 100_000_000;

/** What holds for every platform's price file. */
export function checkPrices(
  rows: UploadRow[],
  { current, allowLargeChanges }: CheckOptions,
  maxSkuBytes?: number,
): void {
  const listings = new Map(current?.map((listing) => [listing.sku, listing]));
  for (const row of rows) {
    row.need(['sku']);
    row.checkSku('sku', maxSkuBytes);
    if (row.cells.size < 2) row.refuse(words.changesNothing());
    for (const [column, value] of row.cells) {
      const problem = uploadTextProblem(value);
      if (problem) row.refuse(words.inCell({ column, problem }));
    }
    const listing = listings.get(row.text('sku'));
    if (current && !listing) row.refuse(words.noSuchSku({ sku: quoted(row.text('sku')) }));
    if (!listing) continue;
    if (!allowLargeChanges)
      for (const column of ['price', 'sale_price']) row.checkChange(column, listing.amount('price'));
  }
  refuseRepeats(rows, (row) => row.text('sku'));
}

export function priceCells(row: UploadRow, columns: string[], decimalMark = '.'): string[] {
  return columns.map((name) =>
    name.endsWith('price') && row.cells.has(name)
      ? Number(row.text(name)).toFixed(decimalsOf(row.marketplace.currency)).replace('.', decimalMark)
      : row.text(name),
  );
}
