import { startSite } from '../support/site.ts';

/** A German shop with no site rules, and three ways to save: GraphQL on blur, a PUT from a dropdown, and a whole table as a form. */
export async function startOtherShop() {
  const goods = new Map([
    ['T-1', { price: '12,00', stock: '5', state: 'Aktiv' }],
    ['T-10', { price: '12,00', stock: '8', state: 'Aktiv' }],
    ['T-2', { price: '7,50', stock: '0', state: 'Aktiv' }],
  ]);
  const writes: string[] = [];
  const each = (draw: (code: string, item: { price: string; stock: string; state: string }) => string) =>
    [...goods].map(([code, item]) => draw(code, item)).join('');
  const page = (body: () => string) => (_: unknown, response: { end(text: string): void }) =>
    response.end(`<!doctype html><script>
      const send = (path, body, method = 'POST') => fetch(path, { method, body: JSON.stringify(body) });
      setInterval(() => send('/gql', { query: 'query Badge { badge }' }), 300);
      addEventListener('click', () => navigator.sendBeacon('/t/collect', 'click'));
      </script>${body()}`);
  const write = (code: string, field: 'price' | 'stock' | 'state', value: string) => {
    if (goods.get(code)![field] === value) return;
    goods.get(code)![field] = value;
    writes.push(`${code} ${field} ${value}`);
  };
  const body = () => site.requests.at(-1)!.body;
  const site = await startSite({
    '/karten': page(() =>
      each(
        (code, { price }) => `<article data-artikel="${code}"><h2>Tasse</h2><label>Verkaufspreis <input value="${price}"
          onchange="send('/gql', { query: 'mutation Preis', variables: { input: { artikel: '${code}', betrag: this.value } } })"></label></article>`,
      ),
    ),
    '/gql': (_, response) => {
      const input = JSON.parse(body()).variables?.input;
      if (input) write(input.artikel, 'price', input.betrag);
      response.end('{}');
    },
    '/tabelle': page(
      () =>
        `<form method="post" action="/speichern"><table><tr><th>Artikel<th>Bestand<th>Status</tr>${each(
          (code, { stock, state }) => `<tr><td>${code}<td><input name="bestand[${code}]" value="${stock}"><td>
          <select onchange="send('/artikel/${code}', { status: this.value }, 'PUT')">${['Aktiv', 'Pausiert'].map((name) => `<option ${name === state ? 'selected' : ''}>${name}`).join('')}</select></tr>`,
        )}</table><button>Speichern</button></form>`,
    ),
    '/speichern': (_, response) => {
      for (const [name, value] of new URLSearchParams(body())) write(name.slice(8, -1), 'stock', value);
      response.writeHead(303, { location: '/tabelle' }).end();
    },
  });
  for (const code of goods.keys()) {
    site.pages[`/artikel/${code}`] = (_, response) => {
      write(code, 'state', JSON.parse(body()).status);
      response.end('{}');
    };
  }
  return { ...site, writes };
}
