import { systemFailureOf } from './system-failures.ts';
import type { Message, Text } from './text.ts';

export const httpStatusOf = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  stale: 412,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;
export type ErrorCode = keyof typeof httpStatusOf;

/** A failure that its reader can act on: the message gives the cause and the next step. */
export class AppError extends Error {
  constructor(
    readonly code: ErrorCode,
    readonly text: Message,
  ) {
    super(String(text));
  }
}

/** For input that cannot be used. */
export function refuse(why: Message): never {
  throw new AppError('invalid', why);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** As `messageOf`, for a person: it can be shown in either language. */
export function textOf(error: unknown): Text {
  return error instanceof AppError ? error.text : systemFailureOf(error, messageOf(error));
}
