import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Server } from '../../app/main.ts';
import { EMPTY_JOB } from '../../app/task-records/row.ts';
import { Cdp } from '../support/cdp.ts';

/** A task's hold on a store's browser, with every action allowed. */
export function taskAt({ home, mux, records }: Server, storeId: string) {
  const taskId = randomUUID();
  // A download is recorded with its task. The record has ended, so that the queue leaves it alone.
  const by = { userId: 'owner', startedBy: 'owner', parent: null, batch: null };
  const what = { kind: 'client', plan: 'none', marketplace: null, goal: 'Browse', job: EMPTY_JOB } as const;
  records.insert({ id: taskId, storeId, storeSlug: storeId, ...by, ...what });
  records.setStatus(taskId, 'done');
  const workspace = home.workspace(taskId);
  mkdirSync(workspace, { recursive: true });
  const notices: string[] = [];
  const notice = (_: string, said: unknown) => void notices.push(String(said));
  const lease = mux.lease({
    taskId,
    storeId,
    workspace,
    outside: true,
    notice,
    mayReadCookies: () => false,
    authority: { decide: () => 'allow' },
  });
  const connect = () => Cdp.connect(lease.cdpUrl);
  return { workspace, notices, lease, connect, open: async (url?: string) => (await connect()).open(url) };
}
