import { WebSocket } from 'ws';

/** The open socket, or the HTTP status with which it was refused. */
export function trySocket(url: string, token: string, headers: object = {}): Promise<WebSocket | number> {
  const socket = new WebSocket(url.replace('http', 'ws'), {
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  return new Promise((resolve, reject) => {
    socket.on('open', () => resolve(socket)).on('error', reject);
    socket.on('unexpected-response', (_, response) => resolve(response.resume().statusCode ?? 0));
  });
}

export async function openSocket(url: string, token: string): Promise<WebSocket> {
  const socket = await trySocket(url, token);
  if (typeof socket === 'number') throw new Error(`The socket was refused with ${socket}`);
  return socket;
}
