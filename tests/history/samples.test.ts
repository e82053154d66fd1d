import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { AddOptions } from '../../app/contract/history.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { lastDays } from '../../app/practice/calendar.ts';
import { settlement } from '../../app/practice/exports/settlement.ts';
import { adTotals } from '../../app/practice/figures.ts';
import { ACCOUNTS, salesTotals } from '../../app/practice/index.ts';
import { REPORTS } from '../../app/practice/report-queue.ts';
import { practiceContext } from '../../app/stores/practice-context.ts';
import { Desk, needSamples } from '../support/seller-files.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { add, csv, type File, rowsOf } from './support.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const shared = (path: string): File => ({
  name: basename(path),
  body: readFileSync(join(productRoot, '..', 'shared', path)),
});

let count = 0;
async function storeWith(file: File, options: AddOptions = {}, context = '') {
  const { id } = await server.app.stores.add({ name: `store ${++count}`, context });
  const added = await add(server, id, file, options);
  const profit = (by: 'sku' | 'store' = 'store') =>
    server.client.getProfit({ stores: [id], period: '2020-01..2026-12', by });
  return { id, added, profit, ask: (sql: string) => rowsOf(server, id, sql) };
}

async function reconciled({ name, body }: File) {
  const result = await new Desk({ [name]: Buffer.from(body) }).run('reconcile', { file: name, formats: [] });
  const { net, payouts, unknown } = result.statements[0];
  return { net, payouts, unknown };
}

describe('other people’s files', () => {
  it('reads a real bulk export at each level without doubling its spend', async (context) => {
    needSamples(context);
    const file = {
      ...shared('samples/bulk-export-us-2026-01-25.xlsx'),
      name: 'bulk-a3snsjclchkfi8-20251126-20260125-1769384391526.xlsx',
    };
    const { added, ask, id } = await storeWith(file);
    expect(added).toMatchObject({
      kind: 'ads',
      marketplaces: ['amazon-us'],
      period: { start: '2025-11-26', end: '2026-01-25' },
    });
    for (const [table, rows] of Object.entries({ ads: 6, ad_targets: 234, ad_products: 6, ad_search_terms: 51 }))
      expect(await ask(`SELECT count(*), sum(spend), sum(sales), sum(clicks) FROM ${table}`)).toEqual([
        [rows, 222.21, 236.61, 70],
      ]);
    expect(
      await ask('SELECT entity, count(*), count(bid), count(budget) FROM ad_settings GROUP BY ALL ORDER BY ALL'),
    ).toEqual([
      ['ad_group', 6, 6, 0],
      ['campaign', 6, 0, 6],
      ['keyword', 173, 173, 0],
      ['product_ad', 6, 0, 0],
      ['target', 61, 61, 0],
    ]);
    await expect(add(server, id, shared('samples/bulk-export-us-2026-01-25.xlsx'))).rejects.toThrow('--period');
  });

  it('agrees with reconcile on a settlement, and keeps its reserves and tax out of profit', async (context) => {
    needSamples(context);
    const file = shared('samples/settlement-v2-us.txt');
    const { totals } = await (await storeWith(file)).profit();
    expect(totals).toMatchObject({ ...(await reconciled(file)), net: '582.89', reserves: '400.44', tax: '0.00' });
    expect(totals).toMatchObject({
      units: 5,
      sales: '482.48',
      refunds: '129.99',
      fees: '188.79',
      other: '18.75',
      profit: '182.45',
    });
  });

  it.for([
    ['settlement-v1/settlement-v1.txt', { units: 1, sales: '95.00', fees: '44.99', profit: '50.01' }],
    [
      'mx-payout-as-fee/transactions-mx.csv',
      { units: 2, sales: '1800.00', fees: '300.00', profit: '1500.00', payouts: '-1400.00' },
    ],
  ] as const)('agrees with reconcile on %s', async ([path, figures], context) => {
    needSamples(context);
    const file = shared(`cases/${path}`);
    expect((await (await storeWith(file)).profit()).totals).toMatchObject({ ...(await reconciled(file)), ...figures });
  });

  it.for([
    ['tmall-unpaid-orders/orders.csv', ['qianniu-cn', 'CNY', 2, null, 50]],
    ['noon-minutes-sales/sales.csv', ['noon-ae', 'AED', 2, 3, 120.5]],
    ['other-shops-orders/shopify.csv', ['shopify-usd', 'USD', 2, 6, 60]],
    ['other-shops-orders/etsy-items.csv', ['etsy-usd', 'USD', 2, 3, 11]],
    ['ebay-orders/ebay-us.csv', ['ebay-us', 'USD', 3, 5, 1082.5]],
    ['ebay-orders/ebay-au.csv', ['ebay-au', 'AUD', 3, 5, 1082.5]],
  ] as const)('reads the orders of %s', async ([path, expected], context) => {
    needSamples(context);
    const { ask } = await storeWith(shared(`cases/${path}`));
    expect(
      await ask(
        'SELECT marketplace, currency, count(DISTINCT order_id), sum(units), sum(sales) FROM orders GROUP BY ALL',
      ),
    ).toEqual([expected]);
  });

  it.for([
    ['search-term-simplified.csv', 171.4, 670],
    ['search-term-minimal.csv', 29.5, 167],
    ['advertised-product-minimal.csv', 41.5, 210],
  ] as const)('adds up %s by campaign', async ([name, spend, sales], context) => {
    needSamples(context);
    await expect(storeWith(shared(`samples/${name}`))).rejects.toThrow('--marketplace');
    const { ask } = await storeWith(shared(`samples/${name}`), { marketplace: 'US' });
    expect(await ask('SELECT sum(spend), sum(sales) FROM ads')).toEqual([[spend, sales]]);
  });

  it('takes listings as stock, and says why it takes no file of totals and no upload sheet', async (context) => {
    needSamples(context);
    const { ask, id } = await storeWith(shared('samples/active-listings-us.tsv'), { marketplace: 'US' });
    expect(await ask('SELECT count(*), sum(price) FROM stock')).toEqual([[3, 147]]);
    await expect(add(server, id, shared('samples/business-sales-dashboard-us.csv'))).rejects.toThrow(
      'has totals of sales',
    );
    for (const name of ['bulk-seller-edited.xlsx', 'brand-analytics-top-search-terms-us.csv', 'listings-feed.json'])
      await expect(add(server, id, shared(`samples/${name}`))).rejects.toMatchObject({ code: 'invalid' });
    expect(await server.client.listHistorySources({ store: id })).toHaveLength(1);
  });
});

