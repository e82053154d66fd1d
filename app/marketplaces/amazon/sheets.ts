import { type Grid, type RowPlaces, textOf } from '../../tables/grid.ts';
import type { Sheets } from '../platform.ts';
import { inEnglish } from './ad-words.ts';

/** These are the point of a workbook, though a sheet of valid values or search terms may be larger. */
const MAIN_SHEETS = [
  'sponsored products campaigns',
  '商品推广活动',
  'sponsored products kampagnen',
  'スポンサープロダクト広告キャンペーン',
  'template',
];

/** In every language, the first row of a listing template says where its other rows are. */
export function templateRowsOf({ rows: [first = []] }: Grid): (RowPlaces & { attributeRow: number }) | undefined {
  if (!/^(TemplateType|settings)=/.test(textOf(first[0] ?? null))) return undefined;
  const setting = (name: string, usual: number): number =>
    Math.min(50, Number(new RegExp(`\\b${name}=(\\d+)`).exec(first.join('&'))?.[1] ?? usual));
  return { labelRow: setting('labelRow', 2), attributeRow: setting('attributeRow', 3), dataRow: setting('dataRow', 4) };
}

export const SHEETS: Sheets = {
  main: MAIN_SHEETS,
  searchTerms: 'SP Search Term Report',
  currency: 'Portfolios',
  errors: 'Download Error Summary',
  rowPlacesOf: templateRowsOf,
  inEnglish,
};
