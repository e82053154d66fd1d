import { type Grid, type GridStream, type Raw, textOf } from '../../tables/grid.ts';
import { translator } from '../fields.ts';
import type { Platform } from '../platform.ts';
import { ENTITY_NAMES } from './ad-rows.ts';

/** A bulk export's words, with their Chinese, German and Japanese forms where they are known. */
const WORDS = {
  sheets: {
    'Sponsored Products Campaigns': '商品推广活动|Sponsored Products-Kampagnen|スポンサープロダクト広告キャンペーン',
    'SP Search Term Report': '商品推广搜索词报告|SP Bericht „Suchbegriff“|SP検索ワードレポート',
    Portfolios: '广告组合',
  },
  columns: {
    Entity: '实体层级|Entität|エンティティ',
    'Campaign ID': '广告活动编号|Kampagnen-ID|キャンペーンID',
    'Ad Group ID': '广告组编号|Anzeigengruppen-ID|広告グループID',
    'Portfolio ID': '广告组合编号|Portfolio-ID|ポートフォリオID',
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
  },
  entities: {
    Campaign: '广告活动|Kampagne|キャンペーン',
    'Bidding Adjustment': '竞价调整|Gebotsanpassung|入札調整',
    'Ad Group': '广告组|Anzeigengruppe|広告グループ',
    'Product Ad': '商品广告|Produktanzeige|プロダクト広告',
    Keyword: '关键词|キーワード',
    'Negative Keyword': '否定关键词|Negatives Keyword|除外キーワード',
    'Campaign Negative Keyword': '广告活动否定关键词|Negatives Keyword auf Kampagnenebene|キャンペーン除外キーワード',
    'Product Targeting': '商品定向|Produkt-Targeting|商品ターゲティング',
    'Negative Product Targeting': '否定商品定向|Negatives Produkt-Targeting|除外商品ターゲティング',
  },
  states: {
    enabled: '已启用|Aktiviert|有効',
    paused: '已暂停|Angehalten',
    archived: '已存档|已归档|Archiviert',
  },
  matchTypes: {
    Exact: '精准|Genau passend|完全一致|Exacta|Exacte|Esatta',
    Phrase: '词组|Wortgruppe',
    Broad: '广泛|Weitgehend',
    'Negative Exact': '否定精准匹配|Negativ genau passend|除外キーワードの完全一致',
    'Negative Phrase': '否定词组|Negative Wortgruppe',
  },
};

export const AD_WORDS: Platform['adWords'] = {
  entities: { ...ENTITY_NAMES, negative_keyword: 'Negative Keyword|Campaign Negative Keyword' },
  states: WORDS.states,
  matchTypes: WORDS.matchTypes,
  ineligible: /ineligible/i,
};

const INFORMATIONAL = /[(（](仅供参考|Nur zu Informationszwecken|情報提供のみ)[)）]$/;
const [sheetName, columnName] = [translator(WORDS.sheets), translator(WORDS.columns)];
const cellsOf = new Map([
  ['Entity', translator(WORDS.entities)],
  ['State', translator(WORDS.states)],
  ['Match Type', translator(WORDS.matchTypes)],
]);

function headingOf(cell: Raw): Raw {
  if (typeof cell !== 'string') return cell;
  return INFORMATIONAL.test(cell)
    ? `${columnName(cell.replace(INFORMATIONAL, '').trim())} (Informational only)`
    : columnName(cell);
}

/** Rows below this header, with their entities, states and match types in English. */
function rowTranslator(header: Raw[]): (row: Raw[]) => Raw[] {
  const columns = header.map((name) => cellsOf.get(textOf(headingOf(name))));
  return (row) => row.map((cell, x) => (typeof cell === 'string' && columns[x]?.(cell)) || cell);
}

function translated<G extends Grid>(grid: G & Partial<Pick<GridStream, 'batches'>>): G {
  const translate = rowTranslator(grid.rows[0] ?? []);
  const fromTop = (rows: Raw[][]): Raw[][] => rows.map((row, y) => (y ? translate(row) : row.map(headingOf)));
  async function* batches(): AsyncGenerator<Raw[][]> {
    let isTop = true;
    for await (const rows of grid.batches?.() ?? []) {
      yield isTop ? fromTop(rows) : rows.map(translate);
      isTop &&= !rows.length;
    }
  }
  return { ...grid, name: grid.name.replace(/[^/]+$/, sheetName), rows: fromTop(grid.rows), batches };
}

/** A bulk export is in its user's language, and an upload in English. Any other file is left as it is. */
export function inEnglish<G extends Grid>(grids: G[]): G[] {
  const isForeign = grids.some(({ rows }) =>
    rows[0]?.some((cell) => cell !== 'Entity' && headingOf(cell) === 'Entity'),
  );
  return isForeign ? grids.map(translated) : grids;
}
