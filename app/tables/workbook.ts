import { zipSync } from 'fflate';
import readXlsxFile from 'read-excel-file/universal';
import { AppError, messageOf } from '../contract/errors.ts';
import { type Grid, type Raw, tidy } from './grid.ts';
import { type Budget, checkBytes } from './limits.ts';

const ROW_OR_CELL = /<(?:\w+:)?(?:c|row)\s[^<>]*>/g;
const PLACE = /\sr\s*=\s*["']([^"'\d]*)([^"']*)/;
const UNCALCULATED = /<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/;
const realNow = Date.now;

/** The library makes every row up to the last, and pads each to the farthest cell: one stray cell can ask for billions. */
function countReach(xml: string, budget: Budget): void {
  let [lastRow, rows, letters] = [0, 0, ''];
  for (const [tag] of xml.matchAll(ROW_OR_CELL)) {
    const [, column, row] = PLACE.exec(tag) ?? [];
    lastRow = Math.max(lastRow, Number(row) || 0);
    if (!column || tag.endsWith('/>')) continue;
    rows = lastRow;
    if (column.length > letters.length || (column.length === letters.length && column > letters)) letters = column;
  }
  budget.holds(lastRow - rows, 1);
  budget.holds(
    rows,
    Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0),
  );
}

/** The library reads `#REF!`, and a formula with no saved result, as empty. They must not pass for zero. */
function showErrors(xml: string): string {
  const shown = xml.replace(/(<(?:\w+:)?c [^<>]*\bt=)"e"/g, '$1"str"');
  if (!UNCALCULATED.test(shown)) return shown;
  const cell = /<c (r="\w+")(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;
  return shown.replace(cell, '<c $1 t="str"><v>#UNCALCULATED!</v></c>');
}

/** The width of each cell style that pads a number with zeros, by the style's index. */
function paddingsOf(styles: string): Map<string, number> {
  const formats = styles.match(/<numFmt [^<>]*formatCode="00+"[^<>]*>/g) ?? [];
  const idOf = (tag: string): string | undefined => /numFmtId="(\d+)"/.exec(tag)?.[1];
  const widths = new Map(formats.map((tag) => [idOf(tag), /formatCode="(0+)"/.exec(tag)?.[1]?.length ?? 0]));
  const cellStyles = /<cellXfs.*?<\/cellXfs>/s.exec(styles)?.[0].match(/<xf\b[^<>]*>/g) ?? [];
  return new Map(
    cellStyles.flatMap((tag, at) => (widths.has(idOf(tag)) ? [[String(at), widths.get(idOf(tag)) ?? 0]] : [])),
  );
}

/** The number 123 in the format `00000` is the SKU 00123, and the library gives no formats. */
function showZeros(xml: string, paddings: Map<string, number>): string {
  if (!paddings.size) return xml;
  return xml.replace(
    /<c (r="\w+") s="(\d+)"(?: t="n")?><v>(\d+)<\/v>/g,
    (cell, place: string, style: string, digits: string) =>
      paddings.has(style) ? `<c ${place} t="str"><v>${digits.padStart(paddings.get(style) ?? 0, '0')}</v>` : cell,
  );
}

/** A spreadsheet keeps 15 digits. A longer whole number is an id, and is left as it was written. */
function parseNumber(text: string): number | string {
  if (Number.isNaN(Number(text))) return text;
  if (text.length < 16 && !/e/i.test(text)) return Number(text);
  return Math.abs(Number(text)) >= 1e15 ? text : Number(Number(text).toPrecision(15));
}

function rawOf(cell: unknown): Raw {
  if (typeof cell === 'string') return tidy(cell);
  if (!(cell instanceof Date)) return cell as Raw;
  return Number.isNaN(cell.getTime()) ? '#VALUE!' : new Date(Math.round(cell.getTime() / 1000) * 1000);
}

/**
 * The library halves its chunk of XML whenever one takes over 7 ms, then recurses and copies all rows for each chunk.
 * On a large sheet or a busy machine that is quadratic, and overflows the stack. With the clock stopped, chunks double.
 * The server reads in a process of its own, so nothing else sees the clock stop.
 */
async function withClockStopped<T>(read: () => Promise<T>): Promise<T> {
  const stoppedAt = realNow();
  Date.now = () => stoppedAt;
  try {
    return await read();
  } finally {
    Date.now = realNow;
  }
}

export async function readWorkbook(parts: Map<string, Buffer>, budget: Budget): Promise<Grid[]> {
  const book = String(parts.get('xl/workbook.xml')).replace('date1904="true"', 'date1904="1"');
  const hidden = (book.match(/<(?:\w+:)?sheet\s[^<>]*>/g) ?? []).map((tag) => /state="(very)?hidden"/i.test(tag));
  const files = Object.fromEntries([...parts].filter(([name]) => /\.(xml|rels)$/.test(name)));
  files['xl/workbook.xml'] = Buffer.from(book);
  const paddings = paddingsOf(String(parts.get('xl/styles.xml')));
  for (const [name, content] of Object.entries(files)) {
    if (!content.includes('sheetData')) continue;
    const xml = content.toString('latin1');
    countReach(xml, budget);
    const shown = showZeros(showErrors(xml), paddings);
    if (shown !== xml) files[name] = Buffer.from(shown, 'latin1');
  }
  const { buffer } = zipSync(files, { level: 0 });
  const sheets = await withClockStopped(() => readXlsxFile(buffer, { parseNumber })).catch((error: unknown) => {
    throw new AppError('invalid', `The workbook cannot be read (${messageOf(error)}). Save it again as xlsx or CSV.`);
  });
  // A workbook stores a text once, however many cells show it.
  let characters = 0;
  for (const row of sheets.flatMap(({ data }) => data)) {
    for (const cell of row) if (typeof cell === 'string') checkBytes((characters += cell.length));
  }
  return sheets.map(({ sheet, data }, at) => ({
    name: sheet,
    rows: data.map((row) => row.map(rawOf)),
    hidden: hidden[at] ?? false,
    warnings: [],
  }));
}
