import type { Message } from '../../contract/text.ts';
import { findMarketplace, isSameRegion, marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { say } from '../messages.ts';
import type { StoredSet } from './sets.ts';

/** Where something happens, as the page's site rule reads it. */
export interface ShownPlace {
  url: string;
  account: string | null;
  marketplace: string | null;
}

export function showsMarketplace(shown: string, code: string): boolean | undefined {
  const found = findMarketplace(shown, [code]);
  return found && isSameRegion(found, marketplaceOf(code));
}

/** Why a set does not belong in the place, if it does not. */
export function misplaced(set: StoredSet, { url, account, marketplace }: ShownPlace): Message | undefined {
  if (URL.parse(url)?.origin !== set.site) return say.otherSite({ site: set.site });
  if (set.account !== null && account !== set.account) {
    return say.otherAccount({
      account: set.account,
      value: account === null ? say.noAccount() : say.quoted({ words: account }),
    });
  }
  const isRight =
    marketplace === null
      ? !set.shownAs
      : (showsMarketplace(marketplace, set.marketplace) ?? marketplace === (set.shownAs ?? marketplace));
  if (isRight) return undefined;
  return say.otherMarketplace({
    marketplace: set.marketplace,
    value: marketplace === null ? say.noMarketplace() : say.quoted({ words: marketplace }),
  });
}
