import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { InputOf } from '../contract/client.ts';
import { AppError } from '../contract/errors.ts';
import type { Provider } from '../contract/providers.ts';
import type { Text } from '../contract/text.ts';
import type { Database } from '../storage/database.ts';
import { AS_FLAG, AS_JSON, SqlTable } from '../storage/sql-table.ts';
import type { Vault } from '../storage/vault.ts';
import { say } from './messages.ts';
import { assertTermsAllow } from './presets.ts';
import { type AuthStyle, check, type Upstream } from './upstream.ts';

interface Row extends Provider {
  sealedKey: Buffer;
  auth: AuthStyle;
}

function present({ sealedKey: _sealedKey, auth: _auth, ...provider }: Row): Provider {
  return provider;
}

/** People paste the address with or without the path that clients add. */
function baseOf(address: string): string {
  const url = new URL(address);
  if (url.username || url.password || url.search) {
    throw new AppError('invalid', say.plainBaseUrl());
  }
  assertTermsAllow(url);
  return url.origin + url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
}

export class Providers {
  private readonly table: SqlTable<Row>;

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {
    this.table = new SqlTable(database, 'providers', { codecs: { prices: AS_JSON, isDefault: AS_FLAG } });
  }

  list(): Provider[] {
    return this.table.select('ORDER BY rowid').map(present);
  }

  find(idOrName: string): Provider {
    return present(this.row(idOrName));
  }

  /** With no provider named, the default; with no model named, the provider's own. */
  resolve(idOrName: string | undefined, model: string | undefined): Upstream {
    const row = idOrName ? this.row(idOrName) : this.table.select('WHERE isDefault')[0];
    if (!row) {
      throw new AppError('conflict', say.noneYet());
    }
    const { name, baseUrl, auth } = row;
    const chosen = model ?? row.model;
    const price = new Map(Object.entries(row.prices)).get(chosen);
    return { name, baseUrl, auth, model: chosen, price, key: this.vault.open(row.sealedKey) };
  }

  async add(
    { name, model, key, prices = {}, ...input }: InputOf<'addProvider'>,
    signal?: AbortSignal,
  ): Promise<Provider> {
    const fields = { id: randomUUID(), name, model, baseUrl: baseOf(input.baseUrl) };
    this.requireFreeName(fields);
    const auth = await check({ ...fields, key });
    signal?.throwIfAborted();
    return this.save({ ...fields, auth, prices, sealedKey: this.vault.seal(key), isDefault: false });
  }

  async edit(
    provider: string,
    change: Omit<InputOf<'editProvider'>, 'provider'>,
    signal?: AbortSignal,
  ): Promise<Provider> {
    const old = this.row(provider);
    const { name = old.name, model = old.model, prices = old.prices } = change;
    const baseUrl = change.baseUrl ? baseOf(change.baseUrl) : old.baseUrl;
    const row = { ...old, name, model, prices, baseUrl, isDefault: change.isDefault || old.isDefault };
    if (row.baseUrl !== old.baseUrl && !change.key) {
      throw new AppError('invalid', say.keyAgain());
    }
    if (change.key || row.model !== old.model) {
      const key = change.key ?? this.vault.open(old.sealedKey);
      row.auth = await check({ ...row, key });
      row.sealedKey = this.vault.seal(key);
      signal?.throwIfAborted();
      if (!isDeepStrictEqual(this.row(old.id), old)) {
        throw new AppError('stale', say.changedMeanwhile({ name: old.name }));
      }
    }
    return this.save(row);
  }

  /** `choosers` are the stores and schedules, each of which may name a provider. */
  remove(idOrName: string, choosers: { name: Text; provider?: string | null }[]): void {
    const { id, name } = this.row(idOrName);
    const users = choosers.filter(({ provider }) => provider === id || provider === name).map((each) => each.name);
    if (users.length) throw new AppError('conflict', say.inUse({ name, users }));
    this.database.transaction(() => {
      this.table.remove(id);
      this.keepOneDefault();
    })();
  }

  private save({ id, ...row }: Row): Provider {
    this.requireFreeName({ id, name: row.name });
    this.database.transaction(() => {
      if (row.isDefault) this.database.exec('UPDATE providers SET isDefault = 0');
      this.table.save(id, row);
      this.keepOneDefault();
    })();
    return this.find(id);
  }

  private keepOneDefault(): void {
    this.database.exec(
      'UPDATE providers SET isDefault = 1 WHERE id = (SELECT id FROM providers ORDER BY isDefault DESC, rowid LIMIT 1)',
    );
  }

  private requireFreeName({ id, name }: { id: string; name: string }): void {
    if (this.database.prepare('SELECT 1 FROM providers WHERE name = ? AND id != ?').get(name, id)) {
      throw new AppError('conflict', say.nameTaken({ name }));
    }
  }

  private row(idOrName: string): Row {
    const [row] = this.table.select('WHERE id = ? OR name = ?', idOrName, idOrName);
    if (!row) throw new AppError('not_found', say.noProvider({ idOrName }));
    return row;
  }
}
