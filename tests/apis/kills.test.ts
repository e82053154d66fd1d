import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { hasEnded } from '../../app/contract/events.ts';
import { apiCredentials, numberedAccount, startPractice } from '../../app/practice/index.ts';
import { decimal } from '../../app/practice/money.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';
import { python } from '../changes/operator.ts';
import { Findings } from '../soak/findings.ts';
import { SoakServer } from '../soak/server.ts';
import { temporaryFolder } from '../support/server.ts';
import { Gateway, isWrite } from './gateway.ts';
import { missingSpecs } from './specs.ts';

/** Each round kills the server three times. */
const ROUNDS = Number(process.env.KILL_ROUNDS ?? 1);

it('sends nothing twice, and asks for no report twice, when the server is killed at random moments', {
  timeout: 90_000 * ROUNDS,
}, async ({ skip }) => {
  const missing = missingSpecs();
  if (missing) skip(missing);
  const home = new Home(temporaryFolder()).create();
  for (const key of ['skills.sync', 'upgrade.check'] as const) new SettingsFile(home).set(key, false);
  const practice = await startPractice({ port: 0, queueMs: 50, pastDays: 20 });
  const [gateway, server] = [await Gateway.start(practice.url), new SoakServer(home, new Findings(console.error))];
  onTestFinished(async () => {
    await server.stop();
    gateway.close();
    await practice.close();
    rmSync(home.root, { recursive: true, force: true });
  });
  await server.start();
  const moments = fc.sample(fc.record({ request: fc.nat(5), ms: fc.nat(20) }), {
    seed: 21,
    numRuns: 3 * ROUNDS,
    unbiased: true,
  });

  /** Kills it a little after one of the first requests. A write's reply is held back until then. */
  async function killDuring(start: () => Promise<unknown>, counts: typeof isWrite): Promise<void> {
    let { request, ms } = moments.pop()!;
    const killed = new Promise<void>((resolve) => {
      gateway.fault = async (exchange, pass) => {
        const answer = await pass();
        if (counts(exchange) && request-- === 0)
          await sleep(ms)
            .then(() => resolve(server.kill()))
            .then(() => killed);
        return answer;
      };
    });
    await start();
    await killed;
    const isIdle = async () =>
      (await server.ask((client) => client.listTasks({}))).every(({ status }) => hasEnded(status));
    await expect.poll(isIdle, { timeout: 60_000 }).toBe(true);
  }

  for (let round = 1; round <= ROUNDS; round++) {
    const account = numberedAccount(round);
    const { keywords, campaigns, products, today } = practice.state.market(account.id);
    const { id: store } = await server.ask((client) => client.addStore({ name: account.name }));
    for (const service of ['amazon', 'amazon-ads'])
      await server.ask((client) =>
        client.connectMarketplace({
          store,
          service,
          credentials: apiCredentials(account),
          endpoint: gateway.url,
          marketplace: 'US',
        }),
      );
    const raised = (entity: string, id: string, field: string, cents: number) => ({
      entity,
      id,
      field,
      before: decimal(cents),
      after: decimal(cents + 5),
    });
    const ads = [
      ...keywords.slice(0, 20).map(({ id, bid }) => raised('keyword', id, 'bid', bid)),
      ...campaigns.map(({ id, budget }) => raised('campaign', id, 'budget', budget)),
      { entity: 'keyword', id: keywords[0]!.id, field: 'state', before: 'enabled', after: 'paused' },
      { entity: 'campaign', id: campaigns[0]!.id, field: 'negative_exact', before: null, after: 'free' },
      { entity: 'ad_group', id: campaigns[0]!.adGroupId, field: 'negative_exact', before: null, after: 'used' },
      {
        entity: 'ad_group',
        id: campaigns[0]!.adGroupId,
        field: 'keyword_exact',
        before: null,
        after: 'new',
        bid: '0.50',
      },
    ];
    for (const rows of [ads, products.map(({ sku, price }) => raised('product', sku, 'price', price))]) {
      const { id: task } = await server.ask((client) =>
        client.launchTask({ store, goal: 'Propose', script: `propose_changes(${python(rows)})` }),
      );
      await expect.poll(async () => (await server.ask((client) => client.getTask({ id: task }))).status).toBe('done');
      const [item] = await server.ask((client) => client.listInbox({ task }));
      await killDuring(() => server.ask((client) => client.approve({ id: item!.id })), isWrite);
      expect((await server.ask((client) => client.listChangeSets({ store })))[0]!.counts).toEqual({
        verified: rows.length,
      });
    }
    const wanted = {
      store,
      kinds: ['orders' as const, 'stock' as const],
      period: `${new Date(Date.parse(today) - 80 * 86_400_000).toISOString().slice(0, 10)}..3 days ago`,
    };
    await killDuring(
      () => server.ask((client) => client.syncHistory(wanted)),
      ({ url }) => url.pathname.startsWith('/reports'),
    );
    for (const { id } of await server.ask((client) => client.listConnections({})))
      await server.ask((client) => client.disconnectMarketplace({ id }));
  }

  const starts = gateway.exchanges.filter((each) => isWrite(each) || each.body?.reportType);
  const sent = starts.map(({ url, body, headers }) =>
    JSON.stringify([url.pathname, body, headers['x-amz-access-token']?.split('.')[0]]),
  );
  expect(sent).toEqual([...new Set(sent)]);
  expect(sent).toHaveLength(ROUNDS * (6 + 8 + 5));
  expect(new Set((await server.ask((client) => client.listTasks({ limit: 500 }))).map(({ status }) => status))).toEqual(
    new Set(['done']),
  );
  expect(gateway.problems).toEqual([]);
});
