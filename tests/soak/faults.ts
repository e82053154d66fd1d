import { execFile } from 'node:child_process';
import { appendFile, rm, statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { hasCode } from '../../app/platform/files.ts';
import { descendantsOf, describeProcess, signalIfSame } from '../../app/platform/processes.ts';
import type { Dice } from '../../app/practice/seed/dice.ts';
import { Tally } from './findings.ts';
import type { SoakServer } from './server.ts';
import type { WorkerFault, Workers } from './workers.ts';

/** A task's host, daemon, bridge and calls are forks of one Python, and cannot be told apart. */
const VICTIMS = {
  browser: /^(?!.*--type=).*--remote-debugging-pipe/,
  renderer: /--type=renderer/,
  daemon: /^\S*python\S* .*host\.py/,
  agent: /^\S*\/claude /,
};
export const FAULTS = ['browser', 'daemon', 'agent', 'renderer', 'disk'] as const;
export type Fault = (typeof FAULTS)[number] | 'server' | WorkerFault;

const HUNT_MS = 5000;
const FULL_MS = 3000;

function isVictim(fault: Fault): fault is keyof typeof VICTIMS {
  return fault in VICTIMS;
}

export class Faults {
  /** Only what really happened: a kill that found no victim is left out. */
  readonly done = new Tally();
  /** When each began and ended. */
  readonly log: string[] = [];
  /** A server cannot start on a full disk, so these two take turns. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly server: SoakServer,
    private readonly workers: Workers,
    private readonly mayFill: boolean,
  ) {}

  async strike(fault: Fault, dice: Dice): Promise<void> {
    await sleep(dice.between(0, 1500));
    if (fault === 'server') await this.inTurn(() => this.noted('server killed', () => this.server.kill()));
    else if (isVictim(fault)) await this.kill(fault, dice);
    else if (fault !== 'disk') await this.noted(fault, () => this.workers.strike(fault, dice));
    else if (this.mayFill) await this.inTurn(() => this.noted('disk filled', () => this.fill()));
  }

  /** Restarts a server or a worker that has died by itself. */
  async watch(): Promise<void> {
    await Promise.all([this.inTurn(() => this.server.revive()), this.workers.watch()]);
  }

  private async noted(name: string, work?: () => Promise<void>): Promise<void> {
    this.log.push(`${new Date().toISOString()} ${name}`);
    this.done.add(name);
    if (!work) return;
    await work();
    this.log.push(`${new Date().toISOString()} ${name}: over`);
  }

  private async kill(kind: keyof typeof VICTIMS, dice: Dice): Promise<void> {
    for (const deadline = Date.now() + HUNT_MS; Date.now() < deadline; await sleep(500)) {
      const hosts = [this.server.record, ...this.workers.all];
      const family = (await Promise.all(hosts.map(({ pid }) => descendantsOf(pid)))).flat();
      const described = await Promise.all(family.map(({ pid }) => describeProcess(pid)));
      const victims = family.filter((_, at) => VICTIMS[kind].test(described[at]?.words.join(' ') ?? ''));
      if (victims.length && (await signalIfSame(dice.pick(victims), 'SIGKILL'))) return this.noted(`${kind} killed`);
    }
  }

  /** Takes whatever is freed meanwhile too. */
  private async fill(): Promise<void> {
    const [ballast, block] = [this.server.home.path('ballast'), Buffer.alloc(16 * 1024 * 1024)];
    const { bavail, bsize } = await statfs(this.server.home.root);
    // Far quicker than writing. It fails if more than a block was taken meanwhile.
    await promisify(execFile)('fallocate', ['-l', String(bavail * bsize - block.length), ballast]).catch(() => {});
    for (let until = Number.POSITIVE_INFINITY; Date.now() < until; ) {
      await appendFile(ballast, block).catch((error: unknown) => {
        if (!hasCode(error, 'ENOSPC')) throw error;
        until = Math.min(until, Date.now() + FULL_MS);
        return sleep(50);
      });
    }
    await rm(ballast);
  }
}
