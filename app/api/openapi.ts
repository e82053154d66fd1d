import { z } from 'zod';
import { operations, streamRoutes } from '../contract/index.ts';
import type { Operation, StreamRoute } from '../contract/operation.ts';
import { ErrorBody } from './handlers.ts';

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function json(schema: object): object {
  return { 'application/json': { schema } };
}

function successOf(route: Operation | StreamRoute): object {
  if ('output' in route) return { 200: { description: 'Done', content: json(schemaOf(route.output, 'output')) } };
  if (route.carries === 'socket') return { 101: { description: 'A WebSocket' } };
  return { 200: { description: 'Done', content: { [route.carries === 'events' ? 'text/event-stream' : '*/*']: {} } } };
}

function describeRoute(operationId: string, route: Operation | StreamRoute): object {
  const { properties = {}, required = [] } = schemaOf(route.input, 'input');
  const sends = route.method !== 'GET' && route.method !== 'DELETE';
  const placeOf = (name: string): string => {
    if (route.path.split('/').includes(`:${name}`)) return 'path';
    return sends && 'output' in route ? 'body' : 'query';
  };
  const fields = Object.entries(properties);
  const body = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([name]) => placeOf(name) === 'body')),
    required: required.filter((name) => placeOf(name) === 'body'),
    additionalProperties: false,
  };
  return {
    operationId,
    summary: route.summary,
    description: route.access === 'admin' ? 'For admins only.' : undefined,
    security: route.access === 'public' ? [] : undefined,
    parameters: fields
      .filter(([name]) => placeOf(name) !== 'body')
      .map(([name, schema]) => ({ name, in: placeOf(name), required: required.includes(name), schema })),
    requestBody: sends ? { content: 'output' in route ? json(body) : { 'application/octet-stream': {} } } : undefined,
    responses: { ...successOf(route), default: { $ref: '#/components/responses/Failure' } },
  };
}

export function describeApi(version: string, cookieName: string): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Operation | StreamRoute>({ ...operations, ...streamRoutes })) {
    const path = `/api${route.path.replace(/:(\w+)/g, '{$1}')}`;
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeRoute(name, route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'shopmux', version },
    security: [{ token: [] }, { cookie: [], proof: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        cookie: { type: 'apiKey', in: 'cookie', name: cookieName },
        proof: { type: 'apiKey', in: 'query', name: 'proof' },
      },
      responses: {
        Failure: { description: 'The cause and the next step', content: json(schemaOf(ErrorBody, 'output')) },
      },
    },
  };
}
