import { basename } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../../contract/errors.ts';
import type { JobOptions } from '../batches.ts';
import { api } from '../connection.ts';
import { readText, upload } from '../files.ts';
import { autonomyOption, limitsOf, MARKETPLACE, PARAM, repeated, withLimitOptions } from '../options.ts';
import { report, WAIT } from '../task-report.ts';

interface Options extends Omit<JobOptions, 'store' | 'tag' | 'all' | 'goal'> {
  coordinate?: string[];
  store: boolean;
  plan?: boolean;
  attach?: string[];
  schema?: string;
  wait?: boolean;
}

async function readSchema(path: string): Promise<Record<string, unknown>> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${path} is not JSON: ${messageOf(error)}`);
  }
}

async function run(first: string, second: string | undefined, options: Options): Promise<void> {
  const coordinates = options.coordinate !== undefined || !options.store;
  if (coordinates && second) throw new Error('A task with no store takes only a goal. Put it in quotes.');
  const [store, given] = coordinates ? [undefined, first] : [first, second];
  const goal = given ?? options.routine ?? (options.script && basename(options.script));
  if (goal === undefined) {
    throw new Error(
      'Give a store and a goal, or a store and --script or --routine. For a goal alone, add --coordinate or --no-store.',
    );
  }
  const { plan, autonomy, marketplace, provider, model } = options;
  const script = options.script && (await readText(options.script));
  const resultSchema = options.schema ? await readSchema(options.schema) : undefined;
  const task = await api.launchTask({
    store,
    goal,
    script,
    routine: options.routine,
    params: options.param,
    plan,
    autonomy,
    marketplace,
    provider,
    model,
    resultSchema,
    stores: options.coordinate,
    uploads: await upload(options.attach),
    limits: limitsOf(options),
  });
  await report(task, options.wait);
}

export function register(program: Command): void {
  const command = program
    .command('run <store> [goal]')
    .description('give a store a job')
    .option('--script <file>', 'run Python through the wrapper, with no model')
    .option('--routine <name>', 'run a routine, with no model unless it needs repair')
    .option(...PARAM)
    .option('--coordinate <store>', 'leave out <store>, and let the task hand work to this one (repeatable)', repeated)
    .option('--no-store', 'leave out <store>: the task gets a signed-out browser for public sites')
    .option('--plan', 'have the plan approved first')
    .addOption(autonomyOption('lower the store’s level for this task'))
    .option(...MARKETPLACE)
    .option('--attach <file>', 'attach a file (repeatable)', repeated)
    .option('--provider <name>', 'in place of the store’s or the default')
    .option('--model <model>', 'in place of the provider’s');
  withLimitOptions(command)
    .option('--schema <file>', 'a JSON Schema for the result’s data')
    .option(...WAIT)
    .action(run);
}
