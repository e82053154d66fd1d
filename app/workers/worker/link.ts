import { hash } from 'node:crypto';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { type ClientHttp2Session, connect } from 'node:http2';
import { request as secureRequest } from 'node:https';
import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import type { Duplex } from 'node:stream';
import { errorFrom } from '../../contract/client.ts';
import { text } from 'node:stream/consumers';
import type { Home } from '../../storage/home.ts';
import { ownVersion } from '../version.ts';
import {
  forSession,
  LINK_PATH,
  MACHINE_HEADER,
  UPGRADE,
  VERSION_HEADER,
  SESSION,
  SESSION_WINDOW_BYTES,
} from '../protocol.ts';

const CONNECT_MS = 10_000;
const KEEP_ALIVE_MS = 5000;

export interface ServerAddress {
  url: URL;
  token: string;
  /** A certificate to trust, for a server whose own is self-signed. */
  ca?: Buffer;
}

function upgrade({ url, token, ca }: ServerAddress, home: Home): Promise<Socket> {
  const headers = {
    connection: 'Upgrade',
    upgrade: UPGRADE,
    authorization: `Bearer ${token}`,
    [VERSION_HEADER]: ownVersion(),
    [MACHINE_HEADER]: hash('sha256', `${hostname()} ${home.root}`),
  };
  const send = url.protocol === 'https:' ? secureRequest : plainRequest;
  return new Promise((resolve, reject) => {
    const refused = async (answer: IncomingMessage): Promise<never> => {
      throw await errorFrom(new Response(await text(answer), { status: answer.statusCode }));
    };
    const request = send(new URL(LINK_PATH, url), { headers, ca, agent: false, timeout: CONNECT_MS });
    request
      .on('timeout', () => request.destroy(new Error('it did not answer')))
      .on('error', reject)
      .on('response', (answer) => void refused(answer).catch(reject))
      .on('upgrade', (_, socket, head) => {
        socket.unshift(head);
        resolve(socket.setTimeout(0).setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS));
      })
      .end();
  });
}

/** A worker's end of its connection to the server. */
export class ServerLink {
  readonly closed: Promise<void>;
  private readonly session: ClientHttp2Session;

  private constructor(private readonly socket: Socket) {
    this.session = connect('http://server', { createConnection: () => forSession(socket), ...SESSION });
    this.session
      .on('error', () => this.close())
      .on('goaway', () => this.close())
      .on('connect', () => this.session.setLocalWindowSize(SESSION_WINDOW_BYTES));
    // The session itself would wait for every stream to be read to its end.
    this.closed = new Promise<void>((resolve) => socket.once('close', () => resolve())).then(() => this.close());
    socket.once('end', () => this.close());
  }

  static async dial(server: ServerAddress, home: Home): Promise<ServerLink> {
    return new ServerLink(await upgrade(server, home));
  }

  open(name: string): Duplex {
    return this.session.request({ ':method': 'POST', ':path': `/${name}` }).on('error', () => {});
  }

  close(): void {
    this.session.destroy();
    this.socket.destroy();
  }
}
