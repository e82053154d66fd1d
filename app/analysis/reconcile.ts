import type { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import { joined, type Message } from '../contract/text.ts';
import { PLATFORMS } from '../marketplaces/marketplaces.ts';
import type { TransactionWords } from '../marketplaces/platform.ts';
import { groupBy } from '../platform/group-by.ts';
import { listed, quoted } from '../tables/grid.ts';
import { keyOf } from '../tables/headers.ts';
import { remembering } from '../tables/remembering.ts';
import type { Context } from './context.ts';
import type { Field } from '../marketplaces/fields.ts';
import type { Reconcile } from './inputs.ts';
import { type Amount, exact, money, sum } from '../marketplaces/money.ts';
import { say } from './messages.ts';
import { describeSpan } from './period.ts';
import type { Records } from './records.ts';
import { publish, section } from './reports/publish.ts';
import { Source } from './source.ts';

/** Rows that the file totals as one, with the total that it gives. */
interface Statement {
  settlement: string | null;
  currency: string | null;
  rows: number[];
  stated: Amount;
  /** A row's amount, added up from its parts. */
  amountOf: (row: number) => Amount;
  parts: { part: string; amount: Amount }[];
  /** A row that is in neither list is trade. */
  payoutRows: number[];
  unknownRows: number[];
  unbalancedRows: number[];
}

export type Role = 'payout' | 'trade' | 'unknown';

export function wordsOf({ platform }: Source): TransactionWords[] {
  return (platform ? [platform] : PLATFORMS).flatMap(({ transactionWords }) => transactionWords ?? []);
}

/** What is not known to be income or a cost is not summed as one. */
export function roleOf(type: string, known: TransactionWords[], given: Record<string, Role>): Role {
  const key = keyOf(type);
  const [, named] = Object.entries(given).find(([name]) => keyOf(name) === key) ?? [];
  return (
    named ?? (['payout', 'trade'] as const).find((role) => known.some((each) => each[role].test(key))) ?? 'unknown'
  );
}

function labelOf(records: Records, row: number, ...fields: Field[]): string {
  return fields.flatMap((field) => records.text(row, field) || []).join(': ');
}

/** In the older layout, each kind of amount has a column, most with one beside it that describes the amount. */
export function chargeAt(records: Records, row: number, x: number): string {
  if (records.positionsOf('amount').length === 1) return labelOf(records, row, 'type', 'amountType', 'description');
  const { columns, rows } = records.table;
  const kind = keyOf(columns[x]?.name ?? '').replace(/ amount$/, '');
  const beside = columns.findIndex(({ name }) => [`${kind} type`, `${kind} reason description`].includes(keyOf(name)));
  return [records.text(row, 'type'), kind, rows[row]?.[beside]].filter(Boolean).join(': ');
}

/** A settlement's first row states the total of the others. Its `Transfer` rows are reserves, not payouts. */
export function settlements(source: Source, usual: string | null): Statement[] {
  const { records } = source;
  const columns = records.positionsOf('amount');
  const amountOf = (row: number): Amount => sum(columns, (x) => records.amountAt(row, x));
  return [...groupBy(records.rows, (row) => records.text(row, 'settlement'))].map(([settlement, all]) => {
    const summaries = all.filter((row) => records.text(row, 'statedTotal'));
    const currencies = [...new Set(all.flatMap((row) => records.text(row, 'currency').toUpperCase() || []))];
    if (summaries[0] === undefined || summaries.length > 1 || currencies.length > 1) {
      const found = say.totalsAndCurrencies({ count: summaries.length, count2: currencies.length });
      throw new AppError('invalid', say.oddSettlement({ settlement, found }));
    }
    const rows = all.filter((row) => row !== summaries[0] || records.text(row, 'amount'));
    // A sale, its refund and its promotion are all described as `Principal`.
    const charges = rows.flatMap((row) =>
      columns.flatMap((x) => (records.table.rows[row]?.[x] === null ? [] : { row, x })),
    );
    const parts = [...groupBy(charges, ({ row, x }) => chargeAt(records, row, x))].map(([part, own]) => ({
      part,
      amount: sum(own, ({ row, x }) => records.amountAt(row, x)),
    }));
    return {
      settlement,
      currency: currencies[0] ?? usual,
      rows,
      stated: records.amount(summaries[0], 'statedTotal'),
      amountOf,
      parts,
      payoutRows: [],
      unknownRows: [],
      unbalancedRows: [],
    };
  });
}

/** In every language the parts of a row's total are the unbroken run of figures to its left. */
export function partColumns(records: Records): number[] {
  const { columns, rows } = records.table;
  const positions: number[] = [];
  for (
    let x = (records.position('total') ?? 0) - 1;
    x >= (records.position('firstPart') ?? 0) && x !== records.position('units');
    x--
  ) {
    if (columns[x]?.kind === 'number') positions.unshift(x);
    else if (rows.some((row) => row[x] !== null)) break;
  }
  return positions;
}

function transactions(source: Source, all: number[], usual: string | null, given: Record<string, Role>): Statement[] {
  const { records } = source;
  const roleOfType = remembering((type) => roleOf(type, wordsOf(source), given));
  const columns = partColumns(records);
  const amountOf = (row: number): Amount => sum(columns, (x) => records.amountAt(row, x));
  return [...groupBy(all, (row) => source.currencyAt(row) ?? usual)].map(([currency, rows]) => {
    const byRole = groupBy(rows, (row) => roleOfType(records.text(row, 'type')));
    const trade = byRole.get('trade') ?? [];
    return {
      settlement: null,
      currency,
      rows,
      stated: sum(rows, (row) => records.amount(row, 'total')),
      amountOf,
      parts: columns.map((x) => ({
        part: records.table.columns[x]?.name ?? '',
        amount: sum(trade, (row) => records.amountAt(row, x)),
      })),
      payoutRows: byRole.get('payout') ?? [],
      unknownRows: byRole.get('unknown') ?? [],
      unbalancedRows: rows.filter((row) => !amountOf(row).eq(records.amount(row, 'total'))),
    };
  });
}

function summarize(
  source: Source,
  { settlement, currency, rows, stated, amountOf, parts, payoutRows, unknownRows, unbalancedRows }: Statement,
) {
  const { records } = source;
  const total = (own: number[]): string => money(sum(own, amountOf), currency);
  const apart = new Set([...payoutRows, ...unknownRows]);
  const trade = rows.filter((row) => !apart.has(row));
  const statusOf = remembering((text) =>
    (['released', 'deferred'] as const).find((status) =>
      wordsOf(source).some((words) => words[status]?.test(keyOf(text))),
    ),
  );
  const byStatus = groupBy(trade, (row) => statusOf(records.text(row, 'release')));
  const inStatus = (status: 'released' | 'deferred'): string | null =>
    records.has('release') ? total(byStatus.get(status) ?? []) : null;
  const split = (own: number[], keyOf: (row: number) => string) =>
    [...groupBy(own, keyOf)].map(([name, group]) => ({ name, rows: group.length, amount: total(group) }));
  const [withSku, withoutSku] = [trade.filter((row) => records.sku(row)), trade.filter((row) => !records.sku(row))];
  const difference = sum(rows, amountOf).minus(stated);
  return {
    settlement,
    currency,
    balanced: difference.isZero() && !unbalancedRows.length,
    stated: money(stated, currency),
    computed: total(rows),
    difference: money(difference, currency),
    unbalancedRows: unbalancedRows.map((row) => records.table.rowNumbers[row] ?? 0),
    payouts: total(payoutRows),
    unknown: total(unknownRows),
    unknownTypes: split(unknownRows, (row) => records.text(row, 'type')),
    net: total(trade),
    released: inStatus('released'),
    deferred: inStatus('deferred'),
    otherStatuses: records.has('release')
      ? split(byStatus.get(undefined) ?? [], (row) => records.text(row, 'release'))
      : [],
    withSku: total(withSku),
    withoutSku: total(withoutSku),
    byType: split(rows, (row) => records.text(row, 'type')),
    byPart: parts
      .filter(({ amount }) => !amount.isZero())
      .map(({ part, amount }) => ({ name: part, amount: money(amount, currency) })),
    bySku: split(withSku, (row) => records.sku(row)).sort((a, b) => exact(b.amount).cmp(a.amount)),
    noSku: split(withoutSku, (row) => labelOf(records, row, 'type', 'description')),
  };
}

export async function reconcile(input: z.output<typeof Reconcile>, context: Context): Promise<object> {
  const source = await Source.open(context, input.file, input);
  const { records, warnings } = source;
  const isSettlement = records.require(say.reconciling(), 'total', 'statedTotal') === 'statedTotal';
  records.require(say.reconciling(), isSettlement ? 'amount' : 'type');
  if (isSettlement && !records.rows.length) {
    throw new AppError('invalid', say.emptySettlement());
  }
  const marketplace = input.marketplace ? source.marketplace(input.marketplace) : undefined;
  const rows = source.rowsOf(marketplace);
  if (isSettlement && rows.length < records.rows.length) {
    throw new AppError('invalid', say.settlementSpans());
  }
  const usual = source.usualCurrency(marketplace);
  const statements = (isSettlement ? settlements(source, usual) : transactions(source, rows, usual, input.types)).map(
    (each) => summarize(source, each),
  );
  const period = source.period();
  const named = (groups: { name: string; amount: string }[]): Message =>
    listed(
      groups.map(({ name, amount }) => `${quoted(name)} (${amount})`),
      20,
    );
  const reports = statements.map((statement) => {
    const { settlement, currency, stated, computed, withSku, withoutSku, payouts, net, released, deferred } = statement;
    const { balanced, unbalancedRows, unknownTypes, otherStatuses, byType, byPart, bySku, noSku } = statement;
    const each = joined([settlement && `${settlement} `, currency ?? say.currencyNotStated()]);
    const where = unbalancedRows.length ? say.seeRows({ unbalancedRows: listed(unbalancedRows) }) : say.rowsAltered();
    if (!balanced) warnings.push(say.unbalanced({ each, computed, stated, where }));
    if (unknownTypes.length)
      warnings.push(say.unknownTypes({ each, unknownTypes: named(unknownTypes), example: '{"its name": "payout"}' }));
    if (otherStatuses.length) warnings.push(say.unknownStatuses({ each, otherStatuses: named(otherStatuses) }));
    return {
      facts: [
        say.balance({ each, stated, computed, withSku, withoutSku, payouts }),
        ...(released && deferred ? [say.releasedAndDeferred({ each, net, released, deferred })] : []),
      ],
      chart: {
        type: 'bar' as const,
        title: say.byType({ each }),
        labels: byType.map(({ name }) => name),
        values: byType.map(({ amount }) => Number(amount)),
      },
      sections: [
        section(say.byCharge({ each }), byPart, ['name'], ['amount']),
        section(say.bySku({ each }), bySku, ['name', 'rows'], ['amount']),
        section(say.noSku({ each }), noSku, ['name', 'rows'], ['amount']),
      ],
    };
  });
  const scope = say.inFile({ path: source.name, text: describeSpan(period) });
  const files = await publish(context, input, {
    title: say.reconciliationTitle(),
    facts: [say.sentence({ words: scope }), ...reports.flatMap(({ facts }) => facts)],
    warnings,
    charts: reports.map(({ chart }) => chart),
    sections: reports.flatMap(({ sections }) => sections),
  });
  return {
    balanced: statements.every(({ balanced }) => balanced),
    complete: statements.every(({ unknownTypes }) => !unknownTypes.length),
    period,
    statements,
    formula:
      'net is what trading earned, after fees and refunds. payouts moved to or from the bank. computed is the sum of every part, and balances if it equals stated, the file’s own total.',
    leftOut: `${records.rows.length - rows.length} rows of other marketplaces. What is under unknownTypes is in neither net nor payouts.`,
    warnings,
    files,
  };
}
