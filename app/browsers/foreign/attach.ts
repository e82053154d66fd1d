import { mkdir } from 'node:fs/promises';
import pLimit from 'p-limit';
import { AppError } from '../../contract/errors.ts';
import { awakeTimeout } from '../../platform/clock.ts';
import { log } from '../../platform/log.ts';
import type { ForeignBrowser } from '../backend.ts';
import type { Browser } from '../browser.ts';
import { say } from '../messages.ts';
import { fetchDownload } from './downloads.ts';
import { closeTabs, identityOf, isInAPersonsUse, keepAPage, pagesIn } from './pages.ts';
import type { Socket } from './socket.ts';
import type { ConnectionRecord, ConnectionRecords } from './connection-records.ts';

const DISCONNECT_MS = 10_000;

export interface AttachSetup {
  storeId: string;
  source: ForeignBrowser;
  connections: ConnectionRecords;
  nameOf(storeId: string): string;
  signal: AbortSignal;
}

/** Cuts the connection, and with it the work's calls, if the signal comes first. */
async function unless<T>(signal: AbortSignal, socket: Socket, work: () => Promise<T>): Promise<T> {
  const cut = (): void => void socket.close();
  signal.throwIfAborted();
  signal.addEventListener('abort', cut);
  return work().finally(() => signal.removeEventListener('abort', cut));
}

async function connect(attachment: AttachSetup, { calls }: Socket, started: boolean): Promise<ConnectionRecord> {
  const { storeId, connections } = attachment;
  const identity = await identityOf(calls);
  const holder = connections.holderOf(identity) ?? storeId;
  if (holder !== storeId) throw new AppError('conflict', say.othersBrowser({ attachment: attachment.nameOf(holder) }));
  const last = connections.of(storeId);
  await closeTabs(calls, last?.tabs ?? []);
  const known = last?.identity === identity ? last.startedWith : undefined;
  const startedWith = started ? (await pagesIn(calls)).map(({ targetId }) => targetId) : known;
  const connection = { identity, tabs: [], startedWith };
  connections.set(storeId, connection);
  return connection;
}

/** Closes the tabs that tasks left in a browser, if it is still open. */
export async function tidy(attachment: AttachSetup): Promise<void> {
  const { storeId, source, connections, signal } = attachment;
  const socket = await source.join(signal);
  if (socket) await unless(signal, socket, () => connect(attachment, socket, false)).finally(() => socket.close());
  else connections.set(storeId, undefined);
}

export async function attach(attachment: AttachSetup, scratch: string): Promise<Browser> {
  const { storeId, source, connections, signal } = attachment;
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const { socket, started } = await source.open(signal);
  const { calls } = socket;
  const connection = await unless(signal, socket, () => connect(attachment, socket, started)).catch(
    async (error: unknown) => {
      await socket.close();
      throw error;
    },
  );
  const tabs = (): string[] => connections.of(storeId)?.tabs ?? [];
  const inTurn = pLimit(1);
  let isLeaving = false;

  /** Says whether the browser is ours to stop. */
  const leave = async (ifUnused: boolean): Promise<boolean> => {
    await inTurn(() => {});
    await closeTabs(calls, tabs());
    connections.set(storeId, connection);
    return (
      connection.startedWith !== undefined && !(ifUnused && (await isInAPersonsUse(calls, connection.startedWith)))
    );
  };
  return {
    // A person's windows outlive our connection.
    headed: false,
    scratch,
    closed: socket.closed,
    send: (message) => socket.send(message),
    onMessages: (listener) => socket.onMessages(listener),
    foreign: {
      track(targetIds) {
        if (!socket.isOpen) return;
        connections.set(storeId, { ...connection, tabs: targetIds });
        if (!isLeaving) inTurn(() => (tabs().length ? keepAPage(calls, tabs()) : undefined)).catch(() => {});
      },
      fetch: (download, to, how) => fetchDownload(calls, download, to, how),
    },
    async close(ifUnused = false) {
      if (!socket.isOpen || isLeaving) return socket.closed.then(() => {});
      isLeaving = true;
      const isOurs = await unless(awakeTimeout(DISCONNECT_MS), socket, () => leave(ifUnused)).catch(
        () => connection.startedWith !== undefined && !ifUnused,
      );
      await socket.close();
      if (isOurs) await source.stop?.().catch((error: unknown) => log.warn(error, 'A store’s browser did not stop'));
    },
  };
}
