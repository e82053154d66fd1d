import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Approvals } from '../approvals/approvals.ts';
import { type Caller, mayUse, OWNER } from '../contract/auth.ts';
import type { Connection, ConnectionService, NewConnection } from '../contract/connections.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { Text } from '../contract/text.ts';
import { type Access, ApiClient } from '../marketplaces/apis/client.ts';
import type { Api, ApiService, Change } from '../marketplaces/apis/service.ts';
import { type KnownService, SERVICES } from '../marketplaces/loaded.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { DAY_MS, dayOf, shifted } from '../platform/dates.ts';
import type { Feed } from '../platform/feed.ts';
import { readBuild } from '../skills/build-record.ts';
import type { Database } from '../storage/database.ts';
import type { Vault } from '../storage/vault.ts';
import type { Stores } from '../stores/stores.ts';
import { accessIn, placesOpenedBy } from './checks.ts';
import { say } from './messages.ts';
import { type ConnectedPlace, ConnectionRecords, type StoredConnection } from './records.ts';

interface ConnectionDeps {
  database: Database;
  vault: Vault;
  feed: Feed;
  stores: Stores;
  approvals: Approvals;
}

/** What the rest of the server gets of a connection: calls, and never the credentials. */
export interface Link extends Omit<StoredConnection, 'service'> {
  service: KnownService;
  api(signal: AbortSignal): Api;
}

/** A link in one of its marketplaces. */
export interface Route {
  link: Link;
  place: ConnectedPlace;
}

export type NamedAccount = Pick<ConnectedPlace, 'account' | 'accountName'>;

const WARNING_DAYS = 14;
const WARN_AGAIN_MS = 4 * DAY_MS;

function isExpiring({ expires }: Pick<StoredConnection, 'expires'>): boolean {
  return expires !== null && expires <= shifted(dayOf(Date.now()), WARNING_DAYS);
}

export function accountLabel({ account, accountName }: NamedAccount): string {
  return account === accountName ? account : `${accountName} (${account})`;
}

/** Whether the site shows the account that the route reaches. A SKU on any other site is another thing. */
function serves({ link: { endpoint, service }, place }: Route, site: string): boolean {
  const { regions, domains = [] } = service.platform;
  const hosts = [
    place.host,
    ...domains,
    ...(regions === 'currencies' ? [] : regions.flatMap(({ host }) => host ?? [])),
  ];
  return site === endpoint || hosts.some((host) => `.${new URL(site).hostname}`.endsWith(`.${host}`));
}

/** The stores' connections to the marketplaces' official APIs. */
export class Connections {
  readonly records: ConnectionRecords;
  private readonly clients = new Map<string, ApiClient>();
  private readonly version = readBuild().version;

  constructor(private readonly deps: ConnectionDeps) {
    this.records = new ConnectionRecords(deps.database, deps.vault);
  }

  services(): z.input<typeof ConnectionService>[] {
    return SERVICES.map(({ id, name, gives, steps, fields, consentUrl = null, expiring }) => ({
      id,
      name,
      gives,
      steps,
      fields: fields.map(({ name, label, isSecret, isOptional }) => ({ name, label, isSecret, isOptional })),
      consentUrl,
      expiresAfterDays: expiring?.days ?? null,
    }));
  }

  list(caller: Caller, store?: string): z.input<typeof Connection>[] {
    const links = this.links(store && this.deps.stores.resolve(caller, store).id);
    return links.filter(({ storeId }) => mayUse(caller, storeId)).map((link) => this.present(link));
  }

  /** Of one store, or of all. */
  links(storeId?: string): Link[] {
    const order = 'ORDER BY service, connectedAt';
    const stored = storeId ? this.records.select(`WHERE storeId = ? ${order}`, storeId) : this.records.select(order);
    return stored.map((each) => ({
      ...each,
      service: this.serviceOf(each.service),
      api: (signal) => this.clientOf(each.id, each.service).with(signal),
    }));
  }

  /** With a site, only those that serve it. */
  routes(storeId: string, site?: string): Route[] {
    const all = this.links(storeId).flatMap((link) => link.places.map((place) => ({ link, place })));
    return all.filter((route) => !site || serves(route, site));
  }

