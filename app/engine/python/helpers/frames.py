"""The current tab's frames, and calls into the page-side kit, which runs out of the page's own reach."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .commands import send
from .errors import DialogOpen, HelperError, PageChanged, Refused

# In the order in which they are installed.
PAGE_FILES = "call tree visibility roles loading find outline aim fields editors files cells grid turns pager watch"
# The mux knows these by their exact text, and types a secret only where no other script has run.
CALL, *PARTS = ((Path(__file__).parent / "page" / f"{name}.js").read_text("utf-8") for name in PAGE_FILES.split())
KIT = "() => {(" + ")();//part\n(".join(PARTS) + ")()}"
DEEPEST_FRAME = 8
LONGEST_NAME = 120

_sessions: dict[str, str] = {}
# Our execution context in each document, until a call fails.
_worlds: dict[tuple[str | None, str, str], int] = {}
# The top frame's id and document at the last look, and an object there. Another process may reuse a context's id, but
# never an object's, so a call on the object reaches that document or none.
_last_top: list[tuple[str, str, str]] = []


@dataclass
class Element:
    frame: Frame
    node: int
    role: str
    name: str
    row: str

    def call(self, action: str, *inputs: Any) -> Any:
        return self.frame.call(action, self, *inputs)

    def is_same(self, other: Element) -> bool:
        return (self.frame.document, self.node) == (other.frame.document, other.node)

    def __str__(self) -> str:
        name = self.name if len(self.name) <= LONGEST_NAME else f"{self.name[:LONGEST_NAME]}…"
        return f'{self.role} "{name}"' if name else self.role


@dataclass
class Frame:
    session: str | None
    id: str
    document: str
    owner: Element | None = None
    revision: int = 0
    context: int = field(init=False)
    _handles: dict[int, str] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if (place := (self.session, self.id, self.document)) not in _worlds:
            world = send("Page.createIsolatedWorld", self.session, frameId=self.id, worldName="shopmux")
            _worlds[place] = world["executionContextId"]
        self.context = _worlds[place]

    def call(self, action: str, *inputs: Any, on_object: str | None = None) -> Any:
        try:
            arguments = [self._argument(value) for value in (action, *inputs)]
            answer = self._run(CALL, arguments, on_object)
            if answer is None:
                self._run(KIT, [])
                answer = self._run(CALL, arguments)
        except HelperError:
            _worlds.clear()
            _last_top.clear()
            self._handles.clear()
            raise
        return self._with_elements(*answer)

    def _argument(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Element):
            return {"value": value}
        if value.node not in self._handles:
            found = send("DOM.resolveNode", self.session, backendNodeId=value.node, executionContextId=self.context)
            self._handles[value.node] = found["object"]["objectId"]
        return {"objectId": self._handles[value.node]}

    def _run(self, source: str, arguments: list[dict[str, Any]], on_object: str | None = None) -> Any:
        place: dict[str, Any] = {"objectId": on_object} if on_object else {"executionContextId": self.context}
        answer = send(
            "Runtime.callFunctionOn",
            self.session,
            functionDeclaration=source,
            **place,
            arguments=arguments,
            awaitPromise=True,
            serializationOptions={"serialization": "deep"},
        )
        if "exceptionDetails" in answer:
            raise HelperError(f"The page could not be read: {answer['result'].get('description')}")
        if not self.owner and (handle := answer["result"].get("objectId")):
            _last_top[:] = [(self.id, self.document, handle)]
        return _plain(answer["result"]["deepSerializedValue"])

    def _with_elements(self, value: Any, nodes: list[int]) -> Any:
        if isinstance(value, list):
            return [self._with_elements(item, nodes) for item in value]
        if not isinstance(value, dict):
            return value
        if "node" in value:
            return Element(self, **{**value, "node": nodes[value["node"]]})
        return {key: self._with_elements(item, nodes) for key, item in value.items()}


def _plain(serialized: dict[str, Any]) -> Any:
    value: Any = serialized.get("value")
    match serialized["type"]:
        case "array":
            return [_plain(item) for item in value]
        case "object":
            return {key: _plain(item) for key, item in value}
        case "node":
            return value["backendNodeId"]
    return value


def _documents(session: str | None) -> dict[str, str]:
    """The frames that run in a session, its own first, each with the id of the document that it shows."""
    trees = [send("Page.getFrameTree", session)["frameTree"]]
    for tree in trees:
        trees += tree.get("childFrames", [])
    return {tree["frame"]["id"]: tree["frame"]["loaderId"] for tree in trees}


def top_frame() -> Frame:
    return Frame(None, *next(iter(_documents(None).items())))


def call_top_frame(action: str) -> tuple[Frame, Any]:
    """Gives the frame too. It is looked up only if the last one has gone."""
    for frame_id, document, handle in _last_top[:]:
        with suppress(PageChanged):
            frame = Frame(None, frame_id, document)
            return frame, frame.call(action, on_object=handle)
    frame = top_frame()
    return frame, frame.call(action)


def _frame_in(owner: Element) -> Frame:
    session = owner.frame.session
    frame_id = send("DOM.describeNode", session, backendNodeId=owner.node)["node"].get("frameId")
    documents = _documents(session)
    if frame_id not in documents:
        if frame_id not in _sessions:
            _sessions[frame_id] = send("Target.attachToTarget", targetId=frame_id, flatten=True)["sessionId"]
        session = _sessions[frame_id]
        documents = _documents(session)
    return Frame(session, frame_id, documents[frame_id], owner)


def all_frames(frame: Frame | None = None, depth: int = 0) -> list[Frame]:
    """The top frame, then each visible frame that can be read just now."""
    frame, survey = (frame, frame.call("survey")) if frame else call_top_frame("survey")
    frame.revision = survey["revision"]
    frames = [frame]
    for owner in survey["frames"] if depth < DEEPEST_FRAME else []:
        try:
            frames += all_frames(_frame_in(owner), depth + 1)
        except (DialogOpen, Refused):
            raise
        except HelperError:
            continue
    return frames


def frame_of(owner: Element, frames: list[Frame]) -> Frame | None:
    """The one that an <iframe> shows."""
    owned = (frame for frame in frames if frame.owner and frame.owner.is_same(owner))
    return next(owned, None)


@contextmanager
def frame_sessions() -> Iterator[None]:
    """Around a helper: lets go of the cross-site frames that it attached to."""
    before = set(_sessions)
    try:
        yield
    finally:
        for frame_id in set(_sessions) - before:
            with suppress(HelperError):
                send("Target.detachFromTarget", sessionId=_sessions.pop(frame_id))
