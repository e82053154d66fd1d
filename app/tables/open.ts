import type { FileHandle } from 'node:fs/promises';
import { AppError } from '../contract/errors.ts';
import type { ReadOptions } from '../contract/tables.ts';
import { gunzip, unzip } from './archive.ts';
import { readDelimited } from './delimited.ts';
import { type Grid, listed } from './grid.ts';
import { Budget, checkBytes, MAX_BYTES } from './limits.ts';
import { readWorkbook } from './workbook.ts';

const [ZIP, GZIP, OLD_OFFICE] = ['504b0304', '1f8b', 'd0cf11e0'];
const MEMBER = /^(?!__MACOSX\/)(.*\/)?(?!\.|~\$)[^/]+\.(csv|tsv|txt|xls[xm]?)$/i;

/** Reads the whole of a file within the size limit, and closes it. */
export async function bytesOf(file: FileHandle): Promise<Buffer> {
  try {
    checkBytes((await file.stat()).size);
    // A pipe has no size, and perhaps no end.
    const bytes = Buffer.concat(await file.createReadStream({ end: MAX_BYTES, autoClose: false }).toArray());
    checkBytes(bytes.length);
    return bytes;
  } finally {
    await file.close();
  }
}

function startsWith(bytes: Buffer, magic: string): boolean {
  return bytes.toString('hex', 0, magic.length / 2) === magic;
}

async function gridsIn(member: string, bytes: Buffer, options: ReadOptions, budget: Budget): Promise<Grid[]> {
  if (startsWith(bytes, OLD_OFFICE)) {
    throw new AppError(
      'invalid',
      'The file is an old .xls workbook, or has a password. Save it as xlsx or CSV, without one.',
    );
  }
  if (!startsWith(bytes, ZIP)) return [readDelimited(member, bytes, options, budget)];
  const files = await unzip(bytes, budget);
  if (files.has('xl/workbook.xml')) {
    return (await readWorkbook(files, budget)).map((grid) =>
      member ? { ...grid, name: `${member}/${grid.name}` } : grid,
    );
  }
  const members = member ? [] : [...files].filter(([name]) => MEMBER.test(name));
  if (!members.length) {
    throw new AppError('invalid', `The zip holds no CSV, TSV, text or xlsx file, only ${listed([...files.keys()])}.`);
  }
  const grids: Grid[] = [];
  for (const [name, content] of members) grids.push(...(await gridsIn(name, content, options, budget)));
  return grids;
}

/** Every sheet of a workbook, every table file of a zip, or the one grid of a text file. The bytes decide which. */
export async function openGrids(bytes: Buffer, options: ReadOptions): Promise<Grid[]> {
  checkBytes(bytes.length);
  if (!bytes.length) throw new AppError('invalid', 'The file is empty. Download it again.');
  return gridsIn('', startsWith(bytes, GZIP) ? await gunzip(bytes) : bytes, options, new Budget());
}
