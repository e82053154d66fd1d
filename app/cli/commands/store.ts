import { type Command, InvalidArgumentError, Option } from 'commander';
import { Autonomy } from '../../contract/actions.ts';
import type { ChangeLimits } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { STORE_DEFAULTS, type Store, type StoreFields } from '../../contract/stores.ts';
import { Thresholds } from '../../contract/tables.ts';
import { connect } from '../connection.ts';
import { importSheet } from '../store-import.ts';
import { columns, confirm, number, print, repeated } from '../io.ts';

type Amounts = NonNullable<ChangeLimits['priceFloor']>;
type Fields = Omit<StoreFields, 'name'>;

interface Flags extends Partial<Pick<Fields, 'context' | 'provider' | 'model' | 'blockIpAddresses' | 'autonomy'>> {
  tag?: string[];
  allowDomain?: string[];
  blockDomain?: string[];
  maxSteps?: number;
  maxMinutes?: number;
  maxSpend?: number;
  threshold?: Thresholds;
  maxChange?: number;
  rowsPerDay?: number;
  priceFloor?: Amounts;
  addedBudgetPerDay?: Amounts;
}

const CLEARABLE = {
  tags: 'tags',
  'allow-domains': 'allowDomains',
  'block-domains': 'blockDomains',
  provider: 'provider',
  model: 'model',
  limits: 'limits',
  thresholds: 'thresholds',
  'change-limits': 'changeLimits',
} as const;

function threshold(text: string, earlier: Thresholds = {}): Thresholds {
  const [name = '', value = ''] = text.split('=');
  const names = Object.keys(Thresholds.shape);
  if (!names.includes(name)) throw new InvalidArgumentError(`The thresholds are ${names.join(', ')}.`);
  return { ...earlier, [name]: number(value) };
}

function amount(text: string, earlier: Amounts = {}): Amounts {
  const [, currency, value] = /^([a-z]{3})=(.+)$/i.exec(text) ?? [];
  if (!currency || !value) throw new InvalidArgumentError('Give a currency and an amount, such as USD=5.');
  return { ...earlier, [currency.toUpperCase()]: number(value) };
}

function withFields(command: Command): Command {
  return command
    .option('--tag <tag>', 'add a tag', repeated)
    .option('--allow-domain <pattern>', 'add to the only sites that it may open', repeated)
    .option('--block-domain <pattern>', 'add to the sites that it may never reach', repeated)
    .option('--block-ip-addresses', 'block addresses that are not names')
    .option('--context <text>', 'what every agent is told about the store')
    .option('--provider <name>', 'its provider, in place of the default')
    .option('--model <model>', 'its model, in place of the provider’s')
    .option('--max-steps <n>', 'steps per task', number)
    .option('--max-minutes <n>', 'working time per task', number)
    .option('--max-spend <usd>', 'spend per task', number)
    .option('--threshold <name=value>', 'a rule for ad audits and restock', threshold)
    .addOption(new Option('--autonomy <level>', 'what its tasks may change unasked').choices(Autonomy.options))
    .option('--max-change <fraction>', 'the most that a bid, budget or price moves unasked', number)
    .option('--rows-per-day <n>', 'rows changed unasked in a day', number)
    .option('--price-floor <CUR=amount>', 'the lowest price set unasked', amount)
    .option('--added-budget-per-day <CUR=amount>', 'budget added unasked in a day', amount);
}

/** Lists grow, so that blocking one more site never unblocks another. */
function applied(flags: Flags, base: Fields): Fields {
  const grown = (list: string[], more: string[] = []): string[] => [...new Set([...list, ...more])];
  const merged = (amounts?: Amounts, more?: Amounts): Amounts | undefined => (more ? { ...amounts, ...more } : amounts);
  return {
    tags: grown(base.tags, flags.tag),
    allowDomains: grown(base.allowDomains, flags.allowDomain),
    blockDomains: grown(base.blockDomains, flags.blockDomain),
    blockIpAddresses: flags.blockIpAddresses ?? base.blockIpAddresses,
    context: flags.context ?? base.context,
    provider: flags.provider ?? base.provider,
    model: flags.model ?? base.model,
    limits: {
      steps: flags.maxSteps ?? base.limits.steps,
      minutes: flags.maxMinutes ?? base.limits.minutes,
      spendUsd: flags.maxSpend ?? base.limits.spendUsd,
    },
    thresholds: { ...base.thresholds, ...flags.threshold },
    autonomy: flags.autonomy ?? base.autonomy,
    changeLimits: {
      maxStep: flags.maxChange ?? base.changeLimits.maxStep,
      rowsPerDay: flags.rowsPerDay ?? base.changeLimits.rowsPerDay,
      priceFloor: merged(base.changeLimits.priceFloor, flags.priceFloor),
      addedBudgetPerDay: merged(base.changeLimits.addedBudgetPerDay, flags.addedBudgetPerDay),
    },
  };
}

