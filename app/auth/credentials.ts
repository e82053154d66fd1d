import { hash, randomBytes, randomUUID } from 'node:crypto';
import type { ApiToken, Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { DAY_MS } from '../platform/dates.ts';
import { type Database, insertRows, selectRows } from '../storage/database.ts';
import { say } from './messages.ts';

type CredentialKind = 'session' | 'token' | 'link';
type Row = { id: string; user_id: string; name: string; stores: string | null; last_used_at: string | null };

export const SESSION_MS = 30 * DAY_MS;
const LIFETIME_MS = { session: SESSION_MS, link: DAY_MS, token: null };
const LAST_USE_PRECISION_MS = 60_000;

export function randomSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function digestOf(value: string): string {
  return hash('sha256', value);
}

function inMs(ms: number): string {
  return new Date(Date.now() + ms).toISOString();
}

/** Sign-ins, API tokens and one-time links. Only a digest of each is kept. */
export class Credentials {
  constructor(private readonly database: Database) {}

  issue(
    kind: CredentialKind,
    userId: string,
    value: string,
    name = '',
    stores?: string[],
  ): { id: string; createdAt: string } {
    const [id, createdAt, lifetime] = [randomUUID(), inMs(0), LIFETIME_MS[kind]];
    this.database.prepare('DELETE FROM credentials WHERE expires_at <= ?').run(createdAt);
    const row = { id, kind, hash: digestOf(value), user_id: userId, name, stores: JSON.stringify(stores) };
    insertRows(this.database, 'credentials', [
      { ...row, created_at: createdAt, expires_at: lifetime && inMs(lifetime) },
    ]);
    return { id, createdAt };
  }

  /** Finds a credential that has not expired. */
  find(kind: CredentialKind, value: string): { userId: string; name: string; stores: string[] | null } | undefined {
    const sql = 'SELECT * FROM credentials WHERE kind = ? AND hash = ? AND (expires_at IS NULL OR expires_at > ?)';
    const [row] = selectRows<Row>(this.database, sql, kind, digestOf(value), inMs(0));
    if (row && (row.last_used_at ?? '') < inMs(-LAST_USE_PRECISION_MS)) {
      this.database.prepare('UPDATE credentials SET last_used_at = ? WHERE id = ?').run(inMs(0), row.id);
    }
    return row && { userId: row.user_id, name: row.name, stores: JSON.parse(row.stores ?? 'null') };
  }

  end(value: string): void {
    this.database.prepare('DELETE FROM credentials WHERE hash = ?').run(digestOf(value));
  }

  /** Ends the user's links and sign-ins, except the one given. */
  signOutElsewhere(userId: string, except = ''): void {
    this.database
      .prepare("DELETE FROM credentials WHERE user_id = ? AND kind != 'token' AND hash != ?")
      .run(userId, digestOf(except));
  }

  createToken(caller: Caller, name: string, stores?: string[]): ApiToken & { value: string } {
    const value = `smx_${randomSecret()}`;
    const issued = this.issue('token', caller.id, value, name, stores);
    return { ...issued, name, user: caller.name, lastUsedAt: null, stores: stores ?? null, value };
  }

  listTokens(caller: Caller): ApiToken[] {
    return this.database
      .prepare<string[], Omit<ApiToken, 'stores'> & { stores: string | null }>(
        `SELECT c.id, c.name, u.name AS user, created_at AS createdAt, last_used_at AS lastUsedAt, stores
         FROM credentials c JOIN users u ON u.id = user_id
         WHERE kind = 'token' AND (user_id = ? OR ? = 'admin') ORDER BY c.rowid`,
      )
      .all(caller.id, caller.role)
      .map((row) => ({ ...row, stores: JSON.parse(row.stores ?? 'null') }));
  }

  revokeToken(caller: Caller, id: string): void {
    if (!this.listTokens(caller).some((token) => token.id === id)) {
      throw new AppError('not_found', say.noToken({ id }));
    }
    this.database.prepare('DELETE FROM credentials WHERE id = ?').run(id);
  }
}
