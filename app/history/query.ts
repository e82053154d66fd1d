import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { AppError } from '../contract/errors.ts';
import { MAX_QUERY_ROWS } from '../contract/history.ts';
import { afterAwake } from '../platform/clock.ts';
import { removeFolder } from '../platform/files.ts';
import { jailed, jailProblem, killBubblewrap } from '../platform/jail.ts';
import { log } from '../platform/log.ts';
import { assetPath } from '../platform/paths.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { say } from './messages.ts';
import { DUCKDB_OPTIONS, literal, type RawResult, type Statement } from './sql.ts';
import { readingFolder } from './store-tables.ts';

export interface QueryLimits {
  seconds: number;
  megabytes: number;
  rows: number;
  answerMegabytes: number;
}

export const QUERY_LIMITS: QueryLimits = { seconds: 30, megabytes: 1536, rows: MAX_QUERY_ROWS, answerMegabytes: 24 };
const AT_ONCE = 2;
const MAX_WAITING = 100;
const SPARE_MS = 60_000;
const LINE_END = 10;
const MB = 2 ** 20;
const CHILD = assetPath('history/query-child.mjs');

type Reply = { result: RawResult } | { error: string } | { limit: 'memory' | 'rows' | 'statement' | 'time' | 'bytes' };

interface JailedQuery {
  sql: string;
  /** Puts the files that it may read in the folder, and gives the statements that make its tables. */
  prepare: (folder: string) => Promise<Statement[]>;
  limits: QueryLimits;
  signal?: AbortSignal | undefined;
}

function refusalOf(reply: Exclude<Reply, { result: unknown }>, limits: QueryLimits): AppError {
  if ('error' in reply) return new AppError('invalid', say.badQuery({ cause: reply.error }));
  if (reply.limit === 'statement') return new AppError('invalid', say.onlySelect());
  const words = {
    memory: say.queryMemory({ megabytes: limits.megabytes }),
    time: say.queryTime({ seconds: limits.seconds }),
    rows: say.queryRows({ rows: limits.rows.toLocaleString('en') }),
    bytes: say.queryBytes({ megabytes: limits.answerMegabytes }),
  };
  return new AppError('too_large', words[reply.limit]);
}

/** A process for one query. It sees an empty folder, until the query's files are put there. */
class QueryProcess {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly ended: Promise<string>;

  constructor(
    home: Home,
    readonly folder: string,
    private readonly isJailed: boolean,
  ) {
    const library = createRequire(import.meta.url).resolve('@duckdb/node-api');
    const node = realpathSync(process.execPath);
    const modules = library.slice(0, library.lastIndexOf('/@duckdb/'));
    const readable = [node, join(dirname(node), '..', 'lib'), modules, CHILD, folder];
    const walls = { readable, writable: [], secret: home.root, ports: [], cwd: '/', temporary: '/tmp' };
    const command = [node, CHILD, library, JSON.stringify(DUCKDB_OPTIONS)];
    const [program = '', ...args] = isJailed ? jailed(walls, command) : command;
    this.child = spawn(program, args, { env: {} });
    let complaint = '';
    this.child.stdin.on('error', () => {});
    this.child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + String(chunk)).slice(-1000)));
    this.ended = new Promise((resolve) => {
      this.child.on('error', ({ message }) => resolve(message));
      this.child.on('close', (code, signal) => resolve(`${signal ?? code} ${complaint}`));
    });
  }

  get isRunning(): boolean {
    return this.child.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  ask(sql: string, setup: Statement[], limits: QueryLimits, signals: AbortSignal[]): Promise<Reply> {
    for (const signal of signals) signal.throwIfAborted();
    const settings = [
      `memory_limit = '${Math.round((limits.megabytes * 2) / 3)}MiB'`,
      `allowed_directories = [${literal(this.folder)}]`,
      'enable_external_access = false',
      'lock_configuration = true',
    ];
    const locks = { sql: settings.map((setting) => `SET ${setting}`).join(';') };
    const request = { setup: [...setup, locks], sql, rows: limits.rows, memoryBytes: limits.megabytes * MB };
    this.child.stdin.end(JSON.stringify(request));

    const undo: (() => void)[] = [];
    return new Promise<Reply>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      undo.push(afterAwake(limits.seconds * 1000, () => resolve({ limit: 'time' })));
      for (const signal of signals) {
        const abort = (): void => reject(signal.reason);
        signal.addEventListener('abort', abort);
        undo.push(() => signal.removeEventListener('abort', abort));
      }
      this.child.stdout.on('data', (chunk: Buffer) => {
        if ((bytes += chunk.length) > limits.answerMegabytes * MB) return resolve({ limit: 'bytes' });
        chunks.push(chunk);
        if (chunk.at(-1) !== LINE_END) return;
        try {
          resolve(JSON.parse(String(Buffer.concat(chunks))));
        } catch (error) {
          reject(error);
        }
      });
      void this.ended.then((cause) => reject(new Error(`The query's process ended: ${cause}`)));
    }).finally(() => {
      for (const each of undo) each();
    });
  }

  async end(): Promise<void> {
    if (this.isRunning && this.isJailed && process.platform === 'linux')
      await killBubblewrap(this.child).catch((error: unknown) => log.warn(error));
    else if (this.isRunning) this.child.kill('SIGKILL');
    this.child.stdin.destroy();
    await removeFolder(this.folder);
  }
}

