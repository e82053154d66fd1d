import { AppError } from '../../contract/errors.ts';
import type { Cell } from '../../contract/tables.ts';
import { lines, type Message, shown, type Text } from '../../contract/text.ts';
import { groupBy } from '../../platform/group-by.ts';
import { listed, quoted } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import type { Row } from '../../tables/read.ts';
import { type Amount, decimalsOf, exact } from '../money.ts';
import type { UploadTarget } from '../region.ts';
import { words } from './messages.ts';

const PLACEHOLDER = /^\s*(\[[^\]]*\]|<[^>]*>|\{[^}]*\})\s*$|^(YOUR|REPLACE|INSERT)_|^(TBD|TODO)$/;
const LARGE_CHANGE = 3;
const MAX_PROBLEMS = 100;

/** One row of an upload under its proper column names, and what is wrong with it. */
export class UploadRow {
  readonly cells = new Map<string, NonNullable<Cell>>();
  readonly problems: Message[] = [];
  /** The columns that were given as blank, rather than left out. */
  readonly blanks = new Set<string>();

  constructor(
    readonly place: Message,
    given: Row,
    columns: Map<string, string>,
    readonly marketplace: UploadTarget,
  ) {
    for (const [name, cell] of Object.entries(given)) {
      const value = typeof cell === 'string' ? cell.trim() : cell;
      const column = columns.get(keyOf(name));
      if (value === null || value === '') {
        if (column) this.blanks.add(column);
        continue;
      }
      if (column) this.cells.set(column, value);
      else this.refuse(words.noSuchColumn({ name: quoted(name) }));
      if (PLACEHOLDER.test(String(value))) this.refuse(words.placeholder({ name, value: quoted(value) }));
    }
  }

  refuse(problem: Message): void {
    this.problems.push(problem);
  }

  text(column: string): string {
    return String(this.cells.get(column) ?? '');
  }

  need(columns: string[], purpose: Message = words.everyRow()): void {
    const missing = columns.filter((column) => !this.cells.has(column));
    if (missing.length) this.refuse(words.needs({ purpose, missing }));
  }

  /** Rewrites the cell as the allowed value that it spells, whatever its case and spacing. */
  choose(column: string, allowed: string[]): string | undefined {
    if (!this.cells.has(column)) return undefined;
    const squeeze = (text: string): string => keyOf(text).replaceAll(' ', '');
    const found = allowed.find((each) => squeeze(each) === squeeze(this.text(column)));
    if (found) this.cells.set(column, found);
    else this.refuse(words.notAChoice({ column, value: quoted(this.text(column)), allowed: listed(allowed, 12) }));
    return found;
  }

  figure(
    column: string,
    least: number,
    most: number,
    decimals = decimalsOf(this.marketplace.currency),
  ): Amount | undefined {
    if (!this.cells.has(column)) return undefined;
    const text = this.text(column);
    const value = /^-?\d+(\.\d+)?$/.test(text) ? exact(text) : undefined;
    if (!value) this.refuse(words.notANumber({ column, value: quoted(text) }));
    else if (value.decimalPlaces() > decimals) this.refuse(words.tooManyDecimals({ column, text, decimals }));
    else if (value.lt(least) || value.gt(most))
      this.refuse(words.outOfRange({ column, text, code: this.marketplace.code, least, most }));
    else this.cells.set(column, value.toNumber());
    return value;
  }

  /** The day as `YYYY-MM-DD`, from that form or `YYYYMMDD`. */
  day(column: string): string | undefined {
    if (!this.cells.has(column)) return undefined;
    const day = this.text(column).replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
    if (Date.parse(day) && new Date(day).toISOString().slice(0, 10) === day) return day;
    this.refuse(words.notADay({ column, value: quoted(this.text(column)) }));
    return undefined;
  }

  checkSku(column: string, maxBytes = Infinity): void {
    if (typeof this.cells.get(column) === 'number') this.refuse(words.asText({ column }));
    if (Buffer.byteLength(this.text(column)) > maxBytes) this.refuse(words.tooManyBytes({ column, maxBytes }));
  }

  /** A slipped digit turns 1.30 into 11.3. */
  checkChange(column: string, current: Amount): void {
    const next = this.cells.get(column);
    if (
      typeof next !== 'number' ||
      current.isZero() ||
      (current.times(LARGE_CHANGE).gte(next) && current.div(LARGE_CHANGE).lte(next))
    )
      return;
    this.refuse(words.largeChange({ column, current: current.toString(), next }));
  }
}

export function columnIndex(names: string[]): Map<string, string> {
  return new Map(names.map((name) => [keyOf(name), name]));
}

export function refuseRepeats(rows: UploadRow[], identityOf: (row: UploadRow) => string): void {
  const seen = new Map<string, UploadRow>();
  for (const row of rows) {
    const identity = identityOf(row);
    const earlier = identity && seen.get(identity);
    if (earlier) row.refuse(words.repeated({ place: earlier.place }));
    else seen.set(identity, row);
  }
}

/** Each distinct problem once, with the rows that have it. */
export function problemsOf(rows: UploadRow[]): Text[] {
  const all = rows.flatMap(({ place, problems }) => problems.map((problem) => ({ place, problem })));
  return [...groupBy(all, ({ problem }) => shown(problem)).values()].map((own) => {
    const places = own.map(({ place }) => place);
    return words.inRows({ rows: listed(places, 3), problem: own[0]!.problem });
  });
}

/** An upload is written whole or not at all. */
export function refuseProblems(rows: UploadRow[]): void {
  const problems = problemsOf(rows);
  if (!problems.length) return;
  const more = problems.length > MAX_PROBLEMS && words.more({ count: problems.length - MAX_PROBLEMS });
  throw new AppError('invalid', lines([words.nothingWritten(), ...problems.slice(0, MAX_PROBLEMS), more]));
}
