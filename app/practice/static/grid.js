import { element, post, trusted } from './dom.js';
import { virtualRows } from './virtual-rows.js';

function exportRows({ label, columns }, rows) {
  const lines = [columns.map((column) => column.label), ...rows.map((row) => columns.map(({ key }) => row[key]))];
  const text = lines
    .map((line) => line.map((value) => `"${String(value).replaceAll('"', '""')}"`).join(','))
    .join('\r\n');
  element('a', { href: URL.createObjectURL(new Blob([text], { type: 'text/csv' })), download: `${label}.csv` }).click();
}

function mount(host) {
  const settings = JSON.parse(host.dataset.settings);
  const { source, sticky, pageSize = Infinity } = settings;
  const filter = { search: (sticky && localStorage.getItem(source)) || '', state: sticky ? 'enabled' : '' };
  let rows = [];
  let first = 0;
  let latest;

  const button = (label, action) => element('button', { class: 'quiet', onclick: trusted(action) }, label);
  const onPage = () => rows.slice(first, first + pageSize);
  const notice = element('span', { role: 'status' });
  const chips = element('span', { class: 'chips' });
  const pager = element('div', { class: 'pager' });
  const input = element('input', {
    type: 'search',
    placeholder: 'Search, then Enter',
    value: filter.search,
    'aria-label': `Search ${settings.label.toLowerCase()}`,
  });

  const { view, show } = virtualRows(settings, async (row, key, value) => {
    notice.textContent = 'Saving…';
    try {
      Object.assign(row, await post(`${source}/update`, { id: row.id, [key]: value }));
      notice.textContent = `Saved ${row.name}: ${row[key]}`;
    } catch (error) {
      notice.textContent = `Not saved: ${error.message}`;
    }
  });

  function turnTo(start) {
    first = start;
    show(onPage());
    const [previous, next] = [
      button('Previous', () => turnTo(first - pageSize)),
      button('Next', () => turnTo(first + pageSize)),
    ];
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= rows.length;
    const count = `${rows.length ? first + 1 : 0} - ${first + onPage().length} of ${rows.length} results`;
    pager.replaceChildren(element('span', {}, count), ...(settings.pageSize ? [previous, next] : []));
  }

  async function load(change) {
    Object.assign(filter, change);
    if (sticky) localStorage.setItem(source, filter.search);
    const clearSearch = () => load({ search: (input.value = '') });
    chips.replaceChildren(
      ...(filter.search ? [button('Clear search terms', clearSearch)] : []),
      ...(filter.state
        ? [element('span', { class: 'badge' }, 'State: enabled'), button('Remove all', () => load({ state: '' }))]
        : []),
    );
    view.ariaBusy = 'true';
    const asked = (latest = post(`${source}/query`, filter));
    const answer = await asked;
    if (asked !== latest) return;
    rows = answer;
    turnTo(0);
    view.ariaBusy = 'false';
  }

  // In a sticky grid, blanking the box leaves the filter on.
  input.addEventListener(
    'keydown',
    (event) => event.key === 'Enter' && (input.value || !sticky) && load({ search: input.value }),
  );
  const exporter = button('Export', () => exportRows(settings, onPage()));
  host.append(element('div', { class: 'toolbar' }, input, chips, notice, exporter), view, pager);
  load({}).catch((error) => (notice.textContent = error.message));
}

for (const host of document.querySelectorAll('practice-grid')) mount(host);
