import type { Command } from 'commander';
import { repeated } from '../options.ts';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('an MCP server on stdio, for another agent to give stores tasks; it can never approve')
    .option('--store <store>', 'a store that it may use; by default, those that exist at its first call', repeated)
    .action(async ({ store }: { store?: string[] }) => (await import('../mcp/server.ts')).serveMcp(store));
}
