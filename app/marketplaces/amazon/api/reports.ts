import { z } from 'zod';
import type { Period } from '../../../platform/dates.ts';
import { snapshotPeriod, windowsOf } from '../../apis/days.ts';
import { say as common } from '../../apis/messages.ts';
import { ApiError } from '../../apis/replies.ts';
import type { Api, ApiRequest, ApiService, Fetch, Fetched, Place, ReportOrder } from '../../apis/service.ts';
import { ORDER_REPORT_DAYS } from '../reports.ts';
import { say } from './messages.ts';

const ROOT = '/reports/2021-06-30';
const ORDERS = 'GET_FLAT_FILE_ALL_ORDERS_DATA_BY_ORDER_DATE_GENERAL';
const SETTLEMENT = 'GET_V2_SETTLEMENT_REPORT_DATA_FLAT_FILE_V2';
const STOCK = [
  { name: 'FBA inventory', reportType: 'GET_FBA_MYI_UNSUPPRESSED_INVENTORY_DATA' },
  {
    name: 'All Listings',
    reportType: 'GET_MERCHANT_LISTINGS_ALL_DATA',
    reportOptions: { preferredReportDocumentLocale: 'en_US' },
  },
];
/** How far this computer's clock may be from Amazon's. */
const SKEW_MS = 2 * 60_000;
const RATES = {
  createReport: [0.0167, 15],
  getReports: [0.0222, 10],
  getReport: [2, 15],
  getReportDocument: [0.0167, 15],
} as const;

const Report = z.object({
  reportId: z.string(),
  processingStatus: z.string(),
  marketplaceIds: z.array(z.string()).optional(),
  dataStartTime: z.string().optional(),
  dataEndTime: z.string().optional(),
  reportDocumentId: z.string().optional(),
});
type Report = z.infer<typeof Report>;
const Listed = z.object({ reports: z.array(Report), nextToken: z.string().nullish() });
const Link = z.object({ url: z.string(), compressionAlgorithm: z.literal('GZIP').nullish() });

interface Specification {
  reportType: string;
  reportOptions?: Record<string, string>;
  dataStartTime?: string;
  dataEndTime?: string;
}

/** A tab-separated report. Read as Latin-1, its bytes pass through whatever their encoding. */
class FlatFile {
  private readonly header: string;
  readonly lines: string[];

  constructor(
    api: Api,
    content: Buffer,
    private readonly encoding: string | undefined,
  ) {
    const [header = '', ...lines] = content.toString('latin1').split('\n');
    if (header.trim() && !header.includes('\t'))
      throw new ApiError('refused', say.notAReport({ said: api.quote([header]) }));
    [this.header, this.lines] = [header, lines.filter((line) => line.trim())];
  }

  /** Each line's cell, in lower case. */
  column(name: string): string[] | undefined {
    const at = this.header.split('\t').findIndex((each) => each.trim() === name);
    return at < 0
      ? undefined
      : this.lines.map(
          (line) =>
            line
              .split('\t', at + 1)
              [at]?.trim()
              .toLowerCase() ?? '',
        );
  }

  with(lines = this.lines): { file: Buffer; encoding: string | undefined } {
    return { file: Buffer.from([this.header, ...lines, ''].join('\n'), 'latin1'), encoding: this.encoding };
  }
}

function request({ host }: Place, name: keyof typeof RATES, path: string, more: Partial<ApiRequest> = {}): ApiRequest {
  const [perSecond, burst] = RATES[name];
  return { method: 'GET', host, path: ROOT + path, limit: { name, perSecond, burst }, ...more };
}

function listReports(api: Api, place: Place, filters: Record<string, string>): Promise<Report[]> {
  return api.pages(async (nextToken) => {
    // A page's token must come alone.
    const query: Record<string, string> = nextToken ? { nextToken } : { ...filters, pageSize: '100' };
    const page = await api.read(request(place, 'getReports', '/reports', { query }), Listed);
    return { items: page.reports, next: page.nextToken };
  });
}

async function documentOf(api: Api, place: Place, id: string): Promise<FlatFile> {
  const link = await api.read(request(place, 'getReportDocument', `/documents/${encodeURIComponent(id)}`), Link);
  const { content, charset } = await api.download(link.url, link.compressionAlgorithm === 'GZIP');
  return new FlatFile(api, content, charset);
}

