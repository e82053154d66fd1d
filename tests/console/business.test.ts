import { buffer } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { readSheet } from 'read-excel-file/node';
import { beforeAll, expect, it } from 'vitest';
import type { Store } from '../../app/contract/stores.ts';
import { addTrade, ago } from '../business/trade.ts';
import { allOrders, csv, type File } from '../history/support.ts';
import { button, field, link, useConsole } from './harness.ts';

const harness = useConsole();
/** It ends three days ago, so its days are over in every time zone. Five of them sell two mugs. */
const period = `${ago(9)}..${ago(3)}`;
let main: Store, late: Store, german: Store;

const tile = (page: Page, name: string) =>
  page.getByRole('button', { name: new RegExp(`^${name}`) }).and(page.locator('.headline'));
const shows = (page: Page, name: string, text: string) => tile(page, name).getByText(text).waitFor();
const payload = ({ name, body }: File) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(body) });

beforeAll(async () => {
  const { client, app } = harness.server;
  [main, late, german] = [
    await client.addStore({ name: 'Main' }),
    await client.addStore({ name: '迟到的店' }),
    await client.addStore({ name: 'German' }),
  ];
  await addTrade(app.history, main.id, { days: 20 });
  await addTrade(app.history, late.id, { days: 20, lateDays: 4 });
  await addTrade(app.history, german.id, { days: 20, marketplace: 'amazon-de' });
});

it('says on Home what is missing, and takes a rate and a cost until the figures are whole', async () => {
  const page = await harness.signedIn(`/?period=${period}`);
  await shows(page, 'Sales', '$1,000');
  await page.getByText('Sales of €590.00 are left out').waitFor();
  await link(page, 'Add a rate').click();
  await button(page, 'Add a rate').click();
  await field(page, 'One unit of').selectOption('EUR');
  await field(page, 'Is worth').fill('1.5');
  await field(page, 'In').selectOption('USD');
  await field(page, 'First day').fill(ago(60));
  await button(page, 'Save').click();
  await page.getByText('1 EUR = 1.5 USD').waitFor();

  await page.goto(`/?period=${period}`);
  await shows(page, 'Sales', '$1,885');
  await link(page, '1 EUR = 1.5 USD (your own rate)').waitFor();
  await link(page, 'Main').last().click();
  await shows(page, 'Profit', '$370.00');
  await link(page, 'Add costs').click();
  await field(page, 'Cost of one PAN').fill('10');
  await button(page, 'Save costs').click();
  await button(page, 'Edit PAN (From the start)').click();
  await field(page, 'Unit cost').fill('12.5');
  await field(page, 'First day').fill(ago(4));
  await button(page.getByRole('dialog'), 'Save').click();
  await page.getByText(/USD.12\.50/).waitFor();

  await page.goto(`/business?store=${main.slug}&period=${period}`);
  await shows(page, 'Profit', '$295.00');
  expect(await page.locator('.incomplete').count()).toBe(0);
  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Export').click()]);
  const rows = await readSheet(await buffer(await download.createReadStream()), 'Products');
  expect(rows.slice(1).map((row) => [row[1], row[rows[0]!.indexOf('Profit')]])).toEqual([
    ['PAN', 205],
    ['MUG', 90],
    [null, 295],
  ]);

  await link(page, /A mug/).click();
  await shows(page, 'Profit', '$90.00');
  await link(page, 'Files').click();
  await page
    .getByRole('row', { name: /^Transactions.*\$240\.00/ })
    .getByRole('link')
    .click();
  await page.locator('.sought', { hasText: 'Transactions' }).waitFor();
});

it('shows a member only their store, with its gap left empty, in Chinese on a phone', async () => {
  await harness.server.member('小王', [late.id]);
  const page = await harness.signedIn(`/?period=${period}`, {
    user: '小王',
    locale: 'zh-CN',
    viewport: { width: 390, height: 844 },
  });
  await shows(page, '销售额', '$410.00');
  await shows(page, '销售额', '仅比较两期都有的日期');
  await page.getByText(/Amazon · 美国 缺少 .* 的销售报表/).waitFor();
  await expect.poll(() => page.locator('.trend .recharts-bar-rectangle path').count()).toBe(5);
  expect(await page.locator('main').innerText()).not.toMatch(/Main|German/);
  await link(page, '每日销售额').click();
  const lastDay = page.locator('.lists tbody tr').first().locator('.number');
  await lastDay.last().waitFor();
  expect(await lastDay.allInnerTexts()).toEqual(Array(9).fill('–'));
  await field(page, '时间范围').selectOption('近 30 天');
  await shows(page, '销售额', '$1,180');
});

it('adds a store’s products to an open list as soon as someone gives it the tag', async () => {
  await harness.server.client.editStore({ store: main.id, tags: ['kitchen'] });
  const page = await harness.signedIn(`/business?period=${period}&tag=kitchen`);
  await page.locator('.lists').getByText('Main').first().waitFor();
  await harness.server.client.editStore({ store: late.id, tags: ['kitchen'] });
  await page.locator('.lists').getByText(late.name).first().waitFor();
});

it('adds reports, says why one was refused, imports costs, and takes a report out again', async () => {
  const store = await harness.server.client.addStore({ name: 'New' });
  const page = await harness.signedIn(`/business?store=${store.slug}`);
  await link(page, 'Add reports').click();
  await button(page, 'Add reports').click();
  const orders = allOrders('orders.txt', [{ id: '111-0000001-0000001', day: ago(5), price: '31.00' }]);
  await field(page, 'Reports').setInputFiles([csv('names.csv', 'name,age', 'Kim,40'), orders].map(payload));
  await button(page, 'Add').click();
  await page.getByText('orders.txt was added.').waitFor();
  expect(await page.getByRole('alert').innerText()).toMatch(/names.csv was not added.*not a .*report/s);
  await button(page, 'Close').click();
  await page.getByRole('heading', { name: 'Amazon · United States' }).waitFor();

  await link(page, 'Costs').click();
  await button(page, 'Import costs').click();
  await field(page, 'Spreadsheet').setInputFiles(payload(csv('costs.csv', 'sku,cost', 'MUG,4.25')));
  await button(page.getByRole('dialog'), 'Import costs').click();
  await page.getByText(/USD.4\.25/).waitFor();
  await link(page, 'History').click();
  await link(page, 'See profit').click();
  await shows(page, 'Profit', '$26.75');

  await link(page, 'History').click();
  await button(page, 'Take out orders.txt').click();
  await button(page, 'Take out').click();
  await page.getByText('No reports yet').waitFor();
});
