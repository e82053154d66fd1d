import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { type Grid, listed, textOf } from '../../tables/grid.ts';
import { openGrids } from '../../tables/open.ts';
import { findSheet } from '../../tables/read.ts';
import { uploadTextProblem, writeTabbed } from '../../tables/write.ts';
import type { Context } from '../context.ts';
import type { WriteListingFile } from '../inputs.ts';
import { type Marketplace, MARKETPLACES, marketplaceOf } from '../marketplaces.ts';
import { amazonOnly, columnIndex, Draft, refuseProblems, refuseRepeats } from './rules.ts';

interface Template {
  /** The rows above the data, with Amazon's example product blanked. */
  head: string[][];
  fields: string[];
  sku: string;
  action: string;
  actions: string[];
  /** A dropdown's values, by field. */
  choices: Map<string, string[]>;
}

const LEGACY = { sku: 'item_sku', action: 'update_delete', actions: ['Update', 'PartialUpdate', 'Delete'] };
const CURRENT = {
  sku: 'contribution_sku#1.value',
  action: '::record_action',
  actions: ['Create or Replace (Full Update)', 'Edit (Partial Update)', 'Delete'],
};
const PRICE = /^(standard_price|sale_price|list_price)$|value_with_tax$/;
const QUANTITY = /^(fulfillment_availability#\d+\.)?quantity$/;

/** The "Valid Values" sheet has a row for each dropdown: its label, perhaps with ` - [ type ]`, then the values. */
function choicesOf(grids: Grid[], labels: string[], fields: string[]): Map<string, string[]> {
  const choices = new Map<string, string[]>();
  for (const row of findSheet(grids, 'Valid Values')?.rows ?? []) {
    const [label = '', ...values] = row.map(textOf).filter(Boolean);
    const named = fields.filter((field, x) => field === label || labels[x] === label.replace(/ - \[.*\]$/, ''));
    for (const field of values.length ? named : []) choices.set(field, [...(choices.get(field) ?? []), ...values]);
  }
  return choices;
}

function readTemplate(grids: Grid[]): Template {
  const grid = grids.find(({ rows }) => /^(TemplateType=|settings=)/.test(textOf(rows[0]?.[0] ?? null)));
  if (!grid)
    throw new AppError(
      'invalid',
      'The file is not a listing template: no sheet starts with "TemplateType=" or "settings=". Download one from Seller Central.',
    );
  const rows = grid.rows.slice(0, 50).map((row) => row.map((cell) => textOf(cell).replace(/\p{Cc}+/gu, ' ')));
  const setting = (name: string, usual: number): number =>
    Math.min(50, Number(new RegExp(`\\b${name}=(\\d+)`).exec(rows[0]?.join('&') ?? '')?.[1] ?? usual));
  const [labelRow, fieldRow, dataRow] = [setting('labelRow', 2), setting('attributeRow', 3), setting('dataRow', 4)];
  const fields = rows[fieldRow - 1] ?? [];
  const style = [CURRENT, LEGACY].find(({ sku }) => fields.includes(sku));
  if (!style)
    throw new AppError(
      'invalid',
      `Row ${fieldRow} of the template has neither ${CURRENT.sku} nor ${LEGACY.sku}. Download it again.`,
    );
  const head = Array.from({ length: dataRow - 1 }, (_, at) =>
    at < fieldRow ? (rows[at] ?? []) : fields.map(() => ''),
  );
  return { ...style, head, fields, choices: choicesOf(grids, rows[labelRow - 1] ?? [], fields) };
}

function marketplacesIn(text: string): Marketplace[] {
  return MARKETPLACES.filter(({ id }) => id && text.includes(id));
}

/** Returns a warning if the template does not say which marketplace it is for. */
function checkStamp({ head, fields }: Template, marketplace: Marketplace): string[] {
  const stamp = head[0]?.join('&') ?? '';
  const primary = /primaryMarketplaceId=([^&]*)/.exec(stamp)?.[1];
  const stamped = [primary ?? '', stamp, fields.join()].map(marketplacesIn).find((found) => found.length);
  if (!stamped)
    return [`The template does not name its marketplace. Check that it was downloaded from ${marketplace.code}.`];
  if (stamped.includes(marketplace)) return [];
  throw new AppError(
    'invalid',
    `The template is for ${listed(stamped.map(({ code }) => code))}, not ${marketplace.code}. Switch marketplace and download it again.`,
  );
}

function checkRow(draft: Draft, { sku, action, actions, choices }: Template): void {
  // Amazon takes a blank action for a full update, which wipes the fields that are left out.
  draft.need([sku, action], 'every row');
  draft.checkSku(sku);
  draft.choose(action, choices.get(action) ?? actions);
  for (const [field, value] of draft.cells) {
    const problem = uploadTextProblem(value);
    const [foreign] = marketplacesIn(field).filter((each) => each !== draft.marketplace);
    const allowed = choices.get(field);
    if (problem) draft.refuse(`${field} ${problem}`);
    if (foreign)
      draft.refuse(`${field} belongs to ${foreign.code}, so ${draft.marketplace.code} would get no such value`);
    if (
      allowed &&
      field !== action &&
      !/brand|manufacturer|colou?r_name|size_name|^(color|size|style|material)\[/.test(field)
    )
      draft.choose(field, allowed);
    if (PRICE.test(field)) draft.figure(field, 0.01, 100_000_000);
    if (QUANTITY.test(field)) draft.figure(field, 0, 99_999_999, 0);
    if (/product_id(_value)?$/.test(field) && typeof value === 'number')
      draft.refuse(`${field} must be given as text, or it loses its leading zeros`);
  }
  if (/^child$/i.test(draft.text('parent_child'))) draft.need(['parent_sku', 'variation_theme'], 'a child');
}

export async function writeListingFile(input: z.output<typeof WriteListingFile>, context: Context): Promise<object> {
  const marketplace = amazonOnly(marketplaceOf(input.marketplace), 'A listing flat file');
  const template = readTemplate(
    await openGrids(await context.read(input.file), { encoding: input.encoding, delimiter: 'tab' }),
  );
  const warnings = checkStamp(template, marketplace);
  const columns = columnIndex(template.fields.filter(Boolean));
  const drafts = input.rows.map((row, at) => new Draft(`Row ${at + 1}`, row, columns, marketplace));
  for (const draft of drafts) checkRow(draft, template);
  refuseRepeats(drafts, (draft) => draft.text(template.sku));
  refuseProblems(drafts);
  const rows = drafts.map((draft) => template.fields.map((field) => draft.text(field)));
  const file = await context.save(`listings-${marketplace.code}.txt`, writeTabbed([...template.head, ...rows]));
  return { file, rowCount: rows.length, skus: drafts.map((draft) => draft.text(template.sku)), warnings };
}
