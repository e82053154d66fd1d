import { readdirSync, readFileSync, rmSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeAtomically } from '../platform/files.ts';
import { isAlive, killTree, type ProcessRecord, recordOf } from '../platform/processes.ts';
import type { Home } from './home.ts';

/** A browser whose pipe has closed is already saving its sign-ins, and is given time to finish. */
const GRACE_MS = { browsers: 5000, jails: 0 };

interface Entry extends ProcessRecord {
  /** A temporary folder that goes with the process. */
  folder?: string;
}

/** The children of one kind that this server has running, on disk so that the boot after a crash can end them. */
export class ProcessRecords {
  private readonly folder: string;

  constructor(
    home: Home,
    private readonly kind: keyof typeof GRACE_MS,
  ) {
    this.folder = home.run(kind);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  /** Keeps the process on record until `gone` settles. */
  async keep(pid: number, gone: Promise<unknown>, folder?: string): Promise<void> {
    const record = await recordOf(pid);
    if (!record) return;
    const path = join(this.folder, `${pid}.json`);
    writeAtomically(path, JSON.stringify({ ...record, folder } satisfies Entry));
    await gone;
    rmSync(path, { force: true });
  }

  /** Ends what an earlier server left. */
  async reap(): Promise<void> {
    const deadline = Date.now() + GRACE_MS[this.kind];
    for (const name of readdirSync(this.folder).filter((each) => each.endsWith('.json'))) {
      const entry: Entry = JSON.parse(readFileSync(join(this.folder, name), 'utf8'));
      while (Date.now() < deadline && (await isAlive(entry))) await sleep(50);
      await killTree(entry);
      if (entry.folder) rmSync(entry.folder, { recursive: true, force: true });
      rmSync(join(this.folder, name));
    }
  }
}
