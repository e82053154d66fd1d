import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { AppError, messageOf } from '../contract/errors.ts';
import { shown, type Text } from '../contract/text.ts';
import { type Endpoint, listenOnLoopback } from '../platform/endpoint.ts';
import { readJson } from '../platform/json.ts';
import { say } from './messages.ts';
import { type CallUsage, Meter } from './meter.ts';
import { featuresToDrop, type OptionalFeature, RequestBody, withoutFeatures } from './optional-features.ts';
import {
  type Call,
  describeOutage,
  describeRefusal,
  isMessage,
  post,
  replyChunks,
  replyText,
  type Upstream,
  withoutKey,
} from './upstream.ts';

/** What one session may do through the relay. */
export interface RelayAccess {
  upstream: Upstream;
  /** The relay token is dead, and its calls are cut off, once this is aborted. */
  signal: AbortSignal;
  /** The provider has answered this task before, so a failure is likely to pass. */
  proven: boolean;
  /** Makes of the agent's request the one that is sent. */
  rewrite?(body: RequestBody): RequestBody;
  /** Why the next call may not be made, if it may not. */
  refusal(): string | undefined;
  used(usage: CallUsage): void;
  /** `forGood` where waiting will not mend it. */
  failed(cause: Text, forGood: boolean): void;
  notice(text: Text): void;
}

const REQUEST_LIMITS = { bytes: 32 * 2 ** 20, values: 500_000, depth: 200 };
/** A limit is checked before a call and charged after it, so calls at once must be few. */
const MAX_CALLS_AT_ONCE = 3;
const PATH = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/;
const REQUEST_HEADERS = /^(anthropic-(beta|version)|user-agent|x-app|x-claude-code-session-id)$/;
const TRIES_UNTIL_PROVEN = 3;
const ABOUT_ACCOUNT = [401, 402, 403];
/** OpenRouter answers 404 where no host of the model can take the request. */
const ABOUT_REQUEST = [400, 404, 413, 422];
const BUSY = [429, 503, 529];
/** Claude Code gives up when asked to wait for over a minute, so a longer wait is handed to it in pieces. */
const WAIT_SECONDS = { piece: 50, longest: 300 };
const REPLY_HEADERS = /^(content-type|retry-after|x-should-retry|request-id)$/;

function refuse(response: ServerResponse, status: number, message: string, retry = false): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': String(retry) });
  response.end(JSON.stringify({ type: 'error', error: { type: 'api_error', message } }));
}

function begin(response: ServerResponse, { status, headers }: Response): ServerResponse {
  return response.writeHead(status, Object.fromEntries([...headers].filter(([name]) => REPLY_HEADERS.test(name))));
}

/** One session's calls to its provider, and what they have shown of it. */
class RelaySession {
  callsUnderWay = 0;
  private hasWorked = false;
  private failures = 0;
  private notBefore = 0;
  private readonly dropped: OptionalFeature[] = [];

  constructor(readonly access: RelayAccess) {}

  async forward(call: Call<RequestBody>, response: ServerResponse): Promise<void> {
    if (Date.now() < this.notBefore) return this.askToWait(response);
    try {
      if (call.path.includes('/count_tokens')) await this.count(call, response);
      else await this.answer(call.body, await this.ask(call), response);
    } catch (error) {
      if (call.signal.aborted || response.headersSent) return void response.destroy();
      this.fail(response, describeOutage(this.access.upstream, error));
    }
  }

  private async count(call: Call<RequestBody>, response: ServerResponse): Promise<void> {
    const reply = await post(this.access.upstream, call);
    const text = await replyText(reply);
    begin(response, reply).end(withoutKey(this.access.upstream, text));
  }

  /** Where nothing helps it gives the first refusal, on which Claude Code may compact or mend the conversation. */
  private async ask(call: Call<RequestBody>): Promise<Response> {
    const { upstream } = this.access;
    const body = withoutFeatures(call.body, this.dropped);
    const first = await post(upstream, { ...call, body });
    for (const tried of ABOUT_REQUEST.includes(first.status) ? featuresToDrop(body, this.hasWorked) : []) {
      const reply = await post(upstream, { ...call, body: withoutFeatures(body, tried) });
      if (ABOUT_REQUEST.includes(reply.status)) {
        await reply.body?.cancel();
        continue;
      }
      if (reply.ok) {
        this.dropped.push(...tried);
        const without = tried.map(({ name }) => name);
        this.access.notice(say.conceded({ model: upstream.model, without }));
      }
      await first.body?.cancel();
      return reply;
    }
    return first;
  }

