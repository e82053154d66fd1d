import type { Cell } from '../contract/tables.ts';
import { sentences, type Text } from '../contract/text.ts';
import { groupBy } from '../platform/group-by.ts';
import { SpilledList, type SpillFile } from '../platform/spill.ts';
import { type Column, columnNames } from '../tables/columns.ts';
import { Fingerprint } from './fingerprints.ts';
import { say } from './messages.ts';
import { FieldColumns } from './records.ts';

/** A table in one of the files that a store's task left. */
export interface StoreTable {
  path: string;
  /** In milliseconds. */
  savedAt: number;
  sheet: string;
  columns: Column[];
  rows: SpilledList<Cell[]>;
}

/** The same for tables that have the same columns, in whatever order. */
export function layoutKey(table: { columns: { name: string }[] }): string {
  return JSON.stringify(columnNames(table).sort());
}

/** What a row is known by in another file: its order and day, or, with no order, all its cells. */
function rowKeys({ columns }: StoreTable): { hasOrders: boolean; keyOf: (row: Cell[]) => number } {
  const names = columns.map(({ name }) => name);
  const { positions } = new FieldColumns(names);
  const [order, ...others] = (['order', 'item', 'date', 'type'] as const).flatMap(
    (field) => positions.get(field)?.[0] ?? [],
  );
  const hasOrders = Boolean(positions.get('order')?.length || positions.get('item')?.length);
  const all = names.toSorted().map((name) => names.indexOf(name));
  const fingerprint = new Fingerprint();
  const keyOf = (row: Cell[]): number => {
    fingerprint.reset();
    for (const x of hasOrders && row[order!] !== null ? [order!, ...others] : all)
      fingerprint.add(String(row[x] ?? ''));
    return fingerprint.toNumber();
  };
  return { hasOrders, keyOf };
}

/**
 * A task may download the same report twice: after its routine was repaired or taken over, or just to be sure. Of the
 * tables that have the same columns the newest counts, and an older one only for what it adds.
 */
export function withoutOlderCopies(
  tables: StoreTable[],
  routineStop: { at: number; ranAgain: boolean } | undefined,
  spill: SpillFile,
  tell: (path: string, text: Text, isDoubtful: boolean) => void,
): StoreTable[] {
  const kept = new Map<StoreTable, StoreTable>();
  for (const alike of groupBy(tables, layoutKey).values()) {
    const files = [
      ...groupBy(
        alike.toReversed().sort((a, b) => b.savedAt - a.savedAt),
        ({ path }) => path,
      ).values(),
    ];
    const [newest] = files[0]!;
    const newer = new Set<number>();
    for (const [at, file] of files.entries()) {
      for (const table of file) {
        const rest = at ? whatItAdds(table, newest, newer) : table;
        if (rest) kept.set(table, rest);
      }
      for (const table of at < files.length - 1 ? file.filter((each) => kept.has(each)) : []) {
        const { keyOf } = rowKeys(table);
        for (const row of table.rows) newer.add(keyOf(row));
      }
    }
  }
  return tables.flatMap((table) => kept.get(table) ?? []);

  function whatItAdds(table: StoreTable, newest: StoreTable, newer: Set<number>): StoreTable | undefined {
    const { hasOrders, keyOf } = rowKeys(table);
    const rows = new SpilledList<Cell[]>(spill);
    for (const row of table.rows) if (!newer.has(keyOf(row))) rows.push(row);
    rows.flush();
    const repeats = table.rows.length - rows.length;
    const overlaps = hasOrders ? repeats > 0 : repeats * 2 >= table.rows.length;
    const what = table.sheet ? say.theSheet({ name: table.sheet }) : say.theFile();
    if (routineStop && table.savedAt <= routineStop.at && newest.savedAt > routineStop.at) {
      const isDoubtful = !overlaps && !routineStop.ranAgain;
      const advice = isDoubtful ? say.rowsDiffer() : '';
      const text = say.beforeStop({ what, path: newest.path });
      tell(table.path, sentences([text, advice]), isDoubtful);
      return undefined;
    }
    if (!overlaps) return table;
    if (hasOrders && rows.length) {
      tell(table.path, say.sameOrders({ repeats }), false);
      return { ...table, rows };
    }
    const isDoubtful = rows.length > 0;
    const difference = isDoubtful ? say.butFor({ count: rows.length }) : '';
    tell(table.path, say.sameRows({ what, difference }), isDoubtful);
    return undefined;
  }
}
