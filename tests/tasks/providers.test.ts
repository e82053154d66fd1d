import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { listenOnLoopback } from '../../app/platform/endpoint.ts';
import { type CallUsage, Meter } from '../../app/providers/meter.ts';
import { Providers } from '../../app/providers/providers.ts';
import { Relay, type RelayAccess } from '../../app/providers/relay.ts';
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
    await expect(providers.edit(id, { baseUrl: `${model.url}/other` })).rejects.toThrow('needs the key again');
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
  function open(more: Partial<RelayAccess> = {}) {
    const used: CallUsage[] = [];
    const said: string[] = [];
    let retryAfter: string | null = null;
    const end = new AbortController();
    const price = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
    const { baseUrl, token } = relay.open({
      upstream: { ...model.provider, auth: 'x-api-key', price },
      signal: end.signal,
      refusal: () => undefined,
      used: (usage) => used.push(usage),
      proven: false,
      failed: (cause, forGood) => said.push(forGood ? `For good: ${String(cause)}` : String(cause)),
      notice: (notice) => said.push(String(notice)),
      ...more,
    });
    const send = async (body: object = {}, path = '/v1/messages'): Promise<number> => {
      const response = await fetch(baseUrl + path, {
        method: 'POST',
        headers: { 'x-api-key': token, 'content-type': 'application/json' },
        body: JSON.stringify({ model: 'a-dearer-model', messages: [], ...body }),
      });
      await response.text();
      retryAfter = response.headers.get('retry-after');
      return response.status;
    };
    return { used, said, end, send, retryAfter: () => retryAfter };
  }

  /** A provider that answers as told. Where `answer` does not, it gives a message. */
  async function openTo(answer: (body: string, response: ServerResponse) => unknown, name = 'odd-1') {
    const bodies: string[] = [];
    const server = createServer(async (request, response) => {
      bodies.push(await text(request));
      if (!answer(bodies.at(-1)!, response)) response.end('{"type":"message","content":[]}');
    });
    onTestFinished(() => server.close().closeAllConnections());
    const baseUrl = `http://127.0.0.1:${(await listenOnLoopback(server)).port}`;
    return { bodies, ...open({ upstream: { name: 'Odd', baseUrl, model: name, key: 'made-up-key', auth: 'bearer' } }) };
  }

  const picture = { type: 'image', source: { type: 'base64', data: 'AAAA' } };
  const full = {
    max_tokens: 32_000,
    thinking: { type: 'adaptive' },
    messages: [{ role: 'user', content: [{ type: 'tool_result', content: [picture] }] }],
  };

  it.each([
    [/"image"/, 'pictures and PDFs', /adaptive.*cannot see|cannot see.*adaptive/],
    [/adaptive/, 'thinking options', /32000.*"image"/],
    [/32000/, 'replies of over 8192 tokens', /8192.*"image"/],
    [/"image"|32000/, 'pictures and PDFs, thinking options, replies of over 8192 tokens', /8192.*cannot see/],
  ])('leaves out %s for a model that refuses it, and says so once', async (refused, without, sent) => {
    const { send, said, bodies } = await openTo(
      (body, response) => refused.test(body) && response.writeHead(400).end(),
    );
    expect(await send(full)).toBe(200);
    const before = bodies.length;
    expect(await send(full)).toBe(200);
    expect(bodies.slice(before)).toEqual([expect.stringMatching(sent)]);
    expect(said).toEqual([`odd-1 refused a request, and goes on without ${without}.`]);
  });

  it('hands on the first refusal where leaving things out does not help', async () => {
    const { send, said, bodies } = await openTo((_, response) => response.writeHead(400).end(`No ${bodies.length}`));
    expect([await send(full), said]).toEqual([400, ['Odd answered 400 (No 1).']]);
  });

  it('sends a model’s name without Claude Code’s hint of its context', async () => {
    const { send, bodies } = await openTo(() => false, 'odd-1[1m]');
    await send();
    expect(JSON.parse(bodies[0]!).model).toBe('odd-1');
  });

  it('gives up on a broken provider, even if it says 200, but not on a busy one', async () => {
    const busy = await openTo((_, response) => response.writeHead(529).end());
    const broken = await openTo((_, response) => response.end('{"msg":"No balance"}'));
    for (let tries = 0; tries < 3; tries++) expect([await busy.send(), await broken.send()]).toEqual([529, 502]);
    expect(busy.said.at(-1)).toBe('Odd answered 529.');
    expect([broken.said.at(-1), broken.used]).toEqual([expect.stringMatching(/^For good: .*No balance/), []]);
  });

  it('keeps a long pause that the provider asks for, in pieces that Claude Code will wait', async () => {
    const { send, bodies, retryAfter } = await openTo((_, response) =>
      response.writeHead(429, { 'retry-after': 200 }).end(),
    );
    expect([await send(), await send(), retryAfter(), bodies.length]).toEqual([429, 429, '50', 1]);
  });

  it('counts no call for a stream that holds only an error', async () => {
    const { send, used } = await openTo((_, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end('event: error\ndata: {"type":"error"}\n\n'),
    );
    expect([await send({ stream: true }), used]).toEqual([200, []]);
  });

  it('bounds a request and a reply', async () => {
    const { send, said } = await openTo((_, response) => response.end(Buffer.alloc(33 * 2 ** 20)));
    expect([await send({ messages: Array(600_000).fill(0) }), await send()]).toEqual([413, 502]);
    expect(said).toEqual([expect.stringContaining('over 32 MB')]);
  });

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

  it('estimates what a provider does not report, and a picture by its most and not its bytes', () => {
    const price = { input: 1, output: 10, cacheRead: 0, cacheWrite: 0 };
    const picture = { type: 'image', source: { data: 'A'.repeat(1e6) } };
    const meter = new Meter({ messages: ['销'.repeat(990), picture] });
    meter.note('{"message":{"usage":{"output_tokens":1}}}').note(JSON.stringify({ delta: { text: 'a'.repeat(300) } }));
    expect(meter.total(price)).toEqual({ inputTokens: 2598, outputTokens: 100, costUsd: 0.003598, estimated: true });
  });

  it('prices cached tokens at their own rates, and an unknown price as unknown', async () => {
    const meter = new Meter({});
    const usage = {
      input_tokens: 10,
      cache_read_input_tokens: 1000,
      cache_creation_input_tokens: 100,
      output_tokens: 1,
    };
    const events = [{ message: { usage } }, { usage: { input_tokens: null, output_tokens: 20 } }];
    const stream = events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join('');
    await buffer(meter.watch(Readable.from(Array.from(Buffer.from(stream), (byte) => Uint8Array.of(byte)))));
    expect(meter.total({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 4 }).costUsd).toBe(0.00103);
    expect(meter.total(undefined)).toEqual({ inputTokens: 1110, outputTokens: 20, costUsd: null });
  });
});
