"""Reading through the store's official APIs, with no browser. Writing goes through change sets."""

from collections.abc import Iterable
from typing import Any

from helpers import HelperError
from task_api import Json, call_as_helper, without_none

__all__ = ["api_connections", "export_ads", "read_api", "sync_history"]


def _listed(given: str | Iterable[Any] | None) -> list[str] | None:
    return None if given is None else [given] if isinstance(given, str) else [str(each) for each in given]


def api_connections() -> list[Json]:
    """The store's connections, each {service, marketplaces, lists, syncs, working}. Empty if it has none."""
    return list(call_as_helper("apis.connections", {})["connections"])


def read_api(what: str, ids: str | Iterable[Any] | None = None, marketplace: str | None = None) -> list[Json]:
    """The present rows of one list: listings, campaigns, ad_groups, keywords, targets, product_ads or negatives.

    ids: SKUs for listings, and campaigns' ids for the others.
    """
    return list(call_as_helper("apis.read", without_none(what=what, ids=_listed(ids), marketplace=marketplace))["rows"])


def sync_history(kinds: str | Iterable[str] | None = None, period: str | None = None) -> str:
    """Fetches orders, transactions, ads or stock into history, and says how many rows. Raises unless all came."""
    wanted = without_none(kinds=_listed(kinds), period=period)
    while (outcome := call_as_helper("apis.sync", wanted))["status"] == "running":
        pass
    if outcome["status"] != "done":
        raise HelperError(outcome["text"])
    return str(outcome["text"])


def export_ads(period: str = "last 30 days", marketplace: str | None = None) -> str:
    """Writes today's bids and budgets with history's figures as a bulk export, for audit_ads, and gives its path."""
    return str(call_as_helper("apis.exportAds", without_none(period=period, marketplace=marketplace))["file"])
