import { type Amount, Sums } from '../../marketplaces/money.ts';
import { adEntityOf } from '../../marketplaces/reports.ts';
import { detached, type Grid } from '../../tables/grid.ts';
import type { Records } from '../records.ts';
import { sheetsWith, type Source } from '../source.ts';

const METRICS = ['impressions', 'clicks', 'spend', 'sales', 'orders'] as const;
export type Metrics = Record<(typeof METRICS)[number], Amount>;

export interface Campaign {
  id: string;
  name: string;
}

/** An `AdEntity`, where it is one; '' in a report, which has no entities. */
export function entityOf(records: Records, row: number): string {
  return adEntityOf(records.text(row, 'entity'));
}

export function campaignKey(records: Records, row: number): string {
  return records.text(row, 'campaignId') || records.text(row, 'campaign');
}

export function metricsFrom(total: (metric: keyof Metrics) => Amount): Metrics {
  return Object.fromEntries(METRICS.map((metric) => [metric, total(metric)])) as Metrics;
}

/** A bulk export repeats the same spend at every entity level, so only the campaigns' own rows count. */
function campaignRows(records: Records, rows: number[]): number[] {
  return records.has('entity') ? rows.filter((row) => entityOf(records, row) === 'campaign') : rows;
}

/** A bulk export's sheets for its other kinds of ads. */
export function otherCampaignSheets<G extends Grid>(grids: G[], main: Records): G[] {
  return main.has('entity') ? sheetsWith(grids, main.table.sheet, 'entity', 'campaignId', 'spend') : [];
}

/** A bulk export may list a campaign on two sheets. */
export function firstOfEachCampaign<C extends Campaign>(all: C[]): C[] {
  const byId = new Map<string, C>();
  for (const campaign of all) if (!byId.has(campaign.id)) byId.set(campaign.id, campaign);
  return [...byId.values()];
}

export function readCampaigns(source: Source): Campaign[] {
  const others = otherCampaignSheets(source.grids, source.records).map((grid) => source.recordsOf(grid));
  return firstOfEachCampaign(
    [source.records, ...others].flatMap((records) =>
      campaignRows(records, records.rows).map((row) => ({
        id: campaignKey(records, row),
        name: records.text(row, 'campaign'),
      })),
    ),
  );
}

/** Adds up the campaigns of one sheet as its batches go by. */
export class CampaignTotals {
  private readonly byId = new Map<string, { name: string; sums: Sums }>();

  add(records: Records, rows: number[] = records.rows): void {
    for (const row of campaignRows(records, rows)) {
      const id = campaignKey(records, row);
      let campaign = this.byId.get(id);
      if (!campaign) {
        campaign = { name: detached(records.text(row, 'campaign')), sums: new Sums() };
        this.byId.set(detached(id), campaign);
      }
      for (const [at, metric] of METRICS.entries()) campaign.sums.add(at, records.figure(row, metric));
    }
  }

  list(): (Campaign & Metrics)[] {
    return [...this.byId].map(([id, { name, sums }]) => ({
      id,
      name,
      ...metricsFrom((metric) => sums.total(METRICS.indexOf(metric))),
    }));
  }
}
