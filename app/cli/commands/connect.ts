import type { Command } from 'commander';
import { api } from '../connection.ts';
import { note, print } from '../io.ts';

export function register(program: Command): void {
  program
    .command('connect <store>')
    .description('print an address at which any CDP client can drive the store’s browser')
    .action(async (store: string) => {
      const task = await api.connect({ store });
      note(
        `The address works until it is idle, or until \`shopmux task stop ${task.id.slice(0, 8)}\`. Keep it private.`,
      );
      print(task, task.cdpUrl);
    });
}
