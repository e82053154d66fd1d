/** Finds elements by name, CSS selector or text. Names match whole, never in part. */
function installFind() {
  const kit = globalThis[Symbol.for('shopmux')];
  const { closest, descendants, isControl, isShown, nameOf, roleOf, textOf } = kit;
  const plain = (text) =>
    kit
      .tidy(text)
      .toLowerCase()
      .replace(/^\*\s*|[\s*:：]+$/g, '');

  const SELECTOR_RANK = 1;
  const KINDS = {
    field: (element) =>
      kit.isEditor(element) ||
      (element.matches('input, textarea') && !/^(button|checkbox|radio|file|)$/.test(roleOf(element))),
    checkbox: (element) => kit.checkedOf(element) !== undefined,
    'file input': (element) => element.matches('input[type=file]'),
    dropdown: (element) => element.matches('select, [role=combobox], [aria-haspopup]'),
    grid: kit.isGrid,
  };

  /** A label stands for its control, and a wrapper for the one element of the kind inside it. */
  function narrow(element, kind) {
    const fits = KINDS[kind];
    if (!fits || fits(element)) return element;
    if (element.control && fits(element.control)) return element.control;
    const inner = descendants(element).filter((step) => fits(step) && (kind === 'file input' || isShown(step)));
    const fitting = kind === 'grid' && inner.length > 1 ? inner.filter((grid) => kit.dataRows(grid).length > 0) : inner;
    return fitting.length === 1 ? fitting[0] : null;
  }

  /** A space in a selector also crosses into a shadow root. */
  function matchesDeep(element, selector) {
    if (element.matches(selector)) return true;
    const { host } = element.getRootNode();
    const gaps = host ? [...selector.matchAll(/(?<![\s,>+~])\s+(?![\s>+~])/g)] : [];
    return gaps.some(({ index }) => {
      const [outer, inner] = [selector.slice(0, index), selector.slice(index)];
      return (
        isSelector(inner) &&
        isSelector(outer) &&
        element.matches(inner) &&
        closest(host, (step) => matchesDeep(step, outer))
      );
    });
  }

  const isSelector = (text) => CSS.supports(`selector(:is(${text}))`) && !/^[A-Z]/.test(text);

  function isInRow(element, texts) {
    const row = kit.rowOf(element) ?? closest(element, (step) => step.matches('li, [role=listitem]'));
    return row !== null && texts.every((text) => descendants(row).some((part) => plain(textOf(part)) === plain(text)));
  }

  function searches({ target, role, name }) {
    const wanted = plain(name ?? target ?? '');
    const isNamed = (element) => plain(nameOf(element)) === wanted;
    if (role) return [(element) => roleOf(element) === role && (!wanted || isNamed(element))];
    const squeezed = wanted.replaceAll(' ', '');
    const hasText = (element) =>
      element.textContent.replace(/\s/g, '').toLowerCase().includes(squeezed) && plain(textOf(element)) === wanted;
    const isCss = target !== null && isSelector(target);
    return [
      (element) =>
        wanted && isControl(element) && (isNamed(element) || (roleOf(element) !== 'combobox' && hasText(element))),
      (element) => isCss && matchesDeep(element, target),
      (element) => wanted && (kit.isGrid(element) || /dialog|iframe/.test(roleOf(element))) && isNamed(element),
      (element) => wanted && hasText(element) && ![...element.children].some(hasText),
    ];
  }

  /** Keeps what an open modal holds, and one of several links to the same place. */
  function distinct(elements) {
    const inModal = elements.filter((element) =>
      closest(element, (step) => step.matches('dialog:modal, [aria-modal=true]')),
    );
    const identity = (element) =>
      element.matches('a[href]:not([href^="#"], [href^="javascript:"], [href=""])') ? element.href : element;
    return [
      ...new Map(
        (inModal.length ? inModal : elements).toReversed().map((element) => [identity(element), element]),
      ).values(),
    ].reverse();
  }

  Object.assign(kit.actions, {
    narrow,
    isConnected: (element) => element.isConnected,
    isShown: (element) => element.isConnected && isShown(element),
    identify: (element) => element,
    controls: () =>
      descendants(document).filter((element) => (isControl(element) || kit.isGrid(element)) && isShown(element)),
    /** The matches of the first search that has any. A lower rank wins among frames. */
    find(query, kind, hiddenToo) {
      const all = descendants(document);
      let unfit = [];
      for (const [rank, test] of searches(query).entries()) {
        const matches = all.filter((element) => test(element) && (!query.row.length || isInRow(element, query.row)));
        const mayBeHidden = kind === 'file input' || (hiddenToo && rank === SELECTOR_RANK);
        const usable = matches.filter((element) => mayBeHidden || isShown(element));
        const fitting = usable.map((element) => narrow(element, kind)).filter(Boolean);
        if (fitting.length) return { rank, matches: distinct(fitting), unfit: [] };
        if (!unfit.length) unfit = usable;
      }
      return { rank: 9, matches: [], unfit };
    },
  });
}
