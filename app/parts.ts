import { dirname } from 'node:path';
import { claudeExecutable } from './agent/session.ts';
import { Alerts } from './alerts/alerts.ts';
import { TaskAlerts } from './alerts/task-alerts.ts';
import { sellerCalls } from './analysis/calls.ts';
import { Approvals } from './approvals/approvals.ts';
import { SiteApprovals } from './approvals/sites.ts';
import { Artifacts } from './artifacts/artifacts.ts';
import { Auth } from './auth/auth.ts';
import { Browsers } from './browsers/pool.ts';
import { Business } from './business/business.ts';
import { Changes } from './changes/changes.ts';
import { Channels } from './channels/channels.ts';
import { Outbox } from './channels/chat/outbox.ts';
import { Webhooks } from './channels/chat/webhooks.ts';
import { EmailedCodes } from './channels/mail/codes.ts';
import { MailDigests } from './channels/mail/digest.ts';
import { MailIndex } from './channels/mail/mail-index.ts';
import { Mailboxes } from './channels/mail/mailboxes.ts';
import { mailOperations } from './channels/mail/operations.ts';
import { MailboxSync } from './channels/mail/sync.ts';
import { MailWaits } from './channels/mail/waits.ts';
import { Connections } from './connections/connections.ts';
import { Connectors } from './connectors/connectors.ts';
import { Effects } from './effects/effects.ts';
import { Engine } from './engine/engine.ts';
import { historyCalls } from './history/calls.ts';
import { History } from './history/history.ts';
import { Mux } from './mux/mux.ts';
import type { MuxHost } from './mux/types.ts';
import { Feed } from './platform/feed.ts';
import { Providers } from './providers/providers.ts';
import { Relay } from './providers/relay.ts';
import { historyWantedCall } from './routines/history-wanted.ts';
import { Routines } from './routines/routines.ts';
import { RoutineVersions } from './routines/versions.ts';
import { RulePublisher } from './rule-publisher.ts';
import { RuleActions } from './rules/actions.ts';
import { HealthReadings } from './rules/health-readings.ts';
import { Previews } from './rules/preview.ts';
import { RuleRecords } from './rules/records.ts';
import { Rules } from './rules/rules.ts';
import { RuleRuns } from './rules/runs.ts';
import { BatchViews } from './schedules/batch-views.ts';
import { Batches } from './schedules/batches.ts';
import { Firing } from './schedules/firing.ts';
import { SchedulePlans } from './schedules/plans.ts';
import { BatchRecords, ScheduleRecords } from './schedules/records.ts';
import { BatchRunner } from './schedules/runner.ts';
import { Schedules } from './schedules/schedules.ts';
import { ScheduleState } from './schedules/state.ts';
import { Skills } from './skills/skills.ts';
import { openDatabase } from './storage/database.ts';
import type { Home } from './storage/home.ts';
import { SettingsFile } from './storage/settings.ts';
import { Vault } from './storage/vault.ts';
import { BackendRecords } from './stores/backend-records.ts';
import { Backends } from './stores/backends.ts';
import { StoreLifecycle } from './stores/lifecycle.ts';
import { PageSightings } from './stores/page-sightings.ts';
import { Secrets } from './stores/secrets.ts';
import { Stores } from './stores/stores.ts';
import { syncOperations } from './sync/calls.ts';
import { Sync } from './sync/sync.ts';
import { TaskApi } from './task-api/task-api.ts';
import { Budget } from './task-records/budget.ts';
import { TaskCreator } from './task-records/creator.ts';
import { TaskRecords } from './task-records/records.ts';
import { TaskWaits } from './task-records/waits.ts';
import { ApplyRunner } from './tasks/apply-run.ts';
import { RoutineAuthoring } from './tasks/authoring.ts';
import { BackgroundWork } from './tasks/background.ts';
import { Clients } from './tasks/clients.ts';
import { ClaudeLauncher } from './tasks/conversation/claude-launcher.ts';
import { Replies } from './tasks/conversation/replies.ts';
import { ToolHosts } from './tasks/conversation/tool-host.ts';
import { Verifier } from './tasks/conversation/verification.ts';
import { Endings } from './tasks/endings.ts';
import { Launches } from './tasks/launch.ts';
import { Leases } from './tasks/leases.ts';
import { Queue } from './tasks/queue.ts';
import { Repairs } from './tasks/repairs.ts';
import { RoutineRunner } from './tasks/routine-run.ts';
import { Runner } from './tasks/runner.ts';
import { TaskRuns } from './tasks/runs.ts';
import { Tasks } from './tasks/tasks.ts';
import { Traces } from './tasks/traces.ts';
import { TaskViews } from './tasks/views.ts';
import { DATABASE_FILE } from './upkeep/data.ts';
import { Machines } from './workers/server/machines.ts';
import { WorkerRecords } from './workers/server/records.ts';
import { Workers } from './workers/server/workers.ts';

