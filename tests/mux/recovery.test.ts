import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { log } from '../../app/platform/log.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { type Site, startSite } from '../support/site.ts';

let rig: Rig;
let site: Site;

beforeAll(async () => {
  rig = await startRig();
  site = await startSite({ '/never': () => {} });
});
afterAll(async () => {
  await rig.close();
  site.close();
});

it('keeps session cookies over a restart, and reopens no old tab', async () => {
  const task = rig.task('kept');
  await (await (await task.connect()).open(site.url('/old'))).js('document.cookie = "sid=1"');
  await rig.mux.openForPerson('kept', site.url('/old-too'));
  await expect.poll(() => site.got('/old').length).toBe(2);
  await task.lease.end();
  await rig.browsers.close('kept');
  expect(rig.browsers.state('kept')).toBe('saved');
  // Chrome also reopens saved tabs in the middle of a run, so it must have saved none, under any name.
  const profile = join(rig.home.profile('kept'), 'Default');
  const lists = readdirSync(profile).filter((name) => name.startsWith('Sessions'));
  expect(lists.map((name) => readFileSync(join(profile, name), 'utf8'))).toEqual(['', '']);

  await rig.mux.openForPerson('kept');
  expect(await (await (await rig.task('kept').connect()).open(site.url('/new'))).js('document.cookie')).toBe('sid=1');
  expect(site.got('/old').length).toBe(2);
  await rig.browsers.close('kept');
});

it('keeps session cookies from one task to the next, whose window brings no old tab back', async () => {
  for (const cookie of ['', 'sid=3', 'sid=3']) {
    const task = rig.task('kept-too');
    const tab = await (await task.connect()).open(site.url('/turn'));
    expect(await tab.js('const before = document.cookie; document.cookie = "sid=3"; before')).toBe(cookie);
    await task.lease.end();
  }
  // As a backup does, while the browser has no page.
  const warn = vi.spyOn(log, 'warn');
  await rig.mux.saveCookies();
  expect(warn).not.toHaveBeenCalled();
  await rig.mux.openForPerson('kept-too', site.url('/last'));
  await expect.poll(() => site.got('/last').length).toBe(1);
  expect(site.got('/turn').length).toBe(3);
  await rig.browsers.close('kept-too');
});

it('fails calls at once when a browser is killed, restarts it on the next, and leaves other stores alone', async () => {
  const task = rig.task('killed');
  const tab = await (await task.connect()).open(site.url('/work'));
  await tab.js('document.cookie = "sid=2"');
  await rig.mux.saveCookies();
  const [pid] = rig.browserPids();
  const other = await (await rig.task('other').connect()).open();

  const waiting = tab.js('new Promise(() => {})');
  await tab.js('1');
  process.kill(pid!, 'SIGKILL');
  await expect(waiting).rejects.toThrow('The browser has gone');
  expect(await other.js('1')).toBe(1);

  const again = await task.connect();
  const back = await again.attach((await again.send('Shopmux.currentTab')).targetId);
  expect(await back.js('[location.pathname, document.cookie]')).toEqual(['/work', 'sid=2']);
  expect(task.notices.join()).toContain('The browser closed');
  await Promise.all(['killed', 'other'].map((store) => rig.browsers.close(store)));
});

it('cuts off a hung page, closes it so that queued input never runs, and spares a slow one', async () => {
  const task = rig.task('hung');
  const cdp = await task.connect();
  const [hung, slow] = [
    await cdp.open(site.url('/hung', 'a.localhost')),
    await cdp.open(site.url('/slow', 'b.localhost')),
  ];
  await hung.js('onclick = () => fetch("/clicked")');
  rig.settings.set('engine.commandSeconds', 1);
  const results = await Promise.allSettled([
    hung.js('for (;;);'),
    hung.click(5, 5),
    slow.send('Page.navigate', { url: site.url('/never') }),
  ]);
  rig.settings.set('engine.commandSeconds', 60);
  expect(results.map((each) => each.status === 'rejected' && each.reason.message)).toEqual([
    expect.stringContaining('cut off after 1 s'),
    expect.stringMatching(/cut off|closed/),
    expect.stringContaining('cut off after 1 s'),
  ]);
  await expect.poll(() => cdp.targets()).toMatchObject([{ targetId: slow.id }]);
  expect([site.got('/clicked').length, site.got('/never').length]).toEqual([0, 1]);
  await rig.browsers.close('hung');
});

it('closes a browser that nobody uses, but not one with a task', async () => {
  const [done, busy] = [rig.task('idle'), rig.task('busy')];
  const [, held] = await Promise.all([done, busy].map(async (task) => (await task.connect()).open()));
  held!.cdp.socket.close();
  rig.settings.set('browser.idleMinutes', 0.01);
  await done.lease.end();
  await expect.poll(() => rig.browsers.state('idle')).toBe('saved');
  expect(rig.browsers.state('busy')).toBe('live');
  rig.settings.set('browser.idleMinutes', 15);
});

it('says why a browser cannot start', async () => {
  rig.settings.set('browser.path', '/bin/false');
  await expect((await rig.task('broken').connect()).send('Browser.getVersion')).rejects.toThrow(
    /could not be started.*exited with 1/,
  );
  rig.settings.set('browser.path', '');
  expect(await (await rig.task('broken').connect()).send('Browser.getVersion')).toHaveProperty('product');
});

it('closes a task’s tab that is just leaving for another page', async () => {
  const open = new Set<object>();
  site.pages['/form'] =
    '<form method="post"><button style="width: 99px; height: 99px">Save</button></form><script>fetch("/held?" + Math.random())</script>';
  site.pages['/held'] = (_, response) => open.add(response.on('close', () => open.delete(response)));
  await (await rig.task('leaving').connect()).open();
  for (let delay = 0; delay < 60; delay += 5) {
    const task = rig.task('leaving');
    await (await (await task.connect()).open(site.url('/form'))).click(50, 50);
    await sleep(delay);
    await task.lease.end();
  }
  await expect.poll(() => open.size).toBe(0);
});
