import { AdAccount } from '../../analysis/ads/account.ts';
import { metricsFrom } from '../../analysis/ads/campaigns.ts';
import type { AdLine } from '../../analysis/ads/lines.ts';
import { type Proposal, Proposer } from '../../analysis/ads/proposals.ts';
import { thresholdsOf } from '../../analysis/inputs.ts';
import { daysIn } from '../../analysis/period.ts';
import type { Span } from '../../contract/history.ts';
import { sentences } from '../../contract/text.ts';
import { exact, percent, sum } from '../../marketplaces/money.ts';
import { groupBy } from '../../platform/group-by.ts';
import { AdEvidence, isTarget, namesOf, type ReportedLine, type AdItem } from '../ad-evidence.ts';
import { say } from './messages.ts';
import {
  type RuleInput,
  type Judgement,
  resultOf,
  type RuleRow,
  TARGET_ACOS,
  template,
  threshold,
} from './template.ts';

interface DatedAdLine extends AdLine {
  hasSold: boolean;
  span: Span;
}

/** Gives a function that finds what a report's line is about: by id, or else by names that only one item has. */
function finderOf(settings: AdItem[], idOf: (item: AdItem | ReportedLine) => string, nameOf: typeof idOf) {
  const [byId, byName] = [groupBy(settings, idOf), groupBy(settings, nameOf)];
  return (line: ReportedLine): AdItem | undefined => {
    const [found, another] = (idOf(line) && byId.get(idOf(line))) || (byName.get(nameOf(line)) ?? []);
    return another ? undefined : found;
  };
}

/** Lines that a renaming has split are one again. */
function lineOf(item: AdItem, text: string, parts: ReportedLine[]): DatedAdLine {
  const { campaignId, campaign, adGroupId, adGroup } = item;
  const days = parts.flatMap(({ firstDay, lastDay }) => (firstDay && lastDay ? [firstDay, lastDay] : [])).sort();
  const figure = (name: 'clicks' | 'spend' | 'sales' | 'orders'): number =>
    sum(parts, (part) => exact(part[name])).toNumber();
  return {
    campaignId,
    campaign,
    adGroupId,
    adGroup,
    text,
    matchType: '',
    bid: null,
    isStopped: false,
    clicks: figure('clicks'),
    spend: figure('spend'),
    sales: figure('sales'),
    orders: figure('orders'),
    hasSold: parts.some(({ hasSold }) => hasSold),
    span: { start: days[0] ?? '', end: days.at(-1) ?? '' },
  };
}

function targetLines(settings: AdItem[], reported: ReportedLine[]): DatedAdLine[] {
  const targets = settings.filter(isTarget);
  const find = finderOf(targets, ({ id }) => id, namesOf);
  const byTarget = groupBy(reported, find);
  return targets.map((target) => {
    const { entity, id, text, matchType, amount: bid, isStopped } = target;
    const identity = entity === 'keyword' ? { keywordId: id } : { targetingId: id };
    return { ...lineOf(target, text, byTarget.get(target) ?? []), matchType, bid, isStopped, ...identity };
  });
}

/** A term of an ad group that is no longer there is kept, as stopped: it may show that the term sells. */
function termLines(settings: AdItem[], reported: ReportedLine[]): DatedAdLine[] {
  const groups = [...new Map(settings.flatMap((item) => (item.adGroupId ? [[item.adGroupId, item]] : []))).values()];
  const find = finderOf(
    groups,
    ({ adGroupId }) => adGroupId,
    ({ campaign, adGroup }) => `${campaign}|${adGroup}`,
  );
  return [...groupBy(reported, find)].flatMap(([group, lines]) =>
    [...groupBy(lines, ({ text }) => text.toLowerCase().replace(/\s+/g, ' ').trim() || '*')].map(([text, parts]) => ({
      ...lineOf(group ?? { ...settings[0]!, campaignId: '', adGroupId: '' }, text, parts),
      isStopped: !group,
    })),
  );
}

