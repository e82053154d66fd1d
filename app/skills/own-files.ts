import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AppError, messageOf } from '../contract/errors.ts';
import { hasCode, writeAtomically } from '../platform/files.ts';
import type { Home } from '../storage/home.ts';
import { faultIn, placeOf } from './formats.ts';
import { type Files, isIgnored, isPlainPath, listFolder, MAX_TOTAL_BYTES, namesIn, remove } from './trees.ts';

export const OWN_FOLDERS = ['skills', 'knowledge', 'drafts'] as const;

/** What the user has written, in the home's `skills`, `knowledge` and `drafts` folders. Sync never writes there. */
export class OwnFiles {
  constructor(private readonly home: Home) {}

  /** A file that cannot be used is left out, and said in `problems`, so that it never stops a task. */
  read(folder: (typeof OWN_FOLDERS)[number], problems: string[]): Files {
    const files: Files = new Map();
    const root = this.home.path(folder);
    const skip = (path: string, why: string) => problems.push(`${join(root, path)} is not used: ${why}.`);
    let bytes = 0;
    try {
      for (const path of listFolder(root, skip)) {
        const content = readFileSync(join(root, path));
        bytes += content.length;
        if (bytes > MAX_TOTAL_BYTES) throw new Error('it holds more than 20 MB');
        const fault = faultInOwn(`${folder}/${path}`, content);
        if (fault) skip(path, fault);
        else files.set(`${folder}/${path}`, content);
      }
    } catch (error) {
      problems.push(`Not all of ${root} is used: ${messageOf(error)}.`);
    }
    return files;
  }

  write(path: string, content: Buffer): void {
    const target = this.locate(path);
    const fault = faultInOwn(path, content);
    if (fault) throw new AppError('invalid', `${path} was not saved: ${fault}.`);
    try {
      writeAtomically(target, content);
    } catch (error) {
      if (!hasCode(error, 'EISDIR', 'ENOTDIR', 'EEXIST')) throw error;
      throw new AppError('conflict', `${path} was not saved: a file and a folder cannot share a name.`);
    }
  }

  remove(path: string): void {
    const target = this.locate(path);
    if (!lstatSync(target, { throwIfNoEntry: false })?.isFile()) {
      throw new AppError(
        'not_found',
        `${path} is not a file of your own. A shipped file can be replaced, not removed.`,
      );
    }
    remove(target);
    for (let folder = dirname(path); folder.includes('/'); folder = dirname(folder)) {
      if (namesIn(this.home.path(folder)).length === 0) remove(this.home.path(folder));
    }
  }

  private locate(path: string): string {
    const segments = path.split('/');
    const placed = placeOf(path) !== undefined || path.startsWith('knowledge/');
    if (!placed || !isPlainPath(path) || segments.some(isIgnored)) {
      throw new AppError('invalid', `${path} is not a path such as skills/<name>/SKILL.md or knowledge/<name>.md.`);
    }
    return this.home.path(...segments);
  }
}

function faultInOwn(path: string, content: Buffer): string | undefined {
  return placeOf(path) || path.startsWith('knowledge/') ? faultIn(path, content) : 'a skill needs a folder of its own';
}
