import { sellerCalls } from './analysis/calls.ts';
import { createApp } from './api/app.ts';
import { Gate } from './api/gate.ts';
import { Listeners } from './api/listeners.ts';
import { apiRouter } from './api/router.ts';
import { authHandlers } from './api/routes/auth.ts';
import { changeHandlers } from './api/routes/changes.ts';
import { fileHandlers } from './api/routes/files.ts';
import { inboxHandlers } from './api/routes/inbox.ts';
import { liveHandlers } from './api/routes/live.ts';
import { providerHandlers } from './api/routes/providers.ts';
import { skillHandlers } from './api/routes/skills.ts';
import { storeHandlers } from './api/routes/stores.ts';
import { systemHandlers } from './api/routes/system.ts';
import { tableHandlers } from './api/routes/tables.ts';
import { taskHandlers } from './api/routes/tasks.ts';
import { Sockets } from './api/sockets.ts';
import { Auth } from './auth/auth.ts';
import { digestOf } from './auth/credentials.ts';
import { Browsers } from './browsers/pool.ts';
import { OWNER } from './contract/auth.ts';
import type { ServerStatus } from './contract/system.ts';
import { Engine } from './engine/engine.ts';
import { WRAPPER_FORMAT } from './engine/wrapper.ts';
import { Mux } from './mux/mux.ts';
import type { MuxHost } from './mux/types.ts';
import { Feed } from './platform/feed.ts';
import { log } from './platform/log.ts';
import type { Practice } from './practice/index.ts';
import { PracticeStores } from './practice-stores.ts';
import { Providers } from './providers/providers.ts';
import { Relay } from './providers/relay.ts';
import { readBuild } from './skills/build-record.ts';
import { Skills } from './skills/skills.ts';
import { openDatabase } from './storage/database.ts';
import type { Home } from './storage/home.ts';
import { SettingsFile } from './storage/settings.ts';
import { Vault } from './storage/vault.ts';
import { StoreKeeper } from './stores/keeper.ts';
import { Secrets } from './stores/secrets.ts';
import { Sessions } from './stores/sessions.ts';
import { Stores } from './stores/stores.ts';
import { Tasks } from './tasks/tasks.ts';
import { DATABASE_FILE } from './upkeep/data.ts';
import { lockHome } from './upkeep/home-lock.ts';
import { problemsOf } from './upkeep/problems.ts';
import { type Address, announce } from './upkeep/server-record.ts';
import { UpgradeWatch } from './upkeep/upstream.ts';

export interface ServerOptions extends Address {
  home: Home;
  /** Makes the practice stores, and launches their first jobs. */
  practice?: boolean;
  /** Comes up, but runs no task: to see whether it can. */
  trial?: boolean;
}

export type Parts = Awaited<ReturnType<typeof startParts>>;

export interface Server extends Parts {
  url: string;
  practice: Practice | undefined;
  /** The ids of the practice stores' first jobs, if this start launched them. */
  firstJobs: string[];
  close(): Promise<void>;
}

/** Registers what undoes a step. They run last first. */
type OnClose = (undo: () => unknown) => void;

const RECHECK_MS = 30_000;

