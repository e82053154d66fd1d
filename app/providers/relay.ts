import { randomBytes } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import express, { type Request, type Response } from 'express';
import { z } from 'zod';
import { type Endpoint, listenOnLoopback } from '../platform/endpoint.ts';
import { type CallUsage, Meter } from './meter.ts';
import { describeOutage, describeRefusal, post, type Upstream, withoutKey } from './upstream.ts';

/** What one run may do through the relay. */
export interface Grant {
  upstream: Upstream;
  /** Its token is dead, and its calls are cut off, once this is aborted. */
  signal: AbortSignal;
  /** Why the next call may not be made, if it may not. */
  refusal(): string | undefined;
  used(usage: CallUsage): void;
  /** The provider failed in a way that waiting will not mend. */
  failed(cause: string): void;
}

interface Pass extends Grant {
  proven: boolean;
  failures: number;
  calls: number;
}

const MAX_REQUEST = '32mb';
/** A limit is checked before a call and charged after it, so calls at once must be few. */
const MAX_CALLS_AT_ONCE = 3;
const TRIES_UNTIL_PROVEN = 3;
const REQUEST_HEADERS = /^(anthropic-(beta|version)|user-agent|x-app|x-claude-code-session-id)$/;
const REPLY_HEADERS = /^(content-type|retry-after|x-should-retry|request-id)$/;

/** Tools that the provider runs, such as its web fetch, would take the agent past the store's domain lists. */
const Body = z.looseObject({
  tools: z.array(z.looseObject({ type: z.literal('custom').optional() })).optional(),
  mcp_servers: z.never().optional(),
});

function refuse(response: Response, status: number, message: string, retry = false): void {
  response.status(status).set('x-should-retry', String(retry));
  response.json({ type: 'error', error: { type: 'api_error', message } });
}

/** Carries an agent's calls to its provider, so that the key stays in the server and every call is metered. */
export class Relay {
  private constructor(
    private readonly server: Server,
    private readonly passes: Map<string, Pass>,
    readonly endpoint: Endpoint,
  ) {}

  static async start(): Promise<Relay> {
    const passes = new Map<string, Pass>();
    const app = express()
      .use((request, response, next) => {
        response.locals.pass = passes.get(request.get('x-api-key') ?? '');
        if (response.locals.pass) next();
        else refuse(response, 401, 'This token belongs to no running task.');
      })
      .post(['/v1/messages', '/v1/messages/count_tokens'], express.json({ limit: MAX_REQUEST }), (request, response) =>
        admit(response.locals.pass, request, response),
      )
      .use((_, response) => refuse(response, 404, 'The relay carries only the Messages API.'));
    const server = createServer(app.set('env', 'production'));
    return new Relay(server, passes, await listenOnLoopback(server));
  }

  open(grant: Grant): { baseUrl: string; token: string } {
    const token = randomBytes(32).toString('base64url');
    if (!grant.signal.aborted) this.passes.set(token, { ...grant, proven: false, failures: 0, calls: 0 });
    grant.signal.addEventListener('abort', () => this.passes.delete(token));
    return { baseUrl: `http://127.0.0.1:${this.endpoint.port}`, token };
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }
}

async function admit(pass: Pass, request: Request, response: Response): Promise<void> {
  const body = Body.safeParse(request.body).data;
  if (!body) return refuse(response, 400, 'Send a Messages request, with no tools that the provider would run.');
  if (pass.calls >= MAX_CALLS_AT_ONCE) return refuse(response, 429, 'Too many calls at once.', true);
  const refusal = pass.refusal();
  if (refusal) return refuse(response, 402, refusal);

  const caller = new AbortController();
  response.on('close', () => caller.abort());
  const signal = AbortSignal.any([pass.signal, caller.signal]);
  pass.calls++;
  try {
    await forward(pass, request, response, body, signal);
  } catch (error) {
    if (signal.aborted || response.headersSent) return void response.destroy();
    const outage = describeOutage(pass.upstream, error);
    noteFailure(pass, 502, outage);
    refuse(response, 502, outage, true);
  } finally {
    pass.calls--;
  }
}

async function forward(
  pass: Pass,
  request: Request,
  response: Response,
  body: object,
  signal: AbortSignal,
): Promise<void> {
  const counting = request.path.endsWith('/count_tokens');
  const headers = Object.entries(request.headers).filter(([name]) => REQUEST_HEADERS.test(name));
  const reply = await post(pass.upstream, {
    path: `/v1/messages${counting ? '/count_tokens' : ''}${request.query.beta ? '?beta=true' : ''}`,
    headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
    body,
    signal,
  });
  response
    .status(reply.status)
    .set(Object.fromEntries([...reply.headers].filter(([name]) => REPLY_HEADERS.test(name))));
  if (!reply.ok || counting) {
    const text = await reply.text();
    if (!counting) noteFailure(pass, reply.status, describeRefusal(pass.upstream, reply.status, text));
    return void response.end(withoutKey(pass.upstream, text));
  }
  pass.proven = true;
  const meter = new Meter(reply.headers.get('content-type')?.includes('event-stream') ?? false);
  try {
    for await (const chunk of reply.body ?? []) {
      meter.feed(chunk);
      response.write(chunk);
    }
  } finally {
    pass.used(meter.total(pass.upstream.price));
  }
  response.end();
}

/** A run's first call is its check of the provider. Claude Code alone would retry a bad key for three minutes. */
function noteFailure(pass: Pass, status: number, cause: string): void {
  const isAboutAccount = status === 401 || status === 402 || status === 403;
  const neverWorked = !pass.proven && status !== 429 && ++pass.failures >= TRIES_UNTIL_PROVEN;
  if (isAboutAccount || neverWorked) pass.failed(cause);
}
