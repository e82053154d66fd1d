import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { BackendChoice, ProfileImport } from '../../contract/backends.ts';
import { api, requireServer, storeNames } from '../connection.ts';
import { columns, print, printTable, readSecret } from '../io.ts';
import { repeated } from '../options.ts';

export interface BackendFlags {
  backend?: string;
  cdpUrl?: string;
  cdpHeader?: string[];
  proxy?: string;
  copyProfile?: string;
  account?: string;
  profile?: string;
}

interface ImportFlags {
  profile?: string[];
  tag?: string[];
}

export function withBackendOptions(command: Command): Command {
  return command
    .option('--backend <kind>', 'its browser: chrome, windows-chrome (under WSL), cdp, ziniao or adspower')
    .option('--cdp-url <url>', 'cdp: the http or ws address; - reads one that holds a token from stdin')
    .option('--cdp-header <name>', 'cdp: a header to send; its value is a line of stdin', repeated)
    .option('--proxy <url>', 'scheme://[user@]host:port; with a user, the password comes on stdin')
    .option('--copy-profile <folder>', 'chrome: start from a copy of this Chrome profile')
    .option('--account <name>', 'ziniao, adspower: the connected account, if there are several')
    .option('--profile <name>', 'ziniao, adspower: the profile’s name or id');
}

/** At a terminal each is asked for; otherwise they are the lines of stdin, in order. */
async function readSecrets(names: string[]): Promise<string[]> {
  if (process.stdin.isTTY || names.length < 2) {
    const values: string[] = [];
    for (const name of names) values.push(await readSecret(name));
    return values;
  }
  const lines = (await readSecret(names.join(', '))).split(/\r?\n/);
  if (lines.length !== names.length) throw new Error(`Give one line on stdin for each of: ${names.join(', ')}.`);
  return lines;
}

/** Undefined if no flag speaks of the browser. */
export async function backendOf(flags: BackendFlags): Promise<BackendChoice | undefined> {
  const { backend, cdpUrl, cdpHeader = [], proxy, copyProfile, account, profile } = flags;
  if ([backend, cdpUrl, cdpHeader[0], proxy, copyProfile, account, profile].every((flag) => flag === undefined))
    return undefined;
  if ([proxy, cdpUrl].some((url) => URL.parse(url ?? '')?.password) || cdpHeader.some((name) => /[:=\s]/.test(name))) {
    throw new Error(
      'Other programs can read a command line. Leave the password or the header’s value out, and give it on stdin.',
    );
  }
  const urlIsSecret = cdpUrl === '-';
  const secrets = await readSecrets([
    ...(urlIsSecret ? ['CDP URL'] : []),
    ...cdpHeader.map((name) => `Header ${name}`),
    ...(URL.parse(proxy ?? '')?.username ? ['Proxy password'] : []),
  ]);
  return {
    kind: backend ?? (cdpUrl === undefined ? 'chrome' : 'cdp'),
    cdpUrl: urlIsSecret ? secrets.shift() : cdpUrl,
    headers: cdpHeader.length ? Object.fromEntries(cdpHeader.map((name) => [name, secrets.shift() ?? ''])) : undefined,
    proxy,
    proxyPassword: secrets.shift(),
    copyFrom: copyProfile && resolve(copyProfile),
    account,
    profile,
  };
}

function withImportOptions(command: Command): Command {
  return command
    .option('--profile <name>', 'import only this profile, by name or id', repeated)
    .option('--tag <tag>', 'tag the new stores', repeated);
}

function printImport(result: ProfileImport): void {
  const { account, added, skipped } = result;
  const lines = [
    `${account.name} is connected. Stores added: ${added.length}.`,
    ...added.map(({ name, slug }) => `  ${name} (${slug})`),
    ...skipped.map(({ name, reason }) => `Skipped "${name}": ${reason}`),
  ];
  print(result, lines.join('\n'));
}

export function register(program: Command): void {
  const accounts = program
    .command('account')
    .description('connect Ziniao or AdsPower, and import its profiles as stores');

  withImportOptions(accounts.command('connect <kind>'))
    .description('check a ziniao or adspower account, save it, and import its profiles; the password comes on stdin')
    .option('--company <name>', 'ziniao: the company')
    .option('--username <name>', 'ziniao: a user with WebDriver permission')
    .option('--api-key', 'adspower: read its API key from stdin')
    .option('--address <host:port>', 'where the client listens, if not in the usual place')
    .option('--program <path>', 'ziniao: the client’s program, if not in the usual place')
    .option('--no-import', 'import nothing yet')
    .action(
      async (kind: string, { company, username, apiKey, address, program: path, profile, tag, import: imports }) => {
        await requireServer();
        const result = await api.connectBrowserAccount({
          kind,
          company,
          username,
          address,
          program: path && resolve(path),
          password: username && (await readSecret('Password')),
          apiKey: apiKey && (await readSecret('API key')),
          profiles: imports ? profile : [],
          tags: tag,
        });
        printImport(result);
      },
    );

  accounts
    .command('list')
    .description('list the connected accounts')
    .action(async () => {
      printTable(await api.listBrowserAccounts({}), 'No accounts. See `shopmux account connect --help`.', (each) => ({
        NAME: each.name,
        KIND: each.kind,
        ADDRESS: each.address,
        STORES: String(each.storeIds.length),
      }));
    });

  accounts
    .command('profiles <account>')
    .description('list an account’s profiles, and their stores')
    .action(async (account: string) => {
      const [profiles, slugs] = await Promise.all([api.listBrowserProfiles({ account }), storeNames('slug')]);
      const rows = profiles.map(({ id, name, detail, storeId }) => [name, id, detail, slugs.get(storeId) ?? '']);
      print(profiles, columns(['NAME', 'ID', 'DETAIL', 'STORE'], rows, 'The account has no profiles.'));
    });

  withImportOptions(accounts.command('import <account>'))
    .description('import the profiles that are not stores yet')
    .action(async (account: string, { profile, tag }: ImportFlags) =>
      printImport(await api.importBrowserProfiles({ account, profiles: profile, tags: tag })),
    );

  accounts
    .command('remove <account>')
    .description('forget an account that no store uses')
    .action(async (account: string) => print(await api.removeBrowserAccount({ account }), 'Removed.'));
}
