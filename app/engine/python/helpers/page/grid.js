/** The rows of a table or ARIA grid that exist right now, and the scrolling that brings in the others. */
function installGrid() {
  const kit = globalThis[Symbol.for('shopmux')];
  const { closest, descendants, isGrid, isShown, parentOf } = kit;
  const CELL = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';

  const cellsOf = (row) =>
    descendants(row).filter((cell) => cell.matches(CELL) && kit.rowOf(cell) === row && cell.checkVisibility());
  const rowsOf = (grid) =>
    descendants(grid).filter(
      (row) =>
        row.matches('tr, [role=row]') && closest(row, isGrid) === grid && isShown(row) && cellsOf(row).length > 0,
    );
  const isHeader = (row) =>
    row.closest('thead') !== null || cellsOf(row).every((cell) => cell.matches('th, [role=columnheader]'));
  const isFooter = (row) => row.parentElement?.localName === 'tfoot';
  const dataRows = (grid) => rowsOf(grid).filter((row) => !isHeader(row) && !isFooter(row));
  const allGrids = () => descendants(document).filter((element) => isGrid(element) && isShown(element));

  /** A field's value stands for its cell, without the buttons beside it. */
  function cellText(cell) {
    const parts = descendants(cell).filter(isShown);
    const hasField = parts.some((part) => kit.shownValue(part) !== undefined);
    const text = kit.textOf(
      cell,
      (part) => kit.shownValue(part) ?? (hasField && kit.roleOf(part) === 'button' ? '' : undefined),
    );
    const checked = parts.map(kit.checkedOf).find((state) => state !== undefined);
    return (
      text || (checked === undefined ? (parts.find((part) => part.alt)?.alt ?? '') : checked ? 'checked' : 'unchecked')
    );
  }

  /** Each row's texts by column number. A cell that spans rows is repeated in them. */
  function layOut(rows, repeatAcross) {
    const laid = rows.map(() => ({}));
    rows.forEach((row, place) => {
      let column = 0;
      for (const cell of cellsOf(row)) {
        column = Number(cell.ariaColIndex) || column + 1;
        while (!cell.ariaColIndex && column in laid[place]) column += 1;
        const [text, span] = [cellText(cell), cell.colSpan ?? 1];
        for (const line of laid.slice(place, place + (cell.rowSpan || 1))) {
          for (let step = 0; step < span; step++) line[column + step] = step && !repeatAcross ? '' : text;
        }
        column += span - 1;
      }
    });
    return laid;
  }

  /** Some libraries draw the header as a table of its own, just before the body's. */
  function headerBefore(grid) {
    const grids = allGrids();
    const before = grids[grids.indexOf(grid) - 1];
    return before && dataRows(before).length === 0 ? rowsOf(before) : [];
  }

  function scrollersOf(grid, rows) {
    const scrolls = (axis, spare) => (step) =>
      /auto|scroll/.test(getComputedStyle(step)[`overflow${axis}`]) && spare(step) > 1;
    const tests = [
      scrolls('Y', (step) => step.scrollHeight - step.clientHeight),
      scrolls('X', (step) => step.scrollWidth - step.clientWidth),
    ];
    return tests.map((test) => closest(parentOf(rows.at(-1) ?? grid), test) ?? document.scrollingElement);
  }

  /** A row with no number of its own is known by how far down it lies. */
  function placesOf(rows, scroller) {
    const numbers = rows.map((row) => row.ariaRowIndex);
    if (!numbers.includes(null)) return numbers.map(Number);
    const origin = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
    return rows.map((row) => row.getBoundingClientRect().top - origin + scroller.scrollTop);
  }

  Object.assign(kit, { rowsOf, dataRows, cellsOf, allGrids });
  Object.assign(kit.actions, {
    grids: () =>
      allGrids().map((grid) => ({
        grid,
        rows: dataRows(grid).length,
        busy: closest(grid, (step) => step.ariaBusy === 'true') !== null,
      })),
    /** Differs whenever the rows do. */
    gridMark: (grid) =>
      grid.textContent +
      descendants(grid)
        .map((part) => part.shadowRoot?.textContent ?? part.value ?? '')
        .join(''),
    gridView(grid) {
      const all = rowsOf(grid);
      const others = new Set(all.filter((row) => isHeader(row) || isFooter(row)));
      // One cell across a whole table is a message such as "No results".
      const isMessage = (row) =>
        all.length === others.size + 1 && cellsOf(row).length === 1 && cellsOf(row)[0].colSpan > 1;
      const rows = all.filter((row) => !others.has(row) && !isMessage(row));
      const headers = [...others].some(isHeader) ? [...others].filter(isHeader) : headerBefore(grid);
      const [down, across] = scrollersOf(grid, rows);
      return {
        headers: layOut(headers, true),
        rows: layOut(rows, false),
        places: placesOf(rows, down),
        numbered: rows.every((row) => row.ariaRowIndex !== null),
        statedRows:
          Number(grid.ariaRowCount) > 0
            ? Number(grid.ariaRowCount) - new Set([...others].map((row) => row.ariaRowIndex ?? row)).size
            : null,
        statedColumns: Number(grid.ariaColCount),
        top: down.scrollTop,
        height: down.clientHeight,
        lowest: down.scrollHeight - down.clientHeight,
        left: across.scrollLeft,
        width: across.clientWidth,
        furthest: across.scrollWidth - across.clientWidth,
      };
    },
    scrollGrid(grid, top, left) {
      const [down, across] = scrollersOf(grid, dataRows(grid));
      down.scrollTo({ top, behavior: 'instant' });
      across.scrollTo({ left, behavior: 'instant' });
      return kit.nextFrame();
    },
  });
}
