import { ARRIVING_DAYS } from '../analysis/ads/latest-days.ts';
import { salesCovered } from '../business/low-stock.ts';
import type { Span } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import type { Text } from '../contract/text.ts';
import type { History } from '../history/history.ts';
import { within, without } from '../history/spans.ts';
import { findMarketplace, type Marketplace } from '../marketplaces/marketplaces.ts';
import { dayOf, shifted } from '../platform/dates.ts';
import { groupBy } from '../platform/group-by.ts';
import type { EarlierChange } from './earlier-changes.ts';
import type { HealthReadings } from './health-readings.ts';
import { say } from './messages.ts';

/** `sales` are the days that either orders or transactions have. */
export type DataKind =
  'orders' | 'transactions' | 'sales' | 'ads' | 'ad_targets' | 'ad_search_terms' | 'ad_settings' | 'stock' | 'health';

/** One marketplace of one store. */
export interface Place {
  store: Store;
  marketplace: Marketplace;
}

export interface EvidenceSources {
  history: Pick<History, 'select' | 'coverage' | 'summedDays'>;
  health: HealthReadings;
  changesIn(place: Place): EarlierChange[];
}

/** The data does not allow a judgement. */
export class Unchecked extends Error {
  constructor(readonly why: Text) {
    super(String(why));
  }
}

/** No rule looks further back. */
export const DAYS_READ = 35;
/**
 * How many days ago each kind may end. Each has a day to spare, since a marketplace's day may end long after UTC's.
 * Keywords and terms are judged without the days whose sales are arriving, so those may be missing too.
 */
const FRESH_DAYS: Record<DataKind, number> = {
  orders: 2,
  transactions: 2,
  sales: 2,
  ads: 2,
  ad_targets: 2 + ARRIVING_DAYS,
  ad_search_terms: 2 + ARRIVING_DAYS,
  ad_settings: 1,
  stock: 1,
  health: 1,
};
/** So many last days must have no gap. An earlier gap counts as the start of history. */
const WHOLE_DAYS = 28;
const SNAPSHOTS: DataKind[] = ['ad_settings', 'stock', 'health'];

export function placeKey({ store, marketplace }: Place): string {
  return `${store.slug} ${marketplace.code}`;
}

/** What history had on some stores on the morning of one day. Each query is made once, for all the stores. */
export class Evidence {
  readonly today: string;
  private readonly remembered = new Map<string, unknown>();

  constructor(
    readonly sources: EvidenceSources,
    private readonly stores: Store[],
    /** In epoch milliseconds. */
    readonly at: number,
    /** A past day is judged with the earliest bids and budgets that are known, where none are from that day. */
    readonly isPast = false,
  ) {
    this.today = dayOf(at);
  }

  ago(days: number): string {
    return shifted(this.today, -days);
  }

  /** The store's marketplaces of which history has any of these kinds. */
  placesOf(store: Store, kinds: DataKind[]): Place[] {
    const codes = this.coverageOf(store).flatMap(({ kind, marketplace, covered }) =>
      covered.length && kinds.some((each) => each === kind) ? marketplace : [],
    );
    return [...new Set(codes)].sort().flatMap((code) => {
      const marketplace = findMarketplace(code);
      return marketplace ? { store, marketplace } : [];
    });
  }

  /** Why the kind is missing, stale or partial, if it is. */
  problemWith(place: Place, kind: DataKind): Text | undefined {
    const [data, spans] = [say[kind](), this.spansOf(place, kind)];
    const last = spans.at(-1);
    if (this.isPast && kind === 'ad_settings' && !last && this.coveredIn(place, kind).length) return undefined;
    if (!last) return say.noData({ data });
    if (last.end < this.ago(FRESH_DAYS[kind])) return say.stale({ data, day: last.end });
    if (this.isPast && this.isInsideSum(place, kind)) return say.notByDay({ data });
    const before = SNAPSHOTS.includes(kind) ? undefined : spans.at(-2);
    if (!before || last.start <= this.ago(WHOLE_DAYS)) return undefined;
    return say.gap({ data, start: shifted(before.end, 1), end: shifted(last.start, -1) });
  }

