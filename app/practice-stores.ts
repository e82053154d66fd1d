import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { OWNER } from './contract/auth.ts';
import { PRACTICE_TAG } from './contract/business.ts';
import { NewTask } from './contract/tasks.ts';
import { defineMessages, shown } from './contract/text.ts';
import type { Services } from './parts.ts';
import { hasCode, writeAtomically } from './platform/files.ts';
import { log } from './platform/log.ts';
import { ACCOUNTS, type Account, type Practice, startPractice } from './practice/index.ts';
import { fillHistory } from './practice-history.ts';
import { practiceContext } from './stores/practice-context.ts';

const Saved = z.object({
  url: z.string().default(''),
  /** By account. A store that its owner has removed stays here, so that it is not made again. */
  stores: z
    .record(z.string(), z.object({ id: z.string(), firstTask: z.string().optional(), filledOn: z.string().optional() }))
    .default({}),
});

const say = defineMessages('server', { practiceGoal: ['Export the sales report', '导出销售报告'] });

const REFILL_MS = 3_600_000;
const OWN_ACCOUNTS: Account[] = ACCOUNTS.slice(0, 2);

/** The two stores that a newcomer gets, and their marketplace. */
export class PracticeStores {
  private readonly path: string;
  private readonly saved: z.infer<typeof Saved>;

  constructor(
    private readonly deps: Pick<Services, 'home' | 'stores' | 'lifecycle' | 'secrets' | 'tasks' | 'history'>,
  ) {
    this.path = deps.home.path('practice.json');
    this.saved = Saved.parse(existsSync(this.path) ? JSON.parse(readFileSync(this.path, 'utf8')) : {});
  }

  exist(): boolean {
    return Object.values(this.saved.stores).some(({ id }) => this.deps.stores.find(id));
  }

  /** On its last port, unless another program has taken that. */
  startMarketplace(): Promise<Practice> {
    return startPractice({ port: Number(this.saved.url.split(':').at(-1)) }).catch((error: unknown) => {
      if (!hasCode(error, 'EADDRINUSE')) throw error;
      return startPractice({ port: 0 });
    });
  }

  /** Makes the stores, or points them at the marketplace's new address. */
  async settle(url: string): Promise<void> {
    const { stores, lifecycle } = this.deps;
    for (const account of OWN_ACCOUNTS) {
      const id = this.saved.stores[account.id]?.id ?? (await this.add(account, url));
      const store = stores.find(id);
      if (!store || url === this.saved.url) continue;
      if (this.saved.url) await lifecycle.edit(id, { context: store.context.replaceAll(this.saved.url, url) });
      this.deps.secrets.set(id, { name: 'password', value: account.password, sites: [url], totp: false });
    }
    this.saved.url = url;
    this.save();
  }

  /** Launches each store's first job, again if it failed before. Gives the tasks' ids. */
  async launchFirstJobs(): Promise<string[]> {
    const { stores, tasks } = this.deps;
    const launched: string[] = [];
    for (const entry of Object.values(this.saved.stores)) {
      if (stores.find(entry.id)?.paused !== false) continue;
      if (entry.firstTask && tasks.get(OWNER, entry.firstTask).status !== 'failed') continue;
      const title = say.practiceGoal();
      const job = { store: entry.id, goal: shown(title), routine: 'practice-sales-export' };
      entry.firstTask = (await tasks.launch(OWNER, NewTask.parse(job), { title })).id;
      launched.push(entry.firstTask);
      this.save();
    }
    return launched;
  }

  /** Fills the stores' history now, and again on each new day. Gives what stops that. */
  keepFilled({ state }: Practice): () => void {
    let timer: NodeJS.Timeout | undefined;
    let isStopped = false;
    const fillOne = async ([account, entry]: [string, { id: string; filledOn?: string }]): Promise<void> => {
      if (!this.deps.stores.find(entry.id)) return;
      const first = state.market(account, 'US');
      const { today } = first;
      if (entry.filledOn === today) return;
      await fillHistory(this.deps.history, entry.id, [first, state.market(account, 'DE')], entry.filledOn);
      entry.filledOn = today;
      this.save();
    };
    const failed = (error: unknown): unknown =>
      isStopped || log.error(error, 'A practice store’s history was not filled');
    const fill = async (): Promise<void> => {
      await Promise.all(Object.entries(this.saved.stores).map((store) => fillOne(store).catch(failed)));
      if (!isStopped) timer = setTimeout(() => void fill(), REFILL_MS);
    };
    timer = setTimeout(() => void fill());
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }

  private async add(account: Account, url: string): Promise<string> {
    const { id } = await this.deps.lifecycle.add({
      name: `${account.name} (practice)`,
      tags: [PRACTICE_TAG],
      context: practiceContext(url, account),
    });
    this.saved.stores[account.id] = { id };
    this.save();
    return id;
  }

  private save(): void {
    writeAtomically(this.path, JSON.stringify(this.saved));
  }
}
