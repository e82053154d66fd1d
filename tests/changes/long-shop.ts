import type { IncomingMessage, ServerResponse } from 'node:http';
import { startSite } from '../support/site.ts';

const PER_PAGE = 50;

/**
 * A shop of any length, with no site rules, whose requests name an item only by its inner id. `/cells` saves each field on
 * Enter, `/formset` saves a whole page with one button, and `/hidden` shows an item only after a key, and has no button.
 */
export async function startLongShop(count: number) {
  const cents = Array.from({ length: count }, () => 100);
  const skuOf = (at: number) => `L-${String(at).padStart(5, '0')}`;
  const shop = {
    cents,
    /** The SKU of each save that changed a price, and of each repeated save of one field. */
    writes: [] as string[],
    state: 'up' as 'up' | 'down' | 'signed out' | 'ignoring saves',
    /** Called before each request is answered. */
    onRequest: (_request: IncomingMessage): unknown => undefined,
    rows: (page: string, from = 0, to = count) =>
      cents.slice(from, to).map((_, at) => ({
        entity: 'product',
        id: skuOf(from + at),
        field: 'price',
        before: 1,
        after: (101 + ((from + at) % 40)) / 100,
        page: site.url(page),
      })),
  };
  const write = (at: number, value: number) => {
    if (shop.state === 'ignoring saves') return;
    cents[at] = value;
    shop.writes.push(skuOf(at));
  };
  const route =
    (answer: (query: URLSearchParams, body: string) => string) =>
    async (request: IncomingMessage, response: ServerResponse) => {
      const { body } = site.requests.pop()!;
      await shop.onRequest(request);
      if (shop.state === 'down') return response.writeHead(503).end('Down for maintenance');
      if (shop.state === 'signed out') return response.writeHead(303, { location: '/login' }).end();
      return response.end(answer(new URL(request.url!, site.url()).searchParams, body));
    };
  const list = (query: URLSearchParams, cell: (at: number, place: number) => string) => {
    const [page, pages] = [Number(query.get('page') ?? 1), Math.ceil(count / PER_PAGE)];
    const shown = [...cents.keys()].slice((page - 1) * PER_PAGE, page * PER_PAGE);
    return `<table><tr><th>SKU<th>Price</tr>${shown.map((at, place) => `<tr data-id="${at + 1}"><td>${skuOf(at)}<td>${cell(at, place)}</tr>`).join('')}</table>
      <nav class="pagination">Page ${page} of ${pages} ${page < pages ? `<a rel="next" href="?page=${page + 1}">Next</a>` : ''}</nav>`;
  };
  const price = (at: number) => (cents[at]! / 100).toFixed(2);
  const SAVE = `<script>const save = (id, text) => fetch('/price', { method: 'POST', body: JSON.stringify({ id, amount: Math.round(text * 100) }) })</script>`;
  const site = await startSite({
    '/login':
      '<form method="post"><input name="user"><input type="password" name="password"><button>Sign in</button></form>',
    '/cells': route(
      (query) =>
        SAVE +
        list(
          query,
          (at) => `<input value="${price(at)}" onkeydown="event.key === 'Enter' && save(${at + 1}, this.value)">`,
        ),
    ),
    '/price': route((_, body) => {
      const { id, amount } = JSON.parse(body);
      write(id - 1, amount);
      return '{}';
    }),
    '/formset': route((query, body) => {
      const sent = new URLSearchParams(body);
      for (let place = 0; sent.has(`form-${place}-id`); place++) {
        const [at, value] = [
          Number(sent.get(`form-${place}-id`)) - 1,
          Math.round(Number(sent.get(`form-${place}-price`)) * 100),
        ];
        if (value !== cents[at]) write(at, value);
      }
      const cell = (at: number, place: number) =>
        `<input type="hidden" name="form-${place}-id" value="${at + 1}"><input name="form-${place}-price" value="${price(at)}">`;
      return `<form method="post"><button name="purge">Empty the shop</button>${list(query, cell)}<button>Save</button></form>`;
    }),
    '/hidden': route(
      (
        query,
      ) => `${SAVE}<input aria-label="Item" type="search" onkeydown="event.key === 'Tab' && (location.search = 'item=' + Number(this.value.slice(2)))">
        ${query
          .getAll('item')
          .map(
            (at) =>
              `<h1>${skuOf(Number(at))}</h1><label>Ask <input id="ask" value="${price(Number(at))}"></label><span onclick="save(${Number(at) + 1}, ask.value)">Make it so</span>`,
          )
          .join('')}`,
    ),
  });
  return Object.assign(shop, { url: site.url, close: site.close });
}
export type LongShop = Awaited<ReturnType<typeof startLongShop>>;
