import { readFileSync } from 'node:fs';
import { hash } from 'node:crypto';
import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listenOnLoopback } from '../../app/platform/endpoint.ts';
import { Operator } from '../changes/operator.ts';
import { browser, finish } from '../support/model.ts';
import { Rig } from './rig.ts';

const rig = new Rig();
const artifacts = () => rig.server.app.artifacts.ofStore(rig.store.id);

it('keeps where a task’s download came from when the task is reopened, and all but its name when it is erased', async () => {
  const { practice, app } = rig.server;
  const download = `goto_url("${practice.signInUrl(practice.accounts[0])}"); goto_url("${practice.url}/bulk-operations")
click("Create spreadsheet")
report = wait_for_text("was requested").split()[1]
wait_for_element(f"Download {report}", timeout=60); download(f"Download {report}")`;
  const { id } = await rig.agent([browser(download), finish('Got it'), finish('Still here')]);
  const { files } = await rig.ended(id);
  const [recorded] = artifacts();
  expect(artifacts()).toMatchObject([
    {
      taskId: id,
      sha256: hash('sha256', readFileSync(files[0]!)),
      address: expect.stringContaining(practice.url),
      account: 'Harbor Home Goods',
      marketplace: 'United States',
      genuine: 1,
    },
  ]);

  await rig.client.continueTask({ id });
  expect(app.artifacts.ofRound(id, recorded!.sha256)).toEqual([]);
  await rig.ended(id);
  expect(artifacts()).toEqual([recorded]);
  await rig.client.eraseTask({ id });
  expect(artifacts()).toEqual([{ ...recorded, path: null }]);
  for (const statement of [
    "UPDATE artifacts SET sha256 = ''",
    "UPDATE artifacts SET path = 'x'",
    'DELETE FROM artifacts',
  ]) {
    expect(() => app.database.exec(statement)).toThrow('never changed');
  }
});

it('records what a person downloads in the store’s browser, without the address’s query', async () => {
  const site = createServer((_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=mine.csv' }).end('a,b'),
  );
  onTestFinished(() => site.close().closeAllConnections());
  const address = `http://127.0.0.1:${(await listenOnLoopback(site)).port}/export`;
  await rig.client.openBrowser({ store: rig.store.id, url: `${address}?signature=1` });
  await expect
    .poll(() => artifacts()[0])
    .toMatchObject({ taskId: null, path: 'downloads/mine.csv', sha256: hash('sha256', 'a,b'), address });
});

it('fails a download that cannot be recorded', async () => {
  const site = createServer((_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=orders.csv' }).end('a,b'),
  );
  const { port } = await listenOnLoopback(site);
  onTestFinished(() => void site.close());
  vi.spyOn(rig.server.app.artifacts, 'add').mockImplementationOnce(() => {
    throw new Error('database or disk is full');
  });
  const operator = new Operator(rig.client, rig.store.id);
  const script = `download("http://127.0.0.1:${port}/orders.csv")`;
  expect(await operator.run(script)).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('disk is full'),
  });
  const { id } = await operator.run(script);
  expect(artifacts()[0]).toMatchObject({ taskId: id, path: 'downloads/orders.csv' });
});
