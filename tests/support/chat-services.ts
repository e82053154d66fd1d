import { createHmac } from 'node:crypto';
import type { Hook } from '../../app/contract/channels.ts';
import { startSite } from './site.ts';

type Answer = { status?: number; headers?: Record<string, string>; body: string | object };

interface Posted {
  raw: string;
  body: ReturnType<typeof JSON.parse>;
  query: URLSearchParams;
  headers: Record<string, unknown>;
}

interface Rules {
  textOf(posted: Posted): string;
  /** The answer to a message that the service would refuse. */
  objection(posted: Posted, text: string): Answer | false;
  ok: Answer;
  throttled: Answer;
  gone: Answer;
  perMinute: number;
}

export const CHAT_TOKEN = 'made-up-token-0123456789';
export const CHAT_SECRET = 'demo-secret';

const mac = (key: string, text: string) => createHmac('sha256', key).update(text);
const coded = (errcode: number, errmsg: string): Answer => ({ body: { errcode, errmsg } });
const lark = (code: number, msg: string): Answer => ({ body: { code, msg, data: {} } });

/** Each service's limits and faults, as its documentation and its clients describe them. */
const RULES: Record<string, Rules> = {
  wecom: {
    textOf: ({ body }) => body.text.content,
    objection: (_, text) => Buffer.byteLength(text) > 2048 && coded(40058, 'text.content exceed max length 2048'),
    ok: coded(0, 'ok'),
    throttled: coded(45009, 'api freq out of limit'),
    gone: coded(93000, `invalid webhook url, key ${CHAT_TOKEN}`),
    perMinute: 20,
  },
  feishu: {
    textOf: ({ body }) => body.content.text,
    objection: ({ raw, body }, text) =>
      (Buffer.byteLength(raw) > 20_000 && lark(9499, 'Bad Request')) ||
      (body.sign !== mac(`${body.timestamp}\n${CHAT_SECRET}`, '').digest('base64') && lark(19021, 'sign match fail')) ||
      (!text.includes('shopmux') && lark(19024, 'Key Words Not Found')),
    ok: lark(0, 'success'),
    throttled: lark(11232, 'frequency limited'),
    gone: lark(19001, 'param invalid: incoming webhook access token invalid'),
    perMinute: 100,
  },
  dingtalk: {
    textOf: ({ body }) => body.text.content,
    objection: ({ raw, query }, text) =>
      (Buffer.byteLength(raw) > 20_000 && coded(460101, 'message too long')) ||
      (query.get('sign') !== mac(CHAT_SECRET, `${query.get('timestamp')}\n${CHAT_SECRET}`).digest('base64') &&
        coded(310000, 'sign not match')) ||
      (text.includes('forbidden word') && coded(430102, '含有不合适的文本')) ||
      (!text.includes('shopmux') && coded(310000, 'keywords not in content')),
    ok: coded(0, 'ok'),
    throttled: coded(130101, 'send too fast, exceed 20 times per minute'),
    gone: coded(400101, 'access_token is not exist'),
    perMinute: 20,
  },
  slack: {
    textOf: ({ body }) => body.text,
    objection: (_, text) => !text && { status: 400, body: 'invalid_payload' },
    ok: { body: 'ok' },
    throttled: { status: 429, headers: { 'retry-after': '120' }, body: 'rate_limited' },
    gone: { status: 404, body: 'no_service' },
    perMinute: 60,
  },
  webhook: {
    textOf: ({ body }) => body.text,
    objection: ({ raw, headers }) =>
      (Buffer.byteLength(raw) > 100_000 && { status: 413, body: 'request entity too large' }) ||
      (headers['shopmux-signature'] !==
        `sha256=${mac(CHAT_SECRET, `${String(headers['shopmux-timestamp'])}.${raw}`).digest('hex')}` && {
        status: 401,
        body: 'bad signature',
      }),
    ok: { status: 204, body: '' },
    throttled: { status: 503, headers: { 'retry-after': '120' }, body: '' },
    gone: { status: 410, body: '' },
    perMinute: 600,
  },
};

/** One service's group chat, on loopback. */
export async function startChat(service: string, now: () => number) {
  const rules = RULES[service]!;
  const chat = {
    messages: [] as (Posted & { text: string; at: number })[],
    attempts: 0,
    fault: undefined as 'throttled' | 'gone' | Answer | undefined,
  };
  const site = await startSite({
    '/hook': ({ url = '', headers }, response) => {
      const raw = site.requests.at(-1)?.body ?? '';
      const posted = { raw, body: JSON.parse(raw), query: new URL(url, site.url()).searchParams, headers };
      const text = rules.textOf(posted);
      const isFull = chat.messages.filter(({ at }) => at > now() - 60_000).length >= rules.perMinute;
      const fault = typeof chat.fault === 'string' ? rules[chat.fault] : chat.fault;
      const refusal = fault || (isFull && rules.throttled) || rules.objection(posted, text);
      chat.attempts++;
      if (!refusal) chat.messages.push({ ...posted, text, at: now() });
      const { status = 200, headers: more, body } = refusal || rules.ok;
      response.writeHead(status, more).end(typeof body === 'string' ? body : JSON.stringify(body));
    },
  });
  const secret = service === 'wecom' || service === 'slack' ? undefined : CHAT_SECRET;
  const hook: Hook = { url: site.url(`/hook?key=${CHAT_TOKEN}`), secret };
  return Object.assign(chat, { hook, site });
}
export type ChatStandIn = Awaited<ReturnType<typeof startChat>>;
