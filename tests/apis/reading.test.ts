import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { NewSync } from '../../app/contract/connections.ts';
import { addDays } from '../../app/practice/calendar.ts';
import { totalOf, transactionsIn } from '../../app/practice/exports/payments.ts';
import { adTotals, salesTotals, totalMetrics } from '../../app/practice/figures.ts';
import { apiCredentials } from '../../app/practice/index.ts';
import { sum } from '../../app/practice/money.ts';
import { Calendar } from '../support/calendar.ts';
import { call, finish, ScriptedModel } from '../support/model.ts';
import { edited, type Fault, loseReply, on } from './gateway.ts';
import { Rig, type Seller } from './rig.ts';

const rig = new Rig({ settings: { 'tasks.concurrency': 1 } });

const launch = async ({ store }: Seller, wanted: NewSync = {}) =>
  (await rig.server.client.syncHistory({ store: store.id, ...wanted })).id;
const sync = async (seller: Seller, wanted?: NewSync) => seller.operator.ended(await launch(seller, wanted));
const select = ({ store }: Seller, sql: string) => rig.server.app.history.select<any>([store.id], sql);
const asked = () =>
  rig.amazon.exchanges.filter(({ method, url }) => method === 'POST' && url.pathname.endsWith('/reports'));

/** Days that have ended in every time zone. */
function daysBefore({ market }: Seller, count: number) {
  const [from, to] = [addDays(market.today, -count - 1), addDays(market.today, -2)];
  return { from, to, period: `${from}..${to}`, where: `WHERE day BETWEEN '${from}' AND '${to}'` };
}

function download(change: (text: string) => Buffer | string, type = 'text/plain; charset=UTF-8'): Fault {
  return on(/storage/, async (_, pass) => {
    const text = gunzipSync((await pass()).body as Buffer).toString();
    return { status: 200, headers: { 'content-type': type }, body: gzipSync(change(text)) };
  });
}

it('fills history with the marketplace’s own figures, and keeps no report or buyer on disk', async () => {
  const seller = await rig.seller('amazon', 'amazon-ads');
  const { store, market } = seller;
  rig.amazon.fault = on(/GET .*reports$/, (_, pass) => {
    rig.server.practice.state.pageSize = 5;
    return pass().finally(() => (rig.server.practice.state.pageSize = 1000));
  });
  const { stdout } = await rig.server.cli(['history', 'sync', store.slug, '--wait', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'done', modelCalls: 0 });

  const days = daysBefore(seller, 85);
  const { units, sales } = salesTotals(market, days);
  expect(await select(seller, `SELECT sum(units) AS units, sum(sales) AS sales FROM orders ${days.where}`)).toEqual([
    { units, sales: Number(sales) },
  ]);
  const ads = totalMetrics(adTotals(market, days, 'campaign', 'period'));
  for (const table of ['ads', 'ad_targets', 'ad_search_terms', 'ad_products'])
    expect(
      await select(seller, `SELECT sum(spend) AS spend, sum(orders) AS orders FROM ${table} ${days.where}`),
      table,
    ).toEqual([{ spend: ads.spend / 100, orders: ads.orders }]);
  const [settled] = await select(
    seller,
    'SELECT min(day) AS "from", max(day) AS "to", sum(total) AS total FROM transactions',
  );
  expect(settled.total).toBe(
    sum(transactionsIn(market, settled), (each) => (each.type === 'Transfer' ? 0 : totalOf(each))) / 100,
  );
  const stock = market.products.map(({ sku, available, price }) => ({ sku, available, price: price / 100 }));
  expect(await select(seller, 'SELECT sku, available, price FROM stock')).toEqual(expect.arrayContaining(stock));

  expect(rig.server.app.browsers.state(store.id)).toBe('none');

  // History replaces its files meanwhile, unless the server is down.
  let everything = '';
  await rig.server.restart(() => {
    const files = readdirSync(rig.server.home.root, { recursive: true, withFileTypes: true });
    for (const file of files.filter((each) => each.isFile() && !each.parentPath.includes('skills')))
      everything += readFileSync(join(file.parentPath, file.name), 'latin1');
  });
  for (const text of [market.orders[5]!.id, market.orders[5]!.city])
    expect(everything.includes(text), text).toBe(false);
});

