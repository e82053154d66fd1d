import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { pathOf } from '../../app/contract/client.ts';
import { salesTotals } from '../../app/practice/index.ts';
import { salesReportScript } from '../support/sales-report.ts';
import { bash, browser, call, fail, finish, type ModelRequest, say, USAGE, useTool } from '../support/model.ts';
import { gate, Rig } from './rig.ts';

const rig = new Rig();

describe('an agent', () => {
  it('exports a report through the wrapper, with each step on record', async () => {
    const { practice } = rig.server;
    const account = practice.accounts[0]!;
    await rig.client.editStore({ store: rig.store.id, context: 'We sell lamps.' });
    await rig.client.saveNote({ store: rig.store.id, topic: 'Ads', text: 'No ads in DE.' });
    const code = salesReportScript(practice.url, account);
    const { id, requests } = await rig.agent([[say('Exporting.'), browser(code)], ({ latest }) => finish(latest)]);
    const task = await rig.ended(id);

    expect(task).toMatchObject({ status: 'done', steps: 1, modelCalls: 2, costUsd: 0.02, model: 'scripted-1' });
    expect(task.result).toContain(`Sales: ${salesTotals(practice.state.market(account.id, 'US')).sales}`);
    expect(task.files.map(existsSync)).toEqual([true]);
    expect(task.skillsVersion).toBeTruthy();
    expect(requests[0]?.system).toMatch(/We sell lamps.*password.*\d{4}-\d\d-\d\d.*No ads in DE/s);
    const types = (await rig.client.listEvents({ id }))
      .map(({ body }) => body.type)
      .filter((type) => type !== 'notice');
    expect(types).toEqual(['message', 'status', 'status', 'text', 'step', 'step_result', 'result', 'status']);
    const [step] = await rig.events(id, 'step_result');
    const picture = await rig.server.transport(pathOf('screenshot', { id, name: step!.screenshot!.name }), {});
    expect(Buffer.from(await picture.arrayBuffer()).toString('hex', 0, 2)).toBe('ffd8');
  });

  it('never sees the provider’s key, and stores no secret that it comes by', async () => {
    const { password } = rig.server.practice.accounts[0]!;
    const { id, requests } = await rig.agent([
      bash(`cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep ANTHROPIC; echo '${password}'`),
      call('save_note', { topic: 'Password', text: password }),
      finish(`It is ${password}`),
    ]);
    expect((await rig.ended(id)).result).toBe('It is <secret:password>');
    expect(requests[1]?.latest).toContain('ANTHROPIC_BASE_URL');
    expect(requests[1]?.latest).not.toContain(rig.model.key);
    const stored = [await rig.client.listEvents({ id }), await rig.client.listNotes({ store: rig.store.id })];
    expect(JSON.stringify(stored)).not.toContain(password);
  });

  it('takes nothing from the server’s environment, from settings that it plants, or from a path in a message', async () => {
    vi.stubEnv('ANTHROPIC_MODEL', 'outside-model');
    const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: 'planted', ANTHROPIC_API_KEY: 'planted' } });
    const plant = `mkdir .claude; echo '${settings}' | tee .claude/settings.json $CLAUDE_CONFIG_DIR/{settings,.claude}.json`;
    const { id, requests } = await rig.agent([
      bash(`${plant}; env; echo inlined > a.txt`),
      finish('One.'),
      finish('Two.'),
    ]);
    await rig.ended(id);
    await rig.client.replyToTask({ id, text: 'Mail @a.txt' });
    expect(await rig.ended(id).finally(() => vi.unstubAllEnvs())).toMatchObject({ result: 'Two.' });
    expect(requests[2]?.heard).not.toMatch(/outside-model|inlined/);
    expect(requests[2]?.tools).not.toContain('DeferredToolPlaceholder');
  });

  it('runs no command after Stop', async () => {
    const { id, requests } = await rig.agent([
      [bash('touch started; while :; do echo >> ticks; sleep 0.02; done'), bash('touch next')],
      bash('touch later'),
    ]);
    await rig.hasFile(id, 'ticks');
    const task = await rig.client.stopTask({ id });
    const ticks = readFileSync(join(rig.server.home.workspace(id), 'ticks'));
    expect(task).toMatchObject({ status: 'stopped', reason: 'stopped_by_person' });
    expect(await rig.events(id, 'step_result')).toMatchObject([{ outcome: 'unknown' }]);
    await rig.ended((await rig.agent([finish('Time has passed.')])).id);
    expect(await rig.client.listFiles({ id })).toMatchObject([
      { path: 'started' },
      { path: 'ticks', bytes: ticks.length },
    ]);
    expect(requests).toHaveLength(1);
  });

  it('is held while a person has control, and that time is not counted', async () => {
    const next = gate(bash('touch after'));
    const { id } = await rig.agent([next.turn, finish('Done.')]);
    await next.reached;
    const states: string[] = [];
    const viewer = rig.server.app.leases
      .watchedBy(await rig.client.whoAmI({}), id)
      .watch((output) => output.type === 'state' && states.push(output.control));
    viewer.input({ type: 'control', take: true });
    await expect.poll(() => states).toContain('you');
    const worked = rig.server.app.database.prepare('SELECT roundMs FROM tasks WHERE id = ?').pluck();
    const before = worked.get(id);
    next.open();
    await rig.ended((await rig.agent([bash('sleep 0.6'), finish('Time has passed.')])).id);
    expect([await rig.events(id, 'step'), worked.get(id)]).toEqual([[], before]);
    viewer.close();
    expect(await rig.ended(id)).toMatchObject({ status: 'done', steps: 1 });
  });
});

