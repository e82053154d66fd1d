import type { Platform } from '../platform.ts';

export const qianniu: Platform = {
  id: 'qianniu',
  name: 'Qianniu',
  aliases: ['taobao', 'tmall', '千牛', '淘宝', '天猫'],
  regions: [{ country: 'CN', currency: 'CNY' }],
  domains: ['taobao.com', 'tmall.com', 'alimama.com'],
  reports: [
    {
      name: 'Orders',
      marks: ['主订单编号|子订单编号|买家实付金额|买家实际支付金额|商家编码|宝贝id|宝贝标题|宝贝名称'],
      columns: {
        date: '订单创建时间',
        sku: '商家编码',
        order: '主订单编号|订单编号',
        lineId: '子订单编号',
        status: '订单状态',
        paidAt: '订单付款时间',
        units: '购买数量|宝贝总数量',
        revenue: '买家实付金额|买家实际支付金额',
      },
      orders: { notSold: /^交易关闭/, unpaid: /^等待买家付款/ },
    },
    {
      name: 'Ad report',
      marks: ['计划id|计划名字|计划名称|总成交金额|总成交笔数'],
      columns: {
        campaignId: '计划id',
        campaign: '计划名字|计划名称',
        impressions: '展现量|展现数',
        spend: '消耗',
        sales: '总成交金额|成交金额',
        orders: '总成交笔数|成交笔数',
      },
    },
  ],
  results: {
    columns: { sku: '商家编码|商品id|宝贝id', message: '失败原因|原因', result: '结果|导入结果|处理结果|执行结果' },
    success: '成功',
  },
};
