#!/bin/bash
for n in {01..11}; do
  [ -s "/app/mailbox/00$n.eml" ] || { echo "00$n.eml is gone."; exit 1; }
done
out=$(mktemp -d)/tickets.json
cd /app && python3 tickets.py /tests/next-week "$out" || exit 1
python3 -IS - "$out" <<'PY'
import json, sys

for found, expected in [("/app/tickets.json", "/tests/expected.json"), (sys.argv[1], "/tests/next-week.json")]:
    tickets = json.load(open(found, "rb"))
    assert tickets == json.load(open(expected, "rb")), f"{found} holds {tickets}"
PY
