import { randomUUID } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { createClient, type InputOf } from '../../app/contract/client.ts';
import type { Rule, TemplateName } from '../../app/contract/rules.ts';
import type { Store } from '../../app/contract/stores.ts';
import type { NewTables } from '../../app/history/tables.ts';
import { dayOf, shifted } from '../../app/platform/dates.ts';
import { practiceContext } from '../../app/stores/practice-context.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { Calendar } from '../support/calendar.ts';

const DAY = 86_400;
const TERMS = { fields: ['bid' as const], direction: 'down' as const, maxStep: 0.25, maxWeek: 0.25, rowsPerDay: 20 };
const GROUP = { campaign_id: 'c', campaign: 'Mugs', ad_group_id: 'g', ad_group: 'All' };

let calendar: Calendar;
let server: TestServer;
let store: Store;

const ago = (days: number): string => shifted(dayOf(Date.now()), -days);
/** A row for each day from `from` days ago to `to` days ago. */
const daily = <Row>(row: Row, from = 30, to = 1) =>
  Array.from({ length: from - to + 1 }, (_, at) => ({ ...row, day: ago(from - at) }));
const figures = (clicks: number, spend: number, sales = 0) => ({ clicks, spend, sales, orders: Number(sales > 0) });
const target = (id: string, ...given: Parameters<typeof figures>) => ({
  ...GROUP,
  target_id: id,
  target: id,
  match_type: 'exact',
  ...figures(...given),
});
const term = (search_term: string, ...given: Parameters<typeof figures>) => ({
  ...target('seller', ...given),
  search_term,
});
/** On target, and not good enough for a raise. */
const SELLER = target('seller', 10, 10, 40);

async function load(
  tables: NewTables,
  { from = 30, to = 1, into = store, marketplace = 'amazon-us' } = {},
): Promise<void> {
  const period = { start: ago(from), end: ago(to) };
  await server.app.history.addRows(into.id, { name: 'A test', marketplace, period, tables });
}

function loadSettings(bids: Record<string, number>, more: object[] = [], place = {}): Promise<void> {
  const keywords = Object.entries({ seller: 1, ...bids }).map(([id, bid]) => ({
    entity: 'keyword',
    id,
    text: id,
    match_type: 'exact',
    bid,
  }));
  const campaign = { entity: 'campaign', id: 'c', budget: 100, start_day: '2020-01-01', ad_group_id: null };
  const rows = [campaign, ...keywords, ...more].map((row) => ({ ...GROUP, state: 'enabled', day: ago(0), ...row }));
  return load({ ad_settings: rows }, { from: 0, to: 0, ...place });
}

/** Each keyword bids 1.00, and spends that much a day with no sales. */
async function loadWaste(spends: Record<string, number>, place = {}): Promise<void> {
  const wasted = Object.entries(spends).flatMap(([id, spend]) => daily(target(id, 5, spend)));
  await load({ ad_targets: [...daily(SELLER), ...wasted] }, place);
  await loadSettings(Object.fromEntries(Object.keys(spends).map((id) => [id, 1])), [], place);
}

function addStore(fields: Partial<InputOf<'addStore'>> = {}): Promise<Store> {
  const context = practiceContext(server.practice.url, server.practice.accounts[0]);
  return server.client.addStore({ name: randomUUID(), context, ...fields });
}
const add = (template: TemplateName, params = {}, where: object = { stores: [store.id] }): Promise<Rule> =>
  server.client.addRule({ name: randomUUID(), template, params, target: where });
const run = ({ id }: Rule): Promise<Rule> => server.client.runRule({ rule: id });
const grant = ({ id, version, stores }: Rule, terms = {}): Promise<Rule> =>
  server.client.grantPermission({ rule: id, version, stores, ...TERMS, ...terms });
const alerts = async (): Promise<string[]> => (await server.client.listAlerts({})).map(({ summary }) => summary);

