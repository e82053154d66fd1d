import { cellContent } from './cells.js';
import { element } from './dom.js';

const ROW_HEIGHT = 38;

/** Keeps the children whose index is wanted, in order, and makes the missing ones. */
function keepOnly(parent, wanted, make) {
  const present = new Map([...parent.children].map((child) => [Number(child.dataset.index), child]));
  for (const [index, child] of present) if (!wanted.includes(index)) child.remove();
  let next = null;
  for (const index of wanted.toReversed()) {
    const child = present.get(index) ?? parent.insertBefore(make(index), next);
    child.dataset.index = index;
    next = child;
  }
}

/** An ARIA grid in which only the rows and columns in view exist. */
export function virtualRows({ label, columns }, save) {
  let rows = [];
  const lefts = columns.map((_, index) => columns.slice(0, index).reduce((left, { width }) => left + width, 0));
  const width = `width: ${lefts.at(-1) + columns.at(-1).width}px`;
  const head = element('div', { role: 'row', 'aria-rowindex': 1, class: 'head', style: width });
  const body = element('div', { role: 'rowgroup', style: width });
  const view = element(
    'div',
    { role: 'grid', 'aria-label': label, 'aria-colcount': columns.length, tabindex: 0 },
    head,
    body,
  );

  const cell = (role, index, content) => {
    const style = `left: ${lefts[index]}px; width: ${columns[index].width}px`;
    return element('div', { role, 'aria-colindex': index + 1, 'data-kind': columns[index].kind, style }, ...content);
  };

  function draw() {
    const { scrollTop, scrollLeft, clientWidth, clientHeight } = view;
    const across = [...columns.keys()].filter(
      (index) => lefts[index] + columns[index].width > scrollLeft && lefts[index] < scrollLeft + clientWidth,
    );
    const down = [...rows.keys()].filter(
      (index) => (index + 1) * ROW_HEIGHT > scrollTop && index * ROW_HEIGHT < scrollTop + clientHeight,
    );
    keepOnly(head, across, (index) => cell('columnheader', index, [columns[index].label]));
    keepOnly(body, down, (index) =>
      element('div', { role: 'row', 'aria-rowindex': index + 2, style: `top: ${index * ROW_HEIGHT}px` }),
    );
    for (const line of body.children) {
      keepOnly(line, across, (index) =>
        cell('gridcell', index, cellContent(rows[line.dataset.index], columns[index], save)),
      );
    }
  }

  view.addEventListener('scroll', () => requestAnimationFrame(draw));
  new ResizeObserver(draw).observe(view);
  return {
    view,
    show: (next) => {
      rows = next;
      view.ariaRowCount = rows.length + 1;
      view.scrollTop = 0;
      body.style.height = `${rows.length * ROW_HEIGHT}px`;
      body.replaceChildren();
      draw();
    },
  };
}