/** Gives the audit's own judge, with history in place of a file. */
function proposerFor(judged: RuleInput, settings: AdItem[], targets: DatedAdLine[], terms: DatedAdLine[]): Proposer {
  const { place, evidence, params } = judged;
  const account = new AdAccount(terms);
  account.isBulkExport = true;
  for (const setting of settings) account.addSetting(setting);
  for (const line of targets) account.addTarget(line);
  for (const line of terms) if (line.hasSold) account.useOf(line).sells = true;
  const lines = terms.length ? terms : targets;
  return new Proposer(account, {
    ...thresholdsOf(place.store.thresholds, params),
    marketplace: place.marketplace,
    totals: metricsFrom((name) => sum(lines, (line) => exact(name === 'impressions' ? 0 : line[name]))),
    period: { start: evidence.today, end: evidence.today },
    lacksSales: false,
    bidChangedOn: new Map(),
  });
}

function changeOf(line: DatedAdLine, { action, change, row, current, proposed }: Proposal) {
  const added = { entity: 'ad_group', id: line.adGroupId, before: null, after: line.text };
  if (action === 'promote') return row && proposed ? { ...added, field: 'keyword_exact', bid: proposed } : undefined;
  if (!change) return undefined;
  if (action === 'negate') return { ...added, field: 'negative_exact' };
  return { entity: String(change.entity), id: String(change.id), field: 'bid', before: current, after: proposed! };
}

function judgementOf(
  { place, params }: RuleInput,
  lines: DatedAdLine[],
  propose: (line: DatedAdLine) => Proposal | undefined,
): Judgement {
  const { targetAcos } = thresholdsOf(place.store.thresholds, params);
  const [rows, byHand]: [RuleRow[], string[]] = [[], []];
  for (const line of lines) {
    const proposal = propose(line);
    if (!proposal) continue;
    const label = `${line.text}${line.matchType && ` (${line.matchType})`} · ${line.campaign}`.slice(0, 300);
    const change = changeOf(line, proposal);
    const excess = (line.spend - line.sales * targetAcos) / daysIn(line.span);
    const aim = proposal.action !== 'negate' && say.target({ acos: percent(targetAcos) });
    const reason = sentences([resultOf(line, line.span, place), aim]);
    if (change) rows.push({ ...change, label, reason, value: Math.abs(excess), saves: excess > 0 });
    else byHand.push(label);
  }
  const findings = byHand.length
    ? [{ key: 'by-hand', summary: say.byHand({ count: byHand.length }), items: byHand }]
    : [];
  return { rows, findings };
}

async function judgeTerms(judged: RuleInput, action: Proposal['action']): Promise<Judgement> {
  const ads = new AdEvidence(judged.evidence, judged.place);
  const settings = await ads.settings();
  const terms = settings.length ? termLines(settings, await ads.terms()) : [];
  const proposer = proposerFor(judged, settings, targetLines(settings, []), terms);
  return judgementOf(judged, terms, (line) => {
    const proposal = proposer.judgeTerm(line);
    return proposal?.action === action ? proposal : undefined;
  });
}

export const bidsToAcos = template({
  title: say.bids(),
  description: say.bidsDoes(),
  params: {
    targetAcos: TARGET_ACOS,
    minClicks: threshold('minClicks', 'count', 1, 10_000),
    maxCut: threshold('maxCut', 'share', 0, 0.9),
    maxRaise: threshold('maxRaise', 'share', 0, 1),
  },
  needs: ['ad_targets', 'ad_settings'],
  permittable: ['bid'],
  async judge(judged) {
    const ads = new AdEvidence(judged.evidence, judged.place);
    const settings = await ads.settings();
    const targets = targetLines(settings, await ads.targets());
    const proposer = proposerFor(judged, settings, targets, []);
    return judgementOf(judged, targets, (line) => proposer.judgeTarget(line));
  },
});

export const negateTerms = template({
  title: say.negate(),
  description: say.negateDoes(),
  params: {
    negateClicks: threshold('negateClicks', 'count', 1, 10_000),
    negateOrderValues: threshold('negateOrderValues', 'times', 0.1, 100),
  },
  needs: ['ad_search_terms', 'ad_settings'],
  permittable: ['negative_exact'],
  judge: (judged) => judgeTerms(judged, 'negate'),
});

export const promoteTerms = template({
  title: say.promote(),
  description: say.promoteDoes(),
  params: {
    targetAcos: TARGET_ACOS,
    promoteOrders: threshold('promoteOrders', 'count', 1, 1000),
    promoteRoas: threshold('promoteRoas', 'times', 1, 100),
  },
  needs: ['ad_search_terms', 'ad_settings'],
  permittable: [],
  judge: (judged) => judgeTerms(judged, 'promote'),
});
