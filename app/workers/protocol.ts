// What the server and a worker say to each other. Both run the same version, so none of it is a stored format.
import { Duplex } from 'node:stream';
import type { Action } from '../contract/actions.ts';
import type { BrowserPlan } from '../contract/backends.ts';
import type { Box } from '../contract/events.ts';
import type { DomainRules, SiteRule, SiteStatus } from '../contract/sites.ts';
import type { BrowserSession } from '../contract/stores.ts';
import type { Text } from '../contract/text.ts';
import type { JailRequest } from '../engine/types.ts';
import type { LeaseRequest, Reading, Ruling, SavedDownload, UsableSecret } from '../mux/types.ts';
import type { Listing } from './folder-files.ts';

export const LINK_PATH = '/api/workers/link';
export const UPGRADE = 'shopmux-worker';
export const VERSION_HEADER = 'shopmux-version';
/** Tells a worker that comes back from another that has the same token. */
export const MACHINE_HEADER = 'shopmux-machine';

/** Names one lease on one worker. It only rises, so a worker that was given up cannot act on a task again. */
export interface Fenced {
  fence: number;
}

export interface Timed {
  /** By the server's clock, in epoch milliseconds. */
  sentAt: number;
}

/** What a person has approved for a task, which the mux must know without waiting. */
export interface Permissions {
  knownSites: string[] | null;
  seesCookies: boolean;
}

export interface LeaseState extends Fenced {
  currentUrl?: string;
  idleMs: number;
}

interface SentPicture {
  /** In base64. */
  jpeg: string;
  url: string;
  highlight: Box | null;
}

export interface WorkerStore extends DomainRules {
  id: string;
  paused: boolean;
  secrets: Omit<UsableSecret, 'current'>[];
  plan?: BrowserPlan;
}

export interface Assignment {
  stores: WorkerStore[];
  siteRules: SiteRule[];
  ownPorts: number[];
}

/** A task's workspace, a store's own folder, or a copy of one of the server's folders. */
export type Folder = Fenced | { storeId: string } | { copy: string };
export type BrowserStates = Record<string, BrowserSession['state']>;
type OfStore = { storeId: string };
type OfJail = { jail: string };
/** The worker opens a stream of this name, which the server is expecting. */
type WithStream = { stream: string };
type InFolder = { folder: Folder; path: string };
type Done = Promise<void> | void;

export interface WorkerFacts {
  host: string;
  slots: number;
  claudeFolder: string;
  copiesFolder: string;
  relayPort: number;
}

/** What the server asks of a worker. */
export interface WorkerCalls {
  welcome(input: { taskQueue: string; temporal: string }): Promise<WorkerFacts>;
  assign(input: Assignment): Promise<BrowserStates>;
  endRun(input: { run: string }): Done;
  connectToMux(input: WithStream): Done;

  openLease(
    input: Fenced &
      Timed &
      Permissions &
      Pick<LeaseRequest, 'taskId' | 'storeId' | 'outside' | 'resumeAt'> & { token: string },
  ): Promise<{ workspace: string }>;
  permit(input: Fenced & Permissions): Done;
  picture(input: Fenced & { decision?: number }): Promise<SentPicture | undefined>;
  read(input: Fenced & Timed & { source: string; args: unknown[] }): Promise<Reading<unknown>>;
  clearWindows(input: Fenced): Done;
  released(input: Fenced): Done;
  stateOf(input: Fenced & Timed): LeaseState;
  watch(input: (Fenced | OfStore) & WithStream): Done;
  endLease(input: Fenced): Done;
  forgetLease(input: Fenced): Done;

  prepareJail(
    input: Fenced & OfJail & Omit<JailRequest, 'taskId' | 'workspace' | 'endpoints'> & { usesRelay: boolean },
  ): Promise<{ env: Record<string, string>; wrapper: string }>;
  /** Resolves when the command has ended. */
  spawn(
    input: OfJail & { command: string; args: string[]; env: Record<string, string>; stdio: string; stderr: string },
  ): Promise<{ status: number | null; signal: NodeJS.Signals | null }>;
  closeJail(input: OfJail): Done;

  listFiles(input: { folder: Folder; withConversation: boolean }): Promise<Listing>;
  readFile(input: InFolder & WithStream): Promise<{ bytes: number }>;
  writeFile(input: InFolder & WithStream & { bytes: number; mode: number }): Promise<string>;
  removeFile(input: InFolder): Done;

  openForPerson(input: OfStore & { url?: string }): Done;
  changeBrowser(input: OfStore & { how: 'close' | 'wipe' | 'replace' }): Done;
  sendProfile(input: OfStore & WithStream): Done;
  takeProfile(input: OfStore & WithStream): Done;
}

/** What a worker asks of the server, which answers only for that worker's own stores and leases. */
export interface ServerCalls {
  /** Whether the run is still wanted. */
  claimRun(input: { run: string }): boolean;
  decide(input: Fenced & { action: Action; decision: number }): Promise<Ruling>;
  notice(input: Fenced & { level: Parameters<LeaseRequest['notice']>[0]; text: Text }): Done;
  askForSite(input: Fenced & { url: string }): Text | undefined;
  askForCookies(input: Fenced): Done;
  leaseChanged(input: LeaseState): Done;
  currentSecret(input: OfStore & { name: string }): Promise<string>;
  pageSeen(input: OfStore & { url: string; site?: SiteStatus }): Done;
  browserChanged(input: OfStore & { state: BrowserSession['state'] }): Done;
  /** `path` is relative to the task's workspace or, with no fence, to the store's folder. */
  downloaded(input: Partial<Fenced> & { file: SavedDownload }): Done;
}

/** The streams that a worker opens unasked. */
export const STREAMS = { calls: 'calls', taskApi: 'task-api', relay: 'relay' } as const;

const WINDOW_BYTES = 2 ** 22;
/** HTTP/2's own windows are too small for a file on a slow link. */
export const SESSION = { maxSessionMemory: 200, settings: { initialWindowSize: WINDOW_BYTES } };
export const SESSION_WINDOW_BYTES = 4 * WINDOW_BYTES;

/**
 * Give a session this, and never the socket. Where Node's HTTP/2 reads a socket itself, a stream's listeners run in the
 * middle of a frame, and one that then ends another stream makes it loop until memory is full (nodejs/node#52952).
 */
export function forSession(socket: Duplex): Duplex {
  return Duplex.from({ readable: socket, writable: socket }).on('error', () => socket.destroy());
}
