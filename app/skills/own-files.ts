import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AppError, textOf } from '../contract/errors.ts';
import type { Text } from '../contract/text.ts';
import { hasCode, writeAtomically } from '../platform/files.ts';
import type { Home } from '../storage/home.ts';
import { faultIn, skillFileOf } from './formats.ts';
import { say } from './messages.ts';
import { type Files, isIgnored, isPlainPath, listFolder, MAX_TOTAL_BYTES, namesIn, remove } from './trees.ts';

export const OWN_FOLDERS = ['skills', 'knowledge', 'drafts'] as const;

/** What the user has written, in the home's `skills`, `knowledge` and `drafts` folders. Sync never writes there. */
export class OwnFiles {
  constructor(private readonly home: Home) {}

  /** A file that cannot be used is left out, and said in `problems`, so that it never stops a task. */
  read(folder: (typeof OWN_FOLDERS)[number], problems: Text[]): Files {
    const files: Files = new Map();
    const root = this.home.path(folder);
    const skip = (path: string, why: Text) => problems.push(say.ownNotUsed({ root: join(root, path), why }));
    let bytes = 0;
    try {
      for (const path of listFolder(root, skip)) {
        const content = readFileSync(join(root, path));
        bytes += content.length;
        if (bytes > MAX_TOTAL_BYTES) throw new AppError('too_large', say.ownTooLarge());
        const fault = faultInOwn(`${folder}/${path}`, content);
        if (fault) skip(path, fault);
        else files.set(`${folder}/${path}`, content);
      }
    } catch (error) {
      problems.push(say.partlyUsed({ root, cause: textOf(error) }));
    }
    return files;
  }

  write(path: string, content: Buffer): void {
    const target = this.locate(path);
    const fault = faultInOwn(path, content);
    if (fault) throw new AppError('invalid', say.notSaved({ path, fault }));
    try {
      writeAtomically(target, content);
    } catch (error) {
      if (!hasCode(error, 'EISDIR', 'ENOTDIR', 'EEXIST')) throw error;
      throw new AppError('conflict', say.fileOrFolder({ path }));
    }
  }

  remove(path: string): void {
    const target = this.locate(path);
    if (!lstatSync(target, { throwIfNoEntry: false })?.isFile()) {
      throw new AppError('not_found', say.notYourOwn({ path }));
    }
    remove(target);
    for (let folder = dirname(path); folder.includes('/'); folder = dirname(folder)) {
      if (namesIn(this.home.path(folder)).length === 0) remove(this.home.path(folder));
    }
  }

  private locate(path: string): string {
    const segments = path.split('/');
    const placed = skillFileOf(path) !== undefined || path.startsWith('knowledge/');
    if (!placed || !isPlainPath(path) || segments.some(isIgnored)) {
      throw new AppError('invalid', say.badPath({ path }));
    }
    return this.home.path(...segments);
  }
}

function faultInOwn(path: string, content: Buffer): Text | undefined {
  return skillFileOf(path) || path.startsWith('knowledge/') ? faultIn(path, content) : say.needsFolder();
}
