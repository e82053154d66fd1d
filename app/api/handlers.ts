import type { Request, Response } from 'express';
import type { WebSocket } from 'ws';
import type { z } from 'zod';
import type { Caller } from '../contract/auth.ts';
import type { Operation, StreamRoute } from '../contract/operation.ts';

export interface Exchange {
  request: Request;
  response: Response;
}

type Handler<R extends { input: z.ZodType }, Result> = (
  input: z.output<R['input']>,
  caller: Caller,
  exchange: Exchange,
) => Result | Promise<Result>;

/**
 * One function for each route of a contract group. The caller has the route's `access` by the time it runs. An
 * operation returns its output, or nothing where that is empty; a stream route writes the response itself.
 */
export type Handlers<Group> = {
  [K in keyof Group]: Group[K] extends Operation
    ? Handler<Group[K], OutputOf<Group[K]>>
    : Group[K] extends StreamRoute
      ? Handler<Group[K], void>
      : never;
};

type OutputOf<O extends Operation> = z.input<O['output']> extends Record<string, never> ? void : z.input<O['output']>;

/** It throws to refuse, before the connection is upgraded; what it returns then takes the socket. */
export type SocketHandlers<Group extends Record<string, StreamRoute>> = {
  [K in keyof Group]: (
    input: z.output<Group[K]['input']>,
    caller: Caller,
  ) => (socket: WebSocket) => void | Promise<void>;
};
