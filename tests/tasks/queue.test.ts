import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, it, vi } from 'vitest';
import { apiCredentials, numberedAccount } from '../../app/practice/index.ts';
import type { SyncOutcome } from '../../app/sync/sync-run.ts';
import { pathOf } from '../../app/contract/client.ts';
import { mustTakeTurns } from '../../app/tasks/queue-order.ts';
import { finish } from '../support/model.ts';
import { gate, Rig } from './rig.ts';

const rig = new Rig({ 'tasks.concurrency': 2 });

async function holding(marketplace?: string): Promise<{ id: string; open(): void }> {
  const { turn, reached, open } = gate(finish('Done.'));
  const { id } = await rig.agent([turn], { marketplace });
  await reached;
  return { id, open };
}

describe('the queue', () => {
  it('runs 30 tasks on 2 slots, never starts one stopped in it, and gives outside clients no slot', async () => {
    const client = await rig.client.connect({ store: rig.store.id });
    const first = [await holding(), await holding()];
    const rest = await Promise.all(Array.from({ length: 29 }, (_, at) => rig.python(`print(${at})`)));
    const cancelled = rest.pop()!;
    await rig.client.stopTask({ id: cancelled.id });
    for (const { open } of first) open();
    const ended = await Promise.all(rest.map(({ id }) => rig.ended(id)));
    expect(ended.map(({ status, result }) => `${status} ${result}`)).toEqual(rest.map((_, at) => `done ${at}`));
    expect(await rig.events(cancelled.id, 'status')).toMatchObject([{ status: 'queued' }, { status: 'stopped' }]);

    const changes = await Promise.all([...first, ...rest].map(({ id }) => rig.client.listEvents({ id })));
    let running = 0;
    const inOrder = changes.flat().sort((a, b) => a.id - b.id);
    const counts = inOrder.map(({ body }) =>
      body.type === 'status' ? (running += Number(body.status === 'running') - Number(body.status === 'done')) : 0,
    );
    expect(Math.max(...counts)).toBe(2);
    expect(await rig.client.stopTask({ id: client.id })).toMatchObject({ reason: 'stopped_by_person' });
  });

  it('has two countries of one marketplace take turns, in order', async () => {
    const us = await holding('US');
    const de = await rig.python('print(1)', { marketplace: 'DE' });
    const later = await rig.python('print(1)', { marketplace: 'us' });
    expect(await rig.ended((await rig.python('print(1)')).id)).toMatchObject({ status: 'done' });
    for (const { id } of [de, later]) await rig.reaches(id, 'queued', 'marketplace_busy');
    us.open();
    const [second, third] = [await rig.ended(de.id), await rig.ended(later.id)];
    expect(second.endedAt! < third.endedAt!).toBe(true);
  });

  it('reads a task’s marketplace once, by the store’s accounts, and refuses one that is not known', async () => {
    const store = await rig.client.addStore({ name: 'Gulf', accounts: ['Noon Saudi Arabia', 'noon-SA', 'eur'] });
    expect(store.accounts).toEqual(['noon-sa', 'shop-eur']);
    const launch = async (marketplace: string, id = store.id) =>
      (await rig.ended((await rig.client.launchTask({ store: id, script: 'pass', goal: 'x', marketplace })).id))
        .marketplace;
    expect([await launch('SA'), await launch('SA', rig.store.id)]).toEqual(['noon-sa', 'amazon-sa']);
    await expect(launch('Narnia')).rejects.toThrow('is not a marketplace');
    await expect(rig.client.editStore({ store: store.id, accounts: ['noon'] })).rejects.toThrow('noon-ae');
  });

  it.each([
    ['amazon.de', 'DE', false],
    ['amazon.com', 'amazon-US', false],
    ['amazon.co.uk', 'amazon-de', true],
    ['noon-ae', 'amazon-sa', false],
    ['noon-ae', 'noon-sa', true],
    ['Germany', 'DE', false],
    ['walmart-us', 'walmart-ca', true],
  ])('knows whether %s and %s take turns', (one, other, expected) => {
    expect(mustTakeTurns({ storeId: 's', marketplace: one }, { storeId: 's', marketplace: other })).toBe(expected);
  });

  it('starts nothing in a paused store, and parks its agents until it resumes', async () => {
    const step = gate({ type: 'tool_use', name: 'Bash', input: { command: 'true' } });
    const { id } = await rig.agent([step.turn, finish('Done.')]);
    await step.reached;
    await rig.client.setPaused({ store: rig.store.id, paused: true });
    step.open();
    await rig.reaches(id, 'queued', 'paused');
    await expect(rig.python('print(1)')).rejects.toThrow('is paused');
    await expect(rig.client.connect({ store: rig.store.id })).rejects.toThrow('is paused');
    await rig.client.setPaused({ store: rig.store.id, paused: false });
    expect(await rig.ended(id)).toMatchObject({ status: 'done' });
  });

  it('keeps a task that found the disk full, and runs it once there is room', async () => {
    const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    vi.spyOn(rig.server.app.engine, 'prepare').mockRejectedValueOnce(full);
    const { id } = await rig.python('print(1)');
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: '1', steps: 1 });
    expect(await rig.events(id, 'notice')).toContainEqual(
      expect.objectContaining({ text: expect.stringContaining('disk is full') }),
    );
  });

  it.each(['step', 'step_result'])(
    'runs a script once, and keeps its result, if there is no room for its %s',
    async (type) => {
      const { database } = rig.server.app;
      let isFull = true;
      database.function('room', () => {
        if (!isFull) return 1;
        isFull = false;
        throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      });
      database.exec(
        `CREATE TEMP TRIGGER full BEFORE INSERT ON task_events WHEN new.type = '${type}' BEGIN SELECT room(); END`,
      );
      const task = await rig.ended((await rig.python('open("runs", "a").write("x"); print(open("runs").read())')).id);
      database.exec('DROP TRIGGER full');
      expect([isFull, task]).toMatchObject([false, { status: 'done', result: 'x', steps: 1 }]);
    },
  );

  it('ends a task whose work with a marketplace was over while the disk was full', async () => {
    const { app, practice } = rig.server;
    const { id: store } = await rig.client.addStore({ name: 'Connected' });
    const access = { credentials: apiCredentials(numberedAccount(1)), endpoint: practice.url };
    const connection = await rig.client.connectMarketplace({ store, service: 'amazon', ...access });
    let finishSync!: () => void;
    const outcome = new Promise<SyncOutcome>((resolve) => (finishSync = () => resolve({ status: 'done', text: 'In' })));
    vi.spyOn(app.sync, 'runTask').mockReturnValueOnce(outcome);
    const { id } = await rig.client.syncHistory({ store });
    await expect.poll(() => rig.client.getTask({ id })).toMatchObject({ status: 'waiting', reason: 'marketplace' });
    const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    vi.spyOn(app.records, 'setStatus').mockImplementationOnce(() => {
      throw full;
    });
    finishSync();
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'In' });
    await rig.client.disconnectMarketplace({ id: connection.id });
  });

  it('keeps no outside client’s task that could not be started', async () => {
    const { database } = rig.server.app;
    const before = await rig.client.listTasks({});
    database.exec(`CREATE TRIGGER full BEFORE UPDATE ON tasks WHEN new.status = 'running' AND new.kind = 'client'
      BEGIN SELECT raise(ABORT, 'no room'); END`);
    const refusal = await rig.client.connect({ store: rig.store.id }).catch((error: unknown) => error);
    database.exec('DROP TRIGGER full');
    expect(refusal).toBeInstanceOf(Error);
    expect((await rig.client.listTasks({}))[0]?.id).toBe(before[0]?.id);
  });

  it('ends an outside client’s task when its starter or its store is removed, or it is idle', async () => {
    const member = await rig.server.member('leaver', [rig.store.id]);
    const theirs = await member.client.connect({ store: rig.store.id });
    await rig.client.removeUser({ user: member.user.id });
    expect(await rig.ended(theirs.id)).toMatchObject({ status: 'stopped' });
    const store = await rig.client.addStore({ name: 'Short-lived' });
    const { id } = await rig.client.connect({ store: store.id });
    await rig.client.removeStore({ store: store.id });
    expect(await rig.ended(id)).toMatchObject({ status: 'stopped', reason: 'store_removed', store: store.slug });
    await rig.client.setSetting({ key: 'tasks.outsideIdleMinutes', value: 0.002 });
    const idle = await rig.client.connect({ store: rig.store.id });
    expect(await rig.ended(idle.id)).toMatchObject({ kind: 'client', status: 'stopped', reason: 'idle' });
  });
});

