import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;

beforeAll(async () => {
  server = await startTestServer();
  await server.client.addStore({ name: 'North' });
  await server.client.drain({ seconds: 0 });
  writeFileSync(server.home.path('job.py'), 'print(1)');
});
afterAll(() => server.close());

it('loads no schema for the everyday commands', async () => {
  const run = ['run', 'north', '--script', server.home.path('job.py')];
  for (const args of [['status'], ['store', 'list'], ['task', 'list'], ['inbox', 'list'], run]) {
    const { status, stderr } = await server.cli(args, { env: { NODE_DEBUG: 'esm' } });
    expect([args, status, stderr.includes('/commander/'), stderr.includes('/zod/')]).toEqual([args, 0, true, false]);
  }
});

it('reaches a server that lists no routes, as an older one does', async () => {
  const path = server.home.run('server.json');
  const record = readFileSync(path, 'utf8');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(record), routes: undefined }));
  const { stdout } = await server.cli(['store', 'list']);
  writeFileSync(path, record);
  expect(stdout).toContain('North');
});

it('attaches a file whole, and names the thresholds when one is misspelt', async () => {
  const job = server.home.path('job.py');
  const { id } = JSON.parse((await server.cli(['run', 'north', '--script', job, '--attach', job, '--json'])).stdout);
  expect(await server.client.listFiles({ id })).toMatchObject([{ bytes: 8, attached: true }]);
  expect((await server.cli(['store', 'edit', 'north', '--threshold', 'acos=1'])).stderr).toContain('targetAcos');
});

it('says what is wrong with a file that it is to read or write, and overwrites none', async () => {
  const [taken, missing] = [server.home.path('job.py'), server.home.path('stores.csv')];
  expect((await server.cli(['changes', 'ledger', '--csv', taken])).stderr).toContain('exists already');
  expect(readFileSync(taken, 'utf8')).toBe('print(1)');
  expect((await server.cli(['store', 'import', missing])).stderr).toContain('is not a file');
});
