import { mkdirSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { relative } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import type { Plans } from '../../browsers/backend.ts';
import { Browsers } from '../../browsers/pool.ts';
import { AppError } from '../../contract/errors.ts';
import { LiveInput, type LiveOutput } from '../../contract/live.ts';
import { asMessage, type Text } from '../../contract/text.ts';
import { Engine } from '../../engine/engine.ts';
import { Mux } from '../../mux/mux.ts';
import { skippingFrames } from '../../mux/pages/frame-skipping.ts';
import { unlessSame } from '../../mux/rules.ts';
import type { MuxHost, RuleSnapshot, StoreAccess, Viewer } from '../../mux/types.ts';
import { listenOnLoopback } from '../../platform/endpoint.ts';
import { removeFolder } from '../../platform/files.ts';
import { removeInside } from '../../platform/workspace.ts';
import type { Home } from '../../storage/home.ts';
import type { SettingsFile } from '../../storage/settings.ts';
import { Calls, onLines, sendLine } from '../calls.ts';
import { listFolder, readFolderFile, TRANSFERS, writeFolderFile } from '../folder-files.ts';
import { say } from '../messages.ts';
import { ProfileTransfer } from '../profile-transfer.ts';
import { type Folder, type ServerCalls, STREAMS, type WorkerCalls, type WorkerStore } from '../protocol.ts';
import { HeldTasks } from './held-tasks.ts';
import type { ServerLink } from './link.ts';
import type { Runs } from './runs.ts';

export interface SessionSetup {
  home: Home;
  settings: SettingsFile;
  link: ServerLink;
  runs: Runs;
  claudeFolder: string;
  ready: () => void;
}

function join(one: Duplex, other: Duplex): void {
  pipeline(one, other, one, () => {});
}

function show(stream: Duplex, watch: (send: (output: LiveOutput<Text>) => void) => Viewer): void {
  const send = skippingFrames(
    () => stream.writableLength,
    (output, written) => sendLine(stream, output, written),
  );
  const viewer = watch(send);
  onLines(stream, (input) => viewer.input(LiveInput.parse(input)));
  stream.on('end', () => stream.end()).on('close', () => viewer.close());
}

/** Does the server's bidding for as long as one connection lasts. Then every task, jail and browser of it is ended. */
export async function serveUntilClosed({
  home,
  settings,
  link,
  runs,
  claudeFolder,
  ready,
}: SessionSetup): Promise<void> {
  await Promise.all(['leases', 'copies', TRANSFERS].map((name) => removeFolder(home.run(name))));
  let stores = new Map<string, WorkerStore>();
  let snapshot: RuleSnapshot = { stores: new Map(), siteRules: [], ownPorts: [] };
  const plans: Plans = {
    of: (storeId) => stores.get(storeId)?.plan,
    kindOf: (storeId) => plans.of(storeId)?.kind ?? 'chrome',
    ofKind: (kind) => [...stores.values()].flatMap(({ plan }) => (plan?.kind === kind ? plan : [])),
  };
  const browsers = new Browsers({ home, settings, plans });
  const profiles = new ProfileTransfer(home, browsers);
  const reportBrowser = (storeId: string): void =>
    void server.tell('browserChanged', { storeId, state: browsers.state(storeId) });
  const host: MuxHost = {
    pageSeen: (storeId, url, site) => void server.tell('pageSeen', { storeId, url, site }),
    browserChanged: (storeId) => void setImmediate(reportBrowser, storeId),
    async downloaded(file) {
      const fence = file.taskId === null ? undefined : (tasks.fenceOf(file.taskId) ?? 0);
      const root = rootOf(fence === undefined ? { storeId: file.storeId ?? '' } : { fence });
      await server.call('downloaded', { fence, file: { ...file, path: relative(root, file.path) } });
    },
  };
  const toServer = (name: string) => (socket: Socket) => {
    try {
      join(socket, link.open(name));
    } catch {
      socket.destroy();
    }
  };
  const relayServer = createServer({ allowHalfOpen: true }, toServer(STREAMS.relay));
  const relay = await listenOnLoopback(relayServer);
  const mux = await Mux.start({ home, settings, browsers, host });
  const engine = await Engine.start({ home, settings, mux: mux.endpoint, api: { accept: toServer(STREAMS.taskApi) } });
  const tasks = new HeldTasks({ home, link, server: () => server, mux, engine, relay });

  function rootOf(folder: Folder): string {
    if ('fence' in folder) return tasks.get(folder).workspace;
    const root = 'copy' in folder ? home.run('copies', folder.copy) : home.store(folder.storeId);
    mkdirSync(root, { recursive: true, mode: 0o700 });
    return root;
  }

  function accessOf({ id: storeId, secrets, ...rules }: WorkerStore): StoreAccess {
    const usable = secrets.map((each) => ({
      ...each,
      current: () => server.call('currentSecret', { storeId, name: each.name }),
    }));
    return { ...rules, secrets: usable };
  }

  const answers: WorkerCalls = {
    async welcome({ taskQueue, temporal }) {
      if (engine.problem) throw new AppError('unavailable', asMessage(engine.problem));
      await runs.listen(taskQueue, temporal);
      ready();
      const folders = { claudeFolder, copiesFolder: home.run('copies') };
      return { host: hostname(), slots: settings.get('tasks.concurrency'), relayPort: relay.port, ...folders };
    },
    async assign(assignment) {
      const earlier = stores;
      stores = new Map(assignment.stores.map((store) => [store.id, store]));
      const gone = [...earlier.keys()].filter((id) => !stores.has(id));
      snapshot = {
        stores: new Map(
          assignment.stores.map((store) => [store.id, unlessSame(snapshot.stores.get(store.id), accessOf(store))]),
        ),
        siteRules: unlessSame(snapshot.siteRules, assignment.siteRules),
        ownPorts: unlessSame(snapshot.ownPorts, [...assignment.ownPorts, relay.port]),
      };
      await mux.setRules(snapshot);
      await Promise.all(gone.map((id) => browsers.close(id)));
      return Object.fromEntries([...stores.keys()].map((id) => [id, browsers.state(id)]));
    },
    endRun: ({ run }) => runs.end(run),
    connectToMux: ({ stream }) =>
      join(link.open(stream), connect({ port: mux.endpoint.port, host: '127.0.0.1', noDelay: true })),

    openLease: async (input) => {
      if (!stores.has(input.storeId ?? '')) throw new AppError('conflict', say.notItsStore());
      return tasks.open(input);
    },
    permit: (input) => tasks.permit(input),
    picture: (input) => tasks.picture(input),
    read: (input) => tasks.read(input),
    clearWindows: (input) => tasks.get(input).lease.clearWindows(),
    released: (input) => tasks.get(input).lease.released(),
    stateOf: (input) => tasks.stateOf(input),
    watch: (input) =>
      show(link.open(input.stream), (send) =>
        'fence' in input ? tasks.get(input).lease.watch(send) : mux.watchPerson(input.storeId, send),
      ),
    endLease: (input) => tasks.end(input),
    forgetLease: (input) => tasks.forget(input),
    prepareJail: (input) => tasks.prepareJail(input),
    spawn: (input) => tasks.spawn(input),
    closeJail: (input) => tasks.closeJail(input),

    listFiles: ({ folder, withConversation }) => listFolder(rootOf(folder), withConversation),
    async readFile({ folder, path, stream }) {
      const { content, bytes } = await readFolderFile(rootOf(folder), path);
      pipeline(content, link.open(stream).resume(), () => {});
      return { bytes };
    },
    writeFile: ({ folder, path, stream, ...file }) =>
      writeFolderFile(home, rootOf(folder), path, link.open(stream).end(), file),
    removeFile: ({ folder, path }) => removeInside(rootOf(folder), path),

    openForPerson: ({ storeId, url }) => mux.openForPerson(storeId, url),
    async changeBrowser({ storeId, how }) {
      await browsers[how](storeId);
      if (how === 'wipe') await removeFolder(home.store(storeId));
      reportBrowser(storeId);
    },
    sendProfile: ({ storeId, stream }) => profiles.send(storeId, link.open(stream).resume()),
    takeProfile: ({ storeId, stream }) => profiles.take(storeId, link.open(stream).end()),
  };

  let server!: Calls<ServerCalls>;
  try {
    server = new Calls(
      link.open(STREAMS.calls).on('close', () => link.close()),
      answers,
    );
    runs.holder = { claim: (run) => server.call('claimRun', { run }), givenUp: () => link.close() };
    await link.closed;
  } finally {
    runs.release();
    relayServer.close();
    await tasks.close();
    await Promise.all([engine.close(), mux.close()]);
    await removeFolder(home.run('leases'));
  }
}
