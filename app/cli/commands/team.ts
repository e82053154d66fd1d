import { type Command, Option } from 'commander';
import { Role, type User } from '../../contract/auth.ts';
import { api, storeNames } from '../connection.ts';
import { columns, confirm, note, print, printTable } from '../io.ts';
import { repeated, YES } from '../options.ts';

interface Rights {
  role: User['role'];
  store?: string[];
}

async function show(value: User | User[]): Promise<void> {
  const slugs = await storeNames('slug');
  const slugsOf = ({ stores }: User): string =>
    stores
      .flatMap((id) => slugs.get(id) ?? [])
      .sort()
      .join(', ');
  const rows = [value].flat().map((user) => [user.name, user.role, user.role === 'admin' ? 'all' : slugsOf(user)]);
  print(value, columns(['NAME', 'ROLE', 'STORES'], rows, ''));
}

async function printLink(name: string | undefined, resetPassword: boolean): Promise<void> {
  const user = name ?? (await api.whoAmI({})).id;
  const result = await api.createLink({ user, resetPassword });
  if (resetPassword) note('The old password and sign-ins have ended. This one-time link sets a new password:');
  print(result, result.link);
}

function registerUsers(users: Command): void {
  const role = (): Option => new Option('--role <role>', 'a member has only the stores named').choices(Role.options);

  users
    .command('list')
    .description('list the team')
    .action(async () => show(await api.listUsers({})));

  users
    .command('add <name>')
    .description('add a person, and print the link that sets their password')
    .addOption(role().default('member'))
    .option('--store <store>', 'a store that they may use', repeated)
    .action(async (name: string, { role, store }: Rights) => {
      const added = await api.addUser({ name, role, stores: store });
      print(added, `Added ${added.user.name}. Send them this one-time link: ${added.link}`);
    });

  users
    .command('edit <name>')
    .description('change a person’s role, or name all their stores anew')
    .addOption(role())
    .option('--store <store>', 'a store that they may use', repeated)
    .option('--without-stores', 'take every store away')
    .action(async (user: string, { role, store, withoutStores }: Partial<Rights> & { withoutStores?: boolean }) => {
      await show(await api.editUser({ user, role, stores: withoutStores ? [] : store }));
    });

  users
    .command('reset-password [name]')
    .description('end a forgotten password, and print the link that sets a new one')
    .action((name?: string) => printLink(name, true));

  users
    .command('remove <name>')
    .description('remove a person, with their sign-ins and tokens')
    .option(...YES)
    .action(async (user: string, { yes }: { yes?: boolean }) => {
      await confirm(`Remove ${user}?`, yes);
      print(await api.removeUser({ user }), `Removed ${user}.`);
    });
}

function registerTokens(tokens: Command): void {
  tokens
    .command('create <name>')
    .description('create a token with an admin’s rights; its value is shown once')
    .option('--store <store>', 'instead, only give this store tasks and follow them, never approving', repeated)
    .action(async (name: string, { store }: { store?: string[] }) => {
      const token = await api.createToken({ name, stores: store });
      print(token, token.value);
    });

  tokens
    .command('list')
    .description('list everyone’s tokens')
    .action(async () => {
      printTable(await api.listTokens({}), 'No tokens.', ({ id, name, user, stores, lastUsedAt }) => ({
        ID: id,
        NAME: name,
        USER: user,
        STORES: String(stores?.length ?? 'all'),
        'LAST USED': lastUsedAt ?? 'never',
      }));
    });

  tokens
    .command('revoke <id>')
    .description('revoke a token, and end what it has open')
    .action(async (id: string) => print(await api.revokeToken({ id }), 'Revoked.'));
}

export function register(program: Command): void {
  program
    .command('link [name]')
    .description('print a one-time sign-in link, by default for the first admin')
    .action((name?: string) => printLink(name, false));
  registerUsers(program.command('user').description('manage the team'));
  registerTokens(program.command('token').description('manage API tokens'));
}
