import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Preview, Timing } from '../../app/contract/schedules.ts';
import { latestFire, nextFire, nextFires, preview, checkedTiming } from '../../app/schedules/timing.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];
const NEW_YORK = 'America/New_York';
const SEEDED = { seed: 20, numRuns: 150 };

function times(timing: Timing, from: string, count: number): string[] {
  return preview(Preview.parse({ timing, from, count }), 0).map((time) => time.slice(0, 16));
}

describe('fire times', () => {
  it.each<Timing>([
    { zone: NEW_YORK, cron: '30 2 * * *' },
    { zone: NEW_YORK, every: 1, unit: 'days', at: '02:30' },
  ])('runs a skipped local time once, right after the gap: %j', (timing) => {
    expect(times(timing, '2027-03-13T00:00Z', 3)).toEqual(['2027-03-13T07:30', '2027-03-14T07:00', '2027-03-15T06:30']);
  });

  it('runs once for all the times in a gap', () => {
    const expected = ['2027-03-14T06:40', '2027-03-14T07:00', '2027-03-14T07:20'];
    expect(times({ zone: NEW_YORK, cron: '*/20 * * * *' }, '2027-03-14T06:30Z', 3)).toEqual(expected);
  });

  it('runs a repeated local time once, also when asked from inside the repeat', () => {
    const timing = { zone: NEW_YORK, cron: '30 1 * * *' };
    expect(times(timing, '2027-11-07T00:00Z', 2)).toEqual(['2027-11-07T05:30', '2027-11-08T06:30']);
    expect(times(timing, '2027-11-07T06:10Z', 1)).toEqual(['2027-11-08T06:30']);
    const halfHourly = times({ zone: NEW_YORK, cron: '*/30 * * * *' }, '2027-11-07T05:10Z', 2);
    expect(halfHourly).toEqual(['2027-11-07T05:30', '2027-11-07T07:00']);
  });

  it('counts minutes and hours in real time through a clock change', () => {
    const hourly = times({ zone: NEW_YORK, every: 1, unit: 'hours' }, '2027-11-07T04:30Z', 3);
    expect(hourly).toEqual(['2027-11-07T05:00', '2027-11-07T06:00', '2027-11-07T07:00']);
  });

  it('follows a half-hour shift, a gap at midnight and a skipped day', () => {
    const zone = 'Australia/Lord_Howe';
    expect(times({ zone, cron: '15 2 * * *' }, '2027-10-02T00:00Z', 2)).toEqual([
      '2027-10-02T15:30',
      '2027-10-03T15:15',
    ]);
    expect(times({ zone, cron: '45 1 * * *' }, '2027-04-03T00:00Z', 2)).toEqual([
      '2027-04-03T14:45',
      '2027-04-04T15:15',
    ]);
    expect(times({ zone: 'America/Santiago', cron: '@daily' }, '2024-09-07T12:00Z', 1)).toEqual(['2024-09-08T04:00']);
    const samoa = times({ zone: 'Pacific/Apia', cron: '0 9 * * *' }, '2011-12-29T00:00Z', 3);
    expect(samoa).toEqual(['2011-12-29T19:00', '2011-12-30T10:00', '2011-12-30T19:00']);
  });

  it('uses the last day of a shorter month, and returns to the 31st', () => {
    const days = times({ zone: 'UTC', every: 1, unit: 'months', day: 31 }, '2027-12-15', 5).map((day) =>
      day.slice(0, 10),
    );
    expect(days).toEqual(['2027-12-31', '2028-01-31', '2028-02-29', '2028-03-31', '2028-04-30']);
  });

  it.each([1, 2, 3, 4, 5, 6, 7])('runs weekday %i on that local day, and every two weeks is not weekly', (weekday) => {
    const timing: Timing = { zone: 'Asia/Shanghai', every: 2, unit: 'weeks', weekdays: [weekday], at: '07:00' };
    // 2027-03-01 is a Monday, and 07:00 in Shanghai is still the day before in UTC.
    const first = Date.parse('2027-02-28T23:00Z') + (weekday - 1) * DAY;
    const expected = [0, 14, 28].map((days) => new Date(first + days * DAY).toISOString().slice(0, 16));
    expect(times(timing, '2027-02-28T12:00', 3)).toEqual(expected);
  });

  it('waits for a start that lies ahead', () => {
    const timing: Timing = { zone: 'UTC', every: 3, unit: 'months', day: 1, start: '2027-06-15' };
    expect(times(timing, '2027-01-01', 2)).toEqual(['2027-07-01T00:00', '2027-10-01T00:00']);
  });

  it.each<[object, RegExp]>([
    [{ every: 1, unit: 'weeks', weekdays: [0] }, /1 \(Monday\) to 7/],
    [{ every: 1, unit: 'weeks', weekdays: [8] }, /1 \(Monday\) to 7/],
    [{ every: 1, unit: 'weeks' }, /Give weekdays/],
    [{ every: 1, unit: 'days', day: 3 }, /for no other unit/],
    [{ every: 0, unit: 'days' }, /every/],
    [{ every: 1, unit: 'days', at: '24:00' }, /time of day/],
    [{ cron: '0 9 * * 8' }, /not a cron expression/],
    [{ cron: '* * * * * *' }, /five cron fields/],
    [{ cron: '2027-01-05T10:00:00' }, /five cron fields/],
    [{ cron: '0 0 30 2 *' }, /never comes/],
    [{ cron: '0 9 * * *', at: '10:00' }, /does not go with it/],
    [{ cron: '0 9 * * *', zone: 'CST' }, /not an IANA/],
    [{ cron: '0 9 * * *', zone: 'Asia/Shenzen' }, /not an IANA/],
    [{}, /Say when/],
  ])('refuses %j', (fields, message) => {
    expect(() => checkedTiming(Timing.parse({ zone: 'UTC', ...fields }), 0)).toThrow(message);
  });
});

