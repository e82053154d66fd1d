import type { Text } from '../contract/text.ts';
import type { Access } from '../marketplaces/apis/client.ts';
import type { Credentials, Place } from '../marketplaces/apis/service.ts';
import type { Database } from '../storage/database.ts';
import { AS_JSON, AS_TEXT, asSealedJson, SqlTable } from '../storage/sql-table.ts';
import type { Vault } from '../storage/vault.ts';

export interface ConnectedPlace extends Place {
  /** Its code. */
  marketplace: string;
}

export interface StoredConnection {
  id: string;
  storeId: string;
  service: string;
  places: ConnectedPlace[];
  endpoint: string | null;
  expires: string | null;
  problem: Text | null;
  connectedAt: string;
  warnedAt: number | null;
  syncedAt: number | null;
}

/** Connections as they are stored. Only `accessOf` opens credentials. */
export class ConnectionRecords extends SqlTable<StoredConnection, { sealed: Credentials }> {
  constructor(database: Database, vault: Vault) {
    super(database, 'connections', {
      columns: 'id, storeId, service, places, endpoint, expires, problem, connectedAt, warnedAt, syncedAt',
      codecs: { places: AS_JSON, problem: AS_TEXT, sealed: asSealedJson(vault) },
    });
  }

  accessOf({ id, endpoint }: StoredConnection): Access {
    return { endpoint, credentials: this.hidden(id, 'sealed') };
  }

  /** False too where the vault can no longer open them. */
  holds(connection: StoredConnection, field: string, value: string | undefined): boolean {
    try {
      return this.accessOf(connection).credentials[field] === value;
    } catch {
      return false;
    }
  }
}