describe('a script', () => {
  it('runs as Windows saved it, from the command line, and fails with its traceback', async () => {
    const file = rig.server.home.path('脚本 1.py');
    writeFileSync(file, Buffer.from('\uFEFFtext = "订" \\\r\n  "单"\r\nprint(text)\r\n', 'utf16le'));
    const good = await rig.server.cli(['run', rig.store.slug, '--script', file, '--wait', '--json']);
    expect([good.status, JSON.parse(good.stdout)]).toMatchObject([0, { result: '订单', modelCalls: 0, costUsd: 0 }]);
    writeFileSync(file, '\uFEFFprint("so far")\r\n1 / 0\r\n');
    const bad = await rig.server.cli(['run', rig.store.name, '--script', file, '--wait', '--json']);
    expect([bad.status, JSON.parse(bad.stdout)]).toMatchObject([1, { reason: 'script_error', result: 'so far' }]);
    expect(bad.stderr).toContain('ZeroDivisionError');
  });

  it('leaves files that download singly or zipped, never as a page, and never from outside its workspace', async () => {
    const code = 'import os\nopen("报告.html", "w").write("<b>hi</b>")\nos.symlink("../../../vault.key", "key")';
    const { id } = await rig.python(code, { uploads: [await rig.upload('../in.txt', 'input')] });
    expect((await rig.ended(id)).files).toEqual([join(rig.server.home.workspace(id), '报告.html')]);
    const download = (path: string) => rig.server.transport(pathOf('downloadFile', { id, path }), {});
    const page = await download('报告.html');
    expect([page.headers.get('content-type'), await page.text()]).toEqual(['application/octet-stream', '<b>hi</b>']);
    expect(page.headers.get('content-disposition')).toMatch(/^attachment;/);
    for (const path of ['key', '../../../vault.key']) expect((await download(path)).status).toBe(404);
    const zip = await rig.server.transport(pathOf('downloadAll', { id }), {});
    const entries = Object.entries(unzipSync(new Uint8Array(await zip.arrayBuffer())));
    expect(entries.map(([name, bytes]) => [name, Buffer.from(bytes).toString()])).toEqual([['报告.html', '<b>hi</b>']]);
  });
});

