import type { Text } from '../contract/text.ts';
import { findMarketplace } from '../marketplaces/marketplaces.ts';
import type { z } from 'zod';
import { readCampaigns } from './ads/campaigns.ts';
import type { Context } from './context.ts';
import { type Field, LISTING_FIELDS } from '../marketplaces/fields.ts';
import type { DescribeFile } from './inputs.ts';
import type { Period } from './period.ts';
import { Source } from './source.ts';

export interface Named {
  /** The name, where the file has no ids. */
  id: string;
  name: string | null;
}

export interface FileFacts {
  kind: string;
  /** The platform and its name for the export; null for a file of no known layout. */
  report: string | null;
  rowCount: number;
  period: Period | null;
  marketplaces: string[];
  /** Known also where the file's platform is not. */
  countries: string[];
  currencies: string[];
  campaignIds: string[];
  campaignNames: string[];
  warnings: Text[];
}

const KINDS: [string, Field[]][] = [
  ['bulk sheet', ['entity']],
  ['search terms', ['term', 'spend']],
  ['ad report', ['spend']],
  ['settlement', ['statedTotal', 'amount']],
  ['transactions', ['type', 'total']],
  ['sales', ['revenue']],
  ['sales', ['unitPrice', 'units']],
  ['stock', ['available']],
  ['listings', ['sku', 'price']],
];

/** Every distinct campaign, product or order in the file; null if it has no such column. */
export function idsIn(source: Source, noun: string): Named[] | null {
  const { records } = source;
  if (/campaign|plan/i.test(noun)) {
    if (!records.hasAny('campaign', 'campaignId')) return null;
    return readCampaigns(source).map(({ id, name }) => ({ id, name: name || null }));
  }
  const field = LISTING_FIELDS.find(([words]) => words.test(noun))?.[1].find((each) => records.has(each));
  if (!field) return null;
  return [...new Set(records.rows.map((row) => records.text(row, field)))]
    .filter(Boolean)
    .map((id) => ({ id, name: null }));
}

export function factsOf(source: Source): FileFacts {
  const { report } = source.records;
  const campaigns = idsIn(source, 'campaign') ?? [];
  const places = new Set(source.records.rows.map((row) => source.records.text(row, 'marketplace')));
  return {
    kind: KINDS.find(([, fields]) => source.records.has(...fields))?.[0] ?? 'table',
    report: report ? `${report.platform.name}: ${report.name}` : null,
    rowCount: source.records.rows.length,
    period: source.period(),
    marketplaces: source.marketplaces().map(({ code }) => code),
    countries: [
      ...new Set(
        [...source.marketplaces(), ...[...places].map((place) => findMarketplace(place))].flatMap(
          (each) => each?.country ?? [],
        ),
      ),
    ],
    currencies: source.currencies(),
    campaignIds: source.records.has('campaignId') ? campaigns.map(({ id }) => id) : [],
    campaignNames: campaigns.flatMap(({ name }) => name ?? []),
    warnings: source.warnings,
  };
}

export async function describeFile(input: z.output<typeof DescribeFile>, context: Context): Promise<FileFacts> {
  return factsOf(await Source.open(context, input.file, input));
}
