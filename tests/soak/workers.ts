import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { messageOf } from '../../app/contract/errors.ts';
import type { Dice } from '../../app/practice/seed/dice.ts';
import { Temporal, TestWorker } from '../workers/cluster.ts';
import install from '../workers/install.ts';
import type { Findings } from './findings.ts';
import type { SoakServer } from './server.ts';

export const WORKER_FAULTS = ['worker killed', 'worker frozen', 'worker cut off', 'Temporal killed'] as const;
export type WorkerFault = (typeof WORKER_FAULTS)[number];

export const LOST_SECONDS = 10;
const HUNT_MS = 5000;
/** One that passes unnoticed, and one after which the worker is given up. */
const OUTAGES_MS = [2000, (LOST_SECONDS + 3) * 1000];

/** Every other store is on a worker. Undefined for the server's own. */
export function workerOf(store: number, workers: number): string | undefined {
  return workers && store % 2 ? `worker-${((store - 1) / 2) % workers}` : undefined;
}

/** Real workers on a real Temporal, and what befalls them. With none wanted, nothing is started. */
export class Workers {
  readonly all: TestWorker[] = [];
  temporal: Temporal | undefined;
  /** One fault at a time for each worker, and for Temporal. */
  private readonly turns = new Map<object, LimitFunction>();

  constructor(
    private readonly count: number,
    private readonly server: SoakServer,
    private readonly findings: Findings,
  ) {}

  /** Before the server starts. */
  async startTemporal(): Promise<void> {
    if (!this.count) return;
    await install();
    this.temporal = await Temporal.start();
  }

  async start(sitePorts: number[]): Promise<void> {
    const { client, record } = this.server;
    const options = ['--server', `http://127.0.0.1:${record.address.port}`];
    const names = Array.from({ length: this.count }, (_, at) => `worker-${at}`);
    for (const name of names)
      this.all.push(await TestWorker.start(client, name, options, [...this.controlPorts(), ...sitePorts]));
  }

  async strike(fault: WorkerFault, dice: Dice): Promise<void> {
    const [temporal, outageMs] = [this.temporal!, dice.pick(OUTAGES_MS)];
    const worker = dice.pick(await this.busy());
    if (fault === 'Temporal killed') {
      return this.inTurn(temporal, async () => {
        await temporal.kill();
        await sleep(outageMs);
        await temporal.run();
      });
    }
    await this.inTurn(worker, async () => {
      await this.revive(worker);
      if (fault === 'worker killed') {
        worker.signal('SIGKILL');
        await worker.ended();
        return worker.run();
      }
      if (fault === 'worker frozen') worker.signal('SIGSTOP');
      else worker.network.cut(...this.controlPorts());
      await sleep(outageMs);
      worker.signal('SIGCONT');
      worker.network.mend();
    });
  }

  /** Restarts a worker that has died by itself. */
  async watch(): Promise<void> {
    const dead = this.all.filter((worker) => !worker.isRunning);
    await Promise.all(dead.map((worker) => this.inTurn(worker, () => this.revive(worker))));
  }

  /** Resolves once each takes tasks again. */
  async ready(): Promise<void> {
    await Promise.all(this.all.map((worker) => this.inTurn(worker, () => worker.is('ready'))));
  }

  /** Their homes stay until `close`. */
  async stop(): Promise<void> {
    await Promise.all(this.all.map((worker) => worker.stop()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.all.map((worker) => worker.close()), this.temporal?.close()]);
  }

  /** Those that run a task, or all if none soon does. */
  private async busy(): Promise<TestWorker[]> {
    for (const deadline = Date.now() + HUNT_MS; Date.now() < deadline; await sleep(300)) {
      const listed = await this.server.client.listWorkers({});
      const busy = this.all.filter((worker) => listed.some(({ name, running }) => name === worker.name && running));
      if (busy.length) return busy;
    }
    return this.all;
  }

  private controlPorts(): number[] {
    return [this.server.record.address.port, this.temporal!.port];
  }

  private async revive(worker: TestWorker): Promise<void> {
    if (worker.isRunning) return;
    this.findings.add('crashes', `${worker.name}, pid ${worker.pid}: ${worker.said.slice(-3000)}`);
    await worker.run();
  }

  /** A worker that does not come back leaves its stores' tasks waiting. */
  private inTurn(subject: object, work: () => Promise<void>): Promise<void> {
    if (!this.turns.has(subject)) this.turns.set(subject, pLimit(1));
    return this.turns.get(subject)!(work).catch((error: unknown) => this.findings.add('tasks stuck', messageOf(error)));
  }
}
