import type { Action } from '../contract/actions.ts';
import type { Box } from '../contract/events.ts';
import type { LiveInput, LiveOutput } from '../contract/live.ts';
import type { DomainRules, SiteRule, SiteStatus } from '../contract/sites.ts';
import type { Text } from '../contract/text.ts';

export interface UsableSecret {
  name: string;
  sites: string[];
  /** The password, or the TOTP seed. */
  value: string;
  /** What to type now: the password, or the current code. */
  current(): string | Promise<string>;
}

/** All that the mux knows of a store. */
export interface StoreAccess extends DomainRules {
  paused: boolean;
  secrets: UsableSecret[];
}

/** All the rules that the mux applies. A part that has not changed is the same object as in the snapshot before. */
export interface RuleSnapshot {
  /** An error stands for a store whose secrets cannot be opened. */
  stores: ReadonlyMap<string, StoreAccess | Error>;
  siteRules: SiteRule[];
  /** The console's and the relay's ports, which no browser may reach. */
  ownPorts: number[];
}

export interface SavedDownload {
  storeId: string | null;
  /** Null for a person's own. */
  taskId: string | null;
  /** It came through the store's own browser. */
  signedIn: boolean;
  path: string;
  /** Of the bytes as the browser gave them. */
  sha256: string;
  url: string;
  /** The page that it was started from. */
  page: string;
  /** The site made it, and not the task's own script. */
  genuine: boolean;
}

/** What the mux tells the rest of the server. */
export interface MuxHost {
  /** A tab of the store's own browser has loaded a page. `site` is there when a site rule recognises it. */
  pageSeen(storeId: string, url: string, site: SiteStatus | undefined): void;
  browserChanged(storeId: string): void;
  /** If this fails, so does the download: history and change sets know only of files that were recorded. */
  downloaded(file: SavedDownload): void | Promise<void>;
}

/** A request that is refused with `isQuiet` fails, and its task is not told. */
export type Ruling = 'allow' | { refuse: Text; isQuiet?: boolean };

/** Decides what a task may do. The mux only says what each action is. */
export interface Authority {
  /**
   * Must not wait for a person: a request is paused meanwhile, and is refused after ten seconds. An allowed request
   * leaves as soon as this answers, so it is recorded first. `picture` shows the tab, with the control highlighted.
   */
  decide(action: Action, picture: () => Promise<Picture | undefined>): Ruling | Promise<Ruling>;
}

/** What a server's own script has read in a task's tab. */
export interface Reading<T> {
  url: string;
  account: string | null;
  marketplace: string | null;
  /** When the document began to load, in epoch milliseconds. */
  loadedAt: number;
  /** Whether no script of the task's own has run in the document. */
  pristine: boolean;
  /** One for each frame, the top one first. */
  values: T[];
}

export interface LeaseRequest {
  authority: Authority;
  taskId: string;
  /** For a lease whose token the server has made already. */
  token?: string;
  /** Null gives only a signed-out browser. */
  storeId: string | null;
  workspace: string;
  /** An outside client is not an agent: it runs with its owner's powers, on the same disk as the server. */
  outside: boolean;
  /** The page to reopen if the task has no tab when it next connects, as after a restart. */
  resumeAt?: string;
  /** Something that the operator should see: a refusal, or a tab or browser that was closed. */
  notice(level: 'info' | 'warning' | 'blocked', text: Text): void;
  /** Without it, only the store's lists limit where the task goes. */
  sites?: {
    /** The sites that an agent may contact, as `siteOf` names them. Undefined while the task is not an agent's. */
    known(): ReadonlySet<string> | undefined;
    /** Asks a person about another, and gives the reason for refusing it meanwhile. */
    ask(url: URL): Text;
  };
  /** Whether a person has approved reading cookie values. With `asks`, saying no asks one. */
  mayReadCookies(how: { asks: boolean }): boolean;
}

export interface Picture {
  jpeg: Buffer;
  url: string;
  /** The element last clicked or filled. */
  highlight: Box | null;
}

export interface Viewer {
  input(input: LiveInput): void;
  close(): void;
}

/** A task's hold on its browser: its token, connections, tabs and downloads. No browser starts until it connects. */
export interface Lease {
  readonly token: string;
  readonly cdpUrl: string;
  /** When a client last sent anything, in epoch milliseconds. */
  readonly lastActiveAt: number;
  /** The page that the task is on. */
  readonly currentUrl: string | undefined;
  /** Its worker has gone, and its tabs with it. */
  readonly isLost?: boolean;
  /** On a worker, makes the workspace there and the server's alike. */
  sync?(): Promise<void>;
  /** The current tab, or undefined if the task has done nothing in the browser since the last picture. */
  picture(): Promise<Picture | undefined>;
  /** Calls the function, given as source, with each frame's document as `this`, out of the page's and the task's reach. */
  read<T>(source: string, ...args: unknown[]): Promise<Reading<T>>;
  /** Opens the task's tab for a person to see, if it has none. While a viewer has control, the task is held. */
  watch(send: (output: LiveOutput<Text>) => void): Viewer;
  /** Takes the task's scripts out of the tabs that a person can reach on a desktop, without taking control. */
  clearWindows(): Promise<void>;
  /** Resolves at once unless a person has control, and otherwise when they give it back. */
  released(): Promise<void>;
  /** Nothing that a client sends is obeyed after this call. Resolves once its tabs are closed. */
  end(): Promise<void>;
}
