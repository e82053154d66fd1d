import { type Request, type RequestHandler, Router } from 'express';
import { ipKeyGenerator, rateLimit } from 'express-rate-limit';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { type Operations, operations, type StreamRoutes, streamRoutes } from '../contract/index.ts';
import type { liveRoutes } from '../contract/live.ts';
import { looseName } from '../contract/names.ts';
import type { Operation, StreamRoute } from '../contract/operation.ts';
import { REQUEST_KEY_HEADER, STARTS_WORK } from '../contract/request-keys.ts';
import { shownWithin } from '../contract/text.ts';
import { type Admission, readerOf } from './admission.ts';
import type { Exchange, Handlers, Served } from './handlers.ts';
import { bodyReader, parseInput } from './input.ts';
import { say } from './messages.ts';
import { describeApi } from './openapi.ts';
import { RequestKeys } from './request-keys.ts';
import { alertHandlers, approvalHandlers, effectHandlers } from './routes/approvals.ts';
import { authHandlers } from './routes/auth.ts';
import { businessHandlers } from './routes/business.ts';
import { historyHandlers } from './routes/history.ts';
import { routineHandlers, skillHandlers } from './routes/library.ts';
import { feedHandlers } from './routes/live.ts';
import { ruleHandlers } from './routes/rules.ts';
import { scheduleHandlers } from './routes/schedules.ts';
import { channelHandlers, providerHandlers, systemHandlers } from './routes/settings.ts';
import { backendHandlers, connectionHandlers, storeHandlers, workerHandlers } from './routes/stores.ts';
import { fileHandlers, taskHandlers } from './routes/tasks.ts';

const WINDOW_MINUTES = 15;
const FAILURES_PER_NAME = 10;
const FAILURES_PER_ADDRESS = 100;

function failures(limit: number, keyOf: (request: Request) => string): RequestHandler {
  return rateLimit({
    limit,
    windowMs: WINDOW_MINUTES * 60_000,
    skipSuccessfulRequests: true,
    standardHeaders: true,
    legacyHeaders: false,
    validate: false,
    keyGenerator: (request) => `${ipKeyGenerator(request.ip ?? '')} ${keyOf(request)}`,
    handler: (_request, _response, next) =>
      next(new AppError('rate_limited', say.tooManyPasswords({ minutes: WINDOW_MINUTES }))),
  });
}

/** For a route that checks the password of whoever `nameOf` gives. */
function passwordLimits(nameOf: (request: Request) => unknown): RequestHandler[] {
  const keyOf = (request: Request): string => {
    const name = nameOf(request);
    return typeof name === 'string' ? looseName(name) : '';
  };
  return [failures(FAILURES_PER_NAME, keyOf), failures(FAILURES_PER_ADDRESS, () => '')];
}

type ApiHandlers = Handlers<Operations & Omit<StreamRoutes, keyof typeof liveRoutes>>;
type AnyHandler = (input: object, caller: Caller, exchange: Exchange) => unknown;

const VERBS = { GET: 'get', POST: 'post', PUT: 'put', PATCH: 'patch', DELETE: 'delete' } as const;

/** A request whose key has been seen is answered with the work that the first one started. */
function oncePerKey(keys: RequestKeys, start: AnyHandler, read: AnyHandler): AnyHandler {
  return async (input, caller, exchange) => {
    const { request } = exchange;
    const key = request.get(REQUEST_KEY_HEADER);
    if (!key) return start(input, caller, exchange);
    const started = async (): Promise<string> => ((await start(input, caller, exchange)) as { id: string }).id;
    return read({ id: await keys.once([caller.id, request.path, key], started) }, caller, exchange);
  };
}

function serveOperation(route: Operation, handler: AnyHandler, { admission, rules }: Served): RequestHandler {
  return async (request, response) => {
    // The caller is checked again, since reading the body takes as long as its sender likes.
    const caller = admission.admit(request, route);
    const input = parseInput(route.input, request, request.params, request.body);
    // An operation is answered once the browsers follow any rule that it has changed.
    const output = await rules.applying(() => handler(input, caller, { request, response }));
    if (route.method !== 'GET') admission.recheck();
    const reader = readerOf(request);
    response.json(route.output.parse((reader === 'program' ? output : shownWithin(output, reader)) ?? {}));
  };
}

function serveStream(route: StreamRoute, handler: AnyHandler, admission: Admission): RequestHandler {
  return async (request, response) => {
    const caller = admission.admit(request, route);
    if (route.carries === 'socket') throw new AppError('invalid', say.isWebSocket());
    admission.keepOpen(request, caller, response, () => response.destroy());
    await handler(parseInput(route.input, request, request.params), caller, { request, response });
  };
}

/** Every route of the contract, each behind admission. */
export function apiRouter(served: Served, version: string): Router {
  const { admission } = served;
  const handlers: ApiHandlers = {
    ...systemHandlers(served),
    ...authHandlers(served),
    ...storeHandlers(served),
    ...backendHandlers(served),
    ...workerHandlers(served),
    ...providerHandlers(served),
    ...connectionHandlers(served),
    ...taskHandlers(served),
    ...fileHandlers(served),
    ...feedHandlers(served),
    ...approvalHandlers(served),
    ...alertHandlers(served),
    ...effectHandlers(served),
    ...routineHandlers(served),
    ...scheduleHandlers(served),
    ...ruleHandlers(served),
    ...channelHandlers(served),
    ...skillHandlers(served),
    ...historyHandlers(served),
    ...businessHandlers(served),
  };
  const router = Router();
  const byName = handlers as unknown as Record<string, AnyHandler>;
  const keys = new RequestKeys(served.database);
  for (const [name, reader] of Object.entries(STARTS_WORK))
    byName[name] = oncePerKey(keys, byName[name]!, byName[reader]!);
  const readBody = bodyReader(admission);
  let description: object | undefined;
  const limits: Record<string, RequestHandler[]> = {
    signIn: passwordLimits((request: Request) => request.body?.name),
    changePassword: passwordLimits((request) => admission.callerOf(request).name),
  };
  router.use((_request, response, next) => {
    // Nothing under /api, a downloaded page included, may run on the console's origin.
    response.set({ 'cache-control': 'no-store', 'content-security-policy': "sandbox; default-src 'none'" });
    next();
  });
  router.get('/openapi.json', (_request, response) =>
    response.json((description ??= describeApi(version, admission.cookieName))),
  );
  for (const [name, route] of Object.entries<Operation>(operations)) {
    const serve = serveOperation(route, byName[name] as AnyHandler, served);
    router[VERBS[route.method]](route.path, readBody(route), limits[name] ?? [], serve);
  }
  for (const [name, route] of Object.entries<StreamRoute>(streamRoutes)) {
    router[VERBS[route.method]](route.path, serveStream(route, byName[name] as AnyHandler, admission));
  }
  router.use((request) => {
    admission.callerOf(request);
    throw new AppError('not_found', say.noRoute());
  });
  return router;
}
