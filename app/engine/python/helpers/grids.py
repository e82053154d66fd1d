"""A whole grid: every page, checked against the total that it states."""

from collections.abc import Callable, Hashable
from functools import partial

import awake_clock as clock

from .changes import until
from .errors import HelperError, NotReady, note
from .frames import frame_sessions
from .grid_pages import MOST_PAGES, GridPages, Pager, StuckPager
from .grid_sweep import Sweep
from .grid_view import Line
from .loading import wait_until_drawn
from .mouse import park_mouse
from .targets import FIND_SECONDS

EMPTY_SECONDS = 4.0
# These differ even where the record is the same.
LINE_NUMBER_COLUMNS = ("#", "no.", "序号")


class GridRow(dict[str, str]):
    """Texts by column name. `links` has the address of each cell's first link, by column name too."""

    links: dict[str, str]


class Grid(list[GridRow]):
    """Rows by column name. `total` is the page's own count, or None. `complete`: it is known that none is missing."""

    columns: list[str] = []
    total: int | None = None
    complete = False


class IncompleteGrid(HelperError):
    def __init__(self, message: str, rows: Grid) -> None:
        super().__init__(f"{message} The {len(rows)} rows that were read are in this error's .rows.")
        self.rows = rows


class Reading:
    """The rows so far, under the column names that they first had."""

    def __init__(self, pages: GridPages, max_rows: int) -> None:
        self.rows = Grid()
        self.searches: list[str] = []
        self._pages = pages
        self._max_rows = max_rows
        self._names: dict[int, str] = {}
        self._page_of: dict[Hashable, int] = {}
        self._records = 0
        self._has_twins = False
        self._repeated: list[tuple[int, int, Line]] = []
        self._totals: set[int] = set()

    def read_page(self) -> None:
        pager, sweep = self._of_one_drawing(self._sweep_shown)
        self._add(sweep, pager, 1)

    def read_all(self) -> None:
        self._pages.rewind()
        for page in range(1, MOST_PAGES + 1):
            pager, sweep = self._of_one_drawing(partial(self._sweep, page))
            self._add(sweep, pager, page)
            if not self._pages.advance(pager, page, self._records):
                break
        else:
            raise self._error(f"has over {MOST_PAGES} pages. Use the site's export, or a filter.")
        self._check_repeats()
        self._check_count(pager, sweep, page)

    def _error(self, problem: str) -> IncompleteGrid:
        return IncompleteGrid(f"{self._pages.grid} {problem}", self.rows)

    def _of_one_drawing(self, read: Callable[[], tuple[Pager, Sweep]]) -> tuple[Pager, Sweep]:
        """A list that refreshes itself may replace its element, and the old one then seems to have no rows."""
        deadline = None
        while True:
            pager, sweep = read()
            if sweep.grid.call("isConnected"):
                return pager, sweep
            deadline = deadline or clock.now() + FIND_SECONDS
            if clock.now() > deadline:
                raise self._error("is drawn anew faster than it can be read. Use the site's export.")
            self._pages.wait_for_rows(EMPTY_SECONDS)

    def _sweep_shown(self) -> tuple[Pager, Sweep]:
        pager = Pager(self._pages.grid)
        return pager, Sweep(self._pages.grid, pager.on_page, self._max_rows)

    def _sweep(self, page: int) -> tuple[Pager, Sweep]:
        """One page, with all that it loads when it is asked for more."""
        pager = Pager(self._pages.grid)
        if (pager.counts.total or 0) > self._max_rows:
            raise HelperError(
                f"{self._pages.grid} has {pager.counts.total} rows. Use an export, a filter, or a larger max_rows."
            )
        sweep = Sweep(self._pages.grid, pager.on_page or pager.counts.total, self._max_rows)
        pager = Pager(self._pages.grid)
        read = self._records + len(sweep.lines)
        total = pager.counts.total or sweep.stated
        is_paged = page > 1 or pager.is_sure or pager.onward(page, read) is not None
        if is_paged and not (pager.more and page == 1):
            is_short = len(sweep.lines) < (pager.on_page or 0)
            if not is_short:
                return pager, sweep
        elif total is not None and read >= total and not pager.more:
            return pager, sweep
        else:
            is_short = read < (total or pager.counts.hint or 0)
        size, lowest, has_grown = sweep.last_view.size, sweep.last_view.lowest, False
        while size <= self._max_rows and self._pages.load_more(size, lowest, is_short):
            state = self._pages.state()
            if (state["size"], state["lowest"]) == (size, lowest):
                raise StuckPager("The button that loads more rows replaced those that were there.")
            size, lowest, has_grown = state["size"], state["lowest"], True
            is_short = is_short and size < (total or 0)
        if not has_grown:
            return pager, sweep
        pager = Pager(self._pages.grid)
        return pager, Sweep(self._pages.grid, None, self._max_rows)

    def _add(self, sweep: Sweep, pager: Pager, page: int) -> None:
        self._names = dict(sorted((sweep.columns | self._names).items()))
        self.searches = pager.searches
        self.rows.columns = list(self._names.values())
        self.rows.total = sweep.stated if pager.counts.total is None else pager.counts.total
        self._totals |= {pager.counts.total} if pager.counts.total is not None else set()
        serials = {number for number, name in self._names.items() if name.casefold() in LINE_NUMBER_COLUMNS}
        on_this_page: set[Hashable] = set()
        for line in sweep.lines:
            row = GridRow({name: line.cells.get(number, "") for number, name in self._names.items()})
            row.links = {self._names[number]: link for number, link in line.links.items() if number in self._names}
            self.rows.append(row)
            if line.is_part:
                continue
            self._records += 1
            key = (line.identity, *(text for number, text in line.cells.items() if number not in serials))
            self._has_twins |= key in on_this_page
            on_this_page.add(key)
            if self._page_of.setdefault(key, page) != page:
                self._repeated.append((self._page_of[key], page, line))
        if len(self.rows) > self._max_rows:
            raise self._error(f"has over {self._max_rows} rows. Use the site's export, or a larger max_rows.")
        if sweep.lines and len(self._repeated) >= len(self._page_of):
            self._check_repeats()

    def _check_repeats(self) -> None:
        """A repeat proves nothing in a list that has equal rows within one page."""
        if self._repeated and not self._has_twins:
            first, again, line = self._repeated[0]
            raise self._error(
                f"gave {len(self._repeated)} rows twice, such as {list(filter(None, line.cells.values()))[:3]} "
                f"on pages {first} and {again}, so others may be missing. The list changed as it was read, or its "
                "order is not steady: sort it by a column of unique values and read it again, or use an export."
            )

    def _check_count(self, pager: Pager, sweep: Sweep, page: int) -> None:
        grid, counts, rows = self._pages.grid, pager.counts, self.rows
        read = {len(rows), self._records}
        if page > 1 and counts.first is None and counts.total == len(sweep.lines):
            rows.total = None
        elif len(self._totals) > 1 and page > 1:
            raise self._error(f"changed while it was read: it stated {sorted(self._totals)} rows. Read it again.")
        if len(rows) < (sweep.stated or 0):
            raise self._error(f"states {sweep.stated} rows, and {len(rows)} were read. Use the site's export.")
        if counts.total is not None and rows.total is not None and counts.total not in read:
            raise self._error(f"states {counts.total} rows, and {len(rows)} were read. Use the site's export.")
        if page < (last := max(counts.pages or 0, *pager.numbers, 0)) and rows.total is None:
            raise self._error(f"has {last} pages, and no way on from page {page} was found. Turn it with click().")
        if counts.total is None and (page > 1 or counts.hint in read):
            rows.total = counts.hint if counts.hint in read else None
        if rows.total is None and self._pages.state()["isLoading"]:
            raise self._error("is still loading. Look with outline(), then read it again.")
        doubt = self._doubt(pager, sweep, page) if rows.total is None or self._repeated else None
        rows.complete = doubt is None
        if doubt:
            note(f"{grid} may have more than the {len(rows)} rows that were read: {doubt}.")

    def _doubt(self, pager: Pager, sweep: Sweep, page: int) -> str | None:
        if self._repeated:
            return f"{len(self._repeated)} rows are on two pages, and may be equal rows or repeats"
        if (pager.counts.hint or 0) > len(self.rows):
            return f"a figure beside it says {pager.counts.hint}"
        if not self.rows:
            return "if page_text() shows some, they are drawn outside the table"
        if self._pages.ended_empty:
            return "its next page showed no rows, which may be its end or a failure"
        if page > 1 or self._pages.has_used_up_more:
            return None
        is_round = len(self.rows) % 5 == 0
        if pager.is_sure and pager.shows_end and not (is_round and pager.page is None):
            return None
        if pager.is_sure:
            return "it has a pager, in which no way to a next page was found"
        if unsure := pager.next or pager.previous:
            return f"it states no count, and {unsure} was not clicked, since it may lead elsewhere"
        if sweep.last_view.lowest > 0 or pager.is_followed_by_controls or is_round:
            return "it states no count and has no pager, so this could not be checked"
        return None


@frame_sessions()
def read_grid(target: str | None = None, *, pages: bool = True, max_rows: int = 10_000) -> Grid:
    """Every row of a table or grid, as text by column name. Raises if rows are missing or repeated.

    row.links["Title"] is the address of that cell's first link. The tab is left on the grid's last page.
    """
    wait_until_drawn()
    park_mouse()
    found = until(lambda frames: GridPages.named(target, frames), FIND_SECONDS)
    if not found.state()["isFilled"]:
        found.wait_for_rows(1 if Pager(found.grid).counts.total == 0 else EMPTY_SECONDS)
        found = until(lambda frames: GridPages.named(target, frames), FIND_SECONDS)
    reading = Reading(found, max_rows)
    try:
        reading.read_all() if pages else reading.read_page()
    except (StuckPager, NotReady) as error:
        raise IncompleteGrid(str(error), reading.rows) from None
    for search in reading.searches:
        note(f"The search box beside {found.grid} holds {search!r}, so these may not be all its rows.")
    return reading.rows
