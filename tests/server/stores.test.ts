import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { pathOf } from '../../app/contract/client.ts';
import { recordOf } from '../../app/platform/processes.ts';
import { ACCOUNTS } from '../../app/practice/index.ts';
import { PracticeStores } from '../../app/practice-stores.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { openSocket } from './sockets.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

describe('names', () => {
  it('finds a store by id, slug or name, and keeps its slug through a rename', async () => {
    const store = await server.client.addStore({ name: '深圳 A/店 100%?' });
    expect(readFileSync(store.wrapper, 'utf8')).toContain(`wrapper for store: ${store.slug}\n`);
    for (const reference of [store.id, store.slug, store.name, '深圳  ａ/店 100%?']) {
      expect((await server.client.getStore({ store: reference })).id).toBe(store.id);
    }
    expect(await server.client.editStore({ store: store.id, name: 'Renamed' })).toEqual({ ...store, name: 'Renamed' });
  });

  it('refuses a name that reads the same as another', async () => {
    await server.client.addStore({ name: 'Café One' });
    await expect(server.client.addStore({ name: 'Cafe\u0301\u200b  One' })).rejects.toThrow(/named "Café One" already/);
    await expect(server.client.addStore({ name: '\u200b' })).rejects.toThrow(/visible character/);
  });

  it('never guesses between one store’s slug and another’s name', async () => {
    const first = await server.client.addStore({ name: 'My Shop' });
    const second = await server.client.addStore({ name: 'my-shop' });
    expect([first.slug, second.slug]).toEqual(['my-shop', 'my-shop-2']);
    await expect(server.client.getStore({ store: 'my-shop' })).rejects.toThrow(/could mean "My Shop".* or "my-shop"/);
    expect((await server.client.getStore({ store: 'My Shop' })).id).toBe(first.id);
  });

  it('does not give a removed store’s slug to another', async () => {
    const { slug } = await server.client.removeStore({ store: (await server.client.addStore({ name: 'متجر' })).id });
    expect((await server.client.addStore({ name: 'магазин' })).slug).not.toBe(slug);
  });

  it('saves nothing of a change with a bad pattern or an unknown provider', async () => {
    const store = await server.client.addStore({ name: 'Rules', blockDomains: ['ads.example'] });
    const edit = { store: store.id, name: 'Other' };
    await expect(server.client.editStore({ ...edit, allowDomains: ['ftp://x'] })).rejects.toThrow(
      /not a domain pattern/,
    );
    await expect(server.client.editStore({ ...edit, provider: 'nobody' })).rejects.toMatchObject({ code: 'not_found' });
    expect(await server.client.getStore({ store: store.id })).toEqual(store);
    for (const [url, allowed] of [
      ['https://x.ads.example/', false],
      [server.url, false],
      ['https://a.example', true],
    ] as const) {
      expect(await server.client.checkPolicy({ store: store.id, url })).toMatchObject({ allowed });
    }
  });
});

describe('secrets', () => {
  it('keeps a value out of every answer and off the disk', async () => {
    const { id: store } = await server.client.addStore({ name: 'Secretive' });
    const value = ' pa55 wörd 密码 ';
    const saved = await server.client.setSecret({ store, name: 'password', value, sites: ['shop.example'] });
    expect(await server.client.listSecrets({ store })).toEqual([saved]);
    expect(Object.keys(saved)).not.toContain('value');
    expect(server.app.secrets.open(store)[0]?.current()).toBe(value);
    const files = readdirSync(server.home.root).filter((name) => name.startsWith('shopmux.db'));
    expect(files.map((name) => readFileSync(server.home.path(name)).includes(value))).toEqual([false, false, false]);
  });

  it('gives the RFC 6238 code for a seed as sites show it, and refuses a code in place of a seed', async () => {
    const { id: store } = await server.client.addStore({ name: 'Two-step' });
    const secret = { store, name: 'code', sites: ['shop.example'], totp: true };
    const seed = 'gezd gnbv gy3t qojq gezd gnbv gy3t qojq';
    for (const value of [seed, `otpauth://totp/Shop?secret=${seed.replaceAll(' ', '').toUpperCase()}`]) {
      await server.client.setSecret({ ...secret, value });
      const now = vi.spyOn(Date, 'now').mockReturnValue(59_000);
      expect(server.app.secrets.open(store)[0]?.current()).toBe('287082');
      now.mockRestore();
    }
    await expect(server.client.setSecret({ ...secret, value: '234567' })).rejects.toThrow(/not a TOTP seed/);
  });
});

