import { setTimeout as sleep } from 'node:timers/promises';
import { Status } from '../contract/system.ts';
import type { Home } from '../storage/home.ts';
import { SettingsFile } from '../storage/settings.ts';
import { readTls } from '../storage/tls.ts';
import { startInBackground } from '../upkeep/background.ts';
import { lockHome } from '../upkeep/home-lock.ts';
import { type Address, runningServer } from '../upkeep/server-record.ts';
import { setUp } from '../upkeep/setup.ts';
import { api } from './connection.ts';
import { note, print, say } from './io.ts';

export interface StartFlags extends Address {
  foreground?: boolean;
  practice?: boolean;
}

async function greet(verb: string): Promise<void> {
  const status = Status.parse(await api.getStatus({}));
  print(status, `shopmux ${status.version} ${verb} at ${status.url}`);
  const admin = await api.whoAmI({});
  const { link } = await api.createLink({ user: admin.id });
  say(`Sign in as ${admin.name} with this one-time link: ${link}`);
}

async function showFirstJobs(ids: string[]): Promise<void> {
  if (ids.length) say('\nExporting each practice store’s sales report, through its wrapper.');
  for (const id of ids) {
    let task = await api.getTask({ id });
    while (!task.endedAt) task = await sleep(250).then(() => api.getTask({ id }));
    const outcome = task.status === 'done' ? task.result?.trim() : `${task.status}: ${task.detail ?? task.reason}`;
    say([`\n${task.storeName}`, outcome, ...task.files.map((file) => `Report: ${file}`)].join('\n'));
  }
}

/** `mayBeRunning` is for `npm start`, whose user only wants to get in. */
export async function start(home: Home, flags: StartFlags, mayBeRunning: boolean): Promise<void> {
  const { host, port, practice } = flags;
  const running = await runningServer(home);
  if (running) {
    if (mayBeRunning) return greet('is already running');
    const where = `at ${(await api.getStatus({})).url} (pid ${running.pid})`;
    throw new Error(`shopmux is already running ${where}. \`shopmux link\` signs you in; \`shopmux stop\` ends it.`);
  }
  lockHome(home)();
  for (const problem of await setUp(home, note)) note(`Browser tasks will not run yet. ${problem}`);
  const firstJobs = flags.foreground
    ? await (await import('./serve.ts')).serve({ home, host, port, practice })
    : await startInBackground(home, { host, port }, practice ? ['--practice'] : []);
  await greet('is running');
  const { problem } = readTls(new SettingsFile(home));
  if (problem) note(problem.toString());
  else if (!/^(127\.|localhost$|::1$)/.test(host) && (await api.getStatus({})).url?.startsWith('http:')) {
    note('Without TLS, passwords cross your network in the clear. Set server.tlsCert and server.tlsKey.');
  }
  await showFirstJobs(firstJobs);
  if (flags.foreground) say('\nCtrl-C stops the server.');
}
