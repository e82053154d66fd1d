import type { Platform } from '../platform.ts';

export const shopify: Platform = {
  id: 'shopify',
  name: 'Shopify',
  regions: 'currencies',
  domains: ['shopify.com'],
  apis: () => import('./api/services.ts'),
  reports: [
    {
      name: 'Orders',
      marks: ['Lineitem quantity', 'Lineitem price'],
      isExclusive: true,
      columns: {
        order: 'Name',
        date: 'Created at',
        status: 'Financial Status',
        cancelledAt: 'Cancelled at',
        currency: 'Currency',
        sku: 'Lineitem sku',
        title: 'Lineitem name',
        units: 'Lineitem quantity',
        unitPrice: 'Lineitem price',
        discount: 'Lineitem discount',
      },
      orders: { notSold: /^(voided|expired)$/i, firstRowOnly: ['currency', 'status', 'cancelledAt', 'date'] },
    },
  ],
};
