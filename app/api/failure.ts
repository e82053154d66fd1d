import type { z } from 'zod';
import { AppError, type ErrorBody, httpStatusOf } from '../contract/errors.ts';
import { log } from '../platform/log.ts';

function explained(error: unknown): AppError {
  if (error instanceof AppError) return error;
  // Express marks what it could not read with a status. A JSON error's message would quote the body.
  if (error instanceof Error && 'status' in error && Number(error.status) < 500) {
    if (error.status === 413) return new AppError('too_large', 'The body is larger than 8 MB (16 KB for signing in).');
    if (error.status === 404) return new AppError('not_found', 'There is no such file.');
    return new AppError('invalid', error instanceof SyntaxError ? 'The body is not a JSON object.' : error.message);
  }
  log.error(error, 'A request failed');
  return new AppError('internal', 'Something went wrong in the server. Its log has the cause.');
}

export function answerTo(error: unknown): { status: number; body: z.infer<typeof ErrorBody> } {
  const { code, message } = explained(error);
  return { status: httpStatusOf[code], body: { error: { code, message } } };
}
