import { Router } from 'express';
import { addDays, lastDays } from '../calendar.ts';
import { orderTotal, soldIn } from '../figures.ts';
import { badge, html, type Markup, sendPage, table, tiles } from '../html.ts';
import { COUNTRIES, type Market, Refusal } from '../model.ts';
import { money, sum } from '../money.ts';
import { field, startSession, visitOf } from '../session.ts';

export const homePages: Router = Router();

function salesChart(market: Market): Markup {
  const days = Array.from({ length: 30 }, (_, place) => addDays(market.today, place - 30));
  const sales = days.map((day) => sum(soldIn(market, { from: day, to: day }), orderTotal));
  const bars = sales.map(
    (cents, place) =>
      html`<i title="${days[place]}: ${money(cents, market.country)}" style="height: ${Math.round((cents / Math.max(...sales)) * 100)}%"></i>`,
  );
  return html`<div class="chart" role="img" aria-label="Daily sales">${bars}</div>`;
}

homePages.get('/', (_, response) => response.redirect('/home'));

homePages.get('/home', (_, response) => {
  const { market } = visitOf(response);
  const sold = soldIn(market, lastDays(market.today, 30));
  const figures = tiles([
    ['Sales, last 30 days', money(sum(sold, orderTotal), market.country)],
    ['Orders, last 30 days', sold.length],
    ['Pending orders', market.orders.filter(({ status }) => status === 'Pending').length],
    ['Messages to answer', market.messages.filter(({ replies }) => replies.length === 0).length],
  ]);
  const chart = html`<section class="card"><h2>Daily sales, last 30 days</h2>${salesChart(market)}</section>`;
  sendPage(response, 'Home', html`<p class="hint">Today is ${market.today} (UTC).</p>${figures}${chart}`);
});

homePages.get('/performance/dashboard', (_, response) => {
  const { market } = visitOf(response);
  const share = (count: number): string => `${((count / market.orders.length) * 100).toFixed(2)}%`;
  const figures = tiles([
    [
      'Cancellation rate (target: under 2.5%)',
      share(market.orders.filter(({ status }) => status === 'Cancelled').length),
    ],
    ['Refund rate (target: under 8%)', share(market.orders.filter(({ refunded }) => refunded).length)],
  ]);
  const problems = market.products
    .filter(({ status }) => status === 'Suppressed')
    .map(({ sku, asin, status }) => [sku, asin, badge(status), 'The main image is missing']);
  const listings = table('Listing problems', ['SKU', 'ASIN', 'Status', 'Reason'], problems);
  sendPage(response, 'Account health', html`${figures}<h2>Listing problems</h2>${listings}`);
});

homePages
  .route('/account-switcher/default/merchantMarketplace')
  .get((_, response) => {
    const { market } = visitOf(response);
    const choices = Object.entries(COUNTRIES).map(
      ([code, { name }]) =>
        html`<label class="choice"><input type="radio" name="country" value="${code}" ${code === market.country && 'checked'}> ${name}</label>`,
    );
    const form = html`<form class="card" method="post"><details><summary>${market.account.name}</summary>${choices}</details>
      <kat-button label="Select account"></kat-button></form>`;
    sendPage(response, 'Select a marketplace', form);
  })
  .post((request, response) => {
    const country = field(request, 'country');
    if (country !== 'US' && country !== 'DE') throw new Refusal('Choose a country.');
    startSession(response, { account: visitOf(response).market.account, stage: country });
    response.redirect(303, '/home');
  });
