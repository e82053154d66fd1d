import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { browser, call, finish } from '../support/model.ts';
import { startSite } from '../support/site.ts';
import { Rig } from '../tasks/rig.ts';
import { type LongShop, startLongShop } from './long-shop.ts';
import { Operator, python } from './operator.ts';

const rig = new Rig();
let operator: Operator;
let shop: LongShop;

const proposal = (rows: object[]) => `print(propose_changes(${python(rows)}, marketplace="USD")["id"])`;
const propose = async (rows: object[]) => rig.client.getChangeSet({ id: await operator.output(proposal(rows)) });
const skus = (rows: { id: string }[]) => rows.map(({ id }) => id);
const failures = async () => (await rig.client.listInbox({})).filter(({ kind }) => kind === 'failure');
/** From the save after so many writes. */
const turn = (state: LongShop['state'], writes: number) =>
  new Promise<void>((resolve) => {
    shop.onRequest = ({ method }) => {
      if (method !== 'POST' || shop.writes.length < writes) return;
      Object.assign(shop, { state, onRequest() {} });
      resolve();
    };
  });

beforeAll(async () => void (operator = new Operator(rig.client, (await rig.client.addStore({ name: 'Long' })).id)));
beforeEach(async () => void (shop = await startLongShop(60)));
afterEach(() => shop.close());

it('goes on through a pause, an outage, a sign-out and a restart, and writes each row once', async () => {
  const rows = [...shop.rows('/cells', 0, 3), ...shop.rows('/formset', 49, 51)];
  const set = await propose(rows);
  await rig.client.setPaused({ store: operator.store, paused: true });
  const task = await operator.approve(set);
  await rig.reaches(task, 'queued', 'paused');
  const isDown = turn('down', 1);
  await rig.client.setPaused({ store: operator.store, paused: false });
  await isDown;
  await new Promise((resolve) => (shop.onRequest = resolve));
  shop.state = 'up';
  await turn('signed out', 2);
  const asked = await rig.asked(task, 'sign_in');
  shop.state = 'up';
  await rig.client.approve({ id: asked.id });
  await expect.poll(() => shop.writes.length).toBeGreaterThan(3);
  await rig.server.restart();
  expect(await rig.ended(task)).toMatchObject({
    status: 'done',
    result: '5 rows changed and read back.',
    modelCalls: 0,
  });
  expect(shop.writes.toSorted()).toEqual(skus(rows));
  expect(await rig.client.listInbox({})).toEqual([]);
});

it('stops at the first save that fails, says so, and proposes that row again', async () => {
  const rows = shop.rows('/cells', 0, 3);
  void turn('ignoring saves', 1);
  const { id, applier, counts, stop } = await operator.carryOut(await propose(rows));
  expect([counts, stop?.reason]).toEqual([{ verified: 1, failed: 1, approved: 1 }, 'save_failed']);
  expect(applier).toMatchObject({ status: 'partial', detail: expect.stringContaining('1 row not taken by the site') });
  expect(await failures()).toMatchObject([{ subject: `outcome:${id}` }]);

  shop.state = 'up';
  await operator.ended((await rig.client.applyChangeSet({ id })).task);
  const again = await operator.carryOut(await rig.client.retryChangeSet({ id }));
  expect(again.rows).toMatchObject([{ id: rows[1]!.id, status: 'verified' }]);
  expect(shop.writes.toSorted()).toEqual(skus(rows));
  expect(await failures()).toEqual([]);
});

it('saves only from the page that showed the value before, and gives a second set on the same row an end', async () => {
  const [row] = shop.rows('/cells', 0, 1);
  const byHand = `goto_url("${row!.page}"); check_changes(CHANGE_SET); goto_url("${row!.page}")
fill_input("input", "1.01", row="${row!.id}", press="Enter"); outline()`;
  const [first, second] = [
    await operator.propose(row!.page, [row!], byHand, 'USD'),
    await propose([{ ...row, after: 2 }]),
  ];
  let loads = 0;
  shop.onRequest = () => {
    if (++loads === 2) shop.cents[0] = 777;
  };
  const { applier } = await operator.carryOut(first);
  expect([applier.status, shop.cents[0]]).toEqual(['failed', 777]);

  const done = await operator.carryOut(second);
  expect(done).toMatchObject({ status: 'finished', rows: [{ status: 'conflict', seen: '7.77' }] });
  expect(done.applier).toMatchObject({ status: 'partial', detail: expect.stringContaining('1 row left alone') });
  expect(shop.writes).toEqual([]);
});

it('loads a list again before it saves a row whose value was read a while ago', async () => {
  const set = await propose(shop.rows('/cells', 0, 23));
  // Only after twenty rows, and one of this run, can two rows share a load.
  rig.server.app.database.prepare("UPDATE change_rows SET status = 'verified' WHERE setId = ? AND n <= 20").run(set.id);
  let loadedAt = 0;
  shop.onRequest = async ({ method }) => {
    if (method === 'GET') loadedAt = performance.now();
    else if (shop.writes.length === 1) {
      shop.cents[22] = 777;
      await sleep(2000 + 2 * (performance.now() - loadedAt));
    }
  };
  expect((await operator.carryOut(set)).counts).toEqual({ verified: 22, conflict: 1 });
  expect(shop.cents[22]).toBe(777);
});

it('refuses a save by hand from a page that was loaded minutes ago', async () => {
  const [row] = shop.rows('/cells', 0, 1);
  const byHand = `goto_url("${row!.page}"); check_changes(CHANGE_SET)
fill_input("input", "1.01", row="${row!.id}", press="Enter"); outline()`;
  const set = await operator.propose(row!.page, [row!], byHand, 'USD');
  const { now } = Date;
  shop.onRequest = () => vi.spyOn(Date, 'now').mockImplementation(() => now() + 3 * 60_000);
  onTestFinished(() => void vi.restoreAllMocks());
  const { counts, applier } = await operator.carryOut(set);
  expect([counts, applier.status, shop.writes]).toEqual([{ approved: 1 }, 'failed', []]);
  for (const { id } of await rig.client.listInbox({ task: applier.id })) await rig.client.deny({ id });
});

