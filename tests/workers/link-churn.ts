// Opens and ends streams on both ends of a worker's link, which the server then drops. Prints `done` unless that hangs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import type { Home } from '../../app/storage/home.ts';
import { STREAMS, UPGRADE } from '../../app/workers/protocol.ts';
import { WorkerLink } from '../../app/workers/server/link.ts';
import { ServerLink } from '../../app/workers/worker/link.ts';

let accepted: WorkerLink;
const server = createServer().on('upgrade', (_, socket) => {
  socket.on('error', () => {}).write(`HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: ${UPGRADE}\r\n\r\n`);
  accepted = new WorkerLink(socket, {} as never, { kept: () => {}, ended: (stream) => stream.destroy() });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);

for (let round = 0; round < 60; round++) {
  const link = await ServerLink.dial({ url, token: 'none' }, { root: '/' } as Home);
  link
    .open(STREAMS.calls)
    .resume()
    .on('close', () => link.close());
  await accepted!.ready;
  const kept = link.open('kept').resume();
  link
    .open('ended')
    .resume()
    .on('close', () => kept.destroy());
  link.open('kept').end().resume();
  for (let turns = round % 10; turns > 0; turns--) await turn();
  accepted!.close();
  await link.closed;
}
server.close();
console.log('done');