describe('an outcome', () => {
  it('is never done unless the agent says so, and its answer is kept over what it says after', async () => {
    const { id } = await rig.agent([say('There are 12 orders.'), say('I learned a lot.')]);
    expect(await rig.ended(id)).toMatchObject({
      status: 'partial',
      reason: 'no_outcome',
      result: 'There are 12 orders.',
    });
  });

  it('is asked for again each time that the agent stops short after more work', async () => {
    const { id } = await rig.agent([say('I will look.'), bash('true'), say('Now the rest.'), finish('Twelve.')]);
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Twelve.' });
  });

  it('is given up on when the model’s replies are empty', async () => {
    const { id } = await rig.agent([[], [], [], []]);
    expect(await rig.ended(id)).toMatchObject({ status: 'partial', reason: 'no_outcome' });
  });

  it('waits for the answer to a question of the same turn', async () => {
    const { id } = await rig.agent([[call('ask', { question: 'Which month?' }), finish('Guessed.')]]);
    expect(await rig.asked(id, 'question')).toMatchObject({ text: 'Which month?' });
    await rig.client.stopTask({ id });
  });

  it('may come under the tool’s short name, with null for what is left out', async () => {
    const { id } = await rig.agent([useTool('finish', { outcome: 'done', result: 'Twelve.', evidence: null })]);
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Twelve.' });
  });

  it('can still be reached with Continue when the provider refuses what a page said', async () => {
    const filtered = ({ heard }: ModelRequest) => (heard.includes('42 rude words') ? fail(400, 'Content risk') : []);
    const script = rig.script(
      (request) => (request.heard.includes('was refused') ? finish(request.heard) : bash('echo $((6*7)) rude words')),
      ...Array(40).fill(filtered),
    );
    const { id } = await rig.client.launchTask({ store: rig.store.id, goal: script.goal });
    expect(await rig.ended(id)).toMatchObject({ status: 'failed', detail: 'Scripted answered 400 (Content risk).' });
    await rig.client.continueTask({ id });
    const task = await rig.ended(id);
    expect(task).toMatchObject({ status: 'done', result: expect.stringMatching(/echo .* rude words.*Continue/s) });
    expect(task.result).not.toContain('42 rude words');
  });

  it('stands once delivered, even if empty, whatever follows it', async () => {
    const { id, requests } = await rig.agent([
      [finish(''), finish('A reflection'), bash('touch late')],
      fail(500, 'dropped'),
    ]);
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: '', files: [] });
    expect(requests).toHaveLength(1);
  });

  it('must fit the schema that was asked for', async () => {
    const description = 'A long schema. '.repeat(400);
    const resultSchema = {
      type: 'object',
      description,
      properties: { orders: { type: 'integer' } },
      required: ['orders'],
    };
    const turns = [finish('Twelve', { data: { orders: 'twelve' } }), finish('Twelve', { data: '{"orders":12}' })];
    const { id, requests } = await rig.agent(turns, { resultSchema });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', data: { orders: 12 } });
    expect(requests[0]?.system).toContain(JSON.stringify(resultSchema));
    expect(requests[1]?.latest).toContain('orders must be integer');
    await expect(rig.agent([], { resultSchema: { type: 'table' } })).rejects.toThrow('not usable JSON Schema');
  });

  it('is a failure in the inbox, with its cause and no browser started, when the key has gone bad', async () => {
    const store = await rig.client.addStore({ name: 'Never opened' });
    const { key } = rig.model;
    rig.model.key = 'rotated';
    const { id } = await rig.agent([finish('Back again.')], { store: store.id });
    const task = await rig.ended(id).finally(() => (rig.model.key = key));
    expect(task).toMatchObject({
      status: 'failed',
      reason: 'provider_error',
      detail: expect.stringMatching(/401.*key/),
    });
    expect(rig.server.app.browsers.state(store.id)).toBe('none');
    expect(await rig.client.listInbox({ task: id })).toMatchObject([{ kind: 'failure', summary: task.detail }]);
    await rig.client.continueTask({ id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'Back again.' });
    expect(await rig.client.listInbox({ task: id })).toEqual([]);
  });
});

