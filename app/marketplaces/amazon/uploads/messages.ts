import { defineMessages } from '../../../contract/text.ts';

export const ofAmazon = defineMessages('marketplaces.amazon.uploads', {
  notEncodable: [
    '{column} holds {lost}, which a text file for {code} ({encoding}) cannot',
    '{column} 含有字符 {lost}，{code} 的文本文件（{encoding}）无法保存它',
  ],
  pricesUnchecked: [
    'With no listings report to compare, the SKUs, FBA offers and the size of each change were not checked.',
    '没有可对照的商品报告，因此未检查 SKU、FBA 商品和每项修改的幅度。',
    'Without --current, the SKUs, FBA offers and the size of each change were not checked.',
  ],
  outsideOwnBounds: ['the price is not between its own minimum and maximum', '价格不在它自己的最低价和最高价之间'],
  fbaQuantity: ['an FBA offer takes no quantity', 'FBA 商品不能填写数量'],
  decimalMark: [
    '{code} takes prices like 1234{mark}50, not {wrong}.',
    '{code} 的价格应写成 1234{mark}50，而不是 {wrong}。',
  ],
  badFeedField: [
    'The feed’s {path} is missing or not valid.',
    '上传文件中的 {path} 缺失或无效。',
    '{path}: {message}.',
  ],
  repeatedMessage: ['Two messages have one messageId.', '有两条消息使用了同一个 messageId。'],
  attributesUnchecked: [
    'Attributes were not checked: their rules depend on the product type.',
    '未检查商品属性：其规则因商品类型而异。',
  ],
  unstamped: [
    'The template does not name its marketplace. Check that it was downloaded from {code}.',
    '模板没有注明所属站点，请确认它是从 {code} 下载的。',
  ],
  foreignField: [
    '{field} belongs to {foreign}, so {code} would get no such value',
    '{field} 属于 {foreign}，{code} 不会收到这个值',
  ],
  child: ['a child', '每个子商品'],
  lostDigits: [
    '{column} {value} has lost digits; take it from the export, as text',
    '{column} {value} 丢失了部分数字，请从导出文件中按文本复制',
  ],
  asinForSku: [
    'SKU {sku} is an ASIN, which would leave the campaign empty',
    'SKU {sku} 其实是 ASIN，这会使广告活动中没有商品',
  ],
  longKeyword: [
    'Keyword Text is over {characters} characters or {mostWords} words',
    '关键词超过了 {characters} 个字符或 {mostWords} 个单词',
  ],
  longName: ['{column} is over {most} characters', '{column} 超过了 {most} 个字符'],
  notAnExpression: [
    '{expression} is not a targeting expression, such as asin="B0…"',
    '{expression} 不是有效的投放表达式，应类似 asin="B0…"',
  ],
  negativeBid: ['a negative has no Bid', '否定投放不能填写竞价'],
  operation: ['{operation} {entity}', '每个 {operation} {entity} 操作'],
  needsMadeUpId: [
    'a new {entity} needs a made-up {column} that is not a number',
    '新建的 {entity} 需要一个自拟的、非纯数字的 {column}',
  ],
  unknownId: [
    '{column} {value} is neither an id from an export nor created in this sheet',
    '{column} {value} 既不是导出文件中的编号，也不是本表中新建的',
  ],
  blankRemoves: [
    "the campaign's {column} is {now}, and a blank would remove that. Repeat it, or if that is meant say that large changes are allowed",
    '广告活动的 {column} 现在是 {now}，留空会把它清除。请照填原值；如果确实要清除，请说明允许大幅修改',
    "the campaign's {column} is {now}, and a blank would remove that. Repeat it, or if that is meant give --allow-large-changes",
  ],
  omissionRemoves: [
    'an update that leaves out {column} removes it. Give a whole bulk export to compare, or state the {column}',
    '更新时不填 {column} 会把它清除。请提供完整的批量导出文件用于对照，或写明 {column}',
    'an update that leaves out {column} removes it. Give --current, a whole bulk export, or state the {column}: null if the campaign has none',
  ],
  notInExport: ['the export has no {entity} with {column} {value}', '导出文件中没有 {column} 为 {value} 的 {entity}'],
  differsFromExport: [
    '{name} is {given}, but the export has {exported} for that {entity}',
    '{name} 填的是 {given}，但导出文件中该 {entity} 的值是 {exported}',
  ],
  fixedStart: ['Start Date cannot be changed', '开始日期不能修改'],
  sheetUnchecked: [
    'Sheet {sheet} has operations that were not checked: only Sponsored Products is.',
    '工作表 {sheet} 中的操作未经检查：只检查商品推广。',
  ],
  unreadSheet: [
    'Sheet {sheet} is not one that Amazon reads: the rows belong on a sheet named "{wanted}".',
    '亚马逊不会读取工作表 {sheet}：这些行应放在名为“{wanted}”的工作表中。',
  ],
  notAWorkbook: [
    'The file is not a workbook: the rows belong on a sheet named "{wanted}".',
    '该文件不是工作簿：这些行应放在名为“{wanted}”的工作表中。',
  ],
  noteAmongData: ['{place}: {note} is a note among the data.', '{place}：{note} 是夹在数据中的备注。'],
  bulkUnchecked: [
    'With no bulk export to compare, the ids and the size of each change were not checked, nor whether a campaign with a blank Portfolio ID or End Date would lose one.',
    '没有可对照的批量导出文件，因此未检查编号和每项修改的幅度，也未检查广告组合或结束日期留空的广告活动是否会丢失原有设置。',
    'Without --current, the ids and the size of each change were not checked, nor whether a campaign with a blank Portfolio ID or End Date would lose one.',
  ],
  keywordCharacter: ['may not hold the character {character}', '不能含有字符 {character}'],
  keywordQuotes: ['may hold " only in pairs', '中的 " 必须成对出现'],
  keywordStop: ['may not start or end with a full stop', '不能以句点开头或结尾'],
  keywordSign: ['may hold - and + only inside a word', '中的 - 和 + 只能出现在单词内部'],
});

export const say = defineMessages('marketplaces', {
  feedNotJson: ['The feed is not valid JSON.', '上传文件不是有效的 JSON。', 'The feed is not valid JSON: {cause}'],
  notAProcessingReport: [
    'The file is not a feed’s processing report.',
    '这个文件不是上传的处理报告。',
    "The JSON is not a feed's processing report: {cause}",
  ],
  notATemplate: [
    'The file is not a listing template. Download one from Seller Central.',
    '这个文件不是商品模板，请从卖家平台重新下载。',
    'The file is not a listing template: no sheet starts with "TemplateType=" or "settings=". Download one from Seller Central.',
  ],
  templateWithoutSku: [
    'Row {fieldRow} of the template has no column for the SKU. Download it again.',
    '模板的第 {fieldRow} 行没有 SKU 列，请重新下载。',
    'Row {fieldRow} of the template has neither {sku} nor {sku2}. Download it again.',
  ],
  templateOfOther: [
    'The template is for {stamped}, not {code}. Switch marketplace and download it again.',
    '这是 {stamped} 的模板，不是 {code} 的。请切换站点后重新下载。',
  ],
});

export const ofStock = defineMessages('marketplaces.uploads', {
  heldStock: [
    'a quantity could turn this FBA offer into a merchant-fulfilled one. If that is meant, set fulfillment-channel to DEFAULT',
    '填写数量可能把这个 FBA 商品改为卖家自配送。如果确实需要，请把 fulfillment-channel 设为 DEFAULT',
  ],
});
