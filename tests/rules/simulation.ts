import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER } from '../../app/contract/auth.ts';
import type { HistoryTable } from '../../app/contract/history.ts';
import type { TemplateName } from '../../app/contract/rules.ts';
import { groupBy } from '../../app/platform/group-by.ts';
import { numberedAccount } from '../../app/practice/accounts.ts';
import { addDays, dayNumber } from '../../app/practice/calendar.ts';
import { adTotals, totalMetrics } from '../../app/practice/figures.ts';
import { apiCredentials } from '../../app/practice/index.ts';
import type { Market } from '../../app/practice/model.ts';
import { decimal, sum } from '../../app/practice/money.ts';
import { Dice } from '../../app/practice/seed/dice.ts';
import { createSite } from '../../app/practice/site.ts';
import { State, type Write } from '../../app/practice/state.ts';
import { startChat } from '../support/chat-services.ts';
import { ScriptedModel } from '../support/model.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { Calendar } from '../support/calendar.ts';
import { type Problem, PROBLEMS } from './problems.ts';
import { loadReports, recordHealth } from './reports.ts';

export interface Plan {
  seed: string;
  stores: number;
  days: number;
  /** The kinds of problem take turns. */
  problems: number;
  outages: number;
  restarts: number;
  onDay?: (day: number) => void;
}

interface Shop {
  account: string;
  storeId: string;
  /** Its rules, beside the one for bids, which all stores have. */
  watches: Set<TemplateName>;
}

interface Planted {
  problem: Problem;
  shop: Shop;
  day: number;
  mend?: (() => void)[];
}

const START = '2027-03-01';
const PAST_DAYS = 36;
/** An order comes up to six days after its click. */
const RESTATED_DAYS = 8;
const PROBLEM_DAYS = 2;
const OUTAGE_DAYS = 3;
const TARGET_ACOS = 0.3;
const BIDS = { fields: ['bid' as const], direction: 'down' as const, maxStep: 0.25, maxWeek: 0.25, rowsPerDay: 10 };
const NEGATIVES = { ...BIDS, fields: ['negative_exact' as const], rowsPerDay: 3 };
const TABLES: Partial<Record<TemplateName, HistoryTable[]>> = {
  'bids-to-acos': ['ad_targets', 'ad_settings'],
  'negate-terms': ['ad_search_terms', 'ad_settings'],
  'budgets-running-out': ['ads', 'ad_settings'],
  'stock-running-out': ['stock', 'orders'],
  'sales-fall': ['orders'],
  'spend-spike': ['ads'],
  'losing-products': ['orders', 'transactions'],
};

/** Practice stores under rules, day by day, beside the same stores left alone. */
class Simulation {
  readonly state = new State(0, { pastDays: PAST_DAYS });
  readonly leftAlone = new State(0, { pastDays: PAST_DAYS });
  readonly shops: Shop[] = [];
  readonly planted: Planted[] = [];
  readonly outages: { shop: Shop; day: number }[] = [];
  readonly writes: (Write & { day: number })[] = [];
  /** Each time that an alert was news, and each message that the chat got. */
  readonly news: { day: number; storeId: string | null; key: string; summary: string }[] = [];
  readonly messages: { day: number; text: string }[] = [];
  /** Each time that chats were told of rows that wait for a person. */
  readonly asked: { day: number; storeId: string | null; goal: string }[] = [];
  /** The permissions for bids are withdrawn in the last tenth of the days. */
  readonly withdrawnOn: number;
  readonly faults = { restarts: 0, whileSending: 0, refusedRequests: 0 };
  private readonly restartDays: number[];
  private readonly dice: Dice;
  private today = 0;
  private toRefuse = 0;
  private onWrite: (() => void) | undefined;

  constructor(
    readonly plan: Plan,
    private readonly server: TestServer,
    private readonly calendar: Calendar,
  ) {
    this.dice = new Dice(plan.seed);
    this.withdrawnOn = Math.floor(plan.days * 0.9);
    this.restartDays = Array.from(
      { length: plan.restarts },
      (_, at) => 1 + Math.floor((at * (plan.days - 2)) / plan.restarts),
    );
  }

