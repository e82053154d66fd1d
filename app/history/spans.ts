import { commonDays } from '../analysis/period.ts';
import type { Span } from '../contract/history.ts';
import { shifted } from '../platform/dates.ts';

export function overlap(a: Span, b: Span): boolean {
  return a.start <= b.end && b.start <= a.end;
}

export function includes(spans: Span[], day: string): boolean {
  return spans.some(({ start, end }) => start <= day && day <= end);
}

/** From the first day to the last. */
export function extentOf(spans: Span[]): Span | null {
  const all = united(spans);
  return all[0] ? { start: all[0].start, end: all.at(-1)!.end } : null;
}

/** In order, with those that touch joined. */
export function united(spans: Span[]): Span[] {
  const all: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => (a.start < b.start ? -1 : 1))) {
    const last = all.at(-1);
    if (!last || (start > last.end && start > shifted(last.end, 1))) all.push({ start, end });
    else if (end > last.end) last.end = end;
  }
  return all;
}

export function within(spans: Span[], period: Span): Span[] {
  return spans
    .filter((span) => overlap(span, period) && period.start <= period.end)
    .map((span) => commonDays(span, period));
}

/** The days of the period that no span has. */
export function without(period: Span, spans: Span[]): Span[] {
  const gaps: Span[] = [];
  let { start } = period;
  for (const span of united(within(spans, period))) {
    if (span.start > start) gaps.push({ start, end: shifted(span.start, -1) });
    start = shifted(span.end, 1);
  }
  return start <= period.end ? [...gaps, { start, end: period.end }] : gaps;
}

export function* daysOf({ start, end }: Span): Generator<string> {
  for (let day = start; day <= end; day = shifted(day, 1)) yield day;
}

/** One sum for many days cannot be split. So it counts only if no report by day, and no better sum, has one of its days. */
export function countingSums<S extends Span & { rank: string }>(sums: S[], byDay: Span[]): S[] {
  const kept: S[] = [];
  for (const sum of sums.toSorted((a, b) => (a.rank < b.rank ? 1 : -1)))
    if (![...byDay, ...kept].some((other) => overlap(sum, other))) kept.push(sum);
  return kept;
}
