import { z } from 'zod';
import { dayIn, type Period, shifted } from '../../../platform/dates.ts';
import { snapshotPeriod, windowsOf } from '../../apis/days.ts';
import { failedAs } from '../../apis/replies.ts';
import type { Api, ApiService, Fetch, Fetched, Place, Row, ApiSource } from '../../apis/service.ts';
import { type Amount, exact, sum, ZERO } from '../../money.ts';
import { ask, graphqlRequest, PAGE_INFO, type Page, pageOf } from './graphql.ts';
import { listVariants } from './variants.ts';

const WINDOW_DAYS = 92;
/** Without the scope, older orders are left out with no error. */
const DAYS_WITHOUT_SCOPE = 58;
const PAID = /^(PAID|PARTIALLY_REFUNDED|REFUNDED)$/;
const NEVER_PAID = /^(VOIDED|EXPIRED)$/;

// No field here names a buyer.
const MONEY = '{ shopMoney { amount } }';
const LINES = `nodes { sku title quantity originalUnitPriceSet ${MONEY}
  discountAllocations { allocatedAmountSet ${MONEY} } taxLines { priceSet ${MONEY} } } ${PAGE_INFO}`;
const ORDERS = `query Orders($search: String!, $after: String) {
  orders(first: 15, query: $search, after: $after) {
    nodes {
      id name test createdAt updatedAt cancelledAt displayFinancialStatus taxesIncluded
      totalPriceSet ${MONEY} totalTaxSet ${MONEY}
      transactions { status fees { amount { amount currencyCode } } }
      refunds { id createdAt }
      lineItems(first: 5) { ${LINES} }
    }
    ${PAGE_INFO}
  }
}`;
const MORE_LINES = `query Lines($id: ID!, $after: String) { order(id: $id) { lineItems(first: 50, after: $after) { ${LINES} } } }`;
const REFUND = `query Refund($id: ID!, $after: String) {
  refund(id: $id) {
    totalRefundedSet ${MONEY}
    refundLineItems(first: 25, after: $after) { nodes { quantity lineItem { sku } subtotalSet ${MONEY} totalTaxSet ${MONEY} } ${PAGE_INFO} }
    refundShippingLines(first: 10) { nodes { taxAmountSet ${MONEY} } }
  }
}`;
const SCOPES = 'query Scopes { currentAppInstallation { accessScopes { handle } } }';

const Decimal = z
  .string()
  .regex(/^-?\d+(\.\d+)?$/)
  .transform(exact);
const Money = z.object({ shopMoney: z.object({ amount: Decimal }) }).transform(({ shopMoney }) => shopMoney.amount);
const LineItem = z.object({
  sku: z.string().nullable(),
  title: z.string(),
  quantity: z.int(),
  originalUnitPriceSet: Money,
  discountAllocations: z.array(z.object({ allocatedAmountSet: Money })),
  taxLines: z.array(z.object({ priceSet: Money })),
});
type LineItem = z.infer<typeof LineItem>;
const Order = z.object({
  id: z.string(),
  name: z.string(),
  test: z.boolean(),
  createdAt: z.string(),
  updatedAt: z.string(),
  cancelledAt: z.string().nullable(),
  displayFinancialStatus: z.string().nullable(),
  taxesIncluded: z.boolean(),
  totalPriceSet: Money,
  totalTaxSet: Money.nullable(),
  transactions: z.array(
    z.object({
      status: z.string(),
      fees: z.array(z.object({ amount: z.object({ amount: Decimal, currencyCode: z.string() }) })),
    }),
  ),
  refunds: z.array(z.object({ id: z.string(), createdAt: z.string().nullable() })),
  lineItems: pageOf(LineItem),
});
type Order = z.infer<typeof Order>;
const Refund = z.object({
  refund: z.object({
    totalRefundedSet: Money,
    refundLineItems: pageOf(
      z.object({
        quantity: z.int(),
        lineItem: z.object({ sku: z.string().nullable() }),
        subtotalSet: Money,
        totalTaxSet: Money,
      }),
    ),
    refundShippingLines: z.object({ nodes: z.array(z.object({ taxAmountSet: Money })) }),
  }),
});
const Orders = z.object({ orders: pageOf(Order) });
const MoreLines = z.object({ order: z.object({ lineItems: pageOf(LineItem) }) });
const Scopes = z.object({
  currentAppInstallation: z.object({ accessScopes: z.array(z.object({ handle: z.string() })) }),
});

/** Money that a buyer paid or got back. `sales` is without tax. */
interface Part {
  sku: string | null;
  units: number;
  sales: Amount;
  tax: Amount;
}

function partOf(line: LineItem, { taxesIncluded }: Order): Part {
  const tax = sum(line.taxLines, ({ priceSet }) => priceSet);
  const discounted = line.originalUnitPriceSet
    .times(line.quantity)
    .minus(sum(line.discountAllocations, ({ allocatedAmountSet }) => allocatedAmountSet));
  return { sku: line.sku, units: line.quantity, sales: discounted.minus(taxesIncluded ? tax : 0), tax };
}

/** What the items leave of the total, such as delivery, belongs to no product. */
function withRest(parts: Part[], total: Amount, otherTax: Amount): Part[] {
  const sales = total.minus(sum(parts, (part) => part.sales.plus(part.tax))).minus(otherTax);
  return sales.isZero() && otherTax.isZero() ? parts : [...parts, { sku: null, units: 0, sales, tax: otherTax }];
}

const NO_MONEY = { units: 0, sales: 0, fees: 0, ads: 0, other: 0, tax: 0 };

