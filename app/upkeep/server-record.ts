import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { writeAtomically } from '../platform/files.ts';
import { isAlive, type ProcessRecord, recordOf } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';

const Address = z.object({ port: z.int(), host: z.string() });
export type Address = z.infer<typeof Address>;

const ServerRecord = z.object({
  pid: z.int(),
  startedAt: z.string(),
  address: Address,
  /** The CLI's way in: plain HTTP on loopback, whatever address and certificate the console has. */
  ownerPort: z.int(),
  ownerToken: z.string(),
});
export type ServerRecord = z.infer<typeof ServerRecord>;

function recordPath(home: Home): string {
  return home.run('server.json');
}

/** Tells the command line of this process, until what is returned is called. Only the owner can read the file. */
export async function announce(home: Home, facts: Omit<ServerRecord, keyof ProcessRecord>): Promise<() => void> {
  writeAtomically(recordPath(home), JSON.stringify({ ...(await recordOf(process.pid)), ...facts }));
  return () => rmSync(recordPath(home), { force: true });
}

/** A record that is damaged, or whose process is gone or is now another, counts as none. */
export async function runningServer(home: Home): Promise<ServerRecord | undefined> {
  const record = await readFile(recordPath(home), 'utf8')
    .then((text) => ServerRecord.parse(JSON.parse(text)))
    .catch(() => undefined);
  return record && (await isAlive(record)) ? record : undefined;
}
