import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { type Command, program } from 'commander';
import { messageOf } from '../contract/errors.ts';
import { hasCode } from '../platform/files.ts';
import { productRoot } from '../platform/paths.ts';
import { note } from './io.ts';

/** The files of `commands`, under the headings of the help. */
const GROUPS = {
  'Server:': ['server', 'status', 'config', 'upkeep', 'team', 'worker'],
  'Stores:': ['store', 'backends', 'marketplace', 'secret', 'site', 'browser', 'connect'],
  'Tasks:': ['provider', 'run', 'task', 'inbox', 'alerts'],
  'Figures:': ['history', 'costs', 'rates'],
  'Changes and repeated work:': ['changes', 'routine', 'schedule', 'batch', 'rule'],
  'Mail, chat and other agents:': ['mail', 'chat', 'mcp', 'connector'],
  'Skills and files:': ['skills', 'table'],
};

function load(file: string): Promise<{ register(program: Command): void }> {
  return import(new URL(`commands/${file}${extname(import.meta.url)}`, import.meta.url).href);
}

const { version, description } = JSON.parse(readFileSync(join(productRoot, 'package.json'), 'utf8'));

program
  .name('shopmux')
  .description(description)
  .version(version, '--version')
  .option('--json', 'print one JSON value, and nothing else, on stdout')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how the command is used.');

// Loading every command takes longer than most of them do, so the file that has the command's name is loaded alone.
// That file must therefore register all of its subcommands.
const typed = process.argv.slice(2).find((word) => word !== '--json') ?? '';
const name = typed === 'analyze' ? 'table' : typed;
const groups = Object.entries(Object.values(GROUPS).flat().includes(name) ? { '': [name] } : GROUPS);
const loaded = await Promise.all(groups.map(([, files]) => Promise.all(files.map(load))));
for (const [at, [heading]] of groups.entries()) {
  program.commandsGroup(heading);
  for (const file of loaded[at]!) file.register(program);
}
program.commandsGroup('Help:').helpCommand(true);

for (const stream of [process.stdout, process.stderr]) {
  // A reader such as `head` may go before we are done.
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
  });
}

await program.parseAsync().catch((error: unknown) => {
  note(`shopmux: ${messageOf(error)}`);
  process.exitCode = 1;
});
