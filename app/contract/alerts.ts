import { z } from 'zod';
import { Id, Instant, operation, ShownText } from './operation.ts';
import type { Text } from './text.ts';

const MAX_SNOOZE_DAYS = 90;

export const AlertState = z.enum(['open', 'snoozed', 'dismissed', 'closed']);
export type AlertState = z.infer<typeof AlertState>;

export const Alert = z.object({
  id: z.string(),
  /** The store's slug, or null for what belongs to no store. Only admins see those. */
  store: z.string().nullable(),
  storeId: z.string().nullable(),
  storeName: z.string().nullable(),
  marketplace: z.string().nullable(),
  key: z.string().describe('Alerts with one key are one item of the inbox'),
  kind: z.enum(['finding', 'unchecked']).describe('`unchecked` says that a check could not run'),
  state: AlertState,
  summary: ShownText,
  figures: z.array(z.object({ label: ShownText, value: z.union([z.number(), ShownText]) })),
  items: z.array(z.string()).describe('The first of the products, campaigns or messages that it is about'),
  itemCount: z.int(),
  raisedBy: ShownText.describe('The name of the rule, schedule or job'),
  task: z.string().nullable(),
  link: z.string().nullable().describe('Where to act on it: a path of the console'),
  openedAt: Instant,
  checkedAt: Instant.describe('When it was last found to be true'),
  snoozedUntil: Instant.nullable(),
  dismissedBy: z.string().nullable(),
  closedAt: Instant.nullable(),
});
/** The server holds its words as `Text`. */
export interface Alert<Words extends Text = string>
  extends Omit<z.infer<typeof Alert>, 'summary' | 'figures' | 'raisedBy'> {
  summary: Words;
  figures: { label: Words; value: Words | number }[];
  raisedBy: Words;
}

/** The same alert in each of its stores. */
export type MergedAlert<Words extends Text = string> = [Alert<Words>, ...Alert<Words>[]];

export function mergedByKey<Words extends Text>(alerts: Alert<Words>[]): MergedAlert<Words>[] {
  const merged = new Map<string, MergedAlert<Words>>();
  for (const alert of alerts) if (!merged.get(alert.key)?.push(alert)) merged.set(alert.key, [alert]);
  return [...merged.values()];
}

export function placeOf({ storeName, marketplace }: Alert<Text>): string {
  return [storeName, marketplace && `(${marketplace})`].filter(Boolean).join(' ');
}

const Chosen = z.object({ ids: z.array(Id).min(1).max(10_000) });
const decision = { method: 'POST', access: 'member', output: z.array(Alert) } as const;

export const alertOperations = {
  listAlerts: operation({
    method: 'GET',
    path: '/alerts',
    summary: 'What checks have found in your stores, and the checks that could not run; the latest news first',
    access: 'member',
    input: z.object({ state: AlertState.default('open'), store: Id.optional() }),
    output: z.array(Alert),
  }),
  dismissAlerts: operation({
    ...decision,
    path: '/alerts/dismiss',
    summary: 'Hide alerts until there is something new in them',
    input: Chosen,
  }),
  snoozeAlerts: operation({
    ...decision,
    path: '/alerts/snooze',
    summary: 'Hide alerts for some days. Those that are still true are then told again',
    input: Chosen.extend({ days: z.number().positive().max(MAX_SNOOZE_DAYS).default(1) }),
  }),
  restoreAlerts: operation({
    ...decision,
    path: '/alerts/restore',
    summary: 'Put snoozed or dismissed alerts back in the inbox',
    input: Chosen,
  }),
};
