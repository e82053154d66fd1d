import { shown } from '../../contract/text.ts';
import { excessIn, type JsonLimits } from '../../platform/json.ts';

export type Params = Record<string, unknown>;

export interface Command {
  id: number;
  method: string;
  params: Params;
  sessionId?: string;
}

export const MAX_COMMAND_BYTES = 32 * 1024 * 1024;
/** Chrome's parser gives up at 300 levels, with a reply that names no request. */
const MAX_NESTING = 200;
export const COMMAND_LIMITS: JsonLimits = { bytes: MAX_COMMAND_BYTES, values: 2_000_000, depth: MAX_NESTING };
/** Ids from here down are the mux's own, so a client's ids never need rewriting. */
export const FIRST_OWN_ID = -1_000_000_000;

export const Code = {
  parse: -32700,
  invalid: -32600,
  failed: -32000,
  noSession: -32001,
  /** Nothing was done, because a person has control. The command may be sent again. */
  held: -32010,
} as const;

export class CdpError extends Error {
  constructor(
    message: string,
    readonly code: number = Code.failed,
  ) {
    super(message);
  }
}

export function isParams(value: unknown): value is Params {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether any string in the value, at any depth, passes the test. */
export function holdsString(value: unknown, test: (text: string) => boolean): boolean {
  if (typeof value === 'string') return test(value);
  if (typeof value === 'object') for (const key in value) if (holdsString((value as Params)[key], test)) return true;
  return false;
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export interface Malformed {
  id?: number;
  sessionId?: string;
  error: CdpError;
}

/** Checked by hand: this runs for every command, where a schema would cost more than the routing. */
export function parseCommand(frame: Buffer): Command | Malformed {
  const excess = frame.length > COMMAND_LIMITS.values && excessIn(frame, COMMAND_LIMITS);
  if (excess) {
    const id = /^\{"id": ?(\d{1,9}),/.exec(frame.toString('latin1', 0, 20))?.[1];
    return { id: id ? Number(id) : undefined, error: new CdpError(`The command ${shown(excess)}.`, Code.invalid) };
  }
  let message: unknown;
  try {
    message = JSON.parse(frame.toString());
  } catch {
    return { error: new CdpError('The message is not JSON.', Code.parse) };
  }
  const { id, method, params = {}, sessionId } = isParams(message) ? message : ({} as Params);
  const session = typeof sessionId === 'string' && sessionId ? sessionId : undefined;
  const invalid = (why: string): Malformed => ({
    id: typeof id === 'number' ? id : undefined,
    sessionId: session,
    error: new CdpError(why, Code.invalid),
  });
  if (typeof id !== 'number' || (id | 0) !== id || id <= FIRST_OWN_ID) {
    return invalid(`A command needs a 32-bit whole number above ${FIRST_OWN_ID} as its "id".`);
  }
  if (typeof method !== 'string') return invalid('A command needs a string as its "method".');
  if (params !== null && !isParams(params)) return invalid('"params" must be an object.');
  if (typeof (sessionId ?? '') !== 'string') return invalid('"sessionId" must be a string.');
  if (frame.length > 2 * MAX_NESTING && isTooDeep(params, 1))
    return invalid(`"params" nests over ${MAX_NESTING} levels.`);
  return { id, method, params: params ?? {}, sessionId: session };
}

const SESSION_KEY = ',"sessionId":"';

/** Chrome writes `sessionId` as a message's last key, so a message can be routed without parsing it. */
export function sessionIdOf(message: Buffer): string | undefined {
  const tail = message.toString('latin1', Math.max(0, message.length - 80));
  const start = tail.endsWith('"}') ? tail.lastIndexOf(SESSION_KEY) : -1;
  const id = start < 0 ? undefined : tail.slice(start + SESSION_KEY.length, -2);
  return id?.includes('"') ? undefined : id;
}

export function withoutSessionId(message: Buffer, sessionId: string): Buffer {
  return Buffer.concat([message.subarray(0, -(SESSION_KEY.length + sessionId.length + 2)), Buffer.from('}')]);
}

/** A reply's id or an event's method, which Chrome writes first. */
export function subjectOf(message: Buffer): number | string {
  const head = message.toString('latin1', 0, 96);
  return head.startsWith('{"id":') ? Number.parseInt(head.slice(6), 10) : head.slice(11, head.indexOf('"', 11));
}
