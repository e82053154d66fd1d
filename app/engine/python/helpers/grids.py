"""A whole grid: every page, checked against the total that it states."""

import re
from typing import Any

from .changes import until
from .effects import acting
from .errors import HelperError, NotReady, note
from .frames import Element, Frame, frame_sessions
from .grid_sweep import Sweep
from .pointer import press, ready_to_click
from .references import listing
from .targets import Query

LOAD_SECONDS = 15.0
MOST_PAGES = 1000
NUMBER = r"\d{1,3}(?:[,.\u202f]\d{3})+|\d+"
RANGE = rf"(?<![\d-])({NUMBER}) ?(?:[-–—]|to|bis|à) ?({NUMBER}) (?:of|von|sur|de|di) ({NUMBER})(?![\d+])"
TOTALS = (
    rf"共 ?({NUMBER}) ?[条个项]",
    rf"showing (?:{NUMBER}) of ({NUMBER})",
    rf"(?<![\d,.])({NUMBER}) (?:total )?(?:results|rows|entries|records|Ergebnisse)\b(?! ?(?:per|/|selected))",
)


class Grid(list[dict[str, str]]):
    """Rows by column name. `total` is the count that the page states, or None if it states none."""

    columns: list[str] = []
    total: int | None = None


class IncompleteGrid(HelperError):
    def __init__(self, message: str, rows: Grid) -> None:
        super().__init__(f"{message} The {len(rows)} rows that were read are in this error's .rows.")
        self.rows = rows


class Pager:
    def __init__(self, grid: Element) -> None:
        parts = grid.call("pager")
        self.next: Element | None = parts["next"]
        self.more: Element | None = parts["more"]
        self._previous: Element | None = parts["previous"]
        self.searches: list[str] = parts["searches"]
        text = parts["text"]
        shown = re.search(RANGE, text, re.I)
        stated = next(filter(None, (re.search(pattern, text, re.I) for pattern in TOTALS)), None)
        stated = stated or re.search(rf"total:? ({NUMBER})(?!\d| ?pages)", parts["pagerText"] or "", re.I)
        self.first = _count(shown[1]) if shown else None
        self.on_page = _count(shown[2]) - _count(shown[1]) + 1 if shown and (self.next or self._previous) else None
        self.total = _count(shown[3]) if shown else _count(stated[1]) if stated else None
        self._is_sure = parts["pagerText"] is not None or bool(re.search(r"page \d+ of \d+", text, re.I))

    def previous(self) -> Element | None:
        is_later = self._is_sure if self.first is None else self.first > 1
        return self._previous if is_later else None

    def onward(self, read: int) -> Element | None:
        """A "Next" that may belong to a form is clicked only while rows are missing."""
        if self.total is None:
            return (self.next if self._is_sure else None) or self.more
        return (self.next or self.more) if read < self.total else None


def _count(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _idle_grids(frames: list[Frame]) -> list[dict[str, Any]]:
    grids = [entry for frame in frames for entry in frame.call("grids")]
    if not grids:
        raise NotReady("This page shows no table or ARIA grid. Read it with page_text() or outline().")
    if any(entry["busy"] for entry in grids):
        raise NotReady("The grid is still loading. Look with outline().")
    return grids


def _choose(target: str | None, frames: list[Frame]) -> int:
    """The grid's place among the page's grids, which outlasts a page turn."""
    grids = _idle_grids(frames)
    if target:
        wanted = Query(target, kind="grid").one(frames)
        places = [(entry["grid"].frame.id, entry["grid"].node) for entry in grids]
        if (wanted.frame.id, wanted.node) not in places:
            raise NotReady(f"{wanted} is not visible. Look with outline().")
        return places.index((wanted.frame.id, wanted.node))
    filled = [entry for entry in grids if entry["rows"]] or grids[-1:]
    if len(filled) > 1:
        raise HelperError(f"Give read_grid one of this page's grids: {listing([entry['grid'] for entry in filled])}.")
    return grids.index(filled[0])


def turn(place: int, grid: Element, button: Element) -> Element:
    before = grid.call("gridView")["rows"]
    spot = until(lambda _: ready_to_click(button), LOAD_SECONDS)
    with acting():
        press(spot)

    def turned(frames: list[Frame]) -> Element:
        entries = _idle_grids(frames)[place : place + 1]
        if not entries or not entries[0]["rows"] or entries[0]["grid"].call("gridView")["rows"] == before:
            raise NotReady(f"The rows did not change after a click on {button}.")
        found: Element = entries[0]["grid"]
        return found

    return until(turned, LOAD_SECONDS)


@frame_sessions()
def read_grid(target: str | None = None, *, pages: bool = True, max_rows: int = 10_000) -> Grid:
    """Every row of a table or grid, as text by column name. Raises unless it has as many as the page states."""
    place = until(lambda frames: _choose(target, frames), LOAD_SECONDS / 3)
    grid: Element = until(lambda frames: _idle_grids(frames)[place]["grid"], LOAD_SECONDS)
    rows = Grid()
    for _ in range(MOST_PAGES if pages else 0):
        if not (back := Pager(grid).previous()):
            break
        grid = turn(place, grid, back)
    for _ in range(MOST_PAGES):
        pager = Pager(grid)
        if pages and (pager.total or 0) > max_rows:
            raise HelperError(f"{grid} has {pager.total} rows. Use the site's export, a filter, or a larger max_rows.")
        sweep = Sweep(grid, pager.on_page, max_rows)
        rows += sweep.rows
        rows.columns = list(sweep.columns.values())
        if len(rows) > max_rows:
            raise IncompleteGrid(f"{grid} has over {max_rows} rows. Use the site's export, or a larger max_rows.", rows)
        onward = pager.onward(len(rows)) if pages else None
        if not onward:
            break
        try:
            grid = turn(place, grid, onward)
        except NotReady as error:
            raise IncompleteGrid(str(error), rows) from None
        if onward is pager.more:
            del rows[-len(sweep.rows) :]
    return _checked(grid, rows, pager, sweep, pages)


def _checked(grid: Element, rows: Grid, pager: Pager, sweep: Sweep, pages: bool) -> Grid:
    rows.total = sweep.stated if pager.total is None else pager.total
    if pages and rows.total is not None:
        is_short = len(rows) < (sweep.stated or 0)
        if is_short or (pager.total is not None and len(rows) != pager.total):
            stated = sweep.stated if is_short else pager.total
            raise IncompleteGrid(
                f"{grid} states {stated} rows, and {len(rows)} were read. Use the site's export.", rows
            )
    if rows.total is None and not rows:
        note(f"{grid} has no rows. If page_text() shows some, they are drawn outside the table.")
    elif rows.total is None and (sweep.is_virtual or pager.next):
        note(f"{grid} states no total, so the {len(rows)} rows could not be checked against one.")
    for search in pager.searches:
        note(f"The search box beside {grid} holds {search!r}, so these may not be all its rows.")
    return rows
