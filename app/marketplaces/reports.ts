import { remembering } from '../tables/remembering.ts';
import { type Field, nameKey, PLAIN_NAMES, translator } from './fields.ts';
import { findMarketplace, type Marketplace, PLATFORMS } from './marketplaces.ts';
import type { Platform, Report } from './platform.ts';

export interface KnownReport extends Report {
  platform: Platform;
}

const REPORTS: KnownReport[] = PLATFORMS.flatMap((platform) => platform.reports.map((each) => ({ ...each, platform })));

const keysIn = remembering((list) => (list ? list.split('|').map(nameKey) : []));

/** The report that has these columns. Of several, the one with the most marks. */
export function reportWith(columns: string[]): KnownReport | undefined {
  const keys = new Set(columns.map(nameKey));
  const fitting = REPORTS.filter(({ marks }) => marks.every((mark) => keysIn(mark).some((key) => keys.has(key))));
  return fitting.sort((a, b) => b.marks.length - a.marks.length)[0];
}

/** The `nameKey`s of a field's column, best first: the report's, its platform's, other reports', and the plain ones. */
export function namesOf(field: Field, report?: KnownReport): string[] {
  if (report?.isExclusive) return keysIn(report.columns[field] ?? '');
  const shared = REPORTS.filter(({ isExclusive }) => !isExclusive);
  const siblings = shared.filter(({ platform }) => platform === report?.platform);
  const lists = [report, ...siblings, ...shared].map((each) => each?.columns[field] ?? '');
  return [...new Set([...lists, PLAIN_NAMES[field]].flatMap((list) => keysIn(list)))];
}

/** The marketplace that a cell names. A bare country is of the file's own platform, and of none if that is not known. */
export function marketplaceInFile(cell: string, platform: Platform | undefined): Marketplace | undefined {
  const own = platform && findMarketplace(platform.id + cell);
  const named = own?.country ? own : findMarketplace(cell);
  return named === own || (named && nameKey(cell).includes(named.platform.id)) || named?.id === cell
    ? named
    : undefined;
}

const AD_WORDS = PLATFORMS.flatMap(({ adWords }) => adWords ?? []);
export const adEntityOf = translator(...AD_WORDS.map(({ entities }) => entities));
export const stateInEnglish = translator(...AD_WORDS.map(({ states }) => states));
export const matchTypeInEnglish = translator(...AD_WORDS.map(({ matchTypes }) => matchTypes));

export function isIneligible(eligibility: string): boolean {
  return AD_WORDS.some(({ ineligible }) => ineligible?.test(eligibility));
}
