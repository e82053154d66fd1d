// When two requests are the same operation, the same action, or two steps of one action.
import type { Field, SiteRequest } from '../../contract/actions.ts';
import type { SiteRule } from '../../contract/sites.ts';
import { glob } from '../patterns.ts';
import { isIdSegment, kindOfField, ROUTE, termsOf, wordsIn } from './request-terms.ts';

const HOUR_MS = 3_600_000;
/** Where the page was reached from, and when it was drawn. */
const WAY_HERE = /\b(referr?er|referred ?by|redirect|return (to|url|path)|back (to|url)|next|cur|now|client time)\b/;
const CONFIRMING = /\b(post|yes|ok|sure|confirm(ed|ation)?|submit|commit|force)\b/;

function isNow(value: string, now: number): boolean {
  const time = /^\d{10}(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : /^\d{13}$/.test(value)
      ? Number(value)
      : /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.test(value)
        ? Date.parse(value)
        : Number.NaN;
  // A time that is to come, or long past, is one that somebody chose.
  return time <= now + 1000 && now - time < HOUR_MS;
}

/** Without what differs when the same steps are done again on a page that was loaded afresh. */
export function steadyFields({ fields }: SiteRequest, now: number): Field[] {
  return fields.filter(({ name, value }) => {
    if (/^(id|amount|content|state)$/.test(kindOfField(name))) return true;
    return !WAY_HERE.test(wordsIn(name)) && !isNow(value, now);
  });
}

/** The endpoint with `*` for each id in its path. */
export function anyItemAt({ method, url, endpoint }: SiteRequest): string {
  const { origin, pathname } = new URL(url);
  const path = pathname.split('/').map((segment) => (isIdSegment(segment) ? '*' : segment));
  return `${method} ${origin}${path.join('/')}${endpoint.slice(`${method} ${url}`.length)}`;
}

/** Each field's name once, with no place in a list, and with its value where that may say what is to be done. */
function fieldNamesOf({ fields }: SiteRequest): string[] {
  const names = fields.map(({ name, value }) => {
    const isTelling = !name || (ROUTE.test(name) && !/^\d*$/.test(value));
    return [name.replace(/\d+/g, '0'), ...(isTelling ? [value] : [])]
      .map((text) => new URLSearchParams({ '': text }).toString().slice(1))
      .join('=');
  });
  return [...new Set(names)].sort();
}

/** A site rule's entry for this operation on any item, with no other fields than these. */
export function readRuleFor(request: SiteRequest): string {
  return `${anyItemAt(request)} ?${fieldNamesOf(request).join('&')}`;
}

function addressFits(pattern: string, endpoint: string): boolean {
  return glob(pattern, endpoint) && (pattern.includes('#') || !endpoint.includes('#'));
}

/** What the site rules say of the request. A named write wins, and a named read never covers an unnamed operation. */
export function ruleOn(request: SiteRequest, sites: SiteRule[]): 'read' | 'write' | undefined {
  const spellings = (endpoint: string): string[] => [endpoint, endpoint.replace(new URL(request.url).origin, '')];
  const isWrite = (entry: string): boolean =>
    spellings(request.endpoint).some((text) => glob(entry, text) || glob(`${entry}#*`, text));
  const isRead = (entry: string): boolean => {
    const [pattern = '', names] = entry.split(' ?');
    if (names === undefined) return spellings(request.endpoint).some((text) => addressFits(pattern, text));
    const allowed = names.split('&');
    return (
      spellings(anyItemAt(request)).includes(pattern) && fieldNamesOf(request).every((name) => allowed.includes(name))
    );
  };
  if (sites.some(({ writes }) => writes?.some(isWrite))) return 'write';
  return sites.some(({ reads }) => reads?.some(isRead)) ? 'read' : undefined;
}

/** Equal for two requests that differ only in their item, their time, and how they narrow or page a list. */
export function operationOf(request: SiteRequest, now: number): string {
  const telling = steadyFields(request, now).filter(
    ({ name }) => !/^(paging|search|narrowing|id)$/.test(kindOfField(name)),
  );
  return JSON.stringify([anyItemAt(request), fieldNamesOf(request), telling]);
}

/** Whether `second` only says yes to the page that `first` opened: the same address and values, and nothing new. */
export function confirms(first: SiteRequest, second: SiteRequest): boolean {
  if (first.url !== second.url || second.method === 'GET' || second.opaque) return false;
  const isIn = ({ fields }: SiteRequest, { name, value }: Field): boolean =>
    fields.some((each) => each.name === name && each.value === value);
  const given = (request: SiteRequest): Field[] =>
    steadyFields(request, 0).filter(({ value }) => !/^(|0|-1)$/.test(value));
  const added = given(second).filter((field) => !isIn(first, field));
  return (
    (first.method === 'GET' || (added.length > 0 && given(first).every((field) => isIn(second, field)))) &&
    added.every(({ name }) => CONFIRMING.test(wordsIn(name))) &&
    termsOf(first).names.act
  );
}
