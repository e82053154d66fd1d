// What a store does at home, it does on a worker.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { Cdp } from '../support/cdp.ts';
import { bash, browser, finish, useTool } from '../support/model.ts';
import { attachment, type Site, startSite } from '../support/site.ts';
import { BY_SHEET, bidRow, Operator } from '../changes/operator.ts';
import { Rig } from '../tasks/rig.ts';
import { portOf, Temporal, TestWorker } from './cluster.ts';

const rig = new Rig();
let temporal: Temporal;
let site: Site;
let north: TestWorker;
let south: TestWorker;
let operator: Operator;

async function storeOn(worker: TestWorker, name: string): Promise<Operator> {
  const { id } = await rig.client.addStore({ name, context: `It is at ${site.url()}.` });
  await rig.client.moveStore({ store: id, worker: worker.name });
  return new Operator(rig.client, id);
}

beforeAll(async () => {
  [temporal, site] = await Promise.all([
    Temporal.start(),
    startSite({
      '/edit': `<button onclick="fetch('/write', { method: 'POST', body: 'price=1' })">Save</button>`,
      '/files': '<a href="/sales.csv">Export</a><input type=file aria-label=Sheet><input aria-label=Note>',
      '/sales.csv': attachment('sales.csv', 'date,sku,revenue\n2026-01-01,A,$5.00\n2026-01-02,A,$7.00\n'),
      '/sign-in': (_, response) => response.setHeader('set-cookie', 'who=ann').end('In'),
      '/who': ({ headers }, response) => response.end(`<p>Cookie: ${headers.cookie ?? 'none'}`),
    }),
  ]);
  await rig.client.setSetting({ key: 'workers.temporal', value: temporal.address });
  const ports = [portOf(rig.server.url), temporal.port, site.port, portOf(rig.server.practice.url)];
  // Their clocks are an hour slow.
  const start = (name: string) => TestWorker.start(rig.client, name, ['--server', rig.server.url], ports, -3_600_000);
  [north, south] = await Promise.all([start('North'), start('South')]);
  const moved = await rig.server.cli(['store', 'edit', rig.store.slug, '--worker', 'North']);
  expect(moved.status, moved.stderr).toBe(0);
  expect(moved.stdout).toContain('It now runs on North.');
  operator = new Operator(rig.client, rig.store.id);
});

afterAll(async () => {
  await Promise.all([north?.close(), south?.close()]);
  await temporal?.close();
  site?.close();
});

it('signs in with a secret, exports, and applies and undoes change sets by file and by page, all on the worker', async () => {
  const exported = await rig.client.launchTask({
    store: rig.store.id,
    routine: 'practice-sales-export',
    goal: 'Export',
  });
  const { status, detail, result, files } = await rig.ended(exported.id);
  expect([status, detail, result], JSON.stringify(await rig.events(exported.id, 'step_result'))).toEqual([
    'done',
    null,
    expect.stringContaining('Orders: '),
  ]);
  expect(readFileSync(files[0]!, 'utf8')).toContain('amazon-order-id');
  expect([rig.server.home, north.home].map((home) => existsSync(home.profile(rig.store.id)))).toEqual([false, true]);
  await expect.poll(() => rig.client.listHistorySources({ store: rig.store.id })).toHaveLength(1);

  const { url, state, accounts } = rig.server.practice;
  const keyword = () => state.market(accounts[0]!.id, 'US').keywords[0]!;
  const before = keyword().bid;
  const set = await operator.propose(url, [bidRow(keyword())], `SITE = "${url}"\n${BY_SHEET}`);
  expect(await operator.carryOut(set)).toMatchObject({ counts: { verified: 1 } });
  expect(keyword().bid).toBe(before + 5);
  await operator.carryOut(await rig.client.undoChangeSet({ id: set.id }));
  expect(keyword().bid).toBe(before);
  const byPage = await operator.carryOut(await operator.propose(url, [bidRow(keyword())]));
  expect([byPage.counts, keyword().bid], byPage.applier.detail ?? '').toEqual([{ verified: 1 }, before + 5]);
});

