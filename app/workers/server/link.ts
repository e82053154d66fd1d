import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { performServerHandshake, type ServerHttp2Stream } from 'node:http2';
import type { Duplex } from 'node:stream';
import { AppError } from '../../contract/errors.ts';
import { Calls } from '../calls.ts';
import { say } from '../messages.ts';
import { forSession, type ServerCalls, STREAMS, type WorkerCalls, SESSION, SESSION_WINDOW_BYTES } from '../protocol.ts';

/** The server's end of a worker's connection: HTTP/2, on which the worker opens every stream. */
export class WorkerLink {
  /** Aborted once nothing more will cross it. */
  readonly closed: AbortSignal;
  readonly ready: Promise<void>;
  calls!: Calls<WorkerCalls>;
  private readonly expected = new Map<string, (stream: Duplex) => void>();

  constructor(socket: Duplex, ours: ServerCalls, services: Record<string, (stream: Duplex) => void>) {
    const closing = new AbortController();
    this.closed = closing.signal;
    setMaxListeners(0, this.closed);
    const session = performServerHandshake(forSession(socket), SESSION);
    const close = (): void => {
      closing.abort(new AppError('unavailable', say.contactLost()));
      session.destroy();
      socket.destroy();
    };
    this.close = close;
    // After a goodbye the session would wait for its streams to end.
    socket.on('close', close).on('end', close);
    session.on('error', close).on('goaway', close).on('close', close);
    session.on('stream', (stream: ServerHttp2Stream, headers) => {
      const name = headers[':path']?.slice(1) ?? '';
      const take = this.expected.get(name) ?? (Object.hasOwn(services, name) ? services[name] : undefined);
      this.expected.delete(name);
      stream.on('error', () => {});
      if (!take || stream.destroyed || stream.closed) return void stream.destroy();
      stream.respond();
      take(stream);
    });
    this.ready = this.arrivalOf(STREAMS.calls).then((stream) => {
      session.setLocalWindowSize(SESSION_WINDOW_BYTES);
      this.calls = new Calls(stream.on('close', close), ours);
    });
  }

  readonly close: () => void;

  /** `ask` has the worker open a stream of the given name. `answer` is that call's own. */
  async open<T>(ask: (name: string) => Promise<T>): Promise<{ stream: Duplex; answer: Promise<T> }> {
    const name = randomUUID();
    const [arrival, answer] = [this.arrivalOf(name), ask(name)];
    try {
      return { stream: await Promise.race([arrival, answer.then(() => arrival)]), answer };
    } finally {
      this.expected.delete(name);
    }
  }

  private arrivalOf(name: string): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      const fail = (): void => reject(this.closed.reason);
      this.closed.addEventListener('abort', fail);
      this.expected.set(name, (stream) => {
        this.closed.removeEventListener('abort', fail);
        resolve(stream);
      });
    });
  }
}
