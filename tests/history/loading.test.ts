import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Calendar } from '../support/calendar.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { add, adReport, allOrders, BUYER, csv, type File, rowsOf, usTransactions } from './support.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

let count = 0;
const newStore = async (...accounts: string[]) =>
  (await server.app.stores.add({ name: `store ${++count}`, accounts })).id;
const sourcesOf = (store: string) => server.client.listHistorySources({ store });

/** The answer, once it has been the same with the files added forwards and backwards, and merged singly or together. */
async function inAnyOrder(files: File[], sql: string): Promise<unknown[][]> {
  const answers = [];
  for (const [order, isEager] of [
    [files, true],
    [files.toReversed(), true],
    [files, false],
  ] as const) {
    const store = await newStore();
    for (const file of order) {
      await add(server, store, file);
      if (isEager) await rowsOf(server, store, sql);
    }
    answers.push(await rowsOf(server, store, sql));
    server.app.stores.remove(store);
    await server.app.history.removeStore(store);
  }
  expect(answers.slice(1)).toEqual([answers[0], answers[0]]);
  return answers[0]!;
}

describe('overlapping reports', () => {
  it('count each order once, as it last stood', async () => {
    const early = allOrders('early.txt', [
      { id: 'A', day: '2026-03-01', price: '', status: 'Pending' },
      { id: 'B', day: '2026-03-02' },
      { id: 'C', day: '2026-03-03' },
      { id: 'C', day: '2026-03-03' },
      { id: 'D', day: '2026-03-20' },
    ]);
    const late = allOrders('late.txt', [
      { id: 'A', day: '2026-03-01', price: '12.50', updated: '2026-03-04' },
      { id: 'B', day: '2026-03-02', price: '', units: 0, status: 'Cancelled', updated: '2026-03-05' },
      { id: 'C', day: '2026-03-03' },
      { id: 'C', day: '2026-03-03' },
    ]);
    expect(await inAnyOrder([early, late], 'SELECT order_id, sales FROM orders ORDER BY ALL')).toEqual([
      ['A', 12.5],
      ['C', 10],
      ['C', 10],
      ['D', 10],
    ]);
  });

  it('know that an order goes from unpaid to sold to cancelled, where a file does not date its changes', async () => {
    const taobao = (name: string, ...lines: string[]) =>
      csv(name, '订单编号,订单创建时间,订单状态,买家实付金额', ...lines);
    const files = [
      taobao(
        'a.csv',
        '1,2026-03-01 10:00:00,等待买家付款,0',
        '2,2026-03-01 11:00:00,交易成功,20',
        '3,2026-03-09 11:00:00,交易成功,5',
      ),
      taobao('b.csv', '1,2026-03-01 10:00:00,交易成功,30', '2,2026-03-01 11:00:00,交易关闭,20'),
    ];
    expect(await inAnyOrder(files, 'SELECT order_id, sales FROM orders ORDER BY ALL')).toEqual([
      ['1', 30],
      ['3', 5],
    ]);
  });

  it('let an order that awaited confirmation become a sale, in its marketplace’s own words', async () => {
    const header = 'Mã đơn hàng,Ngày đặt hàng,Trạng Thái Đơn Hàng,Số lượng,Giá ưu đãi';
    const files = ['Chờ xác nhận', 'Hoàn thành'].map((status, at) =>
      csv(`${at}.csv`, header, `A1,2026-03-01,${status},1,50000`),
    );
    expect(await inAnyOrder(files, 'SELECT sales FROM orders')).toEqual([[50_000]]);
  });

  it('keep two equal fees and two refunds of one order, and count a settlement and a report of the same money once', async () => {
    const fee = '"Mar 2, 2026 5:00:00 PM PST",9,Service Fee,,,Coupon fee,,,0,0,0,0,0,0,0,0,-0.60,-0.60';
    const refund = (day: string, id: number) =>
      `"${day}, 2026 6:00:00 PM PST",${id},Refund,111-1,MUG,Mug,1,amazon.com,-5.00,0,0,0,0,0,0,0,0,-5.00`;
    const settlement = csv(
      's.txt',
      'settlement-id\tsettlement-start-date\tsettlement-end-date\ttotal-amount\tcurrency\ttransaction-type\torder-id\tmarketplace-name\tamount-type\tamount-description\tamount\tposted-date-time\tsku',
      '9\t2026-03-01 00:00:00 UTC\t2026-03-04 23:00:00 UTC\t-6.20\tUSD\t\t\t\t\t\t\t\t',
      '9\t\t\t\t\tServiceFee\t\tAmazon.com\tCoupon\tFee\t-1.20\t2026-03-03 01:00:00 UTC\t',
      '9\t\t\t\t\tRefund\t111-1\tAmazon.com\tItemPrice\tPrincipal\t-5.00\t2026-03-04 02:00:00 UTC\tMUG',
    );
    const reports = [
      usTransactions('a.csv', fee, fee, refund('Mar 3', 9)),
      usTransactions('b.csv', fee, fee, refund('Mar 3', 9), refund('Mar 7', 10)),
    ];
    const sql = 'SELECT kind, sum(total) FROM transactions GROUP BY ALL ORDER BY ALL';
    expect(await inAnyOrder(reports, sql)).toEqual([
      ['other', -1.2],
      ['refund', -10],
    ]);
    expect(await inAnyOrder([...reports, settlement], sql)).toEqual([
      ['other', -1.2],
      ['refund', -10],
    ]);
  });

  it('keep the fees that two marketplaces of one currency charge at the same time', async () => {
    const fee = (name: string, site: string, amount: number) =>
      csv(
        name,
        'date/time,settlement id,type,order id,description,marketplace,product sales,selling fees,other,total',
        `2026-03-07 04:00:00 UTC,1,FBA Inventory Fee,,Storage,${site},0,0,${amount},${amount}`,
      );
    const files = [
      fee('de.csv', 'amazon.de', -30),
      fee('fr.csv', 'amazon.fr', -12),
      fee('again.csv', 'Amazon.fr', -12),
    ];
    expect(await inAnyOrder(files, 'SELECT marketplace, total FROM transactions ORDER BY ALL')).toEqual([
      ['amazon-de', -30],
      ['amazon-fr', -12],
    ]);
  });

  it('take restated ads of the same days, and leave other campaigns alone', async () => {
    const files = [
      adReport('a.csv', '2026-03-01,USD,US,Mugs,MUG,100,5,4.00,0', '2026-03-01,USD,US,Mugs,CUP,50,1,1.00,0'),
      adReport('b.csv', '2026-03-01,USD,US,Mugs,MUG,100,5,3.80,19.99'),
      adReport('c.csv', '2026-03-01,USD,US,Brands,MUG,10,1,0.70,0'),
    ];
    expect(await inAnyOrder(files, 'SELECT campaign, spend, sales FROM ads ORDER BY ALL')).toEqual([
      ['Brands', 0.7, 0],
      ['Mugs', 3.8, 19.99],
    ]);
  });

  it('count a renamed campaign once, and two that only happen to agree on a day twice', async () => {
    const days = (name: string, first: number, ...spends: number[]) =>
      spends.map((spend, at) => `2026-03-0${first + at},USD,US,${name},MUG,100,5,${spend},0`);
    const files = [
      adReport('old.csv', ...days('Mugs', 1, 1, 2, 3, 4), ...days('Cups', 2, 7, 8, 9)),
      adReport('new.csv', ...days('Mugs US', 2, 2, 3, 4.5, 5), ...days('Brands', 2, 7, 10, 11)),
    ];
    for (const table of ['ads', 'ad_products'])
      expect(await inAnyOrder(files, `SELECT campaign, sum(spend) FROM ${table} GROUP BY ALL ORDER BY ALL`)).toEqual([
        ['Brands', 28],
        ['Cups', 24],
        ['Mugs', 1],
        ['Mugs US', 14.5],
      ]);
  });

  it('never count a day of ads in both a sum and another report', async () => {
    const sum = (days: string, spend: number) =>
      csv(`${days}.csv`, 'Campaign Name,Currency,Country,ACOS,Spend', `Mugs,USD,US,0,${spend}`);
    const files = [
      sum('20260101-20260130', 1),
      sum('20260115-20260214', 20),
      sum('20260201-20260228', 300),
      sum('20260301-20260331', 4000),
    ];
    const byDay = adReport('day.csv', '2026-03-09,USD,US,Mugs,MUG,1,1,50000,0');
    expect(await inAnyOrder([...files, byDay], 'SELECT sum(spend) FROM ads')).toEqual([[50_301]]);
  });

  it('give what the latest fetch of each day said, for any run of fetches', async () => {
    const window = fc.record({
      first: fc.integer({ min: 1, max: 9 }),
      length: fc.integer({ min: 1, max: 4 }),
      isRead: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(window, { minLength: 2, maxLength: 5 }), async (windows) => {
      const [store, latest] = [await newStore(), new Map<string, number>()];
      for (const [at, { first, length, isRead }] of windows.entries()) {
        const days = Array.from({ length }, (_, more) => `2026-03-${10 + first + more}`);
        for (const day of days) latest.set(day, 9 - at);
        const ad_targets = days.map((day) => ({ day, campaign_id: '18446744073709551615', spend: 9 - at }));
        await server.app.history.addRows(store, {
          name: 'API',
          marketplace: 'US',
          period: { start: days[0]!, end: days.at(-1)! },
          tables: { ad_targets },
        });
        if (isRead) await rowsOf(server, store, 'FROM ads');
      }
      expect(await rowsOf(server, store, 'SELECT day, spend FROM ads ORDER BY day')).toEqual(
        [...latest].sort(([a], [b]) => a.localeCompare(b)),
      );
    });
    await fc.assert(property, { seed: 20, numRuns: 6 });
  });
});

describe('a file', () => {
  it.each([
    ['2026-03-03T01:00Z', '2026-03-01'],
    ['2026-03-03T09:00Z', '2026-03-02'],
  ])('of Amazon US that was downloaded or added at %s covers the days until %s', async (at, lastDay) => {
    const store = await newStore('amazon-us');
    const lines = ['01', '02'].map((day) => `2026-03-${day},USD,United States,${at},MUG,100,5,2.50,20.00`);
    const { name, body } = adReport('ads.csv', ...lines);
    const download = {
      taskId: null,
      at: Date.parse(at),
      marketplace: null,
      address: 'https://advertising.amazon.com/',
    };
    await server.app.history.addFile(store, { name, content: Buffer.from(body), origin: 'download', download });
    const calendar = new Calendar(at);
    onTestFinished(() => calendar.restore());
    const other = await newStore('amazon-us');
    await add(server, other, adReport('ads.csv', ...lines.map((line) => line.replace('MUG', 'CUP'))));
    for (const id of [store, other])
      expect(server.app.history.coverage(id).find(({ kind }) => kind === 'ads')).toMatchObject({ lastDay });
  });

  it('is traced from each row, counts once if added twice, and when taken out gives back what it replaced', async () => {
    const store = await newStore();
    const right = allOrders('right.txt', [{ id: 'T1', day: '2026-04-01' }]);
    await add(server, store, right);
    const wrong = await add(
      server,
      store,
      allOrders('wrong.txt', [
        { id: 'T0', day: '2026-04-01' },
        { id: 'T1', day: '2026-04-01', price: '99.00', updated: '2026-04-02' },
      ]),
    );
    expect(await add(server, store, { ...right, name: 'again.txt' })).toMatchObject({
      duplicate: true,
      name: 'right.txt',
      rows: 1,
    });
    const trace = "SELECT sales, name, file_row FROM orders JOIN sources ON sources.id = source WHERE order_id = 'T1'";
    expect(await rowsOf(server, store, trace)).toEqual([[99, 'wrong.txt', 3]]);
    await server.client.removeHistorySource({ id: wrong.id.slice(0, 8) });
    expect(await rowsOf(server, store, trace)).toEqual([[10, 'right.txt', 2]]);
  });

  it('says so if an earlier one of the same days goes on counting', async () => {
    const store = await newStore();
    await add(server, store, adReport('more.csv', '2026-02-01,USD,US,Mugs,MUG,100,5,4.00,20'));
    const { warnings } = await add(server, store, adReport('less.csv', '2026-02-01,USD,US,Mugs,MUG,100,5,4.00,0'));
    expect(warnings).toEqual([expect.stringContaining('more.csv reaches to the same day')]);
  });

  it('covers its days, and an empty report the days that were asked for', async () => {
    const store = await newStore('US');
    await add(
      server,
      store,
      allOrders('a.txt', [
        { id: 'V1', day: '2026-05-03' },
        { id: 'V2', day: '2026-05-10' },
      ]),
    );
    expect(await add(server, store, allOrders('empty.txt', []), { period: '2026-05-20..2026-05-25' })).toMatchObject({
      kind: 'orders',
      rows: 0,
    });
    const [orders, transactions] = await server.client.getCoverage({ stores: [store], period: '2026-05' });
    const span = (start: string, end: string) => ({ start: `2026-05-${start}`, end: `2026-05-${end}` });
    expect(orders).toMatchObject({
      covered: [span('03', '10'), span('20', '25')],
      missing: [span('01', '02'), span('11', '19'), span('26', '31')],
    });
    expect(transactions).toMatchObject({ kind: 'transactions', lastDay: null, missing: [span('01', '31')] });
  });

  it('changes nothing, and says why, if it is not the store’s or cannot be read', async () => {
    const [owner, store] = [await newStore('US'), await newStore('US')];
    const theirs = [
      { id: '111-2222222-3333333', day: '2026-06-01' },
      { id: '111-2222222-3333334', day: '2026-06-02' },
    ];
    await add(server, owner, allOrders('theirs.txt', theirs));
    const line = { id: 'X', day: '2026-06-01' };
    const refusals: [File, string, object?][] = [
      [
        allOrders('de.txt', [{ ...line, channel: 'Amazon.de', currency: 'EUR' }]),
        'is from amazon-de (EUR), but this store sells on amazon-us',
      ],
      [allOrders('gbp.txt', [{ ...line, currency: 'GBP' }]), 'in GBP'],
      [
        csv('ads.csv', 'Date,Currency,Campaign Name,ACOS,Spend', '2026-06-01,EUR,Tassen,0,1'),
        'but this store sells on amazon-us',
      ],
      [allOrders('us.txt', [line]), 'this store sells on amazon-us', { marketplace: 'DE' }],
      [allOrders('us.txt', [line]), 'has rows of 2026-06-01, not of', { period: '2026-01' }],
      [allOrders('longer.txt', [...theirs, { id: 'Y', day: '2026-06-03' }]), 'another store’s history'],
      [
        usTransactions(
          't.csv',
          `"Jun 3, 2026 9:00:00 AM PDT",1,Order,${theirs[0]!.id},MUG,Mug,1,amazon.com,10,0,0,0,0,0,0,0,0,10`,
        ),
        'another store’s history',
      ],
      [allOrders('cell.txt', [line, { ...line, id: 'Z', price: 'ten' }]), 'not a number'],
      [
        usTransactions('sum.csv', '"Jun 3, 2026 9:00:00 AM PDT",1,Order,Q,MUG,Mug,1,amazon.com,10,0,0,0,0,-1,0,0,0,10'),
        'do not add up',
      ],
      [csv('notes.csv', 'a,b', '1,2'), 'is not a known report'],
      [{ name: 'broken.xlsx', body: Buffer.from('PK\u0003\u0004 and no more') }, ''],
    ];
    for (const [file, reason, options] of refusals)
      await expect(add(server, store, file, options), file.name).rejects.toMatchObject({
        code: 'invalid',
        message: expect.stringContaining(reason),
      });
    const rows = { name: 'API', marketplace: 'US', period: { start: '2026-06-01', end: '2026-06-01' } };
    await expect(
      server.app.history.addRows(store, { ...rows, tables: { stock: [{ day: '2026-02-30', sku: 'A' }] } }),
    ).rejects.toThrow('"day"');
    expect(await sourcesOf(store)).toEqual([]);
  });

  it('is not taken for another store’s because both shops have an order #1001', async () => {
    const shopify = (sku: string) =>
      csv(
        'orders.csv',
        'Name,Financial Status,Currency,Created at,Lineitem quantity,Lineitem price,Lineitem sku',
        `#1001,paid,USD,2026-03-02 10:00:00 -0500,1,10.00,${sku}`,
      );
    await add(server, await newStore('USD'), shopify('MUG'));
    expect(await add(server, await newStore('USD'), shopify('HAT'))).toMatchObject({ rows: 1 });
  });
});

describe('on the disk', () => {
  const filesIn = (folder: string) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? join(entry.parentPath, entry.name) : [],
    );

  it('keeps no buyer, and no row in the clear, and a store’s history goes with the store', async () => {
    const { id } = await server.client.addStore({ name: 'private' });
    await add(
      server,
      id,
      allOrders('orders.txt', [{ id: '999-1234567-7654321', day: '2026-07-01', sku: 'SECRET-SKU' }]),
    );
    await server.client.setCosts({ store: id, costs: [{ sku: 'OTHER', cost: '1' }] });
    const kept = JSON.stringify(await rowsOf(server, id, 'FROM orders, profit, sources'));
    expect(kept).toContain('SECRET-SKU');
    for (const word of BUYER) expect(kept).not.toContain(word);
    for (const file of filesIn(server.home.root))
      for (const word of [...BUYER, 'SECRET-SKU', '999-1234567'])
        expect(readFileSync(file).includes(word), file).toBe(false);
    for (const file of filesIn(server.home.path('history', id, 'tables')))
      expect(readFileSync(file).toString('latin1', 0, 4)).toBe('PARE');
    await server.client.removeStore({ store: id });
    expect(existsSync(server.home.path('history', id))).toBe(false);
    for (const table of ['history_sources', 'history_costs'])
      expect(server.app.database.prepare(`SELECT 1 FROM ${table} WHERE storeId = ?`).all(id)).toEqual([]);
  });

  it('makes its tables again from the sources, and clears what a cut-off load left', async () => {
    const store = await newStore();
    await add(server, store, allOrders('a.txt', [{ id: 'R1', day: '2026-08-01' }]));
    await rowsOf(server, store, 'FROM orders');
    const stray = server.home.path('history', store, 'sources', 'unfinished.orders');
    await server.restart(() => {
      rmSync(server.home.path('history', store, 'tables'), { recursive: true });
      writeFileSync(stray, 'half');
    });
    expect(await rowsOf(server, store, 'SELECT order_id FROM orders')).toEqual([['R1']]);
    expect(existsSync(stray)).toBe(false);

    await server.restart(() => rmSync(server.home.path('history', store, 'sources'), { recursive: true }));
    expect(await rowsOf(server, store, 'SELECT order_id FROM orders UNION SELECT sku FROM profit')).toEqual([]);
    expect(await sourcesOf(store)).toMatchObject([
      { rows: 0, period: null, problem: expect.stringContaining('Add the file again') },
    ]);
  });
});
