import { thresholdsOf } from '../../analysis/inputs.ts';
import { COUNTED_STOCK, type CountedStock, stockOutlooks, stillListed } from '../../business/stock-outlook.ts';
import { extentOf } from '../../history/spans.ts';
import { DAYS_READ, Unchecked } from '../evidence.ts';
import { say as sayOfRules } from '../messages.ts';
import { say } from './messages.ts';
import { priced, template, threshold, total } from './template.ts';

export const stockRunningOut = template({
  title: say.stock(),
  description: say.stockDoes(),
  params: {
    leadTimeDays: threshold('leadTimeDays', 'count', 0, 730),
    safetyDays: threshold('safetyDays', 'count', 0, 730),
  },
  needs: ['stock'],
  permittable: [],
  async judge({ evidence, place, params, wasFound }) {
    const lastDay = evidence.spansOf(place, 'stock').at(-1)!.end;
    const counted = await evidence.select<CountedStock>(place, COUNTED_STOCK, async () => ({
      countedTo: evidence.today,
    }));
    const products = stillListed(counted, lastDay);
    if (!products.length) throw new Unchecked(sayOfRules.noData({ data: sayOfRules.stock() }));
    const salesProblem = evidence.problemWith(place, 'sales');
    if (salesProblem && products.some(({ sold30 }) => sold30 === null)) throw new Unchecked(salesProblem);
    const thresholds = thresholdsOf(place.store.thresholds, params);
    const due = stockOutlooks(products, evidence.spansOf(place, 'sales'), evidence.today, thresholds).filter(
      ({ isDue, stock }) => isDue || wasFound('stock', stock.sku),
    );
    const figures = due.map(({ stock: { sku, daysLeft }, quantity }) => ({
      label: sku,
      value: say.daysLeft({ days: daysLeft, quantity }),
    }));
    const summary = say.stockRunsOut({ count: due.length });
    return {
      findings: due.length ? [{ key: 'stock', summary, figures, items: due.map(({ stock }) => stock.sku) }] : [],
    };
  },
});

function profitOver(days: number): string {
  return `SELECT store, marketplace, sku, sum(profit) AS profit, sum(units_without_cost) > 0 AS lacksCost FROM profit
    WHERE sku NOT NULL AND first_day >= $today::DATE - ${days} AND day < $today::DATE GROUP BY ALL ORDER BY profit, sku`;
}

/** Ad spend that `profitOver` gives to no product: it has no SKU, or is a sum that reaches outside those days. */
function adsUnplacedOver(days: number): string {
  return `SELECT store, marketplace, sum(ads) AS ads FROM profit
    WHERE day >= $today::DATE - ${days} AND first_day < $today::DATE
      AND (sku IS NULL OR first_day < $today::DATE - ${days} OR day >= $today::DATE) GROUP BY ALL`;
}

export const losingProducts = template({
  title: say.losses(),
  description: say.lossesDoes(),
  params: {
    days: { label: say.lossDays(), unit: 'count', min: 7, max: DAYS_READ, default: 30 },
    minLoss: { label: say.minLoss(), unit: 'amount', min: 0.01, max: 100_000_000, default: 20 },
  },
  needs: ['sales'],
  link: ({ slug }) => `/business?store=${slug}&view=products`,
  permittable: [],
  async judge({ evidence, place, params: { days, minLoss }, wasFound }) {
    const products = await evidence.select<{ sku: string; profit: number; lacksCost: boolean }>(
      place,
      profitOver(days),
    );
    const losing = products.filter(({ sku, profit }) => profit <= (wasFound('losses', sku) ? minLoss : -minLoss));
    const lost = losing.filter(({ profit }) => profit < 0);
    const uncosted = products.filter(({ lacksCost }) => lacksCost);
    const amount = priced(-total(lost, ({ profit }) => profit), place);
    const losses = {
      key: 'losses',
      summary: say.lostMoney({ count: lost.length, amount, days }),
      items: losing.map(({ sku }) => sku),
      figures: losing.map(({ sku, profit }) => ({ label: sku, value: priced(profit, place) })),
    };
    const unknown = {
      key: 'no-cost',
      summary: say.noCost({ count: uncosted.length }),
      items: uncosted.map(({ sku }) => sku),
    };
    const withoutFees = extentOf(evidence.daysWithoutFees(place, days));
    const [{ ads } = { ads: 0 }] = await evidence.select<{ ads: number }>(place, adsUnplacedOver(days));
    const hidesLoss = ads >= (wasFound('ads-unplaced') ? minLoss / 2 : minLoss);
    const findings = [
      lost.length > 0 && losses,
      uncosted.length > 0 && unknown,
      withoutFees !== null && { key: 'no-fees', summary: say.noFees(withoutFees) },
      hidesLoss && { key: 'ads-unplaced', summary: say.adsUnplaced({ amount: priced(ads, place) }) },
    ];
    return { findings: findings.filter((finding) => finding !== false) };
  },
});
