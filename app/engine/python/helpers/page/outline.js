/** The page in reading order, as a list of text, line breaks (null), controls, grids and frames. */
function installOutline() {
  const kit = globalThis[Symbol.for('shopmux')];
  const { childrenOf, isControl, isShown, roleOf } = kit;

  function control(element) {
    const states = {
      checked: kit.checkedOf(element) === true,
      unchecked: kit.checkedOf(element) === false,
      disabled: kit.isDisabled(element),
      selected: element.ariaSelected === 'true',
      expanded: element.ariaExpanded === 'true',
      collapsed: element.matches('details:not([open]) > summary'),
      password: element.type === 'password',
    };
    const options = element.localName === 'select' ? [...element.options].map(({ label }) => label) : [];
    return {
      control: element,
      value: kit.shownValue(element) ?? '',
      options,
      states: Object.keys(states).filter((state) => states[state]),
    };
  }

  function readGrid(grid, pieces, rowLimit) {
    // Pinned columns split a row into several elements with one number.
    const rows = [...Map.groupBy(kit.rowsOf(grid), (row) => row.ariaRowIndex ?? row).values()];
    if (rowLimit)
      pieces.push(null, {
        grid,
        stated: Number(grid.ariaRowCount),
        shown: Math.min(rows.length, rowLimit),
        present: rows.length,
      });
    for (const parts of rows.slice(0, rowLimit || undefined)) {
      pieces.push(null);
      for (const cell of parts.flatMap(kit.cellsOf)) {
        const inner = [];
        read(cell, inner, rowLimit);
        pieces.push('| ', ...inner.map((piece) => piece ?? ' '), ' ');
      }
    }
    pieces.push(null);
  }

  /** `rowLimit` is 0 for plain text, with no controls and every row. */
  function read(node, pieces, rowLimit) {
    if (node.nodeType === Node.TEXT_NODE) {
      const { visibility, whiteSpace } = getComputedStyle(kit.parentOf(node));
      const lines = /^(pre|break)/.test(whiteSpace) ? node.data.split('\n') : [node.data];
      // A label's words are already in its control's name.
      const labelled = rowLimit && node.parentElement?.closest('label')?.control;
      if (visibility === 'visible' && !(labelled && isShown(labelled)))
        pieces.push(...lines.flatMap((line, place) => (place ? [null, line] : [line])));
    }
    if (!kit.isElement(node) || node.matches('script, style, noscript, head')) return;
    const { display } = getComputedStyle(node);
    const role = roleOf(node);
    if (rowLimit && isControl(node) && (isShown(node) || role === 'file')) {
      pieces.push(control(node));
      for (const inner of kit.descendants(node)) if (isControl(inner) && isShown(inner)) pieces.push(control(inner));
      return;
    }
    if (display === 'none') return;
    if (role === 'iframe') return void pieces.push(null, { frame: node }, null);
    if (kit.isGrid(node) && kit.rowsOf(node).length > 0) return readGrid(node, pieces, rowLimit);
    const value = kit.shownValue(node);
    if (value !== undefined) return void pieces.push(` ${value} `);
    // Items side by side share a line.
    const parent = kit.parentOf(node) && getComputedStyle(kit.parentOf(node));
    const isInRow = parent?.display.endsWith('flex') && parent.flexDirection.startsWith('row');
    const gap =
      node.localName === 'br'
        ? null
        : /^(inline|contents)$/.test(display)
          ? ''
          : isInRow || /^inline|cell/.test(display)
            ? ' '
            : null;
    pieces.push(gap);
    if (rowLimit && role === 'heading') pieces.push('# ');
    if (rowLimit && /^(alert|dialog|alertdialog)$/.test(role) && isShown(node)) pieces.push(`(${role}) `);
    for (const child of childrenOf(node)) read(child, pieces, rowLimit);
    pieces.push(gap);
  }

  kit.actions.outline = (root, rowLimit) => {
    const pieces = [];
    read(root ?? document.documentElement, pieces, rowLimit);
    return pieces.reduce((joined, piece) => {
      if (typeof piece === 'string' && typeof joined.at(-1) === 'string') joined[joined.length - 1] += piece;
      else if (piece !== '' && (piece !== null || joined.at(-1) !== null)) joined.push(piece);
      return joined;
    }, []);
  };
}
