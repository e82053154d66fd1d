import { describe, expect, it } from 'vitest';
import { useSession } from './session.ts';

const session = useSession();
const { open, error, json } = session;
const hears = 'onclick="document.title = this.id"';
const SUMMARY = '[[row["SKU"] for row in rows], rows.complete]';
const table = (skus: string[]) => `<table><tr><th>SKU${skus.map((sku) => `<tr><td>${sku}`).join('')}</table>`;
const link = (page: number, text: string | number) => `<a href="?page=${page}">${text}</a>`;

/** Python that opens the second page of a list. */
function openList(body: (page: number) => string): string {
  session.site.pages['/list'] = ({ url = '' }, response) => response.end(`<!doctype html>${body(Number(url.at(-1)))}`);
  return `goto_url("${session.site.url('/list?page=2')}")\n`;
}

describe('read_grid', () => {
  it('reads spans, and a header that is a table of its own', async () => {
    const page = open(`<table><thead><tr><th rowspan="2">SKU<th colspan="2">Stock<tr><th>Now<th>Soon</table>
      <table><tr><td rowspan="2">A<td>1<td>2<tr><td>3<td><input value="4"><button>Save</button><tfoot><tr><td>Total<td>4<td>6</table>`);
    expect(await json('read_grid()', page)).toEqual([
      { SKU: 'A', 'Stock Now': '1', 'Stock Soon': '2' },
      { SKU: 'A', 'Stock Now': '3', 'Stock Soon': '4' },
    ]);
  });

  it.each(['True', 'False'])('reads a table that is replaced just after it was found, with pages=%s', async (pages) => {
    const page = open(`<main>${table(['A', 'B'])}</main>`);
    const replacing = `import helpers.grid_sweep as sweep
real, replace = sweep.View, lambda: js("document.querySelector('main').innerHTML += ''")
sweep.View = lambda grid: (setattr(sweep, "View", real), replace(), real(grid))[-1]
`;
    expect(await json(`read_grid(pages=${pages})`, page + replacing)).toEqual([{ SKU: 'A' }, { SKU: 'B' }]);
  });

  it('gives each row’s links from every page', async () => {
    const page = openList(
      (at) => `<table><tr><th>SKU<th>More<tr><td><a href="/item/${at}">A${at}</a><td><a href="#">Menu</a></table>
        <nav class="pagination">${at === 1 ? `<b>1</b> ${link(2, 2)}` : `${link(1, 1)} <b>2</b>`}</nav>`,
    );
    expect(await json('[row.links for row in read_grid()]', page)).toEqual(
      [1, 2].map((at) => ({ SKU: session.site.url(`/item/${at}`) })),
    );
  });

  it('reads a virtual table whose rows carry no numbers, keeping equal rows apart', async () => {
    const page =
      open(`<div id="view" style="height: 300px; overflow: auto"><div style="height: 1500px"><table id="t" style="position: relative; border-spacing: 0"></table></div></div>
      <script>(view.onscroll = () => { const first = Math.min(38, Math.floor(view.scrollTop / 30)); t.style.top = first * 30 + 'px';
        t.innerHTML = Array.from({ length: 12 }, (_, step) => '<tr style="height: 30px"><td>' + ((first + step) >> 1)).join('') })()</script>`);
    expect(await json('[row["column 1"] for row in read_grid()]', page)).toEqual(
      Array.from({ length: 50 }, (_, place) => String(place >> 1)),
    );
  });

  it('raises when it has fewer rows than the page states, and leaves a form’s Next alone', async () => {
    const table = '<table><tr><th>SKU<tr><td>A<tr><td>B</table>';
    expect(await error(`${open(`${table}<p>1 - 2 of 1,059</p>`)}read_grid()`)).toContain(
      'states 1059 rows, and 2 were read',
    );
    const wizard = open(`${table}<button id="next" ${hears}>Next</button>`);
    expect(await json('[len(read_grid()), page_info()["title"]]', wizard)).toEqual([2, 'Test']);
  });

  it.each([
    ['numbers alone', (page: number) => [1, 2, 3].map((to) => (to === page ? `<b>${to}</b>` : link(to, to))).join(' ')],
    [
      'numbers in blocks',
      (page: number) =>
        `<p class="pager">${[`<b>1</b> ${link(2, 2)} ${link(3, '…')}`, `${link(1, 1)} <b>2</b> ${link(3, '…')}`, `${link(2, 'Previous')} <b>3</b>`][page - 1]}</p>`,
    ],
    ['« and »', (page: number) => `${page > 1 ? link(page - 1, '«') : ''} ${page < 3 ? link(page + 1, '»') : ''}`],
    [
      'a » that leads to the last page',
      (page: number) => `${page > 1 ? link(page - 1, '上一页') : ''} 第 ${page}/3 页 ${page < 3 ? link(3, '»') : ''}`,
    ],
  ])('reads every page, from the second, by %s', async (_, pager) => {
    expect(
      await json(SUMMARY, `${openList((page) => table([`A${page}`, `B${page}`]) + pager(page))}rows = read_grid()`),
    ).toEqual([['A1', 'B1', 'A2', 'B2', 'A3', 'B3'], true]);
  });

  it('raises when a row is on two pages, or a page cannot be reached', async () => {
    const shifted = openList(
      (page) =>
        `${table(page === 1 ? ['A', 'B'] : ['B', 'D'])}4 results ${link(3 - page, page === 1 ? 'Next' : 'Previous')}`,
    );
    expect(await error(`${shifted}read_grid()`)).toMatch(/gave 1 rows twice, such as \['B'\] on pages 1 and 2/);
    expect(await error(`${open(`${table(['A'])}<p>Page 1 of 4</p>`)}read_grid()`)).toContain('has 4 pages');
  });

  it('does not take the next record for the next page', async () => {
    const order = openList(
      (page) => `<h1>Order ${page}</h1>${table([`A${page}`])}<p class="pager">${link(page + 1, 'Next')}</p>`,
    );
    expect(await error(`${order}read_grid()`)).toContain("led from 'Order 2' to 'Order 3'");
  });

  it('scrolls for rows that come late, and does not call them all without a count', async () => {
    session.site.pages['/more'] = (_, response) => setTimeout(() => response.end(), 200);
    const page = open(`<table id="t"></table><script>let n = 0, busy;
      const more = () => { do t.insertAdjacentHTML('beforeend', '<tr style="height: 150px"><td>' + ++n); while (n % 10); busy = false };
      more(); onscroll = () => { if (!busy && n < 30 && innerHeight + scrollY > t.offsetHeight - 50) busy = setTimeout(() => fetch('/more').then(more), 200) }</script>`);
    const { stdout, stderr } = await session.run(`${page}rows = read_grid(); print(len(rows), rows.complete)`);
    expect(stdout).toBe('30 False\n');
    expect(stderr).toContain('may have more than the 30 rows');
  });

  it('names columns without their filters, and gives a tick and a choice once', async () => {
    const page =
      open(`<table><thead><tr><th>SKU ▲ <input value="A"><th>State <select><option>All</select><th>Live<th>Brand
      <tr><td><input placeholder="Search"><td><td><td>From <input></thead>
      <tr><td>A<td><select><option>Off<option selected>On</select><td><label><input type="checkbox" checked> Shown</label>
      <td><select style="position: absolute; width: 1px; height: 1px"><option>Acme</select><span role="combobox">× Acme</span></table>`);
    expect(await json('read_grid()', page)).toEqual([
      { SKU: 'A', State: 'On', Live: 'Shown (checked)', Brand: 'Acme' },
    ]);
  });

  it('knows the usual ways of stating a count, and takes no other figure for one', async () => {
    const totals = {
      'Showing 1 to 10 of 57 entries (filtered from 200 total entries)': 57,
      '1–25 of 1,204': 1204,
      'Results 1 - 20 / 1 204': 1204,
      '1 bis 10 von 1.204 Einträgen': 1204,
      'Mostrando 1 a 10 de 57': 57,
      '显示第 1 到第 25 条记录，总共 137 条记录': 137,
      共60件商品: 60,
      '57件中 1〜10件': 57,
      'Total 60 items': 60,
      'Found 60 products': 60,
      '20 of 60 orders': 60,
      '1-50 of 1000+': null,
      '1-50 of about 900': null,
      '25 rows per page': null,
      '3 of 60 items selected': null,
      'Total: 120.50': null,
      '2026-01-05 to 2026-01-31': null,
      '10条/页': null,
    };
    const code = `from helpers.grid_counts import read_counts\ntexts = ${JSON.stringify(Object.keys(totals))}`;
    expect(await json('{text: read_counts([(text, False)]).total for text in texts}', code)).toEqual(totals);
  });
});
