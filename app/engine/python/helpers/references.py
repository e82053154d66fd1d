"""The `e12` names that an outline gives. They are kept in a file, because every call is a new process."""

import json
import os
from contextlib import suppress
from pathlib import Path

from .errors import HelperError, PageChanged, Stale
from .frames import Element, Frame

KEPT = 5000


class References:
    """A number is never given twice, so an old reference cannot come to mean another element."""

    def __init__(self) -> None:
        self._path = Path(os.environ["BH_TMP_DIR"]) / "references.json"
        self._numbers: dict[str, int] = json.loads(self._path.read_text()) if self._path.exists() else {}
        self._last = max(self._numbers.values(), default=0)

    def __enter__(self) -> "References":
        return self

    def __exit__(self, *_: object) -> None:
        draft = self._path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(dict(list(self._numbers.items())[-KEPT:])))
        draft.replace(self._path)

    def label(self, element: Element) -> str:
        key = _key(element)
        number = self._numbers.pop(key, self._last + 1)
        self._numbers[key] = number
        self._last = max(self._last, number)
        return f"[e{number}] {element}"

    def element(self, reference: str, frames: list[Frame]) -> Element:
        key = next((key for key, number in self._numbers.items() if f"e{number}" == reference), None)
        if key is None:
            raise HelperError(f"No outline of this task has given {reference}. Call outline() for references.")
        document, node, role, name, row = json.loads(key)
        frame = next((frame for frame in frames if frame.document == document), None)
        was = Element(frame or frames[0], node, role, name, row)
        with suppress(PageChanged):
            if frame and was.call("isConnected") and _key(was.call("identify")) == key:
                return was
        raise Stale(f"{reference} ({was}) is stale: the page has changed. Call outline() for new references.")


def _key(element: Element) -> str:
    return json.dumps([element.frame.document, element.node, element.role, element.name, element.row])


def listing(elements: list[Element], most: int = 8) -> str:
    with References() as references:
        labels = [references.label(element) for element in elements[:most]]
    return ", ".join(labels) + (f" and {len(elements) - most} more" if len(elements) > most else "")
