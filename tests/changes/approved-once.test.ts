import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { createClient } from '../../app/contract/client.ts';
import { Home } from '../../app/storage/home.ts';
import { backUp, restore } from '../../app/upkeep/backup.ts';
import { call } from '../support/model.ts';
import { startTestServer, type TestServer, temporaryFolder } from '../support/server.ts';
import { Rig } from '../tasks/rig.ts';
import { bidRow, EXPORT, Operator } from './operator.ts';

const rig = new Rig();
const folder = temporaryFolder();
const steps = { askPassphrase: async () => '', stopServer: async () => {} };
let operator: Operator;
let signIn: string;

const state = () => rig.server.practice.state;
const market = () => state().market('harbor');

beforeAll(() => {
  const { practice } = rig.server;
  [operator, signIn] = [new Operator(rig.client, rig.store.id), practice.signInUrl(practice.accounts[0])];
});
beforeEach(() => void (state().writes.length = 0));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it('approves only the version of a change set that was shown, and records who edited it', async () => {
  const [ann, bob] = [await rig.server.member('Ann', [rig.store.id]), await rig.server.member('Bob', [rig.store.id])];
  const [first, second] = market()
    .keywords.slice(0, 2)
    .map((keyword) => bidRow(keyword));
  const { id, approval: read } = await operator.propose(signIn, [first!, second!]);

  await bob.client.editChangeSet({ id, rows: [{ n: 1, after: first!.after }] });
  expect((await ann.client.getChangeSet({ id })).approval).toBe(read);
  await bob.client.editChangeSet({ id, rows: [{ n: 1, after: '95.00' }] });
  await ann.client.editChangeSet({ id, rows: [{ n: 2, dropped: true }] });
  await expect(ann.client.approve({ id: read! })).rejects.toThrow(/Bob has edited this.*nothing was approved/);
  expect(await rig.server.cli(['inbox', 'approve', read!.slice(0, 8)])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Ann has edited'),
  });
  expect(await ann.client.getChangeSet({ id })).toMatchObject({
    status: 'proposed',
    edits: [{ by: 'Bob' }, { by: 'Ann' }],
  });

  const { stdout: listed } = await rig.server.cli(['inbox', 'list']);
  expect(listed).toContain(`→ 95.00 (edited by Bob, proposed as ${first!.after})`);
  expect(listed).toContain('(dropped by Ann)');
  // One's own edit does not outdate the id that one has read.
  await rig.client.editChangeSet({ id, rows: [{ n: 2, dropped: false }] });
  expect(await rig.server.cli(['inbox', 'approve', listed.slice(0, 8)])).toMatchObject({ status: 0 });
  await expect.poll(async () => (await rig.client.getChangeSet({ id })).counts).toEqual({ verified: 2 });
  expect(market().keywords[0]!.bid).toBe(9500);
  expect(await rig.client.listLedger({ event: 'sent', search: first!.id })).toMatchObject([
    { after: '95.00', editedBy: 'Bob', approvedBy: 'admin' },
  ]);
});

it('never sends again a file that was attached when its worker was lost', async () => {
  const apply = `SITE = "${rig.server.practice.url}"\n${EXPORT}
check_changes(CHANGE_SET, export()); upload_file("Bulk sheet", changes_file(CHANGE_SET))
open("attached", "w").close(); time.sleep(80)`;
  const set = await operator.propose(signIn, [bidRow(market().keywords[3]!)], apply);
  const task = await operator.approve(set);
  const attached = join(rig.server.home.workspace(task), 'attached');
  await expect.poll(() => existsSync(attached), { timeout: 70_000 }).toBe(true);
  await rig.server.app.runs.stop(task, 'worker_lost');
  expect((await rig.client.getChangeSet({ id: set.id })).counts).toEqual({ unknown: 1 });
});

