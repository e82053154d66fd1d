import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../contract/errors.ts';
import { type Progress, runProgram } from '../platform/programs.ts';
import { readBuild } from '../skills/build-record.ts';
import { Home } from '../storage/home.ts';
import { startInBackground, stopServer } from './background.ts';
import { backUp, datedPath, rollBackData } from './backup.ts';
import { DATABASE_FILE } from './data.ts';
import { lockHolder, lockHome, runningWorker } from './home-lock.ts';
import { Installation } from './installation.ts';
import { type ServerLaunch, launchOf, relaunch } from './service.ts';

// The files of this process are replaced while it runs, so nothing that it needs may be imported lazily.

export interface UpgradeSteps {
  progress: Progress;
  /** Gives the running tasks their time to finish. */
  drain: () => Promise<unknown>;
}

export interface Upgraded {
  upgraded: boolean;
  version: string;
  commit: string | null;
  backup: string | null;
}

const BACKUP_PURPOSE = 'before-upgrade';
const BACKUPS_KEPT = 3;

async function backUpFirst(home: Home): Promise<string> {
  const file = `${datedPath(home, BACKUP_PURPOSE)}.tgz`;
  mkdirSync(home.path('backups'), { recursive: true, mode: 0o700 });
  await backUp(home, file);
  const all = readdirSync(home.path('backups')).filter((name) => name.startsWith(BACKUP_PURPOSE));
  for (const name of all.sort().slice(0, -BACKUPS_KEPT)) rmSync(home.path('backups', name));
  return file;
}

/** A server runs no task until it is up, so going back loses nothing that was done. Gives the backup's path. */
async function switchVersion(
  home: Home,
  installation: Installation,
  launch: ServerLaunch | undefined,
  progress: Progress,
): Promise<string | null> {
  // A service cannot say why its server did not come up, so the new version is first tried outside it.
  const isTrial = !launch || launch.byService;
  let backup: string | null = null;
  await stopServer(home);
  try {
    progress('Backing up.');
    if (existsSync(home.path(DATABASE_FILE))) backup = await backUpFirst(home);
    progress('Starting the new version.');
    await installation.switchOver();
    // A server would make a database in a home that has none, such as a worker's.
    if (backup)
      await startInBackground(home, launch?.address ?? { host: '127.0.0.1', port: 0 }, isTrial ? ['--trial'] : []);
  } catch (error) {
    await installation.switchBack();
    await stopServer(home);
    if (backup) await rollBackData(home, backup);
    installation.tidy();
    if (launch) await relaunch(home, launch, progress);
    throw new Error(`The upgrade failed, so the old version and its data are back. ${messageOf(error)}`);
  }
  installation.tidy();
  if (isTrial) await stopServer(home);
  if (launch?.byService) await relaunch(home, launch, progress);
  return backup;
}

async function prepare(home: Home, installation: Installation, progress: Progress): Promise<boolean> {
  progress(`Looking at ${readBuild().origin ?? 'where this copy came from'}.`);
  const { commit, is } = await installation.fetch();
  if (is === 'same') return false;
  if (is === 'other') {
    throw new Error(`Its newest commit, ${commit.slice(0, 8)}, does not follow this copy’s. Nothing was changed.`);
  }
  progress(`Building ${commit.slice(0, 8)}.`);
  try {
    await installation.build(progress);
    const setup = [join(installation.next, 'bin', 'shopmux'), 'setup'];
    await runProgram(process.execPath, setup, { ...process.env, SHOPMUX_HOME: home.root });
    return true;
  } catch (error) {
    throw new Error(`The new version could not be made ready, and nothing was changed. ${messageOf(error)}`);
  }
}

async function upgradeAlone(home: Home, { progress, drain }: UpgradeSteps): Promise<Upgraded> {
  const installation = new Installation();
  const isReady = await prepare(home, installation, progress).catch((error: unknown) => {
    installation.tidy();
    throw error;
  });
  let backup: string | null = null;
  if (isReady) {
    const launch = await launchOf(home);
    if (launch) await drain();
    for (const signal of ['SIGINT', 'SIGHUP', 'SIGTERM'])
      process.on(signal, () => progress('Finishing the switch first.'));
    backup = await switchVersion(home, installation, launch, progress);
  } else installation.tidy();
  const { version, commit } = readBuild();
  return { upgraded: isReady, version, commit, backup };
}

export async function upgrade(home: Home, steps: UpgradeSteps): Promise<Upgraded> {
  const worker = await runningWorker(home);
  if (worker) {
    // Its token is not kept, so it could not be started again.
    throw new Error(`A worker is running here (pid ${worker}). Stop it, upgrade, and then start it again.`);
  }
  const turn = new Home(home.create().run('upgrade'));
  const other = lockHolder(turn);
  if (other) throw new Error(`Another upgrade is under way (pid ${other}).`);
  const unlock = lockHome(turn);
  return upgradeAlone(home, steps).finally(unlock);
}
