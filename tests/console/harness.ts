import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { DISABLED_FEATURES } from '../../app/browsers/chrome/launch.ts';
import { ensureChrome } from '../../app/browsers/chrome-path.ts';
import type { Store } from '../../app/contract/stores.ts';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { ScriptedModel } from '../support/model.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

export const PASSWORD = 'a made-up password';
const PATIENCE_MS = 60_000;

export interface Harness {
  server: TestServer;
  model: ScriptedModel;
  /** A page in a browser that nobody has signed in to. The test fails if it throws, or asks for anything remote. */
  blankPage(options?: BrowserContextOptions): Promise<Page>;
  signedIn(path: string, options?: BrowserContextOptions & { user?: string }): Promise<Page>;
}

/** Chrome would start renderers of its own for each test's window. This replaces Playwright's list, whence the later names. */
const FEATURES = [...DISABLED_FEATURES, 'PaintHolding', 'HttpsUpgrades', 'AimEnabled', 'DestroyProfileOnBrowserClose'];

/** One server, scripted model and browser for the file. The console is the built one. */
export function useConsole(): Harness {
  const harness = {} as Harness;
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    const executablePath = await ensureChrome('', () => {});
    [harness.server, harness.model, browser] = await Promise.all([
      startTestServer(),
      ScriptedModel.start(),
      chromium.launch({ executablePath, env: allowedEnvironment(), args: [`--disable-features=${FEATURES.join()}`] }),
    ]);
  });
  afterAll(async () => {
    await browser.close();
    await harness.server.close();
    harness.model.close();
  });

  harness.blankPage = async (options) => {
    const baseURL = harness.server.url;
    const context = await browser.newContext({ baseURL, locale: 'en-US', reducedMotion: 'reduce', ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => !request.url().startsWith(baseURL) && faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return page;
  };

  harness.signedIn = async (path, { user, ...options } = {}) => {
    const page = await harness.blankPage(options);
    const code = new URL(await harness.server.link(user)).hash.slice(1);
    const headers = { origin: harness.server.url };
    const response = await page.request.post('/api/auth/link', { data: { code, password: PASSWORD }, headers });
    const { proof } = await response.json();
    await page.addInitScript(`localStorage.proof ??= ${JSON.stringify(proof)}`);
    await page.goto(path);
    return page;
  };
  return harness;
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export function link(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole('link', { name, exact: true });
}

export function field(within: Page | Locator, label: string): Locator {
  return within.getByLabel(label, { exact: true });
}

export function reaches(page: Page, status: string): Promise<void> {
  return page.getByRole('status', { name: 'Status' }).getByText(status).waitFor();
}

export function result(page: Page): Promise<string> {
  return page.getByRole('group', { name: 'Result' }).last().locator('.markdown, pre').innerText();
}

/** Launches through the form, and gives the task's id. `prepare` fills in more of it. */
export async function launch(
  page: Page,
  store: Store,
  goal: string,
  prepare?: () => Promise<unknown>,
): Promise<string> {
  await link(page, 'New task').first().click();
  await field(page, 'Store').selectOption({ label: store.name });
  await field(page, 'What should be done?').fill(goal);
  await prepare?.();
  await button(page, 'Start').click();
  await page.getByRole('heading', { name: goal }).waitFor();
  return page.url().split('/').at(-1)!;
}
