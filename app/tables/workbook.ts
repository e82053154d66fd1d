import { posix } from 'node:path';
import { type Bytes, CHUNK_BYTES } from './bytes.ts';
import { type Raw, tidy } from './grid.ts';
import { checkBytes, checkColumnCount, checkRowCount, checkRowLength, HELD, type Limits, STREAMED } from './limits.ts';
import { SharedStrings } from './shared-strings.ts';
import {
  type Attributes,
  parseXml,
  xmlChunks,
  xmlParser,
  unescapeXml,
  unreadableWorkbook,
  type XmlListener,
} from './xml.ts';

interface Worksheet {
  name: string;
  hidden: boolean;
  size: number;
  batches(): AsyncIterable<Raw[][]>;
}

/** How a cell style shows a number: as a date, or padded with zeros to this width, as a SKU may be. */
type NumberFormat = 'date' | number | undefined;

const DATE_FORMAT_IDS = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8]|7[1-9]|8[01])$/;
const UNIX_EPOCH = { 1900: 25_569, 1904: 24_107 };
const NO_CELLS: Raw[] = [];
/** A row and a cell as nearly all programs write them. Matching these takes a quarter of the time that parsing them does. */
const PLAIN_ROW = /\s*<row r="(\d+)"[^<>]*(?<!\/)>\s*/y;
const PLAIN_CELL =
  /<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?: s="(\d+)")?(?: ?\/>|>(?:<v>([^<]*)<\/v>|<is><t(?: xml:space="preserve")?>([^<]*)<\/t><\/is>)?<\/c>)\s*/y;
const ROW_END = '</row>';

