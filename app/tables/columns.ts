import { AppError } from '../contract/errors.ts';
import type { Cell, ReadOptions } from '../contract/tables.ts';
import type { Message, Text } from '../contract/text.ts';
import { type DateOrder, dateOfSerial, type DateReading, readDate } from './dates.ts';
import { detached, Examples, listed, quoted, type Raw, textOf } from './grid.ts';
import { isPlaceholder, type Role, roleOf } from './headers.ts';
import { say } from './messages.ts';
import { type DecimalMark, type NumberReading, readNumber } from './numbers.ts';

type Kind = 'text' | 'number' | 'date';

export interface Column {
  name: string;
  kind: Kind;
  /** The currency signs and codes in its cells, as written. */
  currencies: string[];
}

export function columnNames({ columns }: { columns: { name: string }[] }): string[] {
  return columns.map(({ name }) => name);
}

/** What must be known of a whole column to type one of its cells. */
export interface Typing {
  kind: Kind;
  mark: DecimalMark | undefined;
  order: DateOrder | undefined;
  /** A workbook cannot tell midnight from a plain day, so a column of midnights is a column of days in any file. */
  hasTimes: boolean;
}

/** A column's cells, seen under two conventions: the decimal marks, or the orders of day and month. */
class Evidence<Convention extends string> {
  /** Those under which alone some cell can be read. */
  readonly proven = new Set<Convention>();
  /** The first cell that they read differently. */
  doubt: { rowNumber: number; cell: string; readings: Message } | undefined;
  count = 0;

  constructor(
    private readonly one: Convention,
    private readonly other: Convention,
  ) {}

  add(underOne: Cell | undefined, underOther: Cell | undefined, cell: string, rowNumber: number): void {
    this.count++;
    if (underOne === underOther) return;
    if (underOne === undefined) this.proven.add(this.other);
    else if (underOther === undefined) this.proven.add(this.one);
    else
      this.doubt ??= {
        rowNumber,
        cell,
        readings: say.eitherReading({ underOne: String(underOne), underOther: String(underOther) }),
      };
  }
}

type Reading = NumberReading | DateReading | undefined;

