import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CodeRule, Mailbox, MailDigest, MailLink } from '../../contract/channels.ts';
import { api, requireServer, storeNames } from '../connection.ts';
import { print, printTable, readSecret } from '../io.ts';
import { repeated } from '../options.ts';

function server(scheme: string): (text: string) => string {
  return (text) => {
    if (text.includes('://')) return text;
    return `${scheme}${/:(143|587|25)$/.test(text) ? '' : 's'}://${text}`;
  };
}

function links(text: string, earlier: MailLink[] = []): MailLink[] {
  const [, store = text, address = null] = /^(.+)=([^=]+@[^=]+)$/.exec(text) ?? [];
  return [...earlier, { store, address }];
}

function codes(text: string, earlier: CodeRule[] = []): CodeRule[] {
  const [name, from, ...sites] = text.split(',').map((part) => part.trim());
  if (!name || !from || !sites.length)
    throw new InvalidArgumentError('Give it like code,otp@shop.example,shop.example.');
  return [...earlier, { name, from, sites }];
}

const IMAP = ['--imap <host[:port]>', 'the server to read from, with TLS', server('imap')] as const;

function withOptions(command: Command): Command {
  return command
    .option('--smtp <host[:port]>', 'the server to send by; without one, nothing can be sent', server('smtp'))
    .option('--store <store[=address]>', 'link a store; in a shared mailbox, with the address of its mail', links)
    .option(
      '--code <name,sender,site>',
      'a sender of sign-in codes beside the built-in ones, and where they are typed',
      codes,
    )
    .option('--alerts-to <address>', 'mail the alerts of every store to this address (repeatable)', repeated)
    .addOption(new Option('--language <code>', 'of those mails; at first, en').choices(['en', 'zh']))
    .option('--console-url <url>', 'where their readers reach the console, for links');
}

interface DigestFlags extends Partial<Omit<MailDigest, 'to'>> {
  alertsTo?: string[] | false;
}

/** Undefined where no flag speaks of it. */
function digestOf(flags: DigestFlags, old: MailDigest | null): MailDigest | null | undefined {
  if (flags.alertsTo === false) return null;
  if (!flags.alertsTo && !flags.language && !flags.consoleUrl) return undefined;
  const to = flags.alertsTo ?? old?.to;
  if (!to) throw new Error('Say who is mailed the alerts, with --alerts-to.');
  return {
    to,
    language: flags.language ?? old?.language ?? 'en',
    consoleUrl: flags.consoleUrl ?? old?.consoleUrl ?? null,
  };
}

async function show(value: Mailbox | Mailbox[]): Promise<void> {
  const slugs = await storeNames('slug');
  const none = 'No mailboxes. Add one with `shopmux mail add`.';
  printTable(value, none, ({ address, stores, smtp, digest, checkedAt, problem }) => ({
    ADDRESS: address,
    STORES: stores.map((link) => [slugs.get(link.store), link.address].filter(Boolean).join('=')).join(', ') || 'none',
    SENDS: digest ? `alerts to ${digest.to.join(', ')}` : smtp ? 'yes' : 'no',
    STATE: problem ?? (checkedAt ? `read at ${checkedAt}` : 'signed in'),
  }));
}

export function register(program: Command): void {
  const mail = program.command('mail').description('link mailboxes to stores');

  withOptions(mail.command('add <address>').requiredOption(...IMAP))
    .description('sign in to a mailbox and save it; the password comes on stdin')
    .option('--user <name>', 'the name to sign in with, if not the address')
    .option('--folder <name>', 'the folder to read, if not INBOX')
    .action(async (address: string, { store: stores, code, ...fields }) => {
      await requireServer();
      const password = await readSecret('Password');
      await show(
        await api.addMailbox({ ...fields, address, stores, codes: code, digest: digestOf(fields, null), password }),
      );
    });

  withOptions(mail.command('edit <mailbox>').option(...IMAP))
    .description('change a mailbox; --store, --code and --alerts-to replace the whole list')
    .option('--no-smtp', 'stop sending')
    .option('--no-store', 'unlink every store')
    .option('--no-code', 'keep only the built-in senders')
    .option('--no-alerts-to', 'mail no alerts')
    .option('--password', 'read a new password from stdin, as a new server does too')
    .action(async (mailbox: string, { imap, smtp, store, code, password, ...flags }) => {
      const old = (await api.listMailboxes({})).find(({ id, address }) =>
        [id, address].includes(mailbox.toLowerCase()),
      );
      const edited = await api.editMailbox({
        mailbox,
        imap,
        smtp: smtp === false ? null : smtp,
        stores: store === false ? [] : store,
        codes: code === false ? [] : code,
        digest: digestOf(flags, old?.digest ?? null),
        password: password || imap || smtp ? await readSecret('Password') : undefined,
      });
      await show(edited);
    });

  mail
    .command('list')
    .description('list the mailboxes, and how each is doing')
    .action(async () => show(await api.listMailboxes({})));

  mail
    .command('check <mailbox>')
    .description('look for new mail now')
    .action(async (mailbox: string) => {
      const checked = await api.checkMailbox({ mailbox });
      if (checked.problem) throw new Error(checked.problem);
      await show(checked);
    });

  mail
    .command('remove <mailbox>')
    .description('forget a mailbox; its mail stays on its server')
    .action(async (mailbox: string) => print(await api.removeMailbox({ mailbox }), 'Removed.'));
}
