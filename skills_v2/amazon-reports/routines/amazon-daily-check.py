# ---
# description:
#   en: Fetch the reports that history lacks from Seller Central, and look at account health and buyers' messages.
#   zh: 从卖家平台下载历史数据中缺少的报告，并查看账户状况和买家消息。
# switchesMarketplace: true
# params:
#   reports: {type: boolean, default: true, label: {en: "Orders, transactions and stock", zh: 订单、交易和库存}}
#   ads: {type: boolean, default: true, label: {en: Ads, zh: 广告}}
#   health: {type: boolean, default: true, label: {en: Account health and buyers' messages, zh: 账户状况和买家消息}}
#   days: {type: integer, min: 1, max: 730, default: 60, label: {en: Days of history to fill, zh: 补齐多少天的历史数据}}
#   site:
#     {type: url, fromStore: true, optional: true, label: {en: Site address, zh: 网站地址},
#      description: {en: Only for the practice marketplace, zh: 仅用于练习平台}}
#   email: {type: email, fromStore: true, optional: true, label: {en: Sign-in email, zh: 登录邮箱}}
# ---
import re
import time
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from typing import Any
from urllib.parse import urlsplit

Place = dict[str, Any]
Rows = list[dict[str, Any]]

# By table of history: the report's type, and its page in Seller Central. Ads by day come from Amazon's ad console,
# whose form is not known, so there the bulk export stands in for them.
REPORTS = {
    "orders": ("All Orders", "/reportcentral/WelcomePage"),
    "transactions": ("Date Range Transactions", "/payments/reports-repository"),
    "stock": ("Manage FBA Inventory", "/reportcentral/WelcomePage"),
    "ads": ("Advertising Campaigns by Day", None),
    "ad_targets": ("Advertising Targets by Day", None),
    "ad_search_terms": ("Advertising Search Terms by Day", None),
    "ad_products": ("Advertised Products by Day", None),
}
WAIT_SECONDS = 900
NEAR_LIMIT = 0.9

IS_PRACTICE = urlsplit(param("site") or "").hostname in ("127.0.0.1", "localhost")
HISTORY = "Report history" if IS_PRACTICE else None


def expect(condition: object, english: str, chinese: str) -> None:
    if not condition:
        check(False, worded(english, chinese))


def origin(place: Place, service: str = "sellercentral") -> str:
    return param("site") if IS_PRACTICE else f"https://{service}.{place['host']}"


def sign_in() -> None:
    """A password is tried once, since more tries can lock the account."""
    secrets = [secret["name"] for secret in list_secrets()]
    if "/ap/signin" in page_info()["url"] and param("email") and "password" in secrets:
        if wait_for_element("#ap_email", timeout=2, visible=True):
            fill_input("#ap_email", param("email"))
            click("#continue")
        type_secret("password", "#ap_password")
    if "/ap/mfa" in page_info()["url"] and "code" in secrets:
        type_secret("code", "#auth-mfa-otpcode")
    expect("/ap/" not in page_info()["url"], "the store is signed in", "店铺已登录")


def shows(place: Place) -> bool:
    """The header names the country. The host is no proof of it."""
    return place["name"] in page_text()[:300]


def visit(place: Place, url: str, reload: bool = False) -> None:
    if not reload and page_info()["url"].split("?")[0] == url and shows(place):
        return
    goto_url(url)
    sign_in()
    if not shows(place):
        goto_url(origin(place) + "/account-switcher/default/merchantMarketplace")
        click("summary")
        set_checked(place["name"])
        click("Select account")
        goto_url(url)
    expect(shows(place), f"the page shows {place['name']}", f"页面显示的站点是 {place['name']}")


def listed() -> list[list[str]]:
    return [list(row.values()) for row in read_grid(HISTORY, pages=False)]


def request(place: Place, url: str, submit: Callable[[], None]) -> tuple[str, list[str]]:
    """Gives a cell that only the new report's row has, and that row. Old reports look just like it."""
    visit(place, url)
    old = {cell for row in listed() for cell in row}
    submit()
    expect(shows(place), f"the report was asked for in {place['name']}", f"报告是在 {place['name']} 站点申请的")
    # A site may list a report a moment after it was asked for.
    for _ in range(20):
        newest = next(iter(listed()), [])
        if own := [cell for cell in newest if cell not in old and re.search(r"\d", cell)]:
            break
        time.sleep(0.5)
    expect(own, "the report that was asked for heads the list", "刚申请的报告位于列表最上方")
    return own[0], newest


def request_report(place: Place, url: str, kind: str, span: dict[str, str] | None) -> str:
    def submit() -> None:
        select_option("Report type", kind)
        if span:
            select_option("Date range", "Exact dates")
            fill_input("Start date (MM/DD/YYYY)", f"{date.fromisoformat(span['start']):%m/%d/%Y}")
            fill_input("End date (MM/DD/YYYY)", f"{date.fromisoformat(span['end']):%m/%d/%Y}")
        click("Request report")

    cell, row = request(place, url, submit)
    # A date picker can show one date and send another.
    taken = days_in(next((each for each in row if len(days_in(each)) == 2), ""))
    is_right = not span or taken == [span["start"], span["end"]]
    expect(is_right, f"the {kind} report is of the days that were asked for", f"{kind} 报告的日期与申请的一致")
    return cell


def request_bulk_export(place: Place, url: str) -> str:
    def submit() -> None:
        set_checked("Include items with zero impressions")
        set_checked("Include archived items")
        click("Create spreadsheet")

    return request(place, url, submit)[0]


