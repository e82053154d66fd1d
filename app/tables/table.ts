import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import type { Message, Text } from '../contract/text.ts';
import { type Findings, ReadAgain, TableBody, type TableOptions, type TypedRows } from './body.ts';
import { filledOf, type Grid, type GridStream, lineOf, listed, quoted, type Raw } from './grid.ts';
import { type Block, type FilledRow, type Layout, LOOK_BACK, Splitter } from './layout.ts';
import { say } from './messages.ts';

export type { TableOptions };

/** Some consecutive rows of a table. Its `columns` are as the rows so far show them. */
export interface TableBatch extends TypedRows {
  sheet: string;
  /** The text of the rows that belong to no table. A batch has only those above the header. */
  notes: string[];
  /** The numbers of the rows that repeat the header. */
  repeatedHeaders: number[];
  isLast: boolean;
}

/** All that is known of a table once it has been read, but for its rows. */
interface TableFacts extends Omit<TableBatch, 'rows' | 'rowNumbers' | 'isLast'> {
  totals: Cell[][];
  /** Every table of the sheet, this one included. */
  tables: { table: number; headerRow: number; rowCount: number }[];
  warnings: Text[];
}

export type Table = TableBatch & TableFacts;

interface BatchConsumer {
  /** Called at least once, though a batch may have no rows. */
  add(batch: TableBatch): void;
}

/** A small table is judged as a whole. Later batches are short enough to stay in the processor's cache. */
const BATCH_ROWS = { first: 500, later: 250 };
const MAX_WAITING_ROWS = 20_000;

function sizeOf({ header, first, rowCount }: Block): number {
  return rowCount * filledOf((header.number ? header : first[0])?.cells ?? []).length;
}

function chooseBlock(blocks: Block[], wanted?: number): Block {
  const largest = blocks.reduce<Block | undefined>(
    (most, each) => (most && sizeOf(most) >= sizeOf(each) ? most : each),
    undefined,
  );
  const block = wanted ? blocks[wanted - 1] : largest;
  if (block?.rowCount || block?.header.number) return block;
  throw new AppError(
    'invalid',
    blocks.length && !block ? say.noTable({ wanted: wanted ?? 1, count: blocks.length }) : say.noRows(),
  );
}

function layoutWarnings({ blocks, notes }: Layout, block: Block, chosen: boolean): Text[] {
  const described = (number: number, text: string): Message => say.rowWith({ number, text: quoted(text) });
  const others = blocks.flatMap(({ header, rowCount }, at) =>
    header === block.header
      ? []
      : [say.otherTable({ at: at + 1, rowCount, number: described(header.number, lineOf(header.cells)) })],
  );
  const titles = new Set(blocks.map(({ header }) => header.number - 1));
  const skipped = notes.filter(({ number }) => number > blocks[0]!.header.number && !titles.has(number));
  return [
    ...(others.length && !chosen ? [say.largestTable({ count: blocks.length, others: listed(others) })] : []),
    ...(skipped.length
      ? [
          say.readAsNotes({
            skipped: listed(skipped.map(({ number, text }) => described(number, text))),
            number: block.header.number,
          }),
        ]
      : []),
  ];
}

/**
 * One reading of a grid from top to bottom. It takes the first table that fills a batch for the one that is wanted, and
 * types each batch by what the rows so far show. Where the rest of the grid proves either wrong, it throws `ReadAgain`.
 */
class TableScan {
  private readonly splitter: Splitter;
  private readonly waiting = new Map<Block, FilledRow[]>();
  private waitingCount = 0;
  private typed: { block: Block; body: TableBody; notes: string[] } | undefined;
  /** The consumer's refusal counts only once its batches are known to have been right. */
  private refusal: AppError | undefined;

  constructor(
    private readonly grid: Grid,
    private readonly options: TableOptions,
    private readonly findings: Findings,
    private readonly consumer: BatchConsumer,
  ) {
    const template = options.headerRow === undefined ? grid.rowPlaces : undefined;
    const headerRow = options.headerRow ?? template?.labelRow ?? findings.headerRow;
    this.splitter = new Splitter(
      (block, row) => this.collect(block, row),
      grid.isText ?? false,
      headerRow,
      template?.dataRow,
    );
  }

