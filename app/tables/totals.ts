import type { Cell } from '../contract/tables.ts';
import type { Column } from './columns.ts';

const WORDS =
  '(?:grand |sub-? ?|sous-)?tota(?:ls?|le|ux|al|les)(?: général| general)?|sum|summe|gesamt(?:summe|ergebnis|betrag)?|insgesamt|zwischensumme|summa|totalt|suma|razem|toplam|合计|总计|小计|汇总|合計|総計|小計|總計|الإجمالي|المجموع';
const LABEL = new RegExp(`^(?:${WORDS})\\s*(?:\\(.*\\)\\s*)?[:：]?$`, 'i');
const AVERAGE = /^(average|avg\.?|mean|durchschnitt|moyenne|平均值?):?$/i;
const LOOSE_LABEL = new RegExp(`^(?:${WORDS})[ :：]|[ :](?:${WORDS})$`, 'i');

/** Floats will do: this only recognises a row, whose figures may have been rounded. */
function addsUp(row: Cell[], sums: number[], least = 1): boolean {
  const figures = row.flatMap((cell, x) =>
    typeof cell === 'number' && cell !== 0 ? [Math.abs(cell - (sums[x] ?? 0))] : [],
  );
  const matching = figures.filter((difference) => difference < 0.015).length;
  return matching >= least && matching * 3 >= figures.length;
}

/**
 * The indexes of the rows that total other rows. A search term may be the word "total", so a label is not enough:
 * the row must say nothing of its own besides, and either add up or close the table.
 */
export function findTotals(columns: Column[], rows: Cell[][]): Set<number> {
  const totals = new Set<number>();
  const zeros = (): number[] => columns.map(() => 0);
  const add = (sums: number[], row: Cell[]): void =>
    row.forEach((cell, x) => typeof cell === 'number' && (sums[x] = (sums[x] ?? 0) + cell));
  const [whole, above] = [zeros(), zeros()];
  let [section, sectionRows] = [zeros(), 0];
  for (const row of rows) add(whole, row);
  const constant = columns.map(
    (_, x) =>
      rows.length > 2 && rows.every((row) => row[x] === rows[0]?.[x] || (row === rows.at(-1) && row[x] === null)),
  );

  const isTotal = (row: Cell[], at: number): boolean => {
    const words = row.filter(
      (cell, x): cell is string => typeof cell === 'string' && !constant[x] && !/^([-–—]+|\d+|#.*!)$/.test(cell),
    );
    const [label = ''] = words;
    if (words.length > 1 || rows.length < 2) return false;
    const last = at === rows.length - 1;
    const sparser = row.some((cell, x) => cell === null && typeof rows[at ? at - 1 : 1]?.[x] === 'string');
    if (!label)
      return last && !row.some((cell) => typeof cell === 'string') && sparser && sectionRows > 1 && addsUp(row, above);
    const exact = LABEL.test(label);
    const subtotal = `${rows[at - 1]?.[row.indexOf(label)]} `;
    const ofGroup = label.startsWith(subtotal) && LABEL.test(label.slice(subtotal.length));
    if (totals.has(at - 1) && AVERAGE.test(label)) return true;
    const convincing = sparser || (last && sectionRows > 1 && addsUp(row, above, /[:：]/.test(label) ? 1 : 2));
    if (!exact && !ofGroup && !(convincing && LOOSE_LABEL.test(label))) return false;
    if (at === 0)
      return (
        exact &&
        addsUp(
          row,
          whole.map((sum, x) => sum - (typeof row[x] === 'number' ? row[x] : 0)),
        )
      );
    if ((addsUp(row, section) || addsUp(row, above)) && (sparser || ofGroup || sectionRows > 1 || last)) return true;
    return exact && last && (sparser || row[0] === label);
  };

  for (const [at, row] of rows.entries()) {
    if (isTotal(row, at)) {
      totals.add(at);
      [section, sectionRows] = [zeros(), 0];
    } else {
      add(section, row);
      add(above, row);
      sectionRows++;
    }
  }
  return totals;
}

/** For a row that is labelled as a total, but was kept because nothing else shows it to be one. */
export function looksLikeTotal(row: Cell[]): boolean {
  return row.some((cell) => typeof cell === 'string' && LABEL.test(cell));
}
