import { type Command, Option } from 'commander';
import type { Store } from '../../contract/stores.ts';
import { api } from '../connection.ts';
import { confirm, print, printTable, say } from '../io.ts';
import { repeated, YES } from '../options.ts';
import type { EditFlags } from '../store-editing.ts';
import { CLEARABLE, type Flags, withFields } from '../store-flags.ts';

function printStore(store: Store): void {
  const pairs = (values: object): string =>
    Object.entries(values)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(', ');
  const facts = {
    slug: store.slug,
    wrapper: store.wrapper,
    browser: `${store.backend.kind} ${store.backend.label}`.trim(),
    accounts: store.accounts.join(', '),
    tags: store.tags.join(', '),
    allowed: store.allowDomains.join(', '),
    blocked: [...store.blockDomains, ...(store.blockIpAddresses ? ['IP addresses'] : [])].join(', '),
    autonomy: store.autonomy,
    changes: pairs(store.changeLimits),
    model: store.model,
    limits: pairs(store.limits),
    thresholds: pairs(store.thresholds),
    context: store.context,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? [`  ${name.padEnd(11)} ${value}`] : []));
  print(store, [`${store.name}${store.paused ? ' (paused)' : ''}`, ...lines].join('\n'));
}

function printStores(stores: Store[]): void {
  const none = 'No stores yet. Add one with `shopmux store add NAME`.';
  printTable(stores, none, ({ slug, name, paused, backend, accounts, tags }) => ({
    SLUG: slug,
    NAME: name,
    STATE: paused ? 'paused' : 'active',
    BROWSER: backend.kind,
    ACCOUNTS: accounts.join(', '),
    TAGS: tags.join(', '),
  }));
}

// These load the schemas, which the other subcommands can do without.
const editing = () => import('../store-editing.ts');
const importing = () => import('../store-import.ts');

export function register(program: Command): void {
  const stores = program.command('store').description('add, change, pause and remove stores');

  withFields(stores.command('add <name>').description('add a store')).action(async (name: string, flags: Flags) =>
    printStore(await (await editing()).addStore(name, flags)),
  );

  stores
    .command('import <file>')
    .description('add the stores of a spreadsheet; nothing is added while a row has an error')
    .option('--preview', 'only show what it would do')
    .option('--sheet <name>', 'in place of the first')
    .option('--encoding <name>', 'such as gb18030, where a text file’s is not recognised')
    .option(...YES)
    .action(async (file: string, flags) => (await importing()).importSheet(file, flags));

  stores
    .command('list')
    .description('list the stores')
    .action(async () => printStores(await api.listStores({})));

  stores
    .command('show <store>')
    .description('show one store')
    .action(async (store: string) => printStore(await api.getStore({ store })));

  withFields(stores.command('edit [store...]').description('change one store or many; what is not named stays'))
    .option('--no-block-ip-addresses', 'allow them again')
    .option('--name <name>', 'rename it; its slug stays')
    .addOption(new Option('--clear <what...>', 'empty these first').choices(Object.keys(CLEARABLE)))
    .option('--remove-tag <tag>', 'remove a tag', repeated)
    .option('--remove-allow-domain <pattern>', 'remove an allowed site', repeated)
    .option('--remove-block-domain <pattern>', 'remove a blocked site', repeated)
    .option('--worker <name>', 'move it, with its sign-ins, to this worker')
    .option('--no-worker', 'move it back to the server’s own computer')
    .option('--tagged <tag>', 'in every store that has this tag')
    .option('--all', 'in every store')
    .option('--preview', 'only show what would change')
    .action(async (named: string[], flags: EditFlags) => {
      if ([named.length, flags.tagged, flags.all].filter(Boolean).length !== 1) {
        throw new Error('Say which stores, in one way: by name, with --tagged, or with --all.');
      }
      const isOne = named.length === 1 && !flags.preview;
      if (flags.worker !== undefined && !isOne) throw new Error('Stores are moved one at a time, by name.');
      const { editOne, editMany } = await editing();
      if (isOne) printStore(await editOne(named[0]!, flags));
      else await editMany(named, flags);
      if (flags.worker !== undefined) say(`It now runs on ${flags.worker || 'the server’s own computer'}.`);
    });

  for (const verb of ['pause', 'resume']) {
    stores
      .command(`${verb} [store]`)
      .description(verb === 'pause' ? 'let nothing more reach a store’s sites' : 'let a paused store work again')
      .option('--all', verb === 'pause' ? 'every store' : 'every store that `pause --all` paused')
      .action(async (store: string | undefined, { all = false }) => {
        if (all === (store !== undefined)) throw new Error('Name one store, or give --all.');
        const changed = await api.setPaused({ store, paused: verb === 'pause' });
        if (all) printStores(changed);
        else changed.forEach(printStore);
      });
  }

  stores
    .command('remove <store>')
    .description('remove a store, with its sign-ins, secrets and notes')
    .option(...YES)
    .action(async (store: string, { yes }: { yes?: boolean }) => {
      const { id, name } = await api.getStore({ store });
      await confirm(`Remove "${name}", with its sign-ins, secrets and notes?`, yes);
      print(await api.removeStore({ store: id }), `Removed "${name}".`);
    });
}
