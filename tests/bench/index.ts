// Runs each benchmark in a process of its own, or only those named: npm run bench -- mux wrapper
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';

const all = readdirSync(import.meta.dirname).flatMap((file) => /^(?!index|support)(.+)\.ts$/.exec(file)?.[1] ?? []);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.filter((name) => !all.includes(name));
if (unknown.length) throw new Error(`There is no benchmark ${unknown.join(', ')}. There are: ${all.join(', ')}.`);

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`,
);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  const file = join(import.meta.dirname, `${name}.ts`);
  if (spawnSync(process.execPath, [...process.execArgv, file], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
