import { z } from 'zod';
import { mapText, type Message, type Text, worded } from '../contract/text.ts';
import { findMarketplace, marketplaceOf } from '../marketplaces/marketplaces.ts';
import { refuse, textOf } from '../contract/errors.ts';
import { Param } from '../contract/routines.ts';
import type { Store } from '../contract/stores.ts';
import type { Params } from '../contract/tasks.ts';
import { periodOf } from '../platform/dates.ts';
import { say } from './messages.ts';

/** Even the most parameters that a routine can have still fit in one environment variable. */
const MAX_CHARACTERS = 1000;
export const EMAILS = /[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}/gi;
export const URLS = /https?:\/\/[\w.~:/?#@!$&*+=%-]*[\w/=]/g;

/** A header's words: one string, or `{en: …, zh: …}`. */
export function ownWords(characters: number): z.ZodType<Text> {
  const words = z.string().trim().min(1).max(characters);
  const both = z.strictObject({ en: words, zh: words });
  return z.union([words, both.transform(({ en, zh }) => worded((reader) => (reader === 'zh-CN' ? zh : en)))]);
}

export const DeclaredParam = Param.extend({
  label: ownWords(60).optional(),
  description: z.union([z.literal(''), ownWords(300)]).optional(),
});
type DeclaredParam = z.infer<typeof DeclaredParam>;

const BY_TYPE: Partial<Record<DeclaredParam['type'], () => Message>> = {
  period: say.period,
  date: say.date,
  marketplace: say.marketplace,
};

/** What a form calls the parameter. */
export function labelOf(name: string, { label, type }: DeclaredParam): Text {
  return label ?? (name === type ? BY_TYPE[type]?.() : undefined) ?? name.replaceAll('_', ' ');
}

function figureOf({ type, min = -Infinity, max = Infinity }: DeclaredParam, given: Params[string]): number {
  const value = typeof given === 'number' || /^-?\d*\.?\d+$/.test(String(given).trim()) ? Number(given) : NaN;
  if (!Number.isFinite(value)) refuse(say.notANumber());
  if (type === 'integer' && !Number.isSafeInteger(value)) refuse(say.notWhole());
  if (value < min) refuse(say.belowLeast({ min }));
  if (value > max) refuse(say.aboveMost({ max }));
  return value;
}

function convert(param: DeclaredParam, given: Params[string], today: string, accounts: string[]): unknown {
  const text = String(given).trim();
  if (String(given).length > MAX_CHARACTERS) refuse(say.tooLong({ max: MAX_CHARACTERS }));
  switch (param.type) {
    case 'text':
      return String(given);
    case 'number':
    case 'integer':
      return figureOf(param, given);
    case 'boolean':
      return z.stringbool().safeParse(text).data ?? refuse(say.notYesOrNo());
    case 'choice': {
      const { options = [] } = param;
      return options.find((each) => each.toLowerCase() === text.toLowerCase()) ?? refuse(say.notAChoice({ options }));
    }
    case 'period':
      return periodOf(text, today);
    case 'date': {
      const { start, end } = periodOf(text, today);
      return start === end ? start : refuse(say.notOneDay());
    }
    case 'marketplace': {
      // A bare country is of the default's platform, unless the store has accounts and none is there.
      const usual = findMarketplace(String(param.default));
      const fitting = accounts.filter((account) => findMarketplace(account)?.platform === usual?.platform);
      const { code, country, currency } = marketplaceOf(
        text,
        fitting.length ? fitting : accounts.length ? accounts : usual && [usual.platform.id],
      );
      return { code, country, currency };
    }
    case 'url':
      return /^https?:$/.test(URL.parse(text)?.protocol ?? '') ? text.replace(/\/$/, '') : refuse(say.notAnAddress());
    case 'email':
      return z.email().safeParse(text).data ?? refuse(say.notAnEmail());
  }
}

export function valueOf(
  name: string,
  param: DeclaredParam,
  given: Params[string],
  today: string,
  accounts: string[] = [],
): unknown {
  try {
    return convert(param, given, today, accounts);
  } catch (error) {
    const why = mapText(textOf(error), (words) => words.replace(/[.。]$/, ''));
    refuse(say.badParam({ name, given: JSON.stringify(String(given).slice(0, 80)), why, label: labelOf(name, param) }));
  }
}

/** A line `name: value`; or, for an address, the only one of its kind. */
function inContext(name: string, { type }: DeclaredParam, context: string): string | undefined {
  const line = new RegExp(`^[ *-]*${name}[ ]*[:：=](.+)$`, 'im').exec(context)?.[1];
  const kind = type === 'url' ? URLS : type === 'email' ? EMAILS : undefined;
  const [only, another] = new Set(kind && context.match(kind));
  return line?.trim() || (another ? undefined : only);
}

/** What the routine's `param()` gives, by name. */
export function valuesOf(
  declared: Record<string, DeclaredParam>,
  given: Params,
  store: Store,
  today: string,
): Record<string, unknown> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(declared, name));
  if (unknown !== undefined) {
    refuse(say.unknownParam({ unknown, declared: Object.keys(declared).length ? Object.keys(declared) : say.none() }));
  }
  const entries = Object.entries(declared).map(([name, param]) => {
    const stored = param.fromStore ? inContext(name, param, store.context) : undefined;
    const value = Object.hasOwn(given, name) ? given[name] : (stored ?? param.default);
    if (value !== undefined) return [name, valueOf(name, param, value, today, store.accounts)];
    if (param.optional) return [name, null];
    const orStore = param.fromStore ? say.orFromStore({ name, name2: store.name }) : '';
    return refuse(say.missingParam({ name, type: param.type, orStore, label: labelOf(name, param) }));
  });
  return Object.fromEntries(entries);
}
