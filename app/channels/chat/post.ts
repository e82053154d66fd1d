import { fetch, type Response } from 'undici';
import type { Hook } from '../../contract/channels.ts';
import { messageOf } from '../../contract/errors.ts';
import { systemFailureOf } from '../../contract/system-failures.ts';
import { mapParams, type Text } from '../../contract/text.ts';
import { awakeTimeout } from '../../platform/clock.ts';
import { dispatcherFor } from '../../platform/outbound.ts';
import { say } from '../messages.ts';
import { complaintOf } from '../text.ts';
import { type ChatMessage, type Service, titleOf } from './services.ts';

export interface PostFailure {
  problem: Text;
  /** Whether it will go on until a person acts. */
  lasting: boolean;
  waitMs: number;
  /** Whether other words would be taken. */
  censored?: boolean;
}

const TIMEOUT_SECONDS = 20;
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

/** `Retry-After` is a number of seconds, or a date. */
function secondsAsked({ headers }: Response, now: number): number {
  const asked = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(asked) ? Number(asked) : (Date.parse(asked) - now) / 1000;
  return Math.min(Math.ceil(seconds) || 0, MAX_RETRY_AFTER_SECONDS);
}

/** Sends once. A redirect is not followed, since it would take the message and its signature elsewhere. */
export async function post(
  service: Service,
  hook: Hook,
  message: ChatMessage,
  now: number,
  stop: AbortSignal,
): Promise<PostFailure | undefined> {
  const { url, body, headers } = service.post(hook, message, now);
  const tokens = (url.pathname + url.search).split(/[/?&=]/).filter(({ length }) => length >= SHORTEST_TOKEN);
  const failure = (said: Text, lasting: boolean, seconds = 0): PostFailure => ({
    problem: say.notTaken({
      service: titleOf(service),
      said: mapParams(said, (words) => complaintOf(words, [hook.url, hook.secret, ...tokens])),
    }),
    lasting,
    waitMs: seconds * 1000,
  });
  // On Node 20, a timeout that only `AbortSignal.any` holds is collected before it fires.
  const timeout = awakeTimeout(TIMEOUT_SECONDS * 1000);
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([timeout, stop]),
      dispatcher: dispatcherFor(url),
    });
    const { ok, status } = response;
    const answer = await startOf(response);
    const refusal = service.refusal(answer);
    if (refusal?.code !== undefined) {
      const seconds = service.passing[refusal.code];
      const censored = service.censoring?.includes(refusal.code);
      if (ok || seconds) return { ...failure(refusal.said, seconds === undefined, seconds), censored };
    }
    if (ok) return refusal && failure(refusal.said, false);
    const lasting = status < 500 && status !== 408 && status !== 429;
    return failure(say.httpError({ status, answer }), lasting, secondsAsked(response, now));
  } catch (error) {
    if (timeout.aborted) return failure(say.noAnswer({ timeoutSeconds: TIMEOUT_SECONDS }), false);
    return failure(systemFailureOf(error, messageOf(Object(error).cause ?? error)) || say.noConnection(), false);
  }
}
