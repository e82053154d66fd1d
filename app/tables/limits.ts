import { AppError } from '../contract/errors.ts';

export const MAX_BYTES = 400 * 1024 * 1024;
export const MAX_ENTRIES = 2000;
export const MAX_CELLS = 30_000_000;
export const MAX_ROWS = 2_000_000;
const MAX_COLUMNS = 4000;

export function tooLarge(problem: string): AppError {
  return new AppError('too_large', `${problem} Export a shorter period, or split the file.`);
}

export function checkBytes(bytes: number): void {
  if (bytes > MAX_BYTES) throw tooLarge(`The file holds more than ${MAX_BYTES / 1024 / 1024} MB, counted unzipped.`);
}

function check(count: number, most: number, noun: string): void {
  if (count > most) throw tooLarge(`The file has more than ${most.toLocaleString('en')} ${noun}.`);
}

/** What one file has used, over all the sheets and zipped files in it. */
export class Budget {
  private bytes = 0;
  private cells = 0;

  unzips(bytes: number): void {
    checkBytes((this.bytes += bytes));
  }

  /** For a sheet that is yet to be parsed, and of which only these counts are known. */
  expects(rows: number, cells: number): void {
    check(rows, MAX_ROWS, 'rows');
    check(this.cells + cells, MAX_CELLS, 'cells, counting the empty ones between them');
  }

  holds(rows: number, columns: number): void {
    check(columns, MAX_COLUMNS, 'columns');
    this.expects(rows, rows * columns);
    this.cells += rows * columns;
  }
}
