import type { OrderRules, Platform } from '../platform.ts';

const ORDERS: OrderRules = { notSold: /^(could not be delivered|undelivered)/i, returned: /^(returned|cir)\b/i };

export const noon: Platform = {
  id: 'noon',
  name: 'Noon',
  regions: [
    { country: 'AE', currency: 'AED', taxRate: 0.05 },
    { country: 'SA', currency: 'SAR', taxRate: 0.15 },
    { country: 'EG', currency: 'EGP', taxRate: 0.14 },
    { country: 'KW', currency: 'KWD' },
    { country: 'OM', currency: 'OMR' },
  ],
  domains: ['noon.partners', 'noon.com'],
  reports: [
    {
      name: 'Transactions',
      marks: ['partner skus'],
      columns: {
        date: 'transaction date',
        contract: 'contract',
        partnerSku: 'partner skus',
        order: 'order nr',
        firstPart: 'net proceeds',
      },
    },
    {
      name: 'Minutes sales',
      marks: ['order nr', 'item nr', 'item status', 'price'],
      isExclusive: true,
      columns: {
        marketplace: 'country code',
        currency: 'currency code',
        order: 'order nr',
        item: 'item nr',
        date: 'order date',
        status: 'item status',
        sku: 'sku',
        partnerSku: 'partner sku',
        title: 'title en',
        revenue: 'price',
      },
      orders: ORDERS,
    },
    {
      name: 'Sales',
      marks: ['partner sku|id partner'],
      columns: {
        date: 'order timestamp',
        partnerSku: 'partner sku',
        item: 'item nr',
        revenue: 'gmv lcy',
        available: 'saleable|saleable qty',
      },
      orders: ORDERS,
    },
    {
      name: 'Ad report',
      marks: ['spends|ecpc|atc|customer query'],
      columns: { campaignId: 'campaign code', term: 'customer query', spend: 'spends' },
    },
  ],
  transactionWords: { payout: /^(payment|balance transfer)$/, trade: /^(order|order update|statement fee)$/ },
  ads: { chargesWholeBid: true, maxNegatives: 30 },
  results: { columns: { sku: 'seller sku|partner sku', message: 'partner error|content error|creation error' } },
  signInCode: { name: 'noon-code', from: 'verify@noon.com', sites: ['login.noon.partners'] },
  needsPartner: true,
  uploads: () => import('./uploads.ts'),
};
