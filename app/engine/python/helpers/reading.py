"""The page as text, for a reader who cannot see it."""

from typing import Any

from .changes import until
from .frames import Element, Frame, frame_sessions
from .references import References
from .targets import FIND_SECONDS, Query, with_advice

OUTLINE_ROWS = 6
LONGEST_VALUE = 200
MOST_OPTIONS = 12


def _control(piece: dict[str, Any], references: References) -> str:
    text = references.label(piece["control"])
    if value := piece["value"]:
        text += f" = {value[:LONGEST_VALUE]!r}" + ("…" if len(value) > LONGEST_VALUE else "")
    if options := piece["options"]:
        more = f" | {len(options) - MOST_OPTIONS} more" if len(options) > MOST_OPTIONS else ""
        text += f" of {{{' | '.join(options[:MOST_OPTIONS])}{more}}}"
    return text + "".join(f" ({state})" for state in piece["states"])


def _grid(piece: dict[str, Any], references: References) -> str:
    rows = max(piece["stated"], piece["present"])
    text = references.label(piece["grid"])
    return f"{text}: only its first rows are shown here; read_grid() gives all" if rows > piece["shown"] else text


def _lines(
    frames: list[Frame], frame: Frame, root: Element | None, references: References | None, rows: int
) -> list[str]:
    lines = [""]
    for piece in frame.call("outline", root, rows):
        if piece is None:
            lines.append("")
        elif isinstance(piece, str):
            lines[-1] += piece
        elif owner := piece.get("frame"):
            inner = next(
                (f for f in frames if f.owner and (f.owner.frame.id, f.owner.node) == (frame.id, owner.node)), None
            )
            if inner:
                lines += [f"({owner})"] * bool(references) + _lines(frames, inner, None, references, rows) + [""]
            elif references and owner.call("isShown"):
                lines[-1] += f"({owner}, which cannot be read just now)"
        elif references:
            lines[-1] += f" {(_control if 'control' in piece else _grid)(piece, references)} "
    return [" ".join(line.split()) for line in lines if line.strip()]


def _read(frames: list[Frame], root: Element | None, references: References | None = None, rows: int = 0) -> list[str]:
    return _lines(frames, root.frame if root else frames[0], root, references, rows)


def text_of(frames: list[Frame]) -> str:
    return "\n".join(_read(frames, None))


def _part(target: str | None) -> Element | None:
    query = Query(target) if target else None
    return with_advice(query, query.one) if query else None


def _cut(lines: list[str], max_chars: int, advice: str) -> str:
    text = "\n".join(lines)
    if len(text) <= max_chars:
        return text
    return f"{text[:max_chars].rsplit(' ', 1)[0]}\n[cut: {len(text) - max_chars} more characters. {advice}]"


@frame_sessions()
def outline(target: str | None = None, *, find: str = "", max_chars: int = 8000) -> str:
    """The page, or a part of it, with a reference such as e12 for each control. `find` keeps only matching lines."""
    root = _part(target)

    def read(frames: list[Frame]) -> str:
        page = frames[0].call("status")
        with References() as references:
            lines = _read(frames, root, references, 1_000_000 if find or root else OUTLINE_ROWS)
        kept = [line for line in lines if find.casefold() in line.casefold()] or [
            f"(no line holds {find!r})" if find else "(empty)"
        ]
        heading = f"{page['title']} <{page['url']}>"
        return _cut([heading, *kept], max_chars, "Narrow it with outline(find='text') or outline('CSS selector').")

    return until(read, FIND_SECONDS)


@frame_sessions()
def page_text(target: str | None = None, *, max_chars: int = 20_000) -> str:
    """The visible text of the page or of one element, through shadow roots and frames. A field gives its value."""
    root = _part(target)
    lines = until(lambda frames: _read(frames, root), FIND_SECONDS)
    return _cut(lines, max_chars, "Give a larger max_chars, or a target.")
