import { readFileSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { ScriptedModel } from '../support/model.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { type Schema, valuesOf } from './generated-input.ts';

// Generated input must reach nothing beyond this test. So no task or browser can start, git has no source, fields that
// name a program or a folder are fixed, and this process can connect only to its own servers.

const RUNS = Number(process.env.SHOPMUX_FUZZ_RUNS ?? 8);
const SEED = Number(process.env.SHOPMUX_FUZZ_SEED ?? 1);
/** Each call of these starts a process or hashes a password, so they get an eighth of the runs. */
const COSTLY = ['importStores', 'previewTable', 'batchSheet', 'signIn', 'changePassword'];
const METHODS = ['post', 'put', 'patch', 'get', 'delete'];

let server: TestServer;
let model: ScriptedModel;
let description: Schema;
let known: Record<string, unknown[]>;

function confineTo(urls: string[]): void {
  const ports = urls.map((url) => Number(new URL(url).port));
  const { connect } = Socket.prototype;
  vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (this: Socket, ...args: any[]) {
    const { host, port } = [args[0]].flat()[0];
    if (host === '127.0.0.1' && ports.includes(Number(port))) return connect.apply(this, args as never);
    process.nextTick(() => this.destroy(Object.assign(new Error('Refused by the test'), { code: 'ECONNREFUSED' })));
    return this;
  });
}

beforeAll(async () => {
  const settings = { 'browser.path': '/no/such/chrome', 'skills.source': '/no/such/repository' };
  [server, model] = await Promise.all([startTestServer({ settings }), ScriptedModel.start()]);
  confineTo([server.url, model.provider.baseUrl]);
  const { client } = server;
  const stores = await Promise.all(['One', 'Two'].map(async (name) => (await client.addStore({ name })).id));
  const ended = await client.launchTask({ store: stores[0], goal: 'Write', script: 'open("a.txt", "w").write("a")' });
  await server.app.tasks.ended(ended.id);
  await client.drain({ seconds: 0 });
  await client.addProvider(model.provider);
  await server.member('Ann', []);
  const queued = await client.launchTask({ store: stores[0], goal: 'Wait' });
  const job = { name: 'Job', target: { all: true as const }, work: { script: 'pass' } };
  const schedule = await client.addSchedule({ ...job, timing: { zone: 'UTC', cron: '0 0 29 2 *' } });
  known = {
    schedules: [schedule.id],
    batches: [(await client.startBatch(job)).id],
    store: stores,
    stores,
    tasks: [ended.id, queued.id],
    user: ['Ann'],
    provider: [model.provider.name],
    baseUrl: [model.provider.baseUrl],
    key: [model.provider.key],
    url: [model.provider.baseUrl],
    path: ['a.txt', 'knowledge/own.md'],
    sites: ['shop.example'],
    allowDomains: ['*.shop.example'],
    cron: ['0 9 * * 1'],
    address: ['shop@shop.example'],
    imap: ['imap://127.0.0.1:1'],
    name: ['a', 'b', 'c'],
    zone: ['Asia/Shanghai'],
    kind: ['chrome', 'cdp', 'ziniao', 'adspower'],
  };
  description = (await (await fetch(`${server.url}/api/openapi.json`)).json()) as Schema;
});
afterAll(async () => {
  vi.restoreAllMocks();
  await server.close();
  model.close();
});

function requestsFor(path: string, { operationId, parameters, requestBody }: Schema): { url: string; body?: string }[] {
  const group = path.split('/')[2]!;
  const meaningful = (field: string) => known[path.includes(`/${group}/{${field}}`) && known[group] ? group : field];
  const properties = Object.fromEntries(parameters.map(({ name, schema }: Schema) => [name, schema]));
  const required = parameters.filter((each: Schema) => each.required).map(({ name }: Schema) => name);
  const json: Schema | undefined = requestBody?.content['application/json']?.schema;
  const inputs = fc.tuple(
    valuesOf({ type: 'object', properties, required }, meaningful),
    valuesOf(json ?? {}, meaningful),
  );
  const always = json?.properties.program && { address: model.provider.baseUrl, program: '/no/such/program' };

  return fc
    .sample(inputs, { seed: SEED, numRuns: COSTLY.includes(operationId) ? Math.ceil(RUNS / 8) : RUNS })
    .map(([values, body]) => {
      const asText = (value: unknown) =>
        Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)).toString();
      const rest = new Map(
        Object.entries(values as object).flatMap(([name, value]) =>
          value === undefined ? [] : [[name, asText(value)]],
        ),
      );
      const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
        const value = encodeURIComponent(rest.get(name)!);
        rest.delete(name);
        // `fetch` would take these for another route.
        return /^\.{0,2}$/.test(value) ? '%25' : value;
      });
      const sent = JSON.stringify(json ? { ...(body as object), ...always } : body, (name, value) =>
        name === 'copyFrom' ? '/no/such/profile' : value,
      );
      return { url: `${filled}?${new URLSearchParams([...rest])}`, body: requestBody && sent };
    });
}

it('is a valid OpenAPI 3.1 description', async () => {
  expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
});

it('answers generated input on every route as described, and never with a 500', {
  timeout: 30_000 * RUNS,
}, async () => {
  const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true });
  const config = readFileSync(server.home.path('config.json'));
  const routes = METHODS.flatMap((method) =>
    Object.entries<Schema>(description.paths).flatMap(([path, item]) =>
      item[method] ? [{ method, path, route: item[method] }] : [],
    ),
  );
  const [faults, succeeded] = [[] as string[], new Set<string>()];
  for (const { method, path, route } of routes) {
    await server.client.setPaused({ paused: false });
    for (const { url, body } of requestsFor(path, route)) {
      const init = { method: method.toUpperCase(), body, headers: { 'content-type': 'application/json' } };
      const response = await server.transport(url, { ...init, signal: AbortSignal.timeout(60_000) });
      writeFileSync(server.home.path('config.json'), config);
      const described = response.ok ? route.responses[response.status] : description.components.responses.Failure;
      const schema = described?.content['application/json']?.schema;
      const answer: any = schema ? await response.json() : await response.body?.cancel();
      const misfit = !described || (schema && !ajv.validate(schema, answer) && ajv.errorsText());
      if (response.status === 500 || misfit)
        faults.push(`${route.operationId} ${response.status} ${misfit} ${url} ${body}`.slice(0, 500));
      if (!response.ok) continue;
      succeeded.add(route.operationId);
      // What a route has made, later ones can be given.
      if (method === 'post' && answer?.id && !path.includes('{')) (known[path.split('/')[2]!] ??= []).push(answer.id);
    }
  }
  expect(faults).toEqual([]);
  expect(succeeded.size).toBeGreaterThan(routes.length / 2);
});
