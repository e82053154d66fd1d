import { dayIn, type Period, shifted } from '../../platform/dates.ts';

/** From the latest back, so that the days which matter most are fetched first. */
export function windowsOf({ start, end }: Period, days: number): Period[] {
  const windows: Period[] = [];
  for (let last = end; last >= start; last = shifted(last, -days)) {
    const first = shifted(last, 1 - days);
    windows.push({ start: first < start ? start : first, end: last });
  }
  return windows;
}

/** For a list of how things stand now. */
export function snapshotPeriod(): Period {
  const day = dayIn('UTC');
  return { start: day, end: day };
}
