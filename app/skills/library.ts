import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { LibraryFile, Skill } from '../contract/skills.ts';
import type { Text } from '../contract/text.ts';
import { faultIn, pagesIn, skillFileOf, decodedText } from './formats.ts';
import { say } from './messages.ts';
import type { OwnFiles } from './own-files.ts';
import type { Shipped } from './sync.ts';
import type { Files } from './trees.ts';

const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** The library at one moment: the user's files laid over the shipped ones, file by file. */
export class Library {
  /** What a task gets. */
  readonly files: Files;
  readonly problems: Text[];
  private readonly own: Files;
  private readonly drafts: Files;

  constructor(
    readonly shipped: Shipped,
    ownFiles: OwnFiles,
  ) {
    this.problems = shipped.problem ? [shipped.problem] : [];
    this.own = new Map([...ownFiles.read('skills', this.problems), ...ownFiles.read('knowledge', this.problems)]);
    this.drafts = ownFiles.read('drafts', []);
    // The bundled trees can be edited in a checkout.
    const sound = [...shipped.files].filter(([path, content]) => {
      const fault = faultIn(path, content);
      if (fault) this.problems.push(say.shippedNotUsed({ origin: shipped.origin, path, fault }));
      return !fault;
    });
    const all = new Map([...sound.filter(this.uncovered()), ...this.own]);
    const inUse = (path: string) =>
      path.startsWith('knowledge/') || all.has(`skills/${skillFileOf(path)?.skill}/SKILL.md`);
    this.files = new Map([...all].filter(([path]) => inUse(path)));
    const orphans = new Set(
      [...this.own.keys()].filter((path) => !inUse(path)).map((path) => skillFileOf(path)?.skill),
    );
    for (const skill of orphans) this.problems.push(say.noSkillPage({ skill: skill! }));
  }

  skills(withDrafts: boolean): Skill[] {
    const list = (files: Files, folder: string): Skill[] =>
      [...pagesIn(files)]
        .map(([name, { description }]) => ({ name, description, source: this.sourceOf(`${folder}/${name}/SKILL.md`) }))
        .sort((a, b) => a.name.localeCompare(b.name));
    return [...list(this.files, 'skills'), ...(withDrafts ? list(this.drafts, 'drafts') : [])];
  }

  list(withDrafts: boolean): LibraryFile[] {
    return [...this.visible(withDrafts).keys()].sort().map((path) => ({ path, source: this.sourceOf(path) }));
  }

  find(path: string, withDrafts: boolean): (LibraryFile & { text: string }) | undefined {
    const content = this.visible(withDrafts).get(path);
    return content && { path, source: this.sourceOf(path), text: decodedText(content) };
  }

  read(path: string, withDrafts: boolean): LibraryFile & { text: string } {
    const file = this.find(path, withDrafts);
    if (!file) throw new AppError('not_found', say.noFile({ path }));
    return file;
  }

  /** A path in another letter case would hide a shipped file, and on macOS overwrite one of the user's. */
  requireSameSpelling(path: string): void {
    const withFolders = (file: string): string[] => [...foldersOf(file), file];
    const known = new Set([...this.visible(true).keys()].flatMap(withFolders));
    const spellings = new Map([...known].map((each) => [looseName(each), each]));
    for (const part of withFolders(path)) {
      const other = !known.has(part) && spellings.get(looseName(part));
      if (other) throw new AppError('conflict', say.otherSpelling({ path, other }));
    }
  }

  private sourceOf(path: string): Skill['source'] {
    if (path.startsWith('drafts/')) return 'draft';
    return this.own.has(path) ? 'user' : this.shipped.origin;
  }

  private visible(withDrafts: boolean): Files {
    return new Map([...this.files, ...this.own, ...(withDrafts ? this.drafts : [])]);
  }

  /** A shipped file also gives way where both could not be on one disk: in another letter case, or as a folder. */
  private uncovered(): (entry: [string, Buffer]) => boolean {
    const files = new Set([...this.own.keys()].map((path) => path.toLowerCase()));
    const folders = new Set([...files].flatMap(foldersOf));
    return ([path]) => {
      const key = path.toLowerCase();
      return !folders.has(key) && ![key, ...foldersOf(key)].some((each) => files.has(each));
    };
  }
}
