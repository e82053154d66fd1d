import psList from 'ps-list';
import type { Home } from '../../app/storage/home.ts';
import { type CliOptions, runCli } from '../support/server.ts';

/** Runs a command that must succeed, and gives its JSON. */
export async function json(home: Home, args: string[], options?: CliOptions): Promise<any> {
  const { status, stdout, stderr } = await runCli(home, ['--json', ...args], options);
  if (status !== 0) throw new Error(`shopmux ${args.join(' ')} gave ${status}: ${stdout}${stderr}`);
  return JSON.parse(stdout);
}

/** The command lines that name the folder: browsers, jails and servers. */
export async function processesIn(folder: string): Promise<string[]> {
  return (await psList()).map(({ cmd = '' }) => cmd).filter((cmd) => cmd.includes(folder));
}
