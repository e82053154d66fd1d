import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Cdp } from '../support/cdp.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { attachment, type Site, startSite } from '../support/site.ts';

let rig: Rig;
let site: Site;

beforeAll(async () => {
  rig = await startRig();
  site = await startSite({
    '/link': '<a href=/opened style="display:block;height:99px">Orders</a>',
    '/tall': '<body style="height:9000px">tall',
    '/report-a': attachment('report.csv', 'of a'),
    '/report-b': attachment('report.csv', 'of b'),
    '/odd': attachment('../../.bashrc', 'odd'),
  });
  site.pages['/family'] = `<a href="/popup" target=_blank>open</a><a href="/report-a">get</a>
    <iframe src="${site.url('/inner', 'other.localhost')}"></iframe>
    <script>new Worker(URL.createObjectURL(new Blob(['setInterval(() => {}, 1e3)'])))</script>`;
});
afterAll(async () => {
  await rig.close();
  site.close();
});

describe('the door', () => {
  it('refuses a wrong token, another task’s token, any Origin and a foreign Host', async () => {
    const [a, b] = [rig.task('shop'), rig.task('shop')];
    const refused = /403/;
    await expect(Cdp.connect(a.lease.cdpUrl.replace(/\?.*/, ''))).rejects.toThrow(refused);
    await expect(Cdp.connect(a.lease.cdpUrl.replace(a.lease.token, b.lease.token))).rejects.toThrow(refused);
    await expect(Cdp.connect(a.lease.cdpUrl, { origin: 'http://127.0.0.1' })).rejects.toThrow(refused);
    await expect(Cdp.connect(a.lease.cdpUrl, { host: 'rebound.example:80' })).rejects.toThrow(refused);
    expect((await fetch(`http://127.0.0.1:${rig.mux.endpoint.port}/json/list`)).status).toBe(403);
    await a.lease.end();
    await expect(a.connect()).rejects.toThrow(refused);
  });

  it('answers each malformed frame with an error, and goes on', async () => {
    const cdp = await rig.task('shop').connect();
    const deep = `{"id":9004,"method":"Browser.getVersion","params":{"a":${'['.repeat(5000)}${']'.repeat(5000)}}}`;
    const frames = [
      '{',
      '[]',
      'null',
      '{"id":"1"}',
      '{"id":9001}',
      '{"id":9002,"method":"x","params":3}',
      '{"id":1e12,"method":"x"}',
      deep,
    ];
    for (const frame of frames) cdp.socket.send(frame);
    await cdp.send('Browser.getVersion');
    expect(cdp.unmatched.map(({ error }) => error.code)).toEqual([-32700, ...Array(7).fill(-32600)]);
  });

  it('refuses a command of too many values, and more bytes than a task may have unanswered', async () => {
    const task = rig.task('shop');
    const tab = await (await task.connect()).open();
    const many = { many: Array(2_000_001).fill(0) };
    await expect(tab.cdp.send('Browser.getVersion', many)).rejects.toThrow('more than 2,000,000 values');
    const wait = () => tab.send('Shopmux.waitForDownload', { padding: 'x'.repeat(22 << 20) }).catch(String);
    const waits = [wait(), wait(), wait()];
    expect(await waits[2]).toContain('64 MB of commands unanswered');
    expect(await tab.js('1')).toBe(1);
    await task.lease.end();
  });

  it('closes a connection once a task’s unfinished commands add up to too much', async () => {
    const task = rig.task('shop');
    const all = await Promise.all([task.connect(), task.connect(), task.connect()]);
    for (const { socket } of all) socket.on('error', () => {}).send(Buffer.alloc(22 << 20), { fin: false });
    await expect.poll(() => all.filter(({ socket }) => socket.readyState === socket.CLOSED).length).toBe(1);
    await task.lease.end();
  });
});

