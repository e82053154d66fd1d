import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { packJson, unpackJson } from '../contract/stored-text.ts';
import { Message } from '../contract/text.ts';
import { SyncStatus } from '../contract/skills.ts';
import { writeAtomically } from '../platform/files.ts';
import { log } from '../platform/log.ts';
import { digestOf, type Files, readFolder, removeAllBut, writeFolder } from './trees.ts';

const KEPT_VERSIONS = 5;

const TreeVersion = z.object({ commit: z.string().regex(/^[0-9a-f]+$/), digest: z.string().regex(/^[0-9a-f]+$/) });
export type TreeVersion = z.infer<typeof TreeVersion>;

const SyncState = z.object({
  /** The one in use first. Behind the last stands the bundled copy. */
  versions: z.array(TreeVersion).default([]),
  /** Digests of what the operator has rolled back from. */
  rolledBack: z.array(z.string()).default([]),
  /** The build that the versions were judged against. */
  build: z.string().default(''),
  lastCheck: SyncStatus.shape.lastCheck
    .unwrap()
    .extend({ message: z.union([z.string(), z.instanceof(Message)]) })
    .nullable()
    .default(null),
  /** A digest of the source, branch and pin that the last check used. */
  checked: z.string().default(''),
  checking: z.boolean().default(false),
});
type SyncState = z.infer<typeof SyncState>;

/** The synced versions on disk. One atomic write of the state file switches between them. */
export class SyncedVersions {
  state: Readonly<SyncState> = SyncState.parse({});
  /** The files of the first version. */
  files: Files | undefined;
  private readonly statePath: string;
  private readonly trees: string;

  constructor(dir: string) {
    this.statePath = join(dir, 'state.json');
    this.trees = join(dir, 'trees');
    try {
      if (existsSync(this.statePath)) this.state = SyncState.parse(unpackJson(readFileSync(this.statePath, 'utf8')));
    } catch (error) {
      log.warn({ err: error }, `${this.statePath} is damaged, so the bundled skills serve until the next sync`);
    }
  }

  get first(): TreeVersion | undefined {
    return this.state.versions[0];
  }

  isIntact(version: TreeVersion): boolean {
    return digestOf(this.read(version)) === version.digest;
  }

  save(change: Partial<SyncState>): void {
    const state = { ...this.state, ...change };
    writeAtomically(this.statePath, `${packJson(state)}\n`);
    this.state = state;
    if (!change.versions) return;
    this.files = this.first && this.read(this.first);
    const digests = state.versions.map((version) => version.digest);
    removeAllBut(this.trees, digests);
  }

  switchTo(commit: string, files: Files): void {
    const version = { commit, digest: digestOf(files) };
    if (!this.isIntact(version)) writeFolder(join(this.trees, version.digest), files);
    const earlier = this.state.versions.filter((each) => each.digest !== version.digest);
    this.save({ versions: [version, ...earlier].slice(0, KEPT_VERSIONS), rolledBack: [] });
  }

  private read(version: TreeVersion): Files {
    return readFolder(join(this.trees, version.digest));
  }
}
