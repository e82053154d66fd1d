import { once } from 'node:events';
import { Writable } from 'node:stream';
import { program } from 'commander';

const MAX_SECRET_BYTES = 64 * 1024;

/** Text from a page, an agent or a name must not be able to drive the terminal. */
function inert(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

/** A command's one result, on stdout: the value with `--json`, and otherwise the text. */
export function print(value: unknown, text: string): void {
  const output = program.opts().json ? JSON.stringify(value, null, 2) : inert(text);
  if (output) process.stdout.write(`${output}\n`);
}

/** Progress and warnings, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** More for a person to read, after the result: on stdout, unless that is for JSON. */
export function say(text: string): void {
  (program.opts().json ? process.stderr : process.stdout).write(`${inert(text)}\n`);
}

function widthOf(text: string): number {
  return (
    text.length + (text.match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\u3000-\u303f\uff01-\uff60]/gu)?.length ?? 0)
  );
}

/** Aligned columns under a heading, or the `empty` text where there are no rows. */
export function columns(heading: string[], rows: string[][], empty: string): string {
  if (!rows.length) return empty;
  const all = [heading, ...rows].map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths = heading.map((_, at) => all.reduce((most, row) => Math.max(most, widthOf(row[at] ?? '')), 0));
  const pad = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell));
  return all.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** `columns` with a row for each item, whose cells are given by their headings. */
export function tableOf<T>(items: T[], empty: string, cellsOf: (item: T) => Record<string, string>): string {
  const rows = items.map(cellsOf);
  return columns(Object.keys(rows[0] ?? {}), rows.map(Object.values), empty);
}

/** Prints one item, or a list, as a table. */
export function printTable<T>(value: T | T[], empty: string, cellsOf: (item: T) => Record<string, string>): void {
  print(value, tableOf([value].flat() as T[], empty, cellsOf));
}

/** Ctrl-C and Ctrl-D give an empty answer. */
async function ask(prompt: string, hidden: boolean): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  const closed = once(lines, 'close').then(() => '');
  if (hidden) process.stderr.write(prompt);
  try {
    return await Promise.race([lines.question(prompt), closed]);
  } finally {
    lines.close();
    if (hidden) process.stderr.write('\n');
  }
}

/** All of stdin, less its last line break; at a terminal, a hidden prompt. */
export async function readSecret(what: string): Promise<string> {
  let value = '';
  if (process.stdin.isTTY) value = await ask(`${what}: `, true);
  else {
    for await (const chunk of process.stdin.setEncoding('utf8')) {
      value += chunk;
      if (value.length > MAX_SECRET_BYTES) throw new Error(`${what}: stdin holds more than 64 KB.`);
    }
  }
  value = value.replace(/^\uFEFF|\r?\n$/g, '');
  if (!value) throw new Error(`${what}: none was given. Pipe it to stdin, or type it at the prompt.`);
  return value;
}

/** Asks a person at a terminal. A script that names the command has decided already. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes || !process.stdin.isTTY) return;
  if (!/^y/i.test(await ask(`${inert(question)} [y/N] `, false))) throw new Error('Nothing was changed.');
}
