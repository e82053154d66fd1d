import { sentences, shown } from '../../contract/text.ts';
import type { ChannelDeps } from '../deps.ts';
import type { MailQuery } from './mail-index.ts';
import { type MailSummary, summaryOf, type MailDeps, type MailTask, UNTRUSTED } from './reading.ts';

interface Wait {
  taskId: string;
  storeId: string;
  query: string;
  until: number;
}

/** How far a mail server's clock may be behind this one. */
const SKEW_MS = 5 * 60_000;

/** Tasks that have given up their slot until a mail comes. */
export class MailWaits {
  constructor(private readonly deps: Omit<MailDeps, 'stateOf'> & Pick<ChannelDeps, 'records' | 'waits'>) {
    deps.waits.add(this);
  }

  /** Gives the mail if it has come since the task began. Otherwise the task now waits. */
  async begin({ taskId, storeId }: MailTask, wanted: MailQuery, minutes: number): Promise<MailSummary | undefined> {
    const { database, sync, index, clock } = this.deps;
    await sync.checkStore(storeId);
    const seenSince = this.deps.records.get(taskId).createdAt;
    const query = { ...wanted, seenSince, receivedSince: new Date(Date.parse(seenSince) - SKEW_MS).toISOString() };
    const [mail] = index.visible(storeId, query, 'oldest', 1);
    if (mail) return summaryOf(mail);
    database
      .prepare('REPLACE INTO mail_waits VALUES (?, ?, ?, ?)')
      .run(taskId, storeId, JSON.stringify(query), clock.now() + minutes * 60_000);
    return undefined;
  }

  reasonOf(taskId: string): 'mail' | undefined {
    return this.deps.database.prepare('SELECT 1 FROM mail_waits WHERE taskId = ?').get(taskId) ? 'mail' : undefined;
  }

  cancel(taskId: string): void {
    this.deps.database.prepare('DELETE FROM mail_waits WHERE taskId = ?').run(taskId);
  }

  wakeDue(): void {
    const { database } = this.deps;
    for (const wait of database.prepare<[], Wait>('SELECT * FROM mail_waits').all()) {
      const news = this.newsFor(wait);
      if (!news) continue;
      database.transaction(() => {
        this.cancel(wait.taskId);
        this.deps.waits.wake(wait.taskId, news);
      })();
    }
  }

  private newsFor({ storeId, query, until }: Wait): string | undefined {
    const { index, mailboxes, clock } = this.deps;
    const [mail] = index.visible(storeId, JSON.parse(query), 'oldest', 1);
    if (mail) return `The mail that you waited for has come. ${UNTRUSTED}\n${JSON.stringify(summaryOf(mail))}`;
    const linked = mailboxes.ofStore(storeId);
    if (!linked.length) return 'The wait is over: this store no longer has a mailbox.';
    if (clock.now() < until) return undefined;
    // After a sleep or a restart, the mail may be on the server and not yet listed.
    if (linked.some(({ checkedAt, problem }) => !problem && Date.parse(checkedAt ?? '') < until)) return undefined;
    const problems = linked.flatMap(({ problem }) => problem ?? []);
    return problems.length
      ? `The time is up, and whether the mail came is unknown. ${shown(sentences(problems))}`
      : 'The time is up, and no such mail has come.';
  }
}
