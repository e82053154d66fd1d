import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { shown } from '../../contract/text.ts';
import { sheetOf } from '../../marketplaces/files.ts';
import type { Marketplace } from '../../marketplaces/marketplaces.ts';
import { exact, money, percent, ratio, sum, Sums } from '../../marketplaces/money.ts';
import { firstOf, mapped, mergedByRank, SpilledList } from '../../platform/spill.ts';
import { Examples } from '../../tables/grid.ts';
import type { Context } from '../context.ts';
import { type AuditAds, thresholdsOf } from '../inputs.ts';
import { listsInAnswer } from '../long-lists.ts';
import { say } from '../messages.ts';
import { describeSpan, periodProblem, wantedSpan } from '../period.ts';
import { publish, section } from '../reports/publish.ts';
import type { Source } from '../source.ts';
import { SourceFile } from '../source-file.ts';
import { AdAccount } from './account.ts';
import {
  type Campaign,
  CampaignTotals,
  firstOfEachCampaign,
  type Metrics,
  metricsFrom,
  otherCampaignSheets,
} from './campaigns.ts';
import { isTooRecent, longestExport } from './latest-days.ts';
import { type AdLine, isWasted, LineTotals } from './lines.ts';
import { Proposer } from './proposals.ts';

type Input = z.output<typeof AuditAds>;

function figures({ impressions, clicks, orders, spend, sales }: Metrics, currency: string) {
  return {
    impressions: impressions.toNumber(),
    clicks: clicks.toNumber(),
    orders: orders.toNumber(),
    spend: money(spend, currency),
    sales: money(sales, currency),
    acos: ratio(spend, sales),
    roas: ratio(sales, spend),
  };
}

/** Spend with no sales first, whatever ACOS the file prints for it; then by how far spend overshoots the target. */
function worstFirst<T extends Metrics>(campaigns: T[], targetAcos: number): T[] {
  const ranked = campaigns.map((campaign) => {
    const { spend, sales, orders } = campaign;
    const soldNothing = spend.gt(0) && !sales.gt(0) && !orders.gt(0);
    return { campaign, soldNothing, excess: spend.minus(sales.times(targetAcos)).toNumber() };
  });
  ranked.sort((a, b) => Number(b.soldNothing) - Number(a.soldNothing) || b.excess - a.excess);
  return ranked.map(({ campaign }) => campaign);
}

/** The lines that spent and sold nothing, in the order in which they are added. */
class Waste {
  readonly lines = new SpilledList<
    Pick<AdLine, 'campaign' | 'adGroup' | 'text' | 'matchType' | 'clicks'> & { spend: string }
  >();
  private readonly spend = new Sums();

  constructor(private readonly currency: string) {}

  add(line: AdLine): void {
    if (!isWasted(line)) return;
    const { campaign, adGroup, text, matchType, clicks, spend } = line;
    this.lines.push({ campaign, adGroup, text, matchType, clicks, spend: money(exact(spend), this.currency) });
    this.spend.add(0, spend);
  }

  summary(): { count: number; spend: string; worst: object[] } {
    return {
      count: this.lines.length,
      spend: money(this.spend.total(0), this.currency),
      worst: firstOf(this.lines, 10),
    };
  }
}

/** Whether the file holds every campaign: null when there is nothing to measure it against. */
function checkCoverage(source: Source, found: number, expected: number | undefined): boolean | null {
  const failed = sheetOf(source.grids, 'errors');
  const differs = expected !== undefined && expected !== found;
  if (failed) source.warnings.push(say.markedIncomplete({ sheet: failed.name }));
  if (differs) {
    source.warnings.push(say.campaignsMissing({ found, expected }));
  }
  if (expected === undefined) source.warnings.push(say.campaignsUnchecked({ found }));
  return failed || differs ? false : expected === undefined ? null : true;
}

