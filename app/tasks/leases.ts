import type { Approvals } from '../approvals/approvals.ts';
import type { SiteApprovals } from '../approvals/sites.ts';
import type { Changes } from '../changes/changes.ts';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import { cut, shown, type Text } from '../contract/text.ts';
import type { Mux } from '../mux/mux.ts';
import type { Authority, Lease } from '../mux/types.ts';
import { log } from '../platform/log.ts';
import { isDiskFull } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { TaskApi } from '../task-api/task-api.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { say as sayOfWorkers } from '../workers/messages.ts';
import { say } from './messages.ts';

/** A page or a script can be refused thousands of times. */
const MAX_NOTICES = 200;

/** Each task's hold on its browser. A lease lasts through waits, so that the task's tabs stay as they were. */
export class Leases {
  private readonly held = new Map<string, Lease>();
  private readonly ending = new Map<string, Promise<void>>();
  private readonly notices = new Map<string, { count: number; last: string }>();
  private readonly refusals = new Map<string, Text>();

  constructor(
    private readonly home: Home,
    private readonly records: TaskRecords,
    private readonly approvals: Approvals,
    private readonly sites: SiteApprovals,
    private readonly mux: Pick<Mux, 'lease'>,
    private readonly api: TaskApi,
    private readonly changes: Pick<Changes, 'authorityFor'>,
  ) {}

  of(taskId: string): Lease {
    const held = this.held.get(taskId);
    const lease = held && !held.isLost ? held : this.open(taskId);
    this.held.set(taskId, lease);
    return lease;
  }

  /** For the live view. A task that waits has no lease after a restart until it is asked for. */
  watchedBy(caller: Caller, id: string): Lease {
    const row = this.records.resolve(caller, id);
    if (row.endedAt) throw new AppError('conflict', say.tabsClosed());
    return this.of(row.id);
  }

  /** Closes the tabs of the store's waiting tasks, which open them again when they go on. */
  async releaseStore({ id: storeId, name }: Store): Promise<void> {
    const rows = this.records.unended().filter((row) => row.storeId === storeId);
    if (rows.some(({ status }) => status === 'running'))
      throw new AppError('conflict', sayOfWorkers.storeBusy({ name }));
    await Promise.all(rows.map(({ id }) => this.end(id)));
  }

  /** When the task last sent anything to its browser or to the task API, by `awakeNow`. */
  lastActiveAt(taskId: string): number {
    return Math.max(this.held.get(taskId)?.lastActiveAt ?? 0, this.api.lastCallAt(taskId));
  }

  /** The first action that the gate has refused on this lease. */
  refusal(taskId: string): Text | undefined {
    return this.refusals.get(taskId);
  }

  /** The message behind words that the task was given by the gate or the task API, or that it gave in two languages. */
  recall(taskId: string): (words: string) => Text {
    const refusal = this.refusal(taskId);
    return (words) => (refusal && shown(refusal) === words ? refusal : this.api.recall(taskId, words));
  }

  rememberPage(taskId: string): void {
    const lastUrl = this.held.get(taskId)?.currentUrl;
    if (!lastUrl?.startsWith('http') || lastUrl === this.records.get(taskId).lastUrl) return;
    try {
      this.records.update(taskId, { lastUrl });
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }

  /** The browser obeys nothing more from the moment of the call. */
  end(taskId: string): Promise<void> {
    const lease = this.held.get(taskId);
    this.rememberPage(taskId);
    this.api.revoke(taskId);
    this.held.delete(taskId);
    this.notices.delete(taskId);
    this.refusals.delete(taskId);
    if (lease) {
      const ended = lease.end().catch((error: unknown) => log.warn({ err: error }, 'A task’s tabs did not close'));
      this.ending.set(
        taskId,
        ended.finally(() => this.ending.delete(taskId)),
      );
    }
    return this.settled(taskId);
  }

  /** Resolves once no earlier lease of the task is still closing. */
  async settled(taskId: string): Promise<void> {
    await this.ending.get(taskId);
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.held.keys(), ...this.ending.keys()].map((taskId) => this.end(taskId)));
  }

  notice(taskId: string, level: 'info' | 'warning' | 'blocked', text: Text): void {
    const { count, last } = this.notices.get(taskId) ?? { count: 0, last: '' };
    if (shown(text) === last || count > MAX_NOTICES) return;
    const notice = count < MAX_NOTICES ? cut(text, 2000) : say.noMoreNotices();
    this.records.addEvent(taskId, { type: 'notice', level, text: notice });
    if (this.held.has(taskId)) this.notices.set(taskId, { count: count + 1, last: shown(text) });
  }

  private authorityFor(taskId: string): Authority {
    const { records, changes } = this;
    const authority = changes.authorityFor(taskId, { asksAlways: records.get(taskId).job.routine !== undefined });
    return {
      decide: async (action, picture) => {
        const ruling = await authority.decide(action, picture);
        if (typeof ruling === 'object' && !ruling.isQuiet && !this.refusals.has(taskId))
          this.refusals.set(taskId, ruling.refuse);
        return ruling;
      },
    };
  }

  private open(taskId: string): Lease {
    const { records, mux, home } = this;
    const { storeId, kind, lastUrl } = records.get(taskId);
    const workspace = home.workspace(taskId);
    const lease = mux.lease({
      taskId,
      storeId,
      workspace,
      authority: this.authorityFor(taskId),
      outside: kind === 'client',
      resumeAt: lastUrl ?? undefined,
      notice: (level, text) => this.notice(taskId, level, text),
      sites: { known: () => this.sites.knownTo(taskId), ask: (url) => this.sites.ask(taskId, url) },
      mayReadCookies: ({ asks }) =>
        this.approvals.isApproved(taskId, { type: 'cookies' }, asks ? say.cookieRequest() : undefined),
    });
    this.api.admit({ taskId, storeId, workspace }, lease.token);
    return lease;
  }
}
