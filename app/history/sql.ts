import type { Answer } from '../contract/history.ts';
import { exact } from '../marketplaces/money.ts';
import { type Columns, SQL_TYPES, type StoredTable, visibleColumns } from './tables.ts';

export type Params = Record<string, string | number | boolean | null>;

export interface Statement {
  sql: string;
  params?: Params;
}

/** A result as DuckDB gives it in JSON, where decimals and large integers are text. */
export interface RawResult {
  columns: string[];
  types: string[];
  rows: unknown[][];
}

/** No query can start a download, and nothing is spilled to the disk, where it would be in the clear. */
export const DUCKDB_OPTIONS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  temp_directory: '',
};

export const ENCRYPTED = "{footer_key: 'history'}";

export function addKey(key: Buffer): string {
  return `PRAGMA add_parquet_key('history', '${key.toString('base64')}')`;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function namesOf(columns: Columns): string {
  return Object.keys(columns)
    .map((name) => `"${name}"`)
    .join();
}

export function parquet(files: string[]): string {
  return `read_parquet([${files.map(literal).join()}], encryption_config = ${ENCRYPTED}, hive_partitioning = false)`;
}

export function noRows(columns: Columns): string {
  const typed = Object.entries(columns).map(([name, type]) => `NULL::${SQL_TYPES[type]} AS "${name}"`);
  return `SELECT ${typed.join()} WHERE false`;
}

/** The rows that count, in these stores' files. */
export function viewOf(table: StoredTable, files: string[]): Statement {
  const columns = visibleColumns(table);
  const rows = files.length
    ? `SELECT ${namesOf(columns)} FROM ${parquet(files)} ${table === 'profit' ? '' : 'WHERE counts'}`
    : noRows(columns);
  return { sql: `CREATE OR REPLACE TEMP VIEW ${table} AS ${rows}` };
}

/** A small table from the server's own data. A column may also be given by its type in SQL. */
export function tempTable(name: string, columns: Record<string, string>, rows: object[]): Statement {
  const types = Object.entries(columns).map(([column, type]) => [column, SQL_TYPES[type as Columns[string]] ?? type]);
  const structure = literal(JSON.stringify([Object.fromEntries(types)]));
  return {
    sql: `CREATE OR REPLACE TEMP TABLE ${name} AS SELECT unnest(from_json_strict($rows, ${structure}), recursive := true)`,
    params: { rows: JSON.stringify(rows) },
  };
}

/** A figure stays text only if a number would lose some of its digits. */
function figureOf(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const number = Number(value);
  if (!Number.isFinite(number)) return null;
  return value.length < 16 || (Math.abs(number) <= Number.MAX_SAFE_INTEGER && exact(value).eq(number)) ? number : value;
}

export function answerOf({ columns, types, rows }: RawResult): Answer {
  const isFigure = types.map((type) => /^(DECIMAL\([\d,]+\)|U?(BIG|HUGE)INT|DOUBLE|FLOAT)$/.test(type));
  return {
    columns,
    rows: rows.map((row) =>
      Object.fromEntries(row.map((cell, x) => [columns[x], isFigure[x] ? figureOf(cell) : cell])),
    ),
  };
}
