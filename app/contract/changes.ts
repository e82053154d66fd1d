import { z } from 'zod';
import { Action } from './actions.ts';
import { editWords, stopWords, tallyWords } from './change-messages.ts';
import { Box } from './events.ts';
import { say } from './messages.ts';
import { Id, Instant, operation, ShownText, streamRoute } from './operation.ts';
import { type Message, sentences } from './text.ts';
import { rule } from './validation.ts';

export const MAX_CHANGE_ROWS = 5000;

export const CurrencyCode = z.string().regex(/^[A-Z]{3}$/, rule(say.currencyCode()));
const ByCurrency = z.record(CurrencyCode, z.number().min(0));

/** Rows past these are marked, and their set waits for a person even in a trusted store. */
export const ChangeLimits = z.strictObject({
  maxStep: z
    .number()
    .positive()
    .max(100)
    .optional()
    .describe('Of the present amount, and of any in the last 7 days; 0.5 unless set'),
  priceFloor: ByCurrency.optional(),
  rowsPerDay: z.int().min(0).optional().describe('500 unless set'),
  addedBudgetPerDay: ByCurrency.optional().describe('100 times the marketplace’s least budget unless set'),
});
export type ChangeLimits = z.infer<typeof ChangeLimits>;

export interface BidChange {
  marketplace: string;
  /** The keyword's or target's. */
  id: string;
  day: string;
}

/** A warning as data. `bound` is the store's limit, and `reached` what a day's or a week's changes come to. */
export const PassedLimit = z.object({
  limit: z.enum([
    'archiving',
    'maxStep',
    'maxStepInWeek',
    'recentBid',
    'priceFloor',
    'rowsPerDay',
    'addedBudgetPerDay',
  ]),
  bound: z.string().optional(),
  reached: z.string().optional(),
});
export type PassedLimit = z.infer<typeof PassedLimit>;

/** An approval in the inbox whose subject is `card:<id>`. All its text comes from a page. */
export const Card = z.object({
  id: z.string(),
  task: z.string(),
  storeId: z.string().nullable(),
  storeName: z.string().nullable(),
  domain: z.string(),
  action: Action,
  /** The action's own summary, in the reader's language. */
  summary: ShownText,
  /** Why an approved change set does not cover it, if the task has one. */
  note: ShownText.nullable(),
  /** When this job last did the very same thing. */
  doneBefore: Instant.nullable(),
  /** One of the task's screenshots. It arrives a moment after the card. */
  picture: z.object({ name: z.string(), highlight: Box.nullable() }).nullable(),
  /** A script does not wait: the approval is for its next run. */
  forNextRun: z.boolean(),
  status: z.enum(['open', 'approved', 'used', 'denied', 'withdrawn']),
  decidedBy: z.string().nullable(),
  createdAt: Instant,
});
export type Card = z.infer<typeof Card>;
export type HeldCard = Omit<z.input<typeof Card>, 'action'> & Pick<Card, 'action'>;

export const RowStatus = z.enum([
  'proposed',
  'dropped',
  'approved',
  'conflict',
  'sent',
  'verified',
  'failed',
  'unknown',
]);
export type RowStatus = z.infer<typeof RowStatus>;

export const ChangeRow = z.object({
  /** From 1. */
  n: z.int(),
  entity: z.string(),
  id: z.string(),
  /** What a person calls it. */
  label: z.string(),
  field: z.string(),
  /** Amounts are exact decimals with a point. Null where the row adds something. */
  before: z.string().nullable(),
  after: z.string(),
  /** The first bid of a keyword that the row adds. */
  bid: z.string().nullable(),
  reason: ShownText,
  /** Where it is shown and edited, and under which heading. */
  page: z.string().nullable(),
  column: z.string().nullable(),
  status: RowStatus,
  /** The store's limits that it passes, in words and as data. */
  warnings: z.array(ShownText),
  passed: z.array(PassedLimit),
  /** What the server last saw on the site. */
  seen: z.string().nullable(),
  /** Who last changed its value, or else who dropped it or put it back. */
  editedBy: z.string().nullable(),
  /** What the task proposed, where a person has changed the value. */
  proposedAfter: z.string().nullable(),
  /** Whether an undo has put `before` back. */
  undone: z.boolean(),
});
export type ChangeRow = z.infer<typeof ChangeRow>;
export type HeldChangeRow = z.input<typeof ChangeRow>;

/** What a person did to an edited row. */
export function editOf({
  status,
  editedBy,
  proposedAfter: proposed,
}: Pick<ChangeRow, 'status' | 'editedBy' | 'proposedAfter'>): Message {
  const [by, isDropped] = [editedBy ?? '', status === 'dropped'];
  if (proposed === null) return editWords[isDropped ? 'dropped' : 'putBack']({ by });
  return editWords[isDropped ? 'editedAndDropped' : 'edited']({ by, proposed });
}

