import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, it, vi } from 'vitest';
import type { Store } from '../../app/contract/stores.ts';
import type { CdpTab } from '../support/cdp.ts';
import { startHostedCdp } from '../support/hosted-cdp.ts';
import { type OutsideChrome, startOutsideChrome } from '../support/outside-chrome.ts';
import { startTestServer, type TestServer, temporaryFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { startAdsPower, startZiniao } from '../support/vendors.ts';
import { playWindows } from '../support/windows.ts';
import { taskAt } from './rig.ts';

const FOREIGN = ['cdp', 'ziniao', 'adspower'];
const KINDS = ['chrome', 'windows-chrome', ...FOREIGN];
const REPORT = randomBytes(1_500_000);
const folder = temporaryFolder();
const site = await startSite({
  '/report': (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename="report.bin"' }).end(REPORT),
  '/upload': '<input type=file onchange="window.changed = true">',
});
const ziniao = await startZiniao(folder, 'pw', { ann: { z1: 'ziniao' } });
const adspower = await startAdsPower(folder, 'key', { a1: 'adspower' });
const hosted = await startHostedCdp('t0ken', () => outside.cdp!.wsUrl);
const outside: Record<string, OutsideChrome> = {};
const personsTabs: Record<string, CdpTab> = {};
const stores: Record<string, Store> = {};
let server: TestServer;

const task = (kind: string) => taskAt(server.app, stores[kind]!.id);
const pageIds = async (kind: string) => (await outside[kind]!.pages()).map(({ targetId }) => targetId);
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

beforeAll(async () => {
  vi.stubEnv('PATH', playWindows(folder).path);
  server = await startTestServer();
  const { client } = server;
  [outside.cdp, outside.ziniao, outside.adspower] = await Promise.all([
    startOutsideChrome(join(folder, 'cdp')),
    ziniao.start('z1'),
    adspower.start('a1'),
  ]);
  for (const kind of FOREIGN) personsTabs[kind] = await outside[kind]!.person.open(site.url('/mine'));
  await client.addStore({ name: 'chrome' });
  await client.addStore({ name: 'windows-chrome', backend: { kind: 'windows-chrome' } });
  await client.addStore({ name: 'cdp', backend: { kind: 'cdp', cdpUrl: hosted.url, headers: { 'X-Token': 't0ken' } } });
  await client.connectBrowserAccount({
    kind: 'ziniao',
    company: 'co',
    username: 'ann',
    password: 'pw',
    address: ziniao.address,
  });
  await client.connectBrowserAccount({ kind: 'adspower', apiKey: 'key', address: adspower.address });
  for (const store of KINDS) stores[store] = await client.editStore({ store, blockDomains: ['blocked.localhost'] });
});

afterAll(async () => {
  await server.close();
  hosted.unplug();
  site.close();
  await Promise.all([ziniao.close(), adspower.close(), outside.cdp?.stop()]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

describe.concurrent.each(KINDS)('%s', (kind) => {
  it('keeps tasks apart, holds them to the store’s rules, and moves their files both ways', async ({ expect }) => {
    const [one, two] = [task(kind), task(kind)];
    const [tab, other] = await Promise.all([one.open(site.url('/upload')), two.open()]);
    expect((await tab.cdp.targets()).map(({ targetId }) => targetId)).toEqual([tab.id]);
    await expect(other.cdp.attach(tab.id)).rejects.toThrow('No target');

    const fetches = (url: string) => tab.js(`fetch('${url}', { mode: 'no-cors' }).then(() => true, () => false)`);
    await expect(tab.goto(site.url('/', 'blocked.localhost'))).rejects.toThrow('block list');
    expect(await fetches(site.url('/', 'allowed.localhost'))).toBe(true);
    for (const url of [site.url('/', 'blocked.localhost'), server.url, `http://${adspower.address}/status`]) {
      expect(await fetches(url), url).toBe(false);
    }

    await other.send('Page.navigate', { url: site.url('/report') });
    const { path } = await other.cdp.send('Shopmux.waitForDownload');
    expect([path, sha256(readFileSync(path))]).toEqual([
      join(two.workspace, 'downloads', 'report.bin'),
      sha256(REPORT),
    ]);

    const upload = join(one.workspace, '价格.csv');
    writeFileSync(upload, REPORT);
    const { objectId } = (await tab.send('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
    await expect(tab.send('DOM.setFileInputFiles', { objectId, files: [path] })).rejects.toThrow('Uploads come only');
    await tab.send('DOM.setFileInputFiles', { objectId, files: [upload] });
    const attached = await tab.js(`(async ([file]) => [file.name, file.type, window.changed,
      new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer())).reduce((hex, byte) => hex + byte.toString(16).padStart(2, '0'), '')
    ])(document.querySelector('input').files)`);
    expect(attached).toEqual([basename(upload), 'text/csv', true, sha256(REPORT)]);
    await Promise.all([one.lease.end(), two.lease.end()]);
  });
});

describe.each(FOREIGN)('%s', (kind) => {
  it('leaves a person’s tab, rules and downloads as they were, and records a copy of each download', async ({
    expect,
  }) => {
    const { downloads } = outside[kind]!;
    const mine = personsTabs[kind]!;
    expect(server.app.browsers.state(stores[kind]!.id)).toBe('live');
    expect(await mine.js('location.pathname')).toBe('/mine');
    await mine.goto(site.url('/still-mine', 'blocked.localhost'));
    await mine.send('Page.navigate', { url: site.url('/report') });
    await expect.poll(() => readdirSync(downloads)).toEqual(['report.bin']);
    const theirs = () => server.app.artifacts.ofStore(stores[kind]!.id).filter(({ taskId }) => !taskId);
    await expect.poll(theirs).toMatchObject([{ path: 'downloads/report.bin', sha256: sha256(REPORT), genuine: 1 }]);
    expect(readdirSync(downloads)).toEqual(['report.bin']);
    await expect.poll(() => pageIds(kind)).toHaveLength(2);
  });
});

it('takes a page that comes back from the browser’s cache for neither fresh nor untouched', async ({ expect }) => {
  const { lease, open } = task('cdp');
  const tab = await open(site.url('/kept'));
  expect(await lease.read('function () {}')).toMatchObject({ pristine: true, loadedAt: expect.toSatisfy(Boolean) });
  await tab.js('onpageshow = () => fetch("/shown"); 0');
  await tab.goto(site.url('/next'));
  const { entries, currentIndex } = await tab.send('Page.getNavigationHistory');
  await tab.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
  await expect.poll(() => site.got('/shown').length).toBe(1);
  // The page runs again a moment before the browser reports it.
  await expect.poll(() => lease.read('function () {}')).toMatchObject({ pristine: false, loadedAt: 0 });
  await lease.end();
});

it('lets a person go on to a page that the site asks to have prerendered', async ({ expect }) => {
  site.pages['/eager'] = `<script type=speculationrules>{"prerender":[{"urls":["/ready"]}]}</script>
    <script>setTimeout(() => (location = '/ready'), 1000)</script>`;
  const { person, pages } = outside.cdp!;
  // With no session of the test's on the tab, which would itself switch prerendering off.
  const { targetId } = await person.send('Target.createTarget', { url: site.url('/eager') });
  await expect.poll(pages).toContainEqual(expect.objectContaining({ targetId, url: site.url('/ready') }));
  await person.send('Target.closeTarget', { targetId });
  await expect.poll(() => pageIds('cdp')).not.toContain(targetId);
});

it('joins stores that are open, where a start would restart them', ({ expect }) => {
  expect([...ziniao.log, ...adspower.log].filter((line) => /start|stop/.test(line))).toEqual([]);
});

it('reconnects after a drop, closing the task’s old tab and reopening its page', async ({ expect }) => {
  const [before, dropped] = [await pageIds('cdp'), task('cdp')];
  const tab = await dropped.open(site.url('/work'));
  const waiting = tab.js('new Promise(() => {})');
  await tab.js('1');
  hosted.unplug();
  await expect(waiting).rejects.toThrow('The browser has gone');

  const again = await dropped.connect();
  const current = again.send('Shopmux.currentTab');
  hosted.plugIn();
  const back = await again.attach((await current).targetId);
  expect(await back.js('location.pathname')).toBe('/work');
  expect((await pageIds('cdp')).sort()).toEqual([...before, back.id].sort());
  await dropped.lease.end();
});

it('closes at boot the tabs that tasks left, with their popups, and no others', async ({ expect }) => {
  const before = await pageIds('cdp');
  const left = await task('cdp').open(site.url('/left'));
  hosted.unplug();
  await expect.poll(() => server.app.browsers.state(stores.cdp!.id)).toBe('saved');
  await server.restart(async () => {
    const { person } = outside.cdp!;
    await (await person.attach(left.id)).js('void window.open("/popup")');
    before.push((await person.open(site.url('/left'))).id);
    await expect.poll(() => pageIds('cdp')).toHaveLength(before.length + 2);
    hosted.plugIn();
  });
  await expect.poll(async () => (await pageIds('cdp')).sort()).toEqual(before.sort());
});

it('keeps a page open when a person closes all of theirs', async ({ expect }) => {
  const [theirs, last] = [await pageIds('cdp'), task('cdp')];
  const tab = await last.open();
  for (const targetId of theirs) await outside.cdp!.person.send('Target.closeTarget', { targetId });
  await expect.poll(async () => (await pageIds('cdp')).some((id) => id !== tab.id && !theirs.includes(id))).toBe(true);
  await last.lease.end();
  await expect.poll(() => pageIds('cdp')).toHaveLength(1);
});

it('refuses a second store that reaches the same browser by another address', async ({ expect }) => {
  const twin = await server.client.addStore({ name: 'twin', backend: { kind: 'cdp', cdpUrl: outside.ziniao!.wsUrl } });
  await expect(taskAt(server.app, twin.id).open()).rejects.toThrow('the browser of the store "ziniao"');
});

it('wipes only the profile that it made, and ends no browser that it did not start', async ({ expect }) => {
  const { client, home } = server;
  await expect(client.resetBrowser({ store: 'cdp', confirm: true })).rejects.toThrow('did not make');
  expect(existsSync(home.profile(stores.chrome!.id))).toBe(true);
  await client.resetAllBrowsers({ confirm: true });
  expect(existsSync(home.profile(stores.chrome!.id))).toBe(false);
  await client.closeBrowser({ store: 'cdp' });
  for (const store of FOREIGN) await client.removeStore({ store });
  for (const kind of FOREIGN) expect(await pageIds(kind), kind).not.toEqual([]);
});
