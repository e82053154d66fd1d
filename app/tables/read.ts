import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import { filledOf, type Grid, listed, quoted } from './grid.ts';
import { isValue, keyOf } from './headers.ts';
import { say } from './messages.ts';
import { type Table, tableOf, type TableOptions } from './table.ts';

export type Row = Record<string, Cell>;

/** What `shopmux table`, `read_table()` and the console's preview all show. */
export interface Reading extends Pick<Table, 'sheet' | 'notes' | 'tables' | 'warnings'> {
  columns: string[];
  rows: Row[];
  totals: Row[];
  sheets: string[];
}

export function findSheet<G extends Grid>(grids: G[], name: string): G | undefined {
  return (
    grids.find((grid) => grid.name === name) ??
    grids.find((grid) => keyOf(grid.name.replace(/.*\//, '')) === keyOf(name))
  );
}

const BYTES_PER_CELL = 40;

function weightOf({ rows, hidden, size = 0 }: Grid): number {
  const cells = Math.max(
    size / BYTES_PER_CELL,
    rows.reduce((sum, row) => sum + filledOf(row).length, 0),
  );
  const hasFigures = rows.slice(0, 100).some((row) => row.some(isValue));
  return hidden ? -1 : cells * (hasFigures ? 10 : 1);
}

export function chooseSheet<G extends Grid>(grids: G[], name?: string): G {
  const main = (): G | undefined => (grids.length === 1 ? grids[0] : grids.find(({ isMain }) => isMain));
  const largest = (): G | undefined =>
    grids.map((grid) => ({ grid, weight: weightOf(grid) })).sort((a, b) => b.weight - a.weight)[0]?.grid;
  const grid = name ? findSheet(grids, name) : (main() ?? largest());
  if (grid) return grid;
  const names = grids.flatMap((each) => (each.name ? [quoted(each.name)] : []));
  throw new AppError(
    'invalid',
    say.noSheet({
      name: quoted(name),
      value: names.length ? say.sheetsAre({ names: listed(names, 30) }) : say.textHasNoSheets(),
    }),
  );
}

/** Of those that have rows too, quoted. */
export function otherSheetNames(grids: Grid[], main: string): string[] {
  return grids.flatMap(({ name, hidden, rows }) => (name !== main && !hidden && rows.length > 1 ? quoted(name) : []));
}

export function recordsOf(names: string[], rows: Cell[][]): Row[] {
  const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
  return rows.map((cells) => {
    const record = { ...blank };
    for (const [x, name] of names.entries()) record[name] = cells[x] ?? null;
    return record;
  });
}

/** The one table that a file is about, with a warning if other sheets have rows too. */
export function readingOf(grids: Grid[], options: TableOptions): Reading {
  const { sheet, columns, rows, totals, notes, tables, warnings } = tableOf(chooseSheet(grids, options.sheet), options);
  const others = options.sheet ? [] : otherSheetNames(grids, sheet);
  if (others.length) warnings.unshift(say.otherSheets({ name: quoted(sheet), others: listed(others, 12) }));
  const names = columns.map(({ name }) => name);
  const sheets = grids.map(({ name }) => name).filter(Boolean);
  return {
    columns: names,
    rows: recordsOf(names, rows),
    totals: recordsOf(names, totals),
    sheet,
    sheets,
    tables,
    notes,
    warnings,
  };
}
