import { lookup } from 'node:dns/promises';
import { type IncomingMessage, request as httpRequest, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../contract/errors.ts';
import { isPublicAddress } from '../../policy/domains.ts';
import { hostOf, matches, portOf } from '../../policy/patterns.ts';
import type { StoreRules } from '../rules.ts';

export interface ProxyCaller {
  rules: Pick<StoreRules, 'domains' | 'paused'>;
  blocked(text: string): void;
}

/** The address to connect to. It is looked up once, so a name cannot pass the check and then point elsewhere. */
async function publicAddressOf(host: string): Promise<string> {
  const own = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  const found = (await lookup(host.replace(/^\[|\]$/g, ''), { all: true, order: 'ipv4first' })).map(
    ({ address }) => address,
  );
  if (!found[0] || found.some((address) => !isPublicAddress(address) || own.includes(address))) {
    throw new Error('a task cannot reach this computer or its network');
  }
  return found[0];
}

/** A jail's only way to the internet. */
export class JailProxy {
  constructor(
    private readonly identify: (request: IncomingMessage) => ProxyCaller | undefined,
    private readonly resolve: (host: string) => Promise<string> = publicAddressOf,
  ) {}

  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { url, host, port } = await this.destination(request, request.url ?? '', false);
      const { 'proxy-authorization': _, ...headers } = request.headers;
      const options = { host, port, method: request.method, path: url.pathname + url.search };
      const onward = httpRequest({ ...options, headers: { ...headers, host: url.host }, agent: false }, (reply) => {
        // Node reads statuses that it would throw at writing.
        const { statusCode = 0, headers } = reply;
        pipeline(reply, response.writeHead(statusCode < 100 ? 502 : statusCode, headers), () => {});
      });
      response.on('close', () => onward.destroy());
      pipeline(
        request,
        onward.on('error', () => response.destroy()),
        () => {},
      );
    } catch (error) {
      response
        .writeHead(403, messageOf(error).replace(/[^ -~]/g, ''), { connection: 'close' })
        .end(`${messageOf(error)}\n`);
    }
  }

  async tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    client.on('error', () => client.destroy());
    try {
      const { host, port } = await this.destination(request, `https://${request.url}/`, true);
      const server = connect(port, host, () => client.write('HTTP/1.1 200 Connected\r\n\r\n'));
      server.write(head);
      pipeline(client, server, client, () => {});
    } catch (error) {
      client.end(`HTTP/1.1 403 ${messageOf(error).replace(/[^ -~]/g, '')}\r\nConnection: close\r\n\r\n`);
    }
  }

  private async destination(
    request: IncomingMessage,
    address: string,
    isTunnel: boolean,
  ): Promise<{ url: URL; host: string; port: number }> {
    const caller = this.identify(request);
    if (!caller) throw new Error('This task has no network now.');
    const url = new URL(address);
    try {
      const { domains, paused } = caller.rules;
      // A tunnel hides its paths, so a host with a blocked path is blocked whole.
      const hidesBlocked =
        isTunnel && domains.blocked.some((each) => matches({ ...each, path: undefined }, url, 'block'));
      const refusal = paused
        ? 'the store is paused'
        : (domains.refusesPage(url.href) ?? (hidesBlocked && 'it is in the block list'));
      if (refusal) throw new Error(refusal);
      return { url, host: await this.resolve(hostOf(url)), port: portOf(url) };
    } catch (error) {
      const text = `Blocked a direct request to ${url.host}: ${messageOf(error)}.`;
      caller.blocked(text);
      throw new Error(text);
    }
  }
}
