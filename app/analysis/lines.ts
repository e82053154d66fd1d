import { hash } from 'node:crypto';
import type { Field } from '../contract/actions.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { exact } from '../marketplaces/money.ts';
import { say } from './messages.ts';
import { Source } from './source.ts';

/** The marketplace's rows that hold one of the ids, and the SHA-256 of the very bytes that they were read from. */
export async function linesWith(
  path: string,
  bytes: Buffer,
  marketplace: string,
  ids: string[],
): Promise<{ sha256: string; lines: Field[][] }> {
  const source = await Source.of(path, bytes, {});
  // A campaign's update must repeat its portfolio, and a line does not tell a blank cell from a missing column.
  if (source.records.has('entity')) source.records.require(say.checkingAgainstBulk(), 'portfolioId');
  const { columns, rows } = source.records.table;
  const wanted = new Set(ids);
  // With a fourth decimal, 1.234 is not taken for a thousand.
  const textOf = (cell: unknown): string =>
    typeof cell === 'number' && exact(cell).dp() === 3 ? `${cell}0` : String(cell);
  const lines = source
    .rowsOf(marketplaceOf(marketplace))
    .map((row) => rows[row] ?? [])
    .filter((cells) => cells.some((cell) => wanted.has(String(cell))))
    .map((cells) =>
      columns.flatMap(({ name }, x) => ((cells[x] ?? null) === null ? [] : { name, value: textOf(cells[x]) })),
    );
  return { sha256: hash('sha256', bytes), lines };
}
