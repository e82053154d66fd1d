import { afterAll, beforeAll, expect, it } from 'vitest';
import { startTestServer, type TestServer } from '../support/server.ts';
import { Repository, skill } from '../support/skill-source.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ settings: { 'skills.sync': true } });
});
afterAll(() => server.close());

const skills = (...args: string[]) => server.cli(['skills', ...args]);
const listed = async () => JSON.parse((await skills('list', '--json')).stdout);

it('syncs, refuses, pins and rolls back from the command line', async () => {
  const source = Repository.create();
  await server.client.setSetting({ key: 'skills.source', value: source.dir });
  source.release(skill('orders', 'too new'), '2090-01-01T00:00:00Z');
  expect(await skills('sync', '--json')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('need shopmux ^1.0.0'),
  });

  const commit = source.release(
    { 'skills_v2/requires.json': '{ "shopmux": "*", "engine": "*" }' },
    '2090-01-02T00:00:00Z',
  );
  expect((await skills('sync')).stdout).toContain(`Updated to ${commit.slice(0, 10)}`);
  expect(await listed()).toEqual([{ name: 'orders', description: 'Says too new', source: 'synced' }]);
  expect(JSON.parse((await skills('pin', '--json')).stdout).pinned).toBe(commit);
  await server.client.unpinSkills({});
  expect((await skills('rollback')).stdout).toMatch(/In use: +bundled/);
  expect(await listed()).toContainEqual(expect.objectContaining({ name: 'browser-harness', source: 'bundled' }));
});

it('looks for newer skills when a routine starts, with no agent', async () => {
  await server.client.setSetting({ key: 'skills.source', value: '/no/such/repository' });
  const { id: store } = await server.client.addStore({ name: 'Noon', accounts: ['noon-ae'] });
  await server.client.launchTask({ store, goal: 'Check', routine: 'amazon-daily-check' });
  await expect.poll(() => server.app.skills.status().lastCheck?.outcome, { timeout: 30_000 }).toBe('failed');
});

it('shows a draft to admins only, and prints it whole before accepting it', async () => {
  const { client } = await server.member('Ann', []);
  const references = [{ name: 'codes', text: 'The codes.' }];
  server.app.skills.drafts.add(
    { name: 'refunds', description: 'Refunds', instructions: 'Open it.', references },
    'task',
  );
  expect(JSON.stringify([await client.listSkills({}), await client.listLibrary({})])).not.toContain('"draft"');
  await expect(client.readLibraryFile({ path: 'drafts/refunds/SKILL.md' })).rejects.toMatchObject({
    code: 'not_found',
  });
  await expect(client.acceptDraft({ name: 'refunds' })).rejects.toMatchObject({ code: 'forbidden' });

  expect((await skills('accept', 'refunds')).stderr).toMatch(/Open it\..*The codes\./s);
  expect(await client.listSkills({})).toContainEqual({ name: 'refunds', description: 'Refunds', source: 'user' });
});

it('keeps a store’s notes from a member of another store', async () => {
  const [mine, theirs] = [
    await server.client.addStore({ name: 'Mine' }),
    await server.client.addStore({ name: 'Theirs' }),
  ];
  const { client } = await server.member('Bo', [mine.id]);
  const note = { topic: 'Ads', text: 'None.' };
  await server.client.saveNote({ store: theirs.id, ...note });
  const store = theirs.id;
  const tries = [
    client.listNotes({ store }),
    client.getNoteHistory({ store, topic: 'Ads' }),
    client.saveNote({ store, ...note }),
  ];
  expect(await Promise.allSettled(tries)).toMatchObject(tries.map(() => ({ reason: { code: 'not_found' } })));
  await client.saveNote({ store: mine.slug, ...note });
  expect(await client.getNoteHistory({ store: mine.id, topic: 'Ads' })).toMatchObject([{ by: 'Bo' }]);
});
