"""Sellers' files, read and worked out by the server. An option that a message calls --header-row is header_row here."""

import json as _json
import os as _os
import re as _re
import sys as _sys
from typing import Any as _Any

import task_api as _api


def _with_python_options(message: str) -> str:
    return _re.sub(r"(?<!\S)--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_") + "=", message)


def _call(name: str, arguments: dict[str, _Any]) -> dict[str, _Any]:
    filled = _api.without_none(**arguments)
    given = {_re.sub(r"_(.)", lambda match: match[1].upper(), key): value for key, value in filled.items()}
    reply = _api.Reply(_api.call(name, {"cwd": _os.getcwd(), "arguments": given}))
    if "warnings" in reply:
        reply["warnings"] = [
            _with_python_options(each) if isinstance(each, str) else each for each in reply["warnings"]
        ]
    return reply


class Table(list[dict[str, _Any]]):
    """A list of rows, each a dict keyed by column name."""

    columns: list[str]
    totals: list[dict[str, _Any]]
    sheet: str
    sheets: list[str]
    tables: list[dict[str, int]]
    notes: list[str]
    warnings: list[str]

    def __repr__(self) -> str:
        return _api.printed(self)

    @property
    def rows(self) -> list[dict[str, _Any]]:
        return self


def read_table(file: str | _os.PathLike[str], sheet: str | None = None, **options: _Any) -> Table:
    """Read a CSV, TSV, xlsx, xlsm or zipped report in the workspace, and print any warnings about it.

    Amounts and counts are numbers, percentages are fractions, ids are strings, dates are ISO 8601, empty is None.
    Options: table, encoding, delimiter, decimal ('point' or 'comma'), dates ('dmy' or 'mdy'), header_row, keep_totals.
    """
    path = _call("readTable", {"file": file, "sheet": sheet, **options})["file"]
    table = Table()
    with open(path, encoding="utf-8", newline="\n") as lines:
        _os.unlink(path)
        vars(table).update(_json.loads(next(lines)))
        for line in lines:
            table.extend(_json.loads(line))
    for warning in table.warnings:
        print(f"[read_table] {_with_python_options(warning)}", file=_sys.stderr)
    return table


# The rest is generated from app/analysis/operations.ts: run tests/analysis/python.test.ts with --update.


