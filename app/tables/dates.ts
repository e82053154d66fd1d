import { plainForm } from './numbers.ts';
import { remembering } from './remembering.ts';

export type DateOrder = 'dmy' | 'mdy';

/** What a cell would be, in ISO 8601, under each order of day and month. Most forms are the same under both. */
export type DateReading = Record<DateOrder, string | undefined>;

const LANGUAGES = 'en de de-AT fr fr-CA es es-MX it nl pt sv da nb pl cs tr ro ru ar id ms fil th'.split(' ');

/** A month's name without the case, accents and full stops that differ between writers. */
function monthKey(name: string): string {
  return name
    .normalize('NFD')
    .replace(/[\u0300-\u036f.]/g, '')
    .toLowerCase()
    .replaceAll('ı', 'i');
}

const monthsIn = remembering((language) => {
  const names = (['long', 'short'] as const).flatMap((month) => {
    const format = new Intl.DateTimeFormat(language, { month, day: 'numeric', timeZone: 'UTC' });
    const nameAt = (at: number): string =>
      format.formatToParts(Date.UTC(2026, at)).find((part) => part.type === 'month')?.value ?? '';
    return Array.from({ length: 12 }, (_, at) => [monthKey(nameAt(at)), at + 1] as const);
  });
  return new Map([...names, ['sept', 9], ['mrz', 3], ['agt', 8]]);
});

/** A language's names take milliseconds to load, so the next is loaded only when the name is not found. */
function monthNamed(name = ''): number | undefined {
  const key = monthKey(name);
  for (const language of LANGUAGES) if (monthsIn(language).has(key)) return monthsIn(language).get(key);
  return undefined;
}

/** CST and AST each name two zones where marketplaces are, so a time in either stays text. */
const ZONES = new Map(
  Object.entries({
    Z: 'Z UTC GMT WET',
    '-08:00': 'PST',
    '-07:00': 'PDT MST',
    '-06:00': 'MDT',
    '-05:00': 'EST CDT',
    '-04:00': 'EDT',
    '-03:00': 'BRT',
    '+01:00': 'BST CET MET MEZ WEST',
    '+02:00': 'CEST MEST MESZ EET SAST',
    '+03:00': 'EEST TRT MSK',
    '+04:00': 'GST',
    '+05:30': 'IST',
    '+07:00': 'WIB ICT',
    '+08:00': 'SGT MYT PHT HKT WITA AWST',
    '+09:00': 'JST KST WIT',
    '+10:00': 'AEST',
    '+11:00': 'AEDT',
    '+12:00': 'NZST',
    '+13:00': 'NZDT',
  }).flatMap(([offset, names]) => names.split(' ').map((name) => [name, offset] as const)),
);

const TIME =
  /(?:T|[,،]? (?:(?:at|um|à|às|a las?|alle(?: ore)?|om|kl\.?|o|v|pukul|pada|lúc|في|เวลา) )?|(?<=日))(上午|下午|午前|午後|오전|오후|AM|PM)? ?(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:Uhr|น\.)?(?:([ap])\.? ?m\.?|(ص|م|PG|PTG))? ?\(?([a-z]{1,4})? ?(?:([+-])(\d\d?):?(\d\d)?)?\)?$/i;
/** Times with no colon: `10 h 30`, `10时30分15秒`, and `10.30.15` after a year. */
const OTHER_CLOCKS =
  /(?<=[ 日午])(\d\d?)(?: ?h ?|[时時])(\d\d)(?:(?: min |分)(\d\d)(?: s|秒)|分)?|(?<=\d{4},? (?:pukul |kl\. )?)(\d\d?)\.(\d\d)(?:\.(\d\d))?/;
const TIME_FIRST = /^(?:lúc )?(\d\d?:\d\d(?::\d\d)?),? (\d.*\d{4})$/;
const YEAR_FIRST = /^(\d{4})(?:([-/]|\. ?)(\d\d?)\2(\d\d?)\.?| ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일])$/;
const YEAR_LAST = /^(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)$/;
const WEEKDAY = '(?:[\\p{L}-]+\\.?,? )?';
const MONTH = '([\\p{L}\\p{M}][\\p{L}\\p{M}.]*)';
const DAY_NAME = new RegExp(
  `^${WEEKDAY}(\\d\\d?)(?:\\.|st|nd|rd|th|er|o)?[- /]?(?:de )?${MONTH},?[- /]?(?:del? )?(\\d{4}|\\d\\d)(?: ?[rг]\\.)?$`,
  'u',
);
const NAME_DAY = new RegExp(
  `^${WEEKDAY}${MONTH}[- /](\\d\\d?)(?:st|nd|rd|th)?(?:,? (\\d{4})|[-/](\\d{4}|\\d\\d))$`,
  'u',
);
const VIETNAMESE = /^(?:ngày )?(\d\d?) (?:thg|tháng) (\d\d?)(?:,| năm)? (\d{4})$/i;
/** Thailand counts years from 543 BC. */
const BUDDHIST_YEARS = { from: 2500, to: 2650, ahead: 543 };

