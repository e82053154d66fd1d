import { basename } from 'node:path';
import { AppError } from '../contract/errors.ts';
import type { ReadOptions } from '../contract/tables.ts';
import type { Text } from '../contract/text.ts';
import type { OnProgress } from '../tables/bytes.ts';
import { columnNames } from '../tables/columns.ts';
import { type Grid, listed, quoted } from '../tables/grid.ts';
import { keyOf } from '../tables/headers.ts';
import { inEnglish, openGrids, sheetOf } from '../marketplaces/files.ts';
import { chooseSheet, otherSheetNames } from '../tables/read.ts';
import { remembering } from '../tables/remembering.ts';
import { tableOf } from '../tables/table.ts';
import type { Context } from './context.ts';
import { type Field, nameKey } from '../marketplaces/fields.ts';
import { isSameRegion, type Marketplace, MARKETPLACES, marketplaceOf } from '../marketplaces/marketplaces.ts';
import { currenciesOfSigns } from '../marketplaces/money.ts';
import type { Platform } from '../marketplaces/platform.ts';
import { marketplaceInFile, namesOf } from '../marketplaces/reports.ts';
import { say } from './messages.ts';
import { fillOrderFields } from './order-lines.ts';
import { type Period, PeriodEvidence } from './period.ts';
import { FieldColumns, Records, usualDates } from './records.ts';
import { Repeats } from './repeats.ts';

export interface SourceOptions extends ReadOptions {
  columns?: Record<string, string>;
}

const KNOWN_CURRENCY = new RegExp(
  `\\b(${MARKETPLACES.flatMap(({ country, currency }) => (country ? currency : [])).join('|')})\\b`,
);

interface Origins {
  marketplaces: (Marketplace | undefined)[];
  currencies: (string | null)[];
}

const currencyCode = remembering((text) => keyOf(text).toUpperCase() || text);

/** The file's grids in English, and the one that the options choose. */
export function sheetsOf<G extends Grid>(given: G[], { sheet }: SourceOptions): { grids: G[]; main: G } {
  const grids = inEnglish(given);
  return { grids, main: sheet ? grids[given.indexOf(chooseSheet(given, sheet))]! : chooseSheet(grids) };
}

/** A workbook's other sheets that have rows, and all these fields. */
export function sheetsWith<G extends Grid>(grids: G[], main: string, ...fields: Field[]): G[] {
  const fits = ({ name, hidden, rows: [header = [], first] }: Grid): boolean =>
    !hidden &&
    name !== main &&
    first !== undefined &&
    fields.every((field) => header.some((cell) => namesOf(field).includes(nameKey(String(cell)))));
  return grids.filter(fits);
}

/**
 * A marketplace's file: its rows, and what it says about where and when they are from.
 * `open` holds all the rows in `records`. In a `SourceFile`'s scan they are the latest batch, and the rest is of the rows so far.
 */
export class Source {
  /** Undefined for a file of no known layout. */
  readonly platform: Platform | undefined;
  readonly warnings: Text[] = [];
  /** Of all the batches. */
  rowCount = 0;
  /** What `usualCurrency` has answered. */
  readonly assumedCurrencies = new Set<string | null>();
  /** The currencies that the file's signs, notes or portfolios allow; empty if it shows none. */
  possible: string[] = [];
  private mixedSigns: string[] = [];
  private readonly statedSigns: string[];
  private named: Marketplace | undefined;
  private marketplaceNamed = this.marketplaceFinder();
  private readonly periodEvidence = new PeriodEvidence();
  private readonly shown = { marketplaces: new Set<Marketplace>(), currencies: new Set<string>() };
  private originsOfRecords: Origins | undefined;
  private rowsLeftOut = 0;

  static async open(context: Context, path: string, options: SourceOptions): Promise<Source> {
    return Source.of(path, await context.read(path), options, (share) => context.progress?.(basename(path), share));
  }

