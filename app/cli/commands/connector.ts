import type { Command } from 'commander';
import type { Connector, ConnectorEdit } from '../../contract/connectors.ts';
import { oneLine } from '../../platform/text.ts';
import { api, requireServer, storeNames } from '../connection.ts';
import { print, printTable, readSecret } from '../io.ts';
import { repeated } from '../options.ts';

interface Options {
  url?: string;
  header?: string;
  description?: string;
  store?: string[];
  read?: string[] | false;
}

function withFields(command: Command): Command {
  return command
    .option('--header <name>', 'such as Authorization; its value comes on stdin')
    .option('--description <text>', 'tells agents what it is for')
    .option('--store <store>', 'whose agents get it (repeatable)', repeated)
    .option('--read <tool>', 'a tool that agents may call without asking (repeatable)', repeated);
}

async function fieldsOf({ url, header, description, store, read }: Options): Promise<ConnectorEdit> {
  if (header && url === '-') throw new Error('Only one of the address and a header can come on stdin.');
  const headers = header ? { [header]: await readSecret(`The value of ${header}`) } : {};
  const access = url || header ? { url: url === '-' ? await readSecret('The address') : url, headers } : undefined;
  return { access, description, stores: store, reads: read === false ? [] : read };
}

async function show(value: Connector | Connector[]): Promise<void> {
  const slugs = await storeNames('slug');
  printTable(value, 'No connectors. Add one with `shopmux connector add`.', ({ name, origin, stores, reads }) => ({
    NAME: name,
    SERVER: origin,
    STORES: stores.map((id) => slugs.get(id)).join(', '),
    READS: reads.join(', '),
  }));
}

export function register(program: Command): void {
  const command = program.command('connector').description('give agents further MCP servers');
  withFields(command.command('add <name>'))
    .description('check an MCP server, and save it')
    .requiredOption('--url <url>', 'its Streamable HTTP address; - reads one that holds a key from stdin')
    .action(async (name: string, options: Options) => {
      await requireServer();
      const { access, ...fields } = await fieldsOf(options);
      if (!access?.url) throw new Error('The address is empty.');
      await show(await api.addConnector({ name, access: { ...access, url: access.url }, ...fields }));
    });
  withFields(command.command('edit <name>'))
    .description('change a connector; --store and --read replace its lists')
    .option('--url <url>', 'a new address; give the header again with it')
    .option('--no-read', 'have every call ask')
    .action(async (connector: string, options: Options) => {
      await requireServer();
      await show(await api.editConnector({ connector, ...(await fieldsOf(options)) }));
    });
  command
    .command('list')
    .description('list the connectors')
    .action(async () => show(await api.listConnectors({})));
  command
    .command('tools <name>')
    .description('ask the server for its tools')
    .action(async (connector: string) => {
      printTable(await api.listConnectorTools({ connector }), 'It has no tools.', (tool) => ({
        TOOL: tool.name,
        ASKS: tool.isRead ? 'no' : 'yes',
        'SAYS IT READS': tool.claimsToRead ? 'yes' : '',
        DESCRIPTION: oneLine(tool.description, 80),
      }));
    });
  command
    .command('remove <name>')
    .description('take it from all agents')
    .action(async (connector: string) => print(await api.removeConnector({ connector }), 'Removed.'));
}