/** A workbook writes a control character as `_x000D_`. */
function unescapeCodes(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Gathers the text of a cell, which may be in several runs. A run of `rPh` is only its pronunciation. */
class CellText {
  private value = '';
  private inText = false;
  private inPronunciation = false;

  open(name: string): void {
    if (name === 'rPh') this.inPronunciation = true;
    else this.inText = name === 'v' || (name === 't' && !this.inPronunciation);
  }

  text(text: string): void {
    if (this.inText) checkRowLength((this.value += text).length);
  }

  close(name: string): void {
    this.inText = false;
    if (name === 'rPh') this.inPronunciation = false;
  }

  take(): string {
    const { value } = this;
    this.value = '';
    return unescapeCodes(value);
  }
}

function sharedStringsListener(strings: SharedStrings): XmlListener {
  const cell = new CellText();
  return {
    open: (name) => cell.open(name),
    text: (text) => cell.text(text),
    close(name) {
      cell.close(name);
      if (name === 'si') strings.add(tidy(cell.take()) ?? '');
    },
  };
}

async function numberFormatsOf(styles: Bytes | undefined): Promise<NumberFormat[]> {
  const [codes, formats] = [new Map<string | undefined, string>(), [] as NumberFormat[]];
  const formatOf = (id = ''): NumberFormat => {
    const code = codes.get(id)?.slice(0, 255);
    if (code === undefined) return DATE_FORMAT_IDS.test(id) ? 'date' : undefined;
    if (/^00+$/.test(code)) return code.length;
    const bare = code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, '');
    return /[dmyhs]/i.test(bare) && !/[#?]|(?<!s\.0*)0|general|standard/i.test(bare) ? 'date' : undefined;
  };
  let section = '';
  await parseXml(styles, {
    open(name, attributes) {
      if (/^(numFmts|cellXfs|cellStyleXfs|dxfs)$/.test(name)) section = name;
      else if (name === 'xf' && section === 'cellXfs') formats.push(formatOf(attributes().numFmtId));
      else if (name === 'numFmt' && section === 'numFmts')
        codes.set(attributes().numFmtId, unescapeXml(attributes().formatCode ?? ''));
    },
  });
  return formats;
}

/** What the sheets of a workbook share. */
interface Workbook {
  strings: SharedStrings;
  formats: NumberFormat[];
  unixEpoch: number;
  limits: Limits;
}

function dateAt(milliseconds: number): Raw {
  const date = new Date(Math.round(milliseconds / 1000) * 1000);
  return date.getUTCFullYear() <= 9999 && date.getUTCFullYear() > 0 ? date : '#VALUE!';
}

/** A spreadsheet keeps 15 digits. A longer whole number is an id, and is left as it was written. */
function numberCell(text: string, format: NumberFormat, { unixEpoch }: Workbook): Raw {
  const value = Number(text);
  if (!Number.isFinite(value) || Math.abs(value) >= 1e15) return tidy(text);
  if (format === 'date') return dateAt((value - (value < 1 ? UNIX_EPOCH[1900] : unixEpoch)) * 86_400_000);
  if (format && /^\d+$/.test(text)) return text.padStart(format, '0');
  return text.length < 16 ? value || 0 : Number(value.toPrecision(15));
}

/** The index of the column in a place such as `AB12`. */
function columnOf(place: string): number {
  let column = 0;
  for (let at = 0; at < place.length && place.charCodeAt(at) > 64; at++)
    column = column * 26 + (place.charCodeAt(at) & 31);
  return column - 1;
}

class SheetRows implements XmlListener {
  private finished: Raw[][] = [];
  private finishedCount = 0;
  private row: Raw[] = [];
  private rowNumber = 0;
  private x = -1;
  private cell: Attributes = {};
  private hasFormula = false;
  private readonly cellText = new CellText();

  constructor(private readonly workbook: Workbook) {}

  open(name: string, attributes: () => Attributes): void {
    if (name === 'c') {
      this.cell = attributes();
      this.x = this.cell.r ? columnOf(this.cell.r) : this.x + 1;
      this.hasFormula = false;
    } else if (name === 'row') this.startRow(Number(attributes().r) || this.rowNumber + 1);
    else if (name === 'f') this.hasFormula = true;
    else this.cellText.open(name);
  }

  text(text: string): void {
    this.cellText.text(text);
  }

  close(name: string): void {
    if (name === 'sheetData') this.finishRow();
    if (name !== 'c') return this.cellText.close(name);
    const text = this.cellText.take();
    // A formula with no saved result must not pass for an empty cell.
    if (text) this.setCell(this.valueOf(text, this.cell.t, this.cell.s));
    else if (this.hasFormula && this.cell.t !== 'str') this.setCell('#UNCALCULATED!');
  }

  /** Reads the row that starts at `start` and whose end tag is at `end`, unless it needs the parser. */
  readPlainRow(xml: string, start: number, end: number): boolean {
    PLAIN_ROW.lastIndex = start;
    const rowNumber = PLAIN_ROW.exec(xml)?.[1];
    if (!rowNumber) return false;
    this.startRow(Number(rowNumber));
    for (PLAIN_CELL.lastIndex = PLAIN_ROW.lastIndex; PLAIN_CELL.lastIndex < end; ) {
      const cell = PLAIN_CELL.exec(xml);
      if (!cell) return false;
      const text = cell[5] ?? cell[6];
      if (!text) continue;
      this.x = columnOf(cell[1]!);
      this.setCell(
        this.valueOf(cell[3]?.length === 1 ? text : unescapeCodes(unescapeXml(text)), cell[3], cell[2] ?? cell[4]),
      );
    }
    return true;
  }

  private setCell(value: Raw): void {
    if (value === null) return;
    if (this.x < 0 || this.rowNumber <= this.finishedCount) throw unreadableWorkbook('its cells are out of order');
    checkColumnCount(this.x + 1);
    while (this.row.length < this.x) this.row.push(null);
    this.row[this.x] = value;
  }

  take(): Raw[][] {
    const rows = this.finished;
    this.finished = [];
    return rows;
  }

  /** TikTok Shop's exports put each cell in a `row` of its own, and repeat the number. */
  private startRow(rowNumber: number): void {
    if (rowNumber === this.rowNumber) return;
    checkRowCount(rowNumber, this.workbook.limits);
    this.finishRow();
    this.rowNumber = rowNumber;
    this.x = -1;
  }

  private finishRow(): void {
    if (!this.row.length) return;
    while (++this.finishedCount < this.rowNumber) this.finished.push(NO_CELLS);
    this.finished.push(this.row);
    this.row = [];
  }

  private valueOf(text: string, type = 'n', style = '0'): Raw {
    if (type === 's') return this.workbook.strings.get(Number(text));
    if (type === 'n') return numberCell(text, this.workbook.formats[Number(style)], this.workbook);
    if (type === 'b') return text === '1' || text === 'true';
    if (type === 'd') return dateAt(Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text));
    return tidy(text);
  }
}

