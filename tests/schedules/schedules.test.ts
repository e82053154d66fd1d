import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { shown } from '../../app/contract/text.ts';
import type { BatchDetail } from '../../app/contract/schedules.ts';
import { readTable } from '../../app/marketplaces/files.ts';
import { browser, call, finish } from '../support/model.ts';
import { DAY_ONE, FleetRig } from './rig.ts';

const rig = new FleetRig();
const plan = (text: string) => call('submit_plan', { plan: text });
const statuses = ({ runs }: BatchDetail) => runs.map(({ storeName, status }) => `${storeName} ${status}`);

describe('a schedule', () => {
  it('fires at its time, catches up once after a sleep, and never overlaps', async () => {
    const release = await rig.holdQueue();
    const schedule = await rig.schedule();
    const due = async () => (await rig.batchesOf(schedule)).map(({ dueAt }) => dueAt?.slice(8, 16));
    await rig.at('08:59:59');
    expect(await due()).toEqual([]);
    await Promise.all([rig.at('09:00'), rig.at('09:00')]);
    await rig.at('11:10');
    await expect(rig.client.runSchedule({ schedule: schedule.name })).rejects.toThrow('still running');
    expect(await due()).toEqual(['01T09:00']);

    await rig.at('14:20', '2090-03-04');
    release();
    await expect.poll(due).toEqual(['01T09:00', '04T14:00']);
    const [first, second] = await Promise.all((await rig.batchesOf(schedule)).map((batch) => rig.over(batch)));
    expect(second!.createdAt >= first!.endedAt!).toBe(true);
    await rig.at('14:00', '2090-03-04');
    expect(await due()).toHaveLength(2);
    expect((await rig.client.getSchedule({ schedule: schedule.id })).nextRuns[0]).toBe('2090-03-04T15:00:00.000Z');
  });

  it('runs when asked while paused, and does not catch up on resuming', async () => {
    const schedule = await rig.schedule();
    expect(await rig.client.editSchedule({ schedule: schedule.id, paused: true })).toMatchObject({ nextRuns: [] });
    await rig.at('12:30');
    expect(await rig.over(await rig.client.runSchedule({ schedule: schedule.id }))).toMatchObject({ dueAt: null });
    const resumed = await rig.client.editSchedule({ schedule: schedule.id, paused: false });
    expect(resumed).toMatchObject({ lastBatch: { status: 'done' } });
    expect(resumed.nextRuns[0]).toBe(`${DAY_ONE}T13:00:00.000Z`);
    await rig.at('12:59');
    expect(await rig.batchesOf(schedule)).toHaveLength(1);
  });

  it('strands and doubles nothing when the server stops between a fire time and its tasks', async () => {
    await rig.holdQueue();
    const [queued, unlaunched] = [await rig.schedule(), await rig.schedule({ target: { tag: 'eu' } })];
    await rig.client.runSchedule({ schedule: queued.id });
    await rig.client.editSchedule({ schedule: queued.id, paused: true });
    await rig.server.app.schedules.close();
    await rig.at('09:00');
    expect((await rig.batchesOf(unlaunched))[0]?.runs.map(({ task }) => task)).toEqual([null, null]);

    await rig.server.restart();
    await rig.at('09:00');
    const batches = [...(await rig.batchesOf(queued)), ...(await rig.batchesOf(unlaunched))];
    const ended = await Promise.all(batches.map((batch) => rig.over(batch)));
    expect(ended.map(statuses)).toEqual([['Berlin done'], ['Berlin done', '=Paris done']]);
    expect(await rig.client.listTasks({ search: unlaunched.name })).toHaveLength(2);
  });

  it('ends a batch whose task was cut off by a restart, and says why', async () => {
    const schedule = await rig.schedule({ work: { script: 'import time; time.sleep(600)' } });
    const batch = await rig.client.runSchedule({ schedule: schedule.id });
    await rig.reaches(batch.runs[0]!.task!, 'running');
    await rig.server.restart();
    expect((await rig.over(batch)).summary).toMatch(/0 of 1 done, 1 failed.\nBerlin: failed: The server stopped/);
  });

  it('moves each store’s cursor only on success', async () => {
    const script = 'seen = load_state("seen", 0)\nsave_state("seen", seen + 1)\nprint(seen)\n';
    const schedule = await rig.schedule({ work: { script } });
    const results = async (time: string) => (await rig.fired(schedule, time)).runs.map(({ result }) => result);
    expect(await results('09:00')).toEqual(['0']);
    await rig.client.editSchedule({ schedule: schedule.id, work: { script: `${script}raise ValueError("no")` } });
    expect((await rig.fired(schedule, '10:00')).summary).toContain('Berlin: failed: ValueError: no');
    await rig.client.editSchedule({ schedule: schedule.id, work: { script }, target: { tag: 'eu' } });
    expect(await results('11:00')).toEqual(['1', '0']);
    await rig.client.clearScheduleState({ schedule: schedule.id, store: rig.paris.id });
    const state = await rig.client.listScheduleState({ schedule: schedule.id });
    expect(state).toMatchObject([{ storeId: rig.berlin.id, key: 'seen', value: 2 }]);
  });

  it('retries one task inside its batch, with the store’s cursor, and only once', async () => {
    const site = rig.server.practice.url;
    const script = `seen = load_state("seen", 0)\nsave_state("seen", seen + 1)\ngoto_url("${site}/ap/signin")\nprint(seen)`;
    const schedule = await rig.schedule({ work: { script } });
    await rig.fired(schedule, '09:00');
    await rig.client.editStore({ store: rig.berlin.id, blockIpAddresses: true });
    const failed = await rig.fired(schedule, '10:00');
    await rig.client.editStore({ store: rig.berlin.id, blockIpAddresses: false });
    const first = { id: failed.runs[0]!.task! };
    const { id } = await rig.client.retryTask(first);
    expect(await rig.over(failed)).toMatchObject({ status: 'done', runs: [{ task: id, attempt: 2, result: '1' }] });
    expect(await rig.client.listScheduleState({ schedule: schedule.id })).toMatchObject([{ value: 2 }]);
    await expect(rig.client.retryTask(first)).rejects.toThrow('has run this store again');
  });

  it('runs with its owner’s present rights, and is hidden from other members', async () => {
    const [mei, other] = [await rig.server.member('Mei', ['berlin', rig.paris.id]), await rig.server.member('Bo', [])];
    await expect(rig.schedule({ target: { stores: [rig.store.id] } }, mei.client)).rejects.toThrow('no store');
    const schedule = await rig.schedule({ target: { stores: ['berlin', rig.paris.id] } }, mei.client);
    await rig.client.editUser({ user: 'Mei', stores: ['berlin'] });
    const batch = await rig.fired(schedule, '09:00');
    expect(batch.summary).toContain('1 of 2 done, 1 failed.\n=Paris: failed: Mei may no longer use this store.');
    expect([await other.client.listSchedules({}), await other.client.listBatches({})]).toEqual([[], []]);
    await expect(other.client.runSchedule({ schedule: schedule.id })).rejects.toThrow('no schedule');
    await expect(other.client.getBatch({ id: batch.id })).rejects.toThrow('no batch');

    await rig.client.removeUser({ user: 'Mei' });
    expect(await rig.fired(schedule, '10:00')).toMatchObject({
      status: 'failed',
      runs: [],
      problem: expect.stringMatching(/left the team/),
    });
    await rig.at('11:00');
    expect(await rig.batchesOf(schedule)).toHaveLength(2);
  });

  it('runs a goal on a plan approved once, with the provider of the moment, until the goal changes', async () => {
    const ask = call('ask', { question: 'Which week?' });
    const [planner, work] = [rig.script(plan('The long plan')), rig.model.script('The long plan', ask)];
    const schedule = await rig.schedule({ work: { goal: planner.goal } });
    const reference = { schedule: schedule.id };
    await expect(rig.client.runSchedule(reference)).rejects.toThrow('no approved plan');
    await rig.client.approve({ id: (await rig.asked(schedule.plan!.task!, 'plan')).id });
    const approved = { plan: { status: 'approved', text: 'The long plan' }, problem: null };
    await expect.poll(() => rig.client.getSchedule(reference)).toMatchObject(approved);
    expect(planner.requests).toHaveLength(1);

    await rig.client.addProvider({ ...rig.model.provider, name: 'Newer', model: 'scripted-2' });
    await rig.client.editProvider({ provider: 'Newer', isDefault: true });
    await rig.at('09:00');
    const [first] = await rig.batchesOf(schedule);
    await rig.asked(first!.runs[0]!.task!, 'question');
    expect(work.requests.map(({ model }) => model)).toEqual(['scripted-2']);
    const waiting = { status: 'waiting', inbox: [{ storeName: 'Berlin', summary: 'Which week?' }] };
    expect(await rig.client.getBatch({ id: first!.id })).toMatchObject(waiting);

    // A store that waits for a person holds up no other.
    await rig.holdQueue();
    await rig.client.editSchedule({ ...reference, target: { tag: 'eu' } });
    await rig.at('10:00');
    const second = (await rig.batchesOf(schedule))[1]!;
    expect(statuses(second)).toEqual(['Berlin skipped', '=Paris queued']);
    await rig.client.stopBatch({ id: second.id });

    const edited = await rig.client.editSchedule({ ...reference, work: { goal: 'Halve every price' } });
    expect(edited.plan).toMatchObject({ status: 'stale', task: expect.any(String) });
    expect(await rig.fired(schedule, '11:00')).toMatchObject({
      runs: [],
      summary: expect.stringMatching(/goal has changed/),
    });
    expect(await rig.client.editSchedule({ ...reference, work: schedule.work })).toMatchObject(approved);
    expect(await rig.ended(edited.plan!.task!)).toMatchObject({ status: 'stopped' });
  });

  it('gives a routine the dates of the time that was missed, in the schedule’s zone', async () => {
    await rig.holdQueue();
    await rig.client.editStore({
      store: rig.berlin.id,
      context: `${rig.server.practice.url} as lotus@practice.example`,
    });
    const schedule = await rig.schedule({
      timing: { zone: 'Asia/Shanghai', every: 1, unit: 'days', at: '07:00' },
      target: { tag: 'eu' },
      work: { routine: 'practice-sales-export', params: { period: 'yesterday' }, autonomy: 'read-only' },
    });
    expect(await rig.client.getRoutine({ name: 'practice-sales-export' })).toMatchObject({ scheduled: true });
    await rig.at('17:00', '2090-03-05');
    const [batch] = await rig.batchesOf(schedule);
    expect([batch!.dueAt, ...statuses(batch!)]).toEqual(['2090-03-04T23:00:00.000Z', 'Berlin queued', '=Paris failed']);
    const select = rig.server.app.database.prepare<[string], string>('SELECT job FROM tasks WHERE id = ?');
    expect(select.pluck().get(batch!.runs[0]!.task!)).toContain('"start":"2090-03-04","end":"2090-03-04"');
    expect(await rig.client.getTask({ id: batch!.runs[0]!.task! })).toMatchObject({ autonomy: 'read-only' });
  });

  it('can be edited after one of its stores has been removed', async () => {
    const { id: store } = await rig.client.addStore({ name: 'Closed' });
    const { id: schedule } = await rig.schedule({ target: { stores: ['berlin', store] } });
    await rig.client.removeStore({ store });
    const work = { script: 'print("new")' };
    expect(await rig.client.editSchedule({ schedule, work })).toMatchObject({ work, problem: null });
  });

  it('says so where the vault cannot open its job, stops no other, and takes the job again', async () => {
    await rig.holdQueue();
    const [lost, sound] = [await rig.schedule(), await rig.schedule()];
    rig.server.app.database.prepare('UPDATE schedules SET work = randomblob(64) WHERE id = ?').run(lost.id);
    expect(await rig.fired(lost, '09:00')).toMatchObject({ problem: expect.stringContaining('vault key has changed') });
    expect(await rig.batchesOf(sound)).toMatchObject([{ status: 'running' }]);
    expect(await rig.client.editSchedule({ schedule: lost.id, work: sound.work })).toMatchObject({ problem: null });
  });

  it('refuses what could never run, and keeps nothing of it', async () => {
    const refusals = [
      [{ target: { tag: 'ue' } }, 'No store has the tag "ue"'],
      [{ target: { tag: 'eu', all: true } }, 'in one way'],
      [{ work: {} }, 'a routine, a goal or a script'],
      [{ work: { routine: 'no-such-routine' } }, 'no-such-routine'],
      [{ work: { goal: 'Look', provider: 'Nobody' } }, 'Nobody'],
      [{ timing: { zone: 'UTC', every: 1, unit: 'weeks', weekdays: [0] } }, '1 (Monday) to 7 (Sunday)'],
    ] satisfies [Parameters<FleetRig['schedule']>[0], string][];
    for (const [fields, message] of refusals) await expect(rig.schedule(fields)).rejects.toThrow(message);
    expect(await rig.client.listSchedules({})).toEqual([]);
  });
});

