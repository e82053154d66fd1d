import type { Command } from 'commander';
import type { Status } from '../../contract/system.ts';
import { Home } from '../../storage/home.ts';
import { runningServer } from '../../upkeep/server-record.ts';
import { api } from '../connection.ts';
import { print } from '../io.ts';

export async function stoppedStatus(program: Command): Promise<Status> {
  const { WRAPPER_FORMAT } = await import('../../engine/wrapper.ts');
  return { running: false, pid: null, url: null, version: program.version() ?? '', wrapperFormat: WRAPPER_FORMAT };
}

export function register(program: Command): void {
  program
    .command('status')
    .description('show whether the server is running')
    .action(async () => {
      if (!(await runningServer(new Home())))
        return print(await stoppedStatus(program), 'shopmux is not running. Start it with `shopmux start`.');
      const { problems, upgrade, ...status } = await api.getStatus({});
      const lines = [
        `shopmux ${status.version} is running at ${status.url} (pid ${status.pid}).`,
        ...problems.map(({ name, detail }) => `Problem with the ${name}: ${detail}`),
        ...(upgrade ? [`\`shopmux upgrade\` would install ${upgrade}.`] : []),
      ];
      print(status, lines.join('\n'));
    });
}
