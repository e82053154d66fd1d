"""Calls to the server's task API, and its replies."""

import json
from typing import Any

from browser_harness import helpers as engine

from helpers.commands import send

Json = dict[str, Any]

PRINTED_CHARACTERS = 4000
ITEMS_SHOWN = (30, 15, 10, 5, 3, 2, 1)


def _abridged(value: Any, shown: int, count: int | None = None) -> Any:
    if isinstance(value, dict):
        long = value.get("longLists", {}) if isinstance(value, Reply) else {}
        return {
            key: each if key == "warnings" else _abridged(each, shown, long.get(key, {}).get("count"))
            for key, each in value.items()
        }
    if not isinstance(value, list):
        return value
    hidden = (count or len(value)) - min(shown, len(value))
    more = [f"... {hidden} more, not printed"] if hidden > 0 else []
    return [_abridged(each, shown) for each in value[:shown]] + more


def printed(value: Any) -> str:
    """With as many items of each list as fit, and every warning."""
    for shown in ITEMS_SHOWN:
        text = repr(_abridged(value, shown))
        if len(text) <= PRINTED_CHARACTERS:
            break
    return text


class Reply(dict[str, Any]):
    """Its lists are whole. Only printing it cuts them, to spare an agent's context.

    A very long list is in a file, named under "longLists", which is read when the list is first asked for.
    """

    def __getitem__(self, key: str) -> Any:
        long = super().get("longLists", {}).get(key)
        if long and key not in vars(self).setdefault("_loaded", set()):
            with open(long["file"], encoding="utf-8") as file:
                self[key] = json.load(file)
            vars(self)["_loaded"].add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default

    def __repr__(self) -> str:
        return printed(self)


def without_none(**given: Any) -> Json:
    return {key: value for key, value in given.items() if value is not None}


def call(name: str, given: Json) -> Json:
    return dict(engine.cdp("Shopmux.call", name=name, input=given))


def call_as_helper(name: str, given: Json) -> Json:
    """Fails with a HelperError, and does not wait behind an open dialog."""
    return send("Shopmux.call", name=name, input=given)
