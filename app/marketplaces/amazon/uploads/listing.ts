import { AppError } from '../../../contract/errors.ts';
import type { Message } from '../../../contract/text.ts';
import { filledOf, type Grid, listed, type Raw, textOf } from '../../../tables/grid.ts';
import type { Row } from '../../../tables/read.ts';
import { templateRowsOf } from '../sheets.ts';
import { uploadTextProblem } from '../../../tables/write.ts';
import type { UploadTarget } from '../../region.ts';
import type { UploadFile } from '../../uploads/formats.ts';
import { columnIndex, refuseProblems, refuseRepeats, UploadRow } from '../../uploads/rows.ts';
import { MAX_SKU_BYTES } from './prices.ts';
import { checkEncodable, flatFile } from './text.ts';
import { words } from '../../uploads/messages.ts';
import { ofAmazon, say } from './messages.ts';

interface Template {
  /** The rows above the data, with Amazon's example product blanked. */
  head: string[][];
  fields: string[];
  sku: string;
  action: string;
  /** For a template that was saved without its sheet of valid values. */
  actions: string[];
  /** A dropdown's values, by field. */
  choices: Map<string, string[]>;
}

const LEGACY = { sku: 'item_sku', action: 'update_delete', actions: ['Update', 'PartialUpdate', 'Delete'] };
const CURRENT = {
  sku: 'contribution_sku#1.value',
  action: '::record_action',
  actions: [
    'Create or Replace (Full Update)|Edit (Partial Update)|Delete',
    'Erstellen oder Ersetzen (Vollständige Aktualisierung)|Bearbeiten (Teilaktualisierung)|Löschen',
    'Créer ou remplacer (actualisation complète)|Modifier (mise à jour partielle)|Supprimer',
    'Crear o reemplazar (actualización completa)|Editar (actualización parcial)',
    'Modifica (aggiornamento parziale)|Elimina',
    'Aanmaken of vervangen (volledige update)|Bewerken (gedeeltelijke update)|Verwijderen',
  ].flatMap((words) => words.split('|')),
};
const PRICE = /^(standard_price|sale_price|list_price)$|value_with_tax$/;
const DROPDOWN = / - \[.*\]$/;
const QUANTITY = /^(fulfillment_availability#\d+\.)?quantity$/;

/** The sheet of valid values is named in the template's language. It has a row for each dropdown: `Label - [ type ]`, then the values. */
function choicesOf(grids: Grid[], labels: string[], fields: string[]): Map<string, string[]> {
  const choices = new Map<string, string[]>();
  const isDropdown = (row: Raw[]): boolean => DROPDOWN.test(textOf(filledOf(row)[0] ?? null));
  const sheet = grids.find(({ name, rows }) => name === 'Valid Values' || rows.some(isDropdown));
  for (const row of sheet?.rows ?? []) {
    const [label = '', ...values] = filledOf(row).map(textOf);
    const named = fields.filter((field, x) => field === label || labels[x] === label.replace(DROPDOWN, ''));
    for (const field of values.length ? named : []) choices.set(field, [...(choices.get(field) ?? []), ...values]);
  }
  return choices;
}

function readTemplate(grids: Grid[]): Template {
  const grid = grids.find(templateRowsOf);
  const places = grid && templateRowsOf(grid);
  if (!grid || !places) throw new AppError('invalid', say.notATemplate());
  const rows = grid.rows.slice(0, 50).map((row) => row.map((cell) => textOf(cell).replace(/\p{Cc}+/gu, ' ')));
  const { labelRow, attributeRow: fieldRow, dataRow } = places;
  const fields = rows[fieldRow - 1] ?? [];
  const style = [CURRENT, LEGACY].find(({ sku }) => fields.includes(sku));
  if (!style) throw new AppError('invalid', say.templateWithoutSku({ fieldRow, sku: CURRENT.sku, sku2: LEGACY.sku }));
  const head = Array.from({ length: dataRow - 1 }, (_, at) =>
    at < fieldRow ? (rows[at] ?? []) : fields.map(() => ''),
  );
  return { ...style, head, fields, choices: choicesOf(grids, rows[labelRow - 1] ?? [], fields) };
}

/** The codes of the marketplaces whose ids are in the text. */
function marketplacesIn(text: string, { platform }: UploadTarget): string[] {
  const regions = platform.regions === 'currencies' ? [] : platform.regions;
  return regions.flatMap(({ id, country }) =>
    id && text.includes(id) ? `${platform.id}-${country}`.toLowerCase() : [],
  );
}

/** Returns a warning if the template does not say which marketplace it is for. */
function checkStamp({ head, fields }: Template, marketplace: UploadTarget): Message[] {
  const stamp = head[0]?.join('&') ?? '';
  const primary = /primaryMarketplaceId=([^&]*)/.exec(stamp)?.[1];
  const stamped = [primary ?? '', stamp, fields.join()]
    .map((text) => marketplacesIn(text, marketplace))
    .find((found) => found.length);
  if (!stamped) return [ofAmazon.unstamped({ code: marketplace.code })];
  if (stamped.includes(marketplace.code)) return [];
  throw new AppError('invalid', say.templateOfOther({ stamped: listed(stamped), code: marketplace.code }));
}

function checkRow(row: UploadRow, { sku, action, actions, choices }: Template): void {
  // Amazon takes a blank action for a full update, which wipes the fields that are left out.
  row.need([sku, action]);
  checkEncodable(row);
  row.checkSku(sku, MAX_SKU_BYTES);
  row.choose(action, choices.get(action) ?? actions);
  for (const [field, value] of row.cells) {
    const problem = uploadTextProblem(value);
    const [foreign] = marketplacesIn(field, row.marketplace).filter((code) => code !== row.marketplace.code);
    const allowed = choices.get(field);
    if (problem) row.refuse(words.inCell({ column: field, problem }));
    if (foreign) row.refuse(ofAmazon.foreignField({ field, foreign, code: row.marketplace.code }));
    if (
      allowed &&
      field !== action &&
      !/brand|manufacturer|colou?r_name|size_name|^(color|size|style|material)\[/.test(field)
    )
      row.choose(field, allowed);
    if (PRICE.test(field)) row.figure(field, 0.01, 100_000_000);
    if (QUANTITY.test(field)) row.figure(field, 0, 99_999_999, 0);
    if (/product_id(_value)?$/.test(field) && typeof value === 'number') row.refuse(words.asText({ column: field }));
  }
  if (/^child$/i.test(row.text('parent_child'))) row.need(['parent_sku', 'variation_theme'], ofAmazon.child());
}

export function fillTemplate(
  grids: Grid[],
  given: Row[],
  marketplace: UploadTarget,
): UploadFile & { skus: string[]; warnings: Message[] } {
  const template = readTemplate(grids);
  const warnings = checkStamp(template, marketplace);
  const columns = columnIndex(template.fields.filter(Boolean));
  const rows = given.map((cells, at) => new UploadRow(words.row({ n: at + 1 }), cells, columns, marketplace));
  for (const row of rows) checkRow(row, template);
  refuseRepeats(rows, (row) => row.text(template.sku));
  refuseProblems(rows);
  const content = flatFile(
    [...template.head, ...rows.map((row) => template.fields.map((field) => row.text(field)))],
    marketplace,
  );
  return {
    name: `listings-${marketplace.code}.txt`,
    content,
    skus: rows.map((row) => row.text(template.sku)),
    warnings,
  };
}