describe('browser sessions', () => {
  const sessionOf = async (id: string) => (await server.client.listSessions({})).find(({ storeId }) => storeId === id);

  it('shows state, last page and sign-in, reopens there, and forgets all at a reset', async () => {
    const [account] = ACCOUNTS;
    const { id: store } = await server.client.addStore({ name: 'Browsing' });
    const lastUrl = `${server.practice.url}/home`;
    const visits = () => server.practice.state.requests.filter((each) => each.path === '/home' && each.account).length;
    expect(await sessionOf(store)).toMatchObject({ state: 'none', lastUrl: null });
    await server.client.openBrowser({ store, url: server.practice.signInUrl(account) });
    await expect.poll(() => sessionOf(store)).toMatchObject({ state: 'live', lastUrl, sites: [{ signedIn: true }] });
    expect(await server.client.closeBrowser({ store })).toMatchObject({ state: 'saved', lastUrl });

    const before = visits();
    await server.client.openBrowser({ store });
    await expect.poll(visits).toBeGreaterThan(before);
    expect(await server.client.resetBrowser({ store, confirm: true })).toEqual({
      storeId: store,
      state: 'none',
      lastUrl: null,
      sites: [],
    });
  });

  it('opens nothing for a paused store', async () => {
    const { id: store } = await server.client.addStore({ name: 'Resting' });
    await server.client.setPaused({ store, paused: true });
    await expect(server.client.openBrowser({ store })).rejects.toThrow(/is paused/);
    expect((await sessionOf(store))?.state).toBe('none');
  });

  it('removes a store with its wrapper, profile and secrets, and follows no link out of them', async () => {
    const store = await server.practiceStore(ACCOUNTS[1]);
    const foreign = server.home.path('my own profile');
    mkdirSync(foreign);
    writeFileSync(join(foreign, 'Cookies'), 'mine');
    mkdirSync(server.home.store(store.id), { recursive: true });
    symlinkSync(foreign, server.home.profile(store.id));
    await server.client.removeStore({ store: store.slug });
    expect([store.wrapper, server.home.store(store.id), join(foreign, 'Cookies')].map(existsSync)).toEqual([
      false,
      false,
      true,
    ]);
    expect(server.app.secrets.list(store.id)).toEqual([]);
  });
});

it('gives the terminal the store’s wrapper whatever .bashrc does, and ends its processes with the store', async () => {
  const store = await server.client.addStore({ name: 'Terminal' });
  const personal = server.home.path('person');
  mkdirSync(personal);
  writeFileSync(join(personal, 'browser-use'), '', { mode: 0o755 });
  writeFileSync(join(personal, '.bashrc'), 'PATH="$HOME:$PATH"\n');
  vi.stubEnv('HOME', personal);
  const socket = await openSocket(
    server.url + pathOf('storeTerminal', { store: store.id }),
    server.app.auth.ownerToken,
  );
  vi.unstubAllEnvs();
  let screen = '';
  socket.on('message', (data: Buffer) => (screen += data.toString()));
  socket.send(JSON.stringify({ type: 'input', data: 'type -ap browser-use; sleep 600 & echo "pid=$!."\r' }));
  await expect.poll(() => screen).toMatch(/pid=\d+\./);
  expect(screen).toMatch(new RegExp(`${store.wrapper}[^]*${personal}/browser-use`));

  const pid = Number(/pid=(\d+)\./.exec(screen)?.[1]);
  expect(await recordOf(pid)).toBeDefined();
  await server.client.removeStore({ store: store.id });
  await expect.poll(() => recordOf(pid)).toBeUndefined();
});

it('moves the practice stores to a free port when theirs is taken, and does not bring back a removed one', async () => {
  const practice = new PracticeStores(server.app);
  await practice.settle(server.practice.url);
  const [kept, removed] = server.app.stores.list().filter(({ tags }) => tags.includes('practice'));
  await server.client.removeStore({ store: removed!.id });
  await server.restart();
  const { url } = server.app.practice!;
  expect(url).not.toBe(server.practice.url);
  expect(await server.client.listSecrets({ store: kept!.id })).toMatchObject([{ sites: [url] }]);
  const left = server.app.stores.list().filter(({ tags }) => tags.includes('practice'));
  expect(left).toMatchObject([{ id: kept!.id, context: expect.stringContaining(url) }]);
});
