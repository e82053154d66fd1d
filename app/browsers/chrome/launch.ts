import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex, Readable, Writable } from 'node:stream';
import { afterAwake } from '../../platform/clock.ts';
import { allowedEnvironment } from '../../platform/environment.ts';
import { removeFolder, writeAtomically } from '../../platform/files.ts';
import { log } from '../../platform/log.ts';
import type { Child, Launch } from '../backend.ts';
import { holdPipe } from './pipe-holder.ts';

export interface ChromeLaunch extends Launch {
  /** A loopback proxy that takes all of its traffic. */
  proxyPort?: number;
  /** With no window and no network, to work on the profile alone. `keyring` reads what the desktop's Chrome wrote. */
  offline?: 'own' | 'keyring';
}

const CLOSE_GRACE_MS = 10_000;
export const DESKTOP_VARIABLES = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'DBUS_SESSION_BUS_ADDRESS',
  /^XDG_/,
  /_IM_MODULE$/,
];

export const DISABLED_FEATURES = [
  // A page kept for Back would keep a typed password.
  'BackForwardCache',
  // These fetch or connect ahead of a navigation, unseen by the request guard.
  'Prerender2',
  'PreconnectToSearch',
  // One task's hung page must not share a process with another's.
  'ProcessPerSiteUpToMainFrameThreshold',
  // Each task tab is a window, and each window would start renderers for these.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // A renderer that waits for the next site, in each store's browser.
  'SpareRendererForSitePerProcess',
  // A new frame and compositor for each page of the same site.
  'RenderDocument',
  'Translate',
  'MediaRouter',
  'OptimizationHints',
  'AutofillServerCommunication',
  'NetworkTimeServiceQuerying',
];