  static async of(path: string, bytes: Buffer, options: SourceOptions, onProgress?: OnProgress): Promise<Source> {
    const { grids, main } = sheetsOf(await openGrids(bytes, options, onProgress), options);
    const table = tableOf(main, { ...options, usualDates });
    const all = new Records(table, new FieldColumns(columnNames(table), options.columns));
    const repeats = new Repeats();
    repeats.note(fillOrderFields(all));
    if (repeats.hasSuspects()) repeats.collector().add(all);
    const { rowNumbers, warnings } = repeats.settle();
    const source = new Source(basename(path), grids, all.without(rowNumbers), options);
    source.addWarnings([...table.warnings, ...warnings]);
    return source;
  }

  /** `knownCurrency` is what an earlier reading found `usualCurrency` to be. */
  constructor(
    readonly name: string,
    readonly grids: Grid[],
    public records: Records,
    private readonly options: SourceOptions,
    private readonly knownCurrency?: string | null,
  ) {
    this.platform = records.report?.platform;
    const grid = records.has('entity') ? sheetOf(grids, 'currency') : undefined;
    const portfolios = grid && grid.rows.length > 1 ? this.recordsOf(grid) : undefined;
    this.statedSigns = [
      ...records.table.columns.flatMap(
        ({ name }) => /\((\p{Sc})\)/u.exec(name)?.[1] ?? KNOWN_CURRENCY.exec(name)?.[1] ?? [],
      ),
      ...(portfolios?.rows.flatMap((row) => portfolios.text(row, 'currency') || []) ?? []),
    ];
    this.survey();
  }

  nextBatch(records: Records): void {
    this.currencies();
    this.records = records;
    this.survey();
  }

  private survey(): void {
    const { table, rows } = this.records;
    this.rowCount += rows.length;
    this.originsOfRecords = undefined;
    this.periodEvidence.add(this.records);
    const signs = new Set([...table.columns.flatMap((column) => column.currencies), ...this.statedSigns]);
    const noted = table.notes.flatMap((note) =>
      /amounts|Beträge|montants|import|bedragen|belopp|kwoty|valores|tutar|金額|単位|currency/i.test(note)
        ? (KNOWN_CURRENCY.exec(note)?.[1] ?? [])
        : [],
    );
    const shown = signs.size ? [...signs] : noted.slice(0, 1);
    this.possible = currenciesOfSigns(shown.map((sign) => this.records.report?.signs?.[sign] ?? sign));
    this.mixedSigns = signs.size && !this.possible.length ? [...signs] : [];
  }

  /** The reader's warnings, and one for the sheets that were not read. */
  addWarnings(ofReader: Text[]): void {
    const { sheet } = this.records.table;
    const others = otherSheetNames(this.grids, sheet);
    this.warnings.unshift(...ofReader);
    if (others.length && !this.options.sheet && !this.records.has('entity'))
      this.warnings.push(say.onlyOneSheet({ sheet: quoted(sheet), others: listed(others) }));
  }

  /** Another sheet of the workbook. */
  recordsOf(grid: Grid): Records {
    const { decimal, dates } = this.options;
    return new Records(tableOf(grid, { decimal, dates }));
  }

  period(): Period | null {
    return this.periodEvidence.period(this.name);
  }

  marketplaceAt(row: number): Marketplace | undefined {
    return this.origins().marketplaces[row];
  }

  /** What the file itself says, or null. */
  currencyAt(row: number): string | null {
    const own = this.origins().currencies[row];
    if (own) return own;
    if (!this.mixedSigns.length) return null;
    throw new AppError('invalid', say.mixedCurrencies({ name: this.name, mixedSigns: listed(this.mixedSigns) }));
  }

