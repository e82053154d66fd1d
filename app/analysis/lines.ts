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
  code: string,
  ids: string[],
): Promise<{ sha256: string; lines: Field[][] }> {
  const source = await Source.of(path, bytes, {});
  const marketplace = marketplaceOf(code);
  const needed = source.records.has('entity') ? marketplace.platform.ads?.bulk?.needs : undefined;
  for (const field of needed ?? []) source.records.require(say.checkingAgainstBulk(), field);
  const { columns, rows } = source.records.table;
  const wanted = new Set(ids);
  // With a fourth decimal, 1.234 is not taken for a thousand.
  const textOf = (cell: unknown): string =>
    typeof cell === 'number' && exact(cell).dp() === 3 ? `${cell}0` : String(cell);
  const lines = source
    .rowsOf(marketplace)
    .map((row) => rows[row] ?? [])
    .filter((cells) => cells.some((cell) => wanted.has(String(cell))))
    .map((cells) =>
      columns.flatMap(({ name }, x) => ((cells[x] ?? null) === null ? [] : { name, value: textOf(cells[x]) })),
    );
  return { sha256: hash('sha256', bytes), lines };
}
