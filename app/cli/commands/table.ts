import { type FileHandle, open } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { z } from 'zod';
import { everyFewSeconds } from '../../analysis/context.ts';
import { ReadTable } from '../../analysis/inputs.ts';
import { parseInput, type SellerOperation, sellerOperations } from '../../analysis/operations.ts';
import { tuneMemoryForRows } from '../../analysis/v8-flags.ts';
import { messageOf } from '../../contract/errors.ts';
import { shown } from '../../contract/text.ts';
import { hasCode } from '../../platform/files.ts';
import { saveInside } from '../../platform/workspace.ts';
import { Home } from '../../storage/home.ts';
import { SettingsFile } from '../../storage/settings.ts';
import { bytesOf } from '../../tables/bytes.ts';
import type { Reading } from '../../tables/read.ts';
import { api } from '../connection.ts';
import { columns, note, print } from '../io.ts';
import { addFields, isStructured, kebab } from '../schema-options.ts';

const SHOWN_ROWS = 50;
const SHOWN_ITEMS = 20;
const PROGRESS_SECONDS = 2;
const SHOWN_CHARACTERS = 40;
/** A result that says no to one of these ends the command with status 1. */
const VERDICTS = ['valid', 'balanced', 'succeeded', 'complete'];

async function openFile(path: string): Promise<FileHandle> {
  const missing = new Error(`There is no file ${path}.`);
  const file = await open(path).catch((error: unknown) => {
    throw hasCode(error, 'ENOENT', 'ENOTDIR') ? missing : error;
  });
  if (!(await file.stat()).isDirectory()) return file;
  await file.close();
  throw missing;
}

async function readFile(path: string): Promise<Buffer> {
  return bytesOf(await openFile(path));
}

/** In pieces, as the whole may be longer than a string can be. */
function* jsonOf({ rows, ...rest }: Reading): Generator<string> {
  yield `${JSON.stringify(rest).slice(0, -1)},"rows":[`;
  for (let at = 0; at < rows.length; at += 1000) {
    yield (at ? ',\n' : '\n') +
      rows
        .slice(at, at + 1000)
        .map((row) => JSON.stringify(row))
        .join(',\n');
  }
  yield '\n]}\n';
}

async function showTable(given: object, json: boolean): Promise<void> {
  const { file, ...options } = parseInput(ReadTable, given);
  const { readTable } = await import('../../marketplaces/files.ts');
  const progress = everyFewSeconds(PROGRESS_SECONDS, note);
  const reading = await readTable(await readFile(file), options, (share) => progress(file, share));
  for (const warning of reading.warnings) note(shown(warning));
  if (json)
    return pipeline(jsonOf(reading), process.stdout, { end: false }).catch((error: unknown) =>
      hasCode(error, 'EPIPE') ? undefined : Promise.reject(error),
    );
  const cut = (text: string): string => (text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text);
  const rows = reading.rows
    .slice(0, SHOWN_ROWS)
    .map((row) => reading.columns.map((name) => cut(String(row[name] ?? ''))));
  const more = reading.rows.length > SHOWN_ROWS ? `; these are the first ${SHOWN_ROWS}, and --json gives them all` : '';
  print(
    reading,
    `${columns(reading.columns, rows, reading.columns.join('  '))}\n\nRows: ${reading.rows.length}. Columns: ${reading.columns.length}${more}.`,
  );
}

/** JSON as it was typed, or a file of JSON, or a table whose rows are the objects. */
async function structureOf(name: string, value: string): Promise<unknown> {
  const { readTable } = await import('../../marketplaces/files.ts');
  const typed = /^\s*[[{]/.test(value);
  if (!typed && !/\.json$/i.test(value)) {
    const { rows, warnings } = await readTable(await readFile(value));
    for (const warning of warnings) note(`${value}: ${shown(warning)}`);
    return rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== null)));
  }
  const text = typed ? value : new TextDecoder().decode(await readFile(value));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`--${kebab(name)} is not JSON: ${messageOf(error)}`);
  }
}

/** For a person. `--json` has the rest. */
function abridged(_: unknown, value: unknown): unknown {
  if (!Array.isArray(value) || value.length <= SHOWN_ITEMS + 1) return value;
  return [...value.slice(0, SHOWN_ITEMS), `and ${value.length - SHOWN_ITEMS} more, which --json gives`];
}

async function analyze(operation: SellerOperation, command: Command): Promise<void> {
  const { out, store, ...input } = command.opts<{ out: string; store?: string } & Record<string, unknown>>();
  if (command.args.length) input.file = command.args[0];
  for (const [name, field] of Object.entries<z.ZodType>(operation.input.shape)) {
    const value = input[name];
    if (typeof value !== 'string') continue;
    if (name === 'markdown') input[name] = new TextDecoder().decode(await readFile(value));
    else if (isStructured(field)) input[name] = await structureOf(name, value);
  }
  const { thresholds = {}, accounts } = store ? await api.getStore({ store }) : {};
  tuneMemoryForRows();
  const result = await operation.run(input, {
    read: readFile,
    open: openFile,
    progress: everyFewSeconds(PROGRESS_SECONDS, note),
    async save(name, content) {
      return saveInside(resolve(out), '.', name, Readable.from(content));
    },
    thresholds,
    accounts,
    chromeSetting: new SettingsFile(new Home()).get('browser.path'),
  });
  const yaml = command.optsWithGlobals().json ? undefined : await import('yaml');
  print(result, yaml?.stringify(result, abridged, { lineWidth: 0 }).trimEnd() ?? '');
  const failed = Object.entries(result).find(([key, value]) => VERDICTS.includes(key) && value === false);
  if (!failed) return;
  note(`shopmux: the result says "${failed[0]}: false", and gives the reasons.`);
  process.exitCode = 1;
}

export function register(program: Command): void {
  addFields(
    program.command('table').description('read a CSV, TSV, xlsx, xlsm or zipped report; needs no server'),
    ReadTable,
  ).action((file: string, options: object) => showTable({ file, ...options }, Boolean(program.opts().json)));
  const group = program.command('analyze').description('audit, sum, reconcile and write seller files; needs no server');
  for (const [name, operation] of Object.entries(sellerOperations)) {
    const command = addFields(group.command(kebab(name)).description(operation.description), operation.input);
    command.option('--out <folder>', 'where files are written; none is overwritten', '.');
    if ('marketplace' in operation.input.shape)
      command.option('--store <store>', 'use this store’s accounts and thresholds; needs the server');
    command.action(() => analyze(operation, command));
  }
}