/**
 * DuckDB has no boundary between a query and its process, so SQL from outside runs in a jail that sees only its own data.
 * No process serves two queries. Questions come in runs, so after each one the next process is started ahead.
 * It waits for a minute, or for good where history is large enough to be worth its memory.
 */
export class JailedQueries {
  private readonly limit = pLimit(AT_ONCE);
  private readonly closing = new AbortController();
  private spare: Promise<QueryProcess | undefined> | undefined;
  private idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly home: Home,
    private readonly settings: SettingsFile,
    private readonly isLarge: () => boolean,
  ) {}

  /** At start-up, and after loads. */
  standBy(): void {
    if (!this.spare && this.isLarge()) this.startSpare();
  }

  async run(query: JailedQuery): Promise<RawResult> {
    if (this.limit.pendingCount >= MAX_WAITING) throw new AppError('rate_limited', say.tooManyQueries());
    const reply = await this.limit(() => this.inChild(query)).catch(async (error: unknown) => {
      const problem = !(error instanceof AppError) && (await jailProblem());
      throw problem ? new AppError('unavailable', problem) : error;
    });
    if ('result' in reply) return reply.result;
    throw refusalOf(reply, query.limits);
  }

  close(): Promise<void> {
    this.closing.abort(new AppError('unavailable', say.stopping()));
    return this.endSpare();
  }

  private startSpare(): void {
    if (this.spare || this.closing.signal.aborted) return;
    this.spare = this.start().catch(() => undefined);
    this.idle = setTimeout(() => {
      if (!this.isLarge()) this.endSpare().catch((error: unknown) => log.warn(error));
    }, SPARE_MS).unref();
  }

  private async endSpare(): Promise<void> {
    await (await this.takeSpare())?.end();
  }

  private takeSpare(): Promise<QueryProcess | undefined> | undefined {
    const { spare } = this;
    clearTimeout(this.idle);
    this.spare = undefined;
    return spare;
  }

  private async start(): Promise<QueryProcess> {
    const isJailed = !this.settings.get('jail.optional') || !(await jailProblem());
    const folder = await readingFolder(this.home);
    try {
      return new QueryProcess(this.home, folder, isJailed);
    } catch (error) {
      await removeFolder(folder);
      throw error;
    }
  }

  private async inChild({ sql, prepare, limits, signal }: JailedQuery): Promise<Reply> {
    this.closing.signal.throwIfAborted();
    const spare = await this.takeSpare();
    if (!spare?.isRunning) await spare?.end();
    const child = spare?.isRunning ? spare : await this.start();
    try {
      return await child.ask(sql, await prepare(child.folder), limits, [this.closing.signal, signal ?? []].flat());
    } finally {
      await child.end();
      this.startSpare();
    }
  }
}
