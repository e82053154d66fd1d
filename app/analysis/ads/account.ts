import type { Message } from '../../contract/text.ts';
import { isAdEntity } from '../../marketplaces/fields.ts';
import { PLATFORMS } from '../../marketplaces/marketplaces.ts';
import { isIneligible } from '../../marketplaces/reports.ts';
import { RankedList } from '../../platform/spill.ts';
import { detached } from '../../tables/grid.ts';
import { say } from '../messages.ts';
import type { Records } from '../records.ts';
import { entityOf } from './campaigns.ts';
import { type AdLine, converts, lineAt, LineTotals, placeKey } from './lines.ts';

/** A file's search terms are read before its marketplace is known. */
const PRODUCT_TARGETS = PLATFORMS.flatMap(({ ads }) => ads?.productTargetOf ?? []);

/** A search term as it would be targeted, in lower case. */
function textKey(text: string): string {
  return PRODUCT_TARGETS.reduce((term, targetOf) => targetOf(term) ?? term, text).toLowerCase();
}

/** A state that is not understood must not be overwritten with `enabled`. */
function isStopped(records: Records, row: number): boolean {
  return !/^(enabled)?$/i.test(records.text(row, 'state'));
}

/** An item of the account, as it is set up. */
interface AdSetting extends Pick<AdLine, 'campaignId' | 'adGroupId' | 'text' | 'isStopped'> {
  entity: string;
  /** A campaign's first day. */
  started: string;
}

/**
 * What the proposals need to know of an ad account, gathered as the main sheet's batches go by.
 * A bulk export's search terms are read first, so that of its other rows only what bears on them is kept in memory.
 */
export class AdAccount {
  isBulkExport = false;
  /** Those with clicks or spend, the costliest first. */
  readonly targets = new RankedList<AdLine>(({ spend }) => spend);
  terms: AdLine[] = [];
  private readonly ofReport = { targets: new LineTotals('target'), terms: new LineTotals('term') };
  /** For the text of each search term: whether it sells anywhere, and whether it is an exact target anywhere. */
  private readonly termTexts = new Map<string, { sells: boolean; isTargeted: boolean; isProduct: boolean }>();
  /** Where such a text is a negative or an exact target. A campaign's own negatives have no ad group. */
  private readonly coveredPlaces = new Set<string>();
  private readonly campaigns = new Map<string, { isStopped: boolean; started: string }>();
  private readonly adGroups = new Map<string, { isStopped?: boolean; hasKeywords?: boolean; canAdvertise?: boolean }>();

  constructor(terms: AdLine[]) {
    this.setTerms(terms);
  }

  add(records: Records, rows: number[]): void {
    this.isBulkExport = records.has('entity');
    if (this.isBulkExport) for (const row of rows) this.addEntity(records, row);
    else for (const totals of Object.values(this.ofReport)) totals.add(records, rows);
  }

  /** After the last batch. */
  finish(): void {
    if (this.isBulkExport) return;
    this.setTerms(this.ofReport.terms.lines());
    for (const line of this.ofReport.targets.lines()) this.addTarget(line);
  }

  /** Why the line must not be changed, if so. */
  frozenReason({ campaignId, adGroupId, isStopped }: AdLine): Message | undefined {
    const group = this.adGroups.get(adGroupId);
    if (isStopped || group?.isStopped || this.campaigns.get(campaignId)?.isStopped) return say.notRunning();
    return group?.canAdvertise === false ? say.noEligibleProducts() : undefined;
  }

  /** The day on which the line's campaign started, if known. */
  startOf({ campaignId }: AdLine): string {
    return this.campaigns.get(campaignId)?.started ?? '';
  }

  takesKeywords({ adGroupId }: AdLine): boolean {
    return this.adGroups.get(adGroupId)?.hasKeywords ?? false;
  }

  /** Of a search term. */
  useOf({ text }: AdLine): { sells: boolean; isTargeted: boolean } {
    return this.termTexts.get(textKey(text))!;
  }

  /** Whether a search term is already a negative or an exact target where it was searched. */
  isCovered({ campaignId, adGroupId, text }: AdLine): boolean {
    return [adGroupId, ''].some((group) => this.coveredPlaces.has(placeKey(campaignId, group, textKey(text))));
  }

  private setTerms(terms: AdLine[]): void {
    this.terms = terms.sort((a, b) => b.spend - a.spend);
    this.termTexts.clear();
    for (const line of terms) {
      const key = textKey(line.text);
      this.termTexts.set(key, {
        sells: converts(line) || (this.termTexts.get(key)?.sells ?? false),
        isTargeted: false,
        isProduct: key !== line.text.toLowerCase(),
      });
    }
  }

  addTarget(line: AdLine): void {
    const key = textKey(line.text);
    const use = this.termTexts.get(key);
    if (use && converts(line)) use.sells = true;
    if (use && (line.matchType === 'exact' || (use.isProduct && key === line.text.toLowerCase()))) {
      use.isTargeted = true;
      this.coveredPlaces.add(placeKey(line.campaignId, line.adGroupId, line.text));
    }
    if (line.clicks > 0 || line.spend > 0) this.targets.push(line);
  }

  addSetting({ entity, campaignId, adGroupId, text, isStopped: stopped, started }: AdSetting): void {
    let group = this.adGroups.get(adGroupId);
    if (!group) this.adGroups.set(detached(adGroupId), (group = {}));
    if (entity === 'keyword') group.hasKeywords = true;
    else if (entity === 'campaign') {
      const known = this.campaigns.get(campaignId) ?? { isStopped: false, started };
      this.campaigns.set(detached(campaignId), { ...known, isStopped: known.isStopped || stopped });
    } else if (entity === 'ad_group') group.isStopped ||= stopped;
    else if (entity === 'product_ad') group.canAdvertise ||= !stopped;
    else if (entity.startsWith('negative_') && !stopped && this.termTexts.has(text.toLowerCase()))
      this.coveredPlaces.add(placeKey(campaignId, adGroupId, text));
  }

  private addEntity(records: Records, row: number): void {
    const entity = entityOf(records, row);
    const stopped = isStopped(records, row);
    if (isAdEntity(entity) && entity !== 'target') {
      this.addSetting({
        entity,
        campaignId: records.text(row, 'campaignId'),
        adGroupId: records.text(row, 'adGroupId'),
        text: records.text(row, 'target'),
        isStopped: stopped || (entity === 'product_ad' && isIneligible(records.text(row, 'eligibility'))),
        started: entity === 'campaign' ? records.day(row, 'start') : '',
      });
    }
    if ((entity === 'keyword' || entity === 'target') && !records.isEmpty(row, 'target')) {
      const line = lineAt(records, row, 'target');
      line.isStopped = stopped;
      line.bid ??= records.isEmpty(row, 'defaultBid') ? null : Number(records.text(row, 'defaultBid'));
      if (records.isEmpty(row, 'keywordId')) line.targetingId = records.text(row, 'targetingId');
      else line.keywordId = records.text(row, 'keywordId');
      this.addTarget(line);
    }
  }
}
