import { beforeAll, expect, it } from 'vitest';
import type { ChangeSet } from '../../app/contract/changes.ts';
import { DAY_MS, dayOf } from '../../app/platform/dates.ts';
import { Operator } from '../changes/operator.ts';
import { Calendar } from '../support/calendar.ts';
import { Rig } from '../tasks/rig.ts';
import { addFigures, backdate, CHANGED_DAYS_AGO, changeBids } from './changed-store.ts';

const rig = new Rig();
let set: ChangeSet;
const verdicts = async (): Promise<string[]> =>
  (await rig.client.getEffect({ id: set.id })).rows.map(({ verdict }) => verdict);

beforeAll(async () => {
  set = await changeBids(rig.server, rig.store, rig.server.practice.accounts[0]!);
});

it('says that it is too early, and then that history lacks the figures', async () => {
  expect((await rig.client.getEffect({ id: set.id })).totals).toMatchObject([{ verdict: 'too_early', changed: null }]);
  backdate(rig.server, set.id, CHANGED_DAYS_AGO);
  expect(new Set(await verdicts())).toEqual(new Set(['no_history']));
});

it('does not take weeks that a report gives as one sum for weeks without spend', async () => {
  const { history } = rig.server.app;
  const ago = (days: number): string => dayOf(Date.now() - days * DAY_MS);
  const load = (from: number, to: number, days: { first_day?: string; day: string }[]) =>
    history.addRows(set.storeId, {
      name: 'Keywords',
      marketplace: set.marketplace,
      period: { start: ago(from), end: ago(to) },
      tables: {
        ad_targets: days.map((each) => ({ ...each, campaign_id: '1', target_id: set.rows[0]!.id, spend: 10 })),
      },
    });
  const byDay = Array.from({ length: CHANGED_DAYS_AGO + 14 }, (_, n) => ({ day: ago(n + 1) }));
  await load(75, byDay.length + 1, [{ first_day: ago(75), day: ago(byDay.length + 1) }]);
  await load(byDay.length, 1, byDay);
  const { rows } = await rig.client.getEffect({ id: set.id });
  for (const { id } of await rig.client.listHistorySources({})) await rig.client.removeHistorySource({ id });
  expect(rows[0]).toMatchObject({ weeks: { before: 2, after: 4 }, changed: { before: { spend: 70 } } });
});

it('does not take days that were fetched early for settled, whatever is loaded later', async () => {
  const { history } = rig.server.app;
  const ago = (days: number): string => dayOf(Date.now() - days * DAY_MS);
  const load = async (from: number, to: number, fetchedAgo: number): Promise<void> => {
    const ad_targets = [{ day: ago(to), campaign_id: '1', target_id: set.rows[0]!.id, spend: 10 }];
    const period = { start: ago(from), end: ago(to) };
    const calendar = new Calendar(new Date(Date.now() - fetchedAgo * DAY_MS).toISOString());
    await history
      .addRows(set.storeId, { name: 'Keywords', marketplace: set.marketplace, period, tables: { ad_targets } })
      .finally(() => calendar.restore());
  };
  const weeks = async () => (await rig.client.getEffect({ id: set.id })).rows[0]!.weeks;
  const weekEnd = CHANGED_DAYS_AGO - 7;
  await load(75, weekEnd, weekEnd - 1);
  await load(200, 190, 0);
  const early = await weeks();
  await load(weekEnd + 2, weekEnd, weekEnd - 4);
  const settled = await weeks();
  for (const { id } of await rig.client.listHistorySources({})) await rig.client.removeHistorySource({ id });
  expect([early, settled]).toEqual([null, { before: 4, after: 1 }]);
});

it('judges each row by its difference from similar keywords that were left alone', async () => {
  await addFigures(rig.server, set);
  const { rows, totals, worse } = await rig.client.getEffect({ id: set.id });
  expect(rows).toMatchObject([
    { verdict: 'better', effect: 126, weeks: { before: 4, after: 4 }, changed: { before: { spend: 70, sales: 140 } } },
    { verdict: 'worse', effect: -84, comparable: { before: { worth: -28 }, after: { worth: 14 } } },
    { verdict: 'unclear', effect: 0, changed: { before: { sales: 140 }, after: { sales: 280 } } },
    { verdict: 'no_comparison', comparable: null },
  ]);
  expect([totals, worse]).toMatchObject([[{ level: 'target', rows: 3, effect: 42 }], [2]]);
});