export type Services = Awaited<ReturnType<typeof startServices>>;

/** Registers what undoes a step. They run last first. */
export type OnClose = (undo: () => unknown) => void;

/** Builds the server from the bottom layer up. Each part is given only parts that exist already. No task runs yet. */
export async function startServices(
  home: Home,
  settings: SettingsFile,
  address: { url: string; ports: number[] },
  onClose: OnClose,
) {
  const closing = <T extends { close(): unknown }>(part: T): T => {
    onClose(() => part.close());
    return part;
  };

  const database = closing(openDatabase(home.path(DATABASE_FILE)));
  const [feed, vault] = [new Feed(), new Vault(home)];
  const auth = new Auth(database);
  const stores = new Stores(database, home, feed);
  const secrets = new Secrets(database, vault, feed);
  const sightings = new PageSightings(database, secrets, feed);
  const backendRecords = new BackendRecords(database, vault);
  const providers = new Providers(database, vault);
  const versions = new RoutineVersions(database);
  const scheduleRecords = new ScheduleRecords({ database, vault, feed });
  const scheduleState = new ScheduleState(database);
  const storage = { home, database, vault, feed, stores };

  // What is stored of tasks, and what they wait for.
  const records = new TaskRecords(database, feed, vault, stores, secrets, versions);
  const waits = new TaskWaits(database, records);
  const budget = new Budget(records, stores, providers, settings);
  const creator = new TaskCreator(home, records, waits, budget);
  const artifacts = new Artifacts(database, home, records, sightings);
  const approvals = new Approvals(database, feed, records, waits);
  const clock = { now: () => Date.now() };
  const alerts = new Alerts(database, feed, clock);
  const taskState = { records, waits, creator, approvals, artifacts, alerts };

  // The ways out of a task's jail.
  const relay = closing(await Relay.start());
  const api = new TaskApi();
  const taskAlerts = new TaskAlerts(alerts, records, stores, api, scheduleRecords);
  const browsers = new Browsers({ home, settings, plans: backendRecords });
  onClose(() => browsers.closeAll());
  const host: MuxHost = {
    pageSeen: (...page) => sightings.pageSeen(...page),
    browserChanged: (storeId) => sightings.browserChanged(storeId),
    downloaded: (file) => artifacts.add(file),
  };
  const mux = closing(await Mux.start({ home, settings, browsers, host }));
  const engine = closing(await Engine.start({ home, settings, mux: mux.endpoint, api }));
  const placements = new WorkerRecords(database);
  const claudeFolder = (): string => dirname(claudeExecutable());
  const ofWorkers = { ...storage, settings, records: placements, plans: backendRecords, claudeFolder };
  const workers = closing(new Workers({ ...ofWorkers, host, api, relay: relay.endpoint }));
  const machines = new Machines({ ...ofWorkers, workers, mux, engine, browsers });
  const skills = closing(await Skills.start({ home, settings, feed, engineVersion: () => engine.version }));

  // What tasks can use.
  const history = closing(new History({ ...storage, settings, artifacts }));
  const business = new Business(history, stores);
  const connections = closing(new Connections({ ...storage, approvals }));
  const forChanges = { connections, users: auth.users, settings, skills, sightings, mux: machines };
  const changes = new Changes({ ...storage, ...taskState, ...forChanges });
  const { outbound } = changes;
  const forSync = { ...storage, ...taskState, settings, connections, history };
  const sync = closing(new Sync(forSync));
  const connectors = new Connectors(storage);
  const forChannels = { ...storage, ...taskState, outbound, clock, consoleUrl: address.url };
  const mailboxes = new Mailboxes(forChannels);
  const mailSync = closing(new MailboxSync(forChannels, mailboxes));
  const forMail = { ...forChannels, mailboxes, sync: mailSync, index: new MailIndex(database, mailboxes) };
  const [codes, mailWaits] = [new EmailedCodes(forMail), new MailWaits(forMail)];
  const digests = new MailDigests(forChannels, mailboxes);
  const webhooks = closing(new Webhooks(forChannels));
  const chats = new Outbox(forChannels, webhooks);
  const channels = closing(new Channels({ database, alerts }, mailSync, mailWaits, digests, chats));
  const isScheduled = (routine: string): boolean => scheduleRecords.usesRoutine(routine);
  const routines = new Routines({ database, feed, skills, versions, approvals, isScheduled });
  const effects = new Effects(stores, changes, history);
  const health = new HealthReadings({ database, feed, stores, records });
  api.add([
    ...health.operations,
    ...changes.operations,
    ...effects.operations,
    historyWantedCall({ stores, history, connections }),
    ...syncOperations(sync, forSync),
    ...historyCalls({ history, stores, records, artifacts }),
    ...mailOperations({ ...forMail, stateOf: (id) => scheduleState.of(id) }, mailWaits, codes),
    ...scheduleState.operations,
    ...taskAlerts.operations,
    ...sellerCalls({
      storeOf: (id) => stores.find(id),
      bidChangesOf: (id) => changes.sets.lastBidChanges(id),
      chromeSetting: () => settings.get('browser.path'),
      showProgress: (taskId, text) => records.addEvent(taskId, { type: 'notice', level: 'info', text }),
    }),
  ]);
  const fixedPorts = [...address.ports, relay.endpoint.port, mux.endpoint.port];
  const ownPorts = (): number[] => [...fixedPorts, ...backendRecords.ports(), ...connectors.ports()];
  const rules = closing(
    new RulePublisher(feed, machines, {
      stores,
      secretsOf: (id) => [...secrets.open(id), ...codes.secretsOf(id)],
      siteRules: () => changes.reads.siteRules(),
      ownPorts,
    }),
  );

  // Running tasks.
  const sites = new SiteApprovals({ database, feed, stores, secrets, skills, records, approvals });
  const leases = new Leases(home, records, approvals, sites, machines, api, changes);
  const repairs = closing(new Repairs(records, versions, waits, feed));
  const authoring = new RoutineAuthoring(records, creator, stores, versions);
  const traces = closing(new Traces(database, records, placements, settings, feed));
  const claude = new ClaudeLauncher(relay, settings, traces);
  const verifier = new Verifier(claude, changes, artifacts);
  const toolHosts = new ToolHosts({ stores, skills, creator, authoring, api, connectors, outbound });
  const background = closing(new BackgroundWork(records, waits, stores, feed));
  const forRuns = { home, stores, machines, records, budget, leases, waits, approvals };
  const runner = new Runner(forRuns, {
    agents: { home, history, sightings, secrets, skills, claude, toolHosts, verifier, taskAlerts },
    routines: new RoutineRunner(routines, repairs, changes),
    changeSets: new ApplyRunner(changes, secrets, background),
    sync,
    background,
    settings,
  });
  const endings = new Endings(records, waits, approvals, changes, routines, repairs, taskAlerts);
  const runs = closing(new TaskRuns({ ...forRuns, skills, endings }, runner));
  const queue = closing(new Queue(records, stores, machines, runs, feed));
  const launches = new Launches(records, stores, providers, routines, budget);
  const views = new TaskViews(database, home, settings, records, stores);
  const tasks = new Tasks({ home, records, approvals, creator, launches, runs, views });
  const replies = new Replies({ ...forRuns, creator, endings });
  const clients = new Clients(forRuns, creator, runs);
  await engine.serveOutside({
    open: async (storeId) => {
      machines.requireHere(storeId);
      return clients.open(storeId);
    },
  });
  await engine.adopt(stores.list());

  // What starts and stops tasks.
  const backends = new Backends({ records: backendRecords, browsers, machines, feed });
  const perStore = { sightings, backends, engine, workers, machines, tasks, providers, history };
  const lifecycle = new StoreLifecycle({ ...storage, ...perStore, mux: machines, browsers: machines, ownPorts });
  const forSchedules = { ...storage, users: auth.users, secrets, providers, approvals, alerts, tasks };
  const batchViews = new BatchViews(forSchedules, new BatchRecords(storage));
  const batches = new Batches(forSchedules, batchViews, new BatchRunner(forSchedules, scheduleState, batchViews));
  const plans = new SchedulePlans(forSchedules, scheduleRecords);
  const firing = new Firing(forSchedules, scheduleRecords, plans, batches);
  const schedules = closing(new Schedules(forSchedules, scheduleRecords, scheduleState, plans, firing, batches));
  batches.runner.onEnd((batch) => chats.batchEnded(batch));
  onClose(routines.followSkills());
  const forRules = { database, feed, stores, users: auth.users, history, health, alerts, changes };
  const ruleRecords = new RuleRecords(database, feed);
  const actions = new RuleActions(alerts, changes, { connections, changes, versions, sightings });
  const ruleRuns = closing(new RuleRuns(forRules, ruleRecords, actions));
  const previews = new Previews(ruleRuns.sources, ruleRecords, actions);
  const standingRules = new Rules(forRules, ruleRecords, ruleRuns, previews);

  const stored = { ...storage, ...taskState, settings, auth, secrets, backendRecords, clock };
  const outOfJail = { relay, api, browsers, mux, skills, rules, sites };
  const used = { business, changes, effects, connections, sync, connectors, routines, health };
  const ofChannels = { channels, mailboxes, mailSync, webhooks };
  const running = { leases, authoring, background, runs, queue, views, replies, clients };
  const topLayer = { lifecycle, schedules, standingRules };
  return { ...stored, ...outOfJail, ...used, ...ofChannels, ...running, ...perStore, ...topLayer };
}
