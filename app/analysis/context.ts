import type { FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import type { BidChange } from '../contract/changes.ts';
import type { Thresholds } from '../contract/tables.ts';

/** Where an operation runs: in a task's workspace, or for a person at the command line. */
export interface Context {
  read(path: string): Promise<Buffer>;
  /** For a file that may be too large to hold. The caller closes it. */
  open(path: string): Promise<FileHandle | Buffer>;
  /** Told, very often, which share of a file has been read. */
  progress?(name: string, share: number): void;
  /** Never overwrites. Returns the file's path. */
  save(name: string, content: string | Buffer | Readable): Promise<string>;
  /** The store's own. */
  thresholds: Thresholds;
  accounts?: string[];
  bidChanges?: BidChange[];
  chromeSetting: string;
}

/** Says how far a long read has come. A short one says nothing. */
export function everyFewSeconds(seconds: number, say: (text: string) => void): NonNullable<Context['progress']> {
  let latest = performance.now();
  return (name, share) => {
    if (performance.now() - latest < seconds * 1000) return;
    latest = performance.now();
    say(`Reading ${name}: ${Math.floor(share * 100)}%`);
  };
}
