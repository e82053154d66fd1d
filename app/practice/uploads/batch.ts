import type { Request } from 'express';
import { tabbed, type Line, names } from '../exports/text.ts';
import { Refusal, type Upload } from '../model.ts';
import type { Visit } from '../session.ts';

/** A row of an uploaded file, by column name. */
export type Cells = (column: string) => string;

export async function uploadedFile(request: Request): Promise<{ name: string; content: Buffer }> {
  const headers = { 'content-type': request.get('content-type') ?? '' };
  const file = (await new Response(request.body, { headers }).formData()).get('file');
  if (!file || typeof file === 'string' || file.size === 0) throw new Refusal('Choose a file first.');
  return { name: file.name, content: Buffer.from(await file.arrayBuffer()) };
}

/** Applies each row that `wanted` picks. A refused row goes into the processing report, and the others still count. */
export function processBatch(
  { state, market }: Visit,
  upload: Pick<Upload, 'kind' | 'name'>,
  [header = [], ...rows]: unknown[][],
  wanted: (cells: Cells) => boolean,
  apply: (cells: Cells) => void,
): Upload {
  const errors: Line[] = [];
  let processed = 0;
  rows.forEach((row, place) => {
    const cells: Cells = (column) => String((row[header.indexOf(column)] as string | number | null) ?? '').trim();
    if (!wanted(cells)) return;
    processed += 1;
    try {
      apply(cells);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const what = {
        'error-code': error.status === 404 ? 13013 : 90004,
        'error-type': 'Error',
        'error-message': error.message,
      };
      errors.push({ 'original-record-number': place + 1, sku: cells('sku') || cells('item_sku'), ...what });
    }
  });
  const id = String(60_450_001 + market.uploads.length);
  const summary = `Feed Processing Summary:\r\n\tNumber of records processed\t\t${processed}\r\n\tNumber of records successful\t\t${processed - errors.length}\r\n\r\n`;
  const columns = names('original-record-number, sku, error-code, error-type, error-message');
  const report = {
    name: `processing-report-${id}.txt`,
    body: summary + (errors.length ? tabbed(columns, errors) : ''),
  };
  const batch = { ...upload, id, readyAt: Date.now() + state.queueMs, processed, failed: errors.length, report };
  market.uploads.push(batch);
  return batch;
}
