import { Sums } from '../../marketplaces/money.ts';
import { matchTypeInEnglish, stateInEnglish } from '../../marketplaces/reports.ts';
import { detached } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { remembering } from '../../tables/remembering.ts';
import type { Records } from '../records.ts';
import { campaignKey } from './campaigns.ts';
import { firstArrivingDay } from './latest-days.ts';

const FIGURES = ['clicks', 'spend', 'sales', 'orders'] as const;
type Figures = Record<(typeof FIGURES)[number], number>;

/** A keyword or product target, or a shopper's search term, within one ad group. Its figures are as the cells give them. */
export interface AdLine extends Figures {
  campaignId: string;
  campaign: string;
  adGroupId: string;
  adGroup: string;
  text: string;
  matchType: string;
  bid: number | null;
  isStopped: boolean;
  /** Only a bulk export's targets have one of these. */
  keywordId?: string;
  targetingId?: string;
  /** In a report by day, the part of its figures from the days whose sales are still arriving. */
  latest?: Figures;
}

const ISO_DAY = /^\d{4}-\d\d-\d\d/;
const matchTypeKey = remembering((text) => keyOf(matchTypeInEnglish(text)));

export function placeKey(campaignId: string, adGroupId: string, text: string): string {
  return [campaignId, adGroupId, text.toLowerCase()].join('\0');
}

export function converts({ orders, sales }: AdLine): boolean {
  return orders > 0 || sales > 0;
}

export function isWasted(line: AdLine): boolean {
  return line.spend > 0 && !converts(line);
}

function addFigures<T extends Figures>(total: T, more: Figures, sign = 1): T {
  for (const name of FIGURES)
    total[name] = new Sums()
      .add(0, total[name])
      .add(0, sign * more[name])
      .toNumber(0);
  return total;
}

export function withoutLatestDays(line: AdLine): AdLine {
  return line.latest ? addFigures({ ...line }, line.latest, -1) : line;
}

export function lineAt(records: Records, row: number, field: 'target' | 'term'): AdLine {
  const adGroup = records.text(row, 'adGroup');
  return {
    campaignId: campaignKey(records, row),
    campaign: records.text(row, 'campaign'),
    adGroupId: records.text(row, 'adGroupId') || adGroup,
    adGroup,
    text: records.text(row, field),
    matchType: field === 'target' ? matchTypeKey(records.text(row, 'matchType')) : '',
    bid: records.isEmpty(row, 'bid') ? null : records.figure(row, 'bid'),
    isStopped: /paused|archived/i.test(stateInEnglish(records.text(row, 'state') || records.text(row, 'status'))),
    clicks: records.figure(row, 'clicks'),
    spend: records.figure(row, 'spend'),
    sales: records.figure(row, 'sales'),
    orders: records.figure(row, 'orders'),
  };
}

/** Sums a report's rows over days and search terms, so that each target or term is judged once. */
export class LineTotals {
  private readonly byPlace = new Map<string, AdLine>();
  /** The lines whose rows give different bids. */
  private readonly rebid = new Set<AdLine>();
  /** One copy of each name that many lines have. */
  private readonly shared = remembering((text) => text);
  private readonly arrivingFrom = firstArrivingDay();

  constructor(private readonly field: 'target' | 'term') {}

  add(records: Records, rows: number[] = records.rows): void {
    for (const row of rows) {
      if (records.isEmpty(row, this.field)) continue;
      const line = lineAt(records, row, this.field);
      const key = `${placeKey(line.campaignId, line.adGroupId, line.text)}\0${line.matchType}`;
      const known = this.byPlace.get(key);
      const day = records.text(row, 'date');
      if (day >= this.arrivingFrom && ISO_DAY.test(day))
        addFigures(((known ?? line).latest ??= { clicks: 0, spend: 0, sales: 0, orders: 0 }), line);
      if (known) this.merge(known, line);
      else {
        for (const name of ['campaignId', 'campaign', 'adGroupId', 'adGroup'] as const)
          line[name] = this.shared(line[name]);
        line.text = detached(line.text);
        this.byPlace.set(key, line);
      }
    }
  }

  lines(): AdLine[] {
    for (const line of this.rebid) line.bid = null;
    return [...this.byPlace.values()];
  }

  private merge(known: AdLine, line: AdLine): void {
    addFigures(known, line);
    known.bid ??= line.bid;
    if (line.bid !== null && line.bid !== known.bid) this.rebid.add(known);
  }
}
