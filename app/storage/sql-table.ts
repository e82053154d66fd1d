import { pack, unpack } from '../contract/stored-text.ts';
import { type Database, insertRows, selectRows, selectValue, updateRow } from './database.ts';
import type { Vault } from './vault.ts';

/** How a column holds a value that SQLite has no type for. */
export interface Codec {
  encode(value: unknown): unknown;
  decode(stored: unknown): unknown;
}

export const AS_JSON: Codec = {
  encode: (value) => (value === null ? null : JSON.stringify(value)),
  decode: JSON.parse,
};
export const AS_FLAG: Codec = { encode: Number, decode: Boolean };
export const AS_TEXT: Codec = { encode: pack, decode: unpack };

export function asSealedJson(vault: Vault): Codec {
  return {
    encode: (value) => vault.seal(JSON.stringify(value)),
    decode: (sealed: Buffer) => JSON.parse(vault.open(sealed)),
  };
}

interface TableOptions<Row> {
  /** SQL for what `select` gives. Left out, that is every column. */
  columns?: string;
  codecs?: Partial<Record<keyof Row, Codec>>;
  /** Called after each write. */
  changed?(): void;
}

/** A table's rows as objects. `Hidden` are the columns that `select` leaves out, such as a sealed one. */
export class SqlTable<Row extends object, Hidden = object> {
  constructor(
    protected readonly database: Database,
    private readonly name: string,
    private readonly options: TableOptions<NoInfer<Row & Hidden>>,
  ) {}

  select(clause = '', ...values: unknown[]): Row[] {
    const sql = `SELECT ${this.options.columns ?? '*'} FROM ${this.name} ${clause}`;
    return selectRows<Row>(this.database, sql, ...values).map((row) => this.converted(row, 'decode'));
  }

  hidden<Name extends keyof Hidden & string>(id: string, column: Name): Hidden[Name] {
    const stored = selectValue<Hidden[Name]>(this.database, `SELECT ${column} FROM ${this.name} WHERE id = ?`, id);
    return this.converted({ [column]: stored! }, 'decode')[column]!;
  }

  insert(row: Partial<Row & Hidden>): void {
    insertRows(this.database, this.name, [this.converted(row, 'encode')]);
    this.options.changed?.();
  }

  /** False where no row has the id. */
  update(id: string, fields: Partial<Row & Hidden>): boolean {
    const isFound = updateRow(this.database, this.name, id, this.converted(fields, 'encode'));
    this.options.changed?.();
    return isFound;
  }

  save(id: string, fields: Partial<Row & Hidden>): void {
    if (!this.update(id, fields)) this.insert({ ...fields, id });
  }

  remove(id: string): void {
    this.database.prepare(`DELETE FROM ${this.name} WHERE id = ?`).run(id);
    this.options.changed?.();
  }

  private converted<T extends object>(row: T, way: keyof Codec): T {
    const copy = { ...row } as Record<string, unknown>;
    for (const [column, codec] of Object.entries(this.options.codecs ?? {}) as [string, Codec][])
      if (column in copy) copy[column] = codec[way](copy[column]);
    return copy as T;
  }
}
