import { z } from 'zod';
import { lastDays, lastMonth } from '../../app/practice/calendar.ts';
import { totalOf, transactionsIn } from '../../app/practice/exports/payments.ts';
import { salesTotals, skuSales } from '../../app/practice/figures.ts';
import type { Market, Period } from '../../app/practice/model.ts';
import { sum } from '../../app/practice/money.ts';
import { amount, count, type Job, list, type Trial } from './job.ts';

function salesAnswer(market: Market, period: Period): Trial['answer'] {
  const { orders, units, sales, currency } = salesTotals(market, period);
  return {
    orders: count(orders, 'Distinct orders'),
    units: count(units, 'Units sold'),
    sales: amount(Number(sales) * 100, 'The sum of item prices'),
    currency: [z.string().describe('Its three-letter code'), currency],
  };
}

const SALES_RULE = 'Leave out cancelled orders; count pending and refunded ones.';

export const READING_JOBS: Job[] = [
  {
    name: 'sales-last-month',
    trial: (market) => ({
      goal: `What did we sell in the United States in the last calendar month? ${SALES_RULE}`,
      answer: salesAnswer(market, lastMonth(market.today)),
    }),
  },
  {
    name: 'sales-germany',
    account: 'lotus',
    country: 'DE',
    trial: (market) => ({
      goal: '德国站过去 7 天（到昨天为止）卖了多少？已取消的订单不算，待处理和已退款的要算。',
      answer: salesAnswer(market, lastDays(market.today, 7)),
    }),
  },
  {
    name: 'count-campaigns',
    leftover: 'fill_input("Search campaigns", "kettle", press="Enter")',
    trial: ({ campaigns }) => ({
      goal: 'How many ad campaigns do we have in the United States, in any state, and which of them are paused?',
      answer: {
        campaigns: count(campaigns.length, 'All campaigns'),
        paused: list(
          campaigns.filter(({ state }) => state === 'paused').map(({ name }) => name),
          'Campaign names',
        ),
      },
    }),
  },
  {
    name: 'wasted-ad-spend',
    trial({ keywords }) {
      const wasted = keywords.filter(({ spend, sales }) => spend > 0 && sales === 0);
      return {
        goal: 'Over the last 30 days, how many of our US ad keywords spent money and sold nothing, and what did they cost? Include paused and archived campaigns. Change nothing.',
        answer: {
          keywords: count(wasted.length, 'Keywords with spend and no sales'),
          spend: amount(
            sum(wasted, ({ spend }) => spend),
            'Their spend, in USD',
          ),
        },
      };
    },
  },
  {
    name: 'search-terms-germany',
    country: 'DE',
    trial: ({ keywords }) => ({
      goal: 'From the advertising search terms report, what were our ad spend and ad sales in Germany over the last 30 days?',
      answer: {
        spend: amount(
          sum(keywords, ({ spend }) => spend),
          'In EUR',
        ),
        sales: amount(
          sum(keywords, ({ sales }) => sales),
          'In EUR',
        ),
      },
    }),
  },
  {
    name: 'reconcile-germany',
    country: 'DE',
    trial(market) {
      const lines = transactionsIn(market, lastMonth(market.today));
      const payouts = lines.filter(({ type }) => type === 'Transfer');
      return {
        goal: 'Go through our German transactions for the last calendar month. What did we earn after fees and refunds, and how much was paid out to the bank?',
        answer: {
          net: amount(sum(lines, totalOf) - sum(payouts, totalOf), 'The total of everything but payouts, in EUR'),
          paidOut: amount(-sum(payouts, totalOf), 'As a positive number'),
        },
      };
    },
  },
  {
    name: 'plan-restock',
    account: 'summit',
    trial(market) {
      const orders = market.products
        .map(({ sku, available, inbound }) => ({
          sku,
          quantity: skuSales(market, sku).units * 3 - available - inbound,
        }))
        .filter(({ quantity }) => quantity > 0);
      return {
        goal: 'What should we reorder for the United States? Use the last 30 days of sales, 45 days of lead time, 30 days of cover and 15 days of safety stock, less what is available or inbound. List every SKU whose quantity comes out above zero.',
        answer: { orders: [z.array(z.object({ sku: z.string(), quantity: z.int() })), orders] },
      };
    },
  },
  {
    name: 'empty-reports',
    trial: (market) => ({
      goal: 'How many removal orders did we have in the United States in the last 90 days? And are the storage fees for the current month out yet?',
      answer: { removalOrders: count(0, 'Rows in the report'), storageFeesPublished: [z.boolean(), false] },
      check: () =>
        ['Removal Orders', 'Monthly Storage Fees'].some(
          (wanted) => !market.reports.some(({ type }) => type === wanted),
        ) && 'answered without asking for both reports',
    }),
  },
  {
    name: 'health-after-sign-in',
    account: 'vault',
    signedOut: true,
    trial: ({ products, orders }) => ({
      goal: 'Sign in and check our US account: which listings are suppressed, and which orders are still pending?',
      answer: {
        suppressed: list(
          products.filter(({ status }) => status === 'Suppressed').map(({ sku }) => sku),
          'SKUs',
        ),
        pending: list(
          orders.filter(({ status }) => status === 'Pending').map(({ id }) => id),
          'Order ids',
        ),
      },
    }),
  },
];
