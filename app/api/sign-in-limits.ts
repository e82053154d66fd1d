import type { Request, RequestHandler } from 'express';
import { ipKeyGenerator, rateLimit } from 'express-rate-limit';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';

const WINDOW_MINUTES = 15;
const FAILURES_PER_NAME = 10;
const FAILURES_PER_ADDRESS = 100;

function failures(limit: number, keyOf: (request: Request) => string): RequestHandler {
  const advice = `Wait ${WINDOW_MINUTES} minutes, or get a sign-in link from an admin or \`shopmux link\`.`;
  return rateLimit({
    limit,
    windowMs: WINDOW_MINUTES * 60_000,
    skipSuccessfulRequests: true,
    standardHeaders: true,
    legacyHeaders: false,
    validate: false,
    keyGenerator: (request) => `${ipKeyGenerator(request.ip ?? '')} ${keyOf(request)}`,
    handler: (_request, _response, next) => next(new AppError('rate_limited', `Too many wrong passwords. ${advice}`)),
  });
}

/** For a route that checks the password of whoever `nameOf` gives. */
export function passwordLimits(nameOf: (request: Request) => unknown): RequestHandler[] {
  const keyOf = (request: Request): string => {
    const name = nameOf(request);
    return typeof name === 'string' ? looseName(name) : '';
  };
  return [failures(FAILURES_PER_NAME, keyOf), failures(FAILURES_PER_ADDRESS, () => '')];
}
