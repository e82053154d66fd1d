"""Reads one page of a grid, scrolling where its rows or columns exist only while in view."""

from collections.abc import Callable

from .effects import Effects
from .errors import HelperError
from .frames import Element
from .grid_view import Line, View
from .loading import wait_while_loading

OVERLAP = 0.8
SAME_ROW_PIXELS = 4
DRAW_SECONDS = 1.0
MOST_STALLS = 3


def scroll(grid: Element, top: float, left: float) -> None:
    effects = Effects()
    grid.call("scrollGrid", top, left)
    effects.settle()


class Sweep:
    def __init__(self, grid: Element, on_page: int | None, max_rows: int) -> None:
        self.grid = grid
        self._max_rows = max_rows
        self._has_scrolled = False
        self._drift = 0.0
        self._headers: dict[int, list[str]] = {}
        self._lines: dict[float, Line] = {}
        start = self.last_view = View(grid)
        self.stated = start.stated_rows
        if whole := self._whole(start, on_page or self.stated):
            self._keep(whole)
        else:
            self._scroll_through()
        if self._has_scrolled:
            self._scroll(start.top, start.left)
        self.columns = self._column_names()
        if len(self.columns) < start.stated_columns:
            raise HelperError(
                f"{grid} states {start.stated_columns} columns, and only {len(self.columns)} could be read. "
                "Use the site's export instead."
            )
        self.lines = [self._lines[place] for place in sorted(self._lines) if any(self._lines[place].cells.values())]

    def _scroll(self, top: float, left: float) -> None:
        self._has_scrolled = True
        scroll(self.grid, top, left)

    def _await(self, is_drawn: Callable[[], bool]) -> bool:
        return wait_while_loading(lambda _: self.grid, is_drawn, DRAW_SECONDS)

    def _go(self, top: float, left: float) -> bool:
        """Whether rows then fill the view."""
        self._scroll(top, left)
        return bool(self.grid.call("fillsView")) or self._await(lambda: self.grid.call("fillsView"))

    def _look(self, top: float, left: float) -> View:
        """A grid that fetches its rows as they come into view draws them blank meanwhile."""
        self._go(top, left)
        view = View(self.grid)
        if view.has_blank_rows:
            self._await(lambda: not View(self.grid).has_blank_rows)
            return View(self.grid)
        return view

    def _whole(self, view: View, expected: int | None) -> View | None:
        """A grid that states no size is whole if scrolling to either end replaces no row."""
        if view.lacks_columns:
            return None
        if expected is not None and len({line.place for line in view.lines}) >= expected and not view.has_blank_rows:
            return view
        if view.is_numbered and view.lines and view.lowest > 0:
            return None
        ends = [top for top in (0, view.lowest) if abs(top - view.top) > 1]
        if ends:
            self.grid.call("markRows")
        change = "none"
        for top in ends:
            is_drawn = self._go(top, view.left)
            if (change := self.grid.call("rowsChange")) == "replaced" or not is_drawn:
                return None
        return View(self.grid) if change == "added" else view

    def _scroll_through(self) -> None:
        """Down one strip of columns after another. The end is asked for anew, since scrolling may load more."""
        view, stalls = self._look(0, 0), 0
        while len(self._lines) <= self._max_rows:
            self._keep(view)
            if view.top < view.lowest - 1:
                after = self._look(view.top + view.height * OVERLAP, view.left)
            elif view.lacks_columns and view.left < view.furthest - 1:
                after = self._look(0, view.left + view.width * OVERLAP)
            else:
                return None if view.is_numbered else self._keep_end(view)
            # A grid with a scrollbar of its own may undo a scroll now and then.
            stalls = stalls + 1 if (after.top, after.left) == (view.top, view.left) else 0
            if stalls == MOST_STALLS:
                return self._keep(after)
            view = after

    def _keep_end(self, view: View) -> None:
        """A grid that estimates its rows' heights may end a row early, unless it is scrolled there in one jump."""
        self._go(0, view.left)
        self._keep(self._look(view.lowest + view.height, view.left))

    def _keep(self, view: View) -> None:
        self.last_view = view
        for header in view.headers:
            for number, text in header.items():
                parts = self._headers.setdefault(number, [])
                parts += [text] if text and text not in parts else []
        earlier = [] if view.is_numbered else list(self._lines)[-200:]
        if view.lines:
            self._follow_drift(view.lines[0], earlier)
        for line in view.lines:
            place = line.place + self._drift
            place = next((known for known in earlier if abs(known - place) < SAME_ROW_PIXELS), place)
            kept = self._lines.setdefault(place, line)
            kept.cells.update(line.cells)
            kept.links.update(line.links)

    def _follow_drift(self, first: Line, earlier: list[float]) -> None:
        """A grid that estimates the height of the rows above shifts them all when it learns better."""
        if alike := [known for known in earlier if self._lines[known].cells == first.cells]:
            self._drift = min(alike, key=lambda known: abs(known - first.place - self._drift)) - first.place

    def _column_names(self) -> dict[int, str]:
        names: dict[int, str] = {}
        titled = {number for number, parts in self._headers.items() if parts or self.last_view.stated_columns}
        for number in sorted(titled.union(*(line.cells for line in self._lines.values()))):
            name = " ".join(self._headers.get(number, [])) or f"column {number}"
            names[number] = f"{name} ({number})" if name in names.values() else name
        return names
