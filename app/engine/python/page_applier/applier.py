"""The order of work: find a row, compare it, save it, read it back, and stop at the first save that fails."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import awake_clock as clock
from helpers import HelperError

from .finder import MANY_ROWS, Finder, is_found
from .saver import Saver
from .tab import Json, Stop, Tab, message

OUTAGE_SECONDS = 15 * 60
LONGEST_PAUSE_SECONDS = 30
# A site may take a moment to show what it has saved.
READ_BACK_PAUSES = (1, 2, 5, 0)
SETTLE_SECONDS = 1.0
MOST_TRIES = 3
BUSY_SECONDS = 120
# With this many rows not found and none saved, the applier does not know its way on this site.
MOST_LOST = 2
TURNED_AWAY = (401, 403, 408, 419, 429, 502, 503)


class OutOfTime(Exception):
    pass


class PageApplier:
    def __init__(self, call: Callable[..., Json], state: Json, steps: dict[str, Any], seconds: float | None) -> None:
        self._rows: dict[int, Json] = {row["n"]: row for row in state["rows"]}
        self._tab = Tab(call, state["site"], self._rows)
        self._finder = Finder(self._tab, steps.get("open_row"))
        self._saver = Saver(self._tab, steps.get("save_row"))
        self._end = None if seconds is None else clock.now() + seconds
        self._to_send = self._numbers("approved")
        # Rows that were sent and are not read back, each with why the site may not have taken it.
        self._unread: dict[int, str] = dict.fromkeys(self._numbers("sent"), "")
        self._doubtful = self._numbers("unknown", "failed")
        self._lost: dict[int, str] = {}
        self._tries: Counter[int] = Counter()
        self._in_view: list[int] = []
        self._is_in_list = False
        self._has_just_failed = False
        self._said = ""
        self._page_errors = ""
        self._worked_at = clock.now()
        self.verified = 0
        self._verified_before = len(self._numbers("verified"))
        # A site that has shown each save at once would show this one too, had it arrived.
        if self._verified_before or (state["stop"] or {}).get("reason") == "signed_out":
            self._unread = dict.fromkeys(self._unread, "Applying was cut off as it was being saved.")

    @property
    def used_steps(self) -> bool:
        return self._finder.used_steps or self._saver.used_steps

    def run(self) -> None:
        """Returns once every row has an outcome, and waits out an outage."""
        pause = 1.0
        while True:
            worked_at = self._worked_at
            try:
                return self._work()
            except Stop as stop:
                is_too_long = self._end is not None or clock.now() - self._worked_at > OUTAGE_SECONDS
                if stop.reason != "unreachable" or is_too_long or self._tab.refresh([])["isPaused"]:
                    raise
                if self._has_just_failed:
                    self._unread = dict.fromkeys(self._unread, f"The site was not taking saves: {stop}")
                self._leave_page()
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS) if worked_at == self._worked_at else 1.0
                self._tab.pause(pause)

    def _numbers(self, *statuses: str) -> list[int]:
        return [n for n, row in self._rows.items() if row["status"] in statuses]

    def _work(self) -> None:
        self._read_back()
        while self._doubtful:
            if self._finder.reach(self._rows[self._doubtful[0]], self._beside(self._doubtful[0], self._doubtful)):
                self._tab.refresh(self._doubtful[:1], "conclude")
            self._doubtful = [n for n in self._doubtful[1:] if self._rows[n]["status"] != "verified"]
            self._tab.is_usable = False
        while self._to_send or self._unread:
            if self._end and clock.now() > self._end and not self._unread:
                raise OutOfTime
            if not self._in_view:
                self._find_next()
            if self._in_view and self._tab.is_recent():
                self._save_next()
            elif self._in_view:
                self._leave_page()
                self._read_back()
            is_late = self._end is not None and clock.now() > self._end
            if len(self._unread) >= self._most_unread() or not self._to_send or self._has_just_failed or is_late:
                self._read_back()
        if self._lost:
            raise self._not_found()

    def _most_unread(self) -> int:
        """The first rows are read back one by one. Later ones wait until they are a tenth of those done."""
        if not self._is_in_list:
            return 1
        done = self.verified and self.verified + self._verified_before
        return max(1, done // 10)

    def _beside(self, n: int, numbers: list[int]) -> list[int]:
        page = self._rows[n]["page"]
        return [each for each in numbers if self._rows[each]["page"] == page]

    def _find_next(self) -> None:
        """Goes on through the list that is open, or else to the first row that is left."""
        self._to_send = [n for n in self._to_send if self._rows[n]["status"] == "approved" and n not in self._lost]
        if not self._to_send:
            return
        first = next((n for n in self._to_send if n in self._finder.links), self._to_send[0])
        others = self._beside(first, self._to_send)
        if self._tab.is_usable and not self._finder.in_dialog:
            same_item = [n for n in others if self._rows[n]["id"] == self._rows[first]["id"]]
            onward = self._is_in_list and len(others) > MANY_ROWS
            here = others if self._is_in_list else same_item
            for sights in self._finder.onward(others) if onward else [self._tab.look(here)["sights"]]:
                self._in_view = [
                    n for n, sight in sights.items() if "field" in sight and sight["comparison"] != "stale"
                ]
                if self._in_view:
                    return
        if self._unread:
            return self._read_back()
        if self._finder.reach(self._rows[first], others):
            self._in_view = [first]
        else:
            self._lose(first, f"{self._rows[first]['page']} leads to no field for it. {self._finder.steps_error}")

    def _lose(self, n: int, why: str) -> None:
        # A list may have shown another value, which makes the row a conflict.
        self._tab.refresh([n], "conclude")
        if self._rows[n]["status"] == "approved":
            self._lost[n] = why
        if len(self._lost) >= MOST_LOST and not self.verified:
            raise self._not_found()

    def _not_found(self) -> Stop:
        n, why = next(iter(self._lost.items()))
        row, more = self._rows[n], len(self._lost) - 1
        key = "rowsLost" if more else "rowLost"
        return Stop("not_found", message(key, n=n, field=row["field"], id=row["id"], why=why.strip(), more=more))

    def _ready(self, row: Json) -> tuple[Json, Json] | None:
        """Compares the row on the page that is about to save it."""
        n, in_dialog = row["n"], self._finder.in_dialog
        sight, view = self._saver.sight(row, in_dialog)
        if sight.get("comparison") == "differs":
            # A form may be drawn before its values have come.
            self._tab.pause(SETTLE_SECONDS)
            sight, view = self._saver.sight(row, in_dialog)
        if "field" in sight and sight["comparison"] == "ready":
            return sight, view
        if "field" in sight and sight["comparison"] == "differs":
            self._tab.refresh([n], "conclude")
        elif sight.get("comparison") == "busy" and clock.now() - self._worked_at < BUSY_SECONDS:
            self._tab.pause(2)
            self._leave_page()
        elif sight.get("status") != "verified":
            self._try_again(n, "Its field did not stay in view, or another change set is changing it.")
        self._tab.refresh([n])
        return None

    def _leave_page(self) -> None:
        self._in_view, self._tab.is_usable = [], False

    def _try_again(self, n: int, why: str) -> None:
        self._leave_page()
        self._tries[n] += 1
        if self._tries[n] >= MOST_TRIES:
            self._lose(n, why)

    def _save_next(self) -> None:
        """Saves the next row in view, and with it those that share its Save button."""
        rows = [self._rows[self._in_view.pop(0)]]
        if rows[0]["status"] != "approved" or not (ready := self._ready(rows[0])):
            return
        (sight, before), in_dialog = ready, self._finder.in_dialog
        self._is_in_list = sight["isInList"]
        self._tab.forget_exchanges()
        try:
            self._saver.enter(rows[0], sight, in_dialog)
            while self._in_view and len(self._unread) + len(rows) < self._most_unread() and self._tab.is_recent():
                row = self._rows[self._in_view[0]]
                if self._saver.last_way.get(row["field"]) != "button" or not sight.get("save", {}).get("isShared"):
                    break
                following = self._saver.sight(row, in_dialog)[0]
                if following.get("comparison") != "ready" or following.get("save") != sight["save"]:
                    break
                rows.append(self._rows[self._in_view.pop(0)])
                self._saver.enter(row, following, in_dialog)
            self._saver.save(rows[0], in_dialog)
        except HelperError as error:
            self._tries[rows[0]["n"]] += 1
            self._said = str(error)
        self._tab.refresh(row["n"] for row in rows)
        sent = [row["n"] for row in rows if row["status"] == "sent"]
        self._unread |= dict.fromkeys(sent, "")
        if len(sent) < len(rows):
            self._leave_page()
        if sent:
            self._hear_answer(sent, before)
        elif rows[0]["status"] == "approved":
            self._tab.require_site()
            self._try_again(rows[0]["n"], self._said)

    def _hear_answer(self, sent: list[int], before: Json) -> None:
        self._has_just_failed, self._said, self._page_errors = True, "", ""
        if failure := self._saver.answer():
            self._said = f"The site answered the save with {failure}."
            if failure.status in TURNED_AWAY or (failure.is_unavailable and failure.status != 504):
                self._unread |= dict.fromkeys(sent, self._said)
        with suppress(HelperError):
            after = self._tab.look([])
            errors = [text for text in after["errors"] if text not in before["errors"]]
            self._page_errors = " ".join(errors)
            self._said = f"{self._said} The page said: {self._page_errors}".strip() if errors else self._said
            if after["loadedAt"] != before["loadedAt"] or self._finder.in_dialog:
                self._leave_page()
        self._has_just_failed = bool(self._said)

    def _read_back(self) -> None:
        """Reads each sent row in a page loaded afresh. Raises if the site has not taken one."""
        if not self._unread:
            return
        self._in_view = []
        for pause in READ_BACK_PAUSES:
            self._look_for_unread()
            if not self._unread:
                self._has_just_failed = False
                return
            is_turned_away = all(self._unread.values())
            self._tab.pause(pause)
            if is_turned_away and pause > 1:
                break
        for n, why in self._unread.items():
            self._tab.refresh([n], "conclude", turnedAway=why[:300] or None)
        again = [n for n in self._unread if self._rows[n]["status"] == "approved"]
        failed = [self._rows[n] for n in self._unread if n not in again]
        self._to_send, self._unread, self._has_just_failed = [*again, *self._to_send], {}, False
        self._leave_page()
        if failed:
            key = "notAsSaved" if failed[0]["status"] == "failed" else "notReadAfterSave"
            on_page = message("pageSaid", words=self._page_errors) if self._page_errors else ""
            row = failed[0]
            raise Stop("save_failed", message(key, field=row["field"], id=row["id"], said=self._said, onPage=on_page))

    def _look_for_unread(self) -> None:
        left = list(self._unread)
        while left:
            others = self._beside(left[0], left)
            sight = self._finder.reach(self._rows[left[0]], others)
            seen = {left[0]}
            if sight and len(others) > 1:
                for sights in self._finder.onward(others):
                    seen |= {n for n, each in sights.items() if is_found(each)}
                    if seen >= set(others) or not sights:
                        break
            for n in [n for n in left if self._rows[n]["status"] == "verified"]:
                del self._unread[n]
                self.verified, self._worked_at = self.verified + 1, clock.now()
            left = [n for n in left if n not in seen and n in self._unread]
