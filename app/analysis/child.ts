import type { FileHandle } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import type { HeldTablePreview, Cell, ReadOptions } from '../contract/tables.ts';
import { openInside, saveInside } from '../platform/workspace.ts';
import type { EncodingChoice } from '../tables/decode.ts';
import { extentOf, textOf } from '../tables/grid.ts';
import { bytesOf } from '../tables/bytes.ts';
import { openGrids, readTable } from '../marketplaces/files.ts';
import { chooseSheet, type Row } from '../tables/read.ts';
import type { Combination, Omission } from './combine.ts';
import { type Context, everyFewSeconds } from './context.ts';
import { ReadTable } from './inputs.ts';
import { say } from './messages.ts';
import { parseInput, type SellerOperation, sellerOperations } from './operations.ts';
import { serve } from './reader-child.ts';
import { tuneMemoryForRows } from './v8-flags.ts';

const PREVIEW_ROWS = 200;
const PREVIEW_CELLS = 20_000;
const PREVIEW_CHARACTERS = 1000;

/** What seller_files.py sends. Relative paths start from the script's folder. */
const Call = z.object({ cwd: z.string().default('.'), arguments: z.unknown() });

interface InWorkspace {
  workspace: string;
  path: string;
}

interface CellsJob {
  /** The file, in base64. */
  content: string;
  options: ReadOptions;
  maxCells: number;
}

interface Cells {
  /** The sheets that are not empty. A hidden one comes without its rows, unless it was asked for. */
  sheets: { name: string; rows: [number, string[]][] }[];
  encodings: EncodingChoice[];
}

interface CallJob extends Pick<Context, 'thresholds' | 'accounts' | 'bidChanges' | 'chromeSetting'> {
  name: string;
  input: unknown;
  workspace: string;
}

function contextOf(workspace: string, cwd = '.'): Context {
  const open = (path: string): Promise<FileHandle> => openInside(workspace, resolve(workspace, cwd, path));
  return {
    read: async (path) => bytesOf(await open(path)),
    open,
    progress: everyFewSeconds(10, (progress) => process.send?.({ progress })),
    save: (name, content) => saveInside(workspace, 'reports', name, Readable.from(content)),
    thresholds: {},
    chromeSetting: '',
  };
}

function shortened(row: Row): Row {
  const short = (cell: Cell): Cell =>
    typeof cell === 'string' && cell.length > PREVIEW_CHARACTERS ? `${cell.slice(0, PREVIEW_CHARACTERS)}…` : cell;
  return Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, short(cell)]));
}

/** All the rows go to a hidden file, which the script reads and removes: they never pass through the server's own thread. */
async function spillTable(input: unknown, context: Context, workspace: string): Promise<{ file: string }> {
  const { file, ...options } = parseInput(ReadTable, input);
  const { rows, ...rest } = await readTable(await context.read(file), options, (share) =>
    context.progress?.(file, share),
  );
  function* lines(): Generator<string> {
    yield `${JSON.stringify(rest)}\n`;
    for (let at = 0; at < rows.length; at += 1000) yield `${JSON.stringify(rows.slice(at, at + 1000))}\n`;
  }
  return { file: await saveInside(workspace, '.tables', 'rows.jsonl', Readable.from(lines())) };
}

/** What the server asks of a process of its own, because a large file takes seconds and gigabytes. */
const jobs = {
  async call({ name, input, workspace, ...settings }: CallJob): Promise<object> {
    const call = parseInput(Call, input);
    const context = { ...contextOf(workspace, call.cwd), ...settings };
    if (name === 'readTable') return spillTable(call.arguments, context, workspace);
    const operation = (sellerOperations as Record<string, SellerOperation>)[name];
    if (!operation) throw new AppError('not_found', say.noOperation({ name }));
    // An agent may run one analysis many times, and the operator would get a report of each.
    const isAnalysis = 'formats' in operation.input.shape && 'file' in operation.input.shape;
    return operation.run(isAnalysis ? { formats: [], ...Object(call.arguments) } : call.arguments, context);
  },

  async lines({ workspace, path, marketplace, ids }: InWorkspace & { marketplace: string; ids: string[] }) {
    return (await import('./lines.ts')).linesWith(path, await contextOf(workspace).read(path), marketplace, ids);
  },

  async preview({ workspace, path, options }: InWorkspace & { options: ReadOptions }): Promise<HeldTablePreview> {
    const { columns, rows, sheet, sheets, warnings } = await readTable(await contextOf(workspace).read(path), options);
    const shown = rows.slice(0, Math.min(PREVIEW_ROWS, PREVIEW_CELLS / columns.length)).map(shortened);
    return { columns, rows: shown, rowCount: rows.length, sheet, sheets, warnings };
  },

  /** The filled rows of a short list, as text and with their numbers: nothing is taken for a figure or a total. */
  async cells({ content, options, maxCells }: CellsJob): Promise<Cells> {
    const grids = await openGrids(Buffer.from(content, 'base64'), options);
    const chosen = options.sheet ? [{ ...chooseSheet(grids, options.sheet), hidden: false }] : grids;
    const count = chosen
      .flatMap(({ rows, hidden }) => (hidden ? [] : rows))
      .reduce((sum, row) => sum + extentOf(row), 0);
    if (count > maxCells) throw new AppError('too_large', say.tooManyCells({ maxCells }));
    const sheets = chosen.flatMap(({ name, rows, hidden }) => {
      const filled = [...rows.entries()].filter(([, row]) => extentOf(row));
      const texts = (hidden ? [] : filled).map(([at, row]): [number, string[]] => [
        at + 1,
        Array.from(row.slice(0, extentOf(row)), textOf),
      ]);
      return filled.length ? { name, rows: texts } : [];
    });
    const unsure = chosen.find(({ encodingChoices }) => encodingChoices.length > 1);
    return { sheets, encodings: unsure?.encodingChoices ?? [] };
  },

  async combine(combination: Combination): Promise<Omission[]> {
    return (await import('./combine.ts')).combine(combination);
  },

  /** For done-checks. `ids` lists every campaign, product or order in the file, whichever `covers` names. */
  async describe({ workspace, path, covers = 'campaign' }: InWorkspace & { covers?: string }) {
    const [{ Source }, { factsOf, idsIn }] = await Promise.all([import('./source.ts'), import('./describe.ts')]);
    const source = await Source.open(contextOf(workspace), path, {});
    return { ...factsOf(source), ids: idsIn(source, covers) };
  },
};
export type Jobs = typeof jobs;

tuneMemoryForRows();
serve(jobs);