/** An empty cell counts as zero, which is wrong where the cell beside it shows that there was something. */
const PAIRS = [
  ['clicks', 'spend'],
  ['orders', 'sales'],
] as const;

/** Takes in the batches of an ad file's main sheet. */
class MainSheet {
  readonly campaigns = new CampaignTotals();
  readonly gaps = PAIRS.map(([count, amount]) => ({ count, amount, rowNumbers: new Examples() }));

  constructor(
    readonly account: AdAccount,
    private readonly marketplaceName: string | undefined,
  ) {}

  add(source: Source): void {
    const { records } = source;
    records.require(say.anAdAudit(), 'campaign', 'campaignId', 'term', 'target');
    for (const field of ['spend', 'sales', 'clicks'] as const) records.require(say.anAdAudit(), field);
    const rows = source.batchRowsOf(this.marketplaceName ? source.marketplace(this.marketplaceName) : undefined);
    for (const { count, amount, rowNumbers } of this.gaps) {
      for (const row of rows)
        if (records.isEmpty(row, amount) && records.figure(row, count) > 0)
          rowNumbers.add(records.table.rowNumbers[row]!);
    }
    this.campaigns.add(records, rows);
    this.account.add(records, rows);
  }
}

interface AdFile {
  source: Source;
  marketplace: Marketplace;
  account: AdAccount;
  campaigns: (Campaign & Metrics)[];
}

async function readAdFile(file: SourceFile, marketplaceName: string | undefined): Promise<AdFile> {
  const termSheet = sheetOf(file.grids, 'searchTerms');
  const hasTerms = termSheet && termSheet !== file.main && termSheet.rows.length > 1;
  const terms = hasTerms ? await file.scanSheet(termSheet, () => new LineTotals('term')) : undefined;
  // A term's row gives the state of the keyword that it matched, which does not bear on the term.
  const termLines = terms?.consumer.lines().map((line) => Object.assign(line, { isStopped: false })) ?? [];
  const { source, consumer: main } = await file.scan(() => new MainSheet(new AdAccount(termLines), marketplaceName));
  const { account } = main;
  account.finish();

  const marketplace = source.marketplace(marketplaceName);
  if (!marketplace) throw new AppError('invalid', say.noSingleMarketplace({ name: source.name }));
  source.checkRowsOf(marketplace);
  for (const { count, amount, rowNumbers } of main.gaps.filter((gap) => gap.rowNumbers.count))
    source.warnings.push(
      say.missingFigure({ rowNumbers: rowNumbers.listed(), count: say[count](), amount: say[amount]() }),
    );
  if (account.isBulkExport) source.warnings.push(...(terms?.warnings ?? [say.noSearchTerms()]));

  const sheets = [main.campaigns];
  for (const grid of otherCampaignSheets(file.grids, source.records))
    sheets.push((await file.scanSheet(grid, () => new CampaignTotals())).consumer);
  return { source, marketplace, account, campaigns: firstOfEachCampaign(sheets.flatMap((sheet) => sheet.list())) };
}

