import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import { queryOf } from './gate.ts';

const MAX_DEPTH = 64;

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= MAX_DEPTH || Object.values(value).some((each) => isTooDeep(each, depth + 1));
}

/** A field that the route does not know is an error: a misspelt limit must not pass for no limit. */
export function parseInput(schema: z.ZodObject, request: IncomingMessage, params: object, body: object = {}): object {
  if (Array.isArray(body)) throw new AppError('invalid', 'The body must be a JSON object.');
  if (isTooDeep(body)) throw new AppError('too_large', `The body is nested more than ${MAX_DEPTH} deep.`);
  const { proof: _, ...query } = Object.fromEntries(queryOf(request));
  const parsed = schema.strict().safeParse({ ...query, ...body, ...params });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
  throw new AppError('invalid', issues.join('; ').slice(0, 2000));
}
