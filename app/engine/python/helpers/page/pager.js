/** What stands around a grid: its count, its paging buttons and its search box. */
function installPager() {
  const kit = globalThis[Symbol.for('shopmux')];
  const { isInside, isShown } = kit;
  const TURNS = {
    next: /^((go to )?next( page)?|下一页|weiter|nächste( seite)?|suivant|siguiente|次へ|[›>→])$/,
    previous: /^((go to )?prev(ious)?( page)?|上一页|zurück|vorherige( seite)?|précédent|anterior|前へ|[‹<←])$/,
    more: /^((load|show) more( \w+)?|加载更多|mehr (laden|anzeigen))$/,
  };
  const PAGER =
    '[class*=pager i], [class*=pagina i], [class*=paging i], [aria-label*=pagina i], [rel=next], [rel=prev]';

  /** The largest part of the page that holds this grid and no other with rows. */
  function surroundings(grid) {
    const others = kit
      .allGrids()
      .filter((other) => !isInside(other, grid) && !isInside(grid, other) && kit.rowsOf(other).length > 1);
    let area = grid;
    for (let up; (up = kit.parentOf(area)) && !area.matches('main, body, dialog, [role=dialog]'); area = up) {
      if (others.some((other) => isInside(other, up))) break;
    }
    return area;
  }

  kit.actions.pager = (grid) => {
    const area = surroundings(grid);
    const isRow = (element) => kit.roleOf(element) === 'row' && element.parentElement?.localName !== 'tfoot';
    const controls = kit
      .descendants(area)
      .filter((element) => !kit.closest(element, isRow) && kit.isControl(element) && isShown(element));
    const isOff = (element) =>
      kit.isDisabled(element) ||
      [element, kit.parentOf(element)].some((step) =>
        /(^|[\s_-])disabled(\s|$)/.test(step.getAttribute('class') ?? ''),
      );
    const turn = (pattern) => {
      const names = (element) => [
        kit.nameOf(element),
        kit
          .nameOf(element)
          .replace(/[‹›<>«»←→]/g, '')
          .trim(),
        element.closest('[title]')?.title ?? '',
      ];
      return (
        controls.findLast(
          (element) => names(element).some((name) => pattern.test(name.toLowerCase())) && !isOff(element),
        ) ?? null
      );
    };
    const turns = Object.fromEntries(Object.entries(TURNS).map(([name, pattern]) => [name, turn(pattern)]));
    const pagerOf = (button) =>
      kit.closest(button, (step) => step.matches(PAGER) && !kit.parentOf(step)?.matches(PAGER));
    const pager = Object.values(turns).map(pagerOf).find(Boolean);
    return {
      ...turns,
      pagerText: pager ? kit.textOf(pager) : null,
      text: kit.textOf(area, (element) => (isRow(element) || element.localName === 'select' ? '' : undefined)),
      searches: controls
        .filter((element) => kit.roleOf(element) === 'searchbox')
        .map(kit.shownValue)
        .filter(Boolean),
    };
  };
}
