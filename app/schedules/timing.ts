import { Cron } from 'croner';
import type { z } from 'zod';
import { messageOf, refuse } from '../contract/errors.ts';
import type { Preview, Timing, Unit } from '../contract/schedules.ts';
import { DAY_MS, dayOf } from '../platform/dates.ts';
import { say } from './messages.ts';

/** ICU accepts these, and reads CST as Chicago and BST as Dhaka. An offset has no clock changes. */
const NOT_A_ZONE = /^(?!utc$|gmt$)[a-z]{3}$|^[+-]/i;

/** A local time is written as the instant at which a clock in UTC shows it. Both are in milliseconds. */
class Zone {
  private readonly format: Intl.DateTimeFormat;

  constructor(name: string) {
    if (NOT_A_ZONE.test(name)) refuse(say.badZone({ name }));
    try {
      this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    } catch {
      refuse(say.badZone({ name }));
    }
  }

  localAt(instant: number): number {
    const [, sign, hours, minutes, seconds] = /([+-])(\d+):(\d+)(?::(\d+))?$/.exec(this.format.format(instant)) ?? [];
    const offset = Number(hours ?? 0) * 3600 + Number(minutes ?? 0) * 60 + Number(seconds ?? 0);
    return instant + offset * (sign === '-' ? -1000 : 1000);
  }

  /** The first instant at which the clock has reached this time: the end of a gap, and the earlier of a repeat. */
  instantOf(local: number): number {
    const [before, after] = [local - DAY_MS, local + DAY_MS].map((near) => local - (this.localAt(near) - near));
    let [early, late] = [Math.min(before!, after!), Math.max(before!, after!)];
    if (this.localAt(early) === local) return early;
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.localAt(middle) >= local) late = middle;
      else early = middle;
    }
    return late;
  }
}

type Interval = Timing & { every: number; unit: Unit };

const MINUTE_MS = 60_000;
const [FIRST_YEAR, LAST_YEAR] = [1970, 2999];
const INTERVAL_FIELDS = ['every', 'unit', 'at', 'weekdays', 'day', 'start'] as const;

/** Croner sees only local times, as if in UTC: given a zone, it runs some times of a repeated hour twice. */
function cronOf(expression: string): Cron {
  if (!/^(@\w+|([^\s:]+\s+){4}[^\s:]+)$/.test(expression)) {
    refuse(say.notFiveFields({ expression }));
  }
  try {
    return new Cron(expression, { utcOffset: 0 });
  } catch (error) {
    refuse(say.badCron({ expression, cause: messageOf(error).replace('CronPattern: ', '') }));
  }
}

function* cronTimes(expression: string, from: number): Generator<number> {
  const cron = cronOf(expression);
  for (let next = cron.nextRun(new Date(from)); next; next = cron.nextRun(next)) yield next.getTime();
}

