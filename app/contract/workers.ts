import { z } from 'zod';
import { Id, Instant, Name, operation, ShownText } from './operation.ts';

/** Another computer that holds some stores' browsers. */
export const Worker = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(['ready', 'starting', 'away']).describe('`starting` is connected, and cannot take tasks yet'),
  problem: ShownText.nullable(),
  host: z.string().nullable(),
  lastSeenAt: Instant.nullable().describe('When it last connected or left'),
  slots: z.int(),
  running: z.int(),
  openBrowsers: z.int(),
  stores: z.array(z.string()),
});
export type Worker = z.infer<typeof Worker>;

export const workerOperations = {
  listWorkers: operation({
    method: 'GET',
    path: '/workers',
    summary: 'The other computers that run stores, with their health, load and stores',
    access: 'admin',
    output: z.array(Worker),
  }),
  addWorker: operation({
    method: 'POST',
    path: '/workers',
    summary: 'Name a worker. Its token is shown only now',
    access: 'admin',
    input: z.object({ name: Name }),
    output: z.object({ name: z.string(), token: z.string() }),
  }),
  removeWorker: operation({
    method: 'DELETE',
    path: '/workers/:worker',
    summary: 'Revoke a worker’s token. Its stores come back paused, without their sign-ins',
    access: 'admin',
    input: z.object({ worker: Id }),
  }),
  moveStore: operation({
    method: 'PUT',
    path: '/stores/:store/worker',
    summary: 'Move a store, with its sign-ins, to a worker or, with null, to the server’s own computer',
    access: 'admin',
    input: z.object({ store: Id, worker: Id.nullable() }),
  }),
};
