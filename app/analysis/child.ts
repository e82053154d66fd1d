import { AppError, type ErrorCode, messageOf } from '../contract/errors.ts';
import { type Jobs, jobs } from './jobs.ts';

export type Reply = { result: unknown } | { code: ErrorCode; message: string };

process.once('disconnect', () => process.exit());
process.once('message', ({ job, input }: { job: keyof Jobs; input: never }) => {
  void jobs[job](input)
    .then(
      (result): Reply => ({ result }),
      (error: unknown): Reply => ({
        code: error instanceof AppError ? error.code : 'internal',
        message: messageOf(error),
      }),
    )
    .then((reply) => process.send?.(reply));
});
