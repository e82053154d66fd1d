import { AppError } from '../contract/errors.ts';

export type Platform = 'amazon' | 'noon' | 'qianniu';

export interface Marketplace {
  /** `amazon-us`, `noon-ae`, `qianniu-cn`. */
  code: string;
  platform: Platform;
  country: string;
  currency: string;
  /** The standard rate, where the country has one. */
  taxRate: number | null;
  id?: string;
  host?: string;
  /** For Sponsored Products. Only Amazon publishes its limits. */
  limits?: { minBid: number; maxBid: number; minBudget: number };
}

type AmazonRow = [
  country: string,
  tld: string,
  id: string,
  currency: string,
  minBid: number,
  maxBid: number,
  minBudget: number,
  taxRate: number | null,
];

const AMAZON: AmazonRow[] = [
  ['US', 'com', 'ATVPDKIKX0DER', 'USD', 0.02, 1000, 1, null],
  ['CA', 'ca', 'A2EUQ1WTGCTBG2', 'CAD', 0.02, 1000, 1, null],
  ['MX', 'com.mx', 'A1AM78C64UM0Y8', 'MXN', 0.1, 20_000, 1, 0.16],
  ['BR', 'com.br', 'A2Q3Y263D00KWC', 'BRL', 0.07, 3700, 1.32, null],
  ['UK', 'co.uk', 'A1F83G8C2ARO7P', 'GBP', 0.02, 1000, 1, 0.2],
  ['DE', 'de', 'A1PA6795UKMFR9', 'EUR', 0.02, 1000, 1, 0.19],
  ['FR', 'fr', 'A13V1IB3VIYZZH', 'EUR', 0.02, 1000, 1, 0.2],
  ['IT', 'it', 'APJ6JRA9NG5V4', 'EUR', 0.02, 1000, 1, 0.22],
  ['ES', 'es', 'A1RKKUPIHCS9HS', 'EUR', 0.02, 1000, 1, 0.21],
  ['NL', 'nl', 'A1805IZSGTT6HS', 'EUR', 0.02, 1000, 1, 0.21],
  ['BE', 'com.be', 'AMEN7PMS3EDWL', 'EUR', 0.02, 1000, 1, 0.21],
  ['IE', 'ie', 'A28R8C7NBKEWEA', 'EUR', 0.02, 1000, 1, 0.23],
  ['SE', 'se', 'A2NODRKZP88ZB9', 'SEK', 0.18, 9300, 9, 0.25],
  ['PL', 'pl', 'A1C3SOZRARQ6R3', 'PLN', 0.04, 2000, 2, 0.23],
  ['TR', 'com.tr', 'A33AVAJ2PDY3EV', 'TRY', 0.05, 2500, 2, 0.2],
  ['AE', 'ae', 'A2VIGQ35RCS4UG', 'AED', 0.24, 184, 4, 0.05],
  ['SA', 'sa', 'A17E79C6D8DWNP', 'SAR', 0.1, 3670, 4, 0.15],
  ['EG', 'eg', 'ARBP9OOSHTCHU', 'EGP', 0.15, 5.5, 7, 0.14],
  ['ZA', 'co.za', 'AE08WJ6YKNBMC', 'ZAR', 1, 7000, 20, 0.15],
  ['IN', 'in', 'A21TJRUUN4KGV', 'INR', 1, 5000, 50, null],
  ['JP', 'co.jp', 'A1VC38T7YXB528', 'JPY', 2, 100_000, 100, 0.1],
  ['AU', 'com.au', 'A39IBJ37TRP1C6', 'AUD', 0.02, 1410, 1.4, 0.1],
  ['SG', 'sg', 'A19VAU5U5O7RUS', 'SGD', 0.02, 1100, 1.39, 0.09],
];

function marketplace(platform: Platform, country: string, currency: string, taxRate: number | null): Marketplace {
  return { code: `${platform}-${country.toLowerCase()}`, platform, country, currency, taxRate };
}

export const MARKETPLACES: readonly Marketplace[] = [
  ...AMAZON.map(([country, tld, id, currency, minBid, maxBid, minBudget, taxRate]) => ({
    ...marketplace('amazon', country, currency, taxRate),
    id,
    host: `amazon.${tld}`,
    limits: { minBid, maxBid, minBudget },
  })),
  marketplace('noon', 'AE', 'AED', 0.05),
  marketplace('noon', 'SA', 'SAR', 0.15),
  marketplace('noon', 'EG', 'EGP', 0.14),
  marketplace('noon', 'KW', 'KWD', null),
  marketplace('noon', 'OM', 'OMR', null),
  marketplace('qianniu', 'CN', 'CNY', null),
];

const ALSO_KNOWN_AS: Record<string, string[]> = {
  UK: ['GB'],
  US: ['USA'],
  AE: ['UAE'],
  SA: ['KSA'],
  CN: ['qianniu', 'taobao', 'tmall'],
};
const REGIONS = ['en', 'zh', 'de', 'ja'].map((language) => new Intl.DisplayNames(language, { type: 'region' }));

function squeeze(name: string): string {
  return name.toLowerCase().replace(/^www\.|[^\p{L}\d]/gu, '');
}

const NAMES = MARKETPLACES.map((each) => {
  const regions = REGIONS.flatMap((language) => language.of(each.country) ?? []);
  const countries = [each.country, ...regions, ...(ALSO_KNOWN_AS[each.country] ?? [])];
  const names = [...countries, ...countries.map((name) => each.platform + name), each.id, each.host];
  return { marketplace: each, names: new Set(names.flatMap((name) => (name ? [squeeze(name)] : []))) };
});

/** A bare country means the platform that is `likely`, if it trades there. */
export function findMarketplace(name: string, likely: Platform = 'amazon'): Marketplace | undefined {
  const wanted = squeeze(name);
  const found = NAMES.filter(({ names }) => names.has(wanted)).map((each) => each.marketplace);
  return found.find(({ platform }) => platform === likely) ?? found[0];
}

export function marketplaceOf(name: string, likely?: Platform): Marketplace {
  const found = findMarketplace(name, likely);
  if (found) return found;
  throw new AppError(
    'invalid',
    `"${name}" is not a marketplace. Use a country or one of: ${MARKETPLACES.map(({ code }) => code).join(', ')}.`,
  );
}

const SIGNS: Record<string, string> = {
  USD: '$ US$',
  CAD: '$ C$ CA$ CDN$',
  MXN: '$ MX$',
  AUD: '$ A$ AU$',
  SGD: '$ S$',
  BRL: 'R$',
  GBP: '£',
  ZAR: 'R',
  EUR: '€',
  SEK: 'kr kr.',
  PLN: 'zł',
  TRY: '₺ TL',
  INR: '₹ Rs Rs.',
  JPY: '¥ JP¥ 円',
  CNY: '¥ CN¥ 元 RMB',
  AED: 'د.إ د.إ.',
  SAR: 'SR ر.س ر.س.',
  EGP: 'E£ ج.م ج.م.',
};

/** The currencies that a sign or code can stand for. */
export function currenciesOfSign(sign: string): string[] {
  const found = Object.keys(SIGNS).filter((currency) => SIGNS[currency]?.split(' ').includes(sign));
  return found.length ? found : [sign];
}
