import { z } from 'zod';

/** From the least to the most that a task may do unasked. */
export const Autonomy = z.enum(['read-only', 'cautious', 'standard', 'trusted']);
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
  /** Whether the body could not be read whole. */
  opaque: z.boolean(),
});
export type SiteRequest = z.infer<typeof SiteRequest>;

/** Something that a task is about to do, and that is more than reading or navigating. */
export const Action = z.object({
  kind: z.enum(['edit', 'consequential']),
  /** The same when the same thing is done again with the same values. */
  key: z.string(),
  /** What it is, in a few words that come from the page: `Click "Save"`. */
  summary: z.string(),
  /** The page that it happens on. */
  page: z.string(),
  /** What the page's site rule reads there, if there is one. */
  account: z.string().nullable(),
  marketplace: z.string().nullable(),
  /** What would be entered or sent. */
  values: z.array(Field),
  /** What the task has attached in this page, or is attaching. */
  files: z.array(UploadedFile),
  /** Whether it is a save whose requests can be judged one by one, in place of the click. */
  canDefer: z.boolean(),
  /** Null for input that has not reached the page. */
  request: SiteRequest.nullable(),
  /** Whether the task's own script sent the request. */
  scripted: z.boolean(),
  /** For a request: the key of the allowed input that it follows, which covers it. */
  follows: z.string().nullable(),
});
export type Action = z.infer<typeof Action>;
