import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { Home } from '../../storage/home.ts';
import { api } from '../connection.ts';
import { confirm, note, print, printTable, readSecret } from '../io.ts';
import { YES } from '../options.ts';

function address(value: string): URL {
  if (!/^https?:\/\//.test(value) || !URL.canParse(value))
    throw new InvalidArgumentError('Give the console’s address, such as https://office.example:7717.');
  return new URL(value);
}

async function run({ server: url, ca }: { server: URL; ca?: string }): Promise<void> {
  const [{ checkServerAddress, runWorker }, { installSdk }, { claudeExecutable }, { lockHome }, { setUp }] =
    await Promise.all([
      import('../../workers/worker/worker.ts'),
      import('../../workers/temporal.ts'),
      import('../../agent/session.ts'),
      import('../../upkeep/home-lock.ts'),
      import('../../upkeep/setup.ts'),
    ]);
  checkServerAddress(url);
  const server = { url, token: (await readSecret('The worker’s token')).trim(), ca: ca ? readFileSync(ca) : undefined };
  const home = new Home();
  const unlock = lockHome(home);
  const problems = await setUp(home, note);
  if (problems.length) throw new Error(problems.join('\n'));
  await installSdk(note);
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  process.on('unhandledRejection', (error) => note(`A failure went unhandled: ${String(error)}`));
  const claudeFolder = dirname(claudeExecutable());
  await runWorker({ home, server, claudeFolder, progress: note, signal: stopping.signal }).finally(() => {
    unlock();
    // Temporal's native part can keep the process alive while its service is away.
    setTimeout(() => process.exit(), 100).unref();
  });
}

export function register(program: Command): void {
  const command = program.command('worker').description('run stores on other computers');
  command
    .command('add <name>')
    .description('name a worker, and show its token once')
    .action(async (name: string) => {
      const added = await api.addWorker({ name });
      print(added, added.token);
      note('On that computer, run `shopmux worker run --server URL`, and give it this token.');
    });
  command
    .command('run')
    .description('work for a server until stopped; the token comes on stdin')
    .requiredOption('--server <url>', 'the server’s console', address)
    .option('--ca <file>', 'a PEM certificate to trust, where the server’s is self-signed')
    .action(run);
  command
    .command('list')
    .description('show each worker’s health, load and stores')
    .action(async () => {
      const none = 'No workers. Add one with `shopmux worker add`.';
      printTable(await api.listWorkers({}), none, ({ name, status, host, running, slots, stores, problem }) => ({
        NAME: name,
        STATUS: status,
        HOST: host ?? '',
        TASKS: status === 'away' ? '' : `${running} of ${slots}`,
        STORES: String(stores.length),
        PROBLEM: problem ?? '',
      }));
    });
  command
    .command('remove <name>')
    .description('revoke its token; its stores come back paused, without their sign-ins')
    .option(...YES)
    .action(async (worker: string, { yes }: { yes?: boolean }) => {
      await confirm(`Remove ${worker}? Move its stores first to keep their sign-ins.`, yes);
      await api.removeWorker({ worker });
      print({ removed: worker }, `${worker} is removed. Any store that was on it is paused.`);
    });
}
