import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Client } from '../../app/contract/client.ts';
import type { HistoryKind } from '../../app/contract/history.ts';
import type { RuleDefinition } from '../../app/contract/rules.ts';
import type { Task } from '../../app/contract/tasks.ts';
import { addDays } from '../../app/practice/calendar.ts';
import { apiCredentials } from '../../app/practice/index.ts';
import type { Period } from '../../app/practice/model.ts';
import { decimal } from '../../app/practice/money.ts';
import { Dice } from '../../app/practice/seed/dice.ts';
import type { ApiWrites, GivenPermission } from './api-writes.ts';
import { AD_TABLES, Figures, HISTORY_DAYS, type HistoryDay } from './figures.ts';
import type { Findings, Tally } from './findings.ts';
import { type Job, slugOf } from './jobs.ts';
import { accountOf, type Marketplace, PAST_DAYS } from './marketplace.ts';
import type { Person } from './person.ts';
import { unlessRefused } from './server.ts';

const REPORTS = {
  'All Orders': 'orders',
  'Date Range Transactions': 'transactions',
  'Advertising Campaigns by Day': 'ads',
  'Advertising Targets by Day': 'ad_targets',
  'Advertising Search Terms by Day': 'ad_search_terms',
  'Advertised Products by Day': 'ad_products',
};
const SYNCED_DAYS = 88;
const FIRST_SYNC_TRIES = 4;
const HOLD_MS = 20_000;
const UNSHOWN_PRICE_MS = 60_000;

export interface SellerSurroundings {
  client: Client;
  person: Person;
  marketplace: Marketplace;
  writes: ApiWrites;
  findings: Findings;
  work: Tally;
  seed: string;
}

/** One store's jobs on the marketplace: change sets by API, rules, syncs and downloads of reports. */
export class Seller {
  private readonly slug: string;
  private readonly account: string;
  private readonly figures: Figures;
  /** One rule at a time, so that the site knows whose each write is. */
  private readonly inTurn: LimitFunction = pLimit(1);
  private connected: Promise<void> | undefined;
  private loads = 0;
  private sets = 0;

  constructor(
    private readonly store: number,
    private readonly around: SellerSurroundings,
  ) {
    [this.slug, this.account] = [slugOf(store), accountOf(store).id];
    this.figures = new Figures(this.slug, around.marketplace.market(store));
  }

  /** One question for all the stores. */
  static async checkHistory(sellers: Seller[], { client, findings, work }: SellerSurroundings): Promise<void> {
    const stores = sellers.map(({ slug }) => slug);
    if (!stores.length) return;
    const days = (await client.queryHistory({ stores, sql: HISTORY_DAYS })).rows as HistoryDay[];
    const coverage = await client.getCoverage({ stores });
    for (const { slug, figures } of sellers) {
      const isOwn = ({ store }: { store: string }): boolean => store === slug;
      const spans = coverage
        .filter(isOwn)
        .flatMap(({ kind, covered }) => covered.map(({ start, end }) => ({ kind, from: start, to: end })));
      figures.check(days.filter(isOwn), spans, findings, work);
    }
  }

  async do(job: Job): Promise<void> {
    const dice = new Dice(this.around.seed, `job ${job.n}`);
    if (job.does === 'report') return this.download(job, dice);
    await (this.connected ??= this.connect(job));
    if (job.does === 'sync') await this.sync(job, dice);
    else if (job.does === 'change') await this.change(job, dice);
    else await this.inTurn(() => this.runRule(job, dice));
  }

  private async connect(job: Job): Promise<void> {
    const { client, marketplace } = this.around;
    const access = { credentials: apiCredentials(accountOf(this.store)), endpoint: marketplace.url, marketplace: 'US' };
    for (const service of ['amazon', 'amazon-ads'])
      await client.connectMarketplace({ store: this.slug, service, ...access });
    for (let tries = 0; tries < FIRST_SYNC_TRIES; tries++) {
      const isDone = await this.load(
        job,
        'first sync',
        () => client.syncHistory({ store: this.slug }),
        () => {
          this.figures.loaded(job.n, ['orders', ...AD_TABLES], this.daysAgo(SYNCED_DAYS, 3), false);
          this.figures.loaded(job.n, ['transactions'], this.daysAgo(SYNCED_DAYS - 14, 15), false);
        },
      );
      if (isDone) return;
    }
  }

