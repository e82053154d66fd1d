"""Files between the page and the task's workspace."""

import base64
import io
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .changes import until
from .commands import describe_dialog, open_dialog, send
from .effects import Effects, acting
from .errors import DialogOpen, HelperError, PageChanged, note
from .frames import Element, frame_sessions
from .pointer import click, press, ready_to_click
from .targets import FIND_SECONDS, Query, Row, with_advice

FilePath = str | os.PathLike[str]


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


def download(
    target: str | None = None, *, role: str | None = None, name: str | None = None, row: Row = (), timeout: float = 120
) -> str:
    """Clicks the element once, or opens the URL, and gives the path of the finished file."""
    before = len(list_downloads())
    if target and re.match("https?://", target):
        result = send("Page.navigate", url=target)
        if not result.get("errorText"):
            raise HelperError(f"{target} opened as a page, not as a file. Look with outline().")
        if not result.get("isDownload"):
            raise HelperError(f"{target} did not open: {result['errorText']}. Check the address.")
    else:
        click(target, role=role, name=name, row=row)
    if dialog := open_dialog():
        raise DialogOpen(f"{describe_dialog(dialog)} The file will then be in list_downloads().")
    try:
        return str(send("Shopmux.waitForDownload", after=before, timeout=timeout * 1000)["path"])
    except HelperError as error:
        raise HelperError(f"{error} Look with outline() and list_downloads() before you ask for it again.") from None


def _input_behind(button: Element) -> Element:
    """The input that a button's file chooser is for, which may never be in the page."""
    spot = until(lambda _: ready_to_click(button), FIND_SECONDS)
    send("Page.setInterceptFileChooserDialog", enabled=True)
    try:
        with acting() as effects:
            press(spot)
    finally:
        send("Page.setInterceptFileChooserDialog", enabled=False)
    for event in effects.events:
        if event["method"] == "Page.fileChooserOpened":
            return Element(button.frame, event["params"]["backendNodeId"], "file", button.name, "")
    raise HelperError(f"{button} was clicked, and it opened no file chooser. Find the file input with outline().")


@frame_sessions()
def upload_file(selector: str, path: FilePath | Sequence[FilePath]) -> list[str]:
    """Attaches workspace files to a file input, or through the button that opens one. It does not submit the form."""
    files = [_in_workspace(each) for each in ([path] if isinstance(path, str | os.PathLike) else path)]
    for file in files:
        if not file.is_file():
            raise HelperError(f"There is no file {file}. Write it into the workspace first.")
    query = Query(selector, kind="file input")
    field = with_advice(query, query.one_or_stand_in)
    if field.role != "file":
        field = _input_behind(field)
    if not field.call("watchFiles") and len(files) > 1:
        raise HelperError(f"{field} takes one file. Upload them one at a time.")
    effects = Effects()
    send("DOM.setFileInputFiles", field.frame.session, backendNodeId=field.node, files=[str(file) for file in files])
    try:
        if field.call("attachedSizes") != [file.stat().st_size for file in files]:
            raise HelperError(f"{field} did not take the files. Look with outline() before you submit anything.")
    except PageChanged:
        note("The page moved on as soon as it had the files, so it may have sent them. Look before you upload again.")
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
        try:
            with free.open("xb") as file:
                file.write(picture)
        except FileExistsError:
            continue
        break
    return str(free)
