import { fetch, type Response } from 'undici';
import type { ChatService, Hook } from '../../contract/channels.ts';
import { messageOf } from '../../contract/errors.ts';
import { dispatcherFor } from '../../platform/outbound.ts';
import { complaintOf } from '../text.ts';
import { type Message, SERVICES } from './services.ts';

export interface Failure {
  problem: string;
  /** Whether it will go on until a person acts. */
  lasting: boolean;
  waitMs: number;
}

const TIMEOUT_MS = 20_000;
const MAX_ANSWER_BYTES = 16 * 1024;
const MAX_RETRY_AFTER_SECONDS = 3600;
const SHORTEST_TOKEN = 8;

async function startOf(response: Response): Promise<string> {
  let answer = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    answer = Buffer.concat([answer, chunk]);
    if (answer.length > MAX_ANSWER_BYTES) break;
  }
  return answer.toString();
}

/** Sends once. A redirect is not followed, since it would take the message and its signature elsewhere. */
export async function post(
  name: ChatService,
  hook: Hook,
  message: Message,
  now: number,
  stop?: AbortSignal,
): Promise<Failure | undefined> {
  const service = SERVICES[name];
  const { url, body, headers } = service.post(hook, message, now);
  const tokens = (url.pathname + url.search).split(/[/?&=]/).filter(({ length }) => length >= SHORTEST_TOKEN);
  const failure = (said: string, lasting: boolean, seconds = 0): Failure => ({
    problem: `${service.label} did not take the message (${complaintOf(said, [hook.url, hook.secret, ...tokens])}).`,
    lasting,
    waitMs: seconds * 1000,
  });
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(stop ? [stop] : [])]),
      dispatcher: dispatcherFor(url),
    });
    const { ok, status } = response;
    const answer = await startOf(response);
    const refusal = service.refusal(answer);
    if (refusal?.code !== undefined) {
      const seconds = service.passing[refusal.code];
      if (ok || seconds) return failure(refusal.said, seconds === undefined, seconds);
    }
    if (ok) return refusal && failure(refusal.said, false);
    const asked = Math.min(Number(response.headers.get('retry-after')) || 0, MAX_RETRY_AFTER_SECONDS);
    return failure(`HTTP ${status} ${answer}`, status < 500 && status !== 408 && status !== 429, asked);
  } catch (error) {
    return failure(messageOf(Object(error).cause ?? error) || 'no connection', false);
  }
}