/** `read` is given no file where Amazon cancelled the report, as it does when there is no data. */
function orderOf(api: Api, places: Place[], wanted: Specification, read: (file?: FlatFile) => Fetched[]): ReportOrder {
  const [place, marketplaceIds] = [places[0]!, places.map(({ id }) => id)];
  const isSameTime = (asked: string | undefined, given = ''): boolean =>
    !asked || Date.parse(asked) === Date.parse(given);
  const isWanted = (report: Report): boolean =>
    report.processingStatus !== 'FATAL' &&
    marketplaceIds.every((id) => report.marketplaceIds?.includes(id) ?? true) &&
    isSameTime(wanted.dataStartTime, report.dataStartTime) &&
    isSameTime(isOver(wanted.dataEndTime) ? wanted.dataEndTime : undefined, report.dataEndTime);
  return {
    async ask(lostSince) {
      const createdSince = lostSince && new Date(lostSince - SKEW_MS).toISOString();
      const made =
        createdSince &&
        (await listReports(api, place, { reportTypes: wanted.reportType, createdSince })).find(isWanted);
      if (made) return made.reportId;
      const dataEndTime = isOver(wanted.dataEndTime)
        ? wanted.dataEndTime
        : new Date(Date.now() - SKEW_MS).toISOString();
      const json = { ...wanted, dataEndTime, marketplaceIds };
      return (
        await api.start(
          request(place, 'createReport', '/reports', { method: 'POST', json }),
          Report.pick({ reportId: true }),
        )
      ).reportId;
    },
    async poll(id) {
      const { processingStatus, reportDocumentId } = await api.read(
        request(place, 'getReport', `/reports/${encodeURIComponent(id)}`),
        Report,
      );
      if (processingStatus === 'CANCELLED') return async () => read();
      if (processingStatus === 'FATAL')
        throw new ApiError('refused', common.reportFailed({ service: 'Amazon', said: processingStatus }));
      if (processingStatus !== 'DONE' || !reportDocumentId) return undefined;
      return async () => read(await documentOf(api, place, reportDocumentId));
    },
  };
}

/** Amazon takes no period that ends in the future. */
function isOver(time: string | undefined): boolean {
  return !time || Date.parse(time) < Date.now() - SKEW_MS;
}

/** One report has the orders of all the account's countries, whichever were asked for. It dates them in UTC. */
function orderFetches(api: Api, places: Place[], wanted: Period): Fetch[] {
  return windowsOf(wanted, ORDER_REPORT_DAYS).map((period) => {
    const times = { dataStartTime: `${period.start}T00:00:00Z`, dataEndTime: `${period.end}T23:59:59Z` };
    const read = (file?: FlatFile): Fetched[] => {
      const channels = file?.column('sales-channel');
      return places.map((place) => {
        const lines = file?.lines.filter((_, at) => !channels || channels[at] === place.storefront) ?? [];
        return { place, period, ...(file && lines.length ? file.with(lines) : { tables: { orders: [] } }) };
      });
    };
    const key = ['orders', period.start, period.end, ...places.map(({ id }) => id)].join(' ');
    return { key, name: 'All Orders', order: orderOf(api, places, { reportType: ORDERS, ...times }, read) };
  });
}

/** A list can name several marketplaces for a settlement that is of one. */
function settlementIn(file: FlatFile, places: Place[]): Fetched[] {
  const [currency] = file.column('currency') ?? [];
  const channels = file.column('marketplace-name')?.filter((name) => name.startsWith('amazon.')) ?? [];
  const paidAlike = places.filter((place) => !currency || place.currency.toLowerCase() === currency);
  const named = paidAlike.filter(({ storefront = '' }) => channels.includes(storefront));
  const own = channels.length ? named : paidAlike.slice(0, 1);
  return file.lines.length ? own.map((place) => ({ place, ...file.with() })) : [];
}

/** Amazon makes settlements by itself, and lists those of the last 90 days. */
async function settlementFetches(api: Api, places: Place[], { start, end }: Period): Promise<Fetch[]> {
  const reports = await listReports(api, places[0]!, { reportTypes: SETTLEMENT });
  return reports.flatMap(
    ({ reportId, reportDocumentId, processingStatus, marketplaceIds, dataStartTime = start, dataEndTime = end }) => {
      const own = places.filter(({ id }) => marketplaceIds?.includes(id) ?? true);
      const overlaps = dataStartTime.slice(0, 10) <= end && dataEndTime.slice(0, 10) >= start;
      if (processingStatus !== 'DONE' || !reportDocumentId || !own[0] || !overlaps) return [];
      const get = async (): Promise<Fetched[]> => settlementIn(await documentOf(api, own[0]!, reportDocumentId), own);
      return {
        key: ['settlement', reportId, ...own.map(({ id }) => id)].join(' '),
        name: `Settlement ${reportId}`,
        isFinal: true,
        get,
      };
    },
  );
}

function stockFetches(api: Api, places: Place[]): Fetch[] {
  return places.flatMap((place) =>
    STOCK.map(({ name, ...wanted }) => ({
      key: `${name} ${place.id}`,
      name,
      order: orderOf(api, [place], wanted, (file) =>
        file?.lines.length ? [{ place, period: snapshotPeriod(), ...file.with() }] : [],
      ),
    })),
  );
}

export const reportSources: ApiService['sources'] = {
  orders: { table: 'orders', zone: 'UTC', keptDays: () => 730, fetches: orderFetches },
  transactions: { fetches: settlementFetches },
  stock: { fetches: stockFetches },
};
