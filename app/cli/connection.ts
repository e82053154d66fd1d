import { type IncomingMessage, request } from 'node:http';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { z } from 'zod';
import type { Client } from '../contract/client.ts';
import { messageOf } from '../contract/errors.ts';
import type { StreamRoutes } from '../contract/index.ts';
import { errorOf, operationRequest, type RouteAddress, streamPath } from '../contract/requests.ts';
import { Home } from '../storage/home.ts';
import { runningServer, type ServerRecord } from '../upkeep/server-record.ts';

export interface Connection {
  client: Client;
  stream: <K extends keyof StreamRoutes>(
    name: K,
    input: z.input<StreamRoutes[K]['input']>,
    body?: Readable,
  ) => Promise<IncomingMessage>;
}

interface Outgoing {
  path: string;
  method: string;
  headers?: Record<string, string>;
  body?: string | Readable;
}

/** Not `fetch`, which gives up after five minutes, refuses some ports, and is slow to load. */
async function send({ ownerPort, ownerToken }: ServerRecord, { body, ...options }: Outgoing): Promise<IncomingMessage> {
  const headers = { ...options.headers, authorization: `Bearer ${ownerToken}` };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request({ ...options, headers, host: '127.0.0.1', port: ownerPort, agent: false }, resolve);
    outgoing.on('error', (error) =>
      reject(new Error(`The server did not answer (${messageOf(error)}). Run \`shopmux doctor\`.`)),
    );
    if (typeof body === 'object') body.on('error', reject).pipe(outgoing);
    else outgoing.end(body);
  });
  if (answer.statusCode !== 200) throw await errorOf(answer.statusCode!, json(answer));
  return answer;
}

/** The running server may be older than this command, and then does not list every route. */
async function routeOf({ routes }: ServerRecord, name: string): Promise<RouteAddress> {
  return routes?.[name] ?? (await import('../contract/index.ts')).routeAddresses[name]!;
}

/** Each call goes to the server that `find` gives then. */
export function connectionThrough(find: () => Promise<ServerRecord>): Connection {
  const operation = (name: string) => async (input: object) => {
    const record = await find();
    return json(await send(record, operationRequest(await routeOf(record, name), input)));
  };
  return {
    // With a `then`, the client would pass for a promise.
    client: new Proxy({} as Client, { get: (_, name: string) => (name === 'then' ? undefined : operation(name)) }),
    async stream(name, input, body) {
      const record = await find();
      const route = await routeOf(record, name);
      return send(record, { path: streamPath(route, input), method: route.method, body });
    },
  };
}

export function connectionTo(record: ServerRecord): Connection {
  return connectionThrough(async () => record);
}

/** A command that asks for a secret calls this first, so that nobody types one in vain. */
export async function requireServer(home: Home = new Home()): Promise<ServerRecord> {
  const record = await runningServer(home);
  if (record) return record;
  throw new Error(`shopmux is not running in ${home.root}. Start it with \`shopmux start\`.`);
}

export async function connect(home: Home): Promise<Connection> {
  return connectionTo(await requireServer(home));
}

let found: Promise<ServerRecord> | undefined;

/** This home's server, with its owner's rights. */
export const { client: api, stream } = connectionThrough(() => (found ??= requireServer()));

/** Gives a store's slug, or its name, by its id. */
export async function storeNames(field: 'slug' | 'name'): Promise<Map<string | null, string>> {
  return new Map((await api.listStores({})).map((store) => [store.id, store[field]]));
}
