import { quoted, textOf } from '../../../tables/grid.ts';
import type { UploadTarget } from '../../region.ts';
import type { UploadFormat } from '../../uploads/formats.ts';
import { checkPrices, MAX_PRICE, priceCells } from '../../uploads/prices.ts';
import { columnIndex } from '../../uploads/rows.ts';
import { holdsStock } from '../reports.ts';
import { checkEncodable, flatFile } from './text.ts';
import { ofAmazon, ofStock } from './messages.ts';

export const MAX_SKU_BYTES = 40;
const [LEAST, MOST] = ['minimum-seller-allowed-price', 'maximum-seller-allowed-price'];
const COLUMNS = ['sku', 'price', LEAST, MOST, 'quantity', 'handling-time', 'fulfillment-channel'];

/** In the price file only: a listing template takes a point everywhere. */
function decimalMarkOf({ country }: UploadTarget): '.' | ',' {
  return ['DE', 'FR', 'IT', 'ES'].includes(country ?? '') ? ',' : '.';
}

export const prices: UploadFormat = {
  columns: columnIndex(COLUMNS).set('leadtime to ship', 'handling-time'),
  unchecked: ofAmazon.pricesUnchecked(),
  check(rows, options) {
    const held = new Set(
      options.current?.flatMap((listing) => (holdsStock((field) => listing.text(field)) ? listing.sku : [])),
    );
    for (const row of rows) {
      const [price, least, most] = ['price', LEAST, MOST].map((column) => row.figure(column, 0.01, MAX_PRICE));
      checkEncodable(row);
      row.figure('quantity', 0, 99_999_999, 0);
      row.figure('handling-time', 0, 120, 0);
      if ((least && (price ?? most)?.lt(least)) || (most && price?.gt(most))) row.refuse(ofAmazon.outsideOwnBounds());
      if (/^amazon/i.test(row.text('fulfillment-channel')) && row.cells.has('quantity'))
        row.refuse(ofAmazon.fbaQuantity());
      if (held.has(row.text('sku')) && row.cells.has('quantity') && !row.cells.has('fulfillment-channel'))
        row.refuse(ofStock.heldStock());
    }
    checkPrices(rows, options, MAX_SKU_BYTES);
  },
  textProblems({ rows: [header = [], ...rows] }, marketplace) {
    const mark = decimalMarkOf(marketplace);
    const cells = header.flatMap((name, x) => (/price$/i.test(textOf(name)) ? rows.map((row) => row[x] ?? null) : []));
    const wrong = cells.find((cell) => textOf(cell).includes(mark === ',' ? '.' : ','));
    return wrong ? [ofAmazon.decimalMark({ code: marketplace.code, mark, wrong: quoted(wrong) })] : [];
  },
  write(rows, marketplace) {
    const lines = rows.map((row) => priceCells(row, COLUMNS, decimalMarkOf(marketplace)));
    return { name: `price-quantity-${marketplace.code}.txt`, content: flatFile([COLUMNS, ...lines], marketplace) };
  },
};
