import { rm } from 'node:fs/promises';
import { OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { BrowserSession, NewStore, Store, StoreChanges, StoreFields, Verdict } from '../contract/stores.ts';
import { checkPage } from '../policy/domains.ts';
import type { Home } from '../storage/home.ts';
import type { Backends } from './backends.ts';
import { say } from './messages.ts';
import type { PageSightings } from './page-sightings.ts';
import type { Stores } from './stores.ts';

interface LifecycleDeps {
  home: Home;
  stores: Stores;
  sightings: PageSightings;
  backends: Backends;
  ownPorts: () => number[];
  engine: { addStore(store: Store): unknown; removeStore(store: Store): unknown };
  mux: { openForPerson(storeId: string, url?: string): Promise<void> };
  browsers: {
    state(storeId: string): BrowserSession['state'];
    close(storeId: string): Promise<void>;
    wipe(storeId: string): Promise<void>;
  };
  providers: { find(reference: string): { id: string } };
  history: { removeStore(storeId: string): Promise<void> };
  tasks: { stopStore(storeId: string): Promise<void> };
}

/** Changes a store together with all that hangs on it: wrapper, guard, browser and tasks. */
export class StoreLifecycle {
  constructor(private readonly deps: LifecycleDeps) {}

  /** Throws what `add` would, and changes nothing. */
  async validate({ backend, ...fields }: NewStore): Promise<void> {
    this.deps.stores.validate(this.withProviderId(fields));
    if (backend) await this.deps.backends.prepare(backend);
  }

  async add({ backend, ...fields }: NewStore): Promise<Store> {
    const { home, stores, engine, backends } = this.deps;
    const assign = backend && (await backends.prepare(backend));
    const store = await stores.add(this.withProviderId(fields));
    try {
      // The back end is assigned at once, so that no task finds the store with plain Chrome.
      await assign?.(store.id);
      await engine.addStore(store);
      return stores.resolve(OWNER, store.id);
    } catch (error) {
      stores.remove(store.id);
      await rm(home.store(store.id), { recursive: true, force: true });
      throw error;
    }
  }

  async edit(id: string, { backend, ...changes }: StoreChanges): Promise<Store> {
    const { stores, backends, sightings } = this.deps;
    const assign = backend && (await backends.prepare(backend, id));
    const before = stores.edit(id, this.withProviderId(changes));
    await assign?.(id);
    const after = stores.resolve(OWNER, id);
    const keepsProfile =
      before.backend.ownsProfile && after.backend.ownsProfile && before.backend.kind === after.backend.kind;
    if (backend && (backend.copyFrom || !keepsProfile)) sightings.forget(id);
    return after;
  }

  /** The record goes last, so that a removal which was cut short can be repeated. */
  async remove(store: Store): Promise<Store> {
    const { home, stores, tasks, browsers, engine } = this.deps;
    stores.setPaused(store.id, true);
    await tasks.stopStore(store.id);
    await browsers.wipe(store.id);
    await engine.removeStore(store);
    await rm(home.store(store.id), { recursive: true, force: true });
    stores.remove(store.id);
    await this.deps.history.removeStore(store.id);
    // For a task that was queued meanwhile.
    await tasks.stopStore(store.id);
    return store;
  }

  check(store: Store, url: string): Verdict {
    return checkPage(store, url, this.deps.ownPorts());
  }

  session(id: string): BrowserSession {
    return { ...this.deps.sightings.of(id), state: this.deps.browsers.state(id) };
  }

  async openBrowser(store: Store, url: string | undefined): Promise<BrowserSession> {
    if (store.paused) throw new AppError('conflict', say.paused({ name: store.name }));
    const page = url ?? this.session(store.id).lastUrl ?? 'about:blank';
    const { allowed, reason } = this.check(store, page);
    if (url && !allowed) throw new AppError('invalid', say.pageRefused({ name: store.name, reason }));
    await this.deps.mux.openForPerson(store.id, allowed ? page : undefined);
    return this.session(store.id);
  }

  async closeBrowser(id: string): Promise<BrowserSession> {
    await this.deps.browsers.close(id);
    return this.session(id);
  }

  async resetAllBrowsers(): Promise<void> {
    const own = this.deps.stores.list().filter(({ backend }) => backend.ownsProfile);
    await Promise.all(own.map((store) => this.resetBrowser(store)));
  }

  async resetBrowser({ id, name, backend }: Store): Promise<BrowserSession> {
    if (!backend.ownsProfile) {
      throw new AppError('conflict', say.notOurProfile({ name }));
    }
    await this.deps.browsers.wipe(id);
    this.deps.sightings.forget(id);
    return this.session(id);
  }

  private withProviderId<T extends Partial<StoreFields>>(fields: T): T {
    return fields.provider ? { ...fields, provider: this.deps.providers.find(fields.provider).id } : fields;
  }
}
