import { type Command, InvalidArgumentError } from 'commander';
import type { Price, Provider } from '../../contract/providers.ts';
import { api, requireServer } from '../connection.ts';
import { columns, print, printTable, readSecret } from '../io.ts';
import { number } from '../options.ts';

/** Cached tokens cost the input price unless theirs is given. */
function parsePrice(text: string): Price {
  const [input, output, cacheRead, cacheWrite, ...more] = text.split(',').map((part) => number(part.trim()));
  if (input === undefined || output === undefined || more.length) throw new InvalidArgumentError('Give it like 3,15.');
  return { input, output, cacheRead: cacheRead ?? input, cacheWrite: cacheWrite ?? input };
}

const PRICE = ['--price <in,out[,cache-read,cache-write]>', 'US dollars per million tokens', parsePrice] as const;

function show(value: Provider | Provider[]): void {
  const shown = (price?: Price): string => (price ? `${price.input},${price.output}` : 'unknown');
  printTable(value, 'No providers. Add one with `shopmux provider add`.', (provider) => ({
    NAME: provider.isDefault ? `${provider.name} (default)` : provider.name,
    'BASE URL': provider.baseUrl,
    MODEL: provider.model,
    PRICE: shown(provider.prices[provider.model]),
  }));
}

export function register(program: Command): void {
  const command = program.command('provider').description('manage model providers');
  command
    .command('add <name>')
    .description('check a provider and save it; the key comes on stdin, and the first one is the default')
    .requiredOption('--base-url <url>', 'an Anthropic-compatible address; see `provider presets`')
    .requiredOption('--model <model>', 'the model to use')
    .option(...PRICE)
    .action(async (name: string, { baseUrl, model, price }) => {
      await requireServer();
      const prices = price && { [model]: price };
      show(await api.addProvider({ name, baseUrl, model, prices, key: await readSecret('API key') }));
    });
  command
    .command('edit <name>')
    .description('change a provider')
    .option('--base-url <url>', 'a new address; the key is asked for again')
    .option('--model <model>', 'a new model')
    .option('--key', 'read a new key from stdin')
    .option('--default', 'make it the default')
    .option(...PRICE)
    .option('--price-of <model>', 'the model that --price is for, if not the provider’s own')
    .action(async (name: string, { baseUrl, model, price, priceOf, ...flags }) => {
      const old = (await api.listProviders({})).find((each) => each.name.toLowerCase() === name.toLowerCase());
      if (!old) throw new Error(`There is no provider ${name}. See \`shopmux provider list\`.`);
      const prices = price && { ...old.prices, [priceOf ?? model ?? old.model]: price };
      const key = flags.key || baseUrl ? await readSecret('API key') : undefined;
      show(await api.editProvider({ provider: old.id, baseUrl, model, prices, key, isDefault: flags.default }));
    });
  command
    .command('list')
    .description('list the providers')
    .action(async () => show(await api.listProviders({})));
  command
    .command('presets')
    .description('list known providers’ addresses and example models')
    .action(async () => {
      const presets = await api.listProviderPresets({});
      const rows = presets.map(({ name, baseUrl, models }) => [name, baseUrl, models.join(', ')]);
      print(presets, columns(['NAME', 'BASE URL', 'MODELS'], rows, ''));
    });
  command
    .command('remove <name>')
    .description('remove a provider and its key')
    .action(async (provider: string) => print(await api.removeProvider({ provider }), 'Removed.'));
}
