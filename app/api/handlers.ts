import type { Request, Response } from 'express';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import type { Caller } from '../contract/auth.ts';
import { AppError, type ErrorCode, httpStatusOf } from '../contract/errors.ts';
import type { Operation, StreamRoute } from '../contract/operation.ts';
import { coded } from '../contract/stored-text.ts';
import type { ServerStatus } from '../contract/system.ts';
import { type Reader, shown } from '../contract/text.ts';
import type { Services } from '../parts.ts';
import { log } from '../platform/log.ts';
import type { Admission } from './admission.ts';
import { say } from './messages.ts';

/** What the routes call. Each group of them names the few that it uses. */
export type Served = Services & { url: string; status: () => ServerStatus; admission: Admission };

export interface Exchange {
  request: Request;
  response: Response;
}

/** Aborted when the caller hangs up before the answer. */
export function cancellationOf(response: Response): AbortSignal {
  const cancelled = new AbortController();
  const cancel = (): void => cancelled.abort(new AppError('conflict', say.cancelled()));
  response.on('close', () => response.writableEnded || cancel());
  return cancelled.signal;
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

/** A socket's handler throws to refuse, before the connection is upgraded; what it returns then takes the socket. */
export type SocketHandlers<Group extends Record<string, StreamRoute>> = {
  [K in keyof Group]: (
    input: z.output<Group[K]['input']>,
    caller: Caller,
  ) => (socket: WebSocket, reader: Reader) => void | Promise<void>;
};

export const ErrorBody = z.object({
  error: z.object({
    code: z.enum(Object.keys(httpStatusOf) as ErrorCode[]),
    message: z.string(),
    messageCode: z.string().optional().describe('Which message it is, such as `stores.noSuchStore`'),
    params: z.record(z.string(), z.unknown()).optional().describe('The values in the message'),
  }),
});

function explained(error: unknown): AppError {
  if (error instanceof AppError) return error;
  // Express marks an address that it could not read, or a file that it could not send, with a status.
  if (error instanceof Error && 'status' in error && Number(error.status) < 500) {
    return error.status === 404
      ? new AppError('not_found', say.noFile())
      : new AppError('invalid', say.unreadableAddress({ said: error.message }));
  }
  log.error(error, 'A request failed');
  return new AppError('internal', say.internal());
}

export function answerTo(error: unknown, reader: Reader): { status: number; body: z.infer<typeof ErrorBody> } {
  const { code, text } = explained(error);
  const { code: messageCode, params } = typeof text === 'string' ? {} : coded(text);
  return { status: httpStatusOf[code], body: { error: { code, message: shown(text, reader), messageCode, params } } };
}
