import { createApp } from './api/app.ts';
import { Admission } from './api/admission.ts';
import { Listeners } from './api/listeners.ts';
import { apiRouter } from './api/router.ts';
import { liveHandlers } from './api/routes/live.ts';
import { Sockets } from './api/sockets.ts';
import { digestOf } from './auth/credentials.ts';
import { routeAddresses } from './contract/index.ts';
import type { ServerStatus } from './contract/system.ts';
import { WRAPPER_FORMAT } from './engine/wrapper.ts';
import { type OnClose, type Services, startServices } from './parts.ts';
import { log } from './platform/log.ts';
import type { Practice } from './practice/index.ts';
import { PracticeStores } from './practice-stores.ts';
import { readBuild } from './skills/build-record.ts';
import type { Home } from './storage/home.ts';
import { SettingsFile } from './storage/settings.ts';
import { lockHome } from './upkeep/home-lock.ts';
import { problemsOf } from './upkeep/setup.ts';
import { Retention } from './upkeep/retention.ts';
import { type Address, announce } from './upkeep/server-record.ts';
import { UpgradeWatch } from './upkeep/upstream.ts';

export interface ServerOptions extends Address {
  home: Home;
  /** Makes the practice stores, and launches their first jobs. */
  practice?: boolean;
  /** Comes up, but runs no task: to see whether it can. */
  trial?: boolean;
}

export interface Server extends Services {
  url: string;
  practice: Practice | undefined;
  /** The ids of the practice stores' first jobs, if this start launched them. */
  firstJobs: string[];
  close(): Promise<void>;
}

const RECHECK_MS = 30_000;

function serveApi(services: Services, listeners: Listeners, onClose: OnClose): void {
  const { version } = readBuild();
  const { url } = listeners;
  const upgrades = new UpgradeWatch(services.home.run('upstream'));
  onClose(() => upgrades.close());
  const status = (): ServerStatus => ({
    running: true,
    pid: process.pid,
    url,
    version,
    wrapperFormat: WRAPPER_FORMAT,
    problems: problemsOf(services.settings, services.engine),
    upgrade: services.settings.get('upgrade.check') ? upgrades.newer() : null,
  });
  const cookieName = `shopmux-${digestOf(services.home.root).slice(0, 12)}`;
  const admission = new Admission(services.auth, cookieName, (name) => listeners.answersTo(name));
  const wired = { ...services, admission, url, status };
  const sockets = new Sockets(liveHandlers(wired), admission, services.workers);
  listeners.serve(createApp(apiRouter(wired, version), admission), sockets);
  const expiry = setInterval(() => admission.recheck(), RECHECK_MS);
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
  const services = await startServices(home, settings, { url, ports: [port, ownerPort] }, onClose);
  const practiceStores = new PracticeStores(services);
  if (options.practice || practiceStores.exist()) {
    practice = await practiceStores.startMarketplace();
    await practiceStores.settle(practice.url);
  }

  serveApi(services, listeners, onClose);
  if (!options.trial) {
    services.background.resume();
    services.queue.start();
    services.schedules.start();
    services.standingRules.runs.start();
    services.sync.start();
    services.channels.start();
  }
  const retention = new Retention(services);
  onClose(() => retention.close());
  if (!options.trial) retention.start();
  if (practice && !options.trial) onClose(practiceStores.keepFilled(practice));
  const firstJobs = options.practice ? await practiceStores.launchFirstJobs() : [];
  const { ownerToken } = services.auth;
  onClose(await announce(home, { address: { host, port }, ownerPort, ownerToken, routes: routeAddresses }));
  log.info(`shopmux ${readBuild().version} is ready at ${url}`);
  return { ...services, url, practice, firstJobs };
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
