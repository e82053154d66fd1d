import { AppError } from '../contract/errors.ts';
import type { Span } from '../contract/history.ts';
import type { Message } from '../contract/text.ts';
import { DAY_MS } from '../platform/dates.ts';
import { readDate } from '../tables/dates.ts';
import { detached } from '../tables/grid.ts';
import type { Field } from '../marketplaces/fields.ts';
import { say } from './messages.ts';
import type { Records } from './records.ts';

export interface Period extends Span {
  /** `rows` runs from the first dated row to the last, so quiet days at either end make it shorter than was asked for. */
  source: 'name' | 'stated' | 'rows';
}

export function daysIn({ start, end }: Span): number {
  return (Date.parse(end) - Date.parse(start)) / DAY_MS + 1;
}

/** It ends before it starts if they have none. */
export function commonDays(a: Span, b: Span): Span {
  return { start: a.start > b.start ? a.start : b.start, end: a.end < b.end ? a.end : b.end };
}

export function describeSpan(span: Span | null): Message {
  return span ? say.span({ start: span.start, end: span.end, days: daysIn(span) }) : say.periodNotStated();
}

/** Why a file of this period does not answer for the wanted one. */
export function periodProblem(period: Period | null, wanted: Span): Message | undefined {
  if (!period) return say.periodUnconfirmed({ wanted: describeSpan(wanted) });
  // Filters are in local time while timestamps may be in UTC, so a row can fall one day outside.
  const within =
    daysIn({ start: period.start, end: wanted.start }) <= 2 && daysIn({ start: wanted.end, end: period.end }) <= 2;
  const fits =
    period.source === 'rows'
      ? within && daysIn(period) * 2 >= daysIn(wanted)
      : period.start === wanted.start && period.end === wanted.end;
  return fits ? undefined : say.otherPeriod({ period: describeSpan(period), wanted: describeSpan(wanted) });
}

function spanOf(texts: string[], source: Period['source']): Period | null {
  const days = [...new Set(texts)].flatMap((text) => {
    const reading = readDate(text, true);
    return reading?.dmy && reading.dmy === reading.mdy ? [reading.dmy.slice(0, 10)] : [];
  });
  const [start, end] = [days.sort()[0], days.at(-1)];
  return start && end ? { start, end, source } : null;
}

/** Gathers the days that a file's rows name, a batch at a time. */
export class PeriodEvidence {
  private readonly stated = new Set<string>();
  private readonly days = new Set<string>();

  add(records: Records): void {
    const gather = (into: Set<string>, fields: Field[], split: (text: string) => string[]): void => {
      for (const field of fields.filter((each) => records.has(each))) {
        let previous = '';
        for (const row of records.rows) {
          const whole = records.text(row, field);
          const text = whole[10] === 'T' ? whole.slice(0, 10) : whole;
          if (text !== previous) for (const day of split((previous = text))) into.add(detached(day));
        }
      }
    };
    // In a bulk sheet or a campaign list, Start Date is the campaign's own.
    const hasBounds = records.has('term') || (records.has('target') && !records.has('entity'));
    gather(this.stated, ['settlementStart', 'settlementEnd'], (text) => [text]);
    gather(this.days, hasBounds ? ['date', 'start', 'end'] : ['date'], (text) => [text]);
    gather(this.days, ['dateRange'], (range) => range.split(/ [-–] /));
  }

  period(fileName: string): Period | null {
    const stated = spanOf([...this.stated], 'stated');
    if (stated) return stated;
    const inName = fileName.match(/(?<!\d)20\d\d([-_.]?)\d\d\1\d\d(?!\d)/g)?.map((day) => day.replace(/\D/g, '')) ?? [];
    const named = inName.length >= 2 ? spanOf(inName.slice(0, 2), 'name') : null;
    const dated = spanOf([...this.days], 'rows');
    return named && (!dated || !periodProblem(dated, named)) ? named : dated;
  }
}

export function wantedSpan({ start, end }: Partial<Span>): Span | undefined {
  if (!start && !end) return undefined;
  if (start && end && start <= end) return { start, end };
  throw new AppError('invalid', say.startAndEnd());
}