def describe_file(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """What a file is, with its period, marketplaces, currencies and campaigns.

    columns: for names that are not known: {"spend": "Kosten"}
    Also the options of read_table.
    """
    return _call("describeFile", {"file": file, **options})


def audit_ads(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """Audit a bulk export or an ad report, and propose bids, negatives and promotions.

    columns: for names that are not known: {"spend": "Kosten"}
    marketplace: such as DE or amazon-DE; for any other shop, its currency
    formats: the reports to write: md, xlsx, pdf
    language: of the reports, in a seller’s words: en or zh-CN
    start: the first day wanted
    end: the last day wanted
    campaign_count: how many campaigns the site itself counts, with its filters cleared
    target_acos: ad spend / ad sales to aim for
    min_clicks: clicks before a bid is judged
    max_raise: the most that one audit raises a bid
    max_cut: the most that one audit cuts a bid
    negate_clicks: clicks with no order before a term is negated
    negate_order_values: or this many average order values of spend
    promote_orders: orders before a term is promoted to exact
    promote_roas: times the target ROAS that earns a promotion or a raise
    new_campaign_days: days for which a new campaign is left alone
    Also the options of read_table.
    """
    return _call("auditAds", {"file": file, **options})


def summarize_sales(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """Sales, units and orders per currency, day and product, without cancelled orders.

    columns: for names that are not known: {"spend": "Kosten"}
    marketplace: such as DE or amazon-DE; for any other shop, its currency
    formats: the reports to write: md, xlsx, pdf
    language: of the reports, in a seller’s words: en or zh-CN
    start: the first day wanted
    end: the last day wanted
    Also the options of read_table.
    """
    return _call("summarizeSales", {"file": file, **options})


def reconcile(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """Reconcile a settlement or a transaction report to its own totals.

    columns: for names that are not known: {"spend": "Kosten"}
    marketplace: such as DE or amazon-DE; for any other shop, its currency
    formats: the reports to write: md, xlsx, pdf
    language: of the reports, in a seller’s words: en or zh-CN
    types: for types of transaction that are not known: {"Wire": "payout", "Levy": "trade"}
    Also the options of read_table.
    """
    return _call("reconcile", {"file": file, **options})


def plan_restock(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """How much of each SKU to order, from a stock report, sales and lead time.

    columns: for names that are not known: {"spend": "Kosten"}
    marketplace: such as DE or amazon-DE; for any other shop, its currency
    formats: the reports to write: md, xlsx, pdf
    language: of the reports, in a seller’s words: en or zh-CN
    sales: a sales report, unless the stock report has the units sold in 30 days
    days: how many days the sales report covers
    lead_time_days: days from ordering stock until it is on sale
    cover_days: days of sales that an order should cover
    safety_days: days of sales kept as safety stock
    products: per SKU: {sku, leadTimeDays, casePack, minimum, daysOutOfStock}
    Also the options of read_table.
    """
    return _call("planRestock", {"file": file, **options})


def write_bulk_sheet(**options: _Any) -> dict[str, _Any]:
    """Write a Sponsored Products bulk sheet of exactly these rows, or refuse with reasons.

    marketplace (required): such as DE or amazon-DE; for any other shop, its currency
    rows (required): keyed by the sheet’s column names: Entity, Operation, Campaign ID, Keyword ID, State, Bid…
    current: a bulk export, to check ids and the size of each change against
    allow_large_changes: accept a value over 3 times the current one or under a third, or a blank that removes a setting
    """
    return _call("writeBulkSheet", options)


def write_price_quantity(**options: _Any) -> dict[str, _Any]:
    """Write a price-and-quantity file of exactly these rows, or refuse with reasons.

    marketplace (required): such as DE or amazon-DE; for any other shop, its currency
    rows (required): {sku, price, quantity, handling-time…}, or {sku, price, sale_price, sale_start, sale_end}
    current: a listings report, to check SKUs, FBA offers and the size of each change against
    partner: the seller’s id_partner, where the file needs it
    allow_large_changes: accept a value over 3 times the current one or under a third, or a blank that removes a setting
    """
    return _call("writePriceQuantity", options)


def write_listing_file(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """Fill a listing template with exactly these rows, as tab-separated text.

    marketplace (required): such as DE or amazon-DE; for any other shop, its currency
    rows (required): keyed by the template’s field names
    encoding: such as utf-8, utf-16le, windows-1252, cp932 or gb18030
    """
    return _call("writeListingFile", {"file": file, **options})


def check_upload(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """Validate a bulk sheet or a price-and-quantity file that was made elsewhere.

    marketplace (required): such as DE or amazon-DE; for any other shop, its currency
    current: a bulk export or listings report to check against
    allow_large_changes: accept a value over 3 times the current one or under a third, or a blank that removes a setting
    Also the options of read_table.
    """
    return _call("checkUpload", {"file": file, **options})


def read_processing_report(file: str | _os.PathLike[str], **options: _Any) -> dict[str, _Any]:
    """What an upload’s result file says was accepted and rejected, and why.

    Also the options of read_table.
    """
    return _call("readProcessingReport", {"file": file, **options})


def write_report(**options: _Any) -> dict[str, _Any]:
    """Write a report to forward, from Markdown with charts.

    name (required): of the files, without an extension
    markdown (required): a fenced chart block holds {"type": "bar" or "line", "title", "labels", "values"}
    formats: md, pdf, and xlsx for its tables
    """
    return _call("writeReport", options)


def write_invoice(**options: _Any) -> dict[str, _Any]:
    """Write a tax invoice as PDF, working out the tax.

    number (required)
    date (required)
    marketplace (required): such as DE or amazon-DE; for any other shop, its currency
    order
    seller (required): {name, address, taxId}
    buyer (required): {name, address, taxId}
    lines (required): {description, quantity, amount, taxRate}; amount is the whole line, and negative for a discount
    tax_rate: a fraction; by default the country’s standard rate
    tax_included: whether amounts include tax; by default yes, but not in the US and Canada
    total: what the buyer paid, to check the lines against
    notes
    """
    return _call("writeInvoice", options)
