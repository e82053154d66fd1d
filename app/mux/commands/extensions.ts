import { once } from 'node:events';
import { z } from 'zod';
import { awakeTimeout } from '../../platform/clock.ts';
import type { Handler } from './browser-commands.ts';
import { CdpError, type Params } from '../wire/protocol.ts';
import type { ClientSession } from '../wire/router.ts';
import type { Files } from '../files/files.ts';
import type { StoreRules } from '../rules.ts';
import type { SecretGuard } from '../secrets/guard.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { TabOwner } from '../tabs/owner.ts';

const Timeout = z.number().min(0).max(3_600_000).default(30_000);
const Highlight = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

function read<T>(schema: z.ZodType<T>, params: Params): T {
  const parsed = schema.safeParse(params);
  if (!parsed.success) throw new CdpError(z.prettifyError(parsed.error), -32602);
  return parsed.data;
}

function tabOf({ tab }: ClientSession): Tab {
  if (!tab) throw new CdpError('Send this command to a tab’s session.');
  return tab;
}

async function waitForDownload(owner: TabOwner, params: Params): Promise<object> {
  const { after, timeout } = read(z.object({ after: z.int().min(0).default(0), timeout: Timeout }), params);
  const signal = awakeTimeout(Math.ceil(timeout));
  for (;;) {
    const download = owner.downloads[after];
    if (download?.path) return { path: download.path };
    if (download?.state === 'canceled') throw new CdpError('The download was cancelled or cut off.');
    if (signal.aborted) throw new CdpError(`No download ${download ? 'finished' : 'began'} in ${timeout / 1000} s.`);
    await once(owner, 'download', { signal }).catch(() => {});
  }
}

export interface ExtensionsSetup {
  secrets: SecretGuard;
  files: Files;
  rules(): StoreRules;
  currentTab(owner: TabOwner): Promise<Tab>;
  awaitLateSave(owner: TabOwner): Promise<unknown> | undefined;
  assertFree(owner: TabOwner): void;
}

/** The `Shopmux` domain, which our helpers use. These set their own time limits, and the waits are never held. */
export function extensionsOf(setup: ExtensionsSetup): Map<string, Handler> {
  const handlers: Record<string, Handler> = {
    currentTab: async (_, { peer }) => {
      peer.owner.noteEngine(peer);
      return { targetId: (await setup.currentTab(peer.owner)).id };
    },
    getDialog: (_, session) => ({ dialog: tabOf(session).dialog ?? null }),
    takeNotices: async (_, { peer }) => {
      await setup.awaitLateSave(peer.owner);
      return { refusal: peer.owner.takeRefusal(), notices: peer.owner.takeNotices() };
    },
    endDeed: async (_, { peer }) => {
      await setup.awaitLateSave(peer.owner);
      const refusal = peer.owner.takeRefusal();
      if (refusal) throw new CdpError(refusal);
      return {};
    },
    awaitRelease: (_, { peer }) => peer.owner.released().then(() => ({})),
    getDownloads: (_, { peer }) => ({ downloads: peer.owner.downloads }),
    waitForDownload: (params, { peer }) => waitForDownload(peer.owner, params),
    saveDocuments: (params, { peer }) =>
      setup.files.shown.saveFor(peer.owner, read(z.object({ timeout: Timeout }), params).timeout).then(() => ({})),
    highlight: (params, { peer }) => {
      peer.owner.noteAction(read(Highlight, params));
      return {};
    },
    listSecrets: () => ({ secrets: setup.rules().secrets.map(({ name, sites }) => ({ name, sites })) }),
    typeSecret: ({ name }, session) => {
      setup.assertFree(session.peer.owner);
      return setup.secrets.type(name, tabOf(session));
    },
    clearSecret: (_, session) => setup.secrets.clear(tabOf(session)),
    waitForSecretToLeave: (params, session) =>
      setup.secrets.waitToLeave(tabOf(session), read(z.object({ timeout: Timeout }), params).timeout),
  };
  return new Map(Object.entries(handlers).map(([name, handler]) => [`Shopmux.${name}`, handler]));
}
