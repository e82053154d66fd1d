import { z } from 'zod';
import { decoded } from './stored-text.ts';
import { Message, type Text } from './text.ts';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Below `/api`. A `:name` segment is filled from the input's field of that name. */
  path: string;
  summary: string;
  /** A member is further limited to the stores that they were given. */
  access: 'public' | 'member' | 'admin';
}

/** A JSON operation. Input fields that are not in the path travel in the query (GET, DELETE) or the body. */
export interface Operation<I extends z.ZodObject = z.ZodObject, O extends z.ZodType = z.ZodType> extends Route {
  input: I;
  output: O;
}

/** An input or an output that is left out is the empty object. */
export function operation<I extends z.ZodObject = typeof Nothing, O extends z.ZodType = typeof Nothing>(
  spec: Route & { input?: I; output?: O },
): Operation<I, O> {
  return { input: Nothing, output: Nothing, ...spec } as Operation<I, O>;
}

/** A route that carries bytes, an event stream or a WebSocket. */
export interface StreamRoute<I extends z.ZodObject = z.ZodObject> extends Route {
  input: I;
  carries: 'bytes' | 'events' | 'socket';
}

export function streamRoute<I extends z.ZodObject>(spec: StreamRoute<I>): StreamRoute<I> {
  return spec;
}

export const Nothing = z.object({});
export const Id = z.string().min(1).max(200);
export const Name = z.string().trim().min(1).max(200);
export const Instant = z.iso.datetime();

/** A field of an output. The server gives it a `Text`, and the caller gets a string in the language that it asked for. */
export const ShownText = z.preprocess((text: Text) => (text instanceof Message ? String(text) : text), z.string());

/** A field of a call from Python: a string, or `{"code": …, "params": {…}}`. */
export const SentText = z
  .union([z.string(), z.object({ code: z.string(), params: z.record(z.string(), z.unknown()).default({}) })])
  .transform((sent, context): Text => {
    const text = typeof sent === 'string' ? sent : decoded(sent);
    if (text === undefined) context.addIssue('There is no such message, or it lacks a parameter');
    return text ?? z.NEVER;
  });
