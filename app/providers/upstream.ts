import consumers from 'node:stream/consumers';
import { fetch, type Response } from 'undici';
import { z } from 'zod';
import { AppError, messageOf } from '../contract/errors.ts';
import type { Price } from '../contract/providers.ts';
import { systemFailureOf } from '../contract/system-failures.ts';
import { type Message, sentences, type Text } from '../contract/text.ts';
import { awakeTimeout } from '../platform/clock.ts';
import { jsonIn } from '../platform/json.ts';
import { dispatcherFor } from '../platform/outbound.ts';
import { say } from './messages.ts';

const AUTH_STYLES = ['x-api-key', 'bearer'] as const;
export type AuthStyle = (typeof AUTH_STYLES)[number];

/** One model at one provider, with its key. */
export interface Upstream {
  name: string;
  baseUrl: string;
  model: string;
  key: string;
  auth: AuthStyle;
  price?: Price;
}

export interface Call<Body extends object = object> {
  path: string;
  body: Body;
  headers?: Record<string, string>;
  signal: AbortSignal;
}

const CHECK_SECONDS = 30;
const MAX_REPLY_BYTES = 32 * 2 ** 20;

/** A redirect is not followed, since it would take the key along. */
export function post(upstream: Upstream, request: Call): Promise<Response> {
  const url = new URL(upstream.baseUrl + request.path);
  const key = upstream.auth === 'bearer' ? ['authorization', `Bearer ${upstream.key}`] : ['x-api-key', upstream.key];
  return fetch(url, {
    method: 'POST',
    headers: {
      'anthropic-version': '2023-06-01',
      ...request.headers,
      'content-type': 'application/json',
      ...Object.fromEntries([key]),
    },
    // Vendors' guides give names such as `glm-5.2[1m]`. The ending is a hint for Claude Code, and no part of the name.
    body: JSON.stringify({ ...request.body, model: upstream.model.replace(/\[1m\]$/i, '') }),
    redirect: 'manual',
    signal: request.signal,
    dispatcher: dispatcherFor(url),
  });
}

export async function* replyChunks(reply: Response): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of reply.body ?? []) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error(`its reply is over ${MAX_REPLY_BYTES / 2 ** 20} MB`);
    yield chunk;
  }
}

export function replyText(reply: Response): Promise<string> {
  return consumers.text(replyChunks(reply));
}

const Refusal = z.object({ error: z.object({ message: z.string() }) });
/** A model that spends all its tokens on thinking may give no content. */
const MessageReply = z.union([z.object({ content: z.array(z.unknown()) }), z.object({ type: z.literal('message') })]);

export function isMessage(body: string): boolean {
  return MessageReply.safeParse(jsonIn(body)).success;
}

/** Some providers quote a key that they refuse. A very short one is a placeholder, and a part of ordinary words. */
export function withoutKey({ key }: Upstream, text: string): string {
  return key.length < 8 ? text : text.replaceAll(key, '<key>');
}

export function describeRefusal(upstream: Upstream, status: number, body: string): Message {
  const { name, model } = upstream;
  const said = withoutKey(upstream, Refusal.safeParse(jsonIn(body)).data?.error.message ?? body).slice(0, 300);
  const advice: Record<number, Text> = {
    200: say.notMessagesApi(),
    401: say.checkKey(),
    402: say.checkBalance(),
    403: say.checkAccess(),
    404: say.checkModel({ model }),
  };
  return sentences([
    said ? say.answeredWith({ name, status, said: said.trim() }) : say.answered({ name, status }),
    advice[status],
  ]);
}

export function describeOutage({ name, baseUrl }: Upstream, error: unknown): Message {
  const cause = messageOf((error instanceof Error && error.cause) || error) || messageOf(error);
  return say.unreachable({ name, baseUrl, cause: systemFailureOf(error, cause) });
}

/** Makes the smallest request that proves the address, key and model, and finds which header the key goes in. */
export async function check(candidate: Omit<Upstream, 'auth'>): Promise<AuthStyle> {
  const body = { max_tokens: 16, messages: [{ role: 'user', content: 'Say ok.' }] };
  let firstRefusal: Message | undefined;
  for (const auth of AUTH_STYLES) {
    const upstream = { ...candidate, auth };
    const signal = awakeTimeout(CHECK_SECONDS * 1000);
    const { status, text } = await post(upstream, { path: '/v1/messages', body, signal })
      .then(async (response) => ({ status: response.status, text: await replyText(response) }))
      .catch((error: unknown) => Promise.reject(new AppError('invalid', describeOutage(upstream, error))));
    if (status === 200 && isMessage(text)) return auth;
    const refusal = describeRefusal(upstream, status, text);
    if (status !== 401 && status !== 403) throw new AppError('invalid', refusal);
    firstRefusal ||= refusal;
  }
  throw new AppError('invalid', firstRefusal!);
}
