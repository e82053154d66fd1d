import { randomUUID } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { OWNER } from '../contract/auth.ts';
import type { Access, Connector, ConnectorEdit, ConnectorTool, NewConnector } from '../contract/connectors.ts';
import { AppError } from '../contract/errors.ts';
import type { Feed } from '../platform/feed.ts';
import { isLoopback } from '../platform/outbound.ts';
import type { Database } from '../storage/database.ts';
import { AS_JSON, asSealedJson, SqlTable } from '../storage/sql-table.ts';
import type { Vault } from '../storage/vault.ts';
import type { Stores } from '../stores/stores.ts';
import { say } from './messages.ts';
import { keyRemover, toolsOf, withRemote } from './remote.ts';

interface ConnectorDeps {
  database: Database;
  vault: Vault;
  stores: Stores;
  feed: Feed;
}

function requireProtected({ url }: Access): void {
  const { protocol, hostname, username, password } = new URL(url);
  if (username || password) throw new AppError('invalid', say.credentialsInAddress());
  const isLocal = isLoopback(hostname) || (ipaddr.isValid(hostname) && ipaddr.parse(hostname).range() === 'private');
  if (protocol === 'https:' || isLocal) return;
  throw new AppError('invalid', say.useHttps());
}

/** The further MCP servers, and which stores' agents have them. */
export class Connectors {
  private readonly table: SqlTable<Connector, { sealed: Access }>;

  constructor(private readonly deps: ConnectorDeps) {
    this.table = new SqlTable(deps.database, 'connectors', {
      columns: `id, name, description, origin, reads,
        (SELECT json_group_array(storeId) FROM connector_stores WHERE connector = id) AS stores`,
      codecs: { stores: AS_JSON, reads: AS_JSON, sealed: asSealedJson(deps.vault) },
    });
  }

  list(): Connector[] {
    return this.table.select('ORDER BY name');
  }

  ofStore(storeId: string): Connector[] {
    return this.list().filter(({ stores }) => stores.includes(storeId));
  }

  find(reference: string): Connector {
    const found = this.list().find(
      ({ id, name }) => id === reference || name.toLowerCase() === reference.toLowerCase(),
    );
    if (found) return found;
    throw new AppError('not_found', say.noConnector({ reference }));
  }

  accessOf({ id }: Connector): Access {
    return this.table.hidden(id, 'sealed');
  }

  /** The ports of connectors on this computer. A page that could reach one would need no approval. */
  ports(): number[] {
    const urls = this.list().map(({ origin }) => new URL(origin));
    return urls.flatMap(({ hostname, port, protocol }) =>
      isLoopback(hostname) ? Number(port || (protocol === 'https:' ? 443 : 80)) : [],
    );
  }

  async tools(reference: string): Promise<ConnectorTool[]> {
    const connector = this.find(reference);
    const access = this.accessOf(connector);
    const withoutKeys = keyRemover(access);
    return (await withRemote(connector.name, access, toolsOf)).map(({ name, description = '', annotations }) => ({
      name,
      description: withoutKeys(description).slice(0, 1000),
      claimsToRead: annotations?.readOnlyHint === true,
      isRead: connector.reads.includes(name),
    }));
  }

  async add(
    { name, access, description = '', stores = [], reads = [] }: NewConnector,
    signal?: AbortSignal,
  ): Promise<Connector> {
    await this.check(name, access, reads);
    signal?.throwIfAborted();
    if (this.list().some((each) => each.name.toLowerCase() === name.toLowerCase())) {
      throw new AppError('conflict', say.nameTaken({ name }));
    }
    return this.save({ id: randomUUID(), name, description, stores, reads }, access);
  }

  /** Taking stores or reads away works while the server is down. */
  async edit(
    reference: string,
    { access: given, ...changes }: ConnectorEdit,
    signal?: AbortSignal,
  ): Promise<Connector> {
    const before = this.find(reference);
    const access = given && { ...given, url: given.url ?? this.accessOf(before).url };
    const added = changes.reads?.filter((name) => !before.reads.includes(name)) ?? [];
    if (access || added.length) await this.check(before.name, access ?? this.accessOf(before), added);
    signal?.throwIfAborted();
    const old = this.find(before.id);
    const { description = old.description, stores = old.stores, reads = old.reads } = changes;
    return this.save({ ...old, description, stores, reads }, access ?? this.accessOf(old));
  }

  remove(reference: string): void {
    this.table.remove(this.find(reference).id);
    this.deps.feed.publish({ topic: 'stores', storeId: null });
  }

  private async check(name: string, access: Access, reads: string[]): Promise<void> {
    requireProtected(access);
    const offered = (await withRemote(name, access, toolsOf)).map((tool) => tool.name);
    const unknown = reads.find((read) => !offered.includes(read));
    if (unknown)
      throw new AppError('invalid', say.noTool({ name, unknown, offered: offered.join(', ').slice(0, 2000) }));
  }

  private save({ id, name, description, stores, reads }: Omit<Connector, 'origin'>, access: Access): Connector {
    const { database } = this.deps;
    const storeIds = new Set(stores.map((store) => this.deps.stores.resolve(OWNER, store).id));
    database.transaction(() => {
      const { origin } = new URL(access.url);
      this.table.remove(id);
      this.table.insert({ id, name, description, origin, sealed: access, reads: [...new Set(reads)] });
      for (const storeId of storeIds) database.prepare('INSERT INTO connector_stores VALUES (?, ?)').run(storeId, id);
    })();
    this.deps.feed.publish({ topic: 'stores', storeId: null });
    return this.find(id);
  }
}
