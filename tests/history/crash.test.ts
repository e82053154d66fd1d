import { mkdirSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { json as readJson } from 'node:stream/consumers';
import { afterAll, expect, it, vi } from 'vitest';
import { type Connection, connect } from '../../app/cli/connection.ts';
import { recordOf } from '../../app/platform/processes.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';
import { backUp, restore } from '../../app/upkeep/backup.ts';
import { runCli, startTestServer, temporaryFolder } from '../support/server.ts';
import { json } from '../upkeep/commands.ts';
import { allOrders, type File, rowsOf } from './support.ts';

const folder = temporaryFolder();
const home = new Home(join(folder, 'home')).create();
afterAll(async () => {
  await runCli(home, ['stop']);
  rmSync(folder, { recursive: true, force: true });
});

/** Each file has 2,000 orders of 1.00, of which half are also in the file before it. */
const fileNumbered = (number: number) =>
  allOrders(
    `${number}.txt`,
    Array.from({ length: 2000 }, (_, at) => ({ id: `O${number * 1000 + at}`, day: '2026-03-01', price: '1.00' })),
  );
const TOTALS = 'SELECT count(*) AS lines, count(DISTINCT order_id) AS orders, sum(sales) AS sales FROM orders';

async function add({ client, stream }: Connection, store: string, { name, body }: File) {
  const { id } = (await readJson(await stream('upload', { name }, Readable.from([body])))) as { id: string };
  return client.addToHistory({ store, upload: id });
}

it('loses and doubles nothing when the server is killed while it loads, and a backup holds it all', async () => {
  for (const key of ['skills.sync', 'upgrade.check'] as const) new SettingsFile(home).set(key, false);
  let { pid } = await json(home, ['start', '--port', '0']);
  let api = await connect(home);
  const { id: store } = await api.client.addStore({ name: 'shop' });
  await api.client.setCosts({ store, costs: [{ sku: 'MUG', cost: '0.25' }] });
  await add(api, store, fileNumbered(0));

  // The kill comes as the report's rows are being written, and then as the table is.
  for (const [at, written] of ['sources', 'tables'].entries()) {
    const [number, watched] = [at + 1, home.path('history', store, written)];
    await api.client.getProfit({ period: '2026-03' });
    mkdirSync(watched, { recursive: true });
    const watcher = watch(watched).once('change', () => process.kill(pid, 'SIGKILL'));
    const isAdded = await add(api, store, fileNumbered(number)).then(Boolean, () => false);
    await api.client.getProfit({ period: '2026-03' }).catch(() => {});
    await vi.waitUntil(async () => !(await recordOf(pid)), 30_000);
    watcher.close();

    ({ pid } = await json(home, ['start', '--port', '0']));
    api = await connect(home);
    const files = (await api.client.listHistorySources({})).length;
    expect(isAdded ? [number + 1] : [number, number + 1]).toContain(files);
    expect((await api.client.getProfit({ period: '2026-03' })).totals.units).toBe((files + 1) * 1000);
    await add(api, store, fileNumbered(number));
  }
  expect((await api.client.queryHistory({ sql: TOTALS })).rows).toEqual([{ lines: 4000, orders: 4000, sales: 4000 }]);

  const [file, other] = [join(folder, 'backup.tgz'), new Home(join(folder, 'other'))];
  await backUp(home, file);
  await restore(other, file, { askPassphrase: async () => '', stopServer: async () => {} });
  const copy = await startTestServer({ home: other });
  try {
    expect(await rowsOf(copy, store, TOTALS)).toEqual([[4000, 4000, 4000]]);
    expect((await copy.client.getProfit({ period: '2026-03' })).totals.profit).toBe('3000.00');
  } finally {
    await copy.close();
  }
});
