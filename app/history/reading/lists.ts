import { AppError } from '../../contract/errors.ts';
import { NewCost } from '../../contract/history.ts';
import type { ReadOptions } from '../../contract/tables.ts';
import type { Text } from '../../contract/text.ts';
import { nameKey } from '../../marketplaces/fields.ts';
import { isCurrency } from '../../marketplaces/marketplaces.ts';
import { currenciesOfSign, currenciesOfSigns, exact } from '../../marketplaces/money.ts';
import { soleDayOf } from '../../tables/dates.ts';
import { textOf } from '../../tables/grid.ts';
import { openGrids } from '../../marketplaces/files.ts';
import { chooseSheet } from '../../tables/read.ts';
import { type Table, tableOf } from '../../tables/table.ts';
import { say } from '../messages.ts';
import type { EcbRates } from '../rates.ts';

export interface ListJob {
  name: string;
  content: Buffer;
  options?: ReadOptions;
  /** The store's. They settle a sign such as `$`. */
  currencies?: string[];
}

const COST_COLUMNS = {
  sku: 'sku|seller sku|merchant sku|msku|partner sku|商家编码|卖家 sku|商品编码|货号',
  cost: 'cost|unit cost|cost per unit|cost per item|cogs|cost of goods|成本|单位成本|采购成本|采购价|成本价',
  currency: 'currency|currency code|货币|币种',
  from: 'from|start|start date|valid from|effective date|effective from|since|date|生效日期|开始日期|日期',
};
const MAX_COSTS = 100_000;

/** The currency that the column's heading or its cells' signs show. */
function shownCurrency({ name, currencies: signs }: Table['columns'][number], job: ListJob): string | undefined {
  const inHeading = /[(（](\p{Sc}|元|[A-Z]{3})[)）]/u.exec(name.normalize('NFKC'))?.[1];
  const shown = inHeading ? [...signs, inHeading] : signs;
  if (!shown.length) return undefined;
  const possible = currenciesOfSigns(shown);
  const [only, another] = possible.length > 1 ? possible.filter((each) => job.currencies?.includes(each)) : possible;
  if (only && !another) return only;
  throw new AppError('invalid', say.whichCostCurrency({ name: job.name }));
}

/** A row whose cost is blank is left out: it is not a cost of nothing. */
export async function readCosts(job: ListJob): Promise<{ costs: NewCost[]; warnings: Text[] }> {
  const { content, options = {} } = job;
  const { columns, rows, rowNumbers, warnings } = tableOf(
    chooseSheet(await openGrids(content, options), options.sheet),
    options,
  );
  const keys = columns.map(({ name }) => nameKey(name));
  const [sku = -1, cost = -1, currency = -1, from = -1] = Object.values(COST_COLUMNS).map((names) =>
    names
      .split('|')
      .map((name) => keys.indexOf(name))
      .find((x) => x >= 0),
  );
  if (sku < 0 || cost < 0) throw new AppError('invalid', say.notCosts({ name: job.name }));
  if (rows.length > MAX_COSTS) throw new AppError('too_large', say.tooManyCosts({ most: MAX_COSTS }));
  const costs = rows.flatMap((row, y): NewCost[] => {
    const bad = (x: number): AppError => {
      const value = JSON.stringify(row[x] ?? '').slice(0, 60);
      return new AppError('invalid', say.badValue({ row: rowNumbers[y]!, column: columns[x]!.name, value }));
    };
    const amount = row[cost] ?? null;
    if (amount === null) return [];
    const named = textOf(row[currency] ?? null).toUpperCase();
    const [code, another] = currenciesOfSign(named);
    if (named && (another || !isCurrency(code!))) throw bad(currency);
    const day = row[from] ? soleDayOf(textOf(row[from])) : null;
    if (day === undefined) throw bad(from);
    const parsed = NewCost.safeParse({
      sku: textOf(row[sku] ?? null),
      cost: typeof amount === 'number' ? exact(amount).toDecimalPlaces(6).toFixed() : '',
      currency: code || shownCurrency(columns[cost]!, job),
      from: day,
    });
    if (parsed.success) return [parsed.data];
    throw bad(parsed.error.issues[0]?.path[0] === 'sku' ? sku : cost);
  });
  if (!costs.length) throw new AppError('invalid', say.notCosts({ name: job.name }));
  const blank = rows.length - costs.length;
  return { costs, warnings: blank ? [...warnings, say.blankCosts({ count: blank })] : warnings };
}

/** The ECB's eurofxref.csv or eurofxref-hist.csv, zipped or not: a row for each day, and a column for each currency. */
export async function readEcbRates(job: ListJob): Promise<EcbRates> {
  const [header = [], ...rows] = chooseSheet(await openGrids(job.content, { delimiter: 'comma' })).rows;
  const currencies = header.map((cell) => textOf(cell).trim());
  const refusal = new AppError('invalid', say.notRates({ name: job.name }));
  if (currencies[0] !== 'Date' || !currencies.includes('USD') || !rows.length) throw refusal;
  const days = rows.flatMap((row) => {
    const cells = row.map((cell) => textOf(cell).trim());
    if (!cells.some(Boolean)) return [];
    const day = soleDayOf(cells[0]!);
    const rates = cells.flatMap((cell, x) =>
      x && cell && cell !== 'N/A' ? [[currencies[x], Number(cell)] as const] : [],
    );
    if (!day || !rates.every(([currency, rate]) => currency && rate > 0 && rate < 1e9)) throw refusal;
    return [[day, Object.fromEntries(rates)]];
  });
  return Object.fromEntries(days);
}