  push(rows: Raw[][]): void {
    this.splitter.push(rows);
  }

  end(): TableFacts {
    const layout = this.splitter.end();
    if (!layout.blocks.length && layout.notes[0]) this.readAgain({ headerRow: layout.notes[0].number });
    const block = chooseBlock(layout.blocks, this.options.table);
    const rest = this.waiting.get(block) ?? [];
    if (this.typed ? this.typed.block !== block : rest.length < block.rowCount)
      this.readAgain({ header: block.header.number, unnamed: new Set(), typings: new Map() });
    const body = this.handOn(block, rest, true);
    body.verify();
    if (this.refusal) throw this.refusal;
    return {
      sheet: this.grid.name,
      columns: body.columns(),
      totals: body.totals,
      notes: layout.notes.map(({ text }) => text),
      repeatedHeaders: block.repeatedHeaders,
      tables: layout.blocks.map(({ header, rowCount }, at) => ({ table: at + 1, headerRow: header.number, rowCount })),
      warnings: [
        ...this.grid.warnings,
        ...layoutWarnings(layout, block, this.options.table !== undefined),
        ...body.warnings(),
      ],
    };
  }

  private readAgain(found: Partial<Findings>): never {
    Object.assign(this.findings, found);
    throw new ReadAgain();
  }

  private collect(block: Block, row: FilledRow): void {
    const wanted = this.findings.header ?? this.typed?.block.header.number;
    if (wanted === undefined ? this.waitingCount++ > MAX_WAITING_ROWS : wanted !== block.header.number) return;
    let rows = this.waiting.get(block);
    if (!rows) this.waiting.set(block, (rows = []));
    const size = this.typed ? BATCH_ROWS.later : BATCH_ROWS.first;
    if (rows.push(row) === size + LOOK_BACK) this.handOn(block, rows.splice(0, size), false);
  }

  private handOn(block: Block, rows: FilledRow[], isLast: boolean): TableBody {
    const { body, notes } = (this.typed ??= {
      block,
      body: new TableBody(block.header, this.grid.isText ?? false, this.options, this.findings),
      notes: this.splitter.notesAbove(block.header),
    });
    const batch = {
      ...body.type(rows, isLast),
      isLast,
      sheet: this.grid.name,
      notes,
      repeatedHeaders: block.repeatedHeaders,
    };
    try {
      if (!this.refusal) this.consumer.add(batch);
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      this.refusal = error;
    }
    return body;
  }
}

function noFindings(): Findings {
  return { unnamed: new Set(), typings: new Map(), earlyRestarts: 0 };
}

/**
 * Gives the grid's largest table, or the one asked for, to a consumer in batches: typed, and without its total rows.
 * If the grid has to be read again, the consumer is dropped and `start` makes another.
 */
export async function scanTable<C extends BatchConsumer>(
  stream: GridStream,
  options: TableOptions,
  start: () => C,
): Promise<{ consumer: C; facts: TableFacts }> {
  for (const findings = noFindings(); ; ) {
    const consumer = start();
    const scan = new TableScan(stream, options, findings, consumer);
    try {
      for await (const rows of stream.batches()) scan.push(rows);
      return { consumer, facts: scan.end() };
    } catch (error) {
      if (!(error instanceof ReadAgain)) throw error;
    }
  }
}

/** As `scanTable`, for a grid that is in memory, and with all the rows at once. */
export function tableOf(grid: Grid, options: TableOptions): Table {
  for (const findings = noFindings(); ; ) {
    const batches: TableBatch[] = [];
    const scan = new TableScan(grid, options, findings, { add: (batch) => void batches.push(batch) });
    try {
      scan.push(grid.rows.map((row) => [...row]));
      const facts = scan.end();
      return {
        ...facts,
        isLast: true,
        rows: batches.flatMap(({ rows }) => rows),
        rowNumbers: batches.flatMap(({ rowNumbers }) => rowNumbers),
      };
    } catch (error) {
      if (!(error instanceof ReadAgain)) throw error;
    }
  }
}
