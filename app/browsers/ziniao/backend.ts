import type { AccountPlan, BrowserPlan } from '../../contract/backends.ts';
import { AppError } from '../../contract/errors.ts';
import { isLoopback } from '../../platform/outbound.ts';
import { type Backend, type ForeignBrowser, type Plans, rivalsOf } from '../backend.ts';
import { vendorSource } from '../foreign/vendor.ts';
import { say } from '../messages.ts';
import { Client, type Opened } from './client.ts';
import { clearStaleLocks, ensureClient, findClient } from './machine.ts';
import { PROXY_FIELDS } from '../store-proxy.ts';

/** Profiles that are being started, which their client does not list yet. */
const starting = new Set<string>();

/** A request from another account would sign the client out from under the open stores. */
function assertNoRival(account: AccountPlan, running: Opened[], plans: Plans): void {
  const open = new Set([...starting, ...running.map(({ browserOauth }) => browserOauth)]);
  const rivals = rivalsOf(account, plans).filter(({ profile = '' }) => open.has(profile));
  if (!rivals.length) return;
  const names = rivals.map(({ storeName }) => `"${storeName}"`).join(', ');
  throw new AppError(
    'conflict',
    say.oneZiniaoAccount({ name: rivals[0]?.account?.name ?? '', names, name2: account.name }),
  );
}

function source({ account, profile = '' }: BrowserPlan, plans: Plans): ForeignBrowser {
  if (!account) throw new AppError('invalid', say.noZiniaoAccount());
  const ownIn = (running: Opened[]): Opened | undefined => running.find(({ browserOauth }) => browserOauth === profile);
  const portOf = ({ hostname }: URL, { debuggingPort }: Opened): URL => new URL(`http://${hostname}:${debuggingPort}`);
  let folder = '';
  return vendorSource({
    title: 'Ziniao',
    ready: (signal) => ensureClient(account, signal),
    async find(signal) {
      const found = await findClient(account, signal);
      const open = found && ownIn(found.running);
      return open && portOf(found.address, open);
    },
    async start(signal) {
      const { address, running } = await ensureClient(account, signal);
      assertNoRival(account, running, plans);
      starting.add(profile);
      try {
        const client = new Client(address, account, signal);
        await client.awaitKernels();
        if (!ownIn(running) && isLoopback(address.hostname)) await clearStaleLocks(folder);
        const opened = await client.start(profile);
        folder = opened.userData;
        return portOf(address, opened);
      } finally {
        starting.delete(profile);
      }
    },
    async stop(signal) {
      const found = await findClient(account, signal);
      if (!found) return;
      folder = ownIn(found.running)?.userData || folder;
      await new Client(found.address, account, signal).stop(profile);
    },
  });
}

export const ziniao: Backend = {
  title: 'Ziniao',
  fields: { account: 'required', profile: 'required', ...PROXY_FIELDS },
  hasOwnAddress: true,
  describe: ({ profile = '' }) => ({ label: profile, claim: `ziniao:${profile}` }),
  accounts: {
    fields: {
      company: 'required',
      username: 'required',
      password: 'required',
      address: 'optional',
      program: 'optional',
    },
    defaultAddress: 'http://127.0.0.1:16851',
    exclusive: true,
    nameOf: ({ company, username }) => `${company}/${username}`,
    async profiles(account, plans, signal) {
      const { address, running } = await ensureClient(account, signal);
      assertNoRival(account, running, plans);
      return new Client(address, account, signal).profiles();
    },
  },
  source,
};
