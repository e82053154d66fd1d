import { AppError } from '../contract/errors.ts';
import type { Cell } from '../contract/tables.ts';
import { joined, type Text } from '../contract/text.ts';
import type { Field } from '../marketplaces/fields.ts';
import { readDate } from '../tables/dates.ts';
import { Examples } from '../tables/grid.ts';
import { DoubledOrders } from './doubled-orders.ts';
import { Fingerprint, FingerprintLog } from './fingerprints.ts';
import { say } from './messages.ts';
import { isSold } from './order-lines.ts';
import type { Records } from './records.ts';

/** With the order and the date, these tell one line of an export from the others. */
const LINE_FIELDS: Field[] = ['item', 'lineId', 'type', 'amountType', 'description'];
const PRODUCT_FIELDS: Field[] = ['partnerSku', 'sku', 'asin', 'title'];
const FIGURE_FIELDS: Field[] = ['revenue', 'unitPrice', 'spend', 'sales', 'amount', 'total', 'units'];
const RUN_ROWS_KEPT = 30;
const MAX_COPIES = 3_000_000;

/** One appearance of a line that the file may hold more than once. */
interface Copy {
  rowNumber: number;
  run: number;
  /** Which of the joined exports, where their headers were pasted with them. */
  part: number;
  /** When the marketplace last changed it; 0 where the file does not say. */
  updated: number;
  isSold: boolean;
  isPriced: boolean;
  figures: string;
}

/** Numbers the stretches of consecutive rows that belong together, and the exports, as the rows go by. */
class Runs {
  run = 0;
  part = 0;
  private firstPart: number | undefined;
  private headers: number[] = [];
  private high = 0;
  private low = 0;

  /** Whether the row starts a run. `key` is of what the rows of a run share. */
  advance({ table: { repeatedHeaders, rowNumbers } }: Records, row: number, key: Fingerprint): boolean {
    const { part } = this;
    while (this.part < repeatedHeaders.length && repeatedHeaders[this.part]! < rowNumbers[row]!) this.part++;
    if (key.high === this.high && key.low === this.low && part === this.part) return false;
    this.high = key.high;
    this.low = key.low;
    this.run++;
    this.firstPart ??= this.part;
    this.headers = repeatedHeaders;
    return true;
  }

  /** Whether the header is repeated, but never between two rows. */
  hasStrayHeader(): boolean {
    return this.headers.length > 0 && this.firstPart === this.part;
  }
}

/**
 * Finds the rows that a file holds twice because overlapping exports were joined. An export can itself list a line twice,
 * but then within its order, so a row counts as a repeat only when it comes apart from the first.
 * `note` sees every row. Only if `hasSuspects` must a `collector` see them all again, before `settle`.
 */
export class Repeats {
  private readonly fingerprint = new Fingerprint();
  private readonly log = new FingerprintLog();
  private suspects: Set<number> | undefined;
  private readonly copies = new Map<string, Copy[]>();
  private copyCount = 0;
  private readonly runs = new Runs();
  /** The latest rows of the latest run. Their twins within it need no second reading. */
  private inRun: { high: number; low: number; cells: Cell[] }[] = [];
  private readonly doubtful = new Examples();
  private readonly doubled = new DoubledOrders();
  private kind = { hasOrders: false, hasLineIds: false, isKnownReport: false, isTransactions: false };

  note(records: Records): void {
    const identify = identifier(records);
    if (!identify) return;
    const hasOrders = records.hasAny('order', 'item');
    const hasLineIds = records.hasAny('lineId', 'item') && !records.has('type');
    this.kind = {
      hasOrders,
      hasLineIds,
      isKnownReport: records.report !== undefined,
      isTransactions: records.has('type'),
    };
    const { fingerprint } = this;
    const runField = runFieldOf(records);
    for (const row of records.rows) {
      if (this.runs.advance(records, row, fingerprint.reset().add(records.text(row, runField)))) this.inRun = [];
      if (!identify(row, fingerprint)) continue;
      const cells = records.table.rows[row]!;
      const { high, low } = fingerprint;
      const earlier = hasLineIds ? undefined : this.inRun.find((each) => each.high === high && each.low === low);
      if (!earlier) {
        this.log.add(fingerprint);
        if (this.inRun.push({ high, low, cells }) > RUN_ROWS_KEPT) this.inRun.shift();
      } else if (isPriced(records, row) && earlier.cells.every((cell, x) => cell === cells[x])) {
        this.doubtful.add(records.table.rowNumbers[row]!);
        if (hasOrders) this.doubled.add(this.runs.run, records.table.rowNumbers[row]!);
      }
    }
  }

  hasSuspects(): boolean {
    return (this.suspects ??= this.log.repeated()).size > 0;
  }

  /** For a reading from the first row on. */
  collector(): { add(records: Records): void } {
    const runs = new Runs();
    this.copies.clear();
    this.copyCount = 0;
    return { add: (records) => this.collect(records, runs) };
  }

  private collect(records: Records, runs: Runs): void {
    const [identify, runField] = [identifier(records)!, runFieldOf(records)];
    for (const row of records.rows) {
      runs.advance(records, row, this.fingerprint.reset().add(records.text(row, runField)));
      if (!identify(row, this.fingerprint) || !this.suspects?.has(this.fingerprint.toNumber())) continue;
      this.keep(`${this.fingerprint.high} ${this.fingerprint.low} ${records.text(row, 'date')}`, {
        rowNumber: records.table.rowNumbers[row]!,
        run: runs.run,
        part: runs.part,
        updated: updatedAt(records, row),
        isSold: isSold(records, row),
        isPriced: isPriced(records, row),
        figures: FIGURE_FIELDS.map((field) => records.text(row, field)).join(),
      });
    }
  }