describe('made-up files in other marketplaces’ layouts', () => {
  it('splits Noon’s transactions by country', async () => {
    const { ask } = await storeWith(
      csv(
        'noon.csv',
        'Contract,Order Nr,Item Nr,Transaction Date,Title,Partner SKUs,Transaction Type,Currency,Net Proceeds,Referral Fee including VAT,Fullfilment & Logistics Fees including VAT,Order Subsidies including VAT,Non-Order Fees including VAT,Others including VAT,Total',
        'MP1AE,N1,N1-1,2026-04-02,Mug,MUG,order,AED,50,-5,-8,2,0,0,39',
        'MP1AE,N1,N1-2,2026-04-02,Mug,MUG,order,AED,50,-5,-8,0,0,0,37',
        'MP1SA,N2,N2-1,2026-04-03,Mug,MUG,order_update,SAR,-60,6,0,0,0,0,-54',
        'MP1SA,,,2026-04-04,Advertising Fee,,statement_fee,SAR,0,0,0,0,-20,0,-20',
        'MP1AE,,,2026-04-05,,,payment,AED,0,0,0,0,0,-76,-76',
      ),
    );
    const sums = ['units', 'sales', 'refunds', 'fees', 'ads', 'other', 'profit'].map((name) => `sum(${name})`);
    expect(await ask(`SELECT marketplace, ${sums.join()} FROM profit GROUP BY ALL ORDER BY ALL`)).toEqual([
      ['noon-ae', 2, 100, 0, 26, 0, 2, 76],
      ['noon-sa', 0, 0, 60, -6, 20, 0, -74],
    ]);
  });

  it.each([
    [
      'amazon-fr',
      "date/heure;numéro de versement;type;numéro de la commande;sku;description;quantité;Marketplace;ventes de produits;Taxes sur la vente des produits;crédits d'expédition;taxe sur les crédits d’expédition;crédits sur l'emballage cadeau;Rabais promotionnels;Taxes retenues sur le site de vente;frais de vente;Frais Expédié par Amazon;autres frais de transaction;autre;total",
      '1 juil. 2026 08:31:35 UTC;1;Commande;F1;MUG;Tasse;2;amazon.fr;1 000,00;200,00;40,00;8,00;3,00;-100,00;-50,00;-150,00;-60,00;-1,00;0;890,00',
    ],
    [
      'amazon-jp',
      '日付/時間;決済番号;トランザクションの種類;注文番号;SKU;説明;数量;Amazon 出品サービス;商品売上;商品の売上税;配送料;配送料の税金;ギフト包装手数料;Amazonポイントの費用;プロモーション割引額;源泉徴収税を伴うマーケットプレイス;手数料;FBA 手数料;トランザクションに関するその他の手数料;その他;合計',
      '2026/07/01 0:21:14 JST;1;注文;J1;MUG;マグ;2;amazon.co.jp;1000;200;40;8;3;-10;-90;-50;-150;-60;-1;0;890',
    ],
  ])('tells sales, fees and tax apart in the transactions of %s', async (marketplace, ...lines) => {
    const { ask } = await storeWith(csv('transactions.csv', ...lines));
    expect(await ask('SELECT marketplace, units, sales, fees, tax, other FROM profit')).toEqual([
      [marketplace, 2, 943, 211, 158, 0],
    ]);
  });

  it.each([
    [
      'tiktok-uk',
      'Order ID,Order Status,Seller SKU,Quantity,SKU Subtotal After Discount,Created Time,Country',
      '57,Completed,MUG,2,GBP 18.00,17/04/2026 10:00:00,United Kingdom',
      '58,Unpaid,MUG,1,GBP 9.00,17/04/2026 11:00:00,United Kingdom',
    ],
    [
      'shopee-tw',
      '訂單編號,訂單狀態,訂單成立日期,商品名稱,商品原價,商品活動價格,商品選項貨號,數量',
      '2604A,完成,2026-04-17 10:00,杯,10,9,MUG,2',
      '2604B,不成立,2026-04-17 11:00,杯,10,9,MUG,1',
    ],
  ])('reads the orders of %s', async (marketplace, ...lines) => {
    const { ask } = await storeWith(csv('orders.csv', ...lines));
    expect(await ask('SELECT marketplace, sku, day, units, sales FROM orders')).toEqual([
      [marketplace, 'MUG', '2026-04-17', 2, 18],
    ]);
  });

  it.each(['US', 'DE'] as const)(
    'agrees with the practice marketplace’s own books in %s, whichever reports are loaded',
    async (country) => {
      const [account] = ACCOUNTS;
      const market = server.practice.state.market(account.id, country);
      const period = lastDays(market.today, 14);
      const report = (name: string) => REPORTS.get(name)!(market, period, '1', () => [market])!;
      const transactions = report('Date Range Transactions');
      const { id, ask } = await storeWith(transactions, {}, practiceContext(server.practice.url, account));
      const profit = async () =>
        (await server.client.getProfit({ stores: [id], period: `${period.from}..${period.to}` })).totals;
      const alone = await profit();
      expect(alone).toMatchObject(await reconciled(transactions));
      await add(server, id, settlement(market, period, '77'));
      expect(await profit()).toMatchObject({
        profit: alone.profit,
        sales: alone.sales,
        units: alone.units,
        ads: alone.ads,
      });

      const spend = adTotals(market, period, 'campaign', 'period').reduce((sum, each) => sum + each.spend, 0) / 100;
      for (const name of [...REPORTS.keys()].filter((each) => each.endsWith('by Day')).reverse()) {
        await add(server, id, report(name));
        expect(Number((await profit()).ads)).toBe(spend);
      }
      expect(
        await ask('SELECT count(*) FROM ad_targets WHERE target_id IS NULL OR campaign_id IS NULL OR bid IS NULL'),
      ).toEqual([[0]]);
      await add(server, id, report('All Orders'));
      expect(await ask('SELECT sum(sales) FROM orders')).toEqual([[Number(salesTotals(market, period).sales)]]);
      await add(server, id, report('Manage FBA Inventory'));
      expect(await ask('SELECT sum(available) FROM stock')).toEqual([
        [market.products.reduce((sum, each) => sum + each.available, 0)],
      ]);
    },
  );
});
