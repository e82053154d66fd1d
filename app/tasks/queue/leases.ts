import { relative } from 'node:path';
import { log } from '../../platform/log.ts';
import type { Authority, Lease } from '../../mux/types.ts';
import { isDiskFull } from '../../storage/database.ts';
import type { Parts } from '../parts.ts';
import { recordSource } from '../files/sources.ts';
import { isApproved } from '../waiting.ts';

const COOKIE_REQUEST =
  'The task asks to read the **values** of the browser’s cookies. Whoever has them can sign in as this store. ' +
  'Jobs seldom need this; deny it unless you asked for it.';
/** A page or a script can be refused thousands of times. */
const MAX_NOTICES = 200;

/** Each task's hold on its browser. It lasts through waits, so that the task's tabs stay as they were. */
export class Leases {
  private readonly held = new Map<string, Lease>();
  private readonly ending = new Map<string, Promise<void>>();
  private readonly notices = new Map<string, { count: number; last: string }>();
  private readonly refusals = new Map<string, string>();

  constructor(private readonly parts: Parts) {}

  of(taskId: string): Lease {
    const lease = this.held.get(taskId) ?? this.open(taskId);
    this.held.set(taskId, lease);
    return lease;
  }

  /** The first action that the gate has refused on this lease. */
  refusal(taskId: string): string | undefined {
    return this.refusals.get(taskId);
  }

  rememberPage(taskId: string): void {
    const lastUrl = this.held.get(taskId)?.currentUrl;
    if (!lastUrl?.startsWith('http') || lastUrl === this.parts.records.get(taskId).lastUrl) return;
    try {
      this.parts.records.update(taskId, { lastUrl });
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }

  /** The browser obeys nothing more from the moment of the call. */
  end(taskId: string): Promise<void> {
    const lease = this.held.get(taskId);
    this.rememberPage(taskId);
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

  notice(taskId: string, level: 'info' | 'warning' | 'blocked', text: string): void {
    const { count, last } = this.notices.get(taskId) ?? { count: 0, last: '' };
    if (text === last || count > MAX_NOTICES) return;
    const shown = count < MAX_NOTICES ? text.slice(0, 2000) : 'Further notices are not shown. The rules still apply.';
    this.parts.records.addEvent(taskId, { type: 'notice', level, text: shown });
    if (this.held.has(taskId)) this.notices.set(taskId, { count: count + 1, last: text });
  }

  private authorityFor(taskId: string): Authority {
    const { records, changes } = this.parts;
    const authority = changes.authorityFor(taskId, { asksAlways: records.get(taskId).job.routine !== undefined });
    return {
      decide: (action, picture) => {
        const ruling = authority.decide(action, picture);
        if (typeof ruling === 'object' && !this.refusals.has(taskId)) this.refusals.set(taskId, ruling.refuse);
        return ruling;
      },
    };
  }

  private open(taskId: string): Lease {
    const { records, mux, home, changes } = this.parts;
    const { storeId, kind, lastUrl } = records.get(taskId);
    const workspace = home.workspace(taskId);
    return mux.lease({
      taskId,
      storeId,
      workspace,
      authority: this.authorityFor(taskId),
      outside: kind === 'client',
      resumeAt: lastUrl ?? undefined,
      notice: (level, text) => this.notice(taskId, level, text),
      mayReadCookies: () => isApproved(this.parts, taskId, 'cookies', COOKIE_REQUEST),
      downloaded: (file) => {
        changes.downloaded(taskId, file);
        const path = relative(workspace, file.path);
        recordSource(this.parts, taskId, { ...file, path }, 'downloaded');
        records.update(taskId, { files: [...new Set([...records.get(taskId).files, path])] });
      },
    });
  }
}
