import { hash } from 'node:crypto';
import type { FetchMessageObject, ImapFlow, MailboxObject } from 'imapflow';
import pLimit from 'p-limit';
import type { HeldMailbox } from '../../contract/channels.ts';
import { AppError, messageOf } from '../../contract/errors.ts';
import { systemFailureOf } from '../../contract/system-failures.ts';
import { chunksOf } from '../../platform/chunks.ts';
import { mailServerOf } from '../hosts.ts';
import { say } from '../messages.ts';
import { clip, complaintOf } from '../text.ts';

type Login = Pick<HeldMailbox, 'address' | 'user' | 'imap' | 'folder'> & { password: string };

/** How far a folder has been read. A UID means nothing under another UIDVALIDITY. */
export interface Position {
  uidValidity: string | null;
  lastUid: number;
}

export interface Arrival {
  uid: number;
  fingerprint: string;
  sender: string;
  recipients: string[];
  subject: string;
  /** By the server's clock. The sender's own date is never used. */
  receivedAt: string;
}

export const MAX_MAIL_BYTES = 50 * 1024 * 1024;
const UIDS_AT_ONCE = 500;
/** Longer than the pause between two checks, so that one sign-in serves them all. */
const SILENCE_MS = 90_000;

function arrivalOf({ uid, envelope = {}, internalDate }: FetchMessageObject): Arrival {
  const { from = [], to = [], cc = [], subject = '', messageId, date } = envelope;
  const addresses = (list: typeof to): string[] => list.map(({ address = '' }) => clip(address, 254).toLowerCase());
  const [[sender = ''], recipients] = [addresses(from), addresses([...to, ...cc])];
  const fingerprint = hash('sha256', JSON.stringify([messageId, date, sender, recipients, subject]), 'base64');
  return {
    uid,
    fingerprint,
    sender,
    recipients,
    subject: clip(subject, 600),
    receivedAt: new Date(new Date(internalDate ?? Number.NaN).getTime() || Date.now()).toISOString(),
  };
}

/** One folder, opened read-only: nothing is marked, moved or deleted. */
export class Imap {
  private client: ImapFlow | undefined;
  private readonly inTurn = pLimit(1);
  private closed = false;

  constructor(private readonly login: Login) {}

  check(): Promise<void> {
    return this.inFolder(async () => {});
  }

  /** What came after the position or, if the folder is new or renumbered, all since the date. */
  arrivals(position: () => Position, since: Date, keep: (found: Arrival[], now: Position) => void): Promise<void> {
    return this.inFolder(async (client, folder) => {
      const uidValidity = String(folder.uidValidity);
      const before = position();
      const isSame = uidValidity === before.uidValidity;
      const after = isSame ? before.lastUid : 0;
      const search = async (query: object): Promise<number[]> => {
        const uids = folder.exists ? await client.search(query, { uid: true }) : [];
        if (!uids) throw new AppError('unavailable', say.listRefused());
        return uids;
      };
      // This search comes first: mail that arrives between the two searches must not be passed over.
      const last = isSame ? after : ((await search({ seq: '*' })).at(-1) ?? 0);
      // `n:*` always matches the last mail, even one below n.
      const uids = (await search(isSame ? { uid: `${after + 1}:*` } : { since })).filter((uid) => uid > after);
      const found: Arrival[] = [];
      for (const page of chunksOf(uids, UIDS_AT_ONCE)) {
        const messages = await client.fetchAll(page, { envelope: true, internalDate: true }, { uid: true });
        found.push(...messages.filter(({ envelope }) => envelope).map(arrivalOf));
      }
      // QQ Mail answers a search that it does not understand with every mail.
      const wanted = found.filter(({ receivedAt }) => isSame || new Date(receivedAt) >= since);
      keep(
        wanted.sort((a, b) => a.uid - b.uid),
        { uidValidity, lastUid: Math.max(last, uids.at(-1) ?? 0) },
      );
    });
  }

  /** Undefined if the mail has left the folder. One byte past the limit is fetched, so that a larger mail shows. */
  source(locate: () => { uid: number | null; uidValidity: string | null }): Promise<Buffer | undefined> {
    return this.inFolder(async (client, folder) => {
      const { uid, uidValidity } = locate();
      if (uidValidity !== String(folder.uidValidity)) throw new AppError('unavailable', say.renumbered());
      if (uid === null) return undefined;
      const message = await client.fetchOne(String(uid), { source: { maxLength: MAX_MAIL_BYTES + 1 } }, { uid: true });
      return message ? message.source : undefined;
    });
  }

  close(): void {
    this.closed = true;
    this.client?.close();
  }

  private inFolder<T>(work: (client: ImapFlow, folder: MailboxObject) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      const kept = this.client?.usable ? this.client : undefined;
      try {
        const client = kept ?? (await this.connect());
        return await work(client, await client.mailboxOpen(this.login.folder, { readOnly: true }));
      } catch (error) {
        this.client?.close();
        this.client = undefined;
        // A kept connection may have died while the computer slept.
        if (kept) return attempt();
        throw this.failure(error);
      }
    };
    return this.inTurn(attempt);
  }

  private async connect(): Promise<ImapFlow> {
    const { ImapFlow } = await import('imapflow');
    if (this.closed) throw new AppError('unavailable', say.readingEnded());
    const { startTls, ...server } = mailServerOf(this.login.imap);
    this.client = new ImapFlow({
      ...server,
      doSTARTTLS: startTls,
      auth: { user: this.login.user, pass: this.login.password },
      logger: false,
      disableAutoIdle: true,
      connectionTimeout: 20_000,
      socketTimeout: SILENCE_MS,
    });
    // The command that was running fails with the same error.
    await this.client.on('error', () => {}).connect();
    return this.client;
  }

  private failure(error: unknown): AppError {
    const { address, password, imap, folder } = this.login;
    const { authenticationFailed, mailboxMissing, responseText, reason, code } = Object(error);
    const said = complaintOf(responseText || reason || messageOf(error) || code || '', [password]);
    const problem = authenticationFailed
      ? say.signInRefused({ imap, said })
      : mailboxMissing
        ? say.noFolder({ folder })
        : say.imapFailed({ imap, said: error instanceof AppError ? error.text : systemFailureOf(error, said) });
    return new AppError('unavailable', say.unreadableMailbox({ address, problem }));
  }
}
