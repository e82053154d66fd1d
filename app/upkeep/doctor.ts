import { existsSync, readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import semver from 'semver';
import { chromeInstallCommand, findChrome } from '../browsers/chrome-path.ts';
import type { Client } from '../contract/client.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { Check } from '../contract/system.ts';
import { shown, type Text } from '../contract/text.ts';
import { PINNED_ENGINE, runtimeProblem } from '../engine/runtime.ts';
import { WRAPPER_FORMAT } from '../engine/wrapper.ts';
import { allowedEnvironment } from '../platform/environment.ts';
import { jailProblem } from '../platform/jail.ts';
import { assetPath, productRoot } from '../platform/paths.ts';
import { runProgram } from '../platform/programs.ts';
import { OLDEST_GIT } from '../skills/git.ts';
import type { Home } from '../storage/home.ts';
import { SettingsFile } from '../storage/settings.ts';
import { readTls } from '../storage/tls.ts';
import { Vault } from '../storage/vault.ts';
import { DATABASE_FILE, readDatabase } from './data.ts';
import { say } from './doctor-messages.ts';
import { lockHolder, runningWorker } from './home-lock.ts';
import { logPath } from './log-file.ts';
import { withTrial } from './trial.ts';

const MIN_FREE_BYTES = 1024 ** 3;
const ANSWER_MS = 10_000;
const TRIAL_NEEDS = ['settings', 'browser', 'engine', 'jail'];
const RESTORE = say.restore();
const WINDOWS_FIX = say.windowsFix();
/** Every BLOB of ours is sealed by the vault. */
const SEALED_QUERIES = `SELECT format('SELECT %s FROM %s', field.name, list.name)
  FROM pragma_table_list AS list, pragma_table_info(list.name) AS field WHERE list.type = 'table' AND field.type = 'BLOB'`;

/** `look` says how things are, or throws what is wrong. With no `fix`, the error's own text gives one. */
async function check(name: string, fix: Text | null, look: () => Text | Promise<Text>): Promise<Check> {
  try {
    return { name, ok: true, detail: await look(), fix: null };
  } catch (error) {
    return { name, ok: false, detail: textOf(error), fix };
  }
}

function refuse(problem: Text | undefined | false): void {
  if (problem) throw new AppError('unavailable', typeof problem === 'string' ? say.quoted({ problem }) : problem);
}

function machineChecks(home: Home): Promise<Check>[] {
  const settings = new SettingsFile(home);
  const versionOf = (program: string): Promise<string> => runProgram(program, ['--version'], allowedEnvironment());
  return [
    check('node', say.rebuild({ productRoot }), async () => {
      new (await import('better-sqlite3')).default(':memory:').close();
      await import('node-pty');
      return process.version;
    }),
    check('git', say.installGit({ oldestGit: OLDEST_GIT }), async () => {
      const version = await versionOf('git');
      refuse(semver.lt(semver.coerce(version) ?? OLDEST_GIT, OLDEST_GIT) && say.oldGit({ version }));
      return version;
    }),
    check('settings', null, () => say.validValues({ count: Object.keys(settings.all()).length })),
    check('https', null, () => {
      const { files, problem } = readTls(settings);
      refuse(problem);
      return files ? say.tlsUsable() : say.off();
    }),
    check('browser', null, async () => {
      const chrome = findChrome(settings.get('browser.path'));
      if (!chrome) throw new AppError('unavailable', say.noChrome());
      const version = await versionOf(chrome).catch((error: unknown) => {
        throw new AppError(
          'unavailable',
          say.chromeFails({ chrome, cause: textOf(error), chromeInstallCommand: chromeInstallCommand() }),
        );
      });
      return say.chromeAt({ version: version.trim(), chrome });
    }),
    check('engine', null, async () => {
      refuse(await runtimeProblem(settings.get('engine.python')));
      return settings.get('engine.python') || `browser-harness ${PINNED_ENGINE}`;
    }),
    check('jail', null, async () => {
      const problem = await jailProblem();
      refuse(!settings.get('jail.optional') && problem && say.noJail({ problem: shown(problem) }));
      return problem ? say.jailOptional() : say.jailStarts();
    }),
  ];
}

/** The parts can each be in place and still not work together. */
function trialChecks(home: Home, onWindows: boolean): Promise<Check[]> {
  const settings = new SettingsFile(home);
  const install = say.installChrome({ chromeInstallCommand: chromeInstallCommand() });
  const chromeFix = settings.get('browser.path') ? say.unsetChrome() : install;
  return withTrial(settings, async (trial) => {
    const page = await check('page', chromeFix, () => trial.openPage().then(() => say.pageOpened()));
    if (!page.ok) return [page];
    const agentFix = say.installClaude({ productRoot });
    return [
      page,
      await check('agent', agentFix, () => trial.runAgentStep().then(() => say.stepRan())),
      ...(onWindows
        ? [await check('windows', WINDOWS_FIX, () => trial.openPage(true).then(() => say.windowsPageOpened()))]
        : []),
    ];
  });
}

function columnIn<T>(home: Home, query: string): T[] {
  return readDatabase(home.root, (data) => data.prepare<[], T>(query).pluck().all());
}

function usesWindows(home: Home): boolean {
  return columnIn(home, "SELECT shown ->> 'kind' FROM store_backends").includes('windows-chrome');
}

function homeChecks(home: Home): Promise<Check>[] {
  return [
    check('home', say.closeHome({ root: home.root }), () => {
      refuse((statSync(home.root).mode & 0o077) !== 0 && say.homeOpen({ root: home.root }));
      return home.root;
    }),
    check('disk', say.makeRoom({ root: home.root }), () => {
      const { bavail, bsize } = statfsSync(home.root);
      refuse(bavail * bsize < MIN_FREE_BYTES && say.diskNearlyFull());
      return say.diskFree({ gigabytes: Math.floor((bavail * bsize) / MIN_FREE_BYTES) });
    }),
    check('database', RESTORE, () => {
      const [verdict] = columnIn<string>(home, 'PRAGMA quick_check');
      const [format = 0] = columnIn<number>(home, 'PRAGMA user_version');
      refuse(verdict !== 'ok' && say.databaseDamaged({ verdict: verdict ?? '' }));
      refuse(format > readdirSync(assetPath('storage/migrations')).length && say.databaseNewer());
      return say.databaseSound({ format });
    }),
  ];
}

/** These checks read the database, so they say nothing true of a damaged one. */
function recordChecks(home: Home): Promise<Check>[] {
  const column = <T>(query: string): T[] => columnIn<T>(home, query);
  return [
    check('vault', RESTORE, () => {
      const sealed = column<string>(SEALED_QUERIES).flatMap((query) => column<Buffer>(query));
      refuse(!existsSync(home.path('vault.key')) && say.noVaultKey());
      const vault = new Vault(home);
      return say.vaultOpens({ count: sealed.map((value) => vault.open(value)).length });
    }),
    check('wrappers', say.mendWrappers(), () => {
      const paths = column<string>('SELECT slug FROM stores').map((slug) => home.wrapper(slug));
      const wrong = paths.filter(
        (path) => !existsSync(path) || !readFileSync(path, 'utf8').includes(`wrapper-format: ${WRAPPER_FORMAT}\n`),
      );
      refuse(wrong.length > 0 && say.wrongWrappers({ wrong }));
      return say.wrappersInPlace({ count: paths.length });
    }),
    check('providers', null, () => column('SELECT name FROM providers').join(', ') || say.noProviders()),
  ];
}

function serverChecks(home: Home, client: Client | undefined): Promise<Check>[] {
  const inTime = <T>(answer: Promise<T>): Promise<T> =>
    Promise.race([
      answer,
      sleep(ANSWER_MS, null, { ref: false }).then(() => Promise.reject(new AppError('unavailable', say.noAnswer()))),
    ]);
  const server = check('server', say.restart({ log: logPath(home) }), async () => {
    if (client) return say.runningAt({ url: (await inTime(client.getStatus({}))).url ?? '' });
    if (await runningWorker(home)) return say.workerRunning();
    const pid = lockHolder(home);
    refuse(pid !== undefined && say.notReady({ pid }));
    return say.notRunning();
  });
  if (!client) return [server];
  const skills = check('skills', say.syncAgain(), async () => {
    const { problems, lastCheck, active, enabled } = await inTime(client.getSyncStatus({}));
    refuse(problems.join('\n') || (enabled && lastCheck?.outcome === 'failed' && lastCheck.message));
    return say.skillsInUse({ origin: say[active.origin](), commit: active.commit?.slice(0, 8) ?? say.unknownCommit() });
  });
  return [server, skills];
}

/** Installs and mends nothing. */
export async function examine(home: Home, client: Client | undefined): Promise<Check[]> {
  const hasData = existsSync(home.path(DATABASE_FILE));
  const basics = await Promise.all([...machineChecks(home), ...(hasData ? homeChecks(home) : [])]);
  const isSound = basics.some(({ name, ok }) => name === 'database' && ok);
  const canTry = basics.every(({ name, ok }) => ok || !TRIAL_NEEDS.includes(name));
  const tried = canTry
    ? await trialChecks(home, isSound && usesWindows(home)).catch(async (error: unknown) => [
        await check('page', null, () => Promise.reject(error)),
      ])
    : [];
  return [
    ...basics,
    ...tried,
    ...(await Promise.all([...(isSound ? recordChecks(home) : []), ...serverChecks(home, client)])),
  ];
}
