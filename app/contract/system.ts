import { z } from 'zod';
import { operation, ShownText } from './operation.ts';

export const Status = z.object({
  running: z.boolean(),
  pid: z.int().nullable(),
  url: z.string().nullable(),
  version: z.string(),
  wrapperFormat: z.int(),
});
export type Status = z.infer<typeof Status>;

export const Check = z.object({ name: z.string(), ok: z.boolean(), detail: ShownText, fix: ShownText.nullable() });
export type Check = z.input<typeof Check>;

export const ServerStatus = Status.extend({
  problems: z.array(Check),
  upgrade: z.string().nullable().describe('A newer version or commit'),
});
export type ServerStatus = z.input<typeof ServerStatus>;

export const systemOperations = {
  health: operation({
    method: 'GET',
    path: '/health',
    summary: 'Answers once the server is ready',
    access: 'public',
    output: z.object({ ok: z.literal(true) }),
  }),
  getStatus: operation({
    method: 'GET',
    path: '/status',
    summary: 'The server’s version, what is wrong with it, and whether there is an upgrade',
    access: 'member',
    output: ServerStatus,
  }),
  drain: operation({
    method: 'POST',
    path: '/drain',
    summary: 'Start no more tasks, and wait for the running ones for up to `seconds`; the step before a stop',
    access: 'admin',
    input: z.object({ seconds: z.number().min(0).max(86_400) }),
  }),
};
