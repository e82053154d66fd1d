/** Finds the rows, cards and forms of `this` document that carry one of the ids, and says what each shows. */
function look(ids) {
  const ROW = 'tr,[role=row]';
  const CELL = 'td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]';
  const CONTROL =
    'input:not([type=hidden],[type=search],[type=submit],[type=button],[type=file]),select,textarea,[role=switch],[role=checkbox]';
  const CARD_DEPTH = 4;
  const wanted = new Set(ids);
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
  const parentOf = (element) => element.parentElement ?? element.getRootNode().host;
  const lineage = (element) => (element ? [element, ...lineage(parentOf(element))] : []);
  const inside = (root) => [
    ...(root.shadowRoot ? inside(root.shadowRoot) : []),
    ...[...root.querySelectorAll('*')].flatMap((each) => (each.shadowRoot ? [each, ...inside(each.shadowRoot)] : each)),
  ];
  const within = (root, selector) => inside(root).filter((element) => element.matches(selector));
  const isTick = (control) => control.matches('[type=checkbox],[type=radio],[role=switch],[role=checkbox]');

  function pathOf(element) {
    const parent = element.parentElement;
    const host = element.getRootNode().host;
    if (!parent && !host) return 'html';
    const step = `:nth-child(${[...element.parentNode.children].indexOf(element) + 1})`;
    return parent ? `${pathOf(parent)}>${step}` : `${pathOf(host)} ${step}`;
  }

  function shownBy(control) {
    const options = control.localName === 'select' ? [...control.options].map(({ label }) => label) : [];
    const value = isTick(control)
      ? String(control.ariaChecked ?? control.checked)
      : (options[control.selectedIndex] ?? control.value);
    return {
      value,
      control: { path: pathOf(control), kind: isTick(control) ? 'tick' : options.length ? 'choice' : 'text', options },
    };
  }

  function labelOf(control) {
    const label = control.labels?.[0]?.cloneNode(true);
    for (const nested of label?.querySelectorAll(CONTROL) ?? []) nested.remove();
    return tidy(control.ariaLabel ?? label?.textContent);
  }

  const headers = new Map();
  function headingsOf(row) {
    const grid = lineage(row).find((element) => element.matches('table,[role=grid],[role=treegrid],[role=table]'));
    if (grid && !headers.has(grid)) {
      const isHeader = (line) =>
        line.closest('thead') ?? within(line, CELL).every((cell) => cell.matches('th,[role=columnheader]'));
      headers.set(grid, within(grid, ROW).filter(isHeader).flatMap(columnsOf));
    }
    return new Map(headers.get(grid)?.map(([column, cell]) => [column, tidy(cell.innerText)]));
  }

  function columnsOf(row) {
    let next = 1;
    return within(row, CELL).map((cell) => {
      const column = Number(cell.ariaColIndex) || next;
      next = column + (cell.colSpan ?? 1);
      return [column, cell];
    });
  }

  function cellsOf(line) {
    const headings = line.matches(ROW) ? headingsOf(line) : new Map();
    const columns = (line.matches(ROW) ? columnsOf(line) : []).map(([column, cell]) => {
      const [control] = within(cell, CONTROL);
      return { name: headings.get(column) ?? '', ...(control ? shownBy(control) : { value: tidy(cell.innerText) }) };
    });
    const controls = within(line, CONTROL).flatMap((control) =>
      [labelOf(control), control.name].filter(Boolean).map((name) => ({ name, ...shownBy(control) })),
    );
    const terms = within(line, 'dt').map((term) => ({
      name: tidy(term.innerText),
      value: tidy(term.nextElementSibling?.innerText),
    }));
    return [...columns, ...controls, ...terms];
  }

  /** What in the element could be an id, each under a name. A field that can be typed in is none. */
  function marksOf(element) {
    const marks = [...element.attributes]
      .filter(({ name }) => name !== 'value')
      .map(({ name, value }) => ({ name, value }));
    if (element.matches('input:is([type=hidden],[type=checkbox],[readonly])'))
      marks.push({ name: element.name, value: element.value });
    if (!element.childElementCount) marks.push({ name: '', value: tidy(element.textContent) });
    const address =
      element.matches(`:is(${ROW},li) a[href],form[action]`) &&
      (element.getAttribute('href') ?? element.getAttribute('action'));
    return [...marks, ...(address ? address.split(/[/?&=#]/).map((value) => ({ name: 'id', value })) : [])];
  }

  function lineOf(element) {
    const around = lineage(element);
    const row = around.find((each) => each.matches(ROW));
    if (row) return row;
    const card = around.slice(0, CARD_DEPTH + 1).find((each) => within(each, `${CONTROL},dd`).length);
    return card && !within(card, ROW).length ? card : undefined;
  }

  const all = inside(this);
  const lines = new Map();
  for (const element of all) {
    const marks = marksOf(element).filter(({ value }) => wanted.has(value));
    const line = marks.length && lineOf(element);
    if (line) lines.set(line, [...(lines.get(line) ?? []), ...marks]);
  }
  const fields = all.filter((element) => element.matches('input[name],select[name],textarea[name]'));
  return {
    lines: [...lines].map(([line, marks]) => ({
      marks,
      cells: cellsOf(line),
      buttons: within(line, 'button,[type=submit],[role=button]').map((button) => ({
        name: tidy(button.ariaLabel ?? (button.innerText || button.value)),
        path: pathOf(button),
      })),
    })),
    defaults: fields.filter((field) => !isTick(field) || field.checked).map(({ name, value }) => `${name}=${value}`),
  };
}
