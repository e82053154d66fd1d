# ---
# description:
#   en: Export the practice marketplace's orders for a period, and total them.
#   zh: 导出练习平台某段时间的订单并汇总。
# zone: UTC
# params:
#   period: {type: period, default: last 30 days}
#   marketplace: {type: marketplace, default: US}
#   site: {type: url, fromStore: true, label: {en: Site address, zh: 网站地址}}
#   email: {type: email, fromStore: true, label: {en: Sign-in email, zh: 登录邮箱}}
# ---
import csv
from datetime import date
from decimal import Decimal

site, marketplace = param("site"), param("marketplace")
country = {"US": "United States", "DE": "Germany"}.get(marketplace["country"])
check(country, worded("the marketplace is US or DE, as the practice marketplace has no others", "站点是美国或德国"))
country_zh = {"US": "美国", "DE": "德国"}[marketplace["country"]]

goto_url(f"{site}/reportcentral")
if "/ap/signin" in page_info()["url"]:
    fill_input("Email", param("email"), watch=0)
    click("Continue")
    type_secret("password", "Password")
if "/ap/mfa" in page_info()["url"]:
    type_secret("code", "One-time code")
if country not in page_text("#practice-marketplace"):
    goto_url(f"{site}/account-switcher/default/merchantMarketplace")
    click("summary")
    set_checked(country)
    click("Select account")
    goto_url(f"{site}/reportcentral")
check(country in page_text("#practice-marketplace"), worded(f"the site shows {country}", f"网站显示的是{country_zh}站"))

start, end = param("period")["start"], param("period")["end"]
select_option("Report type", "All Orders")
select_option("Date range", "Exact dates")
# The finished report is checked for these dates, so the fields need no watching.
fill_input("Start date (MM/DD/YYYY)", f"{date.fromisoformat(start):%m/%d/%Y}", watch=0)
fill_input("End date (MM/DD/YYYY)", f"{date.fromisoformat(end):%m/%d/%Y}", watch=0)
click("Request report")
report = wait_for_text("was requested").split()[1]
wait_for_element(f"Download {report}", timeout=60)
path = download(f"Download {report}")
check(
    f"{start} to {end}" in outline(find=report),
    worded("the report covers the period that was asked for", "报告覆盖所选的时间范围"),
)

with open(path, encoding="utf-8", newline="") as file:
    lines = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    check("amazon-order-id" in (lines.fieldnames or []), worded("the file is an orders report", "下载的文件是订单报告"))
    sold = [line for line in lines if line["order-status"] != "Cancelled"]
currency = marketplace["currency"]
check(
    all(line["currency"] == currency for line in sold),
    worded(f"every order is in {currency}", f"所有订单的币种都是 {currency}"),
)

account, orders = page_text("#practice-account"), len({line["amazon-order-id"] for line in sold})
units, sales = sum(int(line["quantity"]) for line in sold), sum(Decimal(line["item-price"]) for line in sold)
print(worded(f"{account}, {country}: {start} to {end}", f"{account}，{country_zh}站：{start} 至 {end}"))
print(worded(f"Orders: {orders}", f"订单数：{orders}"))
print(worded(f"Units: {units}", f"销量：{units}"))
print(worded(f"Sales: {sales:.2f} {currency}", f"销售额：{sales:.2f} {currency}"))
