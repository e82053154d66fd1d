import { mkdir } from 'node:fs/promises';
import { AppError } from '../../contract/errors.ts';
import { log } from '../../platform/log.ts';
import type { Source } from '../backend.ts';
import type { Browser } from '../browser.ts';
import { fetchDownload } from './downloads.ts';
import { closeTabs, identityOf, isInAPersonsUse, keepAPage, pagesIn } from './pages.ts';
import type { Socket } from './socket.ts';
import type { Visit, Visits } from './visits.ts';

const FAREWELL_MS = 10_000;

export interface Attachment {
  storeId: string;
  source: Source;
  visits: Visits;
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

async function arrive(attachment: Attachment, { calls }: Socket, started: boolean): Promise<Visit> {
  const { storeId, visits } = attachment;
  const identity = await identityOf(calls);
  const holder = visits.holderOf(identity) ?? storeId;
  if (holder !== storeId) {
    const text = `That is the browser of the store "${attachment.nameOf(holder)}". Give each store one of its own.`;
    throw new AppError('conflict', text);
  }
  const last = visits.of(storeId);
  await closeTabs(calls, last?.tabs ?? []);
  const known = last?.identity === identity ? last.startedWith : undefined;
  const startedWith = started ? (await pagesIn(calls)).map(({ targetId }) => targetId) : known;
  const visit = { identity, tabs: [], startedWith };
  visits.set(storeId, visit);
  return visit;
}

/** Closes the tabs that tasks left in a browser, if it is still open. */
export async function tidy(attachment: Attachment): Promise<void> {
  const { storeId, source, visits, signal } = attachment;
  const socket = await source.join(signal);
  if (socket) await unless(signal, socket, () => arrive(attachment, socket, false)).finally(() => socket.close());
  else visits.set(storeId, undefined);
}

export async function attach(attachment: Attachment, scratch: string): Promise<Browser> {
  const { storeId, source, visits, signal } = attachment;
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const { socket, started } = await source.open(signal);
  const { calls } = socket;
  const visit = await unless(signal, socket, () => arrive(attachment, socket, started)).catch(
    async (error: unknown) => {
      await socket.close();
      throw error;
    },
  );
  const tabs = (): string[] => visits.of(storeId)?.tabs ?? [];
  let keeping: Promise<unknown> = Promise.resolve();
  let isLeaving = false;

  /** Says whether the browser is ours to stop. */
  const leave = async (ifUnused: boolean): Promise<boolean> => {
    await keeping;
    await closeTabs(calls, tabs());
    visits.set(storeId, visit);
    return visit.startedWith !== undefined && !(ifUnused && (await isInAPersonsUse(calls, visit.startedWith)));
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
        visits.set(storeId, { ...visit, tabs: targetIds });
        if (!isLeaving)
          keeping = keeping.then(() => (tabs().length ? keepAPage(calls, tabs()) : undefined)).catch(() => {});
      },
      fetch: (download, to) => fetchDownload(calls, download, to),
    },
    async close(ifUnused = false) {
      if (!socket.isOpen || isLeaving) return socket.closed.then(() => {});
      isLeaving = true;
      const isOurs = await unless(AbortSignal.timeout(FAREWELL_MS), socket, () => leave(ifUnused)).catch(
        () => visit.startedWith !== undefined && !ifUnused,
      );
      await socket.close();
      if (isOurs) await source.stop?.().catch((error: unknown) => log.warn(error, 'A store’s browser did not stop'));
    },
  };
}
