import { AppError } from '../contract/errors.ts';
import type { Message, Text } from '../contract/text.ts';
import { say } from './messages.ts';

export interface Limits {
  /** Of a file, and of the text in it once it is unzipped. */
  bytes: number;
  /** In one sheet. */
  rows: number;
}

const MB = 2 ** 20;

/** For a file whose rows are all kept in memory. */
export const HELD: Limits = { bytes: 400 * MB, rows: 2_000_000 };
/** For a file whose rows are read a batch at a time. */
export const STREAMED: Limits = { bytes: 8000 * MB, rows: 30_000_000 };

export const MAX_ENTRIES = 2000;
export const MAX_ROW_CHARACTERS = 8_000_000;
const MAX_HELD_CELLS = 30_000_000;
const MAX_COLUMNS = 4000;

export function tooLarge(problem: Text): AppError {
  return new AppError('too_large', say.tooLarge({ problem }));
}

export function checkBytes(bytes: number, limits: Limits): void {
  if (bytes > limits.bytes) throw tooLarge(say.tooManyBytes({ bytes: (limits.bytes / MB).toLocaleString('en') }));
}

function checkCount(count: number, most: number, noun: () => Message): void {
  if (count > most) throw tooLarge(say.tooMany({ most: most.toLocaleString('en'), noun: noun() }));
}

export function checkRowCount(rows: number, limits: Limits): void {
  checkCount(rows, limits.rows, say.rows);
}

export function checkColumnCount(columns: number): void {
  checkCount(columns, MAX_COLUMNS, say.columns);
}

export function checkRowLength(characters: number): void {
  checkCount(characters, MAX_ROW_CHARACTERS, say.rowCharacters);
}

export function checkHeldCells(cells: number): void {
  checkCount(cells, MAX_HELD_CELLS, say.cells);
}
