import type { Field } from '../../contract/actions.ts';
import { groupBy } from '../../platform/group-by.ts';
import { keyOf } from '../../tables/headers.ts';
import { identifies, kindOf, namesField, type Target, wordsOf } from './fields.ts';
import type { NewRow } from '../sets/proposal.ts';
import { canonical } from './values.ts';

export interface Shown extends Field {
  control?: { path: string; kind: 'text' | 'tick' | 'choice'; options: string[] };
}

/** A row of a page or of an export, or a card or form about one thing. */
export interface Line {
  cells: Shown[];
  /** Ids outside the cells, as in attributes. */
  marks?: Field[];
  buttons?: { name: string; path: string }[];
}

export interface Sighting {
  line: Line;
  cell?: Shown;
  /** Null where what the row adds is not there. */
  value: string | null;
}

/** How a bulk sheet names each entity, and the column of its id. */
export const IN_BULK: ReadonlyMap<string, { name: string; id: string; bid: string }> = new Map([
  ['campaign', { name: 'Campaign', id: 'Campaign ID', bid: 'Bid' }],
  ['ad_group', { name: 'Ad Group', id: 'Ad Group ID', bid: 'Ad Group Default Bid' }],
  ['keyword', { name: 'Keyword', id: 'Keyword ID', bid: 'Bid' }],
  ['target', { name: 'Product Targeting', id: 'Product Targeting ID', bid: 'Bid' }],
  ['product_ad', { name: 'Product Ad', id: 'Ad ID', bid: 'Bid' }],
]);

export function cellOf(cells: Field[], name: string): string {
  return cells.find((cell) => wordsOf(cell.name) === wordsOf(name))?.value ?? '';
}

export function negativeEntityOf({ entity }: NewRow): string {
  return entity === 'campaign' ? 'Campaign Negative Keyword' : 'Negative Keyword';
}

/** In a bulk export a campaign's id is on every line below it too. */
function isAbout(row: NewRow, { cells, marks = [] }: Line): boolean {
  const [bulk, entity] = [IN_BULK.get(row.entity), cellOf(cells, 'Entity')];
  if (bulk && entity) return keyOf(entity) === keyOf(bulk.name) && cellOf(cells, bulk.id) === row.id;
  return [...cells, ...marks].some(({ name, value }) => identifies(row, name, value));
}

function additionIn(row: NewRow, lines: Line[]): Sighting | undefined {
  const line = lines.find((each) => cellOf(each.cells, 'Entity') && isAbout(row, each));
  const isThere = lines.some(
    ({ cells }) =>
      keyOf(cellOf(cells, 'Entity')) === keyOf(negativeEntityOf(row)) &&
      wordsOf(cellOf(cells, 'Match Type')) === wordsOf(row.field) &&
      cellOf(cells, 'Keyword Text').toLowerCase() === row.after.toLowerCase() &&
      cellOf(cells, 'State') !== 'archived',
  );
  return line && { line, value: isThere ? row.after : null };
}

/** The best named come first: `State` before `Campaign State`, and a keyword's bid before its ad group's. */
export function cellsFor(target: Target, cells: Shown[]): Shown[] {
  const tests = [
    (name: string) => target.column !== null && keyOf(name) === keyOf(target.column),
    (name: string) => wordsOf(name) === wordsOf(target.field),
    // In a table CPC is what a click has cost.
    (name: string) => namesField(target, name) && wordsOf(name) !== 'cpc',
  ];
  return tests.map((test) => cells.filter(({ name }) => test(name))).find((found) => found.length) ?? [];
}

function sightingsIn(row: NewRow, line: Line, currency: string): Sighting[] {
  return cellsFor(row, line.cells).flatMap((cell) => {
    const value = canonical(row.field, cell.value, currency);
    return value === undefined ? [] : { line, cell, value };
  });
}

/** Gives a function that finds a row's value among the lines. Two different values for one row are none. */
export function finderIn(lines: Line[], currency: string): (row: NewRow) => Sighting | undefined {
  const entries = lines.flatMap((line) =>
    [...new Set([...line.cells, ...(line.marks ?? [])].map(({ value }) => value))].map((value) => ({ value, line })),
  );
  const byValue = groupBy(entries, ({ value }) => value);
  return (row) => {
    const near = byValue.get(row.id)?.map(({ line }) => line) ?? [];
    if (kindOf(row.field) === 'addition') return additionIn(row, near);
    const found = near.filter((line) => isAbout(row, line)).flatMap((line) => sightingsIn(row, line, currency));
    if (new Set(found.map(({ value }) => value)).size !== 1) return undefined;
    return found.find(({ cell }) => cell?.control) ?? found[0];
  };
}
