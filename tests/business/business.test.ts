import readExcelFile from 'read-excel-file/node';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { periodBefore } from '../../app/business/comparison.ts';
import { pathOf } from '../../app/contract/client.ts';
import type { Store } from '../../app/contract/stores.ts';
import { lastDays } from '../../app/practice/calendar.ts';
import { totalOf, transactionsIn } from '../../app/practice/exports/payments.ts';
import { adTotals, totalMetrics } from '../../app/practice/figures.ts';
import type { Market } from '../../app/practice/model.ts';
import { sum } from '../../app/practice/money.ts';
import { State } from '../../app/practice/state.ts';
import { fillHistory } from '../../app/practice-history.ts';
import { practiceContext } from '../../app/stores/practice-context.ts';
import { upload } from '../history/support.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { addTrade, ago } from './trade.ts';

let server: TestServer;
let whole: Store, late: Store, german: Store, bare: Store;
const week = { period: 'last 7 days', tag: 'us' };

beforeAll(async () => {
  vi.setSystemTime('2026-05-20T11:00:00Z');
  server = await startTestServer();
  const add = (name: string, tag: string) => server.client.addStore({ name, tags: [tag] });
  [whole, late, german, bare] = [
    await add('Whole', 'us'),
    await add('Late', 'us'),
    await add('=German', 'eu'),
    await add('Bare', 'us'),
  ];
  await addTrade(server.app.history, whole.id, { days: 40 });
  await addTrade(server.app.history, late.id, { days: 40, lateDays: 2 });
  await addTrade(server.app.history, german.id, { days: 40, marketplace: 'amazon-de' });
});
afterAll(async () => {
  await server.close();
  vi.useRealTimers();
});

