import { keyOf } from '../tables/headers.ts';
import { remembering } from '../tables/remembering.ts';

/** What a column can mean, with the plain words for it. A platform's own words are in its reports. */
export const PLAIN_NAMES = {
  date: 'date|time|day|order date|datum|日付|日期',
  dateRange: 'date range',
  start: 'start date|startdatum|开始日期|開始日',
  end: 'end date|enddatum|结束日期|終了日',
  marketplace: 'country code|country|国家 地区',
  /** Ends in the country's code. */
  contract: '',
  currency: 'currency|currency code|货币|währung|devise|通貨',
  sku: 'sku|seller sku',
  /** The seller's SKU, where `sku` is the platform's. */
  partnerSku: '',
  asin: '',
  title: 'product name|title|item name|titel|タイトル|商品标题',
  order: 'order id|bestellnummer|注文番号',
  /** Numbers each unit, where a row is one unit. */
  item: '',
  /** The marketplace's own id for one line of an order. */
  lineId: 'order item id',
  /** When the marketplace last changed the order. */
  updated: 'updated at',
  status: 'order status|status',
  units: 'quantity|units|units sold|total units|menge|quantité|数量',
  /** A whole line's amount. */
  revenue: 'line total|item total',
  unitPrice: 'unit price|price per unit|price each|stückpreis|einzelpreis|prix unitaire|precio unitario|単価|单价',
  /** Blank for an order that was never paid. */
  paidAt: '',
  cancelledAt: '',
  returnedUnits: '',
  /** Beside a line's amount: the tax on it, what the buyer paid for delivery and wrapping, and what was taken off. */
  tax: '',
  delivery: '',
  giftWrap: '',
  discount: '',

  entity: '',
  campaignId: 'campaign id',
  campaign: 'campaign name|campaign|campaigns|kampagnenname|キャンペーン名|广告活动名称',
  adGroupId: 'ad group id',
  adGroup: 'ad group name|ad group|anzeigengruppenname|name der anzeigengruppe|広告グループ名|广告组名称',
  portfolioId: '',
  adId: '',
  keywordId: 'keyword id',
  targetingId: '',
  target: 'targeting|target|keyword|ausrichtung|ターゲティング|投放|关键词',
  matchType: 'match type|übereinstimmungstyp|マッチタイプ|匹配类型',
  term: 'search term',
  state: 'state',
  eligibility: '',
  bid: 'bid',
  defaultBid: '',
  budget: 'daily budget',
  impressions: 'impressions|views|impressionen|インプレッション|インプレッション数|展示量',
  clicks: 'clicks|klicks|クリック数|クリック|点击量|点击数',
  spend: 'spend|cost|ausgaben|広告費|費用|花费',
  sales: 'sales|total sales|revenue|umsatz|verkäufe|総売上高|总销售额',
  orders: 'orders|total orders|bestellungen|合計注文数|总订单数',

  settlement: '',
  settlementStart: '',
  settlementEnd: '',
  statedTotal: '',
  type: 'transaction type|type|typ|tipo',
  amountType: '',
  description: 'description|beschreibung|説明',
  amount: 'amount',
  /** The first of the figures that add up to a transaction's total. */
  firstPart: '',
  /** Whether a transaction's money is released or deferred. */
  release: '',
  total: 'total|gesamt|totale|合計',

  /** The day of a stock report. */
  snapshot: '',
  available: 'available|stock|库存',
  inbound: 'inbound|inbound quantity',
  inboundWorking: '',
  inboundShipped: '',
  inboundReceiving: '',
  transfer: '',
  /** Transfers together with buyers' orders. */
  reserved: '',
  sold30: '',
  price: 'price',
  fbaListing: '',
  channel: '',
} as const;
export type Field = keyof typeof PLAIN_NAMES;

/** For each field, its columns' names, best first and joined by `|`. Case and punctuation do not count. */
export type Columns = Partial<Record<Field, string>>;

export const FIELDS = Object.keys(PLAIN_NAMES) as Field[];

/** The fields that list each kind of thing, by the words for it. */
export const LISTING_FIELDS: [noun: RegExp, fields: Field[]][] = [
  [/order|invoice/i, ['order', 'item']],
  [/asin/i, ['asin']],
  [/sku|product|listing/i, ['partnerSku', 'sku']],
];

/** The kinds of item in an ad account, as history and change sets name them, each with the field of its id. */
export const AD_ID_FIELDS = {
  campaign: 'campaignId',
  ad_group: 'adGroupId',
  keyword: 'keywordId',
  target: 'targetingId',
  product_ad: 'adId',
  negative_keyword: 'keywordId',
  negative_target: 'targetingId',
} as const satisfies Record<string, Field>;

export type AdEntity = keyof typeof AD_ID_FIELDS;

export function isAdEntity(entity: string): entity is AdEntity {
  return Object.hasOwn(AD_ID_FIELDS, entity);
}

/** `7 Day Total Sales (₹)` is `total sales`, and `Campaign Name (Informational only)` is `campaign name`. */
export function nameKey(name: string): string {
  const bare = name
    .normalize('NFKC')
    .replace(/\((informational only|#|\p{Sc}|元)\)/giu, '')
    .replace(/\([A-Z]{3}\)\s*$/, '');
  return keyOf(bare).replace(/^(\d+ day |\d+ ?天|広告がクリックされてから\d+日間の)/, '');
}

/** Words, each with its other forms, joined by `|`. */
export type Glossary<Word extends string = string> = Record<Word, string>;

/** Gives the word of which a text is a form, or else the text. */
export function translator(...glossaries: Glossary[]): (text: string) => string {
  const pairs = glossaries.flatMap((glossary) => Object.entries(glossary));
  const byKey = new Map(pairs.flatMap(([word, forms]) => forms.split('|').map((form) => [nameKey(form), word])));
  return remembering((text) => byKey.get(nameKey(text)) ?? text);
}
