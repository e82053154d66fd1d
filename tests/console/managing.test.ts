import { beforeAll, expect, it } from 'vitest';
import type { Store } from '../../app/contract/stores.ts';
import { ACCOUNTS } from '../../app/practice/index.ts';
import { LIVE_TREE } from '../../app/skills/trees.ts';
import { Repository, skill } from '../support/skill-source.ts';
import { button, field, link, useConsole } from './harness.ts';

const harness = useConsole();
let store: Store;

beforeAll(async () => {
  store = await harness.server.client.addStore({ name: '广州A店' });
});

/** A task whose events are the notices `note 1` to `note <count>`. */
async function taskWithNotes(count: number): Promise<string> {
  const { client, app } = harness.server;
  const { id } = await client.connect({ store: store.id });
  const insert = app.database.prepare("INSERT INTO task_events (taskId, at, type, body) VALUES (?, ?, 'notice', ?)");
  app.database.transaction(() => {
    for (let number = 1; number <= count; number++) {
      insert.run(
        id,
        new Date().toISOString(),
        JSON.stringify({ type: 'notice', level: 'info', text: `note ${number}` }),
      );
    }
  })();
  return id;
}

it('opens a long task at its end, and loads earlier events without losing the place', async () => {
  const page = await harness.signedIn(`/tasks/${await taskWithNotes(5000)}`);
  const top = async (text: string): Promise<number> => (await page.getByText(text, { exact: true }).boundingBox())!.y;
  expect(await top('note 5000')).toBeLessThan(page.viewportSize()!.height);
  expect(await page.locator('.entries .note').count()).toBe(100);

  await button(page, 'Load earlier steps').scrollIntoViewIfNeeded();
  const before = await top('note 4901');
  await button(page, 'Load earlier steps').click();
  await page.getByText('note 4801').waitFor();
  expect(await top('note 4901')).toBeCloseTo(before, -1);
  expect(await page.locator('.entries .note').count()).toBe(200);
});

it('keeps the chosen task when the answer for an earlier choice comes late', async () => {
  const [slow, quick] = [await taskWithNotes(2), await taskWithNotes(1)];
  const page = await harness.signedIn('/tasks');
  const held: (() => Promise<void>)[] = [];
  await page.route(new RegExp(`/api/tasks/${slow}`), (route) => void held.push(() => route.continue()));
  await page.locator(`a[href$="${slow}"]`).click();
  await expect.poll(() => held.length).toBe(3);
  await page.goBack();
  await page.locator(`a[href$="${quick}"]`).click();
  await page.getByText('note 1').waitFor();
  await Promise.all([page.waitForResponse(new RegExp(`${slow}/events`)), ...held.map((release) => release())]);

  await button(page, 'Stop').click();
  await page.getByText('Stopped by a person').waitFor();
  expect(await page.getByText('note 2').count()).toBe(0);
  expect(await harness.server.client.getTask({ id: slow })).toMatchObject({ status: 'running' });
});

it('finds tasks and stores by keyboard, and keeps a search through a reload', async () => {
  const { client } = harness.server;
  for (const goal of ['导出销售报告', 'Check stock'])
    await client.launchTask({ store: store.id, goal, script: 'pass' });
  const page = await harness.signedIn('/');
  await link(page, /Check stock/).waitFor();
  await page.keyboard.press('Control+k');
  await page.keyboard.insertText('销售');
  await page.keyboard.press('Enter');
  await page.reload();
  await link(page, /导出销售报告/).waitFor();
  expect(await page.locator('.task-row').count()).toBe(1);

  await page.keyboard.press('Control+k');
  await page.keyboard.insertText('广州a');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: store.name }).waitFor();
});

it('opens, closes and resets a store’s browser, showing its last page and sign-in', async () => {
  const { practice, client } = harness.server;
  const shop = await client.addStore({ name: 'Browsed' });
  const page = await harness.signedIn(`/stores/${shop.slug}/browser`);
  await button(page, 'Open browser').click();
  await page.getByText('Type the address of your back office').waitFor();
  await page.keyboard.insertText(practice.signInUrl(ACCOUNTS[0]));
  await page.keyboard.press('Enter');
  await page.getByText('Signed in', { exact: true }).waitFor();
  await page.getByText(ACCOUNTS[0].name).waitFor();
  await field(page, 'Address').fill(`${practice.url}/orders-v3`);
  await page.keyboard.press('Enter');
  await page.getByText(`${practice.url}/orders-v3`).waitFor();
  await button(page, 'Back').click();
  await page.getByText(`${practice.url}/home`).waitFor();

  await button(page, 'Close browser').click();
  await button(page, 'Open at the last page').waitFor();
  await page.getByText(`${practice.url}/home`).waitFor();
  await button(page, 'Reset').click();
  expect(await client.listSessions({})).toContainEqual(expect.objectContaining({ storeId: shop.id, state: 'saved' }));
  await button(page.getByRole('dialog'), 'Reset').click();
  await page.getByText('Not used yet').waitFor();
});