it('runs an agent with its skills, attachments and analysis, and sends a write only once it is approved', async () => {
  const { store } = await storeOn(south, 'Agent');
  const save = browser(`goto_url("${site.url('/edit')}"); click("Save")`);
  const { id, requests } = await rig.agent(
    [
      useTool('Skill', { skill: 'seller-files' }),
      bash('cat attachments/*; env; cat /proc/net/dev | grep -c :'),
      browser(`goto_url("${site.url('/files')}")
print(summarize_sales(download("Export"), marketplace="USD", formats=["md"])["totals"][0]["sales"])
print(open(__import__("glob").glob("reports/*")[0]).read()[:20])`),
      save,
      save,
      finish('Saved.'),
    ],
    { store, uploads: [await rig.upload('list.txt', 'From the office')] },
  );
  const item = await rig.asked(id, 'approval');
  expect(site.got('/write')).toEqual([]);
  await expect.poll(async () => (await rig.client.getCard({ id: item.subject!.slice(5) })).picture).not.toBeNull();
  await rig.client.approve({ id: item.id });
  const { status, files } = await rig.ended(id);
  expect([status, site.got('/write').length]).toEqual(['done', 1]);
  expect(files.map((path) => path.split('/workspace/')[1])).toEqual(
    expect.arrayContaining(['downloads/sales.csv', 'reports/Sales summary.md']),
  );
  expect(requests[2]!.latest).toContain('From the office');
  expect(requests[2]!.latest).toContain(south.home.root);
  expect(requests[2]!.latest).not.toContain(rig.model.provider.key);
  expect(requests[3]!.latest).toMatch(/12\.00\n# Sales/);
  await expect.poll(() => readdirSync(south.home.run('leases'))).toEqual([]);
});

it('lets a person watch a CDP client’s tab there, and take it over', async () => {
  const { store } = await storeOn(south, 'Live');
  const { id, cdpUrl } = await rig.client.connect({ store });
  const tab = await (await Cdp.connect(cdpUrl)).open();
  await tab.send('Page.navigate', { url: site.url('/files') });
  const read = async (expression: string) => (await tab.send('Runtime.evaluate', { expression })).result.value;
  await expect
    .poll(() => read('document.querySelector("[aria-label=Note]")?.focus() ?? document.activeElement.tagName'))
    .toBe('INPUT');

  const headers = { authorization: `Bearer ${rig.server.app.auth.ownerToken}` };
  const socket = new WebSocket(`${rig.server.url.replace('http', 'ws')}/api/tasks/${id}/live`, { headers });
  const seen: { type: string; control?: string }[] = [];
  socket.on('message', (data: Buffer) => seen.push(JSON.parse(data.toString())));
  await expect.poll(() => seen.some(({ type }) => type === 'frame')).toBe(true);
  const control = () => seen.findLast(({ type }) => type === 'state')?.control;
  socket.send(JSON.stringify({ type: 'control', take: true }));
  await expect.poll(control).toBe('you');
  await expect(read('1')).rejects.toThrow();
  socket.close();
  await expect.poll(() => read('1').catch(() => 0)).toBe(1);
  expect((await rig.client.listWorkers({})).find(({ name }) => name === 'South')).toMatchObject({ running: 1 });
  await rig.client.stopTask({ id });
});

it('moves a store with its sign-ins, and leaves none behind', async () => {
  const { id: store } = await rig.client.addStore({ name: 'Moving' });
  const moving = new Operator(rig.client, store);
  await moving.output(`goto_url("${site.url('/sign-in')}")`);
  const homes = [rig.server.home, north.home, south.home];
  for (const [worker, at] of [
    ['North', 1],
    ['South', 2],
    [null, 0],
  ] as const) {
    await rig.client.moveStore({ store, worker });
    expect(await moving.output(`goto_url("${site.url('/who')}"); print(page_text())`)).toContain('who=ann');
    expect(homes.map((home) => existsSync(home.profile(store)))).toEqual(homes.map((_, each) => each === at));
  }
  const { id } = await rig.client.connect({ store });
  await expect(rig.client.moveStore({ store, worker: 'North' })).rejects.toThrow('A task is running in Moving');
  await rig.client.stopTask({ id });
});

it('follows a folder that becomes a file, and a file that becomes a folder', async () => {
  const { store } = await storeOn(north, 'Files');
  const steps = ['mkdir a; echo 1 > a/x; echo 2 > b', 'rm -r a b; echo 3 > a; mkdir b; echo 4 > b/y'];
  const { id } = await rig.agent([...steps.map(bash), finish('Done.')], { store });
  expect((await rig.ended(id)).files.map((path) => readFileSync(path, 'utf8'))).toEqual(['3\n', '4\n']);
});

it('stops a task there, with its processes', async () => {
  const { store } = await storeOn(north, 'Stopping');
  const { id } = await rig.python(`goto_url("${site.url('/begun')}"); time.sleep(600)`, { store });
  await expect.poll(() => site.got('/begun').length).toBe(1);
  expect(await rig.client.stopTask({ id })).toMatchObject({ status: 'stopped' });
  await expect.poll(() => readdirSync(north.home.run('leases'))).toEqual([]);
  expect(await new Operator(rig.client, store).output('print(1 + 1)')).toBe('2');
  expect(north.said).not.toContain('lost');
});

it('ends a worker whose token is revoked, and pauses its stores', async () => {
  const { store } = await storeOn(south, 'Left');
  await rig.client.removeWorker({ worker: 'South' });
  expect([await south.ended(), south.said]).toEqual([1, expect.stringContaining('does not know this worker’s token')]);
  expect(await rig.client.getStore({ store })).toMatchObject({ paused: true });
});