  private async sync(job: Job, dice: Dice): Promise<void> {
    const [kind, period] = [
      dice.pick<HistoryKind>(['orders', 'ads', 'transactions']),
      this.restated(SYNCED_DAYS, dice),
    ];
    const wanted = { store: this.slug, kinds: [kind], period: `${period.from}..${period.to}` };
    // The latest days have no settlement yet.
    const tables = kind === 'ads' ? AD_TABLES : kind === 'orders' ? [kind] : [];
    await this.load(
      job,
      'sync',
      () => this.around.client.syncHistory(wanted),
      () => this.figures.loaded(job.n, tables, period, true),
    );
  }

  private async download(job: Job, dice: Dice): Promise<void> {
    const { client, marketplace } = this.around;
    const [[type, table], period] = [dice.pick(Object.entries(REPORTS)), this.restated(PAST_DAYS, dice)];
    const { id, page } = marketplace.orderReport(this.store, type, period);
    const script = `goto_url("${page}")\n${`download("Download ${id}")\n`.repeat(dice.between(1, 2))}`;
    await this.load(
      job,
      'download',
      () => client.launchTask({ store: this.slug, goal: `Job ${job.n}.`, script }),
      () => this.figures.loaded(job.n, [table], period, table === 'orders'),
    );
  }

  /** Chooses a load's days, half of them up to yesterday. The site changes first, unless another load is under way. */
  private restated(keptDays: number, dice: Dice): Period {
    const last = dice.chance(0.5) ? 1 : dice.between(2, keptDays - 1);
    const period = this.daysAgo(Math.min(keptDays, last + dice.between(3, 28)), last);
    if (this.loads) return period;
    this.around.marketplace.restate(this.store, period, dice);
    this.figures.restated();
    this.around.work.add('restatements');
    return period;
  }

  private daysAgo(first: number, last: number): Period {
    const { today } = this.around.marketplace.market(this.store);
    return { from: addDays(today, -first), to: addDays(today, -last) };
  }

  private async load(job: Job, name: string, launch: () => Promise<Task>, confirmed: () => void): Promise<boolean> {
    const { person, work } = this.around;
    this.loads++;
    const task = await person.ended(await person.launch(job, launch));
    if (task?.status === 'done') confirmed();
    this.loads--;
    work.add(`${name} ${task?.status === 'done' ? 'done' : 'cut short'}`);
    return task?.status === 'done';
  }

  /** The sets of a store take its items in turn, and each raises them by an amount of its own. */
  private async change(job: Job, dice: Dice): Promise<void> {
    const { client, person, marketplace, writes, work, findings } = this.around;
    const [{ campaigns, products }, turn, { account }] = [marketplace.market(this.store), this.sets++, this];
    const [campaign, product] = [campaigns[turn % campaigns.length]!, products[turn % products.length]!];
    const raised = (entity: 'campaign' | 'product', id: string, field: string, before: number) => {
      const after = before + 1 + turn;
      const row = { entity, id, field, before: decimal(before), after: decimal(after) };
      return { row, write: { account, entity, id, field, before, after } };
    };
    const negative = { id: campaign.id, before: null, after: `job ${job.n}` };
    const price = raised('product', product.sku, 'price', product.price);
    const changes = [
      raised('campaign', campaign.id, 'budget', campaign.budget),
      {
        row: { ...negative, entity: 'campaign', field: 'negative_exact' },
        write: { ...negative, account, entity: 'negative' as const, field: 'text' },
      },
      ...(dice.chance(0.5) ? [price] : []),
    ];
    writes.propose(
      job.n,
      changes.map(({ write }) => write),
    );
    const rows = JSON.stringify(JSON.stringify(changes.map(({ row }) => row)));
    const given = {
      store: this.slug,
      goal: `Job ${job.n}.`,
      script: `print(propose_changes(json.loads(${rows}))["id"])`,
    };
    const proposer = await person.ended(await person.launch(job, () => client.launchTask(given)));
    if (proposer?.status !== 'done') return;
    await person.decideAll(proposer.id);
    work.add(`change set ${writes.approved.has(job.n) ? 'approved' : 'denied'}`);
    if (!writes.approved.has(job.n)) return;

    const id = proposer.result!.trim();
    // A price that was recorded as sent, and that a fault then kept from leaving, is awaited for 15 minutes.
    const awaitsPrice = async (): Promise<boolean> =>
      !writes.has(price.write) && /sent|unknown/.test((await client.getChangeSet({ id })).rows[2]?.status ?? '');
    for (const isLast of [false, true]) {
      const { task } = await client.getChangeSet({ id });
      person.tasks.set(task, job);
      await person.ended(task, async (waited) => waited > UNSHOWN_PRICE_MS && awaitsPrice());
      if (!isLast) await unlessRefused(client.applyChangeSet({ id }));
    }
    for (const [at, { status }] of (await client.getChangeSet({ id })).rows.entries()) {
      work.add(`approved row ${status}`);
      if (status === 'verified' && !writes.has(changes[at]!.write))
        findings.add('tasks lost', `row ${at + 1} of job ${job.n} is verified, and the site never had it`);
    }
  }

