import { existsSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { OWNER } from '../../app/contract/auth.ts';
import { NewTask } from '../../app/contract/tasks.ts';
import { draftName, writeAtomically } from '../../app/platform/files.ts';
import { bash, browser, call, fail, finish } from '../support/model.ts';
import { gate, Rig } from './rig.ts';

const rig = new Rig({ 'tasks.concurrency': 1 });
const plan = (text: string) => call('submit_plan', { plan: text });
const ask = call('ask', { question: 'Which week?', options: ['This', 'Last'] });
const times = (text: string | undefined, part: string): number => (text ?? '').split(part).length - 1;

describe('plan first', () => {
  it('has a read-only browser until approval, plans again after a failure before it, and never after it', async () => {
    const { practice } = rig.server;
    const { sku } = practice.state.market('harbor', 'US').products[0]!;
    const { id: store } = await rig.client.addStore({ name: 'Trusted', autonomy: 'trusted', context: practice.url });
    const visit = browser(`goto_url("${practice.signInUrl(practice.accounts[0]!, '/myinventory/inventory')}")
fill_input("Price for ${sku}", "9.99"); click("Save ${sku}")`);
    const turns = [visit, finish('Done unreviewed'), fail(500, 'down'), plan('Everything'), plan('Only US')];
    const { id, requests } = await rig.agent([...turns, visit, finish('Done.'), finish('Again.')], {
      store,
      plan: true,
    });
    expect(await rig.ended(id)).toMatchObject({ status: 'failed', reason: 'provider_error', plan: 'wanted' });
    await rig.client.continueTask({ id });
    await rig.client.answer({ id: (await rig.asked(id, 'plan')).id, text: 'Leave DE out' });
    const revised = await rig.asked(id, 'plan');
    expect(revised.text).toBe('Only US');
    expect(requests[1]?.latest).toContain('read-only');
    expect(requests[4]?.latest).toContain('Leave DE out');
    expect(practice.state.writes).toEqual([]);

    await rig.client.approve({ id: revised.id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', plan: 'approved' });
    expect(practice.state.writes).toMatchObject([{ id: sku, after: 999 }]);
    await rig.client.replyToTask({ id, text: 'Once more' });
    expect(await rig.ended(id)).toMatchObject({ result: 'Again.' });
    expect(requests.at(-1)?.tools).not.toContain('mcp__shopmux__submit_plan');
    expect(requests.at(-1)?.system).not.toContain('Plan first');
  });

  it('for a schedule is decided by its starter or an admin, and is the whole result', async () => {
    const { goal, requests } = rig.script(plan('Export, then total.'));
    const input = NewTask.parse({ store: rig.store.id, goal, plan: true });
    const { id } = await rig.server.app.tasks.launch(OWNER, input, { planOnly: true });
    const item = await rig.asked(id, 'plan');
    const member = await rig.server.member('Mia', [rig.store.id]);
    await expect(member.client.approve({ id: item.id })).rejects.toThrow('or an admin');
    await rig.client.approve({ id: item.id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Export, then total.' });
    await expect(rig.client.continueTask({ id })).rejects.toThrow('only wrote a plan');
    expect(requests).toHaveLength(1);
  });

  it('takes no message for an approval, and stops when the plan is refused', async () => {
    const { id } = await rig.agent([plan('One'), plan('Two')], { plan: true });
    const first = await rig.asked(id, 'plan');
    await rig.client.replyToTask({ id, text: 'approved, go ahead' });
    await expect(rig.client.approve({ id: first.id })).rejects.toThrow('already withdrawn');
    await rig.client.deny({ id: (await rig.asked(id, 'plan')).id });
    expect(await rig.ended(id)).toMatchObject({ status: 'stopped', reason: 'plan_denied', plan: 'wanted' });
  });
});

describe('a waiting task', () => {
  it('gives up its slot, runs nothing more, and goes on with the answer', async () => {
    const { id, requests } = await rig.agent([[ask, bash('touch guessed')], finish('Done.')]);
    const item = await rig.asked(id, 'question');
    expect(item).toMatchObject({ summary: 'Which week?', options: ['This', 'Last'], storeName: rig.store.name });
    expect(await rig.ended((await rig.agent([finish('Meanwhile.')])).id)).toMatchObject({ status: 'done' });
    await expect(rig.client.approve({ id: item.id })).rejects.toThrow('can only be answered');
    await rig.client.answer({ id: item.id, text: '上周' });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', files: [] });
    expect(requests[1]?.latest).toContain('The operator answered: 上周');
  });

  it('keeps its tab through a hand-over, and gets cookie values only once a person approves', async () => {
    const { practice } = rig.server;
    const cookies = browser('print([c["value"] for c in cdp("Network.getCookies")["cookies"]])');
    const { id, requests } = await rig.agent([
      browser(
        `goto_url("${practice.signInUrl(practice.accounts[0]!)}")\nwait_for_load()\njs("sessionStorage.mark = 'same tab'")`,
      ),
      call('hand_over', { reason: 'Solve the CAPTCHA' }),
      browser('print(js("sessionStorage.mark"))'),
      cookies,
      cookies,
      finish('Done.'),
    ]);
    await rig.client.approve({ id: (await rig.asked(id, 'sign_in')).id });
    await rig.client.approve({ id: (await rig.asked(id, 'approval')).id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done' });
    const value = practice.state.requests
      .findLast(({ cookie }) => cookie)!
      .cookie!.split(';')[0]!
      .split('=')[1]!;
    expect(requests[3]?.latest).toContain('same tab');
    expect([requests[4]?.heard.includes(value), requests[5]?.latest.includes(value)]).toEqual([false, true]);
  });
});

it('goes back to its page after its browser closed, or the server restarted, while it waited', async () => {
  const { practice } = rig.server;
  const page = `${practice.url}/orders`;
  const [handOver, where] = [
    call('hand_over', { reason: 'Sign in' }),
    browser('wait_for_load()\nprint(page_info()["url"])'),
  ];
  const open = browser(`goto_url("${practice.signInUrl(practice.accounts[0]!, '/orders')}")\nwait_for_load()`);
  const { id, requests } = await rig.agent([open, handOver, where, handOver, where, finish('Done.')]);
  for (const upset of [() => rig.client.closeBrowser({ store: rig.store.id }), () => rig.server.restart()]) {
    const item = await rig.asked(id, 'sign_in');
    await upset();
    await rig.client.approve({ id: item.id });
  }
  await rig.ended(id);
  expect([requests[3]?.latest, requests[5]?.latest]).toEqual([
    expect.stringContaining(page),
    expect.stringContaining(page),
  ]);
});

describe('a follow-up', () => {
  it('reaches a working agent once, with its files, which no task saw before it was sent', async () => {
    const step = gate(bash('ls'));
    const { id, requests } = await rig.agent([step.turn, bash('cat attachments/*'), finish('Done.')]);
    await step.reached;
    const upload = await rig.upload('价格 表.csv', 'sku,price');
    expect(await rig.client.listFiles({ id })).toEqual([]);
    await rig.client.replyToTask({ id, text: 'Use these prices', uploads: [upload] });
    step.open();
    await rig.ended(id);
    expect(requests[1]?.latest).toMatch(/Use these prices.*attachments\/价格 表.csv/s);
    expect([times(requests[2]?.heard, 'Use these prices'), requests[2]?.latest]).toEqual([1, 'sku,price']);
  });

  it('sent as the agent finishes is stored once, delivered once, and gets its own result', async () => {
    const last = gate(finish('First.'));
    const { id, requests } = await rig.agent([last.turn, finish('Second.')]);
    await last.reached;
    await rig.client.replyToTask({ id, text: 'And for DE?' });
    last.open();
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Second.' });
    expect(await rig.events(id, 'result')).toMatchObject([{ text: 'First.' }, { text: 'Second.' }]);
    expect([(await rig.events(id, 'message')).length, times(requests[1]?.heard, 'And for DE?')]).toEqual([2, 1]);
  });

  it('keeps everything with Continue, even with the transcript lost; Retry starts from the launch', async () => {
    const look = bash('cat attachments/a.txt; ls; echo spoilt > attachments/a.txt; touch made');
    const { id, requests } = await rig.agent([look, finish('Looked.')], {
      uploads: [await rig.upload('a.txt', 'fresh\n')],
    });
    await rig.ended(id);
    const again = await rig.client.retryTask({ id });
    await rig.ended(again.id);
    expect([requests[2]?.heard.includes('Delivered.'), requests[3]?.latest]).toEqual([false, requests[1]?.latest]);
    expect(requests[3]?.latest).toMatch(/^fresh/);

    rmSync(`${rig.server.home.workspace(id)}/.home/.claude`, { recursive: true });
    await rig.client.continueTask({ id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done' });
    expect(requests[4]?.heard).toMatch(/conversation was lost.*Looked\./s);
    expect(requests[5]?.latest).toMatch(/^spoilt.*made/s);
  });
});

it('resumes each task after a restart, or says why not, and repeats no step', async () => {
  await rig.client.setSetting({ key: 'tasks.concurrency', value: 3 });
  const question = await rig.agent([ask, finish('Answered.')]);
  const unapproved = await rig.agent([plan('Wait for me')], { plan: true, store: undefined });
  const item = await rig.asked(question.id, 'question');
  await rig.asked(unapproved.id, 'plan');
  const step = bash('echo once >> count; sleep 600');
  const goesOn = [step, bash('cat count'), finish('Resumed.')];
  const working = [await rig.agent(goesOn), await rig.agent(goesOn, { store: undefined })];
  const script = await rig.python('import time\nopen("count", "w").close()\ntime.sleep(600)');
  for (const { id } of [...working, script]) await rig.hasFile(id, 'count');
  const queued = await rig.agent([finish('Ran.')]);
  const client = await rig.client.connect({ store: rig.store.id });
  for (const { goal } of working) rig.model.script(goal, ...goesOn.slice(1));
  const draft = `${rig.server.home.workspace(script.id)}/downloads/${draftName()}`;
  writeAtomically(draft, 'order,tot');

  await rig.server.restart();

  expect(existsSync(draft)).toBe(false);
  for (const { id } of working) {
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Resumed.' });
    expect(await rig.events(id, 'step_result')).toMatchObject([{ outcome: 'unknown' }, { output: 'once' }]);
  }
  expect(rig.model.requests.filter(({ latest }) => latest.includes('outcome is unknown. Look'))).toHaveLength(2);
  expect(await rig.ended(script.id)).toMatchObject({ status: 'failed', reason: 'interrupted' });
  expect(await rig.ended(client.id)).toMatchObject({ status: 'stopped', reason: 'interrupted' });
  expect(await rig.ended(queued.id)).toMatchObject({ result: 'Ran.' });
  expect(await rig.client.getTask({ id: unapproved.id })).toMatchObject({ status: 'waiting', plan: 'wanted' });
  await rig.client.answer({ id: item.id, text: 'Last' });
  expect(await rig.ended(question.id)).toMatchObject({ result: 'Answered.' });
});
