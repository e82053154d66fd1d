import { plainForm } from './numbers.ts';

export type DateOrder = 'dmy' | 'mdy';

/** What a cell would be, in ISO 8601, under each order of day and month. Most forms are the same under both. */
export type DateReading = Record<DateOrder, string | undefined>;

const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt', 'sv', 'pl', 'tr', 'ar'];
const MONTHS = new Map<string, number>([
  ['sep', 9],
  ['sept', 9],
  ['mrz', 3],
]);
for (const language of LANGUAGES) {
  for (const month of ['long', 'short'] as const) {
    const format = new Intl.DateTimeFormat(language, { month, day: 'numeric', timeZone: 'UTC' });
    for (let at = 0; at < 12; at++) {
      const name = format.formatToParts(Date.UTC(2026, at)).find((part) => part.type === 'month')?.value ?? '';
      MONTHS.set(name.toLowerCase().replace('.', ''), at + 1);
    }
  }
}

/** CST and AST each name two zones where marketplaces are, so a time in either stays text. */
const ZONES = new Map(
  Object.entries({
    Z: 'Z UTC GMT',
    '-08:00': 'PST',
    '-07:00': 'PDT MST',
    '-06:00': 'MDT',
    '-05:00': 'EST CDT',
    '-04:00': 'EDT',
    '-03:00': 'BRT',
    '+01:00': 'BST CET MET MEZ',
    '+02:00': 'CEST MEST MESZ EET SAST',
    '+03:00': 'EEST TRT',
    '+04:00': 'GST',
    '+05:30': 'IST',
    '+08:00': 'SGT',
    '+09:00': 'JST',
    '+10:00': 'AEST',
    '+11:00': 'AEDT',
  }).flatMap(([offset, names]) => names.split(' ').map((name) => [name, offset] as const)),
);

const TIME =
  /(?:T|,? (?:at |um |à )?|(?<=日))(上午|下午|午前|午後)? ?(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:([ap])\.? ?m\.?)? ?([a-z]{1,4})? ?(?:([+-])(\d\d?):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|年(\d\d?)月(\d\d?)日)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_NAME = /^(?:\p{L}+\.?,? )?(\d\d?)(?:\.|st|nd|rd|th|er)?[- /](?:de )?(\p{L}+)\.?,?[- /](?:de )?(\d{4}|\d\d)$/u;
const NAME_DAY = /^(?:\p{L}+,? )?(\p{L}+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/u;

function two(value: string | number): string {
  return String(value).padStart(2, '0');
}

function isoDay(year = '', month: string | number = 0, day = ''): string | undefined {
  const full = year.length === 2 ? Number(year) + (year < '70' ? 2000 : 1900) : Number(year);
  const date = new Date(Date.UTC(full, Number(month) - 1, Number(day)));
  const real = full >= 1900 && date.getUTCMonth() + 1 === Number(month) && date.getUTCDate() === Number(day);
  return real ? `${full}-${two(month)}-${two(day)}` : undefined;
}

function isoTime([
  ,
  half,
  hour,
  minute,
  second = '00',
  fraction = '',
  meridiem,
  zone,
  sign,
  hours = '',
  minutes = '00',
]: string[]): string | undefined {
  const afternoon = /p|下午|午後/i.test(meridiem ?? half ?? '');
  const clock = (meridiem ?? half) ? (Number(hour) % 12) + (afternoon ? 12 : 0) : Number(hour);
  const offset = sign ? `${sign}${two(hours)}:${minutes}` : zone ? ZONES.get(zone.toUpperCase()) : '';
  if (offset === undefined || clock > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  return `T${two(clock)}:${minute}:${second}${Number(fraction) ? fraction : ''}${offset.replace('+00:00', 'Z')}`;
}

function daysOf(text: string, expected: boolean): (string | undefined)[] {
  let match = YEAR_FIRST.exec(text);
  if (match) return [isoDay(match[1], match[3] ?? match[5], match[4] ?? match[6])];
  match = expected ? /^(20\d\d)(\d\d)(\d\d)$/.exec(text) : null;
  if (match) return [isoDay(match[1], match[2], match[3])];
  match = DAY_NAME.exec(text);
  if (match) return [isoDay(match[3], MONTHS.get(match[2]?.toLowerCase() ?? ''), match[1])];
  match = NAME_DAY.exec(text);
  if (match) return [isoDay(match[3], MONTHS.get(match[1]?.toLowerCase() ?? ''), match[2])];
  const [, first, mark, second, year = ''] = YEAR_LAST.exec(text) ?? [];
  if (!first || (year.length === 2 && !expected)) return [];
  const dayFirst = isoDay(year, second, first);
  return mark === '.' && dayFirst ? [dayFirst] : [dayFirst, isoDay(year, first, second)];
}

/** `20260109` and `10-12-14` are dates only where a date is `expected`. */
export function readDate(cell: string, expected: boolean): DateReading | undefined {
  if (cell.length < 6 || cell.length > 60) return undefined;
  const text = plainForm(cell);
  const clock = text.includes(':') ? TIME.exec(text) : null;
  const time = clock ? isoTime(clock) : '';
  const days = daysOf(text.slice(0, clock?.index).trimEnd(), expected || clock !== null);
  if (time === undefined || !days.some(Boolean)) return undefined;
  const [dmy, mdy] = [days[0], days.at(-1)].map((day) => day && day + time);
  return { dmy, mdy };
}

/** A spreadsheet's count of days, for the years 2000 to 2099. */
export function dateOfSerial(serial: number): Date | undefined {
  return serial >= 36_526 && serial < 73_051 ? new Date(Math.round((serial - 25_569) * 86_400) * 1000) : undefined;
}
