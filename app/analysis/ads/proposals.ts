import { Decimal } from 'decimal.js';
import type { Span } from '../../contract/history.ts';
import type { Cell, Thresholds } from '../../contract/tables.ts';
import { clauses, type Language, type Message, type Text } from '../../contract/text.ts';
import type { Marketplace } from '../../marketplaces/marketplaces.ts';
import { type Amount, decimalsOf, exact, money, percent } from '../../marketplaces/money.ts';
import { SpilledList } from '../../platform/spill.ts';
import { remembering } from '../../tables/remembering.ts';
import { MOST_IN_ANSWER } from '../long-lists.ts';
import { say } from '../messages.ts';
import { daysIn } from '../period.ts';
import type { AdAccount } from './account.ts';
import type { Metrics } from './campaigns.ts';
import { type AdLine, isWasted, withoutLatestDays } from './lines.ts';

export interface Proposal {
  action: 'bid' | 'negate' | 'promote';
  campaignId: string;
  campaign: string;
  adGroup: string;
  target: string;
  matchType: string;
  current: string | null;
  proposed: string | null;
  spend: string;
  reason: Text;
  /** What makes the change in a bulk sheet. Only a bulk export has the ids for it. */
  row: Record<string, Cell> | null;
  /** The same as a row of a change set, for a bid or a negative keyword. */
  change: Record<string, Cell | Message> | null;
}

export interface Rules extends Required<Thresholds> {
  marketplace: Marketplace;
  /** The file's. A campaign's age is counted to its end. */
  period: Span;
  /** Whether the latest days weigh too much in the file, and cannot be left out. */
  lacksSales: boolean;
  /** By a keyword's or target's id. */
  bidChangedOn: Map<string, string>;
  totals: Metrics;
  /** With one, reasons are made in it at once, since a long list is kept as JSON. */
  language?: Language;
}

/** What the rules come to for this account, worked out once. */
interface Limits extends Rules {
  acos: Amount;
  strongRoas: Amount;
  cutFactor: Amount;
  raiseFactor: Amount;
  /** What one order of the average value may cost at the target ACOS. */
  orderAllowance: Amount | undefined;
  negateSpend: Amount | undefined;
  averageClickCost: Amount | undefined;
  percents: Record<'targetAcos' | 'maxCut' | 'maxRaise', string>;
}

/** A line with its figures as amounts, for the arithmetic. */
interface Judged extends Omit<Metrics, 'impressions' | 'orders'> {
  line: AdLine;
  /** As the lines of a bulk export have. */
  hasIds: boolean;
  /** Where the line is a search term that names a product: the target for it. */
  expression: string | undefined;
}

function limitsOf(rules: Rules): Limits {
  const { totals, targetAcos, maxCut, maxRaise } = rules;
  const orderValue = totals.orders.gt(0) && totals.sales.gt(0) ? totals.sales.div(totals.orders) : undefined;
  return {
    ...rules,
    acos: exact(targetAcos),
    strongRoas: exact(rules.promoteRoas),
    cutFactor: exact(1).minus(maxCut),
    raiseFactor: exact(1).plus(maxRaise),
    orderAllowance: orderValue?.times(targetAcos),
    negateSpend: orderValue?.times(rules.negateOrderValues),
    averageClickCost: totals.clicks.gt(0) ? totals.spend.div(totals.clicks) : undefined,
    percents: { targetAcos: percent(targetAcos), maxCut: percent(maxCut), maxRaise: percent(maxRaise) },
  };
}

/** The most that a click may cost at the target ACOS. */
function worthOf({ sales, clicks }: Judged, limits: Limits): Amount {
  return sales.times(limits.acos).div(clicks);
}

function isStrong({ line, sales, spend }: Judged, limits: Limits): boolean {
  return line.clicks > 0 && line.sales > 0 && sales.times(limits.acos).gte(spend.times(limits.strongRoas));
}

function withinLimits(bid: Amount, rounding: Decimal.Rounding, { marketplace: { currency, limits } }: Rules): Amount {
  const rounded = bid.toDecimalPlaces(decimalsOf(currency), rounding);
  const [value, least, most] = [rounded.toNumber(), limits?.minBid ?? 0.01, limits?.maxBid ?? Infinity];
  return value < least || value > most ? rounded.clamp(least, most) : rounded;
}

function figuresOf({ line, spend, sales }: Judged, spent: string, currency: string): Message {
  const cost = say.costOfClicks({ spent, currency, clicks: line.clicks });
  return line.sales > 0
    ? say.costForSales({ cost, sales: money(sales, currency), acos: percent(spend.div(sales)) })
    : say.costWithoutSales({ cost });
}

