"""Waiting for what an action sets off: its requests, a navigation, and a refusal."""

import atexit
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from browser_harness import helpers as engine

import awake_clock as clock

from .changes import until
from .commands import open_dialog, send
from .errors import DialogOpen, HelperError, NotReady, PageChanged, Refused, note
from .frames import Frame, call_top_frame, frame_sessions
from .load_errors import load_failure
from .traffic import Event, is_requesting, take_events

REQUEST_SECONDS = 3.0
LOAD_SECONDS = 15.0
CHAINED_REQUESTS = 3
# The daemon only buffers events: it cannot push them.
DRAIN_SECONDS = 0.015


@frame_sessions()
def wait_for_load(timeout: float = LOAD_SECONDS) -> bool:
    """Waits for the page's load event. Gives False, with a note, if it does not come."""

    def loaded(frames: list[Frame]) -> None:
        if frames[0].call("status")["state"] != "complete":
            raise NotReady

    try:
        until(loaded, timeout)
    except NotReady:
        note(f"The page is still loading after {timeout:g} s. It may be usable: look with outline().")
        return False
    return True


class Effects:
    def __init__(self, tells_of_tabs: bool = True) -> None:
        self.events: list[Event] = []
        self._tells_of_tabs = tells_of_tabs
        self._navigated = False
        self._has_failed_request = False
        self._load_error = ""
        take_events()
        self._since = clock.now()

    def read(self) -> None:
        for event in take_events():
            self.events.append(event)
            params = event["params"]
            match event["method"]:
                case "Page.frameNavigated" if "parentId" not in params["frame"]:
                    self._navigated = True
                    if (url := params["frame"].get("unreachableUrl")) and self._load_error:
                        note(str(load_failure(url, self._load_error)))
                case "Network.loadingFailed":
                    self._has_failed_request = True
                    if params.get("type") == "Document":
                        self._load_error = params["errorText"]
                case "Page.windowOpen" if self._tells_of_tabs:
                    note(f"A new tab opened for {params['url']}. Go there with switch_tab(list_tabs()[-1]).")

    def settle(self) -> None:
        """A pending navigation holds the call into the page until it commits, however slow the server is."""
        deadline = clock.now() + REQUEST_SECONDS
        for _ in range(CHAINED_REQUESTS + 1):
            self._has_failed_request = False
            with suppress(PageChanged):
                call_top_frame("nextFrame")
            self.read()
            # The gate may have refused a failed request after that call was sent. The next call then raises it.
            if not (is_requesting(self._since) or self._navigated or self._has_failed_request):
                return
            while is_requesting(self._since) and clock.now() < deadline:
                time.sleep(DRAIN_SECONDS)
                self.read()
            if self._navigated:
                self._navigated = False
                wait_for_load()
                deadline = clock.now() + REQUEST_SECONDS


def _tell_unless_answered(dialog: DialogOpen) -> None:
    """At the script's end, since its next line may be the answer."""
    atexit.register(note, f"That was done. {dialog}")


@contextmanager
def acting(effects: Effects | None = None) -> Iterator[Effects]:
    """Around real input. What goes wrong once it is given is only noted, so that nobody gives it again."""
    effects = effects or Effects()
    try:
        yield effects
    except DialogOpen as dialog:
        return _tell_unless_answered(dialog)
    try:
        effects.settle()
    except Refused:
        raise
    except DialogOpen as dialog:
        _tell_unless_answered(dialog)
    except HelperError as error:
        note(f"That was done. {error}")


def handle_dialog(accept: bool, text: str | None = None) -> str:
    """Answers the open alert, confirm or prompt, with `text` for a prompt. Gives the dialog's message."""
    dialog = open_dialog()
    if not dialog:
        raise HelperError(
            "No JavaScript dialog is open. One that is drawn in the page shows in outline(): click its button."
        )
    atexit.unregister(note)
    with acting():
        answer = dialog.get("defaultPrompt", "") if text is None else text
        engine.cdp("Page.handleJavaScriptDialog", accept=accept, promptText=answer)
    return str(dialog["message"])


@contextmanager
def one_deed() -> Iterator[None]:
    """Around the steps of one reply, refund or the like. A refusal ends only this block, with a note."""
    try:
        yield
        # A refused request is reported at the next command, which must not be the next deed's.
        send("Shopmux.endDeed")
    except Refused as refusal:
        note(str(refusal))
