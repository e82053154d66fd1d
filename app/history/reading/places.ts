import type { Source } from '../../analysis/source.ts';
import { AppError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { findMarketplace, type Marketplace, MARKETPLACES, marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { groupBy } from '../../platform/group-by.ts';
import { remembering } from '../../tables/remembering.ts';
import { say } from '../messages.ts';

/** What is known of where a file is from, beside what it says itself. Marketplaces are codes. */
export interface Whereabouts {
  /** As a person or a connection named it. */
  marketplace?: string | undefined;
  /** The marketplace that the site showed when the file was downloaded. */
  shown?: string | null | undefined;
  accounts: string[];
  /** Those that the store's history has already. */
  held: string[];
}

export interface Place {
  marketplace: string;
  currency: string;
}

/** An account that is only a currency stands for any shop that sells in it. */
function isAccount(marketplace: Marketplace, accounts: string[]): boolean {
  const anyShop = marketplace.country ? '' : marketplaceOf(marketplace.currency, ['shop']).code;
  return !accounts.length || accounts.includes(marketplace.code) || accounts.includes(anyShop);
}

/** Settles which of a store's marketplaces each row of a file belongs to, and refuses a file that belongs to none. */
export class Places {
  readonly warnings: Text[] = [];
  private readonly named: Marketplace | undefined;
  private readonly assumed = remembering((currency) => this.assume(currency || null));

  constructor(
    private readonly source: Source,
    private readonly about: Whereabouts,
  ) {
    const { marketplace, accounts } = about;
    const { platform } = source;
    const own = accounts.filter((code) => !platform || code.startsWith(`${platform.id}-`));
    this.named = marketplace ? marketplaceOf(marketplace, own.length || !platform ? own : [platform.id]) : undefined;
    if (this.named) this.requireAccount([this.named]);
  }

  /** For what names no marketplace: an empty report, or a workbook's other sheets. */
  usual(): Place {
    const marketplace = this.named ?? this.assumed(this.source.onlyCurrency() ?? '');
    this.requireAccount([marketplace]);
    return { marketplace: marketplace.code, currency: marketplace.currency };
  }

  /** The places of those of these rows that are the store's. */
  of(rows: number[]): Map<number, Place> {
    const { source, named } = this;
    const ours = named && new Set(source.rowsOf(named));
    const groups = groupBy(
      ours ? rows.filter((row) => ours.has(row)) : rows,
      (row) => named ?? this.marketplaceAt(row),
    );
    if (groups.size) this.requireAccount([...groups.keys()]);
    const places = new Map<number, Place>();
    for (const [marketplace, own] of groups) {
      const place = { marketplace: marketplace.code, currency: marketplace.currency };
      if (isAccount(marketplace, this.about.accounts)) for (const row of own) places.set(row, place);
      else this.warnings.push(say.rowsLeftOut({ count: own.length, marketplace: marketplace.code }));
    }
    return new Map([...places].sort(([a], [b]) => a - b));
  }

  private requireAccount(found: Marketplace[]): void {
    const { accounts } = this.about;
    if (found.some((each) => isAccount(each, accounts))) return;
    const shown = found.map(({ code, currency }) => `${code} (${currency})`);
    throw new AppError('invalid', say.otherMarketplace({ name: this.source.name, shown, accounts }));
  }

  private marketplaceAt(row: number): Marketplace {
    const [own, currency] = [this.source.marketplaceAt(row), this.source.currencyAt(row)];
    if (!own) return this.assumed(currency ?? '');
    if (own.currency === currency) return own;
    const found = { name: this.source.name, marketplace: own.code, currency: currency ?? '', usual: own.currency };
    throw new AppError('invalid', say.otherCurrency(found));
  }

  /** The best evidence that fits the file decides, if it leaves one marketplace. */
  private assume(currency: string | null): Marketplace {
    const { source } = this;
    const { platform, possible } = source;
    const { shown, accounts, held } = this.about;
    const fits = (each: Marketplace): boolean =>
      (!platform || each.platform === platform) &&
      (currency ? each.currency === currency : !possible.length || possible.includes(each.currency));
    const inFile = source.marketplaces().filter(fits);
    const ownFirst = [...inFile.filter((each) => isAccount(each, accounts)), ...inFile];
    const onPlatform = (code: string): Marketplace => {
      const account = marketplaceOf(code);
      return platform?.regions === 'currencies' && account.platform.id === 'shop'
        ? marketplaceOf(account.currency, [platform.id])
        : account;
    };
    const evidence = [
      ownFirst.slice(0, 1),
      [(shown && findMarketplace(shown, platform ? [platform.id] : accounts)) || []].flat(),
      (accounts.length ? accounts : held).map(onPlatform),
      currency || possible.length ? MARKETPLACES.filter((each) => platform ?? each.platform.id === 'shop') : [],
    ];
    const candidates = evidence.map((each) => each.filter(fits)).find(({ length }) => length) ?? [];
    if (candidates.length === 1) return candidates[0]!;
    if (accounts.length && !accounts.map(onPlatform).some(fits)) {
      const signs = [platform?.name ?? [], currency ?? possible].flat();
      throw new AppError('invalid', say.otherMarketplace({ name: source.name, shown: signs, accounts }));
    }
    throw new AppError('invalid', say.whichMarketplace({ name: source.name }));
  }
}
