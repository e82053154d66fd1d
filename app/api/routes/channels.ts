import type { Channels } from '../../channels/channels.ts';
import type { channelOperations } from '../../contract/channels.ts';
import type { Handlers } from '../handlers.ts';

export function channelHandlers({ channels }: { channels: Channels }): Handlers<typeof channelOperations> {
  const { mail, webhooks } = channels;
  return {
    listMailboxes: () => mail.mailboxes.list(),
    addMailbox: (input) => mail.mailboxes.add(input),
    editMailbox: ({ mailbox, ...changes }) => mail.mailboxes.edit(mailbox, changes),
    checkMailbox: ({ mailbox }) => mail.check(mailbox),
    removeMailbox: ({ mailbox }) => mail.mailboxes.remove(mailbox),
    listChatServices: () => webhooks.services(),
    listChats: () => webhooks.list(),
    addChat: (input) => webhooks.add(input),
    editChat: ({ chat, ...changes }) => webhooks.edit(chat, changes),
    testChat: ({ chat }) => webhooks.test(chat),
    removeChat: ({ chat }) => webhooks.remove(chat),
  };
}