describe('two tasks on one store', () => {
  it('share sign-ins, which another store and the signed-out browser do not have', async () => {
    const task = rig.task('shop');
    await (await (await task.connect()).open(site.url())).js('document.cookie = "who=shop"');
    const cookieOf = async (cdp: Cdp) => (await cdp.open(site.url())).js('document.cookie');
    const others = [rig.task('shop').connect(), rig.task('rival').connect(), task.connect('&session=aux')];
    expect(await Promise.all(others.map(async (cdp) => cookieOf(await cdp)))).toEqual(['who=shop', '', '']);
    await task.lease.end();
    await rig.browsers.close('rival');
  });

  it('keep popups, cross-site frames and workers with the task that opened them', async () => {
    const [a, b] = await Promise.all([rig.task('shop').connect(), rig.task('shop').connect()]);
    await b.send('Target.setDiscoverTargets', { discover: true, filter: [{}] });
    await b.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
    const tab = await a.open(site.url('/family'));
    await tab.js('document.links[0].click()');
    await expect
      .poll(async () => (await a.targets()).map(({ type }) => type).sort())
      .toEqual(['iframe', 'page', 'page', 'worker']);

    const own = await b.open();
    expect((await own.send('Target.getTargets')).targetInfos).toMatchObject([{ targetId: own.id }]);
    for (const { targetId } of await a.targets()) {
      expect(JSON.stringify(b.events)).not.toContain(targetId);
      for (const method of ['attachToTarget', 'getTargetInfo', 'activateTarget', 'closeTarget']) {
        await expect(b.send(`Target.${method}`, { targetId, flatten: true })).rejects.toThrow('No target');
        await expect(own.send(`Target.${method}`, { targetId, flatten: true })).rejects.toThrow('No target');
      }
    }
    await expect(b.send('Runtime.evaluate', { expression: '1' }, tab.sessionId)).rejects.toThrow('not found');
    await expect(b.send('Target.detachFromTarget', { sessionId: tab.sessionId })).rejects.toThrow('No session');
    expect(await tab.js('1 + 1')).toBe(2);
  });

  it('cannot send what reaches beyond their tabs, on either kind of session', async () => {
    const cdp = await rig.task('shop').connect();
    const tab = await cdp.open();
    const methods = `Browser.crash Browser.getBrowserCommandLine  Storage.clearDataForOrigin Page.crash
      Network.clearBrowserCache Network.loadNetworkResource Tracing.start SystemInfo.getProcessInfo Extensions.loadUnpacked
      Target.sendMessageToTarget Target.exposeDevToolsProtocol Security.setIgnoreCertificateErrors Browser.grantPermissions`;
    for (const method of methods.split(/\s+/)) {
      await expect(cdp.send(method), method).rejects.toThrow(/does not allow|shared with other tasks/);
      await expect(tab.send(method), method).rejects.toThrow(/does not allow|shared with other tasks/);
    }
    await expect(cdp.send('Fetch.enable')).rejects.toThrow('does not allow');
  });

  it('each get their own download, under a safe name that overwrites nothing', async () => {
    const tasks = [rig.task('shop'), rig.task('shop')];
    const paths = [['/report-a', '/report-b', '/odd'], ['/report-b']];
    const [a, b] = await Promise.all(
      tasks.map(async (task, index) => {
        const cdp = await task.connect();
        await cdp.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: '/tmp', eventsEnabled: true });
        const tab = await cdp.open(site.url());
        for (const [after, path] of paths[index]!.entries()) {
          await tab.send('Page.navigate', { url: site.url(path) });
          await cdp.send('Shopmux.waitForDownload', { after });
        }
        const folder = join(task.workspace, 'downloads');
        const files = Object.fromEntries(
          readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
        );
        return { files, begun: cdp.events.filter(({ method }) => method === 'Browser.downloadWillBegin').length };
      }),
    );
    expect(a).toEqual({ files: { 'report.csv': 'of a', 'report (2).csv': 'of b', '_.._.bashrc': 'odd' }, begun: 3 });
    expect(b).toEqual({ files: { 'report.csv': 'of b' }, begun: 1 });
  });

  it('are not held up by a client that stops reading, or by a 55 MB reply', async () => {
    const [stalled, other] = await Promise.all([rig.task('shop').connect(), rig.task('shop').connect()]);
    const [a, b] = await Promise.all([stalled.open(), other.open()]);
    stalled.socket.pause();
    const large = a.js('"x".repeat(55e6)');
    for (let n = 0; n < 20; n++) expect(await b.js(`${n}`)).toBe(n);
    stalled.socket.resume();
    expect((await large).length).toBe(55e6);
    expect(await b.js('"still here"')).toBe('still here');
  });
});

