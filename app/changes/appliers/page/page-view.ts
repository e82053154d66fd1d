// What `look.js` says of a document, and what that means for a row: its field, its Save button, and the ways to them.
import type { Field } from '../../../contract/actions.ts';
import { FINDING } from '../../../policy/gate/label-words.ts';
import { keyOf } from '../../../tables/headers.ts';
import { isShortNumber, kindOf, mayNameField, namesField, namesOtherAmount, wordsOf } from '../../sets/fields.ts';
import type { StoredRow } from '../../sets/sets.ts';
import { canonical } from '../../sets/values.ts';
import { leafOf } from './claims.ts';

export interface CellControl {
  kind: 'text' | 'number' | 'lines' | 'tick' | 'choice';
  options: { label: string; value: string }[];
  /** Its name in a form's request. */
  name: string;
  isShown: boolean;
  /** What to click so that it shows. */
  opener?: string;
  /** Its place in `forms`. */
  form: number;
  formPath?: string | null;
}

export interface Cell {
  /** What a person sees it called, and what the page's code calls it. */
  labels: string[];
  codes: string[];
  value: string;
  path: string;
  isInList: boolean;
  control?: CellControl;
}

export interface Button {
  name: string;
  path: string;
  href: string;
  formPath?: string | null;
  rowPath?: string;
  submits: boolean;
  isPrimary: boolean;
  opensMenu: boolean;
  isShown: boolean;
}

/** A part of a page that is about one item. An `item` is a row or a card of a list. */
export interface PageRecord {
  scope: 'item' | 'dialog' | 'page';
  path: string;
  mentions: { id: string; name: string; isLink: boolean; isPartial: boolean; isControl: boolean; path: string }[];
  cells: Cell[];
  /** The ids by which a request may name the item. */
  keys: string[];
  links: Button[];
}

/** What a form would send. A box that is not ticked has no value. */
export type FormFields = { name: string; values: string[] }[];

export interface PageView {
  records: PageRecord[];
  forms: FormFields[];
  buttons: Button[];
  errors: string[];
  asksToSignIn: boolean;
  guide?: {
    searches: string[];
    searchOpener?: string;
    tabs: Button[];
    links: Button[];
    listed: Button[];
    menu: Button[];
  };
}

/** One step towards a row's field. */
export type Way = { open: string } | { click: string; clicks?: number };

const SAVES =
  /\b(save|update|apply|submit|confirm|ok|done|yes|speichern|aktualisieren|übernehmen|enregistrer|sauvegarder|valider|guardar|actualizar|salva|aggiorna|salvar|atualizar|opslaan|bijwerken|zapisz|spara|kaydet)\b|mettre à jour|сохранить|保存|儲存|更新|确定|确认|提交|حفظ|^[✓✔]$/i;
/** With one of these a button does more than save, or saves something else. */
const DOES_MORE =
  /\b(delete|remove|trash|archive|cancel|reset|discard|new|another|add|create|copy|duplicate|clone|publish|draft|preview|filters?|search|send|log ?out|sign ?out|löschen|neu\w*|supprimer|nouve\w+|eliminar|nuev\w|elimina|nuov\w)\b|删除|刪除|取消|新增|添加|另一个|发布|复制|削除/i;
const EDITS =
  /\b(edit|change|modify|manage|bearbeiten|ändern|modifier|editar|modificar|modifica|bewerken|edytuj)\b|编辑|編輯|修改|編集|^[✎✏]/i;
const ACTS = /^(delete|remove|(move to )?trash|archive|duplicate|clone|copy|log ?out|sign ?out)\b|^(删除|刪除|复制)/i;
/** What may stand beside `id` in the name of an item's own id. */
const ID_NAME = /^(|\d+|id|pk|key|no|nr|number|sku|code|ref|data|row|form|item|record|selected|编号|编码)$/;

export function fieldsOf(cells: Cell[]): Field[] {
  return cells.flatMap(({ labels, codes, value }) =>
    [...labels, ...codes.map(leafOf)].map((name) => ({ name, value })),
  );
}