it('does not count a day that was asked for as whole before it has ended at the marketplace', async () => {
  const seller = await rig.seller('amazon-ads');
  const { today } = seller.market;
  const calendar = new Calendar(`${today}T02:00Z`);
  onTestFinished(() => calendar.restore());
  expect(await sync(seller, { period: 'last 5 days' })).toMatchObject({ status: 'done' });
  const coverage = rig.server.app.history.coverage(seller.store.id);
  expect(coverage.find(({ kind }) => kind === 'ads')).toMatchObject({ lastDay: addDays(today, -2) });
});

it('syncs once a day by itself, with the days that were restated and no settlement twice', async () => {
  const seller = await rig.seller('amazon', 'amazon-ads');
  const { app } = rig.server;
  const tick = async () => {
    const own = (await app.sync.tick()).filter((id) => app.records.get(id).storeId === seller.store.id);
    return Promise.all(own.map(async (id) => (await seller.operator.ended(id)).status));
  };
  for (const { id } of app.connections.links())
    if (!app.connections.links(seller.store.id).some((own) => own.id === id)) app.connections.disconnect(id);
  expect(await tick()).toEqual([]);
  await sync(seller);
  expect(await tick()).toEqual([]);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 25 * 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const days = daysBefore(seller, 60);
  seller.market.orders.find(
    ({ status, purchasedAt }) => status === 'Shipped' && purchasedAt < addDays(days.to, -3),
  )!.status = 'Cancelled';
  seller.market.adDays.findLast(({ day }) => day < addDays(days.to, -5))!.sales += 12_345;
  const settlements = () =>
    rig.amazon.exchanges.flatMap(({ url }) => (url.pathname.includes('/documents/shop') ? url.pathname : []));
  expect([await tick(), await tick()]).toEqual([['done'], []]);

  // The last day may not have ended in Los Angeles.
  const past = { ...days, to: addDays(days.to, -1) };
  const where = `WHERE day BETWEEN '${past.from}' AND '${past.to}'`;
  expect(await select(seller, `SELECT sum(units) AS units FROM orders ${where}`)).toEqual([
    { units: salesTotals(seller.market, past).units },
  ]);
  expect(await select(seller, `SELECT sum(sales) AS sales FROM ads ${where}`)).toEqual([
    { sales: totalMetrics(adTotals(seller.market, past, 'campaign', 'period')).sales / 100 },
  ]);
  expect(settlements()).toEqual([...new Set(settlements())]);
});

it('waits for a slow report with no slot, and through a restart, without asking twice', async () => {
  const [slow, other] = [await rig.seller('amazon', 'amazon-ads'), await rig.seller('amazon')];
  const { period } = daysBefore(slow, 7);
  const isPoll = ({ method, url, headers }: any) =>
    method === 'GET' && url.pathname.includes('/reports/') && JSON.stringify(headers).includes(`${slow.account.id}.`);
  const slowly = on(isPoll, (_, pass) =>
    edited(pass, (body) => (body.status ? (body.status = 'PENDING') : (body.processingStatus = 'IN_QUEUE'))),
  );
  // The answers to two requests are lost, so that their reports have to be found again.
  let running: string | undefined;
  rig.amazon.fault = async (exchange, pass) => {
    const { reportType, configuration } = exchange.body ?? {};
    if (reportType?.includes('ORDERS')) return loseReply(exchange, pass);
    if (configuration?.reportTypeId !== 'spTargeting') return slowly(exchange, pass);
    if (running) return { status: 425, body: { code: '425', detail: `The Request is a duplicate of : ${running}` } };
    await edited(pass, ({ reportId }) => (running = reportId));
    return 'drop';
  };
  const task = await launch(slow, { kinds: ['orders', 'ads'], period });
  const stored = rig.server.app.database.prepare('SELECT count(*) FROM api_reports WHERE reportId NOT NULL').pluck();
  await expect.poll(() => stored.get()).toBe(7);
  expect((await sync(other, { kinds: ['stock'] })).status).toBe('done');
  expect(await rig.server.client.getTask({ id: task })).toMatchObject({ status: 'waiting', reason: 'marketplace' });

  const before = asked().length;
  await rig.server.restart(() => (rig.amazon.fault = undefined));
  rig.server.app.sync.close();
  expect((await slow.operator.ended(task)).status).toBe('done');
  expect(asked().length).toBe(before);
  expect(asked().filter(({ body }) => body.reportType?.includes('ORDERS'))).toHaveLength(1);
  expect(asked().filter(({ status }) => status === 425)).toHaveLength(1);
});