  /** The site for a change set whose rows can all go by the store's APIs. */
  siteFor(storeId: string, marketplace: string, rows: Pick<Change, 'entity' | 'field'>[]): string | undefined {
    const links = this.routes(storeId).flatMap(({ link, place }) => (place.marketplace === marketplace ? link : []));
    const used = rows.map((row) => links.find(({ service }) => service.writer.covers(row)));
    if (!used[0] || used.includes(undefined)) return undefined;
    const endpoints = new Set(used.map((link) => link!.endpoint));
    return (endpoints.size === 1 && used[0].endpoint) || used[0].service.backOffice(marketplaceOf(marketplace));
  }

  async connect(
    store: Store,
    input: NewConnection,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<z.input<typeof Connection>> {
    const service = this.serviceOf(input.service);
    const trial = new ApiClient(service, accessIn(service, input), { version: this.version });
    const places = await placesOpenedBy(
      trial.with(signal),
      service,
      trial.access.credentials,
      store,
      input.marketplace,
    );
    signal.throwIfAborted();
    const id = this.deps.database.transaction(() =>
      this.keep(this.deps.stores.resolve(OWNER, store.id), service, trial.access, places, input),
    )();
    this.forgetClient(id, service);
    this.review();
    this.announce(store.id);
    return this.list(OWNER, store.id).find((each) => each.id === id)!;
  }

  disconnect(id: string): void {
    const link = this.links().find((each) => each.id === id);
    if (!link) throw new AppError('not_found', say.noSuchConnection({ id }));
    this.records.remove(id);
    this.forgetClient(id, link.service);
    this.review();
    this.announce(link.storeId);
  }

  /** Puts credentials that will soon expire in the inbox, and takes out what is about a connection that has gone. */
  review(): void {
    const { approvals } = this.deps;
    const links = this.links();
    for (const { subject } of approvals.items.alerts())
      if (subject?.type === 'connection' && !links.some(({ id }) => id === subject.id)) approvals.clearAlert(subject);
    for (const link of links) {
      if (!isExpiring(link) || link.problem || Date.now() - (link.warnedAt ?? 0) < WARN_AGAIN_MS) continue;
      this.records.update(link.id, { warnedAt: Date.now() });
      this.tell(link, (store) => say.expiring({ store, service: link.service.name, day: link.expires! }));
    }
  }

  close(): void {
    for (const client of this.clients.values()) client.close(new Error('The server is stopping.'));
  }

  /** The same account again gets the new credentials, and keeps the countries that it had. */
  private keep(
    store: Store,
    service: KnownService,
    access: Access,
    opened: ConnectedPlace[],
    input: NewConnection,
  ): string {
    const isSameAccount = ({ account }: ConnectedPlace): boolean => opened.some((place) => place.account === account);
    const own = this.records.select('WHERE storeId = ? AND service = ? ORDER BY connectedAt', store.id, service.id);
    const isOpened = ({ marketplace }: ConnectedPlace): boolean =>
      opened.some((place) => place.marketplace === marketplace);
    const isNear = (place: ConnectedPlace): boolean =>
      isOpened(place) || opened.some(({ host }) => host === place.host);
    const earlier = own.find(({ places }) => places.some((place) => isSameAccount(place) && isNear(place)));
    const clash = own
      .flatMap((each) => each.places.filter((place) => each !== earlier || !isSameAccount(place)))
      .find(isOpened);
    if (clash)
      throw new AppError(
        'conflict',
        say.otherAccount({ marketplace: clash.marketplace, account: accountLabel(clash) }),
      );
    this.requireOneSeller(store, service, opened);
    for (const { storeId, service: other, places } of earlier || input.shared ? [] : this.links()) {
      const same = storeId !== store.id && other.platform === service.platform && places.find(isSameAccount);
      if (same)
        throw new AppError(
          'conflict',
          say.taken({ store: this.deps.stores.find(storeId)!.name, account: accountLabel(same) }),
        );
    }

    const places = [...opened, ...((input.marketplace && earlier?.places.filter((place) => !isOpened(place))) || [])];
    const id = earlier?.id ?? randomUUID();
    const expires = input.expires ?? this.expiryOf(service, access, earlier);
    const fresh = { problem: null, warnedAt: null, syncedAt: null, connectedAt: new Date().toISOString() };
    const { endpoint, credentials: sealed } = access;
    this.records.save(id, { storeId: store.id, service: service.id, places, endpoint, sealed, expires, ...fresh });
    this.deps.approvals.clearAlert({ type: 'connection', store: store.id, id });
    // History takes only the marketplaces that a store lists, if it lists any.
    const accounts = [...new Set([...store.accounts, ...places.map(({ marketplace }) => marketplace)])];
    if (store.accounts.length && accounts.length > store.accounts.length) this.deps.stores.edit(store.id, { accounts });
    return id;
  }

  /** In one marketplace, all of a store's services must be the same seller's. */
  private requireOneSeller(store: Store, service: KnownService, opened: ConnectedPlace[]): void {
    const isComparable = ({ lacksSellerId, notOfSeller }: ConnectedPlace): boolean => !lacksSellerId || !!notOfSeller;
    for (const { link, place } of this.routes(store.id)) {
      const other = opened.find(
        ({ marketplace, account }) => marketplace === place.marketplace && account !== place.account,
      );
      if (link.service.id === service.id || !other || ![place, other].every(isComparable)) continue;
      const [own, given] = [accountLabel(place), accountLabel(other)];
      throw new AppError('conflict', say.otherSeller({ service: link.service.name, own, given }));
    }
  }

  /** No service says when a secret was made, so this is the latest that it can expire. */
  private expiryOf(
    { expiring }: ApiService,
    { credentials }: Access,
    earlier: StoredConnection | undefined,
  ): string | null {
    if (!expiring) return null;
    const isSame = earlier && this.records.holds(earlier, expiring.field, credentials[expiring.field]);
    return isSame ? earlier.expires : shifted(dayOf(Date.now()), expiring.days);
  }

  private serviceOf(id: string): KnownService {
    const service = SERVICES.find((each) => each.id === id);
    if (service) return service;
    throw new AppError('invalid', say.noSuchService({ service: id, known: SERVICES.map((each) => each.id) }));
  }

  private clientOf(id: string, serviceId: string): ApiClient {
    const [service, [stored]] = [this.serviceOf(serviceId), this.records.select('WHERE id = ?', id)];
    if (!stored) throw new AppError('conflict', say.closed({ service: service.name }));
    let isRefused = stored.problem !== null;
    const onVerdict = (refusal?: AppError): void => {
      if (isRefused !== (isRefused = refusal !== undefined)) this.setProblem(id, refusal?.text);
    };
    if (!this.clients.has(id))
      this.clients.set(id, new ApiClient(service, this.records.accessOf(stored), { version: this.version, onVerdict }));
    return this.clients.get(id)!;
  }

  private forgetClient(id: string, { name }: ApiService): void {
    this.clients.get(id)?.close(new AppError('conflict', say.closed({ service: name })));
    this.clients.delete(id);
  }

  private setProblem(id: string, problem: Text | undefined): void {
    const link = this.links().find((each) => each.id === id);
    if (!link) return;
    this.records.update(id, { problem });
    this.deps.approvals.clearAlert({ type: 'connection', store: link.storeId, id });
    if (problem) this.tell(link, (store) => say.refused({ store, problem }));
    this.announce(link.storeId);
  }

  private tell({ id, storeId, service }: Link, about: (store: string) => Text): void {
    const { name } = this.deps.stores.find(storeId)!;
    const title = say.about({ store: name, service: service.name });
    this.deps.approvals.alert({ type: 'connection', store: storeId, id }, title, about(name));
  }

  private announce(storeId: string): void {
    this.deps.feed.publish({ topic: 'stores', storeId });
  }

  private present(link: Link): z.input<typeof Connection> {
    const { id, storeId, service, places, endpoint, problem, expires, connectedAt } = link;
    const { account, accountName } = places[0]!;
    const doubted = places.find(({ notOfSeller }) => notOfSeller);
    return {
      id,
      storeId,
      store: this.deps.stores.find(storeId)!.slug,
      service: service.id,
      serviceName: service.name,
      account,
      accountName,
      marketplaces: places.map(({ marketplace }) => marketplace),
      endpoint,
      status: problem ? 'refused' : isExpiring(link) ? 'expiring' : 'working',
      problem,
      warning: doubted ? say.notOfSeller({ account: accountLabel(doubted), seller: doubted.notOfSeller! }) : null,
      expires,
      connectedAt,
      syncedAt: link.syncedAt === null ? null : new Date(link.syncedAt).toISOString(),
    };
  }
}
