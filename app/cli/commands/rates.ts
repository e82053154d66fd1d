import type { Command } from 'commander';
import type { Rates } from '../../contract/history.ts';
import { api } from '../connection.ts';
import { columns, print } from '../io.ts';
import { uploadOne } from '../files.ts';

type Key = { from: string; store?: string };

function show(rates: Rates): void {
  const { ecb, own, pegs } = rates;
  const rows = [
    ...own.map(({ base, quote, rate, from, store }) => [base, quote, rate, from, store ?? 'all']),
    ...pegs.map(({ base, quote, rate }) => [base, quote, rate, '(peg)', 'all']),
  ];
  const bank = ecb
    ? `The European Central Bank’s rates reach from ${ecb.first} to ${ecb.last}${ecb.updatesDaily ? ', and are fetched daily' : ''}.`
    : 'The European Central Bank’s rates have not been fetched. Run `shopmux rates update`.';
  print(rates, `${bank}\n${columns(['ONE', 'IN', 'RATE', 'FROM', 'STORES'], rows, '')}`);
}

export function register(program: Command): void {
  const rates = program.command('rates').description('exchange rates, for totals across currencies');
  const ofOne = (usage: string): Command =>
    rates
      .command(usage)
      .requiredOption('--from <day>', 'the first day on which it holds, such as 2026-03-01')
      .option('--store <store>', 'only for this store');

  rates
    .command('list')
    .description('show the rates that totals use')
    .action(async () => show(await api.listRates({})));

  rates
    .command('update')
    .description('fetch the European Central Bank’s rates, now and from then on daily')
    .option('--stop', 'stop fetching them')
    .action(async ({ stop }: { stop?: boolean }) => show(await api.updateRates({ daily: !stop })));

  rates
    .command('import <file>')
    .description('take the European Central Bank’s rates from its eurofxref-hist.zip')
    .action(async (file: string) => show(await api.importRates({ upload: await uploadOne(file) })));

  ofOne('set <base> <quote> <rate>')
    .description('set a rate of your own: `set EUR USD 1.08` makes one euro 1.08 dollars')
    .action(async (base: string, quote: string, rate: string, key: Key) =>
      show(await api.setRate({ base, quote, rate, ...key })),
    );

  ofOne('remove <base> <quote>')
    .description('remove a rate of your own')
    .action(async (base: string, quote: string, key: Key) => show(await api.removeRate({ base, quote, ...key })));
}
