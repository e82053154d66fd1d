import { type Alerts, type Check, type Finding, LIMITS } from '../alerts/alerts.ts';
import type { Changes } from '../changes/changes.ts';
import type { RuleProposal } from '../changes/sets/rule-sets.ts';
import type { Store } from '../contract/stores.ts';
import type { Text } from '../contract/text.ts';
import { AdEvidence } from './ad-evidence.ts';
import { type RouteDeps, routeFor } from './ad-routes.ts';
import type { Evidence } from './evidence.ts';
import { byValue, type FoundIn, judgeStore, type RuleVerdict } from './judging.ts';
import { say } from './messages.ts';
import type { StoredResult, StoredRule } from './records.ts';
import { TEMPLATES } from './templates/templates.ts';

/** How many of an alert's items have a figure of their own. */
const FIGURES_SHOWN = 8;

/** A verdict, with how its rows would go. */
export interface RoutedVerdict extends RuleVerdict {
  proposal?: RuleProposal;
  /** For each row, whether the standing permission covers it. */
  permitted: boolean[];
}

export function checkOf(rule: StoredRule, storeId: string | null, marketplace: string | null = null): Check {
  return { source: `rule:${rule.id}`, name: rule.name, storeId, marketplace };
}

export function linkTo({ id }: StoredRule): string {
  return `/rules/${id}`;
}

/** Turns a rule's verdicts on a store into change sets and alerts. */
export class RuleActions {
  constructor(
    private readonly alerts: Alerts,
    private readonly changes: Pick<Changes, 'permissions' | 'ruleSets'>,
    private readonly routes: RouteDeps,
  ) {}

  /** Changes nothing. A store's marketplaces share its rows of the day, which go to the most valuable. */
  async plan(rule: StoredRule, evidence: Evidence, store: Store, earlier: FoundIn[]): Promise<RoutedVerdict[]> {
    const verdicts = await judgeStore(rule, evidence, store, earlier);
    const plans = await Promise.all(verdicts.map((verdict) => this.planOf(rule, evidence, verdict)));
    const candidates = plans.flatMap((plan) => {
      // The least daily budget follows each currency's scale.
      const scale = plan.place?.marketplace.limits?.minBudget ?? 1;
      return plan.rows.flatMap(({ saves, value }, at) =>
        plan.permitted[at] ? { saves, value: value / scale, plan, at } : [],
      );
    });
    const room = this.changes.permissions.roomToday(rule, store.id);
    for (const { plan, at } of candidates.sort(byValue).slice(room)) plan.permitted[at] = false;
    return plans;
  }

  async carryOut(rule: StoredRule, store: Store, plans: RoutedVerdict[]): Promise<StoredResult[]> {
    for (const { marketplace, problem, rows } of plans)
      if (marketplace && !problem)
        this.changes.permissions.judgeVolume(rule, { storeId: store.id, marketplace, rowCount: rows.length });
    const results: StoredResult[] = [];
    for (const plan of plans) {
      const { marketplace, problem, found } = plan;
      if (problem) results.push(this.couldNotCheck(rule, store, marketplace, problem, found));
      else results.push(await this.carryOutIn(rule, store, marketplace!, plan));
    }
    return results;
  }

  couldNotCheck(rule: StoredRule, store: Store, marketplace: string | null, problem: Text, found = {}): StoredResult {
    this.alerts.couldNotCheck(checkOf(rule, store.id, marketplace), problem, linkTo(rule));
    return { marketplace, status: 'unchecked', problem, alerts: [], permitted: null, waiting: null, found };
  }

  private async planOf(rule: StoredRule, evidence: Evidence, verdict: RuleVerdict): Promise<RoutedVerdict> {
    const { place, rows, findings } = verdict;
    const unsent = (finding?: Finding): RoutedVerdict => ({
      ...verdict,
      findings: [...findings, ...(finding ? [finding] : [])],
      permitted: [],
    });
    if (!place || !rows.length) return unsent();
    const { store, marketplace } = place;
    if (store.autonomy === 'read-only')
      return unsent({ key: 'read-only', summary: say.readOnly({ count: rows.length }) });
    const route = routeFor(this.routes, place, rows, await new AdEvidence(evidence, place).settings());
    if (!route) return unsent({ key: 'no-route', summary: say.noRoute({ count: rows.length }) });
    const { site, account, script } = route;
    const given = rows.map((row) => ({ ...row, page: route.pageOf?.(row) }));
    const proposal = { rule, store, marketplace: marketplace.code, site, account, script, rows: given };
    if (!route.needsAgent) return { ...verdict, proposal, permitted: this.changes.ruleSets.arePermitted(proposal) };
    const isPermitted = this.changes.permissions.inForce(rule) !== undefined;
    return { ...unsent(isPermitted ? { key: 'no-route', summary: say.needsAgent() } : undefined), proposal };
  }

  private async carryOutIn(
    rule: StoredRule,
    store: Store,
    marketplace: string,
    plan: RoutedVerdict,
  ): Promise<StoredResult> {
    const { permissions, ruleSets } = this.changes;
    const most = plan.permitted.filter(Boolean).length;
    if (!plan.proposal) ruleSets.withdrawWaiting(rule.id, store.id, marketplace);
    const made = plan.proposal ? await ruleSets.propose(plan.proposal, most) : { permitted: null, waiting: null };
    const [permission, stop] = [permissions.inForce(rule), permissions.stopOf(rule, store.id, marketplace)];
    const link = made.waiting ? `/changes/sets/${made.waiting.id}` : linkTo(rule);
    const isUnusual = stop?.marketplace === marketplace;
    const problem = !stop
      ? null
      : isUnusual
        ? say.unusual({ count: stop.rowCount })
        : say.unusualElsewhere({ marketplace: stop.marketplace });
    const isNewStore = permission && made.waiting && !permission.stores.includes(store.id);
    const findings: Finding[] = [
      ...plan.findings.map((finding) => ({ link: TEMPLATES[rule.template].link?.(store) ?? link, ...finding })),
      ...(problem && isUnusual ? [{ key: 'unusual', summary: problem, link: linkTo(rule) }] : []),
      ...(isNewStore ? [{ key: 'not-covered', summary: say.storeIsNew(), link: linkTo(rule) }] : []),
    ];
    this.alerts.checked(
      checkOf(rule, store.id, marketplace),
      findings.map(({ key, items, figures, ...rest }) => ({
        ...rest,
        key: `${key}:${rule.id}`,
        items: items?.slice(0, LIMITS.items),
        figures: figures?.slice(0, FIGURES_SHOWN),
      })),
    );
    const alerts = findings.flatMap(({ summary }) => (summary === problem ? [] : [summary]));
    return { marketplace, status: stop ? 'stopped' : 'checked', problem, alerts, ...made, found: plan.found };
  }
}
