import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds package.json, whether this runs from `app` or from the build. */
export const productRoot: string = fileURLToPath(new URL('../..', import.meta.url));

/** A file that ships as it is, such as Python, SQL or a template. */
export function assetPath(relativeToApp: string): string {
  return join(productRoot, 'app', relativeToApp);
}

/** For what can be rebuilt at any time. All homes share it. */
export function cacheFolder(): string {
  const system = process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache');
  return join(process.env.XDG_CACHE_HOME || system, 'shopmux');
}
