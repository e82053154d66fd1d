// For the server. A platform's upload files and APIs are loaded only when asked for, so that a command starts quickly.
import type { ApiService } from './apis/service.ts';
import { PLATFORMS } from './marketplaces.ts';
import type { Platform } from './platform.ts';

export interface KnownService extends ApiService {
  platform: Platform;
}

export const SERVICES: KnownService[] = [];

for (const platform of PLATFORMS) {
  // Its messages must be defined before one comes from a child process or from the database.
  await platform.uploads?.();
  for (const service of (await platform.apis?.())?.services ?? []) SERVICES.push({ ...service, platform });
}