  /** For each row of `records`. Working them out also adds them to `shown`. */
  private origins(): Origins {
    if (this.originsOfRecords) return this.originsOfRecords;
    const { records, shown } = this;
    const origins: Origins = { marketplaces: [], currencies: [] };
    const bySigns = this.possible.length === 1 ? this.possible[0]! : null;
    for (const row of records.rows) {
      const name = records.text(row, 'marketplace') || records.text(row, 'contract').slice(-2);
      const marketplace = this.marketplaceNamed(name || (records.report?.country ?? ''));
      const currency = currencyCode(records.text(row, 'currency')) || (marketplace?.currency ?? bySigns);
      if (marketplace && (!row || marketplace !== origins.marketplaces[row - 1])) shown.marketplaces.add(marketplace);
      if (currency && (!row || currency !== origins.currencies[row - 1])) shown.currencies.add(currency);
      origins.marketplaces.push(marketplace);
      origins.currencies.push(currency);
    }
    return (this.originsOfRecords = origins);
  }

  private marketplaceFinder(): (name: string) => Marketplace | undefined {
    return remembering((name) => marketplaceInFile(name, this.platform ?? this.named?.platform));
  }

  marketplaces(): Marketplace[] {
    this.origins();
    return [...this.shown.marketplaces];
  }

  currencies(): string[] {
    if (this.mixedSigns.length) for (const row of this.records.rows) this.currencyAt(row);
    this.origins();
    return [...this.shown.currencies];
  }

  /** The one that was named, or else the only one that the file can be from. */
  marketplace(named: string | undefined): Marketplace | undefined {
    if (named) return marketplaceOf(named, this.platform && [this.platform.id]);
    const [shown, currencies] = [this.marketplaces(), this.currencies()];
    const candidates = shown.length
      ? shown
      : MARKETPLACES.filter((each) => each.platform === this.platform && each.currency === currencies[0]);
    return candidates.length === 1 && currencies.length <= 1 ? candidates[0] : undefined;
  }

  /** The rows of that marketplace. The others are counted in a warning, and a file with none is refused. */
  rowsOf(marketplace: Marketplace | undefined): number[] {
    this.rowsLeftOut = 0;
    const rows = this.batchRowsOf(marketplace);
    this.checkRowsOf(marketplace);
    return rows;
  }

  /** As `rowsOf`, for one batch. `checkRowsOf` follows the last. */
  batchRowsOf(marketplace: Marketplace | undefined): number[] {
    const { rows } = this.records;
    if (!marketplace) return rows;
    if (this.named !== marketplace) {
      this.named = marketplace;
      this.marketplaceNamed = this.marketplaceFinder();
      this.originsOfRecords = undefined;
    }
    const ours = rows.filter((row) => {
      const currency = this.currencyAt(row);
      const fits = currency
        ? currency === marketplace.currency
        : !this.possible.length || this.possible.includes(marketplace.currency);
      return fits && (!marketplace.country || isSameRegion(this.marketplaceAt(row) ?? marketplace, marketplace));
    });
    this.rowsLeftOut += rows.length - ours.length;
    return ours;
  }

  checkRowsOf(marketplace: Marketplace | undefined): void {
    if (!marketplace) return;
    const foreign = marketplace.country && this.platform !== marketplace.platform ? this.platform?.id : undefined;
    if (!this.rowsLeftOut && !foreign) return;
    const shown = listed([
      ...new Set([
        ...(foreign ? [foreign] : []),
        ...this.marketplaces().map(({ code }) => code),
        ...this.currencies(),
        ...this.possible,
      ]),
    ]);
    if (this.rowsLeftOut === this.rowCount || foreign) {
      throw new AppError(
        'invalid',
        say.otherMarketplace({ name: this.name, code: marketplace.code, currency: marketplace.currency, shown }),
      );
    }
    this.warnings.push(say.otherMarketplaceRows({ rowsLeftOut: this.rowsLeftOut, code: marketplace.code, shown }));
  }

  /** For rows that name no currency: the file's only one, or the marketplace's. */
  usualCurrency(marketplace: Marketplace | undefined): string | null {
    if (marketplace) return marketplace.currency;
    const currency = this.knownCurrency === undefined ? this.onlyCurrency() : this.knownCurrency;
    this.assumedCurrencies.add(currency);
    return currency;
  }

  onlyCurrency(): string | null {
    const currencies = this.currencies();
    return currencies.length === 1 ? currencies[0]! : null;
  }
}
