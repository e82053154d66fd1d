import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectionTo } from '../../app/cli/connection.ts';
import type { Client } from '../../app/contract/client.ts';
import { AppError } from '../../app/contract/errors.ts';
import { operations } from '../../app/contract/index.ts';
import { isAlive, signalIfSame } from '../../app/platform/processes.ts';
import type { Home } from '../../app/storage/home.ts';
import { runningServer, type ServerRecord } from '../../app/upkeep/server-record.ts';
import { runCli, temporaryFolder } from '../support/server.ts';
import type { Findings } from './findings.ts';

const RETRY_MS = 400;
const GIVE_UP_MS = 120_000;

/** What was asked may have been done just before a kill, or withdrawn by one. */
export function unlessRefused<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error: unknown) => {
    if (error instanceof AppError && ['conflict', 'not_found'].includes(error.code)) return undefined;
    throw error;
  });
}

/** The built server, in a process of its own, started as its user starts it. */
export class SoakServer {
  record!: ServerRecord;
  /** Each of its requests is made by `ask`. */
  readonly client = Object.fromEntries(
    (Object.keys(operations) as (keyof Client)[]).map((name) => [
      name,
      (input: never) => this.ask<unknown>((client) => client[name](input)),
    ]),
  ) as Client;
  /** It stays the same, since workers dial it. */
  private port = 0;
  /** Outside the home, since a crash on a full disk cannot be logged there. */
  private readonly reports = temporaryFolder();
  private starting: Promise<void> | undefined;

  constructor(
    readonly home: Home,
    private readonly findings: Findings,
  ) {}

  async start(): Promise<void> {
    const env = { NODE_OPTIONS: `--report-uncaught-exception --report-directory=${this.reports}` };
    const { status, stderr } = await runCli(this.home, ['start', '--port', String(this.port)], { env });
    if (status !== 0) throw new Error(`The server did not start: ${stderr}`);
    this.record = (await runningServer(this.home))!;
    this.port = this.record.address.port;
  }

  async kill(): Promise<void> {
    await this.revive();
    await this.restart();
  }

  /** Starts it again if it has died by itself. */
  async revive(): Promise<void> {
    const { record } = this;
    if (!(await isAlive(record)) && !this.starting && record === this.record) {
      const report = readdirSync(this.reports).find((name) => name.includes(`.${record.pid}.`));
      const cause = report && JSON.parse(readFileSync(join(this.reports, report), 'utf8')).javascriptStack;
      this.findings.add('crashes', `the server, pid ${record.pid}: ${JSON.stringify(cause)}`);
      void this.restart();
    }
    await this.starting;
  }

  async stop(): Promise<void> {
    await runCli(this.home, ['stop']);
    rmSync(this.reports, { recursive: true });
  }

  /** Asks again while the server is down or cannot write, as a person would. A refusal is thrown. */
  async ask<T>(request: (client: Client) => Promise<T>): Promise<T> {
    for (const deadline = Date.now() + GIVE_UP_MS; ; await sleep(RETRY_MS)) {
      try {
        return await request(connectionTo(this.record).client);
      } catch (error) {
        const isRefusal = error instanceof AppError && ['invalid', 'not_found', 'conflict'].includes(error.code);
        if (isRefusal || Date.now() > deadline) throw error;
      }
    }
  }

  private restart(): Promise<void> {
    this.starting ??= (async () => {
      await signalIfSame(this.record, 'SIGKILL');
      while (await isAlive(this.record)) await sleep(20);
      await this.start();
      this.starting = undefined;
    })();
    return this.starting;
  }
}
