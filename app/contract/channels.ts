import { z } from 'zod';
import { Expected } from './expected.ts';
import { say } from './messages.ts';
import { Id, Instant, Name, operation, ShownText } from './operation.ts';
import type { Text } from './text.ts';
import { rule } from './validation.ts';

export const MailAddress = z
  .email({ pattern: z.regexes.html5Email, error: rule(say.oneMailAddress()) })
  .max(254)
  .toLowerCase();

function server(scheme: string): z.ZodString {
  const shape = new RegExp(`^${scheme}s?://([\\w.-]+|\\[[\\da-f:]+\\])(:\\d+)?$`, 'i');
  return z
    .string()
    .max(300)
    .regex(shape, rule(say.mailServer({ scheme })))
    .refine((text) => URL.canParse(text), rule(say.hostAndPort()));
}

/** Mail from this sender is withheld from tasks, and the six-digit code in it can be typed on these sites. */
export const CodeRule = z.object({
  name: z.string().regex(/^[\w.-]{1,64}$/, rule(say.plainName())),
  from: MailAddress,
  sites: z.array(z.string().max(500)).min(1).max(100),
});
export type CodeRule = z.infer<typeof CodeRule>;

export const MailLink = z.object({
  store: Id,
  /** The store sees only mail with this address in To or Cc, and sends from it. Required in a shared mailbox. */
  address: MailAddress.nullable().default(null),
});
export type MailLink = z.infer<typeof MailLink>;

const Language = z.enum(['en', 'zh']);
/** Where the readers reach the console. Null uses the server's own address. */
const ConsoleUrl = z
  .url({ protocol: /^https?$/ })
  .max(200)
  .nullable();

/** Who is mailed the alerts of every store. */
export const MailDigest = z.object({
  to: z.array(MailAddress).min(1).max(20),
  language: Language.default('en'),
  consoleUrl: ConsoleUrl.default(null),
});
export type MailDigest = z.infer<typeof MailDigest>;

const MailboxFields = z.object({
  address: MailAddress,
  user: z.string().trim().min(1).max(300),
  imap: server('imap'),
  folder: z.string().min(1).max(300),
  /** Null where the mailbox cannot send. */
  smtp: server('smtp').nullable(),
  stores: z.array(MailLink).max(1000),
  /** Beside the platforms' own, which every mailbox has. */
  codes: z.array(CodeRule).max(20),
  digest: MailDigest.nullable(),
});
const Password = z.string().min(1).max(1000);

export const Mailbox = MailboxFields.extend({
  id: z.string(),
  /** When it was last read without a fault. */
  checkedAt: Instant.nullable(),
  problem: ShownText.nullable(),
});
export type Mailbox = z.infer<typeof Mailbox>;
export type HeldMailbox = Omit<Mailbox, 'problem'> & { problem: Text | null };

export const NewMailbox = MailboxFields.partial({
  user: true,
  folder: true,
  smtp: true,
  stores: true,
  codes: true,
  digest: true,
}).extend({ password: Password });
export type NewMailbox = z.infer<typeof NewMailbox>;

export const MailboxEdit = MailboxFields.pick({ imap: true, smtp: true, stores: true, codes: true, digest: true })
  .extend({ password: Password })
  .partial();
export type MailboxEdit = z.infer<typeof MailboxEdit>;

export const ChatService = z.object({
  service: z.string().max(50),
  title: z.object({ en: z.string(), zh: z.string() }),
  /** Whether its messages are signed. */
  secret: z.enum(['none', 'optional', 'required']),
});
export type ChatService = z.infer<typeof ChatService>;

export const ChatTopic = z.enum(['inbox', 'alerts', 'failures', 'batches', 'schedules']);
export type ChatTopic = z.infer<typeof ChatTopic>;
/** With these, a quiet day brings no message. */
export const USUAL_TOPICS = ChatTopic.exclude(['schedules']).options as ChatTopic[];

const ChatFields = z.object({
  name: Name,
  topics: z.array(ChatTopic).max(ChatTopic.options.length),
  language: Language,
  consoleUrl: ConsoleUrl,
});
const Hook = z.object({
  url: z.string().trim().min(1).max(2000),
  /** For signing, where the service takes one. */
  secret: z.string().trim().min(1).max(500).optional(),
});
export type Hook = z.infer<typeof Hook>;

export const Chat = ChatFields.extend({
  id: z.string(),
  service: ChatService.shape.service,
  /** All that is shown of the URL. */
  host: z.string(),
  signed: z.boolean(),
  queued: z.int(),
  deliveredAt: Instant.nullable(),
  problem: ShownText.nullable(),
});
export type Chat = z.infer<typeof Chat>;
export type HeldChat = z.input<typeof Chat>;

export const NewChat = ChatFields.partial().extend({ name: Name, service: Chat.shape.service, ...Hook.shape });
export type NewChat = z.infer<typeof NewChat>;

export const ChatEdit = ChatFields.extend(Hook.shape).partial();
export type ChatEdit = z.infer<typeof ChatEdit>;

const OfMailbox = z.object({ mailbox: Id.describe('Its id or address') });
const OfChat = z.object({ chat: Id.describe('Its id or name') });

export const channelOperations = {
  listMailboxes: operation({
    method: 'GET',
    path: '/mailboxes',
    summary: 'The mailboxes, without their passwords',
    access: 'admin',
    output: z.array(Mailbox),
  }),
  addMailbox: operation({
    method: 'POST',
    path: '/mailboxes',
    summary: 'Sign in to a mailbox, and save it if that works',
    access: 'admin',
    input: NewMailbox,
    output: Mailbox,
  }),
  editMailbox: operation({
    method: 'PATCH',
    path: '/mailboxes/:mailbox',
    summary: 'Change a mailbox; a new server needs the password again',
    access: 'admin',
    input: OfMailbox.extend({ ...MailboxEdit.shape, expected: Expected }),
    output: Mailbox,
  }),
  checkMailbox: operation({
    method: 'POST',
    path: '/mailboxes/:mailbox/check',
    summary: 'Look for new mail now; `problem` says how it went',
    access: 'admin',
    input: OfMailbox,
    output: Mailbox,
  }),
  removeMailbox: operation({
    method: 'DELETE',
    path: '/mailboxes/:mailbox',
    summary: 'Forget a mailbox; its mail stays on its server',
    access: 'admin',
    input: OfMailbox,
  }),
  listChatServices: operation({
    method: 'GET',
    path: '/chat-services',
    summary: 'The services that a chat can be on',
    access: 'admin',
    output: z.array(ChatService),
  }),
  listChats: operation({
    method: 'GET',
    path: '/chats',
    summary: 'The chats that are notified, without their URLs',
    access: 'admin',
    output: z.array(Chat),
  }),
  addChat: operation({
    method: 'POST',
    path: '/chats',
    summary: 'Send a test message to a chat, and save it if that arrives',
    access: 'admin',
    input: NewChat,
    output: Chat,
  }),
  editChat: operation({
    method: 'PATCH',
    path: '/chats/:chat',
    summary: 'Change a chat; a new URL or secret is tested first, and a new URL drops the old secret',
    access: 'admin',
    input: OfChat.extend({ ...ChatEdit.shape, expected: Expected }),
    output: Chat,
  }),
  testChat: operation({
    method: 'POST',
    path: '/chats/:chat/test',
    summary: 'Send a test message',
    access: 'admin',
    input: OfChat,
    output: Chat,
  }),
  removeChat: operation({
    method: 'DELETE',
    path: '/chats/:chat',
    summary: 'Forget a chat and what is queued for it',
    access: 'admin',
    input: OfChat,
  }),
};
