import { AppError, type ErrorCode, messageOf } from '../contract/errors.ts';
import { packJson } from '../contract/stored-text.ts';
import { say } from './messages.ts';

export type ReadingJobs = Record<string, (input: never) => Promise<object>>;

/** `json` is the result or the error's text, packed. A result's `parts` hold buffers, so they travel beside it. */
export interface Reply {
  json: string;
  parts?: unknown;
  error?: ErrorCode;
}

/** The server holds a reply whole. */
const MAX_REPLY_MB = 64;

function packed(result: { parts?: unknown }): Reply {
  const { parts } = result;
  try {
    const json = packJson(parts ? { ...result, parts: undefined } : result);
    if (json.length <= MAX_REPLY_MB * 2 ** 20) return { json, parts };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new AppError('too_large', say.resultTooLarge({ max: MAX_REPLY_MB }));
}

function failed(error: unknown): Reply {
  if (error instanceof AppError) return { error: error.code, json: packJson(error.text) };
  // A string or a buffer that could not be made.
  if (error instanceof RangeError)
    return { error: 'too_large', json: packJson(say.fileTooLarge({ message: error.message })) };
  return { error: 'internal', json: packJson(say.unreadable({ said: messageOf(error) })) };
}

/** The child's side of a `FileReader`. */
export function serve(jobs: ReadingJobs): void {
  process.once('disconnect', () => process.exit());
  process.on('message', ({ job, input }: { job: string; input: never }) => {
    void jobs[job]!(input)
      .then(packed)
      .catch(failed)
      .then((reply) => process.send?.(reply));
  });
}
