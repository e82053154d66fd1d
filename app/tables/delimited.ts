import Papa from 'papaparse';
import { AppError } from '../contract/errors.ts';
import type { ReadOptions } from '../contract/tables.ts';
import { decode } from './decode.ts';
import { type Grid, type Raw, tidy } from './grid.ts';
import { isHeaderLike } from './headers.ts';
import { type Budget, MAX_CELLS, MAX_ROWS } from './limits.ts';

const DELIMITERS = { tab: '\t', semicolon: ';', comma: ',', pipe: '|' };
const QUOTED = '"[^"]*(?:""[^"]*)*"';
const SAMPLE_LINES = 200;

/** Most of Amazon's tab-separated reports quote nothing, so a quote there is data, even at the start of a cell. */
function quotesAreData(text: string): boolean {
  if (text.startsWith('"') && /^"[^\t\n]*"\t"/m.test(text)) return false;
  const wellQuoted = new RegExp(`(?<=^|\t)=?${QUOTED}(?=\t|$)`, 'gm');
  return text.replace(wellQuoted, (cell) => (cell.includes('\n') && cell.includes('\t') ? cell : '')).includes('"');
}

/** Doubles the quotes that a report left bare: in `"Pan 12" wide"`, and in a cell that only opens with one, as `"Best" mug`. */
function escapeInnerQuotes(text: string, delimiter: string): string {
  const mark = `[${delimiter}]`;
  const prose = ` [^"\\n]{0,500}[^"\\s${delimiter}]"(?:${mark}|$)`;
  const end = `(?= *(?:$|${mark}(?!${prose})))`;
  const [sound, damaged, opening] = [
    `(${QUOTED})${end}`,
    `"((?:(?!${mark}").)*?)"${end}`,
    `("[^"\\n]*"[^"\\n${delimiter}]+)`,
  ];
  const cell = new RegExp(`(?<=^|${mark}) *(?:${sound}|${damaged}|${opening})`, 'gm');
  return text.replace(
    cell,
    (_, whole?: string, inner?: string, literal?: string) => whole ?? `"${(inner ?? literal)?.replace(/""?/g, '""')}"`,
  );
}

function parse(text: string, delimiter: string): { rows: Raw[][]; unclosedRow: number | undefined } {
  const fastMode = !text.includes('"') || (delimiter === '\t' && quotesAreData(text));
  const { data, errors } = Papa.parse<string[]>(fastMode ? text : escapeInnerQuotes(text, delimiter), {
    delimiter,
    newline: '\n',
    fastMode,
  });
  const rows: Raw[][] = data;
  for (const [at, row] of data.entries()) rows[at] = row.map(tidy);
  return { rows, unclosedRow: errors[0] && (errors[0].row ?? 0) + 1 };
}

/** How much of the sample lies under one row of column names. Notes above a header defeat a plain count. */
function fitOf(sample: string, delimiter: string): number {
  const rows = parse(sample, delimiter).rows.filter((row) => row.some((cell) => cell !== null));
  const fits = rows.map((header, at) => {
    if (header.length < 2) return 0;
    const below = rows.slice(at + 1).filter((row) => row.length > 1);
    const agreeing = below.length + below.filter((row) => row.length === header.length).length;
    const named = isHeaderLike(header);
    if (!named && at > 0) return 0;
    const mixed = header.some((cell) => /[\t;,|]/.test(String(cell)));
    const alone = named && at === rows.length - 1 ? 0.5 : 0;
    return header.length * (agreeing || alone) * (mixed ? 0.05 : 1) * (named ? 1 : 0.2);
  });
  return Math.max(0, ...fits);
}

function delimiterOf(text: string): string {
  const sample = text.slice(0, 200_000).split('\n', SAMPLE_LINES).join('\n');
  const fits = Object.values(DELIMITERS).map((delimiter) => ({ delimiter, fit: fitOf(sample, delimiter) }));
  const best = fits.reduce((most, each) => (each.fit > most.fit ? each : most));
  return best.delimiter;
}

/** Stops once it is past `most`. */
function countOf(mark: string, text: string | Buffer, most: number): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0 && count <= most; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

export function readDelimited(name: string, bytes: Buffer, options: ReadOptions, budget: Budget): Grid {
  const lines = Math.max(countOf('\n', bytes, MAX_ROWS), countOf('\r', bytes, MAX_ROWS * 2) / 2);
  budget.expects(lines, 0);
  const { text: decoded, warnings } = decode(bytes, options.encoding);
  if (/^\s*<(!doctype|html|\?xml|table|head|body)/i.test(decoded)) {
    throw new AppError(
      'invalid',
      'The file is a web page or XML, not a table. A download gives one when its sign-in has expired; if a spreadsheet opens it, save it as xlsx.',
    );
  }
  if (/^\s*(\[\s*)?\{\s*"/.test(decoded)) throw new AppError('invalid', 'The file is JSON, not a table.');
  const stated = /^"?sep=([\t;,|])"?(?=[\r\n])/i.exec(decoded);
  const text = decoded.slice(stated?.[0].length).replace(/\r{0,2}\n|\r/g, '\n');
  const delimiter = options.delimiter ? DELIMITERS[options.delimiter] : (stated?.[1] ?? delimiterOf(text));
  budget.expects(lines, countOf(delimiter, text, MAX_CELLS));
  const { rows, unclosedRow } = parse(text, delimiter);
  if (unclosedRow) {
    throw new AppError(
      'invalid',
      `Row ${unclosedRow} opens a quote that it does not close. Mend that row, or download the file again if it was cut short.`,
    );
  }
  budget.holds(
    rows.length,
    rows.reduce((most, row) => Math.max(most, row.length), 0),
  );
  return { name, rows, hidden: false, warnings };
}
