"""Brings a grid's rows into view, a screenful at a time."""

from collections.abc import Iterator

from .changes import until
from .effects import Effects
from .errors import NotReady
from .frames import Element, Frame
from .grid_sweep import OVERLAP
from .grids import LOAD_SECONDS, MOST_PAGES, Pager, turn


def _largest(frames: list[Frame]) -> tuple[int, Element] | None:
    grids = [entry for frame in frames for entry in frame.call("grids")]
    if any(entry["busy"] for entry in grids):
        raise NotReady("The grid is still loading. Look with outline().")
    if not grids:
        return None
    largest = max(grids, key=lambda entry: entry["rows"])
    return grids.index(largest), largest["grid"]


def views() -> Iterator[None]:
    """Stops at what is in view now, and then at each screenful and page that follows."""
    found = until(_largest, LOAD_SECONDS)
    yield
    if not found:
        return
    place, grid = found
    for _ in range(MOST_PAGES):
        top = -1.0
        while (view := grid.call("gridView"))["top"] > top and view["top"] < view["lowest"] - 1:
            top = view["top"]
            effects = Effects()
            grid.call("scrollGrid", top + view["height"] * OVERLAP, view["left"])
            effects.settle()
            yield
        onward = Pager(grid).onward(0)
        if not onward:
            return
        grid = turn(place, grid, onward)
        yield
