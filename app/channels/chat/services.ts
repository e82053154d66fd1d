import { createHmac } from 'node:crypto';
import { z } from 'zod';
import type { ChatService, Hook } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { type Text, worded } from '../../contract/text.ts';
import { jsonIn } from '../../platform/json.ts';
import { say } from '../messages.ts';

export interface ChatMessage {
  text: string;
  /** For a program to read. */
  events: object[];
}

interface ChatRequest {
  url: URL;
  body: object;
  headers?: Record<string, string>;
}

export interface Service extends ChatService {
  /** Of the text. */
  bytes: number;
  /** Of the events, where they are sent. */
  eventBytes?: number;
  post(hook: Hook, message: ChatMessage, now: number): ChatRequest;
  /** What the body of an HTTP 2xx says is wrong. */
  refusal(body: string): { code?: number; said: Text } | undefined;
  /** The codes that pass by themselves, and how many seconds that takes. */
  passing: Record<number, number>;
  /** The codes by which it objects to a message's words. */
  censoring?: number[];
}

function hmac(key: string, text: string, encoding: 'base64' | 'hex'): string {
  return createHmac('sha256', key).update(text).digest(encoding);
}

const Coded = z.object({ errcode: z.number(), errmsg: z.string(), code: z.number(), msg: z.string() }).partial();

/** Only a code of 0 is success: a hotel's sign-in page answers 200 too. */
function codedRefusal(body: string): ReturnType<Service['refusal']> {
  const { errcode, errmsg, code = errcode, msg = errmsg } = Coded.safeParse(jsonIn(body)).data ?? {};
  if (code === undefined) return { said: say.noResultCode() };
  return code ? { code, said: say.serviceCode({ code, msg: String(msg) }) } : undefined;
}

/** The API, the console and the command line all learn of a service from this list. */
const ALL: Service[] = [
  {
    service: 'wecom',
    title: { en: 'WeCom', zh: '企业微信' },
    bytes: 2048,
    secret: 'none',
    post: ({ url }, { text }) => ({ url: new URL(url), body: { msgtype: 'text', text: { content: text } } }),
    refusal: codedRefusal,
    passing: { [-1]: 30, 45009: 60 },
  },
  {
    service: 'feishu',
    title: { en: 'Feishu', zh: '飞书' },
    // JSON may double it, and the whole request must stay under 20 KB.
    bytes: 9000,
    secret: 'optional',
    post({ url, secret }, { text }, now) {
      const timestamp = String(Math.floor(now / 1000));
      const signature = secret && { timestamp, sign: hmac(`${timestamp}\n${secret}`, '', 'base64') };
      return { url: new URL(url), body: { ...signature, msg_type: 'text', content: { text } } };
    },
    refusal: codedRefusal,
    passing: { 11232: 60 },
  },
  {
    service: 'dingtalk',
    title: { en: 'DingTalk', zh: '钉钉' },
    bytes: 9000,
    secret: 'optional',
    post({ url: address, secret }, { text }, now) {
      const url = new URL(address);
      if (secret) {
        url.searchParams.set('timestamp', String(now));
        url.searchParams.set('sign', hmac(secret, `${now}\n${secret}`, 'base64'));
      }
      return { url, body: { msgtype: 'text', text: { content: text } } };
    },
    refusal: codedRefusal,
    passing: { [-1]: 30, 130101: 600, 410100: 600 },
    censoring: [430101, 430102, 430104],
  },
  {
    service: 'slack',
    title: { en: 'Slack', zh: 'Slack 频道' },
    bytes: 4000,
    secret: 'none',
    post: ({ url }, { text }) => ({
      url: new URL(url),
      body: { text, mrkdwn: false, unfurl_links: false, unfurl_media: false },
    }),
    refusal: (body) => (body.trim() === 'ok' ? undefined : { said: say.notOk() }),
    passing: {},
  },
  {
    service: 'webhook',
    title: { en: 'Signed webhook', zh: '带签名的 Webhook' },
    bytes: 9000,
    // With the text, under the 100 KB that Express takes by default.
    eventBytes: 75_000,
    secret: 'required',
    post({ url, secret = '' }, body, now) {
      const timestamp = String(Math.floor(now / 1000));
      const signature = `sha256=${hmac(secret, `${timestamp}.${JSON.stringify(body)}`, 'hex')}`;
      return { url: new URL(url), body, headers: { 'shopmux-timestamp': timestamp, 'shopmux-signature': signature } };
    },
    refusal: () => undefined,
    passing: {},
  },
];

export const SERVICES: ReadonlyMap<string, Service> = new Map(ALL.map((each) => [each.service, each]));

export function titleOf({ title }: Service): Text {
  return worded((reader) => (reader === 'zh-CN' ? title.zh : title.en));
}

export function serviceNamed(name: string): Service {
  const service = SERVICES.get(name);
  if (service) return service;
  throw new AppError('invalid', say.noService({ name, services: [...SERVICES.keys()] }));
}
