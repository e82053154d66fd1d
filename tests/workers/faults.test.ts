// A worker, the server and Temporal are each killed, frozen and cut off. The server is a process of its own, behind TLS.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { connectionThrough, requireServer } from '../../app/cli/connection.ts';
import { Home } from '../../app/storage/home.ts';
import { Operator } from '../changes/operator.ts';
import { temporaryFolder } from '../support/server.ts';
import { type Site, startSite } from '../support/site.ts';
import { json, processesIn } from '../upkeep/commands.ts';
import { portOf, Temporal, TestWorker } from './cluster.ts';

const home = new Home(temporaryFolder());
const { client } = connectionThrough(() => requireServer(home));
let temporal: Temporal;
let site: Site;
let server: { pid: number; url: string };
let worker: TestWorker;
let bystander: TestWorker;
let operator: Operator;
let other: Operator;
let [trials, mayGoOn] = [0, false];

beforeAll(async () => {
  [temporal, site] = await Promise.all([
    Temporal.start(),
    startSite({
      '/edit': `<button onclick="fetch('/write' + location.search, { method: 'POST', body: 'price=1' })">Save</button>
        <p id=go></p><script>setInterval(async () => (go.textContent = await (await fetch('/go')).text()), 200)</script>`,
      '/go': (_, response) => response.end(mayGoOn ? 'Go on' : ''),
    }),
  ]);
  const [cert, key] = [join(home.root, 'cert.pem'), join(home.root, 'key.pem')];
  const subject = ['-subj', '/CN=shopmux', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const request = ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-out', cert, '-keyout', key, ...subject];
  execFileSync('openssl', request, { stdio: 'pipe' });
  const settings = {
    'skills.sync': 'false',
    'upgrade.check': 'false',
    'server.tlsCert': cert,
    'server.tlsKey': key,
    'workers.temporal': temporal.address,
    'workers.lostSeconds': '12',
  };
  for (const setting of Object.entries(settings)) await json(home, ['config', 'set', ...setting]);
  server = await json(home, ['start', '--port', '0']);
  const start = async (name: string): Promise<[TestWorker, Operator]> => {
    const ports = [portOf(server.url), temporal.port, site.port];
    const started = await TestWorker.start(client, name, ['--server', server.url, '--ca', cert], ports);
    const { id } = await client.addStore({ name: `On ${name}`, autonomy: 'trusted' });
    await client.moveStore({ store: id, worker: name });
    return [started, new Operator(client, id)];
  };
  [[worker, operator], [bystander, other]] = await Promise.all([start('Unlucky'), start('Bystander')]);
});

afterAll(async () => {
  await Promise.all([worker?.close(), bystander?.close()]);
  await json(home, ['stop']);
  await temporal?.close();
  site?.close();
  rmSync(home.root, { recursive: true, force: true });
});

afterEach(async () => {
  for (const each of [worker, bystander]) await each.is('ready');
  for (const each of [operator, other]) expect(await each.output('print("well")')).toBe('well');
});

/** A task that has saved once, and saves again when the site says so. */
async function midway() {
  const path = `/write?${++trials}-`;
  mayGoOn = false;
  const script = `goto_url("${site.url(`/edit?${trials}-`)}"); click("Save")
wait_for_text("Go on", timeout=170); click("Save")`;
  const { id } = await client.launchTask({ store: operator.store, goal: 'Save twice', script });
  await expect.poll(() => site.got(path).length).toBe(1);
  return { id, writes: () => site.got(path).length };
}

async function isLost({ id, writes }: Awaited<ReturnType<typeof midway>>): Promise<void> {
  expect(await operator.ended(id)).toMatchObject({
    status: 'failed',
    reason: 'worker_lost',
    detail: expect.stringContaining('nothing was repeated'),
  });
  expect(writes()).toBe(1);
}

/** The worker is back, and the earlier task's processes and browser have gone without another write. */
async function wroteNoMore({ id, writes }: Awaited<ReturnType<typeof midway>>): Promise<void> {
  await worker.is('ready');
  expect(await processesIn(worker.home.root)).toEqual([]);
  expect([writes(), (await client.listLedger({ task: id })).length]).toEqual([1, 1]);
}

it('says that a task was lost with a killed worker, and keeps the next one waiting for it', async () => {
  const task = await midway();
  worker.signal('SIGKILL');
  await isLost(task);
  mayGoOn = true;
  const { id } = await client.launchTask({ store: operator.store, goal: 'Later', script: 'print("later")' });
  await expect.poll(() => client.getTask({ id })).toMatchObject({ status: 'queued', reason: 'worker_away' });
  expect(await other.output('print("meanwhile")')).toBe('meanwhile');
  await worker.ended();
  await worker.run();
  expect(await operator.ended(id)).toMatchObject({ status: 'done', result: 'later' });
  await wroteNoMore(task);
});

it('fences off a frozen worker that wakes after it was given up', async () => {
  const task = await midway();
  worker.signal('SIGSTOP');
  mayGoOn = true;
  await isLost(task).finally(() => worker.signal('SIGCONT'));
  await wroteNoMore(task);
});

it('lets a worker that is cut off, and can still reach the site, write nothing', async () => {
  const task = await midway();
  worker.network.cut(portOf(server.url), temporal.port);
  mayGoOn = true;
  await isLost(task).finally(() => worker.network.mend());
  await wroteNoMore(task);
});

it('keeps a task waiting that a frozen worker never began, and runs it once', async () => {
  worker.signal('SIGSTOP');
  const script = `goto_url("${site.url('/once')}")`;
  const { id } = await client.launchTask({ store: operator.store, goal: 'Once', script });
  await expect
    .poll(() => client.getTask({ id }))
    .toMatchObject({ status: 'queued', reason: 'worker_away' })
    .finally(() => worker.signal('SIGCONT'));
  expect([(await operator.ended(id)).status, site.got('/once').length]).toEqual(['done', 1]);
});

it('ends a worker’s tasks with a killed server, which says so when it is back', async () => {
  const task = await midway();
  process.kill(server.pid, 'SIGKILL');
  mayGoOn = true;
  await expect.poll(() => processesIn(worker.home.root)).toEqual([]);
  server = await json(home, ['start', '--port', String(portOf(server.url))]);
  expect(await operator.ended(task.id)).toMatchObject({ status: 'failed', reason: 'interrupted' });
  await wroteNoMore(task);
});

it('writes nothing while the server is frozen', async () => {
  const task = await midway();
  const polls = () => site.got('/go').length;
  process.kill(server.pid, 'SIGSTOP');
  mayGoOn = true;
  const before = polls();
  // By then the script has seen the word, and has clicked.
  await expect
    .poll(polls)
    .toBeGreaterThan(before + 20)
    .finally(() => {
      expect(task.writes()).toBe(1);
      process.kill(server.pid, 'SIGCONT');
    });
  await operator.ended(task.id);
  expect(task.writes()).toBeLessThanOrEqual((await client.listLedger({ task: task.id })).length);
});

it.each(['killed', 'frozen'])(
  'finishes a task while Temporal is %s, and starts the next when it is back',
  async (how) => {
    const task = await midway();
    if (how === 'killed') await temporal.kill();
    else temporal.signal('SIGSTOP');
    mayGoOn = true;
    expect([(await operator.ended(task.id)).status, task.writes()]).toEqual(['done', 2]);
    const script = `goto_url("${site.url(`/after-${how}`)}")`;
    const { id } = await client.launchTask({ store: operator.store, goal: 'Next', script });
    await expect.poll(() => client.getTask({ id })).toMatchObject({ status: 'queued', reason: 'worker_away' });
    if (how === 'killed') await temporal.run();
    else temporal.signal('SIGCONT');
    expect([(await operator.ended(id)).status, site.got(`/after-${how}`).length]).toEqual(['done', 1]);
  },
);