it('lets a task read its own store’s ledger and effects, and no other’s', async () => {
  const script = `print(len(read_ledger(event="verified")))\nprint(did_it_help("${set.id}")["worse"])`;
  expect(await rig.ended((await rig.python(script)).id)).toMatchObject({ result: '4\n[2]' });
  const other = await rig.client.addStore({ name: 'Other' });
  const task = await rig.ended((await rig.python(script, { store: other.id })).id);
  expect(task).toMatchObject({ result: '0', detail: expect.stringContaining('no change set') });
});

it('undoes only the rows that got worse, and can still undo the rest', async () => {
  await expect(rig.client.undoChangeSet({ id: set.id, rows: [2, 9] })).rejects.toThrow('nothing to undo in row 9');
  const { stdout } = await rig.server.cli(['changes', 'undo', set.id.slice(0, 8), '--worse', '--json']);
  await new Operator(rig.client, rig.store.id).carryOut(JSON.parse(stdout));
  const { keywords } = rig.server.practice.state.market(rig.server.practice.accounts[0]!.id, 'US');
  expect(keywords.slice(0, 4).map(({ bid }) => bid / 100)).toEqual(
    set.rows.map(({ n, before, after }) => Number(n === 2 ? before : after)),
  );
  expect(await rig.client.getChangeSet({ id: set.id })).toMatchObject({ undone: 1, undoneBy: null });
  expect((await rig.client.getEffect({ id: set.id })).worse).toEqual([]);
});

it('counts only the weeks before a row was changed again', async () => {
  const [undo] = await rig.client.listChangeSets({});
  backdate(rig.server, undo!.id, CHANGED_DAYS_AGO - 16);
  expect((await rig.client.getEffect({ id: set.id })).rows[1]).toMatchObject({ weeks: { before: 4, after: 2 } });
  backdate(rig.server, undo!.id, CHANGED_DAYS_AGO - 3);
  expect(await verdicts()).toEqual(['better', 'changed_again', 'unclear', 'no_comparison']);
});

it('judges a price by sales or, with costs, by margin, and a negative keyword by the terms that it blocks', async () => {
  const { database, history } = rig.server.app;
  const { storeId, marketplace } = set;
  const become = database.prepare(
    'UPDATE change_rows SET entity = ?, id = ?, field = ?, after = ? WHERE setId = ? AND n = ?',
  );
  become.run('product', 'SKU-0', 'price', '8.00', set.id, 1);
  become.run('campaign', '1', 'negative_phrase', 'Free', set.id, 3);
  become.run('product', 'SKU-1', 'quantity', '5', set.id, 4);
  const days = Array.from(
    { length: 75 },
    (_, n) => [dayOf(Date.now() - (75 - n) * DAY_MS), 75 - n < CHANGED_DAYS_AGO] as const,
  );
  const orders = days.flatMap(([day, isAfter]) =>
    Array.from({ length: 8 }, (_, n) => {
      const [units, sales] = isAfter && !n ? [32, 256] : [20, 200];
      return { day, order_id: `${day}-${n}`, sku: `SKU-${n}`, units, sales, net_sales: sales };
    }),
  );
  const ad_search_terms = days.flatMap(([day, isAfter]) =>
    ['free mug', 'mug for free', 'freezer mug', 'a', 'b', 'c'].flatMap((search_term, n) => {
      const place = { day, campaign_id: '1', ad_group_id: '2', target_id: '3', search_term };
      return isAfter && n < 2
        ? []
        : { ...place, impressions: 9, clicks: 5, spend: n < 2 ? 5 : 10, sales: 2, orders: 1 };
    }),
  );
  const period = { start: days[0]![0], end: days.at(-1)![0] };
  await history.addRows(storeId, { name: 'More', marketplace, period, tables: { orders, ad_search_terms } });
  expect((await rig.client.getEffect({ id: set.id })).rows).toMatchObject([
    { verdict: 'better', effect: 392 },
    {},
    { verdict: 'better', label: expect.any(String), changed: { before: { spend: 70 }, after: { spend: 0 } } },
    { verdict: 'not_measured' },
  ]);
  history.costs.set(storeId, [{ sku: 'SKU-0', cost: '7.00' }]);
  expect((await rig.client.getEffect({ id: set.id })).rows[0]).toMatchObject({ verdict: 'worse', effect: -196 });
});