/** Why applying stopped before its end. `detail` may quote the site. */
export const ApplyStop = z.object({
  reason: z.enum(['signed_out', 'wrong_account', 'unreachable', 'save_failed', 'not_found']),
  detail: ShownText,
});
export type ApplyStop = z.input<typeof ApplyStop>;

/** An approval in the inbox whose subject is `changes:<id>`. */
export const ChangeSetSummary = z.object({
  id: z.string(),
  title: ShownText,
  storeId: z.string(),
  storeName: z.string(),
  /** The task that proposed it, or the last one to apply it. */
  task: z.string(),
  /** The origin, and the account that its page showed. */
  site: z.string(),
  account: z.string().nullable(),
  /** The only accounts that its rows may reach through an official API. */
  connectedAccounts: z.array(z.string()),
  marketplace: z.string(),
  currency: z.string(),
  /** `finished` once no row is left to send or to read back. */
  status: z.enum(['proposed', 'denied', 'withdrawn', 'approved', 'finished']),
  counts: z.partialRecord(RowStatus, z.int()),
  /** How many of its rows an undo has put back. */
  undone: z.int(),
  stop: ApplyStop.nullable(),
  askedBy: z.string(),
  decidedBy: z.string().nullable(),
  undoes: z.string().nullable(),
  /** The set whose failed rows it proposes again. */
  retries: z.string().nullable(),
  /** The ids of the rule that proposed it, and of the standing permission that approved it. */
  rule: z.string().nullable(),
  permission: z.string().nullable(),
  createdAt: Instant,
});
export type ChangeSetSummary = z.infer<typeof ChangeSetSummary>;
export type HeldChangeSetSummary = z.input<typeof ChangeSetSummary>;

/** What has come of an approved set, as parts of a sentence: a kind, and how many rows are of it. */
export function tallyOf({ counts, undone }: Pick<ChangeSetSummary, 'counts' | 'undone'>) {
  const { verified = 0, conflict = 0, failed = 0, sent = 0, unknown = 0, approved = 0 } = counts;
  const changed = Math.max(0, verified - undone);
  const parts = { changed, undone, conflict, failed, unread: sent + unknown, left: approved };
  return (Object.entries(parts) as [keyof typeof parts, number][]).filter(([, count]) => count > 0);
}

type Outcome = Pick<HeldChangeSetSummary, 'counts' | 'undone' | 'stop'>;

/** What has come of an approved set, and the kind of thing that stopped it. */
export function outcomeInBrief(set: Outcome): Message {
  const tally = tallyOf(set).map(([kind, count]) => tallyWords[kind]({ count }));
  return sentences([...tally, set.stop && stopWords[set.stop.reason]()]);
}

export function outcomeOf(set: Outcome): Message {
  return sentences([outcomeInBrief(set), set.stop?.detail]);
}

export const ChangeSet = ChangeSetSummary.extend({
  rows: z.array(ChangeRow),
  /** While it waits: the inbox id that approves exactly these rows. Each edit makes a new one. */
  approval: z.string().nullable(),
  /** Each edit before the decision, oldest first. */
  edits: z.array(z.object({ by: z.string(), at: Instant })),
  /** By field, without dropped rows. The sums are null for a field that is not a figure. */
  totals: z.array(
    z.object({ field: z.string(), rows: z.int(), before: z.string().nullable(), after: z.string().nullable() }),
  ),
  /** The store's daily limits that it passes, in words and as data. */
  warnings: z.array(ShownText),
  passed: z.array(PassedLimit),
  /** For an undo: what it cannot reverse. */
  irreversible: z.array(ShownText),
  /** Its latest undo, if that is under way or has restored all that can be. */
  undoneBy: z.string().nullable(),
  /** The set that proposes its failed rows again, unless that was denied. */
  retriedBy: z.string().nullable(),
});
export type ChangeSet = z.infer<typeof ChangeSet>;
export type HeldChangeSet = z.input<typeof ChangeSet>;

export const LedgerEvent = z.enum(['allowed', 'sent', 'verified', 'failed', 'unknown', 'conflict']);

