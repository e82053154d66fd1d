"""Gets from a row's `page` to its field, as a person would: by the list, its search box, links, tabs and buttons."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import awake_clock as clock
from helpers import HelperError, click, fill_input
from helpers.grid_walk import views
from helpers.loading import wait_until_drawn

from .tab import LOOK_AGAIN_SECONDS, Json, Tab

Return = Callable[[], None]

PATIENCE_SECONDS = 1.0
DEEPEST = 4
MOST_STEPS = 25
FEW_RESULTS = 3
# With more rows than this on one list, going through its pages is quicker than a search for each.
MANY_ROWS = 30
MOST_ITEMS_OPENED = 200


def is_found(sight: Json | None) -> bool:
    """Whether the page has the row's control, or has shown that the row needs none."""
    return sight is not None and ("field" in sight or sight["status"] == "verified")


class Finder:
    def __init__(self, tab: Tab, open_row: Callable[[Json], None] | None) -> None:
        self._tab = tab
        self._open_row = open_row
        # By row, the addresses that a list has given for its item.
        self.links: dict[int, list[str]] = {}
        self.in_dialog = False
        self.used_steps = False
        self.steps_error = ""
        # How many views of a list have been passed, to get back to one that has no address.
        self._turns = 0
        self._opened: set[str] = set()
        self._visited: set[str] = set()
        self._steps_left = 0
        self._search_box: str | None = ""
        self._list_ways = [self._search, self._walk, self._open_each]

    def reach(self, row: Json, others: list[int]) -> Json | None:
        """Loads pages until the row's field is in view. `others` are rows of the same page, noted in passing."""
        self._visited, self._steps_left = set(), MOST_STEPS
        found_at = row.get("foundAt")
        ways: list[Callable[[], Json | None]] = [partial(self._by_steps, row)] if self._open_row else []
        if found_at and found_at != row["page"]:
            ways.append(partial(self._at, row, found_at))
        ways += [partial(self._by_link, row, url) for url in self.links.pop(row["n"], [])]
        if row["page"]:
            ways.append(partial(self._from_page, row, others))
        for way in ways:
            self.in_dialog = False
            with suppress(HelperError):
                if sight := way():
                    return sight
            self._tab.require_site()
        self._tab.is_usable = False
        return None

    def onward(self, numbers: list[int]) -> Iterator[dict[int, Json]]:
        """What this view of a list shows of the rows, and then each view after it."""
        with suppress(HelperError):
            for _ in views():
                sights = self._tab.look(numbers)["sights"]
                for n, sight in sights.items():
                    if links := [way["open"] for way in sight.get("ways", []) if "open" in way]:
                        self.links[n] = links
                yield sights
                self._turns += 1
        self._tab.require_site()

    def _see(self, row: Json, patience: float = PATIENCE_SECONDS) -> Json:
        """A page may draw the row late, and its field later still."""
        end = clock.now() + patience
        while True:
            view = self._tab.look([row["n"]], inDialog=self.in_dialog)
            sight = view["sights"].get(row["n"])
            if is_found(sight) or (sight and sight["isInList"]):
                return view
            if clock.now() > end:
                return self._tab.look([row["n"]], inDialog=self.in_dialog, withGuide=True)
            time.sleep(LOOK_AGAIN_SECONDS)

    def _found(self, row: Json, patience: float) -> Json | None:
        sight: Json | None = self._see(row, patience)["sights"].get(row["n"])
        return sight if is_found(sight) else None

    def _by_steps(self, row: Json) -> Json | None:
        assert self._open_row
        # For a row with no page, the steps load one.
        self._tab.mark_load()
        if row["page"]:
            self._tab.load(row["page"])
        try:
            self._open_row(dict(row))
        except Exception as error:
            self.steps_error = f"open_row raised {error!r}."
            return None
        self.in_dialog = self._tab.is_usable = True
        sight = self._found(row, 3 * PATIENCE_SECONDS)
        self.used_steps |= sight is not None
        return sight

    def _at(self, row: Json, url: str) -> Json | None:
        self._tab.load(url)
        return self._found(row, PATIENCE_SECONDS)

    def _by_link(self, row: Json, url: str) -> Json | None:
        self._visited.add(url)
        self._tab.load(url)
        return self._explore(row, self._see(row), partial(self._tab.load, url), DEEPEST - 1, True)

    def _from_page(self, row: Json, others: list[int]) -> Json | None:
        self._tab.load(row["page"])
        view = self._see(row, 0 if len(others) > MANY_ROWS else PATIENCE_SECONDS)
        back = partial(self._tab.load, row["page"])
        if row["n"] in view["sights"]:
            if view["sights"][row["n"]]["isInList"] and not is_found(view["sights"][row["n"]]):
                next(self.onward(others), None)
            return self._explore(row, view, back, DEEPEST, False)
        is_list = bool(view["guide"]["listed"])
        if not is_list and not row.get("foundAt") and len(others) <= MANY_ROWS:
            if sight := self._explore(row, view, back, 2, True):
                return sight
            back()
        ways = [self._walk, self._search, self._open_each] if len(others) > MANY_ROWS else list(self._list_ways)
        for at, way in enumerate(ways):
            if at:
                back()
            with suppress(HelperError):
                if sight := way(row, others, view["guide"]):
                    self._list_ways.sort(key=lambda each: each != way)
                    return sight
            self._tab.require_site()
        return None

    def _search(self, row: Json, _others: list[int], guide: Json) -> Json | None:
        def search(box: str | None, text: str, again: bool = True) -> None:
            """With no box, it is the first of those that the page's Search button shows."""
            if again:
                self._tab.load(row["page"])
            if not box:
                self._follow({"click": guide["searchOpener"]})
                box = next(iter(self._tab.look([row["n"]], withGuide=True)["guide"]["searches"]), None)
            fill_input(box, text, timeout=2, press="Enter")
            wait_until_drawn()

        boxes = guide["searches"] + [None] * ("searchOpener" in guide)
        tries = [(box, text) for box in boxes for text in dict.fromkeys([row["id"], row["label"]])]
        for at, (box, text) in enumerate(sorted(tries, key=lambda each: each[0] != self._search_box)):
            with suppress(HelperError):
                search(box, text, at > 0)
                view = self._see(row)
                if row["n"] in view["sights"]:
                    self._search_box = box
                    return self._explore(row, view, partial(search, box, text), DEEPEST, False)
                results = view["guide"]["listed"]
                for result in results if len(results) <= FEW_RESULTS else []:
                    if sight := self._by_link(row, result["href"]):
                        self._search_box = box
                        return sight
        return None

    def _walk(self, row: Json, others: list[int], _guide: Json) -> Json | None:
        def turn_to(turns: int) -> None:
            self._tab.load(row["page"])
            next(islice(views(), turns, None), None)

        self._turns = 0
        walk = self.onward(others)
        for sights in walk:
            if row["n"] not in sights:
                continue
            # The server reports a row no more once it is verified.
            if sights[row["n"]]["status"] == "verified":
                return sights[row["n"]]
            if is_found(sights[row["n"]]) or row["n"] not in self.links or len(others) <= MANY_ROWS:
                return self._explore(row, self._see(row), partial(turn_to, self._turns), DEEPEST, False)
            # One pass gives every row its link.
            for _ in walk:
                if all(n in self.links for n in others):
                    break
            return self._by_link(row, self.links.pop(row["n"])[0])
        return None

    def _open_each(self, row: Json, others: list[int], _guide: Json) -> Json | None:
        """For a list that neither shows the id nor finds it. Items whose names share the id's number come first."""
        items: dict[str, str] = {}
        for _ in views():
            listed = self._tab.look([row["n"]], withGuide=True)["guide"]["listed"]
            items |= {item["href"]: item["name"] for item in listed}
            if len(items) > MOST_ITEMS_OPENED:
                return None
        numbers = set(map(int, re.findall(r"\d+", row["id"])))
        for url in sorted(items, key=lambda url: not numbers & set(map(int, re.findall(r"\d+", items[url])))):
            if url in self._opened:
                continue
            self._opened.add(url)
            self._tab.load(url)
            sights = self._tab.look(others)["sights"]
            self.links |= {n: [url] for n in sights if n != row["n"]}
            if row["n"] in sights:
                return self._explore(row, self._see(row), partial(self._tab.load, url), DEEPEST - 1, True)
        return None

    def _explore(self, row: Json, view: Json, back: Return, depth: int, is_items_page: bool) -> Json | None:
        """Tries each way on from this view. `back` returns to it."""
        sight: Json | None = view["sights"].get(row["n"])
        if is_found(sight) or not depth:
            return sight if is_found(sight) else None
        is_listed = sight is not None and sight["isInList"]
        ways = sight["ways"] if sight and is_listed else view["guide"]["ways"] if sight or is_items_page else []
        for at, way in enumerate(ways):
            step = way.get("open") or f"{view['url']} {way}"
            if step in self._visited or self._steps_left <= 0:
                continue
            self._visited.add(step)
            self._steps_left -= 1
            with suppress(HelperError):
                if at and "click" in way:
                    back()
                self._follow(way)
                self.in_dialog = "click" in way and (is_listed or self.in_dialog)
                after = self._see(row)
                if is_listed and "click" in way and not is_found(after["sights"].get(row["n"])):
                    after = self._in_menu(row, after, view)
                if found := self._explore(row, after, partial(self._again, back, way), depth - 1, True):
                    return found
        return None

    def _in_menu(self, row: Json, after: Json, before: Json) -> Json:
        """A click in a row may have opened its menu, or an editor that is slow to draw."""
        if after["url"] != before["url"]:
            return after
        time.sleep(PATIENCE_SECONDS / 2)
        view = self._tab.look([row["n"]], inDialog=True, withGuide=True)
        if not is_found(view["sights"].get(row["n"])):
            view["sights"] = {}
            view["guide"]["ways"] = view["guide"]["inMenu"]
        return view

    def _follow(self, way: Json) -> None:
        if "open" in way:
            return self._tab.load(way["open"])
        click(way["click"], clicks=way.get("clicks", 1), timeout=2)
        wait_until_drawn()

    def _again(self, back: Return, way: Json) -> None:
        if "click" in way:
            back()
        self._follow(way)