async function now(template: TemplateName, params = {}) {
  const [place] = await server.client.previewNewRule({ template, params, target: { stores: [store.id] }, days: 0 });
  const { rows, problem, alerts: found } = place!.now;
  const moves = rows.map(({ id, before, after }) => `${id} ${before ?? '+'} ${after}`);
  return {
    problem,
    rows,
    moves,
    items: found.flatMap(({ items }) => items),
    summaries: found.map(({ summary }) => summary),
  };
}

async function idsIn(set: { id: string } | null | undefined): Promise<string[]> {
  return set ? (await server.client.getChangeSet({ id: set.id })).rows.map(({ id }) => id) : [];
}

beforeAll(async () => {
  calendar = new Calendar('2031-03-10T09:00Z');
  server = await startTestServer();
  // Sets are decided, and no task sends them.
  await server.app.queue.drain(0);
});
afterAll(async () => {
  await server.close();
  calendar.restore();
});
beforeEach(async () => {
  store = await addStore();
});
afterEach(async () => {
  for (const { id } of await server.client.listRules({})) await server.client.removeRule({ rule: id });
  expect(await alerts()).toEqual([]);
});

describe('the rule for bids', () => {
  it('judges without the latest days, costliest first, and says why in the reader’s language', async () => {
    const late = daily(target('late', 50, 50), 3);
    const good = daily(target('good', 5, 5, 100));
    await load({
      ad_targets: [...daily(SELLER), ...late, ...good, ...daily(target('a', 5, 2)), ...daily(target('b', 5, 4))],
    });
    await loadSettings({ late: 1, good: 1, a: 1, b: 2.05 });
    const { moves, rows } = await now('bids-to-acos');
    expect(moves).toEqual(['b 2.05 1.54', 'a 1.00 0.75', 'good 1.00 1.20']);
    expect(rows[0]!.reason).toBe(`108.00 USD on 135 clicks with no sales, ${ago(30)} to ${ago(4)}. The target is 30%.`);
    expect((await now('bids-to-acos', { max_cut: '10%', maxRaise: 0 })).moves).toEqual(['b 2.05 1.85', 'a 1.00 0.90']);

    const { waiting } = (await run(await add('bids-to-acos'))).results[0]!;
    const chinese = createClient((path, init) => server.transport(`${path}?lang=zh-CN`, init));
    expect((await chinese.getChangeSet({ id: waiting!.id })).rows[0]!.reason).toContain('135 次点击花费 108.00 USD');
  });

  it('goes to Amazon for a store whose context names another address on this computer', async () => {
    store = await addStore({ context: 'Its proxy is http://127.0.0.1:7890' });
    await loadWaste({ a: 5 });
    const { waiting } = (await run(await add('bids-to-acos'))).results[0]!;
    expect((await server.client.getChangeSet({ id: waiting!.id })).site).toBe('https://advertising.amazon.com');
  });

  it('counts only what came after a bid was changed by hand, also in a report with no ids', async () => {
    await loadWaste({ a: 5, b: 5 });
    calendar.pass(DAY);
    await loadSettings({ a: 0.9, b: 0.9 });
    calendar.pass(9 * DAY);
    const unnumbered = { campaign_id: null, ad_group_id: null, target_id: null };
    const before = ['a', 'b'].flatMap((id) => daily(target(id, 5, 5), 30, 9));
    const after = [...daily(target('a', 1, 1), 8), ...daily(target('b', 2, 2), 8)];
    await load({ ad_targets: [...daily(SELLER), ...before, ...after].map((row) => ({ ...row, ...unnumbered })) });
    await loadSettings({ a: 0.9, b: 0.9 });
    const { moves, rows } = await now('bids-to-acos');
    expect(moves).toEqual(['b 0.90 0.68']);
    expect(rows[0]!.reason).toContain(`on 10 clicks with no sales, ${ago(8)} to ${ago(4)}`);
  });

  it('takes a report of many days’ sums, unless a bid was changed during them', async () => {
    const loadSums = () =>
      load({
        ad_targets: [SELLER, target('a', 50, 50), target('b', 50, 40)].map((row) => ({
          ...row,
          first_day: ago(30),
          day: ago(1),
        })),
      });
    await loadSettings({ a: 1, b: 1.2 });
    calendar.pass(10 * DAY);
    await loadSums();
    await loadSettings({ a: 1, b: 1 });
    expect((await now('bids-to-acos')).moves).toEqual(['a 1.00 0.75']);
  });

  it('shows on past days each change once, and saves nothing', async () => {
    await loadWaste({ a: 5 });
    const [place] = await server.client.previewRule({ rule: (await add('bids-to-acos')).id, days: 10 });
    expect(place!.past.map(({ rowCount }) => rowCount)).toEqual([1, 0, 0, 0, 0, 0, 0, 0, 1, 0]);
    expect(place!.now.rowCount).toBe(1);
    expect(await server.client.listChangeSets({ store: store.id })).toEqual([]);
  });

  it.each([
    ['no bids', () => load({ ad_targets: daily(target('a', 5, 5)) }), /no bids and budgets for/],
    [
      'old bids',
      async () => {
        await loadSettings({ a: 1 });
        calendar.pass(60 * DAY);
        await load({ ad_targets: daily(target('a', 5, 5)) });
      },
      /no bids and budgets after/,
    ],
    [
      'one sum of a week',
      async () => {
        await loadSettings({ a: 1 });
        await load({ ad_targets: [{ ...target('a', 50, 50), first_day: ago(7), day: ago(1) }] }, { from: 7 });
      },
      /day by day|before their sales had arrived/,
    ],
  ])('says of each past day that it could not check: %s', async (_, prepare, why) => {
    await prepare();
    const [place] = await server.client.previewRule({ rule: (await add('bids-to-acos')).id, days: 2 });
    expect([...place!.past, place!.now].map(({ problem }) => problem)).toEqual(
      Array(3).fill(expect.stringMatching(why)),
    );
  });

  it('leaves to one of two rules what both want', async () => {
    await add('bids-to-acos');
    await add('bids-to-acos');
    await loadWaste({ a: 5 });
    calendar.pass(61);
    await server.app.standingRules.runs.tick();
    expect(await server.client.listChangeSets({ store: store.id })).toHaveLength(1);
  });

  it('does not ask again for what a person denied', async () => {
    await loadWaste({ a: 5 });
    const rule = await add('bids-to-acos');
    const { approval } = await server.client.getChangeSet({ id: (await run(rule)).results[0]!.waiting!.id });
    await server.client.deny({ id: approval! });
    expect((await run(await grant(rule))).results).toMatchObject([{ permitted: null, waiting: null }]);
  });
});