  private async answer(asked: RequestBody, reply: Response, response: ServerResponse): Promise<void> {
    const { upstream } = this.access;
    // Not every proxy labels a stream as one.
    const isStream = asked.stream && !/json|html/.test(reply.headers.get('content-type') ?? '');
    if (reply.ok && isStream) return this.stream(asked, reply, response);
    const text = await replyText(reply);
    if (reply.ok && isMessage(text)) {
      this.charge(new Meter(asked).note(text));
      return void begin(response, reply).end(text);
    }
    const cause = describeRefusal(upstream, reply.status, text);
    // Some gateways report an error with 200.
    if (reply.status < 400) return this.fail(response, cause);
    this.noteFailure(reply.status, cause);
    const seconds = Number(reply.headers.get('retry-after'));
    if (BUSY.includes(reply.status) && seconds > WAIT_SECONDS.piece && seconds <= WAIT_SECONDS.longest) {
      this.notBefore = Date.now() + seconds * 1000;
      return this.askToWait(response);
    }
    begin(response, reply).end(withoutKey(upstream, text));
  }

  private async stream(asked: RequestBody, reply: Response, response: ServerResponse): Promise<void> {
    const meter = new Meter(asked);
    begin(response, reply).flushHeaders();
    try {
      await pipeline(meter.watch(replyChunks(reply)), response, { end: false });
    } finally {
      this.charge(meter);
    }
    response.end();
  }

  private charge(meter: Meter): void {
    if (!meter.sawMessage) return;
    this.hasWorked = true;
    this.access.used(meter.total(this.access.upstream.price));
  }

  private askToWait(response: ServerResponse): void {
    const seconds = Math.min(WAIT_SECONDS.piece, Math.ceil((this.notBefore - Date.now()) / 1000));
    refuse(response.setHeader('retry-after', seconds), 429, `${this.access.upstream.name} asked for a pause.`, true);
  }

  private fail(response: ServerResponse, cause: Text): void {
    this.noteFailure(502, cause);
    refuse(response, 502, shown(cause), true);
  }

  /** A task's first call is its check of the provider. Claude Code alone would retry a bad key for three minutes. */
  private noteFailure(status: number, cause: Text): void {
    const isBroken = status >= 500 && !BUSY.includes(status) && !this.access.proven && !this.hasWorked;
    this.access.failed(cause, ABOUT_ACCOUNT.includes(status) || (isBroken && ++this.failures >= TRIES_UNTIL_PROVEN));
  }
}

/** Carries an agent's calls to its provider, so that the key stays in the server and every call is metered. */
export class Relay {
  private constructor(
    private readonly server: Server,
    private readonly sessions: Map<string, RelaySession>,
    readonly endpoint: Endpoint,
  ) {}

  static async start(): Promise<Relay> {
    const sessions = new Map<string, RelaySession>();
    const server = createServer((request, response) => {
      admit(sessions.get(String(request.headers['x-api-key'])), request, response).catch((error: unknown) => {
        if (response.headersSent) return void response.destroy();
        const status = error instanceof AppError ? (error.code === 'too_large' ? 413 : 400) : 500;
        refuse(response.setHeader('connection', 'close'), status, messageOf(error));
      });
    });
    return new Relay(server, sessions, await listenOnLoopback(server));
  }

  open(access: RelayAccess): { baseUrl: string; token: string } {
    const token = randomBytes(32).toString('base64url');
    if (!access.signal.aborted) this.sessions.set(token, new RelaySession(access));
    access.signal.addEventListener('abort', () => this.sessions.delete(token));
    return { baseUrl: `http://127.0.0.1:${this.endpoint.port}`, token };
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }
}

async function admit(
  session: RelaySession | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const path = request.url ?? '';
  if (!session) return refuse(response, 401, 'This token belongs to no running task.');
  if (request.method !== 'POST' || !PATH.test(path))
    return refuse(response, 404, 'The relay carries only the Messages API.');
  if (session.callsUnderWay >= MAX_CALLS_AT_ONCE) return refuse(response, 429, 'Too many calls at once.', true);

  const caller = new AbortController();
  response.on('close', () => caller.abort());
  const signal = AbortSignal.any([session.access.signal, caller.signal]);
  const sent = Object.entries(request.headers).filter(([name]) => REQUEST_HEADERS.test(name));
  const headers = Object.fromEntries(sent.map(([name, value]) => [name, String(value)]));
  session.callsUnderWay++;
  try {
    const body = RequestBody.safeParse(await readJson(request, REQUEST_LIMITS)).data;
    if (!body) return refuse(response, 400, 'Send a Messages request, with no tools that the provider would run.');
    const refusal = session.access.refusal();
    if (refusal) return refuse(response, 402, refusal);
    await session.forward({ path, headers, body: session.access.rewrite?.(body) ?? body, signal }, response);
  } finally {
    session.callsUnderWay--;
  }
}