describe('any timing', () => {
  const zone = fc.constantFrom(
    NEW_YORK,
    'Europe/Dublin',
    'Australia/Lord_Howe',
    'America/Havana',
    'Pacific/Chatham',
    'UTC',
  );
  const instant = fc.integer({ min: Date.parse('2026-01-01'), max: Date.parse('2030-01-01') });
  const every = fc.integer({ min: 1, max: 5 });
  const at = fc.constantFrom('00:00', '00:30', '01:45', '02:15', '03:00', '23:59');
  const timing: fc.Arbitrary<Timing> = fc.oneof(
    fc.record({ zone, every, at, unit: fc.constantFrom('minutes', 'hours', 'days') }),
    fc.record({
      zone,
      every,
      at,
      unit: fc.constant('weeks'),
      weekdays: fc.subarray([1, 2, 3, 4, 5, 6, 7], { minLength: 1 }),
    }),
    fc.record({ zone, every, at, unit: fc.constant('months'), day: fc.integer({ min: 1, max: 31 }) }),
    fc.record({ zone, cron: fc.constantFrom('*/20 0-3 * 3,4,9-11 0', '30 2 * * *', '0 0 L * *', '15 1 1,15 * 1') }),
  );

  it('gives the same times whenever a restart asks again', () => {
    fc.assert(
      fc.property(timing, instant, fc.nat(18), fc.nat(999), (given, made, index, thousandths) => {
        const settled = checkedTiming(given, made);
        const all = nextFires(settled, made, 20).map((time) => Date.parse(time));
        const [last, next] = [all[index]!, all[index + 1]!];
        const restart = last + Math.floor(((next - last) * thousandths) / 1000);
        expect(all[0]).toBeGreaterThan(made);
        expect(next).toBeGreaterThan(last);
        expect(nextFire(checkedTiming(settled, restart), restart)).toBe(next);
        expect(latestFire(settled, all[0]!, restart)).toBe(last);
      }),
      SEEDED,
    );
  });

  it('agrees with watching the local clock through a year of changes', () => {
    fc.assert(
      fc.property(zone, fc.nat(3), fc.constantFrom(0, 15, 30, 45), (timeZone, hour, minute) => {
        const at = `0${hour}:${String(minute).padStart(2, '0')}`;
        const clock = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
        const from = Date.parse('2027-01-01T00:00Z');
        const fired = nextFires({ zone: timeZone, cron: `${minute} ${hour} * * *` }, from, 365);
        expect(nextFires(checkedTiming({ zone: timeZone, every: 1, unit: 'days', at }, from), from, 365)).toEqual(
          fired,
        );
        const firstDay = Date.parse(clock.format(new Date(fired[0]!)).slice(0, 10));
        const wrong = fired.filter((time, day) => {
          const wanted = `${new Date(firstDay + day * DAY).toISOString().slice(0, 10)} ${at}`;
          const hasReached = (minutesBefore: number) =>
            clock.format(Date.parse(time) - minutesBefore * MINUTE) >= wanted;
          return !hasReached(0) || [1, 30, 60].some(hasReached);
        });
        expect(wrong).toEqual([]);
      }),
      { ...SEEDED, numRuns: 25 },
    );
  });
});
