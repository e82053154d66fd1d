import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DoneRule } from '../contract/skills.ts';
import { writeAtomically } from '../platform/files.ts';
import { doneRulesIn, pagesIn, type SkillPage } from './formats.ts';
import type { Library } from './library.ts';
import { digestOf, namesIn, readFolder, remove, removeAllBut, writeFolder } from './trees.ts';

export interface Snapshot {
  /** Holds `skills/<name>/SKILL.md` and `knowledge`. It never changes. */
  dir: string;
  /** Such as `synced-1a2b3c4d5e-9f8e7d6c`: where the shipped files came from, then a digest of all the files. */
  version: string;
  /** By skill name. */
  pages: Map<string, SkillPage>;
  done: Map<string, DoneRule>;
}

/** Frozen copies of the library. Tasks that began with the same files share one, and the last to end removes it. */
export class Snapshots {
  private readonly holds: string;
  private readonly copies: string;

  constructor(
    dir: string,
    private readonly library: () => Library,
  ) {
    this.holds = join(dir, 'holds');
    this.copies = join(dir, 'copies');
  }

  /** The task's skills. Until it is released it gets the same ones, also after a restart. */
  hold(taskId: string): Snapshot {
    let version = this.heldBy(taskId);
    if (version === undefined || !existsSync(join(this.copies, version))) {
      const { shipped, files } = this.library();
      version = [shipped.origin, shipped.commit?.slice(0, 10), digestOf(files).slice(0, 8)].filter(Boolean).join('-');
      const dir = join(this.copies, version);
      if (!existsSync(dir)) writeFolder(dir, files);
      writeAtomically(join(this.holds, taskId), version);
    }
    const dir = join(this.copies, version);
    const files = readFolder(dir);
    return { dir, version, pages: pagesIn(files), done: doneRulesIn(files) };
  }

  release(taskId: string): void {
    remove(join(this.holds, taskId));
    this.prune();
  }

  releaseAllBut(taskIds: string[]): void {
    removeAllBut(this.holds, taskIds);
    this.prune();
  }

  private heldBy(taskId: string): string | undefined {
    const path = join(this.holds, taskId);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  }

  private prune(): void {
    const held = namesIn(this.holds).flatMap((taskId) => this.heldBy(taskId) ?? []);
    removeAllBut(this.copies, held);
  }
}
