import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import psList from 'ps-list';
import { hasCode } from './files.ts';

/** A pid alone may come to name another process; with its start time it does not. */
export interface ProcessRecord {
  pid: number;
  startedAt: string;
}

async function startTimeOf(pid: number): Promise<string | undefined> {
  if (process.platform !== 'linux') {
    const { stdout } = await promisify(execFile)('ps', ['-o', 'lstart=', '-p', String(pid)], { env: { LC_ALL: 'C' } });
    return stdout.trim() || undefined;
  }
  const [stat, boot] = await Promise.all([
    readFile(`/proc/${pid}/stat`, 'utf8'),
    readFile('/proc/sys/kernel/random/boot_id', 'utf8'),
  ]);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : `${boot.trim()}:${fields[19]}`;
}

export async function recordOf(pid: number): Promise<ProcessRecord | undefined> {
  const startedAt = await startTimeOf(pid).catch(() => undefined);
  return startedAt === undefined ? undefined : { pid, startedAt };
}

export async function isAlive(record: ProcessRecord): Promise<boolean> {
  return (await recordOf(record.pid))?.startedAt === record.startedAt;
}

/** Signals the process only if it is still the one on record. Says whether it did. */
export async function signalIfSame(record: ProcessRecord, signal: NodeJS.Signals): Promise<boolean> {
  if (!(await isAlive(record))) return false;
  try {
    return process.kill(record.pid, signal);
  } catch (error) {
    if (hasCode(error, 'ESRCH')) return false;
    throw error;
  }
}

export async function descendantsOf(pid: number): Promise<ProcessRecord[]> {
  const all = await psList();
  const family = [pid];
  for (const parent of family) family.push(...all.filter((each) => each.ppid === parent).map((each) => each.pid));
  return (await Promise.all(family.slice(1).map(recordOf))).filter((each) => each !== undefined);
}

/** Kills the process on record with everything below it. */
export async function killTree(record: ProcessRecord): Promise<void> {
  if (!(await signalIfSame(record, 'SIGSTOP'))) return;
  const below = await descendantsOf(record.pid).catch(() => []);
  await Promise.all([record, ...below].map((each) => signalIfSame(each, 'SIGKILL')));
}