describe('the figures behind Home', () => {
  it('gives a period against the one before, by day and by product', async () => {
    const business = await server.client.getBusiness({ ...week, store: whole.id });
    // A day: 90 of sales, less 18 of fees, 6 of ads and 10 for two mugs. The week before: 70 - 14 - 6 - 5.
    expect(business.totals).toMatchObject({
      sales: '630.00',
      profit: '392.00',
      ads: '42.00',
      acos: 0.3,
      missing: ['costs'],
    });
    expect(business.comparisons).toEqual({
      sales: { now: 630, before: 490, whole: true },
      profit: { now: 392, before: 315, whole: true },
      ads: { now: 42, before: 42, whole: true },
      acos: { now: 0.3, before: 0.3, whole: true },
    });
    expect([business.days[0], business.previousDays[0]]).toMatchObject([
      { day: ago(7), figures: { sales: '90.00' } },
      { day: ago(14), figures: { sales: '70.00' } },
    ]);
    expect([business.best, business.worst]).toMatchObject([
      [{ sku: 'PAN', profit: '280.00' }],
      [{ sku: 'MUG', profit: '112.00' }],
    ]);
    expect(business.missingCosts).toEqual([{ store: 'whole', count: 1, first: ['PAN'] }]);
    const mug = await server.client.getBusiness({ ...week, store: whole.id, sku: 'MUG' });
    expect(mug.totals).toMatchObject({ sales: '280.00', profit: '112.00', missing: [] });
  });

  it('takes a late report for a gap, and not for a fall', async () => {
    const { comparisons, days, stores, gaps } = await server.client.getBusiness(week);
    expect(comparisons.sales).toEqual({ now: 12 * 90, before: 12 * 70, whole: false });
    expect(days.at(-1)!.figures).toMatchObject({ sales: '90.00', missing: expect.arrayContaining(['sales']) });
    expect(stores.find(({ store }) => store === 'late')).toMatchObject({
      lastDay: ago(3),
      dailySales: [90, 90, 90, 90, 90, null, null],
    });
    expect(stores.find(({ store }) => store === bare.slug)).toMatchObject({
      figures: null,
      lastDay: null,
      comparisons: { sales: null },
    });
    expect(new Set(gaps.map(({ store }) => store))).toEqual(new Set(['late']));
    expect(days.map(({ thin }) => thin.includes('sales'))).toEqual([false, false, false, false, false, true, true]);
    const alone = await server.client.getBusiness({ ...week, store: late.id });
    expect(alone.days.map(({ figures }) => figures?.sales ?? null).slice(4)).toEqual(['90.00', null, null]);
  });

  it('leaves out of a comparison the day that is over here, but not yet in the marketplace', async () => {
    vi.stubEnv('TZ', 'Pacific/Kiritimati');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { period, comparisons } = await server.client.getBusiness({ ...week, store: whole.id });
    expect([period.end, comparisons.ads]).toEqual(['2026-05-20', { now: 36, before: 36, whole: false }]);
  });

  it('makes no comparison where little is known of the period before', async () => {
    expect((await server.client.getBusiness({ store: whole.id })).comparisons.sales).toBeNull();
  });

  it('leaves out and names a currency with no rate, and names the rate once there is one', async () => {
    const before = await server.client.getBusiness({ period: week.period });
    expect(before).toMatchObject({
      currency: 'USD',
      totals: { sales: '1080.00' },
      leftOut: [{ currency: 'EUR', sales: '630.00' }],
    });
    expect(before.stores.find(({ store }) => store === german.slug)!.dailySales).toEqual(Array(7).fill(null));
    await server.client.setRate({ base: 'EUR', quote: 'USD', rate: '1.2', from: ago(100) });
    const after = await server.client.getBusiness({ period: week.period });
    expect(after).toMatchObject({
      totals: { sales: '1836.00' },
      leftOut: [],
      rates: [{ currency: 'EUR', sources: ['own'] }],
    });
  });

  it('counts in ACOS only the spend of ad reports, and not an invoice whose sales nobody reported', async () => {
    const { id } = await server.client.addStore({ name: 'Invoiced', tags: ['us'] });
    const tables = { transactions: [{ day: ago(2), kind: 'other', ads: -500, total: -500 }] };
    await server.app.history.addRows(id, {
      name: 'Invoice',
      marketplace: 'US',
      period: { start: ago(7), end: ago(1) },
      tables,
    });
    expect((await server.client.getBusiness(week)).totals).toMatchObject({ ads: '572.00', acos: 0.3 });
    await server.client.removeStore({ store: id });
  });

  it('lists the stock that will not last for the lead time, at the pace of the days that are known', async () => {
    const { rows } = await server.client.listLowStock({ tag: 'us' });
    expect(rows.map(({ store, sku, daysLeft, dailyUnits }) => [store, sku, daysLeft, dailyUnits])).toEqual([
      ['whole', 'MUG', 9, 37 / 30],
      ['late', 'MUG', 10, 33 / 28],
    ]);
    await server.client.editStore({ store: late.id, thresholds: { leadTimeDays: 3, safetyDays: 2 } });
    expect((await server.client.getBusiness(week)).stock).toMatchObject({ count: 1, storesChecked: 2 });
  });

  it('traces the figures to files whose parts add up to them', async () => {
    const parts = async (sku?: string) =>
      (await server.client.traceBusiness({ ...week, store: whole.id, sku })).rows.map(
        ({ name, rows, sales, fees, ads }) => [name, rows, sales, fees, ads],
      );
    expect(await parts()).toEqual([
      ['Transactions', 14, 630, 126, null],
      ['Ads', 7, null, null, 42],
    ]);
    expect(await parts('PAN')).toEqual([['Transactions', 7, 350, 70, null]]);
  });

  it('shows a member only their own stores, in every list and in the workbook', async () => {
    const { client, transport } = await server.member('Kim', [german.id]);
    const lists = await Promise.all([client.listProductProfit({}), client.listLowStock({}), client.traceBusiness({})]);
    const named = [
      ...lists.flatMap(({ rows }): { store?: string }[] => rows),
      ...(await client.getBusiness({})).stores,
    ];
    expect(new Set(named.map(({ store }) => store))).toEqual(new Set([german.slug]));
    await expect(client.getBusiness({ store: whole.id })).rejects.toMatchObject({ code: 'not_found' });

    const file = await transport(pathOf('exportBusiness', { period: week.period }), {});
    const sheets = await readExcelFile(Buffer.from(await file.arrayBuffer()));
    expect(sheets.map(({ sheet }) => sheet)).toEqual(['Stores', 'Products', 'Days', 'Running out', 'Notes']);
    expect(sheets[0]!.data.slice(1).map((row) => row.slice(0, 4))).toEqual([
      ['=German', 'EUR', 21, 630],
      ['Total', 'EUR', 21, 630],
    ]);
  });

  it('exports costs as a sheet that imports again', async () => {
    const body = Buffer.from(
      await (await server.transport(pathOf('exportCosts', { store: whole.id }), {})).arrayBuffer(),
    );
    expect((await readExcelFile(body))[0]!.data.slice(1)).toEqual([
      ['PAN', null, 'USD', null, 'A pan'],
      ['MUG', 5, 'USD', null, 'A mug'],
    ]);
    const { costs } = await server.client.importCosts({
      store: bare.id,
      upload: await upload(server, { name: 'costs.xlsx', body }),
    });
    expect(costs).toMatchObject([{ sku: 'MUG', currency: 'USD' }]);
  });

  it('refuses a period that has not begun, or is too long', async () => {
    await expect(server.client.getBusiness({ period: '2026-06' })).rejects.toThrow('not begun');
    await expect(server.client.getBusiness({ period: '2020-01..2026-01' })).rejects.toThrow('at most 1100 days');
  });

  it('fills a practice store with its true profit, day after day, and never adds it to real stores', async () => {
    const context = practiceContext(server.practice.url, server.practice.accounts[0]);
    const { id } = await server.client.addStore({ name: 'Practice', tags: ['practice'], context });
    const state = new State(0, { pastDays: 20, now: () => Date.parse(ago(3)) });
    const markets = (): [Market, Market] => [state.market('shop1', 'US'), state.market('shop1', 'DE')];
    await fillHistory(server.app.history, id, markets());
    state.now = Date.now;
    await fillHistory(server.app.history, id, markets(), ago(3));

    const period = lastDays(ago(0), 14);
    const profits = markets().map((market) => {
      const lines = transactionsIn(market, period).filter(
        ({ order, description }) => order || description === 'Subscription',
      );
      const ads = totalMetrics(adTotals(market, period, 'campaign', 'period'));
      const cost = sum(lines, ({ type, sku, quantity }) =>
        type === 'Order' ? market.products.find((each) => each.sku === sku)!.cost * quantity! : 0,
      );
      const rate = market.country === 'DE' ? 1.1 : 1;
      return { profit: (sum(lines, totalOf) - ads.spend) * rate - cost, adSales: ads.sales * rate };
    });
    const { totals } = await server.client.getBusiness({ period: 'last 14 days', tag: 'practice' });
    expect(totals.missing).toEqual([]);
    expect(Math.abs(Number(totals.profit) * 100 - sum(profits, ({ profit }) => profit))).toBeLessThan(0.51);
    expect(Math.abs(Number(totals.adSales) * 100 - sum(profits, ({ adSales }) => adSales))).toBeLessThan(0.51);

    const all = await server.client.getBusiness({});
    expect([all.practiceLeftOut, all.stores.some(({ store }) => store === 'practice')]).toEqual([true, false]);
  });
});

it.each([
  ['2026-05-13..2026-05-19', '2026-05-06..2026-05-12'],
  ['2026-03-01..2026-03-31', '2026-02-01..2026-02-28'],
  ['2026-01-01..2026-03-31', '2025-10-01..2025-12-31'],
  ['2026-05-01..2026-05-20', '2026-04-01..2026-04-20'],
  ['2026-01-01..2026-05-20', '2025-01-01..2025-05-20'],
  ['2026-05-01..2026-05-07', '2026-04-24..2026-04-30'],
])('compares %s with %s', (period, before) => {
  const [start, end] = period.split('..') as [string, string];
  expect(Object.values(periodBefore({ start, end }, '2026-05-20')).join('..')).toBe(before);
});
