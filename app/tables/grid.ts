/** A cell before its column's type is known. Text is trimmed, and an empty cell is null. */
export type Raw = string | number | boolean | Date | null;

/** A sheet, or a text file, as it lies: row N of a spreadsheet is `rows[N - 1]`. */
export interface Grid {
  name: string;
  rows: Raw[][];
  hidden: boolean;
  warnings: string[];
}

export function tidy(text: string): string | null {
  const trimmed = text.trim();
  if (!/[^ -~]/.test(trimmed)) return trimmed || null;
  const clean = trimmed
    .replaceAll('\0', '')
    .replace(/\r\n?/g, '\n')
    .replace(/^[\s\p{Cf}]+/u, '')
    .trimEnd();
  return (/\p{M}/u.test(clean) ? clean.normalize('NFC') : clean) || null;
}

export function extentOf(row: Raw[]): number {
  return row.findLastIndex((cell) => cell !== null) + 1;
}

export function filledOf(row: Raw[]): Raw[] {
  return row.filter((cell) => cell !== null);
}

export function textOf(cell: Raw): string {
  if (!(cell instanceof Date)) return String(cell ?? '');
  const iso = cell.toISOString().slice(0, 19);
  return iso < '1900' ? iso.slice(11) : iso.replace('T00:00:00', '');
}

/** A short list for a message. */
export function listed(items: (string | number)[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export function quoted(cell: Raw | undefined): string {
  const text = textOf(cell ?? null);
  return `"${text.length > 80 ? `${text.slice(0, 80)}…` : text}"`;
}
