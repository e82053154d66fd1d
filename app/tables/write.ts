import Papa from 'papaparse';
import writeXlsxFile from 'write-excel-file/node';
import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import { quoted } from './grid.ts';

export interface Sheet {
  name: string;
  /** The first row names the columns. */
  rows: Cell[][];
}

const MAX_CELL_CHARACTERS = 32_767;
const FORMULA = /^\s*([=@]|[-+].*[|!]\S|[-+]\S*\()/;

function sheetNames(sheets: Sheet[]): string[] {
  const taken = new Set<string>();
  return sheets.map(({ name }) => {
    const base = name.replace(/[\\/?*[\]:'\p{Cc}]/gu, ' ').trim() || 'Sheet';
    let unique = base.slice(0, 31);
    for (let copy = 2; taken.has(unique.toLowerCase()); copy++) unique = `${base.slice(0, 26)} ${copy}`;
    taken.add(unique.toLowerCase());
    return unique;
  });
}

/** Text goes into cells of the text type and format, so it is never run, and never turned into a number or a date. */
export function writeWorkbook(sheets: Sheet[]): Promise<Buffer> {
  const names = sheetNames(sheets);
  const cellOf = (value: Cell, heading: boolean) => {
    if (typeof value !== 'string') return value;
    if (value.length > MAX_CELL_CHARACTERS)
      throw new AppError('too_large', `A cell holds at most ${MAX_CELL_CHARACTERS} characters: ${quoted(value)}`);
    // A workbook reads `_x0041_` as the letter A.
    return {
      value: value.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_'),
      type: String,
      format: '@',
      fontWeight: heading ? ('bold' as const) : undefined,
    };
  };
  const widthOf = (rows: Cell[][], x: number): number =>
    Math.min(60, Math.max(8, ...rows.slice(0, 200).map((row) => String(row[x] ?? '').length + 2)));
  return writeXlsxFile(
    sheets.map(({ rows }, at) => ({
      sheet: names[at],
      stickyRowsCount: 1,
      columns: rows[0]?.map((_, x) => ({ width: widthOf(rows, x) })),
      data: rows.map((row, y) => row.map((value) => cellOf(value, y === 0))),
    })),
  ).toBuffer();
}

/** A marketplace takes an upload's cells literally, so text that a spreadsheet would run is refused, not escaped. */
export function uploadTextProblem(value: Cell): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (/\p{Cc}/u.test(value)) return 'holds a tab, a line break or another control character';
  return FORMULA.test(value) ? 'would be run as a formula by a spreadsheet' : undefined;
}

/** Amazon's tab-separated uploads have no quoting. The cells must have passed `uploadTextProblem`. */
export function writeTabbed(rows: Cell[][]): Buffer {
  return Buffer.from(rows.map((row) => `${row.join('\t')}\r\n`).join(''));
}

export function writeCsv(rows: Cell[][]): Buffer {
  return Buffer.from(`${Papa.unparse(rows)}\r\n`);
}
