import { AppError } from '../contract/errors.ts';
import type { Cell, ReadOptions } from '../contract/tables.ts';
import { type Column, type Misfit, typeColumns } from './columns.ts';
import { extentOf, filledOf, type Grid, listed, quoted, type Raw, textOf } from './grid.ts';
import { isHeaderLike, isValue, roleOf } from './headers.ts';
import { type Block, type Layout, layoutOf } from './layout.ts';
import { findTotals, looksLikeTotal } from './totals.ts';

export interface TableOptions extends ReadOptions {
  keepTotals?: boolean;
}

export interface Table {
  sheet: string;
  columns: Column[];
  rows: Cell[][];
  /** Where each row is in the file, as a spreadsheet counts. */
  rowNumbers: number[];
  totals: Cell[][];
  /** The text of the rows that belong to no table. */
  notes: string[];
  /** Every table of the sheet, this one included. */
  tables: { table: number; headerRow: number; rowCount: number }[];
  warnings: string[];
}

const DAMAGED_ID = /^\d([.,]\d+)?E\+?\d\d$|^\d{15}0{3,}$/i;

function lineOf(row: Raw[] = []): string {
  return filledOf(row).map(textOf).join(' ');
}

function sizeOf({ rows }: Grid, { header, body }: Block): number {
  return body.length * filledOf(rows[header] ?? rows[body[0] ?? 0] ?? []).length;
}

function chooseBlock(grid: Grid, blocks: Block[], wanted?: number): Block {
  const largest = blocks.reduce<Block | undefined>(
    (most, each) => (most && sizeOf(grid, most) >= sizeOf(grid, each) ? most : each),
    undefined,
  );
  const block = wanted ? blocks[wanted - 1] : largest;
  if (block) return block;
  throw new AppError(
    'invalid',
    blocks.length
      ? `There is no table ${wanted}: --table goes up to ${blocks.length} here.`
      : 'The file holds no rows.',
  );
}

/** A row that is longer than its header has slid sideways, and one that is shorter may have been cut off. */
function checkRows({ rows }: Grid, { header, body }: Block, headerGiven: boolean): string[] {
  const names = rows[header];
  if (!names) return [];
  const figures = names.filter(isValue).length;
  if (!headerGiven && !isHeaderLike(names) && figures * 4 >= filledOf(names).length && figures) {
    throw new AppError(
      'invalid',
      `Row ${header + 1} (${quoted(lineOf(names))}) should name the columns, but looks like data. Settle it with --header-row ${header + 1} or another row, or with --header-row 0 if there are no names.`,
    );
  }
  const long = body.find((at) => extentOf(rows[at] ?? []) > names.length);
  if (long !== undefined) {
    throw new AppError(
      'invalid',
      `Row ${long + 1} has ${extentOf(rows[long] ?? [])} cells, but the header in row ${header + 1} has ${names.length}: ${quoted(lineOf(rows[long]))}. Quote the cell that holds the separator, or settle the layout with --delimiter or --header-row.`,
    );
  }
  const usual = rows[body[0] ?? header]?.length;
  const uneven = body.filter((at) => {
    const length = rows[at]?.length ?? 0;
    return length < extentOf(names) || (length > names.length && length !== usual);
  });
  if (!uneven.length) return [];
  return [
    `Row ${listed(uneven.map((at) => at + 1))}: not as many cells as the header has. Check that nothing was cut off or shifted.`,
  ];
}