describe('one task', () => {
  it('may connect twice, and Browser.close ends only the caller’s connection', async () => {
    const task = rig.task('shop');
    const [old, newcomer] = await Promise.all([task.connect(), task.connect()]);
    const { id } = await old.open(site.url('/kept'));
    await Promise.all([old.send('Browser.close'), once(old.socket, 'close')]);
    expect(await newcomer.send('Shopmux.currentTab')).toEqual({ targetId: id });
    expect(await (await newcomer.attach(id)).js('document.title')).toBe('/kept');
  });

  it('keeps at most 12 tabs, closing the least recently used, and lists them oldest first', async () => {
    const task = rig.task('shop');
    const cdp = await task.connect();
    const [first, second] = [await cdp.open(), await cdp.open()];
    const opened = [first.id, second.id];
    for (let n = 0; n < 11; n++) {
      await first.js('1');
      opened.push((await cdp.open()).id);
    }
    await expect.poll(async () => (await cdp.targets()).length).toBe(12);
    const ids = (await cdp.targets()).map(({ targetId }) => targetId);
    expect(ids).toEqual(opened.filter((id) => id !== second.id));
    await task.lease.end();
  });

  it('keeps a tab that it opens by a middle click, a Ctrl-click or a Shift-click', async () => {
    const task = rig.task('shop');
    const tab = await (await task.connect()).open(site.url('/link'));
    for (const how of [{ button: 'middle' }, { modifiers: process.platform === 'darwin' ? 4 : 2 }, { modifiers: 8 }]) {
      for (const type of ['mousePressed', 'mouseReleased'])
        await tab.send('Input.dispatchMouseEvent', { type, x: 50, y: 50, button: 'left', clickCount: 1, ...how });
    }
    await expect
      .poll(async () => (await tab.cdp.targets()).map(({ url }) => url).sort())
      .toEqual(['/link', '/opened', '/opened', '/opened'].map((path) => site.url(path)));
    await task.lease.end();
  });

  it('scrolls, animates and takes screenshots in a tab that its own popup covers', async () => {
    const cdp = await rig.task('shop').connect();
    const tab = await cdp.open(site.url('/tall'));
    await tab.js('void window.open("/popup")');
    await expect.poll(async () => (await cdp.targets()).length).toBe(2);
    await tab.js('new Promise(requestAnimationFrame)');
    await tab.send('Input.dispatchMouseEvent', { type: 'mouseWheel', x: 50, y: 50, deltaX: 0, deltaY: 300 });
    await expect.poll(() => tab.js('scrollY')).toBeGreaterThan(0);
    for (let n = 0; n < 4; n++) expect((await tab.send('Page.captureScreenshot')).data.length).toBeGreaterThan(1000);
  });

  it('neither sees nor closes a person’s tab', async () => {
    await rig.mux.openForPerson('shop', site.url('/private'));
    const task = rig.task('shop');
    expect(await (await task.connect()).targets()).toEqual([]);
    await task.lease.end();
    const urls: unknown[] = [];
    const viewer = rig.mux.watchPerson('shop', (output) => output.type === 'state' && urls.push(output.url));
    await expect.poll(() => urls).toContain(site.url('/private'));
    viewer.close();
  });
});

it('serves unmodified Playwright, Puppeteer and a bare client side by side', async () => {
  const [one, two] = [rig.task('shop', true), rig.task('shop', true)];
  const [playwright, pptr, bare] = await Promise.all([
    chromium.connectOverCDP(one.lease.cdpUrl),
    puppeteer.connect({ browserWSEndpoint: two.lease.cdpUrl }),
    rig.task('shop').connect(),
  ]);
  const withPlaywright = async () => {
    const context = playwright.contexts()[0]!;
    await context.route('**/popup', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<title>routed</title>' }),
    );
    const page = await context.newPage();
    await page.goto(site.url('/family'));
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('text=open')]);
    expect(await popup.title()).toBe('routed');
    expect(await page.frameLocator('iframe').locator('p').textContent()).toBe('/inner');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('text=get')]);
    expect(readFileSync(await download.path(), 'utf8')).toBe('of a');
    expect((await page.screenshot()).length).toBeGreaterThan(1000);
    expect(await (await context.newCDPSession(page)).send('Runtime.evaluate', { expression: '7' })).toMatchObject({
      result: { value: 7 },
    });
    const fresh = await (await playwright.newContext()).newPage();
    await fresh.goto(site.url('/fresh'));
    expect([await fresh.title(), context.pages().length]).toEqual(['/fresh', 2]);
  };
  const withPuppeteer = async () => {
    const page = await pptr.newPage();
    await page.goto(site.url('/family'));
    await page.click('a');
    await pptr.waitForTarget((target) => target.url().endsWith('/popup'));
    const inner = await page.waitForFrame((frame) => frame.url().endsWith('/inner'));
    expect(await inner.$eval('p', (p) => p.textContent)).toBe('/inner');
    expect((await page.screenshot()).length).toBeGreaterThan(1000);
    expect((await pptr.pages()).length).toBe(2);
    await page.close();
  };
  const withBare = async () => expect(await (await bare.open(site.url('/bare'))).js('document.title')).toBe('/bare');
  await Promise.all([withPlaywright(), withPuppeteer(), withBare()]);
  await Promise.all([playwright.close(), pptr.close()]);
  expect((await bare.targets()).length).toBe(1);

  const again = await chromium.connectOverCDP(one.lease.cdpUrl);
  expect(again.contexts()[0]!.pages().length).toBe(2);
  await again.close();
});
