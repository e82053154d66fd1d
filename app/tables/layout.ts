import { AppError } from '../contract/errors.ts';
import { extentOf, filledOf, type Raw, textOf } from './grid.ts';
import { isHeaderLike, isPlaceholder, isUnitsRow, isValue, roleOf } from './headers.ts';

/** One table of a grid, as row indexes. */
export interface Block {
  /** -1 where the table has none. */
  header: number;
  body: number[];
}

export interface Layout {
  blocks: Block[];
  /** Every row with content that belongs to no table: titles, notes, footers and repeated headers. */
  notes: number[];
}

const LOOK_BACK = 5;

function distinctIn(row: Raw[]): number {
  return new Set(filledOf(row)).size;
}

/** How many cells are names such as `Units` and `Sales`. */
function figureNamesIn(row: Raw[]): number {
  return row.filter((cell) => ['count', 'amount'].includes(roleOf(textOf(cell).replace(/[()]/g, ' ')))).length;
}

class Splitter {
  readonly blocks: Block[] = [];
  private readonly extents: number[];
  /** Rows of one cell, or a title and a remark, which are data or titles depending on what follows. */
  private lone: number[] = [];

  constructor(private readonly rows: Raw[][]) {
    this.extents = rows.map(extentOf);
  }

  split(): Block[] {
    for (const [at, row] of this.rows.entries()) {
      if (!this.extent(at)) continue;
      const block = this.blocks.at(-1);
      if (block?.header === at - 1 && isUnitsRow(row) && this.row(at + 1).some((cell, x) => row[x] && isValue(cell)))
        continue;
      if (row.findIndex((cell) => cell !== null) === this.extent(at) - 1 || this.isTitle(block, at)) this.lone.push(at);
      else if (block && this.repeatsHeader(block, at) && !this.lone.length) continue;
      else if (!block || this.startsTable(block, at)) {
        this.endBlock(at);
        this.blocks.push({ header: at, body: [] });
      } else {
        for (const each of this.lone) block.body.push(each);
        block.body.push(at);
        if (this.lone.length) this.lone = [];
      }
    }
    this.endBlock(Infinity);
    return this.blocks.filter((block, at) => !this.isNotes(block, at));
  }

  private row(at: number): Raw[] {
    return this.rows[at] ?? [];
  }

  private extent(at: number): number {
    return this.extents[at] ?? 0;
  }

  private repeatsHeader({ header }: Block, at: number): boolean {
    const names = this.row(header);
    return this.extent(at) === this.extent(header) && this.row(at).every((cell, x) => cell === (names[x] ?? null));
  }

  /** In how many columns the row has words where the rows just above have figures. */
  private conflicts({ body }: Block, at: number): number {
    const above = body.slice(-LOOK_BACK).map((each) => this.row(each));
    const isWord = (cell: Raw): boolean => cell !== null && !isValue(cell) && !isPlaceholder(cell);
    return this.row(at).filter((cell, x) => isWord(cell) && above.some((row) => isValue(row[x]))).length;
  }

  /** A title with a remark typed beside it: two cells over a fuller header, which do not go on with the figures above. */
  private isTitle(block: Block | undefined, at: number): boolean {
    const [row, next] = [this.row(at), this.row(at + 1)];
    if (!block || filledOf(row).length !== 2 || filledOf(next).length < 3 || !isHeaderLike(next)) return false;
    if (!this.hasFigures(block) || !this.conflicts(block, at + 1)) return false;
    return this.conflicts(block, at) > 0 || !row.some(isValue);
  }

  private hasFigures({ body }: Block): boolean {
    return body.slice(-LOOK_BACK).some((each) => this.row(each).some(isValue));
  }

