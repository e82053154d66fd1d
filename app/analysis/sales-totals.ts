import { AppError } from '../contract/errors.ts';
import type { Span } from '../contract/history.ts';
import type { Marketplace } from '../marketplaces/marketplaces.ts';
import { money, Sums } from '../marketplaces/money.ts';
import { detached } from '../tables/grid.ts';
import { Fingerprint, FingerprintIndex, FingerprintLog } from './fingerprints.ts';
import { say } from './messages.ts';
import {
  isOrderTotal,
  isOtherChannel,
  isSold,
  orderOf,
  returnedUnitsOf,
  salesFieldOf,
  salesOf,
  unitsOf,
} from './order-lines.ts';
import type { Records } from './records.ts';
import type { Source } from './source.ts';

export interface SalesFigures {
  sales: string;
  units: number | null;
  orders: number | null;
}

export interface SalesPart extends SalesFigures {
  key: string;
  title: string;
}

export interface CurrencySales extends SalesFigures {
  currency: string | null;
  marketplaces: SalesPart[];
  days: SalesPart[];
  products: SalesPart[];
}

/** The rows of one currency, or of one marketplace, day or product within it. */
interface Group {
  /** The number of the group that is its whole currency. */
  parent: number;
  split: number;
  key: string;
  title: string;
}

const [CURRENCY, MARKETPLACE, DAY, PRODUCT] = [0, 1, 2, 3];

/** Adds up a file's sales as its batches go by. */
export class SalesTotals {
  /** Of the marketplace, in the wanted days, sold, and sold with no amount. */
  readonly rowCounts = { ours: 0, inPeriod: 0, sold: 0, unpriced: 0 };
  /** Rows that the platform shipped but did not sell, and the units among the sold that came back. */
  otherChannelRows = 0;
  returnedUnits = 0;
  /** A group's number is its place in `groups`, and in the log of orders. */
  private readonly groups: Group[] = [];
  private readonly groupNumbers = new FingerprintIndex();
  /** Each group's sales, then its units. */
  private readonly figures = new Sums();
  /** The groups of the latest row, which the next is nearly always in too. */
  private latest = { currency: undefined as string | null | undefined, marketplace: '', whole: 0, ofMarketplace: 0 };
  private readonly orders = new FingerprintLog();
  private readonly order = new Fingerprint();
  private readonly key = new Fingerprint();
  private counted = { units: false, orders: false };

  constructor(
    private readonly marketplaceName: string | undefined,
    private readonly wanted: Span | undefined,
  ) {}

  marketplaceOf(source: Source): Marketplace | undefined {
    return this.marketplaceName ? source.marketplace(this.marketplaceName) : undefined;
  }

  add(source: Source): void {
    const { records } = source;
    const { wanted, rowCounts } = this;
    if (records.has('spend')) throw new AppError('invalid', say.adReportNotSales({ name: source.name }));
    const revenue = salesFieldOf(records);
    this.counted = {
      units: records.hasAny('units', 'item'),
      orders: records.hasAny('order', 'item'),
    };
    const marketplace = this.marketplaceOf(source);
    for (const row of source.batchRowsOf(marketplace)) {
      if (isOrderTotal(records, row)) continue;
      if (isOtherChannel(records, row)) {
        this.otherChannelRows++;
        continue;
      }
      rowCounts.ours++;
      const day = wanted && records.day(row, 'date');
      if (day && (day < wanted.start || day > wanted.end)) continue;
      rowCounts.inPeriod++;
      if (!isSold(records, row)) continue;
      rowCounts.sold++;
      this.returnedUnits += returnedUnitsOf(records, row);
      if (records.isEmpty(row, revenue)) rowCounts.unpriced++;
      this.addSale(
        source,
        row,
        source.currencyAt(row) ?? source.usualCurrency(marketplace),
        salesOf(records, row, revenue),
      );
    }
  }

  byCurrency(): CurrencySales[] {
    const orderCounts = this.orders.distinctCounts();
    const numbered = this.groups.map((group, number) => ({ ...group, number }));
    return numbered
      .filter(({ split }) => split === CURRENCY)
      .map(({ key: currency, number: whole }) => {
        const figures = (number: number): SalesFigures => ({
          sales: money(this.figures.total(2 * number), currency),
          units: this.counted.units ? this.figures.toNumber(2 * number + 1) : null,
          orders: this.counted.orders ? (orderCounts[number] ?? 0) : null,
        });
        const parts = (wanted: number): SalesPart[] => {
          const own = numbered.filter(({ parent, split }) => parent === whole && split === wanted);
          return own.some(({ key }) => key)
            ? own.map(({ key, title, number }) => ({ key, title, ...figures(number) }))
            : [];
        };
        return {
          currency: currency || null,
          ...figures(whole),
          marketplaces: parts(MARKETPLACE),
          days: parts(DAY),
          products: parts(PRODUCT),
        };
      });
  }

  private addSale(source: Source, row: number, currency: string | null, sales: number): void {
    const { records } = source;
    const units = unitsOf(records, row);
    this.order.reset().add(orderOf(records, row));
    const marketplace = source.marketplaceAt(row)?.code ?? '';
    if (currency !== this.latest.currency || marketplace !== this.latest.marketplace) {
      const whole = this.groupOf(0, CURRENCY, currency ?? '', records, row);
      this.latest = {
        currency,
        marketplace,
        whole,
        ofMarketplace: this.groupOf(whole, MARKETPLACE, marketplace, records, row),
      };
    }
    const { whole, ofMarketplace } = this.latest;
    const product = records.sku(row) || records.text(row, 'asin') || records.text(row, 'title');
    this.addTo(whole, sales, units);
    this.addTo(ofMarketplace, sales, units);
    this.addTo(this.groupOf(whole, DAY, records.day(row, 'date'), records, row), sales, units);
    this.addTo(this.groupOf(whole, PRODUCT, product, records, row), sales, units);
  }

  private groupOf(parent: number, split: number, key: string, records: Records, row: number): number {
    const { high, low } = this.key.reset().add(key);
    const number = this.groupNumbers.numberOf(high, low, parent * 4 + split);
    if (number === this.groups.length)
      this.groups.push({ parent, split, key: detached(key), title: detached(records.text(row, 'title')) });
    return number;
  }

  private addTo(group: number, sales: number, units: number): void {
    this.figures.add(2 * group, sales).add(2 * group + 1, units);
    if (this.counted.orders) this.orders.add(this.order, group);
  }
}
