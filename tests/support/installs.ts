import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { allowedEnvironment, NETWORK_VARIABLES } from '../../app/platform/environment.ts';
import { cacheFolder } from '../../app/platform/paths.ts';
import { runProgram } from '../../app/platform/programs.ts';

const env = allowedEnvironment(...NETWORK_VARIABLES, /^(PIP|PYENV|npm_config)_/);

async function cached(name: string, install: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(cacheFolder(), 'peers', name);
  if (!existsSync(join(folder, '.done'))) {
    mkdirSync(folder, { recursive: true });
    await install(folder);
    writeFileSync(join(folder, '.done'), '');
  }
  return folder;
}

/** The `bin` folder of a real browser-use. Without its libraries it has only what its command line needs. */
export async function installBrowserUse(version: string, only?: string[]): Promise<string> {
  const folder = await cached(`browser-use-${version}${only ? '-lean' : ''}`, async (target) => {
    const pip = (...args: string[]) =>
      runProgram(join(target, 'bin', 'python'), ['-m', 'pip', 'install', '-q', ...args], env);
    await runProgram('python3', ['-m', 'venv', target], env);
    await pip(...(only ? ['--no-deps'] : []), `browser-use==${version}`);
    if (only?.length) await pip(...only);
  });
  return join(folder, 'bin');
}

export async function installFromNpm(name: string, version: string): Promise<string> {
  const install = (target: string) => runProgram('npm', ['install', '--prefix', target, `${name}@${version}`], env);
  return join(await cached(`${name.replace(/\W/g, '')}-${version}`, install), 'node_modules', '.bin');
}
