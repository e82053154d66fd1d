import type { Columns } from '../fields.ts';
import type { Platform, Report } from '../platform.ts';
import { massUpdateRowsOf } from './sheets.ts';

const STATUSES = {
  notSold: /^(batal|dibatalkan|đã h(ủy|uỷ)|ยกเลิก|不成立)/i,
  unpaid: /^(belum bayar|chờ xác nhận|chưa thanh toán|ยังไม่(ได้)?ชำระ|尚未付款|não pago)/i,
};

/** The export is in its country's language, or in English. A line's subtotal is used where the language has one. */
function orders(
  country: string | undefined,
  columns: Columns & Record<'order' | 'date' | 'unitPrice', string>,
): Report {
  const marks = [columns.order, columns.date, [columns.unitPrice, columns.revenue ?? []].flat().join('|')];
  return { name: 'Orders', marks, isExclusive: true, country, columns, orders: STATUSES };
}

export const shopee: Platform = {
  id: 'shopee',
  name: 'Shopee',
  regions: [
    { country: 'SG', currency: 'SGD', host: 'shopee.sg' },
    { country: 'MY', currency: 'MYR', host: 'shopee.com.my' },
    { country: 'PH', currency: 'PHP', host: 'shopee.ph' },
    { country: 'ID', currency: 'IDR', host: 'shopee.co.id' },
    { country: 'TH', currency: 'THB', host: 'shopee.co.th' },
    { country: 'VN', currency: 'VND', host: 'shopee.vn' },
    { country: 'TW', currency: 'TWD', host: 'shopee.tw' },
    { country: 'BR', currency: 'BRL', host: 'shopee.com.br' },
    { country: 'MX', currency: 'MXN', host: 'shopee.com.mx' },
  ],
  sheets: { rowPlacesOf: massUpdateRowsOf },
  reports: [
    orders(undefined, {
      order: 'Order ID',
      date: 'Order Creation Date',
      status: 'Order Status',
      marketplace: 'Country',
      sku: 'SKU Reference No.|Parent SKU Reference No.',
      title: 'Product Name',
      units: 'Quantity',
      unitPrice: 'Deal Price',
      revenue: 'Product Subtotal',
      returnedUnits: 'Returned quantity',
    }),
    orders('ID', {
      order: 'No. Pesanan',
      date: 'Waktu Pesanan Dibuat',
      status: 'Status Pesanan',
      sku: 'Nomor Referensi SKU|SKU Induk',
      title: 'Nama Produk',
      units: 'Jumlah',
      unitPrice: 'Harga Setelah Diskon',
      revenue: 'Total Harga Produk|Subtotal Pesanan',
      returnedUnits: 'Returned quantity',
    }),
    orders('TH', {
      order: 'หมายเลขคำสั่งซื้อ',
      date: 'วันที่ทำการสั่งซื้อ',
      status: 'สถานะการสั่งซื้อ',
      sku: 'เลขอ้างอิง SKU (SKU Reference No.)|เลขอ้างอิง Parent SKU',
      title: 'ชื่อสินค้า',
      units: 'จำนวน',
      unitPrice: 'ราคาขาย',
      revenue: 'ราคาขายสุทธิ',
      returnedUnits: 'Returned quantity',
    }),
    orders('VN', {
      order: 'Mã đơn hàng',
      date: 'Ngày đặt hàng',
      status: 'Trạng Thái Đơn Hàng',
      sku: 'SKU phân loại hàng|SKU sản phẩm',
      title: 'Tên sản phẩm',
      units: 'Số lượng',
      unitPrice: 'Giá ưu đãi',
      revenue: 'Tổng giá bán (sản phẩm)',
      returnedUnits: 'Số lượng sản phẩm được hoàn trả|Returned quantity',
    }),
    orders('TW', {
      order: '訂單編號',
      date: '訂單成立日期',
      status: '訂單狀態',
      sku: '商品選項貨號|主商品貨號',
      title: '商品名稱',
      units: '數量',
      unitPrice: '商品活動價格|商品原價',
      returnedUnits: '退貨數量',
    }),
    orders('BR', {
      order: 'ID do pedido',
      date: 'Data de criação do pedido',
      status: 'Status do pedido',
      sku: 'Número de referência SKU|Nº de referência do SKU principal',
      title: 'Nome do Produto',
      units: 'Quantidade',
      unitPrice: 'Preço acordado',
      revenue: 'Subtotal do produto',
      returnedUnits: 'Returned quantity',
    }),
  ],
};
