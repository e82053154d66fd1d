import type { z } from 'zod';
import type { AppError } from './errors.ts';
import { type Operations, operations, type StreamRoutes, streamRoutes } from './index.ts';
import type { Route } from './operation.ts';
import { errorOf, operationRequest, streamPath } from './requests.ts';

export type InputOf<K extends keyof Operations> = z.input<Operations[K]['input']>;
export type OutputOf<K extends keyof Operations> = z.output<Operations[K]['output']>;
export type Client = { [K in keyof Operations]: (input: InputOf<K>) => Promise<OutputOf<K>> };

/** Makes the request, adding the server's address and the caller's credentials. */
export type Transport = (path: string, init: RequestInit) => Promise<Response>;

export function pathOf<K extends keyof StreamRoutes>(name: K, input: z.input<StreamRoutes[K]['input']>): string {
  return streamPath(streamRoutes[name], input);
}

export function errorFrom(response: Response): Promise<AppError> {
  return errorOf(response.status, response.json());
}

export function createClient(transport: Transport): Client {
  const call = async (route: Route, input: object): Promise<unknown> => {
    const { path, ...init } = operationRequest(route, input);
    const response = await transport(path, init);
    if (!response.ok) throw await errorFrom(response);
    return response.json();
  };
  const entries = Object.entries(operations).map(([name, route]) => [name, (input: object) => call(route, input)]);
  return Object.fromEntries(entries) as Client;
}
