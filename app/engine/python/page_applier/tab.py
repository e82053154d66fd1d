"""The tab as the applier uses it: loading pages, asking the server what they show, and noticing a site that is down."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import awake_clock as clock
import call_time
from helpers import HelperError, drain_events, goto_url, handle_dialog
from helpers.commands import open_dialog, send
from helpers.effects import acting
from helpers.errors import DialogOpen
from helpers.loading import wait_until_drawn

Json = dict[str, Any]

NO_ANSWER = re.compile("ERR_(CONNECTION|EMPTY_RESPONSE|NAME_|INTERNET|NETWORK|ADDRESS|PROXY|TUNNEL|SOCKS|TIMED_OUT)")
UNAVAILABLE = (429, 502, 503, 504)
LOOK_AGAIN_SECONDS = 0.25
RECENT_SECONDS = 2.0


class Stop(Exception):
    """Applying cannot go on. `reason` is one of the server's `ApplyStop` reasons."""

    def __init__(self, reason: str, detail: str | Json) -> None:
        super().__init__(reason)
        self.reason, self.detail = reason, detail


def message(key: str, **params: str | int | Json) -> Json:
    """One of the server's messages, from changes/messages.ts."""
    return {"code": f"changes.{key}", "params": params}


@dataclass
class Exchange:
    """A request of the page's, with the last answer that it got."""

    url: str
    status: int = 0
    error: str = ""

    @property
    def is_unavailable(self) -> bool:
        return self.status in UNAVAILABLE or bool(NO_ANSWER.search(self.error))

    def __str__(self) -> str:
        return self.error or (f"HTTP {self.status}" if self.status else "no answer")


class Tab:
    def __init__(self, call: Callable[..., Json], site: str, rows: dict[int, Json]) -> None:
        self.call = call
        self.site = site
        self.rows = rows
        # Whether the applier loaded this document itself, and nothing has gone wrong in it.
        self.is_usable = False
        self._exchanges: dict[str, Exchange] = {}
        self._loaded_at = self._recent_until = 0.0

    def is_recent(self) -> bool:
        """Whether a row may be saved from this load: someone else's change since then would be overwritten unseen.

        The first row may, since no load is nearer to it. Others may for as long as it took to get to the first.
        """
        now = clock.now()
        self._recent_until = self._recent_until or now + max(RECENT_SECONDS, now - self._loaded_at)
        return now <= self._recent_until

    def mark_load(self) -> None:
        self._loaded_at, self._recent_until = clock.now(), 0.0

    def load(self, url: str) -> None:
        self.is_usable = False
        self.mark_load()
        self.forget_exchanges()
        try:
            status = self._open(url)
        except HelperError as error:
            if "HTTP 401" in str(error):
                raise Stop("signed_out", message("needsPassword", url=url)) from None
            if NO_ANSWER.search(str(error)) or any(each.status >= 500 for each in self.exchanges()):
                raise Stop("unreachable", message("didNotOpen", url=url)) from None
            raise
        if status >= 500 or status in UNAVAILABLE:
            raise Stop("unreachable", message("answeredWith", url=url, status=status))
        if status == 401:
            raise Stop("signed_out", message("answeredWith", url=url, status=401))
        wait_until_drawn()
        self.is_usable = True

    def _open(self, url: str) -> int:
        try:
            opened = goto_url(url)
        except DialogOpen:
            self._leave_page()
            opened = goto_url(url)
        # An address that differs only after its # keeps the document, and all that was entered in it.
        if not opened.get("loaderId"):
            with acting():
                send("Page.reload")
            self._leave_page()
        return int(opened["status"])

    def _leave_page(self) -> None:
        if dialog := open_dialog():
            handle_dialog(accept=dialog["type"] in ("beforeunload", "alert"))

    def look(self, numbers: Iterable[int], **options: bool) -> Json:
        """Has the server compare the rows that are in view. `sights` has them by number, in the page's order."""
        call_time.renew()
        for is_last in (False, False, True):
            try:
                view = self.call("look", rows=list(numbers), **options)
                break
            except DialogOpen:
                self._leave_page()
            except HelperError:
                if is_last:
                    raise
                # The page was being replaced.
                time.sleep(LOOK_AGAIN_SECONDS)
        if stop := view.get("stop"):
            self.is_usable = False
            raise Stop(stop["reason"], stop["detail"])
        view["sights"] = {sight["n"]: sight for sight in view["rows"]}
        for n, sight in view["sights"].items():
            self.rows[n]["status"] = sight["status"]
            if "field" in sight:
                self.rows[n]["foundAt"] = view["url"]
        return view

    def refresh(self, numbers: Iterable[int], operation: str = "progress", **more: Any) -> Json:
        """Brings the rows' statuses up to date."""
        call_time.renew()
        progress = self.call(operation, rows=list(numbers), **more)
        for n, status in progress["statuses"].items():
            self.rows[int(n)]["status"] = status
        return progress

    def exchanges(self) -> list[Exchange]:
        """The page's requests since it was loaded, or since `forget_exchanges`."""
        for event in drain_events():
            params = event["params"]
            known = self._exchanges.get(params.get("requestId", ""))
            match event["method"]:
                case "Network.requestWillBeSent" if not known and params.get("type") in ("Document", "XHR", "Fetch"):
                    self._exchanges[params["requestId"]] = Exchange(params["request"]["url"])
                case "Network.responseReceived" if known:
                    known.status = params["response"]["status"]
                case "Network.loadingFailed" if known and not known.status:
                    known.error = params["errorText"]
        return list(self._exchanges.values())

    def forget_exchanges(self) -> None:
        drain_events()
        self._exchanges.clear()

    def require_site(self) -> None:
        """A page that loads while its data does not would otherwise look like one that lacks the row."""
        for exchange in self.exchanges():
            if exchange.url.startswith(self.site) and exchange.is_unavailable:
                self.is_usable = False
                raise Stop("unreachable", message("gave", url=exchange.url.split("?")[0], exchange=str(exchange)))

    def pause(self, seconds: float) -> None:
        end = clock.now() + seconds
        while clock.now() < end:
            call_time.renew()
            time.sleep(min(1.0, seconds))
