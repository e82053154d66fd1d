// The server's side of a worker's leases, over a real link, with the worker's answers written here.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Calls } from '../../app/workers/calls.ts';
import { listFolder, readFolderFile } from '../../app/workers/folder-files.ts';
import { type ServerCalls, STREAMS, type WorkerCalls } from '../../app/workers/protocol.ts';
import { ConnectedWorker } from '../../app/workers/server/connected-worker.ts';

async function connected(more: Partial<WorkerCalls> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'shopmux-leases-'));
  const [here, there] = [join(root, 'here'), join(root, 'there')];
  for (const folder of [here, there]) mkdirSync(join(folder, 'downloads'), { recursive: true });
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const session = connect(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`).on('error', () => {});
  const [socket] = await once(listener, 'connection');
  const deps: any = {
    home: { store: () => here, run: (name: string) => join(root, name) },
    records: { nextFence: () => 1, ofStore: () => ({ id: 'north' }) },
    host: { downloaded: vi.fn() },
    relay: { port: 1 },
  };
  const worker = new ConnectedWorker({ id: 'north' } as any, 'machine', socket, deps);
  onTestFinished(() => {
    worker.link.close();
    session.destroy();
    listener.close();
    rmSync(root, { recursive: true });
  });
  const open = (name: string) => session.request({ ':method': 'POST', ':path': `/${name}` }).on('error', () => {});
  const answers: Partial<WorkerCalls> = {
    welcome: async () => ({ host: 'north', slots: 1, claudeFolder: '', copiesFolder: '', relayPort: 2 }),
    assign: async () => ({}),
    openLease: async () => ({ workspace: there }),
    stateOf: ({ fence }) => ({ fence, idleMs: 0 }),
    listFiles: () => listFolder(there, true),
    async readFile({ path, stream }) {
      const { content, bytes } = await readFolderFile(there, path);
      pipeline(content, open(stream).resume(), () => {});
      return { bytes };
    },
    permit() {},
    endLease() {},
    forgetLease() {},
    ...more,
  };
  const server = new Calls<ServerCalls>(open(STREAMS.calls), answers);
  await worker.start('', '', () => ({ stores: [], siteRules: [], ownPorts: [] }));
  const lease = worker.lease({ taskId: 'task', storeId: 'store', workspace: here, mayReadCookies: () => false } as any);
  return { here, there, server, lease, downloaded: deps.host.downloaded };
}

it('keeps a task’s files when a copy is asked for while its lease ends', async () => {
  let forget!: () => void;
  const forgotten = new Promise<void>((resolve) => (forget = resolve));
  let late: Promise<unknown> | undefined;
  const { here, there, lease } = await connected({
    async listFiles() {
      if (late) await forgotten;
      late ??= lease.fetchDownload('downloads/sales.csv');
      return listFolder(there, true);
    },
    forgetLease() {
      rmSync(there, { recursive: true });
      forget();
    },
  });
  writeFileSync(join(there, 'downloads/sales.csv'), 'sales');
  await lease.end();
  await late;
  expect(readdirSync(join(here, 'downloads'))).toEqual(['sales.csv']);
});

it('does not take a folder that could not be read for an empty one', async () => {
  const { here, there, lease } = await connected();
  writeFileSync(join(there, 'downloads/sales.csv'), 'sales');
  await lease.sync();
  rmSync(there, { recursive: true });
  symlinkSync(there, there);
  await expect(lease.sync()).rejects.toThrow();
  expect(readdirSync(join(here, 'downloads'))).toEqual(['sales.csv']);
});

it('keeps a store’s earlier download when a person downloads another of that name on a worker', async () => {
  const { here, there, server, downloaded } = await connected();
  writeFileSync(join(here, 'downloads/sales.csv'), 'May');
  writeFileSync(join(there, 'downloads/sales.csv'), 'June');
  await server.call('downloaded', { file: { storeId: 'store', path: 'downloads/sales.csv' } as any });
  const paths = [join(here, 'downloads/sales.csv'), downloaded.mock.calls[0][0].path];
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['May', 'June']);
});

it('gives a routine on a worker its own limit for a call', async () => {
  const prepareJail = vi.fn(async () => ({ env: {}, wrapper: '' }));
  const { here: workspace, lease } = await connected({ prepareJail });
  const request = { taskId: 'task', store: null, token: null, workspace, readable: [], endpoints: [] };
  await lease.jail({ ...request, kind: 'script', callSeconds: 3600 });
  expect(prepareJail).toHaveBeenCalledWith(expect.objectContaining({ callSeconds: 3600 }));
});

it('cuts off a worker that never answers the end of a lease', async () => {
  const { lease } = await connected({ endLease: () => new Promise(() => {}) });
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const ended = lease.end();
  vi.runAllTimers();
  vi.useRealTimers();
  await expect(ended).rejects.toThrow();
  expect(lease.isLost).toBe(true);
});