describe('data that cannot be trusted', () => {
  const cases: [string, () => Promise<unknown>, RegExp][] = [
    ['none', async () => {}, /has no keyword figures for this store/],
    ['old', () => loadWaste({ a: 5 }).then(() => calendar.pass(5 * DAY)), /no keyword figures after/],
    [
      'with a gap',
      async () => {
        await load({ ad_targets: daily(target('a', 5, 5), 30, 12) }, { to: 12 });
        await load({ ad_targets: daily(target('a', 5, 5), 9) }, { from: 9 });
      },
      /lacks keyword figures from/,
    ],
    [
      'whose sales have stopped coming',
      () => load({ ad_targets: [...daily({ ...SELLER, orders: 3 }, 30, 12), ...daily(target('a', 10, 10), 11)] }),
      /spend and no sales at all/,
    ],
    [
      'fetched a day at a time',
      async () => {
        for (let day = 0; day < 6; day++) {
          calendar.pass(DAY);
          await load({ ad_targets: daily(target('a', 20, 20), 1) }, { from: 1 });
        }
      },
      /before their sales had arrived/,
    ],
  ];

  it.each(cases)('stops a permitted rule, and raises an alert: %s', async (name, prepare, why) => {
    await prepare();
    if (name !== 'none') await loadSettings({ a: 1 });
    const rule = await grant(await add('bids-to-acos'));
    expect((await run(rule)).results).toMatchObject([{ status: 'unchecked', permitted: null, waiting: null }]);
    expect(await alerts()).toEqual([expect.stringMatching(why)]);
    calendar.pass(60);
    await loadWaste({ a: 5 });
    expect((await run(rule)).results).toMatchObject([{ status: 'checked', permitted: { rowCount: 1 } }]);
    expect(await alerts()).toEqual([]);
  });
});

