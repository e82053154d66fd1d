import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findChrome } from '../../app/browsers/chrome-path.ts';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { removeFolder } from '../../app/platform/files.ts';
import { Cdp } from './cdp.ts';

const FIRST_PAGE = 'data:text/html,<title>start</title>';

/** A real Chromium that shopmux did not start, with a debugging port. Like a desktop's, it exits with its last page. */
export async function startOutsideChrome(folder: string, wantedPort = 0) {
  const [profile, downloads] = [join(folder, 'profile'), join(folder, 'Downloads')];
  const preferences = join(profile, 'Default', 'Preferences');
  mkdirSync(join(profile, 'Default'), { recursive: true });
  if (!existsSync(preferences))
    writeFileSync(preferences, JSON.stringify({ download: { default_directory: downloads } }));
  const flags = `--headless --no-first-run --disable-background-networking --disable-component-update --disable-dev-shm-usage
    --password-store=basic --use-mock-keychain --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup --remote-debugging-pipe`;
  // Chrome keeps a socket there, whose path must be short, and leaves it if it is killed.
  const temporary = mkdtempSync('/tmp/shopmux-outside-');
  const child = spawn(
    findChrome('')!,
    [
      ...flags.split(/\s+/),
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      `--remote-debugging-port=${wantedPort}`,
      `--user-data-dir=${profile}`,
      FIRST_PAGE,
    ],
    // The pipe is there only so that it goes when the test does.
    {
      env: { ...allowedEnvironment(), HOME: folder, TMPDIR: temporary },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    },
  );
  let isRunning = true;
  const exited = once(child, 'exit').then(() => {
    isRunning = false;
    return removeFolder(temporary);
  });
  let said = '';
  const wsUrl = await new Promise<string>((resolve, reject) => {
    child.stderr!.on('data', (chunk) =>
      /listening on (ws:\S+)\n/
        .exec((said += chunk))
        ?.slice(1)
        .forEach(resolve),
    );
    void exited.then(() => reject(new Error(said)));
  });
  /** The person at that computer. */
  const person = await Cdp.connect(wsUrl);
  const pages = async () => (await person.targets()).filter(({ type }) => type === 'page');
  const stop = async () => {
    if (isRunning) person.send('Browser.close').catch(() => {});
    await exited;
  };
  while (!(await pages()).length) await sleep(20);
  person.socket.on('message', (data: Buffer) => {
    if (data.includes('Target.targetDestroyed'))
      pages().then(
        (left) => left.length || stop(),
        () => {},
      );
  });
  await person.send('Target.setDiscoverTargets', { discover: true });
  return {
    port: Number(new URL(wsUrl).port),
    wsUrl,
    profile,
    downloads,
    person,
    pages,
    stop,
    isRunning: () => isRunning,
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
export type OutsideChrome = Awaited<ReturnType<typeof startOutsideChrome>>;
