import type { Command } from 'commander';
import type { Param, Routine } from '../../contract/routines.ts';
import { api } from '../connection.ts';
import { columns, confirm, note, print, printTable } from '../io.ts';
import { readText } from '../files.ts';
import { number, PARAM, YES } from '../options.ts';
import { report, WAIT } from '../task-report.ts';

interface SaveOptions {
  task?: string;
  nextVersion?: boolean;
  file?: string;
  store?: string;
  param?: Record<string, string>;
  note?: string;
  wait?: boolean;
}

function defaultOf({ fromStore, optional, default: value }: Param): string {
  return (
    [fromStore && 'from the store', value].filter((each) => each !== undefined && each !== '').join(', or ') ||
    (optional ? 'none' : 'required')
  );
}

function describe({ name, version, description, params, versions, code, diff }: Routine, asDiff?: boolean): string {
  const taken = Object.entries(params).map(([key, param]) => [
    key,
    param.type,
    defaultOf(param),
    param.description ?? '',
  ]);
  const history = versions.map((each) => [`${each.version}`, each.status, each.source, each.savedBy, each.note]);
  return [
    `${name}, version ${version}: ${description}`,
    columns(['PARAMETER', 'TYPE', 'DEFAULT', ''], taken, 'It takes no parameters.'),
    columns(['VERSION', 'STATUS', 'SOURCE', 'FROM', ''], history, ''),
    (asDiff && diff) || code,
  ].join('\n\n');
}

async function save(name: string, options: SaveOptions): Promise<void> {
  const { task, file, store, param: params, wait } = options;
  if (task && !(file ?? store ?? params ?? options.note))
    await report(await api.distilRoutine({ id: task, name, nextVersion: options.nextVersion }), wait);
  else if (file && store && !task) {
    await report(await api.saveRoutine({ name, code: await readText(file), store, params, note: options.note }), wait);
  } else throw new Error('Give only --task ID, or give --file FILE with --store STORE to replay it in.');
  if (!process.exitCode)
    note(`It runs once its replay has passed and an admin has accepted it: shopmux routine accept ${name}`);
}

async function decide(
  verb: 'accept' | 'reject',
  name: string,
  given: number | undefined,
  yes?: boolean,
): Promise<void> {
  const version = given ?? (await api.getRoutine({ name })).proposed;
  if (!version)
    throw new Error(`No version of ${name} waits for an admin. \`shopmux routine show ${name}\` lists them.`);
  if (verb === 'accept') note(describe(await api.getRoutine({ name, version }), true));
  else if ((await api.getRoutine({ name })).scheduled) {
    note('A schedule runs this routine. It takes the newest accepted version, and fails if there is none.');
  }
  await confirm(verb === 'accept' ? 'Let this run in every store?' : `Reject version ${version} of ${name}?`, yes);
  const routine = await api[`${verb}Routine`]({ name, version });
  print(routine, routine.current ? `${name} runs version ${routine.current}.` : `${name} has no accepted version.`);
}

export function register(program: Command): void {
  const routine = program.command('routine').description('manage jobs that run with no model');
  routine
    .command('list')
    .description('list the routines')
    .action(async () => {
      printTable(await api.listRoutines({}), 'There are no routines.', ({ name, current, proposed, description }) => ({
        NAME: name,
        VERSION: `${current ?? '-'}`,
        PROPOSED: `${proposed ?? ''}`,
        DESCRIPTION: description,
      }));
    });
  routine
    .command('show')
    .argument('<name>')
    .argument('[version]', 'by default the one that runs', number)
    .description('show a routine’s parameters, versions and code')
    .option('--diff', 'show what the version changed')
    .option('--code', 'print only the code, to edit and save again')
    .action(async (name: string, version: number | undefined, options: { diff?: boolean; code?: boolean }) => {
      const shown = await api.getRoutine({ name, version });
      print(shown, options.code ? shown.code.trimEnd() : describe(shown, options.diff));
    });
  routine
    .command('save <name>')
    .description('make a routine, or its next version, from a task or a file')
    .option('--task <id>', 'have an agent write it from this task, which succeeded')
    .option('--next-version', 'with --task: the name is in use, and this is to replace that routine')
    .option('--file <file>', 'take this Python')
    .option('--store <store>', 'where to replay the file, read-only')
    .option(...PARAM)
    .option('--note <text>', 'what the file changes, for the admin')
    .option(...WAIT)
    .action(save);
  const verbs = { accept: 'show a version, and let it run', reject: 'refuse a version, or withdraw an accepted one' };
  for (const verb of ['accept', 'reject'] as const) {
    routine
      .command(verb)
      .argument('<name>')
      .argument('[version]', 'by default the proposed one', number)
      .description(verbs[verb])
      .option(...YES)
      .action((name: string, version: number | undefined, { yes }: { yes?: boolean }) =>
        decide(verb, name, version, yes),
      );
  }
}
