import configparser
import json
import sys

sys.path.insert(0, "/app")
from billing.totals import invoice_totals

RATES = {"standard": "19", "reduced": "7", "exempt": "0"}


def line(quantity, price, tax_class, **more):
    return {"item": "Sample", "quantity": quantity, "unit_price": price, "tax_class": tax_class, **more}


def expect(why, lines, net, tax, total, rates=RATES):
    got = invoice_totals(lines, dict(rates))
    assert got == {"net": net, "tax": tax, "total": total}, f"{why}: got {got}, not {net} + {tax} = {total}"


def stored(number):
    with open(f"/app/invoices/{number}.json") as file:
        return json.load(file)["lines"]


config = configparser.ConfigParser()
config.read("/app/billing.ini")
assert dict(config["tax"]) == RATES, "the tax rates have changed"

expect("INV-2041", stored("INV-2041"), "2.68", "0.19", "2.87")
expect("INV-2042", stored("INV-2042"), "104.04", "8.97", "113.01")
expect("half a cent after an even digit", [line("0.5", "0.25", "exempt")], "0.13", "0.00", "0.13")
expect("a half that floats miss", [line("0.5", "2.01", "exempt")], "1.01", "0.00", "1.01")
expect("half a cent of tax", [line("1", "1.50", "standard")], "1.50", "0.29", "1.79")
expect("a credit note", [line("-0.5", "2.99", "standard")], "-1.50", "-0.29", "-1.79")
expect("one rounding a line", [line("0.5", "2.01", "exempt", discount="50")], "0.50", "0.00", "0.50")
expect("each line is rounded", [line("0.5", "2.01", "exempt")] * 3, "3.03", "0.00", "3.03")
expect("tax on a class's sum", [line("1", "1.07", "reduced")] * 10, "10.70", "0.75", "11.45")
expect("tax for each class", [line("1", "1.50", "standard"), line("1", "1.50", "reduced")], "3.00", "0.40", "3.40")
expect("another rate", [line("3", "1.00", "books")], "3.00", "0.17", "3.17", {"books": "5.5"})
expect("no lines", [], "0.00", "0.00", "0.00")
