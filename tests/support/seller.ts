import Papa from 'papaparse';
import { readSheet } from 'read-excel-file/node';
import writeExcelFile from 'write-excel-file/node';
import type { Account, Practice } from '../../app/practice/index.ts';

export type Line = Record<string, any>;

const SHEET = 'Sponsored Products Campaigns';

/** Uses the practice marketplace over plain HTTP, as its own pages do. Start that with `queueMs: 0`. */
export class Seller {
  cookie = '';

  constructor(readonly url: string) {}

  static async signedIn(practice: Practice, account: Account, country = 'US'): Promise<Seller> {
    const seller = new Seller(practice.url);
    await seller.send(practice.signInUrl(account));
    await seller.send('/account-switcher/default/merchantMarketplace', { country });
    return seller;
  }

  /** A POST if there is a body. Redirects are not followed. */
  async send(path: string, fields?: Record<string, string> | FormData): Promise<Response> {
    const body = fields instanceof FormData ? fields : fields && new URLSearchParams(fields);
    const request = { headers: { cookie: this.cookie }, redirect: 'manual' } as const;
    const response = await fetch(new URL(path, this.url), body ? { ...request, method: 'POST', body } : request);
    this.cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? this.cookie;
    return response;
  }

  async page(path: string): Promise<string> {
    return (await this.send(path)).text();
  }

  async grid(source: string, filter: Record<string, string> = {}): Promise<Line[]> {
    return (await this.send(`/api/${source}/query`, filter)).json() as Promise<Line[]>;
  }

  private async queued(path: string, fields: Record<string, string>): Promise<Response> {
    const location = (await this.send(path, fields)).headers.get('location');
    return this.send(`/reportcentral/download/${location?.split('=')[1]}`);
  }

  /** `range` is a preset, or two days. */
  report(type: string, range: string | { from: string; to: string } = 'Last 30 days'): Promise<Response> {
    const typed = (day: string) => day.replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1');
    const period: Record<string, string> =
      typeof range === 'string' ? { range } : { from: typed(range.from), to: typed(range.to) };
    return this.queued('/reportcentral', { type, ...period });
  }

  async lines(...request: Parameters<Seller['report']>): Promise<Line[]> {
    const text = (await (await this.report(...request)).text()).replace(/^("[^"]*"\r\n)+/, '');
    const format = text.includes('\t') ? { delimiter: '\t', quoteChar: '\0' } : { delimiter: ',' };
    return Papa.parse<Line>(text, { ...format, header: true, skipEmptyLines: true }).data;
  }

  async bulkExport(boxes: Record<string, string> = { unseen: 'on', archived: 'on' }, sheet = SHEET): Promise<Line[]> {
    const file = await this.queued('/bulk-operations/export', boxes);
    const [header, ...rows] = await readSheet(Buffer.from(await file.arrayBuffer()), sheet);
    return rows.map((row) => Object.fromEntries(header!.map((name, place) => [name, row[place]])));
  }

  /** Gives the processing report, or else the page that refuses the file. */
  async upload(path: string, content: string | Buffer): Promise<string> {
    const form = new FormData();
    form.set('file', new Blob([typeof content === 'string' ? content : new Uint8Array(content)]), 'upload');
    const response = await this.send(path, form);
    const batch = response.headers.get('location')?.split('=')[1];
    return batch ? this.page(`/listing/report/${batch}`) : response.text();
  }

  async uploadBulk(lines: Line[]): Promise<string> {
    const columns = [...new Set(lines.flatMap((line) => Object.keys(line)))];
    const data = [columns, ...lines.map((line) => columns.map((name) => line[name] ?? null))];
    return this.upload('/bulk-operations/upload', await writeExcelFile([{ sheet: SHEET, data }]).toBuffer());
  }
}