it('uses no approval a second time after a restore', async () => {
  const [keyword, { sku }] = [market().keywords[2]!, market().products[0]!];
  const { bid } = keyword;
  const setPrice = `goto_url("${signIn}"); goto_url("${rig.server.practice.url}/myinventory/inventory")
fill_input("Price for ${sku}", "19.99"); click("Save ${sku}")`;
  const set = await operator.propose(signIn, [bidRow(keyword)]);
  const applier = async () => (await rig.client.getChangeSet({ id: set.id })).task;
  const applied = async () => operator.ended(await applier());
  const [card] = await operator.approvals((await operator.run(setPrice)).id);
  await rig.client.approve({ id: card!.id });
  await rig.client.setPaused({ store: rig.store.id, paused: true });
  await rig.client.approve({ id: set.approval! });
  await expect.poll(applier).not.toBe(set.task);
  await backUp(rig.server.home, join(folder, 'approved'));

  await rig.client.setPaused({ store: rig.store.id, paused: false });
  await applied();
  await operator.output(setPrice);
  expect(state().writes).toHaveLength(2);
  // Otherwise the check of the value before would stop the row.
  keyword.bid = bid;

  await rig.server.restart(async () => {
    const { withdrawn } = await restore(rig.server.home, join(folder, 'approved'), steps);
    expect(withdrawn).toEqual({ cards: 1, rows: 1, plans: 0 });
  });
  expect(await rig.client.listLedger({ changeSet: set.id })).toMatchObject([{ event: 'unknown', approvedBy: 'admin' }]);
  await rig.client.setPaused({ store: rig.store.id, paused: false });
  expect(await operator.run(setPrice)).toMatchObject({ status: 'failed', reason: 'approval_required' });
  await applied();
  expect(state().writes).toHaveLength(2);
  expect((await operator.propose(signIn, [bidRow(keyword)])).status).toBe('proposed');
});

it('has an unfinished task’s plan approved again after a restore', async () => {
  const plan = call('submit_plan', { plan: 'Refund order 7' });
  const { id } = await rig.agent([plan, call('ask', { question: 'Now?' }), plan], { plan: true });
  await rig.client.approve({ id: (await rig.asked(id, 'plan')).id });
  const question = await rig.asked(id, 'question');
  await backUp(rig.server.home, join(folder, 'planned'));
  await rig.server.restart(() => restore(rig.server.home, join(folder, 'planned'), steps));
  expect(rig.server.app.records.facts(id).autonomy).toBe('read-only');
  await rig.client.setPaused({ store: rig.store.id, paused: false });
  await rig.client.answer({ id: question.id, text: 'Yes' });
  expect((await rig.asked(id, 'plan')).text).toBe('Refund order 7');
});

it('gives nobody back a way in that was taken from them, here or on another computer', async () => {
  const { server, client, store } = rig;
  const [stays, leaves] = [await server.member('Stays', [store.id]), await server.member('Leaves', [store.id])];
  const password = 'a made-up password';
  const sessions: { cookie: string; proof: string }[] = [];
  for (const { user } of [stays, leaves])
    sessions.push(await server.app.auth.redeemLink(server.app.auth.createLinkCode(user.id, false), password));
  const link = server.app.auth.createLinkCode('admin', false);
  const revoked = await client.createToken({ name: 'revoked' });
  const timing = { zone: 'UTC', cron: '0 0 29 2 *' };
  await leaves.client.addSchedule({ name: 'Theirs', timing, target: { all: true }, work: { script: 'pass' } });
  await backUp(server.home, join(folder, 'team'));
  await client.revokeToken({ id: revoked.id });
  await client.removeUser({ user: 'Leaves' });
  await client.editUser({ user: 'Stays', stores: [] });
  server.app.auth.credentials.end(link);

  const waysIn = async (at: TestServer) => {
    const { auth } = at.app;
    const tries = {
      revoked: () => createClient(at.transportFor(revoked.value)).whoAmI({}),
      link: async () => auth.describeLink(link),
      leavesToken: () => createClient(at.transportFor(leaves.token)).whoAmI({}),
      leavesPassword: () => auth.signIn('Leaves', password),
      staysToken: () => createClient(at.transportFor(stays.token)).whoAmI({}),
      staysPassword: () => auth.signIn('Stays', password),
    };
    const open = sessions.flatMap(
      ({ cookie, proof }) => auth.identify({ kind: 'session', value: `${cookie}.${proof}` })?.name ?? [],
    );
    for (const [name, attempt] of Object.entries(tries))
      await attempt().then(
        () => open.push(name),
        () => {},
      );
    return open;
  };

  await server.restart(() => restore(server.home, join(folder, 'team'), steps));
  expect(await waysIn(server)).toEqual(['Stays', 'staysToken', 'staysPassword']);
  expect(await stays.client.listStores({})).toEqual([]);

  const home = new Home(join(folder, 'another computer'));
  expect(await restore(home, join(folder, 'team'), steps)).toMatchObject({
    lockedOut: expect.arrayContaining(['admin', 'Stays', 'Leaves']),
    paused: { schedules: ['Theirs'] },
  });
  const other = await startTestServer({ home });
  try {
    expect(await waysIn(other)).toEqual([]);
    expect(await other.link('Stays')).toContain('#');
  } finally {
    await other.close();
  }
});
