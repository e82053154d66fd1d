import { type Database, selectRows, selectValue } from '../../storage/database.ts';
import type { Mailboxes } from './mailboxes.ts';

export interface ListedMail {
  id: number;
  mailbox: string;
  from: string;
  subject: string;
  receivedAt: string;
}

export interface MailQuery {
  id?: number;
  after?: number;
  before?: number;
  /** An address, or a domain with its subdomains. */
  from?: string;
  subject?: string;
  seenSince?: string;
  receivedSince?: string;
}

const CONDITIONS: Record<keyof MailQuery, string> = {
  id: 'id = :id',
  after: 'id > :after',
  before: 'id < :before',
  from: `(sender = lower(:from) OR substr(sender, -length(:from) - 1) IN ('@' || lower(:from), '.' || lower(:from)))`,
  subject: 'instr(lower(subject), lower(:subject))',
  seenSince: 'seenAt >= :seenSince',
  receivedSince: 'receivedAt >= :receivedSince',
};

/** Begins a digest's subject. A digest is about every store, so no store's task may read it, or a reply to it. */
export const DIGEST_MARK = 'shopmux · ';

const OF_STORE = `mails JOIN mail_links USING (mailbox) WHERE store = :storeId
  AND (address IS NULL OR address IN (SELECT value FROM json_each(recipients)))`;
const FIELDS = 'id, mailbox, sender AS "from", subject, receivedAt';

/** The one place that says which mail is a store's. */
export class MailIndex {
  constructor(
    private readonly database: Database,
    private readonly mailboxes: Mailboxes,
  ) {}

  /** What the store's tasks may see, which leaves out sign-in codes and digests of alerts. */
  visible(storeId: string, query: MailQuery, first: 'oldest' | 'newest', limit: number): ListedMail[] {
    const given = Object.entries(CONDITIONS).filter(([name]) => query[name as keyof MailQuery] !== undefined);
    return this.database
      .prepare<object, ListedMail>(
        `SELECT ${FIELDS} FROM ${OF_STORE} AND sender NOT IN (SELECT value FROM json_each(:withheld))
         AND NOT instr(subject, '${DIGEST_MARK}')
         ${given.map(([, condition]) => `AND ${condition}`).join(' ')}
         ORDER BY id ${first === 'oldest' ? 'ASC' : 'DESC'} LIMIT :limit`,
      )
      .all({ ...query, storeId, limit, withheld: JSON.stringify(this.mailboxes.codeSenders()) });
  }

  /** The newest mail with a sign-in code. No task may read it. */
  newestCode(storeId: string, sender: string, after: number): ListedMail | undefined {
    const sql = `SELECT ${FIELDS} FROM ${OF_STORE} AND sender = :sender AND id > :after ORDER BY id DESC LIMIT 1`;
    return selectRows<ListedMail>(this.database, sql, { storeId, sender, after })[0];
  }

  lastId(): number {
    return selectValue<number | null>(this.database, 'SELECT max(id) FROM mails') ?? 0;
  }
}
