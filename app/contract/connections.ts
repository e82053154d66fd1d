import { z } from 'zod';
import { HistoryKind, PeriodText } from './history.ts';
import { Id, Instant, operation, ShownText } from './operation.ts';
import { Marketplace, Task } from './tasks.ts';

/** One of the marketplaces' official APIs, and how a seller gets into it. */
export const ConnectionService = z.object({
  id: z.string(),
  name: z.string(),
  gives: ShownText,
  steps: z.array(ShownText),
  fields: z.array(z.object({ name: z.string(), label: ShownText, isSecret: z.boolean(), isOptional: z.boolean() })),
  /** A page on which the seller grants access, with `{clientId}` to fill in. */
  consentUrl: z.string().nullable(),
  /** After how many days the service wants new credentials. */
  expiresAfterDays: z.int().nullable(),
});
export type ConnectionService = z.infer<typeof ConnectionService>;

/** A store's access to one account through one API. Its credentials are never shown. */
export const Connection = z.object({
  id: z.string(),
  storeId: z.string(),
  /** The store's slug. */
  store: z.string(),
  service: z.string(),
  serviceName: z.string(),
  account: z.string(),
  accountName: z.string(),
  marketplaces: z.array(z.string()),
  endpoint: z.string().nullable(),
  /** `refused` once the service has turned the credentials down; `problem` has its words. */
  status: z.enum(['working', 'expiring', 'refused']),
  problem: ShownText.nullable(),
  /** Says so where the account is not that of the seller id that was given. */
  warning: ShownText.nullable(),
  expires: z.iso.date().nullable(),
  connectedAt: Instant,
  /** When a sync of all that it gives last started. */
  syncedAt: Instant.nullable(),
});
export type Connection = z.infer<typeof Connection>;

export const NewConnection = z.object({
  service: Id.describe('An id from `GET /connection-services`'),
  credentials: z
    .record(z.string().max(40), z.string().trim().max(4000))
    .describe('The fields that the service lists. They are sealed, and never shown again'),
  marketplace: Marketplace.optional().describe('Connect only this country of the account'),
  endpoint: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .optional()
    .describe('Stands for all the service’s hosts, as for a sandbox'),
  expires: z.iso.date().optional().describe('When the service wants new credentials, if you know'),
  shared: z.boolean().default(false).describe('Connect it although another store has the same account'),
});
export type NewConnection = z.infer<typeof NewConnection>;

export const NewSync = z.object({
  kinds: z.array(HistoryKind).max(4).optional().describe('All that the store’s connections give, unless named'),
  period: PeriodText.optional().describe(
    'Such as `last month`. Without one: what history lacks of the last 90 days, and the days that can still change',
  ),
});
export type NewSync = z.infer<typeof NewSync>;

export const connectionOperations = {
  syncHistory: operation({
    method: 'POST',
    path: '/stores/:store/sync',
    summary: 'Start a task that fetches a store’s reports into history through its connections',
    access: 'member',
    input: NewSync.extend({ store: Id }),
    output: Task,
  }),
  listConnectionServices: operation({
    method: 'GET',
    path: '/connection-services',
    summary: 'The marketplaces’ official APIs that a store can connect',
    access: 'member',
    output: z.array(ConnectionService),
  }),
  listConnections: operation({
    method: 'GET',
    path: '/connections',
    summary: 'The accounts that stores reach through official APIs',
    access: 'member',
    input: z.object({ store: Id.optional() }),
    output: z.array(Connection),
  }),
  connectMarketplace: operation({
    method: 'POST',
    path: '/stores/:store/connections',
    summary: 'Check credentials for an official API, and keep them. The same account again gets the new ones',
    access: 'admin',
    input: NewConnection.extend({ store: Id }),
    output: Connection,
  }),
  disconnectMarketplace: operation({
    method: 'DELETE',
    path: '/connections/:id',
    summary: 'Forget a connection’s credentials. Its history stays',
    access: 'admin',
    input: z.object({ id: Id }),
  }),
};
