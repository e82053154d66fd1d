import type { Action } from '../contract/actions.ts';
import { oneLine } from '../platform/text.ts';

const LINE_CHARACTERS = 300;

export function lineOf(text: string): string {
  return oneLine(text, LINE_CHARACTERS);
}

export function firstOf(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `And ${lines.length - most} more.`] : lines;
}

/** As a Markdown code block, so that a page's words are never read as links or formatting. */
export function verbatim(lines: string[]): string {
  return lines.map((line) => `    ${lineOf(line)}`).join('\n');
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function valuesOf({ values, files }: Action): string[] {
  return [
    ...values.map(({ name, value }) => `${name}: ${value}`),
    ...files.map(({ name, sha256 }) => `File: ${name} (SHA-256 ${sha256})`),
  ];
}
