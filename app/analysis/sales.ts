import type { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import { list, type Text } from '../contract/text.ts';
import type { Context } from './context.ts';
import type { SummarizeSales } from './inputs.ts';
import { say } from './messages.ts';
import { commonDays, describeSpan, periodProblem, wantedSpan } from './period.ts';
import { publish, section } from './reports/publish.ts';
import { SalesTotals } from './sales-totals.ts';
import { SourceFile } from './source-file.ts';

export async function summarizeSales(input: z.output<typeof SummarizeSales>, context: Context): Promise<object> {
  const wanted = wantedSpan(input);
  const { source, consumer: sums } = await SourceFile.use(context, input.file, input, (file) =>
    file.scan(() => new SalesTotals(input.marketplace, wanted)),
  );
  source.checkRowsOf(sums.marketplaceOf(source));
  const { warnings } = source;
  const { ours, inPeriod, sold, unpriced } = sums.rowCounts;
  const [period, dated] = [source.period(), source.records.has('date')];
  const problem = wanted && periodProblem(period, wanted);
  if (problem && !(dated && inPeriod) && source.rowCount) {
    throw new AppError('invalid', say.otherPeriodToSum({ problem }));
  }
  const span = wanted && period ? commonDays(period, wanted) : period;
  if (wanted && span && (span.start !== wanted.start || span.end !== wanted.end)) {
    warnings.push(say.rowsFallShort({ wanted: describeSpan(wanted), span: describeSpan(span) }));
  }
  if (inPeriod < ours) {
    warnings.push(say.otherDaysLeftOut({ ours: ours - inPeriod }));
  }
  if (unpriced) warnings.push(say.unpricedRows({ unpriced }));
  if (sums.otherChannelRows) warnings.push(say.removalsLeftOut({ rowCount: sums.otherChannelRows }));
  const { records } = source;
  if (input.columns?.revenue && records.has('unitPrice'))
    warnings.push(say.takenAsUnitPrice({ revenue: input.columns.revenue }));
  const totals = sums.byCurrency().map(({ marketplaces, days, products, ...whole }) => ({
    ...whole,
    marketplaces: marketplaces.map(({ key, sales, units, orders }) => ({
      marketplace: key || null,
      sales,
      units,
      orders,
    })),
    days: days.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ key, ...rest }) => ({ day: key, ...rest })),
    products: products
      .sort((a, b) => Number(b.sales) - Number(a.sales))
      .map(({ key, ...rest }) => ({ product: key || null, ...rest })),
  }));
  if (totals.some(({ currency }) => !currency)) warnings.push(say.currencyUnnamed());

  const label = (currency: string | null): Text => currency ?? say.currencyNotStated();
  const files = await publish(context, input, {
    title: say.salesTitle(),
    facts: [
      say.salesScope({ name: source.name, value: describeSpan(span), inPeriod: inPeriod - sold }),
      ...(sums.returnedUnits ? [say.returnsCounted({ returnedUnits: sums.returnedUnits })] : []),
      say.salesBasis(),
      ...totals.map(({ currency, sales, units, orders }) =>
        say.sentence({
          words: list([
            say.salesIn({ sales, currency: label(currency) }),
            units !== null && say.unitsSold({ units }),
            orders !== null && say.orderCount({ orders }),
          ]),
        }),
      ),
    ],
    warnings,
    charts: totals.map(({ currency, days }) => ({
      type: 'line',
      title: say.salesByDay({ currency: label(currency) }),
      labels: days.map(({ day }) => day),
      values: days.map(({ sales }) => Number(sales)),
    })),
    sections: totals.flatMap(({ currency, products, days }) => [
      section(
        say.products({ currency: label(currency) }),
        products,
        ['product', 'title', 'units', 'orders'],
        ['sales'],
      ),
      section(say.days({ currency: label(currency) }), days, ['day', 'units', 'orders'], ['sales']),
    ]),
  });
  return {
    period: span && { start: span.start, end: span.end },
    totals: totals.map(({ days, products, ...rest }) => ({
      ...rest,
      dayCount: days.length,
      productCount: products.length,
      topProducts: products.slice(0, 10),
    })),
    cancelledRows: inPeriod - sold,
    returnedUnits: sums.returnedUnits,
    formula:
      'Sales are the sum of item amounts, with no refund, promotion or fee taken off. Pending and returned items count.',
    leftOut: `${inPeriod - sold} cancelled, unpaid or undelivered rows, ${ours - inPeriod} rows of other days, and ${source.rowCount - ours} other rows, such as other marketplaces'.`,
    warnings,
    files,
  };
}