function transactionsOf(parts: Part[], kind: 'order' | 'refund', about: Row): Row[] {
  const signed = (amount: Amount): string => amount.times(kind === 'refund' ? -1 : 1).toFixed();
  return parts.map(({ sku, units, sales, tax }) => ({
    ...about,
    ...NO_MONEY,
    kind,
    type: kind,
    sku,
    units,
    sales: signed(sales),
    tax: signed(tax),
    total: signed(sales.plus(tax)),
  }));
}

function feesOf({ transactions }: Order, about: Row): Row[] {
  return transactions
    .flatMap(({ status, fees }) => (status === 'SUCCESS' ? fees : []))
    .map(({ amount: { amount, currencyCode: currency } }) => {
      const fees = amount.neg().toFixed();
      return { ...about, ...NO_MONEY, kind: 'other', type: 'payment fee', currency, fees, total: fees };
    });
}

async function refundedIn(api: Api, place: Place, id: string, { taxesIncluded }: Order): Promise<Part[]> {
  let refund!: z.infer<typeof Refund>['refund'];
  const lines = await api.pages(
    async (after) =>
      ({ refund } = await ask(api, graphqlRequest(place, REFUND, { id, after }, 190), Refund)).refund.refundLineItems,
  );
  const parts = lines.map(({ quantity, lineItem, subtotalSet, totalTaxSet: tax }) => ({
    sku: lineItem.sku,
    units: quantity,
    sales: subtotalSet.minus(taxesIncluded ? tax : 0),
    tax,
  }));
  return withRest(
    parts,
    refund.totalRefundedSet,
    sum(refund.refundShippingLines.nodes, ({ taxAmountSet }) => taxAmountSet),
  );
}

function linesOf(api: Api, place: Place, { id, lineItems }: Order): Promise<LineItem[]> {
  const more = async (after: string): Promise<Page<LineItem>> =>
    (await ask(api, graphqlRequest(place, MORE_LINES, { id, after }, 455), MoreLines)).order.lineItems;
  return api.pages(async (after) => (after ? more(after) : lineItems));
}

/** An order that was placed or refunded in the period has been updated since it began. A day's margin covers the time zone. */
async function fetchOrders(api: Api, place: Place, period: Period): Promise<Fetched[]> {
  const search = `updated_at:>='${shifted(period.start, -1)}T00:00:00Z' created_at:<'${shifted(period.end, 2)}T00:00:00Z'`;
  const found = await api.pages(
    async (after) => (await ask(api, graphqlRequest(place, ORDERS, { search, after }, 850), Orders)).orders,
  );
  const [orders, transactions]: [Row[], Row[]] = [[], []];
  for (const order of new Map(found.map((each) => [each.id, each])).values()) {
    const status = order.displayFinancialStatus ?? '';
    const within = (at: string): Row | undefined => {
      const day = dayIn(place.zone, Date.parse(at));
      return !order.test && day >= period.start && day <= period.end ? { day, at, order_id: order.name } : undefined;
    };
    const placed = within(order.createdAt);
    if (placed) {
      const lines = await linesOf(api, place, order);
      const parts = lines.map((line) => partOf(line, order));
      const state = {
        status: status.toLowerCase(),
        cancelled: order.cancelledAt !== null || NEVER_PAID.test(status),
        updated: order.updatedAt,
      };
      for (const [at, { sku, title, quantity, originalUnitPriceSet: price }] of lines.entries()) {
        const amounts = { sales: price.times(quantity).toFixed(), net_sales: parts[at]!.sales.toFixed() };
        orders.push({ day: placed.day!, order_id: order.name, sku, title, units: quantity, ...amounts, ...state });
      }
      const otherTax = (order.totalTaxSet ?? ZERO).minus(sum(parts, ({ tax }) => tax));
      if (PAID.test(status))
        transactions.push(
          ...transactionsOf(withRest(parts, order.totalPriceSet, otherTax), 'order', placed),
          ...feesOf(order, placed),
        );
    }
    for (const { id, createdAt } of PAID.test(status) ? order.refunds : []) {
      const refunded = within(createdAt ?? order.updatedAt);
      if (refunded) transactions.push(...transactionsOf(await refundedIn(api, place, id, order), 'refund', refunded));
    }
  }
  return [{ place, period, tables: { orders, transactions } }];
}

async function keptDays(api: Api, place: Place): Promise<number> {
  try {
    const { accessScopes } = (await ask(api, graphqlRequest(place, SCOPES, {}, 2), Scopes)).currentAppInstallation;
    return accessScopes.some(({ handle }) => handle === 'read_all_orders') ? 3650 : DAYS_WITHOUT_SCOPE;
  } catch (error) {
    if (failedAs(error, 'denied', 'refused')) return DAYS_WITHOUT_SCOPE;
    throw error;
  }
}

const orderSource: ApiSource = {
  keptDays,
  fetches: (api, [place], wanted) =>
    windowsOf(wanted, WINDOW_DAYS).map((period) => ({
      key: `orders ${period.start} ${period.end}`,
      name: 'Orders',
      get: () => fetchOrders(api, place!, period),
    })),
};

function stockFetch(api: Api, place: Place): Fetch {
  const get = async (): Promise<Fetched[]> => {
    const period = snapshotPeriod();
    const stock = (await listVariants(api, place)).flatMap(
      ({ sku = null, title = null, price = null, quantity = null }) =>
        sku ? { day: period.end, sku, title, price, available: quantity } : [],
    );
    return [{ place, period, tables: { stock } }];
  };
  return { key: 'stock', name: 'Products', get };
}

export const sources: ApiService['sources'] = {
  orders: { ...orderSource, table: 'orders' },
  transactions: { ...orderSource, table: 'transactions' },
  stock: { fetches: (api, [place]) => [stockFetch(api, place!)] },
};
