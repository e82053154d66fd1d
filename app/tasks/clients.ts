import { type Caller, OWNER } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Message } from '../contract/text.ts';
import type { OutsideCalls } from '../engine/types.ts';
import type { TaskCreator } from '../task-records/creator.ts';
import { say } from './messages.ts';
import type { RunDeps } from './run.ts';
import type { ActiveRun, TaskRuns } from './runs.ts';

const MAX_CLIENTS_PER_STORE = 100;

/** Makes the tasks that an outside program drives: over CDP, or through a store's wrapper in a shell. */
export class Clients implements OutsideCalls {
  constructor(
    private readonly deps: Pick<RunDeps, 'home' | 'stores' | 'records' | 'leases'>,
    private readonly creator: TaskCreator,
    private readonly runs: TaskRuns,
  ) {}

  async connect(caller: Caller, store: string): Promise<{ id: string; cdpUrl: string }> {
    const { row } = await this.begin(caller, store, say.cdpClient());
    return { id: row.id, cdpUrl: this.deps.leases.of(row.id).cdpUrl };
  }

  async open(storeId: string): ReturnType<OutsideCalls['open']> {
    const { home, leases } = this.deps;
    const { row, stop } = await this.begin(OWNER, storeId, say.shellCaller());
    return { taskId: row.id, token: leases.of(row.id).token, workspace: home.workspace(row.id), ended: stop.signal };
  }

  private async begin(by: Caller, reference: string, goal: Message): Promise<ActiveRun> {
    const { records, stores } = this.deps;
    const store = stores.resolve(by, reference);
    const open = records.select("WHERE scope = ? AND status = 'running' AND kind = 'client'", store.id);
    if (open.length >= MAX_CLIENTS_PER_STORE)
      throw new AppError('rate_limited', say.tooManyClients({ name: store.name, count: open.length }));
    return this.runs.begin(records.get(await this.creator.create({ kind: 'client', by, store, goal })));
  }
}
