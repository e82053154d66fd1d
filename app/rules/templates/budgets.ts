import { Decimal } from 'decimal.js';
import { sentences } from '../../contract/text.ts';
import { decimalsOf, exact, money, percent } from '../../marketplaces/money.ts';
import { groupBy } from '../../platform/group-by.ts';
import { AdEvidence, type CampaignDay, type AdItem } from '../ad-evidence.ts';
import { say } from './messages.ts';
import { type RuleInput, resultOf, type RuleRow, TARGET_ACOS, template, total } from './template.ts';

type Param = 'days' | 'raise' | 'targetAcos';

const NEARLY_ALL = 0.95;
const WEEK_DAYS = 7;

/** A campaign stops when the rest of its budget would not buy another click. */
function ranOut({ spend, clicks }: CampaignDay, budget: number): boolean {
  return clicks > 0 && (spend >= budget * NEARLY_ALL || (clicks > 1 && spend + spend / clicks > budget));
}

/** `days` are those since the budget last changed whose sales have arrived. */
function raiseOf({ place, params }: RuleInput<Param>, campaign: AdItem, days: CampaignDay[]): RuleRow | undefined {
  const { currency, limits } = place.marketplace;
  const budget = exact(campaign.amount!);
  const week = days.slice(-WEEK_DAYS);
  const count = week.filter((day) => ranOut(day, budget.toNumber())).length;
  const sumOf = (name: 'clicks' | 'spend' | 'sales'): number => total(week, (day) => day[name]);
  const figures = { clicks: sumOf('clicks'), spend: sumOf('spend'), sales: sumOf('sales') };
  const margin = figures.sales * params.targetAcos - figures.spend;
  const raised = Decimal.min(budget.times(exact(params.raise).plus(1)), limits?.maxBudget ?? Infinity);
  const after = raised.toDecimalPlaces(decimalsOf(currency), Decimal.ROUND_DOWN);
  if (count < params.days || margin < 0 || after.lte(budget)) return undefined;
  const result = resultOf(figures, { start: week[0]!.day, end: week.at(-1)!.day }, place);
  return {
    entity: 'campaign',
    id: campaign.id,
    label: (campaign.campaign || campaign.id).slice(0, 300),
    field: 'budget',
    before: money(budget, currency),
    after: money(after, currency),
    value: margin / week.length,
    saves: false,
    reason: sentences([result, say.ranOut({ count }), say.target({ acos: percent(params.targetAcos) })]),
  };
}

export const budgetsRunningOut = template<Param>({
  title: say.budgets(),
  description: say.budgetsDoes(),
  params: {
    days: { label: say.runOutDays(), unit: 'count', min: 1, max: WEEK_DAYS, default: 3 },
    raise: { label: say.raise(), unit: 'share', min: 0, max: 1, default: 0.2 },
    targetAcos: TARGET_ACOS,
  },
  needs: ['ads', 'ad_settings'],
  permittable: ['budget'],
  async judge(judged) {
    const { evidence, place, params } = judged;
    const ads = new AdEvidence(evidence, place);
    const [starts, budgets] = [await ads.evidenceStarts(), groupBy(await ads.budgets(), ({ id }) => id)];
    const byCampaign = groupBy(await ads.campaignDays(), ({ campaignId, campaign }) => campaignId || campaign);
    const running = (await ads.settings()).filter(
      (each) => each.entity === 'campaign' && each.amount && !each.isStopped,
    );
    const [rows, short]: [RuleRow[], { name: string; count: number }[]] = [[], []];
    for (const campaign of running) {
      const days = byCampaign.get(campaign.id) ?? byCampaign.get(campaign.campaign) ?? [];
      const seen = budgets.get(campaign.id) ?? [];
      // A budget that was changed during a day is first seen on the next.
      const budgetOn = (day: string): number => seen.find((each) => each.day > day)?.budget ?? campaign.amount!;
      const count = days.filter(
        (each) => each.day >= evidence.ago(WEEK_DAYS) && ranOut(each, budgetOn(each.day)),
      ).length;
      const name = campaign.campaign || campaign.id;
      if (count < (judged.wasFound('budgets', name) ? 1 : params.days)) continue;
      short.push({ name, count });
      const start = starts.get(campaign.id) ?? '';
      const settled = days.filter(({ day, isSettled }) => isSettled && day >= start);
      const raise = raiseOf(judged, campaign, settled);
      if (raise) rows.push(raise);
    }
    short.sort((a, b) => b.count - a.count);
    const finding = {
      key: 'budgets',
      summary: say.budgetsRunOut({ count: short.length }),
      items: short.map(({ name }) => name),
      figures: short.map(({ name, count }) => ({ label: name, value: say.daysOfSeven({ count }) })),
    };
    return { rows, findings: short.length ? [finding] : [] };
  },
});
