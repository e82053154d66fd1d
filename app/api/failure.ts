import type { z } from 'zod';
import { AppError, type ErrorBody, httpStatusOf } from '../contract/errors.ts';
import { log } from '../platform/log.ts';

function explained(error: unknown): AppError {
  if (error instanceof AppError) return error;
  // Express marks an address that it could not read, or a file that it could not send, with a status.
  if (error instanceof Error && 'status' in error && Number(error.status) < 500) {
    return error.status === 404
      ? new AppError('not_found', 'There is no such file.')
      : new AppError('invalid', error.message);
  }
  log.error(error, 'A request failed');
  return new AppError('internal', 'Something went wrong in the server. Its log has the cause.');
}

export function answerTo(error: unknown): { status: number; body: z.infer<typeof ErrorBody> } {
  const { code, message } = explained(error);
  return { status: httpStatusOf[code], body: { error: { code, message } } };
}
