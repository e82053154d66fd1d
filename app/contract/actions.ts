import { z } from 'zod';
import { AUTONOMY_LEVELS } from './choices.ts';

export const Autonomy = z.enum(AUTONOMY_LEVELS);
export type Autonomy = z.infer<typeof Autonomy>;

/** A form's field, or one value of a request. In a JSON body the name is a path, such as `rows.0.bid`. */
export const Field = z.object({ name: z.string(), value: z.string() });
export type Field = z.infer<typeof Field>;

export const UploadedFile = z.object({ name: z.string(), sha256: z.string() });
export type UploadedFile = z.infer<typeof UploadedFile>;

/** A request that the gate has stopped on, decoded from its query and its form, JSON or multipart body. */
export const SiteRequest = z.object({
  method: z.string(),
  /** Without the query, which is among the fields. */
  url: z.string(),
  /** The method, address and operation, as a site rule names them: `POST https://shop.example/graphql#SaveBid`. */
  endpoint: z.string(),
  /** Without nonces. */
  fields: z.array(Field),
  /** The names of the tokens among those nonces. */
  tokens: z.array(z.string()).default([]),
  /** Whether the body could not be read whole. */
  opaque: z.boolean(),
});
export type SiteRequest = z.infer<typeof SiteRequest>;

/** What the page showed of an action, for a person to judge it by. All its text comes from the page. */
export const Deed = z.object({
  /** What it is done to: the row, the ticked rows, or the page's heading. `detail` is the rest of the row. */
  items: z.array(z.object({ name: z.string(), detail: z.string() })),
  /** `item` is the name of the row that the field is in, if it is in one. */
  changes: z.array(z.object({ item: z.string(), name: z.string(), before: z.string(), after: z.string() })),
  amount: z.string().nullable(),
  /** What the site asked before it would go on. */
  confirmation: z.string().nullable(),
});
export type Deed = z.infer<typeof Deed>;
export const NO_DEED: Deed = { items: [], changes: [], amount: null, confirmation: null };

/** Something that a task is about to do, and that is more than reading or navigating. */
export const Action = z.object({
  /** An `edit` is typing, choosing or ticking in a page, and `cookies` setting some. */
  kind: z.enum(['edit', 'cookies', 'consequential']),
  /** The same when the same thing is done again with the same values. */
  key: z.string(),
  /** What it is, in a few words that come from the page: `Click "Save"`. */
  summary: z.string(),
  /** The page that it happens on. */
  page: z.string(),
  /** When that document began to load, in epoch milliseconds. It tells one load of an address from the next. */
  pageLoadedAt: z.number().optional(),
  /** What the page's site rule reads there, if there is one. */
  account: z.string().nullable(),
  marketplace: z.string().nullable(),
  /** What would be entered or sent. */
  values: z.array(Field),
  /** What the task has attached in this page, or is attaching. */
  files: z.array(UploadedFile),
  deed: Deed.default(NO_DEED),
  /** Whether nothing in its request shows a write: it is held only because nothing shows a read either. */
  mayOnlyRead: z.boolean().default(false),
  /** Whether the same input has had a request refused already. One card stands for both. */
  afterRefusal: z.boolean().default(false),
  /** Null for input that has not reached the page. */
  request: SiteRequest.nullable(),
  /** Whether the task's own script sent the request. */
  scripted: z.boolean(),
  /** For a request: the key of the allowed action that it completes, whose approval covers it. */
  follows: z.string().nullable(),
});
export type Action = z.infer<typeof Action>;
