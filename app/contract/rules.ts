import { z } from 'zod';
import { ChangeRow } from './changes.ts';
import { Id, Instant, Name, operation, ShownText } from './operation.ts';
import { Permission, PermissionTerms, PermittedField } from './permissions.ts';
import { Target } from './schedules.ts';

export const MAX_PREVIEW_DAYS = 30;

export const TemplateName = z.enum([
  'bids-to-acos',
  'negate-terms',
  'promote-terms',
  'budgets-running-out',
  'stock-running-out',
  'sales-fall',
  'spend-spike',
  'losing-products',
  'account-health',
]);
export type TemplateName = z.infer<typeof TemplateName>;

export const RuleTemplate = z.object({
  name: TemplateName,
  title: ShownText,
  description: ShownText,
  params: z.array(
    z.object({
      name: z.string(),
      label: ShownText,
      /** A `share` is a fraction, and may be given as `30%`. An `amount` is in each marketplace's currency. */
      unit: z.enum(['share', 'count', 'amount', 'times']),
      min: z.number(),
      max: z.number(),
      default: z.number(),
      /** Left out, it is each store's own threshold of this name, where the store has one. */
      fromStore: z.boolean(),
    }),
  ),
  /** Those of the fields that it changes which a standing permission can cover. */
  permittable: z.array(PermittedField),
});
export type RuleTemplate = z.infer<typeof RuleTemplate>;

export const RuleDefinition = z.object({
  template: Name.describe('As `GET /rule-templates` names it'),
  params: z.record(z.string().max(100), z.union([z.number(), z.string().max(100)])).default({}),
  target: Target,
});
export type RuleDefinition = z.infer<typeof RuleDefinition>;

const Where = z.object({
  storeId: z.string(),
  store: z.string(),
  storeName: z.string(),
  /** Null where history has nothing of the store that the rule reads. */
  marketplace: z.string().nullable(),
});

const SetMade = z.object({ id: z.string(), rowCount: z.int() }).nullable();

/** What the rule's latest run came to in one marketplace of a store. */
export const RuleResult = Where.extend({
  at: Instant,
  /** `unchecked` for stale or partial data, and `stopped` after an unusual volume. */
  status: z.enum(['checked', 'unchecked', 'stopped']),
  problem: ShownText.nullable(),
  alerts: z.array(ShownText),
  /** The change set that the standing permission approved, and the one that waits for a person. */
  permitted: SetMade,
  waiting: SetMade,
});
export type RuleResult = z.infer<typeof RuleResult>;

export const Rule = z.object({
  id: z.string(),
  name: z.string(),
  template: TemplateName,
  title: ShownText,
  params: z.record(z.string(), z.number()),
  /** It names only stores that you may use, and so perhaps none. */
  target: Target.extend({ stores: z.array(z.string()).optional() }),
  /** Goes up when its parameters or its target change. */
  version: z.int(),
  paused: z.boolean(),
  owner: z.string(),
  mayEdit: z.boolean(),
  /** The ids of those of your stores that it runs in now. */
  stores: z.array(z.string()),
  permission: Permission.nullable(),
  results: z.array(RuleResult),
  createdAt: Instant,
});
export type Rule = z.infer<typeof Rule>;

export const PreviewDay = z.object({
  day: z.iso.date(),
  /** Why the rule would not act: stale or partial data. */
  problem: ShownText.nullable(),
  alerts: z.array(z.object({ summary: ShownText, items: z.array(z.string()) })),
  rowCount: z.int(),
  /** The first of them, the most valuable first. */
  rows: z.array(
    ChangeRow.pick({ entity: true, id: true, label: true, field: true, before: true, after: true, bid: true }).extend({
      reason: ShownText,
      /** Whether the standing permission would apply it now. False on past days. */
      permitted: z.boolean(),
    }),
  ),
});
export type PreviewDay = z.infer<typeof PreviewDay>;

export const RulePreview = z.array(
  Where.extend({ now: PreviewDay, past: z.array(PreviewDay).describe('Oldest first') }),
);
export type RulePreview = z.infer<typeof RulePreview>;

/** A rule's id or name. */
const OfRule = z.object({ rule: Id });
const PastDays = z.coerce.number<number>().int().min(0).max(MAX_PREVIEW_DAYS).default(7);

export const ruleOperations = {
  listRuleTemplates: operation({
    method: 'GET',
    path: '/rule-templates',
    summary: 'The kinds of rule, with their parameters',
    access: 'member',
    output: z.array(RuleTemplate),
  }),
  previewNewRule: operation({
    method: 'POST',
    path: '/rule-previews',
    summary: 'What a rule would do now, and would have done on past days; nothing is saved',
    access: 'member',
    input: RuleDefinition.extend({
      days: PastDays,
      replaces: Id.optional().describe('The rule that this is an edit of'),
    }),
    output: RulePreview,
  }),
  listRules: operation({
    method: 'GET',
    path: '/rules',
    summary: 'Your rules, and those that run in your stores',
    access: 'member',
    output: z.array(Rule),
  }),
  addRule: operation({
    method: 'POST',
    path: '/rules',
    summary: 'Add a rule. It first runs when its stores’ history is next brought up to date',
    access: 'member',
    input: RuleDefinition.extend({ name: Name, paused: z.boolean().default(false) }),
    output: Rule,
  }),
  getRule: operation({
    method: 'GET',
    path: '/rules/:rule',
    summary: 'One rule, with its latest run in each store',
    access: 'member',
    input: OfRule,
    output: Rule,
  }),
  editRule: operation({
    method: 'PATCH',
    path: '/rules/:rule',
    summary: 'Change, pause or resume a rule. Other parameters or another target withdraw its permission',
    access: 'member',
    input: OfRule.extend({
      name: Name.optional(),
      params: RuleDefinition.shape.params.unwrap().optional().describe('All of them: one that is left out is unset'),
      target: Target.optional(),
      paused: z.boolean().optional().describe('False also lets it go on after an unusual volume'),
      version: z.int().optional().describe('As you last read it. If it differs now, nothing is saved'),
    }),
    output: Rule,
  }),
  removeRule: operation({
    method: 'DELETE',
    path: '/rules/:rule',
    summary: 'Remove a rule, with its permission, its alerts and its waiting change sets',
    access: 'member',
    input: OfRule,
    output: Rule,
  }),
  previewRule: operation({
    method: 'GET',
    path: '/rules/:rule/preview',
    summary: 'What the rule would do now, and would have done on past days',
    access: 'member',
    input: OfRule.extend({ days: PastDays }),
    output: RulePreview,
  }),
  runRule: operation({
    method: 'POST',
    path: '/rules/:rule/run',
    summary: 'Run the rule now, in all its stores',
    access: 'member',
    input: OfRule,
    output: Rule,
  }),
  grantPermission: operation({
    method: 'PUT',
    path: '/rules/:rule/permission',
    summary: 'Let the rule make some of its changes with nobody asked, in place of any earlier permission',
    access: 'admin',
    input: PermissionTerms.extend({
      ...OfRule.shape,
      version: z.int().describe('The rule’s, as you read it'),
      stores: z.array(Id).min(1).max(10_000).describe('Those of the rule’s stores that it covers'),
    }),
    output: Rule,
  }),
  withdrawPermission: operation({
    method: 'DELETE',
    path: '/rules/:rule/permission',
    summary: 'Withdraw the permission at once. Rows that have not left are dropped',
    access: 'member',
    input: OfRule,
    output: Rule,
  }),
};
