import { expect, it } from 'vitest';
import { sheetOf } from '../../app/changes/appliers/file/sheets.ts';

const ready = (n: number, entity: string, id: string, field: string, before: string, after: string): any => ({
  row: { n, entity, id, field, before, after },
  cells: [],
});
const negative = ready(1, 'negative_keyword', '123456789012345', 'state', 'enabled', 'paused');

it('leaves an existing negative keyword out of a price file, and says that it needs its page', async () => {
  const price = ready(2, 'product', 'MUG', 'price', '12.00', '12.50');
  expect((await sheetOf('amazon-us', [negative, price], undefined)).rows).toEqual([price.row]);
  await expect(sheetOf('amazon-us', [negative], undefined)).rejects.toThrow('Apply that row on its page');
});
