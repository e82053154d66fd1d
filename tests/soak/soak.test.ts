import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { writeAtomically } from '../../app/platform/files.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { signalIfSame } from '../../app/platform/processes.ts';
import { addDays } from '../../app/practice/calendar.ts';
import { Dice } from '../../app/practice/seed/dice.ts';
import type { Write } from '../../app/practice/state.ts';
import { type Database, openDatabase } from '../../app/storage/database.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';
import { DATABASE_FILE } from '../../app/upkeep/data.ts';
import { finished } from '../support/rig.ts';
import { temporaryFolder } from '../support/server.ts';
import { ApiWrites } from './api-writes.ts';
import { Audit } from './audit.ts';
import { Figures, figuresOf, type HistoryDay } from './figures.ts';
import { Findings, markOf, Tally } from './findings.ts';
import type { Job } from './jobs.ts';
import { Marketplace } from './marketplace.ts';
import { SoakServer } from './server.ts';
import { Shop } from './shop.ts';

it('a short soak finds nothing', async () => {
  const options = { cwd: productRoot, env: allowedEnvironment('XDG_CACHE_HOME') };
  const child = spawn(process.execPath, ['--import', 'tsx', 'tests/soak/main.ts', '2', '12', '1', '0'], options);
  onTestFinished(() => void child.kill());
  const { status, stdout, stderr } = await finished(child);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain('server killed 1');
  expect(stdout).toContain('permission given 1');
  expect(stdout).toContain('days of a table compared');
}, 600_000);