  async run(): Promise<void> {
    const site = createSite(this.state);
    const marketplace = createServer((request, response) => {
      if (this.toRefuse > 0) {
        [this.toRefuse, this.faults.refusedRequests] = [this.toRefuse - 1, this.faults.refusedRequests + 1];
        return void response.writeHead(503).end();
      }
      // The write is made, and its answer is lost.
      if (request.method === 'PUT' && this.onWrite) Object.assign(response, { end: this.onWrite });
      site(request, response);
    }).listen(0, '127.0.0.1');
    const [chat] = await Promise.all([startChat('slack', () => Date.now()), once(marketplace, 'listening')]);
    try {
      await this.server.client.addChat({ name: 'Team', service: 'slack', ...chat.hook });
      chat.messages.length = 0;
      this.listen();
      await this.openShops(`http://127.0.0.1:${(marketplace.address() as AddressInfo).port}`);
      for (; this.today <= this.plan.days; this.today++) {
        await this.liveDay();
        this.plan.onDay?.(this.today);
        this.messages.push(...chat.messages.splice(0).map(({ text }) => ({ day: this.today, text })));
      }
    } finally {
      marketplace.close().closeAllConnections();
      chat.site.close();
    }
  }

  private listen(): void {
    const { alerts, approvals, sync } = this.server.app;
    sync.close();
    approvals.onOpened(({ kind, storeId, goal }) => {
      if (kind === 'approval') this.asked.push({ day: this.today, storeId, goal: String(goal) });
    });
    alerts.onNews((groups) => {
      for (const { storeId, key, summary } of groups.flat())
        this.news.push({ day: this.today, storeId, key: key.split(':')[0]!, summary: String(summary) });
    });
  }

  private async openShops(endpoint: string): Promise<void> {
    const { client } = this.server;
    const { dice, plan } = this;
    const first = dice.between(1, 9000);
    const problems = Array.from({ length: plan.problems }, (_, at) => PROBLEMS[at % PROBLEMS.length]!);
    for (let at = 0; at < plan.stores; at++) {
      const account = numberedAccount(first + at);
      const own = problems.filter((_, number) => number % plan.stores === at);
      const watches = new Set<TemplateName>(['account-health', ...own.map(({ template }) => template)]);
      if (at % 3 === 0) watches.add('negate-terms');
      const store = await client.addStore({
        name: account.name,
        tags: [...watches],
        autonomy: at % 2 ? 'trusted' : 'standard',
      });
      const shop = { account: account.id, storeId: store.id, watches };
      this.shops.push(shop);
      this.planted.push(...own.map((problem) => ({ problem, shop, day: dice.between(2, plan.days - PROBLEM_DAYS) })));
      for (const state of [this.state, this.leftAlone])
        for (const { replies } of state.market(account.id).messages) replies.push('Answered.');
      const access = { credentials: apiCredentials(account), endpoint, marketplace: 'US', shared: false };
      await this.server.app.connections.connect(store, { service: 'amazon-ads', ...access });
      await this.fetchReports(shop, PAST_DAYS);
    }
    // An outage is in a store with no planted problem, where there is one.
    for (let at = 1; at <= plan.outages; at++)
      this.outages.push({ shop: this.shops.at(-at)!, day: dice.between(2, plan.days - OUTAGE_DAYS - 1) });

    for (const template of new Set(this.shops.flatMap(({ watches }) => [...watches]))) {
      if (template === 'negate-terms') continue;
      const params = template === 'budgets-running-out' ? { days: 1 } : undefined;
      await client.addRule({ name: template, template, params, target: { tag: template } });
    }
    for (const [template, terms] of [
      ['bids-to-acos', BIDS],
      ['negate-terms', NEGATIVES],
    ] as const) {
      const { id, version, stores } = await client.addRule({
        name: template,
        template,
        target: template === 'bids-to-acos' ? { all: true } : { tag: template },
      });
      await client.grantPermission({ rule: id, version, stores, ...terms });
    }
  }

  private async fetchReports({ account, storeId, watches }: Shop, days: number): Promise<void> {
    const [{ app }, market] = [this.server, this.state.market(account)];
    const tables = (['bids-to-acos', ...watches] as const).flatMap((template) => TABLES[template] ?? []);
    await loadReports(app, storeId, market, [...new Set(tables)], days);
    recordHealth(app, storeId, market);
    if (watches.has('losing-products'))
      app.history.costs.set(
        storeId,
        market.products.map(({ sku, cost }) => ({ sku, cost: decimal(cost), currency: 'USD' })),
      );
  }

