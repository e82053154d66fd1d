import { type Command, InvalidArgumentError } from 'commander';
import { type Timing, Unit } from '../contract/schedules.ts';
import { given } from './batches.ts';
import { number } from './options.ts';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

export interface TimingOptions extends Pick<Timing, 'cron' | 'at' | 'day' | 'start'> {
  every?: Pick<Timing, 'every' | 'unit'>;
  weekday?: number[];
  tz?: string;
}

/** A bare `m` is minutes, as the units are listed. */
function intervalOf(text: string): TimingOptions['every'] {
  const [, count, word] = /^(\d*)\s*([a-z]+?)s?$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = word && Unit.options.find((each) => each.startsWith(word));
  if (unit) return { every: Number(count || 1), unit };
  throw new InvalidArgumentError(`Give a whole number and one of ${Unit.options.join(', ')}, as in "2 weeks".`);
}

function weekdaysOf(list: string, earlier: number[] = []): number[] {
  const days = list.split(',').map((each) => {
    const text = each.trim().toLowerCase();
    const at = WEEKDAYS.findIndex((name, at) =>
      [String(at + 1), name.toLowerCase(), name.slice(0, 3).toLowerCase()].includes(text),
    );
    if (at < 0) throw new InvalidArgumentError('A weekday is mon to sun, or 1 (Monday) to 7 (Sunday).');
    return at + 1;
  });
  return [...earlier, ...days];
}

export function withTimingOptions(command: Command): Command {
  return command
    .option('--cron <expr>', 'five fields, such as "30 9 * * 1-5"')
    .option('--every <interval>', 'such as 15m, 6h, day, "2 weeks" or month', intervalOf)
    .option('--at <HH:MM>', 'the local time of day (00:00 if left out)')
    .option('--weekday <days>', 'for weeks: mon,thu or 1,4', weekdaysOf)
    .option('--day <n>', 'for months: 1 to 31; a shorter month uses its last day', number)
    .option('--start <date>', 'the local date that the count starts from')
    .option('--tz <zone>', 'an IANA zone, such as Asia/Shanghai (this computer’s if left out)');
}

/** What is given replaces that part of `old`; a new `--cron` or `--every` keeps only what still applies. */
export function timingOf({ cron, every, at, weekday, day, start, tz }: TimingOptions, old?: Timing): Timing {
  const zone = tz ?? old?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const anew = every?.unit === old?.unit ? { ...old, start: undefined } : { at: old?.at };
  const kept = cron !== undefined ? {} : every ? anew : old;
  return { ...kept, ...given({ cron, ...every, at, weekdays: weekday, day, start }), zone };
}

export function describeTiming({ cron, every, unit = 'days', at, weekdays, day, zone }: Timing): string {
  if (cron) return `${cron} (${zone})`;
  const on = weekdays?.map((each) => WEEKDAYS[each - 1]?.slice(0, 3)).join(', ') ?? (day && `day ${day}`);
  const time = unit === 'minutes' || unit === 'hours' ? `from ${at}` : `at ${at}`;
  return `every ${every === 1 ? unit.slice(0, -1) : `${every} ${unit}`}${on ? ` on ${on}` : ''} ${time} (${zone})`;
}

export function localTime(instant: string, timeZone: string): string {
  const date = new Date(instant);
  const weekday = date.toLocaleDateString('en-US', { timeZone, weekday: 'short' });
  return `${weekday} ${date.toLocaleString('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' })}`;
}