  /** The unbroken days that are held one by one, up to the latest. Ask `problemWith` first. */
  heldDays(place: Place, kind: 'orders' | 'ads'): Span {
    const { start, end } = this.spansOf(place, kind).at(-1)!;
    const summed = this.sources.history.summedDays(place.store.id, place.marketplace.code, kind);
    const afterSums = summed.flatMap((span) => (span.start <= end ? shifted(span.end, 1) : []));
    return { start: [start, this.ago(DAYS_READ), ...afterSums].sort().at(-1)!, end };
  }

  /** Of so many last days, those that have sales and should have transactions by now, but do not. */
  daysWithoutFees(place: Place, days: number): Span[] {
    const due = { start: this.ago(days), end: this.ago(FRESH_DAYS.transactions) };
    const settled = this.spansOf(place, 'transactions');
    return within(this.spansOf(place, 'sales'), due).flatMap((span) => without(span, settled));
  }

  /** The place's part of a query's rows, which have `store` and `marketplace`. `$today` is the day that is judged. */
  async select<Row>(
    place: Place,
    sql: string,
    values?: (stores: Store[]) => Promise<Record<string, string>>,
  ): Promise<Row[]> {
    const query = async (stores: Store[]): Promise<Map<string, Row[]>> => {
      const [ids, given] = [stores.map(({ id }) => id), { today: this.today, ...(await values?.(stores)) }];
      const rows = await this.sources.history.select<Row & { store: string; marketplace: string }>(ids, sql, given);
      return groupBy(rows, ({ store, marketplace }) => `${store} ${marketplace}`);
    };
    // One store's damaged history fails a query for all, so each store is then asked alone.
    const alone = (): ReturnType<typeof query> => this.once(`${place.store.id} ${sql}`, () => query([place.store]));
    const byPlace = await this.once(sql, () => query(this.stores)).catch(alone);
    return byPlace.get(placeKey(place)) ?? [];
  }

  changesIn(place: Place): EarlierChange[] {
    return this.once(`changes ${placeKey(place)}`, () => this.sources.changesIn(place));
  }

  /** The days that history had by the day that is judged. */
  spansOf(place: Place, kind: DataKind): Span[] {
    const end = SNAPSHOTS.includes(kind) ? this.today : this.ago(1);
    return this.coveredIn(place, kind).flatMap((span) =>
      span.start > end ? [] : { start: span.start, end: span.end < end ? span.end : end },
    );
  }

  /** A sum that ends after the day that is judged says nothing of the days before it. */
  private isInsideSum({ store, marketplace }: Place, kind: DataKind): boolean {
    if (kind !== 'ads' && kind !== 'ad_targets' && kind !== 'ad_search_terms') return false;
    const sums = this.sources.history.summedDays(store.id, marketplace.code, kind);
    return sums.some(({ start, end }) => start <= this.ago(FRESH_DAYS[kind]) && end > this.today);
  }

  private coveredIn({ store, marketplace }: Place, kind: DataKind): Span[] {
    const held = this.coverageOf(store).find((each) => each.kind === kind && each.marketplace === marketplace.code);
    return held?.covered ?? [];
  }

  private coverageOf({ id }: Store): { kind: string; marketplace: string; covered: Span[] }[] {
    const { history, health } = this.sources;
    return this.once(`coverage ${id}`, () => {
      const tables = history.coverage(id);
      const sales = tables.flatMap(({ kind, marketplace }) =>
        kind === 'orders' ? { kind: 'sales', marketplace, covered: salesCovered(tables, marketplace) } : [],
      );
      return [...tables, ...sales, ...health.coverage(id)];
    });
  }

  private once<Value>(key: string, make: () => Value): Value {
    if (!this.remembered.has(key)) this.remembered.set(key, make());
    return this.remembered.get(key) as Value;
  }
}
