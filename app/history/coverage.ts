import { type Coverage, HistoryKind, HistoryTable, type Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import type { Holding, PartOfSource } from './sources.ts';
import { countingSums, extentOf, united, within, without } from './spans.ts';
import { isSnapshot } from './tables.ts';

type CoveringParts = Omit<Holding, 'cameAt'>[];

/** What these parts cover in one marketplace and table: day by day, and as sums of many days. */
export function coveringSpans(
  parts: CoveringParts,
  marketplace: string,
  table: HistoryTable,
): Record<'byDay' | 'sums', Span[]> {
  const spans = parts.flatMap(({ covers, rank, isSum, ...part }) =>
    covers && part.table === table && part.marketplaces.includes(marketplace) ? { ...covers, rank, isSum } : [],
  );
  const byDay = united(spans.filter(({ isSum }) => !isSum));
  const sums = spans.filter(({ isSum }) => isSum);
  return { byDay, sums: countingSums(sums, byDay) };
}

export function coveredDays(parts: CoveringParts, marketplace: string, table: HistoryTable): Span[] {
  const { byDay, sums } = coveringSpans(parts, marketplace, table);
  return united([...byDay, ...sums]);
}

/** The days whose rows come by day from a source that was fetched when so many further days had ended. */
export function settledDays(parts: PartOfSource[], marketplace: string, arrivingDays: number): Span[] {
  const best = parts.toSorted((a, b) => (a.rank === b.rank ? b.source.seq - a.source.seq : a.rank < b.rank ? 1 : -1));
  const settled: Span[] = [];
  let outranked: Span[] = [];
  for (const { covers, isSum, marketplaces, source } of best) {
    if (!covers || isSum || !marketplaces.includes(marketplace)) continue;
    const end = shifted(dayOf(source.fetchedAt ?? source.addedAt), -1 - arrivingDays);
    settled.push(...within(without(covers, outranked), { start: covers.start, end }));
    outranked = united([...outranked, covers]);
  }
  return united(settled);
}

/** Without today, of which no report is whole yet, and the days to come. */
export function pastDays({ start, end }: Span): Span {
  const yesterday = shifted(dayOf(Date.now()), -1);
  return { start, end: end < yesterday ? end : yesterday };
}

export function missingDays(covered: Span[], table: HistoryTable, period: Span): Span[] {
  return without(isSnapshot(table) ? period : pastDays(period), covered);
}

export function marketplacesOf(store: Store, parts: Holding[]): string[] {
  return [...new Set([...store.accounts, ...parts.flatMap(({ marketplaces }) => marketplaces)])];
}

/** For each marketplace, the four main tables and any other that holds something. */
export function coverageOf(store: Store, parts: Holding[], period?: Span): Coverage[] {
  return marketplacesOf(store, parts).flatMap((marketplace) =>
    HistoryTable.options.flatMap((kind) => {
      const own = parts.filter(({ table, marketplaces }) => table === kind && marketplaces.includes(marketplace));
      if (!own.length && !HistoryKind.safeParse(kind).success) return [];
      const covered = coveredDays(own, marketplace, kind);
      const wanted = period ?? extentOf(covered);
      const newest = own.reduce((most, { cameAt }) => Math.max(most, cameAt), 0);
      return {
        store: store.slug,
        marketplace,
        kind,
        covered: period ? within(covered, period) : covered,
        missing: wanted ? missingDays(covered, kind, wanted) : [],
        lastDay: covered.at(-1)?.end ?? null,
        fetchedAt: newest ? new Date(newest).toISOString() : null,
      };
    }),
  );
}
