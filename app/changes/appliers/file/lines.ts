import type { Field } from '../../../contract/actions.ts';
import type { BulkLines, CellOf, Marketplace } from '../../../marketplaces/platform.ts';
import { groupBy } from '../../../platform/group-by.ts';
import { cellsFor, identifies, kindOf, wordsOf } from '../../sets/fields.ts';
import type { NewRow } from '../../sets/proposal.ts';
import { canonical } from '../../sets/values.ts';

/** A row of an export. */
export interface Line {
  cells: Field[];
}

export interface Sighting {
  line: Line;
  /** Null where what the row adds is not there. */
  value: string | null;
}

export function cellsIn(cells: Field[]): CellOf {
  return (column) => cells.find(({ name }) => wordsOf(name) === wordsOf(column))?.value ?? '';
}

function additionIn(row: NewRow, lines: Line[], bulk: BulkLines | undefined): Sighting | undefined {
  const line = lines.find(({ cells }) => bulk?.isAbout(row, cellsIn(cells)));
  return line && { line, value: lines.some(({ cells }) => bulk?.isAddedBy(row, cellsIn(cells))) ? row.after : null };
}

function sightingsIn(row: NewRow, line: Line, currency: string): Sighting[] {
  return cellsFor(row, line.cells).flatMap((cell) => {
    const value = canonical(row.field, cell.value, currency);
    return value === undefined ? [] : { line, value };
  });
}

/** Gives a function that finds a row's value among the lines. Two different values for one row are none. */
export function finderIn(lines: Line[], { currency, platform }: Marketplace): (row: NewRow) => Sighting | undefined {
  const entries = lines.flatMap((line) =>
    [...new Set(line.cells.map(({ value }) => value))].map((value) => ({ value, line })),
  );
  const byValue = groupBy(entries, ({ value }) => value);
  const bulk = platform.ads?.bulk;
  return (row) => {
    const near = byValue.get(row.id)?.map(({ line }) => line) ?? [];
    if (kindOf(row.field) === 'addition') return additionIn(row, near, bulk);
    const isAbout = ({ cells }: Line): boolean =>
      bulk?.isAbout(row, cellsIn(cells)) ?? cells.some(({ name, value }) => identifies(row, name, value));
    const found = near.filter(isAbout).flatMap((line) => sightingsIn(row, line, currency));
    if (new Set(found.map(({ value }) => value)).size !== 1) return undefined;
    return found[0];
  };
}