function rowOf(
  action: Proposal['action'],
  { line, hasIds, expression }: Judged,
  limits: Limits,
  bid?: Amount,
): Proposal['row'] {
  return (
    (hasIds && limits.marketplace.platform.ads?.rowOf?.({ action, line, expression, bid: bid?.toNumber() })) || null
  );
}

function changeOf(
  action: Proposal['action'],
  { line, expression }: Judged,
  before: Cell,
  after: Cell,
): Proposal['change'] {
  const { keywordId, targetingId = null, adGroupId, text } = line;
  if (action === 'bid' && before)
    return { entity: keywordId ? 'keyword' : 'target', id: keywordId || targetingId, field: 'bid', before, after };
  return action === 'negate' && !expression
    ? { entity: 'ad_group', id: adGroupId, field: 'negative_exact', before: null, after: text }
    : null;
}

function inLanguage(message: Message, language: Language | undefined): Text {
  return language ? message.for(language) : message;
}

function proposal(
  action: Proposal['action'],
  judged: Judged,
  { marketplace: { currency }, language }: Rules,
  why: Text,
  rest: Partial<Pick<Proposal, 'matchType' | 'current' | 'proposed' | 'row'>>,
): Proposal {
  const { campaignId, campaign, adGroup, text: target, matchType: own } = judged.line;
  const spend = money(judged.spend, currency);
  const reason = inLanguage(say.reason({ figures: figuresOf(judged, spend, currency), why }), language);
  const { matchType = own, row = null, current = null, proposed = null } = rest;
  const label = `${target}${own && ` (${own})`} · ${campaign}`.slice(0, 300);
  const plain = judged.hasIds ? changeOf(action, judged, current, proposed) : null;
  const change = plain && Object.assign(plain, { label, reason });
  return { action, campaignId, campaign, adGroup, target, matchType, current, proposed, spend, reason, row, change };
}

function proposeBid(judged: Judged, limits: Limits): Proposal | undefined {
  const { line, spend, sales, clicks } = judged;
  const hasClicks = line.clicks >= limits.minClicks;
  const hasSpent = (): boolean => limits.orderAllowance?.times(Math.max(line.orders, 1)).lte(spend) ?? false;
  if (!(line.clicks > 0) || !(hasClicks || hasSpent())) return undefined;
  const [bid, worth] = [line.bid === null ? spend.div(clicks) : exact(line.bid), worthOf(judged, limits)];
  // In a second-price auction a bid is a ceiling, and does no harm while ACOS is on target.
  const { currency, platform } = limits.marketplace;
  const firstPrice = platform.ads?.chargesWholeBid;
  const cut = bid.gt(worth) && (firstPrice || spend.gt(sales.times(limits.acos)));
  if (!cut && !(hasClicks && isStrong(judged, limits))) return undefined;

  const step = bid.times(cut ? limits.cutFactor : limits.raiseFactor);
  const isCapped = cut ? step.gt(worth) : step.lt(worth);
  const floored = withinLimits(!cut && isCapped ? step : worth, Decimal.ROUND_DOWN, limits);
  const least = cut ? withinLimits(step, Decimal.ROUND_UP, limits) : floored;
  const next = least.gt(floored) ? least : floored;
  if (cut ? next.gte(bid) : next.lte(bid)) return undefined;
  const { percents } = limits;
  const why = [
    worth.isZero()
      ? say.worstCase()
      : say.clickWorth({ worth: money(worth, currency), targetAcos: percents.targetAcos }),
    firstPrice && say.wholeBid({ name: platform.name }),
    isCapped && say.oneStep({ value: cut ? percents.maxCut : percents.maxRaise }),
    line.bid === null && say.fromClickCost({ bid: money(bid, currency) }),
  ];
  return proposal('bid', judged, limits, clauses(why), {
    current: line.bid === null ? null : money(bid, currency),
    proposed: money(next, currency),
    row: rowOf('bid', judged, limits, next),
  });
}

function proposeNegative(judged: Judged, limits: Limits): Proposal | undefined {
  const { line } = judged;
  const byClicks = line.clicks >= limits.negateClicks;
  if (!isWasted(line) || !(byClicks || limits.negateSpend?.lte(judged.spend))) return undefined;
  const why = byClicks
    ? say.shouldHaveSold({ negateClicks: limits.negateClicks })
    : say.overOrderValue({ negateOrderValues: limits.negateOrderValues });
  return proposal('negate', judged, limits, why, {
    matchType: judged.expression ? 'negative product' : 'negative exact',
    row: rowOf('negate', judged, limits),
  });
}

