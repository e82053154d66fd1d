import { existsSync, realpathSync, symlinkSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { AppError, messageOf } from '../contract/errors.ts';
import { cacheFolder } from '../platform/paths.ts';
import { canUseApt, findPrograms, installWithApt, isExecutable, type Progress } from '../platform/programs.ts';

const NAMES = ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser'];
const MAC_APPS = ['Google Chrome.app/Contents/MacOS/Google Chrome', 'Chromium.app/Contents/MacOS/Chromium'];

function downloadedLink(): string {
  return join(cacheFolder(), 'chrome', 'current');
}

/** A Chrome that the setting names must be there: another one might not read the stores' profiles. */
export function findChrome(setting: string): string | undefined {
  if (setting) {
    if (isExecutable(setting)) return setting;
    throw new AppError(
      'unavailable',
      `browser.path is ${setting}, which is not a program. Mend it with: shopmux config set browser.path PATH`,
    );
  }
  return [
    ...findPrograms(...NAMES),
    '/opt/google/chrome/chrome',
    ...NAMES.map((name) => `/usr/bin/${name}`),
    ...['/', homedir()].flatMap((root) => MAC_APPS.map((app) => join(root, 'Applications', app))),
    ...(existsSync(downloadedLink()) ? [realpathSync(downloadedLink())] : []),
  ].find(isExecutable);
}

async function download(progress: Progress): Promise<void> {
  progress('Downloading Chrome.');
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import('@puppeteer/browsers');
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error('there is no download for this system');
  const { executablePath } = await install({
    browser: Browser.CHROME,
    buildId: await resolveBuildId(Browser.CHROME, platform, 'stable'),
    cacheDir: join(cacheFolder(), 'chrome'),
    downloadProgressCallback: 'default',
  });
  rmSync(downloadedLink(), { force: true });
  symlinkSync(executablePath, downloadedLink());
}

export async function ensureChrome(setting: string, progress: Progress): Promise<string> {
  const failures: string[] = [];
  const apt = (): Promise<void> => installWithApt(['chromium', 'fonts-noto-cjk'], progress);
  for (const install of [...(canUseApt() ? [apt] : []), download]) {
    if (!findChrome(setting)) await install(progress).catch((error: unknown) => failures.push(messageOf(error)));
  }
  const found = findChrome(setting);
  if (found) return found;
  const command = process.platform === 'darwin' ? 'brew install --cask google-chrome' : 'sudo apt-get install chromium';
  throw new AppError(
    'unavailable',
    `Chrome was not found and could not be installed (${failures.join('; ')}). ` +
      `Run: ${command}, or name yours with: shopmux config set browser.path PATH`,
  );
}
