import type { Span } from '../../contract/history.ts';
import { DAY_MS, dayOf } from '../../platform/dates.ts';
import { daysIn } from '../period.ts';

/** Sales are credited to the day of the click, and most have arrived after this many whole days. */
export const ARRIVING_DAYS = 3;
export const MAX_SHARE_ARRIVING = 0.2;
const LONGEST_EXPORT_DAYS = 60;

function daysAgo(count: number): string {
  return dayOf(Date.now() - count * DAY_MS);
}

/** The days that a file of no stated period is taken to reach over. */
export function longestExport(): Span {
  return { start: daysAgo(LONGEST_EXPORT_DAYS), end: daysAgo(0) };
}

/** The first of the days whose sales are still arriving. */
export function firstArrivingDay(): string {
  return daysAgo(ARRIVING_DAYS);
}

/** Whether figures that are summed over the period lack too many of their sales to be judged. */
export function isTooRecent(period: Span): boolean {
  return daysIn({ start: firstArrivingDay(), end: period.end }) > daysIn(period) * MAX_SHARE_ARRIVING;
}
