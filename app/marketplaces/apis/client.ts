import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { request as httpRequest } from 'undici';
import { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { hasCode, readAtMost } from '../../platform/files.ts';
import { dispatcherFor } from '../../platform/outbound.ts';
import { oneLine } from '../../platform/text.ts';
import { say } from './messages.ts';
import { Pace, requireShortHold } from './pace.ts';
import { ApiError, type Failure, failedAs, jsonIn, type Reply, wordsIn } from './replies.ts';
import type { Api, ApiRequest, ApiService, Credentials } from './service.ts';

export interface Access {
  credentials: Credentials;
  /** An origin that stands for all the service's hosts. */
  endpoint: string | null;
}

interface ClientOptions {
  version: string;
  /** Hears that the credentials were turned down, or with no error that they were taken. */
  onVerdict?(refusal?: ApiError): void;
}

interface Token {
  value: string;
  renewAt: number;
}

const MEGABYTES = 256;
const MAX_BYTES = MEGABYTES * 2 ** 20;
const SILENCE_MS = 60_000;
const RETRY_MS = 250;
/** How often a request that may be repeated is, after each kind of failure. */
const RETRIES: Partial<Record<Failure, number>> = { throttled: 12, lost: 4, unreachable: 3, denied: 1, credentials: 1 };
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
const TOKENS = { name: 'tokens', perSecond: 2, burst: 10 };

const Granted = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.number().default(3600),
  refresh_token: z.string().optional(),
});

function failureOf(status: number): Failure | undefined {
  if (status >= 200 && status < 300) return undefined;
  if (status >= 500 || status === 408) return 'lost';
  return ({ 401: 'credentials', 403: 'denied', 429: 'throttled' } as const)[status] ?? 'refused';
}

/** `Retry-After` is in seconds, or is a date. */
function retryAfterMs({ headers }: Reply): number | undefined {
  const value = String(headers['retry-after']);
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms >= 0 ? ms : undefined;
}

/** The one way to a marketplace's API. It holds a connection's token and its pace, and follows no redirect. */
export class ApiClient {
  private readonly paces = new Map<string, Pace>();
  private readonly closing = new AbortController();
  private token: Token | undefined;
  private renewal: Promise<Token> | undefined;
  /** The last few, for as long as an answer could quote one. */
  private tokensSeen: string[] = [];

  constructor(
    private readonly service: ApiService,
    public access: Access,
    private readonly options: ClientOptions,
  ) {}

  with(given: AbortSignal): Api {
    const signal = AbortSignal.any([given, this.closing.signal]);
    // Dozens of reports wait on them at once.
    setMaxListeners(Infinity, given, signal);
    const repeated = async <T>(request: ApiRequest, schema: z.ZodType<T>, unless?: Failure): Promise<T> =>
      this.parse(await this.repeat(async () => (await this.turn(request, signal))(request), signal, unless), schema);
    return {
      read: (request, schema) => repeated(request, schema),
      start: (request, schema) => repeated(request, schema, 'lost'),
      turn: (request) => this.repeat(() => this.turn(request, signal), signal),
      pages: (page) => this.pages(page),
      download: (url, isGzipped) => this.download(url, isGzipped, signal),
      parse: (body, schema) => this.parse(body, schema),
      quote: (words) => this.quote(words),
    };
  }

  /** Ends every call, with the reason as its error. */
  close(reason: Error): void {
    this.closing.abort(reason);
  }

