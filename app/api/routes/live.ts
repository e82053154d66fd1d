import type { WebSocket } from 'ws';
import { type Caller, mayUse } from '../../contract/auth.ts';
import type { Change } from '../../contract/events.ts';
import { LiveInput, type LiveOutput, type liveRoutes, TerminalInput } from '../../contract/live.ts';
import type { taskRoutes } from '../../contract/tasks.ts';
import { type Reader, shownWithin, type Text } from '../../contract/text.ts';
import { skippingFrames } from '../../mux/pages/frame-skipping.ts';
import type { Viewer } from '../../mux/types.ts';
import { allowedEnvironment, NETWORK_VARIABLES } from '../../platform/environment.ts';
import { openTerminal } from '../../stores/shell.ts';
import type { Handlers, Served, SocketHandlers } from '../handlers.ts';
import { onMessage } from '../sockets.ts';

const HEARTBEAT_MS = 25_000;
const MAX_UNREAD_BYTES = 1024 * 1024;

export function feedHandlers({ feed, tasks }: Served): Handlers<Pick<typeof taskRoutes, 'changes'>> {
  const concerns = (caller: Caller, { storeId, taskId }: Change): boolean =>
    storeId === null ? !taskId || tasks.maySee(caller, taskId) : mayUse(caller, storeId);
  return {
    changes: (_, caller, { response }) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).flushHeaders();
      const heartbeat = setInterval(() => response.write(':\n\n'), HEARTBEAT_MS);
      const unsubscribe = feed.subscribe((change) => {
        if (response.destroyed || response.writableLength > MAX_UNREAD_BYTES) response.destroy();
        else if (concerns(caller, change)) response.write(`data: ${JSON.stringify(change)}\n\n`);
      });
      response.on('close', () => {
        clearInterval(heartbeat);
        unsubscribe();
      });
    },
  };
}

function show(socket: WebSocket, reader: Reader, watch: (send: (output: LiveOutput<Text>) => void) => Viewer): void {
  const send = skippingFrames(
    () => socket.bufferedAmount,
    (output, written) => socket.send(JSON.stringify(shownWithin(output, reader)), (error) => !error && written()),
  );
  const viewer = watch(send);
  onMessage(socket, LiveInput, (input) => viewer.input(input));
  socket.on('close', () => viewer.close());
}

export function liveHandlers({ stores, leases, machines, engine, feed }: Served): SocketHandlers<typeof liveRoutes> {
  const closeWithStore = (socket: WebSocket, storeId: string): void => {
    const unsubscribe = feed.subscribe(({ topic }) => {
      if (topic === 'stores' && !stores.find(storeId)) socket.terminate();
    });
    socket.on('close', unsubscribe);
  };
  return {
    watchTask: ({ id }, caller) => {
      const lease = leases.watchedBy(caller, id);
      return (socket, reader) => show(socket, reader, (send) => lease.watch(send));
    },
    watchStore: ({ store }, caller) => {
      const { id } = stores.resolve(caller, store);
      return (socket, reader) => {
        closeWithStore(socket, id);
        show(socket, reader, (send) => machines.watchPerson(id, send));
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
