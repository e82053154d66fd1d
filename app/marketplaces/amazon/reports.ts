import type { Field } from '../fields.ts';
import type { Report } from '../platform.ts';

/** The longest period that an order report takes. */
export const ORDER_REPORT_DAYS = 30;

const SETTLEMENT_ID =
  'settlement id|abrechnungsnummer|numéro de versement|identifiant du paiement|id de liquidación|identificador de pago|numero pagamento|schikkings id|reglerings id|identyfikator rozliczenia|id de liquidação|hesap kesim kimliği|決済番号';
const CHILD_ASIN = 'child asin|untergeordnete asin|asin enfant|asin secundario|asin child|asin figlio|子 asin';
const ORDERED_SALES =
  'ordered product sales|selected date range ordered product sales|durch bestellte produkte erzielter umsatz|ventes de produits commandés|ventas de productos pedidos|ventas de productos encargados|vendite di prodotti ordinati|注文商品の売上額|已订购商品销售额';
const SELLER_SKU = 'merchant sku|händler sku|sku vendeur|sku venditore|sku del vendedor|出品者sku|卖家 sku';
const SEARCH_TERM =
  'customer search term|suchbegriff eines kunden|客户搜索词|顾客搜索词|カスタマー検索用語|カスタマーの検索用語|カスタマーの検索キーワード|suchbegriff des kunden|término de búsqueda de cliente|término de búsqueda del cliente|terme de recherche client|terme de recherche du client|termine di ricerca del cliente';

