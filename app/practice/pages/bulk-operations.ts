import { Router } from 'express';
import { lastDays } from '../calendar.ts';
import { bulkExport } from '../exports/ads.ts';
import { html, sendPage } from '../html.ts';
import { BULK_EXPORT, enqueue } from '../report-queue.ts';
import { field, visitOf } from '../session.ts';
import { uploadedFile } from '../uploads/batch.ts';
import { applyBulkSheet } from '../uploads/bulk-sheet.ts';
import { uploadHistory } from './listing-upload.ts';
import { history } from './reports.ts';

export const bulkPages: Router = Router();

bulkPages.get('/bulk-operations', (request, response) => {
  const { market } = visitOf(response);
  const [report, batch] = [field(request, 'reportId'), field(request, 'reference_id')];
  const content = html`${report && html`<p role="status">Report ${report} was requested.</p>`}
    ${batch && html`<p role="status">Batch ${batch} was received.</p>`}
    <bulk-storm-dashboard><template shadowrootmode="open"><link rel="stylesheet" href="/static/style.css">
      <form class="card toolbar" method="post" action="/bulk-operations/export">
        <kat-checkbox name="unseen" label="Include items with zero impressions"></kat-checkbox>
        <kat-checkbox name="archived" label="Include archived items"></kat-checkbox>
        <kat-button label="Create spreadsheet"></kat-button></form>
      <form class="card toolbar" method="post" action="/bulk-operations/upload" enctype="multipart/form-data">
        <kat-file-upload name="file" label="Bulk sheet"></kat-file-upload>
        <kat-button label="Upload spreadsheet"></kat-button></form>
    </template></bulk-storm-dashboard>
    ${history(market.reports.filter(({ type }) => type === BULK_EXPORT))}${uploadHistory(market, 'bulk sheet')}`;
  sendPage(response, 'Bulk operations', content);
});

bulkPages.post('/bulk-operations/export', async (request, response) => {
  const { state, market } = visitOf(response);
  const file = await bulkExport(market, { unseen: !!field(request, 'unseen'), archived: !!field(request, 'archived') });
  const { id } = enqueue(market, BULK_EXPORT, lastDays(market.today, 30), state.queueMs, () => file);
  response.redirect(303, `/bulk-operations?reportId=${id}`);
});

bulkPages.post('/bulk-operations/upload', async (request, response) => {
  const { name, content } = await uploadedFile(request);
  const { id } = await applyBulkSheet(visitOf(response), name, content);
  response.redirect(303, `/bulk-operations?reference_id=${id}`);
});
