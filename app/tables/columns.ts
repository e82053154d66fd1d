import { AppError } from '../contract/errors.ts';
import type { Cell, ReadOptions } from '../contract/tables.ts';
import { type DateOrder, dateOfSerial, readDate } from './dates.ts';
import { quoted, type Raw, textOf } from './grid.ts';
import { isPlaceholder, type Role, roleOf } from './headers.ts';
import { type DecimalMark, readNumber } from './numbers.ts';

type Kind = 'text' | 'number' | 'date';

export interface Column {
  name: string;
  kind: Kind;
  /** The currency signs and codes in its cells, as written. */
  currencies: string[];
}

/** A column's cells, seen under two conventions: the decimal marks, or the orders of day and month. */
class Evidence<Convention extends string> {
  /** Those under which alone some cell can be read. */
  readonly proven = new Set<Convention>();
  /** The first cell that they read differently. */
  doubt: { at: number; cell: string; readings: string } | undefined;
  count = 0;

  constructor(private readonly conventions: [Convention, Convention]) {}

  add(reading: Record<Convention, string | number | undefined>, cell: string, at: number): void {
    const [one, other] = this.conventions;
    this.count++;
    if (reading[one] === undefined) this.proven.add(other);
    else if (reading[other] === undefined) this.proven.add(one);
    else if (reading[one] !== reading[other])
      this.doubt ??= { at, cell, readings: `${reading[one]} or ${reading[other]}` };
  }
}

interface Survey extends Column {
  role: Role;
  numbers: Evidence<DecimalMark>;
  dates: Evidence<DateOrder>;
}

/** How spreadsheets mark an id as text, and how a data frame prints one. */
const WRAPPED = /^(?:="(.*)"|'(\d+)|(\d{10,})\.0)$/s;
const POINT_CURRENCIES =
  /^((US|CA|MX|A|AU|S|HK|JP|CN)?[$£¥₹]|円|元|Rs\.?|USD|GBP|JPY|CNY|INR|AED|SAR|EGP|KWD|OMR|BHD)$/;
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Kana}\p{sc=Hira}]/u;

function unwrap(cell: string): string {
  return cell[0] === '=' || cell[0] === "'" || cell.endsWith('.0') ? cell.replace(WRAPPED, '$1$2$3') : cell;
}

function serialDate(cell: string | number): Date | undefined {
  return /^\d{5}([.,]\d+)?$/.test(String(cell)) ? dateOfSerial(Number(String(cell).replace(',', '.'))) : undefined;
}

/** What no quantity looks like: a leading zero, twelve digits or more, or a spreadsheet's marking as text. */
function looksLikeId(cell: string | number): boolean {
  return typeof cell === 'number'
    ? cell >= 1e11
    : /^(\+?\d{12,}(\.0)?|\+?0\d[\d ]*|="\d+"|'\d+|\d[.,]\d+E\+1[1-9])$/i.test(cell);
}

function survey(name: string, rows: Raw[][], x: number): Survey {
  const role = roleOf(name);
  const numbers = new Evidence<DecimalMark>(['point', 'comma']);
  const dates = new Evidence<DateOrder>(['dmy', 'mdy']);
  const text: Survey = { name, kind: 'text', currencies: [], role, numbers, dates };
  if (role === 'id' || role === 'text') return text;
  const isFigure = role === 'amount' || role === 'count';
  const currencies = new Set<string>();
  let [words, serials] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const raw = rows[at]?.[x] ?? null;
    if (raw === null || typeof raw === 'boolean') continue;
    if (raw instanceof Date) dates.count++;
    else if (role === 'date' && serialDate(raw)) serials++;
    else if (isFigure ? /^0\d+$/.test(String(raw)) : looksLikeId(raw)) return text;
    else if (typeof raw === 'number' && role !== 'date') numbers.count++;
    else {
      const cell = unwrap(String(raw));
      const digits = /\p{Nd}/u.test(cell);
      const expected = digits && role === 'date' ? readDate(cell, true) : undefined;
      const number = digits && !expected ? readNumber(cell) : undefined;
      const date = digits && !number ? (expected ?? readDate(cell, false)) : undefined;
      if (number) numbers.add(number, cell, at);
      else if (date) dates.add(date, cell, at);
      else if (!isPlaceholder(cell) && cell[0] !== '#') words++;
      if (number?.currency) currencies.add(number.currency);
    }
  }
  (numbers.count && !dates.count ? numbers : dates).count += serials;
  const most = Math.max(numbers.count, dates.count);
  if (isFigure ? !most && words : !most || most < words) return text;
  return { ...text, kind: dates.count > numbers.count ? 'date' : 'number', currencies: [...currencies] };
}

