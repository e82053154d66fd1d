import type { z } from 'zod';
import type { HistoryKind, HistoryTable } from '../../contract/history.ts';
import type { Text } from '../../contract/text.ts';
import type { Period } from '../../platform/dates.ts';
import type { Sheet } from '../../tables/write.ts';
import type { Region } from '../region.ts';
import type { Allowance, Limit } from './pace.ts';
import type { Failure, Reply } from './replies.ts';

export type Credentials = Record<string, string | undefined>;

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  /** The service's own. A connection's endpoint replaces it. */
  host: string;
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  json?: unknown;
  form?: Record<string, string>;
  limit: Limit;
  /** Of the limit's units; 1 unless given. */
  cost?: number;
}

/** One connection's calls, for one piece of work. Each is paced, and fails with an `ApiError`. */
export interface Api {
  /** For a request that changes nothing. It is tried again after throttling or a failure that may pass. */
  read<T>(request: ApiRequest, schema: z.ZodType<T>): Promise<T>;
  /** For a request that starts something. It is sent again only if the service certainly did not take it. */
  start<T>(request: ApiRequest, schema: z.ZodType<T>): Promise<T>;
  /** Waits until a write may leave. The function then sends it at once, and once. */
  turn(request: ApiRequest): Promise<(request: ApiRequest) => Promise<unknown>>;
  /** The items of every page. */
  pages<T>(page: (token: string | undefined) => Promise<{ items: T[]; next?: string | null }>): Promise<T[]>;
  /** Sends no credentials. */
  download(url: string, isGzipped: boolean): Promise<{ content: Buffer; charset: string | undefined }>;
  /** Throws the error for an answer of an unknown form. */
  parse<T>(body: unknown, schema: z.ZodType<T>): T;
  /** The service's own words, on one line and without any credential. */
  quote(words: string[]): string;
}

/** One account in one country or currency. */
export interface Place extends Pick<Region, 'country' | 'currency'> {
  account: string;
  accountName: string;
  /** `account` is no seller's id, as with a vendor's ads. */
  lacksSellerId?: boolean;
  /** The seller id that came with the credentials, where the account is not that one. */
  notOfSeller?: string;
  host: string;
  /** What the service's requests call it, such as an ads profile. */
  id: string;
  /** The domain at which buyers shop, where reports name it. */
  storefront?: string;
  /** Where its days begin and end. */
  zone: string;
}

/** A row of a change set. */
export interface Change {
  entity: string;
  id: string;
  field: string;
  before: string | null;
  after: string;
  /** Of a new keyword. */
  bid?: string | null;
}

export interface Reading {
  /** Null where the item, or what the change adds, is not there. */
  value: string | null;
  /** Why the change must not be sent. */
  obstacle?: Text;
  /** What the marketplace now objects to in this field. */
  issues?: string[];
  /** The ids that a write needs beside the change's own. */
  ids?: Record<string, string>;
}

export interface ReadChange extends Change {
  ids: Record<string, string>;
  /** Names this row of this set, and no other. */
  key: string;
}

/** `untaken` was certainly not applied, and may be after another reading. `unknown` may have been. */
export type ItemResult = { is: 'accepted' } | { is: 'refused' | 'untaken' | 'unknown'; why: Text };

/** One request. Rows can be dropped until the moment that it leaves, so each function is given those that are left. */
export interface Write<Row extends ReadChange = ReadChange> {
  rows: Row[];
  request(rows: ReadChange[]): ApiRequest;
  results(rows: ReadChange[], body: unknown): ItemResult[];
}

export interface Writer {
  covers(change: Pick<Change, 'entity' | 'field'>): boolean;
  /** How many rows are read together, just before they are sent. */
  rowsAtOnce: number;
  /** How long an accepted change may take to show. */
  settlesWithinMs: number;
  read(api: Api, place: Place, changes: Change[]): Promise<Reading[]>;
  writes<Row extends ReadChange>(api: Api, place: Place, rows: Row[]): Write<Row>[];
}

export type Row = Record<string, string | number | boolean | null>;

/** For one marketplace's history: a report as the back office would give it, or rows by table. */
export type Fetched =
  | { place: Place; period?: Period; file: Buffer; encoding: string | undefined }
  | { place: Place; period: Period; tables: Record<string, Row[]> };

/** A report that the service makes in its own time. */
export interface ReportOrder {
  /** Gives its id. `lostSince` is when it was asked for before, with no answer. */
  ask(lostSince: number | undefined): Promise<string>;
  /** Undefined while it is being made; then the function that fetches it. */
  poll(id: string): Promise<(() => Promise<Fetched[]>) | undefined>;
}

/** One report or list. */
export type Fetch = ({ order: ReportOrder } | { get(): Promise<Fetched[]> }) & {
  /** Tells it from the connection's others. */
  key: string;
  name: string;
  /** It never changes, so it is fetched once. */
  isFinal?: boolean;
  /** Not every account has it. */
  isOptional?: boolean;
};

export interface ApiSource {
  /** The table of history whose gaps it fills. None for what is not asked for by days. */
  table?: HistoryTable;
  /** Where its days are not those of the marketplace. */
  zone?: string;
  /** How far back the service gives it. */
  keptDays?(api: Api, place: Place): number | Promise<number>;
  fetches(api: Api, places: Place[], period: Period): Promise<Fetch[]> | Fetch[];
}

/** A period's sums, in the columns of history. */
export type AdFigures = Record<'campaigns' | 'targets' | 'terms', Row[]>;

export interface CredentialField {
  name: string;
  label: Text;
  isSecret: boolean;
  isOptional: boolean;
  /** Its value unless one is given, where an endpoint makes it needless. */
  withEndpoint?: string;
}

/** One of a marketplace's official APIs. */
export interface ApiService {
  id: string;
  name: string;
  /** For the seller: what it is good for, and how to get its credentials. */
  gives: Text;
  steps: Text[];
  fields: CredentialField[];
  /** A page on which the seller grants access, with `{clientId}` to fill in. */
  consentUrl?: string;
  /** The field that the service makes its owner replace, and after how many days. */
  expiring?: { field: string; days: number };
  backOffice(region: Region): string;

  /** The form to post for an access token, or a token that does not expire. */
  signIn(credentials: Credentials): Pick<ApiRequest, 'host' | 'path' | 'form'> | string;
  /** The credentials to keep, where those that were given work only once. */
  lasting?(credentials: Credentials, refreshToken: string | undefined): Credentials;
  headers(token: string, credentials: Credentials): Record<string, string>;
  /** What a reply means beyond its status. */
  inspect?(reply: Reply): { failure?: Failure; allowance?: Allowance };
  /** The places that the credentials open in these regions, of which the likeliest come first. */
  identify(api: Api, credentials: Credentials, regions: Region[]): Promise<Place[]>;

  writer: Writer;
  sources: Partial<Record<HistoryKind, ApiSource>>;
  /** What agents may read, by name. */
  lists: Record<string, (api: Api, place: Place, ids: string[] | undefined) => Promise<Row[]>>;
  /** The account's ads as the back office would export them, for an audit. */
  exportAds?: (api: Api, place: Place, figures: AdFigures) => Promise<Sheet[]>;
}
