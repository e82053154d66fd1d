import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { addKey, DUCKDB_OPTIONS, type Params, type RawResult, type Statement } from './sql.ts';

const MEMORY_MB = 2048;
/** A running statement holds one of the four threads that Node also reads files with. */
const SESSIONS_AT_ONCE = 2;

/** Has temporary tables and views of its own. */
export class SqlSession {
  constructor(private readonly connection: DuckDBConnection) {}

  async run(...statements: (string | Statement)[]): Promise<void> {
    for (const each of statements)
      await (typeof each === 'string' ? this.connection.run(each) : this.connection.run(each.sql, each.params));
  }

  async read(sql: string, params?: Params): Promise<RawResult> {
    const reader = await this.connection.runAndReadAll(sql, params);
    const types = reader.columnTypes().map(String);
    return { columns: reader.deduplicatedColumnNames(), types, rows: reader.getRowsJson() };
  }

  /** Decimals and large integers are text. */
  async rows<Row>(sql: string, params?: Params): Promise<Row[]> {
    return (await this.connection.runAndReadAll(sql, params)).getRowObjectsJson() as Row[];
  }
}

/** The server's own DuckDB, which runs only the server's own SQL. It holds no data, and is loaded when first needed. */
export class DuckDb {
  private instance: Promise<DuckDBInstance> | undefined;
  private readonly limit = pLimit(SESSIONS_AT_ONCE);
  private readonly open = new Set<DuckDBConnection>();
  private readonly sessions = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(private readonly key: Buffer) {}

  use<T>(work: (session: SqlSession) => Promise<T>): Promise<T> {
    const session = this.limit(async () => {
      if (this.isClosed) throw new Error('History is closed.');
      const connection = await (await (this.instance ??= this.start())).connect();
      this.open.add(connection);
      try {
        return await work(new SqlSession(connection));
      } finally {
        this.open.delete(connection);
        connection.closeSync();
      }
    });
    this.sessions.add(session);
    return session.finally(() => this.sessions.delete(session));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const connection of this.open) connection.interrupt();
    await Promise.allSettled(this.sessions);
    (await this.instance?.catch(() => undefined))?.closeSync();
  }

  private async start(): Promise<DuckDBInstance> {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const instance = await DuckDBInstance.create(':memory:', { ...DUCKDB_OPTIONS, memory_limit: `${MEMORY_MB}MiB` });
    const connection = await instance.connect();
    // Without its OpenSSL extension, which it would download, DuckDB writes encrypted files only when told this.
    await connection.run(`SET GLOBAL force_mbedtls_unsafe = 'true'; ${addKey(this.key)}`);
    connection.closeSync();
    return instance;
  }
}
