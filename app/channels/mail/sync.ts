import type { HeldMailbox } from '../../contract/channels.ts';
import { AppError, textOf } from '../../contract/errors.ts';
import { pack } from '../../contract/stored-text.ts';
import { sentences, type Text } from '../../contract/text.ts';
import { insertRows, selectValues, updateRow } from '../../storage/database.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { type Arrival, Imap, MAX_MAIL_BYTES, type Position } from './imap.ts';
import type { Mailboxes } from './mailboxes.ts';

interface State extends Position {
  since: string;
  failures: number;
}

const CHECK_MS = 60_000;
const SLOWEST_CHECK_MS = 15 * 60_000;
const FAILURES_TO_TELL = 3;

/** Keeps the list of each mailbox's mail in step with its server, and tells people when it cannot. */
export class MailboxSync {
  private readonly connections = new Map<string, Imap>();
  private readonly dueAt = new Map<string, number>();

  constructor(
    private readonly deps: Pick<ChannelDeps, 'database' | 'approvals' | 'clock'>,
    private readonly mailboxes: Mailboxes,
  ) {
    mailboxes.events.on('changed', (id) => this.drop(id));
  }

  async checkDue(): Promise<void> {
    const ids = selectValues<string>(this.deps.database, 'SELECT id FROM mailboxes');
    const due = ids.filter((id) => (this.dueAt.get(id) ?? 0) <= this.deps.clock.now());
    await Promise.allSettled(due.map((id) => this.check(id)));
  }

  /** Rejects if any of the store's mailboxes cannot be read: that must not pass for having no mail. */
  async checkStore(storeId: string): Promise<void> {
    const mailboxes = this.mailboxes.ofStore(storeId);
    if (!mailboxes.length) {
      throw new AppError('not_found', say.storeHasNoMailbox());
    }
    await Promise.all(mailboxes.map(({ id }) => this.check(id)));
  }

  /** A failure is the mailbox's `problem`. */
  async checkNow(reference: string): Promise<HeldMailbox> {
    const { id } = this.mailboxes.find(reference);
    await Promise.allSettled([this.check(id)]);
    return this.mailboxes.find(id);
  }

  async check(id: string): Promise<void> {
    const { database, clock } = this.deps;
    this.dueAt.set(id, Number.POSITIVE_INFINITY);
    try {
      const keep = database.transaction((found: Arrival[], now: Position) => this.keep(id, found, now));
      await this.connectionTo(id).arrivals(() => this.stateOf(id), new Date(this.stateOf(id).since), keep);
      this.dueAt.set(id, clock.now() + CHECK_MS);
    } catch (error) {
      // A check that `drop` cut off says nothing about the mailbox.
      if (this.dueAt.has(id)) this.failed(id, textOf(error));
      throw error;
    }
  }

  async source({ id, mailbox }: { id: number; mailbox: string }): Promise<Buffer> {
    const select = this.deps.database.prepare<[number], number | null>('SELECT uid FROM mails WHERE id = ?').pluck();
    await this.check(mailbox);
    const source = await this.connectionTo(mailbox).source(() => ({
      ...this.stateOf(mailbox),
      uid: select.get(id) ?? null,
    }));
    if (!source) throw new AppError('not_found', say.mailGone({ id }));
    if (source.length <= MAX_MAIL_BYTES) return source;
    throw new AppError('too_large', say.mailTooLarge({ id, max: MAX_MAIL_BYTES / 2 ** 20 }));
  }

  /** Ends the connection. If the mailbox is still there, it is checked again at once. */
  private drop(id: string): void {
    this.connections.get(id)?.close();
    this.connections.delete(id);
    this.dueAt.delete(id);
  }

  close(): void {
    for (const id of this.connections.keys()) this.drop(id);
  }

  private connectionTo(id: string): Imap {
    const imap = this.connections.get(id) ?? new Imap(this.mailboxes.open(id));
    this.connections.set(id, imap);
    return imap;
  }

  private stateOf(id: string): State {
    const state = this.deps.database
      .prepare<[string], State>('SELECT uidValidity, lastUid, since, failures FROM mailboxes WHERE id = ?')
      .get(id);
    if (!state) throw new AppError('not_found', say.mailboxRemoved());
    return state;
  }

  /** A mail that is known under an old UID keeps its id, so that no cursor meets it twice. */
  private keep(mailbox: string, found: Arrival[], position: Position): void {
    const { database, clock } = this.deps;
    const now = new Date(clock.now()).toISOString();
    const { uidValidity, failures } = this.stateOf(mailbox);
    if (uidValidity !== position.uidValidity) {
      database.prepare('UPDATE mails SET uid = NULL WHERE mailbox = ?').run(mailbox);
    }
    const renumber = database.prepare(
      `UPDATE mails SET uid = :uid
       WHERE id = (SELECT min(id) FROM mails WHERE mailbox = :mailbox AND fingerprint = :fingerprint AND uid IS NULL)`,
    );
    for (const arrival of found) {
      const seenAt = uidValidity === null ? arrival.receivedAt : now;
      const row = { ...arrival, mailbox, seenAt, recipients: JSON.stringify(arrival.recipients) };
      if (!renumber.run(row).changes) insertRows(database, 'mails', [row]);
    }
    updateRow(database, 'mailboxes', mailbox, { ...position, checkedAt: now, failures: 0, problem: null });
    if (failures) this.deps.approvals.clearAlert({ type: 'mailbox', id: mailbox });
  }

  private failed(id: string, problem: Text): void {
    const { database, clock } = this.deps;
    const failures = this.stateOf(id).failures + 1;
    this.dueAt.set(id, clock.now() + Math.min(CHECK_MS * 2 ** (failures - 1), SLOWEST_CHECK_MS));
    updateRow(database, 'mailboxes', id, { failures, problem: pack(problem) });
    if (failures < FAILURES_TO_TELL) return;
    const { address } = this.mailboxes.find(id);
    const advice = say.mailboxAdvice();
    this.deps.approvals.alert({ type: 'mailbox', id }, say.mailboxFailing({ address }), sentences([problem, advice]));
  }
}
