import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { dirname, join } from 'node:path';
import type { Endpoint } from '../platform/endpoint.ts';
import { allowedEnvironment } from '../platform/environment.ts';
import { removeFolder } from '../platform/files.ts';
import { JAIL_HAS_OWN_NETWORK, jailed, killBubblewrap, reaped } from '../platform/jail.ts';
import { log } from '../platform/log.ts';
import { killTree, recordOf } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';
import type { ProcessRecords } from '../storage/process-records.ts';
import { PYTHON_FOLDER, type Runtime } from './runtime.ts';
import type { Jail, JailRequest } from './types.ts';
import { PUBLIC_SLUG, pathWithWrapper, writeWrapper } from './wrapper.ts';

export interface JailSetup {
  home: Home;
  runtime: Runtime;
  mux: Endpoint;
  api: Pick<Endpoint, 'accept'>;
  records: ProcessRecords;
  callSeconds: number;
  /** `reaped` has no walls, but its processes still end with it. */
  confinement: 'jailed' | 'reaped' | 'none';
}

/** A task's processes: `host.py`, which keeps the engine warm, and whatever runs below it. */
export class TaskJail implements Jail {
  readonly env: Record<string, string>;
  readonly wrapper: string;
  /** What the wrapper needs to find the task. */
  readonly identity: Record<string, string>;
  private readonly folder: string;
  private readonly bridges: Server[] = [];
  private child: ChildProcessWithoutNullStreams | undefined;
  private gone: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly request: JailRequest,
    private readonly setup: JailSetup,
  ) {
    const { taskId, token, workspace } = request;
    const { home, runtime, mux } = setup;
    const slug = request.store?.slug ?? PUBLIC_SLUG;
    this.wrapper = writeWrapper(home, slug);
    const ownHome = join(workspace, '.home');
    mkdirSync(ownHome, { recursive: true, mode: 0o700 });
    this.folder = setup.records.temporaryFolder();
    mkdirSync(join(this.folder, 'tmp'));
    this.identity = {
      SHOPMUX_TASK: taskId,
      SHOPMUX_TASK_STORE: slug,
      SHOPMUX_TASK_TOKEN: token ?? '',
      SHOPMUX_TASK_DIR: this.folder,
      SHOPMUX_WORKSPACE: workspace,
      SHOPMUX_MUX_PORT: String(mux.port),
      SHOPMUX_PYTHON: runtime.python,
      SHOPMUX_ENGINE: PYTHON_FOLDER,
    };
    this.env = {
      ...this.identity,
      ...(process.env.TZ ? { TZ: process.env.TZ } : {}),
      PATH: pathWithWrapper(home, slug, `${dirname(runtime.python)}:/usr/local/bin:/usr/bin:/bin`),
      HOME: ownHome,
      TMPDIR: join(this.folder, 'tmp'),
      LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    };
  }

  spawn(command: string, args: string[], env: Record<string, string>): ChildProcessWithoutNullStreams {
    return this.start([command, ...args], env);
  }

  /** For a caller who is outside: the engine alone. Resolves once the wrapper can reach it. */
  async serve(): Promise<void> {
    const child = this.start([], { ...allowedEnvironment(), ...this.identity });
    let complaints = '';
    child.stderr.on('data', (chunk: Buffer) => {
      complaints = (complaints + chunk.toString()).slice(-500);
    });
    const failed = once(child, 'close').then(() =>
      Promise.reject(new Error(`The engine did not start: ${complaints}`)),
    );
    await Promise.race([once(child.stdout, 'data'), failed]);
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const pid = this.isRunning && this.child?.pid;
    if (pid && this.child && this.setup.confinement !== 'none' && process.platform === 'linux') {
      await killBubblewrap(this.child).catch((error: unknown) => log.warn(error));
    } else if (pid) {
      const record = await recordOf(pid);
      if (record) await killTree(record);
    }
    await this.gone;
    for (const bridge of this.bridges.splice(0)) bridge.close();
    await removeFolder(this.folder);
  }

  private start(command: string[], env: Record<string, string>): ChildProcessWithoutNullStreams {
    if (this.child || this.isClosed) throw new Error('A jail runs one command, once.');
    const { runtime, confinement, callSeconds, mux, api, records } = this.setup;
    const endpoints = [mux, ...this.request.endpoints];
    const isJailed = confinement === 'jailed';
    const bridged = isJailed && JAIL_HAS_OWN_NETWORK ? endpoints : [];
    for (const endpoint of bridged) this.bridge(endpoint.port, endpoint);
    this.bridge('mux', mux);
    // The task API has no port, since a jail on macOS can reach only two.
    this.bridge('api', api);
    const ports = endpoints.map(({ port }) => port);
    const options = { callSeconds, bridge: bridged.map(({ port }) => port), direct: isJailed ? ports : null };
    const host = [runtime.python, '-B', '-E', join(PYTHON_FOLDER, 'host.py'), JSON.stringify(options), ...command];
    const [program = '', ...args] = isJailed
      ? this.withWalls(ports, host)
      : confinement === 'reaped'
        ? reaped(host)
        : host;
    const child = spawn(program, args, { cwd: this.request.workspace, env, detached: true });
    this.child = child;
    this.gone = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    if (child.pid) records.keep(child.pid, this.gone).catch((error: unknown) => log.warn(error));
    return child;
  }

  private bridge(name: string | number, to: Pick<Endpoint, 'accept'>): void {
    const server = createServer({ allowHalfOpen: true }, (socket) => to.accept(socket));
    this.bridges.push(server.on('error', (error) => log.warn(error)).listen(join(this.folder, `${name}.sock`)));
  }

  private withWalls(ports: number[], host: string[]): string[] {
    const { home, runtime } = this.setup;
    const { workspace, readable } = this.request;
    const ours = [PYTHON_FOLDER, dirname(this.wrapper), home.path('bin', '_guard')];
    const walls = { readable: [...runtime.folders, ...ours, ...readable], writable: [workspace, this.folder] };
    return jailed({ ...walls, secret: home.root, ports, cwd: workspace, temporary: join(this.folder, 'tmp') }, host);
  }
}
