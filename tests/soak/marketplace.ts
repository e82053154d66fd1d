import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { listenOnLoopback } from '../../app/platform/endpoint.ts';
import { type Account, numberedAccount } from '../../app/practice/accounts.ts';
import { isWithin } from '../../app/practice/calendar.ts';
import type { Market, Period } from '../../app/practice/model.ts';
import { enqueue, REPORTS } from '../../app/practice/report-queue.ts';
import type { Dice } from '../../app/practice/seed/dice.ts';
import { sessionToken } from '../../app/practice/session.ts';
import { createSite } from '../../app/practice/site.ts';
import { State, type Write } from '../../app/practice/state.ts';
import type { Tally } from './findings.ts';

/** A sync fills 90 days, so the oldest come only by download. */
export const PAST_DAYS = 120;
const QUEUE_MS = 100;
const API = /^\/(sp|listings|reports|reporting)\//;
const CHANCES = { lostWrite: 0.2, lostRead: 0.01, throttled: 0.01 };

export interface HeldReads {
  /** How many wait. */
  readonly count: number;
  release(): void;
}

export function accountOf(store: number): Account {
  return numberedAccount(store + 1);
}

/** Its day stays that of the start, so that figures change only when they are restated. */
class WatchedState extends State {
  constructor(private readonly onWrite: (write: Write) => void) {
    const began = Date.now();
    super(QUEUE_MS, { now: () => began, pastDays: PAST_DAYS });
  }

  override record(...given: Parameters<State['record']>): void {
    super.record(...given);
    this.onWrite(this.writes.at(-1)!);
  }
}

/** The practice marketplace, with an account for each store. Its APIs sometimes throttle, or lose an answer. */
export class Marketplace {
  url = '';
  private readonly state: State;
  private readonly site: ReturnType<typeof createSite>;
  /** By account. */
  private readonly held = new Map<string, (() => void)[]>();
  private readonly server = createServer((request, response) => this.answer(request, response));

  constructor(
    onWrite: (write: Write) => void,
    private readonly faults: Tally,
    private readonly dice: Dice,
  ) {
    this.state = new WatchedState(onWrite);
    this.site = createSite(this.state);
  }

  async start(): Promise<void> {
    this.url = `http://127.0.0.1:${(await listenOnLoopback(this.server)).port}`;
  }

  market(store: number): Market {
    return this.state.market(accountOf(store).id);
  }

  /** Gives the report's id, and an address that signs in and lists it. */
  orderReport(store: number, type: string, period: Period): { id: string; page: string } {
    const market = this.market(store);
    const { id } = enqueue(market, type, period, 0, (name) => REPORTS.get(type)!(market, period, name, () => []));
    const token = sessionToken({ account: market.account, stage: 'US' });
    return { id, page: `${this.url}/ap/link?${new URLSearchParams({ token, next: '/reportcentral' }).toString()}` };
  }

  /** A buyer cancels an order that has not shipped, and a late sale is credited to a click of that period. */
  restate(store: number, period: Period, dice: Dice): void {
    const { orders, adDays } = this.market(store);
    const unshipped = orders.find(({ status }) => status === 'Pending');
    if (unshipped) unshipped.status = 'Cancelled';
    const clicked = adDays.filter(({ day, clicks }) => clicks && isWithin(day, period));
    if (clicked.length) dice.pick(clicked).sales += dice.between(500, 3000);
  }

  /** An applier reads its rows before it sends them, so none is sent while these wait. */
  holdAdReads(store: number): HeldReads {
    const [{ id }, waiting] = [accountOf(store), [] as (() => void)[]];
    this.held.set(id, waiting);
    return {
      get count() {
        return waiting.length;
      },
      release: () => {
        this.held.delete(id);
        for (const answer of waiting.splice(0)) answer();
      },
    };
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const { url = '', method, headers } = request;
    const isList = url.endsWith('/list');
    const waiting = isList && this.held.get(/\|(\w+)\./.exec(headers.authorization ?? '')?.[1] ?? '');
    if (waiting) return void waiting.push(() => this.site(request, response));
    const isWrite = method !== 'GET' && !isList && !url.startsWith('/report');
    if (API.test(url) && this.dice.chance(CHANCES.throttled)) {
      this.faults.add('API throttled');
      return void response.writeHead(429, { 'retry-after': '0.2' }).end();
    }
    if (API.test(url) && this.dice.chance(isWrite ? CHANCES.lostWrite : CHANCES.lostRead)) {
      this.faults.add(`API ${isWrite ? 'write' : 'read'}’s answer lost`);
      Object.assign(response, { end: () => response.destroy() });
    }
    this.site(request, response);
  }
}