  /** The numbers of the rows to leave out. */
  settle(): { rowNumbers: Set<number>; warnings: Text[] } {
    // Transactions list each unit of an order on a line of its own.
    this.doubled.check(this.runs.run, this.kind.isTransactions, this.runs.hasStrayHeader());
    const rowNumbers = new Set<number>();
    for (const copies of this.copies.values()) {
      const kept: Copy[] = [];
      const matched = new Set<string>();
      for (const copy of copies) {
        // Each kept line stands for at most one line of a later run.
        const candidates = kept.filter(
          (each) => this.isApart(each, copy) && !matched.has(`${kept.indexOf(each)} ${this.runOf(copy)}`),
        );
        const twin =
          candidates.find((each) => isSame(each, copy)) ?? candidates.find((each) => mayHaveBecome(each, copy));
        if (!twin) {
          if (copy.isPriced && kept.some((each) => isSame(each, copy))) this.doubtful.add(copy.rowNumber);
          if (kept.length < 100) kept.push(copy);
          continue;
        }
        const at = kept.indexOf(twin);
        matched.add(`${at} ${this.runOf(copy)}`);
        kept[at] = newerOf(twin, copy);
        rowNumbers.add((kept[at] === twin ? copy : twin).rowNumber);
      }
    }
    const examples = new Examples();
    for (const number of Float64Array.from(rowNumbers).sort()) examples.add(number);
    const leftOut = say.repeatsLeftOut({ count: rowNumbers.size, left: examples.listed() });
    const warnings = [
      ...(examples.count ? [joined([leftOut, !this.kind.hasOrders && say.changedRowsCountTwice()])] : []),
      ...(this.doubtful.count ? [say.repeatsCounted({ counted: this.doubtful.listed() })] : []),
    ];
    return { rowNumbers, warnings };
  }

  private keep(key: string, copy: Copy): void {
    if (++this.copyCount > MAX_COPIES)
      throw new AppError('too_large', say.tooManyRepeats({ max: MAX_COPIES.toLocaleString('en') }));
    const copies = this.copies.get(key);
    if (copies) copies.push(copy);
    else this.copies.set(key, [copy]);
  }

  private runOf({ run, rowNumber }: Copy): number {
    return this.kind.hasLineIds ? rowNumber : run;
  }

  /** A sheet that a person made, with no order numbers, may well list the same sale twice. */
  private isApart(one: Copy, other: Copy): boolean {
    const { hasOrders, isKnownReport } = this.kind;
    return hasOrders || isKnownReport ? this.runOf(one) !== this.runOf(other) : one.part !== other.part;
  }
}

/** Adds to the fingerprint of a row's run what else identifies it, and says whether enough does. */
function identifier(records: Records): ((row: number, into: Fingerprint) => boolean) | undefined {
  // A bulk sheet's rows have no dates, and a settlement is checked against its own total.
  if (records.hasAny('entity', 'statedTotal')) return undefined;
  const hasOrders = records.hasAny('order', 'item');
  if (!hasOrders && !records.hasAny('date', 'dateRange', 'end')) return undefined;
  const fields = LINE_FIELDS.filter((field) => records.has(field));
  const products = PRODUCT_FIELDS.filter((field) => records.has(field));
  const [isTransactions, isRunOfOrder] = [records.has('type'), runFieldOf(records) === 'order'];
  return (row, into) => {
    if (!hasOrders) {
      for (const cell of records.table.rows[row]!) into.add(cell === null ? '' : String(cell));
      return true;
    }
    const order = records.text(row, 'order') || records.text(row, 'item');
    let product = '';
    for (const field of products) product ||= records.text(row, field);
    for (const field of fields) into.add(records.text(row, field));
    if (!isRunOfOrder) into.add(order);
    into.add(product);
    return order !== '' || (isTransactions && records.text(row, 'date') !== '');
  };
}

/** The lines of transactions at the same second may be interleaved, so there a run is a time and not an order. */
function runFieldOf(records: Records): Field {
  return records.has('order') && !records.has('type', 'date') ? 'order' : 'date';
}

function updatedAt(records: Records, row: number): number {
  const { dmy = '', mdy } = readDate(records.text(row, 'updated'), true) ?? {};
  return (dmy === mdy && Date.parse(dmy)) || 0;
}

function isPriced(records: Records, row: number): boolean {
  const field = FIGURE_FIELDS.find((each) => records.has(each));
  return field !== undefined && Boolean(Number(records.text(row, field)));
}

function isSame(one: Copy, other: Copy): boolean {
  return one.figures === other.figures && one.isSold === other.isSold;
}

/** Between two exports an order is paid, priced, changed or cancelled. Two priced lines that just differ are two lines. */
function mayHaveBecome(one: Copy, other: Copy): boolean {
  return one.updated !== other.updated || one.isSold !== other.isSold || one.isPriced !== other.isPriced;
}

function newerOf(first: Copy, second: Copy): Copy {
  if (first.updated !== second.updated) return first.updated > second.updated ? first : second;
  if (first.isSold === second.isSold) return first.isPriced || !second.isPriced ? first : second;
  throw new AppError('invalid', say.conflictingRepeats({ rowNumber: first.rowNumber, rowNumber2: second.rowNumber }));
}
