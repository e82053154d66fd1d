import type { z } from 'zod';
import type { PreviewDay, RulePreview } from '../contract/rules.ts';
import type { Store } from '../contract/stores.ts';
import { chunksOf } from '../platform/chunks.ts';
import { DAY_MS } from '../platform/dates.ts';
import type { RuleActions } from './actions.ts';
import { changeMade, type EarlierChange } from './earlier-changes.ts';
import { Evidence, placeKey, type Place, type EvidenceSources } from './evidence.ts';
import { type FoundIn, judgeStore, STORES_AT_ONCE, type RuleVerdict } from './judging.ts';
import type { RuleRecords, StoredRule } from './records.ts';

type Day = z.input<typeof PreviewDay>;

const ROWS_SHOWN = { now: 200, past: 10 };
const ITEMS_SHOWN = 50;

function shownDay({ today }: Evidence, verdict: RuleVerdict & { permitted?: boolean[] }, most: number): Day {
  const { problem, rows, findings, permitted = [] } = verdict;
  return {
    day: today,
    problem,
    alerts: findings.map(({ summary, items = [] }) => ({ summary, items: items.slice(0, ITEMS_SHOWN) })),
    rowCount: rows.length,
    rows: rows.slice(0, most).map((row, at) => ({ ...row, bid: row.bid ?? null, permitted: permitted[at] ?? false })),
  };
}

/** What a rule would do now, and would have done on past days. It changes nothing. */
export class Previews {
  constructor(
    private readonly sources: EvidenceSources,
    private readonly records: RuleRecords,
    private readonly actions: RuleActions,
  ) {}

  async of(rule: StoredRule, stores: Store[], pastDays: number): Promise<z.input<typeof RulePreview>> {
    const preview: z.input<typeof RulePreview> = [];
    for (const group of chunksOf(stores, STORES_AT_ONCE)) {
      const past = await this.pastOf(rule, group, pastDays);
      const evidence = new Evidence(this.sources, group, Date.now());
      for (const store of group) {
        for (const plan of await this.actions.plan(rule, evidence, store, this.records.results(rule.id, store.id))) {
          preview.push({
            storeId: store.id,
            store: store.slug,
            storeName: store.name,
            marketplace: plan.marketplace,
            now: shownDay(evidence, plan, ROWS_SHOWN.now),
            past: (plan.place && past.get(placeKey(plan.place))) ?? [],
          });
        }
      }
    }
    return preview;
  }

  /** Each day takes the rows of the days before it as made, so that no item is changed twice on the same evidence. */
  private async pastOf(rule: StoredRule, stores: Store[], pastDays: number): Promise<Map<string, Day[]>> {
    const [days, made] = [new Map<string, Day[]>(), new Map<string, EarlierChange[]>()];
    const [results, now] = [new Map<Store, FoundIn[]>(), Date.now()];
    for (let back = pastDays; back > 0; back--) {
      const at = now - back * DAY_MS;
      const changesIn = (place: Place): EarlierChange[] => [
        ...this.sources.changesIn(place).filter((change) => change.at < at),
        ...(made.get(placeKey(place)) ?? []),
      ];
      const evidence = new Evidence({ ...this.sources, changesIn }, stores, at, true);
      for (const store of stores) {
        const verdicts = await judgeStore(rule, evidence, store, results.get(store) ?? []);
        results.set(store, verdicts);
        for (const verdict of verdicts) {
          if (!verdict.place) continue;
          const key = placeKey(verdict.place);
          days.set(key, [...(days.get(key) ?? []), shownDay(evidence, verdict, ROWS_SHOWN.past)]);
          made.set(key, [...(made.get(key) ?? []), ...verdict.rows.map((row) => changeMade(row, at))]);
        }
      }
    }
    return days;
  }
}
