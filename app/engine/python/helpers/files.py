"""Files between the page and the task's workspace."""

import base64
import io
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .changes import until
from .commands import describe_dialog, open_dialog, send
from .effects import Effects, acting
from .errors import DialogOpen, HelperError, NotReady, PageChanged, note
from .frames import Element, Frame, frame_sessions, top_frame
from .mouse import press, ready_to_click
from .navigation import navigate
from .targets import FIND_SECONDS, Query, Row, locate, with_advice

FilePath = str | os.PathLike[str]

DROP_SECONDS = 3.0


def _in_workspace(path: FilePath) -> Path:
    workspace = Path(os.environ["SHOPMUX_WORKSPACE"]).resolve()
    start = Path.cwd() if Path.cwd().is_relative_to(workspace) else workspace
    resolved = (start / path).resolve()
    if not resolved.is_relative_to(workspace):
        raise HelperError(f"{os.fspath(path)} is outside this task's workspace. Use a path inside {workspace}.")
    return resolved


def list_downloads() -> list[dict[str, Any]]:
    """This task's downloads, oldest first, each with its url, its state and, once completed, its path."""
    return list(send("Shopmux.getDownloads")["downloads"])


def _tabs() -> dict[str, str]:
    targets = send("Target.getTargets")["targetInfos"]
    return {target["targetId"]: target["url"] for target in targets if target["type"] == "page"}


@contextmanager
def _documents_saved(seconds: float) -> Iterator[None]:
    """Meanwhile a PDF, a picture or a text that a tab would show is downloaded instead."""
    page, tabs = top_frame(), _tabs()
    page.call("saveBlobs", seconds)
    send("Shopmux.saveDocuments", timeout=max(seconds, 1) * 1000)
    try:
        yield
    finally:
        if not open_dialog():
            send("Shopmux.saveDocuments", timeout=0)
            with suppress(PageChanged):
                page.call("saveBlobs", 0)
    # A blob is also shown, in the tab that was opened for it.
    for tab, url in _tabs().items():
        if tab not in tabs and url.startswith("blob:"):
            send("Target.closeTarget", targetId=tab)


@frame_sessions()
def download(
    target: str | None = None, *, role: str | None = None, name: str | None = None, row: Row = (), timeout: float = 120
) -> str:
    """Clicks the element once, or opens the URL, and gives the path of the finished file."""
    is_address = target is not None and re.match("https?://", target)
    spot = None if is_address else locate(Query(target, role, name, row), ready_to_click)
    before = len(list_downloads())
    with _documents_saved(timeout):
        if spot:
            with acting(Effects(tells_of_tabs=False)):
                press(spot)
        elif not navigate(str(target)).get("isDownload"):
            raise HelperError(f"{target} opened as a page, not as a file. Look with outline().")
        if dialog := open_dialog():
            raise DialogOpen(f"{describe_dialog(dialog)} The file will then be in list_downloads().")
        try:
            return str(send("Shopmux.waitForDownload", after=before, timeout=timeout * 1000)["path"])
        except HelperError as error:
            raise HelperError(
                f"{error} Look with outline(), list_tabs() and list_downloads() before you ask for it again."
            ) from None


def _chooser_input(button: Element, effects: Effects) -> Element | None:
    """The call takes a handle on the input: Chrome frees one that the page did not keep."""
    for event in effects.events:
        if event["method"] == "Page.fileChooserOpened":
            field = Element(button.frame, event["params"]["backendNodeId"], "file", button.name, "")
            field.call("isConnected")
            return field
    return None


def _input_behind(button: Element) -> Element | None:
    """The input that a button's file chooser is for, which may never be in the page."""
    spot = until(lambda _: ready_to_click(button), FIND_SECONDS)
    send("Page.setInterceptFileChooserDialog", enabled=True)
    try:
        with acting() as effects:
            press(spot)
            effects.read()
            _chooser_input(button, effects)
    finally:
        send("Page.setInterceptFileChooserDialog", enabled=False)
    return _chooser_input(button, effects)


def _attach(field: Element, files: list[Path]) -> None:
    if not field.call("watchFiles") and len(files) > 1:
        raise HelperError(f"{field} takes one file. Upload them one at a time.")
    send("DOM.setFileInputFiles", field.frame.session, backendNodeId=field.node, files=[str(file) for file in files])
    try:
        if field.call("attachedSizes") != [file.stat().st_size for file in files]:
            raise HelperError(f"{field} did not take the files. Look with outline() before you submit anything.")
    except PageChanged:
        note("The page moved on as soon as it had the files, so it may have sent them. Look before you upload again.")


def _drop(zone: Element, files: list[Path], effects: Effects) -> None:
    """Many pages cancel every drop, only to keep the browser from opening the file, so the page must also react."""
    refusal = f"{zone} opened no file chooser, and took no dropped file. Find the file input with outline()."
    if not zone.call("isShown"):
        raise HelperError(refusal)
    _attach(zone.frame.call("carrier"), files)
    before = zone.frame.call("content")
    if not zone.call("dropFiles"):
        raise HelperError(refusal)

    def has_reacted(_: list[Frame]) -> None:
        effects.settle()
        with suppress(PageChanged):
            is_sent = any(event["method"] == "Network.requestWillBeSent" for event in effects.events)
            if not is_sent and zone.frame.call("content") == before:
                raise NotReady(f"The files were dropped on {zone}, and the page shows no sign of them. Use outline().")

    until(has_reacted, DROP_SECONDS)


@frame_sessions()
def upload_file(
    selector: str | None = None,
    path: FilePath | Sequence[FilePath] = (),
    *,
    role: str | None = None,
    name: str | None = None,
    row: Row = (),
) -> list[str]:
    """Gives workspace files to a file input, the button that opens one, or a drop zone. It does not submit the form."""
    files = [_in_workspace(each) for each in ([path] if isinstance(path, str | os.PathLike) else path)]
    if not files:
        raise HelperError("Give the file: upload_file('Choose file', 'prices.csv').")
    for file in files:
        if not file.is_file():
            raise HelperError(f"There is no file {file}. Write it into the workspace first.")
    query = Query(selector, role, name, row, "file input")
    target = with_advice(query, query.one_or_stand_in)
    field = target if target.role == "file" else _input_behind(target)
    effects = Effects()
    _attach(field, files) if field else _drop(target, files, effects)
    effects.settle()
    return [file.name for file in files]


def capture_screenshot(path: FilePath | None = None, full: bool = False, max_dim: int | None = None) -> str:
    """Saves a PNG in the workspace and gives its path, which is numbered if the name is taken."""
    wanted = _in_workspace(path or "screenshots/screenshot.png")
    picture = base64.b64decode(send("Page.captureScreenshot", format="png", captureBeyondViewport=full)["data"])
    if max_dim:
        from PIL import Image

        image, smaller = Image.open(io.BytesIO(picture)), io.BytesIO()
        image.thumbnail((max_dim, max_dim))
        image.save(smaller, "PNG")
        picture = smaller.getvalue()
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        free = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
        with suppress(FileExistsError), free.open("xb") as file:
            file.write(picture)
            break
    return str(free)