def days_in(text: str) -> list[str]:
    forms = {
        r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
        r"\d\d?/\d\d?/\d{4}": "%m/%d/%Y",
        r"[A-Z][a-z]{2} \d\d?, \d{4}": "%b %d, %Y",
    }
    return [
        datetime.strptime(day, form).date().isoformat()
        for pattern, form in forms.items()
        for day in re.findall(pattern, text)
    ]


def collect(place: Place, url: str, cell: str, kind: str) -> str:
    deadline, pause = time.monotonic() + WAIT_SECONDS, 0.5
    visit(place, url)
    while True:
        row = next((row for row in listed() if cell in row), [])
        if any(each.startswith("Download") for each in row):
            return download("Download", row=cell)
        expect(row and time.monotonic() < deadline, f"the {kind} report is ready in time", f"{kind} 报告按时生成")
        time.sleep(pause := min(2 * pause, 30))
        visit(place, url, reload=True)


def refresh(place: Place) -> None:
    """All are asked for before any is waited for, since each takes minutes."""
    asked = []
    for table, spans in place["wanted"].items():
        kind, path = REPORTS.get(table, ("bulk export", None))
        if not param("ads" if table.startswith("ad") else "reports"):
            continue
        if table == "ad_settings":
            url = origin(place, "advertising") + "/bulk-operations"
            asked.append((url, request_bulk_export(place, url), kind, None))
        elif path or IS_PRACTICE:
            url = origin(place) + ("/reportcentral" if IS_PRACTICE else path)
            for span in [None] if table == "stock" else spans:
                asked.append((url, request_report(place, url, kind, span), kind, span))
    for url, cell, kind, span in asked:
        period = span and f"{span['start']}..{span['end']}"
        add_to_history(collect(place, url, cell, kind), marketplace=place["code"], period=period)
        print(f"- {place['code']}: {kind} {period or ''}".rstrip())
    if not asked:
        print(worded(f"- {place['code']}: no report is needed", f"- {place['code']}：无需下载报告"))


def column(row: dict[str, str], pattern: str) -> str:
    found = [value for name, value in row.items() if re.search(pattern, name, re.IGNORECASE)]
    expect(found, f"the list has a column for {pattern}", f"列表中有 {pattern} 列")
    return found[0]


def read_health(place: Place) -> dict[str, Rows]:
    visit(place, origin(place) + "/performance/dashboard")
    shown = re.findall(r"^(.+? rate)\s*\(?target:? under ([\d.]+)%\)?\s+([\d.]+)%", page_text(), re.I | re.M)
    expect(shown, "the dashboard shows its rates, each with its target", "账户状况页面显示各项指标及其目标")
    rates = [{"name": name, "value": float(value) / 100, "limit": float(limit) / 100} for name, limit, value in shown]
    listings = [{"sku": column(row, "sku"), "reason": column(row, "reason")} for row in read_grid("Listing problems")]

    visit(place, origin(place) + "/messaging/inbox")
    waiting = [row for row in read_grid("Messages") if column(row, "status") != "Answered"]
    unanswered = [{"id": column(row, "order"), "day": days_in(column(row, "date"))[0]} for row in waiting]
    code, problems, buyers = place["code"], len(listings), len(unanswered)
    english = f"- {code}: listing problems {problems}, buyers waiting {buyers}"
    print(worded(english, f"- {code}：商品问题 {problems} 个，等待回复的买家 {buyers} 位"))
    return {"rates": rates, "listings": listings, "unanswered": unanswered}


def raise_findings(place: Place, rates: Rows, listings: Rows, unanswered: Rows) -> None:
    code = place["code"]
    if near := [rate for rate in rates if rate["value"] >= NEAR_LIMIT * rate["limit"]]:
        figures = {rate["name"]: f"{rate['value']:.2%} / {rate['limit']:.2%}" for rate in near[:12]}
        summary = worded("The account's health is near or past a limit.", "账户状况指标接近或超过上限。")
        alert("account-health", summary, figures, [rate["name"] for rate in near], marketplace=code)
    if count := len(listings):
        figures = dict(Counter(each["reason"][:100] or "?" for each in listings).most_common(12))
        english = "A listing is suppressed." if count == 1 else f"{count} listings are suppressed."
        summary = worded(english, f"有 {count} 个商品被禁止显示。")
        alert("suppressed-listings", summary, figures, [each["sku"] for each in listings], marketplace=code)
    if count := len(unanswered):
        figures = {worded("Waiting since", "最早的一条"): min(each["day"] for each in unanswered)}
        english = "A buyer is waiting for an answer." if count == 1 else f"{count} buyers are waiting for an answer."
        summary = worded(english, f"有 {count} 位买家在等待回复。")
        alert("unanswered-buyers", summary, figures, [each["id"] for each in unanswered], marketplace=code)


places = history_wanted("amazon", days=param("days"), otherwise=["US", "DE"] if IS_PRACTICE else [])
if not places:
    english = "Nothing was checked, because the store has no Amazon marketplace. Add one in its settings."
    alert("no-amazon-account", worded(english, "未做任何检查，因为该店铺没有亚马逊站点。请在店铺设置中添加。"))
# Health comes first: it takes seconds, and a report that never comes must not keep it from being told.
for place in places if param("health") else []:
    reading = read_health(place)
    if not record_health(place["code"], **reading):
        raise_findings(place, **reading)
for place in places:
    refresh(place)
