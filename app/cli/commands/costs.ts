import type { Command } from 'commander';
import type { Cost } from '../../contract/history.ts';
import { ReadOptions } from '../../contract/tables.ts';
import { api } from '../connection.ts';
import { columns, note, print } from '../io.ts';
import { addFields } from '../schema-options.ts';
import { uploadOne } from '../files.ts';

const FROM = ['--from <day>', 'the first day on which it holds, such as 2026-03-01'] as const;

function table(costs: Cost[]): string {
  const rows = costs.map(({ sku, cost, currency, from }) => [sku, cost, currency ?? '', from ?? '']);
  return columns(['SKU', 'COST', 'CURRENCY', 'FROM'], rows, 'The store has no costs yet.');
}

export function register(program: Command): void {
  const costs = program.command('costs').description('say what each SKU costs, for profit');

  addFields(costs.command('import <store> <file>'), ReadOptions)
    .description('set costs from a spreadsheet with the columns sku and cost, and optionally currency and from')
    .action(async (store: string, file: string, options: ReadOptions) => {
      const result = await api.importCosts({ ...options, store, upload: await uploadOne(file) });
      for (const warning of result.warnings) note(warning);
      print(result, `Set ${result.costs.length} ${result.costs.length === 1 ? 'cost' : 'costs'}.`);
    });

  costs
    .command('list <store>')
    .description('list a store’s costs')
    .action(async (store: string) => {
      const list = await api.listCosts({ store });
      print(list, table(list));
    });

  costs
    .command('set <store> <sku> <cost>')
    .description('set the cost of one unit')
    .option('--currency <code>', 'by default, the one that the store sells in')
    .option(...FROM)
    .action(async (store: string, sku: string, cost: string, options: { currency?: string; from?: string }) => {
      const set = await api.setCosts({ store, costs: [{ sku, cost, ...options }] });
      print(set, table(set));
    });

  costs
    .command('remove <store> <sku>')
    .description('remove one cost')
    .option(...FROM)
    .action(async (store: string, sku: string, { from }: { from?: string }) => {
      print(await api.removeCost({ store, sku, from }), `Removed the cost of ${sku}.`);
    });
}
