import { defineMessages } from '../contract/text.ts';

export const say = defineMessages('history', {
  span: ['{start} to {end}', '{start} 至 {end}'],
  more: ['{count} more', '另有 {count} 项'],
  placeDays: ['{place}: {days}', '{place}：{days}'],
  badPeriod: [
    '"{period}" is not a period. Write one such as "last 30 days", "last month", 2026-03 or 2026-03-01..2026-03-15.',
    '“{period}”不是有效的时间段。请写成“最近30天”“上月”、2026-03 或 2026-03-01..2026-03-15。',
  ],
  stopping: ['shopmux is stopping. Try again once it has started.', 'shopmux 正在停止。请在它启动后重试。'],
  storeRemoved: ['That store has been removed.', '该店铺已被删除。'],
  noSuchSource: [
    'History has no such file.',
    '历史数据中没有这个文件。',
    'History has no such file. `shopmux history files` lists them.',
  ],

  rowsLost: [
    'Its rows are no longer on this computer. Add the file again.',
    '它的数据行已不在这台电脑上。请重新添加该文件。',
  ],
  unreadable: [
    'History cannot read what it kept of {name}: it is damaged, or the vault key has changed. Restore a backup, or take that file out.',
    '历史数据无法读取已保存的 {name}：它已损坏，或密钥文件已更换。请恢复备份，或移除该文件。',
    'History cannot read what it kept of {name}: it is damaged, or vault.key has changed. Restore a backup, or take that file out. To start this store’s history afresh, stop the server and delete {folder}.',
  ],
  outranked: [
    '{other} reaches to the same day and seems to be the later report, so it counts wherever the two overlap. If it is the wrong one, take it out.',
    '{other} 截止到同一天，且看起来是较新的报表，因此两者重叠的部分以它为准。如果它是错的，请将它移除。',
  ],

  notAReport: [
    '{name} is not a report of orders, transactions, ads or stock that shopmux knows. Add the report as it was downloaded.',
    '{name} 不是 shopmux 能识别的订单、交易、广告或库存报表。请添加下载后未改动的报表。',
    '{name} is not a known report of orders, transactions, ads or stock. If it is one, give --columns a JSON object that names its columns, such as "order", "date", "sku", "units" and "revenue".',
  ],
  onlyTotals: [
    '{name} has totals of sales, but not the orders, so it could not be kept from counting twice. Add an orders report instead.',
    '{name} 只有销售汇总，没有订单明细，无法避免重复计算。请改为添加订单报表。',
  ],
  noRows: [
    '{name} has no rows and names no days, so it adds nothing.',
    '{name} 没有数据行，也没有注明日期，因此没有添加任何内容。',
  ],
  badValue: [
    'Row {row} has {value} as its "{column}", which cannot be right. Mend that cell. Nothing was changed.',
    '第 {row} 行的“{column}”是 {value}，这个值无效。请修正该单元格。没有做任何更改。',
  ],
  rowWithoutDay: [
    'Row {row} has no date. Use the report as it was downloaded.',
    '第 {row} 行没有日期。请使用下载后未改动的报表。',
  ],
  rowWithoutOrder: [
    'Row {row} has no order number. Use the report as it was downloaded.',
    '第 {row} 行没有订单号。请使用下载后未改动的报表。',
  ],
  rowUnbalanced: [
    'In row {row} of {name}, the amounts do not add up to the total. Download the report again.',
    '{name} 第 {row} 行的各项金额之和与合计不符。请重新下载报表。',
  ],
  settlementUnbalanced: [
    'Settlement {settlement} states {stated}, but its rows add up to {computed}: some are missing, doubled or edited. Download it again.',
    '结算单 {settlement} 的总额是 {stated}，但各行之和是 {computed}：有数据行缺失、重复或被改动。请重新下载。',
  ],
  partialExport: [
    'The marketplace marked {name} as incomplete. Export it again.',
    '平台标记 {name} 为不完整。请重新导出。',
  ],
  whichPeriod: [
    '{name} does not say which days it covers. Add it again and choose its period.',
    '{name} 没有注明涵盖哪些日期。请重新添加并选择时间段。',
    '{name} does not say which days it covers. Give them, as in --period 2026-03-01..2026-03-31.',
  ],
  otherPeriod: ['{name} has rows of {found}, not of {given}.', '{name} 的数据属于 {found}，而不是 {given}。'],
  whichMarketplace: [
    '{name} does not say which marketplace it is from. Add it again and choose one.',
    '{name} 没有注明来自哪个站点。请重新添加并选择站点。',
    '{name} does not say which marketplace it is from. Name it with --marketplace, such as DE or amazon-DE, or for another shop its currency.',
  ],
  otherMarketplace: [
    '{name} is from {shown}, but this store sells on {accounts}. Choose the right store, or add that marketplace to this one.',
    '{name} 来自 {shown}，但该店铺的站点是 {accounts}。请选择正确的店铺，或为该店铺添加这个站点。',
  ],
  otherCurrency: [
    '{name} has rows of {marketplace} in {currency}, but that marketplace sells in {usual}. Use the report as it was downloaded.',
    '{name} 中 {marketplace} 的数据行使用 {currency}，但该站点的货币是 {usual}。请使用下载后未改动的报表。',
  ],
  rowsLeftOut: [
    '{count} {count|row is|rows are} from {marketplace}, where this store does not sell, and {count|was|were} left out.',
    '有 {count} 行来自 {marketplace}，该店铺没有这个站点，因此未计入。',
  ],
  anotherStores: [
    '{name} holds what is already in another store’s history, so it was not added. If it belongs here, take it out of that store first.',
    '{name} 的内容已在另一家店铺的历史数据中，因此没有添加。如果它属于本店铺，请先从那家店铺中移除。',
  ],
  notTasksFile: [
    'A task can add only a file that it downloaded or was given, unchanged.',
    '任务只能添加它下载的或你提供给它的、未经改动的文件。',
  ],
  noStore: [
    'This task has no store of its own. Hand the file to a store’s task.',
    '该任务不属于任何店铺。请把文件交给店铺的任务。',
  ],
  notTasksStore: [
    'This task cannot see "{name}". Its stores are: {stores}.',
    '该任务无权查看“{name}”。它可查看的店铺：{stores}。',
  ],

  notCosts: [
    '{name} has no costs. It needs the columns "sku" and "cost", and may have "currency" and "from".',
    '{name} 中没有成本。它需要“sku”和“成本”两列，还可以有“货币”和“生效日期”。',
  ],
  tooManyCosts: ['The file has more than {most} costs. Split it.', '文件中的成本超过 {most} 条。请拆分文件。'],
  blankCosts: [
    '{count} {count|row has|rows have} no cost, and {count|was|were} left out.',
    '有 {count} 行没有成本，已跳过。',
  ],
  whichCostCurrency: [
    'The signs in {name} could mean several currencies. Add a column "currency", with a code such as USD or CNY.',
    '{name} 中的货币符号可能代表多种货币。请添加“货币”一列，填写 USD、CNY 等代码。',
  ],
  costNeedsCurrency: [
    'This store sells in {currencies}, so the cost of {sku} needs its currency. Nothing was changed.',
    '该店铺使用 {currencies}，因此 {sku} 的成本需要注明货币。没有做任何更改。',
  ],
  twoCosts: [
    '{sku} has two costs from the same day: {costs}. Keep one, or give each its first day. Nothing was changed.',
    '{sku} 在同一天有两个成本：{costs}。请只保留一个，或分别注明生效日期。没有做任何更改。',
  ],
  noSuchCost: ['{sku} has no cost from that day.', '{sku} 没有从该日起生效的成本。'],
  noSuchCurrency: [
    '{currency} is not a currency. Write a code such as USD or CNY.',
    '{currency} 不是货币代码。请填写 USD、CNY 等代码。',
  ],
  sameCurrency: ['A rate needs two different currencies.', '汇率需要两种不同的货币。'],
  noSuchRate: ['You have set no such rate.', '你没有设置过这个汇率。'],
  notRates: [
    '{name} is not the European Central Bank’s file of rates, eurofxref-hist.zip.',
    '{name} 不是欧洲央行的汇率文件 eurofxref-hist.zip。',
  ],
  ratesUnreachable: [
    'The rates could not be fetched from {host} ({cause}). Try again later, or set a rate of your own.',
    '无法从 {host} 获取汇率（{cause}）。请稍后重试，或自行设置汇率。',
  ],

  noSales: [
    'No report covers these days, so their figures are missing. {where}.',
    '以下日期没有报表覆盖，缺少这些日期的数据。{where}。',
  ],
  noFees: [
    'These days have orders but no transactions, so their fees and refunds are missing and profit is too high. {where}.',
    '以下日期只有订单、没有交易记录，缺少平台费用和退款，利润偏高。{where}。',
  ],
  noAds: [
    'No ad report covers these days, so any ad spend is missing. {where}.',
    '以下日期没有广告报表，缺少广告花费。{where}。',
  ],
  noSku: ['items without a SKU', '没有 SKU 的商品'],
  noCosts: [
    'The cost of {units} {units|unit|units} is missing, or has no exchange rate or quantity, so profit is too high: {skus}.',
    '有 {units} 件商品缺少成本、成本的汇率或数量，利润偏高：{skus}。',
  ],
  noRate: [
    'Sales of {sales} are left out, as there is no rate from {from} to {to} for their days. Fetch the European Central Bank’s rates, or set your own.',
    '{sales} 的销售额未计入，因为没有当天 {from} 兑 {to} 的汇率。请获取欧洲央行汇率，或自行设置汇率。',
    'Sales of {sales} are left out, as there is no rate from {from} to {to} for their days. Run `shopmux rates update`, or `shopmux rates set {from} {to} RATE --from DAY`.',
  ],
  straddlingAds: [
    'Ad spend of {amount} in {store} is left out: its report gives one sum for {days}, which cannot be split. Add a report by day.',
    '{store} 的 {amount} 广告花费未计入：报表只有 {days} 的合计，无法按天拆分。请添加按天的报表。',
  ],
  unknownTypes: [
    'Transactions of {amount} are of types that are not known, and are not in profit.',
    '有 {amount} 的交易类型无法识别，未计入利润。',
  ],
  adInvoices: [
    'Ad invoices of {amount} are not counted, since ad spend is taken from the ad reports, which are not whole.',
    '{amount} 的广告账单未计入，因为广告花费以广告报表为准，而广告报表不完整。',
  ],
  unallocated: [
    '{amount} could not be allocated to a SKU, such as subscriptions, storage and ads. It is in the totals.',
    '有 {amount} 无法分摊到 SKU，例如月租、仓储费和广告费。它已计入合计。',
  ],
  converted: ['{from} to {to}, day by day, at {sources}: {rates}.', '{from} 按天折算为 {to}，采用{sources}：{rates}。'],
  rateOn: ['{rate} on {day}', '{day} 为 {rate}'],
  byEcb: ['the European Central Bank’s rates', '欧洲央行汇率'],
  byPeg: ['the official peg', '官方固定汇率'],
  byOwn: ['your own rates', '你设置的汇率'],

  badQuery: ['The query failed. {cause}', '查询失败。{cause}'],
  onlySelect: ['History is read-only. Give one SELECT statement.', '历史数据是只读的。请只写一条 SELECT 语句。'],
  queryTime: [
    'The query took more than {seconds} seconds. Ask for fewer days or stores.',
    '查询超过了 {seconds} 秒。请减少天数或店铺。',
  ],
  queryMemory: [
    'The query needed more than {megabytes} MB of memory. Ask for fewer days or stores.',
    '查询需要超过 {megabytes} MB 内存。请减少天数或店铺。',
  ],
  queryRows: [
    'The answer has more than {rows} rows. Group them, or add a LIMIT.',
    '结果超过 {rows} 行。请分组汇总，或加上 LIMIT。',
  ],
  queryBytes: [
    'The answer is larger than {megabytes} MB. Ask for fewer rows or columns.',
    '结果超过 {megabytes} MB。请减少行数或列数。',
  ],
  tooManyQueries: ['Too many queries are waiting. Try again shortly.', '等待中的查询太多。请稍后重试。'],
});
