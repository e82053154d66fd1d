/** Whether a person can see an element, and what the page draws in the place of one that it hides. */
function installVisibility() {
  const kit = globalThis[Symbol.for('shopmux')];
  const { childrenOf, closest, isElement, parentOf, remembered } = kit;
  const styleOf = remembered((element) => getComputedStyle(element));
  const isRoot = (element) => element === document.body || element === document.documentElement;
  const isMoved = (style) => style.transform !== 'none' || style.translate !== 'none';

  /** A closed accordion has no height, and text for screen readers has one pixel. */
  const clipsAll = remembered((element) => {
    const style = styleOf(element);
    if (style.overflow === 'visible' || isRoot(element) || /^(inline|contents)$/.test(style.display)) return false;
    const isFlat = (overflow, size, ...paddings) =>
      overflow !== 'visible' && paddings.reduce((left, padding) => left - Number.parseFloat(padding), size) < 2;
    return (
      isFlat(style.overflowY, element.clientHeight, style.paddingTop, style.paddingBottom) ||
      isFlat(style.overflowX, element.clientWidth, style.paddingLeft, style.paddingRight)
    );
  });

  const scrolledAbove = (element) => (element ? element.scrollTop + scrolledAbove(parentOf(element)) : 0);

  /** A drawer that is slid out of the window, or a menu that is faded out, where no scrolling brings it in. */
  function isPutAway(element) {
    const style = styleOf(element);
    if (style.opacity === '0' && style.pointerEvents === 'none') return true;
    if (style.position === 'static' && !isMoved(style) && !style.marginLeft.startsWith('-')) return false;
    const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
    if (!width || !height) return false;
    if (style.position === 'fixed') return right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
    if (bottom <= 0 && style.position === 'absolute') return bottom + scrolledAbove(element) <= 0;
    if (right > 0 && (left < innerWidth || !isMoved(style))) return false;
    let [hiddenLeft, hiddenRight] = [0, 0];
    for (let step = parentOf(element); step; step = parentOf(step)) {
      const scrolls = step === document.scrollingElement || /auto|scroll/.test(styleOf(step).overflowX);
      const spare = scrolls ? step.scrollWidth - step.clientWidth : 0;
      const isReversed = styleOf(step).direction === 'rtl';
      hiddenLeft += step.scrollLeft + (isReversed ? spare : 0);
      hiddenRight += (isReversed ? 0 : spare) - step.scrollLeft;
    }
    return right + hiddenLeft <= 0 || left - hiddenRight >= innerWidth;
  }

  /** A positioned element escapes the clipping of the ancestors below its containing block. */
  function containerOf(element) {
    const { position } = styleOf(element);
    if (position !== 'fixed' && position !== 'absolute') return parentOf(element);
    return closest(
      parentOf(element),
      (step) => isMoved(styleOf(step)) || (position === 'absolute' && styleOf(step).position !== 'static'),
    );
  }

  const isCollapsed = remembered((element) => {
    if (element.matches(':modal, :popover-open')) return false;
    const container = containerOf(element);
    return isPutAway(element) || (container !== null && (clipsAll(container) || isCollapsed(container)));
  });

  function isLaidOut(element) {
    if (styleOf(element).display === 'contents') return childrenOf(element).filter(isElement).some(isLaidOut);
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0;
  }

  const hasBox = (element) =>
    styleOf(element).display === 'contents'
      ? childrenOf(element).filter(isElement).some(hasBox)
      : isLaidOut(element) && element.checkVisibility({ checkVisibilityCSS: true }) && !isCollapsed(element);

  const isConcealed = (element) =>
    !hasBox(element) || element.offsetWidth <= 4 || element.offsetHeight <= 4 || styleOf(element).opacity === '0';

  /** A code editor draws its text itself, and takes keys through a concealed field that follows the caret. */
  function codeEditorOf(field) {
    if (!field.editContext && !(field.localName === 'textarea' && field.checkVisibility())) return null;
    const follows = [field, parentOf(field)].some((step) => styleOf(step).position === 'absolute' || clipsAll(step));
    const isCovered = Number(styleOf(field).zIndex) < 0;
    if (!follows || !(isConcealed(field) || isCovered) || field.name || field.ariaHidden) return null;
    const host = [parentOf(field), parentOf(parentOf(field))].find((step) => step && !isConcealed(step));
    return host && !isRoot(host) ? host : null;
  }

  /** The widget that a library draws for a <select> or a <textarea>, which it hides and keeps for the form. */
  function twinOf(field) {
    if (!field.matches('select, textarea') || !isConcealed(field) || codeEditorOf(field)) return null;
    const wrapper = closest(parentOf(field), (step) => step.matches('[role=combobox], [role=listbox]'));
    const INPUTS = '[role=combobox], [aria-haspopup], input:not([type=hidden], [name]), [class*=select i]';
    const EDITORS = 'iframe, [contenteditable=true], [contenteditable=""], textarea:not([name])';
    const parts = field.localName === 'select' ? INPUTS : EDITORS;
    const draws = (near) => near && !near.name && hasBox(near) && (near.matches(parts) || near.querySelector(parts));
    return [wrapper, field.nextElementSibling, field.previousElementSibling].find(draws) ?? null;
  }

  /** What a person would click: a styled checkbox hides its input and shows a label. */
  function faceOf(element) {
    if (!element.matches('input:is([type=checkbox], [type=radio])')) return codeEditorOf(element) ?? element;
    return hasBox(element) && element.offsetWidth > 4 ? element : ([...element.labels].find(hasBox) ?? element);
  }

  Object.assign(kit, {
    isShown: (element) => hasBox(faceOf(element)),
    /** Whether what the element holds is out of sight, although it is laid out. */
    hidesContent: (element) => clipsAll(element) || isCollapsed(element),
    isForScreenReaders: (element) => clipsAll(element) && element.offsetWidth + element.offsetHeight === 2,
    isInWindow(element) {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    },
    styleOf,
    isLaidOut,
    codeEditorOf,
    twinOf,
    faceOf,
  });
}
