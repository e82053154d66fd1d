import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { AccountPlan, Profile } from '../../contract/backends.ts';
import { AppError, textOf } from '../../contract/errors.ts';
import type { Message } from '../../contract/text.ts';
import { awakeNow } from '../../platform/clock.ts';
import { hasCode } from '../../platform/files.ts';
import { jsonIn } from '../../platform/json.ts';
import { ask } from '../foreign/http.ts';
import { say } from '../messages.ts';

const PROXY = say.ziniaoCheckIp();
const SET_UP = say.ziniaoOpenStore();
const NEW_DEVICE = say.ziniaoNewDevice();

/** Each code in words, and how many times a start that gave it is made again. */
const STATUSES = new Map<number, [words: Message, retries: number]>([
  [-10000, [say.ziniaoUnnamedError(), 2]],
  [-10001, [say.ziniaoNoWindow(), 2]],
  [-10002, [say.ziniaoBadRequest(), 0]],
  [-10003, [say.ziniaoSignIn(), 0]],
  [-10004, [say.ziniaoServer(), 0]],
  [-10006, [say.ziniaoStillStarting(), 30]],
  [-10013, [NEW_DEVICE, 0]],
  [1, [say.ziniaoData({ setUp: SET_UP }), 1]],
  [2, [say.ziniaoIp({ proxy: PROXY }), 0]],
  [4, [say.ziniaoZone({ setUp: SET_UP }), 1]],
  [5, [say.ziniaoProxy({ proxy: PROXY }), 0]],
  [6, [say.ziniaoLists({ setUp: SET_UP }), 1]],
  [7, [say.ziniaoKernel({ setUp: SET_UP }), 1]],
  [8, [say.ziniaoFolder({ setUp: SET_UP }), 1]],
  [9, [say.ziniaoCookies({ setUp: SET_UP }), 1]],
  [11, [say.ziniaoSettings({ setUp: SET_UP }), 1]],
  [13, [say.ziniaoProxySettings({ proxy: PROXY }), 0]],
]);

function retriesFor(code: number): number {
  return STATUSES.get(code)?.[1] ?? 0;
}

function explain(code: number, said: string): Message {
  const words = said.includes('新终端登录') ? NEW_DEVICE : (STATUSES.get(code)?.[0] ?? say.ziniaoUnknownStatus());
  return say.ziniaoRefused({ words, code, said: said && `: ${said}` });
}

const PROBE_SECONDS = 30;
const ACTION_SECONDS = 120;
const KERNEL_SECONDS = 300;
const RETRY_MS = 2000;
const STILL_DOWNLOADING = -10000;

/** Version 5 gives numbers where version 6 gives strings. */
const Whole = z.union([
  z.int(),
  z
    .string()
    .regex(/^-?\d+$/)
    .transform(Number),
]);
const Words = z.union([z.string(), z.number()]).transform(String);
const Reply = z.looseObject({ statusCode: Whole.nullish(), err: Words.catch(''), LastError: Words.catch('') });
type Reply = z.infer<typeof Reply>;

const Opened = z.object({ browserOauth: Words.catch(''), debuggingPort: Whole.catch(0), userData: Words.catch('') });
export type Opened = z.infer<typeof Opened>;
const Running = z.object({ browsers: z.array(Opened) });
const Listed = z.object({
  browserOauth: Words,
  browserName: Words.catch(''),
  platform_name: Words.catch(''),
  isExpired: z.coerce.string().catch(''),
});

async function post(address: URL, json: object, seconds: number, signal: AbortSignal): Promise<unknown> {
  return jsonIn((await ask(address, { json: { ...json, requestId: randomUUID() }, seconds, signal })).text);
}

/** The open stores; undefined if no client answers there. It sends no credentials, so it also serves to find one. */
export async function runningAt(address: URL, signal: AbortSignal): Promise<Opened[] | undefined> {
  const reply = await post(address, { action: 'getRunningInfo' }, PROBE_SECONDS, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    // Taken for "nothing is open", this would have an open store started again.
    if (hasCode(error, 'UND_ERR_HEADERS_TIMEOUT'))
      throw new AppError('unavailable', say.ziniaoHangs({ host: address.host }));
    return null;
  });
  if (reply === null) return undefined;
  const running = Running.safeParse(reply);
  if (running.success) return running.data.browsers;
  throw new AppError('unavailable', say.notZiniao({ host: address.host }));
}

/** One account's requests to a client in WebDriver mode. They carry its password, so none is ever logged. */
export class Client {
  constructor(
    readonly address: URL,
    private readonly account: AccountPlan,
    private readonly signal: AbortSignal,
  ) {}

  async profiles(): Promise<Profile[]> {
    const { browserList } = this.accepted(await this.send('getBrowserList'));
    return z
      .array(Listed)
      .parse(browserList ?? [])
      .map(({ browserOauth, browserName, platform_name, isExpired }) => ({
        id: browserOauth,
        name: browserName.trim() || browserOauth,
        detail: [platform_name, /^(true|1)$/.test(isExpired) ? 'IP expired' : ''].filter(Boolean).join(', '),
      }));
  }

  /** Any other refusal is an old client's, or is given again by the start. */
  async awaitKernels(): Promise<void> {
    const deadline = awakeNow() + KERNEL_SECONDS * 1000;
    while ((await this.send('updateCore')).statusCode === STILL_DOWNLOADING) {
      if (awakeNow() > deadline) throw new AppError('unavailable', say.ziniaoDownloading());
      await sleep(RETRY_MS, undefined, { signal: this.signal });
    }
  }

  async start(browserOauth: string): Promise<Opened> {
    const options = {
      isHeadless: 0,
      isWebDriverReadOnlyMode: 0,
      cookieTypeLoad: 0,
      cookieTypeSave: 0,
      notPromptForDownload: 1,
    };
    for (let retries = 0; ; retries++) {
      const reply = await this.send('startBrowser', { browserOauth, ...options });
      if (retries >= retriesFor(reply.statusCode ?? 0)) return Opened.parse(this.accepted(reply));
      await sleep(RETRY_MS, undefined, { signal: this.signal });
      const open = (await runningAt(this.address, this.signal))?.find((each) => each.browserOauth === browserOauth);
      if (open) return open;
    }
  }

  /** A store that is closed already is refused, which is as good. */
  async stop(browserOauth: string): Promise<void> {
    await this.send('stopBrowser', { browserOauth, duplicate: 0 });
  }

  private async send(action: string, fields: object = {}): Promise<Reply> {
    const { company, username, password } = this.account;
    try {
      return Reply.parse(
        await post(this.address, { action, company, username, password, ...fields }, ACTION_SECONDS, this.signal),
      );
    } catch (error) {
      const cause = error instanceof z.ZodError ? say.unreadableReply() : textOf(error);
      throw new AppError('unavailable', say.ziniaoNoAnswer({ action, cause }));
    }
  }

  private accepted(reply: Reply): Reply {
    if (reply.statusCode === 0) return reply;
    const said = (reply.err || reply.LastError).replaceAll(this.account.password ?? '\0', '…').slice(0, 300);
    throw new AppError('unavailable', explain(reply.statusCode ?? -10000, said));
  }
}
