import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import type { SettingKey, Settings } from '../../app/contract/settings.ts';
import { Dice } from '../../app/practice/seed/dice.ts';
import type { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';
import { ScriptedModel } from '../support/model.ts';
import { portOf } from '../workers/cluster.ts';
import { ApiWrites } from './api-writes.ts';
import { Audit, storeOf } from './audit.ts';
import { Evidence } from './evidence.ts';
import { FAULTS, type Fault, Faults } from './faults.ts';
import { Findings, Tally } from './findings.ts';
import { type Job, jobOf } from './jobs.ts';
import { Marketplace } from './marketplace.ts';
import { Person, STUCK_MS } from './person.ts';
import { Seller, type SellerSurroundings } from './seller.ts';
import { SoakServer } from './server.ts';
import { Shop } from './shop.ts';
import { LOST_SECONDS, WORKER_FAULTS, workerOf, Workers } from './workers.ts';

export interface SoakOptions {
  stores: number;
  tasks: number;
  seed: string;
  workers: number;
  home: Home;
  /** The home is a small volume, and /tmp is this run's alone. */
  isUnshared: boolean;
}

const JOBS_PER_ROUND = 100;
const STORES_PER_ROUND = 6;
const JOBS_AT_ONCE = 8;
const JOBS_PER_FAULT = 8;
const LINGER_MS = 20_000;
const COMMAND_SECONDS = 10;
const SETTINGS: Partial<Settings> = {
  'skills.sync': false,
  'upgrade.check': false,
  'engine.commandSeconds': COMMAND_SECONDS,
  'tasks.outsideIdleMinutes': 0.15,
  'tasks.maxMinutes': 1.5,
  'workers.lostSeconds': LOST_SECONDS,
};

async function lasting(ms: number, look: () => string[] | Promise<string[]>): Promise<string[]> {
  for (const deadline = Date.now() + ms; ; await sleep(300)) {
    const left = await look();
    if (!left.length || Date.now() > deadline) return left;
  }
}

/** A restart mends much, so each round kills the server early, and is audited on the server that had the other faults. */
export class Soak {
  private readonly began = Date.now();
  private readonly server: SoakServer;
  private readonly workers: Workers;
  private readonly faults: Faults;
  private readonly person: Person;
  private readonly audit: Audit;
  private readonly evidence: Evidence;
  private readonly selling: SellerSurroundings;
  private readonly sellers = new Map<number, Seller>();

  private constructor(
    private readonly options: SoakOptions,
    private readonly findings: Findings,
    private readonly shop: Shop,
    private readonly model: ScriptedModel,
  ) {
    const { home, seed, isUnshared } = options;
    const server = (this.server = new SoakServer(home, findings));
    const workers = (this.workers = new Workers(options.workers, server, findings));
    const faults = (this.faults = new Faults(server, workers, isUnshared));
    const work = new Tally();
    const writes = new ApiWrites(findings, work);
    const marketplace = new Marketplace((write) => writes.judge(write), faults.done, new Dice(seed, 'APIs'));
    const person = (this.person = new Person({
      server,
      shop,
      apiWrites: writes,
      model,
      findings,
      faults: faults.done,
    }));
    this.selling = { client: server.client, person, marketplace, writes, findings, work, seed };
    this.audit = new Audit(home, findings);
    this.evidence = new Evidence(home, () => ({ tasks: person.tasks, faults: faults.log, workers: workers.all }));
  }

  static async start(options: SoakOptions): Promise<Soak> {
    const findings = new Findings((line) => console.log(soak.evidence.explain(line)));
    const soak: Soak = new Soak(options, findings, await Shop.start(findings), await ScriptedModel.start());
    return soak;
  }

  /** Says whether every count is 0. */
  async run(): Promise<boolean> {
    const { tasks, isUnshared } = this.options;
    const temporary = (): string[] => (isUnshared ? readdirSync('/tmp').map((name) => `/tmp/${name}`) : []);
    const before = temporary();
    let watch: NodeJS.Timeout | undefined;
    try {
      await this.setUp();
      watch = setInterval(() => void this.faults.watch(), 1000);
      for (let round = 0; round * JOBS_PER_ROUND < tasks; round++) await this.round(round);
      // Earlier rounds' stores have since lived through the others' faults.
      if (tasks > JOBS_PER_ROUND) await Seller.checkHistory([...this.sellers.values()], this.selling);
    } catch (error) {
      this.findings.add('tasks lost', `all that were still to come: ${inspect(error)}`);
    }
    clearInterval(watch);
    await this.workers.stop();
    await this.server.stop();
    for (const each of [this.shop, this.model, this.selling.marketplace]) each.close();
    await this.checkProcesses(() => false);
    for (const audit of this.audits()) audit.checkFiles();
    await this.workers.close();
    this.findings.add('files left', ...temporary().filter((path) => !before.includes(path)));
    this.audit.checkMarks();
    this.audit.checkDatabase();
    return this.report();
  }

  private async setUp(): Promise<void> {
    const [{ home, stores, workers }, { marketplace }] = [this.options, this.selling];
    await Promise.all([this.workers.startTemporal(), marketplace.start()]);
    const settings = new SettingsFile(home.create());
    for (const [key, value] of Object.entries(SETTINGS)) settings.set(key as SettingKey, value);
    settings.set('workers.temporal', this.workers.temporal?.address ?? '');
    await this.server.start();
    await this.workers.start([this.shop.url, marketplace.url].map(portOf));
    for (const worker of this.workers.all) new SettingsFile(worker.home).set('engine.commandSeconds', COMMAND_SECONDS);
    await this.person.setUp(stores, (store) => workerOf(store, workers));
  }

  private async round(round: number): Promise<void> {
    const { seed, tasks, workers } = this.options;
    const [dice, found] = [new Dice(seed, `round ${round}`), this.findings.total];
    const first = (round * STORES_PER_ROUND) / 2;
    const stores = [
      ...new Set(Array.from({ length: STORES_PER_ROUND }, (_, at) => (first + at) % this.options.stores)),
    ];
    const count = Math.min(JOBS_PER_ROUND, tasks - round * JOBS_PER_ROUND);
    const early = dice.between(Math.floor(count / 8), Math.floor(count / 3));
    const further = Array.from({ length: Math.floor(count / JOBS_PER_FAULT) }, () => dice.pick(FAULTS));
    const plan = [...FAULTS, ...further].map((fault): [number, Fault] => [dice.between(0, count - 1), fault]);
    plan.push([early, 'server']);
    if (workers) for (const fault of WORKER_FAULTS) plan.push([dice.between(0, Math.floor(count * 0.7)), fault]);

    const here = stores.filter((store) => !workerOf(store, workers));
    const jobs = Array.from({ length: count }, (_, at) => jobOf(round * JOBS_PER_ROUND + at + 1, stores, here, dice));
    const [line, strikes] = [jobs.entries(), [] as Promise<void>[]];
    const work = async (): Promise<void> => {
      for (const [at, job] of line) {
        for (const [when, fault] of plan) {
          if (when === at) strikes.push(this.faults.strike(fault, new Dice(seed, fault, String(job.n))));
        }
        await (job.by === 'seller' ? this.sellerOf(job.store).do(job) : this.person.do(job)).catch((error: unknown) =>
          this.findings.add('tasks lost', `job ${job.n} was refused: ${inspect(error)}`),
        );
      }
    };
    await Promise.all(Array.from({ length: JOBS_AT_ONCE }, work));
    await Promise.all(strikes);
    await this.workers.ready();
    await Promise.all(stores.map((store) => this.checkStore(store, -1 - round * 1000 - store)));
    await this.settle();
    const sellers = [...this.sellers].flatMap(([store, seller]) => (stores.includes(store) ? seller : []));
    await Seller.checkHistory(sellers, this.selling);
    console.log(`${jobs.at(-1)?.n} jobs after ${this.seconds()} s, ${this.findings.total} found`);
    if (this.findings.total > found) console.log(this.evidence.keep());
  }

  private sellerOf(store: number): Seller {
    if (!this.sellers.has(store)) this.sellers.set(store, new Seller(store, this.selling));
    return this.sellers.get(store)!;
  }

  /** With the faults over, a store must work again with nobody's help. */
  private async checkStore(store: number, n: number): Promise<void> {
    const job: Job = { n, store, by: 'script', does: 'download', isWanted: false };
    const task = await this.person.do(job);
    if (task?.status !== 'done') this.findings.add('tasks lost', `job ${n}, which met no fault: ${task?.detail}`);
  }

  private async settle(): Promise<void> {
    const unended = await lasting(STUCK_MS, async () => {
      await this.person.decideAll();
      return this.audit.tasks().flatMap(({ id, endedAt }) => (endedAt ? [] : id));
    });
    for (const id of unended) await this.person.giveUpOn(id);
    this.findings.add('tasks stuck', ...(await lasting(LINGER_MS, () => this.audit.unendedBatches())));
    this.audit.checkTasks(this.person.tasks, this.shop.visited);
    this.audit.checkDatabase();
    this.findings.add('tabs left', ...(await lasting(LINGER_MS, () => this.shop.openTabs())));
    // An idle browser stays open, with the shell that holds its pipe.
    const holdsLivePipe = (command: string): boolean =>
      existsSync(`/proc/${/shopmux-pipe-holder (\d+)/.exec(command)?.[1]}`);
    await this.checkProcesses(
      (pid, command) => pid === this.server.record.pid || /^\S*chrom/i.test(command) || holdsLivePipe(command),
    );
  }

  private async checkProcesses(belongs: (pid: number, command: string) => boolean): Promise<void> {
    const left = await lasting(LINGER_MS, async () =>
      (await Promise.all(this.audits().map((audit) => audit.processes())))
        .flat()
        .flatMap(({ pid, command, folder }) =>
          belongs(pid, command) ? [] : `${pid} in ${folder}: ${command.slice(0, 200)}`,
        ),
    );
    this.findings.add('processes left', ...left);
  }

  /** Of the server's home, and of each worker's. */
  private audits(): Audit[] {
    return [this.audit, ...this.workers.all.map(({ home }) => new Audit(home, this.findings))];
  }

  private seconds(): number {
    return Math.round((Date.now() - this.began) / 1000);
  }

  private report(): boolean {
    const { stores, tasks, seed, workers } = this.options;
    this.faults.done.set('page hung', this.shop.hung.size);
    const endings = new Tally();
    const stored = this.audit.tasks();
    for (const { kind, status, reason } of stored) endings.add(`${kind} ${reason ?? status}`);
    const onWorkers = stored.filter((task) => workerOf(storeOf(task), workers));
    const counts = Object.entries(this.findings.counts());
    if (this.findings.total) console.log(this.evidence.keep());
    console.log(`${stores} stores, ${tasks} jobs, seed ${seed}, ${workers} workers, ${this.seconds()} s
Faults: ${this.faults.done.toString()}
Tasks: ${endings.toString()}
Tasks on workers: ${onWorkers.length}
Writes by browser: ${this.shop.approved.size} approved, ${this.shop.written.size} arrived
On the marketplace: ${this.selling.work.toString()}
${counts.map(([counter, count]) => `${counter}: ${count}`).join('\n')}`);
    return !this.findings.total;
  }
}