it('finds tasks by any part of a word in their goal or result, with filters and paging', async () => {
  const goals = ['检查广告 "SKU-1042" 100%', 'Restock lamps', 'restock 广告 desks'];
  const ids: string[] = [];
  for (const goal of goals) ids.push((await rig.python('print("zebra")', { goal })).id);
  await rig.client.stopTask({ id: ids[2]! });
  await Promise.all(ids.map((id) => rig.ended(id)));
  const found = async (search: string, more = {}) =>
    (await rig.client.listTasks({ search, ...more })).map(({ id }) => ids.indexOf(id));
  expect(await found('广告')).toEqual([2, 0]);
  expect(await found('STOCK 告')).toEqual([2]);
  expect(await found('"sku-10 %')).toEqual([0]);
  expect(await found('ebr')).toEqual([1, 0]);
  expect(await found('告广')).toEqual([]);
  expect(await found('restock', { status: 'done', store: rig.store.slug })).toEqual([1]);
  expect(await found('restock', { before: ids[2] })).toEqual([1]);
});

it('lets a task lower its store’s autonomy, and never raise it', async () => {
  await expect(rig.python('print(1)', { autonomy: 'trusted' })).rejects.toThrow('never raise');
  const { id } = await rig.ended((await rig.python('print(1)', { autonomy: 'cautious' })).id);
  expect(await rig.client.retryTask({ id })).toMatchObject({ autonomy: 'cautious' });
});

it('erases an ended task’s conversation, result and files, and keeps its line', async () => {
  const { id, files } = await rig.ended((await rig.python('open("a.txt", "w").close()\nprint("quokka")')).id);
  expect(await rig.client.eraseTask({ id })).toMatchObject({ status: 'done', result: null, files: [] });
  expect([
    files.map((file) => existsSync(file)),
    await rig.events(id, 'step'),
    await rig.client.listTasks({ search: 'quokka' }),
  ]).toEqual([[false], [], []]);
  expect(await rig.client.listFiles({ id })).toEqual([]);
  await expect(rig.client.retryTask({ id })).rejects.toThrow('erased');
});
