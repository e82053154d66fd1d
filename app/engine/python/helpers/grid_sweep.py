"""Reads one page of a grid, scrolling where its rows or columns exist only while in view."""

from typing import Any

from .effects import Effects
from .errors import HelperError
from .frames import Element

OVERLAP = 0.8
SAME_ROW_PIXELS = 4

View = dict[str, Any]


class Sweep:
    def __init__(self, grid: Element, on_page: int | None, max_rows: int) -> None:
        self._grid = grid
        self._max_rows = max_rows
        self._has_scrolled = False
        self._headers: dict[int, list[str]] = {}
        self._rows: dict[float, dict[int, str]] = {}
        start: View = grid.call("gridView")
        self.stated: int | None = start["statedRows"]
        self.is_virtual = not self._is_whole(start, on_page or self.stated)
        if self.is_virtual:
            self._scroll_through()
        else:
            self._keep(start)
        if self._has_scrolled:
            self._scroll(start["top"], start["left"])
        self.columns = self._column_names()
        if len(self.columns) < start["statedColumns"]:
            raise HelperError(
                f"{grid} states {start['statedColumns']} columns, and only {len(self.columns)} could be read. "
                "Use the site's export instead."
            )
        self.rows = [
            {name: cells.get(number, "") for number, name in self.columns.items()}
            for _, cells in sorted(self._rows.items())
            if any(cells.values())
        ]

    def _scroll(self, top: float, left: float) -> None:
        self._has_scrolled = True
        effects = Effects()
        self._grid.call("scrollGrid", top, left)
        effects.settle()

    def _look(self, top: float, left: float) -> View:
        self._scroll(top, left)
        view: View = self._grid.call("gridView")
        return view

    def _is_whole(self, view: View, expected: int | None) -> bool:
        """A grid that states no size is whole if scrolling to either end changes nothing."""
        if _lacks_columns(view):
            return False
        if expected is not None:
            return len(set(view["places"])) >= expected and all(any(row.values()) for row in view["rows"])
        mark = self._grid.call("gridMark")
        for top in (0, view["lowest"]):
            if abs(top - view["top"]) > 1:
                self._scroll(top, view["left"])
                if self._grid.call("gridMark") != mark:
                    return False
        return True

    def _scroll_through(self) -> None:
        """Down one strip of columns after another. The end is asked for anew, since scrolling may load more."""
        view = self._look(0, 0)
        while len(self._rows) <= self._max_rows:
            self._keep(view)
            if view["top"] < view["lowest"] - 1:
                after = self._look(view["top"] + view["height"] * OVERLAP, view["left"])
            elif _lacks_columns(view) and view["left"] < view["furthest"] - 1:
                after = self._look(0, view["left"] + view["width"] * OVERLAP)
            else:
                return
            if (after["top"], after["left"]) == (view["top"], view["left"]):
                return self._keep(after)
            view = after

    def _keep(self, view: View) -> None:
        for line in view["headers"]:
            for number, text in line.items():
                parts = self._headers.setdefault(int(number), [])
                parts += [text] if text and text not in parts else []
        earlier = [] if view["numbered"] else list(self._rows)[-200:]
        for place, cells in zip(view["places"], view["rows"], strict=True):
            key = next((known for known in earlier if abs(known - place) < SAME_ROW_PIXELS), place)
            self._rows.setdefault(key, {}).update({int(number): text for number, text in cells.items()})

    def _column_names(self) -> dict[int, str]:
        names: dict[int, str] = {}
        for number in sorted({*self._headers, *(number for cells in self._rows.values() for number in cells)}):
            name = " ".join(self._headers.get(number, [])) or f"column {number}"
            names[number] = f"{name} ({number})" if name in names.values() else name
        return names


def _lacks_columns(view: View) -> bool:
    present = {number for line in view["headers"] + view["rows"] for number in line}
    return bool(len(present) < view["statedColumns"])
