import { keyOf } from '../tables/headers.ts';

/** The names that each fact goes by, best first, in the form of `nameKey`. */
const NAMES = {
  date: 'date|date time|purchase date|order timestamp|transaction date|posted date|posted date time|time|day|order date|datum|datum uhrzeit|date heure|日付 時間|日付|日期|订单创建时间',
  dateRange: 'date range',
  start: 'start date|startdatum|开始日期|開始日',
  end: 'end date|enddatum|结束日期|終了日',
  marketplace:
    'marketplace|marketplace name|sales channel|advertised product marketplace|amazon 出品サービス|country code|country|国家 地区',
  contract: 'contract',
  currency: 'currency|currency code|budget currency|budget currency code|货币|währung|devise|通貨',
  sku: 'sku|seller sku|merchant sku|msku|advertised sku|item sku|商家编码',
  partnerSku: 'partner sku|partner skus',
  asin: 'child asin|untergeordnete asin|子 asin|asin|asin1',
  title: 'product name|title|item name|titel|タイトル|商品标题',
  order: 'amazon order id|order id|order nr|bestellnummer|numéro de la commande|注文番号|主订单编号|订单编号',
  item: 'item nr',
  status: 'item status|order status|status|订单状态',
  units:
    'units ordered|quantity|units|units sold|total units|selected date range units ordered|bestellte einheiten|menge|quantité|注文された商品点数|数量|购买数量',
  revenue:
    'item price|ordered product sales|selected date range ordered product sales|durch bestellte produkte erzielter umsatz|注文商品の売上額|gmv lcy|买家实付金额|买家实际支付金额',

  entity: 'entity|实体层级|entität|entité|entidad|entità|エンティティ',
  campaignId: 'campaign id|campaign code|计划id',
  campaign: 'campaign name|campaign|campaigns|kampagnenname|キャンペーン名|广告活动名称|计划名字|计划名称',
  adGroupId: 'ad group id',
  adGroup: 'ad group name|ad group|anzeigengruppenname|name der anzeigengruppe|広告グループ名|广告组名称',
  adId: 'ad id',
  keywordId: 'keyword id',
  targetingId: 'product targeting id',
  target: 'keyword text|product targeting expression|targeting|target|keyword|ausrichtung|ターゲティング|投放|关键词',
  matchType: 'match type|targeting match type|übereinstimmungstyp|マッチタイプ|匹配类型',
  term: 'customer search term|search term|customer query|suchbegriff eines kunden|客户搜索词|顾客搜索词|カスタマー検索用語|カスタマーの検索用語|カスタマーの検索キーワード',
  state: 'state',
  eligibility: 'eligibility status',
  bid: 'bid|target bid',
  defaultBid: 'ad group default bid',
  budget: 'daily budget',
  impressions: 'impressions|views|impressionen|インプレッション|インプレッション数|展示量|展现量|展现数',
  clicks: 'clicks|klicks|クリック数|クリック|点击量|点击数',
  spend: 'spend|total cost|spends|cost|ausgaben|広告費|費用|花费|消耗',
  sales: 'sales|total sales|revenue|umsatz|verkäufe|総売上高|总销售额|总成交金额|成交金额',
  orders: 'orders|total orders|purchases|bestellungen|合計注文数|总订单数|总成交笔数|成交笔数',

  settlement: 'settlement id|abrechnungsnummer|numéro de versement|決済番号',
  settlementStart: 'settlement start date',
  settlementEnd: 'settlement end date',
  statedTotal: 'total amount',
  type: 'transaction type|type|typ|tipo|トランザクションの種類',
  amountType: 'amount type',
  description: 'amount description|description|beschreibung|説明',
  amount: 'amount',
  total: 'total|gesamt|totale|合計',

  available: 'afn fulfillable quantity|available|saleable|saleable qty|stock|库存',
  inbound: 'inbound|inbound quantity',
  inboundWorking: 'afn inbound working quantity',
  inboundShipped: 'afn inbound shipped quantity',
  inboundReceiving: 'afn inbound receiving quantity',
  transfer: 'fc transfer',
  sold30: 'units sold last 30 days|units shipped t30',
  price: 'price|your price',
  fbaListing: 'afn listing exists',
  channel: 'fulfillment channel|fulfilment channel',
} as const;
export type Field = keyof typeof NAMES;

export const FIELDS = Object.keys(NAMES) as Field[];

/** `7 Day Total Sales (₹)` is `total sales`, and `Campaign Name (Informational only)` is `campaign name`. */
export function nameKey(name: string): string {
  const bare = name
    .normalize('NFKC')
    .replace(/\((informational only|#|\p{Sc}|元)\)/giu, '')
    .replace(/\([A-Z]{3}\)\s*$/, '');
  return keyOf(bare).replace(/^(\d+ day |\d+ ?天|広告がクリックされてから\d+日間の)/, '');
}

export function namesOf(field: Field): string[] {
  return NAMES[field].split('|');
}
