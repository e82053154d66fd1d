import type { Platform } from '../platform.ts';

const SUBTOTAL = 'SKU Subtotal After Discount|Subtotal SKU Setelah Diskon';

export const tiktok: Platform = {
  id: 'tiktok',
  name: 'TikTok Shop',
  regions: [
    { country: 'US', currency: 'USD' },
    { country: 'MX', currency: 'MXN' },
    { country: 'BR', currency: 'BRL' },
    { country: 'UK', currency: 'GBP' },
    { country: 'IE', currency: 'EUR' },
    { country: 'DE', currency: 'EUR' },
    { country: 'FR', currency: 'EUR' },
    { country: 'IT', currency: 'EUR' },
    { country: 'ES', currency: 'EUR' },
    { country: 'JP', currency: 'JPY' },
    { country: 'ID', currency: 'IDR' },
    { country: 'MY', currency: 'MYR' },
    { country: 'PH', currency: 'PHP' },
    { country: 'SG', currency: 'SGD' },
    { country: 'TH', currency: 'THB' },
    { country: 'VN', currency: 'VND' },
  ],
  domains: ['tiktok.com', 'tiktokshop.com', 'tiktokglobalshop.com'],
  reports: [
    {
      name: 'Orders',
      marks: ['Order ID|ID Pesanan', SUBTOTAL],
      isExclusive: true,
      columns: {
        order: 'Order ID|ID Pesanan',
        date: 'Created Time|Order Created Time|Waktu Dibuat',
        status: 'Order Status|Status Pesanan',
        cancelledAt: 'Cancelled Time',
        marketplace: 'Country',
        sku: 'Seller SKU|SKU Penjual|SKU ID',
        title: 'Product Name|Nama Produk',
        units: 'Quantity|Jumlah',
        revenue: SUBTOTAL,
        returnedUnits: 'Sku Quantity of return',
      },
      // The names of the columns stay English while the statuses follow the seller's language.
      orders: {
        notSold: /^(dibatalkan|đã h(ủy|uỷ)|ยกเลิก)/i,
        unpaid:
          /^(belum dibayar|chưa thanh toán|ค้างชำระ|ยังไม่(ได้)?ชำระ|não pago|sin pagar|no pagado|unbezahlt|non payé|non pagato|未払い|未支付|待付款|未付款)/i,
      },
    },
  ],
};
