import type { SiteRule } from './contract/sites.ts';
import type { Mux } from './mux/mux.ts';
import { unlessSame } from './mux/rules.ts';
import type { RuleSnapshot, UsableSecret } from './mux/types.ts';
import type { Feed } from './platform/feed.ts';
import { log } from './platform/log.ts';
import type { Stores } from './stores/stores.ts';

interface RuleSources {
  stores: Stores;
  secretsOf(storeId: string): UsableSecret[];
  siteRules(): SiteRule[];
  ownPorts(): number[];
}

/** Watches stores, secrets, site rules, reads and ports on the feed, and pushes each change to the mux. */
export class RulePublisher {
  readonly close: () => void;
  private snapshot: RuleSnapshot = { stores: new Map(), siteRules: [], ownPorts: [] };
  private readonly pushes = new Set<Promise<void>>();

  constructor(
    feed: Feed,
    private readonly mux: Pick<Mux, 'setRules'>,
    private readonly sources: RuleSources,
  ) {
    this.push({ stores: this.accessOf(null), siteRules: sources.siteRules() });
    this.close = feed.subscribe(({ topic, storeId, taskId }) => {
      if (topic === 'stores') this.push({ stores: this.accessOf(storeId) });
      else if (topic === 'skills' || (topic === 'changes' && !taskId)) {
        this.push({ siteRules: unlessSame(this.snapshot.siteRules, sources.siteRules()) });
      }
    });
  }

  /** Resolves once the browsers follow any rule that `work` has changed. */
  async applying<T>(work: () => T): Promise<Awaited<T>> {
    const earlier = new Set(this.pushes);
    const result = await work();
    await Promise.all([...this.pushes].filter((push) => !earlier.has(push)));
    return result;
  }

  private push(changed: Partial<RuleSnapshot>): void {
    this.snapshot = {
      ...this.snapshot,
      ...changed,
      ownPorts: unlessSame(this.snapshot.ownPorts, this.sources.ownPorts()),
    };
    const push = this.mux
      .setRules(this.snapshot)
      .catch((error: unknown) => log.error(error, 'A browser did not take its new rules'))
      .finally(() => this.pushes.delete(push));
    this.pushes.add(push);
  }

  /** Reads one store afresh or, with null, all. */
  private accessOf(storeId: string | null): RuleSnapshot['stores'] {
    const { stores } = this.sources;
    const all = new Map(storeId ? this.snapshot.stores : []);
    for (const store of storeId ? [stores.find(storeId) ?? []].flat() : stores.list()) {
      try {
        all.set(
          store.id,
          unlessSame(this.snapshot.stores.get(store.id), { ...store, secrets: this.sources.secretsOf(store.id) }),
        );
      } catch (error) {
        all.set(store.id, error as Error);
      }
    }
    return all;
  }
}
