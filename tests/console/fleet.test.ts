import iconv from 'iconv-lite';
import { expect, it, onTestFinished } from 'vitest';
import { ACCOUNTS, salesTotals } from '../../app/practice/index.ts';
import { startChat } from '../support/chat-services.ts';
import { call, finish } from '../support/model.ts';
import { button, field, link, reaches, useConsole } from './harness.ts';

const harness = useConsole();

it('imports stores, schedules a routine for their tag, and retries only the store that failed', {
  timeout: 240_000,
}, async () => {
  const { practice, client } = harness.server;
  const accounts = ACCOUNTS.slice(0, 2);
  const sheet = (autonomy: string) => {
    const lines = accounts.map(({ name, email }) => `${name},EU,At ${practice.url} as ${email},${autonomy}`);
    return {
      name: 'stores.csv',
      mimeType: 'text/csv',
      buffer: Buffer.from(['name,tags,context,autonomy', ...lines].join('\n')),
    };
  };
  const page = await harness.signedIn('/stores', { timezoneId: 'Asia/Shanghai' });
  await link(page, 'Import').click();
  const gbk = Buffer.from(iconv.encode('name\n深圳1店\n', 'gb18030'));
  await field(page, 'From a spreadsheet').setInputFiles({ ...sheet('standard'), buffer: gbk });
  await field(page, 'Which of these reads correctly?').waitFor();
  expect(await button(page, 'Add the new stores (1)').count()).toBe(0);
  await field(page, 'Which of these reads correctly?').selectOption('深圳1店 (gb18030)');
  await button(page, 'Add the new stores (1)').waitFor();
  await field(page, 'From a spreadsheet').setInputFiles(sheet('reckless'));
  await page.getByText('Error', { exact: true }).first().waitFor();
  await field(page, 'From a spreadsheet').setInputFiles(sheet('standard'));
  await button(page, 'Add the new stores (2)').click();
  await page.getByText('Added', { exact: true }).first().waitFor();
  const givePassword = (index: number): Promise<unknown> =>
    client.setSecret({
      store: accounts[index]!.name,
      name: 'password',
      value: accounts[index]!.password,
      sites: [practice.url],
    });
  await givePassword(0);

  await page.goto('/schedules/routines');
  await link(page, /practice-sales-export/).click();
  await link(page, 'Schedule').click();
  await field(page, 'Name').fill('Weekly sales');
  await field(page, 'Period').fill('last 30 days');
  await field(page, 'Where').selectOption('Stores tagged EU');
  await field(page, 'Unit').selectOption('weeks');
  await field(page, 'Wed').check();
  await field(page, 'Mon').uncheck();
  await expect
    .poll(() => page.getByRole('status').locator('.tag').allInnerTexts())
    .toEqual(Array(4).fill(expect.stringMatching(/^Wed.*09:00$/)));
  await button(page, 'Save').click();
  await page.getByText('Every week · Wed · 09:00 · Asia/Shanghai').waitFor();
  await link(page, 'Edit').click();
  await button(page, 'Save').click();

  await button(page, 'Run now').click();
  await reaches(page, 'Partial');
  await givePassword(1);
  await button(page, 'Retry failures').click();
  await reaches(page, 'Done');
  for (const { id, name } of accounts) {
    const row = await page.locator('.task-row', { hasText: name }).innerText();
    // The period is by the schedule's clock, which may be a day ahead of the marketplace's.
    const [from, to] = row.match(/\d{4}-\d\d-\d\d/g)!;
    expect(Date.parse(to!) - Date.parse(from)).toBe(29 * 86_400_000);
    expect(row).toContain(salesTotals(practice.state.market(id, 'US'), { from, to: to! }).sales);
  }
  expect(await client.listTasks({})).toMatchObject(Array(3).fill({ modelCalls: 0 }));
  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Download spreadsheet').click()]);
  expect(download.suggestedFilename()).toMatch(/\.xlsx$/);
  expect(await client.listSchedules({})).toMatchObject([
    { target: { tag: 'EU' }, timing: { weekdays: [3] }, work: { params: { period: 'last 30 days' } } },
  ]);
});

it('turns a finished task into a routine, which runs only once it is accepted', async () => {
  const { client } = harness.server;
  await client.addProvider(harness.model.provider);
  const store = await client.addStore({ name: 'Greeter' });
  const code = '# ---\n# description: Greets.\n# ---\ncheck(1 + 1 == 2, "it can add")\nprint("hello")\n';
  harness.model.script(
    'Write the routine say-hello',
    call('save_routine', { code, note: 'As it ran.' }),
    finish('Saved.'),
  );
  const { id } = await client.launchTask({ store: store.id, goal: 'Say hello', script: 'print("hello")' });
  const page = await harness.signedIn(`/tasks/${id}`);
  await button(page, 'Save as routine').click();
  await button(page, 'Start').click();
  await page.getByText('Saved.', { exact: true }).waitFor();

  await link(page, 'Open the routine').click();
  await page.getByText('Waits for an admin').waitFor();
  expect(await link(page, 'Run').count()).toBe(0);
  await button(page, 'Accept').click();
  await link(page, 'Run').click();
  await field(page, 'Greeter').check();
  await button(page, 'Start').click();
  await link(page, /Greeter hello/).waitFor();
});

it('adds a chat only once its test message has arrived, and never shows its address again', async () => {
  const chat = await startChat('feishu', Date.now);
  onTestFinished(() => chat.site.close());
  const page = await harness.signedIn('/settings/chat?add=1');
  await field(page, 'Name').fill('Operations');
  await field(page, 'Service').selectOption('Feishu');
  await field(page, 'Webhook URL').fill(chat.hook.url);
  await field(page, 'Signing secret').fill(chat.hook.secret!);
  await button(page, 'Check and save').click();
  await button(page, 'Edit Operations').click();
  expect(chat.messages).toHaveLength(1);
  expect(await field(page, 'Webhook URL').inputValue()).toBe('');
  await field(page, 'Failures').uncheck();
  await button(page, 'Check and save').click();
  await expect
    .poll(() => harness.server.client.listChats({}))
    .toMatchObject([{ topics: ['inbox', 'alerts', 'batches'], signed: true }]);
});