function proposePromotion(judged: Judged, limits: Limits, account: AdAccount): Proposal | undefined {
  const { line } = judged;
  if (line.orders < limits.promoteOrders || !isStrong(judged, limits)) return undefined;
  // A few clicks say little about their price, so those are also held to the account's average.
  const usual = (line.clicks < limits.minClicks && limits.averageClickCost) || Infinity;
  const paid = Decimal.min(judged.spend.div(judged.clicks), line.bid ?? Infinity, usual).times(limits.raiseFactor);
  const bid = withinLimits(Decimal.min(worthOf(judged, limits), paid), Decimal.ROUND_DOWN, limits);
  const row = account.takesKeywords(line) && !judged.expression ? rowOf('promote', judged, limits, bid) : null;
  const why = say.strongRoas({
    promoteRoas: limits.promoteRoas,
    value: judged.hasIds && !row ? say.needsManualGroup() : '',
  });
  return proposal('promote', judged, limits, why, {
    matchType: judged.expression ? 'product' : 'exact',
    proposed: money(bid, limits.marketplace.currency),
    row,
  });
}

/** For a platform that states none. They are Google Ads' too, where a shop of one's own advertises. */
const USUAL_MAX_KEYWORD = { characters: 80, words: 10 };
const NOUNS = { bid: say.newBid(), negate: say.negative(), promote: say.promotion() };

/** Judges an account's lines. Given the costliest first, it keeps its proposals in that order. */
export class Proposer {
  readonly proposals = new SpilledList<Proposal>(undefined, MOST_IN_ANSWER);
  /** The lines that would have had a proposal, each with the reason why not. */
  readonly leftAlone = new SpilledList<string>();
  private readonly limits: Limits;
  private readonly negativesByCampaign = new Map<string, number>();
  private readonly isNew = remembering(
    (started) =>
      started !== '' && daysIn({ start: started, end: this.limits.period.end }) <= this.limits.newCampaignDays,
  );

  constructor(
    private readonly account: AdAccount,
    rules: Rules,
  ) {
    this.limits = limitsOf(rules);
  }

  judgeTarget(line: AdLine): Proposal | undefined {
    const { bidChangedOn, period } = this.limits;
    const day = bidChangedOn.get(line.keywordId ?? line.targetingId ?? '') ?? '';
    const objection = day >= period.start ? say.bidChanged({ day }) : undefined;
    return this.offer(line, proposeBid(this.judged(line), this.limits), objection);
  }

  judgeTerm(line: AdLine): Proposal | undefined {
    const { account, limits } = this;
    if (account.isCovered(line)) return undefined;
    const [judged, use, { name, ads }] = [this.judged(line), account.useOf(line), limits.marketplace.platform];
    const { text, campaignId } = line;
    const { characters, words } = ads?.maxKeyword ?? USUAL_MAX_KEYWORD;
    const isUsable =
      text !== '*' && !ads?.keywordProblem?.(text) && text.length <= characters && text.split(/\s+/).length <= words;
    const unusable = isUsable ? undefined : say.notAKeyword();
    const count = this.negativesByCampaign.get(campaignId) ?? 0;
    const full = count >= (ads?.maxNegatives ?? Infinity) ? say.negativesFull({ name, count }) : undefined;
    const objection = use.sells ? say.sellsElsewhere() : (unusable ?? full);
    const negative = this.offer(line, proposeNegative(judged, limits), objection);
    if (negative) this.negativesByCampaign.set(campaignId, count + 1);
    const promotion = use.isTargeted
      ? undefined
      : this.offer(line, proposePromotion(judged, limits, account), unusable);
    use.isTargeted ||= promotion !== undefined;
    return negative ?? promotion;
  }

  private judged(whole: AdLine): Judged {
    const line = withoutLatestDays(whole);
    const hasIds = this.account.isBulkExport;
    const expression = this.limits.marketplace.platform.ads?.productTargetOf?.(line.text);
    return { line, hasIds, expression, clicks: exact(line.clicks), spend: exact(line.spend), sales: exact(line.sales) };
  }

  private offer(line: AdLine, found: Proposal | undefined, objection?: Text): Proposal | undefined {
    if (!found) return undefined;
    const young =
      this.isNew(this.account.startOf(line)) && say.youngCampaign({ newCampaignDays: this.limits.newCampaignDays });
    const early = this.limits.lacksSales && say.salesToCome();
    const why = this.account.frozenReason(line) ?? (young || objection || early);
    if (why)
      this.leftAlone.push(
        say
          .noProposal({ text: line.text, campaign: line.campaign || line.campaignId, nouns: NOUNS[found.action], why })
          .for(this.limits.language ?? 'program'),
      );
    else this.proposals.push(found);
    return why ? undefined : found;
  }
}
