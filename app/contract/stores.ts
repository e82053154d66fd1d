import { z } from 'zod';
import { Autonomy } from './actions.ts';
import { BackendChoice, StoreBackend } from './backends.ts';
import { ChangeLimits } from './changes.ts';
import { Expected } from './expected.ts';
import { Limits } from './limits.ts';
import { say } from './messages.ts';
import { Id, Instant, Name, operation, ShownText } from './operation.ts';
import { DomainRules, SiteStatus } from './sites.ts';
import { ReadOptions, Thresholds } from './tables.ts';
import { alternatives, type Message } from './text.ts';
import { rule } from './validation.ts';

export const StoreFields = DomainRules.extend({
  name: Name,
  tags: z.array(Name).max(50),
  accounts: z
    .array(z.string().trim().min(1).max(40))
    .max(100)
    .describe(
      'The marketplaces that it sells on, such as `amazon-DE`; for any other shop, its currency. Stored as their codes',
    ),
  /** What every agent is told about the store. */
  context: z.string().max(20_000),
  /** A provider's id, or null for the default. */
  provider: Id.nullable(),
  model: Name.nullable(),
  limits: Limits,
  thresholds: Thresholds,
  autonomy: Autonomy,
  changeLimits: ChangeLimits,
});

export type StoreFields = z.infer<typeof StoreFields>;

export const STORE_DEFAULTS: Omit<StoreFields, 'name'> = {
  tags: [],
  accounts: [],
  context: '',
  provider: null,
  model: null,
  limits: {},
  thresholds: {},
  autonomy: 'standard',
  changeLimits: {},
  allowDomains: [],
  blockDomains: [],
  blockIpAddresses: false,
};

export const Store = StoreFields.extend({
  id: z.string(),
  slug: z.string(),
  wrapper: z.string(),
  paused: z.boolean(),
  /** It was paused together with others, and so resumes with them. */
  pausedByAll: z.boolean(),
  backend: StoreBackend,
  createdAt: Instant,
});
export type Store = z.infer<typeof Store>;

/** The back end is kept apart from the other fields, since it can hold credentials. */
export const StoreChanges = StoreFields.extend({ backend: BackendChoice }).partial();
export type StoreChanges = z.infer<typeof StoreChanges>;
export const NewStore = StoreChanges.required({ name: true });
export type NewStore = z.infer<typeof NewStore>;

export const MAX_IMPORT_BYTES = 5 * 1024 * 1024;

export const StoreImport = z.object({
  rows: z.array(
    z.object({
      /** Null unless the stores are on several sheets. */
      sheet: z.string().nullable(),
      /** As the spreadsheet numbers it. */
      row: z.int(),
      name: z.string(),
      /** `exists` leaves the store of that name as it is. */
      outcome: z.enum(['new', 'added', 'exists', 'error']),
      /** What the row sets, without anything secret. */
      summary: ShownText,
      errors: z.array(ShownText),
    }),
  ),
  /** The sheets that were not read: hidden ones, and those with no column of names. */
  skippedSheets: z.array(z.string()),
  /** Where the file reads in several encodings: each, the likeliest first. Nothing is added until `encoding` names one. */
  encodings: z.array(z.object({ encoding: z.string(), example: z.string() })),
});
export type StoreImport = z.infer<typeof StoreImport>;

export function encodingQuestion(encodings: StoreImport['encodings']): Message {
  const choices = encodings.map(({ encoding, example }) => say.encodingChoice({ encoding, example }));
  return say.whichEncoding({ choices: alternatives(choices) });
}

export const BrowserSession = z.object({
  storeId: z.string(),
  /** `saved` is closed, with a profile on disk. */
  state: z.enum(['live', 'saved', 'none']),
  lastUrl: z.string().nullable(),
  sites: z.array(SiteStatus.extend({ checkedAt: Instant })),
});
export type BrowserSession = z.infer<typeof BrowserSession>;

export const Secret = z.object({ name: z.string(), sites: z.array(z.string()), totp: z.boolean(), updatedAt: Instant });
export type Secret = z.infer<typeof Secret>;

/** A site that a person has let the store's agents contact: a registrable domain, or an address with its port. */
export const ApprovedSite = z.object({ site: z.string(), approvedBy: z.string(), approvedAt: Instant });
export type ApprovedSite = z.infer<typeof ApprovedSite>;

export const Verdict = z.object({ allowed: z.boolean(), reason: ShownText });
export type Verdict = z.input<typeof Verdict>;

export const PlatformChoices = z.object({
  id: z.string(),
  name: z.string(),
  marketplaces: z.array(z.object({ code: z.string(), country: z.string().nullable(), currency: z.string() })),
});
export type PlatformChoices = z.infer<typeof PlatformChoices>;

/** A store's id, slug or name. */
const OfStore = z.object({ store: Id });
const SecretName = z.string().regex(/^[\w.-]{1,64}$/, rule(say.plainName()));

