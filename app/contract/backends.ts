import { z } from 'zod';
import { Id, Name, operation, ShownText } from './operation.ts';

const Text = z.string().trim().min(1).max(4000);
const Password = z.string().min(1).max(4000);
const Kind = z.string().max(40).describe('chrome, windows-chrome, cdp, ziniao or adspower');

/** Each back end takes some of these. They are sealed, and never returned. */
export const BackendFields = z
  .object({
    proxy: Text.describe('http://, https:// or socks5://, then [user@]host:port'),
    proxyPassword: Password,
    copyFrom: Text.describe('A Chrome profile on the server’s computer, to start from a copy of'),
    cdpUrl: Text.describe('http(s):// or ws(s)://'),
    headers: z.record(z.string().max(200), z.string().max(8000)).describe('Sent to the CDP endpoint'),
    account: Id.describe('A connected account’s id or name'),
    profile: Text.describe('The id or name of one of the account’s profiles'),
  })
  .partial();
export type BackendFields = z.infer<typeof BackendFields>;

/** It replaces the store's earlier choice whole. */
export const BackendChoice = BackendFields.extend({ kind: Kind });
export type BackendChoice = z.infer<typeof BackendChoice>;

export const StoreBackend = z.object({
  kind: Kind,
  /** The proxy, the endpoint or the profile's name, without anything secret. Empty for plain Chrome. */
  label: z.string(),
  /** Whether shopmux made the profile, and so may reset it. */
  ownsProfile: z.boolean(),
});
export type StoreBackend = z.infer<typeof StoreBackend>;
export const PLAIN_CHROME: StoreBackend = { kind: 'chrome', label: '', ownsProfile: true };

export const AccountFields = z
  .object({
    company: Text,
    username: Text,
    password: Password,
    apiKey: Password,
    address: Text.describe('Where the vendor’s client listens, if not in the usual place'),
    program: Text.describe('The client’s program, if not in the usual place'),
  })
  .partial();
export type AccountFields = z.infer<typeof AccountFields>;

const Field = z.object({ name: z.string(), required: z.boolean() });
export const BackendKind = z.object({
  kind: Kind,
  title: z.string(),
  fields: z.array(Field),
  /** Empty where there are no accounts. */
  accountFields: z.array(Field),
});
export type BackendKind = z.infer<typeof BackendKind>;

export const BrowserAccount = z.object({
  id: z.string(),
  kind: Kind,
  name: z.string(),
  address: z.string(),
  storeIds: z.array(z.string()),
});
export type BrowserAccount = z.infer<typeof BrowserAccount>;

export const Profile = z.object({ id: z.string(), name: z.string(), detail: z.string() });
export type Profile = z.infer<typeof Profile>;

export const ListedProfile = Profile.extend({ storeId: z.string().nullable() });
export type ListedProfile = z.infer<typeof ListedProfile>;

export const ProfileImport = z.object({
  account: BrowserAccount,
  added: z.array(z.object({ id: z.string(), name: z.string(), slug: z.string() })),
  skipped: z.array(z.object({ name: z.string(), reason: ShownText })),
});
export type ProfileImport = z.infer<typeof ProfileImport>;

/** How to reach one store's browser, unsealed. It stays inside the server. */
export interface BrowserPlan extends Omit<BackendChoice, 'account'> {
  storeId: string;
  storeName: string;
  account?: AccountPlan;
}

export interface AccountPlan extends AccountFields {
  id: string;
  kind: string;
  name: string;
  address: string;
}

const OfAccount = z.object({ account: Id });
const Selection = z.object({
  profiles: z.array(Text).max(10_000).optional().describe('Ids or names; left out, all that are not stores yet'),
  tags: z.array(Name).max(50).default([]),
});

export const backendOperations = {
  listBackends: operation({
    method: 'GET',
    path: '/backends',
    summary: 'The kinds of browser, and the fields that each takes',
    access: 'admin',
    output: z.array(BackendKind),
  }),
  listBrowserAccounts: operation({
    method: 'GET',
    path: '/browser-accounts',
    summary: 'The connected accounts, without their credentials',
    access: 'admin',
    output: z.array(BrowserAccount),
  }),
  connectBrowserAccount: operation({
    method: 'POST',
    path: '/browser-accounts',
    summary: 'Check an account, save it or renew its credentials, and import its profiles as stores',
    access: 'admin',
    input: AccountFields.extend({ kind: Kind, ...Selection.shape }),
    output: ProfileImport,
  }),
  listBrowserProfiles: operation({
    method: 'GET',
    path: '/browser-accounts/:account/profiles',
    summary: 'An account’s profiles, as its client lists them now',
    access: 'admin',
    input: OfAccount,
    output: z.array(ListedProfile),
  }),
  importBrowserProfiles: operation({
    method: 'POST',
    path: '/browser-accounts/:account/import',
    summary: 'Import profiles as stores',
    access: 'admin',
    input: OfAccount.extend(Selection.shape),
    output: ProfileImport,
  }),
  removeBrowserAccount: operation({
    method: 'DELETE',
    path: '/browser-accounts/:account',
    summary: 'Forget an account that no store uses',
    access: 'admin',
    input: OfAccount,
  }),
};
