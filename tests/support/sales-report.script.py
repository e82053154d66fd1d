import csv
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

goto_url(f"{SITE}/reportcentral")
if "/ap/signin" in page_info()["url"]:
    fill_input("#ap_email", EMAIL)
    click("#continue")
    type_secret("password", "#ap_password", submit="#signInSubmit")
if "/ap/mfa" in page_info()["url"]:
    type_secret("code", "#auth-mfa-otpcode", submit="#auth-signin-button")

select_option("Report type", "All Orders")
select_option("Date range", "Last 30 days")
click("Request report")
wait_for_text("was requested")
report_id = parse_qs(urlsplit(page_info()["url"]).query)["reportId"][0]
wait_for_element(f"Download {report_id}", timeout=60)
path = download(f"Download {report_id}")

with open(path, encoding="utf-8", newline="") as report:
    lines = csv.DictReader(report, delimiter="\t", quoting=csv.QUOTE_NONE)
    sold = [line for line in lines if line["order-status"] != "Cancelled"]

print(f"{page_text('#practice-account')}, {page_text('#practice-marketplace')}: the last 30 days")
print(f"Orders: {len({line['amazon-order-id'] for line in sold})}")
print(f"Units: {sum(int(line['quantity']) for line in sold)}")
print(f"Sales: {sum(Decimal(line['item-price']) for line in sold)} {sold[0]['currency']}")