function sole<T>(values: Iterable<T>): T | undefined {
  const distinct = [...new Set(values)];
  return distinct.length === 1 ? distinct[0] : undefined;
}

/** From the column's own cells, else the table's, else what its currency, its language or its being a count implies. */
function markOf(column: Survey, all: Survey[]): DecimalMark | undefined {
  if (column.numbers.proven.size) return sole(column.numbers.proven);
  const proven = all.flatMap((each) => (each.kind === 'number' ? [...each.numbers.proven] : []));
  const grouping = column.numbers.doubt?.cell.includes(',') ? 'point' : 'comma';
  if (column.role === 'count' && !/[.,]000$/.test(column.numbers.doubt?.cell ?? '')) {
    return proven.length && !proven.includes(grouping) ? undefined : grouping;
  }
  if (proven.length) return sole(proven);
  const signs = column.currencies;
  const byCurrency = grouping === 'point' && signs.length > 0 && signs.every((sign) => POINT_CURRENCIES.test(sign));
  return byCurrency || all.some(({ name }) => EAST_ASIAN.test(name)) ? 'point' : undefined;
}

function orderOf(column: Survey, all: Survey[]): DateOrder | undefined {
  const sources = column.dates.proven.size ? [column] : all.filter((each) => each.kind === 'date');
  return sole(sources.flatMap((each) => [...each.dates.proven]));
}

function converter(
  column: Survey,
  all: Survey[],
  options: ReadOptions,
  rowNumbers: number[],
): (cell: NonNullable<Raw>) => Cell | undefined {
  const settled = <T extends string>(choice: T | undefined, { doubt }: Evidence<T>, option: string): T | undefined => {
    if (choice || !doubt) return choice;
    const where = `Column ${quoted(column.name)} is ambiguous: ${quoted(doubt.cell)} in row ${rowNumbers[doubt.at]}`;
    throw new AppError('invalid', `${where} could be ${doubt.readings}. Settle it with ${option}.`);
  };
  if (column.kind === 'number') {
    const mark = settled(options.decimal ?? markOf(column, all), column.numbers, '--decimal point or --decimal comma');
    return (cell) => {
      if (typeof cell !== 'string') return typeof cell === 'number' ? cell : undefined;
      const reading = readNumber(unwrap(cell));
      return mark ? reading?.[mark] : (reading?.point ?? reading?.comma);
    };
  }
  const order = settled(options.dates ?? orderOf(column, all), column.dates, '--dates dmy or --dates mdy');
  return (cell) => {
    if (typeof cell === 'boolean') return undefined;
    const date = cell instanceof Date ? cell : serialDate(cell);
    if (date) return date.getUTCFullYear() < 1900 ? textOf(date) : date.toISOString().slice(0, 19);
    const reading = readDate(unwrap(String(cell)), true);
    return order ? reading?.[order] : (reading?.dmy ?? reading?.mdy);
  };
}

/** A cell that does not fit its column's type: it stays text, and the caller says so. */
export interface Misfit {
  at: number;
  x: number;
}

/** Gives each column one type, and turns the rows into typed cells in place. */
export function typeColumns(
  names: string[],
  rows: Raw[][],
  rowNumbers: number[],
  options: ReadOptions,
): { columns: Column[]; misfits: Misfit[]; mixedMarks: string[] } {
  const all = names.map((name, x) => survey(name, rows, x));
  const misfits: Misfit[] = [];
  for (const [x, column] of all.entries()) {
    const convert = column.kind === 'text' ? undefined : converter(column, all, options, rowNumbers);
    for (const [at, row] of rows.entries()) {
      const cell = row[x] ?? null;
      if (cell === null) continue;
      const value = convert?.(cell);
      if (value !== undefined) row[x] = value;
      else if (convert && isPlaceholder(cell)) row[x] = null;
      else {
        if (typeof cell !== 'boolean') row[x] = unwrap(textOf(cell)) || null;
        if (convert && row[x] !== null) misfits.push({ at, x });
      }
    }
    // A workbook cannot tell midnight from a plain day, so a column of midnights is a column of days in any file.
    if (column.kind === 'date' && !rows.some((row) => /\dT(?!00:00:00$)\d/.test(String(row[x])))) {
      for (const row of rows) if (typeof row[x] === 'string') row[x] = row[x].replace('T00:00:00', '');
    }
  }
  const mixed = ({ kind, numbers }: Survey): boolean =>
    kind === 'number' && !options.decimal && numbers.proven.size > 1;
  return {
    columns: all.map(({ name, kind, currencies }) => ({ name, kind, currencies })),
    misfits,
    mixedMarks: all.filter(mixed).map(({ name }) => name),
  };
}
