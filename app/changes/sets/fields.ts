import { nameKey } from '../../marketplaces/fields.ts';
import type { Field } from '../../contract/actions.ts';
import type { ChangeRow } from '../../contract/changes.ts';
import { keyOf } from '../../tables/headers.ts';

export type ValueKind = 'money' | 'count' | 'state' | 'addition' | 'text';
export type RowField = Pick<ChangeRow, 'entity' | 'id' | 'field' | 'column'>;

/** What pages, files and requests call the fields that have rules of their own. Any other field is text. */
const FIELDS = new Map<string, { kind: ValueKind; names: string[] }>(
  (
    [
      ['bid', 'money', 'bid|cpc|default bid|gebot|enchère|puja|offerta|出价|竞价|入札額'],
      ['budget', 'money', 'budget|tagesbudget|presupuesto|预算|每日预算|日限额|予算'],
      [
        'price',
        'money',
        'price|preis|prix|precio|prezzo|preço|prijs|cena|pris|fiyat|цена|سعر|价格|價格|售价|一口价|価格',
      ],
      ['sale_price', 'money', 'sale price|angebotspreis|促销价'],
      [
        'quantity',
        'count',
        'quantity|qty|stock|available|inventory|on hand|menge|bestand|quantité|cantidad|existencias|quantità|giacenza|estoque|quantidade|voorraad|ilość|stok|库存|庫存|在庫|数量',
      ],
      ['state', 'state', 'state|status|enabled|active|状态'],
      ['negative_exact', 'addition', ''],
      ['negative_phrase', 'addition', ''],
      ['keyword_exact', 'addition', ''],
    ] as const
  ).map(([field, kind, names]) => [field, { kind, names: names.split('|').filter(Boolean) }]),
);
/** Words that leave a name's meaning as it is: `newUnitPriceCents` is the price, and `minPrice` is not. */
const NEUTRAL =
  /^(\d+|new|is|unit|daily|your|item|product|keyword|target|campaign|ad|group|selling|standard|value|amount|input|in|cents?|minor|micros)$/;
/** A name with one of these is of another amount than the one that it seems to be: `Cost price`, `Low stock threshold`. */
const OTHER_AMOUNT =
  /\b(costs?|purchase|buying|wholesale|supplier|min(imum|imal)?|max(imum)?|low|threshold|alert|warning|reorder|allocated|reserved|committed|incoming|sold|compare|msrp|rrp|list|old|previous|original|suggested|recommended|shipping|total|tier|step|filter|from|to|sale|special|promo\w*|discount\w*|offer|achat|compra|acquisto)\b|einkauf|mindest|melde|angebot|成本|进价|最低|最高|预警|促销|原价|划线/;
const ON_SALE = /\b(sale|special|promo\w*|discount\w*|offer)\b|angebot|促销/g;
export const IDENTIFIER =
  /(^| )(ids?|pk|skus?|asin|upc|ean|gtin|isbn|barcode|code|key|ref|reference|référence|model|no|nr|number)$|nummer|编码|编号|货号|id$/;

export function kindOf(field: string): ValueKind {
  return FIELDS.get(field)?.kind ?? 'text';
}

export function isFigure(field: string): boolean {
  return kindOf(field) === 'money' || kindOf(field) === 'count';
}

export function wordsOf(name: string): string {
  return nameKey(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));
}

function essenceOf(name: string): string {
  return wordsOf(name)
    .split(' ')
    .filter((word) => !NEUTRAL.test(word))
    .join(' ');
}

/** The field with rules that the name stands for. */
export function fieldNamed(name: string): string | undefined {
  const essence = essenceOf(name);
  return [...FIELDS].find(([field, { names }]) => field === name || names.includes(essence))?.[0];
}

/** Whether the name is of some amount or state, such as `minPrice`. */
export function namesSetting(name: string): boolean {
  const last = essenceOf(name).split(' ').at(-1) ?? '';
  return fieldNamed(last) !== undefined || /^(paused|archived|deleted|disabled)$/.test(last);
}

export function namesField({ field, column }: RowField, name: string): boolean {
  if (column && keyOf(name) === keyOf(column)) return true;
  return FIELDS.has(field) ? fieldNamed(name) === field : essenceOf(name) === (essenceOf(field) || field);
}

/** Whether the name has the field's word among others, as `Price (tax excl.)` and `Lagerbestand` have. */
export function mayNameField({ field }: RowField, name: string): boolean {
  const words = wordsOf(name);
  if (field === 'sale_price') return words.search(ON_SALE) >= 0 && mayName('price', words.replace(ON_SALE, ''));
  return mayName(field, words);
}

function mayName(field: string, words: string): boolean {
  const names = FIELDS.get(field)?.names ?? [wordsOf(field)];
  const all = field === 'state' ? [...names, 'published', 'public', 'visible'] : names;
  const isIn = (name: string): boolean =>
    /^\w{1,4}$/.test(name) ? ` ${words} `.includes(` ${name} `) : words.includes(name);
  return all.some(isIn) && !namesOtherAmount(field, words);
}

export function namesOtherAmount(field: string, name: string): boolean {
  const words = wordsOf(name);
  return isFigure(field) && OTHER_AMOUNT.test(field === 'sale_price' ? words.replace(ON_SALE, '') : words);
}

export function isShortNumber(id: string): boolean {
  return /^\d{1,5}$/.test(id);
}

/** A short number is an id only under a name that says so: 7 may as well be a page or a quantity. */
export function identifies({ id, entity }: RowField, name: string, value: string): boolean {
  if (value !== id) return false;
  return !isShortNumber(id) || IDENTIFIER.test(wordsOf(name)) || wordsOf(name) === wordsOf(entity);
}

/** The best named come first: `State` before `Campaign State`, and a keyword's bid before its ad group's. */
export function cellsFor<T extends Field>(target: RowField, cells: T[]): T[] {
  const tests = [
    (name: string) => target.column !== null && keyOf(name) === keyOf(target.column),
    (name: string) => wordsOf(name) === wordsOf(target.field),
    // In a table CPC is what a click has cost.
    (name: string) => namesField(target, name) && wordsOf(name) !== 'cpc',
  ];
  return tests.map((test) => cells.filter(({ name }) => test(name))).find((found) => found.length) ?? [];
}
