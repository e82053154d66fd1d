import type {
  AccountFields,
  AccountPlan,
  BackendFields,
  BrowserAccount,
  BrowserPlan,
  StoreBackend,
} from '../contract/backends.ts';
import { PLAIN_CHROME } from '../contract/backends.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import { type Database, selectRows, selectValue } from '../storage/database.ts';
import { AS_JSON, asSealedJson, SqlTable } from '../storage/sql-table.ts';
import type { Vault } from '../storage/vault.ts';
import { say } from './messages.ts';

/** Sites are on the ports below this, so those are never closed to pages. */
const FIRST_PRIVATE_PORT = 1024;
const KIND = "shown ->> 'kind'";

export interface BackendAssignment {
  shown: StoreBackend;
  claim: string | undefined;
  accountId: string | undefined;
  fields: BackendFields;
}

type PlanRow = Pick<BrowserPlan, 'storeId' | 'storeName' | 'kind'> & { accountId: string | null; sealed: Buffer };

/** Which browser each store has, and the vendors' accounts. All that could be secret is sealed. */
export class BackendRecords {
  private readonly accountTable: SqlTable<BrowserAccount, { sealed: AccountFields }>;

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {
    this.accountTable = new SqlTable(database, 'browser_accounts', {
      columns: `id, kind, name, address,
        (SELECT json_group_array(store_id) FROM store_backends WHERE account_id = id) AS storeIds`,
      codecs: { storeIds: AS_JSON, sealed: asSealedJson(vault) },
    });
  }

  kindOf(storeId: string): string {
    const sql = `SELECT ${KIND} FROM store_backends WHERE store_id = ?`;
    return selectValue(this.database, sql, storeId) ?? PLAIN_CHROME.kind;
  }

  of(storeId: string): BrowserPlan | undefined {
    return this.plans('store_id', storeId)[0];
  }

  ofKind(kind: string): BrowserPlan[] {
    return this.plans(KIND, kind);
  }

  /** The store that has this profile or endpoint. */
  holderOf(claim: string | undefined): { id: string; name: string } | undefined {
    const sql = 'SELECT id, name FROM stores JOIN store_backends ON id = store_id WHERE claim = ?';
    return selectRows<{ id: string; name: string }>(this.database, sql, claim ?? null)[0];
  }

  assertFree(claim: string | undefined, storeId: string | undefined): void {
    const holder = this.holderOf(claim);
    if (holder && holder.id !== storeId) {
      throw new AppError('conflict', say.browserTaken({ name: holder.name }));
    }
  }

  assign(storeId: string, { shown, claim, accountId, fields }: BackendAssignment): void {
    this.assertFree(claim, storeId);
    this.database
      .prepare('REPLACE INTO store_backends VALUES (?, ?, ?, ?, ?)')
      .run(storeId, accountId ?? null, claim ?? null, JSON.stringify(shown), this.vault.seal(JSON.stringify(fields)));
  }

  accounts(): BrowserAccount[] {
    return this.accountTable.select('ORDER BY rowid');
  }

  /** By id or name. */
  account(reference: string): BrowserAccount {
    const accounts = this.accounts();
    const found =
      accounts.find(({ id, name }) => id === reference || name === reference) ??
      accounts.find(({ name }) => looseName(name) === looseName(reference));
    if (found) return found;
    throw new AppError('not_found', say.noAccount({ reference }));
  }

  unseal(accountId: string): AccountPlan | undefined {
    const [row] = this.accountTable.select('WHERE id = ?', accountId);
    if (!row) return undefined;
    const { storeIds: _storeIds, ...known } = row;
    return { ...this.accountTable.hidden(accountId, 'sealed'), ...known };
  }

  saveAccount({ id, kind, name, address, ...fields }: AccountPlan): BrowserAccount {
    this.database
      .prepare(
        'INSERT INTO browser_accounts VALUES (?, ?, ?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET address = excluded.address, sealed = excluded.sealed',
      )
      .run(id, kind, name, address, this.vault.seal(JSON.stringify(fields)));
    return this.account(name);
  }

  removeAccount(id: string): void {
    const names = this.plans('account_id', id).map(({ storeName }) => `"${storeName}"`);
    if (names.length) {
      throw new AppError('conflict', say.accountInUse({ names }));
    }
    this.accountTable.remove(id);
  }

  /** Where the vendors' clients listen. A page that reached one could list or open every store. */
  ports(): number[] {
    const ports = this.accounts().map(({ address }) => Number(new URL(address).port));
    return [...new Set(ports)].filter((port) => port >= FIRST_PRIVATE_PORT);
  }

  private plans(column: string, value: string): BrowserPlan[] {
    const sql = `SELECT id AS storeId, name AS storeName, ${KIND} AS kind, account_id AS accountId, sealed
      FROM stores JOIN store_backends ON id = store_id WHERE ${column} = ? ORDER BY stores.rowid`;
    return selectRows<PlanRow>(this.database, sql, value).map(({ accountId, sealed, ...known }) => ({
      ...(JSON.parse(this.vault.open(sealed)) as BackendFields),
      ...known,
      account: accountId ? this.unseal(accountId) : undefined,
    }));
  }
}
