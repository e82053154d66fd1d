import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { say as sayOfAlerts } from '../../alerts/messages.ts';
import { OWNER } from '../../contract/auth.ts';
import type { CodeRule, HeldMailbox, MailboxEdit, MailLink, NewMailbox } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { PLATFORMS } from '../../marketplaces/marketplaces.ts';
import { DAY_MS } from '../../platform/dates.ts';
import { parsePattern } from '../../policy/patterns.ts';
import { AS_JSON, AS_TEXT, SqlTable } from '../../storage/sql-table.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { Imap } from './imap.ts';
import { checkSmtp } from './smtp.ts';

type MailAccount = Omit<HeldMailbox, 'checkedAt' | 'problem'> & { password: string };

const PAST_DAYS = 30;
const BUILT_IN_RULES = PLATFORMS.flatMap(({ signInCode }) => signInCode ?? []);

/** The first of each name, so that an admin's rule replaces the built-in one. */
export function codeRulesOf(mailboxes: HeldMailbox[]): CodeRule[] {
  const rules = mailboxes.length ? [...mailboxes.flatMap(({ codes }) => codes), ...BUILT_IN_RULES] : [];
  return rules.filter((rule) => rule === rules.find(({ name }) => name === rule.name));
}

async function signIn(account: MailAccount): Promise<void> {
  const imap = new Imap(account);
  await imap.check().finally(() => imap.close());
  if (account.smtp) await checkSmtp({ ...account, smtp: account.smtp });
}

/** Mail accounts, and the stores that each is linked to. */
export class Mailboxes {
  readonly events = new EventEmitter<{ changed: [id: string] }>();
  private readonly table: SqlTable<HeldMailbox, { sealedPassword: Buffer; since: string }>;

  constructor(
    private readonly deps: Pick<
      ChannelDeps,
      'database' | 'vault' | 'feed' | 'stores' | 'approvals' | 'alerts' | 'clock'
    >,
  ) {
    this.table = new SqlTable(deps.database, 'mailboxes', {
      columns: `id, address, user, imap, folder, smtp, codes, digest, checkedAt, problem,
        (SELECT json_group_array(json_object('store', store, 'address', link.address) ORDER BY link.rowid)
         FROM mail_links AS link WHERE mailbox = id) AS stores`,
      codecs: { problem: AS_TEXT, codes: AS_JSON, digest: AS_JSON, stores: AS_JSON },
    });
  }

  list(): HeldMailbox[] {
    return this.table.select('ORDER BY address');
  }

  ofStore(storeId: string): HeldMailbox[] {
    return this.table.select('WHERE id IN (SELECT mailbox FROM mail_links WHERE store = ?) ORDER BY address', storeId);
  }

  find(reference: string): HeldMailbox {
    const [mailbox] = this.table.select('WHERE id = ? OR address = ?', reference, reference.toLowerCase());
    if (!mailbox) throw new AppError('not_found', say.noMailbox({ reference }));
    return mailbox;
  }

  /** With the password: for signing in, never for a response. */
  open(id: string): MailAccount {
    return { ...this.find(id), password: this.passwordOf(id) };
  }

  /** Whose mail is withheld from every task: a code for one store may be forwarded to another's mailbox. */
  codeSenders(): string[] {
    const rules = [...BUILT_IN_RULES, ...this.table.select().flatMap(({ codes }) => codes)];
    return [...new Set(rules.map(({ from }) => from))];
  }

  async add(input: NewMailbox, signal?: AbortSignal): Promise<HeldMailbox> {
    const { address, user = address, folder = 'INBOX', smtp = null, stores = [], codes = [], digest = null } = input;
    const account = { ...input, id: randomUUID(), user, folder, smtp, stores, codes, digest };
    const requireNew = (): void => {
      if (!this.table.select('WHERE address = ?', address).length) return;
      throw new AppError('conflict', say.mailboxAdded({ address }));
    };
    requireNew();
    this.linksOf(account);
    await signIn(account);
    signal?.throwIfAborted();
    requireNew();
    return this.save(account);
  }

  async edit(reference: string, changes: MailboxEdit, signal?: AbortSignal): Promise<HeldMailbox> {
    const old = this.find(reference);
    const isElsewhere = (changes.imap ?? old.imap) !== old.imap || (changes.smtp ?? old.smtp) !== old.smtp;
    if (isElsewhere && !changes.password) throw new AppError('invalid', say.passwordAgain());
    const edited = (): MailAccount => ({
      ...this.find(old.id),
      ...changes,
      password: changes.password ?? this.passwordOf(old.id),
    });
    this.linksOf(edited());
    if (changes.password) await signIn(edited());
    signal?.throwIfAborted();
    return this.save(edited());
  }

  remove(reference: string): void {
    const { id } = this.find(reference);
    this.table.remove(id);
    this.deps.approvals.clearAlert({ type: 'mailbox', id });
    this.deps.alerts.forget(`mailbox:${id}`);
    this.changed(id);
  }

  private save(account: MailAccount): HeldMailbox {
    const { database, vault, clock } = this.deps;
    const { id, address, user, imap, folder, smtp, codes, digest } = account;
    const fields = { imap, smtp, codes, digest, sealedPassword: vault.seal(account.password) };
    const since = new Date(clock.now() - PAST_DAYS * DAY_MS).toISOString();
    const onNewServer = "UPDATE mailboxes SET uidValidity = '' WHERE id = ? AND imap != ? AND uidValidity IS NOT NULL";
    database.transaction(() => {
      database.prepare(onNewServer).run(id, imap);
      if (!this.table.update(id, fields)) this.table.insert({ ...fields, id, address, user, folder, since });
      database.prepare('DELETE FROM mail_links WHERE mailbox = ?').run(id);
      const insert = database.prepare('INSERT INTO mail_links VALUES (?, ?, ?)');
      for (const { store, address } of this.linksOf(account)) insert.run(id, store, address);
    })();
    this.changed(id);
    return this.find(id);
  }

  private changed(id: string): void {
    this.events.emit('changed', id);
    this.deps.feed.publish({ topic: 'stores', storeId: null });
  }

  /** Checks the links, the code rules and the digest, and gives the links by store id. */
  private linksOf({ stores, codes, digest, smtp }: MailAccount): MailLink[] {
    if (digest && !smtp) throw new AppError('invalid', sayOfAlerts.mailNeedsSmtp());
    for (const site of codes.flatMap(({ sites }) => sites)) parsePattern(site);
    if (new Set(codes.map(({ name }) => name)).size < codes.length) {
      throw new AppError('invalid', say.sameCodeName());
    }
    const links = stores.map(({ store, address }) => ({ store: this.deps.stores.resolve(OWNER, store).id, address }));
    if (new Set(links.map(({ store }) => store)).size < links.length) {
      throw new AppError('invalid', say.storeTwice());
    }
    const open = stores.length > 1 && stores.find(({ address }) => !address);
    if (open) {
      throw new AppError('invalid', say.addressNeeded({ name: this.deps.stores.resolve(OWNER, open.store).name }));
    }
    return links;
  }

  private passwordOf(id: string): string {
    return this.deps.vault.open(this.table.hidden(id, 'sealedPassword'));
  }
}
