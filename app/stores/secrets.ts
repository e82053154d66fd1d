import { Secret as Seed, TOTP, URI } from 'otpauth';
import { AppError } from '../contract/errors.ts';
import type { Secret } from '../contract/stores.ts';
import type { Feed } from '../platform/feed.ts';
import { parsePattern } from '../policy/patterns.ts';
import type { Database } from '../storage/database.ts';
import type { Vault } from '../storage/vault.ts';
import { say } from './messages.ts';

interface Row {
  name: string;
  sealed: Buffer;
  sites: string;
  totp: number;
  updated_at: string;
}

interface OpenSecret extends Secret {
  /** The password, or the TOTP seed in base32. */
  value: string;
  /** What to type now. */
  current(): string;
}

const MIN_SEED_BYTES = 10;

/** Takes the key as sites show it, in spaced base32, or the `otpauth://` address that their QR code holds. */
function parseTotp(text: string): TOTP {
  try {
    const value = text.trim();
    const totp = /^otpauth:/i.test(value)
      ? URI.parse(value)
      : new TOTP({ secret: Seed.fromBase32(value.replace(/[\s-]/g, '')) });
    if (totp instanceof TOTP && totp.secret.bytes.length >= MIN_SEED_BYTES) return totp;
  } catch {
    // The library's message quotes the value.
  }
  throw new AppError('invalid', say.notTotpSeed());
}

function described(row: Row): Secret {
  return { name: row.name, sites: JSON.parse(row.sites), totp: row.totp === 1, updatedAt: row.updated_at };
}

/** Passwords and TOTP seeds, sealed by the vault. */
export class Secrets {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly feed: Feed,
  ) {}

  list(storeId: string): Secret[] {
    return this.rows(storeId).map(described);
  }

  /** The secrets with their values: for the mux and for redaction, never for a response. */
  open(storeId: string): OpenSecret[] {
    return this.rows(storeId).map((row) => {
      const value = this.vault.open(row.sealed);
      if (!row.totp) return { ...described(row), value, current: () => value };
      const totp = parseTotp(value);
      return { ...described(row), value: totp.secret.base32, current: () => totp.generate() };
    });
  }

  set(storeId: string, { name, value, sites, totp }: Omit<Secret, 'updatedAt'> & { value: string }): Secret {
    for (const site of sites) parsePattern(site);
    if (totp) parseTotp(value);
    const updatedAt = new Date().toISOString();
    this.database
      .prepare('INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?, ?, ?)')
      .run(storeId, name, this.vault.seal(value), JSON.stringify(sites), Number(totp), updatedAt);
    this.feed.publish({ topic: 'stores', storeId });
    return { name, sites, totp, updatedAt };
  }

  setSites(storeId: string, name: string, sites: string[]): Secret {
    const row = this.rows(storeId).find((each) => each.name === name);
    if (!row) throw new AppError('not_found', say.secretNeedsValue({ name }));
    return this.set(storeId, { ...described(row), value: this.vault.open(row.sealed), sites });
  }

  remove(storeId: string, name: string): void {
    const { changes } = this.database.prepare('DELETE FROM secrets WHERE store_id = ? AND name = ?').run(storeId, name);
    if (!changes) throw new AppError('not_found', say.noSecret({ name }));
    this.feed.publish({ topic: 'stores', storeId });
  }

  private rows(storeId: string): Row[] {
    return this.database.prepare<[string], Row>('SELECT * FROM secrets WHERE store_id = ? ORDER BY name').all(storeId);
  }
}
