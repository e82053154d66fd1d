import type { Account } from '../accounts.ts';
import { addDays } from '../calendar.ts';
import type { AdState, Campaign, Country, Keyword, Market, Metrics, Product } from '../model.ts';
import { Dice } from './dice.ts';

const QUALIFIERS = ['', 'best ', 'large ', 'gift ', 'small ', 'handmade ', 'cheap '];
const MATCH_TYPES = ['exact', 'phrase', 'broad'] as const;
const NO_TRAFFIC: Metrics = { impressions: 0, clicks: 0, spend: 0, sales: 0, orders: 0 };

function nounOf(product: Product): string {
  return product.title.replace(/(,| \().*/, '').toLowerCase();
}

function trafficOf(bid: number, product: Product, dice: Dice): Metrics {
  if (dice.chance(0.08)) return NO_TRAFFIC;
  const clicks = dice.between(1, 60);
  const orders = dice.chance(0.25) ? 0 : Math.round(clicks * dice.fraction() * 0.2);
  return {
    impressions: clicks * dice.between(90, 400),
    clicks,
    spend: clicks * Math.round(bid * (0.6 + dice.fraction() * 0.35)),
    sales: orders * product.price,
    orders,
  };
}

/** The first campaign has over 200 keywords. The last is new and paused, so a default bulk export leaves it out. */
export function seedAds(
  account: Account,
  country: Country,
  today: string,
  products: Product[],
): Pick<Market, 'campaigns' | 'keywords'> {
  const dice = new Dice(account.id, country, 'ads');
  const advertised = products.slice(0, country === 'US' ? 59 : 14);
  const keywords: Keyword[] = [];
  const campaigns = advertised.map((product, place): Campaign => {
    const isNew = place === advertised.length - 1;
    const state: AdState = isNew || place % 13 === 7 ? 'paused' : place === 11 ? 'archived' : 'enabled';
    const id = dice.digits(15);
    const nouns = place === 0 ? [...new Set(products.map(nounOf))] : [nounOf(product)];
    const texts = nouns.flatMap((noun) => QUALIFIERS.slice(0, place === 0 ? 7 : 2).map((word) => word + noun));
    for (const text of texts) {
      for (const matchType of MATCH_TYPES) {
        const bid = dice.between(7, 48) * 5;
        const traffic = isNew ? NO_TRAFFIC : trafficOf(bid, product, dice);
        keywords.push({ id: dice.digits(15), campaignId: id, text, matchType, state: 'enabled', bid, ...traffic });
      }
    }
    return {
      id,
      adGroupId: dice.digits(15),
      name: place === 0 ? 'Whole Catalog' : `SP ${product.title}`,
      sku: product.sku,
      state,
      budget: (place === 0 ? 400 : dice.between(3, 10) * 5) * 100,
      startDate: addDays(today, isNew ? -2 : -dice.between(40, 400)),
    };
  });
  return { campaigns, keywords };
}
