import { messageOf } from '../contract/errors.ts';
import { RoutineCode, RoutineName } from '../contract/routines.ts';
import { textOf } from '../skills/formats.ts';
import type { Files } from '../skills/trees.ts';
import { headerOf, withPlainLines } from './header.ts';
import type { NewVersion } from './versions.ts';

/** The routines in skills' `routines` folders, and why any of them cannot be used. */
export function shippedIn(files: Files): { routines: NewVersion[]; problems: string[] } {
  const routines = new Map<string, NewVersion>();
  const problems: string[] = [];
  for (const [path, content] of files) {
    const [, skill, name] = /^skills\/([^/]+)\/routines\/([^/]+)\.py$/.exec(path) ?? [];
    if (!skill || !name) continue;
    const code = withPlainLines(textOf(content));
    try {
      if (!RoutineName.safeParse(name).success) throw new Error('Name it with small letters, digits and hyphens.');
      if (!RoutineCode.safeParse(code).success)
        throw new Error(`It is empty, or over ${RoutineCode.maxLength} characters.`);
      if (routines.has(name)) throw new Error('Another skill has a routine of this name.');
      headerOf(code);
      routines.set(name, { name, code, source: 'shipped', note: '', replay: null, savedBy: `the skill ${skill}` });
    } catch (error) {
      problems.push(`${path}: ${messageOf(error)}`);
    }
  }
  return { routines: [...routines.values()], problems };
}