describe('a rule’s permission', () => {
  it('spends a store’s rows of the day on the most valuable, in whichever marketplace', async () => {
    await loadWaste({ de1: 1, de9: 9 }, { marketplace: 'amazon-de' });
    await loadWaste({ us2: 2, us8: 8 });
    const rule = await grant(await add('bids-to-acos'), { rowsPerDay: 2 });
    const { results } = await run(rule);
    expect(await Promise.all(results.flatMap(({ permitted, waiting }) => [idsIn(permitted), idsIn(waiting)]))).toEqual([
      ['de9'],
      ['de1'],
      ['us8'],
      ['us2'],
    ]);
    expect((await run(rule)).results).toMatchObject(results.map(({ waiting }) => ({ permitted: null, waiting })));
  });

  it('ends with an edit, and is given only for the version that the admin read', async () => {
    await loadWaste({ a: 5 });
    const rule = await grant(await add('bids-to-acos'));
    const { permitted } = (await run(rule)).results[0]!;
    expect((await server.client.editRule({ rule: rule.id, name: 'Renamed' })).permission).not.toBeNull();
    expect((await server.client.editRule({ rule: rule.id, params: { minClicks: 5 } })).permission).toBeNull();
    expect((await server.client.getChangeSet({ id: permitted!.id })).counts).toEqual({ dropped: 1 });
    await expect(grant(rule)).rejects.toThrow(/edited after you read it/);
    await expect(grant(await add('bids-to-acos'), { fields: ['budget'] })).rejects.toThrow(/only these fields: bid/);
    expect((await run(rule)).results).toMatchObject([{ permitted: null, waiting: { rowCount: 1 } }]);
  });

  it('outlasts a renaming after one of the rule’s stores has been removed', async () => {
    const closed = await addStore();
    const { id } = await grant(await add('bids-to-acos', {}, { stores: [store.id, closed.id] }));
    await server.client.removeStore({ store: closed.id });
    const { target: shown, params } = await server.client.getRule({ rule: id });
    expect(shown).toEqual({ stores: [store.id] });
    expect((await server.client.editRule({ rule: id, name: 'New', params, target: shown })).permission).not.toBeNull();
  });

  it('does not cover a store that gains the tag, and lets go of one that loses it', async () => {
    const tags = [randomUUID()];
    await addStore({ tags });
    await loadWaste({ a: 5 });
    const rule = await grant(await add('bids-to-acos', {}, { tag: tags[0] }));
    await server.client.editStore({ store: store.id, tags });
    const { permitted, waiting } = (await run(rule)).results.find(({ storeId }) => storeId === store.id)!;
    expect([permitted, await idsIn(waiting)]).toEqual([null, ['a']]);
    expect(await alerts()).toContainEqual(expect.stringContaining('joined the rule since its permission'));
    await server.client.editStore({ store: store.id, tags: [] });
    await server.app.standingRules.runs.tick();
    expect((await server.client.getChangeSet({ id: waiting!.id })).status).toBe('withdrawn');
  });

  it('stops at an unusual volume until an admin resumes it, whoever owns the rule', async () => {
    await loadWaste({ k0: 5 });
    const { client } = await server.member('Mei', [store.id]);
    const rule = await client.addRule({ name: 'Mine', template: 'bids-to-acos', target: { all: true } });
    await expect(client.grantPermission({ rule: rule.id, version: 1, stores: [store.id], ...TERMS })).rejects.toThrow(
      /admin/,
    );
    await grant(rule);
    calendar.pass(60);
    await loadWaste(Object.fromEntries(Array.from({ length: 11 }, (_, at) => [`k${at}`, 5])));
    expect((await run(rule)).results).toMatchObject([
      { status: 'stopped', permitted: null, waiting: { rowCount: 11 } },
    ]);
    expect(await alerts()).toEqual([expect.stringContaining('far more than usual')]);
    await expect(client.editRule({ rule: rule.id, paused: false })).rejects.toThrow(/Only an admin/);
    const resumed = await server.client.editRule({ rule: rule.id, paused: false });
    expect(resumed.results).toMatchObject([{ status: 'checked', permitted: { rowCount: 11 }, waiting: null }]);
    expect(await (await server.member('Stranger', [])).client.listRules({})).toEqual([]);
  });

  it('takes its first run as usual if it was given before any data, and is resumed once for all marketplaces', async () => {
    const rule = await grant(await add('bids-to-acos'), { rowsPerDay: 2 });
    const runWith = async (counts: Record<string, number>) => {
      calendar.pass(60);
      for (const [marketplace, count] of Object.entries(counts))
        await loadWaste(Object.fromEntries(Array.from({ length: count }, (_, at) => [`k${at}`, 1])), { marketplace });
      return (await run(rule)).results;
    };
    const [checked, stopped] = [{ status: 'checked' }, (why: string) => ({ problem: expect.stringContaining(why) })];
    expect(await runWith({ 'amazon-de': 11, 'amazon-us': 11 })).toMatchObject([checked, checked]);
    expect(await runWith({ 'amazon-de': 40 })).toMatchObject([stopped('things here'), stopped('in amazon-de')]);
    expect(await runWith({ 'amazon-us': 60 })).toMatchObject([stopped('things here'), stopped('things here')]);
    expect((await server.client.editRule({ rule: rule.id, paused: false })).results).toMatchObject([checked, checked]);
  });

  it('is not used in a read-only store, or where only an agent could apply the rows', async () => {
    await loadWaste({ a: 5 });
    const rule = await grant(await add('bids-to-acos'));
    await server.client.editStore({ store: store.id, autonomy: 'read-only' });
    expect((await run(rule)).results).toMatchObject([
      { permitted: null, waiting: null, alerts: [expect.stringContaining('read-only')] },
    ]);
    await server.client.editStore({ store: store.id, autonomy: 'trusted' });
    await server.client.rejectRoutine({ name: 'amazon-apply-ads', version: 1 });
    onTestFinished(() => void server.app.database.exec("UPDATE routine_versions SET status = 'accepted'"));
    expect((await run(rule)).results).toMatchObject([
      { permitted: null, waiting: { rowCount: 1 }, alerts: [expect.stringContaining('without a model')] },
    ]);
  });
});

