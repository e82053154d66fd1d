import type { Platform } from '../platform.ts';
import { BULK_LINES, bulkRowOf, productTargetOf } from './ad-rows.ts';
import { AD_WORDS } from './ad-words.ts';
import { zoneOf } from './areas.ts';
import { keywordProblem, MAX_KEYWORD } from './keywords.ts';
import { holdsStock, ORDER_REPORT_DAYS, REPORTS } from './reports.ts';
import { RESULTS } from './results.ts';
import { SHEETS } from './sheets.ts';
import { CHARGE_WORDS, TRANSACTION_WORDS } from './transactions.ts';

type Row = [
  country: string,
  tld: string,
  id: string,
  currency: string,
  minBid: number,
  maxBid: number,
  minBudget: number,
  maxBudget: number,
  taxRate: number | null,
];

const REGIONS: Row[] = [
  ['US', 'com', 'ATVPDKIKX0DER', 'USD', 0.02, 1000, 1, 1_000_000, null],
  ['CA', 'ca', 'A2EUQ1WTGCTBG2', 'CAD', 0.02, 1000, 1, 1_000_000, null],
  ['MX', 'com.mx', 'A1AM78C64UM0Y8', 'MXN', 0.1, 20_000, 1, 21_000_000, 0.16],
  ['BR', 'com.br', 'A2Q3Y263D00KWC', 'BRL', 0.07, 3700, 1.32, 5_300_000, null],
  ['UK', 'co.uk', 'A1F83G8C2ARO7P', 'GBP', 0.02, 1000, 1, 1_000_000, 0.2],
  ['DE', 'de', 'A1PA6795UKMFR9', 'EUR', 0.02, 1000, 1, 1_000_000, 0.19],
  ['FR', 'fr', 'A13V1IB3VIYZZH', 'EUR', 0.02, 1000, 1, 1_000_000, 0.2],
  ['IT', 'it', 'APJ6JRA9NG5V4', 'EUR', 0.02, 1000, 1, 1_000_000, 0.22],
  ['ES', 'es', 'A1RKKUPIHCS9HS', 'EUR', 0.02, 1000, 1, 1_000_000, 0.21],
  ['NL', 'nl', 'A1805IZSGTT6HS', 'EUR', 0.02, 1000, 1, 1_000_000, 0.21],
  ['BE', 'com.be', 'AMEN7PMS3EDWL', 'EUR', 0.02, 1000, 1, 1_000_000, 0.21],
  ['IE', 'ie', 'A28R8C7NBKEWEA', 'EUR', 0.02, 1000, 1, 1_000_000, 0.23],
  ['SE', 'se', 'A2NODRKZP88ZB9', 'SEK', 0.18, 9300, 9, 9_300_000, 0.25],
  ['PL', 'pl', 'A1C3SOZRARQ6R3', 'PLN', 0.04, 2000, 2, 2_000_000, 0.23],
  ['TR', 'com.tr', 'A33AVAJ2PDY3EV', 'TRY', 0.05, 2500, 2, 2_500_000, 0.2],
  ['AE', 'ae', 'A2VIGQ35RCS4UG', 'AED', 0.24, 184, 4, 3_700_000, 0.05],
  ['SA', 'sa', 'A17E79C6D8DWNP', 'SAR', 0.1, 3670, 4, 3_700_000, 0.15],
  ['EG', 'eg', 'ARBP9OOSHTCHU', 'EGP', 0.15, 5.5, 7, 7_400_000, 0.14],
  ['ZA', 'co.za', 'AE08WJ6YKNBMC', 'ZAR', 1, 7000, 20, 7_000_000, 0.15],
  ['IN', 'in', 'A21TJRUUN4KGV', 'INR', 1, 5000, 50, 21_000_000, null],
  ['JP', 'co.jp', 'A1VC38T7YXB528', 'JPY', 2, 100_000, 100, 21_000_000, 0.1],
  ['AU', 'com.au', 'A39IBJ37TRP1C6', 'AUD', 0.02, 1410, 1.4, 1_500_000, 0.1],
  ['SG', 'sg', 'A19VAU5U5O7RUS', 'SGD', 0.02, 1100, 1.39, 1_300_000, 0.09],
];

export const amazon: Platform = {
  id: 'amazon',
  name: 'Amazon',
  aliases: ['亚马逊'],
  isDefault: true,
  regions: REGIONS.map(([country, tld, id, currency, minBid, maxBid, minBudget, maxBudget, taxRate]) => ({
    country,
    currency,
    taxRate,
    id,
    host: `amazon.${tld}`,
    zone: zoneOf({ country }),
    limits: { minBid, maxBid, minBudget, maxBudget },
  })),
  sheets: SHEETS,
  reports: REPORTS,
  reportDays: ORDER_REPORT_DAYS,
  transactionWords: TRANSACTION_WORDS,
  chargeWords: CHARGE_WORDS,
  adWords: AD_WORDS,
  ads: {
    maxKeyword: MAX_KEYWORD,
    keywordProblem,
    productTargetOf,
    rowOf: bulkRowOf,
    bulk: BULK_LINES,
    site: ({ host }) => `https://advertising.${host}`,
  },
  results: RESULTS,
  holdsStock,
  uploads: () => import('./uploads/uploads.ts'),
  apis: () => import('./api/services.ts'),
};
