import { execFile, spawn } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../app/cli/connection.ts';
import type { Client } from '../../app/contract/client.ts';
import type { Store } from '../../app/contract/stores.ts';
import { WRAPPER_FORMAT } from '../../app/engine/wrapper.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { descendantsOf, isAlive } from '../../app/platform/processes.ts';
import { ACCOUNTS, type Practice, startPractice } from '../../app/practice/index.ts';
import { Home } from '../../app/storage/home.ts';
import { readDatabase } from '../../app/upkeep/data.ts';
import { lockHolder } from '../../app/upkeep/home-lock.ts';
import { runCli, temporaryFolder } from '../support/server.ts';
import { json } from './commands.ts';

// The installed copy is a clone that borrows this one's packages. Its releases keep the lockfile, so none is compiled.

const folder = temporaryFolder();
const [origin, root] = [join(folder, 'origin'), join(folder, '张 三', 'shopmux')];
const home = new Home(join(folder, '张 三', '.shopmux'));
const gitConfig = join(folder, 'gitconfig');
const copy = { root, env: { GIT_CONFIG_GLOBAL: gitConfig } };
const [account] = ACCOUNTS;
let practice: Practice;
let store: Store;

const run = (cwd: string, command: string, ...args: string[]) => promisify(execFile)(command, args, { cwd });
const git = (cwd: string, ...args: string[]) =>
  run(cwd, 'git', '-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args);
const client = async (): Promise<Client> => (await connect(home)).client;
const schemaVersion = () => readDatabase(home.root, (data) => Number(data.pragma('user_version', { simple: true })));

async function release(changes: Record<string, (text: string) => string>): Promise<void> {
  for (const [path, change] of Object.entries(changes)) {
    writeFileSync(join(origin, path), change(readFileSync(join(origin, path), { encoding: 'utf8', flag: 'a+' })));
  }
  await git(origin, 'add', '--all');
  await git(origin, 'commit', '--message', 'Release');
}

async function resultOf(id: string): Promise<string | null> {
  await expect.poll(async () => (await (await client()).getTask({ id })).endedAt, { timeout: 60_000 }).not.toBeNull();
  const { status, detail, result } = await (await client()).getTask({ id });
  return status === 'done' ? result : `${status}: ${detail}`;
}

const launch = async (script: string): Promise<string> =>
  (await (await client()).launchTask({ store: store.id, goal: 'Look', script })).id;
const whoIsAt = (url: string): string => `goto_url("${url}")\nprint(page_text("#practice-account"))`;

beforeAll(async () => {
  for (const name of [
    'app',
    'bin',
    'skills_v2',
    'knowledge',
    'package.json',
    'package-lock.json',
    'tsconfig.json',
    '.gitattributes',
    '.gitignore',
  ]) {
    cpSync(join(productRoot, name), join(origin, name), { recursive: true });
  }
  await git(origin, 'init');
  const build = 'tsc --noCheck && node .build/skills/record-build.js';
  await release({ 'package.json': (text) => text.replace(/"build": ".*"/, `"build": "${build}"`) });
  await git(folder, 'clone', origin, root);
  symlinkSync(join(productRoot, 'node_modules'), join(root, 'node_modules'));
  await run(root, 'npm', 'run', 'build');

  writeFileSync(gitConfig, '[core]\nautocrlf = true\n[safe]\nbareRepository = explicit\n');
  practice = await startPractice({ port: 0 });
  await json(home, ['start', '--port', '0'], copy);
  store = await (await client()).addStore({ name: '深圳A店' });
});
afterAll(async () => {
  await runCli(home, ['stop']);
  await practice.close();
  rmSync(folder, { recursive: true, force: true });
});

it('upgrades to a higher wrapper format and one more migration, with all data, no orphan, and tasks running', async () => {
  const before = await client();
  const signIn = await launch(whoIsAt(practice.signInUrl(account)));
  expect(await resultOf(signIn)).toContain(account.name);
  await before.setSecret({ store: store.id, name: 'password', value: 'kept secret', sites: ['shop.example'] });
  await before.setSetting({ key: 'tasks.concurrency', value: 1 });
  await before.setSetting({ key: 'upgrade.graceSeconds', value: 1 });
  const endless = await launch('print(page_info())\nimport time\ntime.sleep(600)');
  const queued = await launch(whoIsAt(`${practice.url}/home`));
  const [old, schema] = [await before.getStatus({}), schemaVersion()];

  await release({
    'package.json': (text) => text.replace(/"version": ".*"/, '"version": "0.99.0"'),
    'app/engine/wrapper.sh': (text) => text.replace(/(wrapper-format: )\d+/, `$1${WRAPPER_FORMAT + 1}`),
    'app/storage/migrations/998-more.sql': () => 'ALTER TABLE stores ADD COLUMN more TEXT;',
  });
  const idle = await before.addStore({ name: 'Idle' });
  const children = await descendantsOf(old.pid!);
  expect(await json(home, ['upgrade'], copy)).toMatchObject({ upgraded: true, version: '0.99.0' });

  const after = await client();
  expect(await after.getStatus({})).toMatchObject({
    url: old.url,
    version: '0.99.0',
    wrapperFormat: WRAPPER_FORMAT + 1,
  });
  expect(schemaVersion()).toBe(schema + 1);
  expect((await git(root, 'status', '--short', '--branch')).stdout).not.toContain('ahead');
  expect(readFileSync(idle.wrapper, 'utf8')).toContain(`# shopmux-wrapper-format: ${WRAPPER_FORMAT + 1}\n`);
  expect(new Set(await Promise.all(children.map(isAlive)))).toEqual(new Set([false]));
  expect(await after.listStores({})).toEqual([store, idle]);
  expect(await after.listSecrets({ store: store.id })).toMatchObject([{ name: 'password' }]);
  expect(await resultOf(signIn)).toContain(account.name);
  expect(await resultOf(endless)).toMatch(/^failed/);
  expect(await resultOf(queued)).toContain(account.name);
  expect(await json(home, ['upgrade'], copy)).toMatchObject({ upgraded: false });
});

it('tells of a release, and goes back to the old version and its data when that does not come up', async () => {
  await release({
    'package.json': (text) => text.replace('0.99.0', '0.100.0'),
    'app/storage/migrations/999-harmful.sql': () => 'DELETE FROM stores; DROP TABLE users;',
  });
  const [schema, head] = [schemaVersion(), (await git(root, 'rev-parse', 'HEAD')).stdout];
  const { status, stderr } = await runCli(home, ['upgrade'], copy);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/old version and its data are back.*no such table: users/),
  ]);

  const after = await client();
  expect(await after.getStatus({})).toMatchObject({ version: '0.99.0' });
  expect([schemaVersion(), (await git(root, 'rev-parse', 'HEAD')).stdout]).toEqual([schema, head]);
  expect(await resultOf(await launch(whoIsAt(`${practice.url}/home`)))).toContain(account.name);
  expect(readdirSync(home.path('backups'))).toHaveLength(3);
  const newest = (await git(origin, 'rev-parse', 'HEAD')).stdout.slice(0, 8);
  await expect.poll(async () => (await after.getStatus({})).upgrade).toBe(newest);
});

it('leaves a running worker alone, since it could not start it again', async () => {
  const workers = new Home(join(folder, 'worker'));
  const lock = `const { lockHome } = await import('./.build/upkeep/home-lock.js');
    const { Home } = await import('./.build/storage/home.js');
    const unlock = lockHome(new Home());
    process.stdin.resume().on('end', unlock);`;
  const worker = spawn(process.execPath, ['--input-type=module', '-e', lock, 'worker', 'run'], {
    cwd: root,
    env: { SHOPMUX_HOME: workers.root },
  });
  onTestFinished(() => void worker.kill());
  await expect.poll(() => lockHolder(workers)).toBe(worker.pid);
  expect(await runCli(workers, ['upgrade'], copy)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Stop it, upgrade, and then start it again'),
  });
  expect(lockHolder(workers)).toBe(worker.pid);
});
