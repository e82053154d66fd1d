import type { AccountFields, AccountPlan, BackendFields, BrowserPlan, Profile } from '../contract/backends.ts';
import type { Browser } from './browser.ts';
import type { Socket } from './foreign/socket.ts';

export type FieldSet<Fields> = Partial<Record<keyof Fields, 'required' | 'optional'>>;

/** What the browsers need to know of the stores, as plain data. */
export interface Plans {
  kindOf(storeId: string): string;
  /** Undefined for plain Chrome. */
  of(storeId: string): BrowserPlan | undefined;
  ofKind(kind: string): BrowserPlan[];
}

export interface Launch {
  /** Throws if this system has no Chrome. */
  findExecutable(this: void): string;
  profile: string;
  scratch: string;
  /** Makes a folder with a short path. */
  temporaryFolder(this: void): string;
  /** Nothing on these ports can be reached, WebSockets included. */
  closedPorts: number[];
}

export type Child = Browser & { pid: number | undefined };

/** The way to a browser that is not our child. */
export interface ForeignBrowser {
  /** Starts nothing. Undefined if the browser is known to be closed. */
  join(signal: AbortSignal): Promise<Socket | undefined>;
  /** Joins it, starting it first if it is closed. */
  open(signal: AbortSignal): Promise<{ socket: Socket; started: boolean }>;
  stop?(): Promise<unknown>;
}

/** For a vendor whose client keeps the profiles. */
export interface Accounts {
  fields: FieldSet<AccountFields>;
  defaultAddress: string;
  /** Whether one client serves only one account at a time. */
  exclusive: boolean;
  /** Connecting under a name that is known renews that account. */
  nameOf(fields: AccountFields & { address: string }): string;
  profiles(account: AccountPlan, plans: Plans, signal: AbortSignal): Promise<Profile[]>;
}

export interface Description {
  /** Holds nothing secret. */
  label: string;
  /** The same for any two choices that lead to one profile or endpoint. */
  claim?: string;
}

interface Common {
  title: string;
  fields: FieldSet<BackendFields>;
  /** Whether to list it on this computer. Left out, it is always listed. */
  isOffered?(this: void): boolean;
  /** Throws if a field is wrong. It makes no request. */
  describe(fields: BackendFields): Description;
  accounts?: Accounts;
}

export interface OwnBackend extends Common {
  launch(launch: Launch, plan: BackendFields): Promise<Child>;
  /** Removes what it keeps for that profile outside the profile's folder. */
  wipe?(profile: string): Promise<void>;
}

interface ForeignBackend extends Common {
  /** Its profiles go through proxies of their own, which nothing else can use. */
  hasOwnAddress?: boolean;
  source(plan: BrowserPlan, plans: Plans): ForeignBrowser;
}

/** To add one, write it in this folder and list it in `backends.ts`. */
export type Backend = OwnBackend | ForeignBackend;

/** The stores that reach the account's client under another account. */
export function rivalsOf({ kind, address, id }: AccountPlan, plans: Plans): BrowserPlan[] {
  return plans.ofKind(kind).filter(({ account }) => account?.address === address && account.id !== id);
}
