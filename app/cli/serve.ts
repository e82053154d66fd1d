import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../contract/errors.ts';
import { type ServerOptions, startServer } from '../main.ts';
import { log } from '../platform/log.ts';
import type { ServeReport } from '../upkeep/background.ts';
import { rotateLog } from '../upkeep/log-file.ts';

const ROTATION_MS = 10_000;

function report(message: ServeReport): void {
  if (process.connected) process.send?.(message, () => {});
}

/** Makes this process the server, until a signal ends it. Resolves once it is ready, with its first jobs. */
export async function serve(options: ServerOptions): Promise<string[]> {
  // Under steady work V8 would keep doubling its space for young objects, though ours are few and short-lived.
  setFlagsFromString('--semi-space-growth-factor=1');
  process.on('unhandledRejection', (error) => log.error(error, 'A failure went unhandled'));
  const starting = startServer(options);
  // npm passes Ctrl-C on, so a signal may come twice.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => void starting.then((server) => server.close()).finally(() => process.exit()));
  }
  const { firstJobs } = await starting.catch((error: unknown) => {
    report({ error: messageOf(error) });
    throw error;
  });
  setInterval(() => {
    try {
      rotateLog(options.home);
    } catch (error) {
      log.warn(error, 'The log was not rotated');
    }
  }, ROTATION_MS).unref();
  report({ firstJobs });
  return firstJobs;
}
