from typing import Any

from browser_harness import helpers as engine

from .changes import until
from .commands import send
from .effects import Effects
from .errors import if_possible, note
from .frames import call_top_frame, frame_sessions
from .load_errors import load_failure


def navigate(url: str) -> dict[str, Any]:
    """Raises unless a page opens or a file is downloaded."""
    result = send("Page.navigate", url=url)
    if result.get("errorText") and not result.get("isDownload"):
        # If a tab moves on before its error page is shown, Chrome's prompt for a password stays and takes all input.
        with if_possible():
            call_top_frame("nextFrame")
        raise load_failure(url, result["errorText"])
    return result


@frame_sessions()
def goto_url(url: str) -> dict[str, Any]:
    """Opens the address once, and waits for the page and its first requests. Gives {url, title, status}."""
    effects = Effects()
    result = navigate(url)
    if result.get("isDownload"):
        note("That address is a file, and it is being downloaded. download(url) also waits for it and gives its path.")
    effects.settle()
    page = until(lambda frames: frames[0].call("status"), 5)
    if page["status"] == 401 and page["url"].startswith("chrome-error:"):
        raise load_failure(url, "HTTP 401")
    if page["status"] >= 400:
        note(f"{page['url']} answered with HTTP {page['status']}.")
    return {**result, "url": page["url"], "title": page["title"], "status": page["status"]}


def new_tab(url: str = "about:blank") -> str:
    """Opens the address in a new tab, or in this one if it is blank, and goes there. Gives the tab's id."""
    try:
        current = engine.current_tab()
    except RuntimeError:
        current = {}
    if url != "about:blank" and current.get("url") in ("", "about:blank"):
        tab: str = current["targetId"]
    else:
        tab = send("Target.createTarget", url="about:blank", background=True)["targetId"]
        engine.switch_tab(tab)
    if url != "about:blank":
        goto_url(url)
    return tab
