import { once } from 'node:events';
import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type OutsideChrome, startOutsideChrome } from './outside-chrome.ts';

/** No process has an id this high. */
const DEAD_PID = 2 ** 22 + 1;

/** What both vendors' clients do: answer JSON on loopback, and keep one real Chromium for each open profile. */
async function startClient(folder: string, answer: (request: IncomingMessage) => Promise<object>) {
  const server = createServer((request, response) => {
    answer(request).then(
      (reply) => response.end(JSON.stringify(reply)),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const browsers = new Map<string, OutsideChrome>();
  const open = (id: string) => (browsers.get(id)?.isRunning() ? browsers.get(id) : undefined);
  const unplug = () => {
    server.close();
    server.closeAllConnections();
  };
  return {
    address: `127.0.0.1:${port}`,
    port,
    open,
    /** A profile that is open is restarted. */
    async start(id: string) {
      await open(id)?.stop();
      const browser = await startOutsideChrome(join(folder, id));
      browsers.set(id, browser);
      return browser;
    },
    unplug,
    plugIn: () => void server.listen(port, '127.0.0.1'),
    async close() {
      unplug();
      await Promise.all([...browsers.values()].map((browser) => browser.stop()));
    },
  };
}

/** Ziniao's client in WebDriver mode. `accounts` gives each user's stores, by id. */
export async function startZiniao(folder: string, password: string, accounts: Record<string, Record<string, string>>) {
  const log: string[] = [];
  const faults = {
    /** Statuses that a store's next starts give. */
    statuses: new Map<string, { statusCode: number; err?: string }[]>(),
    kernelPolls: 0,
  };
  /** Stores that count as open, on a port that never listens. */
  const wedged = new Set<string>();
  const profileOf = (id: string) => join(folder, id, 'profile');
  const isLocked = (id: string) => Boolean(lstatSync(join(profileOf(id), 'SingletonLock'), { throwIfNoEntry: false }));
  const deadServer = createServer().on('connection', (socket) => socket.destroy());
  await once(deadServer.listen(0, '127.0.0.1'), 'listening');
  const infoOf = (id: string) => ({
    browserOauth: id,
    debuggingPort: client.open(id)?.port ?? (deadServer.address() as AddressInfo).port,
    userData: profileOf(id),
  });

  async function act({ action, browserOauth: id, username, password: given }: any): Promise<object> {
    const everyId = Object.values(accounts).flatMap((stores) => Object.keys(stores));
    if (action === 'getRunningInfo')
      return { browsers: everyId.filter((each) => client.open(each) || wedged.has(each)).map(infoOf) };
    log.push([action, id].filter(Boolean).join(' '));
    const stores = accounts[username];
    if (!stores || given !== password) return { statusCode: -10003, err: `登录失败 ${given}` };
    if (action === 'updateCore') return faults.kernelPolls-- > 0 ? { statusCode: -10000, msg: '50%' } : {};
    if (action === 'getBrowserList') {
      return {
        browserList: Object.entries(stores).map(([browserOauth, browserName]) => ({
          browserOauth,
          browserName,
          platform_name: '亚马逊',
          isExpired: false,
        })),
      };
    }
    if (!(id in stores)) return { statusCode: -10004 };
    if (action === 'stopBrowser') {
      wedged.delete(id);
      await client.open(id)?.stop();
      return {};
    }
    if (action !== 'startBrowser') return { statusCode: -10002 };
    const status = faults.statuses.get(id)?.shift();
    if (status) return status;
    if (!client.open(id) && isLocked(id)) wedged.add(id);
    else await client.start(id);
    return infoOf(id);
  }

  let replies = 0;
  const client = await startClient(folder, async (request) => {
    const body: any = await json(request);
    const reply = { statusCode: 0, err: '', action: body.action, requestId: body.requestId, ...(await act(body)) };
    // Version 6 gives the status as a string.
    return replies++ % 2 ? { ...reply, statusCode: String(reply.statusCode) } : reply;
  });
  return {
    ...client,
    log,
    faults,
    /** As after a hard kill: until the lock is removed, each start gives a dead port. */
    leaveStaleLock(id: string) {
      mkdirSync(profileOf(id), { recursive: true });
      symlinkSync(`host-${DEAD_PID}`, join(profileOf(id), 'SingletonLock'));
    },
    close: () => (deadServer.close(), client.close()),
  };
}

/** AdsPower's Local API, version 1, at one request a second. */
export async function startAdsPower(folder: string, apiKey: string, profiles: Record<string, string>) {
  const log: string[] = [];
  /** `crowded` counts the next requests that find the allowance used up by another program. */
  const limit = { crowded: 0 };
  let earliest = 0;
  const client = await startClient(folder, async ({ url, headers }) => {
    const { pathname, searchParams } = new URL(url!, 'http://adspower');
    const id = searchParams.get('user_id') ?? '';
    const failure = (msg: string) => ({ code: -1, msg });
    const success = (data?: object) => ({ code: 0, msg: 'success', data });
    const isEarly = performance.now() < earliest;
    earliest = performance.now() + 1000;
    if (isEarly || limit.crowded-- > 0) return failure('Too many request per second, please check');
    if (headers.authorization !== `Bearer ${apiKey}`) return failure('Require api-key');
    const action = pathname.slice('/api/v1/'.length);
    log.push(`${action} ${id}`.trim());
    if (action === 'user/list') {
      const [page, size] = [Number(searchParams.get('page') ?? 1), Number(searchParams.get('page_size') ?? 1)];
      const list = Object.entries(profiles).map(([user_id, name], at) => ({
        user_id,
        name,
        serial_number: `${at + 1}`,
        password: 'saved-site-password',
      }));
      return success({ list: list.slice((page - 1) * size, page * size) });
    }
    if (!(id in profiles)) return failure('Profile does not exist');
    if (action === 'browser/stop')
      return (
        client
          .open(id)
          ?.stop()
          .then(() => success()) ?? failure('User_id is not open')
      );
    const browser = action === 'browser/start' ? await client.start(id) : client.open(id);
    return success(
      browser
        ? { status: 'Active', ws: { puppeteer: browser.wsUrl }, debug_port: `${browser.port}` }
        : { status: 'Inactive' },
    );
  });
  return { ...client, log, limit };
}
