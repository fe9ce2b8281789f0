def line_net(line):
    gross = round(float(line["quantity"]) * float(line["unit_price"]), 2)
    return round(gross * (1 - float(line.get("discount", "0")) / 100), 2)


def invoice_totals(lines, rates):
    """Return net, tax and total as strings. `rates` maps a tax class to a percentage."""
    net = tax = 0.0
    for line in lines:
        amount = line_net(line)
        net += amount
        tax += round(amount * float(rates[line["tax_class"]]) / 100, 2)
    return {"net": f"{net:.2f}", "tax": f"{tax:.2f}", "total": f"{net + tax:.2f}"}
