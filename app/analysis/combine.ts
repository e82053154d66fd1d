import { createWriteStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import { alternatives, lines, type Message, type Reader, shownWithin, type Text } from '../contract/text.ts';
import { groupBy } from '../platform/group-by.ts';
import { SpilledList, SpillFile } from '../platform/spill.ts';
import { openInside } from '../platform/workspace.ts';
import { fileBytesOf } from '../tables/bytes.ts';
import { columnNames } from '../tables/columns.ts';
import type { GridStream } from '../tables/grid.ts';
import { tooLarge } from '../tables/limits.ts';
import { openStreams } from '../marketplaces/files.ts';
import { scanTable } from '../tables/table.ts';
import { type Sheet, sheetsOfAnyLength, workbookStream } from '../tables/write.ts';
import { say } from './messages.ts';
import { layoutKey, type StoreTable, withoutOlderCopies } from './older-copies.ts';

export interface StoreFiles {
  name: string;
  status: Text;
  /** Its other cells on the first sheet. */
  outcome: (Cell | Message)[];
  workspace: string;
  paths: string[];
  /** Why a store that is done has no files to give. */
  whyNoFiles?: Text;
  /** When its routine stopped, in milliseconds, and whether it then ran again from its start. */
  routineStop?: { at: number; ranAgain: boolean };
}

export interface Combination {
  /** Whose language the headings and notes are in. */
  reader: Reader;
  outcomeHeading: Text[];
  stores: StoreFiles[];
  /** Where the workbook is written. */
  path: string;
}

/** A store that is done, but whose tables are not all in the workbook. */
export interface Omission {
  store: string;
  reason: Text;
}

interface StoreReading {
  store: StoreFiles;
  tables: StoreTable[];
  notes: [path: string | null, text: Text][];
  omissions: Text[];
}

const TABLE_FILE = /\.(csv|tsv|txt|xls[xm]?|zip|gz)$/i;
const MAX_SHEETS = 1000;
const MAX_CHARACTERS = 32_000;

function fitting(cell: Cell): Cell {
  return typeof cell === 'string' && cell.length > MAX_CHARACTERS ? `${cell.slice(0, MAX_CHARACTERS)}…` : cell;
}

/** Reading takes a currency's sign off an amount, and stores differ in theirs, so it gets a column. */
function columnsOf({ columns }: StoreTable, reader: Reader): { name: string; cellIn(row: Cell[]): Cell }[] {
  return columns.flatMap(({ name, currencies }, x) => [
    { name, cellIn: (row: Cell[]) => fitting(row[x] ?? null) },
    ...(currencies.length
      ? [{ name: say.currencyOf({ name }).for(reader), cellIn: () => alternatives(currencies).for(reader) }]
      : []),
  ]);
}

async function readStore(store: StoreFiles, spill: SpillFile): Promise<StoreReading> {
  const reading: StoreReading = { store, tables: [], notes: [], omissions: [] };
  const omit = (path: string | null, text: Text): void => {
    reading.notes.push([path, text]);
    reading.omissions.push(path ? say.inFile({ path, text }) : text);
  };
  const leaveOut = (path: string, what: Message) => (error: unknown) => {
    if (!(error instanceof AppError)) throw error;
    omit(path, say.leftOutBecause({ what, cause: error.text }));
  };
  const readSheet = async (path: string, savedAt: number, stream: GridStream): Promise<void> => {
    const { consumer, facts } = await scanTable(stream, {}, () => {
      const rows = new SpilledList<Cell[]>(spill);
      return { rows, add: (batch) => batch.rows.forEach((row) => rows.push(row)) };
    });
    consumer.rows.flush();
    reading.tables.push({ path, savedAt, sheet: facts.sheet, columns: facts.columns, rows: consumer.rows });
    for (const warning of facts.warnings) reading.notes.push([path, warning]);
  };
  const readFile = async (path: string): Promise<void> => {
    const file = await openInside(store.workspace, path);
    try {
      const { mtimeMs } = await file.stat();
      for (const stream of await openStreams(await fileBytesOf(file), {})) {
        if (stream.hidden || stream.rows.length < 2) continue;
        await readSheet(path, mtimeMs, stream).catch(
          leaveOut(path, stream.name ? say.theSheet({ name: stream.name }) : say.theFile()),
        );
      }
    } finally {
      await file.close();
    }
  };
  if (store.whyNoFiles) omit(null, store.whyNoFiles);
  for (const path of store.paths.filter((each) => TABLE_FILE.test(each)))
    await readFile(path).catch(leaveOut(path, say.theFile()));
  reading.tables = withoutOlderCopies(reading.tables, store.routineStop, spill, (path, text, isDoubtful) =>
    isDoubtful ? omit(path, text) : void reading.notes.push([path, text]),
  );
  return reading;
}

/** Tables with the same columns, in whatever order, share a sheet. */
function stacksOf(readings: StoreReading[], reader: Reader): Sheet[] {
  const all = readings.flatMap(({ store, tables }) =>
    tables.map((table) => ({ store, table, columns: columnsOf(table, reader) })),
  );
  const stacks = groupBy(all, layoutKey);
  if (stacks.size > MAX_SHEETS) throw tooLarge(say.tooManyTables({ max: MAX_SHEETS }));
  return [...stacks.values()].flatMap((members, at) => {
    const names = columnNames(members[0]);
    function* rows(): Generator<Cell[]> {
      for (const { store, table, columns } of members) {
        const ordered = names.map((each) => columns.find(({ name }) => name === each)!);
        for (const row of table.rows) yield [store.name, table.path, ...ordered.map((column) => column.cellIn(row))];
      }
    }
    const { sheet, path } = members[0].table;
    const own = sheet || basename(path, extname(path));
    return sheetsOfAnyLength(
      /\p{L}/u.test(own) ? own : say.table({ at: at + 1 }).for(reader),
      [say.store().for(reader), say.file().for(reader), ...names],
      rows(),
      rowCountOf(members.map(({ table }) => table)),
    );
  });
}

function rowCountOf(tables: StoreTable[]): number {
  return tables.reduce((count, { rows }) => count + rows.length, 0);
}

/** One workbook of many stores' tables. Nothing is added up, and the first sheet says what each store's share lacks. */
export async function combine({ reader, outcomeHeading, stores, path }: Combination): Promise<Omission[]> {
  const spill = new SpillFile();
  const readings: StoreReading[] = [];
  for (const store of stores) readings.push(await readStore(store, spill));
  const summary = readings.map(({ store, tables, omissions }) => [
    store.name,
    omissions.length && !tables.length ? say.leftOut() : store.status,
    rowCountOf(tables),
    omissions.length ? lines(omissions) : null,
    ...store.outcome,
  ]);
  const notes = readings.flatMap(({ store, notes }) => notes.map((note) => [store.name, ...note]));
  const heading = [say.store(), say.status(), say.rowsHere(), say.leftOutHeading(), ...outcomeHeading];
  const sheetOf = (name: Message, rows: (Cell | Message)[][]): Sheet => ({
    name: name.for(reader),
    rows: (shownWithin(rows, reader) as Cell[][]).map((row) => row.map(fitting)),
  });
  const sheets = [
    sheetOf(say.summarySheet(), [heading, ...summary]),
    ...(notes.length ? [sheetOf(say.notesSheet(), [[say.store(), say.file(), say.note()], ...notes])] : []),
    ...stacksOf(readings, reader),
  ];
  await pipeline(workbookStream(sheets), createWriteStream(path, { flags: 'wx', mode: 0o600 }));
  return readings.flatMap(({ store, omissions }) => omissions.map((reason) => ({ store: store.name, reason })));
}