it('lets only one of two sets that are approved together change a row', async () => {
  const [row] = shop.rows('/cells', 0, 1);
  const sets = [await propose([row!]), await propose([{ ...row, after: 2 }])];
  const done = await Promise.all(sets.map((set) => operator.carryOut(set)));
  expect(done.map(({ rows }) => rows[0]!.status).sort()).toEqual(['conflict', 'verified']);
  expect(shop.writes).toHaveLength(1);
});

it('takes an agent’s set to no site that a person has neither named nor seen', async () => {
  const { id: store } = await rig.client.addStore({ name: 'Trusted', autonomy: 'trusted' });
  const rows = [{ ...shop.rows('/cells', 0, 1)[0], page: shop.url('/cells', 'unnamed.localhost') }];
  let requests = 0;
  shop.onRequest = () => {
    requests += 1;
  };
  const { id } = await rig.agent(
    [call('propose_changes', { marketplace: 'USD', rows }), finish('No.', { outcome: 'failed' })],
    { store },
  );
  await rig.ended(id);
  const [set] = await rig.client.listChangeSets({ task: id });
  const { task } = await rig.client.applyChangeSet({ id: set!.id });
  await expect.poll(async () => (await rig.events(task, 'asked'))[0]?.subject).toMatch(/^site:.*unnamed/);
  await rig.client.stopTask({ id: task });
  expect(requests).toBe(0);
});

it('takes no other item for the row’s, though its name, its link or a widget has the id', async () => {
  const items = [
    { id: 7, sku: 'MUG-10', name: 'Refill for MUG-1' },
    { id: 8, sku: 'MUG-1', name: 'Mug' },
  ];
  const results = items.map(
    ({ id, name }) => `<tr><td><a href="/items/${id}?sku=MUG-1">${name}</a><td><span data-widget-id="8">Kitchen</span>`,
  );
  const site = await startSite({
    '/items': `<h1>Results for MUG-1</h1><table><tr><th>Name<th>Kind</tr>${results.join('')}</table>`,
    ...Object.fromEntries(
      items.map(({ id, sku, name }) => [
        `/items/${id}`,
        `<h1>${name}</h1><form method="post"><input type="hidden" name="sku" value="MUG-1"><p data-widget-id="8"><label>SKU <input name="code" value="${sku}"></label>
        <label>Price <input name="price" value="1.00"></label><button>Save</button></form>`,
      ]),
    ),
  });
  onTestFinished(() => site.close());
  const rows = ['MUG-1', '8'].map((id) => ({ entity: 'product', id, field: 'price', before: 1, after: 2 }));
  const check = (path: string) => `goto_url("${site.url(path)}"); print(check_changes(CHANGE_SET)["ready"])`;
  const apply = ['/items?sku=MUG-1', '/items/7?sku=MUG-1', '/items/8?sku=MUG-1'].map(check).join('\n');
  const { applier } = await operator.carryOut(await operator.propose(site.url('/items'), rows, apply, 'USD'));
  expect(applier.result).toBe('[]\n[]\n[1, 2]');
});

it('has an agent find the way once, and undoes with what it taught and no model', async () => {
  const rows = shop.rows('/hidden', 0, 3);
  const steps = `def open_row(row):\n    fill_input("Item", row["id"], press="Tab", watch=0)\ndef save_row(row):\n    click("Make it so")`;
  const set = await propose(rows);
  rig.model.script(
    `Apply: ${set.title}`,
    browser(`print(apply_changes("${set.id}", steps=${python(steps)}, columns={"price": "Ask"}))`),
    finish('Applied.'),
  );
  const done = await operator.carryOut(set);
  expect([done.counts, done.applier.kind], done.applier.detail ?? '').toEqual([{ verified: 3 }, 'agent']);
  const undone = await operator.carryOut(await rig.client.undoChangeSet({ id: set.id }));
  expect(undone.applier, undone.applier.detail ?? '').toMatchObject({ status: 'done', modelCalls: 0 });
  expect(shop.cents.slice(0, 3)).toEqual([100, 100, 100]);
  expect((await rig.client.getChangeSet({ id: set.id })).rows.map((row) => row.undone)).toEqual([true, true, true]);
});

it('keeps a waiting set and its edits through Run again, and through a question to the agent', async () => {
  const ofScript = await propose(shop.rows('/cells', 0, 1));
  await rig.client.editChangeSet({ id: ofScript.id, rows: [{ n: 1, after: '1.20' }] });
  expect((await rig.ended((await rig.client.retryTask({ id: ofScript.task })).id)).result).toBe(ofScript.id);
  expect(await rig.client.getChangeSet({ id: ofScript.id })).toMatchObject({
    status: 'proposed',
    rows: [{ after: '1.20' }],
  });

  const turns = [
    call('propose_changes', { marketplace: 'USD', rows: shop.rows('/cells', 1, 2) }),
    finish('Because it sells.'),
  ];
  const { id, requests } = await rig.agent(turns, { store: operator.store });
  await rig.asked(id, 'approval');
  await rig.client.replyToTask({ id, text: 'Why this one?' });
  await expect.poll(() => requests.at(-1)!.heard).toContain('Why this one?');
  await expect.poll(async () => (await rig.client.getTask({ id })).status).toMatch(/done|waiting/);
  expect(await rig.client.listChangeSets({ task: id })).toMatchObject([{ status: 'proposed' }]);
});
