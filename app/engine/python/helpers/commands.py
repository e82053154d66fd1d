"""Browser commands that a JavaScript dialog cannot hang."""

import re
from typing import Any

from browser_harness import helpers as engine

import transport

from .errors import DialogOpen, HelperError, PageChanged, Refused

PAGE_WENT = re.compile(
    "context was destroyed|Cannot find context|navigated or closed|No frame (for|with) given id|Promise was collected"
    "|No node (found|with given id)|Could not find (object|node)|does not belong to the document"
    "|Session with given id not found|Not attached to an active page"
)


def open_dialog() -> dict[str, Any] | None:
    dialog: dict[str, Any] | None = engine._send({"meta": "pending_dialog"}).get("dialog")
    return dialog


def describe_dialog(dialog: dict[str, Any]) -> str:
    return (
        f"A dialog ({dialog['type']}) is open: {dialog['message']!r}. "
        "Answer it with handle_dialog(accept=True) or handle_dialog(accept=False)."
    )


def _check_for_dialog() -> None:
    # A slow call to the server must not start a browser only to look for a dialog.
    if transport.is_running() and (dialog := open_dialog()):
        raise DialogOpen(describe_dialog(dialog))


def send(method: str, session: str | None = None, **params: Any) -> dict[str, Any]:
    request = {"method": method, "params": params, "session_id": session}
    try:
        result: dict[str, Any] = transport.send(request, while_slow=_check_for_dialog).get("result", {})
        return result
    except DialogOpen:
        raise
    except Exception as error:
        message = str(error)
    if PAGE_WENT.search(message):
        raise PageChanged("The page changed during this step. Look at it again with outline().")
    raise (Refused if " was not done" in message else HelperError)(message)
