import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { AppError } from '../../contract/errors.ts';
import { alternatives, type Message, type Text } from '../../contract/text.ts';
import { awakeNow } from '../../platform/clock.ts';
import { say } from '../messages.ts';

/** An agent of our own uses no system proxy and follows no redirect, so credentials go only where they were meant to. */
const direct = new Agent({ maxResponseSize: 32 * 1024 * 1024, pipelining: 0, connectTimeout: 5000 });
const RETRY_MS = 250;

/** The message never repeats the text, which may hold a password. */
export function parseAddress(text: string, what: Text, schemes: string[]): URL {
  const url = URL.parse(text);
  if (url?.hostname && schemes.includes(url.protocol.slice(0, -1))) return url;
  const starts = alternatives(schemes.map((scheme) => `${scheme}://`));
  throw new AppError('invalid', say.badAddress({ what, starts }));
}

/** The other side answered, and asking again would get the same answer. */
export class Refusal extends AppError {
  constructor(text: Message) {
    super('unavailable', text);
  }
}

export interface Ask {
  signal: AbortSignal;
  seconds: number;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  json?: object;
}

export async function ask(
  url: URL,
  { signal, seconds, headers, json }: Ask,
): Promise<{ status: number; text: string }> {
  const { statusCode, body } = await request(url, {
    dispatcher: direct,
    method: json ? 'POST' : 'GET',
    headers: json ? { 'content-type': 'application/json; charset=utf-8', ...headers } : headers,
    body: json && JSON.stringify(json),
    headersTimeout: seconds * 1000,
    bodyTimeout: seconds * 1000,
    signal,
  });
  return { status: statusCode, text: await body.text() };
}

/** Repeats the attempt until it works, is refused, or the time is up. */
export async function patiently<T>(seconds: number, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (const deadline = awakeNow() + seconds * 1000; ; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || awakeNow() > deadline) throw error;
    }
  }
}
