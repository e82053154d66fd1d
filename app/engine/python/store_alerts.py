"""What a check has found: alerts for the seller, and account health for the rule that watches it."""

from collections.abc import Iterable, Mapping
from typing import Any

from task_api import call, without_none

__all__ = ["alert", "record_health"]

Rows = Iterable[Mapping[str, Any]]


def alert(
    key: str,
    summary: str,
    figures: Mapping[str, str | float] | None = None,
    items: Iterable[str] | None = None,
    marketplace: str | None = None,
) -> None:
    """Raise an alert in this store. It closes when the same job next ends done without raising this key.

    `key` names the kind of problem, the same in each run and store. `items` are the SKUs or ids that it is about.
    `marketplace` is for a task that looks at several.
    """
    if isinstance(items, str):
        raise TypeError("items is a list, such as [sku].")
    listed = [{"label": label, "value": value} for label, value in (figures or {}).items()]
    about = without_none(items=None if items is None else list(items), marketplace=marketplace or None)
    call("alert", {"key": key, "summary": summary, "figures": listed, **about})


def record_health(marketplace: str, rates: Rows, listings: Rows, unanswered: Rows) -> bool:
    """Records one whole reading of a marketplace. An empty list means that there are none.

    rates: {name, value, limit}, as fractions that must stay under their limit. listings: {sku, reason}, for those with
    a problem. unanswered: {id, day}, for each buyer's message that waits. Gives whether a rule will raise the alerts.
    """
    reading = {"rates": list(rates), "listings": list(listings), "unanswered": list(unanswered)}
    return bool(call("health.record", {"marketplace": marketplace, **reading})["isJudged"])
