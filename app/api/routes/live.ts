import type { WebSocket } from 'ws';
import { LiveInput, type LiveOutput, type liveRoutes, TerminalInput } from '../../contract/live.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Mux } from '../../mux/mux.ts';
import type { Viewer } from '../../mux/types.ts';
import { allowedEnvironment, NETWORK_VARIABLES } from '../../platform/environment.ts';
import type { Feed } from '../../platform/feed.ts';
import { openTerminal } from '../../stores/shell.ts';
import type { Stores } from '../../stores/stores.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { SocketHandlers } from '../handlers.ts';
import { onMessage } from '../sockets.ts';

interface Parts {
  stores: Stores;
  tasks: Tasks;
  mux: Mux;
  engine: Engine;
  feed: Feed;
}

const MAX_UNREAD_BYTES = 1024 * 1024;

function show(socket: WebSocket, watch: (send: (output: LiveOutput) => void) => Viewer): void {
  // A slow viewer skips frames, but always gets the last.
  let skipped: LiveOutput | undefined;
  const send = (output: LiveOutput): void => {
    if (output.type === 'frame') skipped = socket.bufferedAmount > MAX_UNREAD_BYTES ? output : undefined;
    if (output !== skipped) socket.send(JSON.stringify(output), (error) => !error && skipped && send(skipped));
  };
  const viewer = watch(send);
  onMessage(socket, LiveInput, (input) => viewer.input(input));
  socket.on('close', () => viewer.close());
}

export function liveHandlers({ stores, tasks, mux, engine, feed }: Parts): SocketHandlers<typeof liveRoutes> {
  const closeWithStore = (socket: WebSocket, storeId: string): void => {
    const unsubscribe = feed.subscribe(({ topic }) => {
      if (topic === 'stores' && !stores.find(storeId)) socket.terminate();
    });
    socket.on('close', unsubscribe);
  };
  return {
    watchTask: ({ id }, caller) => {
      const lease = tasks.leaseOf(caller, id);
      return (socket) => show(socket, (send) => lease.watch(send));
    },
    watchStore: ({ store }, caller) => {
      const { id } = stores.resolve(caller, store);
      return (socket) => {
        closeWithStore(socket, id);
        show(socket, (send) => mux.watchPerson(id, send));
      };
    },
    storeTerminal: (input, caller) => {
      const store = stores.resolve(caller, input.store);
      const environment = { ...allowedEnvironment(...NETWORK_VARIABLES), ...engine.shellEnvironment(store) };
      return (socket) => {
        closeWithStore(socket, store.id);
        const { terminal, end } = openTerminal(environment);
        terminal.onData((data) => {
          if (socket.bufferedAmount > MAX_UNREAD_BYTES) terminal.pause();
          socket.send(data, () => terminal.resume());
        });
        terminal.onExit(() => socket.close(1000));
        onMessage(socket, TerminalInput, (message) =>
          message.type === 'input' ? terminal.write(message.data) : terminal.resize(message.cols, message.rows),
        );
        socket.on('close', end);
      };
    },
  };
}
