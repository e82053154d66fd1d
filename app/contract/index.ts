import { authOperations } from './auth.ts';
import { changeOperations, changeRoutes } from './changes.ts';
import { inboxOperations } from './inbox.ts';
import { liveRoutes } from './live.ts';
import { providerOperations } from './providers.ts';
import { settingOperations } from './settings.ts';
import { skillOperations } from './skills.ts';
import { storeOperations } from './stores.ts';
import { systemOperations } from './system.ts';
import { tableOperations } from './tables.ts';
import { taskOperations, taskRoutes } from './tasks.ts';

export const operations = {
  ...systemOperations,
  ...authOperations,
  ...settingOperations,
  ...storeOperations,
  ...providerOperations,
  ...taskOperations,
  ...inboxOperations,
  ...changeOperations,
  ...skillOperations,
  ...tableOperations,
};
export type Operations = typeof operations;

export const streamRoutes = { ...taskRoutes, ...changeRoutes, ...liveRoutes };
export type StreamRoutes = typeof streamRoutes;
