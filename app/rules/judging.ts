import type { Finding } from '../alerts/alerts.ts';
import { subjectOf } from '../changes/sets/proposal.ts';
import { MAX_CHANGE_ROWS } from '../contract/changes.ts';
import type { Store } from '../contract/stores.ts';
import type { Text } from '../contract/text.ts';
import { type Evidence, type Place, Unchecked } from './evidence.ts';
import { say } from './messages.ts';
import type { StoredResult, StoredRule } from './records.ts';
import type { RuleRow } from './templates/template.ts';
import { paramsIn, TEMPLATES } from './templates/templates.ts';

export type FoundIn = Pick<StoredResult, 'marketplace' | 'found'>;
type FoundItems = StoredResult['found'];

/** What a rule makes of one marketplace of a store. With a `problem` it has neither rows nor findings. */
export interface RuleVerdict extends FoundIn {
  /** Null where history has nothing of the store that the rule reads. */
  place: Place | null;
  problem: Text | null;
  /** The most valuable first. */
  rows: RuleRow[];
  findings: Finding[];
}

/** Evidence is held in memory, so it is gathered for some stores at a time. */
export const STORES_AT_ONCE = 50;

export function byValue(a: Pick<RuleRow, 'saves' | 'value'>, b: Pick<RuleRow, 'saves' | 'value'>): number {
  return Number(b.saves) - Number(a.saves) || b.value - a.value;
}

async function judgePlace(
  rule: StoredRule,
  evidence: Evidence,
  place: Place,
  before: FoundItems,
): Promise<RuleVerdict> {
  const template = TEMPLATES[rule.template];
  const marketplace = place.marketplace.code;
  const known = new Map(Object.entries(before).map(([key, items]) => [key, new Set(items)]));
  try {
    const problem = template.needs.map((kind) => evidence.problemWith(place, kind)).find(Boolean);
    if (problem) throw new Unchecked(problem);
    const { rows = [], findings = [] } = await template.judge({
      place,
      evidence,
      params: paramsIn(place.store, rule.template, rule.params),
      wasFound: (key, item) => (item === undefined ? known.has(key) : (known.get(key)?.has(item) ?? false)),
    });
    // Read afresh: another rule, or a person, may have acted since the evidence was gathered.
    const holding = (rows.length ? evidence.sources.changesIn(place) : []).filter(
      ({ heldUntil, replaceableBy }) => heldUntil > evidence.at && replaceableBy !== rule.id,
    );
    const held = new Set(holding.map(({ subject }) => subject));
    const free = rows.filter((row) => !held.has(subjectOf(row)));
    const found = Object.fromEntries(findings.map(({ key, items = [] }) => [key, items]));
    return { place, marketplace, problem: null, rows: free.sort(byValue).slice(0, MAX_CHANGE_ROWS), findings, found };
  } catch (error) {
    if (error instanceof Unchecked)
      return { place, marketplace, problem: error.why, rows: [], findings: [], found: before };
    throw error;
  }
}

/** One verdict for each of the store's marketplaces. It changes nothing. */
export async function judgeStore(
  rule: StoredRule,
  evidence: Evidence,
  store: Store,
  earlier: FoundIn[],
): Promise<RuleVerdict[]> {
  const { needs } = TEMPLATES[rule.template];
  const places = evidence.placesOf(store, needs);
  if (!places.length)
    return [
      {
        place: null,
        marketplace: null,
        problem: say.noData({ data: say[needs[0]!]() }),
        rows: [],
        findings: [],
        found: {},
      },
    ];
  const foundIn = ({ marketplace }: Place): FoundItems =>
    earlier.find((each) => each.marketplace === marketplace.code)?.found ?? {};
  return Promise.all(places.map((place) => judgePlace(rule, evidence, place, foundIn(place))));
}
