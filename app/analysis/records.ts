import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import type { Text } from '../contract/text.ts';
import { columnNames } from '../tables/columns.ts';
import { listed, quoted, textOf } from '../tables/grid.ts';
import { isPlaceholder } from '../tables/headers.ts';
import type { TableBatch } from '../tables/table.ts';
import { type Field, FIELDS, nameKey } from '../marketplaces/fields.ts';
import { type Amount, exact } from '../marketplaces/money.ts';
import { type KnownReport, namesOf, reportWith } from '../marketplaces/reports.ts';
import { say } from './messages.ts';

const SALES_FIELDS: Field[] = ['revenue', 'unitPrice', 'sales'];

function isUnitPrice(key: string, report: KnownReport | undefined): boolean {
  if (namesOf('revenue', report).includes(key)) return false;
  const known = [...namesOf('unitPrice', report), ...namesOf('unitPrice'), ...namesOf('price')];
  return known.includes(key) || /\b(unit|each|per item)\b.*\bprice|price.*\b(unit|each|per item)\b|unitprice/.test(key);
}

export function usualDates(names: string[]): KnownReport['dates'] {
  return reportWith(names)?.dates;
}

/** Which columns of a table hold which fields. */
export class FieldColumns {
  /** Undefined for a file of no known layout. */
  readonly report: KnownReport | undefined;
  /** The indexes of each field's columns, best first. */
  readonly positions = new Map<Field, number[]>();

  constructor(names: string[], given: Record<string, string> = {}) {
    const keys = names.map(nameKey);
    this.report = reportWith(keys);
    const find = (wanted: string[]): number[] =>
      wanted.flatMap((name) => keys.flatMap((key, x) => (key === name ? [x] : [])));
    for (const field of FIELDS) this.positions.set(field, find(namesOf(field, this.report)));
    for (const [name, column] of Object.entries(given)) {
      const field = FIELDS.find((each) => each === name);
      if (!field) throw new AppError('invalid', say.notAField({ name, fields: FIELDS }));
      // The column that was named is the only source of sales, and a price per unit is multiplied whatever it was called.
      if (SALES_FIELDS.includes(field)) for (const each of SALES_FIELDS) this.positions.set(each, []);
      const meant = field === 'revenue' && isUnitPrice(nameKey(column), this.report) ? 'unitPrice' : field;
      this.positions.set(meant, find([nameKey(column)]));
      if (!this.positions.get(meant)?.length)
        throw new AppError('invalid', say.noColumn({ column: quoted(column), names: listed(names, 30) }));
    }
  }
}

/**
 * The cells of a table, or of a batch of its rows, by what they mean. A row is its index.
 * A cell that should be a figure and is not stops the sum.
 */
export class Records {
  readonly rows: number[];
  readonly report: KnownReport | undefined;
  private readonly positions: Map<Field, number[]>;
  private readonly cells: Cell[][];

  constructor(
    readonly table: TableBatch,
    private readonly fieldColumns = new FieldColumns(columnNames(table)),
  ) {
    this.cells = table.rows;
    this.rows = [];
    for (let row = 0; row < table.rows.length; row++) this.rows.push(row);
    this.report = fieldColumns.report;
    this.positions = fieldColumns.positions;
  }

  /** Without the rows that have these numbers in the file. */
  without(rowNumbers: Set<number>): Records {
    if (!rowNumbers.size) return this;
    const { table } = this;
    const stays = (_: unknown, row: number): boolean => !rowNumbers.has(table.rowNumbers[row]!);
    return new Records(
      { ...table, rows: table.rows.filter(stays), rowNumbers: table.rowNumbers.filter(stays) },
      this.fieldColumns,
    );
  }

  position(field: Field): number | undefined {
    return this.positions.get(field)?.[0];
  }

  /** Of every column that has the field. */
  positionsOf(field: Field): number[] {
    return this.positions.get(field) ?? [];
  }

  has(...fields: Field[]): boolean {
    for (const field of fields) if (this.position(field) === undefined) return false;
    return true;
  }

  hasAny(...fields: Field[]): boolean {
    return fields.some((field) => this.has(field));
  }

  /** The first of these fields that the table has. */
  require(purpose: Text, ...fields: [Field, ...Field[]]): Field {
    const found = fields.find((field) => this.has(field));
    if (found) return found;
    const wanted = say.needsColumn({ purpose, fields: namesOf(fields[0])[0]! });
    const columns = say.columnsAre({ columns: listed(columnNames(this.table), 30) });
    const perUnit = fields[0] === 'revenue' ? `, or "unitPrice" for a price that is per unit` : '';
    throw new AppError(
      'invalid',
      say.columnMissing({ wanted, columns, example: `{"${fields[0]}": "its name"}`, perUnit }),
    );
  }

  text(row: number, field: Field): string {
    const cell = this.cell(row, field);
    return typeof cell === 'string' ? cell : textOf(cell);
  }

  isEmpty(row: number, field: Field): boolean {
    return this.cell(row, field) === null;
  }

  private cell(row: number, field: Field): Cell {
    const cells = this.cells[row];
    const positions = this.positions.get(field)!;
    for (let at = 0; cells && at < positions.length; at++) {
      const cell = cells[positions[at]!] ?? null;
      if (cell !== null) return cell;
    }
    return null;
  }

  sku(row: number): string {
    return this.text(row, this.has('partnerSku') ? 'partnerSku' : 'sku');
  }

  /** Zero where the cell is empty or the table lacks the field. */
  amount(row: number, field: Field): Amount {
    return this.amountAt(row, this.position(field) ?? -1);
  }

  amountAt(row: number, x: number): Amount {
    return exact(this.figureAt(row, x));
  }

  /** As `amount`, for `Sums` or a comparison. Any other arithmetic needs the amount. */
  figure(row: number, field: Field): number {
    const x = this.position(field);
    return x === undefined ? 0 : this.figureAt(row, x);
  }

  private figureAt(row: number, x: number): number {
    const cell = this.cells[row]?.[x] ?? null;
    if (typeof cell === 'number') return cell;
    if (cell === null || isPlaceholder(cell)) return 0;
    throw this.misfit(row, x, cell, 'a number');
  }

  /** The day as the file writes it, or '' where there is none. */
  day(row: number, field: Field): string {
    const text = this.text(row, field);
    if (text && !/^\d{4}-\d\d-\d\d/.test(text)) throw this.misfit(row, this.position(field) ?? -1, text, 'a date');
    return text.slice(0, 10);
  }

  private misfit(row: number, x: number, cell: Cell, expected: string): AppError {
    const where = say.cellAt({ rowNumbers: this.table.rowNumbers[row]!, name: quoted(this.table.columns[x]?.name) });
    return new AppError('invalid', say.badCell({ where, cell: quoted(cell), expected }));
  }
}
