import { hash } from 'node:crypto';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { BackendFields } from '../contract/backends.ts';
import { AppError, textOf } from '../contract/errors.ts';
import { isLoopback } from '../platform/outbound.ts';
import type { Backend } from './backend.ts';
import { parseAddress, patiently, Refusal } from './foreign/http.ts';
import { connect, discover, type Socket } from './foreign/socket.ts';
import { say } from './messages.ts';

/** A browser that is being restarted is given this long to come back. */
const RETURN_SECONDS = 5;
const MAX_HEADERS = 20;
const RESERVED_HEADER = /^(connection|upgrade|keep-alive|expect|content-length|transfer-encoding|sec-websocket-.*)$/;
const CHROMES_PATH = /\/(devtools\/browser(\/[^/]*)?|json\/version\/?)?$/;

interface Endpoint {
  url: URL;
  headers: Record<string, string>;
}

function endpointOf({ cdpUrl = '', headers: given = {} }: BackendFields): Endpoint {
  const url = parseAddress(cdpUrl, say.cdpAddress(), ['http', 'https', 'ws', 'wss']);
  if (url.pathname.includes('/devtools/page/')) {
    throw new AppError('invalid', say.tabAddress({ host: url.host }));
  }
  const headers = Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));
  if (Object.keys(headers).length > MAX_HEADERS)
    throw new AppError('invalid', say.tooManyHeaders({ max: MAX_HEADERS }));
  try {
    for (const [name, value] of Object.entries(headers)) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
      if (RESERVED_HEADER.test(name)) throw new Error(name);
    }
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    if (credentials !== ':') headers.authorization ??= `Basic ${Buffer.from(credentials).toString('base64')}`;
  } catch {
    throw new AppError('invalid', say.badHeader());
  }
  return { url: Object.assign(url, { username: '', password: '', hash: '' }), headers };
}

/** A hosted service tells its browsers apart by path, query or header. */
function claimOf({ url, headers }: Endpoint): string {
  const place = [
    isLoopback(url.hostname) ? 'localhost' : url.hostname,
    url.port,
    url.pathname.replace(CHROMES_PATH, ''),
  ];
  const sorted = (pairs: Iterable<string[]>): string[] => [...pairs].map((pair) => pair.join('=')).sort();
  const whole = JSON.stringify([place, sorted(url.searchParams), sorted(Object.entries(headers))]);
  return `cdp:${hash('sha256', whole)}`;
}

async function reach({ url, headers }: Endpoint, signal: AbortSignal): Promise<Socket> {
  if (url.protocol.startsWith('http')) return discover(url, signal, headers);
  return connect(url, signal, headers).catch((error: unknown) => {
    if (!(error instanceof Refusal && url.pathname.includes('/devtools/browser/'))) throw error;
    // The id in the path lasted only until the browser was restarted.
    const address = new URL(url.href.replace('ws', 'http'));
    address.pathname = url.pathname.replace(CHROMES_PATH, '');
    return discover(address, signal, headers);
  });
}

export const cdp: Backend = {
  title: 'A CDP endpoint',
  fields: { cdpUrl: 'required', headers: 'optional' },
  describe(fields) {
    const endpoint = endpointOf(fields);
    return { label: endpoint.url.origin, claim: claimOf(endpoint) };
  },
  source({ cdpUrl, headers }) {
    const endpoint = endpointOf({ cdpUrl, headers });
    return {
      join: (signal) => reach(endpoint, signal),
      async open(signal) {
        try {
          return { socket: await patiently(RETURN_SECONDS, signal, () => reach(endpoint, signal)), started: false };
        } catch (error) {
          const text = say.unreachable({ origin: endpoint.url.origin, cause: textOf(error), advice: say.startIt() });
          throw new AppError('unavailable', text);
        }
      },
    };
  },
};
