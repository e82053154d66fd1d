import Papa from 'papaparse';

export type Line = Record<string, string | number>;

function rowsOf(columns: string[], lines: Line[]): (string | number)[][] {
  return [columns, ...lines.map((line) => columns.map((name) => line[name] ?? ''))];
}

/** Amazon's flat files quote nothing, so an inch mark in a title is data. */
export function tabbed(columns: string[], lines: Line[]): string {
  return rowsOf(columns, lines)
    .map((row) => `${row.join('\t')}\r\n`)
    .join('');
}

/** With a byte-order mark, and each note on a line of its own above the header. */
export function quoted(columns: string[], lines: Line[], notes: string[] = []): string {
  return `\uFEFF${Papa.unparse([...notes.map((note) => [note]), ...rowsOf(columns, lines)], { quotes: true })}\r\n`;
}

export function names(list: string): string[] {
  return list.split(/,\s+/);
}
