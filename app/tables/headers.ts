import { readDate } from './dates.ts';
import { filledOf, type Raw, textOf } from './grid.ts';
import { readNumber } from './numbers.ts';

/** What a column's name says about its cells. */
export type Role = 'id' | 'text' | 'date' | 'count' | 'amount' | 'unknown';

const ROLES: [Role, RegExp][] = [
  ['count', /^(number|no|nr|count|total|anzahl) (of )?(\w+ )?(skus|asins|ids|items|units|orders)$|^(number|no) of /],
  [
    'id',
    /(^| )(ids?|[mp]?skus?|f?nsku|asins?|upc|ean|gtin|isbn|jan code|mpn|barcode|zip|plz|postal|postcode|phone|mobile|tel|code|nr|no|number|ref|reference|tracking|contract|cpf|model|(order|item|invoice|po|part) #)$|^(id|sku|numéro|código|codice|code) (?!de unidades|.*(count|sales|units|price|cost|quantity|qty|total))|^(order|invoice)$|(nummer|leitzahl|skuid|itemid|orderid|编号|编码|单号|货号|条码|条形码|账号|电话|手机号?|邮编|番号|コード|[^a-z](id|sku|asin))$/,
  ],
  [
    'text',
    /(^| )(term|keyword|keyword text|query|targeting|name|title|description|suchbegriff|titel)$|(名称|名字|标题|关键词|搜索词|タイトル|商品名)$/,
  ],
  ['date', /(^| )(date|time|timestamp|day|at|fecha|data)$|^(date|datum|fecha) |datum$|日期|日付|时间|日時/],
  ['amount', /(^| )(rate|ratio|share|percentage|average|avg|per)( |$)|率|平均/],
  [
    'count',
    /(^| )(impressions|clicks|klicks|sessions|views|units|orders|einheiten|seitenaufrufe|sitzungen)( |$)|(展现|点击)[量数]|笔数|点数/,
  ],
  [
    'amount',
    /(^| )(amount|sales|spends?|revenue|price|cost|total|fees?|tax|bid|budget|quantity|umsatz|preis)( |$)|金额|花费|価格|売上|合計/,
  ],
];
const PLACEHOLDER = /^(n\/?a|n\.a\.|null|none|nan|k\.a\.|[-–—]{1,3}|\/)$/i;

/** A name without the case, punctuation and spacing that differ between locales and re-savings. */
export function keyOf(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#%]+/gu, ' ')
    .trim();
}

export function roleOf(name: string): Role {
  const words = name
    .normalize('NFKC')
    .replace(/\(.*?\)/g, ' ')
    .replace(/([a-z])([A-Z])(?=[a-zD]|KU)/g, '$1 $2');
  const key = keyOf(words).replace(/ ?#?\d+( value)?$/, '');
  return ROLES.find(([, pattern]) => pattern.test(key))?.[0] ?? 'unknown';
}

/** Stands for "no value" in a column of numbers or dates. */
export function isPlaceholder(cell: Raw): boolean {
  return typeof cell === 'string' && PLACEHOLDER.test(cell);
}

export function isValue(cell: Raw | undefined): boolean {
  if (typeof cell !== 'string') return cell !== null && cell !== undefined;
  return /\p{Nd}/u.test(cell) && (/^(="|')?\d+"?$/.test(cell) || Boolean(readNumber(cell) ?? readDate(cell, true)));
}

function isPeriod(cell: Raw): boolean {
  return /^20\d\d$/.test(textOf(cell)) || readDate(textOf(cell), false) !== undefined;
}

/** Two or more words and no figures, unless the figures are the years or days that head a pivot table. */
export function isHeaderLike(row: Raw[]): boolean {
  if (isValue(row[0]) || row.some((cell) => isValue(cell) && !isPeriod(cell))) return false;
  const filled = filledOf(row);
  return filled.length >= 2 && filled.filter(isValue).length !== 1 && !filled.some(isPlaceholder);
}
