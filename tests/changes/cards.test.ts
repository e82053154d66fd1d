import { afterAll, beforeAll, expect, it } from 'vitest';
import { browser, finish } from '../support/model.ts';
import { type Site, startSite } from '../support/site.ts';
import { Rig } from '../tasks/rig.ts';
import { Operator, python } from './operator.ts';

const LABELS =
  'Mark as shipped|Void|Go|Next|Export|Search|Sign in|Report|Feladás|Отправить|확인|ยืนยัน|Xác nhận|अनुमोदन|延长收货|✓|'.split(
    '|',
  );

const rig = new Rig();
let site: Site;
let operator: Operator;
let store: string;
const rows = ['7001', '7002', '7003'];
const orders = () =>
  `<h1>Orders</h1><table>${rows
    .map(
      (id, at) => `<tr><td><a href="/orders/${id}">Order ${id}</a><td>Ann<td>€${id.at(-1)}9,90
        <td><button onclick="fetch('/write/row', { method: 'POST', body: '{&quot;row&quot;:${at}}' })">Vissza</button>`,
    )
    .join('')}</table>`;

beforeAll(async () => {
  site = await startSite({
    '/labels': LABELS.map(
      (label, at) =>
        `<button id=b${at} onclick="fetch('/write/do', { method: 'POST', body: '{&quot;n&quot;:${at}}' })">${label}</button>`,
    ).join(''),
    '/orders': (_, response) => response.end(orders()),
    '/late': `<button onclick="setTimeout(() => fetch('/late/write', { method: 'POST', body: 'price=1' }), 400)">Update</button>`,
    '/peek': `<button onclick="fetch('/api/' + Date.now(), { method: 'POST', body: location.hash.slice(1) }).then(() => (this.textContent = 'Seen'))">Nézd</button>`,
  });
  store = (await rig.client.addStore({ name: 'Unknown', context: `It is at ${site.url()}.` })).id;
  operator = new Operator(rig.client, store);
});
afterAll(() => site.close());

it('sends no write at read-only, whatever its button is called', async () => {
  const script = `goto_url("${site.url('/labels')}")\nfor n in range(${LABELS.length}):\n  with one_deed(): click(f"#b{n}")`;
  const { id, status, detail } = await operator.run(script, { autonomy: 'read-only' });
  expect([status, detail]).toEqual(['failed', expect.stringContaining('This task is read-only')]);
  const [step] = await rig.events(id, 'step_result');
  expect(step!.output.match(/This task is read-only/g)).toHaveLength(LABELS.length);
  expect([site.got('/write'), await operator.approvals(id)]).toEqual([[], []]);
});

it('puts several deeds before a person at once, and spends no approval on a row that has moved into its place', async () => {
  const refund = (ids: string[]) =>
    browser(
      `for id in ${python(ids)}:\n  with one_deed():\n    goto_url("${site.url('/orders')}"); click("Vissza", row=f"Order {id}")`,
    );
  const { id } = await rig.agent(
    [refund(['7001', '7002']), refund(['7000']), refund(['7001', '7002']), finish('Done.')],
    { store },
  );
  await rig.reaches(id, 'waiting', 'approval');
  const [first, second] = await operator.approvals(id);
  expect(first!.text).toMatch(/^ +Order 7001: Click "Vissza".*Amount: €19,90.*account and country could not be read/s);
  rows.unshift('7000');
  await rig.client.approve({ id: first!.id });
  await rig.client.deny({ id: second!.id });

  await expect.poll(async () => (await operator.approvals(id))[0]?.summary).toMatch(/^Order 7000/);
  expect(site.got('/write')).toEqual([]);
  rows.shift();
  await rig.reaches(id, 'waiting', 'approval');
  await rig.client.deny({ id: (await operator.approvals(id))[0]!.id });
  expect(await rig.ended(id)).toMatchObject({ status: 'done' });
  expect(site.got('/write').map(({ body }) => body)).toEqual(['{"row":0}']);
});

it.each([
  ['ends', 'click("Update")'],
  ['leaves the page', 'click("Update"); goto_url("about:blank")'],
  ['ends a deed', 'with one_deed(): click("Update")\nclick("Update")'],
])('waits for a save that is sent late, when the script %s', async (_, steps) => {
  const script = `goto_url("${site.url('/late')}")\n${steps}`;
  const { id, status, detail } = await operator.run(script, { autonomy: 'read-only' });
  expect([status, detail]).toEqual(['failed', expect.stringContaining('This task is read-only')]);
  const [step] = await rig.events(id, 'step_result');
  expect(step!.output.match(/Click "Update" was not done/g)).toHaveLength(steps.split('"Update"').length - 1);
  expect(site.got('/late/write')).toEqual([]);
});

it('lists an unknown read that a read-only task was refused, and passes only that operation once it is accepted', async () => {
  const peek = (body: string) =>
    operator.run(`goto_url("${site.url('/peek')}#${body}"); click("Nézd"); wait_for_text("Seen")`, {
      autonomy: 'read-only',
    });
  expect((await peek('kind=peek&n=1')).detail).toMatch(/an admin can say so/);
  const read = (await rig.client.listSiteReads({})).find(({ endpoint }) => endpoint.includes('/api/*'));
  expect(read).toMatchObject({ source: 'refusal', acceptedBy: null });
  await rig.client.acceptSiteRead({ id: read!.id });
  expect((await peek('kind=peek&n=2')).status).toBe('done');
  expect((await peek('kind=wipe&n=2')).status).toBe('failed');
  expect(site.got('/api')).toHaveLength(1);
});
