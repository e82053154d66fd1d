import { SERVICES } from '../../channels/chat/services.ts';
import type { channelOperations } from '../../contract/channels.ts';
import type { connectorOperations } from '../../contract/connectors.ts';
import { requireExpected } from '../../contract/expected.ts';
import type { providerOperations } from '../../contract/providers.ts';
import type { settingOperations, Settings } from '../../contract/settings.ts';
import type { systemOperations } from '../../contract/system.ts';
import { PRESETS } from '../../providers/presets.ts';
import { withoutCredentials } from '../../skills/git.ts';
import { cancellationOf, type Handlers, type Served } from '../handlers.ts';
import { say } from '../messages.ts';

export function systemHandlers({
  settings,
  queue,
  status,
}: Served): Handlers<typeof systemOperations & typeof settingOperations> {
  const shown = (): Settings => ({
    ...settings.all(),
    'skills.source': withoutCredentials(settings.get('skills.source')),
  });
  return {
    health: () => ({ ok: true }),
    getStatus: status,
    drain: ({ seconds }, _, { response }) => queue.drain(seconds, cancellationOf(response)),
    getSettings: shown,
    setSetting: ({ key, value, expected }) => {
      if (expected) requireExpected(shown(), expected);
      settings.set(key, value);
      queue.schedule();
      return shown();
    },
  };
}

export function providerHandlers({
  providers,
  stores,
  schedules,
  connectors,
}: Served): Handlers<typeof providerOperations & typeof connectorOperations> {
  return {
    listProviders: () => providers.list(),
    listProviderPresets: () => PRESETS,
    addProvider: (input, _, { response }) => providers.add(input, cancellationOf(response)),
    editProvider({ provider, expected, ...changes }, _, { response }) {
      requireExpected(providers.find(provider), expected);
      return providers.edit(provider, changes, cancellationOf(response));
    },
    removeProvider({ provider }, caller) {
      const [first, second] = providers.list();
      const last = second ? undefined : first?.id;
      const scheduled = schedules
        .list(caller)
        .map(({ name, work }) => ({ name: say.theSchedule({ name }), provider: work.provider ?? (work.goal && last) }));
      providers.remove(provider, [...stores.list(), ...scheduled]);
    },
    listConnectors: () => connectors.list(),
    addConnector: (input, _, { response }) => connectors.add(input, cancellationOf(response)),
    editConnector({ connector, expected, ...changes }, _, { response }) {
      requireExpected(connectors.find(connector), expected);
      return connectors.edit(connector, changes, cancellationOf(response));
    },
    removeConnector: ({ connector }) => connectors.remove(connector),
    listConnectorTools: ({ connector }) => connectors.tools(connector),
  };
}

export function channelHandlers({ mailboxes, mailSync, webhooks }: Served): Handlers<typeof channelOperations> {
  return {
    listMailboxes: () => mailboxes.list(),
    addMailbox: (input, _, { response }) => mailboxes.add(input, cancellationOf(response)),
    editMailbox({ mailbox, expected, ...changes }, _, { response }) {
      requireExpected(mailboxes.find(mailbox), expected);
      return mailboxes.edit(mailbox, changes, cancellationOf(response));
    },
    checkMailbox: ({ mailbox }) => mailSync.checkNow(mailbox),
    removeMailbox: ({ mailbox }) => mailboxes.remove(mailbox),
    listChatServices: () => [...SERVICES.values()],
    listChats: () => webhooks.list(),
    addChat: (input, _, { response }) => webhooks.add(input, cancellationOf(response)),
    editChat({ chat, expected, ...changes }, _, { response }) {
      requireExpected(webhooks.find(chat), expected);
      return webhooks.edit(chat, changes, cancellationOf(response));
    },
    testChat: ({ chat }) => webhooks.test(chat),
    removeChat: ({ chat }) => webhooks.remove(chat),
  };
}
