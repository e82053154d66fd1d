import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join, relative } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../app/contract/errors.ts';
import { cacheFolder } from '../../app/platform/paths.ts';
import type { Home } from '../../app/storage/home.ts';
import { DATABASE_FILE } from '../../app/upkeep/data.ts';
import { logPath } from '../../app/upkeep/log-file.ts';
import type { Job } from './jobs.ts';

const TASK = `SELECT id, kind, storeSlug, status, reason, detail, createdAt, endedAt,
  (SELECT name FROM workers JOIN store_workers ON workerId = workers.id WHERE store_workers.storeId = tasks.storeId) AS worker
  FROM tasks WHERE id = ?`;
const EVENTS = "SELECT concat_ws(' ', at, body) FROM task_events WHERE taskId = ? ORDER BY id";
const NOT_KEPT = /^(ballast|run|stores\/[^/]+\/profile)$/;
const LINE_CHARACTERS = 500;
const LINES = 20;

export interface Witnesses {
  tasks: Map<string, Job>;
  faults: string[];
  workers: { name: string; said: string }[];
}

/** What it takes to find a finding's cause without another run. */
export class Evidence {
  private readonly folder = join(cacheFolder(), 'soak', `${new Date().toISOString().slice(0, 19)}-${process.pid}`);
  private readonly explained = new Set<string>();

  constructor(
    private readonly home: Home,
    private readonly witnesses: () => Witnesses,
  ) {}

  /** The finding, with each task that it names by id or by job. A task is told of once. */
  explain(finding: string): string {
    const { tasks, faults } = this.witnesses();
    const job = Number(/job (-?\d+)/.exec(finding)?.[1]);
    const ids = [...tasks].flatMap(([id, { n }]) => (n === job ? id : []));
    const named = new Set([...ids, ...(finding.match(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g) ?? [])]);
    const fresh = [...named].filter((id) => !this.explained.has(id) && this.explained.add(id));
    if (named.size && !fresh.length) return finding;
    const lines = [
      `at ${new Date().toISOString()}, load ${loadavg()[0]!.toFixed(1)}`,
      ...fresh.flatMap((id) => [JSON.stringify(tasks.get(id) ?? 'no job'), ...this.recordOf(id)]),
      ...faults.slice(-LINES),
      ...this.logLines().slice(-LINES / 2),
    ];
    return [finding, ...lines.map((line) => `    ${line.slice(0, LINE_CHARACTERS)}`)].join('\n');
  }

  /** Copies the home without its browsers' profiles, with the faults and what the workers said, and says where. */
  keep(): string {
    const { folder, home } = this;
    const { faults, workers } = this.witnesses();
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'faults.log'), faults.join('\n'));
    for (const { name, said } of workers) writeFileSync(join(folder, `${name}.log`), said);
    try {
      const filter = (path: string): boolean => !NOT_KEPT.test(relative(home.root, path));
      cpSync(home.root, join(folder, 'home'), { recursive: true, filter });
      return `The evidence is in ${folder}`;
    } catch (error) {
      return `Part of the evidence is in ${folder}: ${messageOf(error)}`;
    }
  }

  private logLines(): string[] {
    const path = logPath(this.home);
    return existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : [];
  }

  private recordOf(id: string): string[] {
    let database: Sqlite.Database | undefined;
    try {
      database = new Sqlite(this.home.path(DATABASE_FILE), { readonly: true });
      const events = database.prepare<[string], string>(EVENTS).pluck().all(id);
      const logged = this.logLines().filter((line) => line.includes(id));
      return [JSON.stringify(database.prepare(TASK).get(id) ?? id), ...events.slice(-LINES), ...logged.slice(-LINES)];
    } catch (error) {
      return [messageOf(error)];
    } finally {
      database?.close();
    }
  }
}
