from .changes import until
from .errors import HelperError, NotReady, Stale, note
from .frames import Frame, frame_sessions
from .reading import text_of
from .targets import Query, Row, advice


@frame_sessions()
def wait_for_element(
    selector: str | None = None,
    timeout: float = 10.0,
    visible: bool = False,
    *,
    gone: bool = False,
    role: str | None = None,
    name: str | None = None,
    row: Row = (),
) -> bool:
    """Waits until the element exists, or with `gone` until none is visible. Gives False, with a note, if not."""
    query = Query(selector, role, name, row, hidden_too=not (visible or gone))

    def check(frames: list[Frame]) -> None:
        try:
            is_there = bool(query.matches(frames))
        except Stale:
            if gone:
                return
            raise
        if is_there == gone:
            raise NotReady

    try:
        until(check, timeout)
    except NotReady:
        note(
            f"{query} is still there after {timeout:g} s."
            if gone
            else f"No {query} after {timeout:g} s. {advice(query)}"
        )
        return False
    return True


@frame_sessions()
def wait_for_text(text: str, timeout: float = 10.0, *, gone: bool = False) -> str:
    """Waits until the page shows the text, in any letter case, and gives its line. Raises if it never does."""
    wanted = " ".join(text.split()).casefold()

    def check(frames: list[Frame]) -> str:
        lines = text_of(frames).splitlines()
        if (wanted in " ".join(lines).casefold()) == gone:
            raise NotReady
        return next((line for line in lines if wanted in line.casefold()), text)

    try:
        return until(check, timeout)
    except NotReady:
        state = "is still shown" if gone else "has not appeared"
        raise HelperError(
            f"{text!r} {state} after {timeout:g} s. Look with outline() before you repeat the step that led here."
        ) from None
