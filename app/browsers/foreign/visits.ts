import { existsSync, readFileSync } from 'node:fs';
import { writeAtomically } from '../../platform/files.ts';

/** What must be known of a store's foreign browser after the connection, or the server, has gone. */
export interface Visit {
  /** Names one run of one profile, by whatever address it is reached. */
  identity: string;
  /** The tasks' tabs. */
  tabs: string[];
  /** The pages that it opened with, if it was we who started it. */
  startedWith?: string[];
}

/** The last visit to each store's foreign browser, on disk. */
export class Visits {
  private readonly all: Map<string, Visit>;

  constructor(private readonly path: string) {
    this.all = new Map(existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : []);
  }

  of(storeId: string): Visit | undefined {
    return this.all.get(storeId);
  }

  /** The store whose browser this is. */
  holderOf(identity: string): string | undefined {
    return [...this.all].find(([, visit]) => visit.identity === identity)?.[0];
  }

  withTabs(): string[] {
    return [...this.all].flatMap(([storeId, { tabs }]) => (tabs.length ? [storeId] : []));
  }

  set(storeId: string, visit: Visit | undefined): void {
    if (JSON.stringify(visit) === JSON.stringify(this.of(storeId))) return;
    if (visit) this.all.set(storeId, visit);
    else this.all.delete(storeId);
    writeAtomically(this.path, JSON.stringify([...this.all]));
  }
}
