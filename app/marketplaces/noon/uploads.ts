import { AppError } from '../../contract/errors.ts';
import { defineMessages } from '../../contract/text.ts';
import { writeCsv } from '../../tables/write.ts';
import type { UploadFormat } from '../uploads/formats.ts';
import { checkPrices, MAX_PRICE, priceCells } from '../uploads/prices.ts';
import { columnIndex } from '../uploads/rows.ts';
import { words } from '../uploads/messages.ts';

const say = defineMessages('marketplaces.noon', {
  needsPartner: [
    'Noon’s price file needs the number in the project’s id, after PRJ.',
    'Noon 的价格文件需要卖家编号（项目编号 PRJ 后面的数字）。',
    'Noon’s price file needs --partner: the number in the project’s id, PRJ….',
  ],
});

const COLUMNS = ['sku', 'price', 'sale_price', 'sale_start', 'sale_end', 'is_active'];

export const prices: UploadFormat = {
  columns: columnIndex(COLUMNS).set('partner sku', 'sku'),
  ignored: /^(country code|id partner)$/,
  unchecked: words.skusUnchecked(),
  check(rows, options) {
    for (const row of rows) {
      const [price, sale] = ['price', 'sale_price'].map((column) => row.figure(column, 0.01, MAX_PRICE));
      if (sale && price?.lte(sale)) row.refuse(words.notBelow({ column: 'sale_price', other: 'price' }));
      const [start, end] = [row.day('sale_start'), row.day('sale_end')];
      if (start && end && end < start) row.refuse(words.endsEarly({ end: 'sale_end', start: 'sale_start' }));
    }
    checkPrices(rows, options);
  },
  write(rows, { code, country }, partner) {
    if (!partner) throw new AppError('invalid', say.needsPartner());
    const used = COLUMNS.filter((name) => rows.some(({ cells }) => cells.has(name)));
    const lines = rows.map((row) => [country?.toLowerCase() ?? '', partner, ...priceCells(row, used)]);
    const content = writeCsv([['country_code', 'id_partner', 'partner_sku', ...used.slice(1)], ...lines]);
    return { name: `price-quantity-${code}.csv`, content };
  },
};
