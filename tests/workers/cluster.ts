// A real Temporal, and workers that each have a home and a network namespace of their own.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../app/contract/client.ts';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { Home } from '../../app/storage/home.ts';
import { freePort } from '../support/ports.ts';
import { temporaryFolder } from '../support/server.ts';
import { TEMPORAL } from './install.ts';

function hasEnded(child: ChildProcess): Promise<unknown> {
  return child.exitCode === null && child.signalCode === null ? once(child, 'close') : Promise.resolve();
}

export class Temporal {
  private child!: ChildProcess;
  private readonly folder = temporaryFolder();

  private constructor(readonly port: number) {}

  static async start(): Promise<Temporal> {
    const temporal = new Temporal(await freePort());
    await temporal.run();
    return temporal;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  async run(): Promise<void> {
    const where = ['--ip', '127.0.0.1', '-p', String(this.port), '-f', join(this.folder, 'temporal.db')];
    const env = { ...allowedEnvironment(), HOME: this.folder };
    this.child = spawn(TEMPORAL, ['server', 'start-dev', '--headless', ...where], {
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    await Promise.race([once(this.child.stdout!, 'data'), hasEnded(this.child)]);
    if (this.child.exitCode !== null) throw new Error('Temporal did not start.');
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL');
    await hasEnded(this.child);
  }

  async close(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** The ways out of one namespace. A way that is cut passes nothing on and closes nothing, as a dead cable does. */
class Network {
  readonly folder = temporaryFolder();
  private readonly servers: Server[];
  private readonly cuts = new Set<number>();
  private readonly stalled: (() => void)[] = [];

  constructor(readonly ports: number[]) {
    this.servers = ports.map((port) =>
      createServer({ allowHalfOpen: true }, (inner) => {
        const outer = connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true });
        const pass = (act: () => unknown): unknown => (this.cuts.has(port) ? this.stalled.push(act) : act());
        const carry = (from: Socket, to: Socket): Socket =>
          from
            .on('data', (bytes) => pass(() => to.write(bytes)))
            .on('end', () => pass(() => to.end()))
            .on('error', () => pass(() => to.destroy()));
        carry(inner, outer);
        carry(outer, inner);
      }).listen(join(this.folder, `${port}.sock`)),
    );
  }

  cut(...ports: number[]): void {
    for (const port of ports) this.cuts.add(port);
  }

  mend(): void {
    this.cuts.clear();
    for (const act of this.stalled.splice(0)) act();
  }

  close(): void {
    for (const server of this.servers) server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export class TestWorker {
  /** A space and Chinese, so that no path of the server's can pass for its own. */
  readonly home = new Home(join(temporaryFolder(), '工作 机'));
  readonly network: Network;
  said = '';
  pid = 0;
  private child!: ChildProcess;

  private constructor(
    readonly name: string,
    private readonly token: string,
    private readonly client: Client,
    private readonly options: string[],
    ports: number[],
    private readonly clockAheadMs: number,
  ) {
    this.network = new Network(ports);
  }

  /** `ports` are all that it can reach: the server's, Temporal's and the sites'. */
  static async start(
    client: Client,
    name: string,
    options: string[],
    ports: number[],
    clockAheadMs = 0,
  ): Promise<TestWorker> {
    const worker = new TestWorker(name, (await client.addWorker({ name })).token, client, options, ports, clockAheadMs);
    await worker.run().catch((error: unknown) => worker.close().then(() => Promise.reject(error)));
    return worker;
  }

  async run(): Promise<void> {
    const { folder, ports } = this.network;
    const inside = [process.execPath, join(import.meta.dirname, 'inside-namespace.mjs'), folder, ports.join()];
    const clock = `--import=data:text/javascript,const now = Date.now; Date.now = () => now() + ${this.clockAheadMs}`;
    const command = [process.execPath, clock, join(productRoot, 'bin/shopmux'), 'worker', 'run', ...this.options];
    const env = { ...allowedEnvironment('XDG_CACHE_HOME'), SHOPMUX_HOME: this.home.root };
    this.child = spawn('bwrap', ['--dev-bind', '/', '/', '--unshare-net', ...inside, ...command], { env });
    this.child.stdin!.end(this.token);
    this.child.stderr!.on('data', (bytes: Buffer) => (this.said += bytes.toString()));
    this.pid = Number(String(await once(this.child.stdout!, 'data')));
    await this.is('ready');
  }

  get isRunning(): boolean {
    return this.child.exitCode === null;
  }

  async is(status: string): Promise<void> {
    const state = async () => (await this.client.listWorkers({})).find(({ name }) => name === this.name);
    for (const deadline = Date.now() + 60_000; (await state())?.status !== status; await sleep(100)) {
      if (Date.now() > deadline) throw new Error(`Not ${status}: ${JSON.stringify(await state())}\n${this.said}`);
    }
  }

  signal(signal: NodeJS.Signals): void {
    process.kill(this.pid, signal);
  }

  async ended(): Promise<number | null> {
    await hasEnded(this.child);
    return this.child.exitCode;
  }

  async stop(): Promise<void> {
    this.network.mend();
    if (this.isRunning) for (const signal of ['SIGCONT', 'SIGTERM'] as const) this.signal(signal);
    await this.ended();
  }

  async close(): Promise<void> {
    await this.stop();
    this.network.close();
    rmSync(join(this.home.root, '..'), { recursive: true, force: true });
  }
}

export function portOf(url: string): number {
  return Number(new URL(url).port);
}
