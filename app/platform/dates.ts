import { AppError } from '../contract/errors.ts';
import { say } from './messages.ts';

export interface Period {
  start: string;
  end: string;
}

export const DAY_MS = 86_400_000;

const FORMS = say.periodForms();
const CHINESE: [RegExp, string][] = [
  [/^今[天日]$/, 'today'],
  [/^昨[天日]$/, 'yesterday'],
  [/^(\d+) ?天前$/, '$1 days ago'],
  [/^(?:最近|过去|近) ?(\d+) ?天$/, 'last $1 days'],
  [/^(?:本|这个?|今)/, 'this '],
  [/^(?:上个?|去)/, 'last '],
  [/ (?:周|星期)$/, ' week'],
  [/ 月$/, ' month'],
  [/ 季度?$/, ' quarter'],
  [/ 年$/, ' year'],
];
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12 };

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const startOfDay = (time: number): number => time - (time % DAY_MS);
export const shifted = (day: string, days: number): string => dayOf(Date.parse(day) + days * DAY_MS);

/** Making one takes far longer than using it, and every order's day is asked for. */
const calendars = new Map<string, Intl.DateTimeFormat>();

/** With no zone, in this computer's. */
export function dayIn(zone: string | undefined, at: number = Date.now()): string {
  const calendar = calendars.get(zone ?? '') ?? new Intl.DateTimeFormat('sv-SE', { timeZone: zone });
  if (zone) calendars.set(zone, calendar);
  return calendar.format(at);
}

/** The first day of the week, from Monday, or of the month, quarter or year, `back` of them ago. */
function startOf(unit: string, today: string, back: number): string {
  const date = new Date(today);
  const months = MONTHS_IN[unit];
  if (!months) return shifted(today, -((date.getUTCDay() + 6) % 7) - 7 * back);
  return dayOf(Date.UTC(date.getUTCFullYear(), (Math.floor(date.getUTCMonth() / months) - back) * months));
}

function spanOf(given: string, today: string): Period | undefined {
  const plain = given
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_]+|(?<=[a-z])-|-(?=[a-z])/g, ' ')
    .trim();
  const text = CHINESE.reduce((words, [chinese, english]) => words.replace(chinese, english), plain);
  const ago = text === 'today' ? '0' : text === 'yesterday' ? '1' : /^(\d{1,4}) days? ago$/.exec(text)?.[1];
  if (ago) return { start: shifted(today, -Number(ago)), end: shifted(today, -Number(ago)) };
  const days = /^(?:last|past) ([1-9]\d{0,3}) days?$/.exec(text)?.[1];
  if (days) return { start: shifted(today, -Number(days)), end: shifted(today, -1) };
  const [, which, unit = ''] = /^(this|last) (week|month|quarter|year)$/.exec(text) ?? [];
  if (which === 'this') return { start: startOf(unit, today, 0), end: today };
  if (which) return { start: startOf(unit, today, 1), end: shifted(startOf(unit, today, 0), -1) };
  if (!/^[12]\d{3}-\d\d(-\d\d)?$/.test(text) || !new Date(text).toJSON()?.startsWith(text)) return undefined;
  const start = dayOf(Date.parse(text));
  return { start, end: text === start ? start : shifted(startOf('month', start, -1), -1) };
}

/** Both days are included. "Last 7 days" ends yesterday. */
export function periodOf(text: string, today: string): Period {
  const ends = text.split(/\.\.| to /).map((part) => spanOf(part, today));
  const [first, last] = [ends[0], ends.at(-1)];
  if (!first || !last || ends.length > 2) throw new AppError('invalid', say.notAPeriod({ forms: FORMS }));
  if (first.start > last.end) throw new AppError('invalid', say.endsBeforeStart());
  return { start: first.start, end: last.end };
}