function two(value: string | number): string {
  return String(value).padStart(2, '0');
}

function isoDay(year = '', month: string | number = 0, day = ''): string | undefined {
  const written = year.length === 2 ? Number(year) + (year < '70' ? 2000 : 1900) : Number(year);
  const full = written >= BUDDHIST_YEARS.from && written < BUDDHIST_YEARS.to ? written - BUDDHIST_YEARS.ahead : written;
  const date = new Date(Date.UTC(full, Number(month) - 1, Number(day)));
  const real = full >= 1900 && date.getUTCMonth() + 1 === Number(month) && date.getUTCDate() === Number(day);
  return real ? `${full}-${two(month)}-${two(day)}` : undefined;
}

function isoTime([
  ,
  asianHalf,
  hour,
  minute,
  second = '00',
  fraction = '',
  latinHalf,
  localHalf,
  zone,
  sign,
  hours = '',
  minutes = '00',
]: string[]): string | undefined {
  const half = latinHalf ?? localHalf ?? asianHalf;
  const afternoon = /^(pm?|ptg|م|下午|午後|오후)$/i.test(half ?? '');
  const clock = half ? (Number(hour) % 12) + (afternoon ? 12 : 0) : Number(hour);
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
  // `5MAR26` may as well be a code.
  if (match && (expected || /[- /]/.test(text))) return [isoDay(match[3], monthNamed(match[2]), match[1])];
  match = NAME_DAY.exec(text);
  if (match) return [isoDay(match[3] ?? match[4], monthNamed(match[1]), match[2])];
  match = VIETNAMESE.exec(text);
  if (match) return [isoDay(match[3], match[2], match[1])];
  const [, first, mark, second, year = ''] = YEAR_LAST.exec(text) ?? [];
  if (!first || (year.length === 2 && !expected)) return [];
  const dayFirst = isoDay(year, second, first);
  return mark?.startsWith('.') && dayFirst ? [dayFirst] : [dayFirst, isoDay(year, first, second)];
}

function parseDate(cell: string, expected: boolean): DateReading | undefined {
  const text = plainForm(cell)
    .replace(TIME_FIRST, '$2 $1')
    .replace(OTHER_CLOCKS, (...match: string[]) => match.slice(1, 7).filter(Boolean).join(':'));
  const clock = text.includes(':') ? TIME.exec(text) : null;
  const time = clock ? isoTime(clock) : '';
  const days = daysOf(text.slice(0, clock?.index).trimEnd(), expected || clock !== null);
  if (time === undefined || !days.some(Boolean)) return undefined;
  const [dmy, mdy] = [days[0], days.at(-1)].map((day) => day && day + time);
  return { dmy, mdy };
}

const readExpected = remembering((cell) => parseDate(cell, true));
const readUnexpected = remembering((cell) => parseDate(cell, false));
const MINUTES_AND_SECONDS = /:[0-5]\d(?::[0-5]\d|(?!:))/y;

/** `20260109` and `10-12-14` are dates only where a date is `expected`. */
export function readDate(cell: string, expected: boolean): DateReading | undefined {
  if (cell.length < 6 || cell.length > 60) return undefined;
  const read = expected ? readExpected : readUnexpected;
  const start = (MINUTES_AND_SECONDS.lastIndex = cell.indexOf(':'));
  if (start < 0 || !MINUTES_AND_SECONDS.test(cell)) return read(cell);
  // Timestamps seldom repeat, but their hours do. So the hour is parsed, and the minutes and seconds are put back.
  const end = MINUTES_AND_SECONDS.lastIndex;
  const hour = read(`${cell.slice(0, start)}:00:00${cell.slice(end)}`);
  if (!hour) return undefined;
  const rest = cell.slice(start, end);
  const exact = (iso: string | undefined): string | undefined =>
    iso && iso.slice(0, 13) + rest + iso.slice(13 + rest.length);
  const dmy = exact(hour.dmy);
  return { dmy, mdy: hour.mdy === hour.dmy ? dmy : exact(hour.mdy) };
}

/** The day that a text on its own names, unless its day and month could be either way round. */
export function soleDayOf(text: string): string | undefined {
  const { dmy, mdy } = readDate(text, true) ?? {};
  return !dmy || !mdy || dmy === mdy ? (dmy ?? mdy)?.slice(0, 10) : undefined;
}

/** A spreadsheet's count of days, for the years 2000 to 2099. */
export function dateOfSerial(serial: number): Date | undefined {
  return serial >= 36_526 && serial < 73_051 ? new Date(Math.round((serial - 25_569) * 86_400) * 1000) : undefined;
}
