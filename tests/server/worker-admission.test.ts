import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { Home } from '../../app/storage/home.ts';
import { backUp, restore } from '../../app/upkeep/backup.ts';
import { readDatabase } from '../../app/upkeep/data.ts';
import { ownVersion } from '../../app/workers/version.ts';
import { writeFolderFile } from '../../app/workers/folder-files.ts';
import { LINK_PATH, UPGRADE, VERSION_HEADER } from '../../app/workers/protocol.ts';
import { translator } from '../../app/workers/server/paths.ts';
import { WorkerRecords } from '../../app/workers/server/records.ts';
import { temporaryFolder } from '../support/server.ts';
import { Rig } from '../tasks/rig.ts';

const rig = new Rig();

function refusalOf(token: string, version: string): Promise<any> {
  const headers = {
    connection: 'Upgrade',
    upgrade: UPGRADE,
    authorization: `Bearer ${token}`,
    [VERSION_HEADER]: version,
  };
  return new Promise((resolve) =>
    request(rig.server.url + LINK_PATH, { headers }, (answer) => resolve(json(answer))).end(),
  ).then((body: any) => body.error.message);
}

it('refuses a worker with a wrong token, another version, or no Temporal, and says what to do', async () => {
  const { token } = await rig.client.addWorker({ name: 'North' });
  await expect(rig.client.addWorker({ name: 'north' })).rejects.toThrow('already called');
  expect(await refusalOf(rig.server.app.auth.ownerToken, ownVersion())).toContain('does not know this worker’s token');
  expect(await refusalOf(token, '0.1.0')).toMatch(/this worker is 0\.1\.0\. Run `shopmux upgrade`/);
  expect(await refusalOf(token, ownVersion())).toContain('config set workers.temporal');
  expect((await rig.server.transportFor(token)('/api/stores', {})).status).toBe(401);
  await expect(rig.client.moveStore({ store: rig.store.id, worker: 'North' })).rejects.toThrow('not connected');
  expect(await rig.client.listWorkers({})).toMatchObject([{ name: 'North', status: 'away', stores: [] }]);
});

it('takes no revoked worker back after a restore, here or on another computer', async () => {
  const { server, client } = rig;
  const folder = temporaryFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, elsewhere] = [join(folder, 'backup'), new Home(join(folder, 'elsewhere'))];
  const steps = { askPassphrase: async () => '', stopServer: async () => {} };
  const [kept, revoked] = [await client.addWorker({ name: 'Kept' }), await client.addWorker({ name: 'Revoked' })];
  const [stays, returns] = [await client.addStore({ name: 'Stays' }), await client.addStore({ name: 'Returns' })];
  const records = new WorkerRecords(server.app.database);
  records.place(stays.id, records.resolve('Kept').id);
  records.place(returns.id, records.resolve('Revoked').id);
  await backUp(server.home, file);
  await client.removeWorker({ worker: 'Revoked' });
  const later = await client.addWorker({ name: 'Later' });

  await server.restart(async () => expect((await restore(server.home, file, steps)).returned).toEqual(['Returns']));
  const here = new WorkerRecords(server.app.database);
  expect([kept, revoked, later].map(({ token }) => here.withToken(token)?.name)).toEqual(['Kept', undefined, 'Later']);
  expect([stays, returns].map(({ id }) => here.ofStore(id)?.name)).toEqual(['Kept', undefined]);
  expect(await rig.client.getStore({ store: returns.id })).toMatchObject({ paused: true });

  expect((await restore(elsewhere, file, steps)).lockedOutWorkers).toEqual(expect.arrayContaining(['Kept', 'Revoked']));
  readDatabase(elsewhere.root, (database) => {
    const there = new WorkerRecords(database);
    expect([kept, revoked].map(({ token }) => there.withToken(token))).toEqual([undefined, undefined]);
    expect(there.withToken(there.add('Kept').token)).toEqual(there.ofStore(stays.id));
    expect(() => there.add('Kept')).toThrow('already called');
  });
});

it('sends no token to another computer without TLS', async () => {
  const { status, stderr } = await rig.server.cli(['worker', 'run', '--server', 'http://office.invalid:7717']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('only over HTTPS')]);
});

it('writes a file from another computer only whole, and only inside its folder', async () => {
  const [root, outside] = ['root', 'outside'].map((name) => rig.server.home.path(name)) as [string, string];
  for (const folder of [root, outside]) mkdirSync(folder);
  symlinkSync(outside, join(root, 'link'));
  const write = (path: string, bytes = 2) =>
    writeFolderFile(rig.server.home, root, path, Readable.from([Buffer.from('hi')]), { bytes });
  for (const path of ['../outside/a', `${outside}/a`, 'link/a', 'link/b/a'])
    await expect(write(path)).rejects.toThrow();
  await expect(write('short', 3)).rejects.toThrow('cut short');
  await write('b/a');
  expect([readdirSync(root), readdirSync(outside)]).toEqual([['b', 'link'], []]);
});

it('leaves nothing of a file that was arriving when the server died', async () => {
  const { home } = rig.server;
  const [root, content] = [home.path('arriving'), new Readable({ read() {} })];
  const written = writeFolderFile(home, root, 'a', content, { bytes: 9 });
  content.push('half');
  const drafts = () => readdirSync(home.root, { recursive: true }).filter((path) => String(path).endsWith('.tmp'));
  await expect.poll(drafts).toHaveLength(1);
  await rig.server.restart();
  expect([drafts(), readdirSync(root)]).toEqual([[], []]);
  content.push(null);
  await expect(written).rejects.toThrow('cut short');
});

it('translates a folder’s path once, in text and in JSON', () => {
  const translate = translator([['/a "b"/w', '/x/a "b"/w']]);
  expect(translate('/a "b"/w/f')).toBe('/x/a "b"/w/f');
  expect(JSON.parse(translate(JSON.stringify(['/a "b"/w/f'])))).toEqual(['/x/a "b"/w/f']);
});