  private async repeat<T>(attempt: () => Promise<T>, signal: AbortSignal, unless?: Failure): Promise<T> {
    const counts: Partial<Record<Failure, number>> = {};
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const { failure, reply } = error;
        const count = (counts[failure] = (counts[failure] ?? 0) + 1);
        const asked = (reply && retryAfterMs(reply)) ?? 0;
        if (failure === unless || count > (RETRIES[failure] ?? 0)) {
          if (failure === 'credentials') this.options.onVerdict?.(error);
          throw error;
        }
        requireShortHold(this.service.name, asked);
        const pause = failedAs(error, 'lost', 'unreachable') ? RETRY_MS * 2 ** (count - 1) : 0;
        await sleep(Math.max(asked, pause), undefined, { signal });
      }
    }
  }

  private async turn(next: ApiRequest, signal: AbortSignal): Promise<(request: ApiRequest) => Promise<unknown>> {
    await this.paceOf(next).take(next.cost ?? 1, signal);
    const token = await this.currentToken();
    signal.throwIfAborted();
    return async (request) => {
      const headers = { ...this.service.headers(token.value, this.access.credentials), ...request.headers };
      try {
        const { body } = await this.exchange({ ...request, headers }, signal);
        this.options.onVerdict?.();
        return body;
      } catch (error) {
        // Amazon answers an expired token as it does a missing role.
        if (failedAs(error, 'credentials', 'denied') && this.token === token) this.token = undefined;
        throw error;
      }
    };
  }

  private async currentToken(): Promise<Token> {
    if (this.token && Date.now() < this.token.renewAt) return this.token;
    this.renewal ??= this.newToken().finally(() => (this.renewal = undefined));
    return (this.token = await this.renewal);
  }

  private async newToken(): Promise<Token> {
    const { service, access } = this;
    const form = service.signIn(access.credentials);
    if (typeof form === 'string') return { value: form, renewAt: Infinity };
    const request: ApiRequest = { ...form, method: 'POST', limit: TOKENS };
    await this.paceOf(request).take(1, this.closing.signal);
    const { body } = await this.exchange(request, this.closing.signal).catch((error: unknown) => {
      throw failedAs(error, 'refused', 'denied') ? this.errorFor('credentials', error.reply!) : error;
    });
    const { access_token: value, expires_in: seconds, refresh_token: refreshToken } = this.parse(body, Granted);
    this.tokensSeen = [value, ...this.tokensSeen.slice(0, 3)];
    if (service.lasting) this.access = { ...access, credentials: service.lasting(access.credentials, refreshToken) };
    return { value, renewAt: Date.now() + seconds * 900 };
  }

  private async exchange(request: ApiRequest, signal: AbortSignal): Promise<Reply> {
    const { method, host, path, query, json, form } = request;
    const url = new URL(path, this.access.endpoint ?? `https://${host}`);
    // Amazon does not read a plus sign as a space.
    url.search = new URLSearchParams(query).toString().replaceAll('+', '%20');
    const body = form ? new URLSearchParams(form).toString() : JSON.stringify(json);
    const type = form ? 'application/x-www-form-urlencoded;charset=UTF-8' : 'application/json';
    const headers = { accept: 'application/json', ...(body && { 'content-type': type }), ...request.headers };
    const { content, ...received } = await this.transfer(url, { method, headers, body }, signal);
    const reply = { ...received, body: jsonIn(content) };

    const { failure = failureOf(reply.status), allowance } = this.service.inspect?.(reply) ?? {};
    const pace = this.paceOf(request);
    if (allowance) pace.correct(allowance);
    const asked = failure && retryAfterMs(reply);
    if (failure === 'throttled' || asked) pace.throttled(asked);
    else pace.answered();
    if (failure) throw this.errorFor(failure, reply);
    return reply;
  }

  private async transfer(
    url: URL,
    init: { method: ApiRequest['method']; headers?: Record<string, string>; body?: string },
    signal: AbortSignal,
  ): Promise<Omit<Reply, 'body'> & { content: Buffer }> {
    const userAgent = `shopmux/${this.options.version} (Language=TypeScript; Agent/shopmux)`;
    try {
      const { statusCode, headers, body } = await httpRequest(url, {
        ...init,
        headers: { ...init.headers, 'user-agent': userAgent },
        dispatcher: dispatcherFor(url),
        headersTimeout: SILENCE_MS,
        bodyTimeout: SILENCE_MS,
        signal,
      });
      return { status: statusCode, headers, content: await readAtMost(body, MAX_BYTES, () => this.tooLarge()) };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AppError) throw error;
      // An error's message could hold the address, and a download's address is a secret.
      const said = String((error as NodeJS.ErrnoException).code ?? 'network');
      const failure = hasCode(error, ...NEVER_CONNECTED) ? 'unreachable' : 'lost';
      throw new ApiError(failure, say[failure]({ service: this.service.name, said }));
    }
  }

  private download(link: string, isGzipped: boolean, signal: AbortSignal): ReturnType<Api['download']> {
    const [url, service] = [URL.parse(link), this.service.name];
    const allowed = ['https:', URL.parse(this.access.endpoint ?? '')?.protocol];
    if (!url || !allowed.includes(url.protocol)) throw new ApiError('refused', say.unsafeLink({ service }));
    return this.repeat(async () => {
      const { content, ...received } = await this.transfer(url, { method: 'GET' }, signal);
      const failure = failureOf(received.status);
      if (failure)
        throw this.errorFor(/lost|throttled/.test(failure) ? 'lost' : 'refused', { ...received, body: null });
      const [, charset] = /charset="?([\w-]+)/i.exec(String(received.headers['content-type'])) ?? [];
      return { content: isGzipped ? await this.unzip(content) : content, charset };
    }, signal);
  }

  private unzip(content: Buffer): Promise<Buffer> {
    return promisify(gunzip)(content, { maxOutputLength: MAX_BYTES }).catch((error: unknown) => {
      if (hasCode(error, 'ERR_BUFFER_TOO_LARGE')) throw this.tooLarge();
      throw new ApiError('lost', say.lost({ service: this.service.name, said: 'gzip' }));
    });
  }

  private async pages<T>(
    page: (token: string | undefined) => Promise<{ items: T[]; next?: string | null }>,
  ): Promise<T[]> {
    const [all, tokens] = [[] as T[][], new Set<string>()];
    for (let token: string | undefined; ; ) {
      const { items, next } = await page(token);
      all.push(items);
      if (!next) return all.flat();
      if (tokens.has(next)) throw new ApiError('lost', say.endlessPages({ service: this.service.name }));
      tokens.add((token = next));
    }
  }

  private parse<T>(body: unknown, schema: z.ZodType<T>): T {
    const { data, error } = schema.safeParse(body);
    if (!error) return data;
    const said = this.quote(error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`));
    throw new ApiError('lost', say.unexpected({ service: this.service.name, said }));
  }

  private quote(words: string[]): string {
    const kept = this.service.fields.flatMap(({ name, isSecret }) => (isSecret && this.access.credentials[name]) || []);
    const secrets = [...kept, ...this.tokensSeen].flatMap((secret) => [secret, encodeURIComponent(secret)]);
    const text = secrets.reduce((left, secret) => left.replaceAll(secret, '[hidden]'), [...new Set(words)].join(': '));
    return oneLine(text, 300);
  }

  private errorFor(failure: Failure, reply: Reply): ApiError {
    const said = this.quote([`HTTP ${reply.status}`, ...wordsIn(reply.body)]);
    return new ApiError(failure, say[failure]({ service: this.service.name, said }), reply);
  }

  private tooLarge(): AppError {
    return new AppError('too_large', say.tooLarge({ service: this.service.name, megabytes: MEGABYTES }));
  }

  private paceOf({ host, limit }: ApiRequest): Pace {
    const key = `${host} ${limit.name}`;
    if (!this.paces.has(key)) this.paces.set(key, new Pace(this.service.name, limit));
    return this.paces.get(key)!;
  }
}
