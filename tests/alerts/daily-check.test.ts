import { expect, it } from 'vitest';
import { DAY_MS, dayOf, shifted } from '../../app/platform/dates.ts';
import { numberedAccount } from '../../app/practice/accounts.ts';
import { salesTotals } from '../../app/practice/index.ts';
import { Rig } from '../tasks/rig.ts';

const rig = new Rig();
const routine = 'amazon-daily-check';

async function check(store: string, params: Record<string, number | boolean>): Promise<void> {
  const task = await rig.ended((await rig.client.launchTask({ store, goal: routine, routine, params })).id);
  const steps = await rig.events(task.id, 'step_result');
  expect(task, steps[0]?.output).toMatchObject({ status: 'done', modelCalls: 0 });
}

it('raises a suppressed listing and waiting buyers in each marketplace', async () => {
  const { state, accounts } = rig.server.practice;
  const markets = (['US', 'DE'] as const).map((country) => state.market(accounts[0]!.id, country));
  await check(rig.store.id, { reports: false, ads: false });
  const found = async (key: string) =>
    (await rig.client.listAlerts({}))
      .flatMap((each) => (each.key === key ? [[each.marketplace, each.items]] : []))
      .reverse();
  const codes = ['amazon-us', 'amazon-de'];
  const suppressed = markets.map(({ products }, at) => [
    codes[at],
    products.filter(({ status }) => status === 'Suppressed').map(({ sku }) => sku),
  ]);
  const waiting = markets.map(({ messages }, at) => [
    codes[at],
    messages.filter(({ replies }) => !replies.length).map(({ orderId }) => orderId),
  ]);
  expect([await found('suppressed-listings'), await found('unanswered-buyers')]).toEqual([suppressed, waiting]);
});

it('leaves those alerts to a rule that is on, so that nothing is told twice', async () => {
  const { id: rule } = await rig.client.addRule({ name: 'Health', template: 'account-health', target: { all: true } });
  await check(rig.store.id, { reports: false, ads: false });
  await rig.client.runRule({ rule });
  const alerts = await rig.client.listAlerts({});
  await rig.client.removeRule({ rule });
  expect(new Set(alerts.map(({ raisedBy }) => raisedBy))).toEqual(new Set(['Health']));
  expect(alerts.filter(({ key }) => key.startsWith('unanswered'))).toHaveLength(2);
});

it('fills history, asks for nothing twice in a day, and a day later wants only the days that can have changed', async ({
  skip,
}) => {
  const { app, practice } = rig.server;
  const account = numberedAccount(1);
  const { id } = await rig.server.practiceStore(account);
  await rig.client.editStore({ store: id, accounts: ['amazon-de'] });
  const market = practice.state.market(account.id, 'DE');
  const today = dayOf(Date.now());
  await check(id, { days: 20, health: false });
  const asked = market.reports.length;
  await check(id, { days: 20, health: false });
  skip(dayOf(Date.now() + 60_000) !== today, 'It ran over midnight.');
  expect(market.reports).toHaveLength(asked);
  const period = { start: shifted(today, -20), end: shifted(today, -1) };
  const [sold] = await app.history.select<{ units: number }>(
    [id],
    'SELECT sum(units) AS units FROM orders WHERE day <= $end::DATE',
    { end: period.end },
  );
  expect(sold!.units).toBe(salesTotals(market, { from: period.start, to: period.end }).units);

  const { id: taskId } = await rig.client.connect({ store: id });
  const now = Date.now;
  Date.now = () => now() + DAY_MS;
  const input = { platform: 'amazon', days: 25, otherwise: [] };
  const answer: any = await app.api
    .call('historyWanted', input, { taskId, storeId: id, workspace: '', via: 'python' })
    .finally(() => (Date.now = now));
  const [older, tomorrow] = [{ start: shifted(today, -24), end: shifted(today, -21) }, shifted(today, 1)];
  expect(answer.places).toMatchObject([
    {
      code: 'amazon-de',
      wanted: {
        orders: [older, { start: shifted(today, -6), end: today }],
        transactions: [older, { start: shifted(today, -2), end: today }],
        ad_search_terms: [older, { start: shifted(today, -6), end: today }],
        stock: [{ start: tomorrow, end: tomorrow }],
      },
    },
  ]);
}, 180_000);

it('says so where a store has no Amazon marketplace, and opens no page', async () => {
  const { id } = await rig.client.addStore({ name: 'Noon', accounts: ['noon-ae'] });
  await check(id, {});
  expect(await rig.client.listAlerts({ store: id })).toMatchObject([{ key: 'no-amazon-account' }]);
});

it('waits for a task that is in one marketplace, which its switching would disturb', async () => {
  const { id: store } = await rig.client.addStore({ name: 'Busy', accounts: ['noon-ae'] });
  const other = await rig.python('time.sleep(600)', { store, marketplace: 'noon-ae' });
  await rig.reaches(other.id, 'running');
  const { id } = await rig.client.launchTask({ store, goal: routine, routine });
  await rig.reaches(id, 'queued', 'marketplace_busy');
  await rig.client.stopTask({ id: other.id });
  expect(await rig.ended(id)).toMatchObject({ status: 'done' });
});