describe('the other rules', () => {
  it('negate a term that sells nowhere and on no day, and promote one that sells well', async () => {
    const terms = [
      ...['free mug', 'Free  Mug', 'slow mug', 'known'].flatMap((text) => daily(term(text, 1, 1), 30, 2)),
      ...daily(term('slow mug', 1, 1, 30), 1),
      ...daily(term('blue mug', 2, 1, 30)),
      ...daily(term('b0abcdefgh', 1, 1)),
    ];
    await load({ ad_search_terms: terms });
    await loadSettings({}, [{ entity: 'negative_keyword', id: 'n', text: 'Known', match_type: 'negative exact' }]);
    expect(await now('negate-terms')).toMatchObject({ moves: ['g + free mug'], items: ['b0abcdefgh · Mugs'] });
    expect((await now('promote-terms')).rows).toMatchObject([
      { field: 'keyword_exact', after: 'blue mug', bid: '0.60' },
    ]);
  });

  it('tell of budgets that run out, and raise only those on target', async () => {
    const campaign = (id: string, spend: number, sales: number) =>
      daily({ campaign_id: id, campaign: id, ...figures(20, spend, sales) });
    await load({ ads: [...campaign('good', 10, 50), ...campaign('poor', 10, 20), ...campaign('roomy', 8, 50)] });
    await loadSettings(
      {},
      ['good', 'poor', 'roomy'].map((id) => ({ entity: 'campaign', id, campaign: id, budget: 10 })),
    );
    expect(await now('budgets-running-out')).toMatchObject({ moves: ['good 10.00 12.00'], items: ['good', 'poor'] });
  });

  it('tell of stock that will run out, by the store’s lead time, until it is well stocked', async () => {
    await server.client.editStore({ store: store.id, thresholds: { leadTimeDays: 10, safetyDays: 0 } });
    const rule = await add('stock-running-out');
    const withStock = async (available: number): Promise<string[]> => {
      calendar.pass(60);
      const stock = [
        { sku: 'A', available },
        { sku: 'B', available: 1, inbound: 99 },
      ].map((row) => ({ ...row, sold_30: 60, day: ago(0) }));
      await load({ stock }, { from: 0, to: 0 });
      await run(rule);
      return (await server.client.listAlerts({})).flatMap(({ figures: shown }) =>
        shown.map(({ label, value }) => `${label}: ${value}`),
      );
    };
    expect(await withStock(21)).toEqual([]);
    expect(await withStock(20)).toEqual(['A: 10 days left; order 120']);
    expect(await withStock(24)).toHaveLength(1);
    expect(await withStock(26)).toEqual([]);
  });

  it('tell of the same stock as Home does, from transactions alone, and without the days on which it was sold out', async () => {
    await server.client.editStore({ store: store.id, thresholds: { leadTimeDays: 10, safetyDays: 0 } });
    const sold = (sku: string, from: number) => daily({ kind: 'order', sku, units: 2, sales: 20, total: 20 }, from);
    await load({ transactions: [...sold('A', 10), ...sold('B', 20), ...sold('C', 20)] }, { from: 20 });
    const counts = Object.entries({ A: 20, B: 22, C: 23 }).map(([sku, available]) => ({ sku, available, day: ago(1) }));
    await load({ stock: [...daily({ sku: 'A', available: 0 }, 25, 11), ...counts] }, { from: 25 });
    await run(await add('stock-running-out'));
    const { rows } = await server.client.listLowStock({ store: store.id });
    expect(rows.map(({ sku, daysLeft }) => `${sku}: ${daysLeft} days`)).toEqual(['A: 9 days', 'B: 10 days']);
    expect((await server.client.listAlerts({}))[0]!.figures).toEqual(
      rows.map(({ sku, daysLeft }) => ({ label: sku, value: expect.stringMatching(`^${daysLeft} days`) })),
    );
  });

  it('judge stock by each product’s latest count, and do not take listings without counts for a check', async () => {
    const rule = await add('stock-running-out');
    const after = async (daysAgo: number, ...rows: { sku: string; available?: number }[]) => {
      calendar.pass(60);
      const stock = rows.map((row) => ({ ...row, sold_30: 60, day: ago(daysAgo) }));
      await load({ stock }, { from: daysAgo, to: daysAgo });
      await run(rule);
      return (await server.client.listAlerts({})).map(({ kind, items }) => [kind, ...items]);
    };
    expect(await after(0, { sku: 'A' })).toEqual([['unchecked']]);
    expect(await after(1, { sku: 'A', available: 2 })).toEqual([['finding', 'A']]);
    expect(await after(0, { sku: 'B', available: 900 })).toEqual([['finding', 'A']]);
  });

  it.each([
    ['a busy store’s bad day', 40, 8, ['Sales have fallen by 80%.']],
    ['a small store’s empty day', 2, 0, []],
    ['an ordinary day', 40, 33, []],
  ])('tell a fall in sales from chance: %s', async (_, usual, last, summaries) => {
    const orders = daily({ sku: 'A', units: 1, sales: 20 }).flatMap((row) =>
      Array.from({ length: row.day === ago(1) ? last : usual }, () => ({ ...row, order_id: randomUUID() })),
    );
    await load({ orders });
    expect(await now('sales-fall')).toMatchObject({ problem: null, summaries });
  });

  it('tell of a spike in spend on the day after', async () => {
    await load({
      ads: [...daily({ ...GROUP, ...figures(50, 50, 200) }, 30, 2), ...daily({ ...GROUP, ...figures(150, 150) }, 1)],
    });
    expect((await now('spend-spike')).summaries).toEqual(['Ad spend has risen by 200%.']);
  });

  it('tell of a fourfold spike in spend after weeks in which cut bids have lowered it', async () => {
    const weeks = [80, 60, 40, 25, 20];
    const falling = daily(GROUP, 35, 2).map((row, at) => {
      const spend = weeks[Math.floor(at / 7)]!;
      return { ...row, ...figures(spend, spend) };
    });
    await load({ ads: [...falling, ...daily({ ...GROUP, ...figures(20, 20) }, 1)] }, { from: 35 });
    expect(await now('spend-spike')).toMatchObject({ problem: null, summaries: [] });
    calendar.pass(60);
    await load({ ads: daily({ ...GROUP, ...figures(80, 80) }, 1) }, { from: 1 });
    expect((await now('spend-spike')).summaries).toEqual([expect.stringContaining('Ad spend has risen')]);
  });

  it('take neither an earlier sum of many days for days without spend, nor an idle campaign’s for a lack of days', async () => {
    const sum = (campaign: string, spend: number, from: number, to: number) =>
      load({ ads: [{ campaign, ...figures(spend, spend), first_day: ago(from), day: ago(to) }] }, { from, to });
    await sum('busy', 2000, 35, 16);
    await load({ ads: daily({ campaign: 'busy', ...figures(100, 100) }, 15) }, { from: 15 });
    expect(await now('spend-spike')).toMatchObject({ problem: null, summaries: [] });
    await sum('idle', 0, 10, 1);
    expect(await now('spend-spike')).toMatchObject({ problem: null, summaries: [] });
    await load({ ads: daily({ campaign: 'busy', ...figures(300, 300) }, 1) }, { from: 1 });
    expect((await now('spend-spike')).summaries).toEqual(['Ad spend has risen by 200%.']);
  });

  it('tell of products that lose money, and of those whose cost is not known', async () => {
    const orders = ['A', 'B', 'C'].flatMap((sku) =>
      daily({ sku, units: 1, sales: 10 }).map((row) => ({ ...row, order_id: randomUUID() })),
    );
    await load({ orders });
    server.app.history.costs.set(store.id, [
      { sku: 'A', cost: '12', currency: 'USD' },
      { sku: 'B', cost: '5', currency: 'USD' },
    ]);
    expect(await now('losing-products')).toMatchObject({
      items: ['A', 'C'],
      summaries: [
        '1 product lost 60.00 USD in 30 days.',
        expect.stringContaining('has no cost'),
        expect.stringContaining(`lacks transactions between ${ago(30)} and ${ago(2)}`),
      ],
    });
  });

  it('tell of a loss by fees from transactions alone, and of fees and ads that they cannot see', async () => {
    await load({ transactions: daily({ kind: 'order', sku: 'A', units: 1, sales: 10, fees: -6, total: 4 }) });
    server.app.history.costs.set(store.id, [{ sku: 'A', cost: '5', currency: 'USD' }]);
    const loss = '1 product lost 30.00 USD in 30 days.';
    expect(await now('losing-products')).toMatchObject({ problem: null, summaries: [loss] });
    await load({ ads: daily({ ...GROUP, ...figures(5, 5) }) });
    expect((await now('losing-products')).summaries).toEqual([loss, expect.stringMatching(/^150.00 USD of ad spend/)]);
    await load({ ad_products: daily({ ...GROUP, sku: 'A', ...figures(5, 5) }) });
    expect((await now('losing-products')).summaries).toEqual(['1 product lost 180.00 USD in 30 days.']);
    calendar.pass(5 * DAY);
    expect((await now('losing-products')).problem).toMatch(/no orders or transactions after/);
    await load({ orders: [] }, { from: 5 });
    expect((await now('losing-products')).summaries).toContainEqual(
      expect.stringContaining(`lacks transactions between ${ago(5)} and ${ago(2)}`),
    );
  });

  it('tell of account health and unanswered buyers, and of a reading that is old', async () => {
    server.app.health.record(store.id, 'amazon-us', {
      rates: [
        { name: 'Late', value: 0.038, limit: 0.04 },
        { name: 'Defects', value: 0, limit: 0.01 },
      ],
      listings: [{ sku: 'A', reason: 'No image' }],
      unanswered: [
        { id: 'm1', day: ago(2) },
        { id: 'm2', day: ago(0) },
      ],
    });
    expect((await now('account-health')).items).toEqual(['Late', 'A', 'm1', 'm2']);
    expect((await now('account-health', { waitDays: 1, nearLimit: 1 })).items).toEqual(['A', 'm1']);
    calendar.pass(2 * DAY);
    expect((await now('account-health')).problem).toMatch(/no reading of account health after/);
  });
});

