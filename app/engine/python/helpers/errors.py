import sys
from collections.abc import Iterator
from contextlib import contextmanager


class HelperError(RuntimeError):
    """A helper did not do its job. The message says why, and what to try."""


class NotReady(HelperError):
    """Not true yet. A wait tries again when the page changes."""


class NotFound(NotReady):
    pass


class WrongKind(NotFound):
    pass


class PageChanged(NotReady):
    pass


class Stale(HelperError):
    pass


class DialogOpen(HelperError):
    pass


class Refused(HelperError):
    """The gate stopped an action, or a request that one set off."""


@contextmanager
def if_possible() -> Iterator[None]:
    """Ignores a helper's error. A refusal is let through, since the gate tells of it only once."""
    try:
        yield
    except Refused:
        raise
    except HelperError:
        pass


def note(text: str) -> None:
    sys.stdout.flush()
    print(f"note: {text}", file=sys.stderr)
