import { z } from 'zod';
import { type ErrorCode, httpStatusOf } from '../contract/errors.ts';

export const ErrorBody = z.object({
  error: z.object({
    code: z.enum(Object.keys(httpStatusOf) as ErrorCode[]),
    message: z.string(),
    messageCode: z.string().optional().describe('Which message it is, such as `stores.noSuchStore`'),
    params: z.record(z.string(), z.unknown()).optional().describe('The values in the message'),
  }),
});