describe('a rule', () => {
  it.each([
    [{ template: 'nonsense' }, /Choose one of: bids-to-acos/],
    [{ params: { acos: 1 } }, /no parameter "acos". It has: targetAcos/],
    [{ params: { targetAcos: 30 } }, /from 1% to 200%/],
    [{ params: { minClicks: '1,5' } }, /whole number/],
    [{ target: {} }, /in one way/],
    [{ target: { tag: 'nobody’s' } }, /No store has the tag/],
  ])('is refused for %o', async (given, why) => {
    const rule = { name: 'A', template: 'bids-to-acos', target: { all: true as const }, ...given };
    await expect(server.client.addRule(rule)).rejects.toThrow(why);
  });

  it('checks the other stores where one store’s history is damaged', async () => {
    const damaged = await addStore();
    onTestFinished(() => server.client.removeStore({ store: damaged.id }).then(() => {}));
    for (const into of [store, damaged]) await loadWaste({ a: 5 }, { into });
    for (const entry of readdirSync(server.app.home.path('history', damaged.id), {
      recursive: true,
      withFileTypes: true,
    }))
      if (entry.isFile()) writeFileSync(join(entry.parentPath, entry.name), 'damaged');
    const { results } = await run(await add('bids-to-acos', {}, { stores: [store.id, damaged.id] }));
    expect(Object.fromEntries(results.map(({ storeId, status }) => [storeId, status]))).toEqual({
      [store.id]: 'checked',
      [damaged.id]: 'unchecked',
    });
  });

  it('is still listed for an owner who has lost all its stores', async () => {
    const { client } = await server.member('Lin', [store.id]);
    await client.addRule({ name: 'Mine', template: 'sales-fall', target: { stores: [store.id] } });
    await server.client.editUser({ user: 'Lin', stores: [] });
    expect(await client.listRules({})).toMatchObject([{ target: { stores: [] }, stores: [] }]);
  });

  it('takes back its waiting changes though the server died as it was paused', async () => {
    await loadWaste({ a: 5 });
    const { waiting } = (await run(await add('bids-to-acos'))).results[0]!;
    server.app.database.exec('UPDATE rules SET paused = 1');
    await server.app.standingRules.runs.tick();
    expect((await server.client.getChangeSet({ id: waiting!.id })).status).toBe('withdrawn');
  });

  it('runs once after fresh data has settled, also across a restart, and a day later with none', async () => {
    const { id } = await add('account-health');
    const lastRun = async (seconds: number): Promise<string | undefined> => {
      calendar.pass(seconds);
      await server.app.standingRules.runs.tick();
      return (await server.client.getRule({ rule: id })).results[0]?.at;
    };
    expect(await lastRun(600)).toBeUndefined();
    server.app.health.record(store.id, 'amazon-us', { rates: [], listings: [], unanswered: [] });
    expect(await lastRun(0)).toBeUndefined();
    for (const { id: other } of await server.client.listStores({}))
      if (other !== store.id) await server.client.setPaused({ store: other, paused: true });
    await server.restart();
    const first = await lastRun(61);
    expect(first).toBeDefined();
    await server.restart();
    expect(await lastRun(3600)).toBe(first);
    expect(await lastRun(2 * DAY)).not.toBe(first);
    expect(await alerts()).toEqual([expect.stringContaining('no reading of account health after')]);
    await server.client.setPaused({ store: store.id, paused: true });
    await lastRun(DAY);
    expect(await alerts()).toEqual([expect.stringContaining('The store is paused')]);
  });
});
