// The CPU time of whole commands, against a Node that runs an empty file. Both have an empty environment.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { productRoot } from '../../app/platform/paths.ts';
import { median, printTable, startProduct } from './support.ts';

const ROUNDS = 21;
const product = await startProduct();
await product.client.addStore({ name: 'Bench' });
// Its tasks stay queued, and take no processor from the commands.
await product.client.drain({ seconds: 0 });
const empty = product.home.path('empty.mjs');
writeFileSync(empty, '');
writeFileSync(product.home.path('job.py'), 'print(1)');

function millisecondsOf(args: string[]): number {
  const output = execFileSync('python3', [join(import.meta.dirname, 'tables/measure.py'), process.execPath, ...args], {
    env: { PATH: process.env.PATH, SHOPMUX_HOME: product.home.root },
    cwd: product.home.root,
    encoding: 'utf8',
  });
  return 1000 * Number.parseFloat(output.trimEnd().split('\n').at(-1)!);
}

const commands = ['status', 'store list', 'task list', 'inbox list', 'run bench --script job.py'];
const all = [[empty], ...commands.map((command) => [join(productRoot, 'bin/shopmux'), ...command.split(' ')])];
const rounds = Array.from({ length: ROUNDS }, () => all.map(millisecondsOf));
const times = all.map((_, at) => median(rounds.map((round) => round[at]!)));
await product.close();
printTable(
  ['Command', 'CPU', 'Ratio'],
  ['bare Node', ...commands.map((command) => `\`shopmux ${command}\``)].map((name, at) => [
    name,
    `${times[at]!.toFixed(0)} ms`,
    `${(times[at]! / times[0]!).toFixed(1)}x`,
  ]),
);