/** The columns that have a name or a cell, each under a name of its own. */
function namesOf({ rows }: Grid, { header, body }: Block): Map<number, string> {
  const width = body.reduce((most, at) => Math.max(most, rows[at]?.length ?? 0), rows[header]?.length ?? 0);
  const names = new Map<number, string>();
  const taken = new Set<string>();
  for (let x = 0; x < width; x++) {
    const written = textOf(rows[header]?.[x] ?? null)
      .replace(/^="(.*)"$/, '$1')
      .replace(/\s+/g, (space) => (space.includes('\n') ? ' ' : space));
    if (!written && body.every((at) => (rows[at]?.[x] ?? null) === null)) continue;
    const base = written || `Column ${x + 1}`;
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${base} (${copy})`;
    taken.add(name);
    names.set(x, name);
  }
  return names;
}

function layoutWarnings({ rows }: Grid, { blocks, notes }: Layout, block: Block, chosen: boolean): string[] {
  const described = (at: number): string => `row ${at + 1} ${quoted(lineOf(rows[at]))}`;
  const others = blocks.flatMap((each, at) =>
    each === block ? [] : [`--table ${at + 1} (${each.body.length} rows under ${described(each.header)})`],
  );
  const first = blocks[0]?.header ?? 0;
  const skipped = notes.filter((at) => at > first && !blocks.some(({ header }) => header === at + 1));
  return [
    ...(others.length && !chosen
      ? [`This is the largest of ${blocks.length} tables. The others: ${listed(others)}.`]
      : []),
    ...(skipped.length
      ? [
          `Read as notes, not data: ${listed(skipped.map(described))}. --header-row ${block.header + 1} reads all below the header as data.`,
        ]
      : []),
  ];
}

function columnWarnings(columns: Column[], rows: Cell[][], rowNumbers: number[], misfits: Misfit[]): string[] {
  return columns.flatMap(({ name, kind, currencies }, x) => {
    const cell = (at: number): string => `${quoted(rows[at]?.[x])} in row ${rowNumbers[at]}`;
    const strays = misfits.filter((misfit) => misfit.x === x).map(({ at }) => cell(at));
    const damaged =
      kind === 'text' && roleOf(name) !== 'text' ? rows.findIndex((row) => DAMAGED_ID.test(String(row[x]))) : -1;
    return [
      strays.length > 0 && `holds ${kind}s, but these stay text: ${listed(strays)}.`,
      currencies.length > 1 && `mixes currencies (${listed(currencies)}). Do not add it up.`,
      damaged >= 0 &&
        `has ids whose digits a spreadsheet rounded away, such as ${cell(damaged)}. Use the original download.`,
    ].flatMap((problem) => (problem ? [`Column ${quoted(name)} ${problem}`] : []));
  });
}

/** The grid's largest table, or the one asked for, typed and with its total rows set apart. */
export function tableOf(grid: Grid, options: TableOptions): Table {
  const layout = layoutOf(grid.rows, options.headerRow);
  const block = chooseBlock(grid, layout.blocks, options.table);
  const uneven = checkRows(grid, block, options.headerRow !== undefined);
  const names = namesOf(grid, block);
  const positions = [...names.keys()];
  const raw = block.body.map((at) => positions.map((x) => grid.rows[at]?.[x] ?? null));
  const rowNumbers = block.body.map((at) => at + 1);
  const { columns, misfits, mixedMarks } = typeColumns([...names.values()], raw, rowNumbers, options);
  const rows = raw as Cell[][];
  const totals = options.keepTotals ? new Set<number>() : findTotals(columns, rows);
  const isData = (_: unknown, at: number): boolean => !totals.has(at);
  const doubtful = [...new Set([0, rows.length - 1])].filter(
    (at) => !options.keepTotals && !totals.has(at) && looksLikeTotal(rows[at] ?? []),
  );
  return {
    sheet: grid.name,
    columns,
    rows: rows.filter(isData),
    rowNumbers: rowNumbers.filter(isData),
    totals: rows.filter((_, at) => totals.has(at)),
    notes: layout.notes.map((at) => lineOf(grid.rows[at])),
    tables: layout.blocks.map(({ header, body }, at) => ({
      table: at + 1,
      headerRow: header + 1,
      rowCount: body.length,
    })),
    warnings: [
      ...grid.warnings,
      ...layoutWarnings(grid, layout, block, options.table !== undefined),
      ...uneven,
      ...(totals.size
        ? [
            `Row ${listed([...totals].map((at) => rowNumbers[at] ?? 0))}: a total, set apart from the rows. --keep-totals leaves it in.`,
          ]
        : []),
      ...doubtful.map(
        (at) => `Row ${rowNumbers[at]} is labelled as a total but does not look like one, so it stays a row.`,
      ),
      ...mixedMarks.map(
        (name) => `Column ${quoted(name)} has both decimal points and decimal commas; each cell was read by its own.`,
      ),
      ...columnWarnings(
        columns,
        rows,
        rowNumbers,
        misfits.filter(({ at }) => !totals.has(at)),
      ),
    ],
  };
}
