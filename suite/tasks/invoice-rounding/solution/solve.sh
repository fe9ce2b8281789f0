#!/bin/bash
## Read the rounding rules and last night's mismatches.
cat README.md logs/billing.log
## Look at the code, the rates and the two invoices.
cat billing/totals.py billing.ini invoices/*.json
## The code uses floats, rounds before the discount and rounds tax on each line. Use decimals and follow the rules.
cat > billing/totals.py <<'EOF'
from decimal import ROUND_HALF_UP, Decimal


def to_cent(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def line_net(line):
    gross = Decimal(line["quantity"]) * Decimal(line["unit_price"])
    return to_cent(gross * (100 - Decimal(line.get("discount", "0"))) / 100)


def invoice_totals(lines, rates):
    """Return net, tax and total as strings. `rates` maps a tax class to a percentage."""
    by_class = {}
    for line in lines:
        by_class[line["tax_class"]] = by_class.get(line["tax_class"], 0) + line_net(line)
    net = sum(by_class.values())
    tax = sum(to_cent(amount * Decimal(rates[name]) / 100) for name, amount in by_class.items())
    return {"net": f"{net:.2f}", "tax": f"{tax:.2f}", "total": f"{net + tax:.2f}"}
EOF
## Compare with what was booked: 2.87 and 113.01.
python3 invoice.py invoices/*.json
