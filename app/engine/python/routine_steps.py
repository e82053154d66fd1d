"""What a routine has beside the helpers. Its state is a schedule's, for this store: outside one, nothing is kept."""

import json
import os
from typing import Any

from task_api import call

__all__ = ["CheckFailed", "check", "load_state", "param", "save_state", "worded"]


class CheckFailed(Exception):
    pass


def param(name: str) -> Any:
    """The value of a parameter that the routine's header declares."""
    values = json.loads(os.environ.get("SHOPMUX_PARAMS", "{}"))
    check(name in values, f"this runs as a routine whose header declares the parameter {name}")
    return values[name]


def check(condition: object, expected: str) -> None:
    """Stops the routine unless the condition holds. `expected` says what should have been true."""
    if not condition:
        raise CheckFailed(f"It is not true that {expected}.")


def worded(english: str, chinese: str) -> str:
    """Gives the English. Where that is a printed line, a check's words or a title, people see their own language."""
    return str(call("worded", {"english": english, "chinese": chinese})["text"])


def load_state(key: str, default: Any = None) -> Any:
    """Give what the last run that ended done saved under this key, or the default."""
    return call("loadState", {"key": key}).get("value", default)


def save_state(key: str, value: Any) -> None:
    """Save a JSON value, such as a cursor, for the next run. It takes effect only if this run ends done."""
    call("saveState", {"key": key, "value": value})
