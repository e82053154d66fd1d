import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { writeAtomically } from '../platform/files.ts';
import { isAlive } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';

export const StartOptions = z.object({ port: z.int(), host: z.string(), practice: z.boolean() });
export type StartOptions = z.infer<typeof StartOptions>;

const ServerRecord = z.object({
  pid: z.int(),
  startedAt: z.string(),
  /** What to start it with again. */
  options: StartOptions,
  /** The CLI's way in: plain HTTP on loopback, whatever address and certificate the console has. */
  ownerPort: z.int(),
  ownerToken: z.string(),
});
export type ServerRecord = z.infer<typeof ServerRecord>;

export function recordPath(home: Home): string {
  return home.run('server.json');
}

export function writeRecord(home: Home, record: ServerRecord): void {
  writeAtomically(recordPath(home), JSON.stringify(record));
}

/** A record that is damaged, or whose process is gone or is now another, counts as none. */
export async function runningServer(home: Home): Promise<ServerRecord | undefined> {
  const record = await readFile(recordPath(home), 'utf8')
    .then((text) => ServerRecord.parse(JSON.parse(text)))
    .catch(() => undefined);
  return record && (await isAlive(record)) ? record : undefined;
}
