"""What a schedule keeps for this store from one run to the next. Outside a schedule, nothing is kept."""

from typing import Any as _Any

from browser_harness import helpers as _engine


def load_state(key: str, default: _Any = None) -> _Any:
    """Give what the last run that ended done saved under this key, or the default."""
    return _engine.cdp("Shopmux.call", name="loadState", input={"key": key}).get("value", default)


def save_state(key: str, value: _Any) -> None:
    """Save a JSON value, such as a cursor, for the next run. It takes effect only if this run ends done."""
    _engine.cdp("Shopmux.call", name="saveState", input={"key": key, "value": value})
