import { type Command, InvalidArgumentError } from 'commander';
import type { ChangeLimits } from '../contract/changes.ts';
import type { StoreSettings } from '../contract/store-edits.ts';
import type { Thresholds } from '../contract/tables.ts';
import { type BackendFlags, withBackendOptions } from './commands/backends.ts';
import { autonomyOption, type LimitOptions, number, repeated, withLimitOptions } from './options.ts';

type Amounts = NonNullable<ChangeLimits['priceFloor']>;

export interface Flags
  extends BackendFlags,
    LimitOptions,
    Partial<Pick<StoreSettings, 'context' | 'provider' | 'model' | 'blockIpAddresses' | 'autonomy'>> {
  tag?: string[];
  marketplace?: string[];
  allowDomain?: string[];
  blockDomain?: string[];
  threshold?: Thresholds;
  maxChange?: number;
  rowsPerDay?: number;
  priceFloor?: Amounts;
  addedBudgetPerDay?: Amounts;
  clear?: (keyof typeof CLEARABLE)[];
  removeTag?: string[];
  removeAllowDomain?: string[];
  removeBlockDomain?: string[];
}

export const CLEARABLE = {
  tags: 'tags',
  marketplaces: 'accounts',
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
  return { ...earlier, [name]: number(value) };
}

function amount(text: string, earlier: Amounts = {}): Amounts {
  const [, currency, value] = /^([a-z]{3})=(.+)$/i.exec(text) ?? [];
  if (!currency || !value) throw new InvalidArgumentError('Give a currency and an amount, such as USD=5.');
  return { ...earlier, [currency.toUpperCase()]: number(value) };
}

export function withFields(command: Command): Command {
  withBackendOptions(command)
    .option('--tag <tag>', 'add a tag', repeated)
    .option('--marketplace <code>', 'add an account, such as amazon-DE; for any other shop, its currency', repeated)
    .option('--allow-domain <pattern>', 'add to the only sites that it may open', repeated)
    .option('--block-domain <pattern>', 'add to the sites that it may never reach', repeated)
    .option('--block-ip-addresses', 'block addresses that are not names')
    .option('--context <text>', 'what every agent is told about the store')
    .option('--provider <name>', 'its provider, in place of the default')
    .option('--model <model>', 'its model, in place of the provider’s');
  return withLimitOptions(command)
    .option('--threshold <name=value>', 'a rule for ad audits and restock', threshold)
    .addOption(autonomyOption('what its tasks may change unasked'))
    .option('--max-change <fraction>', 'the most that a bid, budget or price moves unasked', number)
    .option('--rows-per-day <n>', 'rows changed unasked in a day', number)
    .option('--price-floor <CUR=amount>', 'the lowest price set unasked', amount)
    .option('--added-budget-per-day <CUR=amount>', 'budget added unasked in a day', amount);
}
