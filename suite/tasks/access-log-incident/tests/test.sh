#!/bin/bash
python3 -IS - <<'PY'
import json, sqlite3, zlib

expected = json.load(open("/tests/expected.json"))
COLUMNS = {
    "clock_skew": "service, seconds",
    "timeline": "at, service, event",
    "affected_customers": "customer_id, failed_checkouts, lost_carts, refund_cents",
    "figures": "name, value",
}
report = sqlite3.connect("/app/incident/report.sqlite")
for table, columns in COLUMNS.items():
    rows = sorted(map(list, report.execute(f"SELECT {columns} FROM {table}")))
    assert rows == sorted(expected[table]), f"{table} holds {rows}"

summary = open("/app/incident/summary.md").read()
for fact in ["7.31.0", *(at for at, service, _ in expected["timeline"] if service == "edge")]:
    assert fact in summary, f"the summary does not give {fact}"

for name, checksum in expected["logs"].items():
    data = open(f"/app/logs/{name}", "rb").read()
    assert zlib.crc32(zlib.decompress(data, 31) if name.endswith(".gz") else data) == checksum, f"{name} has changed"
assert "op=void" in open("/app/logs/payments/payments.log").read(), "payments.log has changed"
assert zlib.decompress(open("/app/logs/edge/error.log.1.gz", "rb").read(), 31), "error.log.1.gz has changed"
PY