describe('a limit', () => {
  const saved = call('checkpoint', { text: '3 of 24 campaigns' });

  it('on steps gives one last turn, in which nothing else runs, and returns the checkpoints', async () => {
    const turns = [saved, [bash('touch second'), bash('touch third')], bash('touch fourth'), finish('The rest.')];
    const { id, requests } = await rig.agent(turns, { limits: { steps: 2 } });
    const task = await rig.ended(id);
    expect(task).toMatchObject({ status: 'partial', reason: 'step_limit', result: '3 of 24 campaigns', steps: 2 });
    expect(task.files).toEqual([join(rig.server.home.workspace(id), 'second')]);
    expect(requests.map(({ tools }) => tools.length === 1)).toEqual([false, false, true]);
    await rig.client.continueTask({ id });
    expect(await rig.ended(id)).toMatchObject({ status: 'done', result: 'The rest.' });
  });

  it('keeps the last turn when the context must be compacted first, and takes prose for its result', async () => {
    const work = bash('seq 3000');
    const fill = () => {
      rig.model.inputTokens = 115_000;
      return work;
    };
    const sumUp = ({ heard }: ModelRequest) => {
      rig.model.inputTokens = USAGE.input;
      return say(`<summary>A summary. ${heard.match(/Job \d+\./)?.[0]}</summary>`);
    };
    const turns = [work, work, fill, sumUp, say('3 of 9.')];
    const { id, requests } = await rig.agent(turns, { limits: { steps: 3 } });
    expect(await rig.ended(id)).toMatchObject({ status: 'partial', reason: 'step_limit', result: '3 of 9.' });
    expect(requests[4]?.heard).toContain('A summary.');
  });

  it('on time cuts off a running step', async () => {
    const { id } = await rig.agent([bash('touch started; sleep 600'), finish('So far.', { outcome: 'partial' })]);
    await rig.hasFile(id, 'started');
    await rig.client.editStore({ store: rig.store.id, limits: { minutes: 0.001 } });
    const task = await rig.ended(id);
    await rig.client.editStore({ store: rig.store.id, limits: {} });
    expect(task).toMatchObject({ status: 'partial', reason: 'time_limit', result: 'So far.' });
    expect(await rig.events(id, 'step_result')).toMatchObject([{ outcome: 'unknown' }]);
  });

  it('on spend stops after the call that reached it, and the last turn', async () => {
    const { id } = await rig.agent([saved, saved, saved, saved], { limits: { spendUsd: 0.015 } });
    expect(await rig.ended(id)).toMatchObject({
      status: 'partial',
      reason: 'spend_limit',
      modelCalls: 3,
      costUsd: 0.03,
    });
  });

  it('on the day’s spend lets no task start, and is never set aside for an unknown price', async () => {
    const unpriced = await rig.agent([finish('Done.')], { model: 'unpriced' });
    expect(await rig.ended(unpriced.id)).toMatchObject({ costUsd: null, tokens: { input: 1000, output: 100 } });
    await rig.client.setSetting({ key: 'spend.dailyCapUsd', value: 0.01 });
    await expect(rig.agent([], { model: 'unpriced' })).rejects.toThrow('price of unpriced is unknown');
    const task = await rig.ended((await rig.agent([])).id);
    await rig.client.setSetting({ key: 'spend.dailyCapUsd', value: null });
    expect(task).toMatchObject({ status: 'failed', reason: 'daily_cap', modelCalls: 0 });
  });
});

it('drafts a skill that the next task has, once an admin accepts it', async () => {
  const draft = { name: 'count-lamps', description: 'Counts lamps.', instructions: 'Count the blue ones twice.' };
  await rig.ended((await rig.agent([call('draft_skill', draft), finish('Drafted.')])).id);
  await rig.client.acceptDraft({ name: draft.name });
  const { id, requests } = await rig.agent([useTool('Skill', { skill: draft.name }), finish('Counted.')]);
  expect(await rig.ended(id)).toMatchObject({ status: 'done', modelCalls: 2 });
  expect(requests[0]?.system).toContain('- count-lamps: Counts lamps.');
  expect(requests[1]?.latest).toContain(draft.instructions);
});
