import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { installBrowserUse, installFromNpm } from '../support/installs.ts';
import { startTestServer, temporaryFolder } from '../support/server.ts';
import { interleave, printTable, startBareChrome } from './support.ts';

const VERSIONS = { browserUse: '0.13.14', agentBrowser: '0.27.0', playwrightCli: '0.1.22' };
const bins = [
  await installBrowserUse(VERSIONS.browserUse),
  await installFromNpm('agent-browser', VERSIONS.agentBrowser),
  await installFromNpm('@playwright/cli', VERSIONS.playwrightCli),
];
const [server, chrome] = await Promise.all([startTestServer(), startBareChrome()]);
const store = await server.client.addStore({ name: 'Bench' });
const scratch = temporaryFolder();
const PATH = [...bins, dirname(process.execPath), '/usr/bin:/bin'].join(':');

/** One shell for each contender, so that what is timed is the command as its user types it. */
function driver(shell: ReturnType<typeof spawn>) {
  const lines = createInterface(shell.stdout!);
  shell.stderr!.pipe(process.stderr);
  const run = async (command: string) => {
    shell.stdin!.write(`{ ${command}\n} >/dev/null; echo $?\n`);
    const [status] = await once(lines, 'line');
    if (status !== '0') throw new Error(`${command} gave ${status}`);
  };
  return Object.assign(run, { end: () => shell.stdin!.end() });
}
const shell = (env: Record<string, string> = {}) =>
  driver(spawn('bash', [], { cwd: scratch, env: { PATH, HOME: scratch, ...env } }));

const { id, cdpUrl } = await server.client.connect({ store: store.id });
const token = new URL(cdpUrl).searchParams.get('token');
const cell = await server.app.engine.prepare({
  taskId: id,
  store,
  token,
  workspace: server.home.workspace(id),
  readable: [],
  endpoints: [],
  kind: 'script',
});
const jailed = driver(cell.spawn('bash', [], cell.env));
const outside = shell({ PATH: `${dirname(store.wrapper)}:/usr/bin:/bin` });
const bare = shell({
  BU_NAME: 'bench',
  BU_CDP_WS: chrome.url,
  BH_HOME: join(scratch, 'bh'),
  BH_TELEMETRY: '0',
  ANONYMIZED_TELEMETRY: 'false',
  BH_UPDATE_CHECK: '0',
});
const peers = shell({ NO_UPDATE_NOTIFIER: '1' });
const { port } = new URL(chrome.url);
await peers(`agent-browser connect ${port}`);
await peers(`playwright-cli attach --cdp=http://127.0.0.1:${port}`);

const step = "browser-use <<'PY'\nprint(page_info())\nPY";
const expression = 'JSON.stringify({url: location.href, title: document.title, w: innerWidth, h: innerHeight})';
const bareName = `bare browser-use ${VERSIONS.browserUse}`;
const times = await interleave<string>(40, {
  [bareName]: () => bare(step),
  'shopmux, in a task’s jail': () => jailed(step),
  'shopmux, from a person’s shell': () => outside(step),
  [`agent-browser ${VERSIONS.agentBrowser}`]: () => peers(`agent-browser eval '${expression}'`),
  [`@playwright/cli ${VERSIONS.playwrightCli}`]: () => peers(`playwright-cli eval '${expression}'`),
});
printTable(
  ['One warm step', 'Time', 'Ratio', 'Target'],
  Object.entries(times).map(([name, ms]) => [
    name,
    `${ms.toFixed(1)} ms`,
    `${(ms / times[bareName]!).toFixed(2)}x`,
    name.startsWith('shopmux') ? 'at most 0.20x' : '',
  ]),
);

await bare('browser-use --reload');
await peers('playwright-cli detach; agent-browser close; :');
for (const each of [jailed, outside, bare, peers]) each.end();
await cell.close();
await Promise.all([server.close(), chrome.close()]);
rmSync(scratch, { recursive: true, force: true });
