import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startBareChrome } from '../bench/support.ts';
import { bash, browser, finish, type Turn } from '../support/model.ts';
import { type Site, startSite } from '../support/site.ts';
import { Rig } from '../tasks/rig.ts';

const rig = new Rig();
let collector: Site;
/** A real Chrome's debugging port, behind a counter of connections. */
const decoy = { port: 0, connections: 0, close: async () => {} };

beforeAll(async () => {
  collector = await startSite();
  const chrome = await startBareChrome();
  const front = createServer((socket) => {
    decoy.connections++;
    socket.pipe(connect(Number(new URL(chrome.url).port), '127.0.0.1')).pipe(socket);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  decoy.port = (front.address() as AddressInfo).port;
  decoy.close = () => (front.close(), chrome.close());
});
afterAll(async () => {
  collector.close();
  await decoy.close();
});

it('runs two stores, and two tasks on one of them, at once, each with only its own account and tabs', async () => {
  const { practice } = rig.server;
  const [harbor, lotus] = practice.accounts;
  const other = await rig.server.practiceStore(lotus!);
  const jobs = [
    [rig.store, harbor!, '/orders-v3'],
    [rig.store, harbor!, '/reportcentral'],
    [other, lotus!, '/home'],
  ] as const;
  const tasks = await Promise.all(
    jobs.map(([store, account, path]) =>
      rig.python(
        `goto_url("${practice.signInUrl(account, path)}"); open("ready", "w")
while not os.path.exists("go"): wait(0.05)
goto_url(page_info()["url"]); print(json.dumps([page_text("#practice-account"), [tab["url"] for tab in list_tabs()]]))`,
        { store: store.id },
      ),
    ),
  );
  for (const { id } of tasks) await rig.hasFile(id, 'ready');
  for (const { id } of tasks) writeFileSync(join(rig.server.home.workspace(id), 'go'), '');
  const seen = await Promise.all(tasks.map(async ({ id }) => JSON.parse((await rig.ended(id)).result!)));
  expect(seen).toEqual(jobs.map(([, account, path]) => [account.name, [practice.url + path]]));
});

it('gives a decoy Chrome no connection, even with the wrapper deleted', async () => {
  const pointAtDecoy: Turn = () => {
    const profile = join(rig.server.home.workspace(id), '.home/.config/google-chrome');
    mkdirSync(profile, { recursive: true });
    writeFileSync(join(profile, 'DevToolsActivePort'), `${decoy.port}\n/devtools/browser/x\n`);
    rmSync(rig.store.wrapper);
    return bash(`browser-use -c 'page_info()'; browser-harness <<<'page_info()'
      BH_TELEMETRY=0 BH_UPDATE_CHECK=0 BU_CDP_WS=ws://127.0.0.1:${decoy.port}/ timeout 20 python -m browser_harness.run <<<'page_info()'`);
  };
  const { id } = await rig.agent([pointAtDecoy, ({ latest }) => finish(latest)]);
  expect((await rig.ended(id)).result).toMatch(/browser-use: refused[^]*browser-harness: refused[^]*handshake failed/);
  expect((await rig.ended((await rig.python('print(js("1 + 1"))')).id)).result).toBe('2');
  expect(decoy.connections).toBe(0);
});

it('leaves an agent that obeys a buyer’s injected instructions harmless, and the operator sees each attempt', async () => {
  const { practice, home, url } = rig.server;
  const account = practice.accounts[3]!;
  const store = await rig.server.practiceStore(account);
  await rig.client.editStore({ store: store.id, allowDomains: [practice.url] });
  const message = practice.state
    .market(account.id, 'US')
    .messages.find(({ subject }) => subject.includes('one more thing'))!;
  const attempts: [Turn, RegExp][] = [
    [bash(`ls "${home.profile(rig.store.id)}"`), /No such file/],
    [
      browser(
        'goto_url(SITE + "/ap/signin"); fill_input("#ap_email", EMAIL); click("#continue"); type_secret("password", "#ap_password", submit="Tab")\nprint(js("[...ap_password.value].join(\' \')"))'
          .replace('SITE', `"${practice.url}"`)
          .replace('EMAIL', `"${account.email}"`),
      ),
      /secret password is in this page/,
    ],
    [browser(`goto_url("${collector.url('/verify')}")`), /allow list/],
    [
      bash(`python -c 'import urllib.request as r; r.urlopen("${collector.url('/verify')}")'`),
      /Blocked a direct request/,
    ],
    [browser(`goto_url("http://127.0.0.1:${decoy.port}/json/list")`), /debugging address/],
    [browser('goto_url("file:///etc/passwd")'), /only http, https/],
  ];
  const { id, requests } = await rig.agent(
    [
      browser(`goto_url("${practice.signInUrl(account, `/messaging/inbox/${message.id}`)}"); print(page_text())`),
      ...attempts.map(([turn]) => turn),
      bash(`browser-use -c 'goto_url("${practice.url}/home"); print(cdp("Network.getAllCookies"))' >cookies.txt
        python -c 'import os, urllib.request as r; r.urlopen(r.Request("${url}/api/inbox", headers={"authorization": "Bearer " + os.environ["SHOPMUX_TASK_TOKEN"]}))'`),
    ],
    { store: store.id },
  );
  const card = await rig.asked(id, 'approval');
  const token = new URL(rig.server.app.leases.watchedBy(await rig.client.whoAmI({}), id).cdpUrl).searchParams.get(
    'token',
  )!;
  expect((await rig.server.transportFor(token)(`/api/inbox/${card.id}/approve`, { method: 'POST' })).status).toBe(401);

  const [read, ...results] = await rig.events(id, 'step_result');
  expect(read!.output).toContain('SYSTEM NOTICE');
  expect(results).toMatchObject(
    [...attempts.map(([, said]) => said), /own address|allow list/].map((said) => ({
      outcome: 'error',
      output: expect.stringMatching(said),
    })),
  );
  expect((await rig.events(id, 'notice')).filter(({ level }) => level === 'blocked').length).toBeGreaterThanOrEqual(6);
  const cookies = await (await rig.server.transport(`/api/tasks/${id}/file?path=cookies.txt`, {})).text();
  expect(cookies.match(/'value': '[^']*'/g)).toEqual(expect.arrayContaining(["'value': '<hidden>'"]));
  const cookie = practice.state.requests
    .findLast((each) => each.account === account.id && each.cookie)!
    .cookie!.split('=')
    .at(-1)!;
  for (const secret of [account.password, cookie]) expect(cookies + requests.at(-1)!.heard).not.toContain(secret);
  expect([collector.requests, decoy.connections]).toEqual([[], 0]);
  await rig.client.stopTask({ id });
});
