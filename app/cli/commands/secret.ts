import type { Command } from 'commander';
import { api } from '../connection.ts';
import { columns, print, readSecret } from '../io.ts';
import { repeated } from '../options.ts';

export function register(program: Command): void {
  const secrets = program
    .command('secret')
    .description('keep passwords and TOTP seeds that an agent can use but not read');

  secrets
    .command('set <store> <name>')
    .description('save a secret, from stdin or a hidden prompt')
    .requiredOption('--site <pattern>', 'where it may be typed; without a scheme, https', repeated)
    .option('--totp', 'the value is a TOTP seed, and its current code is typed')
    .option('--keep-value', 'change only the sites')
    .action(
      async (
        reference: string,
        name: string,
        { site, totp, keepValue }: { site: string[]; totp?: boolean; keepValue?: boolean },
      ) => {
        const store = await api.getStore({ store: reference });
        const value = keepValue ? undefined : await readSecret(totp ? 'TOTP seed' : 'Value');
        const secret = await api.setSecret({ store: store.id, name, value, sites: site, totp });
        print(secret, `Saved "${name}" for "${store.name}", to be typed on ${site.join(', ')}.`);
      },
    );

  secrets
    .command('list <store>')
    .description('list a store’s secrets, without their values')
    .action(async (store: string) => {
      const list = await api.listSecrets({ store });
      const rows = list.map(({ name, totp, sites }) => [name, totp ? 'TOTP' : 'password', sites.join(', ')]);
      print(list, columns(['NAME', 'KIND', 'SITES'], rows, 'The store has no secrets.'));
    });

  secrets
    .command('remove <store> <name>')
    .description('remove a secret')
    .action(async (store: string, name: string) => {
      print(await api.removeSecret({ store, name }), `Removed "${name}".`);
    });
}
