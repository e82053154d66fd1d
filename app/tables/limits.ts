import { AppError } from '../contract/errors.ts';

export const MAX_BYTES = 400 * 1024 * 1024;
export const MAX_ENTRIES = 2000;
const MAX_CELLS = 30_000_000;
const MAX_ROWS = 2_000_000;
const MAX_COLUMNS = 4000;

export function tooLarge(problem: string): AppError {
  return new AppError('too_large', `${problem} Export a shorter period, or split the file.`);
}

export function checkBytes(bytes: number): void {
  if (bytes > MAX_BYTES) throw tooLarge(`The file holds more than ${MAX_BYTES / 1024 / 1024} MB, counted unzipped.`);
}

export function checkShape(rows: number, columns: number): void {
  if (rows <= MAX_ROWS && columns <= MAX_COLUMNS && rows * columns <= MAX_CELLS) return;
  const [most, widest, cells] = [MAX_ROWS, MAX_COLUMNS, MAX_CELLS].map((limit) => limit.toLocaleString('en'));
  throw tooLarge(
    `The cells reach row ${rows} and column ${columns}; the limits are ${most} rows, ${widest} columns and ${cells} cells.`,
  );
}
