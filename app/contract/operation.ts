import { z } from 'zod';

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

export function operation<I extends z.ZodObject, O extends z.ZodType>(spec: Operation<I, O>): Operation<I, O> {
  return spec;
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