it('saves a store’s domains, thresholds, notes and pause, and keeps a refused entry for mending', async () => {
  const { client } = harness.server;
  const { id, slug } = await client.addStore({ name: 'Ruled' });
  const page = await harness.signedIn(`/stores/${slug}/domains`);
  const save = async (): Promise<void> => {
    await button(page, 'Save').click();
    await page.getByText('Saved', { exact: true }).waitFor();
  };
  await field(page, 'Allowed').fill('shop.example\nnot a domain');
  await button(page, 'Save').click();
  expect(await page.getByRole('alert').innerText()).toContain('not a domain');
  await field(page, 'Allowed').fill('shop.example\n');
  await save();
  await field(page, 'Address').fill('https://other.example/');
  await button(page, 'Check').click();
  await page.getByText('Not allowed.').waitFor();

  await link(page, 'Thresholds').click();
  await field(page, 'Target ACOS (%)').fill('7');
  await save();
  await button(page, 'Pause').click();
  await button(page, 'Resume').waitFor();
  expect(await client.getStore({ store: id })).toMatchObject({
    allowDomains: ['shop.example'],
    thresholds: { targetAcos: 0.07 },
    paused: true,
  });

  await client.saveNote({ store: id, topic: 'Ads', text: 'No ads in AE' });
  await link(page, 'Notes').click();
  await button(page, 'Edit Ads').click();
  await field(page, 'Text').fill('Ads run in AE');
  await button(page, 'Save').click();
  await button(page, 'History of Ads').click();
  await expect.poll(() => page.getByRole('dialog').innerText()).toMatch(/Ads run in AE[^]*No ads in AE/);
});

it('accepts a draft only with its text in view, and saves an edited skill and a setting', async () => {
  const { client, app } = harness.server;
  app.skills.drafts.add(
    { name: 'refunds', description: 'Handles refunds', instructions: 'Be kind.\n\n[//]: # (hidden)' },
    'an agent',
  );
  const page = await harness.signedIn('/skills');
  await link(page, 'Review').click();
  await page.getByText('[//]: # (hidden)').waitFor();
  await button(page, 'Accept').click();
  const path = 'skills/refunds/SKILL.md';
  await page.getByRole('heading', { name: path }).waitFor();
  await button(page, 'Edit').click();
  await field(page, path).fill('---\nname: refunds\ndescription: Handles refunds\n---\nBe quick.\n');
  await button(page, 'Save').click();
  await page.locator('.markdown').getByText('Be quick.').waitFor();
  expect(await client.readLibraryFile({ path })).toMatchObject({
    source: 'user',
    text: expect.stringContaining('Be quick.'),
  });

  await page.goto('/settings/system');
  const before = await client.getSettings({});
  await field(page, 'Daily cap (USD)').fill('2.5');
  await page.keyboard.press('Enter');
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(await client.getSettings({})).toEqual({ ...before, 'spend.dailyCapUsd': 2.5 });
});

it('syncs, pins and rolls back the skills, and switches sync off', async () => {
  const { client } = harness.server;
  const source = Repository.create();
  const first = source.release({ [`${LIVE_TREE}/requires.json`]: '{ "shopmux": "*", "engine": "*" }' });
  await client.setSetting({ key: 'skills.source', value: source.dir });
  const page = await harness.signedIn('/skills?file=skills/orders/SKILL.md');
  const inUse = page.getByRole('region', { name: 'Sync' }).locator('code');
  await button(page, 'Turn sync on').click();
  await button(page, 'Sync now').click();
  await inUse.getByText(first.slice(0, 8)).waitFor();

  await button(page, 'Pin this version').click();
  await page.getByText(`Pinned to ${first.slice(0, 8)}`, { exact: true }).waitFor();
  source.release(skill('orders', 'second'));
  await button(page, 'Unpin').click();
  await button(page, 'Sync now').click();
  await page.locator('.markdown').getByText('second').waitFor();
  await button(page, 'Roll back').click();
  await page.locator('.markdown').getByText('first').waitFor();
  await button(page, 'Turn sync off').click();
  await page.getByText('Sync is off').waitFor();
  expect(await client.getSyncStatus({})).toMatchObject({ enabled: false, active: { commit: first } });
});

it('says what keeps the server from working, until it is mended', async () => {
  const page = await harness.signedIn('/settings/system');
  await field(page, 'Chrome executable').fill('/no/such/chrome');
  await page.keyboard.press('Enter');
  const banner = page.locator('.banners .error');
  expect(await banner.innerText()).toContain('/no/such/chrome');
  await field(page, 'Chrome executable').fill('');
  await page.keyboard.press('Enter');
  await banner.waitFor({ state: 'hidden' });
});

it('changes language without losing what was typed, and offers an upgrade until it is dismissed', async () => {
  const page = await harness.signedIn('/settings');
  const status = { ...(await harness.server.client.getStatus({})), upgrade: '9.9.9' };
  await page.route(/api\/status/, (route) => route.fulfill({ json: status }));
  await page.reload();
  await field(page, 'Current password').fill('half');
  await button(page, '中文').first().click();
  expect(await field(page, '当前密码').inputValue()).toBe('half');
  await page.getByText('有新版本 9.9.9').waitFor();
  await button(page, '忽略').click();
  await page.getByText('9.9.9').waitFor({ state: 'hidden' });
});

it('keeps both theme switches in step, and asks for a reload once the server has another console', async () => {
  const page = await harness.signedIn('/settings');
  await button(page, 'Theme: as the system').last().click();
  await expect.poll(() => button(page, 'Theme: dark').count()).toBe(2);

  expect(await button(page, 'Reload').count()).toBe(0);
  await page.route('/', (route) => route.fulfill({ body: '<script src="/assets/index-newer.js"></script>' }));
  await page.evaluate(`document.dispatchEvent(new Event('visibilitychange'))`);
  await page.getByText('shopmux has been upgraded').waitFor();
});

it('shows a failed action until the next one', async () => {
  const page = await harness.signedIn(`/stores/${store.slug}`);
  await page.route(/api\/.*pause/, (route) => route.abort(), { times: 1 });
  await button(page, 'Pause').click();
  await page.getByText('The server cannot be reached').waitFor();
  await button(page, 'Pause').click();
  await button(page, 'Resume').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});
