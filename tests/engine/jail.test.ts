import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { ensureRuntime, PYTHON_FOLDER } from '../../app/engine/runtime.ts';
import { descendantsOf, isAlive } from '../../app/platform/processes.ts';
import { finished, type Rig, startRig } from '../support/rig.ts';
import { type Site, startSite } from '../support/site.ts';

let rig: Rig;
let site: Site;

beforeAll(async () => {
  rig = await startRig();
  site = await startSite();
  await (await rig.engine()).adopt([
    { id: 'shop', slug: 'shop' },
    { id: 'rival', slug: 'rival' },
  ]);
});
afterAll(async () => {
  await rig.close();
  site.close();
});

it('writes only its workspace, and sees no key, ticket, profile, other task, home folder or process', async () => {
  const [task, other] = [rig.task('shop'), rig.task('shop')];
  mkdirSync(rig.home.profile('rival'), { recursive: true });
  writeFileSync(rig.home.path('vault.key'), 'key');
  const personal = mkdtempSync(join(homedir(), '.shopmux-test-'));
  const hidden = [
    rig.home.path('vault.key'),
    rig.home.run('tickets'),
    rig.home.profile('rival'),
    rig.home.wrapper('rival'),
    other.workspace,
    personal,
    '/etc/shadow',
    `/proc/${process.pid}/cwd/package.json`,
  ];
  const fixed = [
    rig.home.wrapper('shop'),
    rig.home.path('new'),
    join(PYTHON_FOLDER, 'new'),
    '/usr/new',
    '/new',
    '/proc/sys/kernel/hostname',
  ];
  vi.stubEnv('ANTHROPIC_API_KEY', 'made-up');
  const { stdout } = await task.python(`
import glob
print([path for path in ${JSON.stringify(hidden)} if os.path.exists(path)])
print([path for path in ${JSON.stringify(fixed)} + [sys.prefix + "/lib/new"] if os.access(path if os.path.exists(path) else os.path.dirname(path), os.W_OK)])
open("mine", "w").write("x")
print(len(glob.glob("/proc/[0-9]*")) < 10, "ANTHROPIC_API_KEY" in os.environ, "CapEff:\\t0000000000000000" in open("/proc/self/status").read())`);
  vi.unstubAllEnvs();
  rmSync(personal, { recursive: true });
  expect(stdout).toBe('[]\n[]\nTrue False True\n');
  expect(readFileSync(join(task.workspace, 'mine'), 'utf8')).toBe('x');
});

it('reaches no local port, directly or through the proxy, and the operator is told', async () => {
  const task = rig.task('shop');
  const { stdout } = await task.python(`
import socket
for attempt in (lambda: socket.create_connection(("127.0.0.1", ${site.port})), lambda: http_get("${site.url('/direct')}"), lambda: http_get("https://localhost:${site.port}/")):
    try: attempt()
    except OSError as error: print(error)`);
  expect(stdout.split('\n')).toEqual([
    expect.stringContaining('refused'),
    ...Array(2).fill(expect.stringContaining('cannot reach this computer')),
    '',
  ]);
  expect([site.requests, task.notices.length]).toEqual([[], 2]);
});

it('keeps a pattern kill to itself, and takes its daemon and detached children with it', async () => {
  const cells = await Promise.all([rig.task('shop').cell(), rig.task('shop').cell()]);
  const [victim, killer] = cells.map((cell) => cell.spawn('bash', ['-s'], cell.env));
  victim!.stdin.write(`setsid sleep 600 & browser-use -c 'print(page_info()["url"])'\n`);
  await once(victim!.stdout, 'data');
  const family = await descendantsOf(victim!.pid!);
  // Inside the jail, "every process" is the jail's own.
  await finished(killer!, '[ $$ -lt 10 ] && kill -9 -1');
  victim!.stdin.write(`browser-use -c 'print(js("6 * 7"))'\n`);
  expect(String((await once(victim!.stdout, 'data'))[0])).toBe('42\n');

  await Promise.all(cells.map((cell) => cell.close()));
  expect(family.length).toBeGreaterThan(4);
  await expect.poll(async () => (await Promise.all(family.map(isAlive))).filter(Boolean)).toEqual([]);
  await expect.poll(() => readdirSync(rig.home.run('jails'))).toEqual([]);
});

it('refuses an agent where no jail can start, until an admin accepts that', async () => {
  const engine = await rig.engine();
  const { taskId, lease, workspace } = rig.task('shop');
  const request = {
    taskId,
    store: { id: 'shop', slug: 'shop' },
    token: lease.token,
    workspace,
    readable: [],
    endpoints: [],
    kind: 'agent' as const,
  };
  engine.jailProblem = 'check again';
  vi.stubEnv('PATH', '/nonexistent');
  await expect(engine.prepare(request)).rejects.toThrow(/install bubblewrap.*jail.optional/);
  rig.settings.set('jail.optional', true);
  const cell = await engine.prepare(request);
  vi.unstubAllEnvs();
  expect((await finished(cell.spawn(cell.wrapper, [], cell.env), 'print(js("6 * 7"))')).stdout).toBe('42\n');
  await Promise.all([cell.close(), lease.end()]);
});

it('sends no telemetry, where the bare engine with the same settings does', async () => {
  const posthog = await startSite();
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: rig.home.root,
    BH_POSTHOG_HOST: posthog.url(''),
    BH_TELEMETRY: '1',
    BH_UPDATE_CHECK: '0',
  };
  const through = await finished(
    spawn(rig.home.wrapper('shop'), [], { env }),
    'page_info(); print("order 123", os.environ["BH_UPDATE_CHECK"])',
  );
  const { python } = await ensureRuntime('', () => {});
  await finished(spawn(python, ['-m', 'browser_harness.run', '--version'], { env }));
  await expect.poll(() => posthog.requests.length).toBe(1);
  expect([through.stdout, JSON.parse(posthog.requests[0]!.body).properties.command]).toEqual([
    'order 123 0\n',
    'version',
  ]);
  posthog.close();
});

it('ends a jail that is closed while it is still being built', async () => {
  const task = rig.task('shop');
  for (let trial = 0; trial < 24; trial++) {
    const cell = await task.cell();
    const closed = once(cell.spawn('sleep', ['100'], cell.env), 'close');
    await sleep(trial % 8);
    await cell.close();
    // A survivor would hold the pipes open.
    expect(await closed).toEqual([null, 'SIGKILL']);
  }
});

it.runIf(process.platform === 'linux')('ends a jail that bubblewrap had not yet tied to the dead server', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'shopmux-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { python } = await ensureRuntime('', () => {});
  const host = [python, '-B', join(PYTHON_FOLDER, 'host.py'), '{"bridge": [], "direct": null, "callSeconds": 300}'];
  const command = ['/bin/sh', '-c', 'setsid sleep 300 & echo up; sleep 300'];
  const env = { PATH: '/usr/bin:/bin', SHOPMUX_TASK_DIR: folder, SHOPMUX_ENGINE: PYTHON_FOLDER };
  const child = spawn('bwrap', ['--dev-bind', '/', '/', '--unshare-pid', ...host, ...command], { env });
  await once(child.stdout, 'data');
  const inside = await descendantsOf(child.pid!);
  expect(inside.length).toBeGreaterThan(3);
  for (const output of [child.stdout, child.stderr]) output.destroy();
  await expect.poll(async () => (await Promise.all(inside.map(isAlive))).includes(true)).toBe(false);
});