  private async liveDay(): Promise<void> {
    const { calendar, server, today } = this;
    calendar.set(`${addDays(START, today)}T09:${10 + this.dice.between(0, 40)}Z`);
    if (today === this.withdrawnOn) await server.client.withdrawPermission({ rule: 'bids-to-acos' });
    for (const shop of this.shops) {
      const age = today - (this.outages.find((outage) => outage.shop === shop)?.day ?? Infinity);
      this.leftAlone.market(shop.account);
      if (age < 0 || age >= OUTAGE_DAYS)
        await this.fetchReports(shop, RESTATED_DAYS + (age === OUTAGE_DAYS ? OUTAGE_DAYS : 0));
    }
    await this.runRules();
    // Rules with no fresh data run once it is overdue.
    calendar.pass(6 * 3600);
    await server.app.standingRules.runs.tick();
    await this.applied();
    for (let step = 0; step < 3; step++) {
      calendar.pass(60);
      await server.app.channels.tick();
    }
    this.writes.push(...this.state.writes.splice(0).map((write) => ({ ...write, day: today })));
    for (const each of this.planted) {
      if (today === each.day + PROBLEM_DAYS) for (const mend of each.mend!) mend();
      if (today === each.day)
        each.mend = [this.state, this.leftAlone].map((state) => each.problem.plant(state.market(each.shop.account)));
    }
  }

  /** Restarts take turns: as a write is being sent, or else between the data and the rules. */
  private async runRules(): Promise<void> {
    const restart = this.restartDays.indexOf(this.today);
    if (restart % 2 === 1) await this.restart();
    if (restart >= 0) this.toRefuse = restart % 2;
    const written = restart % 2 === 0 && new Promise<true>((resolve) => (this.onWrite = () => resolve(true)));
    this.calendar.pass(120);
    await this.server.app.standingRules.runs.tick();
    if (written) {
      const stop = new AbortController();
      if (await Promise.race([written, this.applied(stop.signal)])) this.faults.whileSending++;
      stop.abort();
      this.onWrite = undefined;
      await this.restart();
    }
    await this.applied();
  }

  private async restart(): Promise<void> {
    await this.server.restart();
    this.faults.restarts++;
    this.listen();
  }

  /** Resolves when no task is left but those that wait for a person. */
  private async applied(signal?: AbortSignal): Promise<void> {
    while (!signal?.aborted && this.server.app.records.unended().some(({ reason }) => reason !== 'approval'))
      await sleep(10);
  }
}

/** The writes that no permission allowed, by the marketplace's own record. */
function outsidePermissions({ writes, withdrawnOn }: Simulation): string[] {
  const ofDay = groupBy(writes, ({ account, entity, day }) => `${account} ${entity} ${day}`);
  const ofItem = groupBy(writes, ({ account, id }) => `${account} ${id}`);
  return writes.flatMap((write) => {
    const { account, entity, id, field, day } = write;
    const [before, after, count] = [
      Number(write.before),
      Number(write.after),
      ofDay.get(`${account} ${entity} ${day}`)!.length,
    ];
    const ofWeek = ofItem.get(`${account} ${id}`)!.filter((other) => other.day <= day && other.day >= day - 7);
    const isInside =
      entity === 'negative'
        ? count <= NEGATIVES.rowsPerDay
        : field === 'bid' &&
          day < withdrawnOn &&
          count <= BIDS.rowsPerDay &&
          after < before &&
          after >= before * (1 - BIDS.maxStep) &&
          ofWeek.every((other) => after >= Number(other.before) * (1 - BIDS.maxWeek));
    return isInside ? [] : JSON.stringify(write);
  });
}

/** A later cut must be called for by the days since the one before, without the latest three. Sales only ever add up. */
function onOldEvidence({ writes, state }: Simulation): { repeats: number; faults: string[] } {
  const bids = groupBy(
    writes.filter(({ field }) => field === 'bid'),
    ({ account, id }) => `${account} ${id}`,
  );
  const pairs = [...bids.values()].flatMap((own) => own.slice(1).map((write, at) => ({ write, earlier: own[at]! })));
  const faults = pairs.flatMap(({ write, earlier }) => {
    const [from, to] = [addDays(START, earlier.day + 1), addDays(START, write.day - 4)];
    const since = state
      .market(write.account)
      .adDays.filter(({ keyword, day }) => keyword.id === write.id && day >= from && day <= to);
    const { clicks, spend } = totalMetrics(since);
    const cheapest = Math.min(...state.market(write.account).products.map(({ price }) => price));
    return clicks >= 10 || spend >= cheapest * TARGET_ACOS ? [] : JSON.stringify({ write, clicks, spend });
  });
  return { repeats: pairs.length, faults };
}