function timeOfDay({ at = '0:00' }: Timing): number {
  const [hours, minutes] = at.split(':');
  return (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** Which day, week or month a day lies in. Days count from 1970-01-01, which was a Thursday; weeks begin on Monday. */
function periodNumberOf(unit: Unit, day: number): number {
  if (unit === 'weeks') return Math.floor((day + 3) / 7);
  const date = new Date(day * DAY_MS);
  return unit === 'months' ? date.getUTCFullYear() * 12 + date.getUTCMonth() : day;
}

function fireDaysIn({ unit, weekdays = [], day = 1 }: Interval, period: number): number[] {
  if (unit === 'weeks') return weekdays.map((weekday) => period * 7 - 4 + weekday).sort((a, b) => a - b);
  if (unit === 'days') return [period];
  const [year, month] = [Math.floor(period / 12), period % 12];
  return [Math.min(Date.UTC(year, month, day), Date.UTC(year, month + 1, 0)) / DAY_MS];
}

/** The count begins with the period that holds the first fitting day from `start` on. */
function* calendarTimes(interval: Interval, start: number, from: number): Generator<number, never> {
  const { unit, every } = interval;
  const startDay = start / DAY_MS;
  let first = periodNumberOf(unit, startDay);
  if (fireDaysIn(interval, first).every((day) => day < startDay)) first++;
  const passed = Math.max(0, Math.floor((periodNumberOf(unit, Math.floor(from / DAY_MS)) - first) / every));
  for (let period = first + passed * every; ; period += every) {
    for (const day of fireDaysIn(interval, period)) if (day >= startDay) yield day * DAY_MS + timeOfDay(interval);
  }
}

/** The fire times after an instant, in order. They follow from the timing alone, which `checkedTiming` has passed. */
function* fireTimes(timing: Timing, after: number): Generator<number, undefined> {
  const zone = new Zone(timing.zone);
  const interval = timing as Interval;
  const start = Date.parse(timing.start ?? '');
  if (timing.unit === 'minutes' || timing.unit === 'hours') {
    const step = interval.every * MINUTE_MS * (timing.unit === 'hours' ? 60 : 1);
    const first = zone.instantOf(start + timeOfDay(timing));
    for (let count = Math.max(0, Math.floor((after - first) / step) + 1); ; count++) yield first + count * step;
  }
  const from = zone.localAt(after);
  for (const local of timing.cron ? cronTimes(timing.cron, from) : calendarTimes(interval, start, from)) {
    const instant = zone.instantOf(local);
    if (instant > after) yield (after = instant);
  }
}

export function nextFire(timing: Timing, after: number): number | null {
  return fireTimes(timing, after).next().value ?? null;
}

export function nextFires(timing: Timing, after: number, count: number): string[] {
  const times: string[] = [];
  for (const time of fireTimes(timing, after)) if (times.push(new Date(time).toISOString()) === count) break;
  return times;
}

/** The latest fire time from `due` to `now`, without a walk through all that were missed. */
export function latestFire(timing: Timing, due: number, now: number): number {
  let latest = due;
  for (let span = MINUTE_MS; latest === due && span / 2 < now - due + MINUTE_MS; span *= 2) {
    for (const time of fireTimes(timing, Math.max(due, now - span))) {
      if (time > now) break;
      latest = time;
    }
  }
  return latest;
}

function checkYear(what: string, date: string): void {
  const year = Number(date.slice(0, 4));
  if (year < FIRST_YEAR || year > LAST_YEAR)
    refuse(say.yearOutOfRange({ what, firstYear: FIRST_YEAR, lastYear: LAST_YEAR }));
}

/** Checks a timing, and writes into it all that would otherwise depend on when it was made. */
export function checkedTiming(timing: Timing, now: number): Timing {
  const zone = new Zone(timing.zone);
  const { cron, every, unit, weekdays, day } = timing;
  if (cron) {
    const extra = INTERVAL_FIELDS.find((name) => timing[name] !== undefined);
    if (extra) refuse(say.cronAlone({ extra }));
    if (nextFire(timing, now) === null) refuse(say.neverComes({ cron }));
    return timing;
  }
  if (!every || !unit) refuse(say.sayWhen());
  if (unit === 'weeks' ? !weekdays : weekdays) refuse(say.weekdaysForWeeks());
  if (unit === 'months' ? !day : day) refuse(say.dayForMonths());
  if (timing.start) checkYear('start', timing.start);
  const whole = { ...timing, at: timing.at ?? '00:00', start: timing.start ?? dayOf(zone.localAt(now)) };
  if (weekdays) whole.weekdays = [...new Set(weekdays)];
  if (timing.start || every === 1 || unit === 'minutes' || unit === 'hours') return whole;
  // The first run is the next day that fits, and not a whole interval away.
  const days = calendarTimes({ ...whole, every: 1, unit }, Date.parse(whole.start), zone.localAt(now));
  let first = days.next().value;
  while (zone.instantOf(first) <= now) first = days.next().value;
  return { ...whole, start: dayOf(first) };
}

/**
 * `checkedTiming` starts a timing on its first fitting day, which may still lie ahead. An edit that carries that date over to
 * other days would skip those before it, so it is dropped. A start that a person put further off stays.
 */
export function checkedTimingEdit(timing: Timing, old: Timing | undefined, now: number): Timing {
  const { start, ...unstarted } = timing;
  const daysOf = ({ every, unit, weekdays, day }: Timing): string => JSON.stringify([every, unit, weekdays, day]);
  if (!old || !start || start !== old.start || daysOf(timing) === daysOf(old)) return checkedTiming(timing, now);
  const isAhead = start > dayOf(new Zone(old.zone).localAt(now));
  const wasFilledIn = isAhead && start <= checkedTiming({ ...old, start: undefined }, now).start!;
  return checkedTiming(wasFilledIn ? unstarted : timing, now);
}

/** A `from` that has no offset is a local time in the zone. */
export function preview({ timing, replaces, from, count }: z.output<typeof Preview>, now: number): string[] {
  let after = now;
  if (from) {
    checkYear('time', from);
    const hasOffset = /T.*[Z+-]/.test(from);
    after = hasOffset ? Date.parse(from) : new Zone(timing.zone).instantOf(Date.parse(`${from}Z`));
  }
  return nextFires(checkedTimingEdit(timing, replaces, after), after, count);
}
