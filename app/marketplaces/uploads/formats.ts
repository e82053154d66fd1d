import type { Message, Text } from '../../contract/text.ts';
import type { Grid } from '../../tables/grid.ts';
import type { Row } from '../../tables/read.ts';
import type { Field } from '../fields.ts';
import type { Amount } from '../money.ts';
import type { UploadTarget } from '../region.ts';
import type { UploadRow } from './rows.ts';

/** A row of an export that shows the account as it is now. */
export interface ExportRow {
  sku: string;
  has(field: Field): boolean;
  text(field: Field): string;
  amount(field: Field): Amount;
  day(field: Field): string;
}

export interface CheckOptions {
  current: ExportRow[] | undefined;
  allowLargeChanges: boolean;
}

export interface Findings {
  problems: Text[];
  warnings: Message[];
}

export interface UploadFile {
  name: string;
  content: Buffer;
}

export interface UploadFormat {
  /** Each column's proper name, by the `keyOf` of the names that it is given under. */
  columns: Map<string, string>;
  /** The `keyOf` of the columns that the platform ignores on upload, or that every row shares. */
  ignored?: RegExp;
  /** The warning for rows that were not compared with an export. */
  unchecked: Message;
  /** Records each row's problems on it. */
  check(rows: UploadRow[], options: CheckOptions): void;
  /** What is wrong with how a text file spells its cells. */
  textProblems?(grid: Grid, marketplace: UploadTarget): Message[];
  write(rows: UploadRow[], marketplace: UploadTarget, partner?: string): UploadFile | Promise<UploadFile>;
}

export interface ResultIssue {
  record: string | null;
  sku: string | null;
  code: string | null;
  severity: 'error' | 'warning';
  message: string;
}

/** What an upload came to. A count is null where the file lists only what failed. */
export interface UploadResult {
  processed: number | null;
  accepted: number | null;
  rejected: number;
  issues: ResultIssue[];
}

/** The files that a platform takes. */
export interface Uploads {
  prices?: UploadFormat;
  bulkSheet?: UploadFormat & {
    /** The rows that the platform would act on, or undefined if the workbook is no bulk sheet. */
    rowsIn(grids: Grid[], read: (grid: Grid) => UploadRow[], findings: Findings): UploadRow[] | undefined;
  };
  fillTemplate?(
    grids: Grid[],
    rows: Row[],
    marketplace: UploadTarget,
  ): UploadFile & { skus: string[]; warnings: Message[] };
  checkFeed?(json: string): Findings & { rowCount: number };
  readFeedResult?(this: void, json: string): UploadResult;
}