const NOTHING_PAST_THE_PROXY = [
  // Chrome would reach loopback and link-local addresses directly.
  '--proxy-bypass-list=<-loopback>',
  // A page could learn the computer's own address through WebRTC.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

const HEADLESS = [
  '--headless',
  '--screen-info={1920x1080}',
  // Chrome would still animate its toolbar, which nobody sees. A page's own animations are left alone.
  '--animation-duration-scale=0',
  '--wm-window-animations-disabled',
];

const FIRST_PREFERENCES = {
  // Otherwise session cookies go when the last window closes, as it does after each task.
  session: { restore_on_startup: 1 },
  // Chrome would fill in a saved password, for an agent to read.
  credentials_enable_service: false,
  net: { network_prediction_options: 2 },
};

export function argumentsFor(launch: ChromeLaunch, features: string[] = []): string[] {
  const { profile, closedPorts, proxyPort, offline } = launch;
  const unreachable = offline ? ['*'] : closedPorts.map((port) => `*:${port}`);
  return [
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,
    '--no-startup-window',
    '--window-size=1366,900',
    // Keeps session cookies. It finds no tabs to reopen: see `forbidSavingTabs`.
    '--restore-last-session',
    '--hide-crash-restore-bubble',
    // With the desktop's keyring, cookies would be unreadable under a service or after a restore.
    ...(offline === 'keyring' ? [] : ['--password-store=basic', '--use-mock-keychain']),
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    // The flags above still leave Chrome asking Google for components and accounts. Port 1 is one that it never opens.
    '--component-updater=url-source=http://localhost:1',
    '--gaia-url=http://localhost:1',
    '--disable-breakpad',
    '--disable-dev-shm-usage',
    // Otherwise a click that comes before a page is first drawn is dropped, and still reported as sent.
    '--allow-pre-commit-input',
    '--disable-popup-blocking',
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
    `--disable-features=${DISABLED_FEATURES.join(',')}`,
    `--enable-features=${['CDPScreenshotNewSurface', ...features].join(',')}`,
    `--host-resolver-rules=${unreachable.map((at) => `MAP ${at} ~NOTFOUND`).join(',')}`,
    ...(proxyPort ? [`--proxy-server=http://127.0.0.1:${proxyPort}`, ...NOTHING_PAST_THE_PROXY] : []),
  ];
}

/**
 * Whenever Chrome goes from no window to one, after a start or in the middle of a run, it reopens the tabs of the last
 * window, which no task would own and no gate would guard: those of a window that a person closed, and those whose
 * closing a full disk kept it from noting. With a file in each folder's place, it can save none.
 */
function forbidSavingTabs(profile: string): void {
  for (const name of ['Sessions', 'Sessions_Encrypted']) {
    const path = join(profile, 'Default', name);
    rmSync(path, { recursive: true, force: true });
    writeAtomically(path, '');
  }
}

/** Splits the pipe's bytes at each NUL, copying a message only if it spans reads. */
function splitMessages(listener: (messages: Buffer[]) => void): (chunk: Buffer) => void {
  let unfinished: Buffer[] = [];
  return (chunk) => {
    const messages: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      const piece = chunk.subarray(start, end);
      messages.push(unfinished.length ? Buffer.concat([...unfinished, piece]) : piece);
      unfinished = [];
      start = end + 1;
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
    if (messages.length) listener(messages);
  };
}

export function prepareProfile(profile: string): void {
  forbidSavingTabs(profile);
  // Chrome takes a profile without this file for a new one, and drops its session cookies, as after an early crash.
  const preferences = join(profile, 'Default', 'Preferences');
  if (!existsSync(preferences)) writeAtomically(preferences, JSON.stringify(FIRST_PREFERENCES));
}

export function emptyFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Starts Chrome over a pipe: it opens no port, and it ends when the server does. */
export function launchChrome(launch: ChromeLaunch): Child {
  const executable = launch.findExecutable();
  const hasDisplay = process.platform === 'darwin' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  const headed = hasDisplay && !launch.offline;
  prepareProfile(launch.profile);
  emptyFolder(launch.scratch);
  const words = [
    // On Linux the network's own process has no sandbox by default, so it only costs time and memory.
    ...argumentsFor(launch, process.platform === 'linux' ? ['NetworkServiceInProcess2'] : []),
    ...(headed ? [] : HEADLESS),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  // Chrome keeps a socket there, and leaves it if it is killed.
  const temporary = launch.temporaryFolder();
  const child = spawn(executable, words, {
    // With no locale, as under a service, Chrome garbles a download folder whose path is not ASCII.
    env: {
      LANG: 'C.UTF-8',
      ...allowedEnvironment(...DESKTOP_VARIABLES),
      TMPDIR: temporary,
      MAC_CHROMIUM_TMPDIR: temporary,
    },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    // Ctrl-C is for the server, which then closes the browser in order.
    detached: true,
  });
  const [input, output] = child.stdio.slice(3) as [Duplex, Duplex];
  return { ...overPipe(child, input, output, temporary), headed, scratch: launch.scratch };
}

/** The connection to a Chrome that has just been started, in a process group of its own. `temporary` goes when it ends. */
export function overPipe(
  child: ChildProcess,
  input: Writable,
  output: Readable,
  temporary: string,
): Omit<Child, 'headed' | 'scratch'> {
  // A broken pipe is reported by the exit that follows it.
  for (const pipe of [input, output]) pipe.on('error', () => {});
  const sendIfServerDies = child.pid ? holdPipe(child, input, output) : undefined;
  let lastWords = '';
  child.stderr?.on('data', (chunk: Buffer) => {
    lastWords = (lastWords + chunk.toString()).slice(-600);
  });
  const closed = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('exit', (status, signal) => {
      input.destroy();
      resolve(
        signal ? `it was ended by ${signal}` : status ? `it exited with ${status}: ${lastWords}` : 'it was closed',
      );
    });
  });
  const tidied = closed.then(() => removeFolder(temporary)).catch((error: unknown) => log.warn(error));

  let outbox = '';
  const flush = (): void => {
    input.write(outbox);
    outbox = '';
  };
  const send = (message: string): void => {
    if (!outbox) queueMicrotask(flush);
    outbox += `${message}\0`;
  };
  return {
    pid: child.pid,
    closed,
    send,
    sendIfServerDies,
    // Node pauses a stream that it hands to a child.
    onMessages: (listener) => output.on('data', splitMessages(listener)).resume(),
    async close() {
      send('{"id":0,"method":"Browser.close"}');
      const cancel = afterAwake(CLOSE_GRACE_MS, () => child.kill('SIGKILL'));
      await tidied;
      cancel();
    },
  };
}