export const storeOperations = {
  listStores: operation({
    method: 'GET',
    path: '/stores',
    summary: 'The stores that you may use',
    access: 'member',
    output: z.array(Store),
  }),
  listPlatforms: operation({
    method: 'GET',
    path: '/platforms',
    summary: 'The platforms, with the marketplaces that a store can have an account on',
    access: 'member',
    output: z.array(PlatformChoices),
  }),
  addStore: operation({
    method: 'POST',
    path: '/stores',
    summary: 'Add a store',
    access: 'admin',
    input: NewStore,
    output: Store,
  }),
  importStores: operation({
    method: 'POST',
    path: '/store-imports',
    summary: 'Preview a spreadsheet of stores or, with `apply`, add them; nothing is added while a row has an error',
    access: 'admin',
    input: ReadOptions.pick({ sheet: true, encoding: true }).extend({
      content: z
        .base64()
        .max(Math.ceil(MAX_IMPORT_BYTES / 3) * 4, rule(say.importTooLarge()))
        .describe('The CSV, TSV or xlsx file'),
      apply: z.boolean().default(false),
    }),
    output: StoreImport,
  }),
  getStore: operation({
    method: 'GET',
    path: '/stores/:store',
    summary: 'One store',
    access: 'member',
    input: OfStore,
    output: Store,
  }),
  editStore: operation({
    method: 'PATCH',
    path: '/stores/:store',
    summary: 'Change a store; its slug stays',
    access: 'admin',
    input: StoreChanges.extend({ ...OfStore.shape, expected: Expected }),
    output: Store,
  }),
  removeStore: operation({
    method: 'DELETE',
    path: '/stores/:store',
    summary: 'Remove a store, stopping its tasks and wiping its profile and secrets',
    access: 'admin',
    input: OfStore,
    output: Store,
  }),
  setPaused: operation({
    method: 'POST',
    path: '/pause',
    summary: 'Pause or resume one `store`, several `stores`, or all. A store paused by itself resumes only by itself',
    access: 'member',
    input: z.object({ store: Id.optional(), stores: z.array(Id).max(10_000).optional(), paused: z.boolean() }),
    output: z.array(Store),
  }),
  checkPolicy: operation({
    method: 'POST',
    path: '/stores/:store/policy-check',
    summary: 'Whether the store may open a URL; makes no request',
    access: 'member',
    input: OfStore.extend({ url: z.string().max(8000) }),
    output: Verdict,
  }),
  listApprovedSites: operation({
    method: 'GET',
    path: '/stores/:store/sites',
    summary: 'The sites that people have let a store’s agents contact',
    access: 'member',
    input: OfStore,
    output: z.array(ApprovedSite),
  }),
  removeApprovedSite: operation({
    method: 'DELETE',
    path: '/stores/:store/sites/:site',
    summary: 'Take a site’s approval back',
    access: 'member',
    input: OfStore.extend({ site: z.string().min(1).max(300) }),
  }),
  listSecrets: operation({
    method: 'GET',
    path: '/stores/:store/secrets',
    summary: 'A store’s secrets, without their values',
    access: 'member',
    input: OfStore,
    output: z.array(Secret),
  }),
  setSecret: operation({
    method: 'PUT',
    path: '/stores/:store/secrets/:name',
    summary: 'Save a password or a TOTP seed',
    access: 'admin',
    input: OfStore.extend({
      name: SecretName,
      value: z.string().min(1).max(4000).optional().describe('Left out, only the sites change'),
      sites: z.array(z.string().max(500)).min(1).max(100),
      totp: z.boolean().default(false),
      expected: Expected,
    }),
    output: Secret,
  }),
  removeSecret: operation({
    method: 'DELETE',
    path: '/stores/:store/secrets/:name',
    summary: 'Remove a secret',
    access: 'admin',
    input: OfStore.extend({ name: SecretName }),
  }),
  listSessions: operation({
    method: 'GET',
    path: '/browsers',
    summary: 'The state of each store’s browser',
    access: 'member',
    output: z.array(BrowserSession),
  }),
  openBrowser: operation({
    method: 'POST',
    path: '/stores/:store/browser/open',
    summary: 'Open a tab for a person, at the last page unless a URL is given',
    access: 'member',
    input: OfStore.extend({ url: z.string().max(8000).optional() }),
    output: BrowserSession,
  }),
  closeBrowser: operation({
    method: 'POST',
    path: '/stores/:store/browser/close',
    summary: 'Close the browser, keeping its sign-ins',
    access: 'member',
    input: OfStore,
    output: BrowserSession,
  }),
  saveBrowsers: operation({
    method: 'POST',
    path: '/browsers/save',
    summary: 'Have the open browsers write their cookies to disk, as before a backup',
    access: 'admin',
  }),
  resetBrowser: operation({
    method: 'POST',
    path: '/stores/:store/browser/reset',
    summary: 'Wipe the store’s profile, and with it every sign-in',
    access: 'admin',
    input: OfStore.extend({ confirm: z.literal(true) }),
    output: BrowserSession,
  }),
  resetAllBrowsers: operation({
    method: 'POST',
    path: '/browsers/reset',
    summary: 'Factory reset: wipe every profile that shopmux made',
    access: 'admin',
    input: z.object({ confirm: z.literal(true) }),
  }),
};
