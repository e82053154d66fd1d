import { type Request, Router } from 'express';
import { lastDays } from '../calendar.ts';
import { badge, html, type Markup, sendPage, table } from '../html.ts';
import { found, type Market, type Period, Refusal, type Report } from '../model.ts';
import { BULK_EXPORT, enqueue, REPORTS } from '../report-queue.ts';
import { field, visitOf } from '../session.ts';

const PRESETS = ['Last 7 days', 'Last 30 days', 'Last 90 days', 'Exact dates'];
const LABELS = ['Report type', 'Date range', 'Request report'];
const REDESIGNED_LABELS = ['Kind of report', 'Period', 'Generate report'];

export const reportPages: Router = Router();

function parseDay(text: string): string {
  const day = text.replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, '$3-$1-$2');
  if (day !== text && new Date(day).toJSON()?.startsWith(day)) return day;
  throw new Refusal(`"${text}" is not a date. Write it as MM/DD/YYYY.`);
}

function periodOf(request: Request, today: string): Period {
  const days = /^Last (7|30|90) days$/.exec(field(request, 'range'))?.[1];
  if (days) return lastDays(today, Number(days));
  const period = { from: parseDay(field(request, 'from')), to: parseDay(field(request, 'to')) };
  if (period.from > period.to) throw new Refusal('The start date is after the end date.');
  return period;
}

/** Newest first. The page refreshes it while something is in progress. */
export function history(reports: Report[]): Markup {
  const now = Date.now();
  const rows = reports
    .toReversed()
    .map(({ id, type, from, to, requestedAt, readyAt, file }) => [
      id,
      type,
      `${from} to ${to}`,
      new Date(requestedAt).toISOString().slice(0, 19).replace('T', ' '),
      badge(now < readyAt ? 'In progress' : file ? 'Ready' : 'Not yet published'),
      now >= readyAt && file && html`<a href="/reportcentral/download/${id}" aria-label="Download ${id}">Download</a>`,
    ]);
  const columns = ['Report ID', 'Report type', 'Date Range Covered', 'Requested (UTC)', 'Status', 'File'];
  const pending = reports.some(({ readyAt }) => now < readyAt);
  return html`<section id="history" ${pending && 'data-pending'}><h2>History</h2>${table('Report history', columns, rows)}</section>`;
}

reportPages
  .route('/reportcentral')
  .get((request, response) => {
    const { state, market } = visitOf(response);
    const [type, range, submit] = state.redesigned ? REDESIGNED_LABELS : LABELS;
    const today = market.today.replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1');
    const requested = field(request, 'reportId');
    const content = html`${requested && html`<p role="status">Report ${requested} was requested.</p>`}
      <form class="card toolbar" method="post" action="/reportcentral">
        <kat-dropdown name="type" label="${type}" options="${[...REPORTS.keys()].join('|')}"></kat-dropdown>
        <kat-dropdown name="range" label="${range}" options="${PRESETS.join('|')}"></kat-dropdown>
        <kat-date-picker name="from" label="Start date (MM/DD/YYYY)" value="${today}"></kat-date-picker>
        <kat-date-picker name="to" label="End date (MM/DD/YYYY)" value="${today}"></kat-date-picker>
        <kat-button label="${submit}"></kat-button></form>
      ${history(market.reports.filter(({ type }) => type !== BULK_EXPORT))}`;
    sendPage(response, 'Reports', content);
  })
  .post((request, response) => {
    const { state, market } = visitOf(response);
    const type = field(request, 'type');
    const write = found(REPORTS.get(type), 'report type');
    const period = periodOf(request, market.today);
    const everywhere = (): Market[] => [state.market(market.account.id, 'US'), state.market(market.account.id, 'DE')];
    const { id } = enqueue(market, type, period, state.queueMs, (name) => write(market, period, name, everywhere));
    response.redirect(303, `/reportcentral?reportId=${id}`);
  });

reportPages.get('/reportcentral/download/:id', (request, response) => {
  const report = visitOf(response).market.reports.find(({ id }) => id === request.params.id);
  const file = found(report && Date.now() >= report.readyAt ? report.file : undefined, 'finished report');
  response.attachment(file.name).send(Buffer.from(file.body));
});
