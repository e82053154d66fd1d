"""Typing into fields."""

from typing import Any

from . import keyboard
from .effects import Effects, acting
from .errors import HelperError, NotReady
from .frames import Element, frame_sessions
from .pointer import highlight, spot_of
from .targets import FIND_SECONDS, Query, Row, locate

LONGEST_RETYPED = 200


def focus(field: Element) -> Element:
    field.call("approach")
    if not field.call("focus"):
        raise NotReady(f"{field} does not take the focus: it is disabled, or behind a dialog. Look with outline().")
    highlight(spot_of(field))
    return field


def _check_fit(field: Element, facts: dict[str, Any], text: str, kept: int) -> None:
    if facts["locked"]:
        raise HelperError(f"{field} is read-only. Click it to see whether it opens a picker, then look with outline().")
    if "\n" in text and not facts["multiline"]:
        raise HelperError(f"{field} holds one line, and the text has a line break. Remove it, or use press='Enter'.")
    if 0 <= facts["limit"] < kept + len(text.encode("utf-16-le")) // 2:
        raise HelperError(f"{field} holds at most {facts['limit']} characters. Shorten the text; nothing was typed.")


def _retype(text: str, length: int) -> None:
    """For a field that defeats select-all, or takes its text only from keys."""
    keyboard.go_to_end()
    for _ in range(length):
        keyboard.tap("Backspace")
    keyboard.type_keys(text)


def _enter(field: Element, text: str, replace: bool) -> str:
    facts = field.call("beginEdit")
    _check_fit(field, facts, text, 0 if replace else facts["length"])
    if facts["typed"]:
        keyboard.insert(text, replace)
    else:
        field.call("setValue", text)
    read = field.call("readBack", text, not replace)
    most = facts["length"] + len(text)
    if not read["same"] and replace and facts["typed"] and not facts["multiline"] and most <= LONGEST_RETYPED:
        if field.call("focus"):
            _retype(text, max(most, len(read["value"])))
            read = field.call("readBack", text, False)
    if read["same"]:
        return str(read["value"])
    if read["gone"]:
        raise HelperError(f"{field} left the page as it was filled, so its value is unchecked. Look with outline().")
    restored = facts["typed"] and field.call("focus") and field.call("undoEdit")
    state = "Its earlier value is back" if restored else "Load the page again, so that this is not saved"
    raise HelperError(
        f"{field} holds {read['value']!r} instead of {text!r}. {state}. "
        "If the page only reformats the text, give it in the page's form (a date input takes YYYY-MM-DD)."
    )


@frame_sessions()
def fill_input(
    selector: str | None = None,
    text: str | float | None = None,
    clear_first: bool = True,
    timeout: float = FIND_SECONDS,
    *,
    role: str | None = None,
    name: str | None = None,
    row: Row = (),
    press: str | None = None,
) -> str:
    """Replaces a field's text, reads it back, and raises on any difference. Only then presses `press`."""
    if text is None:
        raise HelperError("Give the text: fill_input('Email', 'a@b.example'). An empty text clears the field.")
    keyboard.check_key(press)
    field = locate(Query(selector, role, name, row, "field"), focus, timeout)
    effects = Effects()
    value = _enter(field, str(text).replace("\r\n", "\n"), clear_first)
    with acting(effects):
        if press:
            keyboard.tap(press)
    return value
