import { existsSync, readFileSync } from 'node:fs';
import psList from 'ps-list';
import { describeProcess, signalIfSame } from '../platform/processes.ts';
import type { Home } from '../storage/home.ts';
import { ProcessRecords } from '../storage/process-records.ts';

function valueOf(words: string[], option: string): string {
  const joined = words.find((word) => word.startsWith(`${option}=`))?.slice(option.length + 1);
  return joined ?? (words.includes(option) ? (words[words.indexOf(option) + 1] ?? '') : '');
}

/** browser-use 0.12's daemons say in their arguments what they drive. One is ours only if it names our store and our mux. */
export async function reapOldDaemons(home: Home, slugs: string[]): Promise<void> {
  const file = home.run('mux-ports');
  const ports = existsSync(file) ? readFileSync(file, 'utf8').split(' ') : [];
  for (const { pid, cmd } of await psList()) {
    if (!cmd?.includes('browser_use.skill_cli.')) continue;
    const found = await describeProcess(pid);
    if (!found?.words.some((word) => /^browser_use\.skill_cli\.(daemon|server)$/.test(word))) continue;
    const session = valueOf(found.words, '--session');
    const mux = URL.parse(valueOf(found.words, '--cdp-url'));
    const isOurStore = slugs.includes(session) || slugs.includes(session.replace(/-([0-9a-f]{8}|aux)$/, ''));
    const isOurMux = mux && ['127.0.0.1', 'localhost'].includes(mux.hostname) && ports.includes(mux.port);
    if (isOurStore && isOurMux) await signalIfSame(found, 'SIGKILL');
  }
}

/** Ends what a server that crashed has left on record. Only for the holder of the home's lock. */
export async function reapLeftovers(home: Home): Promise<void> {
  await Promise.all([new ProcessRecords(home, 'jails').reap(), new ProcessRecords(home, 'browsers').reap()]);
}
