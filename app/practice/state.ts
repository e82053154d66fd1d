import { ACCOUNTS, type Account } from './accounts.ts';
import { type Country, found, type Market } from './model.ts';
import { seedHistory } from './report-queue.ts';
import { seedAds } from './seed/ads.ts';
import { seedMessages } from './seed/messages.ts';
import { seedOrders } from './seed/orders.ts';
import { seedProducts } from './seed/products.ts';

const REQUESTS_KEPT = 10_000;

export interface SeenRequest {
  method: string;
  path: string;
  account: string | undefined;
  userAgent: string;
  cookie: string;
}

export interface Write {
  account: string;
  country: Country;
  entity: 'product' | 'order' | 'campaign' | 'keyword' | 'negative' | 'message';
  id: string;
  field: string;
  before: unknown;
  after: unknown;
}

function seedMarket(account: Account, country: Country, today: string): Market {
  const products = seedProducts(account, country);
  const orders = seedOrders(account, country, today, products);
  const ads = seedAds(account, country, today, products);
  const messages = seedMessages(today, orders);
  const market = { account, country, today, products, orders, ...ads, negatives: [], messages, uploads: [] };
  return { ...market, reports: seedHistory({ ...market, reports: [] }) };
}

/** Orders go on coming in while the server runs. */
function catchUp(market: Market, today: string): void {
  const orders = seedOrders(market.account, market.country, today, market.products);
  market.orders.unshift(...orders.filter(({ purchasedAt }) => purchasedAt >= market.today));
  market.today = today;
}

/** What is true in the marketplace. It lives in memory, and starts afresh with the server. */
export class State {
  readonly requests: SeenRequest[] = [];
  readonly writes: Write[] = [];
  /** Gives the report form other words, as a marketplace does overnight. */
  redesigned = false;
  readonly #markets = new Map<string, Market>();

  constructor(readonly queueMs: number) {}

  market(accountId: string, country: Country = 'US'): Market {
    const key = `${accountId}/${country}`;
    const account = ACCOUNTS.find(({ id }) => id === accountId);
    const today = new Date().toISOString().slice(0, 10);
    const market = this.#markets.get(key) ?? seedMarket(found(account, 'account'), country, today);
    this.#markets.set(key, market);
    if (market.today < today) catchUp(market, today);
    return market;
  }

  saw(request: SeenRequest): void {
    if (this.requests.push(request) > REQUESTS_KEPT) this.requests.shift();
  }

  record(market: Market, write: Omit<Write, 'account' | 'country'>): void {
    this.writes.push({ account: market.account.id, country: market.country, ...write });
  }

  change<T extends { id: string } | { sku: string }, K extends keyof T & string>(
    market: Market,
    entity: Write['entity'],
    item: T,
    field: K,
    after: T[K],
  ): void {
    this.record(market, { entity, id: 'id' in item ? item.id : item.sku, field, before: item[field], after });
    item[field] = after;
  }
}
