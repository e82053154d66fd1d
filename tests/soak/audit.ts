import { readdirSync, readFileSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import Sqlite from 'better-sqlite3';
import psList from 'ps-list';
import { messageOf } from '../../app/contract/errors.ts';
import { describeProcess } from '../../app/platform/processes.ts';
import type { Home } from '../../app/storage/home.ts';
import { DATABASE_FILE } from '../../app/upkeep/data.ts';
import type { Findings } from './findings.ts';
import type { Job } from './jobs.ts';

export interface StoredTask {
  id: string;
  kind: string;
  storeSlug: string;
  status: string;
  reason: string | null;
  endedAt: string | null;
}

const CONTRADICTIONS = `SELECT 'task ' || id || ' is ' || status || ', against its record' FROM tasks
  WHERE (endedAt IS NULL) = (status IN ('done', 'partial', 'failed', 'stopped')) OR status IS NOT coalesce(
    (SELECT body ->> 'status' FROM task_events WHERE taskId = tasks.id AND type = 'status' ORDER BY id DESC LIMIT 1),
    'queued')`;
const WORDS = `SELECT concat(result, detail, (SELECT group_concat(body) FROM task_events WHERE taskId = tasks.id))
  FROM tasks WHERE id = ?`;
const UNFINISHED_FILE = /^run\/(jails|browsers|scratch|leases)\/|^(?!stores\/[^/]+\/profile\/).*\.(tmp|crdownload)$/;

export function storeOf({ storeSlug }: StoredTask): number {
  return Number(storeSlug.replace(/\D/g, ''));
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

/** Looks at the database file, the disk and the process table, and never asks the server. */
export class Audit {
  constructor(
    private readonly home: Home,
    private readonly findings: Findings,
  ) {}

  tasks(): StoredTask[] {
    const columns = 'id, kind, storeSlug, status, reason, endedAt';
    return this.read((database) => database.prepare<[], StoredTask>(`SELECT ${columns} FROM tasks`).all()) ?? [];
  }

  unendedBatches(): string[] {
    const query = "SELECT 'batch ' || id FROM batches WHERE endedAt IS NULL";
    return this.read((database) => database.prepare<[], string>(query).pluck().all()) ?? [];
  }

  /** A confirmed task is on record and has ended, and if it is `done` then the shop has seen its job. A seller's jobs are judged by the marketplace. */
  checkTasks(confirmed: Map<string, Job>, visited: Set<number>): void {
    const stored = new Map(this.tasks().map((task) => [task.id, task]));
    for (const { id, endedAt } of stored.values()) if (!endedAt) this.findings.add('tasks stuck', id);
    for (const [id, { n, by }] of confirmed) {
      const status = stored.get(id)?.status;
      if (!status) this.findings.add('tasks lost', `${id} of job ${n} is not on record`);
      if (status === 'done' && by !== 'seller' && !visited.has(n))
        this.findings.add('tasks lost', `${id} of job ${n} did nothing`);
    }
  }

  checkDatabase(): void {
    this.read((database) => {
      const answers = ['PRAGMA integrity_check', 'PRAGMA foreign_key_check', CONTRADICTIONS].flatMap((query) =>
        database.prepare<[], string>(query).pluck().all(),
      );
      this.findings.add('database damage', ...answers.filter((answer) => answer !== 'ok'));
    });
  }

  /** All that is stored about each task, and each file in its folder. */
  checkMarks(): void {
    const files = filesIn(this.home.path('tasks'));
    this.read((database) => {
      const words = database.prepare<[string], string>(WORDS).pluck();
      for (const task of this.tasks()) {
        const { id } = task;
        const own = files.filter((path) => path.includes(id)).map((path) => readFileSync(path, 'latin1'));
        this.findings.checkMarks(storeOf(task), `task ${id}`, [words.get(id), ...own].join());
      }
    });
  }

  /** Those that run in the home or name it. */
  async processes(): Promise<{ pid: number; command: string; folder: string }[]> {
    const found = [];
    for (const { pid } of await psList()) {
      const command = (await describeProcess(pid))?.words.join(' ');
      const folder = await readlink(`/proc/${pid}/cwd`).catch(() => '');
      if (command && `${folder} ${command}`.includes(this.home.root)) found.push({ pid, command, folder });
    }
    return found;
  }

  /** For when the server or the worker has stopped. */
  checkFiles(): void {
    const paths = filesIn(this.home.root).map((path) => relative(this.home.root, path));
    this.findings.add('files left', ...paths.filter((path) => UNFINISHED_FILE.test(path)));
  }

  private read<T>(work: (database: Sqlite.Database) => T): T | undefined {
    const database = new Sqlite(this.home.path(DATABASE_FILE), { readonly: true });
    try {
      return work(database);
    } catch (error) {
      this.findings.add('database damage', messageOf(error));
      return undefined;
    } finally {
      database.close();
    }
  }
}
