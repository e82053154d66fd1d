import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';

type Page = string | ((request: IncomingMessage, response: ServerResponse) => unknown);

/** A loopback site. Chrome takes every `*.localhost` name for loopback, so one server is many sites. */
export async function startSite(pages: Record<string, Page> = {}) {
  const requests: { host: string; url: string; method: string; headers: IncomingMessage['headers']; body: string }[] =
    [];
  const note = (request: IncomingMessage, body = '') => {
    const { url = '', method = '', headers } = request;
    requests.push({ host: (headers.host ?? '').replace(/:\d+$/, ''), url, method, headers, body });
  };
  const server = createServer(async (request, response) => {
    note(request, Buffer.concat(await request.toArray()).toString());
    const page = pages[(request.url ?? '').replace(/\?.*/, '')] ?? `<title>${request.url}</title><p>${request.url}</p>`;
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (typeof page === 'string') response.end(page);
    else page(request, response);
  });
  const messages: string[] = [];
  new WebSocketServer({ server }).on('connection', (socket, request) => {
    note(request);
    socket.on('message', (data: Buffer) => messages.push(data.toString())).on('error', () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    pages,
    requests,
    /** What pages have sent over WebSockets. */
    messages,
    url: (path = '/', host = '127.0.0.1') => `http://${host}:${port}${path}`,
    got: (path: string) => requests.filter(({ url }) => url.startsWith(path)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
export type Site = Awaited<ReturnType<typeof startSite>>;

export function attachment(name: string, content: string): Page {
  return (_, response) =>
    response.writeHead(200, { 'content-disposition': `attachment; filename="${name}"` }).end(content);
}

export function redirect(to: () => string): Page {
  return (_, response) => response.writeHead(302, { location: to() }).end();
}
