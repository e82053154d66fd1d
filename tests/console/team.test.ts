import { beforeAll, expect, it } from 'vitest';
import type { Store } from '../../app/contract/stores.ts';
import { button, field, link, PASSWORD, useConsole } from './harness.ts';

const harness = useConsole();
let north: Store;
let south: Store;

beforeAll(async () => {
  north = await harness.server.client.addStore({ name: 'North' });
  south = await harness.server.client.addStore({ name: 'South' });
});

it('invites a member, who sees only their own store and none of the admin’s screens', async () => {
  const hidden = await harness.server.client.connect({ store: south.id });
  const admin = await harness.signedIn('/settings/team');
  await button(admin, 'Add person').click();
  await field(admin, 'User name').fill('小王');
  await field(admin, 'North').check();
  await button(admin, 'Save').click();
  const invitation = await admin.getByRole('textbox', { name: 'Sign-in link for 小王' }).inputValue();

  const page = await harness.blankPage();
  await page.goto(invitation);
  await field(page, 'New password').fill(PASSWORD);
  await field(page, 'Repeat the password').fill(PASSWORD);
  await button(page, 'Set password and sign in').click();
  const ownStores = page.getByRole('navigation', { name: 'Your stores' });
  await link(ownStores, 'North').click();
  await link(page, 'Notes').waitFor();
  expect(await page.locator('body').innerText()).not.toMatch(/South|Terminal/);
  for (const path of [
    `/stores/${south.slug}`,
    `/tasks/${hidden.id}`,
    `/stores/${north.slug}/terminal`,
    '/settings/team',
  ]) {
    await page.goto(path);
    await page.getByText('Nothing here').waitFor();
  }

  await button(admin, 'Close').click();
  await button(admin, 'Remove 小王').click();
  await button(admin, 'Remove').click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.goto(invitation);
  await page.getByText('This link does not work').waitFor();
});

it('leads to the sign-in page when a sign-in expires, and back to the same view with the unsent text', async () => {
  const page = await harness.signedIn(`/tasks/new?store=${south.id}`);
  await field(page, 'What should be done?').fill('Half a thought');
  // Any earlier, and a refresh could notice before the click.
  await page.route(
    /api\/tasks(\?|$)/,
    (route) => {
      harness.server.app.database.exec("UPDATE credentials SET expires_at = '2000-01-01' WHERE kind = 'session'");
      return route.continue();
    },
    { times: 1 },
  );
  await button(page, 'Start').click();

  await field(page, 'User name').fill('admin');
  await field(page, 'Password').fill('not the password');
  await button(page, 'Sign in').click();
  await page.getByText('The name or the password is wrong.').waitFor();
  await field(page, 'Password').fill(PASSWORD);
  await button(page, 'Sign in').click();
  expect(await field(page, 'What should be done?').inputValue()).toBe('Half a thought');
  expect(await field(page, 'Store').inputValue()).toBe(south.id);
});

it('shows a token once, and revokes it', async () => {
  const page = await harness.signedIn('/settings/tokens');
  await button(page, 'New token').click();
  await field(page, 'Name').fill('reports');
  await button(page, 'Create').click();
  const transport = harness.server.transportFor(
    await page.getByRole('textbox', { name: 'Your new token' }).inputValue(),
  );
  expect((await transport('/api/me', {})).status).toBe(200);
  await page.keyboard.press('Escape');
  await button(page, 'Revoke').click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await page.getByText('No tokens').waitFor();
  expect((await transport('/api/me', {})).status).toBe(401);
});

it('gives an admin a terminal with the store’s wrapper first on PATH', async () => {
  const page = await harness.signedIn(`/stores/${north.slug}/terminal`);
  const rows = page.locator('.xterm-rows');
  await expect.poll(() => rows.innerText()).toMatch(/\S/);
  await page.keyboard.type('command -v browser-use\n');
  await expect.poll(() => rows.innerText()).toContain(north.wrapper);
  await page.keyboard.type('exit\n');
  await page.getByText('The shell has ended.').waitFor();
});
