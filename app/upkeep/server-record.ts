import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RouteAddress } from '../contract/requests.ts';
import { writeAtomically } from '../platform/files.ts';
import { isAlive, type ProcessRecord, recordOf } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';

export interface Address {
  port: number;
  host: string;
}

export interface ServerRecord extends ProcessRecord {
  address: Address;
  /** The CLI's way in: plain HTTP on loopback, whatever address and certificate the console has. */
  ownerPort: number;
  ownerToken: string;
  routes?: Record<string, RouteAddress>;
}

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
    .then((text) => JSON.parse(text) as ServerRecord | null)
    .catch(() => undefined);
  return record?.startedAt && (await isAlive(record)) ? record : undefined;
}
