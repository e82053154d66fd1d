import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';

/** A hosted service before a browser: it wants a header, names an address of its inside, and reorders each message's keys. */
export async function startHostedCdp(token: string, browserUrl: () => string) {
  const isAllowed = (headers: Record<string, unknown>) => headers['x-token'] === token;
  const server = createServer(({ headers }, response) => {
    response
      .writeHead(isAllowed(headers) ? 200 : 401)
      .end(JSON.stringify({ webSocketDebuggerUrl: 'ws://inside.invalid/session' }));
  });
  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request, socket, head) => {
    if (!isAllowed(request.headers)) return void socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    const browser = new WebSocket(browserUrl()).on('error', () => socket.destroy());
    browser.once('open', () =>
      sockets.handleUpgrade(request, socket, head, (client) => {
        client.on('message', (data: Buffer) => browser.send(data.toString())).on('close', () => browser.terminate());
        browser.on('close', () => client.terminate());
        browser.on('message', (data: Buffer) =>
          client.send(JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(data.toString())).reverse()))),
        );
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const unplug = () => {
    server.close();
    for (const client of sockets.clients) client.terminate();
  };
  return { url: `http://127.0.0.1:${port}`, unplug, plugIn: () => void server.listen(port, '127.0.0.1') };
}