describe('a batch', () => {
  const sheetOf = async (file: string, sheet: string) => (await readTable(readFileSync(file), { sheet })).rows;

  it('skips paused stores, retries only the failures, and ends with one summary and one spreadsheet', async () => {
    const { app, practice, home } = rig.server;
    const heard: string[] = [];
    app.schedules.batches.runner.onEnd(({ summary }) => heard.push(String(summary)));
    await rig.client.setPaused({ store: rig.store.id, paused: true });
    await rig.client.editStore({ store: rig.paris.id, blockIpAddresses: true });
    const script = `
open("sales.csv", "w").write("SKU,Units,Price\\n007,2,€5.50\\n=1+1,3,€1.25\\n")
open("broken.xlsx", "w").write("PK\\x03\\x04")
goto_url("${practice.url}/ap/signin")
print("Sold 5")`;
    const first = await rig.over(
      await rig.client.startBatch({ name: 'Sales', target: { all: true }, work: { script } }),
    );
    expect(statuses(first)).toEqual([`${rig.store.name} skipped`, 'Berlin done', '=Paris failed']);
    expect(heard).toEqual([
      expect.stringMatching(/^Sales: 1 of 3 done, 1 failed, 1 skipped.\n=Paris: failed: .+\n.+paused/),
    ]);

    await rig.client.editStore({ store: rig.paris.id, blockIpAddresses: false });
    const retried = await rig.server.cli(['batch', 'retry', first.id.slice(0, 8), '--wait', '--json']);
    const second: BatchDetail = JSON.parse(retried.stdout);
    expect([retried.status, second.status, heard.length]).toEqual([0, 'done', 2]);
    expect(second.runs.map(({ attempt }) => attempt)).toEqual([1, 1, 2]);
    expect(second.runs[1]).toEqual(first.runs[1]);
    expect(await rig.client.listInbox({ task: first.runs[2]!.task! })).toEqual([]);
    await expect(rig.client.retryBatch({ id: first.id })).rejects.toThrow('No store of this batch has failed');

    const file = join(home.root, 'combined.xlsx');
    expect(await rig.server.cli(['batch', 'sheet', first.id, file])).toMatchObject({ status: 0 });
    const rowsOf = (Store: string) => [
      { Store, File: 'sales.csv', SKU: '007', Units: 2, Price: 5.5, 'Price (currency)': '€' },
      { Store, File: 'sales.csv', SKU: '=1+1', Units: 3, Price: 1.25, 'Price (currency)': '€' },
    ];
    expect(await sheetOf(file, 'sales')).toEqual([...rowsOf('Berlin'), ...rowsOf('=Paris')]);
    expect(await sheetOf(file, 'Summary')).toMatchObject([
      { Status: 'skipped' },
      { Result: 'Sold 5' },
      { Status: 'done' },
    ]);
    expect(await sheetOf(file, 'Notes')).toMatchObject([{ File: 'broken.xlsx' }, { File: 'broken.xlsx' }]);

    await rig.client.eraseTask({ id: second.runs[1]!.task! });
    expect((await rig.client.getBatch({ id: first.id })).summary).toContain('not in the spreadsheet: Berlin.');
    const after = await rig.server.cli(['batch', 'sheet', first.id, `${file}.xlsx`]);
    expect(after.stderr).toContain('done but not wholly in it: 2');
    expect((await sheetOf(`${file}.xlsx`, 'Summary'))[1]).toMatchObject({
      Status: 'left out',
      'Left out': expect.stringContaining('erased'),
    });
  });

  it('has a store’s sales once in its spreadsheet after an agent has taken over', async () => {
    const write = (name: string, sales: number) => `open("${name}", "w").write("SKU,Sales\\nA,${sales}\\n")`;
    const code = `# ---\n# description: Export.\n# ---\n${write('sales.csv', 5)}\ncheck(False, "the page is as it was")`;
    rig.server.app.skills.saveFile('skills/practice-marketplace/routines/export.py', code);
    rig.model.script('The routine "export" stopped', browser(write('sales (2).csv', 6)), finish('Sold 6'));
    const work = { routine: 'export' };
    const batch = await rig.over(await rig.client.startBatch({ target: { stores: [rig.berlin.id] }, work }));
    const file = join(rig.server.home.root, 'taken-over.xlsx');
    await rig.server.cli(['batch', 'sheet', batch.id, file]);
    expect([batch.status, await sheetOf(file, 'sales (2)')]).toMatchObject(['done', [{ Sales: 6 }]]);
  });

  it('is named in the reader’s language where it runs a script and was given no name', async () => {
    const { app } = rig.server;
    const batch = await rig.client.startBatch({ target: { stores: [rig.berlin.id] }, work: { script: 'print(1)' } });
    const { name } = app.schedules.batches.views.detail(app.auth.users.firstAdmin()!, batch.id);
    const { goal } = app.records.get(batch.runs[0]!.task!);
    expect([batch.name, shown(name, 'zh-CN'), shown(goal, 'zh-CN')]).toEqual(['Script', '脚本', '脚本']);
    await rig.over(batch);
  });

  it('ends though the write that would end it fails at first', async () => {
    const { database } = rig.server.app;
    const release = await rig.holdQueue();
    const batch = await rig.client.startBatch({ target: { stores: [rig.berlin.id] }, work: { script: 'print(1)' } });
    database.exec("CREATE TEMP TRIGGER full BEFORE UPDATE ON batches BEGIN SELECT raise(ABORT, 'No room'); END");
    release();
    await rig.ended(batch.runs[0]!.task!);
    database.exec('DROP TRIGGER full');
    expect(await rig.over(batch)).toMatchObject({ status: 'done' });
  });

  it('tells the inbox, once for a schedule, of a store that fails before it has a task', async () => {
    const code = '# ---\n# description: Greet.\n# params: {who: {type: text, fromStore: true}}\n# ---\nprint(1)';
    rig.server.app.skills.saveFile('skills/practice-marketplace/routines/greet.py', code);
    await rig.client.editStore({ store: rig.berlin.id, context: 'who: Ada' });
    const schedule = await rig.schedule({ target: { tag: 'eu' }, work: { routine: 'greet' } });
    const alerts = async () => (await rig.client.listInbox({})).filter(({ goal }) => goal === schedule.name);
    await rig.fired(schedule, '09:00');
    const { id } = await rig.fired(schedule, '10:00');
    expect(await alerts()).toMatchObject([
      { kind: 'alert', text: expect.stringMatching(/^=Paris: .+ did not run.+who/) },
    ]);
    await rig.client.editStore({ store: rig.paris.id, context: 'who: Eve' });
    await rig.over(await rig.client.retryBatch({ id }));
    expect(await alerts()).toEqual([]);
  });

  it('lets a person’s own task go first, and can be stopped whole', async () => {
    const release = await rig.holdQueue();
    await rig.client.setSetting({ key: 'tasks.concurrency', value: 1 });
    const batch = await rig.client.startBatch({
      target: { all: true },
      work: { script: 'import time; time.sleep(600)' },
    });
    const own = await rig.python('print("mine")');
    release();
    expect(await rig.ended(own.id)).toMatchObject({ result: 'mine' });
    expect(await rig.client.stopBatch({ id: batch.id })).toMatchObject({ status: 'stopped', counts: { stopped: 3 } });
    await rig.client.setSetting({ key: 'tasks.concurrency', value: 4 });
  });
});