/** How spreadsheets mark an id as text, and how a data frame prints one. */
const WRAPPED = /^(?:="(.*)"|'(\d+)|(\d{10,})\.0)$/s;
const ROUNDED_ID = /^\d([.,]\d+)?E\+?\d\d$|^\d{15}0{3,}$/i;
const POINT_CURRENCIES =
  /^((US|CA?|MX|AU?|SG?|HK|NZ|NT|JP|CN)?[$£¥₹₱฿₩]|円|元|원|Rs\.?|RM|USD|GBP|JPY|CNY|INR|AED|SAR|EGP|KWD|OMR|BHD|AUD|SGD|MYR|PHP|THB|KRW)$/;
/** Prices in these have no cents, so three digits after a point are thousands. */
const WHOLE_CURRENCIES = /^(Rp\.?|IDR|VND|₫|đ|CLP|COP)$/;
const POINT_LANGUAGES = /[\p{sc=Han}\p{sc=Kana}\p{sc=Hira}\p{sc=Hangul}\p{sc=Thai}]/u;
const INDONESIAN = /^(harga|jumlah|total harga|no\. pesanan)\b/i;

function unwrap(cell: string): string {
  const mayBeWrapped = cell[0] === '=' || cell[0] === "'" || (cell.length > 11 && cell[cell.length - 2] === '.');
  return mayBeWrapped ? cell.replace(WRAPPED, '$1$2$3') : cell;
}

function isRoundedId(text: string): boolean {
  const { length } = text;
  const mayBe =
    length > 3 && (text[1] === '.' || text[1] === ',' || text[1] === 'E' || (length > 17 && text[length - 1] === '0'));
  return mayBe && ROUNDED_ID.test(text);
}

function serialDate(cell: string | number): Date | undefined {
  if (typeof cell === 'string' && cell[4] === '-') return undefined;
  return /^\d{5}([.,]\d+)?$/.test(String(cell)) ? dateOfSerial(Number(String(cell).replace(',', '.'))) : undefined;
}

/** What no quantity looks like: a leading zero, twelve digits or more, or a spreadsheet's marking as text. */
function looksLikeId(cell: string | number): boolean {
  if (typeof cell === 'number') return cell >= 1e11;
  return cell.charCodeAt(0) < 65 && /^(\+?\d{12,}(\.0)?|\+?0\d[\d ]*|="\d+"|'\d+|\d[.,]\d+E\+1[1-9])$/i.test(cell);
}

function readingOfDate(date: Date): DateReading {
  const text = date.getUTCFullYear() < 1900 ? textOf(date) : date.toISOString().slice(0, 19);
  return { dmy: text, mdy: text };
}

function sole<T>(values: Iterable<T>): T | undefined {
  const distinct = [...new Set(values)];
  return distinct.length === 1 ? distinct[0] : undefined;
}

/**
 * Gathers what a column's cells show of its type, and types them, a batch of rows at a time.
 * A later batch may show that an earlier one was typed wrongly: `used` is there to find that out.
 */
export class ColumnReader {
  /** The parts of the typing that have decided some cell so far. */
  readonly used: Partial<Typing> = {};
  private readonly role: Role;
  private readonly isFigure: boolean;
  private readonly numbers = new Evidence<DecimalMark>('point', 'comma');
  private readonly dates = new Evidence<DateOrder>('dmy', 'mdy');
  private readonly currencies = new Set<string>();
  private readonly misfits = new Examples();
  private roundedId: string | undefined;
  private holdsIds: boolean;
  private hasTimes = false;
  private words = 0;
  private latestWord: string | undefined;
  private serials = 0;
  /** Of the latest batch, so that no cell is parsed twice. */
  private readings: Reading[] = [];

  constructor(
    readonly name: string,
    readonly x: number,
    private readonly options: ReadOptions,
    private readonly usualOrder?: DateOrder,
  ) {
    this.role = roleOf(name);
    this.isFigure = this.role === 'amount' || this.role === 'count';
    this.holdsIds = this.role === 'id' || this.role === 'text';
  }

  survey(rows: Raw[][], rowNumbers: number[]): void {
    this.readings = [];
    for (let at = 0; at < rows.length && !this.holdsIds; at++)
      this.readings.push(this.surveyCell(rows[at]![this.x] ?? null, rowNumbers[at]!));
  }

  private surveyCell(raw: Raw, rowNumber: number): Reading {
    if (raw === null || typeof raw === 'boolean') return undefined;
    if (raw === this.latestWord) {
      this.words++;
      return undefined;
    }
    const serial = this.role === 'date' && !(raw instanceof Date) && serialDate(raw);
    const moment = raw instanceof Date ? raw : serial;
    if (moment) {
      if (serial) this.serials++;
      else this.dates.count++;
      return this.noteTime(readingOfDate(moment));
    }
    const cell = raw as string | number;
    this.holdsIds = this.isFigure
      ? typeof cell === 'string' && cell[0] === '0' && /^0\d+$/.test(cell)
      : looksLikeId(cell);
    if (this.holdsIds) return undefined;
    if (typeof cell !== 'number' || this.role === 'date') return this.surveyText(unwrap(String(cell)), rowNumber);
    this.numbers.count++;
    return undefined;
  }

  private surveyText(cell: string, rowNumber: number): Reading {
    const hasDigits = this.role !== 'unknown' || /[\d٠-٩０-９]/.test(cell);
    const expected = hasDigits && this.role === 'date' ? readDate(cell, true) : undefined;
    const number = hasDigits && !expected ? readNumber(cell) : undefined;
    if (number) {
      this.numbers.add(number.point, number.comma, cell, rowNumber);
      if (number.currency) this.currencies.add(number.currency);
      return number;
    }
    const date = hasDigits ? (expected ?? readDate(cell, false)) : undefined;
    if (date) this.dates.add(date.dmy, date.mdy, cell, rowNumber);
    else if (!isPlaceholder(cell) && cell[0] !== '#') {
      this.words++;
      this.latestWord = cell;
    }
    return date && this.noteTime(date);
  }

  private noteTime(date: DateReading): DateReading {
    this.hasTimes ||= /\dT(?!00:00:00$)\d/.test(date.dmy ?? date.mdy ?? '');
    return date;
  }

  kind(): Kind {
    const serialsAreNumbers = this.numbers.count > 0 && !this.dates.count;
    const numbers = this.numbers.count + (serialsAreNumbers ? this.serials : 0);
    const dates = this.dates.count + (serialsAreNumbers ? 0 : this.serials);
    const most = Math.max(numbers, dates);
    if (this.holdsIds || (this.isFigure ? !most && this.words : !most || most < this.words)) return 'text';
    return dates > numbers ? 'date' : 'number';
  }

  column(): Column {
    const kind = this.kind();
    return { name: this.name, kind, currencies: kind === 'text' ? [] : [...this.currencies] };
  }

  /** By all that this column and the table's others have shown so far. */
  typing(all: ColumnReader[]): Typing {
    const kind = this.kind();
    return {
      kind,
      mark: this.options.decimal ?? (kind === 'number' && this.numbers.doubt ? this.mark(all) : undefined),
      order: this.options.dates ?? (kind === 'date' && this.dates.doubt ? this.order(all) : undefined),
      hasTimes: this.hasTimes,
    };
  }

  /** From the column's own cells, else the table's, else what its currency, its language or its being a count implies. */
  private mark(all: ColumnReader[]): DecimalMark | undefined {
    if (this.numbers.proven.size) return sole(this.numbers.proven);
    const proven = all.flatMap((each) => (each.kind() === 'number' ? [...each.numbers.proven] : []));
    const doubt = this.numbers.doubt?.cell ?? '';
    const grouping = doubt.includes(',') ? 'point' : 'comma';
    const allSigns = (pattern: RegExp): boolean =>
      this.currencies.size > 0 && [...this.currencies].every((sign) => pattern.test(sign));
    if (allSigns(WHOLE_CURRENCIES)) return grouping;
    if (this.role === 'count' && !/[.,]000$/.test(doubt))
      return proven.length && !proven.includes(grouping) ? undefined : grouping;
    if (proven.length) return sole(proven);
    if (grouping === 'point' && allSigns(POINT_CURRENCIES)) return 'point';
    if (all.some(({ name }) => INDONESIAN.test(name))) return grouping;
    return all.some(({ name }) => POINT_LANGUAGES.test(name)) ? 'point' : undefined;
  }

  private order(all: ColumnReader[]): DateOrder | undefined {
    const sources = this.dates.proven.size ? [this] : all.filter((each) => each.kind() === 'date');
    const proven = sources.flatMap((each) => [...each.dates.proven]);
    return proven.length ? sole(proven) : this.usualOrder;
  }

  /** The error for a cell that this typing leaves with two readings. */
  ambiguity({ kind, mark, order }: Typing): AppError | undefined {
    const [doubt, option] =
      kind === 'number'
        ? [!mark && this.numbers.doubt, '--decimal point or --decimal comma']
        : [kind === 'date' && !order && this.dates.doubt, '--dates dmy or --dates mdy'];
    if (!doubt) return undefined;
    const where = say.ambiguousColumn({
      name: quoted(this.name),
      cell: quoted(doubt.cell),
      rowNumber: doubt.rowNumber,
    });
    return new AppError('invalid', say.couldBe({ where, readings: doubt.readings, option }));
  }

  /** Types, in place, the rows that were last surveyed. Returns the indexes of those whose cell does not fit, and stays text. */
  convert(rows: Raw[][], rowNumbers: number[], typing: Typing): number[] {
    const { x } = this;
    const misfits: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at]!;
      const cell = row[x] ?? null;
      if (cell === null) continue;
      this.used.kind = typing.kind;
      if (typing.kind === 'text') {
        row[x] = this.textCell(cell, rowNumbers[at]!);
        continue;
      }
      const reading = this.readings[at];
      const value =
        typing.kind === 'number' ? this.numberCell(cell, reading, typing) : this.dateCell(cell, reading, typing);
      row[x] = value ?? (isPlaceholder(cell) ? null : this.textCell(cell));
      if (value === undefined && row[x] !== null) misfits.push(at);
    }
    this.readings = [];
    return misfits;
  }

  private textCell(cell: NonNullable<Raw>, rowNumber?: number): Cell {
    if (typeof cell === 'boolean') return cell;
    const text = unwrap(typeof cell === 'string' ? cell : textOf(cell));
    if (rowNumber && this.role !== 'text' && !this.roundedId && isRoundedId(text))
      this.roundedId = `${quoted(text)} in row ${rowNumber}`;
    return text || null;
  }

  private numberCell(cell: NonNullable<Raw>, known: Reading, { mark }: Typing): number | undefined {
    if (typeof cell !== 'string') return typeof cell === 'number' ? cell : undefined;
    const reading = known && 'point' in known ? known : readNumber(unwrap(cell));
    if (!reading || reading.point === reading.comma) return reading?.point;
    if (this.options.decimal) return reading[this.options.decimal];
    if (reading.point === undefined || reading.comma === undefined) return reading.point ?? reading.comma;
    return reading[(this.used.mark = mark ?? 'point')];
  }

  private dateCell(cell: NonNullable<Raw>, known: Reading, typing: Typing): string | undefined {
    if (typeof cell === 'boolean') return undefined;
    const reading = known && 'dmy' in known ? known : this.lateDate(cell);
    if (!reading) return undefined;
    const { dmy, mdy } = reading;
    const isOpen = dmy !== undefined && mdy !== undefined && dmy !== mdy;
    const order = this.options.dates ?? (isOpen ? (this.used.order = typing.order ?? 'dmy') : undefined);
    const date = order ? reading[order] : (dmy ?? mdy);
    if (date?.length !== 19 || !date.endsWith('T00:00:00')) return date;
    this.used.hasTimes = typing.hasTimes;
    return typing.hasTimes ? date : date.slice(0, 10);
  }

  /** For a cell that reads as a date only now that its column is known to hold dates. */
  private lateDate(cell: string | number | Date): DateReading | undefined {
    const moment = cell instanceof Date ? cell : serialDate(cell);
    const reading = moment ? readingOfDate(moment) : readDate(unwrap(String(cell)), true);
    return reading && this.noteTime(reading);
  }

  noteMisfit(cell: Cell, rowNumber: number): void {
    this.misfits.add(say.inRow({ cell: detached(quoted(cell)), rowNumber }));
  }

  warnings(): Text[] {
    const { name, kind, currencies } = this.column();
    const hasBothMarks = kind === 'number' && !this.options.decimal && this.numbers.proven.size > 1;
    return [
      hasBothMarks && say.bothDecimalMarks(),
      this.misfits.count > 0 && say.misfits({ kind, misfits: this.misfits.listed() }),
      currencies.length > 1 && say.mixedCurrencies({ currencies: listed(currencies) }),
      this.roundedId && say.roundedIds({ roundedId: this.roundedId }),
    ].flatMap((problem) => (problem ? [say.ofColumn({ name: quoted(name), problem })] : []));
  }
}
