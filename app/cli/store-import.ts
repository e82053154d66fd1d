import { readFile } from 'node:fs/promises';
import { AppError } from '../contract/errors.ts';
import { encodingQuestion, MAX_IMPORT_BYTES, type StoreImport } from '../contract/stores.ts';
import { shown } from '../contract/text.ts';
import { api } from './connection.ts';
import { requireFile } from './files.ts';
import { columns, confirm, note, print } from './io.ts';

interface Flags {
  preview?: boolean;
  sheet?: string;
  encoding?: string;
  yes?: boolean;
}

function tableOf({ rows }: StoreImport): string {
  const lines = rows.map(({ sheet, row, name, outcome, summary, errors }) => [
    sheet ? `${sheet} ${row}` : String(row),
    name,
    outcome,
    errors.join(' ') || summary,
  ]);
  return columns(['ROW', 'NAME', 'OUTCOME', 'DETAILS'], lines, 'The sheet has no stores under its headings.');
}

const countOf = ({ rows }: StoreImport, wanted: string): number =>
  rows.filter(({ outcome }) => outcome === wanted).length;

export async function importSheet(file: string, { preview, yes, ...options }: Flags): Promise<void> {
  if ((await requireFile(file)).size > MAX_IMPORT_BYTES) throw new Error(`${file} is larger than 5 MB.`);
  const sheet = { ...options, content: await readFile(file, 'base64') };
  let result = await api.importStores(sheet);
  if (result.encodings.length) {
    if (!preview) throw new AppError('invalid', encodingQuestion(result.encodings));
    note(shown(encodingQuestion(result.encodings)));
  }
  if (result.skippedSheets.length) {
    note(`Sheets not read, being hidden or without a column "name": ${result.skippedSheets.join(', ')}.`);
  }
  if (!preview && countOf(result, 'new') && !countOf(result, 'error')) {
    if (process.stdin.isTTY && !yes) note(tableOf(result));
    await confirm(`Add ${countOf(result, 'new')} stores?`, yes);
    result = await api.importStores({ ...sheet, apply: true });
  }
  print(result, tableOf(result));
  if (countOf(result, 'error')) {
    throw new Error(`Stores added: ${countOf(result, 'added')}. Mend the rows with errors, and import again.`);
  }
}