export const LedgerEntry = z.object({
  seq: z.int(),
  at: Instant,
  /** `allowed` is input that reached a page, and `sent` a request that left. The rest are what a row came to. */
  event: LedgerEvent,
  storeId: z.string().nullable(),
  storeName: z.string().nullable(),
  task: z.string(),
  askedBy: z.string(),
  /** Null where the store's autonomy allowed it. */
  approvedBy: z.string().nullable(),
  site: z.string(),
  account: z.string().nullable(),
  marketplace: z.string().nullable(),
  summary: ShownText,
  /** The card that it was approved on, with its picture. */
  card: z.string().nullable(),
  /** These are null for a write outside a change set, but for the field and its values where it changed just one. */
  changeSet: z.string().nullable(),
  entity: z.string().nullable(),
  entityId: z.string().nullable(),
  field: z.string().nullable(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** The request, the page or the file, in words. */
  evidence: ShownText,
  /** Who edited the row before it was approved. */
  editedBy: z.string().nullable(),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;
export type HeldLedgerEntry = z.input<typeof LedgerEntry>;

export const LedgerFilter = z.object({
  store: Id.optional(),
  task: Id.optional(),
  changeSet: Id.optional().describe('`none` for writes outside change sets'),
  event: LedgerEvent.optional(),
  search: z.string().max(200).optional(),
  from: z.iso.date().optional().describe('A day in UTC'),
  to: z.iso.date().optional(),
});
export type LedgerFilter = z.infer<typeof LedgerFilter>;

/** A request that the gate lets pass as a read, in all stores. */
export const SiteRead = z.object({
  id: z.string(),
  endpoint: z.string(),
  match: z.array(z.string()),
  /** `refusal` is a request that a read-only task was refused, and in which nothing showed a write. */
  source: z.enum(['card', 'sync', 'refusal']),
  /** Null while it waits for an admin. */
  acceptedBy: z.string().nullable(),
});
export type SiteRead = z.infer<typeof SiteRead>;

const One = z.object({ id: Id });
const Limit = z.coerce.number().int().min(1).max(500).default(50);

export const RowEdit = z.object({
  n: z.int(),
  after: z.union([z.string().max(5000), z.number()]).optional(),
  dropped: z.boolean().optional(),
});
export type RowEdit = z.infer<typeof RowEdit>;

export const changeOperations = {
  getCard: operation({
    method: 'GET',
    path: '/cards/:id',
    summary: 'An action that needs approval',
    access: 'member',
    input: One,
    output: Card,
  }),
  markCardAsRead: operation({
    method: 'POST',
    path: '/cards/:id/read',
    summary: 'Say that the card’s request only reads, for all stores, and approve it',
    access: 'admin',
    input: One,
    output: SiteRead,
  }),
  listSiteReads: operation({
    method: 'GET',
    path: '/site-reads',
    summary: 'Reads that were added from cards or came by sync',
    access: 'admin',
    output: z.array(SiteRead),
  }),
  acceptSiteRead: operation({
    method: 'POST',
    path: '/site-reads/:id/accept',
    summary: 'Accept a read that came by sync',
    access: 'admin',
    input: One,
    output: SiteRead,
  }),
  removeSiteRead: operation({
    method: 'DELETE',
    path: '/site-reads/:id',
    summary: 'Have the gate ask about the request again',
    access: 'admin',
    input: One,
  }),
  listChangeSets: operation({
    method: 'GET',
    path: '/change-sets',
    summary: 'Change sets, newest first',
    access: 'member',
    input: z.object({
      store: Id.optional(),
      task: Id.optional(),
      before: Id.optional().describe('The last set of the page before'),
      limit: Limit,
    }),
    output: z.array(ChangeSetSummary),
  }),
  getChangeSet: operation({
    method: 'GET',
    path: '/change-sets/:id',
    summary: 'A change set with its rows and totals',
    access: 'member',
    input: One,
    output: ChangeSet,
  }),
  editChangeSet: operation({
    method: 'PATCH',
    path: '/change-sets/:id',
    summary: 'Edit or drop rows before approval; afterwards, drop rows that have not been sent',
    access: 'member',
    input: One.extend({ rows: z.array(RowEdit).min(1).max(MAX_CHANGE_ROWS) }),
    output: ChangeSet,
  }),
  applyChangeSet: operation({
    method: 'POST',
    path: '/change-sets/:id/apply',
    summary: 'Start a task that applies the approved rows that are left, and reads back the others',
    access: 'member',
    input: One,
    output: ChangeSet,
  }),
  undoChangeSet: operation({
    method: 'POST',
    path: '/change-sets/:id/undo',
    summary: 'Propose the inverse change set, with a task that applies it once it is approved',
    access: 'member',
    input: One.extend({
      rows: z.array(z.int()).min(1).max(MAX_CHANGE_ROWS).optional().describe('Only these, by number'),
    }),
    output: ChangeSet,
  }),
  retryChangeSet: operation({
    method: 'POST',
    path: '/change-sets/:id/retry',
    summary: 'Propose the failed rows again, with a task that applies them once they are approved',
    access: 'member',
    input: One,
    output: ChangeSet,
  }),
  listLedger: operation({
    method: 'GET',
    path: '/ledger',
    summary: 'The record of writes, newest first',
    access: 'member',
    input: LedgerFilter.extend({ before: z.coerce.number().int().optional().describe('A `seq`'), limit: Limit }),
    output: z.array(LedgerEntry),
  }),
};

export const changeRoutes = {
  exportLedger: streamRoute({
    method: 'GET',
    path: '/ledger.csv',
    summary: 'The record of writes, as a spreadsheet',
    access: 'member',
    carries: 'bytes',
    input: LedgerFilter,
  }),
};
