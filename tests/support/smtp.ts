import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import PostalMime, { type Email } from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { MAIL_PASSWORD } from './dovecot.ts';

/** A loopback SMTP server. It refuses recipients named `nobody`, and hangs up after taking a mail for `vanish`. */
export async function startSmtp() {
  const received: (Email & { envelope: string[] })[] = [];
  const sockets = new Set<Socket>();
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onAuth: ({ username, password }, _, done) =>
      password === MAIL_PASSWORD ? done(null, { user: username }) : done(new Error(`No such password: ${password}`)),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody@') ? new Error('No such user') : null),
    async onData(stream, session, done) {
      const envelope = session.envelope.rcptTo.map(({ address }) => address);
      received.push({ ...(await PostalMime.parse(Buffer.concat(await stream.toArray()))), envelope });
      if (!envelope[0]?.startsWith('vanish@')) return done();
      for (const socket of sockets) socket.destroy();
    },
  });
  server.on('error', () => {}).server.on('connection', (socket: Socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.server.address() as AddressInfo;
  return { url: `smtp://127.0.0.1:${port}`, received, close: () => new Promise<void>((done) => server.close(done)) };
}