  /** The rule runs twice. An unwanted one loses its permission while its first rows are about to be sent. */
  private async runRule(job: Job, dice: Dice): Promise<void> {
    const { client, marketplace, writes, work } = this.around;
    const [rule, stores, isOfBids] = [`Rule of job ${job.n}`, [this.slug], dice.chance(0.75)];
    const definition: Pick<RuleDefinition, 'template' | 'params'> = isOfBids
      ? { template: 'bids-to-acos', params: { minClicks: 1, targetAcos: dice.pick([0.1, 0.2, 0.4]), maxCut: 0.3 } }
      : { template: 'negate-terms', params: { negateClicks: 2, negateOrderValues: 0.1 } };
    const terms = {
      fields: [isOfBids ? ('bid' as const) : ('negative_exact' as const)],
      direction: dice.pick(['down', 'down', 'both', 'both', 'up'] as const),
      maxStep: dice.pick([0.2, 0.4, 0.4]),
      maxWeek: dice.pick([0.2, 0.4, 0.4, 0.4]),
      rowsPerDay: dice.between(1, 4),
    };
    const permission = { ...terms, job: job.n };
    await unlessRefused(client.addRule({ name: rule, target: { stores }, ...definition }));
    const held = job.isWanted ? undefined : marketplace.holdAdReads(this.store);
    writes.permissions.set(this.account, permission);
    await client.grantPermission({ rule, version: 1, stores, ...terms });
    work.add('permission given');

    const applier = await this.runOnce(job, rule, permission);
    if (held) {
      for (const deadline = Date.now() + HOLD_MS; applier && !held.count && Date.now() < deadline; ) await sleep(100);
      await client.withdrawPermission({ rule });
      writes.permissions.delete(this.account);
      work.add(applier ? 'permission withdrawn with rows to send' : 'permission withdrawn');
      held.release();
    }
    if (applier) await this.around.person.ended(applier);
    const next = await this.runOnce(job, rule);
    if (next) await this.around.person.ended(next);
    await unlessRefused(client.removeRule({ rule }));
    writes.permissions.delete(this.account);
  }

  /** Gives the task that applies its permitted rows. With `terms`, counts why the others wait. */
  private async runOnce(job: Job, rule: string, terms?: GivenPermission): Promise<string | undefined> {
    const { client, person, writes, work } = this.around;
    const [result] = (await client.runRule({ rule })).results;
    work.add(`rule run ${result?.status}`);
    if (terms && result?.waiting) {
      for (const { id, field, before, after } of (await client.getChangeSet({ id: result.waiting.id })).rows) {
        const cents = (amount: string): number => Math.round(Number(amount) * 100);
        const amounts = before === null ? { before, after } : { before: cents(before), after: cents(after) };
        const term = writes.termBrokenBy({ account: this.account, entity: 'keyword', id, field, ...amounts }, terms);
        work.add(`row proposed outside the ${term ?? 'rows a day'}`);
      }
    }
    if (!result?.permitted) return undefined;
    const { task } = await client.getChangeSet({ id: result.permitted.id });
    person.tasks.set(task, job);
    return task;
  }
}