it('gives each country its own orders, in the encoding that the download names', async () => {
  const seller = await rig.seller();
  const { client, practice } = rig.server;
  await client.connectMarketplace({
    store: seller.store.id,
    service: 'amazon',
    credentials: apiCredentials(seller.account),
    endpoint: rig.amazon.url,
  });
  const days = daysBefore(seller, 7);
  const title = '12" Größe – €';
  rig.amazon.fault = download(
    (text) => iconv.encode(text.replace(/(?<=\tStandard\t)[^\t]*/g, title), 'cp1252'),
    'text/plain; charset=Cp1252',
  );
  expect((await sync(seller, { kinds: ['orders'], period: days.period })).status).toBe('done');
  const sold = (['DE', 'US'] as const).map((country) => ({
    sales: Number(salesTotals(practice.state.market(seller.account.id, country), days).sales),
  }));
  expect(
    await select(seller, 'SELECT sum(sales) AS sales FROM orders GROUP BY marketplace ORDER BY marketplace'),
  ).toEqual(sold);
  expect(await select(seller, "SELECT DISTINCT title FROM orders WHERE title LIKE '12%Gr%'")).toEqual([{ title }]);
});

it('takes a cancelled report for days with no orders, and a failed one for a gap', async () => {
  const seller = await rig.seller('amazon');
  const { from, to, period } = daysBefore(seller, 3);
  const gaps = () =>
    rig.server.app.history.missingDays(seller.store.id, 'amazon-us', 'orders', { start: from, end: to });
  const ends = (processingStatus: string) =>
    on(/GET .*reports.\d+$/, (_, pass) => edited(pass, (body) => Object.assign(body, { processingStatus })));
  for (const [fault, said] of [
    [ends('FATAL'), 'FATAL'],
    [download(() => 'Date range exceeded.'), 'Date range exceeded.'],
  ] as const) {
    rig.amazon.fault = fault;
    expect(await sync(seller, { kinds: ['orders'], period })).toMatchObject({
      status: 'failed',
      reason: 'not_synced',
      detail: expect.stringContaining(said),
    });
    expect(gaps()).toHaveLength(1);
  }
  rig.amazon.fault = ends('CANCELLED');
  expect([(await sync(seller, { kinds: ['orders'], period })).status, gaps()]).toEqual(['done', []]);
  await expect(launch(seller, { kinds: ['ads'] })).rejects.toThrow(/no connection that gives this/);
});

it('keeps an ad report’s 64-bit ids whole, and says which days Amazon no longer has', async () => {
  const seller = await rig.seller('amazon-ads');
  rig.amazon.fault = download((text) => text.replace(/"keywordId":\d+/, '"keywordId":9223372036854775807'));
  const { from } = daysBefore(seller, 99);
  const task = await sync(seller, { period: `${from}..${addDays(from, 15)}` });
  expect(task).toMatchObject({ status: 'partial', detail: expect.stringContaining('gives nothing from before') });
  expect(await select(seller, 'SELECT DISTINCT target_id FROM ad_targets WHERE length(target_id) > 18')).toEqual([
    { target_id: '9223372036854775807' },
  ]);
});

it('lets a script read lists, and an agent wait for a sync on the only slot', async () => {
  const seller = await rig.seller('amazon', 'amazon-ads');
  const { products, campaigns, keywords } = seller.market;
  const script = `print(len(read_api("listings", ${JSON.stringify(products.map(({ sku }) => sku))} + list(range(43)))))
print(len(read_api("keywords", "${campaigns[0]!.id}")), [each["service"] for each in api_connections()])
read_api("customers")`;
  const { result, detail } = await seller.operator.run(script);
  const count = keywords.filter(({ campaignId }) => campaignId === campaigns[0]!.id).length;
  expect([result, detail]).toEqual([
    `${products.length}\n${count} ['amazon', 'amazon-ads']`,
    expect.stringContaining('Its lists are'),
  ]);
  expect(rig.amazon.exchanges.filter(({ url }) => url.searchParams.has('identifiers'))).toHaveLength(3);

  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  await rig.server.client.addProvider(model.provider);
  const { requests } = model.script('Fetch the stock', call('sync_history', { kinds: ['stock'] }), finish('Fetched.'));
  const { id } = await rig.server.client.launchTask({ store: seller.store.id, goal: 'Fetch the stock' });
  expect((await seller.operator.ended(id)).status).toBe('done');
  expect(requests[1]!.latest).toContain(`Stock: ${2 * products.length} rows`);
});