async function startParts(home: Home, settings: SettingsFile, consolePorts: number[], onClose: OnClose) {
  const database = openDatabase(home.path(DATABASE_FILE));
  onClose(() => database.close());
  const [feed, vault] = [new Feed(), new Vault(home)];
  const stores = new Stores(database, home, feed);
  const secrets = new Secrets(database, vault);
  const sessions = new Sessions(database, secrets, feed);
  const providers = new Providers(database, vault);
  const relay = await Relay.start();
  onClose(() => relay.close());
  const skills: Skills = await Skills.start({
    home,
    settings,
    feed,
    engineVersion: () => engine.version,
    siteRulesChanged: () => mux.refresh(),
  });
  onClose(() => skills.close());

  const browsers = new Browsers({ home, settings });
  onClose(() => browsers.closeAll());
  const host: MuxHost = {
    accessOf: (id) => ({ ...stores.resolve(OWNER, id), secrets: secrets.open(id) }),
    siteRules: () => skills.siteRules(),
    ownPorts: () => [...consolePorts, relay.endpoint.port],
    pageSeen: (id, url, site) => sessions.pageSeen(id, url, site),
    browserChanged: (id) => sessions.changed(id),
    calls: sellerCalls({
      thresholdsOf: (id) => stores.find(id)?.thresholds ?? {},
      chromeSetting: () => settings.get('browser.path'),
    }),
  };
  const mux: Mux = await Mux.start({ home, settings, browsers, host });
  onClose(() => mux.close());
  const outside = { open: (storeId: string) => tasks.openOutside(storeId) };
  const engine: Engine = await Engine.start({ home, settings, mux: mux.endpoint, outside });
  onClose(() => engine.close());
  await engine.adopt(stores.list());

  const basics = { home, settings, database, feed, stores, secrets, skills, providers, relay, mux, engine };
  const tasks: Tasks = new Tasks({ ...basics, vault });
  onClose(() => tasks.close());
  const ownPorts = (): number[] => [...host.ownPorts(), mux.endpoint.port];
  const keeper = new StoreKeeper({ ...basics, sessions, browsers, tasks, ownPorts });
  return { ...basics, browsers, tasks, keeper, auth: new Auth(database) };
}

function serveApi(parts: Parts, listeners: Listeners, onClose: OnClose): void {
  const { version } = readBuild();
  const { url } = listeners;
  const upgrades = new UpgradeWatch(parts.home.run('upstream'));
  onClose(() => upgrades.close());
  const status = (): ServerStatus => ({
    running: true,
    pid: process.pid,
    url,
    version,
    wrapperFormat: WRAPPER_FORMAT,
    problems: problemsOf(parts.settings, parts.engine),
    upgrade: parts.settings.get('upgrade.check') ? upgrades.newer() : null,
  });
  const cookieName = `shopmux-${digestOf(parts.home.root).slice(0, 12)}`;
  const gate = new Gate(parts.auth, cookieName, (name) => listeners.answersTo(name));
  const wired = { ...parts, gate, url, status };
  const handlers = {
    ...systemHandlers(wired),
    ...authHandlers(wired),
    ...storeHandlers(wired),
    ...providerHandlers(wired),
    ...taskHandlers(wired),
    ...fileHandlers(wired),
    ...changeHandlers(wired),
    ...inboxHandlers(wired),
    ...skillHandlers(wired),
    ...tableHandlers(wired),
  };
  const sockets = new Sockets(liveHandlers(wired), gate);
  listeners.serve(createApp(apiRouter(handlers, gate, version), gate), sockets);
  const expiry = setInterval(() => gate.recheck(), RECHECK_MS);
  onClose(() => {
    clearInterval(expiry);
    listeners.close();
    sockets.close();
  });
}

async function boot(options: ServerOptions, onClose: OnClose): Promise<Omit<Server, 'close'>> {
  const { home, host } = options;
  onClose(lockHome(home));
  const settings = new SettingsFile(home);
  const listeners = await Listeners.open(host, options.port, settings);
  onClose(() => listeners.close());
  const { url, port, ownerPort } = listeners;

  // Tasks stop before the marketplace does.
  let practice: Practice | undefined;
  onClose(() => practice?.close());
  const parts = await startParts(home, settings, [port, ownerPort], onClose);
  const practiceStores = new PracticeStores(parts);
  if (options.practice || practiceStores.exist()) {
    practice = await practiceStores.startMarketplace();
    await practiceStores.settle(practice.url);
  }

  serveApi(parts, listeners, onClose);
  if (!options.trial) parts.tasks.start();
  const firstJobs = options.practice ? await practiceStores.launchFirstJobs() : [];
  onClose(await announce(home, { address: { host, port }, ownerPort, ownerToken: parts.auth.ownerToken }));
  log.info(`shopmux ${readBuild().version} is ready at ${url}`);
  return { ...parts, url, practice, firstJobs };
}

/** Resolves once the server is ready. A start that fails leaves nothing running. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const undos: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> =>
    (closing ??= (async () => {
      for (const undo of undos.toReversed()) {
        try {
          await undo();
        } catch (error) {
          log.error(error, 'A part did not close');
        }
      }
    })());
  try {
    return { ...(await boot(options, (undo) => undos.push(undo))), close };
  } catch (error) {
    await close();
    throw error;
  }
}
