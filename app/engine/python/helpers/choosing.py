"""Dropdowns, checkboxes, radio buttons and switches."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from . import keyboard
from .changes import until
from .commands import open_dialog
from .effects import acting
from .errors import HelperError, NotFound, NotReady, PageChanged
from .frames import Element, Frame, all_frames, frame_sessions
from .pointer import Spot, highlight, press, ready_to_click, spot_of
from .targets import FIND_SECONDS, Query, Row, WrongKind, element_of, locate

OPTION_ROLES = "option menuitem menuitemradio treeitem"
MOST_LISTED = 40


def _no_such_option(dropdown: Element, wanted: str, labels: list[str]) -> HelperError:
    known = f"It has: {labels[:MOST_LISTED]}." if labels else "Click it, and find its choices with outline()."
    return HelperError(f"{dropdown} has no single option {wanted!r}. {known}")


def _choose_native(select: Element, options: list[dict[str, Any]], wanted: list[str]) -> None:
    indexes = []
    for text in wanted:
        named = [option for option in options if option["label"].casefold() == text.casefold()]
        found = named or [option for option in options if option["value"] == text]
        if len({option["value"] for option in found}) != 1:
            raise _no_such_option(select, text, [option["label"] for option in options])
        indexes.append(found[0]["index"])
    highlight(spot_of(select))
    with acting():
        if problem := select.call("choose", indexes):
            raise HelperError(f"{select} {problem}. Look with outline().")


def _choose_drawn(dropdown: Element, wanted: str) -> None:
    if not dropdown.call("isExpanded"):
        spot = until(lambda _: ready_to_click(dropdown), FIND_SECONDS)
        with acting():
            press(spot)
    query = Query(role=OPTION_ROLES, name=wanted)
    try:
        spot = until(lambda frames: ready_to_click(query.one(frames)), FIND_SECONDS / 2)
    except NotFound:
        labels = [option.name for option in Query(role=OPTION_ROLES).matches(all_frames())]
        keyboard.tap("Escape")
        raise _no_such_option(dropdown, wanted, labels) from None
    with acting():
        press(spot)

    def shows_it(_: list[Frame]) -> None:
        # A choice may load another page, or redraw the dropdown.
        with suppress(PageChanged):
            if dropdown.call("isShown") and wanted.casefold() not in dropdown.call("shownChoice").casefold():
                raise NotReady(f"{wanted!r} was clicked, but {dropdown} does not show it. Look with outline().")

    if not open_dialog():
        until(shows_it, FIND_SECONDS)


@frame_sessions()
def select_option(target: str, option: str | Sequence[str], *, row: Row = ()) -> None:
    """Picks an option by its label, or a <select>'s by its value, and checks that the dropdown shows it."""
    wanted = [option] if isinstance(option, str) else list(option)
    try:
        dropdown = element_of(Query(target, row=row, kind="dropdown"))
    except WrongKind as error:
        dropdown = error.element
    options = dropdown.call("options")
    if options is not None:
        return _choose_native(dropdown, options, wanted)
    for text in wanted:
        _choose_drawn(dropdown, text)


@frame_sessions()
def set_checked(target: str, checked: bool = True, *, row: Row = ()) -> None:
    """Brings a checkbox, radio button or switch to the state, with one click at most, and checks that it stays."""
    query = Query(target, row=row, kind="checkbox")

    def prepare(box: Element) -> tuple[Element, Spot | None]:
        return box, None if box.call("checked") == checked else ready_to_click(box)

    box, spot = locate(query, prepare)
    if spot is None:
        return
    with acting():
        press(spot)

    def holds(frames: list[Frame]) -> None:
        same_page = any(frame.document == box.frame.document for frame in frames)
        current = box if same_page and box.call("isConnected") else Query(None, box.role, box.name, row).one(frames)
        if current.call("checked") != checked:
            raise NotReady(f"{box} was clicked once, and is still {'un' * checked}checked. Look with outline().")

    if not open_dialog():
        until(holds, FIND_SECONDS)
