import { found, Refusal, type Upload } from '../model.ts';
import { parseAmount } from '../money.ts';
import type { Visit } from '../session.ts';
import { type Cells, processBatch } from './batch.ts';

/** A blank cell changes nothing. A suppressed listing takes its new price and stays off sale. */
export function applyPriceFile(visit: Visit, name: string, content: Buffer): Upload {
  const { state, market } = visit;
  const rows = new TextDecoder()
    .decode(content)
    .split(/\r?\n/)
    .map((line) => line.split('\t'));
  if (!rows[0]?.includes('sku')) throw new Refusal(`${name} is not a tab-separated file with a "sku" column.`);
  const isFilled = (cells: Cells): boolean => ['sku', 'price', 'quantity'].some(cells);
  return processBatch(visit, { kind: 'price and quantity', name }, rows, isFilled, (cells) => {
    const product = found(
      market.products.find(({ sku }) => sku === cells('sku')),
      'SKU',
    );
    const quantity = cells('quantity');
    if (!/^\d{0,6}$/.test(quantity)) throw new Refusal(`"${quantity}" is not a quantity.`);
    if (cells('price')) state.change(market, 'product', product, 'price', parseAmount(cells('price'), 'price'));
    if (quantity) state.change(market, 'product', product, 'available', Number(quantity));
  });
}
