import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { AppError, messageOf, textOf } from '../contract/errors.ts';
import { allowedEnvironment, NETWORK_VARIABLES } from '../platform/environment.ts';
import { hasCode } from '../platform/files.ts';
import { assetPath, cacheFolder } from '../platform/paths.ts';
import { canUseApt, findPrograms, installWithApt, type Progress, runProgram } from '../platform/programs.ts';
import { say } from './messages.ts';

export const PYTHON_FOLDER = assetPath('engine/python');
const REQUIREMENTS = join(PYTHON_FOLDER, 'requirements.txt');
export const PINNED_ENGINE: string = /^browser-harness==(\S+)/m.exec(readFileSync(REQUIREMENTS, 'utf8'))?.[1] ?? '';

/** Earlier releases have subcommands. Within the range, the probe decides. */
const BROWSER_USE_RANGE = '>=0.13.3 <2';
const PYTHON_VARIABLES = [/^PYENV_/, /^ASDF_/, 'XDG_CONFIG_HOME'];

const Probe = z.object({
  python: z.string(),
  /** What a jail must show for this interpreter to run. */
  folders: z.array(z.string()),
  version: z.string().nullable(),
  browserUse: z.string().nullable(),
  problem: z.string().nullable(),
});
export type Runtime = Pick<z.infer<typeof Probe>, 'python' | 'folders'> & { version: string };

function ownFolder(): string {
  return join(cacheFolder(), 'engine', PINNED_ENGINE);
}

async function probe(python: string, isOurs: boolean): Promise<Runtime> {
  const scratch = mkdtempSync(join(tmpdir(), 'shopmux-probe-'));
  const env = {
    ...allowedEnvironment(...PYTHON_VARIABLES),
    BH_HOME: scratch,
    BH_TELEMETRY: '0',
    BH_AGENT_WORKSPACE: PYTHON_FOLDER,
  };
  const printed = await runProgram(python, [join(PYTHON_FOLDER, 'probe.py')], env).finally(() =>
    rmSync(scratch, { recursive: true, force: true }),
  );
  const { version, browserUse, problem, ...found } = Probe.parse(JSON.parse(printed.split('\n').at(-1) ?? ''));
  if (browserUse && !semver.satisfies(semver.coerce(browserUse) ?? '', BROWSER_USE_RANGE)) {
    throw new AppError('unavailable', say.oldBrowserUse({ browserUse, browserUseRange: BROWSER_USE_RANGE }));
  }
  if (!version) throw new AppError('unavailable', say.noHarness());
  if (isOurs && !semver.eq(version, PINNED_ENGINE))
    throw new AppError('unavailable', say.otherHarness({ version, pinnedEngine: PINNED_ENGINE }));
  if (problem) throw new AppError('unavailable', say.harnessUnfit({ version, problem }));
  return { ...found, version };
}

async function findPython(env: Record<string, string>): Promise<string> {
  const check = ['-c', 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)'];
  for (const python of findPrograms('python3', ...[15, 14, 13, 12, 11].map((minor) => `python3.${minor}`))) {
    const executable = await runProgram(python, check, env).catch(() => undefined);
    if (executable) return executable;
  }
  throw new AppError('unavailable', say.noPython());
}

/** Built beside its place and then renamed, so that a half-made runtime is never used and two installs cannot collide. */
async function install(progress: Progress): Promise<void> {
  progress(`Installing the browser engine, browser-harness ${PINNED_ENGINE}.`);
  const env = allowedEnvironment(...PYTHON_VARIABLES, ...NETWORK_VARIABLES, /^PIP_/);
  const python = await findPython(env);
  const folder = ownFolder();
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}.draft-`);
  try {
    // Debian leaves the means of making an environment out of its Python.
    const canMakeOne = await runProgram(python, ['-c', 'import ensurepip'], env).then(
      () => true,
      () => false,
    );
    if (!canMakeOne && !canUseApt()) throw new AppError('unavailable', say.noVenv());
    if (!canMakeOne) await installWithApt(['python3-venv'], progress);
    await runProgram(python, ['-m', 'venv', draft], env);
    const pip = ['-m', 'pip', 'install', '--disable-pip-version-check', '--no-input', '-r', REQUIREMENTS];
    await runProgram(
      join(draft, 'bin', 'python'),
      pip,
      env,
      (line) => line.startsWith('Successfully') && progress(line),
    );
    if (await runtimeProblem('')) rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

async function check(pythonSetting: string): Promise<Runtime> {
  const python = pythonSetting || join(ownFolder(), 'bin', 'python');
  try {
    if (!pythonSetting && !existsSync(python)) throw new AppError('unavailable', say.notInstalled());
    return await probe(python, !pythonSetting);
  } catch (error) {
    const [subject, fix] = pythonSetting
      ? [say.ownPython({ python }), say.mendOwnPython()]
      : [say.engine(), say.runSetup()];
    throw new AppError('unavailable', say.unusable({ subject, cause: textOf(error), fix }));
  }
}

/** What is wrong and how to mend it, if anything. Installs nothing. */
export function runtimeProblem(pythonSetting: string): Promise<string | undefined> {
  return check(pythonSetting).then(() => undefined, messageOf);
}

/** Our own runtime is installed or repaired. An operator's is only ever probed. */
export async function ensureRuntime(pythonSetting: string, progress: Progress): Promise<Runtime> {
  if (pythonSetting) return check(pythonSetting);
  return check('').catch(async () => {
    await install(progress).catch((error: unknown) => {
      throw new AppError('unavailable', say.notInstallable({ cause: textOf(error) }));
    });
    return check('');
  });
}
