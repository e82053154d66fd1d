import { defineMessages } from '../../contract/text.ts';

export const words = defineMessages('marketplaces.uploads', {
  asText: [
    '{column} must be given as text, or it loses its leading zeros',
    '{column} 必须以文本形式填写，否则开头的 0 会丢失',
  ],
  inRows: ['{rows}: {problem}.', '{rows}：{problem}。'],
  more: ['And {count} more.', '另有 {count} 处问题。'],
  nothingWritten: ['The upload file was not written.', '上传文件没有生成。', 'Nothing was written.'],
  everyRow: ['every row', '每一行'],
  noSuchColumn: ['{name} is not a column of this file', '该文件没有 {name} 这一列'],
  placeholder: ['{name} is the placeholder {value}', '{name} 仍是占位文字 {value}'],
  needs: ['{purpose} needs {missing}', '{purpose}都需要填写 {missing}'],
  notAChoice: ['{column} is {value}, not one of {allowed}', '{column} 填的是 {value}，只能填 {allowed}'],
  notANumber: ['{column} is {value}, not a plain number', '{column} 填的是 {value}，不是纯数字'],
  tooManyDecimals: ['{column} {text} has more than {decimals} decimals', '{column} {text} 的小数超过 {decimals} 位'],
  outOfRange: [
    "{column} {text} is outside {code}'s {least} to {most}",
    '{column} {text} 超出了 {code} 允许的范围（{least} 至 {most}）',
  ],
  notADay: ['{column} is {value}, not a day like 2026-01-31', '{column} 填的是 {value}，应为 2026-01-31 这样的日期'],
  tooManyBytes: ['{column} is longer than {maxBytes} bytes', '{column} 超过了 {maxBytes} 个字节'],
  largeChange: [
    '{column} would go from {current} to {next}. If that is meant, say that large changes are allowed',
    '{column} 将从 {current} 变为 {next}。如果确实需要，请说明允许大幅修改',
    '{column} would go from {current} to {next}. If that is meant, give --allow-large-changes',
  ],
  repeated: ['it is about the same thing as {place}', '与{place}修改的是同一项'],
  changesNothing: ['it changes nothing', '没有任何修改'],
  inCell: ['{column} {problem}', '{column} {problem}'],
  noSuchSku: ['the listings report has no SKU {sku}', '商品报告中没有 SKU {sku}'],
  row: ['Row {n}', '第 {n} 行'],
  rowOfSheet: ['{sheet} Row {n}', '工作表 {sheet} 第 {n} 行'],
  noChange: ['No row changes anything.', '没有任何一行包含修改。'],
  skusUnchecked: [
    'With no listings report to compare, the SKUs and the size of each change were not checked.',
    '没有可对照的商品报告，因此未检查 SKU 和每项修改的幅度。',
    'Without --current, the SKUs and the size of each change were not checked.',
  ],
  notBelow: ['{column} is not below {other}', '{column} 没有低于 {other}'],
  endsEarly: ['{end} is before {start}', '{end} 早于 {start}'],
});
