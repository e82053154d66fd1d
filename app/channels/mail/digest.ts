import { figuresOf, summaryInPlace } from '../../alerts/inbox.ts';
import { say } from '../../alerts/messages.ts';
import { type MergedAlert, mergedByKey } from '../../contract/alerts.ts';
import type { HeldMailbox, MailDigest } from '../../contract/channels.ts';
import { textOf } from '../../contract/errors.ts';
import { lines, list, shown, type Text } from '../../contract/text.ts';
import { selectValues } from '../../storage/database.ts';
import type { ChannelDeps } from '../deps.ts';
import { readerFor } from '../text.ts';
import { DIGEST_MARK } from './mail-index.ts';
import type { Mailboxes } from './mailboxes.ts';
import { checkSmtp, type SmtpOutcome, transmit } from './smtp.ts';

const RETRY_MS = 5 * 60_000;
const ITEMS_SHOWN = 10;

function blockOf(merged: MergedAlert<Text>, base: string): Text {
  const [{ kind, raisedBy }] = merged;
  const stores = merged.flatMap((alert) => {
    const { items, itemCount, link } = alert;
    const more = itemCount > ITEMS_SHOWN && say.andMore({ count: itemCount - ITEMS_SHOWN });
    const about = itemCount > 0 && list([...items.slice(0, ITEMS_SHOWN), more]);
    return [summaryInPlace(alert), figuresOf(alert), about, `${base}${link ?? '/'}\n`];
  });
  return lines([kind === 'unchecked' ? say.notChecked() : raisedBy, '─'.repeat(20), ...stores]);
}

/** Mails each digest of alerts. It is queued with the news, and worded when it leaves, without what has closed since. */
export class MailDigests {
  /** By mailbox. Infinite while one is being sent. */
  private readonly nextAt = new Map<string, number>();

  constructor(
    private readonly deps: Pick<ChannelDeps, 'database' | 'alerts' | 'clock' | 'consoleUrl'>,
    private readonly mailboxes: Mailboxes,
  ) {
    deps.alerts.onNews((news) => {
      const insert = deps.database.prepare(
        'INSERT OR IGNORE INTO digest_mail_queue SELECT id, ? FROM mailboxes WHERE digest IS NOT NULL',
      );
      for (const { id } of news.flat()) insert.run(id);
    });
  }

  async tick(): Promise<void> {
    const { database, clock } = this.deps;
    const waiting = selectValues<string>(database, 'SELECT DISTINCT mailbox FROM digest_mail_queue');
    const due = waiting.filter((id) => (this.nextAt.get(id) ?? 0) <= clock.now());
    await Promise.all(
      due.map(async (id) => {
        this.nextAt.set(id, Infinity);
        let isTaken = false;
        try {
          isTaken = await this.deliver(this.mailboxes.find(id));
        } finally {
          this.nextAt.set(id, isTaken ? 0 : clock.now() + RETRY_MS);
        }
      }),
    );
  }

  /** False where it has to be tried again. A mail that may have left is not repeated. */
  private async deliver({ id, address, digest }: HeldMailbox): Promise<boolean> {
    const { database, alerts } = this.deps;
    const check = { source: `mailbox:${id}`, name: say.mailDigest(), storeId: null };
    const queued = selectValues<string>(database, 'SELECT alert FROM digest_mail_queue WHERE mailbox = ?', id);
    const news = mergedByKey(alerts.stillOpen(queued).filter(({ key }) => key !== `unsent:${id}`));
    const outcome = digest && news.length ? await this.send(id, digest, news) : undefined;
    if (!database.open) return false;
    const link = `/settings/mail?edit=${id}`;
    if (outcome?.status === 'failed') {
      alerts.raise(check, { key: `unsent:${id}`, summary: say.mailNotSent({ address, said: outcome.said }), link });
      return false;
    }
    database.transaction(() => {
      database
        .prepare('DELETE FROM digest_mail_queue WHERE mailbox = ? AND alert IN (SELECT value FROM json_each(?))')
        .run(id, JSON.stringify(queued));
      if (!outcome) return alerts.close(check, `unsent:${id}`);
      const said = outcome.status === 'sent' ? outcome.refused.join(', ') : outcome.said;
      alerts.checked(check, said ? [{ key: `in-doubt:${id}`, summary: say.mailInDoubt({ address, said }), link }] : []);
    })();
    return true;
  }

  private async send(
    id: string,
    { to, language, consoleUrl }: MailDigest,
    news: MergedAlert<Text>[],
  ): Promise<SmtpOutcome> {
    const mailbox = this.mailboxes.open(id);
    const account = { ...mailbox, smtp: mailbox.smtp! };
    try {
      // A server that is down must not leave the mail in doubt.
      await checkSmtp(account);
    } catch (error) {
      return { status: 'failed', said: shown(textOf(error), readerFor(language)) };
    }
    const base = new URL(consoleUrl ?? this.deps.consoleUrl).origin;
    return transmit(account, {
      from: mailbox.address,
      to,
      subject: DIGEST_MARK + shown(say.digestSubject({ count: news.length }), readerFor(language)),
      text: shown(lines(news.map((merged) => blockOf(merged, base))), readerFor(language)),
      attachments: [],
    });
  }
}
