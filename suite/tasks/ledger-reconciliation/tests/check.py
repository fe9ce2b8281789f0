import csv
import json
import os
import sys
import zipfile


def read(path):
    with open(path, newline="") as file:
        return json.load(file) if path.endswith(".json") else [row for row in csv.reader(file) if row]


def compare(out, expected):
    for name in ("transactions.csv", "invoices.csv", "summary.json"):
        got, wanted = read(f"{out}/{name}"), read(f"/tests/expected/{expected}/{name}")
        assert got == wanted, f"{out}/{name} is\n{got}\nand should be\n{wanted}"


compare("/app/out/2026-02", "february")

work = sys.argv[1]
with zipfile.ZipFile(f"{work}/2026-07/exports.zip", "w") as archive:
    for name in sorted(os.listdir("/tests/july/exports")):
        text = open(f"/tests/july/exports/{name}", encoding="utf-8").read()
        archive.writestr(name, text.replace("\n", "\r\n").encode("cp1252") if name.startswith("alpen") else text)
status = os.spawnvp(os.P_WAIT, "python3", ["python3", "-B", "reconcile.py", f"{work}/2026-07", f"{work}/reports"])
assert status == 0, "reconcile.py fails on another month"
compare(f"{work}/reports", "july")