export async function auditAds(input: Input, context: Context): Promise<object> {
  const { source, marketplace, account, campaigns } = await SourceFile.use(context, input.file, input, (file) =>
    readAdFile(file, input.marketplace),
  );
  const { warnings } = source;
  const [period, wanted] = [source.period(), wantedSpan(input)];
  const problem = wanted && periodProblem(period, wanted);
  if (problem) throw new AppError('invalid', say.otherPeriodToAudit({ problem }));
  if (!period) warnings.push(say.periodUnstated());

  if (account.isBulkExport && source.rowCount && !campaigns.length) {
    throw new AppError('invalid', say.noCampaignRows());
  }
  const totals = metricsFrom((key) => sum(campaigns, (each) => each[key]));
  const complete = checkCoverage(source, campaigns.length, input.campaignCount);
  const thresholds = thresholdsOf(context.thresholds, input);
  const changes = (context.bidChanges ?? []).filter((change) => change.marketplace === marketplace.code);
  const { currency } = marketplace;
  const proposer = new Proposer(account, {
    ...thresholds,
    marketplace,
    totals,
    language: input.language,
    period: period ?? longestExport(),
    lacksSales: period !== null && !source.records.has('date') && isTooRecent(period),
    bidChangedOn: new Map(changes.map(({ id, day }) => [id, day])),
  });
  const waste = { targets: new Waste(currency), terms: new Waste(currency) };
  const kinds = (['targets', 'terms'] as const).map((kind) => mapped(account[kind], (line) => ({ kind, line })));
  for (const { kind, line } of mergedByRank(kinds, (each) => each.line.spend)) {
    waste[kind].add(line);
    if (kind === 'targets') proposer.judgeTarget(line);
    else proposer.judgeTerm(line);
  }
  const { proposals, leftAlone } = proposer;

  const ranked = worstFirst(campaigns, thresholds.targetAcos).map((each) => ({
    id: each.id,
    name: each.name,
    ...figures(each, currency),
  }));
  const [targets, terms] = [waste.targets.summary(), waste.terms.summary()];
  const overall = figures(totals, currency);
  const top = campaigns.toSorted((a, b) => b.spend.cmp(a.spend)).slice(0, 12);

  const title = say.auditTitle({ code: marketplace.code, partial: complete === false ? say.partial() : '' });
  const files = await publish(context, input, {
    title,
    facts: [
      say.auditScope({ name: source.name, count: campaigns.length, value: describeSpan(period), currency }),
      say.auditTotals({
        spend: overall.spend,
        sales: overall.sales,
        orders: overall.orders,
        value: overall.acos ? percent(overall.acos) : say.acosUndefined(),
        targetAcos: percent(thresholds.targetAcos),
      }),
      say.auditWaste({ spend: targets.spend, count: targets.count, spend2: terms.spend, count2: terms.count }),
      say.lateSales(),
    ],
    warnings,
    charts: [
      {
        type: 'bar',
        title: say.spendByCampaign({ currency }),
        labels: top.map(({ id, name }) => name || id),
        values: top.map(({ spend }) => spend.toNumber()),
      },
    ],
    sections: [
      section(
        say.campaignsWorstFirst(),
        ranked.map((each) => ({
          ...each,
          acos: each.acos ? percent(each.acos) : Number(each.spend) ? say.noSales() : null,
        })),
        ['name', 'id', 'clicks', 'orders'],
        ['spend', 'sales'],
        ['acos'],
      ),
      section(
        say.proposals(),
        proposals,
        ['action', 'campaign', 'target', 'matchType'],
        ['current', 'proposed'],
        ['reason'],
      ),
      section(
        say.targetsWithoutSales(),
        waste.targets.lines,
        ['campaign', 'adGroup', 'text', 'matchType', 'clicks'],
        ['spend'],
      ),
      section(say.termsWithoutSales(), waste.terms.lines, ['campaign', 'adGroup', 'text', 'clicks'], ['spend']),
      section(
        say.leftAlone(),
        { length: leftAlone.length, [Symbol.iterator]: () => mapped(leftAlone, (reason) => ({ reason })) },
        ['reason'],
      ),
    ],
  });
  return {
    marketplace: marketplace.code,
    currency,
    period,
    complete,
    totals: overall,
    wasted: { targets, terms },
    campaignCount: campaigns.length,
    proposalCount: proposals.length,
    formula:
      'ACOS is spend / sales. Wasted is spend with no sales, in every campaign of the file, whatever its state. Targets (keywords and product targets) and search terms are two views of the same money: never add them.',
    leftOut: `Sales not yet credited to the last week's clicks. ${leftAlone.length} items get no proposal: see leftAlone.`,
    warnings,
    files,
    ...(await listsInAnswer(context, shown(title, input.language), {
      proposals,
      campaigns: SpilledList.of(ranked),
      leftAlone,
    })),
  };
}
