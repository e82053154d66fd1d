import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { type CallUsage, Meter } from '../../app/providers/meter.ts';
import { Providers } from '../../app/providers/providers.ts';
import { type Grant, Relay } from '../../app/providers/relay.ts';
import { openDatabase } from '../../app/storage/database.ts';
import { Home } from '../../app/storage/home.ts';
import { Vault } from '../../app/storage/vault.ts';
import { ScriptedModel } from '../support/model.ts';
import { temporaryFolder } from '../support/server.ts';

const home = new Home(temporaryFolder()).create();
const database = openDatabase(home.path('test.db'));
const providers = new Providers(database, new Vault(home));
let model: ScriptedModel;
let relay: Relay;

beforeAll(async () => {
  [model, relay] = await Promise.all([ScriptedModel.start(), Relay.start()]);
});
afterEach(() => {
  database.exec('DELETE FROM providers');
  model.auth = 'x-api-key';
  vi.unstubAllEnvs();
});
afterAll(async () => {
  await relay.close();
  model.close();
  database.close();
  rmSync(home.root, { recursive: true });
});

describe('a provider', () => {
  it('is saved with its key sealed, and the first is the default', async () => {
    const first = await providers.add({ ...model.provider, baseUrl: `${model.url}/v1/` });
    const second = await providers.add({ ...model.provider, name: 'Second' });
    expect([first.baseUrl, first.isDefault, second.isDefault]).toEqual([model.url, true, false]);
    expect(JSON.stringify(providers.list())).not.toContain(model.key);
    for (const file of readdirSync(home.root)) expect(readFileSync(home.path(file)).includes(model.key)).toBe(false);
    providers.remove('scripted', []);
    expect(providers.list()).toMatchObject([{ name: 'Second', isDefault: true }]);
  });

  it('is not saved with a bad key or address, and the error says which', async () => {
    await expect(providers.add({ ...model.provider, key: 'wrong' })).rejects.toThrow(
      /401 \(invalid key\). Check the key/,
    );
    await expect(providers.add({ ...model.provider, baseUrl: `${model.url}/x` })).rejects.toThrow(/404.*base URL/);
    const gone = await ScriptedModel.start();
    gone.close();
    await expect(providers.add(gone.provider)).rejects.toThrow(/could not be reached.*ECONNREFUSED/);
    expect(providers.list()).toEqual([]);
  });

  it('may want its key as a bearer token', async () => {
    model.auth = 'authorization';
    await providers.add(model.provider);
    expect(providers.resolve(undefined, undefined).auth).toBe('bearer');
  });

  it('never sends the saved key to a new address', async () => {
    const { id } = await providers.add(model.provider);
    await expect(providers.edit({ provider: id, baseUrl: `${model.url}/other` })).rejects.toThrow(
      'needs the key again',
    );
  });

  it('is reached on loopback with a dead proxy set', async () => {
    const dead = await ScriptedModel.start();
    dead.close();
    for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, dead.url);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    expect(await providers.add(model.provider)).toMatchObject({ name: 'Scripted' });
  });
});

describe('the relay', () => {
  function open(more: Partial<Grant> = {}) {
    const used: CallUsage[] = [];
    const end = new AbortController();
    const price = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
    const { baseUrl, token } = relay.open({
      upstream: { ...model.provider, auth: 'x-api-key', price },
      signal: end.signal,
      refusal: () => undefined,
      used: (usage) => used.push(usage),
      failed: () => {},
      ...more,
    });
    const send = async (body: object = {}, path = '/v1/messages'): Promise<number> => {
      const response = await fetch(baseUrl + path, {
        method: 'POST',
        headers: { 'x-api-key': token, 'content-type': 'application/json' },
        body: JSON.stringify({ model: 'a-dearer-model', messages: [], ...body }),
      });
      await response.text();
      return response.status;
    };
    return { used, end, send };
  }

  it('pins the model, and meters streamed and plain replies alike', async () => {
    const { used, send } = open();
    expect([await send({ stream: true }), await send()]).toEqual([200, 200]);
    expect(model.requests.at(-1)?.model).toBe('scripted-1');
    expect(used).toEqual(Array(2).fill({ inputTokens: 1000, outputTokens: 100, costUsd: 0.0045 }));
  });

  it('passes on nothing but Messages calls, within budget, for a live task', async () => {
    const before = model.requests.length;
    const { end, send } = open();
    expect(await send({}, '/v1/messages/batches')).toBe(404);
    expect(await send({ tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] })).toBe(400);
    expect(await open({ refusal: () => 'Over the limit.' }).send()).toBe(402);
    end.abort();
    expect(await send()).toBe(401);
    expect(model.requests).toHaveLength(before);
  });

  it('prices cached tokens at their own rates, and an unknown price as unknown', () => {
    const meter = new Meter(true);
    const usage = {
      input_tokens: 10,
      cache_read_input_tokens: 1000,
      cache_creation_input_tokens: 100,
      output_tokens: 1,
    };
    const events = [{ message: { usage } }, { usage: { input_tokens: null, output_tokens: 20 } }];
    const stream = events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join('');
    for (const byte of Buffer.from(stream)) meter.feed(Uint8Array.of(byte));
    expect(meter.total({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 4 }).costUsd).toBe(0.00103);
    expect(meter.total(undefined)).toEqual({ inputTokens: 1110, outputTokens: 20, costUsd: null });
  });
});