async function* batchesOf(part: Bytes, workbook: Workbook): AsyncGenerator<Raw[][]> {
  const rows = new SheetRows(workbook);
  const parser = xmlParser(rows);
  let [rest, isBetweenRows, hasLiteralText] = ['', false, false];
  for await (const chunk of xmlChunks(part)) {
    const xml = rest + chunk;
    // In CDATA or a comment, an end tag may be mere text.
    hasLiteralText ||= /<!/.test(xml);
    let start = 0;
    for (let end = xml.indexOf(ROW_END); end >= 0 && !hasLiteralText; end = xml.indexOf(ROW_END, start)) {
      if (!isBetweenRows || !rows.readPlainRow(xml, start, end)) parser.write(xml.slice(start, end + ROW_END.length));
      start = end + ROW_END.length;
      isBetweenRows = true;
    }
    rest = xml.slice(start);
    if (rest.length > CHUNK_BYTES) {
      parser.write(rest);
      [rest, isBetweenRows] = ['', false];
    }
    yield rows.take();
  }
  parser.write(rest);
  parser.end();
  yield rows.take();
}

async function elementsIn(part: Bytes | undefined, ...names: string[]): Promise<Attributes[]> {
  const found: Attributes[] = [];
  await parseXml(part, { open: (name, attributes) => names.includes(name) && found.push({ ...attributes() }) });
  return found;
}

export async function worksheetsOf(parts: Map<string, Bytes>, limits: Limits): Promise<Worksheet[]> {
  const sizeOf = (all: Bytes[]): number => all.reduce((sum, { size }) => sum + size, 0);
  const held = (part: Bytes | undefined): Bytes | undefined => {
    checkBytes(part?.size ?? 0, HELD);
    return part;
  };
  const relations = await elementsIn(held(parts.get('xl/_rels/workbook.xml.rels')), 'Relationship');
  const partOf = (fits: (relation: Attributes) => boolean | undefined): Bytes | undefined =>
    parts.get(posix.resolve('/xl', relations.find(fits)?.Target ?? '').slice(1));
  const partOfType = (type: string): Bytes | undefined =>
    held(partOf(({ Type }) => Type?.endsWith(`/${type}`)) ?? parts.get(`xl/${type}.xml`));

  const elements = await elementsIn(held(parts.get('xl/workbook.xml')), 'sheet', 'workbookPr');
  const sheets = elements.flatMap(({ name, state = '', ...rest }) => {
    if (name === undefined) return [];
    const id = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
    const part = partOf(({ Id }) => Id === id);
    if (!part) throw unreadableWorkbook(`the sheet "${name}" is missing`);
    return { name: unescapeXml(name), hidden: /hidden/i.test(state), part };
  });
  if (!sheets.length) throw unreadableWorkbook('it has no sheet');
  checkBytes(sizeOf(sheets.map(({ part }) => part)), STREAMED);

  const workbook: Workbook = {
    strings: new SharedStrings(),
    formats: await numberFormatsOf(partOfType('styles')),
    unixEpoch: UNIX_EPOCH[elements.some(({ date1904 }) => date1904 === '1' || date1904 === 'true') ? 1904 : 1900],
    limits,
  };
  await parseXml(partOfType('sharedStrings'), sharedStringsListener(workbook.strings));
  return sheets.map(({ name, hidden, part }) => ({
    name,
    hidden,
    size: part.size,
    batches: () => batchesOf(part, workbook),
  }));
}
