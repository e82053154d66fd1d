import type { Command } from 'commander';
import { api } from '../connection.ts';
import { columns, print } from '../io.ts';

export function register(program: Command): void {
  const sites = program.command('site').description('see the sites that people have let a store’s agents contact');

  sites
    .command('list <store>')
    .description('list a store’s approved sites')
    .action(async (store: string) => {
      const list = await api.listApprovedSites({ store });
      const rows = list.map(({ site, approvedBy, approvedAt }) => [site, approvedBy, approvedAt.slice(0, 10)]);
      print(list, columns(['SITE', 'APPROVED BY', 'ON'], rows, 'No site has been approved for the store.'));
    });

  sites
    .command('remove <store> <site>')
    .description('take an approval back, so that the next agent asks again')
    .action(async (store: string, site: string) => {
      print(await api.removeApprovedSite({ store, site }), `Removed ${site}.`);
    });
}