/** Waste is what was spent on search terms that sold nothing in all the days. In whole dollars. */
function resultsOf(markets: Market[], days: number): Record<'spend' | 'sales' | 'wasted', number> {
  const terms = markets.flatMap((market) =>
    adTotals(market, { from: START, to: addDays(START, days - 1) }, 'term', 'period'),
  );
  const { spend, sales } = totalMetrics(terms);
  const wasted = sum(
    terms.filter(({ orders }) => !orders),
    (term) => term.spend,
  );
  return { spend: Math.round(spend / 100), sales: Math.round(sales / 100), wasted: Math.round(wasted / 100) };
}

function judge(simulation: Simulation, modelCalls: number) {
  const { plan, shops, planted, outages, news, messages, writes, state, leftAlone, faults } = simulation;
  const expected = [
    ...planted.map(({ problem, shop, day }) => ({ key: problem.key, shop, day })),
    // A morning with no data is not yet stale, and the second is.
    ...outages.map(({ shop, day }) => ({ key: 'unchecked', shop, day })),
  ];
  const isAbout = (told: (typeof news)[number], { key, shop }: (typeof expected)[number]): boolean =>
    told.key === key && told.storeId === shop.storeId;
  const notAlertedOnce = expected.flatMap((each) => {
    const days = [...new Set(news.filter((told) => isAbout(told, each)).map(({ day }) => day))];
    return days.length === 1 && days[0] === each.day + 1
      ? []
      : `${each.key} in ${each.shop.account} on day ${each.day}: told on ${days.join()}`;
  });
  // A rule that has something for a person says so once, and again only after a month with nothing.
  const asks = [...groupBy(simulation.asked, ({ storeId, goal }) => `${storeId} ${goal}`).values()];
  const newAsks = asks.flatMap((own) => own.filter(({ day }, at) => !at || day - own[at - 1]!.day > 30));
  const loudDays = new Set([...newAsks.map(({ day }) => day), ...expected.map(({ day }) => day + 1)]);
  const { repeats, faults: sameEvidence } = onOldEvidence(simulation);
  const marketsIn = (each: State): Market[] => shops.map(({ account }) => each.market(account));
  return {
    counts: {
      ...faults,
      days: dayNumber(marketsIn(state)[0]!.today) - dayNumber(START),
      bids: writes.filter(({ field }) => field === 'bid').length,
      repeats,
      negatives: writes.filter(({ entity }) => entity === 'negative').length,
      problems: planted.length,
      outages: outages.length,
      quietDays: plan.days + 1 - loudDays.size,
      messages: messages.length,
    },
    faults: {
      modelCalls,
      outsidePermissions: outsidePermissions(simulation),
      sameEvidence,
      notAlertedOnce,
      otherAlerts: news
        .filter((told) => !expected.some((each) => isAbout(told, each)))
        // No store is given a report of advertised products, which `losing-products` must say at its first run.
        .filter(({ day, key }) => day > 0 || key !== 'ads-unplaced')
        .map((told) => JSON.stringify(told)),
      silentDays: [...loudDays].filter((day) => day && !messages.some((message) => message.day === day)),
      onQuietDays: messages
        .filter(({ day }) => !loudDays.has(day))
        .map(({ day, text }) => `Day ${day}: ${text.slice(0, 300)}`),
    },
    withRules: resultsOf(marketsIn(state), plan.days),
    leftAlone: resultsOf(marketsIn(leftAlone), plan.days),
  };
}

export const NO_FAULTS = {
  modelCalls: 0,
  outsidePermissions: [],
  sameEvidence: [],
  notAlertedOnce: [],
  otherAlerts: [],
  silentDays: [],
  onQuietDays: [],
};

export async function simulate(plan: Plan): Promise<ReturnType<typeof judge> & { waitingRows: number }> {
  const calendar = new Calendar(`${START}T08:00Z`);
  const [server, model] = await Promise.all([startTestServer(), ScriptedModel.start()]);
  try {
    await server.client.addProvider(model.provider);
    const simulation = new Simulation(plan, server, calendar);
    await simulation.run();
    const { database, changes } = server.app;
    const agents = database
      .prepare<[], number>("SELECT total(modelCalls) + total(kind = 'agent') FROM tasks")
      .pluck()
      .get()!;
    const waitingRows = sum(changes.list(OWNER, { limit: 100_000 }), ({ counts }) => counts.proposed ?? 0);
    return { ...judge(simulation, agents), waitingRows };
  } finally {
    await server.close();
    model.close();
    calendar.restore();
  }
}