  private startsTable(block: Block, at: number): boolean {
    const [row, header] = [this.row(at), this.row(block.header)];
    const [extent, headerExtent] = [this.extent(at), this.extent(block.header)];
    const afterGap = !this.extent((this.lone[0] ?? at) - 1) || !this.extent(at - 1);
    const apart = afterGap || this.lone.length > 0;
    if (!apart && !isHeaderLike(row)) return false;
    let next = at + 1;
    while (next < this.rows.length && !this.extent(next)) next++;
    const widens = extent > headerExtent && this.extent(next) > headerExtent;
    if (!isHeaderLike(row)) return widens && apart && this.isPreamble(block);
    if (this.repeatsHeader(block, at) || (extent > headerExtent && (apart || !block.body.length))) return true;
    if (widens && (this.isPreamble(block) || this.row(next).some(isValue))) return true;

    // From here on the row could also be data, so it must be well filled and stand out from its neighbours.
    if (distinctIn(row) * 2 <= extent) return false;
    const headsFigures = this.row(next).some(
      (cell, x) => isValue(cell) && (row[x] ?? null) !== null && !isValue(row[x]),
    );

    if (headsFigures && distinctIn(row) === extent && this.conflicts(block, at) >= 2 && figureNamesIn(row) > 0)
      return true;
    if (apart) {
      if (!this.hasFigures(block)) return headsFigures || (afterGap && this.lone.length > 0);
      return this.conflicts(block, at) >= (afterGap || extent !== headerExtent ? 1 : 2);
    }
    if (!headsFigures || !isHeaderLike(header)) return headsFigures && this.isPreamble(block);
    if (block.body.length)
      return (
        extent < headerExtent &&
        this.extent(next) === extent &&
        this.conflicts(block, at) > 0 &&
        filledOf(row).length === extent
      );
    // What came first may have been a row of group names, or a note with commas in it.
    if (figureNamesIn(row) > Math.max(1, figureNamesIn(header))) return true;
    return distinctIn(row) > distinctIn(header) || (row.length < header.length && row.length === this.row(next).length);
  }

  /** Lone cells that directly follow a table are its rows, unless they read as a note or title the next table. */
  private endBlock(nextHeader: number): void {
    const block = this.blocks.at(-1);
    for (const at of this.lone) {
      const text = textOf(this.row(at)[this.extent(at) - 1] ?? null);
      const isNote = /^[`*#※注]|[.:。：]$/.test(text) || text.split(' ', 4).length > 3 || at + 1 === nextHeader;
      if (block && at - 1 === (block.body.at(-1) ?? block.header) && !isNote && !this.conflicts(block, at))
        block.body.push(at);
    }
    this.lone = [];
  }

  /** Pairs of a label and a value, such as `Period,January`. */
  private isPreamble({ header, body }: Block): boolean {
    if (!body.length) return true;
    if (body.length > 30 || filledOf(this.row(header)).length > 2) return false;
    return !isHeaderLike(this.row(header)) || !body.every((at) => this.row(at).some(isValue));
  }

  private isNotes(block: Block, at: number): boolean {
    const [before, after] = [this.blocks[at - 1], this.blocks[at + 1]];
    if (after) return this.isPreamble(block);
    return !block.body.length && before !== undefined && !this.isPreamble(before);
  }
}

/** Finds the tables among a grid's notes and titles. `headerRow` settles it: all that lies below is one table. */
export function layoutOf(rows: Raw[][], headerRow?: number): Layout {
  const filled = [...rows.keys()].filter((at) => extentOf(rows[at] ?? []) > 0);
  const below = (header: number): Block => ({ header, body: filled.filter((at) => at > header) });
  if (headerRow && !filled.includes(headerRow - 1)) {
    throw new AppError('invalid', `Row ${headerRow} is empty, so --header-row cannot name it.`);
  }
  const blocks = headerRow === undefined ? new Splitter(rows).split() : [below(headerRow - 1)];
  if (!blocks.length && filled[0] !== undefined) blocks.push(below(filled[0]));
  const used = new Uint8Array(rows.length);
  for (const { header, body } of blocks) for (const at of [header, ...body]) used[at] = 1;
  return { blocks, notes: filled.filter((at) => !used[at]) };
}