it('reads Shopify’s orders, refunds, fees and stock, across pages and within its points', async () => {
  const { shopify } = rig;
  const seller = await rig.seller('shopify');
  const { to: day } = daysBefore(seller, 1);
  const bag = (amount: string) => ({ shopMoney: { amount } });
  const line = (sku: string) => ({
    sku,
    title: sku,
    quantity: 2,
    originalUnitPriceSet: bag('11.90'),
    discountAllocations: [{ allocatedAmountSet: bag('11.90') }],
    taxLines: [{ priceSet: bag('1.90') }],
  });
  const order = (name: string, at: string, more: object = {}) => ({
    id: name,
    name,
    test: false,
    createdAt: at,
    updatedAt: `${day}T12:00:00Z`,
    displayFinancialStatus: 'PAID',
    taxesIncluded: true,
    totalPriceSet: bag('17.85'),
    totalTaxSet: bag('2.85'),
    lineItems: [line('MUG')],
    refunds: [],
    transactions: [],
    ...more,
  });
  const refund = {
    id: 'refund',
    createdAt: `${day}T12:00:00Z`,
    totalRefundedSet: bag('5.95'),
    refundLineItems: [{ quantity: 1, lineItem: { sku: 'MUG' }, subtotalSet: bag('5.95'), totalTaxSet: bag('0.95') }],
  };
  const fees = [{ status: 'SUCCESS', fees: [{ amount: { amount: '0.60', currencyCode: 'EUR' } }] }];
  shopify.orders = [
    order('#1', `${addDays(day, -200)}T10:00:00Z`, { refunds: [refund], displayFinancialStatus: 'PARTIALLY_REFUNDED' }),
    // It is already the next day in Berlin.
    order('#2', `${addDays(day, -1)}T23:30:00Z`, { transactions: fees }),
    order('#3', `${day}T10:00:00Z`, {
      lineItems: ['A', 'B', 'C'].map(line),
      totalPriceSet: bag('35.70'),
      totalTaxSet: bag('5.70'),
    }),
    order('#4', `${day}T10:00:00Z`, { cancelledAt: `${day}T11:00:00Z`, displayFinancialStatus: 'VOIDED' }),
    order('#5', `${day}T10:00:00Z`, { test: true }),
  ];
  shopify.variants = ['A', 'B', null, 'MUG'].map((sku) => ({ sku, product: 1, price: '11.90', levels: [1, 2] }));
  Object.assign(shopify, { pageSize: 2, points: { available: 0, perSecond: 5000, at: performance.now() + 50 } });
  expect((await sync(seller)).status).toBe('done');

  expect(
    await select(
      seller,
      'SELECT day, sum(units) AS units, sum(sales) AS sales, sum(net_sales) AS net FROM orders GROUP BY day',
    ),
  ).toEqual([{ day, units: 8, sales: 95.2, net: 40 }]);
  expect(
    await select(
      seller,
      'SELECT kind, sum(sales) AS sales, sum(tax) AS tax, sum(total) AS total FROM transactions GROUP BY kind ORDER BY kind',
    ),
  ).toEqual([
    { kind: 'order', sales: 45, tax: 8.55, total: 53.55 },
    { kind: 'other', sales: 0, tax: 0, total: -0.6 },
    { kind: 'refund', sales: -5, tax: -0.95, total: -5.95 },
  ]);
  expect(await select(seller, 'SELECT count(*) AS skus, sum(available) AS units FROM stock')).toEqual([
    { skus: 3, units: 9 },
  ]);
  expect(JSON.stringify(rig.toShopify.exchanges.map(({ body }) => body))).not.toMatch(/customer|email|address|phone/i);

  shopify.scopes = ['read_orders'];
  expect((await sync(seller, { kinds: ['orders'], period: 'last 70 days' })).status).toBe('partial');
});
