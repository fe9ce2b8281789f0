#!/usr/bin/env python3
"""Print the totals of the invoices named on the command line."""
import configparser
import json
import sys
from pathlib import Path

from billing.totals import invoice_totals

config = configparser.ConfigParser()
config.read(Path(__file__).with_name("billing.ini"))

for name in sys.argv[1:]:
    invoice = json.loads(Path(name).read_text())
    totals = invoice_totals(invoice["lines"], dict(config["tax"]))
    amounts = " ".join(f"{key}={value}" for key, value in totals.items())
    print(invoice["number"], amounts, config["invoice"]["currency"])