function printStore(store: Store): void {
  const pairs = (values: object): string =>
    Object.entries(values)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(', ');
  const facts = {
    slug: store.slug,
    wrapper: store.wrapper,
    browser: `${store.backend.kind} ${store.backend.label}`.trim(),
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
  const rows = stores.map(({ slug, name, paused, tags }) => [
    slug,
    name,
    paused ? 'paused' : 'active',
    tags.join(', '),
  ]);
  print(
    stores,
    columns(['SLUG', 'NAME', 'STATE', 'TAGS'], rows, 'No stores yet. Add one with `shopmux store add NAME`.'),
  );
}

export function register(program: Command): void {
  const stores = program.command('store').description('add, change, pause and remove stores');

  withFields(stores.command('add <name>').description('add a store'))
    .addOption(new Option('--backend <kind>', 'its kind of browser').choices(['chrome']))
    .action(async (name: string, flags: Flags) => {
      const { client } = await connect();
      printStore(await client.addStore({ name, ...applied(flags, STORE_DEFAULTS) }));
    });

  stores
    .command('import <file>')
    .description('add the stores of a spreadsheet; nothing is added while a row has an error')
    .option('--preview', 'only show what it would do')
    .option('--sheet <name>', 'in place of the first')
    .option('--encoding <name>', 'such as gb18030, where a text file’s is not recognised')
    .option('-y, --yes', 'do not ask')
    .action(importSheet);

  stores
    .command('list')
    .description('list the stores')
    .action(async () => printStores(await (await connect()).client.listStores({})));

  stores
    .command('show <store>')
    .description('show one store')
    .action(async (store: string) => printStore(await (await connect()).client.getStore({ store })));

  withFields(stores.command('edit <store>').description('change a store; its slug stays'))
    .option('--no-block-ip-addresses', 'allow them again')
    .option('--name <name>', 'rename it')
    .addOption(new Option('--clear <what...>', 'empty these first').choices(Object.keys(CLEARABLE)))
    .action(async (store: string, flags: Flags & { name?: string; clear?: (keyof typeof CLEARABLE)[] }) => {
      const { client } = await connect();
      const now = await client.getStore({ store });
      const cleared = flags.clear?.map((what) => [CLEARABLE[what], STORE_DEFAULTS[CLEARABLE[what]]]) ?? [];
      const fields = applied(flags, { ...now, ...Object.fromEntries(cleared) });
      const changes = Object.entries(fields).filter(([name, value]) => value !== now[name as keyof Fields]);
      printStore(await client.editStore({ store: now.id, name: flags.name, ...Object.fromEntries(changes) }));
    });

  for (const verb of ['pause', 'resume']) {
    stores
      .command(`${verb} [store]`)
      .description(verb === 'pause' ? 'let nothing more reach a store’s sites' : 'let a paused store work again')
      .option('--all', 'every store')
      .action(async (store: string | undefined, { all = false }) => {
        if (all === (store !== undefined)) throw new AppError('invalid', 'Name one store, or give --all.');
        const changed = await (await connect()).client.setPaused({ store, paused: verb === 'pause' });
        if (all) printStores(changed);
        else changed.forEach(printStore);
      });
  }

  stores
    .command('remove <store>')
    .description('remove a store, with its sign-ins, secrets and notes')
    .option('-y, --yes', 'do not ask')
    .action(async (store: string, { yes }: { yes?: boolean }) => {
      const { client } = await connect();
      const { id, name } = await client.getStore({ store });
      await confirm(`Remove "${name}", with its sign-ins, secrets and notes?`, yes);
      print(await client.removeStore({ store: id }), `Removed "${name}".`);
    });
}
