"""Waiting on the page's own change events."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any, TypeVar

import awake_clock as clock

from .errors import NotReady, PageChanged, if_possible
from .frames import Frame, all_frames

T = TypeVar("T")

# No event tells of a new shadow root or a stylesheet's effect.
LOOK_AGAIN_SECONDS = 1.0


def _in_background(work: Callable[[], Any]) -> Future[Any]:
    """A daemon thread, so that a command stuck behind a dialog does not keep the script from ending."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _await_change(frames: list[Frame], seconds: float) -> None:
    waits = [_in_background(partial(frame.call, "changed", frame.revision, seconds * 1000)) for frame in frames]
    wait(waits, return_when=FIRST_COMPLETED)
    for frame, pending in zip(frames, waits, strict=True):
        if not pending.done():
            with suppress(PageChanged):
                frame.call("wake")
    for ended in wait(waits).done:
        with if_possible():
            ended.result()


def until(attempt: Callable[[list[Frame]], T], timeout: float) -> T:
    """Tries again after each change for as long as `attempt` raises NotReady, and at the end raises that."""
    deadline = clock.now() + timeout
    while True:
        frames: list[Frame] = []
        try:
            frames = all_frames()
            return attempt(frames)
        except NotReady as reason:
            left = deadline - clock.now()
            if left <= 0:
                raise
            if frames and not isinstance(reason, PageChanged):
                _await_change(frames, min(left, LOOK_AGAIN_SECONDS))
