import { inChild } from '../../analysis/calls.ts';
import type { backendOperations } from '../../contract/backends.ts';
import type { connectionOperations } from '../../contract/connections.ts';
import { AppError } from '../../contract/errors.ts';
import { requireExpected } from '../../contract/expected.ts';
import type { storeEditOperations } from '../../contract/store-edits.ts';
import type { storeOperations } from '../../contract/stores.ts';
import type { workerOperations } from '../../contract/workers.ts';
import { MARKETPLACES, PLATFORMS } from '../../marketplaces/marketplaces.ts';
import { editStores } from '../../stores/edit-many.ts';
import { importStores, MAX_CELLS } from '../../stores/import.ts';
import { importProfiles } from '../../stores/profile-import.ts';
import { cancellationOf, type Handlers, type Served } from '../handlers.ts';
import { say } from '../messages.ts';

export function storeHandlers({
  stores,
  secrets,
  sites,
  lifecycle,
  mux,
  database,
  providers,
}: Served): Handlers<typeof storeOperations & typeof storeEditOperations> {
  return {
    listStores: (_, caller) => stores.list(caller),
    listPlatforms: () =>
      PLATFORMS.map(({ id, name }) => ({
        id,
        name,
        marketplaces: MARKETPLACES.flatMap(({ platform, code, country, currency }) =>
          platform.id === id ? { code, country, currency } : [],
        ),
      })),
    addStore: (fields) => lifecycle.add(fields),
    importStores: async ({ content, apply, ...options }) =>
      importStores({ stores, lifecycle }, await inChild('cells', { content, options, maxCells: MAX_CELLS }), apply),
    getStore: ({ store }, caller) => stores.resolve(caller, store),
    editStore({ store, expected, ...changes }, caller) {
      const old = stores.resolve(caller, store);
      requireExpected(old, expected);
      return lifecycle.edit(old.id, changes);
    },
    editStores: (edit, caller) => editStores({ database, stores, providers }, caller, edit),
    removeStore: ({ store }, caller) => lifecycle.remove(stores.resolve(caller, store)),
    setPaused({ store, stores: several, paused }, caller) {
      if (store && several) throw new AppError('invalid', say.storeOrStores());
      if (store) return [stores.setPaused(stores.resolve(caller, store).id, paused)];
      const chosen = several?.map((each) => stores.resolve(caller, each)) ?? stores.list(caller);
      return chosen.map(({ id }) => stores.setPausedByAll(id, paused));
    },
    checkPolicy: ({ store, url }, caller) => lifecycle.check(stores.resolve(caller, store), url),
    listApprovedSites: ({ store }, caller) => sites.list(stores.resolve(caller, store).id),
    removeApprovedSite: ({ store, site }, caller) => sites.remove(stores.resolve(caller, store).id, site),
    listSecrets: ({ store }, caller) => secrets.list(stores.resolve(caller, store).id),
    setSecret({ store, expected, value, ...secret }, caller) {
      const { id } = stores.resolve(caller, store);
      requireExpected(
        secrets.list(id).find(({ name }) => name === secret.name),
        expected,
      );
      return value ? secrets.set(id, { ...secret, value }) : secrets.setSites(id, secret.name, secret.sites);
    },
    removeSecret: ({ store, name }, caller) => secrets.remove(stores.resolve(caller, store).id, name),
    listSessions: (_, caller) => stores.list(caller).map(({ id }) => lifecycle.session(id)),
    openBrowser: ({ store, url }, caller) => lifecycle.openBrowser(stores.resolve(caller, store), url),
    closeBrowser: ({ store }, caller) => lifecycle.closeBrowser(stores.resolve(caller, store).id),
    saveBrowsers: () => mux.saveCookies(),
    resetBrowser: ({ store }, caller) => lifecycle.resetBrowser(stores.resolve(caller, store)),
    resetAllBrowsers: () => lifecycle.resetAllBrowsers(),
  };
}

export function backendHandlers(deps: Served): Handlers<typeof backendOperations> {
  const { backends, backendRecords: records, browsers } = deps;
  return {
    listBackends: () => browsers.kinds(),
    listBrowserAccounts: () => records.accounts(),
    connectBrowserAccount: async ({ kind, profiles, tags, ...fields }, _, { response }) =>
      importProfiles(
        deps,
        await backends.connect(kind, fields, cancellationOf(response)),
        { profiles, tags },
        'recent',
      ),
    listBrowserProfiles: ({ account }) => backends.profiles(records.account(account), 'fresh'),
    importBrowserProfiles: ({ account, ...chosen }) => importProfiles(deps, records.account(account), chosen, 'fresh'),
    removeBrowserAccount: ({ account }) => backends.remove(account),
  };
}

export function workerHandlers({ workers, machines, stores, leases }: Served): Handlers<typeof workerOperations> {
  return {
    listWorkers: () => workers.list(),
    addWorker: ({ name }) => workers.add(name),
    removeWorker: ({ worker }) => workers.remove(worker),
    moveStore({ store, worker }, caller) {
      const found = stores.resolve(caller, store);
      return machines.move(found.id, worker, () => leases.releaseStore(found));
    },
  };
}

export function connectionHandlers({
  connections,
  stores,
  sync,
  tasks,
}: Served): Handlers<typeof connectionOperations> {
  return {
    listConnectionServices: () => connections.services(),
    listConnections: ({ store }, caller) => connections.list(caller, store),
    connectMarketplace: ({ store, ...input }, caller, { response }) =>
      connections.connect(stores.resolve(caller, store), input, cancellationOf(response)),
    syncHistory: async ({ store, ...wanted }, caller) =>
      tasks.get(caller, await sync.launch(caller, stores.resolve(caller, store), wanted)),
    disconnectMarketplace: ({ id }) => connections.disconnect(id),
  };
}