/** A short number turns up all over a page, so it is the row's id only under a name that says whose id it is. */
export function isAbout({ id, entity }: StoredRow, { mentions, cells }: PageRecord): boolean {
  const own = mentions.filter((mention) => mention.id === id);
  const statesAnother = (name: RegExp): boolean =>
    cells.some(({ labels, value }) => labels.some((label) => name.test(label)) && value !== '' && value !== id);
  if (!isShortNumber(id)) return own.some(({ isPartial }) => !isPartial || !statesAnother(/^sku:?$/i));
  const namesOwnId = (name: string): boolean =>
    name !== '' &&
    wordsOf(name)
      .split(' ')
      .every((word) => ID_NAME.test(word) || entity.split('_').includes(word));
  return own.some(({ name, isLink }) => namesOwnId(name) && !(isLink && statesAnother(/^(id|#)$/i)));
}

export function nameOf({ labels, codes }: Cell): string {
  return labels[0] ?? codes[0] ?? '';
}

/** Lower is surer. `MAY_NAME` has the field's word among others, and is told from its like by its value. */
const MAY_NAME = 3;

function rankOf(row: StoredRow, { labels, codes }: Cell): number {
  const given = row.column ?? row.foundAs;
  if (given && [...labels, ...codes].some((name) => keyOf(name) === keyOf(given))) return 0;
  if (labels.some((label) => namesOtherAmount(row.field, label.replace(/ for .*/s, '')))) return Infinity;
  // In a table CPC is what a click has cost.
  const names = [...labels.filter((label) => wordsOf(label) !== 'cpc'), ...codes.map(leafOf)];
  if (names.some((name) => wordsOf(name) === wordsOf(row.field))) return 1;
  if (names.some((name) => namesField(row, name))) return 2;
  return names.some((name) => mayNameField(row, name)) ? MAY_NAME : Infinity;
}

function bestOf(row: StoredRow, cells: Cell[], currency: string): { cell: Cell; value: string } | undefined {
  const fitting = cells.flatMap((cell) => {
    const rank = rankOf(row, cell);
    const isOfKind = cell.control?.kind !== 'tick' || kindOf(row.field) === 'state';
    const value = rank < Infinity && isOfKind ? canonical(row.field, cell.value, currency) : undefined;
    return value === undefined ? [] : { cell, value, rank };
  });
  const rank = Math.min(...fitting.map((each) => each.rank));
  const best = fitting.filter((each) => each.rank === rank);
  const shown = best.filter(({ cell }) => cell.control?.isShown);
  const hasOwnName = new Set(best.map(({ cell }) => nameOf(cell))).size === best.length;
  if (best.length < 2) return best[0];
  if (!hasOwnName)
    return shown.length === 1 && new Set(best.map(({ value }) => value)).size === 1 ? shown[0] : undefined;
  const expected = best.filter(({ value }) => value === row.before || value === row.after);
  // A price before tax and one with it follow each other, but two warehouses' stock does not.
  return expected.length === 1 || kindOf(row.field) === 'money' ? expected[0] : undefined;
}

/** The row's field in the record: one that can be changed, if there is one. Of several alike, none. */
export function fieldIn(
  row: StoredRow,
  { scope, cells: all, mentions }: PageRecord,
  currency: string,
): { cell: Cell; value: string } | undefined {
  // A table on an item's page is the item's only as a part of its form. Otherwise it may be the results of a search for it.
  const naming = mentions.filter(({ id }) => id === row.id);
  const isOfItem = ({ control }: Cell): boolean =>
    !!control?.formPath &&
    (!naming.length || naming.some(({ isControl, path }) => isControl && isInside(path, control.formPath)));
  const cells = all.filter((cell) => scope !== 'page' || !cell.isInList || isOfItem(cell));
  const editable = cells.filter(({ control }) => control);
  const own = scope === 'page' ? editable.filter(({ isInList }) => !isInList) : [];
  const control = bestOf(row, own, currency) ?? bestOf(row, editable, currency);
  const text = bestOf(
    row,
    cells.filter((cell) => !cell.control),
    currency,
  );
  const isExpected = control?.value === row.before || control?.value === row.after;
  return control && (isExpected || !text || rankOf(row, control.cell) <= rankOf(row, text.cell)) ? control : text;
}

function sharedDepth(one: string, other: string): number {
  const [steps, others] = [one.split(/[> ]/), other.split(/[> ]/)];
  const at = steps.findIndex((step, index) => step !== others[index]);
  return at < 0 ? steps.length : at;
}

export function isInside(path: string, outer: string | undefined | null): boolean {
  return !!outer && (path.startsWith(`${outer}>`) || path.startsWith(`${outer} `));
}

/** The Save button nearest to the control. One with no such name counts if it is its form's only or main button. */
export function saveButtonFor(path: string, formPath: CellControl['formPath'], buttons: Button[]): Button | undefined {
  const possible = buttons.filter(
    (button) =>
      button.path !== path &&
      !button.opensMenu &&
      !DOES_MORE.test(button.name.replace(/^(save) .*\d.*/is, '$1')) &&
      (!button.rowPath ||
        isInside(path, button.rowPath) ||
        (!!formPath &&
          button.formPath === formPath &&
          !buttons.some((other) => other !== button && other.name === button.name))) &&
      (!formPath || !button.formPath || button.formPath === formPath),
  );
  const submitting = possible.filter((button) => formPath && button.submits && !FINDING.test(button.name));
  const named = possible.filter(({ name }) => SAVES.test(name) && name.length < 80);
  const chosen = named.length
    ? named
    : submitting.length === 1
      ? submitting
      : submitting.filter(({ isPrimary }) => isPrimary);
  return chosen.toSorted(
    (a, b) => sharedDepth(b.path, path) - sharedDepth(a.path, path) || a.name.length - b.name.length,
  )[0];
}

function isSafeLink({ href, name }: Button, site: string): boolean {
  const acts = /[/=](delete|remove|trash|duplicate|clone|copy|logout|add|create|new|history|export)($|[/?&#.])/i.test(
    href,
  );
  return URL.parse(href)?.origin === site && !acts && !ACTS.test(name);
}

/** The addresses of an item's own page: its Edit link, and its first link. */
export function linksFrom({ links }: PageRecord, site: string): string[] {
  const safe = links.filter((link) => isSafeLink(link, site));
  const own = [
    safe.find(({ name, href }) => EDITS.test(name) || /\b(edit|change)\b/.test(href)),
    safe.find(({ isShown }) => isShown),
  ];
  return [...new Set(own.flatMap((link) => link?.href ?? []))];
}

/** From a row of a list that has no control for the field. */
export function waysFromItem(record: PageRecord, cell: Cell | undefined, site: string): Way[] {
  const buttons = record.links.filter(({ href, isShown }) => !href && isShown);
  const inPlace = buttons.filter(({ name, path }) => path === cell?.path || EDITS.test(name));
  const ways: Way[] = [
    ...inPlace.filter(({ path }) => path === cell?.path).map(({ path }) => ({ click: path })),
    ...linksFrom(record, site).map((open) => ({ open })),
    ...[...inPlace.filter(({ path }) => path !== cell?.path), ...buttons.filter(({ opensMenu }) => opensMenu)].map(
      ({ path }) => ({ click: path }),
    ),
  ];
  if (cell && !record.links.some(({ path }) => path === cell.path)) ways.push({ click: cell.path, clicks: 2 });
  const text = record.mentions.find(
    ({ path }) =>
      !record.links.some((link) => link.path === path) &&
      !record.cells.some((each) => each.control && each.path === path),
  );
  return text ? [...ways, { click: text.path }] : ways;
}

/** From an item's own page: what is called Edit, its tabs, and the pages below its address. */
export function waysFromPage(row: StoredRow, { tabs, links }: NonNullable<PageView['guide']>, url: string): Way[] {
  const { origin, pathname, hash } = new URL(url);
  const here = (hash.startsWith('#/') ? `${pathname}${hash}` : pathname).replace(/\?.*|\/$/g, '');
  const usable = (button: Button): boolean => (button.href ? isSafeLink(button, origin) : !DOES_MORE.test(button.name));
  const below = links.filter(
    ({ href }) => href.startsWith(`${origin}${here}/`) && href.replace(/\/?([?#](?!\/).*)?$/, '') !== origin + here,
  );
  const edits = links.filter(({ name }) => EDITS.test(name) && name.length < 20);
  const isApt = ({ name }: Button): number =>
    Number(mayNameField(row, name) || /pric|invent|stock|variant/i.test(name));
  const all = [...new Set([...below, ...tabs, ...edits])]
    .filter(usable)
    .sort((a, b) => isApt(b) - isApt(a) || Number(edits.includes(b)) - Number(edits.includes(a)));
  return all.map(({ href, path }) => (href ? { open: href } : { click: path }));
}

export function waysFromMenu({ menu }: NonNullable<PageView['guide']>): Way[] {
  return menu.filter(({ name }) => EDITS.test(name)).map(({ path }) => ({ click: path }));
}

export function listedIn({ listed }: NonNullable<PageView['guide']>, site: string): Pick<Button, 'name' | 'href'>[] {
  return listed.filter((link) => isSafeLink(link, site)).map(({ name, href }) => ({ name, href }));
}

/** What to enter so that the control holds the row's new value: text in the page's own format, or an option's label. */
export function entryFor(row: StoredRow, { value }: Cell, { kind, options }: CellControl, currency: string): string {
  if (kind === 'choice')
    return options.find(({ label }) => canonical(row.field, label, currency) === row.after)?.label ?? row.after;
  return kindOf(row.field) === 'money' && kind !== 'number' && /,\d{1,2}\D*$/.test(value)
    ? row.after.replace('.', ',')
    : row.after;
}
