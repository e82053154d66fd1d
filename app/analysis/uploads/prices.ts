import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { quoted } from '../../tables/grid.ts';
import { uploadTextProblem, writeCsv, writeTabbed } from '../../tables/write.ts';
import type { Context } from '../context.ts';
import type { WritePriceQuantity } from '../inputs.ts';
import { type Marketplace, marketplaceOf } from '../marketplaces.ts';
import { decimalsOf } from '../money.ts';
import { Source } from '../source.ts';
import { amazonOnly, columnIndex, Draft, refuseProblems, refuseRepeats } from './rules.ts';

const [LEAST, MOST] = ['minimum-seller-allowed-price', 'maximum-seller-allowed-price'];
const AMAZON = ['sku', 'price', LEAST, MOST, 'quantity', 'handling-time', 'fulfillment-channel'];
const NOON = ['sku', 'price', 'sale_price', 'sale_start', 'sale_end', 'is_active'];
const MAX_PRICE = 100_000_000;

export function priceColumns({ platform }: Marketplace): Map<string, string> {
  return platform === 'noon'
    ? columnIndex(NOON).set('partner sku', 'sku')
    : columnIndex(AMAZON).set('leadtime to ship', 'handling-time');
}

function checkRow(draft: Draft): void {
  draft.need(['sku'], 'every row');
  draft.checkSku('sku');
  if (draft.cells.size < 2) draft.refuse('it changes nothing');
  const [price, least, most, sale] = ['price', LEAST, MOST, 'sale_price'].map((column) =>
    draft.figure(column, 0.01, MAX_PRICE),
  );
  draft.figure('quantity', 0, 99_999_999, 0);
  draft.figure('handling-time', 0, 120, 0);
  if ((least && (price ?? most)?.lt(least)) || (most && price?.gt(most)))
    draft.refuse('the price is not between its own minimum and maximum');
  if (sale && price?.lte(sale)) draft.refuse('sale_price is not below price');
  const [start, end] = [draft.day('sale_start'), draft.day('sale_end')];
  if (start && end && end < start) draft.refuse('sale_end is before sale_start');
  if (/^amazon/i.test(draft.text('fulfillment-channel')) && draft.cells.has('quantity'))
    draft.refuse('an FBA offer takes no quantity');
  for (const [column, value] of draft.cells) {
    const problem = uploadTextProblem(value);
    if (problem) draft.refuse(`${column} ${problem}`);
  }
}

export async function checkPriceRows(
  drafts: Draft[],
  input: { current?: string; allowLargeChanges: boolean },
  context: Context,
): Promise<void> {
  for (const draft of drafts) checkRow(draft);
  refuseRepeats(drafts, (draft) => draft.text('sku'));
  if (!input.current || !drafts[0]) return;
  const source = await Source.open(context, input.current, {});
  const { records } = source;
  records.require('Checking against a listings report', 'sku', 'partnerSku');
  const known = new Map(source.rowsOf(drafts[0].marketplace).map((row) => [records.sku(row), row]));
  for (const draft of drafts) {
    const row = known.get(draft.text('sku'));
    if (row === undefined) {
      draft.refuse(`${source.name} has no SKU ${quoted(draft.text('sku'))}`);
      continue;
    }
    const isFba = /^(amazon|afn)/i.test(records.text(row, 'channel')) || /^yes/i.test(records.text(row, 'fbaListing'));
    if (isFba && draft.cells.has('quantity') && !draft.cells.has('fulfillment-channel')) {
      draft.refuse(
        'a quantity could turn this FBA offer into a merchant-fulfilled one. If that is meant, set fulfillment-channel to DEFAULT',
      );
    }
    if (!input.allowLargeChanges)
      for (const column of ['price', 'sale_price']) draft.checkChange(column, records.amount(row, 'price'));
  }
}

export async function writePriceQuantity(
  input: z.output<typeof WritePriceQuantity>,
  context: Context,
): Promise<object> {
  const marketplace = marketplaceOf(input.marketplace, input.partner ? 'noon' : 'amazon');
  const isNoon = marketplace.platform === 'noon';
  if (!isNoon) amazonOnly(marketplace, 'A price-and-quantity file');
  if (isNoon && !input.partner)
    throw new AppError('invalid', 'Noon’s price file needs --partner: the number in the project’s id, PRJ….');
  const columns = priceColumns(marketplace);
  const drafts = input.rows.map((row, at) => new Draft(`Row ${at + 1}`, row, columns, marketplace));
  await checkPriceRows(drafts, input, context);
  refuseProblems(drafts);

  const cellsOf = (draft: Draft, names: string[]): string[] =>
    names.map((name) =>
      name.endsWith('price') && draft.cells.has(name)
        ? Number(draft.text(name)).toFixed(decimalsOf(marketplace.currency))
        : draft.text(name),
    );
  const used = NOON.filter((name) => drafts.some(({ cells }) => cells.has(name)));
  const content = isNoon
    ? writeCsv([
        ['country_code', 'id_partner', 'partner_sku', ...used.slice(1)],
        ...drafts.map((draft) => [marketplace.country.toLowerCase(), input.partner ?? '', ...cellsOf(draft, used)]),
      ])
    : writeTabbed([AMAZON, ...drafts.map((draft) => cellsOf(draft, AMAZON))]);
  const file = await context.save(`price-quantity-${marketplace.code}.${isNoon ? 'csv' : 'txt'}`, content);
  return {
    file,
    rowCount: drafts.length,
    warnings: input.current
      ? []
      : ['Without --current, the SKUs, FBA offers and the size of each change were not checked.'],
  };
}
