import { groupBy } from '../../platform/group-by.ts';
import { keyOf } from '../../tables/headers.ts';
import type { Records } from '../records.ts';
import type { Source } from '../source.ts';

export interface Campaign {
  id: string;
  name: string;
  records: Records;
  /** The rows that together are the campaign, at one level only. */
  rows: [number, ...number[]];
}

export function campaignKey(records: Records, row: number): string {
  return records.text(row, 'campaignId') || records.text(row, 'campaign');
}

export function entityRows(records: Records, ...entities: string[]): number[] {
  return records.rows.filter((row) => entities.includes(keyOf(records.text(row, 'entity'))));
}

function campaignsIn(records: Records, rows: number[]): Campaign[] {
  return [...groupBy(rows, (row) => campaignKey(records, row))].map(([id, own]) => ({
    id,
    name: records.text(own[0], 'campaign'),
    records,
    rows: own,
  }));
}

/** A bulk export repeats the same spend at every entity level, and lists some Sponsored Brands campaigns on two sheets. */
export function readCampaigns(source: Source, rows: number[] = source.records.rows): Campaign[] {
  if (!source.records.has('entity')) return campaignsIn(source.records, rows);
  const sheets = [source.records, ...source.sheetsWith('entity', 'campaignId', 'spend')];
  const all = sheets.flatMap((records) => campaignsIn(records, entityRows(records, 'campaign')));
  return [...groupBy(all, ({ id }) => id).values()].map(([first]) => first);
}
