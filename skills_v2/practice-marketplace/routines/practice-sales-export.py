# ---
# description: Export the practice marketplace's orders for a period, and total them.
# zone: UTC
# params:
#   period: {type: period, default: last 30 days}
#   marketplace: {type: marketplace, default: US}
#   site: {type: url, fromStore: true}
#   email: {type: email, fromStore: true}
# ---
import csv
from datetime import date
from decimal import Decimal

site, marketplace = param("site"), param("marketplace")
country = {"US": "United States", "DE": "Germany"}.get(marketplace["country"])
check(country, "the marketplace is US or DE, as the practice marketplace has no others")

goto_url(f"{site}/reportcentral")
if "/ap/signin" in page_info()["url"]:
    fill_input("Email", param("email"))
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
check(country in page_text("#practice-marketplace"), f"the site shows {country}")

start, end = param("period")["start"], param("period")["end"]
select_option("Report type", "All Orders")
select_option("Date range", "Exact dates")
fill_input("Start date (MM/DD/YYYY)", f"{date.fromisoformat(start):%m/%d/%Y}")
fill_input("End date (MM/DD/YYYY)", f"{date.fromisoformat(end):%m/%d/%Y}")
click("Request report")
report = wait_for_text("was requested").split()[1]
wait_for_element(f"Download {report}", timeout=60)
path = download(f"Download {report}")
check(f"{start} to {end}" in outline(find=report), "the report covers the period that was asked for")

with open(path, encoding="utf-8", newline="") as file:
    lines = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    check("amazon-order-id" in (lines.fieldnames or []), "the file is an orders report")
    sold = [line for line in lines if line["order-status"] != "Cancelled"]
currency = marketplace["currency"]
check(all(line["currency"] == currency for line in sold), f"every order is in {currency}")

print(f"{page_text('#practice-account')}, {country}: {start} to {end}")
print(f"Orders: {len({line['amazon-order-id'] for line in sold})}")
print(f"Units: {sum(int(line['quantity']) for line in sold)}")
print(f"Sales: {sum(Decimal(line['item-price']) for line in sold):.2f} {currency}")
