#!/bin/bash
## Read the procedure.
cat docs/procedure.md
## Read the banks' formats and the settings.
cat docs/bank-formats.md reconcile.ini
## See what February has, and read the treasurer's mail.
ls -l months/2026-02
cat months/2026-02/treasurer.eml
## Read the zip's comment, and unpack a copy to look at.
python3 -S - <<'EOF'
import zipfile

with zipfile.ZipFile("months/2026-02/exports.zip") as archive:
    print(archive.comment.decode(), *archive.namelist(), sep="\n")
    archive.extractall("/tmp/exports")
EOF
## Read the cover note and the statements.
cd /tmp/exports
cat COVER-NOTE.txt harbour-*.csv prairie-*.jsonl
cat -v alpen-*.txt
## Look at the books and the rates.
sqlite3 -readonly months/2026-02/books.db .schema 'SELECT * FROM invoices'
cat months/2026-02/rates.csv
## Write a reader for each bank.
mkdir -p closing
cat > closing/statements.py <<'EOF'
import csv
import json
import re
import zipfile
from decimal import Decimal


def iso(date):
    return "-".join(reversed(re.split("[./]", date)))


def alpen(data):
    lines = data.decode("cp1252").splitlines()
    header = next(number for number, line in enumerate(lines) if line.startswith("Buchungstag"))
    for date, id, text, amount, side in csv.reader(filter(None, lines[header + 1 :]), delimiter=";"):
        amount = Decimal(amount.replace(".", "").replace(",", "."))
        yield iso(date), id, text, "EUR", amount if side == "H" else -amount


def harbour(data):
    for row in csv.DictReader(data.decode().splitlines()):
        paid_in, paid_out = (Decimal(row[key].replace(",", "") or 0) for key in ("Paid in", "Paid out"))
        yield iso(row["Date"]), row["Transaction ID"], row["Details"], "GBP", paid_in - paid_out


def prairie(data):
    for row in map(json.loads, data.splitlines()):
        if row["status"] == "settled":
            yield row["posted"], row["id"], row["memo"], "USD", Decimal(row["cents"]) / 100


READERS = {"alpen": alpen, "harbour": harbour, "prairie": prairie}


def read_statements(path):
    """Return the transactions by bank and id, and the number of duplicates."""
    rows = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if match := re.fullmatch(r"(alpen|harbour|prairie)-\d+\.\w+", name):
                for values in READERS[match[1]](archive.read(name)):
                    rows.append(dict(zip(("date", "id", "text", "currency", "amount"), values), bank=match[1]))
    unique = {(row["bank"], row["id"]): row for row in rows}
    return unique, len(rows) - len(unique)
EOF
## Try the readers on February.
python3 -S - <<'EOF'
from closing.statements import read_statements

transactions, duplicates = read_statements("months/2026-02/exports.zip")
for row in transactions.values():
    print(*row.values())
print(duplicates, "duplicates")
EOF
## Add references and euro amounts. A refund takes both its reference and its rate from the original.
cat > closing/enrich.py <<'EOF'
import csv
import os
import re
from decimal import ROUND_HALF_UP, Decimal


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def enrich(transactions, month):
    rates = sorted(read_csv(f"{month}/rates.csv"), key=lambda rate: rate["date"])
    path = f"{month}/corrections.csv"
    corrections = {(row["bank"], row["id"]): row["reference"] for row in read_csv(path)} if os.path.exists(path) else {}

    def original(row):
        refund = re.match(r"REFUND OF (\w+)", row["text"])
        return transactions[row["bank"], refund[1]] if refund else row

    def reference(row):
        named = re.search(r"INV[- ]?(\d{4})", row["text"], re.I)
        return corrections.get((row["bank"], row["id"]), f"INV-{named[1]}" if named else "")

    def rate(row):
        if row["currency"] == "EUR":
            return 1
        known = [rate for rate in rates if rate["currency"] == row["currency"] and rate["date"] <= row["date"]]
        return Decimal(known[-1]["eur"])

    for key, row in transactions.items():
        row["reference"] = corrections.get(key, reference(original(row)))
        row["eur"] = (row["amount"] * rate(original(row))).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return sorted(transactions.values(), key=lambda row: (row["date"], row["bank"], row["id"]))
EOF
## Match the transactions with the books.
cat > closing/match.py <<'EOF'
import sqlite3
from decimal import Decimal


def match_invoices(transactions, books, tolerance):
    query = "SELECT reference, eur_cents FROM invoices WHERE state != 'void' ORDER BY reference"
    for reference, cents in sqlite3.connect(books).execute(query):
        payments = [row["eur"] for row in transactions if row["reference"] == reference]
        booked, received = Decimal(cents) / 100, sum(payments, Decimal(0))
        difference = received - booked
        if not payments:
            status = "unpaid"
        elif abs(difference) <= tolerance:
            status = "matched"
        else:
            status = "short" if difference < 0 else "over"
        yield dict(reference=reference, booked=booked, received=received, difference=difference, status=status)
EOF
## Join the stages and write the reports.
cat > reconcile.py <<'EOF'
import configparser
import csv
import json
import os
import sys
from decimal import Decimal

from closing.enrich import enrich
from closing.match import match_invoices
from closing.statements import read_statements


def write_csv(path, header, rows):
    columns = header.split(",")
    with open(path, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for row in rows:
            writer.writerow(f"{row[key]:.2f}" if isinstance(row[key], Decimal) else row[key] for key in columns)


month, out = sys.argv[1:]
config = configparser.ConfigParser()
config.read("reconcile.ini")
unique, duplicates = read_statements(f"{month}/exports.zip")
transactions = enrich(unique, month)
invoices = list(match_invoices(transactions, f"{month}/books.db", Decimal(config["matching"]["tolerance"])))
booked = {invoice["reference"] for invoice in invoices}
statuses = [invoice["status"] for invoice in invoices]

os.makedirs(out, exist_ok=True)
write_csv(f"{out}/transactions.csv", "date,bank,id,currency,amount,eur,reference", transactions)
write_csv(f"{out}/invoices.csv", "reference,booked,received,difference,status", invoices)
summary = {
    "transactions": len(transactions),
    "duplicates": duplicates,
    "net_eur": f"{sum(row['eur'] for row in transactions):.2f}",
    "statuses": {status: statuses.count(status) for status in ("matched", "short", "over", "unpaid")},
    "unmatched": [f"{row['bank']}:{row['id']}" for row in transactions if row["reference"] not in booked],
}
with open(f"{out}/summary.json", "w") as file:
    print(json.dumps(summary, indent=2), file=file)
EOF
## Record the treasurer's correction: the hotel's transfer is Alpen's 7004.
printf 'bank,id,reference\nalpen,7004,INV-3109\n' > months/2026-02/corrections.csv
## Close February and read the reports.
python3 reconcile.py months/2026-02 out/2026-02
cat out/2026-02/transactions.csv out/2026-02/invoices.csv out/2026-02/summary.json
