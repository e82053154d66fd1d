import { Router } from 'express';
import { badge, html, type Markup, sendPage, table } from '../html.ts';
import { found, type Market, type Upload } from '../model.ts';
import { field, visitOf } from '../session.ts';
import { uploadedFile } from '../uploads/batch.ts';
import { applyListingFile, listingTemplate, TEMPLATE_MARK } from '../uploads/listing-file.ts';
import { applyPriceFile } from '../uploads/price-file.ts';

export const listingPages: Router = Router();

export function uploadHistory(market: Market, kind: Upload['kind']): Markup {
  const now = Date.now();
  const uploads = market.uploads.filter((upload) => upload.kind === kind).reverse();
  const rows = uploads.map(({ id, name, readyAt, processed, failed }) => {
    if (now < readyAt) return [id, name, badge('N/A'), '', ''];
    const link = html`<a href="/listing/report/${id}" aria-label="Processing report ${id}">Processing report</a>`;
    return [id, name, badge(failed ? 'Done with errors' : 'Done'), `${processed - failed} / ${processed}`, link];
  });
  const columns = ['Batch ID', 'File', 'Status', 'Records accepted', 'Report'];
  const pending = uploads.some(({ readyAt }) => now < readyAt);
  return html`<section id="uploads" ${pending && 'data-pending'}><h2>Uploads</h2>${table('Uploads', columns, rows)}</section>`;
}

listingPages
  .route('/product-search/bulk')
  .get((_, response) => {
    const content = html`<p class="hint">Send a price and quantity file, or new listings, as tab-separated text.
      <a href="/product-search/bulk/generate">Download the listing template</a> ·
      <a href="/listing/status">Check upload status</a></p>
      <form class="card toolbar" method="post" enctype="multipart/form-data" data-twice="Your file was checked. Submit again to send it.">
        <kat-file-upload name="file" label="Product file"></kat-file-upload>
        <kat-button label="Submit products"></kat-button></form>`;
    sendPage(response, 'Upload', content);
  })
  .post(async (request, response) => {
    const { name, content } = await uploadedFile(request);
    const rows = new TextDecoder()
      .decode(content)
      .split(/\r?\n/)
      .map((line) => line.split('\t'));
    const apply = rows[0]?.[0] === TEMPLATE_MARK ? applyListingFile : applyPriceFile;
    response.redirect(303, `/listing/status?reference_id=${apply(visitOf(response), name, rows).id}`);
  });

listingPages.get('/product-search/bulk/generate', async (_, response) => {
  response.attachment('Flat.File.Home.xlsx').send(await listingTemplate(visitOf(response).market));
});

listingPages.get('/listing/status', (request, response) => {
  const id = field(request, 'reference_id');
  const history = uploadHistory(visitOf(response).market, 'products');
  sendPage(response, 'Upload status', html`${id && html`<p role="status">Batch ${id} was received.</p>`}${history}`);
});

listingPages.get('/listing/report/:id', (request, response) => {
  const upload = visitOf(response).market.uploads.find(({ id }) => id === request.params.id);
  const { name, body } = found(upload, 'batch').report;
  response.attachment(name).send(body);
});
