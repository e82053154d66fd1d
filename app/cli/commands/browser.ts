import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import { Home } from '../../storage/home.ts';
import { api, storeNames } from '../connection.ts';
import { confirm, print, printTable } from '../io.ts';
import { YES } from '../options.ts';

async function runShell(store: string): Promise<void> {
  const { slug } = await api.getStore({ store });
  const [{ shellEnvironment }, { BASH_ARGUMENTS }] = await Promise.all([
    import('../../engine/wrapper.ts'),
    import('../../stores/shell.ts'),
  ]);
  // The wrapper refuses to run where one of these is set.
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('BU_'));
  const env = { ...Object.fromEntries(own), ...shellEnvironment(new Home(), slug) };
  const [status] = await once(spawn('bash', BASH_ARGUMENTS, { env, stdio: 'inherit' }), 'exit');
  process.exitCode = status ?? 1;
}

export function register(program: Command): void {
  program.command('shell <store>').description('a shell with the store’s wrapper first on PATH').action(runShell);

  program
    .command('policy')
    .description('ask what a store’s domain rules allow')
    .command('check <store> <url>')
    .description('whether the store may open a page; makes no request')
    .action(async (store: string, url: string) => {
      const verdict = await api.checkPolicy({ store, url });
      print(verdict, `${verdict.allowed ? 'Allowed' : 'Blocked'}: ${verdict.reason}`);
    });

  const browser = program.command('browser').description('open, close and reset the stores’ browsers');

  browser
    .command('list')
    .description('each store’s browser, sign-ins and last page')
    .action(async () => {
      const [slugs, sessions] = await Promise.all([storeNames('slug'), api.listSessions({})]);
      printTable(sessions, 'No stores yet.', ({ storeId, state, sites, lastUrl }) => ({
        STORE: slugs.get(storeId) ?? storeId,
        STATE: state,
        'SIGNED IN': sites.flatMap(({ site, signedIn }) => (signedIn ? [site] : [])).join(', '),
        'LAST PAGE': lastUrl ?? '',
      }));
    });

  browser
    .command('open <store> [url]')
    .description('open a tab for you, to sign in or look around; by default at the last page')
    .action(async (store: string, url: string | undefined) => {
      const session = await api.openBrowser({ store, url });
      print(session, 'The browser is open. Where there is no display, use the store’s live view in the console.');
    });

  browser
    .command('close <store>')
    .description('close a browser, keeping its sign-ins')
    .action(async (store: string) => print(await api.closeBrowser({ store }), 'The browser is closed.'));

  browser
    .command('reset [store]')
    .description('wipe a store’s profile, and with it every sign-in')
    .option('--all', 'a factory reset: every store’s')
    .option(...YES)
    .action(async (store: string | undefined, { all = false, yes }: { all?: boolean; yes?: boolean }) => {
      if (all === (store !== undefined)) throw new Error('Name one store, or give --all.');
      const whose = store === undefined ? 'every store' : `"${(await api.getStore({ store })).name}"`;
      await confirm(`Wipe the sign-ins of ${whose}?`, yes);
      const wiped =
        store !== undefined ? api.resetBrowser({ store, confirm: true }) : api.resetAllBrowsers({ confirm: true });
      print(await wiped, `Wiped the sign-ins of ${whose}.`);
    });
}
