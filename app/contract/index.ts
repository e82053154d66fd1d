import { alertOperations } from './alerts.ts';
import { authOperations } from './auth.ts';
import { backendOperations } from './backends.ts';
import { businessOperations, businessRoutes } from './business.ts';
import { changeOperations, changeRoutes } from './changes.ts';
import { channelOperations } from './channels.ts';
import { connectionOperations } from './connections.ts';
import { connectorOperations } from './connectors.ts';
import { historyOperations, historyRoutes } from './history.ts';
import { effectOperations } from './effects.ts';
import { inboxOperations } from './inbox.ts';
import { liveRoutes } from './live.ts';
import { providerOperations } from './providers.ts';
import type { RouteAddress } from './requests.ts';
import { routineOperations } from './routines.ts';
import { ruleOperations } from './rules.ts';
import { scheduleOperations, scheduleRoutes } from './schedules.ts';
import { settingOperations } from './settings.ts';
import { skillOperations } from './skills.ts';
import { storeEditOperations } from './store-edits.ts';
import { storeOperations } from './stores.ts';
import { systemOperations } from './system.ts';
import { tableOperations } from './tables.ts';
import { taskOperations, taskRoutes } from './tasks.ts';
import { workerOperations } from './workers.ts';

export const operations = {
  ...systemOperations,
  ...authOperations,
  ...settingOperations,
  ...storeOperations,
  ...storeEditOperations,
  ...backendOperations,
  ...workerOperations,
  ...providerOperations,
  ...connectorOperations,
  ...connectionOperations,
  ...taskOperations,
  ...inboxOperations,
  ...alertOperations,
  ...routineOperations,
  ...changeOperations,
  ...effectOperations,
  ...scheduleOperations,
  ...ruleOperations,
  ...channelOperations,
  ...skillOperations,
  ...tableOperations,
  ...historyOperations,
  ...businessOperations,
};
export type Operations = typeof operations;

export const streamRoutes = {
  ...taskRoutes,
  ...changeRoutes,
  ...scheduleRoutes,
  ...historyRoutes,
  ...businessRoutes,
  ...liveRoutes,
};
export type StreamRoutes = typeof streamRoutes;

/** By name. The server leaves them where the command line finds it, which then need not load the schemas. */
export const routeAddresses: Record<string, RouteAddress> = Object.fromEntries(
  Object.entries({ ...operations, ...streamRoutes }).map(([name, { method, path }]) => [name, { method, path }]),
);
