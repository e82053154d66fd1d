import { type Command, Option } from 'commander';
import { SERVICES } from '../../channels/chat/services.ts';
import { type Chat, ChatTopic, type Hook } from '../../contract/channels.ts';
import { api, requireServer } from '../connection.ts';
import { print, printTable, readSecret } from '../io.ts';

/** The URL, then any signing secret, apart by a space or a line. */
async function readHook(): Promise<Hook> {
  const [, url = '', secret] =
    /^\s*(\S*)\s*(\S[^]*)?$/.exec(await readSecret('Webhook URL, a space, and any secret')) ?? [];
  return { url, secret };
}

function withOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--topics <topic...>', 'what it is told; at first, all but schedules').choices(ChatTopic.options),
    )
    .addOption(new Option('--language <code>', 'of the fixed words; at first, en').choices(['en', 'zh']))
    .option('--console-url <url>', 'where its readers reach the console, for links');
}

function show(value: Chat | Chat[]): void {
  printTable(value, 'No chats. Add one with `shopmux chat add`.', (chat) => ({
    NAME: chat.name,
    SERVICE: chat.service,
    TOPICS: chat.topics.join(', '),
    QUEUED: String(chat.queued),
    STATE: chat.problem ?? `delivered at ${chat.deliveredAt}`,
  }));
}

export function register(program: Command): void {
  const chats = program
    .command('chat')
    .description('send inbox items, alerts, failures and batch summaries to a group chat');

  withOptions(chats.command('add <name>'))
    .description('send a test message and save the chat; stdin has its webhook URL, then any signing secret')
    .addOption(
      new Option('--service <service>', 'whose webhook it is').choices([...SERVICES.keys()]).makeOptionMandatory(),
    )
    .action(async (name: string, fields) => {
      await requireServer();
      show(await api.addChat({ ...fields, name, ...(await readHook()) }));
    });

  withOptions(chats.command('edit <chat>'))
    .description('change a chat')
    .option('--name <name>', 'a new name')
    .option('--url', 'read a new webhook URL, then any signing secret, from stdin')
    .action(async (chat: string, { url, ...fields }) => {
      await requireServer();
      show(await api.editChat({ ...fields, chat, ...(url && (await readHook())) }));
    });

  chats
    .command('list')
    .description('list the chats, and how each is doing')
    .action(async () => show(await api.listChats({})));

  chats
    .command('test <chat>')
    .description('send a test message')
    .action(async (chat: string) => show(await api.testChat({ chat })));

  chats
    .command('remove <chat>')
    .description('forget a chat and what is queued for it')
    .action(async (chat: string) => print(await api.removeChat({ chat }), 'Removed.'));
}
