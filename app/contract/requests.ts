// Every command loads this file, so it imports no schema: zod takes longer to load than Node takes to start.
import { AppError, type ErrorCode } from './errors.ts';
import { say } from './messages.ts';
import type { Route } from './operation.ts';
import { asMessage } from './text.ts';

/** All that a client needs of a route, since the server checks the input. */
export type RouteAddress = Pick<Route, 'method' | 'path'>;

function place(route: RouteAddress, input: object, restInQuery: boolean): { path: string; rest: object } {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = route.path.replace(/:(\w+)/g, (_, name: string) => {
    const value = encodeURIComponent(rest.get(name));
    rest.delete(name);
    return value;
  });
  const query = restInQuery && rest.size ? `?${new URLSearchParams([...rest]).toString()}` : '';
  return { path: `/api${path}${query}`, rest: Object.fromEntries(rest) };
}

export function streamPath(route: RouteAddress, input: object): string {
  return place(route, input, true).path;
}

export function operationRequest(
  route: RouteAddress,
  input: object,
): { path: string; method: string; body?: string; headers?: Record<string, string> } {
  const hasBody = route.method !== 'GET' && route.method !== 'DELETE';
  const { path, rest } = place(route, input, !hasBody);
  const body = hasBody ? { body: JSON.stringify(rest), headers: { 'content-type': 'application/json' } } : {};
  return { path, method: route.method, ...body };
}

/** A proxy before the server may answer in its place, with any body. */
export async function errorOf(status: number, body: Promise<unknown>): Promise<AppError> {
  const { code, message }: { code: ErrorCode; message: unknown } = Object(Object(await body.catch(() => {})).error);
  return typeof message === 'string'
    ? new AppError(code, asMessage(message))
    : new AppError('unavailable', say.badAnswer({ status }));
}
