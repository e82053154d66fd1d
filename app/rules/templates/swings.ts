import { daysIn } from '../../analysis/period.ts';
import type { Text } from '../../contract/text.ts';
import { percent } from '../../marketplaces/money.ts';
import { shifted } from '../../platform/dates.ts';
import { groupBy } from '../../platform/group-by.ts';
import { AdEvidence } from '../ad-evidence.ts';
import { DAYS_READ, Unchecked } from '../evidence.ts';
import { say as sayOfRules } from '../messages.ts';
import { say } from './messages.ts';
import { type RuleInput, type Judgement, priced, template, total } from './template.ts';

/** An amount, and how many orders or clicks made it. */
interface Day {
  day: string;
  amount: number;
  count: number;
}

interface Swing {
  key: string;
  kind: 'orders' | 'ads';
  /** The least change that matters, as a share of the usual: negative for a fall. */
  least: number;
  summary: (params: { share: string }) => Text;
}

/** A small store's fall shows only over several days. The usual is taken from before the longest of these. */
const WINDOWS = [1, 3, 7];
/**
 * The last day's spend is also set beside so many just before it. A drift, as when bids are being cut, makes the weeks before
 * look higher and more scattered than the present level, and would hide a jump from it. Sales are too
 * uneven to be judged on so few days.
 */
const NEAREST_DAYS = 14;
const LEAST_DAYS = 14;
/** In standard deviations. Chance alone goes this far about once in 30,000 times. */
const BEYOND_CHANCE = 4;

const SALES = `SELECT store, marketplace, day, coalesce(sum(sales), 0) AS amount, count(DISTINCT order_id) AS count
  FROM orders WHERE day BETWEEN $today::DATE - ${DAYS_READ} AND $today::DATE - 1 GROUP BY ALL`;

const sumOf = (days: Day[], figure: 'amount' | 'count'): number => total(days, (day) => day[figure]);
const mean = (values: number[]): number => total(values, (value) => value) / values.length;

function judgeSwing(judged: RuleInput, { key, kind, least, summary }: Swing, reported: Day[]): Judgement {
  const { evidence, place } = judged;
  const [held, byDay] = [evidence.heldDays(place, kind), groupBy(reported, ({ day }) => day)];
  if (daysIn(held) < LEAST_DAYS) throw new Unchecked(say.tooFewDays({ count: LEAST_DAYS, data: sayOfRules[kind]() }));
  const days = Array.from({ length: daysIn(held) }, (_, at) => byDay.get(shifted(held.start, at)) ?? []);
  const amounts = days.map((parts) => Math.max(0, sumOf(parts, 'amount')));
  const each = sumOf(reported, 'amount') / Math.max(1, sumOf(reported, 'count'));
  const compared = [
    ...WINDOWS.map((length) => ({ length, earlier: amounts.slice(0, -WINDOWS.at(-1)!) })),
    ...(kind === 'ads' ? [{ length: 1, earlier: amounts.slice(-1 - NEAREST_DAYS, -1) }] : []),
  ];
  const windows = compared.flatMap(({ length, earlier }) => {
    const [recent, usual] = [mean(amounts.slice(-length)), mean(earlier)];
    if (!usual) return [];
    // On the scale of square roots a count's scatter is the same at any level, and is never less than chance gives.
    const roots = earlier.map(Math.sqrt);
    const variance = mean(roots.map((root) => (root - mean(roots)) ** 2));
    const scatter = Math.sqrt(Math.max(variance, each / 4));
    const deviations =
      Math.abs(Math.sqrt(recent) - Math.sqrt(usual)) / scatter / Math.sqrt(1 / length + 1 / earlier.length);
    return { length, recent, usual, change: recent / usual - 1, deviations };
  });
  const found =
    windows.find(({ change, deviations }) => change / least >= 1 && deviations >= BEYOND_CHANCE) ??
    windows.find(({ change, length }) => length > 1 && change / least >= 0.5 && judged.wasFound(key));
  if (!found) return {};
  const figures = [
    {
      label: say.lately({ start: shifted(held.end, 1 - found.length), end: held.end }),
      value: priced(found.recent, place),
    },
    { label: say.usually(), value: priced(found.usual, place) },
  ];
  return { findings: [{ key, summary: summary({ share: percent(Math.abs(found.change).toFixed(2)) }), figures }] };
}

export const salesFall = template({
  title: say.salesFall(),
  description: say.salesFallDoes(),
  params: { fall: { label: say.fall(), unit: 'share', min: 0.05, max: 1, default: 0.4 } },
  needs: ['orders'],
  link: ({ slug }) => `/business?store=${slug}`,
  permittable: [],
  async judge(judged) {
    const swing: Swing = { key: 'sales-fall', kind: 'orders', least: -judged.params.fall, summary: say.salesFell };
    return judgeSwing(judged, swing, await judged.evidence.select(judged.place, SALES));
  },
});

export const spendSpike = template({
  title: say.spendSpike(),
  description: say.spendSpikeDoes(),
  params: { rise: { label: say.rise(), unit: 'share', min: 0.05, max: 100, default: 0.5 } },
  needs: ['ads'],
  link: ({ slug }) => `/business?store=${slug}`,
  permittable: [],
  async judge(judged) {
    const reported = await new AdEvidence(judged.evidence, judged.place).campaignDays();
    const days = reported.map(({ day, spend, clicks }) => ({ day, amount: spend, count: clicks }));
    const swing: Swing = { key: 'spend-spike', kind: 'ads', least: judged.params.rise, summary: say.spendRose };
    return judgeSwing(judged, swing, days);
  },
});
