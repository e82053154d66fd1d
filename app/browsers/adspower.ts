import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { AccountPlan, Profile } from '../contract/backends.ts';
import { AppError, textOf } from '../contract/errors.ts';
import type { Message } from '../contract/text.ts';
import { isLoopback } from '../platform/outbound.ts';
import { jsonIn } from '../platform/json.ts';
import { Turns } from '../platform/turns.ts';
import type { Backend } from './backend.ts';
import { ask } from './foreign/http.ts';
import { vendorSource } from './foreign/vendor.ts';
import { say } from './messages.ts';
import { PROXY_FIELDS } from './store-proxy.ts';

/** Older versions, and some calls in all versions, allow one request a second. */
const SPACING_MS = 1100;
const TRIES = 6;
const START_SECONDS = 120;
const PAGE_SIZE = 100;
const MAX_PAGES = 100;

const Reply = z.object({ code: z.number(), msg: z.string().default(''), data: z.unknown().optional() });
const Opened = z.object({
  status: z.string().optional(),
  ws: z.object({ puppeteer: z.string().optional() }).nullish(),
});
const Label = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((value) => String(value ?? '').trim());
/** An entry holds the profile's saved passwords too, which go no further than this. */
const Page = z.object({
  list: z.array(z.object({ user_id: z.string(), name: Label, serial_number: Label, group_name: Label })),
});

/** By client. Only the sending takes turns, so a start that hangs holds up nobody. */
const sending = new Turns();

function turnAt(address: string): Promise<void> {
  const turn = sending.take(address, async () => {});
  void sending.take(address, () => sleep(SPACING_MS));
  return turn;
}

async function call<T>(
  { address, apiKey }: AccountPlan,
  path: string,
  query: Record<string, string>,
  schema: z.ZodType<T>,
  signal: AbortSignal,
): Promise<T> {
  const url = new URL(`/api/v1/${path}?${new URLSearchParams(query).toString()}`, address);
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  const failure = (text: Message): AppError =>
    new AppError('unavailable', apiKey ? text.withParams((words) => words.replaceAll(apiKey, '…')) : text);
  for (let tries = 1; ; tries++) {
    await turnAt(address);
    const { status, text } = await ask(url, { signal, headers, seconds: START_SECONDS }).catch((error: unknown) => {
      throw failure(say.adsPowerSilent({ address, cause: textOf(error) }));
    });
    const reply = Reply.safeParse(jsonIn(text)).data;
    // Another program may be using the allowance too.
    if (tries < TRIES && (status === 429 || /too many request/i.test(reply?.msg ?? ''))) continue;
    if (reply?.code) {
      const advice = /api.?key/i.test(reply.msg) ? say.adsPowerKey() : '';
      throw failure(say.adsPowerRefused({ msg: reply.msg.slice(0, 300), advice }));
    }
    const data = reply && schema.safeParse(reply.data);
    if (data?.success) return data.data;
    throw failure(say.notAdsPower({ address, status }));
  }
}

async function profiles(account: AccountPlan, signal: AbortSignal): Promise<Profile[]> {
  const found: Profile[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const { list } = await call(account, 'user/list', { page: `${page}`, page_size: `${PAGE_SIZE}` }, Page, signal);
    for (const { user_id: id, name, serial_number: serial, group_name: group } of list) {
      found.push({ id, name: name || `AdsPower ${serial || id}`, detail: group });
    }
    if (list.length < PAGE_SIZE) return found;
  }
  throw new AppError('too_large', say.tooManyProfiles({ max: MAX_PAGES * PAGE_SIZE }));
}

export const adspower: Backend = {
  title: 'AdsPower',
  fields: { account: 'required', profile: 'required', ...PROXY_FIELDS },
  hasOwnAddress: true,
  describe: ({ profile = '' }) => ({ label: profile, claim: `adspower:${profile}` }),
  accounts: {
    fields: { apiKey: 'optional', address: 'optional' },
    defaultAddress: 'http://127.0.0.1:50325',
    exclusive: false,
    // The port can change, and the account stays the same.
    nameOf: ({ address }) => (isHere(address) ? 'adspower' : `adspower@${new URL(address).hostname}`),
    profiles: (account, _, signal) => profiles(account, signal),
  },
  source({ account, profile: id = '' }) {
    if (!account) throw new AppError('unavailable', say.noAdsPowerAccount());
    const portOf = ({ ws }: z.infer<typeof Opened>): URL => {
      const port = URL.parse(ws?.puppeteer ?? '')?.port;
      if (!port) throw new AppError('unavailable', say.adsPowerKernel());
      return new URL(`http://${isHere(account.address) ? '127.0.0.1' : new URL(account.address).hostname}:${port}`);
    };
    return vendorSource({
      title: 'AdsPower',
      async find(signal) {
        const state = await call(account, 'browser/active', { user_id: id }, Opened, signal);
        return state.status === 'Active' ? portOf(state) : undefined;
      },
      // Without its last tabs, which may be a task's, and without its IP check page.
      start: async (signal) =>
        portOf(await call(account, 'browser/start', { user_id: id, open_tabs: '1', ip_tab: '0' }, Opened, signal)),
      stop: (signal) => call(account, 'browser/stop', { user_id: id }, z.unknown(), signal),
    });
  },
};

function isHere(address: string): boolean {
  const { hostname } = new URL(address);
  return isLoopback(hostname) || /^local\.adspower\.(net|com)$/.test(hostname);
}
