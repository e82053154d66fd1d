import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Retention } from '../../app/upkeep/retention.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

it('drops an ended task’s screenshots after 30 days and its steps after 180, and keeps its result and files', async () => {
  const { id: store } = await server.client.addStore({ name: 'Old' });
  const script = `goto_url("${server.practice.url}")\nopen("kept.txt", "w").write("mine")\nprint("the result")`;
  const { id } = await server.client.launchTask({ store, goal: 'Long ago', script });
  await server.app.tasks.ended(id);
  const before = await server.client.getTask({ id });
  const retention = new Retention(server.app);
  const after = async (days: number) => {
    await retention.sweep(Date.now() + days * 86_400_000);
    const events = (await server.client.listEvents({ id })).map(({ body }) => body);
    return {
      pictured: [
        existsSync(server.home.task(id, 'screenshots')),
        events.some((each) => 'screenshot' in each && each.screenshot),
      ],
      types: [...new Set(events.map(({ type }) => type))].sort(),
    };
  };

  const types = ['message', 'result', 'status', 'step', 'step_result'];
  expect(await after(29)).toEqual({ pictured: [true, true], types });
  expect(await after(31)).toEqual({ pictured: [false, false], types });
  expect((await after(181)).types).toEqual(['message', 'notice', 'result', 'status']);
  expect(await server.client.getTask({ id })).toEqual(before);
  expect([before.result?.trim(), readFileSync(before.files[0]!, 'utf8')]).toEqual(['the result', 'mine']);
});

it('leaves no folder of an old task that made no file, and still shows the task', async () => {
  const { id } = await server.client.launchTask({ store: 'Old', goal: 'Nothing made', script: 'print(1)' });
  await server.app.tasks.ended(id);
  await new Retention(server.app).sweep(Date.now() + 181 * 86_400_000);
  expect(existsSync(server.home.task(id))).toBe(false);
  expect(await server.client.getTask({ id })).toMatchObject({ status: 'done', files: [] });
});
