import { type Command, Option } from 'commander';
import { Role, type User } from '../../contract/auth.ts';
import type { Client } from '../../contract/client.ts';
import { connect } from '../connection.ts';
import { columns, confirm, note, print, repeated } from '../io.ts';

interface Rights {
  role: User['role'];
  store?: string[];
}

async function tableOf(client: Client, users: User[]): Promise<string> {
  const stores = await client.listStores({});
  const slugsOf = (user: User): string =>
    stores.flatMap(({ id, slug }) => (user.stores.includes(id) ? [slug] : [])).join(', ');
  const rows = users.map((user) => [user.name, user.role, user.role === 'admin' ? 'all' : slugsOf(user)]);
  return columns(['NAME', 'ROLE', 'STORES'], rows, '');
}

async function printLink(name: string | undefined, resetPassword: boolean): Promise<void> {
  const { client } = await connect();
  const user = name ?? (await client.whoAmI({})).id;
  const result = await client.createLink({ user, resetPassword });
  if (resetPassword) note('The old password and sign-ins have ended. This one-time link sets a new password:');
  print(result, result.link);
}

function registerUsers(users: Command): void {
  const role = (): Option => new Option('--role <role>', 'a member has only the stores named').choices(Role.options);

  users
    .command('list')
    .description('list the team')
    .action(async () => {
      const { client } = await connect();
      const team = await client.listUsers({});
      print(team, await tableOf(client, team));
    });

  users
    .command('add <name>')
    .description('add a person, and print the link that sets their password')
    .addOption(role().default('member'))
    .option('--store <store>', 'a store that they may use', repeated)
    .action(async (name: string, { role, store }: Rights) => {
      const added = await (await connect()).client.addUser({ name, role, stores: store });
      print(added, `Added ${added.user.name}. Send them this one-time link: ${added.link}`);
    });

  users
    .command('edit <name>')
    .description('change a person’s role, or name all their stores anew')
    .addOption(role())
    .option('--store <store>', 'a store that they may use', repeated)
    .option('--without-stores', 'take every store away')
    .action(async (user: string, { role, store, withoutStores }: Partial<Rights> & { withoutStores?: boolean }) => {
      const { client } = await connect();
      const changed = await client.editUser({ user, role, stores: withoutStores ? [] : store });
      print(changed, await tableOf(client, [changed]));
    });

  users
    .command('reset-password [name]')
    .description('end a forgotten password, and print the link that sets a new one')
    .action((name?: string) => printLink(name, true));

  users
    .command('remove <name>')
    .description('remove a person, with their sign-ins and tokens')
    .option('-y, --yes', 'do not ask')
    .action(async (user: string, { yes }: { yes?: boolean }) => {
      await confirm(`Remove ${user}?`, yes);
      print(await (await connect()).client.removeUser({ user }), `Removed ${user}.`);
    });
}

function registerTokens(tokens: Command): void {
  tokens
    .command('create <name>')
    .description('create a token with an admin’s rights; its value is shown once')
    .option('--store <store>', 'instead, only give this store tasks and follow them, never approving', repeated)
    .action(async (name: string, { store }: { store?: string[] }) => {
      const token = await (await connect()).client.createToken({ name, stores: store });
      print(token, token.value);
    });

  tokens
    .command('list')
    .description('list everyone’s tokens')
    .action(async () => {
      const list = await (await connect()).client.listTokens({});
      const rows = list.map(({ id, name, user, stores, lastUsedAt }) => [
        id,
        name,
        user,
        String(stores?.length ?? 'all'),
        lastUsedAt ?? 'never',
      ]);
      print(list, columns(['ID', 'NAME', 'USER', 'STORES', 'LAST USED'], rows, 'No tokens.'));
    });

  tokens
    .command('revoke <id>')
    .description('revoke a token, and end what it has open')
    .action(async (id: string) => print(await (await connect()).client.revokeToken({ id }), 'Revoked.'));
}

export function register(program: Command): void {
  program
    .command('link [name]')
    .description('print a one-time sign-in link, by default for the first admin')
    .action((name?: string) => printLink(name, false));
  registerUsers(program.command('user').description('manage the team'));
  registerTokens(program.command('token').description('manage API tokens'));
}