describe('the soak counts', () => {
  const job: Job = { n: 1, store: 1, by: 'script', does: 'read', isWanted: false };
  let home: Home;
  let findings: Findings;
  let audit: Audit;
  let database: Database;

  const found = (): object => Object.fromEntries(Object.entries(findings.counts()).filter(([, count]) => count));
  function plant(id: string, status: string, told = status): void {
    database.exec(`INSERT INTO tasks (id, kind, storeSlug, scope, userId, startedBy, status, plan, createdAt, goal, job, endedAt)
      VALUES ('${id}', 'script', 'store-1', '', '', '', '${status}', '', '', '', '', ${status === 'done' ? "'x'" : null});
      INSERT INTO task_events (taskId, at, type, body) VALUES ('${id}', '', 'status', '{"status":"${told}"}')`);
  }

  beforeEach(() => {
    home = new Home(temporaryFolder());
    findings = new Findings(() => {});
    audit = new Audit(home, findings);
    database = openDatabase(home.path(DATABASE_FILE));
  });
  afterEach(() => {
    database.close();
    rmSync(home.root, { recursive: true });
  });

  it('a task that is missing, one that claims work which the shop never saw, and one that never ends', () => {
    plant('idle', 'done');
    plant('endless', 'running');
    audit.checkTasks(new Map(['gone', 'idle'].map((id) => [id, job])), new Set());
    expect(found()).toEqual({ 'tasks lost': 2, 'tasks stuck': 1 });
  });

  it('a write that nobody approved, a second write, another store’s cookie and an open tab', async () => {
    const shop = await Shop.start(findings);
    onTestFinished(() => shop.close());
    shop.approved.add(1);
    for (const n of [1, 1, 2]) await fetch(shop.address('/save', 1, n), { method: 'POST' });
    await fetch(shop.address('/', 1, 1), { headers: { cookie: `session=${markOf(2)}` } });
    expect(found()).toEqual({ 'writes unapproved': 1, 'writes doubled': 1, 'data seen across stores': 1 });
    const tab = new WebSocket(shop.address('/tab', 1, 1));
    await once(tab, 'open');
    expect(shop.openTabs()).toEqual(['a tab of job 1']);
    tab.close();
    await expect.poll(() => shop.openTabs()).toEqual([]);
  });

  it('a write by API that was denied, one made twice, one over another value, and one that nobody proposed', () => {
    const writes = new ApiWrites(findings, new Tally());
    const budget = { account: 'shop1', entity: 'campaign', field: 'budget', before: 500, after: 501 } as const;
    for (const n of [1, 2, 3]) writes.propose(n, [{ ...budget, id: String(n) }]);
    for (const n of [1, 3]) writes.approved.add(n);
    writes.judge({ ...budget, id: '1' });
    expect(found()).toEqual({});
    writes.judge({ ...budget, id: '1', before: 501 });
    writes.judge({ ...budget, id: '2' });
    writes.judge({ ...budget, id: '3', before: 400 });
    writes.judge({ ...budget, id: '1', account: 'shop2' });
    expect(found()).toEqual({ 'writes doubled': 1, 'writes unapproved': 3 });
  });

  it('a rule’s write past each term of its permission, in another store, and after the withdrawal', () => {
    const told: string[] = [];
    const writes = new ApiWrites(new Findings((line) => told.push(line)), new Tally());
    const cut = (id: string, before: number | null, after: unknown, more: Partial<Write> = {}): void =>
      writes.judge({ account: 'shop1', entity: 'keyword', field: 'bid', id, before, after, ...more });
    const terms = { direction: 'down', maxStep: 0.2, maxWeek: 0.3, rowsPerDay: 2 } as const;
    writes.permissions.set('shop1', { ...terms, fields: ['bid'], job: 1 });
    vi.setSystemTime('2027-03-01T12:00Z');
    onTestFinished(() => void vi.useRealTimers());
    cut('a', 100, 80);
    cut('b', 100, 90);
    expect(told).toEqual([]);
    cut('c', null, 'free', { entity: 'negative', field: 'text' });
    cut('d', 100, 101);
    cut('e', 100, 79);
    cut('a', 80, 69);
    cut('f', 100, 90);
    cut('g', 100, 90, { account: 'shop2' });
    writes.permissions.clear();
    cut('h', 100, 90);
    expect(told.map((line) => /^FOUND writes outside a permission: .*?}: ([a-z ]+)/.exec(line)?.[1])).toEqual([
      'field',
      'direction',
      'step',
      'week',
      'rows a day',
      'no permission',
      'no permission',
    ]);
  });

  it('a day of history that is wrong, covered but empty, lost after its load, or older than its last load', () => {
    const marketplace = new Marketplace(() => {}, new Tally(), new Dice('test'));
    const market = marketplace.market(0);
    const figures = new Figures('store-0', market);
    const week = { from: addDays(market.today, -7), to: addDays(market.today, -1) };
    const days = [...figuresOf(market)].flatMap(([key, sums]): HistoryDay[] => {
      const [kind = '', day = ''] = key.split(' ');
      return kind === 'ads' && day >= week.from ? [{ store: 'store-0', kind, day, figures: sums }] : [];
    });
    const differences = (held: HistoryDay[], covered = [{ kind: 'ads', ...week }]): number => {
      const own = new Findings(() => {});
      figures.check(held, covered, own, new Tally());
      return own.counts()['figures that differ']!;
    };
    expect(differences(days)).toBe(0);
    expect(differences(days.with(0, { ...days[0]!, figures: '1 1 1' }))).toBe(1);
    expect(differences(days.slice(1))).toBe(1);
    expect(differences([], [])).toBe(0);
    figures.loaded(1, ['ads'], week, true);
    expect(differences([], [])).toBe(7);
    marketplace.restate(0, week, new Dice('test'));
    figures.restated();
    expect(differences(days)).toBe(0);
    figures.loaded(2, ['ads'], week, true);
    expect(differences(days)).toBe(1);
  });

  it('another store’s data in a result or a file, and what is left in the home', async () => {
    plant('mixed', 'done');
    database.exec(`UPDATE tasks SET result = '${markOf(1)} ${markOf(2)}'`);
    writeAtomically(home.task('mixed', 'workspace', 'report.csv'), markOf(11));
    for (const path of [home.run('jails', '1.json'), home.path('bin', '.draft.tmp')]) writeAtomically(path, '');
    audit.checkMarks();
    audit.checkFiles();
    expect(found()).toEqual({ 'data seen across stores': 2, 'files left': 2 });
    const orphan = spawn('bash', ['-c', 'read', home.root]);
    onTestFinished(() => void orphan.kill());
    await expect.poll(() => audit.processes()).toMatchObject([{ pid: orphan.pid }]);
  });

  it('a status that contradicts its events, and a damaged page', () => {
    plant('torn', 'done', 'running');
    audit.checkDatabase();
    expect(found()).toEqual({ 'database damage': 1 });
    database.close();
    const file = openSync(home.path(DATABASE_FILE), 'r+');
    writeSync(file, Buffer.alloc(4096, 0xff), 0, 4096, 2 * 4096);
    closeSync(file);
    audit.checkDatabase();
    expect(findings.counts()['database damage']).toBeGreaterThan(1);
  });

  it('a server that dies by itself', async () => {
    new SettingsFile(home).set('skills.sync', false);
    const server = new SoakServer(home, findings);
    await server.start();
    try {
      await signalIfSame(server.record, 'SIGKILL');
      await expect.poll(() => server.revive().then(found), { timeout: 80_000 }).toEqual({ crashes: 1 });
    } finally {
      await server.stop();
    }
  });
});
