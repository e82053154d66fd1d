import { found, Refusal, type Upload } from '../model.ts';
import { parseAmount } from '../money.ts';
import type { Visit } from '../session.ts';
import { type Cells, processBatch } from './batch.ts';

export function parseQuantity(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new Refusal(`"${text}" is not a quantity.`);
  return Number(text);
}

/** A blank cell changes nothing. A suppressed listing takes its new price and stays off sale. */
export function applyPriceFile(visit: Visit, name: string, rows: string[][]): Upload {
  const { state, market } = visit;
  if (!rows[0]?.includes('sku')) throw new Refusal(`${name} is not a tab-separated price or listing file.`);
  const isFilled = (cells: Cells): boolean => ['sku', 'price', 'quantity'].some(cells);
  return processBatch(visit, { kind: 'products', name }, rows, isFilled, (cells) => {
    const product = found(
      market.products.find(({ sku }) => sku === cells('sku')),
      'SKU',
    );
    const quantity = cells('quantity') ? parseQuantity(cells('quantity')) : undefined;
    if (cells('price')) state.change(market, 'product', product, 'price', parseAmount(cells('price'), 'price'));
    if (quantity !== undefined) state.change(market, 'product', product, 'available', quantity);
  });
}
