import type { CodeRule } from '../contract/channels.ts';
import type { Cell } from '../contract/tables.ts';
import type { Message } from '../contract/text.ts';
import type { Grid, Raw, RowPlaces } from '../tables/grid.ts';
import type { ApiService, Change } from './apis/service.ts';
import type { AdEntity, Columns, Field, Glossary } from './fields.ts';
import type { Region } from './region.ts';
import type { Uploads } from './uploads/formats.ts';

/** A platform in one region. */
export interface Marketplace extends Region {
  /** `amazon-us`, `noon-ae`, `shop-eur`. */
  code: string;
  platform: Platform;
}

export interface Report {
  name: string;
  /** A file is this report if it has all these columns. Each is a list of alternatives, as in `Columns`. */
  marks: string[];
  columns: Columns;
  /** For an export whose plain names mislead, as `Name` for the order does. Only `columns` is used, and only for it. */
  isExclusive?: boolean;
  /** Where its language shows the country. */
  country?: string;
  /** The currency that an ambiguous sign stands for here. */
  signs?: Record<string, string>;
  /** The order of day and month, where the platform writes it alike in every country. */
  dates?: 'dmy' | 'mdy';
  orders?: OrderRules;
}

/** How to read an export of orders. `revenue` is a whole line's amount, and `unitPrice` is multiplied by `units`. */
export interface OrderRules {
  /** Statuses of orders that were cancelled or never delivered. */
  notSold?: RegExp;
  /** Statuses of orders that are no sale yet, and may become one. */
  unpaid?: RegExp;
  /** Statuses of units that were sold and came back. */
  returned?: RegExp;
  /** Cells of the `marketplace` column that mark what the platform only shipped, and did not sell. */
  otherChannel?: RegExp;
  /** The fields that only an order's first row has. An order whose rows all lack the first of them is refused. */
  firstRowOnly?: Field[];
  /** An order of several items starts with a row of their totals, which leaves this field blank. */
  totalsRowLacks?: Field;
}

/** Each is tested against a cell in lower case, without punctuation. */
export interface TransactionWords {
  /** The types that move money to or from the bank. */
  payout: RegExp;
  /** The types that are income or cost. */
  trade: RegExp;
  released?: RegExp;
  deferred?: RegExp;
}

/** What a transaction's money is for. Each is tested against words in lower case: `ItemPrice` is `item price`. */
export interface ChargeWords {
  /** Whole types of transaction. */
  sale: RegExp;
  refund: RegExp;
  /** In the name of a column or of a charge. `credit` is what a buyer paid, though it is named like a fee. */
  tax: RegExp;
  fee: RegExp;
  credit: RegExp;
  ads: RegExp;
  /** In a settlement's charges: all that the buyer paid, the part of it for the goods, and money that is only moved. */
  price: RegExp;
  goods: RegExp;
  reserve: RegExp;
}

/** A new bid for a keyword or target, or a search term to negate or to target. `expression` is for a term that names a product. */
export interface AdEdit {
  action: 'bid' | 'negate' | 'promote';
  line: { campaignId: string; adGroupId: string; keywordId?: string; targetingId?: string; text: string };
  expression: string | undefined;
  bid: number | undefined;
}

/** A line of an export: the cell under a column's name, or ''. */
export type CellOf = (column: string) => string;

/** How a change set's rows are found in a platform's export of all its ads, and written in its upload. */
export interface BulkLines {
  /** The columns that `rowOf` repeats, and that an export must have: a line does not tell a blank cell from none. */
  needs?: Field[];
  /** Whether the line is the item's own. Undefined if it is no line of such an export, or the item is no ad. */
  isAbout(change: Change, cellOf: CellOf): boolean | undefined;
  /** Whether the line is the keyword that the change adds. */
  isAddedBy(change: Change, cellOf: CellOf): boolean;
  /** The row that makes these changes to the item whose line is given. */
  rowOf(changes: [Change, ...Change[]], cellOf: CellOf): Record<string, string>;
}

export interface Sheets {
  /** The names of those that its workbooks are about. */
  main?: string[];
  /** In an export of ads: those of the search terms, of the currency, and of what the export failed to include. */
  searchTerms?: string;
  currency?: string;
  errors?: string;
  /** For a sheet that says where its rows are. */
  rowPlacesOf?(this: void, grid: Grid): RowPlaces | undefined;
  /** For a workbook that comes in its user's language. Any other is given back as it is. */
  inEnglish?<G extends Grid>(this: void, grids: G[]): G[];
}

export type ResultColumn = 'record' | 'sku' | 'code' | 'type' | 'message' | 'result';

/** The table that says what an upload's rows came to. A row with a message, code or result failed, unless this says not. */
export interface ResultLayout {
  /** Each is a list of alternatives, as in `Columns`. The header is known by `message` or `result`. */
  columns: Partial<Record<ResultColumn, string>>;
  /** The `result` of a row that was accepted. */
  success?: string;
  /** Whether the row was applied in spite of its message. */
  isWarning?(type: string, codeAndMessage: string): boolean;
  /** Otherwise it hands back every row. */
  listsOnlyFailures?: boolean;
  /** How many rows were processed and accepted, where a summary above the table, or in its place, says so. */
  summaryIn?(rows: Raw[][]): { processed: number; accepted: number } | undefined;
}

/** All that is particular to one company's marketplaces. Each has a folder here, and a line in `registry.ts`. */
export interface Platform {
  /** The first half of its marketplaces' codes. */
  id: string;
  name: string;
  aliases?: string[];
  /** Whether a bare country or currency means this platform, when no account says otherwise. */
  isDefault?: boolean;
  /** `currencies` for a shop that chooses its own currency, and has no country. */
  regions: Region[] | 'currencies';
  /** Its back offices, beside each region's `host`. An agent goes to those of its store's accounts without asking. */
  domains?: string[];
  reports: Report[];
  /** The longest period that its back office gives in one report. Without it, a routine asks for a month at a time. */
  reportDays?: number;
  sheets?: Sheets;
  transactionWords?: TransactionWords;
  /** Without them, those of the default platform are used, which has them in most languages. */
  chargeWords?: ChargeWords;
  /** What its ad exports call each kind of item, each state, each match type, and a product that cannot be advertised. */
  adWords?: { entities: Glossary<AdEntity>; states: Glossary; matchTypes: Glossary; ineligible?: RegExp };
  ads?: {
    /** The row of its upload file that makes the edit. */
    rowOf?(edit: AdEdit): Record<string, Cell>;

    bulk?: BulkLines;
    /** For a search term that is a product's id: the target that names that product. */
    productTargetOf?(this: void, term: string): string | undefined;
    site?(region: Region): string;
    chargesWholeBid?: boolean;
    maxNegatives?: number;
    /** Without it, an audit keeps to the usual limits of search ads. */
    maxKeyword?: { characters: number; words: number };
    keywordProblem?(text: string): Message | undefined;
  };
  results?: ResultLayout;
  /** Whether a listing's stock is in the platform's warehouse, so that a quantity must not be sent. */
  holdsStock?(textOf: (field: Field) => string): boolean;
  /** The mail that carries its sign-in code. */
  signInCode?: CodeRule;
  /** Whether its uploads carry the seller's partner id. */
  needsPartner?: boolean;
  uploads?(): Promise<Uploads>;
  /** Its official APIs. */
  apis?(): Promise<{ services: ApiService[] }>;
}
