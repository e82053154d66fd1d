import semver from 'semver';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { AppError, textOf } from '../contract/errors.ts';
import { type SiteRule, SiteRules } from '../contract/sites.ts';
import { DoneRule } from '../contract/skills.ts';
import { clauses, mapText, type Text } from '../contract/text.ts';
import { problemOf, rule } from '../contract/validation.ts';
import { parsePattern } from '../policy/patterns.ts';
import { say } from './messages.ts';
import type { Files } from './trees.ts';

const REQUIRES = 'skills/requires.json';

const Range = z.string().refine((range) => semver.validRange(range) !== null, rule(say.notARange()));
const Requires = z.object({ shopmux: Range, engine: Range });
const FrontMatter = z.object({
  description: z.string().trim().min(1).max(2000),
  /** A platform's id, or any words, such as a host. The skill is listed only where the store or the job names it. */
  site: z.string().trim().min(1).optional().catch(undefined),
  /** In a store on its site, the agent starts with its text. */
  start: z.boolean().catch(false),
});
export type SkillPage = z.infer<typeof FrontMatter> & { text: string };

export function decodedText(content: Buffer): string {
  return new TextDecoder().decode(content);
}

function parsePage(content: Buffer): SkillPage {
  const header = /^---\r?\n(.*?)\r?\n---\s*$/ms.exec(decodedText(content));
  if (header?.index !== 0) throw new AppError('invalid', say.noDescription());
  // Claude Code takes `description: Use when: asked`, which YAML does not.
  const yaml = (header[1] ?? '').replace(
    /^(description: +)([^\s'"|>].*: .*)/m,
    (_, key, text) => key + JSON.stringify(text),
  );
  const text = header.input.slice(header[0].length).trim();
  return { ...FrontMatter.parse(parseYaml(yaml, { logLevel: 'error' })), text };
}

function parseSiteRules(content: Buffer): SiteRule[] {
  const { sites } = SiteRules.parse(JSON.parse(decodedText(content)));
  for (const pattern of sites.flatMap((site) => site.match)) parsePattern(pattern);
  return sites;
}

const parseDoneRule = (content: Buffer): DoneRule => DoneRule.parse(JSON.parse(decodedText(content)));
const parseRequires = (content: Buffer) => Requires.parse(JSON.parse(decodedText(content)));

const PARSERS = new Map<string | undefined, (content: Buffer) => unknown>([
  ['SKILL.md', parsePage],
  ['site-rules.json', parseSiteRules],
  ['done.json', parseDoneRule],
]);

/** For a path in a skill's folder: the skill's name, and the rest of the path. */
export function skillFileOf(path: string): { skill: string; file: string } | undefined {
  const [, skill, file] = /^(?:skills|drafts)\/([^/]+)\/(.+)$/.exec(path) ?? [];
  return skill && file ? { skill, file } : undefined;
}

/** What is wrong with a file that the server itself reads. */
export function faultIn(path: string, content: Buffer): Text | undefined {
  const place = skillFileOf(path);
  if (place && !/^[\w-]+$/.test(place.skill)) {
    return say.folderName();
  }
  try {
    (path === REQUIRES ? parseRequires : PARSERS.get(place?.file))?.(content);
    return undefined;
  } catch (error) {
    if (!(error instanceof z.ZodError)) return mapText(textOf(error), (words) => words.replace(/:?\n.*/s, ''));
    return clauses(
      error.issues.map((issue) =>
        issue.path.length ? say.atPath({ path: issue.path.join(': '), problem: problemOf(issue) }) : problemOf(issue),
      ),
    );
  }
}

function bySkill<T>(files: Files, name: string, parse: (content: Buffer) => T): Map<string, T> {
  const found = new Map<string, T>();
  for (const [path, content] of files) {
    const place = skillFileOf(path);
    if (place?.file === name) found.set(place.skill, parse(content));
  }
  return found;
}

export function pagesIn(files: Files): Map<string, SkillPage> {
  return bySkill(files, 'SKILL.md', parsePage);
}

export function siteRulesIn(files: Files): SiteRule[] {
  return [...bySkill(files, 'site-rules.json', parseSiteRules).values()].flat();
}

export function doneRulesIn(files: Files): Map<string, DoneRule> {
  return bySkill(files, 'done.json', parseDoneRule);
}

interface Installed {
  shopmux: string;
  /** The version of browser-harness, or undefined while there is no working engine, and so no task to break. */
  engine: string | undefined;
}

/** Why these skills cannot run here, worded to follow "they". */
export function incompatibility(files: Files, installed: Installed): Text | undefined {
  const content = files.get(REQUIRES);
  if (!content) return say.noRequirements();
  const ranges = parseRequires(content);
  for (const part of ['shopmux', 'engine'] as const) {
    const version = installed[part];
    if (version !== undefined && !semver.satisfies(semver.coerce(version) ?? version, ranges[part])) {
      return say.needOtherVersion({ part, ranges: ranges[part], version });
    }
  }
  return undefined;
}
