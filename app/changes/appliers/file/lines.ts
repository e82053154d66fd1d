import type { Field } from '../../../contract/actions.ts';
import type { BulkLines, CellOf, Marketplace } from '../../../marketplaces/platform.ts';
import { groupBy } from '../../../platform/group-by.ts';
import { cellsFor, identifies, kindOf, wordsOf } from '../../sets/fields.ts';
import type { NewRow } from '../../sets/proposal.ts';
import type { Observation } from '../../sets/row-states.ts';
import { canonical } from '../../sets/values.ts';

type Sighting = Pick<Observation, 'value' | 'cells'>;

export function cellsIn(cells: Field[]): CellOf {
  return (column) => cells.find(({ name }) => wordsOf(name) === wordsOf(column))?.value ?? '';
}

function additionIn(row: NewRow, lines: Field[][], bulk: BulkLines | undefined): Sighting | undefined {
  const cells = lines.find((line) => bulk?.isAbout(row, cellsIn(line)));
  return cells && { cells, value: lines.some((line) => bulk?.isAddedBy(row, cellsIn(line))) ? row.after : null };
}

function sightingsIn(row: NewRow, cells: Field[], currency: string): Sighting[] {
  return cellsFor(row, cells).flatMap((cell) => {
    const value = canonical(row.field, cell.value, currency);
    return value === undefined ? [] : { cells, value };
  });
}

/** Gives a function that finds a row's value among an export's lines. Two different values for one row are none. */
export function finderIn(lines: Field[][], { currency, platform }: Marketplace): (row: NewRow) => Sighting | undefined {
  const entries = lines.flatMap((line) =>
    [...new Set(line.map(({ value }) => value))].map((value) => ({ value, line })),
  );
  const byValue = groupBy(entries, ({ value }) => value);
  const bulk = platform.ads?.bulk;
  return (row) => {
    const near = byValue.get(row.id)?.map(({ line }) => line) ?? [];
    if (kindOf(row.field) === 'addition') return additionIn(row, near, bulk);
    const isAbout = (line: Field[]): boolean =>
      bulk?.isAbout(row, cellsIn(line)) ?? line.some(({ name, value }) => identifies(row, name, value));
    const found = near.filter(isAbout).flatMap((line) => sightingsIn(row, line, currency));
    return new Set(found.map(({ value }) => value)).size === 1 ? found[0] : undefined;
  };
}
