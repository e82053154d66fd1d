import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { messageOf } from '../contract/errors.ts';
import { writeAtomically } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import { isAlive } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';
import { type Caller, identifyCaller } from './callers.ts';
import type { TaskCell } from './cell.ts';
import type { OutsideCalls, StoreIdentity } from './types.ts';
import { ticketPath } from './wrapper.ts';

const MAX_LINE = 500;
const MAX_CALLERS_PER_STORE = 32;

type OutsideTask = Awaited<ReturnType<OutsideCalls['open']>>;

interface Visit {
  store: StoreIdentity;
  caller: Caller;
  task: Promise<OutsideTask>;
  cell?: Promise<TaskCell>;
}

export interface DoorSetup {
  home: Home;
  outside: OutsideCalls;
  /** Throws if the engine cannot run. */
  check(): void;
  cellFor(store: StoreIdentity, task: OutsideTask): TaskCell;
}

/**
 * Where a wrapper that is called outside any task gets one. It speaks in lines, which bash can do by itself. A store's
 * ticket opens such a task and nothing else, and lasts until the server stops.
 */
export class Door {
  private readonly server = createServer((socket) => this.greet(socket));
  private readonly tickets = new Map<string, StoreIdentity>();
  private readonly visits = new Set<Visit>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly setup: DoorSetup) {}

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  issue(store: StoreIdentity): void {
    this.revoke(store);
    const secret = randomBytes(32).toString('base64url');
    this.tickets.set(secret, store);
    writeAtomically(
      ticketPath(this.setup.home, store.slug),
      `${(this.server.address() as AddressInfo).port} ${secret}\n`,
    );
  }

  revoke(store: StoreIdentity): void {
    for (const [secret, { id }] of this.tickets) if (id === store.id) this.tickets.delete(secret);
    rmSync(ticketPath(this.setup.home, store.slug), { force: true });
  }

  async close(): Promise<void> {
    this.server.close();
    for (const store of this.tickets.values()) this.revoke(store);
    await Promise.all([...this.visits].map((visit) => this.leave(visit)));
  }

  private greet(socket: Socket): void {
    let line = '';
    socket.setNoDelay().setTimeout(60_000, () => socket.destroy());
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk) => {
      line += chunk.toString('latin1');
      if (line.length > MAX_LINE) return void socket.destroy();
      if (!line.includes('\n')) return;
      socket.removeAllListeners('data');
      this.admit(line.trimEnd()).then(
        ({ identity }) =>
          socket.end(
            `ok\n${Object.entries(identity)
              .map((pair) => `${pair.join('=')}\n`)
              .join('')}`,
          ),
        (error: unknown) => socket.end(`no ${messageOf(error).replaceAll('\n', ' ')}\n`),
      );
    });
  }

  private async admit(line: string): Promise<TaskCell> {
    const [secret = '', pid, name] = line.split(' ');
    const store = this.tickets.get(secret);
    if (!store) throw new Error('this store’s ticket is not valid. Is the store removed, or the server another one?');
    if (!name && !/^\d{1,10}$/.test(pid ?? '')) throw new Error('the caller gave neither its pid nor a name.');
    this.setup.check();
    const caller = name ? { key: name } : await identifyCaller(Number(pid));
    // In turn, so that a caller's simultaneous first calls get one task.
    const found = this.turn.then(() => this.visitOf(store, caller));
    this.turn = found.catch(() => {});
    const visit = await found;
    const task = await visit.task;
    const start = async (): Promise<TaskCell> => {
      task.ended.throwIfAborted();
      const cell = this.setup.cellFor(store, task);
      await cell.serve().catch((error: unknown) => cell.close().then(() => Promise.reject(error)));
      return cell;
    };
    visit.cell = visit.cell?.then((cell) => (cell.isRunning ? cell : cell.close().then(start)), start) ?? start();
    return visit.cell;
  }

  private async visitOf(store: StoreIdentity, caller: Caller): Promise<Visit> {
    const atStore = [...this.visits].filter((visit) => visit.store.id === store.id);
    const own = atStore.find((visit) => visit.caller.key === caller.key);
    if (own) return own;
    // A program that runs one shell after another, as Claude Code does, is one caller. Shells side by side are not.
    for (const visit of atStore) {
      const { key, errand } = visit.caller;
      if ((errand?.sender ?? key) !== (caller.errand?.sender ?? caller.key)) continue;
      if (!errand || !(await isAlive(errand.process))) return Object.assign(visit, { caller });
    }
    if (atStore.length >= MAX_CALLERS_PER_STORE) {
      throw new Error(`this store already has ${MAX_CALLERS_PER_STORE} outside callers. Stop one: shopmux task list`);
    }
    const visit: Visit = { store, caller, task: this.setup.outside.open(store.id) };
    this.visits.add(visit);
    const leave = (): void => void this.leave(visit).catch((error: unknown) => log.warn(error));
    visit.task.then(({ ended }) => (ended.aborted ? leave() : ended.addEventListener('abort', leave)), leave);
    return visit;
  }

  private async leave(visit: Visit): Promise<void> {
    this.visits.delete(visit);
    await (await visit.cell?.catch(() => undefined))?.close();
  }
}
