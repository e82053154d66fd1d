import { once } from 'node:events';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { AppError, messageOf } from '../../contract/errors.ts';
import { jsonIn } from '../../platform/json.ts';
import type { Browser } from '../browser.ts';
import { Calls } from '../calls.ts';
import { say } from '../messages.ts';
import { ask, Refusal } from './http.ts';

const ANSWER_SECONDS = 10;
/** A hosted endpoint may start a browser before it answers. */
const HANDSHAKE_MS = 60_000;
const PING_MS = 20_000;
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const Version = z.object({ webSocketDebuggerUrl: z.url() });

type Headers = Record<string, string>;

export interface Socket extends Pick<Browser, 'send' | 'closed' | 'onMessages'> {
  readonly calls: Calls;
  readonly isOpen: boolean;
  close(): Promise<void>;
}

/** In Chrome's own order of keys, which the mux relies on and a relay may not keep. Undefined if it is not CDP. */
function normalised(message: Buffer): Buffer | undefined {
  const head = message.toString('latin1', 0, 96);
  const tail = message.toString('latin1', Math.max(0, message.length - 80));
  if (/^\{"(id":-?\d+|method":"[\w.]+"),"/.test(head) && /,"sessionId":"[\w-]+"\}$/.test(tail)) return message;
  const { id, method, params, result, error, sessionId } = Object(jsonIn(message.toString()));
  const subject =
    typeof id === 'number'
      ? { id, ...(error ? { error } : { result: result ?? {} }) }
      : { method, params: params ?? {} };
  if (typeof id !== 'number' && typeof method !== 'string') return undefined;
  return Buffer.from(JSON.stringify({ ...subject, sessionId: sessionId || undefined }));
}

function failureOf(status: number): Error {
  if (status === 401 || status === 403) return new Refusal(say.credentialsRefused({ status }));
  const text = say.answeredStatus({ status });
  return status >= 500 ? new AppError('unavailable', text) : new Refusal(text);
}

/** Asks an HTTP address for its browser's WebSocket, whose path changes at every start. */
export async function discover(address: URL, signal: AbortSignal, headers: Headers = {}): Promise<Socket> {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/json\/version)?\/?$/, '/json/version');
  const { status, text } = await ask(url, { signal, headers, seconds: ANSWER_SECONDS });
  // Chrome answers to no other name.
  if (text.startsWith('Host header is specified') && !headers.host)
    return discover(address, signal, { ...headers, host: 'localhost' });
  if (status !== 200) throw failureOf(status);
  const version = Version.safeParse(jsonIn(text));
  if (!version.success) throw new Refusal(say.notADebuggingPort());
  // The browser names itself as it sees itself, which is wrong behind a tunnel; and the headers are for this host alone.
  const told = new URL(version.data.webSocketDebuggerUrl);
  const socketUrl = new URL(`${url.origin.replace('http', 'ws')}${told.pathname}${told.search}`);
  for (const [name, value] of address.searchParams) socketUrl.searchParams.set(name, value);
  return connect(socketUrl, signal, headers);
}

export async function connect(url: URL, signal: AbortSignal, headers: Headers): Promise<Socket> {
  const socket = new WebSocket(url, {
    headers,
    perMessageDeflate: false,
    maxPayload: MAX_MESSAGE_BYTES,
    handshakeTimeout: HANDSHAKE_MS,
  });
  let reason = 'the connection to it was closed';
  const closed = new Promise<string>((resolve) => socket.once('close', () => resolve(reason)));
  socket.on('error', (error) => {
    reason = `the connection to it failed (${messageOf(error)})`;
  });
  socket.once('unexpected-response', (_, { statusCode = 0 }) => socket.emit('error', failureOf(statusCode)));
  // A network that has gone closes nothing. Bytes count, since a long message holds up the answer to a ping.
  socket.once('upgrade', ({ socket: wire }) => {
    let heard = -1;
    const timer = setInterval(() => {
      if (wire.bytesRead === heard) socket.terminate();
      heard = wire.bytesRead;
      socket.ping(undefined, undefined, () => {});
    }, PING_MS).unref();
    void closed.then(() => clearInterval(timer));
  });

  const send = (message: string): void => socket.send(message, () => {});
  const calls = new Calls({ send, closed });
  let listener: ((messages: Buffer[]) => void) | undefined;
  socket.on('message', (data: Buffer) => {
    const message = normalised(data);
    if (message && !calls.take(message)) listener?.([message]);
  });
  await once(socket, 'open', { signal }).catch((error: unknown) => {
    socket.terminate();
    throw error;
  });
  return {
    send,
    closed,
    calls,
    get isOpen() {
      return socket.readyState === socket.OPEN;
    },
    onMessages(given) {
      listener = given;
    },
    async close() {
      socket.terminate();
      await closed;
    },
  };
}
