import { afterEach, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { Check } from '../../app/alerts/alerts.ts';
import type { Alert } from '../../app/contract/alerts.ts';
import { createClient } from '../../app/contract/client.ts';
import type { Store } from '../../app/contract/stores.ts';
import { TestClock } from '../channels/clock.ts';
import { FleetRig } from '../schedules/rig.ts';
import { type ChatStandIn, startChat } from '../support/chat-services.ts';
import { browser, finish } from '../support/model.ts';

const rig = new FleetRig();
const clock = new TestClock(() => rig.server);
const DAY = 86_400;

beforeEach(() => {
  clock.time = Date.now();
  clock.install();
});
afterEach(() => rig.server.app.database.exec('DELETE FROM alerts; DELETE FROM chats'));

const ruleIn = (store: Store | null, source = 'rule:1'): Check => ({
  source,
  name: 'Stock',
  storeId: store && store.id,
});
const low = (...items: string[]) => ({ key: 'low', summary: `${items.length} will run out.`, items });
const open = async (): Promise<string[]> =>
  (await rig.client.listAlerts({})).map(({ store, summary }) => `${store}: ${summary}`).sort();

async function chatOf(fields: object = {}): Promise<ChatStandIn> {
  const chat = await startChat('slack', clock.now);
  onTestFinished(() => chat.site.close());
  await rig.client.addChat({ name: chat.hook.url, service: 'slack', ...chat.hook, ...fields });
  chat.messages.length = 0;
  return chat;
}

/** What the chat gets once all that is due has left. */
async function heard(chat: ChatStandIn, seconds = 60): Promise<string[]> {
  for (const step of [seconds, 60, 60]) await clock.pass(step);
  return chat.messages.splice(0).map(({ text }) => text);
}

describe('an alert', () => {
  it('is one item of the inbox for all its stores, and closes in each when a whole check no longer finds it', async () => {
    const { alerts } = rig.server.app;
    for (const store of [rig.berlin, rig.paris, rig.berlin]) alerts.checked(ruleIn(store), [low('A')]);
    alerts.raise(ruleIn(rig.berlin, 'rule:2'), { key: 'other', summary: 'Other.' });
    expect(await rig.client.listInbox({})).toMatchObject([
      { kind: 'alert', storeName: 'Berlin', summary: 'Other.' },
      { kind: 'alert', storeName: null, text: '=Paris: 1 will run out.\nBerlin: 1 will run out.' },
    ]);

    alerts.couldNotCheck(ruleIn(rig.berlin), 'The figures are old.');
    alerts.checked({ ...ruleIn(rig.paris), marketplace: 'amazon-de' }, []);
    expect(await open()).toHaveLength(4);
    alerts.checked(ruleIn(rig.berlin), []);
    expect(await open()).toEqual(['berlin: Other.', 'paris: 1 will run out.']);
  });

  it('belongs to its check, so another that uses its key neither closes it nor makes it news again', async () => {
    const { alerts } = rig.server.app;
    const chat = await chatOf();
    const [first, second] = [ruleIn(rig.berlin, 'job:1'), ruleIn(rig.berlin, 'job:2')];
    const checkBoth = (): void => {
      alerts.checked(first, [low('A')]);
      alerts.checked(second, [low('B', 'C')]);
    };
    checkBoth();
    expect(await heard(chat)).toEqual([expect.not.stringContaining('2 stores')]);
    checkBoth();
    expect(await heard(chat)).toEqual([]);
    alerts.checked(second, []);
    alerts.close(second, 'low');
    expect(await open()).toEqual(['berlin: 1 will run out.']);
  });

  it('is told once, in one message, across a restart, and again only for a new item', async () => {
    const chat = await chatOf({ language: 'zh' });
    for (const store of [rig.berlin, rig.paris]) rig.server.app.alerts.checked(ruleIn(store), [low('A')]);
    rig.server.app.alerts.raise(ruleIn(rig.store), { key: 'gone', summary: 'Gone before it is told.' });
    await clock.pass(10);
    rig.server.app.alerts.close(ruleIn(rig.store), 'gone');
    await rig.server.restart();
    clock.install();
    expect(await heard(chat)).toEqual([
      `shopmux · 提醒 · 2 家店铺 · Stock\n  =Paris：1 will run out.\n  Berlin：1 will run out.\n${rig.server.url}/`,
    ]);

    const { alerts } = rig.server.app;
    alerts.checked(ruleIn(rig.berlin), [{ ...low('A'), summary: 'Sooner now.' }]);
    expect(await heard(chat, DAY)).toEqual([]);
    alerts.checked(ruleIn(rig.berlin), [{ ...low('A', 'B'), figures: [{ label: 'Days', value: 3 }] }]);
    expect(await heard(chat)).toEqual([
      expect.stringContaining('Berlin · Stock\n  2 will run out.\n  Days：3\n  A、B'),
    ]);
  });

  it('comes back from a snooze while it is true, and from a dismissal only with something new', async () => {
    const { alerts } = rig.server.app;
    const chat = await chatOf();
    alerts.checked(ruleIn(rig.berlin), [low('A')]);
    await heard(chat);
    const ids = (await rig.client.listAlerts({})).map(({ id }) => id);
    await rig.client.snoozeAlerts({ ids, days: 2 });
    alerts.checked(ruleIn(rig.berlin), [low('A')]);
    expect([await heard(chat, DAY), await open()]).toEqual([[], []]);
    expect([(await heard(chat, DAY)).length, (await open()).length]).toEqual([1, 1]);

    await rig.client.dismissAlerts({ ids });
    await rig.client.snoozeAlerts({ ids });
    alerts.checked(ruleIn(rig.berlin), [{ ...low('A'), summary: 'Sooner now.' }]);
    expect([await heard(chat, 30 * DAY), await open()]).toEqual([[], []]);
    alerts.checked(ruleIn(rig.berlin), [low('B')]);
    expect([(await heard(chat)).length, (await open()).length]).toEqual([1, 1]);
  });

  it('comes back from a dismissal when its check fails for another cause', async () => {
    const { alerts } = rig.server.app;
    alerts.couldNotCheck(ruleIn(rig.berlin), 'The store is paused.');
    await rig.client.dismissAlerts({ ids: (await rig.client.listAlerts({})).map(({ id }) => id) });
    alerts.couldNotCheck(ruleIn(rig.berlin), 'The store is paused.');
    expect(await open()).toEqual([]);
    alerts.couldNotCheck(ruleIn(rig.berlin), 'The store is signed out.');
    expect(await open()).toEqual(['berlin: The store is signed out.']);
  });

  it('is dismissed from the inbox only in the stores that the item showed', async () => {
    const { alerts } = rig.server.app;
    for (const store of [rig.berlin, rig.paris]) alerts.raise(ruleIn(store), low('A'));
    const [item] = await rig.client.listInbox({});
    alerts.raise(ruleIn(rig.store), low('A'));
    await rig.client.approve({ id: item!.id });
    expect(await rig.client.listAlerts({})).toMatchObject([{ storeId: rig.store.id }]);
  });

  it('is seen and dismissed by a member only in their stores', async () => {
    for (const store of [rig.paris, rig.berlin, null]) rig.server.app.alerts.raise(ruleIn(store), low('A'));
    const { client } = await rig.server.member('Mo', [rig.berlin.id]);
    const [own, ...others] = await client.listInbox({});
    expect([own!.text, others]).toEqual(['Berlin: 1 will run out.', []]);
    await expect(client.listAlerts({ store: 'paris' })).rejects.toThrow('no store');
    for (const { id, store } of await rig.client.listAlerts({})) {
      if (store !== 'berlin') await expect(client.dismissAlerts({ ids: [own!.id, id] })).rejects.toThrow('no alert');
    }
    await client.approve({ id: own!.id });
    expect(await open()).toEqual(['null: 1 will run out.', 'paris: 1 will run out.']);
  });

  it('is refused past a store’s limit, unless a dismissed one can make room', async () => {
    const { alerts, database } = rig.server.app;
    const raise = (n: number): void => alerts.raise(ruleIn(rig.berlin), { key: `k${n}`, summary: 'One.' });
    database.transaction(() => Array.from({ length: 1000 }, (_, n) => raise(n)))();
    expect(() => raise(1000)).toThrow('at most 1000 open alerts');
    await rig.client.dismissAlerts({ ids: [(await rig.client.listAlerts({}))[0]!.id] });
    raise(1000);
    expect(await open()).toHaveLength(1000);
  });
});

describe('a task', () => {
  it('raises an alert that the command line lists and dismisses, with no secret in it', async () => {
    const { password } = rig.server.practice.accounts[0]!;
    const script = `
for _ in range(2): alert("buyers", "4 wait. ${password}", figures={"Oldest, in hours": 30}, items=[7])
for bad in [("", "x"), ("k", " "), ("unchecked:x", "x"), ("k", "x" * 1001), ("k", "x", None, "SKU")]:
    try: alert(*bad); print("taken", bad)
    except (RuntimeError, TypeError): pass`;
    expect(await rig.ended((await rig.python(script)).id)).toMatchObject({ status: 'done', result: '' });
    const { stdout } = await rig.server.cli(['alerts', 'list', '--json']);
    const listed: Alert[] = JSON.parse(stdout);
    expect(listed).toMatchObject([{ store: rig.store.slug, key: 'buyers', figures: [{ value: 30 }], items: ['7'] }]);
    expect(stdout).not.toContain(password);
    expect(await rig.server.cli(['alerts', 'dismiss', listed[0]!.id.slice(0, 8)])).toMatchObject({ status: 0 });
    expect(await open()).toEqual([]);
  });

  it('closes only what the same job found, and only by ending done', async () => {
    const other = await rig.python('alert("other", "From another job.")');
    await rig.ended(other.id);
    const script = `
said = open("attachments/said.txt").read()
assert said != "broken"
if said != "fine": alert("buyers", said)`;
    const run = async (said: string): Promise<string[]> => {
      await rig.ended((await rig.python(script, { uploads: [await rig.upload('said.txt', said)] })).id);
      return (await rig.client.listAlerts({})).map(({ summary }) => summary);
    };
    expect(await run('4 wait.')).toEqual(['4 wait.', 'From another job.']);
    expect(await run('broken')).toHaveLength(2);
    await rig.client.approve({ id: (await rig.client.listInbox({})).find(({ kind }) => kind === 'failure')!.id });
    await rig.client.dismissAlerts({ ids: [(await rig.client.listAlerts({}))[0]!.id] });
    expect(await run('4 wait.')).toEqual(['From another job.']);
    expect(await run('9 wait.')).toHaveLength(2);
    expect(await run('fine')).toEqual(['From another job.']);
  });
});

describe('a schedule', () => {
  const hours = (outcomes: string[]): string => `
n = load_state("n", 0); save_state("n", n + 1)
${outcomes.map((code, n) => `if n == ${n}: ${code}`).join('\n')}`;

  it('sends one message for what it finds in its stores, and none on a quiet day', async () => {
    const [chat, everyRun] = [await chatOf(), await chatOf({ topics: ['schedules'] })];
    const found = 'alert("suppressed", "A listing is suppressed.")';
    const schedule = await rig.schedule({ target: { tag: 'eu' }, work: { script: hours([found, found, 'pass']) } });
    await rig.fired(schedule, '09:00');
    expect(await heard(chat)).toEqual([
      expect.stringMatching(/^shopmux · Alert · 2 stores.+=Paris: A list.+Berlin: A list/s),
    ]);
    await rig.fired(schedule, '10:00');
    expect([await heard(chat), (await open()).length]).toEqual([[], 2]);
    await rig.fired(schedule, '11:00');
    expect([await heard(chat), await open(), everyRun.messages.length]).toEqual([[], [], 3]);
  });

  it('keeps its digest until its last store has been checked', async () => {
    const chat = await chatOf();
    const release = await rig.holdQueue();
    const batch = await rig.client.runSchedule({ schedule: (await rig.schedule()).id });
    rig.server.app.alerts.raise(ruleIn(rig.paris), low('A'));
    expect(await heard(chat)).toEqual([]);
    release();
    await rig.over(batch);
    expect(await heard(chat)).toEqual([expect.stringContaining('will run out')]);
  });

  it('says once that a store failed or was skipped, in the reader’s language, until it has run', async () => {
    const chat = await chatOf();
    const schedule = await rig.schedule({ target: { tag: 'eu' }, work: { script: 'raise ValueError("No report")' } });
    await rig.client.setPaused({ store: rig.paris.id, paused: true });
    await rig.fired(schedule, '09:00');
    await rig.fired(schedule, '10:00');
    expect(await open()).toEqual([
      `berlin: “${schedule.name}” did not finish. ValueError: No report`,
      expect.stringMatching(/^paris: .+ did not run. .*paused/),
    ]);
    const inChinese = createClient((path, init) => rig.server.transport(`${path.split('?')[0]}?lang=zh-CN`, init));
    expect(await inChinese.listInbox({})).toMatchObject([{ kind: 'alert', text: expect.stringContaining('未能完成') }]);
    expect(await heard(chat)).toEqual([expect.stringMatching(/^shopmux · Alert · 2 stores/)]);

    await rig.client.editSchedule({ schedule: schedule.id, work: { script: 'pass' } });
    await rig.fired(schedule, '11:00');
    expect(await open()).toEqual([expect.stringMatching(/^paris/)]);
    await rig.client.removeSchedule({ schedule: schedule.id });
    expect(await open()).toEqual([]);
  });

  it('says that it missed a run, though the next catches up, until one is on time', async () => {
    const schedule = await rig.schedule();
    expect(await rig.fired(schedule, '12:10')).toMatchObject({ status: 'done' });
    expect(await open()).toEqual([
      expect.stringMatching(/did not run at 2090-03-01 09:00, because shopmux was stopped/),
    ]);
    await rig.holdQueue();
    await rig.at('13:00');
    await rig.at('14:00');
    expect(await open()).toEqual([]);
    await rig.at('15:01');
    expect(await open()).toEqual([expect.stringMatching(/did not run at 2090-03-01 14:00, because its run before/)]);
  });

  it('tells its agent that it is scheduled, and what it found last time', async () => {
    const check = 'Look at the listings every morning.';
    const first = rig.model.script(
      'Nobody reads its result',
      browser('alert("suppressed", "SKU-7 is suppressed.")'),
      finish('One.'),
    );
    const { database } = rig.server.app;
    const schedule = await rig.schedule({ name: 'Morning' });
    const launch = async (zone: string): Promise<void> => {
      const { batches } = rig.server.app.schedules;
      const by = database.prepare<[], { id: string; name: string }>('SELECT id, name FROM users').get()!;
      const id = batches.create({
        name: 'Morning',
        by,
        stores: [rig.berlin],
        schedule: schedule.id,
        assignment: { work: { goal: check }, asOf: { at: new Date().toISOString(), zone } },
      });
      await batches.runner.launchAll();
      await rig.over({ id });
    };
    await launch('Pacific/Pago_Pago');
    expect(first.requests[0]!.latest).toContain('a run of the schedule "Morning"');
    expect(await open()).toEqual(['berlin: SKU-7 is suppressed.']);
    const second = rig.model.script('Last time (data', finish('None.'));
    await launch('Pacific/Kiritimati');
    // The second zone is 25 hours ahead of the first.
    const [west, east] = [first, second].map(
      ({ requests }) => /Today is ([\d-]+)/.exec(JSON.stringify(requests[0]))![1]!,
    );
    expect(east! > west!).toBe(true);
    expect(second.requests[0]!.latest).toMatch(
      /"result":"One\.".+"key":"suppressed".+"summary":"SKU-7 is suppressed\."/,
    );
    expect(await open()).toEqual([]);
  });
});
