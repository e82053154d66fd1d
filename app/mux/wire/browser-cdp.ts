import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { CdpError, type Command, FIRST_OWN_ID } from './protocol.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
type ParamsOf<M extends keyof Commands> = Commands[M]['paramsType'] extends [] ? object : Commands[M]['paramsType'][0];

interface Call {
  sessionId: string | undefined;
  resolve(result: never): void;
  reject(error: CdpError): void;
}

/** The mux's own side of a browser connection: the calls that it makes, and the events of its own sessions. */
export class BrowserCdp {
  private readonly calls = new Map<number, Call>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private count = 0;
  private gone: CdpError | undefined;

  constructor(readonly write: (message: string) => void) {}

  get size(): number {
    return this.calls.size;
  }

  call<M extends keyof Commands>(
    method: M,
    params: ParamsOf<M>,
    sessionId?: string,
  ): Promise<Commands[M]['returnType']> {
    if (this.gone) return Promise.reject(this.gone);
    const id = FIRST_OWN_ID - (this.count++ % -FIRST_OWN_ID);
    return new Promise((resolve, reject) => {
      this.calls.set(id, { sessionId, resolve, reject });
      this.write(JSON.stringify({ id, method, params, sessionId }));
    });
  }

  /** Sends a client's command as the mux's own, for when the mux must know that it has been carried out. */
  relay({ method, params }: Command, sessionId: string): Promise<object> {
    return this.call(method as 'Input.insertText', params as never, sessionId).then((result: unknown) => result ?? {});
  }

  /** For a call whose only way to fail is that its subject has already gone. */
  async tell<M extends keyof Commands>(method: M, params: ParamsOf<M>, sessionId?: string): Promise<void> {
    await this.call(method, params, sessionId).catch(() => {});
  }

  on<E extends keyof Events>(event: E, listener: (params: Events[E][0], sessionId: string) => void): () => void {
    this.events.on(event, listener);
    return () => this.events.off(event, listener);
  }

  /** A page load brings thousands of events, most of which are not worth parsing. */
  wants(event: string): boolean {
    return event === 'Target.detachedFromTarget' || this.events.listenerCount(event) > 0;
  }

  receive(raw: Buffer): void {
    const { id, method, params, result, error, sessionId = '' } = JSON.parse(raw.toString());
    if (method) {
      if (method === 'Target.detachedFromTarget') this.abandon(params.sessionId);
      this.events.emit(method, params, sessionId);
      return;
    }
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (error) call?.reject(new CdpError(error.message, error.code));
    else call?.resolve(result as never);
  }

  /** Chrome never answers what was pending on a session that has ended. */
  abandon(sessionId: string): void {
    for (const [id, call] of this.calls) {
      if (call.sessionId !== sessionId) continue;
      this.calls.delete(id);
      call.reject(new CdpError('The tab was closed.'));
    }
  }

  close(error: CdpError): void {
    this.gone = error;
    for (const call of this.calls.values()) call.reject(error);
    this.calls.clear();
  }
}
