"""Typing into fields and editors."""

import time
from contextlib import suppress
from typing import Any

from . import keyboard
from .changes import until
from .commands import open_dialog
from .effects import Effects, acting
from .errors import HelperError, NotReady, PageChanged, if_possible, note
from .frames import Element, frame_sessions
from .mouse import highlight, spot_of
from .targets import FIND_SECONDS, Query, Row, locate

LONGEST_RETYPED = 200
MOST_UNDOS = 6
WATCH_SECONDS = 0.55

Reading = dict[str, Any]


def focus(field: Element) -> Element:
    field.call("approach")
    if not field.call("focus"):
        raise NotReady(f"{field} does not take the focus: it is disabled, or behind a dialog. Look with outline().")
    highlight(spot_of(field))
    return field


class Edit:
    """One change to one field. A kind is `input`, `textarea`, `rich` or `code`."""

    def __init__(self, field: Element, text: str, replace: bool) -> None:
        self._field, self._text, self._replace = field, text, replace
        self._kind: str = field.call("editorKind")
        if self._kind == "code":
            self._select_all()
        self._facts = field.call("beginEdit", text, not replace, self._kind == "code")
        self.is_scripted: bool = self._facts["isScripted"]

    def _select_all(self) -> None:
        """An editor learns of the selection a moment after the key."""
        keyboard.select_all()
        self._field.frame.call("nextFrame")

    def _check_fit(self) -> None:
        field, facts = self._field, self._facts
        if facts["locked"]:
            raise HelperError(f"{field} is read-only. Click it to see whether it opens a picker, then use outline().")
        if "\n" in self._text and self._kind == "input":
            raise HelperError(
                f"{field} holds one line, and the text has a line break. Remove it, or use press='Enter'."
            )
        kept = 0 if self._replace else facts["length"]
        if 0 <= facts["limit"] < kept + len(self._text.encode("utf-16-le")) // 2:
            raise HelperError(
                f"{field} holds at most {facts['limit']} characters. Shorten the text; nothing was typed."
            )

    def _find_successor(self) -> bool:
        """A page may draw the field anew as it is filled."""
        old = self._field
        with if_possible():
            found = until(Query(None, old.role, old.name, kind="field").matches, 0)
            same = [each for each in found if (each.frame.document, each.row) == (old.frame.document, old.row)]
            if old.name and len(same) == 1:
                self._field = same[0]
                return True
        return False

    def _read(self) -> Reading | None:
        """None once the field has left the page."""
        try:
            read: Reading | None = self._field.call("readBack", False)
        except PageChanged:
            return None
        if read is None:
            return self._read() if self._find_successor() else None
        is_partial = self._kind == "code" or (self._kind == "rich" and not read["same"] and not read["restored"])
        if is_partial and self._field.call("focus"):
            self._select_all()
            copied: Reading | None = self._field.call("readBack", True)
            keyboard.go_to_end()
            return copied if self._kind == "code" or (copied and copied["same"]) else read
        return read

    def _enter_again(self, held: str) -> bool:
        """Key by key, for a mask or a field that defeats select-all; pasted, for an editor that indents by itself."""
        most = max(self._facts["length"] + len(self._text), len(held))
        if self._kind in ("rich", "code") and self._field.call("focus"):
            self._select_all()
            self._field.call("setValue", self._text)
        elif self._kind == "input" and self._facts["typed"] and most <= LONGEST_RETYPED and self._field.call("focus"):
            keyboard.retype(self._text, most)
        else:
            return False
        return True

    def enter(self) -> str:
        self._check_fit()
        if not self._facts["typed"]:
            self._field.call("setValue", self._text)
        elif self._replace and self._kind in ("rich", "code"):
            self._select_all()
            keyboard.overwrite(self._text)
        else:
            keyboard.select_all() if self._replace else keyboard.go_to_end()
            if self._text or self._replace:
                keyboard.overwrite(self._text)
        read = self._read()
        if read and not read["same"] and self._replace and self._enter_again(read["value"]):
            read = self._read()
        if not read:
            raise HelperError(
                f"{self._field} left the page as it was filled, so its value is unchecked. Use outline()."
            )
        return self._accepted(read)

    def _restore(self, read: Reading | None) -> Reading | None:
        """An editor's own undo brings back its formatting too."""
        for _ in range(MOST_UNDOS if self._kind in ("rich", "code") else int(self._facts["typed"])):
            if not read or read["restored"] or not self._field.call("focus"):
                break
            keyboard.undo() if self._kind in ("rich", "code") else self._field.call("retypeEarlier")
            read = self._read()
        return read

    def _accepted(self, read: Reading) -> str:
        if read["same"]:
            return str(read["value"])
        last = self._restore(read)
        if last and self.is_scripted:
            self.wait(WATCH_SECONDS)
            last = self._read()
        if last and last["restored"]:
            state = "Its earlier value is back"
        else:
            state = f"It now holds {last['value']!r}: load" if last else "Load"
            state += " the page again, so that this is not saved"
        raise HelperError(
            f"{self._field} holds {read['value']!r} instead of {self._text!r}. {state}. "
            "If the page only reformats the text, give it in the page's form (a date input takes YYYY-MM-DD)."
        )

    def _is_as_read(self) -> bool:
        with suppress(PageChanged):
            return bool(self._field.call("isAsRead"))
        return False

    def wait(self, seconds: float) -> None:
        """Pages tidy, limit or reject a value a moment after it is typed, or once the field is left."""
        with suppress(PageChanged):
            if self._field.call("isConnected"):
                time.sleep(seconds)

    def final_value(self, value: str, pressed: str | None) -> str:
        if self._is_as_read() or not (read := self._read()):
            return value
        if not pressed or read["same"]:
            return self._accepted(read)
        if pressed == "Enter" and not read["value"].strip():
            note(f"{self._field} held the text when Enter was pressed, and the page then emptied it.")
            return ""
        raise HelperError(
            f"{self._field} held {value!r} when {pressed} was pressed, and then changed to {read['value']!r}. "
            "Either value may have been saved: look with outline() before you go on."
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
    watch: float = WATCH_SECONDS,
) -> str:
    """Replaces a field's text, reads it back, then presses `press`. Gives what it holds `watch` seconds later.

    Raises if that is anything but the text, or the same amount in the page's format.
    """
    if text is None:
        raise HelperError("Give the text: fill_input('Email', 'a@b.example'). An empty text clears the field.")
    keyboard.check_key(press)
    field = locate(Query(selector, role, name, row, "field"), focus, timeout)
    effects = Effects()
    edit = Edit(field, str(text).replace("\r\n", "\n"), clear_first)
    value = edit.enter()
    with acting(effects):
        if press:
            keyboard.tap(press)
    if watch and edit.is_scripted and not open_dialog():
        # A page that waits for a pause in the typing asks its server only now.
        with acting():
            edit.wait(watch)
    return value if open_dialog() else edit.final_value(value, press)
