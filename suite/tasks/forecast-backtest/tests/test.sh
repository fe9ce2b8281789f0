#!/bin/bash
sha256sum --quiet -c /tests/unchanged.sha256 || exit 1
out=$(mktemp -d)
cd /app && python3 -B backtest.py /tests/other-shop.csv "$out" > /dev/null || exit 1
python3 -IS - "$out" <<'PY'
import json, sys

expected = json.load(open("/tests/expected.json"))
for shop, folder in [("sales", "/app/results"), ("other-shop", sys.argv[1])]:
    scores = json.load(open(f"{folder}/scores.json"))
    for name, error in expected[shop].items():
        assert abs(scores[name] - error) < 0.002, f"{name} scores {scores[name]} on {shop}.csv"
best = open("/app/results/best-model.txt").read().strip()
assert best == min(expected["sales"], key=expected["sales"].get), f"{best} is not the best model"
PY
