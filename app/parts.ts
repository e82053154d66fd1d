import { sellerCalls } from './analysis/calls.ts';
import { Auth } from './auth/auth.ts';
import { Browsers } from './browsers/pool.ts';
import { Changes } from './changes/changes.ts';
import { Channels } from './channels/channels.ts';
import { Connectors } from './connectors/connectors.ts';
import { OWNER } from './contract/auth.ts';
import { Engine } from './engine/engine.ts';
import { Mux } from './mux/mux.ts';
import type { MuxHost } from './mux/types.ts';
import { Feed } from './platform/feed.ts';
import { Providers } from './providers/providers.ts';
import { Relay } from './providers/relay.ts';
import { Routines } from './routines/routines.ts';
import { Schedules } from './schedules/schedules.ts';
import { State } from './schedules/state.ts';
import { Skills } from './skills/skills.ts';
import { openDatabase } from './storage/database.ts';
import type { Home } from './storage/home.ts';
import { SettingsFile } from './storage/settings.ts';
import { Vault } from './storage/vault.ts';
import { BackendRecords } from './stores/backend-records.ts';
import { Backends } from './stores/backends.ts';
import { StoreKeeper } from './stores/keeper.ts';
import { Secrets } from './stores/secrets.ts';
import { Sessions } from './stores/sessions.ts';
import { Stores } from './stores/stores.ts';
import { Tasks } from './tasks/tasks.ts';
import { DATABASE_FILE } from './upkeep/data.ts';

export type Parts = Awaited<ReturnType<typeof startParts>>;

/** Registers what undoes a step. They run last first. */
export type OnClose = (undo: () => unknown) => void;

/** Makes each part and gives it the others that it needs. No task runs yet. */
export async function startParts(
  home: Home,
  settings: SettingsFile,
  address: { url: string; ports: number[] },
  onClose: OnClose,
) {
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

  const readsChanged = (): Promise<void> => mux.refresh();
  const changes: Changes = new Changes({ database, home, feed, stores, skills, desk: () => tasks.desk, readsChanged });

  const connectors = new Connectors({ database, vault, stores, portsChanged: (): Promise<void> => mux.refresh() });
  const scheduleState = new State(database);
  const channels: Channels = new Channels({
    database,
    vault,
    stores,
    changes,
    clock: { now: Date.now },
    consoleUrl: address.url,
    desk: () => tasks.channelDesk,
    hasEnded: (taskId) => tasks.desk.facts(taskId).ended,
    stateOf: (taskId) => scheduleState.of(taskId),
    secretsChanged: () => mux.refresh(),
  });
  onClose(() => channels.close());
  const backendRecords = new BackendRecords(database, vault);
  const browsers = new Browsers({ home, settings, plans: backendRecords });
  onClose(() => browsers.closeAll());
  const host: MuxHost = {
    accessOf: (id) => ({
      ...stores.resolve(OWNER, id),
      secrets: [...secrets.open(id), ...channels.mail.codes.secretsOf(id)],
    }),
    siteRules: () => changes.reads.siteRules(),
    ownPorts: () => [...address.ports, relay.endpoint.port, ...backendRecords.ports(), ...connectors.ports()],
    pageSeen: (id, url, site) => {
      sessions.pageSeen(id, url, site);
      changes.pageSeen(id, url, site);
    },
    browserChanged: (id) => sessions.changed(id),
    calls: {
      ...changes.calls(),
      ...scheduleState.calls,
      ...channels.mail.calls,
      ...sellerCalls({
        thresholdsOf: (id) => stores.find(id)?.thresholds ?? {},
        chromeSetting: () => settings.get('browser.path'),
      }),
    },
  };
  const mux: Mux = await Mux.start({ home, settings, browsers, host });
  onClose(() => mux.close());
  const outside = { open: (storeId: string) => tasks.openOutside(storeId) };
  const engine: Engine = await Engine.start({ home, settings, mux: mux.endpoint, outside });
  onClose(() => engine.close());
  await engine.adopt(stores.list());

  const basics = {
    home,
    settings,
    database,
    feed,
    stores,
    secrets,
    skills,
    providers,
    relay,
    mux,
    engine,
    changes,
    channels,
  };
  const isScheduled = (name: string): boolean => schedules.usesRoutine(name);
  const routines: Routines = new Routines({ database, feed, skills, alerts: () => tasks.alerts, isScheduled });
  const tasks: Tasks = new Tasks({ ...basics, routines, connectors, vault });
  onClose(() => tasks.close());
  const ownPorts = (): number[] => [...host.ownPorts(), mux.endpoint.port];
  const backends = new Backends({ records: backendRecords, browsers, mux, feed });
  const keeper = new StoreKeeper({ ...basics, backends, sessions, browsers, tasks, ownPorts });
  const auth = new Auth(database);
  const schedules = new Schedules({ ...basics, vault, tasks, users: auth.users }, scheduleState);
  onClose(() => schedules.close());
  schedules.batches.onEnd((batch) => channels.chats.batchEnded(batch));
  onClose(routines.followSkills());
  return { ...basics, routines, connectors, browsers, backends, tasks, keeper, auth, schedules };
}