export const REPORTS: Report[] = [
  {
    name: 'All Orders',
    marks: ['amazon order id'],
    columns: {
      date: 'purchase date',
      marketplace: 'sales channel',
      order: 'amazon order id',
      lineId: 'shipment item id',
      updated: 'last updated date',
      status: 'item status|order status',
      units: 'quantity|quantity shipped|shipped quantity|quantity purchased',
      revenue: 'item price',
      tax: 'item tax|shipping tax|gift wrap tax',
      delivery: 'shipping price',
      giftWrap: 'gift wrap price',
      discount: 'item promotion discount|ship promotion discount',
    },
    // Orders from the seller's other shops, and removals of stock.
    orders: { otherChannel: /^non[- ]?amazon/i },
  },
  {
    name: 'Business report',
    marks: [`${CHILD_ASIN}|${ORDERED_SALES}`],
    columns: {
      asin: `${CHILD_ASIN}|asin|asin1|asin 1`,
      units:
        'units ordered|selected date range units ordered|bestellte einheiten|unités commandées|unidades pedidas|unidades encargadas|unità ordinate|注文された商品点数|已订购商品数量',
      revenue: ORDERED_SALES,
    },
  },
  {
    name: 'Settlement',
    marks: ['settlement id', 'total amount'],
    columns: {
      date: 'posted date|posted date time',
      marketplace: 'marketplace name',
      settlementStart: 'settlement start date',
      settlementEnd: 'settlement end date',
      statedTotal: 'total amount',
      amountType: 'amount type',
      description: 'amount description',
      // The older layout has a column for each kind of amount.
      amount:
        'amount|price amount|promotion amount|item related fee amount|shipment fee amount|order fee amount|misc fee amount|other fee amount|direct payment amount|other amount',
    },
  },
  {
    name: 'Transactions',
    marks: [SETTLEMENT_ID],
    columns: {
      date: 'date time|datum uhrzeit|date heure|fecha hora|fecha y hora|data ora|datum tijd|datum tid|data godzina|data hora|tarih saat|日付 時間',
      marketplace: 'marketplace|site de vente|web de amazon|marknadsplats|rynek|mercado|pazar yeri|amazon 出品サービス',
      order:
        'numéro de la commande|numéro commande|id del pedido|número de pedido|numero ordine|bestelnummer|beställnings id|identyfikator zamówienia|id do pedido|sipariş no',
      settlement: SETTLEMENT_ID,
      type: 'tip|トランザクションの種類',
      description: 'descripción|descrizione|beschrijving|beskrivning|opis|descrição|açıklama',
      units: 'cantidad|quantità|aantal|antal|ilość|quantidade|adet',
      firstPart:
        'product sales|umsätze|ventes de produits|ventas de productos|vendite|verkoop van producten|försäljning av produkter|sprzedaż produktów|vendas do produto|ürün satışları|商品売上',
      total: 'totaal|totalt|suma|summe|toplam',
      release:
        'transaction status|transaktionsstatus|statut de la transaction|estado de la transacción|stato della transazione|transactiestatus|status transakcji|status da transação|トランザクションのステータス',
    },
  },
  {
    name: 'Bulk sheet',
    marks: ['entity|实体层级|entität|entité|entidad|entità|エンティティ'],
    columns: {
      entity: 'entity|实体层级|entität|entité|entidad|entità|エンティティ',
      currency: 'budget currency|budget currency code',
      portfolioId: 'portfolio id|广告组合编号|ポートフォリオid',
      adId: 'ad id',
      targetingId: 'product targeting id',
      target: 'keyword text|product targeting expression',
      eligibility: 'eligibility status',
      defaultBid: 'ad group default bid',
    },
  },
  {
    name: 'Ad report',
    marks: [
      `${SEARCH_TERM}|advertised sku|advertised asin|advertised product marketplace|portfolio name|acos|total advertising cost of sales acos|广告活动名称|budget currency|valuta budget`,
    ],
    columns: {
      marketplace: 'advertised product marketplace|campaign country',
      sku: 'advertised sku|advertised product sku',
      asin: 'advertised asin|advertised product id',
      targetingId: 'target id',
      term: SEARCH_TERM,
      start: 'fecha de inicio|date de début|data di inizio',
      end: 'fecha de finalización|date de fin|data di fine',
      dateRange: 'intervallo di date',
      currency: 'divisa|moneda|valuta|valuta budget',
      campaignId: 'id della campagna|id campagna',
      campaign: 'nombre de la campaña|nombre de campaña|nom de la campagne|nome della campagna|nome campagna',
      adGroup:
        "nombre del grupo de anuncios|nom du groupe d'annonces|nom du groupe de publicités|nome del gruppo di annunci",
      target: 'segmentación|ciblage',
      matchType:
        'targeting match type|tipo de coincidencia|tipo de concordancia|type de correspondance|tipo di corrispondenza|tipo di corrispondenza del targeting',
      bid: 'target bid|offerta per il targeting',
      impressions: 'impresiones|impressioni',
      clicks: 'clics|clic',
      spend: 'total cost|gasto|inversión|dépenses|spesa|costo totale',
      sales:
        'ventas totales de 7 días|ventas totales de 14 días|total des ventes sur 7 jours|vendite totali in 7 giorni|ventas|ventes|vendite',
      orders:
        'purchases|pedidos totales de 7 días|pedidos totales de 14 días|total des commandes sur 7 jours|totale ordini in 7 giorni|pedidos|commandes|ordini|acquisti',
    },
  },
  {
    name: 'Inventory',
    marks: [`asin|asin1|asin 1|fnsku|afn fulfillable quantity|${SELLER_SKU}`],
    columns: {
      sku: `${SELLER_SKU}|msku|item sku`,
      snapshot: 'snapshot date',
      available: 'afn fulfillable quantity',
      inboundWorking: 'afn inbound working quantity|inbound working',
      inboundShipped: 'afn inbound shipped quantity|inbound shipped',
      inboundReceiving: 'afn inbound receiving quantity|inbound received',
      transfer: 'fc transfer|reserved fc transfer|reserved fc transfers|afn fc transfer quantity',
      reserved: 'afn reserved quantity|total reserved quantity',
      sold30: 'units sold last 30 days|units shipped t30',
      price: 'price|your price|preis|prix|prezzo|precio|価格|价格',
      fbaListing: 'afn listing exists',
      channel:
        'fulfillment channel|fulfilment channel|versender|canal traitement|canale di gestione|canal de gestión logística|フルフィルメント・チャンネル|配送渠道',
    },
  },
];

export function holdsStock(textOf: (field: Field) => string): boolean {
  return /^(amazon|afn)/i.test(textOf('channel')) || /^yes/i.test(textOf('fbaListing'));
}
