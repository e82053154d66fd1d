import type { Week } from '../../app/contract/effects.ts';
import { adModel, Comparison, type Item, SURE, standardError, summed } from '../../app/effects/comparison.ts';
import { DAY_MS, dayOf } from '../../app/platform/dates.ts';
import { groupBy } from '../../app/platform/group-by.ts';
import type { Keyword } from '../../app/practice/model.ts';
import { State } from '../../app/practice/state.ts';

const START = Date.parse('2027-03-01T12:00Z');
const TARGET_ACOS = 0.3;

export interface Trial {
  pick: 'worst' | 'best';
  change(keyword: Keyword): void;
}

/** In each practice store, changes every second of the 24 worst or best keywords, and judges them four weeks later. */
export function tally({ pick, change }: Trial, stores: number) {
  const counts = { rows: 0, lookBetter: 0, compared: 0, better: 0, worse: 0, setsBetter: 0, setsWorse: 0 };
  for (let store = 1; store <= stores; store++) {
    let now = START;
    const state = new State(0, { now: () => now, pastDays: 40 });
    const weeksOf = (from: number, to: number): ((keyword: Keyword) => Week) => {
      const [start, end] = [dayOf(START + from * DAY_MS), dayOf(START + to * DAY_MS)];
      const days = state.market(`shop${store}`, 'US').adDays.filter(({ day }) => day >= start && day <= end);
      const byKeyword = groupBy(days, ({ keyword }) => keyword.id);
      return ({ id }) =>
        summed(
          (byKeyword.get(id) ?? []).map(({ spend, sales, orders }) => ({
            spend: spend / 100,
            sales: sales / 100,
            orders,
            worth: (TARGET_ACOS * sales - spend) / 100,
          })),
          7 / (to - from + 1),
        );
    };
    const { keywords } = state.market(`shop${store}`, 'US');
    const audited = weeksOf(-33, -4);
    const picked = keywords
      .filter((keyword) => audited(keyword).spend > 1)
      .sort((a, b) => (audited(a).worth - audited(b).worth) * (pick === 'worst' ? 1 : -1))
      .filter((_, at) => at < 24 && at % 2);
    picked.forEach(change);

    now += 32 * DAY_MS;
    const [before, after] = [weeksOf(-28, -1), weeksOf(1, 28)];
    const itemOf = (keyword: Keyword): Item => ({ key: keyword.id, before: before(keyword), after: after(keyword) });
    const others = keywords.filter((keyword) => !picked.includes(keyword)).map(itemOf);
    const comparison = new Comparison(adModel(TARGET_ACOS), others, { before: 4, after: 4 });
    const estimates = picked.flatMap((keyword) => comparison.estimate(itemOf(keyword)) ?? []);
    const scoreOf = (some: typeof estimates): number =>
      some.reduce((sum, { effect }) => sum + effect, 0) / standardError(some);
    counts.rows += picked.length;
    counts.lookBetter += picked.filter((keyword) => after(keyword).worth > before(keyword).worth).length;
    counts.compared += estimates.length;
    counts.better += estimates.filter((each) => scoreOf([each]) > SURE).length;
    counts.worse += estimates.filter((each) => scoreOf([each]) < -SURE).length;
    counts.setsBetter += Number(scoreOf(estimates) > SURE);
    counts.setsWorse += Number(scoreOf(estimates) < -SURE);
  }
  return counts;
}

export const TRIALS = {
  'the worst, left as they are': { pick: 'worst', change: () => {} },
  'the worst, bids cut by 40%': {
    pick: 'worst',
    change: (keyword) => void (keyword.bid = Math.round(keyword.bid * 0.6)),
  },
  'the best, paused': { pick: 'best', change: (keyword) => void (keyword.state = 'paused') },
} satisfies Record<string, Trial>;
