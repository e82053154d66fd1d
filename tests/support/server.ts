import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { User } from '../../app/contract/auth.ts';
import { type Client, createClient, type Transport } from '../../app/contract/client.ts';
import type { SettingKey, Settings } from '../../app/contract/settings.ts';
import type { Store } from '../../app/contract/stores.ts';
import { type Server, startServer } from '../../app/main.ts';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { type Account, type Practice, startPractice } from '../../app/practice/index.ts';
import { practiceContext } from '../../app/stores/practice-context.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';

export interface CliOptions {
  stdin?: string;
  env?: Record<string, string>;
  cwd?: string;
  /** Another copy of the product than this one. */
  root?: string;
}

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface TestOptions {
  settings?: Partial<Settings>;
  /** Given, it is left in place at the end. */
  home?: Home;
}

export function temporaryFolder(): string {
  return mkdtempSync(join(tmpdir(), 'shopmux-test-'));
}

/** Runs the built command line. */
export async function runCli(home: Home, args: string[], options: CliOptions = {}): Promise<CliResult> {
  const env = { ...allowedEnvironment('XDG_CACHE_HOME'), SHOPMUX_HOME: home.root, ...options.env };
  const child = spawn(join(options.root ?? productRoot, 'bin', 'shopmux'), args, { env, cwd: options.cwd });
  child.stdin.on('error', () => {}).end(options.stdin);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** The whole server in this process, on a temporary home, with a practice marketplace beside it. */
export class TestServer {
  /** With an admin's rights. Both go on working after a restart. */
  readonly transport: Transport = (path, init) => this.transportFor(this.app.auth.ownerToken)(path, init);
  readonly client: Client = createClient(this.transport);

  constructor(
    public app: Server,
    readonly practice: Practice,
    private readonly keepsHome: boolean,
  ) {}

  get home(): Home {
    return this.app.home;
  }

  get url(): string {
    return this.app.url;
  }

  transportFor(token: string): Transport {
    return (path, init) => {
      const headers = new Headers(init.headers);
      headers.set('authorization', `Bearer ${token}`);
      // A connection kept open would be a dead one after a restart.
      headers.set('connection', 'close');
      return fetch(this.url + path, { ...init, headers });
    };
  }

  cli(args: string[], options?: CliOptions): Promise<CliResult> {
    return runCli(this.home, args, options);
  }

  /** A one-time sign-in link. */
  async link(user = 'admin'): Promise<string> {
    return (await this.client.createLink({ user })).link;
  }

  async member(
    name: string,
    stores: string[],
  ): Promise<{ user: User; token: string; client: Client; transport: Transport }> {
    const { user } = await this.client.addUser({ name, role: 'member', stores });
    const token = this.app.auth.credentials.createToken(user, 'test').value;
    const transport = this.transportFor(token);
    return { user, token, transport, client: createClient(transport) };
  }

  /** A store with the secrets that sign in to the account: `password`, and `code` if it has TOTP. */
  async practiceStore(account: Account, name: string = account.name): Promise<Store> {
    const store = await this.client.addStore({ name, context: practiceContext(this.practice.url, account) });
    const secret = { store: store.id, sites: [this.practice.url] };
    await this.client.setSecret({ ...secret, name: 'password', value: account.password });
    if (account.totpSeed) await this.client.setSecret({ ...secret, name: 'code', value: account.totpSeed, totp: true });
    return store;
  }

  /** On the same port. `between` runs while the server is down. */
  async restart(between?: () => unknown): Promise<void> {
    await this.app.close();
    await between?.();
    this.app = await startServer({ home: this.home, host: '127.0.0.1', port: Number(new URL(this.url).port) });
  }

  async close(): Promise<void> {
    await this.app.close();
    await this.practice.close();
    if (!this.keepsHome) rmSync(this.home.root, { recursive: true, force: true });
  }
}

export async function startTestServer(options: TestOptions = {}): Promise<TestServer> {
  const home = (options.home ?? new Home(temporaryFolder())).create();
  const settings = new SettingsFile(home);
  for (const [key, value] of Object.entries({ 'skills.sync': false, 'upgrade.check': false, ...options.settings })) {
    settings.set(key as SettingKey, value);
  }
  const app = await startServer({ home, host: '127.0.0.1', port: 0 });
  return new TestServer(app, await startPractice({ port: 0, queueMs: 200 }), options.home !== undefined);
}
