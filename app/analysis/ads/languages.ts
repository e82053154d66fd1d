import { type Grid, type Raw, textOf } from '../../tables/grid.ts';
import { nameKey } from '../fields.ts';

/** Each English word of a bulk export, with its Chinese, German and Japanese forms where they are known. */
type Glossary = Record<string, string>;

const SHEETS: Glossary = {
  'Sponsored Products Campaigns': '商品推广活动|Sponsored Products-Kampagnen|スポンサープロダクト広告キャンペーン',
  'SP Search Term Report': '商品推广搜索词报告|SP Bericht „Suchbegriff“|SP検索ワードレポート',
  Portfolios: '广告组合',
};
const COLUMNS: Glossary = {
  Entity: '实体层级|Entität|エンティティ',
  'Campaign ID': '广告活动编号|Kampagnen-ID|キャンペーンID',
  'Ad Group ID': '广告组编号|Anzeigengruppen-ID|広告グループID',
  'Ad ID': '广告编号|Anzeigen-ID|広告ID',
  'Keyword ID': '关键词编号|Keyword-ID|キーワードID',
  'Product Targeting ID': '商品投放 ID|Produkt-Targeting-ID|商品ターゲティングID',
  'Campaign Name': '广告活动名称|Kampagnenname|キャンペーン名',
  'Ad Group Name': '广告组名称|Name der Anzeigengruppe|広告グループ名',
  'Start Date': '开始日期|Startdatum|開始日',
  'End Date': '结束日期|Enddatum|終了日',
  State: '状态|Zustand|ステータス',
  'Daily Budget': '每日预算|Tagesbudget|1日の予算',
  'Budget Currency Code': '预算的货币代码|Budgetwährungscode',
  'Ad Group Default Bid': '广告组默认竞价|Standardgebot für die Anzeigengruppe|広告グループの入札額の初期値',
  Bid: '竞价|Gebot|入札額',
  'Keyword Text': '关键词文本|Keyword-Text|キーワードテキスト',
  'Match Type': '匹配类型|Übereinstimmungstyp|マッチタイプ',
  'Product Targeting Expression': '拓展商品投放编号|Ausdruck für Produkt-Targeting|商品ターゲティング式',
  'Customer Search Term': '顾客搜索词|Suchbegriff eines Kunden|カスタマー検索用語',
  Impressions: '展示量|インプレッション数',
  Clicks: '点击量|Klicks|クリック数',
  Spend: '花费|Ausgaben|支出',
  Sales: '销量|Verkäufe|売上',
  Orders: '订单数量|Bestellungen|注文',
};
const ENTITIES: Glossary = {
  Campaign: '广告活动|Kampagne|キャンペーン',
  'Bidding Adjustment': '竞价调整|Gebotsanpassung|入札調整',
  'Ad Group': '广告组|Anzeigengruppe|広告グループ',
  'Product Ad': '商品广告|Produktanzeige|プロダクト広告',
  Keyword: '关键词|キーワード',
  'Negative Keyword': '否定关键词|Negatives Keyword|除外キーワード',
  'Campaign Negative Keyword': '广告活动否定关键词|Negatives Keyword auf Kampagnenebene|キャンペーン除外キーワード',
  'Product Targeting': '商品定向|Produkt-Targeting|商品ターゲティング',
  'Negative Product Targeting': '否定商品定向|Negatives Produkt-Targeting|除外商品ターゲティング',
};
const STATES: Glossary = {
  enabled: '已启用|Aktiviert|有効',
  paused: '已暂停|Angehalten',
  archived: '已存档|已归档|Archiviert',
};
const MATCH_TYPES: Glossary = {
  Exact: '精准|Genau passend|完全一致',
  Phrase: '词组|Wortgruppe',
  Broad: '广泛|Weitgehend',
  'Negative Exact': '否定精准匹配|Negativ genau passend|除外キーワードの完全一致',
  'Negative Phrase': '否定词组|Negative Wortgruppe',
};
const INFORMATIONAL = /[(（](仅供参考|Nur zu Informationszwecken|情報提供のみ)[)）]$/;

function translator(glossary: Glossary): (text: string) => string {
  const pairs = Object.entries(glossary).flatMap(([english, forms]) =>
    forms.split('|').map((form) => [nameKey(form), english] as const),
  );
  const byKey = new Map(pairs);
  return (text) => byKey.get(nameKey(text)) ?? text;
}

const [sheetName, columnName] = [translator(SHEETS), translator(COLUMNS)];
export const stateInEnglish = translator(STATES);
export const matchTypeInEnglish = translator(MATCH_TYPES);
const cellsOf = new Map([
  ['Entity', translator(ENTITIES)],
  ['State', stateInEnglish],
  ['Match Type', matchTypeInEnglish],
]);

function headingOf(cell: Raw): Raw {
  if (typeof cell !== 'string') return cell;
  return INFORMATIONAL.test(cell)
    ? `${columnName(cell.replace(INFORMATIONAL, '').trim())} (Informational only)`
    : columnName(cell);
}

function translated(grid: Grid): Grid {
  const [first = [], ...body] = grid.rows;
  const header = first.map(headingOf);
  const columns = header.map((name) => cellsOf.get(textOf(name)));
  const rows = body.map((row) => row.map((cell, x) => (typeof cell === 'string' && columns[x]?.(cell)) || cell));
  return { ...grid, name: grid.name.replace(/[^/]+$/, sheetName), rows: [header, ...rows] };
}

/** A bulk export is in its user's language, and an upload in English. Any other file is left as it is. */
export function inEnglish(grids: Grid[]): Grid[] {
  const isForeign = grids.some(({ rows }) =>
    rows[0]?.some((cell) => cell !== 'Entity' && headingOf(cell) === 'Entity'),
  );
  return isForeign ? grids.map(translated) : grids;
}
