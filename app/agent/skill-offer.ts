import { join } from 'node:path';
import { z } from 'zod';
import type { Store } from '../contract/stores.ts';
import { PLATFORMS } from '../marketplaces/marketplaces.ts';
import type { SkillPage } from '../skills/formats.ts';
import type { Snapshot } from '../skills/snapshots.ts';
import { type Tool, tool } from './tool.ts';

/** Every agent starts with this skill's text. */
const ESSENTIALS = 'browser-harness';

type Entry = [name: string, page: SkillPage];

const described = (entries: Entry[]): string =>
  entries.map(([name, { description }]) => `- ${name}: ${description}`).join('\n');
const named = (entries: Entry[]): string => entries.map(([name]) => name).join(', ');

function isMentioned(site: string, text: string): boolean {
  const platform = PLATFORMS.find(({ id }) => id === site.toLowerCase());
  const names = platform ? [platform.id, platform.name, ...(platform.aliases ?? [])] : [site];
  // Chinese has no spaces, so only Latin letters go on a word: "noon" is not in "afternoon".
  const words = (each: string): string =>
    each
      .toLowerCase()
      .replace(/[a-z]+/g, ' $& ')
      .replace(/\s+/g, ' ');
  return names.some((name) => words(text).includes(words(name)));
}

/** Which skills an agent starts with, which it is told of, and how it loads them. */
export class SkillOffer {
  private readonly all: Entry[];
  /** For any site, or for one that the store or the job names. */
  private readonly relevant: Entry[];
  /** To be in hand. Where there is no room for all, the site that the store's context names comes first. */
  private readonly starters: Entry[];

  constructor(
    private readonly snapshot: Snapshot,
    store: Store | undefined,
    goal: string,
  ) {
    const said = [store?.name, store?.context, ...(store?.accounts ?? [])].join('\n');
    this.all = [...snapshot.pages].filter(([name]) => name !== ESSENTIALS).sort(([a], [b]) => a.localeCompare(b));
    this.relevant = this.all.filter(([, { site }]) => !site || isMentioned(site, `${said}\n${goal}`));
    // A skill with a definition of done must be loaded, since that is what holds the result to it.
    const startable = this.all.filter(([name, { start }]) => start && !snapshot.done.has(name));
    const namedIn = (text: string): Entry[] => startable.filter(([, { site }]) => !site || isMentioned(site, text));
    this.starters = [...new Set([...namedIn(store?.context ?? ''), ...namedIn(said)])];
  }

  essentials(): string {
    return this.snapshot.pages.get(ESSENTIALS)?.text ?? '';
  }

  /** The fullest offer that fits in `room` characters. What it leaves out can still be loaded. */
  within(room: number): string {
    const { starters } = this;
    const offers = [
      ...Array.from({ length: starters.length + 1 }, (_, fewer) =>
        this.offer(starters.slice(0, starters.length - fewer), described),
      ),
      this.offer([], named),
    ];
    return (
      offers.find((offer) => JSON.stringify(offer).length <= room) ?? 'Call `Skill` with no name to list the skills.'
    );
  }

  tool(): Tool {
    return tool({
      name: 'Skill',
      description: 'Load a skill. With no name, list them all.',
      input: z.object({ skill: z.string().optional() }),
      run: ({ skill }) => (skill ? this.load(skill.trim().replace(/^\/?(shopmux:)?/, '')) : described(this.all)),
    });
  }

  private offer(inHand: Entry[], list: (entries: Entry[]) => string): string {
    const isSiteKnown = this.relevant.some(([, { site }]) => site);
    const others = isSiteKnown ? [] : this.all.filter(([, { site, start }]) => site && start);
    return [
      ...inHand.map(([, { text }]) => text),
      `# Skills\nIf one fits the job, load it with \`Skill\`, in the same turn as your first step. Each one's files, such as browser-harness/references/, are under ${join(this.snapshot.dir, 'skills')}/.`,
      list(this.relevant.filter((entry) => !inHand.includes(entry))),
      others.length ? `Only if the store turns out to be on that site: ${named(others)}.` : '',
    ]
      .filter(Boolean)
      .join('\n\n');
  }

  private load(name: string): string {
    const page = this.snapshot.pages.get(name);
    if (!page) throw new Error(`There is no skill ${name}. There are: ${named(this.all)}.`);
    const unlisted = this.all.filter(
      (entry) => page.site && entry[1].site === page.site && entry[0] !== name && !this.relevant.includes(entry),
    );
    const more = unlisted.length ? `\n\nMore skills for this site:\n${described(unlisted)}` : '';
    return `Base directory for this skill: ${join(this.snapshot.dir, 'skills', name)}\n\n${page.text}${more}`;
  }
}
