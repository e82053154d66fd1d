"""Change sets: rows that a person approves once, and that the server checks before and after each is saved."""

import os
import sys
import time
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from browser_harness import helpers as engine

from helpers import HelperError
from helpers.grid_walk import views
from page_applier.applier import OutOfTime, PageApplier
from page_applier.tab import Stop
from task_api import Json, Reply, call_as_helper, without_none

__all__ = ["apply_changes", "changes_file", "check_changes", "get_changes", "propose_changes"]

Changes = str | Mapping[str, Any]

OPEN = ("approved", "sent", "unknown", "failed")
ROWS_TOLD = 10
ADVICE = {
    None: "Call apply_changes again for the rest.",
    "signed_out": "Sign in, and call apply_changes again.",
    "wrong_account": "Then call apply_changes again.",
    "not_found": "Find the way to one row's field yourself, and give it as steps=, as the skill change-sets says.",
}


def _call(name: str, changes: Changes, **more: Any) -> Json:
    identity = changes if isinstance(changes, str) else changes["id"]
    if identity is None:
        raise HelperError("This task is read-only, so the rows were only checked. There is nothing to apply.")
    return Reply(call_as_helper(f"changes.{name}", {"id": identity, **more}))


def propose_changes(
    rows: Iterable[Mapping[str, Any]],
    marketplace: str | None = None,
    title: str | None = None,
    apply: str | None = None,
    site: str | None = None,
    replaces: str | None = None,
) -> Json:
    """Proposes rows of {entity, id, field, before, after, page}, with reason, label and column where you know them.

    The site is that of the rows' pages, or `site`, or the open tab's. Gives {id, status}: proposed, approved, denied,
    or checked. replaces: the id of this task's waiting set, which is then withdrawn.
    apply: Python that applies CHANGE_SET on SITE later with no model, in place of apply_changes(CHANGE_SET).
    """
    plain = [{key: float(value) if isinstance(value, Decimal) else value for key, value in row.items()} for row in rows]
    proposal = without_none(rows=plain, marketplace=marketplace, title=title, apply=apply, site=site, replaces=replaces)
    changes = Reply(call_as_helper("changes.propose", proposal))
    print(f"[propose_changes] {changes['id'] or ''} {changes.pop('next')}", file=sys.stderr)
    return changes


def get_changes(changes: Changes) -> Json:
    """The set as it now stands, with its status, its counts, and its rows as the operator left them."""
    return _call("get", changes)


def _check_page(changes: Changes, wanted: set[int]) -> Json:
    seen: dict[int, None] = {}
    for _ in views():
        result = _call("check", changes)
        seen |= dict.fromkeys(result["seen"])
        if wanted <= seen.keys():
            break
    result["seen"] = list(seen)
    return result


def check_changes(changes: Changes, file: str | os.PathLike[str] | None = None) -> Json:
    """Has the server read the rows' values in a page just loaded, scrolling its grid, or in an export just downloaded.

    Before a save this makes a row ready, or a conflict. After one it makes the row verified, or failed.
    Gives {counts, seen, ready}, the last two as row numbers.
    """
    if file:
        return _call("check", changes, file=os.path.abspath(file))
    return _check_page(changes, set(_open_rows(get_changes(changes))))


def changes_file(changes: Changes, partner: str | None = None) -> str:
    """Writes the ready rows as a bulk sheet or a price file, and gives its path. Upload it unchanged, once."""
    return str(_call("sheet", changes, partner=partner)["file"])


def _open_rows(state: Json) -> dict[int, Json]:
    return {row["n"]: row for row in state["rows"] if row["status"] in OPEN}


def _defined_by(steps: str) -> Json:
    scope: Json = vars(engine) | {"time": time}
    exec(compile(steps, "<steps>", "exec"), scope)
    if not {"open_row", "save_row"} & scope.keys():
        raise HelperError("steps must define open_row(row), save_row(row), or both.")
    return scope


def _apply(changes: Changes, steps: str | None = None, columns: Mapping[str, str] | None = None) -> Json:
    """Gives the set's summary, with `stop` if applying could not go on."""
    call = partial(_call, changes=changes)
    state = get_changes(changes)
    begun = call("begin", columns=dict(columns or {}))
    known = steps or begun["steps"]
    applier = PageApplier(call, state, _defined_by(known) if known else {}, begun["seconds"])
    stop = None
    try:
        applier.run()
    except Stop as error:
        stop = {"reason": error.reason, "detail": error.detail}
    except OutOfTime:
        pass
    finally:
        if steps and applier.used_steps and applier.verified:
            call("teach", steps=steps)
        summary = call("end", stop=stop)
    return summary


def _tell_of_rows(rows: list[Json]) -> None:
    """Rows that were not made come first, so that a long list does not hide them."""
    for row in sorted(rows, key=lambda row: row["status"] == "verified")[:ROWS_TOLD]:
        outcome = "saved and read back" if row["status"] == "verified" else f"not made ({row['status']})"
        change = f"{row['field']} {'+' if row['before'] is None else row['before'] + ' →'} {row['after']}"
        print(f"[apply_changes] {row['label']}: {change:.200}: {outcome}", file=sys.stderr)
    if len(rows) > ROWS_TOLD:
        print(f"[apply_changes] get_changes() has the other {len(rows) - ROWS_TOLD} rows.", file=sys.stderr)


def apply_changes(changes: Changes, steps: str | None = None, columns: Mapping[str, str] | None = None) -> Json:
    """By the store's API, or else from each row's page: compares each value, saves it, and reads it back.

    Safe to call again. Prints the rows and gives their counts. Raises if a row is not verified or a conflict.
    steps: Python that defines open_row(row), which brings the field into view, or save_row(row), which saves it once
    its value is entered. They are kept for the undo and for later sets. columns: what the page calls each field.
    """
    state = get_changes(changes)
    if state["status"] not in ("approved", "finished"):
        raise HelperError(f"Change set {state['id']}: {state['next']}")
    summary = by_api = _call("api", changes)
    if by_api["needsBrowser"]:
        summary = _apply(changes, steps, columns)
    if summary["counts"].keys() & set(OPEN):
        advice = ADVICE.get(summary["stop"]["reason"], "") if summary["stop"] else ADVICE[None]
        said = [summary["outcome"], *by_api["reasons"], advice * (summary["status"] == "approved")]
        raise HelperError(" ".join(said).strip())
    _tell_of_rows(get_changes(changes)["rows"])
    return dict(summary["counts"])


def apply_for_task(change_set: str, scope: Json) -> None:
    """The program of a task that is there to apply a set. The server says in the task's result what came of it."""
    if script := _call("begin", change_set)["script"]:
        scope.update(CHANGE_SET=change_set, SITE=get_changes(change_set)["site"])
        exec(compile(script, "<apply>", "exec"), scope)
    else:
        print(_apply(change_set)["outcome"])
